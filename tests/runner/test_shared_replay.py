import json

import pytest

from proofkit import Document, hypothesis, recheck, replay, step, verify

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
    monkeypatch.setattr(replay, "usable_cores", lambda: 3)
    return [(found.rejected, [node.verdict for node in found.results]) for found in (alone, recheck(path))]


def test_several_workers_accept_what_one_does(text, tmp_path, monkeypatch):
    (tmp_path / "sound.json").write_text(text)
    alone, shared = alone_and_shared(tmp_path / "sound.json", monkeypatch)
    assert alone == shared == ([], ["cited", *["certified"] * 4])


@pytest.mark.parametrize("position", range(1, 5))
def test_a_broken_proof_is_found_whichever_worker_has_it(text, position, tmp_path, monkeypatch):
    data = json.loads(text)
    data["nodes"][position]["claims"][0]["evidence"]["proof"].append({"rule": "evident"})
    (tmp_path / "broken.json").write_text(json.dumps(data))
    alone, shared = alone_and_shared(tmp_path / "broken.json", monkeypatch)
    assert alone == shared
    assert f"node s{position}" in shared[0][0]
