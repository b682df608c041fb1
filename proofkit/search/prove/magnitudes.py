"""Bounding the magnitude of a term by going through its parts.

For `cos(t)*A @ A` with a random t and A, the lemma on multiples asks for bounds on `cos(t)` and on `A @ A`,
and the one on products for bounds on A. No lemma looks into A, so the bound is `1*(fronorm(A)*fronorm(A))`.
This module knows no such lemma: any that bounds a norm, given bounds on the norms of its parts, will do.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, cast

from proofkit.language.domains import Domain, Numbers, declared_domain
from proofkit.language.operators import OPPOSITE
from proofkit.language.sorts import NUMBER
from proofkit.language.tree import (
    INFINITE,
    Bind,
    Call,
    Expr,
    Num,
    Var,
    call,
    children,
    free_names,
    num,
    op_of,
    opened,
    walk,
)
from proofkit.search.prove import shapes
from proofkit.search.prove.facts import forms, rules
from proofkit.search.prove.facts.instances import Instance
from proofkit.search.prove.facts.patterns import KINDS, Match, Matcher, oriented
from proofkit.search.prove.facts.rules import MAGNITUDES, Rule
from proofkit.search.prove.facts.scene import Scene
from proofkit.search.prove.facts.values import Completion
from proofkit.search.prove.matrices import operands
from proofkit.search.prove.script import Script, Tactic
from proofkit.trusted.algebra import choices
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.instances import instance_of
from proofkit.trusted.proof import Goal

_PRODUCTS = ("mul", "div", "neg")
_WITHIN_ONE = ("sin", "cos", "tanh", "erf", "Phi", "step", "sign", "Indicator")
_NODE_COST = 100


class Bound(NamedTuple):
    term: Expr
    value: Expr
    show: Tactic

    @property
    def relation(self) -> Expr:
        return call("<=", call("fronorm", self.term), self.value)

    def add(self, script: Script) -> None:
        script.have(self.relation, self.show)


class Magnitudes:
    """The names that are `moving` stay in a bound only where nothing is known of the terms that hold them."""

    def __init__(self, script: Script, context: Context, moving: frozenset[str]) -> None:
        self.script, self.moving = script.branch(Goal(context, call("==", num(0), num(0)))), moving
        self.scene = Scene(self.script, num(0))

    def of(self, term: Expr) -> Bound:
        self.script.spend(_NODE_COST)
        found = (self._stated(term) or self.by_parts(term)) if self.moves(term) else None
        return found or Bound(term, call("fronorm", term), _evident)

    def moves(self, term: Expr) -> bool:
        return not self.moving.isdisjoint(free_names(term))

    def by_parts(self, term: Expr) -> Bound | None:
        if op_of(term) in (*MAGNITUDES, "transpose"):
            inner = self.of(children(term)[0])
            return Bound(term, inner.value, partial(_after, parts=[inner]))
        ops = {*map(op_of, walk(term)), *MAGNITUDES}
        for rule in rules.of_library(ops, self.script.context.lemmas):
            if rule.bounded is not None and op_of(term) in _kinds(op_of(rule.bounded)):
                completion = Completion(self.scene, rule)
                for match in completion.matcher.match(rule.bounded, term, {}):
                    if found := self._through(completion, term, match):
                        return found
        return None

    def _through(self, completion: Completion, term: Expr, match: Match) -> Bound | None:
        rule, parts = completion.rule, dict[Expr, Tactic]()
        unknown = {name: Var(name) for name in rule.domains if name not in match}
        if term in match.values() or not completion.fits(match):
            return None
        for premise in filter(rules.bounds_a_part, rule.given):
            stated = instance_of(premise, unknown | match)
            (name,) = free_names(stated) & unknown.keys()
            if isinstance(stated, Bind):
                if (found := self._at_every_point(stated, constant=name not in rule.flexible)) is None:
                    return None
                match[name], parts[premise] = found
            else:
                part = self.of(children(children(stated)[0])[0])
                match[name], parts[premise] = part.value, part.show
        for values in completion.of(match)[:1]:
            instance = Instance(rule, values)
            return Bound(
                term, children(instance.conclusion)[1], partial(_by_lemma, instance=instance, parts=parts)
            )
        return None

    def _at_every_point(self, premise: Bind, constant: bool) -> tuple[Expr, Tactic] | None:
        """A bound for the body of a binder: one number, or a function of the bound variable."""
        domain, x = cast(Domain, premise.args[0]), self.script.fresh("k", premise)
        if self.moves(domain):
            return None
        context = self.script.context.declare(x.name, domain)
        inner = Magnitudes(self.script, context, self.moving | {x.name} if constant else self.moving)
        part = inner.of(children(children(opened(premise, x))[0])[0])
        if constant and x.name in free_names(part.value):
            return None

        def show(script: Script) -> None:
            script.use("fix", name=x.name)
            part.show(script)

        return part.value if constant else Bind("lambda", (x.name,), part.value, ()), show

    def _stated(self, term: Expr) -> Bound | None:
        """By the range of the term, or by facts."""
        if op_of(term) in _WITHIN_ONE:
            return Bound(term, num(1), Script.finish)
        for fact in self.script.context.facts:
            for own, value in (children(fact), children(fact)[::-1]) if op_of(fact) == "==" else ():
                if own == term and not self.moves(value):
                    return Bound(term, call("fronorm", value), Script.finish)
        if (floor := self._floor_of_divisor(term)) is not None:
            return Bound(term, call("div", num(1), floor), Script.finish)
        if op_of(term) == "log" and (floor := self._floor_of_divisor(call("div", num(1), *children(term)))):
            inner = self.of(children(term)[0])
            return Bound(
                term,
                call("add", inner.value, call("div", num(1), floor)),
                partial(_of_log, inner=inner, floor=floor),
            )
        domain, ends = declared_domain(term, self.script.context.domains), dict[int, Expr]()
        if isinstance(domain, Numbers):
            ends = {side: end for side, end in enumerate(domain.span.args) if end not in INFINITE}
        for power, size in ((1, call("fronorm", term)), (2, call("pow", call("fronorm", term), num(2)))):
            for end in self._ends(size, 1):
                return Bound(term, end if power == 1 else call("sqrt", end), Script.finish)
        for side in (0, 1) if self.scene.forms.sort(term) == NUMBER else ():
            for end in self._ends(term, side):
                ends.setdefault(side, end)
        if len(ends) < 2:
            return self._nearby(term)
        if self.scene.forms.same(ends[0], call("neg", ends[1])):
            return Bound(term, ends[1], Script.finish)
        return Bound(term, forms.total([call("Abs", end) for end in ends.values()]), Script.finish)

    def _nearby(self, term: Expr) -> Bound | None:
        """A variable of which a premise says only that it is close to other terms."""
        averaged = shapes.terms_of(self.script.context.facts, "Expect")
        if not isinstance(term, Var) or self.script.about_laws(term) in (
            x for mean in averaged for x in walk(mean)
        ):
            return None
        for fact in self.script.context.facts:
            size, gap = oriented(fact)[1:] if op_of(fact) in ("<", "<=") else (fact, fact)
            parts = forms.summands(children(size)[0]) if op_of(size) in MAGNITUDES else []
            if term in parts[:1] and len(parts) > 1 and not self.moves(gap):
                rest = forms.total(parts[1:])
                if term not in walk(rest) and self.script.first_time(("nearby", fact)):
                    other = self.of(rest)
                    self.script.forget("nearby")
                    at = {**operands.shape(self.script, term), "A": children(size)[0], "B": call("neg", rest)}
                    return Bound(
                        term, call("add", gap, other.value), partial(_by_triangle, other=other, at=at)
                    )
        return None

    def _floor_of_divisor(self, term: Expr) -> Expr | None:
        """A positive number below x, for a term 1/x or a power of one."""
        context = self.script.context
        for above, below in [children(term)] if op_of(term) == "div" else ():
            domain = declared_domain(below, context.domains)
            declared = domain.span.args[:1] if isinstance(domain, Numbers) else ()
            for end in (*declared, *self._ends(below, 0)) if above == num(1) else ():
                if end not in INFINITE and choices.holds(context, call(">", end, num(0))):
                    return end
        match term:
            case Call("pow", (base, Num(power))) if power < 0:
                floor = self._floor_of_divisor(call("div", num(1), base))
                return floor and call("pow", floor, num(-power))
        return None

    def _ends(self, term: Expr, side: int) -> Iterator[Expr]:
        """What the facts put above the term, or below it if `side` is 0."""
        known, names = self.scene.forms, free_names(term) & self.moving
        for fact in self.script.context.facts:
            general = op_of(fact) == "All" and free_names(term) - names <= free_names(fact)
            if general or (names <= free_names(fact) and op_of(fact) in (*OPPOSITE, "All")):
                rule = rules.of_premise(fact) if isinstance(fact, Bind) else Rule("", {}, (), fact)
                matcher = Matcher(self.script, known, {}, lambda name, value: True)
                for link in rule.links if not rule.given else ():
                    if op_of(link) in ("<", "<=", ">", ">=") and not self.moves(
                        (sides := oriented(link)[1:])[side]
                    ):
                        for match in matcher.match(sides[1 - side], _like(term, sides[1 - side]), {}):
                            if not matcher.unbound(sides[side], match):
                                yield instance_of(sides[side], match)


def _like(term: Expr, pattern: Expr) -> Expr:
    """With the pattern's word for a magnitude."""
    if op_of(term) == op_of(pattern) == "pow":
        return call("pow", _like(children(term)[0], children(pattern)[0]), children(term)[1])
    return call(op_of(pattern), *children(term)) if {op_of(term), op_of(pattern)} <= {*MAGNITUDES} else term


def _kinds(op: str) -> tuple[str, ...]:
    return _PRODUCTS if op == "mul" else KINDS.get(op, (op,))


def _evident(script: Script) -> None:
    script.close("evident")


def _after(script: Script, parts: list[Bound]) -> None:
    for part in parts:
        part.add(script)
    script.close("evident")


def _by_triangle(script: Script, other: Bound, at: dict[str, Expr]) -> None:
    other.add(script)
    script.theorem("triangle", **at)
    script.finish_lightly()


def _of_log(script: Script, inner: Bound, floor: Expr) -> None:
    inner.add(script)
    script.theorem("logarithm_bounded", s=inner.term, c=floor, u=inner.value)
    script.finish_lightly()


def _by_lemma(script: Script, instance: Instance, parts: dict[Expr, Tactic]) -> None:
    for premise, show in parts.items():
        script.have(instance_of(premise, instance.values), show)
    instance.use(script)
    script.close("evident")
