"""No formula brings the typesetter down."""

import subprocess
import sys

import pytest

from proofkit.report import typeset

# What opens a level, and what closes it.
NESTINGS = [
    ("{", "}"),
    ("{", ""),
    ("(", ")"),
    ("x^{", "}"),
    (r"\sqrt ", ""),
    (r"\frac1", ""),
    (r"\not", ""),
    (r"\set{", "}"),
    (r"\displaystyle x", ""),
    (r"\left(", r"\right)"),
    (r"\begin{matrix}", r"\end{matrix}"),
]


def test_deep_formulas_are_shown_even_from_a_thread_with_a_small_stack():
    script = rf"""
import threading
from proofkit.report.typeset import MAX_LENGTH, formula

def show():
    for opening, closing in {NESTINGS!r}:
        for length in (99, 3000, MAX_LENGTH - 1, 10 * MAX_LENGTH):
            levels = length // len(opening + closing)
            for display in (False, True):
                assert "x" in formula(opening * levels + "x" + closing * levels, display)
    for endless in (r"\def\a{{\sqrt\a}}\a", r"\newcommand{{\a}}{{{{{{{{\a}}}}}}}}\a"):
        assert formula(endless).startswith("<code")
    print("shown")

threading.stack_size(2**19)
threading.Thread(target=show).start()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "shown\n", "")


@pytest.mark.parametrize(("levels", "start"), [(50, "<math"), (1000, '<code class="source">')])
def test_what_a_browser_would_flatten_is_shown_as_source(levels, start):
    assert typeset.formula(r"\sqrt{" * levels + "x" + "}" * levels).startswith(start)


def test_a_long_display_is_typeset():
    rows = r"\begin{aligned}" + r"a &\iff \frac{b}{c} \\" * 500 + r"\end{aligned}"
    assert typeset.formula(rows, display=True).count("<mfrac>") == 500


@pytest.mark.parametrize("latex", [r"\text{<b>x</b>}", r"\operatorname{<b>}", r"a<b>c", r"\unknown{<b>}"])
def test_markup_in_a_formula_stays_text(latex):
    assert "<b>" not in typeset.formula(latex)
