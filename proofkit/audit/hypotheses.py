"""Drops each premise of a step in turn, to show that it is needed or to certify the step without it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from proofkit.audit.probe import Haul, Probe, at_point
from proofkit.language import Expr, to_text
from proofkit.model.ancestors import some_of
from proofkit.model.checks import Experiment
from proofkit.model.links import Link
from proofkit.model.results import AuditFinding, Necessity
from proofkit.model.verdict import Verdict
from proofkit.runner.run import DocumentRun
from proofkit.trusted.premises import Obligation

MOST_INHERITED = 8  # hypotheses that a step has only through its ancestors; the nearest are tried
_ONLY_IN_PART = "The stated claims are certified without it, but they are not all of this result."


def attacks(probe: Probe) -> Iterator[Callable[[], Haul]]:
    if not probe.links or not probe.node.verdict.holds:
        return
    nodes = probe.argument.nodes
    for used in probe.node.uses:
        if nodes[used].kind == "hypothesis":
            if (probe.argument.exports[used] or nodes[used].constrains) and not _is_hidden_by_locals(
                probe, used
            ):
                yield partial(_without_hypothesis, probe, used)
        elif (
            _constrains_shared(probe, used)
            and _wholly_certified(probe)
            and not _involves_proof_line(probe, used)
        ):
            yield partial(_without_citation, probe, used)
    shared = {name for link in probe.links for name in probe.obligation(link).shared}
    inherited = [
        used
        for used in probe.argument.premises(probe.node.id)
        if used not in probe.node.uses and any(p.names & shared for p in probe.argument.exports[used])
    ]
    yield from (partial(_without_hypothesis, probe, used) for used in inherited[-MOST_INHERITED:])
    for given in dict.fromkeys(given for link in probe.links for given in link.given):
        yield partial(_without_given, probe, given)


def experiment(run: DocumentRun, planned: Experiment) -> Haul:
    """One of the document's own experiments on a hypothesis."""
    outcome = run.executor.submit(_run_experiment, planned, run.seed, run.false_alarm).result()
    reason = outcome.crash or "it was stopped at the time limit"
    lost = Necessity(planned.node, planned.hypothesis, "unknown", f"Not shown: {reason}.")
    return Haul(necessities=[outcome.value or lost])


def _run_experiment(planned: Experiment, seed: int, false_alarm: float) -> Necessity:
    from proofkit.runner.measure import run_experiment

    return run_experiment(planned, seed, false_alarm)


def _wholly_certified(probe: Probe) -> bool:
    """Only then can a premise be called unneeded: it might serve a part that no certificate covers."""
    return probe.node.verdict is Verdict.CERTIFIED and not probe.node.unchecked


def _involves_proof_line(probe: Probe, *others: str) -> bool:
    """A line of a proof inherits its premises and is cited by its result: the author chose neither."""
    return any(probe.argument.nodes[name].part_of for name in (probe.node.id, *others))


def _is_hidden_by_locals(probe: Probe, used: str) -> bool:
    """The step restates this hypothesis's variables as its own, so its claims cannot see the hypothesis."""
    local = {name for link in probe.links for name, _ in link.variables}
    return any(premise.names & local for premise in probe.argument.exports[used])


def _constrains_shared(probe: Probe, used: str) -> bool:
    """A general fact, with variables of its own, may be cited for the reader's sake."""
    node, entries = probe.argument.nodes[used], probe.argument.links[used].claims
    if node.kind != "step" and any(isinstance(entry, Link) and entry.variables for entry in entries):
        return False
    return bool(node.constrains) or any(premise.names for premise in probe.argument.exports[used])


def _under(probe: Probe, premises: Sequence[str]) -> list[Obligation]:
    return [probe.obligation(link, premises) for link in probe.links]


def _necessity(probe: Probe, name: str, obligations: Sequence[Obligation]) -> Necessity:
    open_result = None
    for obligation in obligations:
        result = probe.settle(obligation)
        if result.verdict is Verdict.REFUTED:
            evidence = f"`{result.claim}` is then refuted{at_point(result)}."
            return Necessity(probe.node.id, name, "breaks the conclusion", evidence)
        if result.verdict is not Verdict.CERTIFIED:
            open_result = open_result or result
    if open_result:
        evidence = f"`{open_result.claim}` is then {open_result.verdict}: {open_result.evidence}"
        return Necessity(probe.node.id, name, "unknown", evidence)
    return Necessity(probe.node.id, name, "not needed", "The claims are certified without it.")


def _reported(probe: Probe, necessity: Necessity, obligations: Sequence[Obligation], label: str) -> Haul:
    if necessity.outcome != "not needed":
        return Haul(necessities=[necessity])
    if _involves_proof_line(probe):
        return Haul()
    message = f"It is certified without the hypothesis {label}, if its other premises are kept."
    command = probe.check_command(*obligations)
    finding = AuditFinding("unneeded-hypothesis", probe.node.id, necessity.hypothesis, message, command)
    return Haul(findings=[finding], necessities=[necessity])


def _without_hypothesis(probe: Probe, dropped: str) -> Haul:
    others = [used for used in probe.argument.premises(probe.node.id) if used != dropped]
    necessity = _necessity(probe, dropped, obligations := _under(probe, others))
    if necessity.outcome != "breaks the conclusion" and dropped not in probe.node.uses:
        return Haul()  # whether it is needed is a question for the step that cites it
    if necessity.outcome == "not needed":
        # A cited step that was derived from the hypothesis may bring it back in.
        derived = [used for used in others if probe.descends(used, dropped)]
        obligations = _under(probe, [used for used in others if used not in derived])
        if _necessity(probe, dropped, obligations).outcome != "not needed":
            evidence = f"It enters only through {some_of(derived)}."
            necessity = replace(necessity, outcome="unknown", evidence=evidence)
        elif not _wholly_certified(probe):
            necessity = replace(necessity, outcome="unknown", evidence=_ONLY_IN_PART)
    return _reported(probe, necessity, obligations, dropped)


def _without_given(probe: Probe, dropped: Expr) -> Haul:
    links = [link for link in probe.links if dropped in link.given]
    obligations = [
        probe.obligation(replace(link, given=tuple(given for given in link.given if given != dropped)))
        for link in links
    ]
    text = to_text(dropped, dict(links[0].variables))
    necessity = _necessity(probe, text, obligations)
    node = probe.argument.nodes[probe.node.id]
    # The node's own `given` come first in each link, and also serve whatever its claims leave out.
    if necessity.outcome == "not needed" and dropped in links[0].given[: len(node.given)]:
        has_lines = any(probe.argument.nodes[used].part_of == node.id for used in node.uses)
        if has_lines or not _wholly_certified(probe):
            necessity = replace(necessity, outcome="unknown", evidence=_ONLY_IN_PART)
    return _reported(probe, necessity, obligations, f"`{text}`")


def _without_citation(probe: Probe, dropped: str) -> Haul:
    """Hypotheses that came only through the dropped citation go with it."""
    cited = [used for used in probe.node.uses if used != dropped]
    kept = [
        premise
        for premise in probe.argument.premises(probe.node.id)
        if premise in cited or (premise != dropped and any(probe.descends(used, premise) for used in cited))
    ]
    obligations = _under(probe, kept)
    if _necessity(probe, dropped, obligations).outcome != "not needed":
        return Haul()
    message = f"It cites {dropped}, but is certified without it, if its other citations are kept."
    command = probe.check_command(*obligations)
    return Haul(findings=[AuditFinding("unused-citation", probe.node.id, dropped, message, command)])
