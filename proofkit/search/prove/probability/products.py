"""The Cauchy–Schwarz inequality between three averages, however their bodies are written.

In `Sum(Abs(d[k]))**2 <= Sum(d[k]**2/q[k])`, the square of the first body is the second times `q[k]`, whose
sum is known. So the method looks for bodies w, u and v with `w**2 <= u*v`, and not for a pattern.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, islice
from typing import NamedTuple

from proofkit.language.operators import range_of
from proofkit.language.outcomes import as_random, at_outcome
from proofkit.language.sorts import NUMBER
from proofkit.language.tree import ONE, Bind, Call, Expr, call, children, free_names, minus, op_of
from proofkit.search.prove import shapes, simplifying
from proofkit.search.prove.algebra import roots
from proofkit.search.prove.facts import rounds, tiers
from proofkit.search.prove.facts.rounds import Reach
from proofkit.search.prove.probability import averages, moments
from proofkit.search.prove.script import Function, Script, Stuck
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import Atom, Poly
from proofkit.trusted.algebra.signs import NONNEGATIVE
from proofkit.trusted.proof import Goal

_KINDS = ("Expect", "Sum", "Mean", "At")
_SIZES = ("Abs", *shapes.LENGTHS)
_MAX_BODIES = 10
_MAX_TERMS = 12  # of one body
_MAX_TRIED = 3
_LEAST_AVERAGES = 3  # of a goal that is only a guess or a condition


class _Triple(NamedTuple):
    """Bodies with `w**2 <= u*v`."""

    w: Expr
    u: Expr
    v: Expr


class _Point:
    """A typical point of the range or the law of an average."""

    def __init__(self, script: Script, like: Call | Bind) -> None:
        self.like, self.name = like, script.fresh("k", like)
        context, self.outcomes = (
            (script.context.declare(self.name.name, range_of(like)), {})
            if isinstance(like, Bind)
            else script.context.outcome()
        )
        self._sketch = script.branch(Goal(context, call("==", ONE, ONE)))

    @property
    def context(self) -> Context:
        return self._sketch.context

    def use_premises(self, body: Expr) -> None:
        """They may give the sign of a member, or show that it can be divided by."""
        if not self.outcomes and rounds.universals(self._sketch):
            self._sketch.goal = Goal(self.context, call("==", body, ONE))
            self._sketch.attempt_easily(rounds.add_instances, 0, Reach.PREMISES)

    def body(self, term: Call | Bind) -> Expr:
        return averages.body_of(term, [self.name])

    def form(self, body: Expr) -> Poly | None:
        return self.context.scalar_if_defined(at_outcome(body, self.outcomes) if self.outcomes else body)

    def moves(self, atom: Atom) -> bool:
        return not free_names(atom.expr).isdisjoint({self.name.name, *self.outcomes.values()})

    def is_number(self, body: Expr) -> bool:
        return self.context.typed(body).sort == NUMBER

    def written(self, form: Poly) -> Expr:
        return as_random(form.expr, self.outcomes) if self.outcomes else form.expr

    def average(self, body: Expr) -> Expr:
        if isinstance(self.like, Bind):
            return Bind(self.like.op, (self.name.name,), body, self.like.args)
        if self.like.op == "At":
            mean, outcome = self.like.args
            return call("At", call("Expect_given", body, children(mean)[1]), outcome)
        return call("Expect", body)


def by_cauchy_schwarz(script: Script) -> None:
    terms = [term for term in averages.averages_in(script.gap) if term.op in _KINDS]
    if not terms or script.comparison.op in ("==", "!=") or not script.first_time("Cauchy-Schwarz"):
        raise Stuck
    if not script.is_main and (len(terms) < _LEAST_AVERAGES or shapes.is_linear(script.gap)):
        raise Stuck
    point = _Point(script, terms[0])
    triples = [*islice(_triples(script, point), _MAX_TRIED)]
    choices = [[one] for one in triples] + [triples] * (len(triples) > 1)
    if not any(script.attempt(_through, point, choice, share=0.5) for choice in choices):
        raise Stuck


def _bodies(script: Script, point: _Point) -> Iterator[Expr]:
    """As the goal and its facts write them, which keeps a square whole, and then as their normal forms do."""
    stated = (fact for fact in script.context.facts if fact not in script.generations)
    written = [script.goal.relation, *(fact for fact in stated if not shapes.only_defines(fact))]
    for term in shapes.terms_of(written, "Var", "Cov") if point.like.op == "Expect" else ():
        first, *others = (minus(part, call("Expect", part)) for part in term.args)
        yield call("mul", first, *(others or [first]))
    for term in shapes.terms_of(written, "Prob") if point.like.op == "Expect" else ():
        yield call("Indicator", *term.args)
    for term in shapes.terms_of([*written, *shapes.unknowns(script.gap, *script.related)], point.like.op):
        if averages.over(term) == averages.over(point.like):
            yield point.body(term)


def _triples(script: Script, point: _Point) -> Iterator[_Triple]:
    found: dict[Poly, Expr] = {}
    bodies = [*dict.fromkeys(_bodies(script, point))]
    point.use_premises(call("add", ONE, *filter(point.is_number, bodies)))
    for body in bodies:
        form = point.form(body)
        if form is not None and 0 < len(form.terms) <= _MAX_TERMS and len(found) < _MAX_BODIES:
            found.setdefault(form, body)
    found.setdefault(Poly.number(1), ONE)
    signed = [form for form, body in found.items() if _is_nonnegative(point, form, body)]
    wanted = set(averages.averages_in(script.gap))

    def unknowns(body: Expr) -> list[Expr]:
        mean = script.context.scalar_if_defined(point.average(body))
        return [body] if mean is None else shapes.unknowns(mean)

    needed = _needs_products(script)
    for form, body in found.items():
        square = _square(point, form)
        for u, v in combinations([other for other in signed if other != form], 2):
            script.spend(20)
            if (ratio := _ratio(point, square, u * v)) is not None:
                means = [unknowns(one) for one in (body, found[u], found[v])]
                # With two of the three known, the inequality is linear in the third.
                if any(map(wanted.intersection, means)) and (needed or means.count([]) > 1):
                    yield _Triple(body, call("mul", point.written(ratio), found[u]), found[v])
    # A magnitude or a root is averaged more easily once it is squared.
    for form, body in found.items() if needed or _has_root(script.gap) else ():
        squarable = _has_root(form) and len(form.terms) == 1 and form * form not in found
        if squarable and wanted.intersection(unknowns(body)):
            yield _Triple(body, point.written(form * form), ONE)


def _has_root(poly: Poly) -> bool:
    return any(atom.op in _SIZES or k.denominator == 2 for part in poly.terms for atom, k in part)


def _ratio(point: _Point, square: Poly, product: Poly) -> Poly | None:
    """A constant that makes the product at least the square."""
    if not (square.terms and product.terms):
        return None
    ratio = Poly.number(abs(square.lead / product.lead))
    if len(square.terms) == 1:
        ratio *= shapes.unit(shapes.separated(next(iter(square.terms)), point.moves)[1])
    signs = point.context.signs
    return ratio if signs(ratio) <= NONNEGATIVE and signs(ratio * product - square) <= NONNEGATIVE else None


def _needs_products(script: Script) -> bool:
    """A goal that only adds averages up, with no fact about any, is shown point by point."""
    gap, terms = script.gap, averages.averages_in(script.gap)
    lines = [shapes.linear_in(gap, term) for term in terms]
    linear = all(line and not averages.averages_in(line[0]) for line in lines)
    return not linear or any(len(fact.terms) > 1 and averages.averages_in(fact) for fact in script.related)


def _is_nonnegative(point: _Point, form: Poly, body: Expr) -> bool:
    squared = op_of(body) == "mul" and len(children(body)) == 2 and len({*children(body)}) == 1
    there = at_outcome(body, point.outcomes) if point.outcomes else body
    return squared or point.context.signs_of(there) <= NONNEGATIVE or point.context.signs(form) <= NONNEGATIVE


def _square(point: _Point, form: Poly) -> Poly:
    """A bound on it, if it is that of an inner product."""
    lengths: dict[Expr, Expr] = {
        term: call("mul", *(call("norm", side) for side in term.args))
        for term in shapes.terms_of([form.expr], "dot")
        if len(form.terms) == 1
    }
    size = point.context.scalar_if_defined(shapes.replaced(form.expr, lengths)) or form
    return size * size


def _through(script: Script, point: _Point, triples: list[_Triple]) -> None:
    before = set(shapes.unknowns(script.gap, *script.related))
    for triple in triples:
        _add(script, point, triple)
    if script.attempt(simplifying.from_facts_alone, share=0.2):
        return
    for triple in triples:
        script.theorem("below_roots", **{key: point.average(body) for key, body in triple._asdict().items()})
    if script.attempt(simplifying.from_facts_alone, share=0.3):
        return
    if script.terms(*shapes.LENGTHS) and script.attempt(
        roots.by_squaring, simplifying.from_facts_alone, share=0.4
    ):
        return
    if set(shapes.unknowns(*script.related)) <= before:
        raise Stuck
    # An average that the inequality has brought in still needs a bound.
    script.tried -= {"moments"}
    if not (script.deriving(moments.add_facts) and script.attempt(simplifying.from_facts_alone, share=0.5)):
        tiers.by_instances(script, (0, 1), set())


def _add(script: Script, point: _Point, triple: _Triple) -> None:
    like, (w, u, v) = point.like, triple
    at = {key: Function((point.name.name,), body) for key, body in zip("wfg", triple, strict=True)}
    if like.op == "Sum":
        script.theorem("product_of_sums", **at, a=like.args[0], b=like.args[1])
    elif like.op == "Mean":
        law, support = children(like.args[0])
        script.theorem("product_of_means_over_law", **at, H=support, Q=law)
    elif like.op == "At":
        script.theorem("product_of_conditional_means", W=w, U=u, V=v, G=children(like.args[0])[1])
    else:
        script.theorem("product_of_means", W=w, U=u, V=v)
