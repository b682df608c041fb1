"""Probabilities against sums of probabilities, as indicators against sums of indicators at one outcome."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import cast

from proofkit.language.domains import Integers
from proofkit.language.operators import OPPOSITE
from proofkit.language.outcomes import opposite
from proofkit.language.tree import (
    INFINITY,
    ONE,
    ZERO,
    Bind,
    Expr,
    Var,
    call,
    children,
    conjuncts,
    free_names,
    minus,
    op_of,
    opened,
    ops_in,
    walk,
    with_children,
)
from proofkit.search.prove import existence, shapes, simplifying
from proofkit.search.prove.facts import forms
from proofkit.search.prove.facts.patterns import oriented
from proofkit.search.prove.script import Script, Split, Stuck
from proofkit.search.prove.sums import finite
from proofkit.trusted.algebra import choices
from proofkit.trusted.algebra.terms import speaks_of_outcomes

_MEANS = ("Prob", "Expect")
_WEAK = {"<": "<=", "<=": "<=", ">": ">=", ">=": ">="}
_MAX_EVENTS = 6


def by_outcomes(script: Script) -> None:
    op, *sides = oriented(script.goal.relation)
    sums = [term for term in shapes.binders_of(sides, "Sum") if _has_mean(term)]
    chances = shapes.terms_of(sides, "Prob")
    extremes = [mean for mean in shapes.terms_of(sides, "Expect") if op_of(mean.args[0]) in ("Sup", "Inf")]
    around = [mean for mean in shapes.terms_of(sides, "Expect") if shapes.terms_of(mean.args, "Sup", "Inf")]
    mixed = ((sums or "folded" in script.tried) and chances) or (sums and around)
    counted = op == "==" and any(shapes.terms_of([term.body], "Prob") or _by_value(term) for term in sums)
    means = (mean.args[0] for mean in shapes.terms_of(sides, "Expect"))
    counted |= (
        op == "==" and any(op_of(one.body) == "Sum" for one in sums) and bool(shapes.terms_of(means, "Sum"))
    )
    cut = op == "==" and any(_picks(mean.args[0]) for mean in shapes.terms_of(sides, "Expect"))
    cut = cut and all(map(_has_mean, sides))
    respelt = op == "==" and len(extremes) == 2 and free_names(extremes[0]) == free_names(extremes[1])
    if (
        not (mixed or counted or cut or respelt or _are_events_alone(sides))
        or op not in ("<=", "==")
        or not script.first_time("outcomes")
    ):
        raise Stuck
    by_indicators(script)


def _by_value(term: Bind) -> bool:
    """Whether it runs over the values of a variable."""
    return any(op_of(node) == "==" and Var(term.names[0]) in children(node) for node in walk(term.body))


def by_indicators(script: Script) -> None:
    """Compare the means by what they average."""
    op, *sides = oriented(script.goal.relation)
    low, high = map(averaged, sides)

    def pointwise(inner: Script) -> None:
        inner.theorem("expectation_congruent" if op == "==" else "expectation_monotone", U=low, V=high)
        inner.close("evident")

    script.have(call(op, call("Expect", low), call("Expect", high)), pointwise)
    exchange_sums(script, *sides)
    simplifying.from_facts_alone(script)


def exchange_sums(script: Script, *sides: Expr) -> None:
    for term in filter(_has_mean, shapes.binders_of(sides, "Sum")):
        _exchange(script, term)
    script.tried |= {"equations"}


def by_implication(script: Script) -> None:
    """For two probabilities, where one event is the other in new words, as in Chernoff's bound."""
    op, *sides = oriented(script.goal.relation)
    events = [children(side)[0] for side in sides if op_of(side) == "Prob"]
    if len(events) != 2 or op not in ("<=", "=="):
        raise Stuck
    # Only a premise can tell of a variable that one event has and the other lacks.
    tied = free_names(*filter(speaks_of_outcomes, script.premises))
    if not {*script.random_in(events[1])} - {*script.random_in(events[0])} <= tied:
        raise Stuck
    if not script.first_time(("implication", script.goal.relation)):
        raise Stuck
    low, high = map(averaged, sides)
    name = "expectation_congruent" if op == "==" else "expectation_monotone"
    script.use("theorem", _by_each_case, essential=True, name=name, at={"U": low, "V": high})
    simplifying.from_facts_alone(script)


