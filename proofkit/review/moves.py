"""The instances of facts that bear on a step, and what is left of the step once one of them is used."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice, product

from proofkit.reader.dependence import SLACK
from proofkit.reader.matching import instance, offset
from proofkit.reader.naming import is_not_negative
from proofkit.reader.ranges import UNSTATED
from proofkit.reader.terms import (
    BINDERS,
    ONE,
    SCALAR,
    SEALED,
    TWO,
    ZERO,
    Term,
    atoms,
    joined,
    key,
    loose,
    negated,
    size,
    stems,
    value_of,
    visible,
    walk,
)
from proofkit.review.premises import TypedFact, values_for
from proofkit.review.setting import StepSetting

MAX_INSTANCES = 6
_ANCHORS = ("symbol", "call", "norm", "inner", "pow")  # the terms by which a fact is matched
_SHARE = Term("div", (SLACK, joined("add", (ONE, SLACK))), shape=SCALAR)
MAX_SIZE = 600  # of a step with its definitions unfolded


@dataclass(frozen=True, eq=False)
class Move:
    """An instance of a premise. Where it only just holds, `old` has the value `new`."""

    premise: TypedFact
    relation: Term
    old: Term
    new: Term
    unfolds: bool = False
    values: Mapping[Term, Term] = field(default_factory=dict)  # of the variables of its premise

    def applied(self, term: Term) -> Term:
        return replaced(term, key(self.old), self.new)


@lru_cache(maxsize=2**15)
def replaced(term: Term, old: str, new: Term) -> Term:
    if term.shape == new.shape and key(term) == old:
        return new
    if not term.args or term.form == SEALED:
        return term
    args = [replaced(arg, old, new) for arg in term.args]
    if term.op in BINDERS and term.name in loose(new) and f"<{term.name}>" not in old:
        return term.with_args((term.args[0], *args[1:]))  # it would capture a variable of the value
    return term.with_args(args)


def unfoldings(setting: StepSetting, term: Term, alternatives: int = 1) -> Iterator[Move]:
    binders = {part.name for part in walk(term) if part.op in BINDERS}
    drawn = {name for part in walk(term) if part.op == "mean" for name in part.name.split()}
    for symbol in dict.fromkeys(
        part for part in visible(term) if part.op == "symbol" and part.name not in drawn
    ):
        found = setting.definitions(symbol)
        others = (
            other
            for other in found[1:alternatives]
            if other.fact.is_local
            or other.fact.link.position < 0
            or other.fact.links[0] is found[0].fact.links[0]
        )
        for premise in (*found[:1], *others):
            values = values_for(premise, premise.relation.args[0], symbol) or {}
            value = instance(premise.relation.args[1], values)
            value = value and _with_ranges_of(value, term)
            # A letter of the definition that a binder of the step also uses may or may not be meant for it.
            is_captured = value and (stems(value) - stems(symbol) - stems(term)) & binders
            # A start at 0 that some distant algorithm has would make every line about it true.
            is_void = value is ZERO and symbol.shape != SCALAR and not premise.fact.is_local
            if value and not (is_captured or is_void) and not _leads_away(symbol, value, term):
                yield Move(
                    premise,
                    Term("relation", (symbol, value), "==", shape=SCALAR),
                    symbol,
                    value if value.shape == symbol.shape else joined("mul", (ZERO, symbol)),  # a printed 0
                    unfolds=True,
                    values=values,
                )


def _leads_away(symbol: Term, value: Term, step: Term) -> bool:
    """Whether a recursion goes back to a time before any that the step speaks of."""
    for base, _ in map(offset, symbol.args if symbol.name in stems(value) else ()):
        own, theirs = (
            [shift for other, shift in map(offset, _indices(term)) if other == base] for term in (step, value)
        )
        if base and own and theirs and min(theirs) < min(own) <= 0:
            return True
    return False


def _indices(term: Term) -> Iterator[Term]:
    return (arg for part in walk(term) if part.op == "symbol" for arg in part.args)


def _with_ranges_of(value: Term, step: Term) -> Term:
    """A definition that sums over x means the step's range for x, if one of the two leaves it unsaid."""
    ranges: dict[tuple[str, str], set[tuple[Term, ...]]] = defaultdict(set)
    for part in walk(step):
        if part.op in ("sum", "sup", "inf") and not loose(Term("and", part.args[1:])):
            ranges[part.op, part.name].add(part.args[1:])

    def visit(part: Term) -> Term:
        part = part.with_args(map(visit, part.args))
        (own, *others), theirs = ranges.get((part.op, part.name)) or [()], part.args[1:]
        is_unsaid = own and not others and any(ends[0].name.startswith(UNSTATED) for ends in (own, theirs))
        return part.with_args((part.args[0], *own)) if is_unsaid else part

    return visit(value) if ranges else value


