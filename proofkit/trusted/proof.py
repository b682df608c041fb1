"""Replay a proof: a list of steps, each of which turns the first open goal into the goals that remain.

A goal holds when its relation is defined and true wherever the facts of its context hold. Goals and facts
are all elaborated, and so are about laws. The rules:

| rule | what it does |
|---|---|
| `evident` | closes a goal that is a fact in some order, or whose sign can be read off its normal form |
| `positive` | closes a goal if denying it makes a sum that is identically zero evidently positive |
| `cover` | closes a goal if denying it leaves no point in any part of a box |
| `limit` | reads a one-sided limit off the shape of an expression |
| `evaluate` | closes a goal without variables by exact or ball arithmetic |
| `lemma` | proves a general statement by itself, and gives it a name |
| `have`, `cases`, `split` | prove a step first; decide a relation; go through an `or` that is a fact |
| `parts`, `pick`, `fix`, `outcome` | take apart `and` or `not`; `or`; `All`; "almost surely" |
| `witness`, `obtain` | prove an `Exists` at a value; name what one that is a fact says to exist |
| `constants` | gives the constant of each `lesssim`, as the first step |
| `induction` | proves an `All` over whole numbers |
| `instance`, `theorem` | use an `All` that is a fact, or an axiom or lemma, at given values |
| `unfold` | reads the goal, or a fact, by the meaning of its relation, such as `Vanishes` |
| `replace`, `entries` | read a term as an equal one; read small matrices entry by entry |
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache, reduce
from itertools import takewhile
from typing import Any, NamedTuple

import flint

from proofkit.language import Claim, InputError, elaborated, parse, parse_relation, to_text
from proofkit.language.domains import Integers
from proofkit.language.errors import Unhandled
from proofkit.language.formulas import meaning
from proofkit.language.operators import OPPOSITE
from proofkit.language.outcomes import at_outcome, negation, opposite
from proofkit.language.sorts import Array
from proofkit.language.tree import (
    INFINITE,
    Bind,
    Call,
    Expr,
    Num,
    Var,
    call,
    defined,
    free_names,
    minus,
    num,
    opened,
)
from proofkit.trusted import enclosure, from_above, instances, orders
from proofkit.trusted.algebra import choices, readings, signs
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.normal_form import Algebra
from proofkit.trusted.algebra.polynomial import ONE, Poly, fraction
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.axioms import AXIOMS
from proofkit.trusted.errors import Rejected
from proofkit.trusted.evaluation.evaluator import ExactEvaluator

Step = dict[str, Any]
EVALUATION_PRECISION = 96


class Goal(NamedTuple):
    context: Context
    relation: Expr

    def proving(self, relation: Expr) -> Goal:
        return Goal(self.context, self.context.statement(relation))

    def assuming(self, *facts: Expr) -> Goal:
        return Goal(self.context.assume(*facts), self.relation)


def first_goal(claim: Claim, lemmas: Mapping[str, Claim] | None = None) -> Goal:
    try:
        claim = elaborated(claim)
    except (InputError, Unhandled) as error:
        raise Rejected(str(error)) from None
    context = Algebra().knowing({} if lemmas is None else lemmas)
    for name, domain in claim.variables:
        context = context.declare(name, domain)
    context, premises = orders.assumed(context, (*claim.given, *claim.facts), claim.relation)
    context = context.assume(*premises)
    context.is_first = True
    readings.require_same_shapes(context, claim.relation)
    return Goal(
        context, claim.relation if orders.has_order(claim.relation) else context.statement(claim.relation)
    )


def check_proof(claim: Claim, proof: Any, lemmas: Mapping[str, Claim] | None = None) -> None:
    """Return if the proof shows the claim, from the axioms and these lemmas. Raise Rejected otherwise."""
    if not isinstance(proof, list):
        raise Rejected("a proof is a list of steps")
    goals = [first_goal(claim, lemmas)]
    for number, step in enumerate(proof, 1):
        if not goals:
            raise Rejected(f"step {number} comes after the end of the proof")
        try:
            goals += reversed(apply_step(goals.pop(), step))
        except Rejected as reason:
            raise Rejected(f"step {number} of the proof fails: {reason}") from None
    if goals:
        raise Rejected(f"the proof ends with {len(goals)} of its goals open")


class Subproof(NamedTuple):
    """A proof as text, with the statements of the lemmas that it may use. It can be checked by itself."""

    claim: Claim
    proof: str
    lemmas: frozenset[tuple[str, Claim]]

    def check(self) -> None:
        check_proof(self.claim, json.loads(self.proof), dict(self.lemmas))


def subproofs(claim: Claim, proof: list[Step]) -> Iterator[Subproof]:
    """The lemmas that a proof opens with, and then the rest. If all are accepted, the claim holds."""
    known: dict[str, Claim] = {}
    for step in takewhile(lambda step: step["rule"] == "lemma", proof):
        yield (subproof := _read_lemma(known, **{key: step[key] for key in step if key != "rule"}))
        known[step["name"]] = subproof.claim
    yield Subproof(claim, json.dumps(proof[len(known) :]), frozenset(known.items()))


def theorems_of(proof: list[Step]) -> set[str]:
    """The axioms and lemmas that a proof uses, with those in the proofs of its lemmas."""
    inner = (theorems_of(step["proof"]) for step in proof if step["rule"] == "lemma")
    return {step["name"] for step in proof if step["rule"] == "theorem"}.union(*inner)


def axioms_of(proof: list[Step]) -> list[str]:
    return sorted(theorems_of(proof) & AXIOMS.keys())


def apply_step(goal: Goal, step: Any) -> list[Goal]:
    try:
        arguments = dict(step)
        rule = RULES[arguments.pop("rule")]
        return rule(goal, **arguments)
    except (InputError, Unhandled) as error:
        raise Rejected(f"it cannot be read: {error}") from None
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError) as error:
        raise Rejected(f"it is malformed ({type(error).__name__}: {error})") from None


def _term(goal: Goal, text: str) -> Expr:
    return canonical(goal.context.typed(parse(text, goal.context.domains)).expr)


def _relation(goal: Goal, text: str) -> Expr:
    return goal.context.statement(parse_relation(text, goal.context.domains))


_text_of = lru_cache(maxsize=10_000)(to_text)


def _fact(goal: Goal, text: str) -> Expr:
    """Most are quoted just as they are printed, and then need not be read again."""
    general = (fact for fact in reversed(goal.context.facts) if isinstance(fact, Bind))
    if quoted := next((fact for fact in general if _text_of(fact) == text), None):
        return quoted
    if (fact := _relation(goal, text)) not in goal.context.facts:
        raise Rejected(f"{text} is not a fact here")
    return fact


def _shaped(relation: Expr, *ops: str) -> Any:
    if not isinstance(relation, Call | Bind) or relation.op not in ops:
        raise Rejected(f"the rule needs a relation of the form {' or '.join(ops)}")
    return relation


def _decidable(goal: Goal, relation: Expr) -> Expr:
    """A comparison of numbers that are defined, so that it or its opposite holds."""
    goal.context.scalar(minus(*_shaped(relation, *OPPOSITE).args))
    return relation


def denied(goal: Goal) -> Context:
    """The context in which the goal fails. It is enough to find a contradiction there."""
    return goal.context.assume(negation(_decidable(goal, goal.relation)))


@contextmanager
def _unless_contradictory(context: Context) -> Iterator[None]:
    """Anything follows from a contradiction. One is looked for only if the goal is not shown otherwise."""
    try:
        yield
    except Exception:
        if not context.contradictory:
            raise


def evident(goal: Goal) -> list[Goal]:
    context, relation = goal
    with _unless_contradictory(context):
        if not (context.states(relation) or context.evident(relation)):
            raise Rejected(f"{to_text(relation)} is not evident")
    return []


def positive(goal: Goal, terms: list[list[str]]) -> list[Goal]:
    context, total, sign = denied(goal), [], signs.NULL
    with _unless_contradictory(context):
        for term in terms:
            factors = [_term(goal, text) for text in term]
            total.append(reduce(Poly.__mul__, map(context.scalar, factors), ONE))
            sign = signs.plus(sign, signs.product(map(context.signs_of, factors)))
        if not sign <= signs.POSITIVE:
            raise Rejected("the sum of products is not evidently positive")
        if not Poly.sum(total).is_zero:
            raise Rejected("the sum of products is not identically zero")
    return []


def cover(goal: Goal, box: list[list[str]], conditions: list[str], parts: str) -> list[Goal]:
    """`parts` walks the box: letter k halves side k, and digit k says that condition k excludes the part."""
    context, whole, bounds = denied(goal), {}, []
    for name, low, high in box:
        context.scalar(Var(name))
        whole[name] = (flint.fmpq(low), flint.fmpq(high))
        ends = [Num(fraction(end)) for end in whole[name]]
        bounds += [call(">=", Var(name), ends[0]), call("<=", Var(name), ends[1])]
    known = [_term(goal, text) for text in conditions]
    if not all(context.evident(call(">=", expr, num(0))) for expr in known):
        raise Rejected("a condition of the cover is not evident")
    tests = [enclosure.Condition(expr, list(whole)) for expr in known]
    pending: list[enclosure.Box] = [whole]
    with flint.ctx.workprec(enclosure.PRECISION):
        for mark in parts:
            part = pending.pop()
            if mark.islower():
                pending += reversed(enclosure.halves(part, list(whole)[ord(mark) - ord("a")]))
            elif not tests[int(mark)].excludes(part):
                raise Rejected(f"the part {part} of the box was not excluded")
    if pending:
        raise Rejected(f"the cover leaves out {pending[-1]}")
    return [goal.proving(bound) for bound in bounds]


def limit(goal: Goal) -> list[Goal]:
    approach, stated = _shaped(goal.relation, "==").args
    found = from_above.limit(
        goal.context, _shaped(approach, "FromAbove").body, approach.names[0], approach.args[0]
    )
    if found != stated and (found in INFINITE or stated in INFINITE):
        raise Rejected(f"the limit is {to_text(found)}, not {to_text(stated)}")
    return [] if found == stated else [goal.proving(call("==", found, stated))]


def evaluate(goal: Goal) -> list[Goal]:
    if free_names(_shaped(goal.relation, *OPPOSITE)):
        raise Rejected("the rule needs a comparison without variables")
    goal.context.need_shapes(goal.relation)
    with flint.ctx.workprec(EVALUATION_PRECISION):
        if not ExactEvaluator().holds(goal.relation, {}):
            raise Rejected(f"{to_text(goal.relation)} is false")
    return []


def lemma(goal: Goal, name: str, **stated: Any) -> list[Goal]:
    subproof = _read_lemma(known := goal.context.lemmas, name, **stated)
    try:
        _check_lemma(subproof)
    except Rejected as reason:
        raise Rejected(f"in the lemma {name}, {reason}") from None
    return [Goal(goal.context.knowing({**known, name: subproof.claim}), goal.relation)]


def _read_lemma(
    known: Mapping[str, Claim],
    name: str,
    variables: list[list[str]],
    given: list[str],
    claim: str,
    proof: Any,
) -> Subproof:
    if name in AXIOMS or name in known:
        raise Rejected(f"the name {name} is already in use")
    stated = instances.read_lemma(tuple(map(tuple, variables)), tuple(given), claim)
    used = frozenset((other, known[other]) for other in theorems_of(proof) if other in known)
    return Subproof(stated, json.dumps(proof), used)


_check_lemma = lru_cache(maxsize=1024)(Subproof.check)  # many proofs hold the same lemma


def constants(goal: Goal, values: list[str]) -> list[Goal]:
    return [goal.proving(orders.chosen(goal.context, goal.relation, values))]


def have(goal: Goal, lemma: str) -> list[Goal]:
    relation = _relation(goal, lemma)
    return [goal.proving(relation), goal.assuming(relation)]


def cases(goal: Goal, on: str) -> list[Goal]:
    relation = opposite(opposite(_relation(goal, on)))
    choices.require_decided(goal.context, relation)
    return [goal.assuming(relation), goal.assuming(opposite(relation))]


def split(goal: Goal, fact: str) -> list[Goal]:
    return [goal.assuming(part) for part in _shaped(_fact(goal, fact), "or").args]


def parts(goal: Goal) -> list[Goal]:
    relation = _shaped(goal.relation, "and", "not")
    return [
        goal.proving(part)
        for part in (relation.args if relation.op == "and" else [negation(relation.args[0])])
    ]


def pick(goal: Goal, part: int) -> list[Goal]:
    return [goal.proving(_shaped(goal.relation, "or").args[part])]


def fix(goal: Goal, name: str) -> list[Goal]:
    statement = _shaped(goal.relation, "All")
    context = instances.declare(goal.context, name, statement.args[0])
    return [Goal(context, context.statement(opened(statement, Var(name))))]


def witness(goal: Goal, value: str) -> list[Goal]:
    conditions, body = instances.body_at(goal.context, _shaped(goal.relation, "Exists"), value)
    instances.require_same_meaning(goal.context, body)
    return [*map(goal.proving, (*conditions, body))]


def obtain(goal: Goal, fact: str, name: str) -> list[Goal]:
    statement = _shaped(_fact(goal, fact), "Exists")
    context = instances.declare(goal.context, name, statement.args[0])
    return [Goal(context.assume(opened(statement, Var(name))), goal.relation)]


def outcome(goal: Goal) -> list[Goal]:
    """What holds at a typical outcome holds almost surely. Any other goal stays as it is."""
    context, names = goal.context.outcome()
    match goal.relation:
        case Call("surely", (event,)):
            return [Goal(context, context.statement(at_outcome(event, names)))]
    return [Goal(context, goal.relation)]


def induction(goal: Goal, name: str) -> list[Goal]:
    """Show the statement at any k in the range, given that k is the first or that it holds at k - 1."""
    statement = _shaped(goal.relation, "All")
    if not (isinstance(domain := statement.args[0], Integers) and domain.span.op[0] == "["):
        raise Rejected("the rule needs a range of whole numbers that has a first")
    low = domain.span.args[0]
    if not goal.context.is_integer(goal.context.scalar(low)):
        raise Rejected("the range does not evidently start at a whole number")
    (at_k,) = fix(goal, name)
    before = opened(statement, minus(Var(name), num(1)))
    later = call(">=", Var(name), call("add", low, num(1)))
    return [at_k.assuming(call("==", Var(name), low)), at_k.assuming(later, before)]


def instance(goal: Goal, fact: str, at: list[str]) -> list[Goal]:
    conditions, conclusion = instances.of_fact(goal.context, _fact(goal, fact), at)
    return [*map(goal.proving, conditions), goal.assuming(conclusion)]


def theorem(goal: Goal, name: str, at: dict[str, str]) -> list[Goal]:
    conditions, context = instances.of_theorem(goal.context, name, at)
    return [*map(goal.proving, conditions), Goal(context, goal.relation)]


def unfold(goal: Goal, relation: str) -> list[Goal]:
    if (meant := meaning(stated := _relation(goal, relation))) is None:
        raise Rejected(f"{relation} has no other meaning")
    if stated == goal.relation:
        return [goal.proving(meant)]
    _fact(goal, relation)
    return [goal.assuming(meant)]


def replace(goal: Goal, term: str, by: str) -> list[Goal]:
    old, new = _term(goal, term), _term(goal, by)
    if goal.context.is_random(call("==", old, new)):
        raise Rejected("a random variable cannot be replaced")
    context = goal.context.assume(defined(old), defined(new))
    context = context.rewriting({**context.values, old: new}, context.by_entries)
    values = all(isinstance(goal.context.typed(side).sort, Array) for side in (old, new))
    return [
        goal.proving(defined(call("add", old, new) if values else old)),
        goal.proving(call("==", old, new)),
        Goal(context, goal.relation),
    ]


def entries(goal: Goal) -> list[Goal]:
    return [Goal(goal.context.rewriting(goal.context.values, by_entries=True), goal.relation)]


_RULES: tuple[Callable[..., list[Goal]], ...] = (
    *(evident, positive, cover, limit, evaluate, lemma, have, cases, split, parts, pick, fix, outcome),
    *(constants, witness, obtain, induction, instance, theorem, unfold, replace, entries),
)
RULES = {rule.__name__: rule for rule in _RULES}
