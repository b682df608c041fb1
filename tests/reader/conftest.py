import pytest

from proofkit.formats.latex.manuscript import read_manuscript
from proofkit.reader.paper import Paper


@pytest.fixture
def paper(tmp_path):
    def read(text):
        (tmp_path / "paper.tex").write_text(text, encoding="utf-8")
        return Paper(read_manuscript(tmp_path / "paper.tex"))

    return read
