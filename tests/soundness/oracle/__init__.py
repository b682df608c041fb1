"""The meaning of a claim on finite models, by an interpreter that shares no code with proofkit."""

from tests.soundness.oracle.judge import Judge
from tests.soundness.oracle.truths import FALSE, TRUE, UNDEFINED, Undefined, Unknown

__all__ = ["Judge", "Undefined", "Unknown", "truth"]


def truth(text, point):
    """True, False, "undefined" or "unknown"."""
    return {TRUE: True, FALSE: False, UNDEFINED: "undefined"}.get(Judge().claim(text, point), "unknown")
