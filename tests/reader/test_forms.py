"""Notation that is more than a formula in letters: a right step is certified, and no false one beside it."""

import pytest

import proofkit


def cases(*rows):
    return r"\begin{cases}" + r"\\".join(rows) + r"\end{cases}"


# What stands before `|>` is said in the proof before the step.
NUMBERS_ELSEWHERE = r"$1/C < 1/L < 1/N < 1/T$, $C + L + N + T < 9$ \end{proof} \section{B} \begin{proof} |>"
RIGHT = [
    NUMBERS_ELSEWHERE + r"\langle L (x + z), y \rangle = \langle Lx, y\rangle + \langle Lz, y \rangle",
    r"W^t (W^t)^\top = (W^t (W^t)^\top)^\top",
    r"In our case it gives |> 2x = x + x",
    r"Let $F(x) = \|x - z\|^2$. |> \arg\min_{x \in C} F(x) = \arg\min_{x \in C} \|x - z\|^2",
    r"\lim_{n \to \infty} \frac{c}{n} = 0",
    r"\limsup_{n \to \infty} (a_n + b_n) \le 1 + \limsup_{m \to \infty} (b_m + a_m)",
    r"a_n + a_{n-1} + \dots + a_0 = \sum_{i=0}^n a_i",
    r"1 + x + x^2 + \dots + x^n = \sum_{k=0}^n x^k",
    r"f(x_1) \cdots f(x_n) = \prod_{i=1}^n f(x_i)",
    r"\max\{a_1, \dots, a_n\} = \max_{1 \le i \le n} a_i",
    "|x| = " + cases(r"x & \text{if } x \ge 0,", r"-x & \text{otherwise.}"),
    r"|x| = \left\{ \begin{array}{ll} x, & x \ge 0 \\ -x, & x \le 0 \end{array} \right.",
    r"\sum_{x, y, p(x,y) > 0} 2 p(x,y) = 2 \sum_{x, y, p(x,y) > 0} p(x,y)",
    r"\int_A (f + g) = \int_A f + \int_A g",
    r"\int_{x=0}^1 x + x^2 \, dx = 5/6",
    r"\int_0^1 dx \, x^2 = \int_0^1 \frac{x^2 dx}{1}",
    r"\int 2 f(y) P(x, dy) = 2 \int f(y) P(x, dy)",
    r"\frac{d}{dx}(f(x) - 2 g(x)) = \frac{d f(x)}{dx} - 2\frac{d g(x)}{dx}",
    r"\nabla (f(x) + 2 g(x)) = \nabla f(x) + 2 \nabla g(x)",
    r"1(x > 0) + 1_{\{x \le 0\}} = 1",
    r"Let $\Delta w_t = 2 g_t$. |> \Delta w_{t+1} = g_{t+1} + g_{t+1}",
    r"2x = x \ifdefined\wide \; + \; \else + \fi x",
    r"\int_0^1 x \, dx \cdot \int_0^1 2 \, dy = 1",
    r"\sup_{k \ge 1} 2 a_k = 2 \sup_{k \ge 1} a_k",
    r"Q(X > 1) + Q(X \le 1) = 1",
    r"Take $\vx, \vy$, not $\vy, \vx$. |> \|\vx + \vy\|^2 = \|\vx\|^2 + 2 \vx^\top \vy + \|\vy\|^2",
    r"2 \left(a \over 2\right) = \left(1 \over 2\right) \hspace{-1em} 2 \hspace{1mm} a",
    r"x + y =^{(a)} \uncover<2->{y + x}",
    r"\| \frac{d}{dt} \|x\|_2^2 \|_2 \ge 0",
]
FALSE = [
    r"a + b \approx b + a",
    r"p(x) \propto p(x)",
    r"$a = b \approx c = d$. |> a \log xy = d \log xy",
    r"a = a \hspace{-1em} b",
    r"x + y =_d y + x",
    r"\arg\min_x (x-1)^2 = \arg\min_x (x-2)^2",
    r"\arg\min_{x \in A} y = \arg\min_{x \in B} y",
    r"\arg\min_x f(x) = \min_x f(x)",
    r"\lim_{n \to \infty} a n = 0",
    r"Let $c = n^2$. |> \lim_{n \to \infty} \frac{c}{n} = 0",
    r"\limsup_{n \to \infty} a_n = \liminf_{n \to \infty} a_n",
    r"\lim_{x \downarrow 0} f(x) = \lim_{x \uparrow 0} f(x)",
    r"\limsup_{n \to \infty} \sum_{i=1}^n a_i < \infty",
    r"\lim_{n \to \infty} \mathbb{E}[X_n] = \mathbb{E}[\lim_{n \to \infty} X_n]",
    r"a_1 + a_3 + \dots + a_n = a_1 + \sum_{i=3}^n a_i",
    r"a_1 - a_2 + a_3 + \dots + a_n = a_1 - a_2 + \sum_{i=3}^n a_i",
    r"2 + \dots + n = \sum_{i=2}^n i",
    r"a_2 + \dots + a_{2n} = \sum_{i=2}^{2n} a_i",
    r"a_1 + b_1 + a_2 + \dots + a_n + b_n = a_1 + b_1 + b_n + \sum_{i=2}^n a_i",
    r"g(x_1 \dots x_n) = g(x_n \dots x_1)",
    r"(I - A_1) \cdots (I - A_n) = (I - A_n) \cdots (I - A_1)",
    "|x| = " + cases(r"x & x \ge 0", r"-x & x \le 1"),
    "c = " + cases(r"c & c \ge 0", r"5 & \text{else}"),
    "1 = " + cases(r"x/x & x \ne 0", "5 & x = 0"),
    f"Let $f(x) = {cases('1 & x > 0', '2 & x < 0')}$. |> f(0) < 3",
    "Let $f(x) = " + cases("1 & x < 0, x > 1", r"2 & \text{otherwise}") + "$. |> f(2) = 2",
    r"\sum_{x_1, \dots, x_n} h(\mathbf{x}) g(x_2) = h(\mathbf{x}) \sum_{x_1, \dots, x_n} g(x_2)",
    r"Let $c = a_j$. |> \sum_{1 \le i < j \le n} c a_i = c \sum_{1 \le i < j \le n} a_i",
    r"\sup\{y : x \in A\} = \sup\{y : x \in B\}",
    r"\int f g = f \int g",
    r"\int f(x) P(x, dy) = \int f(x) P(dx, y)",
    r"\frac{d}{dx}(f(x) g(x) + h(x)) = g(x) \frac{d f(x)}{dx} + \frac{d h(x)}{dx}",
    r"Let $y = 2x$. |> \nabla (f(y) + g(x)) = \nabla f(2x) + \nabla g(x)",
    r"Q(X > 1) = P(X > 1)",
    r"\sum_{i=1}^n (a_i + \term) = \sum_{i=1}^n a_i + n \cdot (\term)",
    r"Take $\mA, \mB$, not $\mB, \mA$. |> \mA \mB = \mB \mA",
    r"{\sum_{k=1}^n}' 1 = n",
    r"\Delta \log p(x) \cdot y = \Delta y \log p(x)",
    r"\sum_{x \in A} \Delta x \cdot x = \Delta x \cdot \sum_{x \in A} x",
    r"\sum_{1 \le i < j \le n} a_i + b_j = \sum_{1 \le i < j \le n} (a_i + b_j) + \sum_{n \in A} 0",
    r"\prod_{i < k < t} a_k b_i = \prod_{i < k < t} (a_k b_i)",
    r"\arg\min_x f(x) + 1 > \arg\min_x f(x)",
    r"2x = x \ifdefined\wide + \else - \fi x",
    r"Let $t = \alpha n$. |> \sum_{j=t}^{n-1} 2 j = \sum_{j=t}^{n-1} j",
    r"\int_0^t X_s^2 ds + t^2 X_t^2 \ge \int_0^t X_s^2 ds + t X_t^2",
    r"|A^c| = |A|^c",
    r"\infty - \infty = 0",
    r"\frac{OPT}{T} = OP",
    r"\log_x(y) = \frac{\log y}{\log x}",
    r"Let $I_n$ be the Fisher information. |> \|I_n^{-1} x\| = \|x\|",
    r"(I_t + a) x = x + a x",
    r"\mathcal{C} * \mathcal{D} * \mathcal{D}^{-1} = \mathcal{C}",
    r"\end{proof} $\Delta < 1$ \section{B} \begin{proof} |> \Delta x \cdot y = x \cdot \Delta y",
    *(
        NUMBERS_ELSEWHERE + step
        for step in (
            r"\langle L x, y \rangle = \langle x, L y\rangle",
            r"\langle (N + T) x, y \rangle = \langle x, (N + T) y\rangle",
            r"(AC)^\top = A^\top C",
            r"CL = LC",
        )
    ),
    r"\exp\{\log K / \log(2K)\} = 1",
]


@pytest.fixture
def step(tmp_path):
    def review(text):
        words, _, formula = text.rpartition("|>")
        (tmp_path / "paper.tex").write_text(rf"\begin{{proof}}{words} We have \[ {formula} \]\end{{proof}}")
        found = proofkit.review(tmp_path / "paper.tex", jobs=1)
        assert not any("not checked" in warning for warning in found.warnings)
        return found.steps[-1]

    return review


@pytest.mark.parametrize("text", RIGHT)
def test_a_right_step_is_certified(step, text):
    assert step(text).status == "certified"


@pytest.mark.parametrize("text", FALSE)
def test_a_false_step_is_not(step, text):
    assert step(text).status != "certified"


def test_an_approximation_is_open_with_its_error(step):
    found = step(r"(1 + x)^2 \approx 1 + 2x")
    assert (found.status, found.claim) == ("open", "(1 + x)**2 == 1 + 2*x + error")
