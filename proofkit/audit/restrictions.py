"""A hypothesis or a definition on shared variables asserts nothing, but something must meet it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from proofkit.audit.probe import Haul, Probe
from proofkit.language.tree import op_of
from proofkit.model.links import Link
from proofkit.model.results import AuditFinding, Results
from proofkit.model.verdict import Verdict
from proofkit.runner import tasks
from proofkit.runner.checker import examples_of
from proofkit.trusted.premises import FALSE, Argument

_NOTHING = Link("0 == 1", FALSE)


def proved_examples(argument: Argument, results: Results) -> list[str]:
    return [
        node.id
        for node in results
        if node.verdict is Verdict.CERTIFIED
        and any(op_of(premise.relation) == "Exists" for premise in argument.exports[node.id])
    ]


def attacks(probe: Probe, examples: Sequence[str]) -> Iterator[Callable[[], Haul]]:
    if probe.node.kind in ("hypothesis", "definition"):
        claims = enumerate(probe.argument.links[probe.node.id].claims)
        shared = [
            k for k, link in claims if isinstance(link, Link) and probe.obligation(link.bare, ()).shared
        ]
        if shared:
            yield partial(_meet, probe, shared, examples)


def _meet(probe: Probe, positions: Sequence[int], examples: Sequence[str]) -> Haul:
    def remark(text: str) -> Haul:
        return Haul(remarks=dict.fromkeys(positions, text))

    for example in examples:
        beside = probe.obligation(_NOTHING, [example, probe.node.id])
        if examples_of(probe.argument).covering(beside) == example:
            return remark(f"it can be met, as the certified node {example} proves")
    alone, checker = probe.obligation(_NOTHING, [probe.node.id]), probe.run.checker
    for group in alone.aside:
        # A counterexample to what is always false is a point that meets the premises.
        if probe.settle(replace(alone, claim=group, aside=()), share=1).verdict is Verdict.REFUTED:
            continue
        limit = checker.limit(checker.seconds)
        if (
            checker.executor.submit(tasks.contradict, group, checker.seconds, limit=limit, pure=True)
            .result()
            .value
        ):
            message = "It is assumed, but is false at every point, so anything would follow from it."
            return Haul(
                findings=[AuditFinding("false-assumption", probe.node.id, None, message, probe.command())]
            )
        return remark("the audit found no point that meets it")
    return remark("the audit found an exact point that meets it")
