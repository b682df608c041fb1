import os
import shutil
from pathlib import Path

import pytest

import proofkit

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


@pytest.fixture(scope="session")
def reviewed():
    return proofkit.review(Path(__file__).with_name("paper.tex"), jobs=1)


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        if os.environ.get("PROOFKIT_REQUIRE_BROWSER") == "1":
            pytest.fail("PROOFKIT_REQUIRE_BROWSER is set, and no Chromium is on PATH")
        pytest.skip("no Chromium on PATH, so the report was not tested in a browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def tabs(chromium):
    """One tab for each set of options, since a new one costs more than most tests."""
    opened, faults = {}, []

    def block(route):
        faults.append(route.request.url)
        route.abort()

    def tab(**options):
        if (key := frozenset(options.items())) not in opened:
            page = opened[key] = chromium.new_page(**options)
            page.route(lambda url: not url.startswith("file:"), block)
            page.on("pageerror", lambda error: faults.append(error.message))
            page.on("console", lambda message: faults.append(message.text))
        return opened[key]

    return tab, faults


@pytest.fixture
def show(tabs, tmp_path):
    """Open HTML from a file. A request for anything else, or an error in the page, fails the test."""
    tab, faults = tabs

    def open_page(html, width=1280, height=800, color_scheme="light", **options):
        file = tmp_path / f"page{len(list(tmp_path.iterdir()))}.html"
        file.write_text(html, encoding="utf-8")
        page = tab(**options)
        page.set_viewport_size({"width": width, "height": height})
        page.emulate_media(media="null", color_scheme=color_scheme)
        page.goto(file.as_uri())
        return page

    faults.clear()
    yield open_page
    assert faults == []
