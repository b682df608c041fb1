"""A step that is false as papers mean its notation is not certified, and its right twin is."""

import pytest

MACROS = {r"\R": r"\mathbb{R}", r"\P": r"\mathbb{P}", r"\b": r"\mathbf"}
MATRICES, VECTORS = "Let $A$ and $B$ be matrices.", r"Let $x, y, z \in \R^d$."
ADAPTIVE = r"Let $\eta_t = 1/\sqrt{v_t}$ and $v_t = \sum_{s=1}^{END} \|g_s\|^2$."
PULLED_OUT = r"\E_t[\eta_t g_t] = \eta_t \E_t[g_t]"

# The words before the display, the false step and its right twin. `|>` gives a step words of its own.
SHAPES = [
    (
        "",
        r"\frac{\b{C}\b{A}^j\b{B}}{\b{C}\b{B}} = \b{A}^j",
        r"\frac{2\b{C}\b{A}^j\b{B}}{\b{C}\b{B}} - \frac{\b{C}\b{A}^j\b{B}}{\b{C}\b{B}}"
        r" = \frac{\b{C}\b{A}^j\b{B}}{\b{C}\b{B}}",
    ),
    ("", r"\b{C}\b{A}\b{B} \le \b{A}\b{C}\b{B}", r"\b{C}\b{A}\b{B} \le |\b{C}\b{A}\b{B}|"),
    ("", r"\b{A}^2 + \b{B}^2 \ge 2\b{A}\b{B}", r"A^2 + B^2 \ge 2AB"),
    ("", r"\exp(\b{A}+\b{B}) = \exp(\b{A})\exp(\b{B})", r"\exp(a+b) = \exp(a)\exp(b)"),
    (MATRICES, r"AB \le BA", r"AB \le 2AB - AB"),
    ("", r"\log|2\Sigma| = \log 2 + \log|\Sigma|", r"\log|2s| = \log 2 + \log|s|"),
    (
        r"Let $P V \le V$ and $L \le 1$.",
        r"\langle P u, v\rangle = \langle u, P v\rangle",
        r"\langle L u, v\rangle = \langle u, L v\rangle",
    ),
    ("", r"a^\top b = b a^\top", r"a^\top b = b^\top a"),
    ("", r"\beta' \Gamma \beta = \Gamma \beta' \beta", r"\beta' \gamma = \gamma \beta'"),
    ("", r"u^\dagger v = v u^\dagger", r"u^\dagger v + u^\dagger v = 2 u^\dagger v"),
    ("", r"|w \cdot x| = |w| |x|", r"|w \cdot x| \le \|w\| \|x\|"),
    (r"Let $B \le 1$.", r"\|B^{n/2} x\| = B^{n/2} \|x\|", r"\|B x\| = |B| \|x\|"),
    ("", "1^T x = x", "1^T (x + y) = 1^T x + 1^T y"),
    ("", r"|\b{w} \cdot \b{x}| = |\b{w}| |\b{x}|", r"|\b{w} \cdot \b{x}| \ge \b{x} \cdot \b{w}"),
    (VECTORS, r"(x \cdot y)^2 = x^2 y^2", r"(x \cdot y)^2 \ge 0"),
    (VECTORS, r"x (y \cdot z) = (x \cdot y) z", r"x (y \cdot z) = (z \cdot y) x"),
    (VECTORS, "|x|^2 = x^2", r"|x|^2 + |y| \ge 0"),
    (
        "",
        r"\|\frac{m_t}{\sqrt{v_t} + \epsilon}\| = \frac{\|m_t\|}{\sqrt{v_t} + \epsilon}",
        r"\|\frac{m_t}{\sqrt{t}}\| = \frac{\|m_t\|}{\sqrt{t}}",
    ),
    (
        "",
        r"\langle e^{tA} x, y\rangle = \langle x, e^{tA} y\rangle",
        r"\langle e^{ta} x, y\rangle = \langle x, e^{ta} y\rangle",
    ),
    (
        "",
        r"\nabla_{xy} f \nabla_{yy} f = \nabla_{yy} f \nabla_{xy} f",
        r"\nabla_x f^\top \nabla_y f = \nabla_y f^\top \nabla_x f",
    ),
    (r"Let $z, w \in \mathbb{C}$.", "|z|^2 = z^2", r"|z + w| \le |z| + |w|"),
    (r"Let $x \in \mathbb{C}^n$.", r"\langle x, y\rangle = \langle y, x\rangle", "2x - x = x"),
    ("", r"|\exp(itx)| = \exp(itx)", r"|\exp(i x_i)| = \exp(i x_i)"),
    ("Let $K$ be a convex set.", "K - K = 0", "k - k = 0"),
    (r"Let $S \subseteq V$.", "f(S + e - e) = f(S)", "f(S + e) - f(S) + f(S) = f(S + e)"),
]
OPERATORS = [
    ("Let $T$ be the Bellman operator.", "TV - TU = T(V - U)", "TV - TU = -(TU - TV)"),
    ("Let $T$ be nonexpansive.", r"\|Tx - Ty\| = \|T(x-y)\|", r"\|Tx - Ty\| = \|Ty - Tx\|"),
    ("Let $T$ be a linear operator.", "TS = ST", "TV - TU = T(V - U)"),
    (
        "",
        r"\mathcal{T} V - \mathcal{T} U = \mathcal{T}(V - U)",
        r"\mathcal{A} V - \mathcal{A} U = \mathcal{A}(V - U)",
    ),
    ("", r"\Pi_C x - \Pi_C y = \Pi_C(x-y)", r"\|\Pi_C x - y\| = \|y - \Pi_C x\|"),
    ("Take an MDP with $0 \\le V$.", r"\sqrt{P V} = \sqrt{P}\sqrt{V}", r"P V \le |P V|"),
    ("", r"\P_n f g = f \P_n g", r"\P_n f + \P_n f = 2 \P_n f"),
    ("", "|(P_n - P) f| = |P_n - P| |f|", "|(p_n - p) f| = |p_n - p| |f|"),
    ("", "E|XY| = |X| E|Y|", "E|X| - E|Y| = -(E|Y| - E|X|)"),
    ("", r"\Pi_{i=1}^n 2 a_i = 2 \Pi_{i=1}^n a_i", r"\Sigma_{i=1}^n 2 a_i = 2 \Sigma_{i=1}^n a_i"),
    ("", r"\#A + \#B = \#(A + B)", r"\#A + \#B = \#B + \#A"),
    ("", r"\nabla \cdot (f v) = f \nabla \cdot v", r"\nabla \cdot v + \nabla \cdot v = 2 \nabla \cdot v"),
    ("Let $L$ be the loss, and $2L < 1$.", "L(w - u) + L(w + u) = L(2w)", "L(w - u) = L(-u + w)"),
    ("", "(f-g)(2x) = 2(f-g)(x)", "(a-b)(2x) = 2x(a-b)"),
    ("", "[PV](s) - [PV](s') = [PV](s - s')", "2[PV](s) - [PV](s) = [PV](s)"),
    ("", r"\phi\{x+y\} = \phi x + \phi y", r"c\{x+y\} = c x + c y"),
    (
        "",
        r"\cot \frac{x}{2} + \cot\frac{y}{2} = \cot\frac{x+y}{2}",
        r"\cot \frac{x}{2} \le 1 + \cot \frac{x}{2}",
    ),
    ("", "f * g = f g", "a * b = a b"),
    ("", r"\frac{2 dx}{dt} = \frac{2x}{t}", r"\frac{2 dx}{dn} = \frac{2x}{n}"),
    (
        "",
        r"\frac{\delta F}{\delta \rho} = \frac{F}{\rho}",
        r"\frac{2\delta F}{\delta \rho} = \frac{2F}{\rho}",
    ),
    ("", r"d(X_t Y_t) = X_t \, dY_t", r"dX_t + dY_t = dY_t + dX_t"),
    ("", r"\nabla f^2 = \nabla f \cdot \nabla f", r"\|\nabla f\|^2 = \langle \nabla f, \nabla f \rangle"),
]
SCRIPTS = [
    ("Let $V$ be given.", r"V^\pi \ge 0", r"V^2 \ge 0"),
    (
        "Let $x^*$ be optimal and $x$ any point.",
        r"x^{k+1} = x \cdot x^k",
        r"Take $x > 0$. |> x \cdot x^k = x^{k+1}",
    ),
    (r"Let $\eta > 0$, and let $\eta^t$ be a step.", r"\eta \eta^t = \eta^{t+1}", r"\eta \eta = \eta^2"),
    ("Let $e^k = x^k - y$.", "e^{k+1} > 0", "e^{2x} > 0"),
    ("Let $y^1, y^2$ be the labels.", "y^2 + 1 > 0", "(y^2)^2 + 1 > 0"),
    ("Let $a, q > 0$.", "a^{-i} a^i = 1", "q^{-i} q^i = 1"),
    ("", r"x^{k+1/2} \ge 0", r"n^{k+1/2} \ge 0"),
    ("", "A_{1j} = A_{j1}", "A_{1j} = A_{1,j}"),
    ("", "A_{i(j+1)} = A_{(j+1)i}", "A_{i(j+1)} = A_{i,j+1}"),
    ("", "p_{01} = p_1", "2p_{01} - p_{01} = p_{01}"),
    ("", r"\sum_{i=1}^k X_{(i)} = \sum_{i=1}^k X_i", r"\sum_{i=1}^k 2X_{(i)} = 2\sum_{i=1}^k X_{(i)}"),
    ("", r"K^{-1}_{ij} K_{ij} = 1", r"k^{-1}_{ij} k_{ij} = 1"),
    ("", r"\sum_{h=1}^H Q_{sah} = H Q_{sah}", r"\sum_{h=1}^H Q_{opt} = H Q_{opt}"),
    ("", r"[-t]_0^2 \ge 0", r"[-t]_i^2 \ge 0"),
    ("", "T1 + T2 = T3", "T1 + T2 = T2 + T1"),
    ("", r"(1) \le (2)", r"1 \le 2"),
    ("", "n!! = (n!)!", "n! = (n)!"),
    (r"Let $\pi$ be a policy.", r"2\pi \ge 6", r"Now |> 2\pi \ge 6"),
    ("", r"\pi (1-\pi) \le 0", r"\pi (3-\pi) \le 0"),
    ("For each edge $e$,", r"\log e = 1", r"Now |> \log e = 1"),
]
REACH = [
    ("", r"\E^{1/2}[4X^2] = 4\E^{1/2}[X^2]", r"\E^{1/2}[X^2] = (\E[X^2])^{1/2}"),
    ("", r"\E^2[2X] = 2\E^2[X]", r"\E^\pi[2X] = 2\E^\pi[X]"),
    ("", r"\P^\gamma(X > 1) + \P^\gamma(X \le 1) = 1", r"\P^\pi(X > 1) + \P^\pi(X \le 1) = 1"),
    (r"Let $\E x = \mu$.", r"\E (x - \mu) f(x) = 0", r"\E (x - \mu) \E f(x) = 0"),
    ("", r"\ln (n+1)(n+2) = (n+2)\ln(n+1)", r"\ln(n+1) \cdot (n+2) = (n+2)\ln(n+1)"),
    ("", r"\epsilon / 2\log n = \frac{\epsilon \log n}{2}", r"1/2 \log n = \frac{\log n}{2}"),
    (r"Let $T \ge 3$.", r"\prod_{t=T}^{1} a_t = 1", r"\prod_{t=1}^{T} 1 = 1"),
    ("", r"\int f^2 dW_t \ge 0", r"\int f^2 d\mu \ge 0"),
    ("", r"\int_0^1 1 \, dF = 1", r"\int_0^1 1 \, dx = 1"),
    ("", r"\|f - g\|_\infty \le \|f - g\|_2", r"\|x - y\|_\infty \le \|x - y\|_2"),
    (r"Let $\|\cdot\|$ be a norm.", r"\|x\|^2 = \langle x, x\rangle", r"\|x + y\| \le \|x\| + \|y\|"),
    (
        r"Let $\|\cdot\|$ denote the $\ell_1$ norm.",
        r"\|x\|^2 = \langle x, x\rangle",
        r"Let $\|\cdot\|$ denote the $\ell_2$ norm. |> \|x\|^2 = \langle x, x\rangle",
    ),
    (r"Let $\|x\| = \max_i |x_i|$.", r"\|y\|^2 = \langle y, y\rangle", r"\|y\|_2^2 = \langle y, y\rangle"),
    ("", r"\mathrm{poly}(n) - \mathrm{poly}(n) = 0", r"2x - x + \mathrm{poly}(n) = x + \mathrm{poly}(n)"),
    ("", r"x + \text{const} - \text{const} = x", r"2x - x + \text{const} = x + \text{const}"),
    ("", r"\omega(1) - \omega(1) = 0", r"\omega(x) - \omega(x) = 0"),
    ("", r"\sum_{i=1}^n o(1) = n \cdot o(1)", r"\sum_{i=1}^n 1 + o(1) = n + o(1)"),
]
DEPENDENCE = [
    (ADAPTIVE.replace("END", "t"), PULLED_OUT, ADAPTIVE.replace("END", "t-1") + " |> " + PULLED_OUT),
    (r"Let $\tau$ be a stopping time.", r"\E[\tau X] = \tau \E[X]", r"\E[\eta X] = \eta \E[X]"),
    ("", r"\E_t[x_{t+1} g_t] = x_{t+1} \E_t[g_t]", r"\E_t[x_t g_t] = x_t \E_t[g_t]"),
    ("", r"\E_i[a_i b_i] = a_i \E_i[b_i]", r"\E_i[a b_i] = a \E_i[b_i]"),
    ("", r"\E[X Y \mid Z] = X \E[Y \mid Z]", r"\E[Z Y \mid Z] = Z \E[Y \mid Z]"),
    ("", r"\E[L_{i_t} g] = L_{i_t}\E[g]", r"\E[L g] = L \E[g]"),
    (r"Let $c = \max_i |X_i|$.", r"\E[c y] = c \E[y]", r"Let $c = \E|X|$. |> \E[c y] = c \E[y]"),
    (
        "Let $q = 2p$ and $p = x_i$.",
        r"\sum_{i=1}^n q y_i = q \sum_{i=1}^n y_i",
        r"\sum_{i=1}^n c y_i = c \sum_{i=1}^n y_i",
    ),
]
MAPS = r"Let $f, g : \mathbb{R}^d \to \mathbb{R}^d$."
ORDER = [
    (r"Let $x, y \in \mathbb{R}^3$.", r"x \times y = y \times x", r"a \times b \times x = b a x"),
    (
        MAPS,
        "Df(x) Dg(x) = Dg(x) Df(x)",
        r"Let $f, g : \mathbb{R} \to \mathbb{R}$. |> f'(x) g'(x) = g'(x) f'(x)",
    ),
    (
        MAPS,
        r"\nabla f(x) \nabla g(x) = \nabla g(x) \nabla f(x)",
        r"2 \nabla f(x) = \nabla f(x) + \nabla f(x)",
    ),
    (
        "",
        r"\mathbf{A} (\mathbf{V} \mathbf{C})^\dagger = (\mathbf{V} \mathbf{C})^\dagger \mathbf{A}",
        r"a + b = b + a (\text{by symmetry})",
    ),
    ("", "N(0,1) + N(0,1) = 2N(0,1)", "N(r,F) + N(r,F) = 2N(r,F)"),
]
CASES = [*ORDER, *SHAPES, *OPERATORS, *SCRIPTS, *REACH, *DEPENDENCE]


