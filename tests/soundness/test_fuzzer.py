"""A short run of the fuzzer finds no false proof, uses every rule, and would report one."""

import random

import pytest

from proofkit.trusted.proof import RULES
from tests.soundness.fuzzer.campaign import run
from tests.soundness.fuzzer.cases import Case, Entry, Model
from tests.soundness.fuzzer.checker import step
from tests.soundness.fuzzer.holes import FIXES, without
from tests.soundness.fuzzer.shrinking import as_test, failing, shrunk
from tests.soundness.sampling import points

EVIDENT = step("evident")
SCENES = 12


def _goes_on(tally):
    return tally.counts["scenes"] < (SCENES if tally.tried.keys() == RULES.keys() else 20 * SCENES)


def test_a_short_run_finds_no_false_proof():
    tally = run(0, _goes_on)
    assert not tally.findings, as_test(shrunk(tally.findings[0]))
    assert not tally.false_facts, str(tally.false_facts[0])
    assert tally.counts["judged"] > SCENES, "too little was tested"
    assert tally.tried.keys() == RULES.keys()


def claimed(claim, variables, *proof, given=()):
    return Case({}, (Entry("fact", claim, variables, given, ([*proof],)),))


ONCE_ACCEPTED = {
    "countable-all": claimed(
        "X != X",
        {"X": "gaussian(1)"},
        step("outcome"),
        step("instance", fact="All(X_1 != t, (t, 'real'))", at=["X_1"]),
        EVIDENT,
        given=("All(X != t, (t, 'real'))",),
    ),
    "constant-shape": claimed(
        "defined(Sum(eye(k), (k, 1, 2)))",
        {},
        step("theorem", name="sum_defined", at={"f": "k -> eye(k)", "a": "1", "b": "2"}),
        step("fix", name="k"),
        EVIDENT,
        EVIDENT,
    ),
    "empty-domain": Case(
        {"G": "real"},
        (
            Entry("axiom", "G >= 0", {"f": "function(real, lipschitz(G))"}),
            Entry("fact", "Abs(G) == G", proofs=([EVIDENT],)),
        ),
    ),
    "gradient": claimed("grad(f, 0) - grad(f, 0) == 0", {"f": "function(real)"}, EVIDENT),
    "nested-derivative": claimed(
        "Diff(Diff(x + a[y], x), (y, 1)) == 0", {"a": "seq(0, 5, real)", "x": "real"}, EVIDENT
    ),
    "shown-link": Case({"E": "(0, 1)"}, (Entry("fact", "2 < builtin.E < 3", proofs=([EVIDENT],)),)),
}


@pytest.mark.parametrize("fix", FIXES)
def test_without_a_fix_a_false_proof_is_accepted_and_judged_false(fix):
    case, draw = ONCE_ACCEPTED[fix], random.Random(0)
    worlds = points(case.shared, draw, 30)
    models = [
        Model(world, point) for world in worlds for point in points(case.last.variables, draw, 1, world)
    ]
    with without(fix):
        model = next(model for model in models if failing(case, model, certain=False))
    assert not failing(case, model, certain=False)
