r"""LaTeX papers and blueprints, read as data.

The text goes one way: `files` → `tokens` → `expansion` (with `macros`, `definitions`, `conditions` and
`inputs`) → `outline` → `paper`. Then `prose`, `formulas` and `displays` make it fit to show, `worksheet`
writes a TOML document for it (with `suggestions`), and `attach` joins such a document to its paper.

Where `predicates` cannot decide a condition, `forks` reads every branch, and sets them between `markers`.
"""
