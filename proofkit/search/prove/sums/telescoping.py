"""Adding up a premise that holds at every step, and bringing the sums to one range so that they cancel."""

from __future__ import annotations

from collections.abc import Iterator, Set
from functools import partial
from itertools import permutations, product

from proofkit.language.domains import Integers, Interval
from proofkit.language.tree import (
    INFINITY,
    Bind,
    Call,
    Expr,
    Num,
    Var,
    call,
    children,
    conjuncts,
    free_names,
    minus,
    num,
    op_of,
    opened,
    walk,
    with_children,
)
from proofkit.search.prove import shapes, simplifying
from proofkit.search.prove.facts import forms, rounds
from proofkit.search.prove.script import Function, Script, Stuck, Tactic
from proofkit.search.prove.sums import finite, induction
from proofkit.trusted.algebra.polynomial import Poly

_MAX_ALIGNMENTS = 24
_MAX_PEELED = 3


def add_facts(script: Script) -> bool:
    summed = _sum_premises(script)
    return _align(script) or summed


def by_potential(script: Script) -> None:
    """What the goal says of the first members of sequences pays for each term of its sums, step by step."""
    gap, families = script.gap, induction.stepped(script)
    sums = finite.occurring(gap)
    if script.comparison.op not in ("<=", ">=") or len({term.args for term in sums}) != 1 or not families:
        raise Stuck
    (first, last), k = sums[0].args, script.fresh("k")
    rest, terms = gap, list[Expr]()
    for term in sums:
        if (line := shapes.linear_in_term(rest, term)) is None or finite.occurring(line[0]):
            raise Stuck
        rest = line[1]
        terms.append(call("mul", line[0].expr, opened(term, k)))
    # What each step adds, the goal has added up.
    gained = Poly({m: w for m, w in rest.terms.items() if families.isdisjoint(walk(shapes.unit(m).expr))})
    per_step = script.context.scalar_if_defined(call("div", gained.expr, shapes.plus(minus(last, first), 1)))
    own = free_names(gained.expr) - free_names(first, last)
    if per_step and own and own <= free_names(*induction.recurrences(script)):
        terms.append(per_step.expr)
    for shift in (0, -1):
        start = script.scalar(shapes.plus(first, shift)).expr
        members = {call("index", family, start) for family in families}
        held = Poly(
            {m: w for m, w in rest.terms.items() if not members.isdisjoint(walk(shapes.unit(m).expr))}
        )
        if held.terms and script.first_time("potential"):
            potential = Function((k.name,), _moved(held.expr, members, shapes.plus(k, shift)))
            summand = Function((k.name,), forms.total(terms))
            at = {"f": summand, "g": potential, "a": first, "b": last}
            script.use("theorem", partial(_one_step, shift=shift), name="sum_above_differences", at=at)
            if not simplifying.is_settled(script):
                _with_rest(script, gap - shapes.known(script.context)[-1])
            return
    raise Stuck


def _one_step(script: Script, shift: int) -> None:
    if op_of(script.goal.relation) == "All":
        script.use("fix", name=(k := script.fresh("k")).name)
        script.tried |= {"induction"}
        script.is_main = True
        induction.take_step(script, shapes.plus(k, shift))
    script.finish()


def _with_rest(script: Script, rest: Poly) -> None:
    script.bound(rest, ">=")
    simplifying.from_facts_alone(script)


def _moved(expr: Expr, members: set[Call], place: Expr) -> Expr:
    if expr in members:
        return call("index", children(expr)[0], place)
    return with_children(expr, (_moved(part, members, place) for part in children(expr)))


def _sum_premises(script: Script) -> bool:
    terms, found = finite.occurring(script.gap), False
    present = free_names(script.goal.relation, *script.stated())
    for fact in rounds.universals(script) if terms else ():
        if _defines_absent(fact.body, present):
            continue
        for gap, ends in product(_gaps(fact.body, terms[0]), _ranges(fact.args[0], terms[0])):
            found |= script.offer(
                "sum_nonnegative", **finite.parts(script, Bind("Sum", fact.names, gap, ends))
            )
    return found


def _defines_absent(relation: Expr, present: Set[str]) -> bool:
    """The sum of a definition that has been unfolded already would only bring its family back."""
    match relation:
        case Call("==", (Call("index", (Var(family), _)), _)):
            return family not in present
    return False


def _gaps(relation: Expr, like: Bind) -> Iterator[Expr]:
    """What a relation says is not negative."""
    for link in conjuncts(relation):
        if isinstance(link, Bind) and link.op == "All" and like.args in _ranges(link.args[0], like):
            yield from (Bind("Sum", link.names, gap, like.args) for gap in _gaps(link.body, like))
        if op_of(link) in (">", ">=", "=="):
            yield minus(*children(link))
        if op_of(link) in ("<", "<=", "=="):
            yield minus(*reversed(children(link)))


def _ranges(domain: Expr, like: Bind) -> list[tuple[Expr, Expr]]:
    """The whole of a range of whole numbers, or as much of an endless one as a sum suggests."""
    match domain:
        case Integers(_, (Interval(brackets, (low, high)),)):
            first = low if brackets[0] == "[" else shapes.plus(low, 1)
            if high == INFINITY:
                return [(first, shapes.plus(like.args[1], shift)) for shift in (0, -1)]
            return [(first, high if brackets[1] == "]" else shapes.plus(high, -1))]
    return []


def _align(script: Script) -> bool:
    """Shift sums over sequences, and peel their ends, until those with one summand share one range."""
    changed = False
    for _ in range(_MAX_ALIGNMENTS):
        terms = finite.at_hand(script, *shapes.known(script.context))
        if (tactic := next(_alignments(script, terms), None)) is None:
            break
        changed |= script.attempt(tactic, share=0.3, thorough=False)
    return changed


def _alignments(script: Script, terms: list[Bind]) -> Iterator[Tactic]:
    for term, other in permutations(terms, 2):
        if _read(term, -1) & _read(other, 1) and script.first_time(("reversed", term)):
            yield partial(finite.rewrite, term=term, theorem="sum_reversed")
    for term in terms:
        if (offset := least_offset(term)) and script.first_time(("shift", term)):
            yield partial(finite.rewrite, term=term, theorem="sum_shifted", s=num(offset))
    for term, other in permutations(terms, 2):
        if term.body != other.body:
            continue
        overhangs = {
            "sum_first": minus(other.args[0], term.args[0]),
            "sum_last": minus(term.args[1], other.args[1]),
        }
        for theorem, overhang in overhangs.items():
            count = script.scalar(overhang).constant
            if count is not None and 0 < count <= _MAX_PEELED and script.first_time((theorem, term)):
                yield partial(finite.rewrite, term=term, theorem=theorem)


def _read(term: Bind, direction: int) -> set[Expr]:
    """The families through which the summand runs forwards, or backwards if `direction` is -1."""
    members = (children(node)[:2] for node in walk(term.body) if op_of(node) == "index")
    return {
        family
        for family, place in members
        for part in forms.summands(place)
        if term.names[0] in free_names(part) and (-1 if op_of(part) in ("neg", "mul") else 1) == direction
    }


def least_offset(term: Bind) -> int:
    """Where the summand reads its sequences, relative to the index."""
    offsets = []
    for node in walk(term.body):
        if op_of(node) == "index" and term.names[0] in free_names(place := children(node)[1]):
            offsets.append(sum(int(part.value) for part in forms.summands(place) if isinstance(part, Num)))
    return min(offsets, default=0)
