"""Try a general statement at sample values, functions and laws.

It needs only the statement's `variables`, `given`, `then` and `exists`, and knows no statement by name.
Chance alone seldom meets an equation, so a premise that gives a variable in terms of others defines it.
"""

import ast
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from tests.soundness.oracle import (
    Judge,
    Undefined,
    Unknown,
    arrays,
    domains,
    kinds,
    scalars,
    schematic,
    syntax,
)
from tests.soundness.oracle.members import DEPTH, OUTCOME, Formula, Random, Sequence, sources_of, throws
from tests.soundness.oracle.truths import SEEMS_TRUE, require
from tests.soundness.statements import definitions

TRIAL_STEPS = 60_000
REDRAWS = 6  # of the variables of a premise that fails


@dataclass
class Pieced:
    """One function where its arguments lie in `ranges`, and another elsewhere."""

    inside: Formula
    ranges: list = field(repr=False)
    outside: object

    def apply(self, judge, *args):
        within = all(arg in domain for arg, domain in zip(args, self.ranges, strict=True))
        return (self.inside if within else self.outside).apply(judge, *args)


def _ball(array, error=1e-11):
    return arrays.matrix([[scalars.estimate(float(x), error) for x in row] for row in array])


def _eigenvectors(a):
    """Of the matrix if it is symmetric, and of its Gram matrix."""
    for square in [a.T @ a, *[a] * np.array_equal(a, a.T)]:
        yield from (_ball(vector[:, None]) for vector in np.linalg.eigh(square)[1].T)


def _root(a):
    if np.array_equal(a, a.T):
        values, vectors = np.linalg.eigh(a)
        yield _ball(
            vectors @ np.diag(np.sqrt(np.abs(values))) @ vectors.T, 1e-7
        )  # the root of a rounding error


# For each kind of domain under `exists`, members that a matrix of the point suggests.
WITNESSES = {"vector": _eigenvectors, "psd": _root}


def _by_entries(statement, name, point, judge):
    """The vector whose entries the conclusion gives."""
    for own, bound, text in definitions(statement.then, adjusting=True):
        if own == name and len(bound) == 1:
            [(index, span)] = bound.items()
            indices = judge.domain(span, point).listed() or ()
            yield arrays.matrix([[judge.term(text, {**point, index: k})] for k in indices])


def _witnesses(statement, name, point, judge):
    text = statement.exists[name]
    domain, suggest = judge.domain(text, point), WITNESSES.get(kinds.split(text)[0], lambda _: ())
    count = 4 if isinstance(domain, domains.Matrices | domains.Symmetric) else 40
    sampled = [] if domain.is_empty else domain.listed() or domain.probes(judge.draw, point, count)
    matrices = [arrays.floats(x) for x in point.values() if arrays.is_array(x) or scalars.is_number(x)]
    suggested = [*(x for a in matrices for x in suggest(a)), *_by_entries(statement, name, point, judge)]
    return [*(x for x in suggested if sampled and arrays.shape(x) == arrays.shape(sampled[0])), *sampled]


def _tabulated(function, sources):
    """A function of the outcome as a value, which is random if there are sources."""
    if not all(source.chances for source in sources):
        raise Unknown
    table = {tuple(outcome.values()): function(outcome) for _, outcome in throws(sources)}
    return Random(tuple(sources), lambda at: table[tuple(at[s] for s in sources)]) if sources else table[()]


def _with_member(family, index, text, point, judge):
    """The family or the random function, with this term as its value at one index."""

    def changed(outcome):
        old = family.at(outcome) if isinstance(family, Random) else family
        value = judge.term(text, {**point, OUTCOME: outcome})
        if hasattr(old, "apply"):
            return Pieced(
                Formula("value", ("x",), {"value": value}), [domains.Integers(index, index, "[]")], old
            )
        require(isinstance(old, Sequence))
        old.at(index)
        entries, position = [*old.entries], int(index) - old.first
        entries[position % len(entries)] = value
        return replace(old, entries=entries)

    return _tabulated(changed, sources_of([family, *(point.get(n) for n in sorted(_names(text)))]))


def _defined(definition, point, judge):
    name, bound, text = definition
    ranges = []
    for span in bound.values():
        require(syntax.names_in_domain(span).isdisjoint(bound))
        ranges.append(judge.domain(span, point))
    if not bound:
        sources = judge.sources([syntax.read(text)], point)
        return _tabulated(lambda outcome: judge.term(text, {**point, OUTCOME: outcome}), sources)
    if hasattr(point[name], "apply"):
        # The step of a derivative in it must be far below that of a limit around it.
        return Pieced(Formula(text, tuple(bound), {**point, DEPTH: 1}), ranges, point[name])
    require(len(bound) == 1 and ranges[0].listed() is not None and isinstance(ranges[0], domains.Integers))
    for index in ranges[0].listed():
        point = {
            **point,
            name: _with_member(point[name], index, text, point | dict.fromkeys(bound, index), judge),
        }
    return point[name]


