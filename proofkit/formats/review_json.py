"""The review of a paper as JSON."""

from __future__ import annotations

import json
from typing import Any

from proofkit.model.review import Review, Step


def review_json(review: Review) -> str:
    data = {
        "title": review.title,
        "counts": review.counts,
        "steps": [_step(step) for step in review.steps],
        "warnings": list(review.warnings),
    }
    return json.dumps(data, indent=1)


def _step(step: Step) -> dict[str, Any]:
    return {
        "id": step.id,
        "result": step.result,
        "file": step.file,
        "line": step.line,
        "tex": step.tex,
        "status": step.status,
        "claim": step.claim or None,
        "for": step.variables,
        "given": step.given,
        "names": step.names,
        "uses": [
            {"file": use.file, "line": use.line, "kind": use.kind, "open": use.is_open} for use in step.uses
        ],
        "provided": step.provided,
        "needs": step.needs or None,
        "repair": step.repair or None,
        "witness": step.witness or None,
        "remark": step.remark,
    }
