"""What the terminal, Markdown and HTML outputs say."""

import re
import shlex
import subprocess
import sys
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from proofkit.model.reach import carried
from proofkit.model.results import ClaimResult, NodeResult, NoteResult, Plot, Results, Series
from proofkit.model.verdict import Verdict
from proofkit.report import notebook
from proofkit.report.marks import anchor
from proofkit.report.overview import Overview
from proofkit.report.page import report_html
from proofkit.report.plots import plot_svg
from proofkit.report.referee import referee_markdown
from proofkit.report.terminal import claim_text, document_text, recheck_text
from proofkit.report.tree import Drawing
from proofkit.report.typeset import prose
from tests.report import samples


def line_of(text, start):
    return next(line for line in text.splitlines() if line.strip().startswith(start))


def test_a_verdict_says_what_it_is_given_and_is_loud_about_a_refuted_premise():
    results = samples.rich()
    assert re.search(r"certified +given H, mean \(REFUTED: mean\)", line_of(document_text(results), "square"))
    assert "REFUTED: mean" in recheck_text(results).partition("square")[2]
    assert "REFUTED" in report_html(results).partition('id="node-square"')[2].partition("</article>")[0]
    assert "REFUTED: mean" in notebook.results_html(results)
    assert "REFUTED: mean" in notebook.node_html(results["square"])


def test_only_a_refuted_claim_has_a_counterexample():
    results = samples.rich()
    assert "counterexample: a = 2, b = 1, A = [[1, 0], [0, 1/2]]" in claim_text(results["mean"].claims[1])
    assert "x = 1" in claim_text(results["long"].claims[0])
    assert "counterexample" not in claim_text(results["long"].claims[0])


def test_an_erratum_is_no_failure_but_failing_evidence_of_a_note_is():
    erratum = samples.rich()["E1"]
    assert (
        Overview(Results("", [erratum])).headline == "1 statement is false as printed. No other check fails."
    )
    assert "1 node: 1 erratum." in document_text(Results("", [erratum]))
    noted = replace(erratum, notes=[NoteResult("A note.", [ClaimResult("0 > 1", Verdict.REFUTED)])])
    assert "1 result does not pass: 1 refuted" in document_text(Results("", [noted]))


def test_a_refuted_step_is_counted_once_in_the_headline():
    refuted = replace(samples.rich()["E1"], kind="step", verdict=Verdict.REFUTED, printed=None)
    assert (
        Overview(Results("", [refuted])).headline == "1 statement is false as printed. No other check fails."
    )


def test_a_document_with_no_checks_says_so_first():
    results = samples.unchecked(5)
    assert document_text(results).startswith("Nothing was checked")
    page = report_html(results)
    assert page.index("Nothing was checked") < page.index("take on trust")
    assert "No check fails" not in page


@pytest.mark.parametrize("output", [document_text, recheck_text, referee_markdown, report_html])
def test_control_characters_never_get_through(output):
    text = output(samples.full_of_markup())
    assert "\x1b" not in text and "x1b[2J" in text.replace("\\[", "[")


def test_an_id_cannot_forge_a_line():
    results = Results("", [NodeResult("a\nb  certified\r\u202e", "step", Verdict.CITED)])
    assert not any(line.startswith("b") for line in document_text(results).splitlines())
    assert "\u202e" not in document_text(results)


def test_markup_stays_text_in_markdown():
    page = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .render(referee_markdown(samples.full_of_markup()))
    )
    assert set(re.findall(r"<(\w+)", page)) <= {"h1", "h2", "h3", "p", "ul", "li", "strong", "code", "pre"}
    assert "&lt;marquee" in page and "[b](http://example.invalid)" in page


@pytest.mark.parametrize(
    ("text", "formulas", "kept"),
    [
        (r"It costs \$5, or $x$.", 1, "costs $5"),
        ("Between $5 and $6 a day.", 0, "$5 and $6"),
        (r"Both \(a\) and \[b\] and $$c$$.", 3, "Both"),
        ("A lone $ and 50% {of} a_b.", 0, "A lone $ and 50% {of} a_b."),
    ],
)
def test_formulas_are_found_in_prose(text, formulas, kept):
    assert prose(text).count("<math") == formulas
    assert kept in prose(text)


def test_anchors_keep_ids_apart():
    ids = ["a b", "a_b", "a_20_b", "a-b", "A b", "é", "e"]
    assert len(set(map(anchor, ids))) == len(ids)


def graph(**uses):
    return Results(
        "", [NodeResult(name, "step", Verdict.CITED, uses=list(used)) for name, used in uses.items()]
    )


def test_the_view_around_a_node_puts_each_result_at_its_shortest_distance():
    view, cut = Drawing(Overview(graph(a="", b="a", c="b", d="c", e="d", f="ec", g="f"))).around("f")
    x = {name: int(x) for x, name in re.findall(r'translate\((\d+) \d+\)"><a href="#node-(\w)', view)}
    assert set(x) == set("bcdefg") and not cut
    assert x["b"] == x["d"] < x["c"] == x["e"] < x["f"] < x["g"]


def test_what_a_node_carries_counts_each_use_once_and_no_mention():
    nodes = list(graph(a="", b="a", c="a", d="bc").nodes)
    assert carried(nodes) == {"a": 3, "b": 1, "c": 1, "d": 0}
    nodes[1] = replace(nodes[1], mentions=["d"])
    assert carried(nodes) == {"a": 3, "b": 1, "c": 1, "d": 0}


@pytest.mark.parametrize("reach", [1, 30])
def test_the_page_grows_no_faster_than_the_document(reach):
    small, large = (len(report_html(samples.unchecked(size, reach))) for size in (100, 500))
    assert large < 5.5 * small


@pytest.mark.parametrize("values", [[], [0, -1], [3, 3], [float("nan"), float("inf")], [1e-200, 1e200]])
def test_awkward_data_can_be_plotted(values):
    plot = Plot("", "", "", [Series("", values, values, style) for style in ("line", "bars")], True, True)
    assert plot_svg(plot, 0).startswith("<svg viewBox")


def test_the_terminal_output_loads_nothing_heavy():
    code = "import sys, proofkit.report.terminal; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "sympy", "jinja2", "matplotlib", "networkx"} & set(loaded.split())


def test_a_command_in_the_review_holds_no_tag_and_keeps_its_arguments():
    node = NodeResult("a'<b>", "step", Verdict.ERROR, claims=[ClaimResult("x<y>0", Verdict.ERROR, latex="x")])
    review = referee_markdown(Results("<i>", [node], name="my proof.toml"))
    assert not re.search("<[a-z]", review)
    command = line_of(review, "proofkit")
    assert shlex.split(command) == ["proofkit", "verify", "my proof.toml", "--only", "a'<b>"]
