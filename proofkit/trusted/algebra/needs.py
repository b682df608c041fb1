"""The rejection that says what is missing."""

from __future__ import annotations

from proofkit.language import Expr, to_text
from proofkit.trusted.errors import Rejected


class Needs(Rejected):
    """An expression has no normal form until `condition` is shown.

    If `necessary`, the expression is defined only where the condition holds. `cause` is advice to a search.
    """

    def __init__(self, condition: Expr, necessary: bool, cause: Needs | None = None) -> None:
        self.condition, self.necessary, self.cause = condition, necessary, cause

    def __str__(self) -> str:
        return f"it was not shown that {to_text(self.condition)}"
