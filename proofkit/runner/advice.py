"""What a document tells the search about one claim: its outline, its lemmas, and where premises come from."""

from __future__ import annotations

import difflib

from proofkit.language import Bind, InputError, tree
from proofkit.model.advice import Advice, Source
from proofkit.model.document import LIBRARY
from proofkit.model.links import Link, located
from proofkit.model.outline import HYPOTHESIS, OWN, Have, Use, moves_of
from proofkit.trusted.premises import Argument, Obligation


def advice_for(argument: Argument, obligation: Obligation) -> Advice:
    sources = (Source(node, argument.links[node].triggers if node else ()) for node in obligation.sources)
    return Advice(obligation.link.outline, tuple(argument.nodes[obligation.node].lemmas), tuple(sources))


def require_citations(argument: Argument) -> None:
    """Refuse a lemma that the library lacks, and an outline that uses what its node does not cite."""
    for node in argument.nodes.values():
        links = argument.links[node.id]
        entries = (*links.claims, links.printed, *(entry for note in links.notes for entry in note))
        moves = [move for link in entries if isinstance(link, Link) for move in moves_of(link.outline)]
        own = {move.name for move in moves if isinstance(move, Have)} | {HYPOTHESIS}
        uses = {move for move in moves if isinstance(move, Use) and move.source not in own}
        with located(f"node {node.id}" * bool(node.id) + f" ({node.place})" * bool(node.place)):
            for name in node.lemmas:
                _variables_of(name)
            for use in sorted(uses, key=lambda use: use.source):
                _require_use(argument, node.id, use)


def _require_use(argument: Argument, node_id: str, use: Use) -> None:
    if argument.may_assume(node_id, use.source):
        binders = (part for export in argument.exports[use.source] for part in tree.walk(export.relation))
        names = [
            name for part in binders if isinstance(part, Bind) and part.op == "All" for name in part.names
        ]
    elif use.source.startswith(LIBRARY):
        names = _variables_of(use.source.removeprefix(LIBRARY))
    elif use.source == OWN:
        return
    elif use.source in argument.nodes:
        raise InputError(f"the outline uses {use.source}: add that to `uses`")
    else:
        close = difflib.get_close_matches(use.source, argument.premises(node_id), 1)
        advice = f"did you mean {close[0]}?" if close else f"a lemma is written {LIBRARY}NAME"
        raise InputError(f"the outline uses {use.source}, which is not a node; {advice}")
    for name, _ in use.at:
        if name not in names:
            raise InputError(
                f"{use.source} has no variable {name}; it has {', '.join(dict.fromkeys(names)) or 'none'}"
            )


def _variables_of(name: str) -> list[str]:
    from proofkit.library import entry_named  # most documents cite nothing from it

    return list(entry_named(name).variables)
