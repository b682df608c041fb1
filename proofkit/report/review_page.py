"""The review of a paper as one offline page."""

from __future__ import annotations

from proofkit.model.review import Review, Step
from proofkit.report import review_text
from proofkit.report.templating import render


def review_html(review: Review) -> str:
    by_result: dict[str, list[Step]] = {result: [] for result in review.results}
    for step in review.steps:
        by_result[step.result].append(step)
    return render("review.html", review=review, by_result=by_result, words=review_text)
