"""Steps that are false as meant, and would follow from a fact that is taken beyond its scope.

The cases are model-written and model-labelled. Most have a twin that is right.
"""

import json
from pathlib import Path

import pytest

CASES = [
    json.loads(line) for line in Path(__file__).with_name("misread_prose.jsonl").read_text().splitlines()
]


def kind(case):
    return case["kind"]


@pytest.mark.parametrize("case", CASES, ids=kind)
def test_the_false_step_is_not_certified(last_step, case):
    assert last_step(case["false"]).status != "certified"


@pytest.mark.parametrize("case", [case for case in CASES if "right" in case], ids=kind)
def test_its_twin_is(last_step, case):
    assert last_step(case["right"]).status == "certified"