def _by_each_case(script: Script) -> None:
    if op_of(script.goal.relation) != "surely" or shapes.only_defines(script.goal.relation):
        script.finish()
        return
    script.use("outcome")
    by_one_event(script)


def by_one_event(script: Script) -> None:
    """For two indicators: where the lesser event happens, show the other."""
    op, *sides = oriented(script.goal.relation)
    if op not in ("<=", "==") or {*map(op_of, sides)} != {"Indicator"} or not script.first_time("one event"):
        raise Stuck
    (first,), (second,) = map(children, sides)
    holding, failing = script.apply("cases", on=first)
    script.settle(holding, partial(_by_event, event=second))
    script.settle(failing, partial(_by_event, event=opposite(second)) if op == "==" else None)


def _by_event(script: Script, event: Expr) -> None:
    existence.obtain_all(script)
    script.have(event, Script.finish_as_claim)
    script.close("evident")


def by_weak_tail(script: Script) -> None:
    """Lemmas bound the chance of `U >= t`. That bounds that of `U > t`, and of `U <= t` from below."""
    op, low, high = oriented(script.goal.relation)
    term, other = (low, high) if op_of(low) == "Prob" else (high, low)
    if op != "<=" or op_of(term) != "Prob" or _has_mean(other):
        raise Stuck
    (event,) = children(term)
    tail = event if term is low else opposite(event)
    if op_of(tail) not in _WEAK or (term is low and op_of(tail) == _WEAK[op_of(tail)]):
        raise Stuck
    chance = call("Prob", call(_WEAK[op_of(tail)], *children(tail)))
    noted = script.ledger.open
    try:
        script.have(call("<=", chance, other if term is low else minus(ONE, other)), essential=True)
    finally:
        script.ledger.open = noted  # it asks for more than the claim, and so is no residue
    less, more = (term, chance) if term is low else (minus(ONE, chance), term)
    script.theorem("expectation_monotone", U=averaged(less), V=averaged(more))
    simplifying.from_facts_alone(script)


def by_gathering(script: Script) -> None:
    """Write a sum of means as one mean, where another mean is of a function of that sum, as for Jensen."""
    relation = script.goal.relation
    inside = {node for mean in shapes.terms_of([relation], "Expect") for node in list(walk(mean.args[0]))[1:]}
    for term in shapes.binders_of([relation], "Sum") if inside else ():
        if (
            op_of(term.body) == "Expect"
            and averaged(term) in inside
            and script.first_time(("gathered", term))
        ):
            _exchange(script, term)
            script.have(shapes.replaced(relation, {term: call("Expect", averaged(term))}), essential=True)
            simplifying.from_facts_alone(script)
            return
    raise Stuck


def _picks(expr: Expr) -> list[Expr]:
    """The equations among the events, each of which picks one value of a variable."""
    return [event for event in _events(expr) if op_of(event) == "==" and Var in map(type, children(event))]


def split_at_equation(script: Script) -> None:
    """Where it holds, the value can be put in, also under a sum."""
    for event in _picks(script.goal.relation) if script.thorough and script.terms("Sum") else ():
        decided = any(choices.holds(script.context, one) for one in (event, opposite(event)))
        if not decided and ("split", event) not in script.tried:
            raise Split(event)


