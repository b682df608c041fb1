"""Reads the mathematics of a paper, in three stages that can each be used alone.

| stage | modules | from, to |
|---|---|---|
| grammar | `syntax`, `linking` | tokens, to a tree of notation for each side of each relation sign |
| types | `usage`, `phrasing`, `operators`, `shapes`, `products`, `order` | notation, to `terms` with shapes |
| meaning | `dependence`, `naming`, `variables`, `claims` | terms, to text in the claim language |

`moods`, `cues`, `qualifiers` and `lifetimes` read the words: what they do with a formula, and for how long.
`paper` gathers the evidence of a whole paper, and `alone` reads one formula by itself.
"""
