"""Settling one claim: proof, counterexample search, SymPy and testing, in turn within one work budget."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from proofkit.language import Call, Claim, elaborated
from proofkit.language.domains import Gaussian, Random
from proofkit.language.errors import IllTyped
from proofkit.language.tree import op_of, walk
from proofkit.model.advice import NO_ADVICE, Advice
from proofkit.model.results import ClaimResult, Residue
from proofkit.model.verdict import Verdict
from proofkit.search.budget import Budget
from proofkit.search.findings import Finding, at_point, certified, refutation, result_of
from proofkit.search.hunt import sizes, tails
from proofkit.search.hunt.couplings import Couplings
from proofkit.search.hunt.hunter import Hunter
from proofkit.search.hunt.orders import Orders
from proofkit.search.hunt.undefined import is_defined, seek_undefined
from proofkit.search.models import probes
from proofkit.search.models.growth import infinite_value
from proofkit.search.points import find_point
from proofkit.search.symbolic import sympy_agrees
from proofkit.search.trials.trial import Trial, TrialOutcome, proof_of
from proofkit.trusted.counterexample import NEVER, opened

if TYPE_CHECKING:
    from proofkit.search.prove import Search

ENOUGH_EXACT, ENOUGH_FLOAT = 20, 200  # points that must meet the premises before a claim counts as tested
_FIRST_TRY_SECONDS = 0.3  # enough for most proofs, and little for a false claim to lose
_GLANCE_SECONDS, _GLANCE_SWEEP_SECONDS = 0.003, 0.015
_NO_POINT = "no point was found that lies in the domains and meets the hypotheses"


def settle(claim: Claim, seconds: float, seed: int = 0, advice: Advice = NO_ADVICE) -> Iterator[ClaimResult]:
    """Yield the best result so far. The last is final."""
    prover = _Prover(claim, advice)
    for finding in _findings(prover, seconds, seed):
        yield result_of(claim, finding, prover.residue)


class _Prover:
    """The proof search is loaded late, since most false claims fall without it."""

    def __init__(self, claim: Claim, advice: Advice) -> None:
        self.claim, self.advice = claim, advice
        self.residue: Residue | None = None
        self._search: Search | None = None

    def evidence(self, budget: Budget) -> dict[str, Any] | None:
        from proofkit.search.prove import Search

        search = self._search = self._search or Search(self.claim, self.advice)
        # Most proofs are found at the first try, with no need of models.
        if self.residue and not self.advice.outline and probes.are_useful(self.claim):
            search.refutes = probes.Probes(self.claim).refute
        proof, self.residue = search.proof(budget), search.residue or self.residue
        if proof is None:
            return None
        return {"proof": proof} if search.kept is None else {"proof": proof, "from": search.kept}


def _findings(prover: _Prover, seconds: float, seed: int) -> Iterator[Finding]:
    claim = prover.claim
    budget = Budget(seconds)
    if complaint := _type_error(claim, budget):
        yield Finding(Verdict.UNDECIDED, f"undefined: {complaint}")
        return
    # With an example no point is needed, so the proof comes first, and has this one try.
    example = prover.advice.example
    if example and (proof := prover.evidence(budget.share(0.9))):
        yield certified(claim, proof | {"example": example})
        return
    hunter = Hunter(claim, seed)
    if claim.relation == NEVER:
        point = find_point(claim, budget, seed)
        yield refutation(claim, point) if point else Finding(Verdict.UNDECIDED, _NO_POINT)
        return

    orders = Orders(hunter, claim)
    # Cheap tries come first, so that an easy claim loads no NumPy.
    hunter.sweep(budget.share(0.05 if claim.variables else 0.4), 12)
    proof = None if example else _glance(prover, hunter, budget)
    if proof is None and not hunter.done and not example:
        first_try = 0.4 if prover.advice.outline else min(0.15, _FIRST_TRY_SECONDS / seconds)
        proof = prover.evidence(budget.share(first_try))
    if proof is None and not hunter.done:
        # Models are dear to evaluate, and nearly all the simple ones that refute anything come early.
        hunter.sweep(budget.share(0.03 if hunter.point and probes.are_useful(claim) else 0.08), 120)
        orders.follow(budget.share(0.05))
        hunter.descend(budget.share(0.1), 24)
        sizes.follow(hunter, budget.share(0.04))
        if not hunter.done and not example:
            yield _so_far(hunter, claim, prover.residue)
            proof = prover.evidence(budget.share(0.9 if prover.advice.outline else 0.68))
    if proof is not None:
        same = hunter.claim.variables == opened(replace(claim, relation=NEVER)).variables
        met = hunter.point if same else None
        point = met.certificate if met else find_point(claim, budget, seed)
        vacuous = Finding(Verdict.UNDECIDED, f"{_NO_POINT}, so the claim may hold only because there is none")
        prover.residue = None
        yield vacuous if point is None else certified(claim, proof | {"point": point})
        return

    if hunter.point and not hunter.done:
        orders.follow(Budget(seconds / 3))
        seek_undefined(hunter, budget.share(0.25))
        _seek_infinite(hunter)
        hunter.survey(budget.share(0.2))
        sizes.follow(hunter, budget.share(0.3))
    if claim.variables and not hunter.refutation:
        yield _unproved(hunter, claim)
    # An identity that has held so far is unlikely to fail now, and SymPy needs the time.
    identity = isinstance(claim.relation, Call) and claim.relation.op == "==" and _is_tested(hunter)
    # The proof search may have left little, and `tested` must not rest on less for that.
    rest = Budget(max(budget.seconds, 0.3 * seconds)).share(0.3 if identity or hunter.undefined else 1)
    had_point = bool(hunter.point)
    hunter.narrow(Budget(seconds / 3))
    hunter.sweep(rest.share(0.35), 1500)
    hunter.descend(rest.share(0.75), 100)
    if claim.given and _is_tested(hunter) and hunter.exact_points < ENOUGH_EXACT:
        # Floats seldom reach the edge of a hypothesis, where such a claim tends to fail.
        hunter.sweep(Budget(seconds / 2), 1500)
    if hunter.point and not hunter.done and not had_point:
        orders.follow(Budget(seconds / 5))
        seek_undefined(hunter, Budget(seconds / 10))
        _seek_infinite(hunter)
    hunter.survey(Budget(seconds / 20))
    if hunter.refutation:
        yield refutation(claim, hunter.refutation.certificate)
        return
    yield (finding := _unproved(hunter, claim))
    plain = finding.verdict.holds and hunter.exact_points and not _has_order(claim)
    how = sympy_agrees(hunter.claim, seconds) if plain else ""
    if how and is_defined(hunter.claim, Budget(seconds / 4)):
        yield Finding(Verdict.SYMBOLIC, f"{how}; {finding.evidence}")


def _glance(prover: _Prover, hunter: Hunter, budget: Budget) -> dict[str, Any] | None:
    """A proof by the first rules, or else more simple points: both cost far less than a failed proof."""
    if hunter.done or hunter.by_models or prover.advice.outline or not prover.claim.variables:
        return None
    proof = prover.evidence(budget.at_most(_GLANCE_SECONDS))
    if proof is None:
        prover.residue = None
        hunter.sweep(budget.at_most(_GLANCE_SWEEP_SECONDS), 120)
    return proof


def _so_far(hunter: Hunter, claim: Claim, residue: Residue | None) -> Finding:
    """What stands if the clock ends the search. It names the obstacle, where that is known by now."""
    if residue and residue.claim.startswith("defined("):
        _seek_infinite(hunter)
    if hunter.unreached or (hunter.by_models and not hunter.point):
        return _unproved(hunter, claim)
    return Finding(Verdict.UNDECIDED, "neither a counterexample nor a proof was found so far")


def _seek_infinite(hunter: Hunter) -> None:
    if hunter.point and not hunter.unreached:
        by_tails = None if hunter.by_models else tails.infinite_mean(hunter.claim, hunter.point.witness)
        hunter.unreached = infinite_value(hunter.models.met) if hunter.by_models else by_tails


def _has_order(claim: Claim) -> bool:
    """Whether it holds a `lesssim`. The hunter then has only what that asks of each point."""
    return any(op_of(node) == "lesssim" for node in walk(claim.relation))


def _type_error(claim: Claim, budget: Budget) -> str:
    """Why the claim has no meaning, or "" if it has one. Sizes may agree by a hypothesis."""
    try:
        elaborated(claim)
    except IllTyped as error:
        return str(error)
    for condition, complaint in claim.conditions:
        if proof_of(replace(claim, relation=condition), budget.share(0.1)) is None:
            return complaint
    return ""


def _is_tested(hunter: Hunter) -> bool:
    return hunter.exact_points >= ENOUGH_EXACT or hunter.float_points >= ENOUGH_FLOAT


def _unreached(hunter: Hunter) -> str:
    """A part of the domain that the search could not evaluate."""
    if trial := hunter.unreached:
        if not trial.witness:
            return trial.reason
        if trial.fails and not trial.met:
            return (
                f"it fails {at_point(trial.witness)}, where a hypothesis could not be decided: {trial.reason}"
            )
        return f"it could not be evaluated {at_point(trial.witness)}: {trial.reason}"
    stuck = hunter.coverage.stuck()
    return f"only points with {stuck} could be evaluated" if stuck else ""


def _tried(hunter: Hunter) -> str:
    """The sizes, couplings and tails that `tested` speaks for."""
    claim, coverage = hunter.claim, hunter.coverage
    parts = [f"seed {hunter.seed}"]
    parts += [f"{name} up to {max(seen):,}" for name, seen in sorted(coverage.evaluated.items()) if seen]
    parts += [f"the ratio along {coverage.curves:,} curves"] * bool(coverage.curves)
    if hunter.by_models:
        parts.append("small finite models only")
        return "; ".join(parts + ["infinite domains of binders at a few points"] * coverage.guessed)
    if Couplings(claim).possible:
        parts.append(
            "random variables both coupled and not"
            if coverage.coupled
            else "independent random variables only"
        )
    if any(isinstance(domain, Gaussian) for _, domain in claim.variables):
        parts.append(
            "Gaussian tails from stretched samples" if coverage.sampled else "Gaussian tails by formula"
        )
    if any(isinstance(domain, Random) and not isinstance(domain, Gaussian) for _, domain in claim.variables):
        parts.append(
            "finite laws" + ", and the growth of each mean in the tails" * bool(tails.unbounded(claim))
        )
    return "; ".join(parts)


def _unproved(hunter: Hunter, claim: Claim) -> Finding:
    """What the search alone allows one to say."""
    if trial := hunter.undefined:
        sure = "undefined" if trial.outcome is TrialOutcome.UNDEFINED else "probably undefined"
        return Finding(Verdict.UNDECIDED, f"{sure} {at_point(trial.witness)}: {trial.reason}", trial.witness)
    if trial := hunter.suspect:
        failure = f"it fails in floating point {at_point(trial.witness)}"
        return Finding(
            Verdict.UNDECIDED, f"{failure}, which could not be confirmed: {trial.reason}", trial.witness
        )
    why = f": {hunter.doubt}" if hunter.doubt else ""
    if hunter.point is None:
        finite = " (only finite laws were tried)" * any(domain.random for _, domain in hunter.claim.variables)
        return Finding(Verdict.UNDECIDED, _NO_POINT + finite * hunter.by_models + why)
    if region := _unreached(hunter):
        return Finding(
            Verdict.UNDECIDED, f"no proof was found, and {region}", (hunter.unreached or Trial({})).witness
        )
    if _has_order(claim) and not hunter.coverage.curves:
        return Finding(
            Verdict.UNDECIDED, "no proof was found, and no curve could be followed to test the order"
        )
    if not hunter.claim.variables and hunter.point.outcome is TrialOutcome.HOLDS:
        return Finding(Verdict.ENCLOSED, "rigorous evaluation of both sides shows that it holds")
    if not hunter.claim.variables and hunter.point.outcome is TrialOutcome.CLOSE:
        return Finding(
            Verdict.ENCLOSED,
            f"rigorous balls for the sides agree to {hunter.point.digits} significant digits",
        )
    if _is_tested(hunter):
        counts = f"{hunter.exact_points:,} exact and {hunter.float_points:,} floating-point points"
        where = " that meet the hypotheses" if hunter.claim.given else ""
        return Finding(Verdict.TESTED, f"no failure at {counts}{where} ({_tried(hunter)})")
    return Finding(
        Verdict.UNDECIDED, f"no proof was found, and too few points could be evaluated to test it{why}"
    )
