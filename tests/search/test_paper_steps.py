"""Steps of the kinds that papers take. Each is a line, and a part of it with the slip that replaces it."""

import pytest

from proofkit.search.budget import Budget
from proofkit.search.prove import prove
from tests.search.paper_steps import (
    estimates,
    events,
    integrals,
    matrices,
    premises_inside_terms,
    reordered_sums,
    sampled_indices_and_optima,
    series_and_arrays,
    sums_in_pieces,
)
from tests.soundness.claims import written

TOPICS = (
    *(estimates, events, integrals, matrices, premises_inside_terms),
    *(reordered_sums, sampled_indices_and_optima, series_and_arrays, sums_in_pieces),
)
STEPS = [pytest.param(*step, id=name) for topic in TOPICS for name, step in topic.STEPS.items()]


@pytest.mark.parametrize(("line", "old", "new"), STEPS)
def test_the_step_is_proved(line, old, new):
    assert prove(written(line).parsed(), Budget(2))


@pytest.mark.parametrize(("line", "old", "new"), STEPS)
def test_its_slip_has_no_proof(line, old, new):
    assert prove(written(line.replace(old, new, 1)).parsed(), Budget(0.3)) is None
