"""Bringing a certificate of format 1 to the present format. It is not trusted: the result is replayed."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from proofkit.language import InputError
from proofkit.migration import key_order, spelling
from proofkit.migration.outcome_order import reordered
from proofkit.migration.theorems import with_theorems
from proofkit.model.document import ASSUMED_KINDS
from proofkit.model.links import Link
from proofkit.trusted.certificate import VERSION, Certificate, ClaimGroup, ClaimRecord, document_of
from proofkit.trusted.errors import Rejected
from proofkit.trusted.premises import Argument, Obligation
from proofkit.trusted.proof import axioms_of


def upgraded(certificate: Certificate, starting: Callable[[str], object] = lambda place: None) -> Certificate:
    """What cannot be migrated is left as it is, for the checker to reject."""
    if certificate.version == VERSION:
        return certificate
    with suppress(InputError, Rejected):
        certificate = key_order.restored(certificate)
        argument = Argument(document_of(certificate))
        for node in certificate.nodes:
            starting(f"node {node.id}")
            links, cited = argument.links[node.id], () if node.kind in ASSUMED_KINDS else None
            recorded = [
                node.claims,
                (node.printed or ClaimGroup()).claims,
                *(note.claims for note in node.notes),
            ]
            for claims, entries in zip(
                recorded, (links.claims, (links.printed,), *links.notes), strict=False
            ):
                for k, link in enumerate(entries[: len(claims)]):
                    if isinstance(link, Link):
                        obligation = argument.obligation(
                            node.id, link, cited if claims is node.claims else None
                        )
                        with suppress(InputError, Rejected, LookupError, TypeError, AttributeError):
                            claims[k] = _claim(claims[k], argument, obligation)
    return replace(certificate, version=VERSION)


def _claim(recorded: ClaimRecord, argument: Argument, obligation: Obligation) -> ClaimRecord:
    recorded = spelling.respelled(replace(recorded, evidence=with_theorems(recorded.evidence)), obligation)
    if "proof" not in recorded.evidence:
        return recorded
    obligation = obligation.without(dict(obligation.claim.variables).keys() - recorded.variables)
    argument.certified(obligation)
    proof = reordered(obligation.claim, recorded.evidence["proof"])
    # Format 1 lists no axioms and no needs, and a list that is there anyway must be right.
    axioms, needs = recorded.axioms or axioms_of(proof), recorded.needs or obligation.needs(None)
    return replace(recorded, evidence=recorded.evidence | {"proof": proof}, axioms=axioms, needs=needs)
