"""Which symbols are numbers, vectors or matrices."""

import pytest

from proofkit.reader.phrasing import Choices


@pytest.mark.parametrize(
    ("before", "latex", "expected"),
    [
        ("", r"\|x - \eta g\| \le L", {"x": "vector", r"\eta": "scalar", "g": "vector", "L": "scalar"}),
        ("", r"x^\top A y \le c", {"x": "vector", "A": "matrix", "y": "vector", "c": "scalar"}),
        ("", "AB = BA", {"A": "matrix", "B": "matrix"}),
        (r"$A \le B$", "AB = BA", {"A": "scalar", "B": "scalar"}),
        (r"Let $U \in \mathbb{R}^d$.", r"\|U\| \le 1", {"U": "vector"}),
        ("Take a matrix $m$.", "m m = m", {"m": "matrix"}),
        (r"Let $w \in \mathbb{R}^d$.", r"1/w \le 1", {"w": "scalar"}),
    ],
)
def test_structure_comes_first_and_then_the_paper(paper, before, latex, expected):
    found = paper(rf"{before} \[ {latex} \]")
    link = found.links[-1]
    _, shapes = found.typed(found.term(link), link.sentence, Choices())
    assert {name: shape for (name, _), shape in shapes.items()} == expected
