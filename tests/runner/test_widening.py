"""Which counterexamples are worth a second search for a wider gap."""

import pytest

from proofkit.language import parse_claim
from proofkit.runner import widening
from proofkit.search.settle import settle


@pytest.mark.parametrize(
    ("text", "searches"),
    [
        ("x**2 + 41**2*y**2 >= 83*x*y", False),
        ("x**2 + y**2 > 2*x*y", True),
        ("sin(x)*y**2 <= 0.999*y**2", True),
    ],
)
def test_short_exact_sides_that_differ_need_no_wider_gap(text, searches, monkeypatch):
    claim, started, hunter = parse_claim(text, {"x": "real", "y": "real"}), [], widening.Hunter
    monkeypatch.setattr(widening, "Hunter", lambda *given: started.append(given) or hunter(*given))
    *_, result = settle(claim, 2)
    assert widening.widened(claim, result, 0.5, 0).verdict == "refuted"
    assert bool(started) == searches