def paper(words, step):
    own, _, step = step.rpartition("|>")
    macros = "".join(rf"\def{name}{{{value}}}" for name, value in MACROS.items())
    return rf"{macros}\begin{{proof}}{own or words} We have \[ {step} \]\end{{proof}}"


@pytest.mark.parametrize(("words", "false"), [case[:2] for case in CASES])
def test_a_false_step_is_not_certified(last_step, words, false):
    assert last_step(paper(words, false)).status != "certified"


@pytest.mark.parametrize(("words", "right"), [case[::2] for case in CASES])
def test_its_right_twin_is(last_step, words, right):
    assert last_step(paper(words, right)).status == "certified"


def test_differentials_are_no_products(last_step):
    assert last_step(r"Let $x = y/c$. \[ dx = \frac{1}{c^d} dy \]").status == "open"


@pytest.mark.parametrize(
    ("reason", "status"), [("", "suspect"), ("where we used the assumption on the blocks.", "open")]
)
def test_a_step_with_no_repair_may_rest_on_words(last_step, reason, status):
    step = last_step(
        r"We have \begin{align} \|P u\| &= \|P (Q u + (u - Q u))\| \\ &= \|P (u - Q u)\| \end{align}".replace(
            "P", r"\mathbf{P}"
        ).replace("Q", r"\mathbf{Q}")
        + reason
    )
    assert step.status == status
