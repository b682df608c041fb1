"""One point that shows the premises of many steps to have a model, so that none needs a point of its own.

A step late in a long argument inherits every hypothesis above it. Its proof may use any few of its premises,
but all of them together must still have a model. The common point gives a value to every shared variable, and
meets the claims of the nodes that it lists. It serves each step whose premises are all among those nodes.
"""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable, Mapping
from itertools import chain

from proofkit.language import Claim, Domain
from proofkit.model.links import Link
from proofkit.trusted.premises import FALSE, Argument, Premise, is_inhabited


class CommonPremises:
    """What a common point must meet, and which steps it then serves."""

    def __init__(self, argument: Argument, nodes: Iterable[str]) -> None:
        self._argument = argument
        self._met = {node: list(argument.exports[node]) for node in nodes}
        self._mask = sum(1 << argument.position[node] for node in self._met)

    @property
    def premises(self) -> Claim:
        return premises_together(self._argument.shared, chain.from_iterable(self._met.values()))

    def serves(self, node_id: str, link: Link) -> bool:
        argument = self._argument
        return (
            not argument.inherited(node_id).mask & ~self._mask
            and all(self._met.get(used) == argument.exports[used] for used in argument.nodes[node_id].uses)
            and asks_nothing_more(argument, link)
        )


def premises_together(shared: Mapping[str, Domain], premises: Iterable[Premise]) -> Claim:
    """For `confirm_point`. Closed premises are left out, since no point can meet or miss them."""
    relations = dict.fromkeys(premise.relation for premise in premises if premise.names)
    return Claim(FALSE, tuple(shared.items()), tuple(relations))


def asks_nothing_more(argument: Argument, link: Link) -> bool:
    """Whether each point of the shared variables extends to one that meets the link's own conditions."""
    local = dict(link.variables)
    if link.given or any(name in argument.shared for name in local):
        return False
    return all(is_inhabited(domain, ChainMap(local, argument.shared)) for domain in local.values())