def bounds(setting: StepSetting, term: Term) -> Iterator[Move]:
    """Instances of the other facts, those that share most with the term first."""
    present = {key(part): part for part in visible(term) if part.op not in ("number", "relation", "bound")}
    symbols = [part for part in present.values() if part.op in _ANCHORS]
    ranked: list[tuple[int, int, int, Move]] = []
    for premise in setting.touching(stems(term)):
        for fact, values in (
            () if premise.is_definition else islice(_instances(setting, premise, symbols), MAX_INSTANCES)
        ):
            own = {key(atom) for atom in atoms(fact)}
            shared = len(own & present.keys())
            if shared and (move := _move(premise, fact, present)):
                rank = len(own) - shared - 2 * premise.fact.is_cited
                ranked.append((rank, -shared, len(ranked), replace(move, values=values)))
    return (entry[-1] for entry in sorted(ranked))


def _instances(
    setting: StepSetting, premise: TypedFact, symbols: Sequence[Term]
) -> Iterator[tuple[Term, Mapping[Term, Term]]]:
    variables = premise.variables | premise.summed
    if not variables:
        yield premise.relation, {}
        return
    anchors = sorted(
        (
            part
            for part in dict.fromkeys(visible(premise.relation))
            if part.op in _ANCHORS and part.args and not variables.isdisjoint(walk(part))
        ),
        key=lambda part: (part.op != "symbol", -size(part)),
    )
    given = {old: new for old, new in setting.substitutions.items() if old in premise.variables}
    seen = set()
    for values in (*islice(_assignments(premise, anchors, symbols, {}), 40), given, {}):
        fact = instance(premise.relation, values)
        is_complete = fact is not None and not any(name.startswith("#") for name in stems(fact))
        if (
            fact
            and is_complete
            and key(fact) not in seen
            and len(set(map(key, values.values()))) == len(values)
        ):
            seen.add(key(fact))
            yield fact, values


def _assignments(
    premise: TypedFact, anchors: Sequence[Term], symbols: Sequence[Term], known: Mapping[Term, Term]
) -> Iterator[Mapping[Term, Term]]:
    variables = premise.variables | premise.summed
    unsettled = [
        anchor for anchor in anchors if any(part in variables and part not in known for part in walk(anchor))
    ]
    matches = (
        values
        for anchor in unsettled
        for symbol in symbols
        if (symbol.op, symbol.head) == (anchor.op, anchor.head)
        and (values := values_for(premise, anchor, symbol, known))
        and len(values) > len(known)
    )
    found = False
    for values in islice(matches, MAX_INSTANCES):
        found = True
        yield from _assignments(premise, unsettled, symbols, values)
    if known and not found:
        yield known


def _move(premise: TypedFact, fact: Term, present: Mapping[str, Term]) -> Move | None:
    if fact.name == "!=":
        return None
    left, right = fact.args
    # The left side falls short of the right by this much.
    room = [] if fact.name == "==" else [SLACK if "<" in fact.name else negated(SLACK)]
    for old, new, extra in ((left, right, [*map(negated, room)]), (right, left, room)):
        if key(old) in present and key(old) not in map(key, walk(new)):
            if (
                old.op in ("norm", "call") and extra == [negated(SLACK)] and is_not_negative(old)
            ):  # it stays so
                extra = [negated(joined("mul", (Term("call", (new,), "Abs", shape=SCALAR), _SHARE)))]
            kept_whole = Term("add", (new, *extra), shape=new.shape) if extra else new
            # A printed 0 has the shape of the other side.
            return Move(
                premise,
                fact,
                old,
                kept_whole if new.shape == old.shape else joined("mul", (ZERO, old)),
            )
    if fact.name == "==" and (move := _from_total(premise, fact, present)):
        return move
    if (within := _within(fact)) and within[0].shape == SCALAR:
        inner, value = within
        if key(inner) in present and key(inner) not in map(key, walk(value)):
            return Move(premise, fact, inner, value)
        if all(key(atom) in present for atom in atoms(inner)):
            left, right, room = inner, value, []
    gap = joined("add", (left, negated(right), *room))
    pivots = [
        part
        for part in _linear_parts(gap)
        if key(part) in present
        and part.shape == gap.shape == SCALAR
        and not (part in walk(left) and part in walk(right))
    ]
    if not pivots:
        return None
    pivot = max(pivots, key=size)
    at_zero, at_one = (replaced(gap, key(pivot), value) for value in (ZERO, ONE))
    return Move(
        premise, fact, pivot, Term("div", (at_zero, joined("add", (at_zero, negated(at_one)))), shape=SCALAR)
    )


