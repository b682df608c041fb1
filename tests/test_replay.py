"""Several workers share the replay of a certificate, and find what one would."""

import json

import pytest

from proofkit import Document, hypothesis, recheck, replay, step, verify
from proofkit.trusted.certificate import decode

STEPS = [step(f"s{k}", "", f"x**{k + 1} <= x**{k}", uses=f"s{k - 1}" if k > 1 else "H") for k in range(1, 5)]
DOCUMENT = Document("Powers", [hypothesis("H", "", "0 <= x <= 1"), *STEPS], {"x": "real"})


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    verify(DOCUMENT, out=folder)
    return (folder / "certificate.json").read_text()


def alone_and_shared(path, monkeypatch):
    alone = recheck(path)
    monkeypatch.setattr(replay, "BYTES_PER_WORKER", 1)
    monkeypatch.setattr(replay, "LEAST_SHARE_OF_PROOFS", 0)
    monkeypatch.setattr(replay, "usable_cores", lambda: 3)
    return [(found.rejected, [node.verdict for node in found.results]) for found in (alone, recheck(path))]


def test_several_workers_accept_what_one_does(text, tmp_path, monkeypatch):
    (tmp_path / "sound.json").write_text(text)
    alone, shared = alone_and_shared(tmp_path / "sound.json", monkeypatch)
    assert alone == shared == ([], ["cited", *["certified"] * 4])


@pytest.mark.parametrize(("lemmas", "workers"), [(0, 1), (200, 3)])
def test_a_certificate_is_shared_out_only_if_much_of_it_is_proof(text, lemmas, workers, monkeypatch):
    monkeypatch.setattr(replay, "BYTES_PER_WORKER", 1)
    monkeypatch.setattr(replay, "usable_cores", lambda: 3)
    certificate = decode(with_lemmas(text, *(lemma(f"true_{k}", f"0 <= {k}") for k in range(lemmas))))
    assert replay._useful_workers(certificate, 10_000) == workers


@pytest.mark.parametrize("position", range(1, 5))
def test_a_broken_proof_is_found_whichever_worker_has_it(text, position, tmp_path, monkeypatch):
    data = json.loads(text)
    data["nodes"][position]["claims"][0]["evidence"]["proof"].append({"rule": "evident"})
    (tmp_path / "broken.json").write_text(json.dumps(data))
    alone, shared = alone_and_shared(tmp_path / "broken.json", monkeypatch)
    assert alone == shared
    assert f"node s{position}" in shared[0][0]


def with_lemmas(text, *lemmas):
    """The last two proofs open with these lemmas, which they do not use."""
    data = json.loads(text)
    for node in data["nodes"][-2:]:
        node["claims"][0]["evidence"]["proof"][:0] = lemmas
    return json.dumps(data)


def lemma(name, claim, *steps):
    proof = [*steps, {"rule": "evident"}]
    return {"rule": "lemma", "name": name, "variables": [], "given": [], "claim": claim, "proof": proof}


def using(name):
    return {"rule": "theorem", "name": name, "at": {}}


def test_a_lemma_may_rest_on_one_that_another_worker_replays(text, tmp_path, monkeypatch):
    path = tmp_path / "sound.json"
    path.write_text(with_lemmas(text, lemma("first", "1 < 2"), lemma("second", "1 < 3", using("first"))))
    alone, shared = alone_and_shared(path, monkeypatch)
    assert alone == shared == ([], ["cited", *["certified"] * 4])


@pytest.mark.parametrize(
    "lemmas",
    [
        *([*(lemma(f"true_{k}", f"0 <= {k}") for k in range(n)), lemma("false", "1 < 0")] for n in range(3)),
        [lemma("circular", "1 < 0", using("circular"))],
        [lemma("first", "1 < 0", using("second")), lemma("second", "1 < 0", using("first"))],
        [lemma("twice", "1 < 2"), lemma("twice", "1 < 2")],
    ],
)
def test_a_broken_lemma_is_found_in_each_proof_that_holds_it(text, lemmas, tmp_path, monkeypatch):
    (tmp_path / "broken.json").write_text(with_lemmas(text, *lemmas))
    alone, shared = alone_and_shared(tmp_path / "broken.json", monkeypatch)
    assert alone == shared
    assert shared[1][-2:] == ["error", "error"]
