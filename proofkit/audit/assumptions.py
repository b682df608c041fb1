"""Attacks on what a document assumes outright: its axioms, and any assumed claim with no shared variable."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from proofkit.audit.named_examples import Example, instance, read_examples, sized, within
from proofkit.audit.probe import Haul, Probe, at_point, shown_true
from proofkit.audit.sightings import Sighting, SightingKind, Tally
from proofkit.language import Claim, to_text
from proofkit.language.operators import ALONG_SIZES
from proofkit.language.tree import ops_in
from proofkit.model.ancestors import Ancestors
from proofkit.model.document import ASSUMED_KINDS
from proofkit.model.links import Link
from proofkit.model.phrases import counted, witness_text
from proofkit.model.results import AuditFinding, ClaimResult
from proofkit.model.verdict import Verdict
from proofkit.trusted.premises import Argument, Obligation

SECONDS_A_NAMED = 6  # times a claim's budget: an author names few examples, and each may be a simulation
DOUBT = "doubted-assumption"  # the kind of finding for a failure that only sampling saw


def attacks(probe: Probe) -> Iterator[Callable[[], Haul]]:
    claims = probe.argument.links[probe.node.id].claims if probe.node.kind in ASSUMED_KINDS else ()
    examples = read_examples(probe.argument, probe.node.id)
    for position, link in enumerate(claims):
        if not isinstance(link, Link):
            continue
        # Closed statements share no symbol, so they contradict each other only if one of them is false.
        if not (alone := probe.obligation(link.bare, ())).shared:
            yield partial(_against, probe, position, alone, examples)
        elif probe.node.kind == "axiom":
            yield partial(
                _against, probe, position, in_its_setting(probe.argument, probe.node.id, link), examples
            )


def in_its_setting(argument: Argument, own: str, link: Link) -> Obligation:
    """Under the hypotheses and definitions that stand before the axiom, or before a node that cites it."""
    before = argument.ancestors[own]
    for node in argument.nodes.values():
        before |= argument.ancestors[node.id] if own in node.uses else 0
    kinds = ("hypothesis", "definition")
    setting = [used for used in Ancestors(argument.ids, before) if argument.nodes[used].kind in kinds]
    return replace(argument.obligation(own, link, setting), aside=())


def _against(probe: Probe, position: int, stated: Obligation, examples: Sequence[Example]) -> Haul:
    result = probe.settle(stated, share=1)
    if result.verdict is Verdict.REFUTED:
        return _refuted(probe, stated, result, probe.check_command(stated))
    if shown_true(result):
        return Haul(remarks={position: f"the audit found it {result.verdict}"})
    named = {k: own for k, example in enumerate(examples, 1) if (own := within(example, stated.claim))}
    left = {number: (sized(stated.claim, example), example) for number, example in named.items()}
    tally = Tally()
    # No finite model settles a limit in probability.
    if all(ops_in(part).isdisjoint(ALONG_SIZES) for part in (stated.claim.relation, *stated.claim.given)):
        for number, example in named.items():
            there = probe.settle(replace(stated, claim=instance(*left[number])))
            if there.verdict is Verdict.REFUTED:
                witness = {name: to_text(term) for name, term in example.items()} | dict(there.witness or {})
                return _refuted(probe, stated, replace(there, witness=witness), probe.command())
            if there.verdict is Verdict.CERTIFIED:
                del left[number]
        tally = _on_a_worker(probe, 1, _try_exactly, stated.claim) or tally
    if tally.witness is not None and not stated.blockers:
        return _refuted(probe, stated, replace(result, witness=tally.witness), probe.command())
    shares = 1 + SECONDS_A_NAMED * len(left)
    seen = _on_a_worker(probe, shares, _sample, stated.claim, left, probe.run.seed) or []
    if failure := next((sighting for sighting in seen if sighting.status is SightingKind.FAILS), None):
        return _doubted(probe, position, stated, failure)
    return Haul(remarks={position: _evidence(result, len(named) - len(left), tally, seen)})


def _on_a_worker(probe: Probe, shares: int, task: Callable[..., Any], *args: Any) -> Any:
    """The last that the task yields, in this many times a claim's budget."""
    checker = probe.run.checker
    limit = checker.limit(shares * checker.seconds)
    outcome = checker.executor.submit(task, *args, checker.seconds, limit=limit, pure=True).result()
    if outcome.crash and task is _sample:
        return [*(outcome.value or ()), Sighting(SightingKind.UNCLEAR, "", "the sampling crashed")]
    return outcome.value