def _exchange(script: Script, term: Bind) -> None:
    """Add that a sum of means, perhaps of further sums, is the mean of the sum."""
    whole = Bind("Sum", term.names, averaged(term.body), term.args)
    script.theorem("mean_of_sum", **finite.parts(script, whole))
    if isinstance(term.body, Bind) and term.body.op == "Sum":
        k = script.fresh("k", term)
        means = Bind("Sum", (k.name,), call("Expect", opened(whole, k)), term.args)
        f, g = (finite.parts(script, one)["f"] for one in (means, term))
        at = {**finite.parts(script, term), "f": f, "g": g}
        script.use("theorem", partial(_exchanged_inside, term=term), name="sum_congruent", at=at)


def _exchanged_inside(script: Script, term: Bind) -> None:
    if op_of(script.goal.relation) == "All" and not shapes.only_defines(script.goal.relation):
        script.use("fix", name=(k := script.fresh("k", term)).name)
        _exchange(script, cast(Bind, opened(term, k)))
    script.finish_lightly()


def _are_events_alone(sides: list[Expr]) -> bool:
    """Whether several probabilities, one of a compound event, are compared with no help from a parameter."""
    chances = shapes.terms_of(sides, "Prob")
    rest = (shapes.replaced(side, dict.fromkeys(chances, ZERO)) for side in sides)
    compound = any(op_of(chance.args[0]) not in OPPOSITE for chance in chances)
    return len(chances) > 1 and (compound or len(chances) > 2) and not free_names(*rest)


def by_union(script: Script) -> None:
    """Bound the chance that one of a family of events happens, or that not all do, by the sum of theirs."""
    # Premises that bound single chances, and no family of them, are about the event as a whole.
    single = {op_of(fact) == "All" for fact in script.premises if "Prob" in ops_in(fact)} == {False}
    if single and not shapes.binders_of([script.goal.relation, *script.premises], "Sum"):
        raise Stuck
    for term in shapes.terms_of([script.goal.relation], "Prob"):
        event = term.args[0]
        if isinstance(event, Bind) and isinstance(domain := event.args[0], Integers):
            each, chance = (
                (event.body, term) if event.op == "Exists" else (opposite(event.body), minus(ONE, term))
            )
            total = Bind("Sum", event.names, _summed_chances(each), domain.span.args)
            if total not in walk(script.goal.relation) and script.first_time(("union", term)):
                some = call("Prob", Bind("Exists", event.names, each, event.args))
                script.have(call("<=", some, total), by_outcomes)
                script.have(call("==", chance, some), _complements)
                script.have(
                    shapes.replaced(
                        script.goal.relation, {term: total if chance is term else minus(ONE, total)}
                    )
                )
                simplifying.from_facts_alone(script)
                return
    raise Stuck


def _summed_chances(event: Expr) -> Expr:
    if isinstance(event, Bind) and event.op == "Exists" and isinstance(domain := event.args[0], Integers):
        return Bind("Sum", event.names, _summed_chances(event.body), domain.span.args)
    return call("Prob", event)


def _complements(script: Script) -> None:
    def decided(inner: Script) -> None:
        if op_of(inner.goal.relation) == "surely":
            inner.use("outcome")
            _decide(inner, _events(inner.goal.relation))
        else:
            inner.finish()

    if not script.evident(script.goal.relation):
        low, high = map(averaged, script.comparison.args)
        script.use("theorem", decided, name="expectation_congruent", at={"U": low, "V": high})
    simplifying.from_facts_alone(script)


def by_folding(script: Script) -> None:
    """Put probabilities for the numbers that hypotheses compare them with, as `1 - Prob(A)` for a delta."""
    relation, values = script.goal.relation, dict[Expr, Expr]()
    written = set(shapes.outside_binders(relation))
    for fact in script.stated():
        for mean, other in (fact.args, fact.args[::-1]):
            if op_of(mean) == "Prob" or (
                op_of(mean) == "Expect" and fact.op == "==" and isinstance(other, Var)
            ):
                values |= {term: value for term, value in _solved(other, mean) if term in written}
    folded = shapes.replaced(relation, values)
    new = set(shapes.terms_of([folded], "Prob")) - written
    if not (new and shapes.terms_of([folded], "Expect") and script.first_time("folded")):
        raise Stuck
    script.have(folded, by_outcomes)
    script.tried |= {"equations"}
    simplifying.from_facts_alone(script)


