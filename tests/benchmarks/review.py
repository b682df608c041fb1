"""`proofkit review` on generated papers of growing size. Two fifths of their steps cannot be settled."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import import_unit, run_process

SIZES, AGAIN = (50, 500, 5_000), 500
PREAMBLE = r"\newtheorem{lemma}{Lemma} The update is \[ x_{t+1} = x_t - \eta g_t. \]"
# The number makes each claim a new one, so that none is remembered.
FIVE_STEPS = r"""
\begin{lemma}\label{lem:NUMBER} Suppose that $\|g_t\| \le NUMBER G$. \end{lemma}
\begin{proof}
  \begin{align*}
    NUMBER \|x_{t+1} - y\|^2 &= NUMBER \|x_t - \eta g_t - y\|^2 \\
    &= NUMBER (\|x_t - y\|^2 - 2 \eta \langle g_t, x_t - y \rangle + \eta^2 \|g_t\|^2) \\
    &\le NUMBER (\|x_t - y\|^2 - 2 \eta \langle g_t, x_t - y \rangle + \eta^2 NUMBER^2 G^2) \\
    &\le NUMBER (\|x_t - y\|^2 - 2 \eta (f(x_t) - f(y)) + \eta^2 NUMBER^2 G^2) \\
    &\le NUMBER \mathbb{E}[R_t].
  \end{align*}
\end{proof}
"""


def figures() -> Iterator[tuple[str, str]]:
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            paper = Path(folder, "paper.tex")
            paper.write_text(
                PREAMBLE + "".join(FIVE_STEPS.replace("NUMBER", str(k + 2)) for k in range(size // 5))
            )
            command = [sys.executable, "-m", "proofkit", "review", paper, "--out", Path(folder, "out")]
            seconds, megabytes = run_process(command)
            units = seconds / size / import_unit()
            yield f"{size:,} steps", f"{seconds:.0f} s, {units:.2f} import units a step, {megabytes:.0f} MB"
            if size == AGAIN:
                yield "the same, a second time", f"{run_process(command)[0]:.0f} s"
