"""A proof under construction: its steps so far, and the one goal that is being worked on."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, TypeVar, TypeVarTuple

from proofkit.language import InputError, NoDerivative, to_text
from proofkit.language.domains import Domain, Outcomes
from proofkit.language.errors import Unhandled
from proofkit.language.operators import OPPOSITE, names_outside_laws
from proofkit.language.outcomes import as_random, negation
from proofkit.language.tree import Bind, Call, Expr, Var, call, free_names, minus, num
from proofkit.model.advice import Trigger
from proofkit.search.budget import Budget, Exhausted
from proofkit.search.prove import shapes
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.needs import Needs
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.algebra.words import Value
from proofkit.trusted.errors import Rejected
from proofkit.trusted.proof import Goal, Step, apply_step

Tactic = Callable[["Script"], object]
# Whether a goal fails in a model of the premises, with further variables and facts, perhaps at an outcome.
Refutes = Callable[[Mapping[str, Domain], Sequence[Expr], Expr, bool, Budget], bool]
_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")

MAX_DEPTH = 40
_MAX_NEEDS = 200
_SIDE_SECONDS = 0.03
_LARGE_SHARE, _DEEPENING = 0.55, 0.25
# Nominal microseconds, set by comparing with CPU time on textbook claims.
_ATTEMPT_COST = 30
_STEP_COST = 200
_CHARACTER_COST = 1
_FACT_COST = 5
_TERM_COST = 1.7
# How a tactic fails on a goal that it does not suit, or on numbers too extreme to sample.
_FAILURES = (Rejected, InputError, NoDerivative, Unhandled, ArithmeticError, ValueError)


class Stuck(Rejected):
    """This line of attack failed."""


class Split(Stuck):
    """It might succeed once a comparison is decided."""

    def __init__(self, question: Expr) -> None:
        self.question = question


@dataclass(frozen=True)
class Function:
    """An expression in some variables, as a theorem takes it."""

    names: tuple[str, ...]
    body: Expr


@dataclass
class Ledger:
    """What all branches of one search share."""

    terms_paid: int = field(default_factory=lambda: Poly.terms_built)
    answers: dict[Hashable, str | None] = field(default_factory=dict)  # from SymPy
    lemmas: Sequence[str] = ()  # those that the author cites
    nodes: dict[str, list[Expr]] = field(default_factory=dict)  # the facts that each cited node gives
    # A general fact as its author wrote it, with its triggers.
    premises: dict[Expr, tuple[Bind, tuple[Trigger, ...]]] = field(default_factory=dict)
    memories: dict[Hashable, Any] = field(default_factory=dict)  # of the matcher
    proofs: dict[Expr, list[Made]] = field(default_factory=dict)  # of small goals
    failures: dict[Hashable, float] = field(default_factory=dict)  # conditions, and the seconds that failed
    unstated: set[Expr] = field(default_factory=set)  # goals that no statement would fit in any case
    factors: set[Poly] = field(default_factory=set)  # of the sums that have closed a goal
    open: Script | None = None  # the last goal to which the claim was brought down, and that is not closed
    complaint: str = ""  # about an outline
    refutes: Refutes | None = None
    start: Context | None = None  # the first context, of which they are models

    def note(self, source: str, relation: Expr, context: Context, triggers: tuple[Trigger, ...] = ()) -> None:
        """Remember where a fact comes from, and the names of its variables, which the checker forgets."""
        fact = context.statement(relation)
        self.nodes.setdefault(source, []).append(fact)
        if isinstance(named := context.scope.statement(relation), Bind):
            self.premises[fact] = named, triggers


class Made(Step):
    """A step, with what pruning must know of it."""

    goals = 0  # how many it leaves
    goes_on = False  # the last of them is the same goal, with more facts
    optional = False  # it was taken in the hope that it would help
    facts: Sequence[Poly] = ()  # those that it adds


def step_cost(goal: Goal, step: Step, terms: int = 0) -> float:
    size = _CHARACTER_COST * len(str(step)) + _FACT_COST * len(goal.context.facts)
    return _STEP_COST + size + _TERM_COST * terms


@dataclass
class Script:
    """A tactic takes a script, and either closes its goal, or adds facts to it, or raises Stuck."""

    goal: Goal
    budget: Budget
    solver: Tactic
    provider: Callable[[Script, Needs], None]
    hints: Sequence[tuple[str, Expr]] = ()
    thorough: bool = True  # false for side conditions, which get only the cheap tactics
    is_main: bool = True  # the goal is what is left of the claim, and no mere guess at a way to prove it
    outlined: bool = False  # its facts were chosen by an author
    hopeful: bool = False  # its steps are taken in the hope that they will help
    depth: int = 0
    tried: frozenset[Hashable] = frozenset()  # what was done on the way here, and must not be done again
    generations: Mapping[Expr, int] = field(default_factory=dict)  # of the facts that the search derived
    assumed: tuple[Expr, ...] = ()  # by the cases and inductions of an outline
    steps: list[Made] = field(default_factory=list)
    ledger: Ledger = field(default_factory=Ledger)

    # Reading the goal.

    @property
    def context(self) -> Context:
        return self.goal.context

    @property
    def comparison(self) -> Call:
        if not isinstance(self.goal.relation, Call):
            raise Stuck
        return self.goal.relation

    @property
    def strict(self) -> bool:
        return self.comparison.op in ("<", ">")

    @property
    def difference(self) -> Expr:
        """The side that should be larger, less the other."""
        if self.comparison.op not in OPPOSITE:
            raise Stuck
        sides = self.comparison.args
        return minus(*reversed(sides)) if self.comparison.op in ("<", "<=") else minus(*sides)

    @property
    def gap(self) -> Poly:
        return self.scalar(self.difference)

    @property
    def related(self) -> list[Poly]:
        """The facts that bear on the goal."""
        return shapes.related(self.context, self.gap)

    def terms(self, *ops: str) -> list[Call | Bind]:
        """The terms of the gap that have one of these operators."""
        return shapes.terms_of([self.gap.expr], *ops)

    def nearby_terms(self, *ops: str) -> list[Call | Bind]:
        """The same, for the gap and the facts that bear on it."""
        return shapes.terms_of((poly.expr for poly in (self.gap, *self.related)), *ops)

    def stated(self) -> dict[Call, Poly]:
        """The scalar comparisons among the facts, less those that the search derived."""
        return {
            fact: poly
            for fact, poly in self.context.facts.items()
            if isinstance(fact, Call)
            and poly is not None
            and poly.constant is None
            and fact not in self.generations
        }

    @property
    def premises(self) -> list[Expr]:
        """Those of the claim, without what its domains say."""
        return [fact for facts in self.ledger.nodes.values() for fact in facts]

    @property
    def is_residue(self) -> bool:
        """Whether this goal is what an author would be shown as left to prove."""
        return self.ledger.open is not None and self.ledger.open.goal.relation is self.goal.relation

    @property
    def setting(self) -> Hashable:
        """Tells this place of a proof from others, whatever the search has derived there."""
        stated = (fact for fact in self.context.facts if fact not in self.generations)
        return frozenset(stated), frozenset(self.context.domains.items()), len(self.context.values)

    def random_in(self, expr: Expr) -> list[str]:
        return sorted(names_outside_laws(expr).intersection(self.context.random))

    def about_laws(self, expr: Expr) -> Expr:
        """With the random variables for their values at the latest outcome, if one has been taken."""
        for name in reversed(self.context.domains):
            if isinstance(self.context.domains[name], Outcomes):
                with suppress(Unhandled):
                    return canonical(as_random(expr, self.context.outcome_named(name)[0]))
                break
        return expr

    def in_scope(self, expr: Expr) -> bool:
        return free_names(expr) <= self.context.domains.keys()

    def fresh(self, stem: str = "t", *avoid: Expr) -> Var:
        return Var(self.context.fresh(stem, self.goal.relation, *avoid))

    # Normal forms, which may first need a side condition to be shown.

    def providing(self, compute: Callable[[*_Arguments], _Result], *arguments: *_Arguments) -> _Result:
        """Compute something that reads this script's goal, first showing whatever that turns out to need."""
        met: set[tuple[Expr, int]] = set()
        while True:
            try:
                return compute(*arguments)
            except Needs as need:
                state = (need.condition, len(self.context.facts))
                if state in met or len(met) > _MAX_NEEDS:
                    raise Stuck from None
                met.add(state)
                self.provider(self, need)

    def normal(self, expr: Expr) -> Value:
        return self.providing(lambda: self.context.normal(expr))

    def scalar(self, expr: Expr) -> Poly:
        return self.providing(lambda: self.context.scalar(expr))

    def evident(self, relation: Expr) -> bool:
        return self.providing(lambda: self.context.evident(canonical(relation)))

    # Taking steps.

    def text(self, value: Any) -> Any:
        if isinstance(value, Function):
            return " -> ".join((*value.names, to_text(value.body, (*self.context.domains, *value.names))))
        if isinstance(value, dict):
            return {key: self.text(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.text(item) for item in value]
        value = value.expr if isinstance(value, Poly) else value
        if not isinstance(value, Expr):
            return value
        # A substitution marks the bound variables that it renames, and no text can hold the mark.
        text = to_text(value, self.context.domains)
        return to_text(canonical(value), self.context.domains) if "`" in text else text

    def apply(self, rule: str, **arguments: Any) -> list[Goal]:
        step = Made(rule=rule, **self.text(arguments))
        self.spend(step_cost(self.goal, step))
        goals = self.providing(lambda: apply_step(self.goal, step))
        step.goals = len(goals)
        self.steps.append(step)
        if rule == "positive":
            self.ledger.factors.update(f for term in arguments["terms"] for f in term if isinstance(f, Poly))
        return goals

    def replay(self, steps: Sequence[Made]) -> None:
        """Close the goal by a proof that was found elsewhere."""
        goals = [self.goal]
        for step in steps:
            self.spend(step_cost(goals[-1], step))
            goals += reversed(apply_step(goals.pop(), step))
        self.steps += steps

    def branch(self, goal: Goal) -> Script:
        if self.depth > MAX_DEPTH:
            raise Stuck
        main = self.is_main and goal.relation is self.goal.relation
        return replace(self, goal=goal, depth=self.depth + 1, is_main=main, hopeful=False, steps=[])

    def sketch(self, name: str, domain: Domain, *facts: Expr) -> Script:
        """A branch with one more variable, for working out a candidate. Its steps are thrown away."""
        context = self.context.declare(name, domain)
        return self.branch(Goal(context.assume(*facts), self.goal.relation))

    def settle(self, goal: Goal, tactic: Tactic | None = None) -> None:
        inner = self.branch(goal)
        (tactic or self.solver)(inner)
        self.steps += inner.steps

    def reduce(self, goal: Goal, tactic: Tactic | None = None, *assumed: Expr) -> None:
        """Settle a goal that is a part of this one. If this is what is left of the claim, then that is."""
        inner, before = self.branch(goal), self.ledger.open
        inner.assumed, inner.is_main = (*self.assumed, *assumed), self.is_main
        if self.is_residue:
            self.ledger.open = replace(inner)
        (tactic or self.solver)(inner)
        self.ledger.open = before
        self.steps += inner.steps

    def stopped(self, complaint: str) -> Stuck:
        self.ledger.complaint = complaint
        return Stuck()

    def finish(self) -> None:
        self.solver(self)

    def finish_as_claim(self) -> None:
        """For a goal that has taken the place of the claim, and deserves all its methods."""
        self.is_main = True
        self.finish()

    def finish_lightly(self) -> None:
        self.thorough = False
        self.tried |= {"equations"}
        self.finish()

    def use(
        self, rule: str, tactic: Tactic | None = None, /, essential: bool = False, **arguments: Any
    ) -> None:
        """Apply a rule, settle all goals but the last, and go on with that one."""
        *conditions, rest = self.apply(rule, **arguments)
        step, added = self.steps[-1], islice(rest.context.facts.values(), len(self.context.facts), None)
        step.goes_on, step.facts = True, [poly for poly in added if poly is not None]
        step.optional = self.hopeful or rule == "replace"
        for condition in conditions:
            (self.reduce if essential else self.settle)(condition, tactic)
        self.goal = rest

    def close(self, rule: str, /, **arguments: Any) -> None:
        for goal in self.apply(rule, **arguments):
            self.settle(goal)

    def take_apart(self, rule: str, /, **arguments: Any) -> None:
        """Like `close`, for a rule whose goals together say just what this one does."""
        for goal in self.apply(rule, **arguments):
            self.reduce(goal)

    def have(self, relation: Expr, tactic: Tactic | None = None, essential: bool = False) -> None:
        if self.context.statement(relation) not in self.context.facts:
            self.use("have", tactic, essential, lemma=relation)

    def close_by(self, lemma: Expr) -> None:
        """Close the goal through a lemma that makes it evident."""
        self.have(lemma)
        self.close("evident")

    def bound(self, poly: Poly, op: str) -> None:
        """Have `poly op 0`, unless that is evident."""
        if not self.evident(relation := call(op, poly.expr, num(0))):
            self.have(relation)

    def theorem(self, name: str, /, **values: Any) -> None:
        self.use("theorem", name=name, at=values)

    def instance(self, fact: Expr, *values: Expr | Poly) -> None:
        self.use("instance", fact=canonical(fact), at=list(values))

    def replace(self, term: Expr, value: Expr) -> None:
        self.use("replace", Script.finish_lightly, term=term, by=value)

    # Trying things that may fail.

    def attempt(
        self,
        tactic: Callable[[Script, *_Arguments], object],
        *arguments: *_Arguments,
        share: float = 1.0,
        thorough: bool = True,
        splits: bool = False,
    ) -> bool:
        """Run a tactic on a share of the budget, and keep its steps only if it works.

        With `splits`, a question that the tactic asks goes up to whoever can split on it.
        """
        self.spend(_ATTEMPT_COST)
        # Shares multiply, so the large ones grow with depth, or a deep proof would starve.
        share = share ** (1 / (1 + _DEEPENING * self.depth)) if share >= _LARGE_SHARE else share
        budget = self.budget.share(share) if share < 1 else self.budget
        trial = replace(self, budget=budget, thorough=self.thorough and thorough, steps=[])
        try:
            tactic(trial, *arguments)
        except _FAILURES as failure:
            if splits and isinstance(failure, Split):
                raise
            return False
        except Exhausted:
            self.spend()  # raises again unless it was only the share that ran out
            return False
        self.goal, self.tried, self.generations = trial.goal, trial.tried, trial.generations
        self.steps += trial.steps
        return True

    def attempt_easily(
        self, tactic: Callable[[Script, *_Arguments], object], *arguments: *_Arguments
    ) -> bool:
        return self.attempt(tactic, *arguments, share=self.small_share, thorough=False)

    def offer(self, name: str, /, **values: Any) -> bool:
        """Add a theorem's conclusion, once, if its premises are easily shown."""
        tag = (name, *values.values())
        return self.first_time(tag) and self.deriving(
            lambda script: script.attempt_easily(lambda trial: trial.theorem(name, **values))
        )

    def can_have(self, relation: Expr) -> bool:
        return self.attempt_easily(Script.have, relation)

    def decide(self, question: Expr) -> bool:
        """Whether a comparison holds here. Asks for a case split if neither answer is easily shown."""
        for shown in (self.evident, self.can_have):
            for answer, relation in ((True, question), (False, negation(question))):
                if shown(relation):
                    return answer
        raise Split(question)

    # Keeping the search finite.

    def spend(self, microseconds: float = 0) -> None:
        """Charge some work that is about to be done, and all the algebra since the last charge."""
        # Work that does not fit is never started, so it must not cost the enclosing budgets more than that.
        microseconds = min(microseconds, max(self.budget.remaining, 0) + 1)
        unpaid = Poly.terms_built - self.ledger.terms_paid
        self.ledger.terms_paid += unpaid
        self.budget.spend(microseconds + unpaid * _TERM_COST)

    @property
    def small_share(self) -> float:
        """Enough for a side condition that is easy, and little enough to lose."""
        return min(0.5, _SIDE_SECONDS / (self.budget.seconds or 1))

    def first_time(self, tag: Hashable) -> bool:
        fresh = tag not in self.tried
        self.tried |= {tag}
        return fresh

    def times(self, kind: str) -> int:
        """How many things of one kind were done on the way here."""
        return sum(isinstance(tag, tuple) and tag[0] == kind for tag in self.tried)

    def forget(self, kind: str) -> None:
        """Allow the things of one kind to be done again."""
        self.tried = frozenset(tag for tag in self.tried if not (isinstance(tag, tuple) and tag[0] == kind))

    def deriving(self, extend: Callable[[Script], bool], generation: int = 1) -> bool:
        """Add facts that may help. The later their generation, the less their terms prompt further ones."""
        count, before, self.hopeful = len(self.context.facts), self.hopeful, True
        try:
            found = extend(self)
        finally:
            self.hopeful = before
        if added := list(islice(self.context.facts, count, None)):
            self.generations = {**dict.fromkeys(added, generation), **self.generations}
        return found


def finishing(*preparations: Tactic, finish: Tactic = Script.finish) -> Tactic:
    def show(script: Script) -> None:
        for prepare in preparations:
            prepare(script)
        finish(script)

    return show


def for_each(index: Var, tactic: Tactic) -> Tactic:
    """For the conditions of a theorem, of which this tactic shows the one that is about each index."""

    def show(script: Script) -> None:
        relation = script.goal.relation
        if isinstance(relation, Bind) and relation.op == "All" and not shapes.only_defines(relation):
            script.use("fix", name=index.name)
            tactic(script)
        else:
            script.finish()

    return show
