"""A proof under construction: its steps so far, and the one goal that is being worked on."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from proofkit.language import InputError, to_text
from proofkit.language.tree import Call, Expr, Var, call, num
from proofkit.search.budget import Budget, Exhausted
from proofkit.trusted.algebra.context import Context, Needs, Value
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.terms import canonical, minus, negation
from proofkit.trusted.errors import Rejected
from proofkit.trusted.proof import Goal, Step, apply_step

Tactic = Callable[["Script"], object]
MAX_DEPTH = 40
_STEP_COST = 200
_TERM_COST = 1.7
_SIDE_SECONDS = 0.03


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
class Script:
    goal: Goal
    budget: Budget
    solver: Tactic
    provider: Callable[[Script, Needs], None]
    hints: Sequence[tuple[str, Expr]] = ()
    thorough: bool = True
    depth: int = 0
    tried: frozenset[Hashable] = frozenset()  # what was done on the way here, and must not be done again
    steps: list[Step] = field(default_factory=list)
    paid: list[int] = field(default_factory=lambda: [Poly.terms_built])  # shared by all branches

    def spend(self, microseconds: float = 0) -> None:
        """Charge some work, and all the algebra that was done since the last charge."""
        unpaid, self.paid[0] = Poly.terms_built - self.paid[0], Poly.terms_built
        self.budget.spend(microseconds + unpaid * _TERM_COST)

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
        sides = self.comparison.args
        return minus(*reversed(sides)) if self.comparison.op in ("<", "<=") else minus(*sides)

    @property
    def gap(self) -> Poly:
        return self.scalar(self.difference)

    def text(self, value: Any) -> Any:
        if isinstance(value, Function):
            return " -> ".join((*value.names, to_text(value.body, (*self.context.domains, *value.names))))
        if isinstance(value, dict):
            return {key: self.text(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.text(item) for item in value]
        value = value.expr if isinstance(value, Poly) else value
        return to_text(value, self.context.domains) if isinstance(value, Expr) else value

    def times(self, kind: str) -> int:
        """How many things of one kind were done on the way here."""
        return sum(isinstance(tag, tuple) and tag[0] == kind for tag in self.tried)

    def deriving(self, extend: Callable[[Script], bool]) -> bool:
        """Add facts, and mark them so that they do not prompt further ones."""
        count = len(self.context.facts)
        found = extend(self)
        self.tried |= {("derived", fact) for fact in list(self.context.facts)[count:]}
        return found

    def stated(self) -> list[Call]:
        """The scalar comparisons among the facts that the search did not add as ammunition."""
        facts = (
            fact for fact, poly in self.context.facts.items() if poly is not None and poly.constant is None
        )
        return [fact for fact in facts if isinstance(fact, Call) and ("derived", fact) not in self.tried]

    def first_time(self, tag: Hashable) -> bool:
        fresh = tag not in self.tried
        self.tried |= {tag}
        return fresh

    def providing(self, compute: Callable[[], Any]) -> Any:
        """Compute something from the context, first showing whatever that turns out to need."""
        met = set()
        while True:
            try:
                return compute()
            except Needs as need:
                state = (need.condition, len(self.context.facts))
                if state in met or len(met) > 200:
                    raise Stuck from None
                met.add(state)
                self.provider(self, need)

    def normal(self, expr: Expr) -> Value:
        return self.providing(lambda: self.context.normal(expr))

    def scalar(self, expr: Expr) -> Poly:
        return self.providing(lambda: self.context.scalar(expr))

    def apply(self, rule: str, **arguments: Any) -> list[Goal]:
        step = {"rule": rule, **self.text(arguments)}
        self.spend(_STEP_COST + len(str(step)))
        goals = self.providing(lambda: apply_step(self.goal, step))
        self.steps.append(step)
        return goals

    def branch(self, goal: Goal) -> Script:
        if self.depth > MAX_DEPTH:
            raise Stuck
        return replace(self, goal=goal, depth=self.depth + 1, steps=[])

    def settle(self, goal: Goal, tactic: Tactic | None = None) -> None:
        inner = self.branch(goal)
        (tactic or self.solver)(inner)
        self.steps += inner.steps

    def finish(self) -> None:
        self.solver(self)

    def use(self, rule: str, tactic: Tactic | None = None, /, **arguments: Any) -> None:
        """Apply a rule, settle all goals but the last, and go on with that one."""
        *conditions, rest = self.apply(rule, **arguments)
        for condition in conditions:
            self.settle(condition, tactic)
        self.goal = rest

    def close(self, rule: str, /, **arguments: Any) -> None:
        for goal in self.apply(rule, **arguments):
            self.settle(goal)

    def have(self, relation: Expr, tactic: Tactic | None = None) -> None:
        if canonical(relation) not in self.context.facts:
            self.use("have", tactic, lemma=relation)

    def bound(self, poly: Poly, op: str) -> None:
        """Have `poly op 0`, unless that is evident."""
        if not self.evident(relation := call(op, poly.expr, num(0))):
            self.have(relation)

    def evident(self, relation: Expr) -> bool:
        return self.providing(lambda: self.context.evident(canonical(relation)))

    def theorem(self, name: str, /, **values: Any) -> None:
        self.use("theorem", name=name, at=values)

    def replace(self, term: Expr, value: Expr) -> None:
        self.use("replace", lambda inner: inner.lightly(), term=term, by=value)

    def lightly(self) -> None:
        self.thorough = False
        self.tried |= {"equations"}
        self.finish()

    def fresh(self, stem: str = "t", *avoid: Expr) -> Var:
        return Var(self.context.fresh(stem, self.goal.relation, *avoid))

    def attempt(
        self, tactic: Tactic, share: float = 1.0, thorough: bool = True, splits: bool = False
    ) -> bool:
        """Run a tactic, and keep its steps only if it works. With `splits`, a question that it asks goes up."""
        self.spend(30)
        budget = self.budget.share(share) if share < 1 else self.budget
        trial = replace(self, budget=budget, thorough=self.thorough and thorough, steps=[])
        try:
            tactic(trial)
        except (Rejected, InputError, ArithmeticError) as failure:
            if splits and isinstance(failure, Split):
                raise
            return False
        except Exhausted:
            self.spend()
            return False
        self.goal, self.tried = trial.goal, trial.tried
        self.steps += trial.steps
        return True

    def offer(self, name: str, /, **values: Any) -> bool:
        """Add a theorem's conclusion, once, if its premises are easily shown."""
        tag = (name, *map(str, self.text(values).values()))
        return self.first_time(tag) and self.attempt(
            lambda s: s.theorem(name, **values), self.small_share, thorough=False
        )

    def can_have(self, relation: Expr) -> bool:
        return self.attempt(lambda s: s.have(relation), self.small_share, thorough=False)

    @property
    def small_share(self) -> float:
        """Enough for a side condition that is easy, and little enough to lose."""
        return min(0.5, _SIDE_SECONDS / (self.budget.seconds or 1))

    def decide(self, question: Expr) -> bool:
        """Whether a comparison holds here. Asks for a case split if neither it nor its opposite is easily shown."""
        for shown in (self.evident, self.can_have):
            for answer, relation in ((True, question), (False, negation(question))):
                if shown(relation):
                    return answer
        raise Split(question)
