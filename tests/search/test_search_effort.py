"""The search is repeatable, stays within its budget, and copes with large claims."""

import dataclasses
import os
import subprocess
import sys
from pathlib import Path

from proofkit.language import parse, parse_claim
from proofkit.search.budget import Budget
from proofkit.search.prove import prove

NAMES = {f"x{k}": "real" for k in range(50)}
SEARCH_SOME = """
import sys
from proofkit.search.budget import Budget
from proofkit.search.prove import prove
from tests.search.textbook import CASES
found = {}
for case in CASES[::4][:: int(sys.argv[1])]:
    budget = Budget(1)
    found[case.text] = prove(case.true(), budget), round(budget.seconds, 3)
print(sorted(found.items()))
"""


def test_proofs_and_costs_depend_neither_on_string_hashes_nor_on_earlier_searches():
    def search(seed, direction):
        command, env = [sys.executable, "-c", SEARCH_SOME, direction], {**os.environ, "PYTHONHASHSEED": seed}
        return subprocess.check_output(command, env=env, cwd=Path(__file__).parents[2])

    assert search("1", "1") == search("2", "-1")


def test_a_budget_that_is_too_small_gives_no_proof():
    claim = parse_claim("cosh(x) <= exp(x**2/2)", {"x": "real"})
    assert prove(claim, Budget(0.001)) is None


def test_a_claim_that_fails_at_sample_points_is_given_up_early():
    budget = Budget(5)
    assert prove(parse_claim("exp(x) + y**2 <= 1 + x*y", {"x": "real", "y": "real"}), budget) is None
    assert budget.seconds > 4.9


def test_a_hundred_linear_premises():
    given = [f"x{k} <= x{k + 1} + 1" for k in range(49)] + [
        f"x{k % 50} + x{k // 2} <= {k}" for k in range(51)
    ]
    assert prove(parse_claim("x0 <= x49 + 49", NAMES, given), Budget(1))
    assert not prove(parse_claim("x0 <= x49 + 48", NAMES, given), Budget(1))


def test_a_long_chain_of_equations():
    given = [f"x{k + 1} == x{k} + 1" for k in range(49)]
    assert prove(parse_claim("x49 == x0 + 49", NAMES, given), Budget(1))


def test_a_thousand_terms():
    total = " + ".join(f"(x - {k})**2" for k in range(1000))
    assert prove(parse_claim(f"{total} >= 1", {"x": "real"}), Budget(2))


def cited(text):
    return parse_claim(f"All({text}, (u, 'real'))").relation


def test_the_right_two_of_thirty_cited_facts():
    facts = tuple(cited(f"exp({k}*u) >= 1 + {k}*u") for k in range(1, 31))
    claim = parse_claim("exp(7*x) + exp(29*y) >= 2 + 7*x + 29*y", {"x": "real", "y": "real"})
    proof = prove(dataclasses.replace(claim, facts=facts), Budget(1))
    assert not any(step["rule"] == "theorem" for step in proof)


def test_a_hint_names_a_point_that_the_search_would_not_guess():
    variables = {"p": "real", "t": "real"}
    claim = parse_claim("p <= 0", variables, ["All(p <= sin(u - 3*t - 7), (u, 'real'))"])
    assert prove(claim, Budget(0.3)) is None
    assert prove(dataclasses.replace(claim, hints=(("u", parse("3*t + 7", variables)),)), Budget(0.3))


def test_a_fact_whose_terms_are_all_negative_does_not_crash_the_search():
    variables = {"a": "real", "b": "real", "c": "(0, oo)"}
    assert prove(parse_claim("sqrt(c)*a**2 + c*b**2 >= a*b*c**(3/4)", variables, ["a + b*c <= 0"]), Budget(1))
