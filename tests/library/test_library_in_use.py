"""The library as a user meets it: listed, cited, extended and shipped."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import proofkit
from proofkit.cli import commands
from proofkit.library import catalogue
from proofkit.library.entries import FOLDER
from proofkit.search.budget import Budget
from proofkit.search.prove import prove
from proofkit.trusted.axioms import AXIOMS
from tests.soundness.claims import written

VECTORS = "d: int [1, oo); " + "; ".join(f"{name}: vector(d)" for name in "abcfgh")
SEQUENCES = "n: int [1, oo); d: int [1, oo); v: seq(1, n, vector(d)); w: seq(1, n, vector(d))"
SAMPLE = "n: int [1, oo); X: iid(n, [0, 1]); t: (0, oo)"
NEW_LEMMA = """
[[node]]
id = "gamma_below_stirling"
kind = "fact"
text = "A bound on the gamma function."
for = { u = "[1, oo)" }
claim = "log(gamma(u + 1)) <= (u + 1/2)*log(u) - u + log(2*pi)/2 + 1/12"
triggers = "gamma(u + 1)"
outline = { use = "lib:stirling", at = { u = "u" } }
"""


def listed(*words):
    return json.loads(CliRunner().invoke(commands, ["library", *words, "--json"]).stdout)


def test_the_command_lists_every_axiom_and_finds_words_in_any_spelling():
    assert {entry["name"] for entry in listed() if entry["kind"] == "axiom"} == set(AXIOMS)
    assert "holder" in [entry["name"] for entry in listed("HOLDER", "sums")]
    assert "cauchy_schwarz" in [entry["name"] for entry in listed("Cauchy-Schwarz")]
    assert listed("Riemann", "hypothesis") == []


@pytest.mark.parametrize(
    "line",
    [
        f"norm(a + b + c + f + g) <= norm(a) + norm(b) + norm(c) + norm(f) + norm(g) | {VECTORS}",
        f"norm(a - h) <= norm(b - a) + norm(f - g) + norm(b - c) + norm(c - f) + norm(g - h) | {VECTORS}",
        f"norm(a + 2*b - c + f) >= norm(a) - 2*norm(b) - norm(c) - norm(f) | {VECTORS}",
        f"norm(Sum(v[i], (i, 1, n)))**2 <= n*Sum(norm(v[i])**2, (i, 1, n)) | {SEQUENCES}",
        "Sum(dot(v[i], w[i]), (i, 1, n))**2 <= Sum(norm(v[i])**2, (i, 1, n))*Sum(norm(w[i])**2, (i, 1, n))"
        f" | {SEQUENCES}",
        f"Prob(Abs(Sum(X[i], (i, 1, n))/n - Expect(X[1])) >= t) <= 2*exp(-2*n*t**2) | {SAMPLE}",
        f"Prob(Sum(X[i], (i, 1, n)) <= n*Expect(X[1]) - t) <= exp(-2*t**2/n) | {SAMPLE}",
        f"Prob(Sum(X[i] - Expect(X[i]), (i, 1, n)) >= t) <= exp(-2*t**2/n) | {SAMPLE}",
    ],
    ids=lambda line: line.partition(" | ")[0],
)
def test_what_papers_cite_is_found_as_they_write_it(line):
    assert prove(written(line).parsed(), Budget(1))


def test_a_citation_is_no_edge_and_a_wrong_name_is_refused():
    def citing(name):
        node = proofkit.fact("a", "", "floor(x) <= x", variables={"x": "real"}, uses=[name])
        return proofkit.verify(proofkit.Document("", [node]), jobs=1)["a"]

    node = citing("lib:floor")
    assert (node.verdict, list(node.uses), node.claims[0].axioms) == ("certified", [], ["floor"])
    with pytest.raises(proofkit.InputError, match="did you mean lib:floor"):
        citing("lib:flor")


def test_a_new_lemma_needs_no_python_and_its_certificate_needs_no_library(tmp_path):
    shutil.copytree(Path(proofkit.__file__).parent, tmp_path / "proofkit")
    library = tmp_path / "proofkit" / "library"
    for path in sorted(library.glob("*.toml"))[1:]:  # so that fewer proofs are replayed
        path.unlink()
    (library / "z-mine.toml").write_text(NEW_LEMMA, encoding="utf-8")

    def run(*arguments):
        command, env = (
            [sys.executable, "-m", "proofkit", *arguments],
            {**os.environ, "PYTHONPATH": str(tmp_path)},
        )
        return subprocess.run(
            command, cwd=tmp_path, env=env, capture_output=True, text=True, check=True
        ).stdout

    assert "1 of them anew" in run("library", "--prove")
    claim = "log(gamma(n + 1)) + n <= (n + 1/2)*log(n) + log(2*pi)/2 + 1/12"
    answer = json.loads(run("check", claim, "--for", "n in int [1, oo)", "--json", "--out", "out"))
    assert (answer["verdict"], answer["lemmas"]) == ("certified", ["gamma_below_stirling"])
    assert "gamma_below_stirling" not in catalogue()
    assert proofkit.recheck(tmp_path / "out" / "certificate.json").accepted


def test_a_file_of_the_library_is_an_ordinary_document():
    results = proofkit.verify(FOLDER / "01-numbers.toml", only="cosine", jobs=1)
    assert results["cosine"].verdict == "certified"
