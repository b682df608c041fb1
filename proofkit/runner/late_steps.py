"""Steps that inherit many hypotheses: each is proved from a few, and one point meets the premises of all.

With all its premises and a point of its own, each step of a long chain would cost as much as those before it.
A step that is not certified here is settled in the ordinary way.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace

from proofkit.language.tree import free_names
from proofkit.model.ancestors import Ancestors
from proofkit.model.document import ASSUMED_KINDS, Node
from proofkit.model.links import Link
from proofkit.model.outline import Use, moves_of
from proofkit.model.results import ClaimResult, CommonPoint
from proofkit.runner import tasks
from proofkit.runner.advice import advice_for
from proofkit.runner.checker import MANY_INHERITED, Checker, examples_of
from proofkit.trusted.common_point import CommonPremises, asks_nothing_more
from proofkit.trusted.premises import Argument, Obligation
from proofkit.workers.processes import TaskEnd

_NEAREST = 3  # inherited hypotheses on a step's variables that it is given, from each end of the argument
_SECONDS_A_NODE = 0.1  # for the clock that stops the search for the point


class LateSteps:
    """Making one finds the point, and hands out the proofs."""

    def __init__(self, checker: Checker, argument: Argument, nodes: Sequence[Node]) -> None:
        self._checker, self._argument = checker, argument
        self._proofs: dict[tuple[str, Link], tuple[Obligation, Future[TaskEnd]]] = {}
        late = [(node.id, link) for node in nodes for link in self._late_links(node)]
        self.point = self._find_point([node_id for node_id, _ in late]) if late else None
        if self.point is None:
            return
        common, about = CommonPremises(argument, self.point.meets), _hypotheses_by_variable(argument)
        for node_id, link in late:
            if common.serves(node_id, link):
                obligation = argument.obligation(node_id, link, self._nearby(node_id, link, about))
                self._proofs[node_id, link] = obligation, self._prove(obligation)

    def has(self, node_id: str, link: Link) -> bool:
        return (node_id, link) in self._proofs

    def result(self, node_id: str, link: Link) -> ClaimResult | None:
        """Waits for the proof. None unless the link is certified in this way."""
        if not self.has(node_id, link):
            return None
        obligation, future = self._proofs[node_id, link]
        if (found := future.result().value) is None:
            return None
        return obligation.described(replace(found, needs=obligation.needs(found.certificate.get("from"))))

    def _late_links(self, node: Node) -> list[Link]:
        argument = self._argument
        inherited = argument.inherited(node.id)
        cited = sum(argument.nodes[used].kind == "hypothesis" for used in node.uses)
        if node.kind in ASSUMED_KINDS or len(inherited) - cited < MANY_INHERITED:
            return []
        return [
            link
            for link in argument.links[node.id].claims
            if isinstance(link, Link)
            and asks_nothing_more(argument, link)
            and not examples_of(argument).covering(argument.obligation(node.id, link, node.uses))
        ]

    def _find_point(self, late: Sequence[str]) -> CommonPoint | None:
        argument, checker, mask = self._argument, self._checker, 0
        for node_id in late:
            mask |= argument.inherited(node_id).mask
            mask |= sum(1 << argument.position[used] for used in argument.nodes[node_id].uses)
        wanted = list(Ancestors(argument.ids, mask))
        false = checker.false_assumptions(argument, wanted)
        stated = {node: argument.exports[node] for node in wanted if node not in false}
        assumed = [node for node in stated if argument.nodes[node].kind in ASSUMED_KINDS]
        future = checker.executor.submit(
            tasks.find_common_point,
            *(argument.shared, stated, assumed, checker.seconds, checker.seed),
            limit=checker.limit(checker.seconds) + _SECONDS_A_NODE * len(wanted),
            pure=True,
        )
        return future.result().value

    def _nearby(self, node_id: str, link: Link, about: dict[str, int]) -> list[str]:
        """The nodes that the step or its outline cites, and a few inherited hypotheses on its variables."""
        argument, mask = self._argument, 0
        uses, inherited = argument.nodes[node_id].uses, argument.inherited(node_id)
        names = free_names(link.relation).union(*(p.names for used in uses for p in argument.exports[used]))
        for name in names:
            mask |= about.get(name, 0)
        related = Ancestors(argument.ids, inherited.mask & mask)
        outlined = (move.source for move in moves_of(link.outline) if isinstance(move, Use))
        chosen = {*uses, *related[:_NEAREST], *related[-_NEAREST:]}
        chosen.update(source for source in outlined if argument.may_assume(node_id, source))
        return sorted(chosen, key=argument.position.__getitem__)

    def _prove(self, obligation: Obligation) -> Future[TaskEnd]:
        checker, advice = self._checker, advice_for(self._argument, obligation)
        return checker.executor.submit(
            tasks.prove_late_step,
            *(obligation.claim, checker.seconds, advice, checker.stored.evidence(obligation)),
            limit=checker.limit(checker.seconds),
            pure=True,
        )


def _hypotheses_by_variable(argument: Argument) -> dict[str, int]:
    """One bit for each hypothesis, under its rarest variable: a step size is in all, and tells of none."""
    hypotheses = [node for node in argument.assumptions if argument.nodes[node].kind == "hypothesis"]
    stated = [(node, p.names) for node in hypotheses for p in argument.exports[node] if p.names]
    mentions = Counter(name for _, names in stated for name in names)
    masks: dict[str, int] = defaultdict(int)
    for node, names in stated:
        masks[min(names, key=lambda name: (mentions[name], name))] |= 1 << argument.position[node]
    return masks
