"""Format 1 kept the order of a node's variables in the order of JSON keys, which a tool may have changed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, permutations
from typing import cast

from proofkit.language import Bind, Expr, InputError, parse_relation
from proofkit.language.tokens import normal_name
from proofkit.language.tree import walk
from proofkit.model.links import Link
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.certificate import Certificate, ClaimRecord, NodeRecord, StatementRecord, document_of
from proofkit.trusted.premises import Argument

_MOST_ORDERS = 720


def restored(certificate: Certificate) -> Certificate:
    """Give each cited node the order in which the claims that cite it quantify over its variables."""
    cited = {used for node in certificate.nodes for used in node.uses}
    doubtful = [
        (node, owner)
        for node in certificate.nodes
        for owner in _owners(node)
        if node.id in cited and len(owner.variables) > 1
    ]
    if not doubtful:
        return certificate
    argument = Argument(document_of(certificate))
    quoted = {fact for node in certificate.nodes for claim in _claims(node) for fact in _quoted(claim)}
    for node, owner in doubtful:
        if (order := _quoted_order(argument, node, owner, quoted)) is not None:
            owner.order = order
    return certificate


def _owners(node: NodeRecord) -> list[NodeRecord | StatementRecord]:
    return [node, *node.states]


def _claims(node: NodeRecord) -> list[ClaimRecord]:
    return [claim for part in (node, node.printed, *node.notes) if part for claim in part.claims]


def _quoted(claim: ClaimRecord) -> Iterator[Expr]:
    """The general statements that a claim is given, or that its proof uses."""
    proof = claim.evidence.get("proof")
    facts = [step.get("fact") for step in proof if isinstance(step, dict)] if isinstance(proof, list) else []
    for text in (*claim.given, *facts):
        with suppress(InputError):
            if isinstance(text, str) and text.startswith("All(All("):
                yield canonical(parse_relation(text, claim.variables))


def _quoted_order(
    argument: Argument, node: NodeRecord, owner: NodeRecord | StatementRecord, quoted: set[Expr]
) -> list[str] | None:
    names = {normal_name(name.strip()): name for name in owner.variables}
    links = (link for link in argument.links[node.id].claims if isinstance(link, Link))
    premises = (
        premise.relation
        for link, premise in zip(links, argument.exports[node.id], strict=True)
        if owner is node or link.declared == names.keys()
    )
    # The premise with the most variables says most about their order.
    for body in sorted(premises, key=lambda premise: -sum(isinstance(part, Bind) for part in walk(premise))):
        binders: list[Bind] = []
        while isinstance(body, Bind):
            binders, body = [*binders, body], body.body
        own = [k for k, binder in enumerate(binders) if binder.names[0] in names]
        for order in islice(permutations(own), _MOST_ORDERS) if own[1:] else ():
            moved, statement = dict(zip(own, order, strict=True)), cast(Expr, body)
            for k in reversed(range(len(binders))):
                statement = replace(binders[moved.get(k, k)], body=statement)
            if canonical(statement) in quoted:
                found = iter([names[binders[k].names[0]] for k in order])
                listed = {names[binders[k].names[0]] for k in order}
                return [next(found) if name in listed else name for name in owner.variables]
    return None
