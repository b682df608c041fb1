"""Domains, read from text. A new kind is one class, and one entry in `KINDS`."""

import re
from functools import cache, partial

from tests.soundness.oracle import chance, classes, domains, laws, schematic
from tests.soundness.oracle.analysis import is_infinite
from tests.soundness.oracle.scalars import of_number
from tests.soundness.oracle.truths import require

# What builds each, after the kinds of its arguments: n is a number, D a domain and L that or a law.
KINDS = {
    "vector": ("n", domains.Matrices),
    "matrix": ("nn", domains.Matrices),
    "symmetric": ("n", domains.Symmetric),
    "psd": ("n", partial(domains.Symmetric, least_sign=0)),
    "pd": ("n", partial(domains.Symmetric, least_sign=1)),
    "simplex": ("n", domains.Simplex),
    "set": ("", domains.Sets),
    "convex_set": ("n", domains.ConvexSets),
    "seq": ("nnD", domains.Sequences),
    "map": ("DDDDD", domains.Maps),
    "function": ("DDDDDD", classes.Functions),
    **classes.CLASSES,
    "law": ("D", chance.Laws),
    "random": ("L", chance.RandomVariables),
    "iid": ("nL", chance.Copies),
    "gaussian": ("nn", chance.Gaussians),
    "filtration": ("", chance.Filtrations),
    "value": ("", schematic.Values),
    "information": ("", chance.Information),
    "end": ("nn", schematic.Ends),
    "partial": ("DDDD", schematic.Partial),
}
SHORT = {"real": "(-oo, oo)", "int": "int (-oo, oo)", "sizes": "seq(1, oo, int [1, oo))"}


def is_random(text):
    return bool(re.search(r"\b(random|iid|gaussian|filtration|information)\b", text))


@cache
def split(text):
    """The leading word, the brackets and the texts between their commas. Brackets need not match."""
    text = SHORT.get(text.strip(), text.strip())
    name, inside = re.fullmatch(r"(\w*)\s*(.*)", text).groups()
    parts, depth = [""], 0
    for char in inside[1:-1]:
        depth += (char in "([") - (char in ")]")
        parts = [*parts, ""] if char == "," and not depth else [*parts[:-1], parts[-1] + char]
    return name, inside[:1] + inside[-1:], tuple(part.strip() for part in parts if part)


def read(text, value_of, or_law=False):
    """`value_of` gives the value of a term's text, and may raise Undefined."""

    def number(part):
        return value if is_infinite(value := value_of(part)) else of_number(value)

    name, brackets, parts = split(text)
    if name in ("", "int") and len(parts) == 2:
        return (domains.Integers if name else domains.Interval)(*map(number, parts), brackets)
    if name not in KINDS:
        is_set = isinstance(named := value_of(text), domains.Domain)
        require(is_set or or_law)
        return named if is_set else laws.as_law(named)
    letters, build = KINDS[name]
    return build(
        *(
            number(p) if k == "n" else read(p, value_of, k == "L")
            for k, p in zip(letters, parts, strict=False)
        )
    )
