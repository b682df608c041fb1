"""The reports in real Chromium."""

import io
import re
from functools import cache

import pytest
from PIL import Image

from proofkit.model.verdict import Verdict
from proofkit.report.page import index_html, report_html
from proofkit.report.review_page import review_html
from tests.report import samples

PAGES = {
    "rich": lambda: report_html(samples.rich()),
    "large": lambda: report_html(samples.every_verdict()),
    "markup": lambda: report_html(samples.full_of_markup()),
    "review of markup": lambda: review_html(samples.review_of_markup()),
    "index": lambda: index_html([(samples.rich(), "a/report.html")]),
}
UNFOLD = (
    "document.body.classList.add('whole'); document.querySelectorAll('details').forEach(d => d.open = true)"
)


@cache
def html(name):
    return PAGES[name]()


@pytest.fixture
def pages(reviewed):
    return lambda name: review_html(reviewed) if name == "review" else html(name)


def listed(page):
    return page.locator(".listed li:visible > div:first-child").all_inner_texts()


@pytest.mark.parametrize("name", ["large", "review", "index"])
def test_on_a_phone_links_land_labels_can_be_read_and_what_is_cut_scrolls(show, pages, name):
    page = show(pages(name), width=375)
    page.evaluate(UNFOLD)
    found = page.evaluate("""() => {
        const all = selector => [...document.querySelectorAll(selector)];
        const hasText = e => [...e.childNodes].some(n => n.nodeType === 3 && n.data.trim());
        const size = e => parseFloat(getComputedStyle(e).fontSize) * (e.getScreenCTM?.().a ?? 1);
        const labels = all('body :not(math *, title)').filter(e => hasText(e) && e.checkVisibility());
        const cut = all('body *').filter(e => e.clientWidth && e.scrollWidth > e.clientWidth + 1
            && getComputedStyle(e).overflowX !== 'visible');
        return {
            ids: all('[id]').map(e => e.id),
            links: all('a').map(a => a.getAttribute('href')),
            width: document.documentElement.scrollWidth,
            small: labels.filter(e => size(e) < 10.99).map(e => e.textContent),
            cut: cut.filter(e => !e.matches('.wide')).map(e => e.className),
            loose: all('math:not(.wide *)').filter(e => e.getBoundingClientRect().right > 375).length,
        };
    }""")
    assert len(set(found["ids"])) == len(found["ids"])
    assert found["links"]
    assert set(found["links"]) <= {"a/report.html", *(f"#{name}" for name in found["ids"])}
    assert (found["width"], found["small"], found["cut"], found["loose"]) == (375, [], [], 0)


