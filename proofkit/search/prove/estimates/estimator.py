"""Working out a bound on a term, from the outside in, and with it the way to prove it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice, permutations, takewhile
from typing import cast

from proofkit.language.domains import Integers, Numbers, declared_domain
from proofkit.language.operators import OPERATORS, is_conditional, is_scalar
from proofkit.language.operators.record import Trend
from proofkit.language.outcomes import as_random, at_outcome
from proofkit.language.sorts import Array
from proofkit.language.tree import (
    INFINITE,
    INFINITY,
    ONE,
    ZERO,
    Bind,
    Call,
    Expr,
    Num,
    Var,
    call,
    children,
    free_names,
    minus,
    op_of,
    opened,
    substitute,
    walk,
    with_children,
)
from proofkit.search.prove import shapes
from proofkit.search.prove.estimates import bounds, steps
from proofkit.search.prove.estimates.bounds import Solved
from proofkit.search.prove.estimates.splitting import SIZES, splits
from proofkit.search.prove.estimates.steps import ABOVE, BELOW, Estimate
from proofkit.search.prove.estimates.wanted import Wanted
from proofkit.search.prove.facts import forms, rounds, rules
from proofkit.search.prove.facts.instances import Instance
from proofkit.search.prove.facts.scene import Scene
from proofkit.search.prove.facts.values import Completion
from proofkit.search.prove.script import Script, Tactic, finishing
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.signs import ANY, NONNEGATIVE, NONPOSITIVE
from proofkit.trusted.instances import instance_of
from proofkit.trusted.proof import Goal

_NODE_COST = 150
_MAX_CHOICES = 3


class Estimator:
    """It bounds the terms that are not wanted, and leaves the others as they are."""

    def __init__(
        self,
        script: Script,
        context: Context,
        wanted: Wanted,
        using: tuple[Expr, ...] = (),
        indices: tuple[str, ...] = (),
    ) -> None:
        self.script, self.wanted = script.branch(Goal(context, call("==", ZERO, ZERO))), wanted
        self.context, self.scene = context, Scene(self.script, ZERO)
        self.using = using  # the premises on the way here, none of which may serve twice
        self.indices = indices  # of the sums on the way here

    def of(self, term: Expr, side: int) -> Estimate | None:
        if term in self.wanted:
            return None
        self.script.spend(_NODE_COST)
        stated = islice(self._stated(term, side), _MAX_CHOICES)
        found = min(stated, key=lambda one: len([*self.wanted.missing(one.value)]), default=None)
        found = found or self._by_parts(term, side) or self._by_split(term, side)
        found = found or self._by_entries(term, side)
        return (
            found
            or self._by_solving(term, side)
            or self._by_range(term, side)
            or self._at_a_point(term, side)
        )

    def _by_solving(self, term: Expr, side: int) -> Estimate | None:
        """By a premise that has the term inside one side, if that leaves only what is wanted."""
        found = islice(self._stated(term, side, bounds.of_parts), _MAX_CHOICES)
        return next((one for one in found if not any(self.wanted.missing(one.value))), None)

    def _by_entries(self, term: Expr, side: int) -> Estimate | None:
        """A norm of a matrix, by one bound on all its entries."""
        sort = self.scene.forms.sort(children(term)[0]) if op_of(term) in ("opnorm", "fronorm") else None
        if side == BELOW or not isinstance(sort, Array) or not rounds.universals(self.script):
            return None
        i = self.script.fresh("i", term)
        j = self.script.fresh("j", term, i)
        inner = self.context.declare(i.name, Integers.between(ONE, sort.rows))
        inner = inner.declare(j.name, Integers.between(ONE, sort.columns))
        parts = (_entry(part, i, j) for part in forms.summands(children(term)[0]))
        found = Estimator(self.script, inner, self.wanted, self.using).of(
            call("Abs", forms.total([*parts])), side
        )
        if found is None or free_names(found.value) & {i.name, j.name}:
            return None
        value = shapes.formula("sqrt(m*n)*c", m=sort.rows, n=sort.columns, c=found.value)
        return Estimate(term, value, side, steps.by_entries)

    def _at_a_point(self, term: Expr, side: int) -> Estimate | None:
        """A supremum is at least its value at the latest variable with its range."""
        if not isinstance(term, Bind) or term.op != ("Inf" if side == ABOVE else "Sup"):
            return None
        for name in [name for name, domain in self.context.domains.items() if domain == term.args[0]][-1:]:
            show = partial(steps.by_value, term=term, point=Var(name))
            found = Estimate(term, value := opened(term, Var(name)), side, show).then(self.of(value, side))
            if not free_names(*self.wanted.missing(found.value)) - self.wanted.names - {*self.indices}:
                return found
        return None

    def _stated(
        self, term: Expr, side: int, read: Callable[[Expr, int], Iterator[Solved]] = bounds.of_sides
    ) -> Iterator[Estimate]:
        """By the premises in which a bound on the term can be read."""
        names, before = free_names(term), self.using
        for fact in reversed(self.context.facts):
            if fact in before or fact in self.script.generations or names.isdisjoint(free_names(fact)):
                continue
            general = op_of(fact) == "All"
            rule = rules.of_premise(cast(Bind, fact)) if general else rules.Rule("", {}, (), fact)
            completion = Completion(self.scene, rule)
            for solved in (one for link in rule.links for one in read(link, side)):
                # A mere sign is seldom the bound that is meant.
                fits = solved.bound != ZERO and not names.isdisjoint(free_names(solved.term))
                matches = completion.matcher.match(solved.term, term, {}) if fits else ()
                for values in islice((whole for match in matches for whole in completion.of(match)), 1):
                    show = partial(steps.by_premise, instance=Instance(rule, values) if general else None)
                    own = Solved(term, *(instance_of(part, values) for part in solved[1:]))
                    if term not in walk(own.bound) and (first := self._from(own, side, show)):
                        self.using = (*before, fact)
                        found = first.then(self.of(first.value, side))
                        self.using = before
                        yield found

    def _from(self, solved: Solved, side: int, show: Tactic) -> Estimate | None:
        term, bound, divisor, exponent = solved
        if any(one != ONE and self._sign(one, strict=True) <= 0 for one in (divisor, exponent)):
            return None
        if exponent == ONE:
            return Estimate(term, bound, side, show)
        if self._sign(term) <= 0 or (side == BELOW and self._sign(bound) <= 0):
            return None
        power = Estimate(call("pow", term, exponent), bound, side, show)
        root = call("pow", bound, call("div", ONE, exponent))
        return Estimate(term, root, side, partial(steps.by_root, power=power))

    def _by_range(self, term: Expr, side: int) -> Estimate | None:
        if op_of(term) in ("Indicator", "Prob", "step") and side == ABOVE:
            return Estimate(term, ONE, side, Script.finish)
        inner = children(term)[0] if op_of(term) in SIZES and side == ABOVE else None
        if inner and op_of(inner) != "dot" and self._sign(inner) > 0:
            sign = Estimate(inner, ZERO, BELOW, Script.finish)
            return Estimate(term, inner, side, finishing(sign.add)).then(self.of(inner, side))
        # A premise on a family is more likely to be meant than its range.
        unspoken = op_of(term) and free_names(children(term)[0]).isdisjoint(free_names(*self.script.premises))
        domain = declared_domain(term, self.context.domains) if unspoken else None
        if isinstance(domain, Numbers) and (end := domain.span.args[side == ABOVE]) not in (*INFINITE, ZERO):
            return Estimate(term, end, side, Script.finish_lightly)
        return None

    def _by_split(self, term: Expr, side: int) -> Estimate | None:
        """By an inequality such as that of the triangle, if that leaves only what is wanted."""
        if side == BELOW and op_of(term) == "dot":
            least = call("neg", call("Abs", term))
            found = self.of(least, side)
            return found and Estimate(term, least, side, Script.finish).then(found)
        for split in chain(splits(self.scene.forms, term), self._detours(term)) if side == ABOVE else ():
            found = Estimate(term, split, side, steps.by_lemma).then(self.of(split, side))
            if not any(self.wanted.missing(found.value)):
                return found
        return None

    def _detours(self, term: Expr) -> Iterator[Expr]:
        """The size of a difference, by way of a third term that a premise puts near its first."""
        ends = forms.summands(children(term)[0]) if op_of(term) in SIZES else []
        for fact in self.script.premises if len(ends) == 2 and op_of(ends[1]) == "neg" else ():
            rule = rules.of_premise(fact) if isinstance(fact, Bind) else rules.Rule("", {}, (), fact)
            matcher = Completion(self.scene, rule).matcher
            for near in (one.term for link in rule.links for one in bounds.of_sides(link, ABOVE)):
                parts = forms.summands(children(near)[0]) if op_of(near) == op_of(term) else []
                for own, other in permutations(parts) if len(parts) == 2 else ():
                    sign = -1 if op_of(own) == "neg" else 1
                    for match in matcher.match(own, ends[0] if sign > 0 else forms.negated(ends[0]), {}):
                        if not matcher.unbound(other, match):
                            way = instance_of(other if sign < 0 else forms.negated(other), match)
                            legs = (minus(ends[0], way), call("add", way, ends[1]))
                            yield call("add", *(call(op_of(term), leg) for leg in legs))

    def _by_parts(self, term: Expr, side: int) -> Estimate | None:
        match term:
            case Call("add" | "Max" | "Min" as op, parts):
                found = [None if self._telescopes(part, parts) else self.of(part, side) for part in parts]
                values = (one.value if one else part for one, part in zip(found, parts, strict=True))
                show = (steps.after if op == "add" else steps.inside)(*filter(None, found))
                if not any(found) and op == ("Min" if side == ABOVE else "Max"):
                    return Estimate(term, max(parts, key=shapes.size), side, Script.finish)
                return Estimate(term, call(op, *values), side, show) if any(found) else None
            case Call("div", (above, _)) if above == ONE:
                return self._through(term, 1, side, -1)
            case Call("neg" | "mul" | "div"):
                return self._on_event(term, side) or self._of_product(term, side)
            case Call("If"):
                return self._on_event(term, side)
            case Call("pow", (base, exponent)):
                by_base = self._through(term, 0, side, self._sign(exponent))
                if by_base or exponent in self.wanted:
                    return by_base
                return self._through(term, 1, side, self._sign(call("log", base)))
            case Call(op, (_,)) if is_scalar(term) and OPERATORS[op].trend is Trend.RISING:
                return self._through(term, 0, side, 1)
            case Call("Expect", (body,)):
                first = self._of_mean(term, body, side)
                further = self._by_linearity(first.value if first else term, side)
                return first.then(further) if first else further
            case Bind(op) if op in steps.MONOTONE:
                return self._of_binder(term, side)
        return None

    def _telescopes(self, part: Expr, parts: tuple[Expr, ...]) -> bool:
        """Whether the sum around it cancels it against another part, one step earlier or later."""
        steps_on = ({k: shapes.plus(Var(k), step)} for k in self.indices[-1:] for step in (1, -1))
        moved = (substitute(call("neg", part), step) for step in steps_on if free_names(part) & step.keys())
        return any(self.scene.forms.same(one, other) for one in moved for other in parts)

    def _through(self, term: Call, place: int, side: int, trend: int) -> Estimate | None:
        """For a function that is monotone in one argument, at least where that is positive."""
        if not trend or (inner := self.of(term.args[place], side * trend)) is None:
            return None
        needs_sign = (term.op, place) in (("div", 1), ("pow", 0), ("sqrt", 0), ("log", 0))
        if needs_sign and self._sign(children(inner.relation)[0], strict=trend < 0 or term.op == "log") <= 0:
            return None
        value = Call(term.op, (*term.args[:place], inner.value, *term.args[place + 1 :]))
        if (term.op, place, trend) == ("pow", 0, 1) and not self._sign(term.args[1], strict=True):
            return Estimate(term, value, side, partial(steps.by_whole_power, inner=inner, count=term.args[1]))
        found = Estimate(term, value, side, steps.inside(inner))
        if forms.is_arithmetic(value) and term.op == "pow":  # so that fixed factors can leave a mean
            powers: list[Expr] = [call("pow", factor, term.args[1]) for factor in forms.factors(inner.value)]
            return found.then(Estimate(value, forms.product(powers), side, Script.finish_lightly))
        return found

    def _on_event(self, term: Expr, side: int) -> Estimate | None:
        """A term that is 0 outside an event is bounded by what holds on it."""
        match term, [one for one in forms.factors(term) if op_of(one) == "Indicator"]:
            case Call("If", (event, rest, Num(0))), _:
                pass
            case _, [Call(_, (event,)) as indicator, *_]:
                rest = forms.product([one for one in forms.factors(term) if one is not indicator])
            case _:
                return None
        inner = Estimator(self.script, self.context.assume(event), self.wanted, self.using)
        if (found := inner.of(rest, side)) is None:
            return None
        value = call("mul", call("Indicator", event), found.value)
        show = partial(steps.by_cases, event=event, inner=found)
        return Estimate(term, value, side, show).then(self._of_product(value, side))

    def _of_product(self, term: Expr, side: int) -> Estimate | None:
        """One factor after another, each while the sign of the others is known."""
        parts, made, done = forms.factors(term), list[Estimate](), set[int]()
        for place in [*range(len(parts))] * 2:
            if place in done or parts[place] in self.wanted:
                continue
            others = parts[:place] + parts[place + 1 :]
            if len(signs := self._all_against_zero(others)) < len(others):
                continue
            done.add(place)
            if inner := self.of(parts[place], side * math.prod(-one.side for one in signs)):
                before, parts[place] = forms.product(parts), inner.value
                show = partial(steps.scaled, inner=inner, signs=signs)
                made.append(Estimate(before, forms.product(parts), side, show))
        return Estimate(term, forms.product(parts), side, steps.after(*made)) if made else None

    def _against_zero(self, term: Expr) -> Estimate | None:
        """A sign that is evident, or that of a bound, or one that is easily shown."""
        if not self._evident_sign(term) and op_of(term) in ("mul", "div", "neg"):
            is_inverse = op_of(term) == "div" and children(term)[0] == ONE
            parts = [children(term)[1]] if is_inverse else forms.factors(term)
            if len(signs := self._all_against_zero(parts)) == len(parts):
                side = -math.prod(-one.side for one in signs)
                return Estimate(term, ZERO, side, finishing(*(one.add for one in signs)))
        if not self._evident_sign(term):
            for bound in islice(self._stated(term, BELOW), _MAX_CHOICES):
                if (sign := self._against_zero(bound.value)) and sign.side == BELOW:
                    return bound.then(sign)
        return Estimate(term, ZERO, -side, Script.finish) if (side := self._sign(term)) else None

    def _all_against_zero(self, terms: list[Expr]) -> list[Estimate]:
        """Up to the first that has no sign."""
        return cast(list[Estimate], [*takewhile(bool, map(self._against_zero, terms))])

    def _evident_sign(self, term: Expr) -> int:
        if op_of(term) in SIZES:
            return 1
        is_number = not self.context.is_random(term) and self.context.scalar_if_defined(term) is not None
        found = self.context.signs_of(term) if is_number else ANY
        return 1 if found <= NONNEGATIVE else -1 if found <= NONPOSITIVE else 0

    def _sign(self, term: Expr, strict: bool = False) -> int:
        """1 or -1 if that is easily shown, and else 0."""
        if (evident := self._evident_sign(term)) and not strict:
            return evident
        if self._is_a_free_entry(term):
            return 0
        known = self.script.ledger.memories.setdefault("signs", {})
        if (key := (term, strict, self.context)) not in known:
            relations = {sign: call("<" if strict else "<=", *(ZERO, term)[::sign]) for sign in (1, -1)}
            likely = (sign for sign in relations if sign != -evident)
            trial = self.script.branch(self.script.goal)
            known[key] = next((sign for sign in likely if trial.can_have(relations[sign])), 0)
        return cast(int, known[key])

    def _is_a_free_entry(self, term: Expr) -> bool:
        """An entry of an array of whose entries no premise speaks."""
        if op_of(term) != "index" or self._evident_sign(term):
            return False
        array = children(term)[0]
        nodes = chain.from_iterable(map(walk, self.context.facts))
        indexed = (children(node)[0] for node in nodes if op_of(node) == "index")
        is_named = isinstance(array, Var) or op_of(array) == "index"
        is_stated = is_named and not free_names(*indexed).isdisjoint(free_names(array))
        return isinstance(self.scene.forms.sort(array), Array) and not is_stated

    def _of_binder(self, term: Bind, side: int) -> Estimate | None:
        k = self.script.fresh("k", term)
        indices = (*self.indices, *[k.name] * (term.op == "Sum"))
        inner = Estimator(
            self.script, shapes.at_point(self.context, term, k), self.wanted, self.using, indices
        )
        if (found := inner.of(opened(term, k), side)) is None:
            return None
        if term.op == ("Sup" if side == ABOVE else "Inf") and k.name not in free_names(found.value):
            return Estimate(term, found.value, side, partial(steps.by_constant, term=term, k=k, inner=found))
        value = Bind(term.op, (k.name,), found.value, term.args)
        return Estimate(term, value, side, partial(steps.at_each_point, like=term, k=k, inner=found))

    def _by_linearity(self, mean: Expr, side: int) -> Estimate | None:
        """Premises may bound the means of its parts."""
        if (parted := _parted(self.context, children(mean)[0], concave=side == ABOVE)) == mean:
            return next(self._stated(mean, side), None)
        found, plain = self.of(parted, side), Estimate(mean, parted, side, steps.by_linearity)
        towered = any(map(is_conditional, walk(mean))) and not any(map(is_conditional, walk(parted)))
        return plain.then(found) if found or towered else None

    def _of_mean(self, term: Expr, body: Expr, side: int) -> Estimate | None:
        context, outcomes = self.context.outcome()
        inner = Estimator(self.script, context, self.wanted.at(outcomes), self.using)
        if (found := inner.of(at_outcome(body, outcomes), side)) is None:
            return None
        value = as_random(found.value, outcomes)
        at = dict(zip("UV", (body, value)[::side], strict=True))
        dominated = side == ABOVE and inner._evident_sign(found.term) > 0
        name = "expectation_dominated" if dominated else "expectation_monotone"
        show = partial(steps.at_each_outcome, name=name, at=at, inner=found)
        return Estimate(term, call("Expect", value), side, show)


def _entry(matrix: Expr, *place: Expr) -> Expr:
    negated = op_of(matrix) == "neg"
    return call("neg", _entry(children(matrix)[0], *place)) if negated else call("index", matrix, *place)


def _parted(context: Context, body: Expr, concave: bool = False) -> Expr:
    """The mean of a term, with all that linearity takes out of it, or Jensen's inequality if `concave`."""
    if concave and op_of(body) in ("sqrt", "log"):
        return call(op_of(body), call("Expect", *children(body)))
    if not context.is_random(body):
        return body
    if op_of(body) == "Expect_given":
        return _parted(context, children(body)[0])
    if op_of(body) in ("add", "Sum") and INFINITY not in children(body):
        return with_children(body, (_parted(context, part) for part in children(body)))
    random = [factor for factor in forms.factors(body) if context.is_random(factor)]
    if fixed := [factor for factor in forms.factors(body) if factor not in random]:
        return forms.product([*fixed, _parted(context, forms.product(random))])
    return call("Expect", body)