def _within(fact: Term) -> tuple[Term, Term] | None:
    """The u of |u| <= c or of u^2 <= c, with a value that the slack takes from one end to the other."""
    small, large = fact.args[::-1] if ">" in fact.name else fact.args
    is_a_square = small.op == "pow" and small.args[1] == TWO
    if fact.name == "==" or not (is_a_square or (small.op == "call" and small.name == "Abs")):
        return None
    reach = Term("call", (large,), "sqrt", shape=SCALAR) if is_a_square else large
    share = _between(ONE, ZERO if is_not_negative(small.args[0]) else negated(ONE))
    return small.args[0], Term("mul", (reach, share), shape=SCALAR)


def _between(start: Term, end: Term) -> Term:
    return Term("add", (start, joined("mul", (_SHARE, joined("add", (end, negated(start)))))), shape=SCALAR)


def from_both_sides(moves: Sequence[Move]) -> Iterator[tuple[Move, Move]]:
    """The two halves of a <= u <= b. Either alone would let u pass the other end."""
    for lower, upper in product(moves, repeat=2):
        is_a_pair = lower.premise.fact.link.following is upper.premise.fact.link
        (start, middle), (same, end) = lower.relation.args, upper.relation.args
        is_ordered = lower.relation.name[0] == upper.relation.name[0] != "="
        if is_a_pair and is_ordered and middle is same is lower.old is upper.old and middle.shape == SCALAR:
            held = replace(lower, old=lower.relation, new=lower.relation)
            yield replace(upper, new=_between(end, start)), held


def is_a_range(move: Move) -> bool:
    """Whether its fact only compares one letter with a number."""
    letters = [side for side in move.relation.args if value_of(side) is None]
    return move.relation.name != "==" and len(letters) == 1 and letters[0].is_plain


def _from_total(premise: TypedFact, fact: Term, present: Mapping[str, Term]) -> Move | None:
    """The mean or the sum of a symbol is known, and the step has that symbol in another."""
    for total, value in (fact.args, fact.args[::-1]):
        body = total.args[0] if total.op in ("mean", "sum") else total
        if body is total or body.op != "symbol" or key(body) not in present or body.shape != value.shape:
            continue
        if total.op == "mean":
            return Move(premise, fact, body, joined("add", (body, negated(total), value)))
        if body.shape == SCALAR:
            return Move(premise, fact, body, joined("mul", (body, Term("div", (value, total), shape=SCALAR))))
    return None


def _linear_parts(term: Term) -> Iterator[Term]:
    if term.op in ("add", "neg", "mul", "div"):
        for arg in term.args[: 1 if term.op == "div" else None]:
            yield from _linear_parts(arg)
    elif term.op != "number":
        yield term


def as_hypothesis(move: Move, terms: Sequence[Term]) -> Term | None:
    """Its relation, for all values of the variables that the step's binders give it."""
    fact = move.relation
    for name in sorted(loose(fact)):
        binders = {part.args[1:]: part for part in walk(*terms) if part.op in BINDERS and part.name == name}
        binder = next(iter(binders.values()), None)
        if (
            binder is None
            or (binder.op not in ("sum", "product") and len(binder.args) != 3)
            or binder.op == "integral"
        ):
            return None
        fact = Term("all", (fact, *binder.args[1:]), name, shape=SCALAR)
    return None if loose(fact) else fact


def is_hidden(symbol: Term, terms: Sequence[Term]) -> bool:
    """Whether it stands inside another symbol, a mean or a binder, where a hypothesis would not reach it."""
    covers = (part for part in walk(*terms) if part.op in ("symbol", "mean", "indicator", *BINDERS))
    return any(symbol in walk(*cover.args) for cover in covers)


def _is_a_swap(move: Move) -> bool:
    return move.relation.name == "==" and {move.old, move.new} == {*move.relation.args}


def is_a_plain_swap(move: Move, terms: Sequence[Term]) -> bool:
    """Whether one side of its equation may simply be written for the other."""
    return _is_a_swap(move) and not loose(move.relation) and not is_hidden(move.old, terms)


def changes_an_argument(move: Move, terms: Sequence[Term]) -> bool:
    """An equation a = b gives f(a) = f(b), which a hypothesis would not once these two have names."""
    calls = (part for part in walk(*terms) if part.op == "symbol" and part.form != SEALED)
    return _is_a_swap(move) and any(move.old in walk(*call.args) for call in calls)
