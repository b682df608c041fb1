import pytest

import proofkit

PREAMBLE = r"\newtheorem{lemma}{Lemma}\newtheorem{assumption}{Assumption}\def\E{\mathbb{E}}"


@pytest.fixture
def write(tmp_path):
    def write_paper(text):
        (tmp_path / "paper.tex").write_text(PREAMBLE + text, encoding="utf-8")
        return tmp_path / "paper.tex"

    return write_paper


@pytest.fixture
def last_step(write):
    """The last step of a paper. Text with no proof of its own is put in one."""

    def review(text):
        whole = text if r"\begin{proof}" in text else rf"\begin{{proof}}{text}\end{{proof}}"
        found = proofkit.review(write(whole), jobs=1)
        assert not found.warnings
        return found.steps[-1]

    return review