def _solved(side: Expr, mean: Expr) -> Iterator[tuple[Expr, Expr]]:
    """The side, or its one summand that is no number, with what it is if the side equals the mean."""
    parts = forms.summands(side)
    for part in [part for part in parts if free_names(part) and not _has_mean(part)][:1]:
        rest = minus(mean, forms.total([other for other in parts if other is not part]))
        yield (children(part)[0], call("neg", rest)) if op_of(part) == "neg" else (part, rest)


def _has_mean(expr: Expr) -> bool:
    return any(op_of(node) in _MEANS for node in walk(expr))


def averaged(expr: Expr) -> Expr:
    """A term whose mean this one is."""
    parts, op = children(expr), op_of(expr)
    if op in _MEANS:
        return call("Indicator", *parts) if op == "Prob" else parts[0]
    single = [k for k, part in enumerate(parts) if _has_mean(part)]
    linear = (op == "If" and 0 not in single) or (
        op in ("add", "neg") or (op == "mul" and len(single) == 1) or (op in ("div", "Sum") and single == [0])
    )
    if single and not (linear and INFINITY not in parts):
        raise Stuck
    return with_children(expr, map(averaged, parts)) if single else expr


def by_cases(script: Script) -> None:
    """Decide the event below a sum of indicators whole. Its normal form would have a kink for each link."""
    op, low, high = oriented(script.goal.relation)
    sums = [one for one in shapes.binders_of([high], "Sum") if _counts(one) and INFINITY not in one.args]
    if op != "<=" or not sums or len(events := _events(low)) != 1 or not script.first_time("events"):
        raise Stuck
    if not (shapes.terms_of(events, "Exists", "Sup", "Inf") or _picked(script, sums[0])):
        none = opposite(_some(sums[0]))
        script.use("cases", partial(_without_any, event=events[0], sums=sums), on=none)
    script.use("cases", partial(_outside, sums=sums), on=opposite(events[0]))
    before = len(script.context.domains)
    existence.obtain_all(script)
    for link in conjuncts(events[0]):
        _attain(script, link)
    obtained = [Var(name) for name in script.context.domains][before:]
    for term in sums:
        script.attempt(_single_term, term, obtained, share=0.8)
    if not simplifying.is_settled(script):
        script.finish()


def _some(term: Expr) -> Expr:
    """That one of the events happens which a sum counts."""
    if isinstance(term, Bind) and term.op == "Sum":
        return Bind("Exists", term.names, _some(term.body), (Integers.between(*term.args),))
    if op_of(term) != "Indicator":
        raise Stuck
    return children(term)[0]


def _without_any(script: Script, event: Expr, sums: list[Bind]) -> None:
    script.have(opposite(event), Script.finish_as_claim)
    _outside(script, sums)


def _attain(script: Script, link: Expr) -> None:
    """Name the index at which a maximum is large, or a minimum small."""
    if op_of(link) in ("<", "<=", ">", ">="):
        _, low, high = oriented(link)
        for term, op, name in ((high, "Sup", "maximum_attained"), (low, "Inf", "minimum_attained")):
            while isinstance(term, Bind) and term.op == op and isinstance(domain := term.args[0], Integers):
                script.theorem(
                    name, **finite.parts(script, Bind("Sum", term.names, term.body, domain.span.args))
                )
                existence.obtain_all(script)
                term = opened(term, Var(next(reversed(script.context.domains))))