def _solved(premise, point, free, judge):
    """The point, changed to meet the premise's equations. `free` has the domains of what may change."""
    if isinstance(getattr(syntax.read(premise), "op", None), ast.Or) and judge.draw.random() < 0.5:
        return point  # so that its other parts are met too
    for definition in definitions(premise, adjusting=True):
        if (name := definition.name) not in free:
            continue
        try:
            value = _defined(definition, point, judge)
        except Undefined:
            continue
        if (definition.bound and isinstance(free[name], schematic.Partial)) or value in free[name]:
            point = {**point, name: value}
            for settled in () if name in _names(definition.text) else (name, *_names(definition.text)):
                free.pop(settled, None)
    return point


def _names(text):
    return syntax.free_names(syntax.read(text))


def _drawn(domain, point, judge):
    """0 and 1 show some slips, and hide the others, so they are often drawn again."""
    require(not domain.is_empty)
    for _ in range(judge.draw.choice([1, 4])):
        if not scalars.is_exact(x := domain.sample(judge.draw, point)) or x * x != x:
            break
    return x


def _admissible(statement, judge):
    """A point that seems to meet the premises."""
    point, free = {}, {}
    for name, text in statement.variables.items():
        free[name] = judge.domain(text, point)
        point[name] = _drawn(free[name], point, judge)
        for parameter in syntax.names_in_domain(text):
            free.pop(parameter, None)
    # What no equation will change is settled first.
    defined = {found[0].name for found in map(definitions, statement.given) if found}
    settled = set()
    for premise in sorted(statement.given, key=lambda text: not defined.isdisjoint(_names(text))):
        for left in reversed(range(REDRAWS)):
            still_free = dict(free)
            with suppress(Undefined):
                if judge.claim(premise, solved := _solved(premise, point, still_free, judge)).seems_to_hold:
                    break
            names = [name for name in free if name in _names(premise)]
            require(left and names)
            name = judge.draw.choice([name for name in names if name not in settled] or names)
            point = {**point, name: _drawn(free[name], point, judge)}
        point, free, settled = solved, still_free, settled | _names(premise)
    judge.was_vacuous = False
    require(all(judge.claim(premise, point).seems_to_hold for premise in statement.given))
    return point


def _crosses(equation, points, judge):
    """Whether its sides change places within an interval, as they do around a root."""
    match syntax.read(equation):
        case ast.Compare(left, [ast.Eq()], [right]):
            sides = syntax.spelling(left), syntax.spelling(right)
            return all(any(judge.claim(op.join(sides), at).seems_to_hold for at in points) for op in "<>")
    return False


def _conclusion(statement, point, judge):
    texts, found = statement.exists.values(), None
    choices = product(*(_witnesses(statement, name, point, judge) for name in statement.exists))
    points = [point | dict(zip(statement.exists, values, strict=True)) for values in choices]
    for at in points:
        truth = judge.claim(statement.then, at)
        if (found := truth if found is None else found | truth).seems_to_hold:
            return found
    in_interval = [type(judge.domain(text, point)) for text in texts] == [domains.Interval]
    return SEEMS_TRUE if in_interval and _crosses(statement.then, points, judge) else found


@dataclass
class Findings:
    confirmed: int = 0  # points that met the premises and the conclusion, and no empty range
    counterexample: dict | None = None


def examine(statement, draw, steps, enough=0, patience=0):
    """Stops after that many steps, or up to `patience` while it has not `enough` confirmed points.

    A point that needs more work than has been spent so far is given up, so cheap ones come first.
    """
    found, spent = Findings(), 0
    while spent < (steps if found.confirmed >= enough else patience):
        judge = Judge(draw, breadth=12, steps=(allowed := min(max(steps, spent), TRIAL_STEPS)))
        with suppress(Undefined, Unknown):
            point = _admissible(statement, judge)
            truth = _conclusion(statement, point, judge)
            found.confirmed += truth.seems_to_hold and not judge.was_vacuous
            # A premise about a whole range may only have seemed to hold, so look again more closely.
            closer = Judge(draw, breadth=150, steps=10 * TRIAL_STEPS)
            if truth.fails and all(closer.claim(premise, point).seems_to_hold for premise in statement.given):
                return Findings(found.confirmed, point)
        spent += allowed - max(judge.steps, 0) + 80  # drawing a point is work too
    return found
