"""How long Chromium takes to load and paint the review of a long paper."""

import importlib
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

import proofkit
from proofkit.report.review_page import review_html

TESTS = Path(__file__).parents[1]
# The tests import one another from the root of the checkout.
sys.path.append(str(TESTS.parent))
samples = importlib.import_module("tests.report.samples")


def figures() -> Iterator[tuple[str, str]]:
    review = samples.repeated(proofkit.review(TESTS / "report" / "paper.tex", jobs=1), 72)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        (file := Path(folder) / "report.html").write_text(review_html(review), encoding="utf-8")
        browser, times = playwright.chromium.launch(executable_path=shutil.which("chromium")), []
        for _ in range(5):
            page = browser.new_page()
            start = time.perf_counter()
            page.goto(file.as_uri())
            page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
            times.append(time.perf_counter() - start)
            page.close()
    yield "opening a review of 504 steps in a new tab, five times", f"{min(times):.2f} to {max(times):.2f} s"
