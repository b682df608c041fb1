"""The report in real Chromium."""

from functools import cache

import pytest

from proofkit.report.page import index_html, report_html
from tests.report import samples

PAGES = {
    "rich": lambda: report_html(samples.rich()),
    "markup": lambda: report_html(samples.full_of_markup()),
    "600 nodes": lambda: report_html(samples.unchecked(600)),
    "index": lambda: index_html(
        [(samples.rich(), "a/report.html"), (samples.full_of_markup(), "b/report.html")]
    ),
}


@cache
def html(name):
    return PAGES[name]()


@pytest.mark.parametrize("name", PAGES)
def test_links_land_and_nothing_overflows_a_phone(show, name):
    page = show(html(name), width=375)
    found = page.evaluate("""() => {
        const ids = [...document.querySelectorAll('[id]')].map(e => e.id);
        const links = [...document.querySelectorAll('a')].map(a => a.getAttribute('href'));
        [...document.querySelectorAll('details')].slice(0, 20).forEach(d => d.open = true);
        return {ids, links, width: document.documentElement.scrollWidth, scripts: document.scripts.length};
    }""")
    assert len(set(found["ids"])) == len(found["ids"])
    assert found["links"]
    assert set(found["links"]) <= {"a/report.html", "b/report.html", *(f"#{name}" for name in found["ids"])}
    assert found["width"] <= 375
    assert found["scripts"] == 0


def test_markup_stays_text(show):
    page = show(html("markup"))
    assert page.locator("marquee, img, [onstart]").count() == 0
    assert "<marquee" in page.title()
    assert "<img src=" in page.locator("h1").inner_text()
    assert "<marquee>maths</marquee>" in page.locator("article math").first.text_content()
    page.locator("#tree a", has_text='a"<b>').click()
    assert page.locator("article:target .id").inner_text() == 'a"<b>'


def test_mathematics_is_typeset_and_long_claims_wrap(show):
    page = show(html("rich"))
    above, below = (
        part.bounding_box() for part in page.locator("#node-long mfrac").first.locator("> *").all()
    )
    assert above["y"] + above["height"] <= below["y"]
    assert page.locator("#node-long .equation").evaluate("e => e.scrollWidth <= e.clientWidth")
    assert page.locator("#node-long code.source").inner_text() == r"\begin{x}"


def test_the_first_screen_answers_the_three_questions(show):
    page = show(html("rich"))
    answers = page.locator(".answer").all()
    assert all(box["y"] + box["height"] < 800 for box in (answer.bounding_box() for answer in answers))
    for answer, name in zip(answers, ("mean", "F1", "E1"), strict=True):
        assert answer.locator(".ref").first.inner_text() == name


def test_the_tree_enlarges_and_its_boxes_lead_to_nodes_without_script(show):
    page = show(html("rich"), java_script_enabled=False)
    tree = page.locator("#tree .graph")
    before = tree.bounding_box()["width"]
    tree.click(position={"x": 3, "y": 3})
    assert tree.bounding_box()["width"] > 1.2 * before
    page.locator("#tree a[href='#node-square']").click()
    assert page.locator("article:target .id").inner_text() == "square"
    assert tree.bounding_box()["width"] == pytest.approx(before)


def test_arrows_run_left_to_right_and_the_theorem_is_heavier(show):
    page = show(html("rich"))
    boxes = {node.id: page.locator(f"#tree a[href='#node-{node.id}'] rect") for node in samples.rich()}
    for node in samples.rich():
        assert all(boxes[used].bounding_box()["x"] < boxes[node.id].bounding_box()["x"] for used in node.uses)
    stroke = "e => parseFloat(getComputedStyle(e).strokeWidth)"
    assert boxes["main"].evaluate(stroke) > 2 * boxes["F1"].evaluate(stroke)
    assert page.locator("#tree .mention").evaluate("e => getComputedStyle(e).strokeDasharray") != "none"


def test_the_paper_stands_beside_the_claim_with_the_failing_link_marked(show):
    page = show(html("rich"))
    paper, checked = (part.bounding_box() for part in page.locator("#node-mean .beside > div").all())
    assert paper["y"] == checked["y"] and paper["x"] < checked["x"]
    assert page.locator("#node-mean .fails .remark").inner_text() == "link 2 of 2: this link fails"


def test_a_node_of_a_600_node_tree_can_be_read_and_clicked(show):
    page = show(html("600 nodes"))
    box = page.locator("#tree a[href='#node-lem_3a_450']")
    assert box.locator("text").first.bounding_box()["height"] >= 9
    box.hover()
    assert page.locator("#tree .incident:visible").count() == 1
    box.click()
    assert page.locator("article:target .id").inner_text() == "lem:450"


def brightness(page, selector, style):
    colour = page.locator(selector).first.evaluate(f"e => getComputedStyle(e).{style}")
    return sum(map(int, colour.removeprefix("rgb(").removesuffix(")").split(","))) / 765


def test_dark_mode_reaches_the_plots_but_not_the_printer(show):
    page = show(html("rich"), color_scheme="dark")
    assert brightness(page, "body", "backgroundColor") < 0.15
    assert brightness(page, ".plot text", "fill") > 0.6
    page.emulate_media(media="print")
    assert brightness(page, "body", "backgroundColor") == 1
    assert brightness(page, ".plot text", "fill") < 0.45