def _try_exactly(claim: Claim, seconds: float) -> Iterator[Tally]:
    """Runs on a worker, and only there is the search loaded."""
    from proofkit.audit.counterstrategy import try_examples

    yield from try_examples(claim, seconds)


def _sample(
    claim: Claim, named: dict[int, tuple[Claim, Example]], seed: int, seconds: float
) -> Iterator[list[Sighting]]:
    from proofkit.audit.sampling.trials import at_named, at_stock

    seen = []
    for number, pair in named.items():
        seen.append(replace(at_named(*pair, SECONDS_A_NAMED * seconds, seed), number=number))
        yield seen
        if seen[-1].status is SightingKind.FAILS:
            return
    for sighting in at_stock(claim, seconds, seed):
        seen.append(sighting)
        yield seen
        if sighting.status is SightingKind.FAILS:
            return


def _evidence(result: ClaimResult, proved: int, tally: Tally, seen: Sequence[Sighting]) -> str:
    held = [sighting for sighting in seen if sighting.status is SightingKind.HOLDS]
    own = sum(sighting.number is not None for sighting in held)
    counts = (
        ("proved", proved, "named"),
        ("decided exactly", tally.decided, "stock"),
        ("seen by sampling", own, "named"),
        ("seen by sampling", len(held) - own, "stock"),
    )
    if ways := [f"{way} at {counted(count, f'{kind} example')}" for way, count, kind in counts if count]:
        parts = [f"in the audit it was {', '.join(ways)}"]
    elif result.verdict.holds:
        parts = [f"the audit found it {result.verdict}"]
    else:
        unclear = Counter(s.detail for s in seen if s.status is SightingKind.UNCLEAR).most_common(1)
        reason = unclear[0][0] if unclear else "none was seen to meet its premises"
        parts = [f"the audit could test it at no example: {reason}"]
    if tally.witness is not None:
        parts.append(
            f"it fails at `{witness_text(tally.witness)}`, which a premise in prose or Python may exclude"
        )
    elif tally.tried > tally.decided:
        parts.append(
            f"an exact denial was sought in vain at {counted(tally.tried - tally.decided, 'stock example')}"
        )
    for sighting in seen:
        if sighting.number is not None and sighting.status is not SightingKind.HOLDS:
            parts.append(f"example {sighting.number} does not count, as {sighting.detail}")
    return "; ".join(parts)


def _doubted(probe: Probe, position: int, stated: Obligation, failure: Sighting) -> Haul:
    places = [f"example {failure.number}"] if failure.number else []
    places += [f"`{failure.values}`"] if failure.values else []
    where = f" at {' with '.join(places)}" if places else ""
    seen = f"in sampling it seemed to fail{where}: {failure.detail}"
    excuse = f" A premise in {', '.join(stated.blockers)} may exclude the example." if stated.blockers else ""
    caution = f"Sampling refutes nothing, and shows no premise to hold.{excuse}"
    message = f"`{stated.link.text}` is assumed, but {seen}. {caution}"
    finding = AuditFinding(DOUBT, probe.node.id, None, message, probe.command())
    return Haul(findings=[finding], remarks={position: f"{seen}, which refutes nothing"})


def _refuted(probe: Probe, stated: Obligation, result: ClaimResult, command: str) -> Haul:
    sequel = (
        "where the hypotheses and definitions hold. If it is meant as a restriction, make it a hypothesis"
        if stated.shared
        else "so anything would follow from it"
    )
    message = f"`{result.claim}` is assumed, but is false{at_point(result)}, {sequel}."
    return Haul(findings=[AuditFinding("false-assumption", probe.node.id, None, message, command)])
