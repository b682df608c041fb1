import gzip
import io
import json
import tarfile
import zipfile

import pytest
from click.testing import CliRunner

from proofkit import InputError
from proofkit.cli import commands
from proofkit.formats.latex import sources
from proofkit.formats.latex.manuscript import read_manuscript
from proofkit.formats.latex.paper import read_paper

MAIN = r"\documentclass{article}\begin{document}\input{parts/lemma}\end{document}"
LEMMA = "\n" + r"\begin{lemma}\label{a} $x = x$ \end{lemma}"
FILES = {"src/paper.tex": MAIN, "src/parts/lemma.tex": LEMMA}


def archive(path, files):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as zipped:
            for name, text in files.items():
                zipped.writestr(name, text)
    elif path.suffix == ".gz":
        with tarfile.open(path, "w:gz") as tar:
            for name, text in files.items():
                info = tarfile.TarInfo(name)
                info.size = len(text)
                tar.addfile(info, io.BytesIO(text.encode()))
    else:
        for name, text in files.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_text(text)
    return path


@pytest.mark.parametrize("name", ["source.zip", "source.tar.gz", "folder"])
def test_places_start_from_the_main_file(tmp_path, name):
    (result,) = read_paper(archive(tmp_path / name, FILES)).results
    assert str(result.place) == "parts/lemma.tex:2"


def test_a_single_file_may_be_gzipped(tmp_path):
    (tmp_path / "1234.gz").write_bytes(gzip.compress((r"\documentclass{article}" + LEMMA).encode()))
    assert [result.id for result in read_paper(tmp_path / "1234.gz").results] == ["a"]


@pytest.mark.parametrize("name", ["source.zip", "source.tar.gz"])
def test_an_archive_needs_no_suffix(tmp_path, name):
    download = archive(tmp_path / name, FILES).rename(tmp_path / "2401.01234v1")
    assert [result.id for result in read_paper(download).results] == ["a"]


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("2401.01234v1", b"%PDF-1.5", "not its PDF"),
        ("notes.ipynb", b"{}", "export it as Markdown"),
        ("paper.docx", b"PK\3\4", "export it as Markdown"),
        ("source.tar.xz", b"\xfd7zXZ\0", "unpack it"),
    ],
)
def test_a_form_that_is_not_read_is_named(tmp_path, name, content, advice):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=advice):
        read_paper(tmp_path / name)


@pytest.mark.parametrize("name", ["notes.markdown", "notes.qmd", "notes.Rmd"])
def test_a_per_cent_sign_hides_nothing_in_any_markdown(tmp_path, name):
    (tmp_path / name).write_text("**Lemma 1.** In 5% of cases $x > 0$.")
    for paper in (tmp_path / name, tmp_path):
        assert "x > 0" in read_paper(paper).results[0].text


def test_a_choice_of_main_file_is_said(tmp_path):
    paper = read_paper(archive(tmp_path / "a.zip", {**FILES, "reply.tex": r"\documentclass{letter}"}))
    assert "src/paper.tex is read as the main file, and not reply.tex" in paper.warnings[0]


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({"../paper.tex": MAIN}, "outside the archive"),
        ({"notes.txt": "nothing"}, "holds no .tex file"),
        ({"paper.tex": r"\documentclass{article}\input{../beside}"}, "outside the paper's folder"),
        (dict.fromkeys("abcd", ""), "passes the limit"),
    ],
)
@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz"])
def test_bad_archives_are_refused(tmp_path, monkeypatch, name, files, complaint):
    monkeypatch.setattr(sources, "MAX_FILES", 3)
    with pytest.raises(InputError, match=complaint) as refusal:
        read_paper(archive(tmp_path / name, files))
    assert "proofkit-" not in str(refusal.value)


def test_a_damaged_archive_is_refused(tmp_path):
    (tmp_path / "a.zip").write_bytes(b"PK not really")
    with pytest.raises(InputError, match="cannot unpack"):
        read_paper(tmp_path / "a.zip")


def test_a_link_in_an_archive_is_not_followed(tmp_path):
    (tmp_path / "private.tex").write_text(LEMMA)
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as tar:
        link, main = tarfile.TarInfo("parts/lemma.tex"), tarfile.TarInfo("paper.tex")
        link.type, link.linkname, main.size = tarfile.SYMTYPE, str(tmp_path / "private.tex"), len(MAIN)
        tar.addfile(link)
        tar.addfile(main, io.BytesIO(MAIN.encode()))
    paper = read_paper(tmp_path / "a.tar.gz")
    assert not paper.results and "missing" in paper.warnings[0]


MARKDOWN = """# Notes: 100% {unbalanced

**Lemma 1 (Young).** For $a_1, b$ it costs $5 and $6.

```python
$$ x = 1 $$
```

*Proof.* We have
$$
2ab \\le a^2 + b^2.
$$
∎

## Proof of Lemma 1
> \\[ c = d \\]
"""


def test_markdown_keeps_its_lines_and_its_structure(tmp_path):
    (tmp_path / "notes.md").write_text(MARKDOWN)
    manuscript = read_manuscript(tmp_path / "notes.md")
    displays = [
        (sentence.part.kind, sentence.part.result.id, formula.place.line)
        for sentence in manuscript.sentences
        for formula in sentence.formulas
        if formula.displayed
    ]
    assert displays == [("proof", "lemma-1", 10), ("proof", "lemma-1", 16)]


def test_import_marks_unlabelled_results(write):
    path = write(r"\begin{lemma}\label{a}\end{lemma}" + "\n" + r"\begin{lemma}\end{lemma}")
    nodes = json.loads(CliRunner().invoke(commands, ["import", str(path), "--json"]).stdout)["nodes"]
    assert [(node["id"], node["labelled"]) for node in nodes] == [("a", True), ("lemma@paper.tex:4", False)]
