import pytest

from proofkit.formats.documents import load_document
from proofkit.formats.latex import expansion, files
from proofkit.formats.latex.paper import read_paper
from proofkit.language import InputError

SECRET = r"\newtheorem{lemma}{Lemma}\begin{lemma}\label{secret} private \end{lemma}"
DOUBLING = "".join(
    rf"\def\{a}{{\{b}\{b}}}"
    for a, b in zip("abcdefghijklmnopqrstuvwxy", "bcdefghijklmnopqrstuvwxyz", strict=True)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\\def\\a{\\a}\n\\a", r"paper\.tex:4: the macro \\a expands for ever"),
        ("\\def\\a{x\\b}\\def\\b{\\a y}\n\\a", r"paper\.tex:4: the macro \\[ab] expands for ever"),
        ("\\def\\a#1{\\a{#1#1}}\n\\a x", r"paper\.tex:4: .* for ever"),
        ("\\def\\a{{\\a}}\n\\a", r"paper\.tex:4: .* for ever"),
        ("\\def\\a{\\csname\\a\\endcsname}\n\\a", r"paper\.tex:4: .* for ever"),
        ("\\def\\a{\\a}\n\\edef\\b{\\a}", r"paper\.tex:4: .* for ever"),
        ("\\newenvironment{a}{\\begin{a}}{}\n\\begin{a}", r"paper\.tex:4: .* for ever"),
        (DOUBLING + "\n\\a", r"paper\.tex:4: .* for ever"),
        ("\\def\\a{\\input{absent}\\a}\n\\a", r"paper\.tex:4: .* more than 50 files"),
        ("\\begin{lemma}\n$\\frac{a}{b$\n\\end{lemma} }", r"paper\.tex:4: unbalanced braces"),
        ("{\\begin{lemma}\n}\n\\end{lemma}", r"paper\.tex:4: unbalanced braces"),
        ("\n\\emph{x\n\n", r"paper\.tex:4: unbalanced braces"),
        ("\n\\newcommand{\\a}{x\n\n", r"paper\.tex:4: unbalanced braces"),
        ("\nx}", r"paper\.tex:4: unbalanced braces"),
        ("\n\\begin{lemma}\n", r"paper\.tex:4: \\begin\{lemma\} is never closed"),
        ("\n\\begin{lemma}\n\\end{claim}", r"paper\.tex:4: \\begin\{lemma\} is never closed"),
        ("\n\\begin{verbatim}\n", r"paper\.tex:4: \\begin\{verbatim\} is never closed"),
        ("\n\\iffalse\n", r"paper\.tex:4: this \\iffalse is never closed"),
    ],
)
def test_trouble_is_reported_with_its_place(read, monkeypatch, text, message):
    monkeypatch.setattr(expansion, "MAX_TOKENS_FROM_ONE_USE", 5_000)
    monkeypatch.setattr(files, "MAX_FILES", 50)
    with pytest.raises(InputError, match=message):
        read(text)


def test_an_input_loop_names_every_file_in_it(read):
    loop = {"a.tex": r"\input{sub/b}", "sub/b.tex": r"\include{c}", "c.tex": "\n\\input a"}
    with pytest.raises(InputError, match=r"c\.tex:2: input loop: a\.tex → sub/b\.tex → c\.tex → a\.tex"):
        read(r"\input{a}", loop)


def test_a_paper_past_the_size_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 1_000)
    with pytest.raises(InputError, match="passes the limit"):
        read(r"\input{a}\input{a}", {"a.tex": "x" * 600})


def test_text_that_is_not_utf8_is_named(write):
    path = write("")
    path.write_bytes("\n\nthéorème".encode("latin-1"))
    with pytest.raises(InputError, match=r"paper\.tex:3: this is not UTF-8"):
        read_paper(path)


@pytest.mark.parametrize("name", ["../secret", "ABSOLUTE", "link", "sub/../../secret.tex"])
def test_nothing_outside_the_project_is_read(write, tmp_path, name):
    secret = tmp_path / "secret.tex"
    secret.write_text(SECRET)
    path = write(rf"\input{{{name.replace('ABSOLUTE', str(secret))}}}", {"sub/x.tex": ""})
    (path.parent / "link.tex").symlink_to(secret)
    with pytest.raises(InputError, match=r"paper\.tex:3: .* outside the paper's project"):
        read_paper(path)
    (tmp_path / ".git").mkdir()
    assert [result.id for result in read_paper(path).results] == ["secret"]


def test_a_package_outside_the_project_is_not_read(read, tmp_path):
    (tmp_path / "secret.sty").write_text(r"\def\word{private}")
    paper = read(r"\usepackage{../secret}\begin{lemma}\label{a}\word\end{lemma}")
    assert "private" not in paper.results[0].text
    assert "outside" in paper.warnings[0]


def test_nothing_is_run(read, tmp_path):
    mark = tmp_path / "ran"
    read(rf'\immediate\write18{{touch {mark}}}\input{{|"touch {mark}"}}')
    assert not mark.exists()


@pytest.mark.parametrize("permit", ["", 'source_permit = "0123456789abcdef"'])
def test_a_document_from_a_stranger_reads_no_paper_outside_its_project(tmp_path, permit):
    (tmp_path / "secret.tex").write_text(SECRET)
    (tmp_path / "received").mkdir()
    document = tmp_path / "received" / "doc.toml"
    document.write_text(f'source = "../secret.tex"\n{permit}')
    with pytest.raises(InputError, match="outside this document's project"):
        load_document(str(document))
