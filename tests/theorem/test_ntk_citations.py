"""What `recheck` says of the shipped certificate, once a citation is cut from it."""

from dataclasses import replace

import msgspec
import pytest

import proofkit
import theorem
from proofkit.model.links import Link
from proofkit.model.results import ClaimResult
from proofkit.trusted.certificate import checked, decode, document_of
from proofkit.trusted.premises import Argument
from tests.thorough import sampled

CUTS = [("2.1", "F4"), ("3.1", "2.1"), ("3.1", "2.2"), ("4.1", "F6"), ("4.1", "3.1")]


def cut(step, cited):
    certificate = decode(theorem.load("ntk-limit").certificate.read_bytes())
    next(node for node in certificate.nodes if node.id == step).uses.remove(cited)
    return certificate


def relisted(certificate, step):
    """Each claim of the step lists the premises that are left, so that only its proof can be at fault."""
    argument = Argument(document_of(certificate))
    node, links = next(node for node in certificate.nodes if node.id == step), argument.links[step]
    for part, entries in zip((node, *node.notes), (links.claims, *links.notes), strict=True):
        for place, (claim, link) in enumerate(zip(part.claims, entries, strict=True)):
            if isinstance(link, Link):
                obligation = argument.obligation(step, link)
                obligation = obligation.without(dict(obligation.claim.variables).keys() - claim.variables)
                result = obligation.described(ClaimResult("", claim.verdict))
                listed = checked(replace(result, axioms=claim.axioms, needs=obligation.needs(None)))
                listed.evidence = {key: value for key, value in claim.evidence.items() if key != "from"}
                part.claims[place] = listed
    return certificate


def faults(certificate, folder):
    path = folder / "certificate.json"
    path.write_bytes(msgspec.json.encode(certificate))
    return proofkit.recheck(path).rejected


@pytest.mark.parametrize("edge", sampled(CUTS, len(CUTS)), ids="-".join)
def test_a_cut_citation_is_missed_among_the_premises(edge, tmp_path):
    found = faults(cut(*edge), tmp_path)
    assert found and all(fault.startswith(f"node {edge[0]}, ") for fault in found)
    assert all("where the document and its graph give" in fault for fault in found)


@pytest.mark.thorough
@pytest.mark.parametrize(("step", "cited"), CUTS)
def test_the_proof_itself_fails_without_it(step, cited, tmp_path):
    found = faults(relisted(cut(step, cited), step), tmp_path)
    assert found and all(fault.startswith(f"node {step}, ") for fault in found)
    # Without 2.1, no premise of 3.1 mentions beta, so the missing fact cannot even be read.
    assert all("is not a fact here" in fault or "`beta` is not declared" in fault for fault in found)


@pytest.mark.thorough
def test_a_citation_that_the_proof_does_not_use_can_be_cut(tmp_path):
    assert not faults(relisted(cut("4.1", "F7"), "4.1"), tmp_path)