def test_a_shadow_shows_on_the_side_where_a_formula_goes_on(show, pages):
    page = show(pages("review"), width=375)
    page.add_style_tag(content="math { visibility: hidden } .passage { content-visibility: visible }")
    row = page.locator(".across").last

    def shaded():
        image = Image.open(io.BytesIO(row.screenshot())).convert("L")
        return [image.getpixel((x, image.height // 2)) < 225 for x in (3, image.width - 4)]

    assert shaded() == [False, True]
    row.evaluate("e => e.scrollLeft = e.scrollWidth")
    assert shaded() == [True, False]


@pytest.mark.parametrize("name", ["markup", "review of markup"])
def test_markup_stays_text(show, name):
    # The page must be safe by its escaping, without the help of its content security policy.
    page = show(re.sub('<meta http-equiv="Content-Security-Policy[^>]*>', "", html(name)))
    page.fill("#search input", "marquee")
    assert "<marquee" in page.locator("#search a").first.inner_text()
    assert page.locator("marquee, img, [onstart]").count() == 0
    assert page.locator("script").count() == 1
    assert "<marquee" in page.title()
    assert "<img src=" in page.locator("h1").inner_text()


def test_the_first_screen_counts_what_is_false_and_cuts_no_sentence(show):
    page = show(html("large"))
    assert page.locator(".headline").inner_text().startswith("10 statements are false as printed.")
    page = show(html("rich"))
    for part in ("#first", "#believed li:first-child", ".action"):
        assert (box := page.locator(part).bounding_box())["y"] + box["height"] < 800
    assert page.locator("#first .ref").all_inner_texts() == ["mean", "long", "E1"]
    trusted = page.locator("#believed li").first
    assert re.fullmatch(
        r"F1 Convergence carries 2 results\s+The limit itself: .* run\.", trusted.inner_text()
    )
    for place in ("#tree", ".counts", ".listed"):
        assert re.search("(?s)≠ erratum.*◐|◐.*≠ erratum", page.locator(place).text_content())


def test_without_script_one_click_lists_any_verdict_or_all_that_are_not_certified(show):
    page, nodes = show(html("large"), java_script_enabled=False), samples.every_verdict().nodes
    for verdict in Verdict:
        page.locator(f".counts [href='#show-{verdict}']").click()
        assert listed(page) == [node.id for node in nodes if node.verdict is verdict and node.id != "E1"]
    page.locator(".action").click()
    assert listed(page) == [node.id for node in nodes if node.verdict != "certified" or node.id == "E1"]
    assert page.locator("#search").is_hidden()
    page.locator(".listed [href='#node-n7']").click()
    assert page.locator("nav [href='#dependencies']").bounding_box()["y"] < 60
    text = page.locator("#node-n7").inner_text()
    assert "The check crashed (in f, line 3)." in text and "proofkit verify sample.toml --only n7" in text
    assert "LinAlgError" not in html("large")


def test_a_large_graph_opens_on_its_theorems_and_what_they_need(show):
    page = show(html("large"))
    assert page.locator("#tree").is_hidden()
    first = page.locator(".main > li").first
    first.locator("summary").click()
    assert first.locator(".ref").all_inner_texts() == [f"n{k}" for k in range(20, 0, -1)]
    assert not re.search(
        r"K_inf|seq\(|pd\(", "".join(page.locator(".setting, .equation").all_text_contents())
    )


def test_the_tree_and_the_search_work_by_keyboard(show):
    page = show(html("rich"))
    tree = page.locator("#tree .graph")
    before = tree.bounding_box()["width"]
    page.press("#enlarge", "Enter")
    page.wait_for_selector(".close:focus")
    assert tree.bounding_box()["width"] > 1.2 * before
    page.keyboard.press("Shift+Tab")
    assert page.evaluate(
        "document.activeElement.closest('#tree') !== null || document.activeElement === document.body"
    )
    page.keyboard.press("Escape")
    page.wait_for_selector("#enlarge:focus")
    assert tree.bounding_box()["width"] == pytest.approx(before)
    page.keyboard.type("/converg")
    page.keyboard.press("Enter")
    page.wait_for_selector("#node-F1:target:focus")
    page.click("#plots li div:last-child a")
    assert page.locator(".plot:target .axis").all_inner_texts()[1].endswith("(log scale) →")
    assert "log scale" not in page.locator("#plot-1").inner_text()


def test_the_tree_enlarges_and_its_boxes_lead_to_nodes_without_script(show):
    page = show(html("rich"), java_script_enabled=False)
    boxes = {node.id: page.locator(f"#tree a[href='#node-{node.id}'] rect") for node in samples.rich()}
    left = {name: box.bounding_box()["x"] for name, box in boxes.items()}
    assert all(left[used] < left[node.id] for node in samples.rich() for used in node.uses)
    page.locator("#tree .graph").click(position={"x": 3, "y": 3})
    assert page.locator("#tree .close").is_visible()
    page.locator("#tree a[href='#node-square']").click()
    assert page.locator("article:target .id").inner_text() == "square"
    assert page.locator("#tree .close").is_hidden()


def test_a_failure_has_its_paper_beside_it_and_a_command_to_copy(show):
    page = show(html("rich"))
    page.click("#first .ref")
    paper, checked = (part.bounding_box() for part in page.locator("#node-mean .beside > div").all())
    assert paper["y"] == checked["y"] and paper["x"] < checked["x"]
    assert page.locator("#node-mean .fails .remark").inner_text() == "link 2 of 2: this link fails"
    page.click("#node-mean .fails button")
    page.press("#search input", "ControlOrMeta+v")
    assert page.input_value("#search input") == page.locator("#node-mean .command").inner_text()


def test_a_step_is_marked_beside_its_row_and_opens_by_keyboard(show, pages):
    page = show(pages("review"))
    assert page.locator(".headline").inner_text() == "1 step looks false as printed."
    proof = page.locator(".passage.proof").first
    proof.scroll_into_view_if_needed()
    rows = proof.locator(".row").all()
    assert [row.locator(".step > summary .word").inner_text().strip() for row in rows] == [
        *("certified", "certified", "suspect", "open")
    ]
    mark, formula = (rows[1].locator(part).bounding_box() for part in (".step > summary", ".right"))
    assert mark["x"] + mark["width"] < formula["x"] and formula["y"] <= mark["y"] < formula["y"] + 20
    assert len({row.locator(".right").bounding_box()["x"] for row in rows}) == 1
    assert "Repair" in rows[2].inner_text() and "Fails at" in rows[2].inner_text()
    rows[1].locator(".step > summary").press("Enter")
    assert "".join(rows[1].locator(".after [data-changed]").all_text_contents()) == "L"
    page.keyboard.press("Tab")
    page.keyboard.press("Escape")
    assert rows[1].locator(".panel").is_hidden() and rows[1].locator("summary:focus").count() == 1


def test_without_script_a_listed_step_opens_and_its_facts_are_links(show, pages):
    page = show(pages("review"), java_script_enabled=False)
    assert listed(page) == []
    page.click(".action")
    assert listed(page) == ["Lemma 2.1, equation (3)", "Lemma 2.1, equation (4)", "Theorem 2.2, step 3"]
    page.click(".chips [href='#show-certified']")
    page.locator(".listed a:visible").nth(1).click()
    page.locator(".panel:target a", has_text="Assumption 1").first.click()
    assert "We have" in page.locator(":target").inner_text()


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


def test_in_print_the_marks_stay_and_a_wide_formula_fits(show, pages):
    page = show(pages("review"), width=688, color_scheme="dark")  # the width of the text on A4
    assert page.pdf(format="A4").startswith(b"%PDF")
    page.emulate_media(media="print")
    assert page.locator("nav").is_hidden() and page.locator(".step > summary:visible").count() == 8
    assert page.locator(".suspect .panel").is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 688


def test_a_review_of_500_steps_opens_whole(show, reviewed):
    page = show(review_html(samples.repeated(reviewed, 72)))
    assert page.locator(".step:not(.assumed)").count() == 504
