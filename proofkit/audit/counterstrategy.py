"""Refutes a statement with nested quantifiers, by formulas for what its denial says to exist.

Suppose that every bounded g is said to have a Gaussian mean that is continuous in the variance. At the
example g = step, q = 0 and eps = 1/10, the denial asks for a variance within each delta of q at which the
mean is far off. The formula delta/8 is seen to serve at a few values of delta, and the search then proves
that it always does. The checker replays that proof, and confirms that the example meets the hypotheses.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from flint import ctx, fmpq

from proofkit.audit.sightings import Tally
from proofkit.audit.specimens import Witness, specimens
from proofkit.language import Claim, InputError, parse
from proofkit.language.domains import Numbers
from proofkit.language.outcomes import opposite
from proofkit.language.tree import Bind, Call, Expr, Num, Var, conjuncts, op_of, substitute, walk
from proofkit.model.advice import Advice
from proofkit.model.outline import Fix, Outline
from proofkit.model.outline import Witness as Choose
from proofkit.search.budget import Budget, Exhausted
from proofkit.search.models.guesses import Guessing
from proofkit.search.models.numbers import NumberRange
from proofkit.search.models.seeker import MICROSECONDS_A_STEP
from proofkit.search.models.trials import try_model
from proofkit.search.prove import Search
from proofkit.search.trials.trial import TrialOutcome
from proofkit.trusted.counterexample import NEVER, PRECISIONS, opened, residual
from proofkit.trusted.errors import CannotTell, Rejected, Undefined
from proofkit.trusted.evaluation.residuals import tree_of
from proofkit.trusted.interpretation.values import Values

_STEPS_AN_EXAMPLE = 40_000
_MOST_EXAMPLES, _MOST_PROOFS = 200, 2
_SAMPLES = [fmpq(text) for text in ("1/1000", "1000", "1", "-1000")]
# In a number k that is at hand, and a variable u for whose every value the formula must serve.
_NEAR = [parse(text, "ku") for text in ("k + u/8", "k - u/8")]
_FAR = [
    parse(text, "u")
    for text in ("u", "u + 1", "2*u + 1", "floor(Abs(u)) + 1", "2*floor(Abs(u)) + 2", "8/u", "8/u + u/2")
]


def try_examples(claim: Claim, seconds: float) -> Iterator[Tally]:
    """An example is tried if it seems to meet the hypotheses, and the innermost relation has a value."""
    budget, tried, decided = Budget(seconds), 0, 0
    with suppress(Exhausted, Rejected), ctx.workprec(PRECISIONS[0]):
        plain = opened(claim)
        for witness, values in islice(specimens(plain.variables, budget), _MOST_EXAMPLES):
            at = Guessing(_STEPS_AN_EXAMPLE)
            with suppress(Rejected, InputError):
                if all(at.holds(premise, values) for premise in plain.given):
                    holds = _decision(plain, witness, values, at, budget)
                    tried, decided = tried + 1, decided + bool(holds)
                    yield Tally(tried, decided, witness if holds is False else None)
                    if holds is False:
                        return
            budget.spend(200 + at.steps * MICROSECONDS_A_STEP)


def _decision(claim: Claim, witness: Witness, values: Values, at: Guessing, budget: Budget) -> bool | None:
    """True or False only on the checker's word. Raises Rejected if the claim cannot be evaluated here."""
    if op_of(claim.relation) != "Exists":
        with suppress(CannotTell):
            if at.holds(claim.relation, values) and at.guessed:
                return None
        if (outcome := try_model(claim, witness, budget.share(0.3)).outcome) in (
            TrialOutcome.HOLDS,
            TrialOutcome.FAILS,
        ):
            return outcome is TrialOutcome.HOLDS
    denial = opposite(residual(claim, witness, claim.relation, True).relation)
    numbers = dict.fromkeys(tree_of(x) for x in (*values.values(), fmpq(0)) if isinstance(x, fmpq))
    game = _Game(at, list(numbers))
    try:
        for outline in islice(game.outlines(denial, [{}]), _MOST_PROOFS):
            if _is_proved(denial, outline, budget):
                met = try_model(replace(claim, relation=NEVER), witness, budget.share(0.5)).met
                return False if met else None
    except CannotTell:
        if not game.played_out:
            raise
    return None


def _is_proved(denial: Expr, outline: Outline, budget: Budget) -> bool:
    return Search(Claim(denial), Advice(outline)).proof(budget.share(0.3)) is not None


@dataclass
class _Game:
    """The other side plays a few numbers for each `All`, and each `Exists` is answered by a formula."""

    at: Guessing
    numbers: Sequence[Expr]
    played_out: bool = False  # whether some play has been evaluated to its end

    def outlines(self, goal: Expr, plays: list[Values], names: tuple[str, ...] = ()) -> Iterator[Outline]:
        """Those that win every play. `names` are the variables of the other side, the latest first."""
        if not (isinstance(goal, Bind) and isinstance(domain := goal.args[0], Numbers)):
            if self._wins(goal, plays):
                yield ()
            return
        name = goal.names[0]
        spans = [NumberRange.of(self.at, domain.span, domain.whole, play) for play in plays]
        if goal.op == "All":
            longer = [
                {**play, name: x}
                for play, span in zip(plays, spans, strict=True)
                for x in dict.fromkeys(span.choices(_SAMPLES))
            ]
            yield from ((Fix(name), *rest) for rest in self.outlines(goal.body, longer, (name, *names)))
            return
        for formula in _formulas(_centres(goal) or self.numbers, names):
            inside = (self._lies_in(formula, span, play) for play, span in zip(plays, spans, strict=True))
            if all(inside):
                rests = self.outlines(substitute(goal.body, {name: formula}), plays, names)
                yield from ((Choose(formula), *rest) for rest in rests)

    def _wins(self, goal: Expr, plays: list[Values]) -> bool:
        """Short parts go first: they are cheap, and rule out most formulas."""
        *short, longest = sorted(conjuncts(goal), key=lambda part: sum(1 for _ in walk(part)))
        if not all(self._holds(part, play) for part in short for play in plays):
            return False
        won = all(self._holds(longest, play) for play in plays)
        self.played_out = True
        return won

    def _lies_in(self, formula: Expr, span: NumberRange, play: Values) -> bool:
        with suppress(Undefined):
            return span.admits(self.at.value(formula, play))
        return False

    def _holds(self, relation: Expr, play: Values) -> bool:
        with suppress(Undefined):
            return self.at.holds(relation, play)
        return False


def _formulas(numbers: Sequence[Expr], names: Sequence[str]) -> Iterator[Expr]:
    for u in map(Var, names):
        yield from (substitute(shape, {"k": k, "u": u}) for k in numbers for shape in _NEAR)
    yield from numbers
    yield from (substitute(shape, {"u": Var(name)}) for name in names for shape in _FAR)


def _centres(goal: Bind) -> list[Expr]:
    """The numbers from which the goal measures the distance to its variable."""
    found: dict[Expr, None] = {}
    for node in walk(goal.body):
        match node:
            case Call("Abs", (Call("add", (Var(name), Num(value))),)) if name == goal.names[0]:
                found[Num(-value)] = None
    return list(found)
