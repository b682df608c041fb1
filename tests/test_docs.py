"""The examples in the README and in docs/ run, each page in a folder of its own."""

import doctest
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from proofkit.trusted.proof import RULES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def run_session(block):
    """Each line shown after a command must occur in its output, in order; `...` stands for anything."""
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        program, *arguments = shlex.split(command)
        assert program == "proofkit"
        done = subprocess.run([sys.executable, "-m", program, *arguments], capture_output=True, text=True)
        output = " ".join((done.stdout + done.stderr).split())
        assert "Traceback" not in output and (done.returncode != 2 or shown), output
        for line in shown.splitlines():
            pattern = ".*".join(re.escape(" ".join(part.split())) for part in line.split("..."))
            assert re.search(pattern, output), f"{command}: expected {line!r} in {output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in (token for token in tokens(page) if token.type == "fence"):
        language = block.info.partition(" ")[0]
        if title := re.search(r'title="(.+?)"', block.info):
            Path(title[1]).write_text(block.content, encoding="utf-8")
        elif language == "python":
            exec(compile(block.content, page.name, "exec"), names)
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(block.content, names, page.name, None, block.map[0])
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
            assert runner.run(example, clear_globs=False).failed == 0
            names = example.globs
        elif language == "console":
            run_session(block.content)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_land(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    for target in (child.attrGet("href") or child.attrGet("src") for child in inline):
        if target and "://" not in target:
            path, _, anchor = target.partition("#")
            text = (page.parent / path if path else page).read_bytes().decode(errors="replace")
            headings = (
                re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in re.findall(r"(?m)^#+ (.*)", text)
            )
            assert not anchor or anchor in headings, target


def test_every_rule_is_listed_for_referees():
    listed = set(re.findall(r"`(\w+)`", (ROOT / "docs/trust.md").read_text(encoding="utf-8")))
    assert RULES.keys() <= listed
