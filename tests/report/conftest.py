import os
import shutil

import pytest

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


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


@pytest.fixture
def show(chromium, tmp_path):
    """Open HTML from a file. Any other request is blocked, and fails the test."""
    contexts, requests = [], []

    def block(route):
        requests.append(route.request.url)
        route.abort()

    def open_page(html, width=1280, height=800, **options):
        file = tmp_path / f"page{len(contexts)}.html"
        file.write_text(html, encoding="utf-8")
        # The page must be safe by its escaping, without the help of its content security policy.
        context = chromium.new_context(
            viewport={"width": width, "height": height}, bypass_csp=True, **options
        )
        contexts.append(context)
        context.route(lambda url: url.partition("#")[0] != file.as_uri(), block)
        page = context.new_page()
        page.goto(file.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert requests == []
