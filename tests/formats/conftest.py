import pytest

from proofkit.formats.latex.paper import read_paper

PREAMBLE = r"""\documentclass{article}
\newtheorem{lemma}{Lemma}\newtheorem{claim}{Claim}\newtheorem{rem}{Remark}
"""


@pytest.fixture
def write(tmp_path):
    """Writes a paper whose text starts on line 3, and any other files beside it."""

    def write_paper(text, files=()):
        for name, content in {"paper.tex": PREAMBLE + text, **dict(files)}.items():
            path = tmp_path / "project" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content, encoding="utf-8")
        return tmp_path / "project" / "paper.tex"

    return write_paper


@pytest.fixture
def read(write):
    return lambda text, files=(): read_paper(write(text, files))
