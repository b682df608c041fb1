import pytest

from proofkit.formats.documents import load_document
from proofkit.formats.latex import expander, files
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
    monkeypatch.setattr(expander, "MAX_TOKENS_FROM_ONE_USE", 5_000)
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


def test_a_file_that_is_no_text_is_named(write):
    path = write("")
    path.write_bytes(b"%PDF\0\1\2")
    with pytest.raises(InputError, match=r"paper\.tex:1: this is not text"):
        read_paper(path)


@pytest.mark.parametrize("name", ["../secret", "ABSOLUTE", "link", "sub/../../secret.tex"])
def test_nothing_outside_the_folder_is_read_without_a_root(write, tmp_path, name):
    (tmp_path / ".git").mkdir()
    secret = tmp_path / "secret.tex"
    secret.write_text(SECRET)
    path = write(rf"\input{{{name.replace('ABSOLUTE', str(secret))}}}", {"sub/x.tex": ""})
    (path.parent / "link.tex").symlink_to(secret)
    with pytest.raises(InputError, match=r"paper\.tex:3: .* outside the paper's folder.*--root"):
        read_paper(path)
    assert [result.id for result in read_paper(path, root=tmp_path).results] == ["secret"]


@pytest.mark.parametrize(
    "command",
    [
        r"\include{../secret}",
        r"\subfile{../secret}",
        r"\import{../}{secret}",
        r"\IfFileExists{../absent}{}{}",
    ],
)
def test_no_command_looks_outside_the_folder(read, tmp_path, command):
    (tmp_path / "secret.tex").write_text(SECRET)
    with pytest.raises(InputError, match="outside the paper's folder"):
        read(command)


@pytest.mark.parametrize(("name", "under_root"), [(".env", True), (".ssh/key", True), (".git/config", False)])
def test_hidden_files_beside_a_paper_are_not_its_own(write, tmp_path, name, under_root):
    path = write(rf"\input{{{name}}}", {name: SECRET})
    with pytest.raises(InputError, match="is hidden"):
        read_paper(path)
    if under_root:
        assert read_paper(path, tmp_path).results[0].id == "secret"
    else:
        with pytest.raises(InputError, match="is hidden"):
            read_paper(path, tmp_path)


def test_a_package_outside_the_folder_is_not_read(read, tmp_path):
    (tmp_path / "secret.sty").write_text(r"\def\word{private}")
    paper = read(r"\usepackage{../secret}\begin{lemma}\label{a}\word\end{lemma}")
    assert "private" not in paper.results[0].text
    assert "outside" in paper.warnings[0]


def test_nothing_is_run(read, tmp_path):
    mark = tmp_path / "ran"
    read(rf'\immediate\write18{{touch {mark}}}\input{{|"touch {mark}"}}')
    assert not mark.exists()


@pytest.mark.parametrize("permit", ["", 'source_permit = "0123456789abcdef"'])
def test_a_document_from_a_stranger_reads_no_paper_outside_its_folder(tmp_path, permit):
    (tmp_path / ".git").mkdir()
    (tmp_path / "secret.tex").write_text(SECRET)
    (tmp_path / "received").mkdir()
    document = tmp_path / "received" / "doc.toml"
    document.write_text(f'source = "../secret.tex"\n{permit}')
    with pytest.raises(InputError, match="outside this document's folder"):
        load_document(str(document))
