"""The first stage of the reader: what is printed, with no thought of what it means.

`lexemes` respells tokens as `signs` by the tables in `glyphs`, `brackets` pairs what opens with what closes,
`clauses` cuts a formula at its relation signs, and `parser` makes a tree of each side by `notation.lark`.
"""