def by_truth_values(script: Script) -> None:
    """For indicators of compound events alone: decide each whole, and see that the other cases cannot be."""
    events = _events(script.goal.relation)
    compound = any(op_of(event) not in OPPOSITE for event in events)
    alone = all(op_of(term) == "Indicator" for term in _operands(script.difference))
    if not (compound and alone and 1 < len(events) <= _MAX_EVENTS and script.first_time("truth values")):
        raise Stuck
    _, low, high = oriented(script.goal.relation)
    _decide(script, [*dict.fromkeys((*_events(low), *_events(high)))])


def _operands(expr: Expr) -> Iterator[Expr]:
    if forms.is_arithmetic(expr):
        yield from (term for part in children(expr) for term in _operands(part))
    elif free_names(expr):
        yield expr


def _decide(script: Script, events: list[Expr]) -> None:
    context = script.context
    if context.contradictory or choices.holds(context, script.goal.relation):
        script.close("evident")
    elif events:
        decided = any(choices.holds(context, one) for one in (events[0], opposite(events[0])))
        for goal in [script.goal] if decided else script.apply("cases", on=events[0]):
            script.settle(goal, partial(_decide, events=events[1:]))
    else:
        open_choices = (
            fact
            for fact in reversed(context.facts)
            if op_of(fact) == "or" and not any(choices.holds(context, part) for part in children(fact))
        )
        if script.attempt(simplifying.from_facts_alone, share=script.small_share):
            return
        if (choice := next(open_choices, None)) is None:
            script.finish()
            return
        for goal in script.apply("split", fact=choice):
            script.settle(goal, partial(_decide, events=[]))


def _events(expr: Expr) -> list[Expr]:
    return [term.args[0] for term in shapes.terms_of([expr], "Indicator")]


def _counts(term: Bind) -> bool:
    return bool(_events(term.body)) or any(map(_counts, shapes.binders_of([term.body], "Sum")))


def _outside(script: Script, sums: list[Bind]) -> None:
    for term in sums:
        script.use("theorem", _by_indicators, name="sum_nonnegative", at=finite.parts(script, term))
    script.finish_lightly()


def _picked(script: Script, term: Bind) -> list[Expr]:
    """The indices that an equation in the summand names, and the latest variable with the sum's range."""
    k, domains = script.fresh("k", term), script.context.domains
    equations = (node for node in walk(opened(term, k)) if op_of(node) == "==" and k in children(node))
    named = [side for equation in equations for side in children(equation) if script.in_scope(side)]
    # A random index picks the term too, where the event reads the same family at it.
    families = {children(node)[0] for node in walk(term) if op_of(node) == "index"}
    members = (children(node) for node in walk(script.goal.relation) if op_of(node) == "index")
    named += [place for family, place, *_ in members if family in families and script.in_scope(place)]
    return named + [Var(name) for name in domains if domains[name] == Integers.between(*term.args)][-1:]


def _single_term(script: Script, term: Bind, obtained: list[Var]) -> None:
    own = [x for x in obtained if script.context.domains[x.name] == Integers.between(*term.args)]
    if not (points := [*own, *_picked(script, term)]):
        raise Stuck
    body = opened(term, point := points[0])
    for event in _events(body):
        for link in conjuncts(event):
            script.have(link)
    for inner in shapes.binders_of([body], "Sum"):
        _single_term(script, inner, [x for x in obtained if x != point])
    script.use(
        "theorem", _by_indicators, name="term_below_sum", at={**finite.parts(script, term), "i": point}
    )


def _by_indicators(script: Script) -> None:
    if op_of(script.goal.relation) == "All":
        script.use("fix", name=script.fresh("k").name)
        if script.evident(script.goal.relation):
            script.close("evident")
            return
        if inner := shapes.binders_of([script.goal.relation], "Sum"):
            _outside(script, inner)
            return
        for event in _events(script.goal.relation):
            script.use("cases", Script.finish_lightly, on=opposite(event))
    script.finish()
