"""Using an equation between vectors or matrices inside the inner products that hold one of its terms."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import partial
from itertools import combinations, product

from proofkit.language.tree import Call, Expr, call, minus, num
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import equations
from proofkit.search.prove.matrices import operands, words
from proofkit.search.prove.script import Script
from proofkit.trusted.algebra.arrays import as_array
from proofkit.trusted.algebra.words import Array

_ROUNDS = 3
_MAX_PRODUCTS = 20


def add_facts(script: Script) -> bool:
    count = len(script.context.facts)
    for fact in equations.between_arrays(script.context):
        script.attempt(_use, fact, share=0.3, thorough=False)
    return len(script.context.facts) > count


def add_entries(script: Script) -> bool:
    """An equation between vectors, at the places where the goal has an entry of one of its sides."""
    count, entries = len(script.context.facts), script.terms("index")
    for equation in list(equations.between_arrays(script.context)) if entries else ():
        left, right = equation.args
        for entry in entries:
            if entry.args[0] == left and script.first_time(("entry", equation, entry)):
                same = call("==", entry, call("index", right, *entry.args[1:]))
                script.attempt_easily(Script.have, same, partial(by_replacing, term=left, value=right))
    return len(script.context.facts) > count


def _use(script: Script, equation: Call) -> None:
    difference = as_array(script.context, script.normal(minus(*equation.args)))
    wanted = list(filter(None, difference.terms))
    for _ in range(_ROUNDS):
        unknowns = shapes.unknowns(script.gap, *script.related)
        for term in shapes.terms_of(unknowns, *shapes.INNER_PRODUCTS)[:_MAX_PRODUCTS]:
            if script.first_time(("substitute", equation, term)):
                for before, after in _places(script, term, wanted):
                    script.attempt(_substitute, equation, before, after)
        # From here on only the longest words are rewritten, so that the inner products get shorter.
        wanted = [word for word in wanted if len(word) == max(map(len, wanted))]


def _places(script: Script, term: Expr, wanted: Collection[tuple]) -> Iterator[tuple[list[Expr], list[Expr]]]:
    """What stands before and after each occurrence of a wanted word."""
    for reading in words.readings(term):
        spans = [
            (start, end)
            for start, end in combinations(range(len(reading) + 1), 2)
            if end - start in map(len, wanted)
        ]
        for word, (start, end) in product((reading, words.flipped(reading)), spans):
            middle = script.context.normal(words.joined(word[start:end]))
            if isinstance(middle, Array) and any(found in wanted for found in middle.terms):
                yield word[:start], word[end:]


def _substitute(script: Script, equation: Call, before: list[Expr], after: list[Expr]) -> None:
    left, right = sorted(equation.args, key=shapes.size, reverse=True)
    if right == num(0):
        # The number 0 has no shape, so it is written as a multiple of the rest of the product.
        rest = words.joined(words.flipped([*after, *before]))
        script.offer("norm_of_zero", **operands.shape(script, left), A=left)
        script.offer("norm_zero", **operands.shape(script, left), A=left, B=rest)
        right = call("mul", num(0), rest)
    sides = (call("trace", words.joined([*before, side, *after])) for side in (left, right))
    script.have(call("==", *sides), partial(by_replacing, term=left, value=right))


def by_replacing(script: Script, term: Expr, value: Expr) -> None:
    script.replace(term, value)
    script.close("evident")
