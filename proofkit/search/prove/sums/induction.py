"""Induction on a whole-number variable."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import cast

from proofkit.language.domains import Domain, Integers
from proofkit.language.operators import OPPOSITE
from proofkit.language.tree import (
    Bind,
    Expr,
    Var,
    call,
    children,
    free_names,
    minus,
    num,
    op_of,
    opened,
    substitute,
    walk,
)
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import equations
from proofkit.search.prove.matrices import operands
from proofkit.search.prove.script import Script, Stuck
from proofkit.search.prove.sums import finite, invariants
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import ONE, Monomial, Poly, tidy
from proofkit.trusted.algebra.signs import NONNEGATIVE, POSITIVE

_ITERATED = ("Sum", "Product")
_CARRIED = (*_ITERATED, "gamma", "index")  # terms that only the hypothesis can say anything about


def by_induction(script: Script) -> None:
    n = _variable(script)
    if script.times("pointwise") or _counts_weights(script, n) or not script.first_time("induction"):
        raise Stuck
    if script.comparison.op != "==" and script.attempt(_by_invariant, n, share=0.85):
        return
    for statement in _statements(script, n):
        if script.attempt(_through, up_to(script, n, statement), n, share=0.85):
            return
    raise Stuck


def _by_invariant(script: Script, n: Var) -> None:
    """Induct from where the step begins to hold, and evaluate the cases before."""
    first = script.scalar(_first_value(script.context, n)).constant
    if first is None or (found := invariants.find(script, n, int(first))) is None:
        raise Stuck
    for value in map(num, range(int(first), found.start)):
        script.use("cases", partial(_at, n=n, value=value), on=call("<=", n, value))
        script.have(call(">=", n, shapes.plus(value, 1)))
    statement = call(">" if script.strict else ">=", script.difference, found.slack)
    _through(script, up_to(script, n, statement), n)


def _at(script: Script, n: Var, value: Expr) -> None:
    relation = substitute(script.goal.relation, {n.name: value})
    script.have(relation)
    script.replace(n, value)
    script.finish()


def may_help(script: Script) -> bool:
    """Members of a family are tied to earlier ones only by a premise that speaks of two."""
    if script.terms(*_ITERATED, "gamma"):
        return True
    families = free_names(*(term.args[0] for term in script.nearby_terms("index")))
    families |= {name for mean in script.terms("Expect", "At") for name in free_names(mean)}
    premises = (fact for fact in script.context.facts if op_of(fact) == "All")
    return any(is_recurrence(fact) for fact in premises if families & free_names(fact))


def _counts_weights(script: Script, n: Var) -> bool:
    """Whether it is the size of a point of the simplex in the goal, whose first entries are no such point."""
    domains = (script.context.domains[name] for name in free_names(script.goal.relation))
    return any(
        op_of(part) == "simplex" and n in children(part) for domain in domains for part in walk(domain)
    )


def follows_recurrence(script: Script) -> bool:
    """Whether a premise ties each member of a family in the goal to the next."""
    return not stepped(script).isdisjoint(walk(script.goal.relation))


def stepped(script: Script) -> set[Expr]:
    """The families of which a premise on one index speaks at two places."""
    return {family for families in recurrences(script).values() for family in families}


def recurrences(script: Script) -> dict[Bind, set[Expr]]:
    found = {}
    for fact in script.context.facts:
        if isinstance(fact, Bind) and fact.op == "All" and op_of(fact.body) != "All":
            members = (node for node in set(walk(fact.body)) if op_of(node) == "index")
            owners = [children(node)[0] for node in members if fact.names[0] in free_names(node)]
            if families := {owner for owner in owners if owners.count(owner) > 1}:
                found[fact] = families
    return found


def take_step(script: Script, start: Expr) -> None:
    """Use each recurrence from this place to the next, and nowhere else, where it would only crowd."""
    for fact, families in recurrences(script).items():
        t = script.fresh("t", fact)
        inner = script.context.declare(t.name, cast(Domain, fact.args[0]))
        members = (n for n in walk(opened(fact, t)) if op_of(n) == "index" and children(n)[0] in families)
        gaps = (inner.scalar_if_defined(minus(children(member)[1], t)) for member in members)
        if offsets := [int(gap.constant) for gap in gaps if gap is not None and gap.constant is not None]:
            place = script.scalar(shapes.plus(start, -min(offsets)))
            if script.attempt_easily(Script.instance, fact, place):
                script.tried |= {("used up", fact)}


def of_arrays(script: Script) -> None:
    """For an equation between vectors or matrices, with a sum or a power that a recurrence builds up."""
    sums = shapes.binders_of([script.goal.relation], "Sum")
    powers = shapes.terms_of([script.goal.relation], "matpow")
    ends = free_names(*(term.args[1] for term in sums or powers))
    if len(ends) != 1 or not follows_recurrence(script) or not script.first_time("induction"):
        raise Stuck
    n = Var(min(ends))
    _through(script, up_to(script, n, script.goal.relation), n)


def is_recurrence(premise: Expr) -> bool:
    members = {node for node in walk(premise) if op_of(node) == "index"}
    owners = [children(member)[0] for member in members]
    shifted = any(op_of(place) for member in members for place in children(member)[1:])
    return (
        shifted or len(set(owners)) < len(owners) or any(op_of(node) in _ITERATED for node in walk(premise))
    )


def comes_first(term: Expr) -> bool:
    """No bound term by term copes with a running sum inside a sum, and it is seldom sharp for a formula."""
    if not isinstance(term, Bind):
        return False
    running = any(term.names[0] in free_names(*inner.args) for inner in shapes.binders_of([term.body], "Sum"))
    return running or not any(map(op_of, shapes.written_unknowns(term.body)))


def up_to(script: Script, n: Var, statement: Expr) -> Bind:
    """The statement, for every value from the first that n may have up to n."""
    m, indices = script.fresh("m", statement), Integers.between(_first_value(script.context, n), n)
    return Bind("All", (m.name,), substitute(statement, {n.name: m}), (indices,))


def _variable(script: Script) -> Var:
    places = [term.args[1] for term in (*finite.occurring(script.gap, ops=_ITERATED), *script.terms("index"))]
    members = (node for mean in script.terms("Expect") for node in walk(mean) if op_of(node) == "index")
    places += [place for member in members if script.in_scope(place := children(member)[1])]
    places = places or [term.args[0] for term in script.terms("gamma", "exp", "pow")]
    # A size that only the normal form mentions cannot be made smaller in the statement.
    written, domains = free_names(script.goal.relation), script.context.domains
    names = [x for place in places for x in sorted(free_names(place) & written) if domains[x].op == "int"]
    starts = free_names(*(cast(Integers, domains[name]).span.args[0] for name in names))
    if (name := next((name for name in names if name not in starts), None)) is None:
        raise Stuck
    return Var(name)


def _first_value(context: Context, n: Var) -> Expr:
    lows = [
        -line[1]
        for fact in shapes.known(context)
        if (line := shapes.linear_in(fact, n))
        and line[0] == ONE
        and context.signs(fact) <= NONNEGATIVE
        and context.is_integer(line[1])
    ]
    if not lows:
        raise Stuck
    return max(lows, key=lambda end: (end.constant is None, end.offset)).expr


def _statements(script: Script, n: Var) -> Iterator[Expr]:
    """The goal, and then goals that are stronger by a multiple of the last term, which may carry better."""
    if script.comparison.op == "==":
        yield call("==", script.difference, num(0))
        return
    yield call(">" if script.strict else ">=", script.difference, num(0))
    for term in finite.occurring(script.gap)[:1]:
        line = shapes.linear_in(script.gap, term)
        last = call("mul", call("Abs", line[0].expr) if line else num(1), opened(term, term.args[1]))
        for factor in (num(1), num(Fraction(1, 2)), n):
            yield call(">=", script.difference, call("mul", factor, last))


def _through(script: Script, lemma: Bind, n: Var) -> None:
    script.have(lemma, induct)
    script.instance(lemma, n)
    script.finish()


def induct(script: Script) -> None:
    """For a goal about all whole numbers in a range."""
    m = script.fresh("m")
    script.tried |= {"induction"}
    first, later = script.apply("induction", name=m.name)
    script.settle(first)
    script.settle(later, partial(step, m=m))


def step(script: Script, m: Var) -> None:
    op = op_of(script.goal.relation)
    _lower_powers(script, m)
    if op in OPPOSITE and not operands.is_array(script, script.difference):
        _peel(script, m)
    elif op == "==" and follows_recurrence(script):
        take_step(script, shapes.plus(m, -1))
        for term in shapes.binders_of([script.goal.relation], "Sum"):
            script.offer("sum_of_arrays_last", **finite.parts(script, term))
    if (
        op not in ("<", "<=", ">", ">=")
        or script.terms(*shapes.LENGTHS, "opnorm")
        or not _by_hypothesis(script, m)
    ):
        script.finish()


def _lower_powers(script: Script, m: Var) -> None:
    """Take one factor out of a power whose base may be 0 or negative, which the normal form leaves whole."""
    for term in shapes.terms_of([script.goal.relation], "pow") if op_of(script.goal.relation) == "==" else ():
        base, exponent = children(term)
        rising = m.name in free_names(exponent) - free_names(base) and not operands.is_array(script, base)
        if rising and not script.evident(call(">", base, num(0))):
            script.offer("power_step", u=base, n=shapes.plus(exponent, -1))
            script.attempt_easily(equations.solve_for, term)


def _peel(script: Script, m: Var) -> None:
    """Take the last term out of each sum and product."""
    terms = [
        term for term in finite.occurring(script.gap, ops=_ITERATED) if m.name in free_names(term.args[1])
    ]
    # The last term of an outer sum holds the inner one, which must then still be whole.
    for term in sorted(terms, key=shapes.size, reverse=True):
        if operands.is_array(script, term):
            script.theorem("sum_of_arrays_last", **finite.parts(script, term))
        else:
            finite.rewrite(script, term, f"{term.op.lower()}_last")


def _by_hypothesis(script: Script, m: Var) -> bool:
    """Cancel the carried term with the hypothesis. What remains is usually a plain inequality."""
    gap, before = script.gap, script.scalar(substitute(script.difference, {m.name: shapes.plus(m, -1)}))
    now = _carried(gap, m)
    for part, then in _carried(before, m).items():
        if part in now and script.context.signs(now[part] * then) <= POSITIVE:
            ratio = script.scalar(call("div", now[part].expr, then.expr))
            rest = tidy(gap - ratio * before)
            if _carried(rest, m):
                return script.attempt(_combine, ratio, before, rest, share=0.6)
            _combine(script, ratio, before, rest)
            return True
    return False


def _combine(script: Script, ratio: Poly, before: Poly, rest: Poly) -> None:
    gap = script.gap
    script.bound(rest, ">=")
    script.close("positive", terms=[[-gap], [ratio, before], [rest]])


def _carried(poly: Poly, m: Var) -> dict[Monomial, Poly]:
    groups = shapes.grouped(poly, lambda atom: atom.op in _CARRIED)
    return {part: weight for part, weight in groups.items() if m.name in free_names(shapes.unit(part).expr)}
