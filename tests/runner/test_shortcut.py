"""A step that inherits many hypotheses is first tried without them, and that changes no verdict."""

import pytest

import proofkit
from proofkit import Document, hypothesis, step
from proofkit.model.verdict import Verdict
from proofkit.runner.advice import advice_for
from proofkit.runner.checker import MANY_INHERITED
from proofkit.runner.shortcut import certified_from
from proofkit.trusted.premises import Argument

LAST = MANY_INHERITED + 2


def chain(claim, first="x1 <= x0 + 1"):
    """Each hypothesis cites the one before, so the step inherits all but the one that it cites.

    The step's `given` keeps it from the common point.
    """
    nodes = [hypothesis("h1", "", first)]
    nodes += [
        hypothesis(f"h{k}", "", f"x{k} <= x{k - 1} + 1", uses=[f"h{k - 1}"]) for k in range(2, LAST + 1)
    ]
    variables = {f"x{k}": "real" for k in range(LAST + 1)}
    return Document("", [*nodes, step("s", "", claim, uses=[f"h{LAST}"], given="x0 > 0")], variables)


NEAR, FAR = f"x{LAST} < x{LAST - 1} + 2", f"x{LAST} <= x{LAST - 2} + 2"


@pytest.mark.parametrize(("claim", "found"), [(NEAR, True), (FAR, False)])
def test_only_the_cited_premises_are_used(claim, found):
    argument = Argument(chain(claim))
    obligation = argument.obligation("s", argument.links["s"].claims[0])
    result = certified_from(obligation.claim, [0, LAST], 5, 0, advice_for(argument, obligation))
    assert (result is not None and result.verdict is Verdict.CERTIFIED) == found


@pytest.mark.parametrize(("claim", "needs"), [(NEAR, [LAST]), (FAR, [LAST - 1, LAST])])
def test_the_certificate_names_what_the_step_needs(claim, needs, tmp_path):
    [result] = proofkit.verify(chain(claim), out=tmp_path, jobs=1)["s"].claims
    assert list(result.needs) == [f"h{k}" for k in needs]
    assert proofkit.recheck(tmp_path / "certificate.json")["s"].verdict == "certified"


def test_an_inherited_contradiction_still_costs_the_verdict():
    assert proofkit.verify(chain(NEAR, first="x1**2 + x0**2 < 0"), jobs=1)["s"].verdict == "undecided"
