"""A false step is never certified, a right one is never suspect, and both kinds are often settled."""

import pytest

import proofkit
from proofkit.report.review_text import terminal_text
from proofkit.review.run import SMALLEST_BATCH

UPDATE = r"The update is \[ x_{t+1} = x_t - \eta g_t. \] "


def proof(text, statement=""):
    return rf"\begin{{lemma}}\label{{own}}{statement}\end{{lemma}}\begin{{proof}}{text}\end{{proof}}"


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        (r"\[ \|x - y\|^2 = \|x\|^2 - 2 x^\top y + \|y\|^2 \]", []),
        (r"\[ \sum_{t=1}^T (f(x_t) - f(x_{t+1})) = f(x_1) - f(x_{T+1}) \]", []),
        (r"\[ \E[\eta X + Y] = \eta \E[X] + \E[Y] \]", []),
        (r"\[ \sum_{x \in S} (p(x) + q(x)) = \sum_{y \in S} p(y) + \sum_{x \in S} q(x) \]", []),
        (UPDATE + proof(r"\[ \|x_{s+1} - x_s\|^2 = \eta^2 \|g_s\|^2 \]"), ["definition"]),
        (r"Let $h(z) := z^2 + 1$. Then \[ \sum_{i=1}^n h(a_i) = n + \sum_{i=1}^n a_i^2 \]", ["definition"]),
        (proof(r"\[ \eta^2 L \le \eta \]", r"Suppose that $\eta \le 1/L$."), ["assumption"]),
        (
            proof(
                r"\[ f(v) - f(u) \le \langle \nabla f(u), v - u \rangle + \frac{L}{2}\|v - u\|^2 \]",
                "Let $f$ be $L$-smooth.",
            ),
            ["assumption"],
        ),
        (
            r"\begin{lemma}\label{a} For all $u$, $g(u) \le 3$. \end{lemma}"
            + proof(r"By \ref{a}, \[ 2g(w) \le 6 \]"),
            ["result"],
        ),
        (r"Assume $\E[g] = m$. Then \[ \E[2\eta g + 1] = 2\eta m + 1 \]", ["assumption"]),
        (
            r"Assume $\sum_{i=1}^n p_i = 1$. Then \[ \sum_{i=1}^n (p_i c + 1) = c + n \]",
            ["assumption"],
        ),
        (r"\[ 2(a + b) + o(1/n) = 2a + 2b + o(1/n) \]", []),
        (r"\[ \|x\|_{V^{-1}}^2 = x^\top V^{-1} x \]", []),
        (r"\[ \sum_{k=0}^{K-1} (\E[f(w_k)] - \E[f(w_{k+1})]) = f(w_0) - \E[f(w_K)] \]", []),
        (r"Let $w_n \in (0, 1)$. \[ w_n + \sum_{i=1}^{n-1} w_i = \sum_{i=1}^n w_i \]", ["assumption"]),
        (r"We get \[ 2a + b = c. \] So \[ h(2a + b) + 1 = 1 + h(c) \]", ["line"]),
        (r"\[ 2(a + b) \xlongequal{\text{Fact 1}} 2a + 2b \]", []),
        (r"\[ 2a_j = a_j + a_j, \quad 1 \le j \le n - 1 \]", []),
        (r"\[ \sum_{f \in F} f(x) - \sum_{f \in F} f(y) = \sum_{f \in F} (f(x) - f(y)) \]", []),
        (r"Let $f$ be given, with $\eta \le 1/L$." + proof(r"\[ \eta^2 L \le \eta \]"), ["assumption"]),
        (r"\[ \sum_{t=1}^T \frac{1}{\sqrt{t}} \le 2 \sqrt{T} \]", []),
        (
            r"Let $u_i := |r_i - s|$. We get \[ v_i \le w_i. \]"
            r"So \[ \sum_{i=1}^n u_i v_i \le \sum_{i=1}^n u_i w_i \]",
            ["line", "definition"],
        ),
        (
            r"Let $m := \min_{i \in [d]} p_i$."
            + proof(r"Without loss of generality, assume $m = p_1$. Then \[ m - q \le p_j - q \]"),
            ["definition"],
        ),
        (r"\[ a \le b \implies 2a \le 2b \]", ["line"]),
        (r"We get \[ X \le c. \] Hence \[ \E[X] \le c \]", ["line"]),
        (
            r"\begin{assumption} For all $z$, $f(w, z) \le \|w\|$. \end{assumption}"
            + proof(r"\[ 2f(w, z_k) \le 2\|w\| \]"),
            ["assumption"],
        ),
        (r"We have \[ a \le b + 2c. \] Hence \[ \frac{a - b}{2} \le c \]", ["line"]),
        (
            r"Let $\hat\theta = \arg\min_\theta R(\theta)$. Then \[ R(\hat\theta) - R(\theta_0) \le 0 \]",
            ["definition"],
        ),
    ],
)
def test_certified_from_the_facts_that_it_needs(last_step, text, kinds):
    step = last_step(text)
    assert (step.status, [use.kind for use in step.uses]) == ("certified", kinds)
    assert bool(step.rests_on_open) == ("line" in kinds)


@pytest.mark.parametrize(
    "text",
    [
        # Notation that a careless reader would simplify.
        r"\[ AB = BA \]",
        r"\[ \phi(x)^* \phi(y) u = \phi(y) \phi(x)^* u \]",
        r"\[ f(a + b) = f(a) + f(b) \]",
        r"\[ X (X^\top X)^{-1} X^\top = I \]",
        r"\[ 1/2x \cdot 2 = x \]",
        r"\[ O(n) - O(n) = 0 \]",
        r"\[ \left| \sum_{i=1}^n \alpha_i \right| \le \sum_{i=1}^n \alpha_i \]",
        r"Use the dual norm. \[ \|x + y\|^2 = \|x\|^2 + 2 \langle x, y \rangle + \|y\|^2 \]",
        # Dependence that is hidden.
        r"\[ \E[XY] = X \E[Y] \]",
        r"\[ \E_p[g] = \E_q[g] \]",
        r"\[ \E[\E[X \mid Y]] = \E[X \mid Y] \]",
        r"Since $a \le b$, \[ \E[a] \le b \]",
        r"\[ \sup_\theta g(w) \le g(w) \]",
        r"\[ \sum_{x \in S} p(x) = \sum_{x \in U} p(x) \]",
        r"Let $r = y_i - x_i$. Then \[ \sum_{i=1}^n r = n r \]",
        # Facts that are out of reach.
        r"We try to find some $g$ such that \[ 2g(x) + 1 = c. \] Then \[ 4g(x) = 2c - 2 \]",
        r"Case 1: $a = 2b$. So \[ a - b = b \] Case 2: the rest. So \[ 2a = 4b \]",
        r"We want to show that $a \le b$. \[ 2a \le 2b \]",
        r"We have $a \le b$. So \[ a \le b \]",
        r"Case 1: $a \le b$. Done. Case 2: here \[ 2a \le 2b \]",
        r"If $c = 0$ then $a = 0$. Always \[ a + b = b \]",
        r"It holds at $n = 1$. \[ 5 n^3 = 5 n^2 \]",
        proof(r"\[ \eta L = 1 \]", r"The rate is \[ r = \eta. \] This is tight when $\eta = 1/L$."),
        r"Noting the bound (with equality when $c = 1/2$) we get \[ 2ca = a \]",
        r"Set $\eta_k = c$ and backtrack until it fits." + proof(r"\[ 2\eta_k = 2c \]"),
        r"Consider the point $w = w^*$." + proof(r"\[ f(w) - f(w^*) = 0 \]"),
        r"In the easy case, $a = 0$. In the general (hard) case, \[ a + b = b \]",
        r"Let $j = \arg\min_i c_i$. Then $a_j \le 0$. So \[ \sum_{j=1}^n a_j \le 0 \]",
        r"Define \begin{align} Z_i &= a_i \\ Z_n &= b \cdot n \end{align} Then \[ Z_k = b \cdot k \]",
        r"Let $f(x) := x^2$." + proof(r"\[ f(y) \ge 0 \]", "Let $f$ be convex."),
        proof(r"\[ 2n < 2m \]", r"It can be learnt with $n < m$ samples."),
        r"We have \[ a + o(1) = b + o(1). \] So \[ 2a = 2b \]",
        r"\[ \|x\|_X^2 + \|y\|_X^2 = \frac12 (\|x + y\|_X^2 + \|x - y\|_X^2) \]",
        proof(r"\[ 2a \le 2b \]", r"\[ a \le b \iff c \le d \]"),
        r"\[ 2a = a + a, \quad \text{where} \quad \mathbb{P}[X_1 + X_2 \in A] \ge 1 + \delta \]",
        r"We have \[ a \le b \iff a + c \le b + c. \] So \[ 3a \le 3b \]",
        r"With high probability, \[ X \le Y. \] Hence \[ \E[X] \le \E[Y] \]",
        r"We get \[ X \le c. \] Hence \[ \mathbb{P}(X \le c) \ge 1 - \delta \]",
        r"\[ x^\top A^\top B x \le \lambda_{\max}(A^\top B) \|x\|^2 \]",
        r"We have (even for $r \ge 1$) \[ a \le a + r - 1 \]",
        r"Recall \[ \forall x \in S, \ a \le b \iff c \le d. \] So \[ 2a \le 2b \]",
        r"Say $X > 1$, $Y > 1$. \section{Later}" + proof(r"\[ (X - Y)(X + Y) = XX - YY \]"),
        r"Assume $a > 1$ and $a < 0$. Then \[ a = 7 \]",
        proof(r"By \ref{own}, \[ 2a \le 2b \]", r"We have $a \le b$."),
        proof(r"Let $a = 2b$.") + r"\begin{proof}\[ a - b = b \]\end{proof}",
        UPDATE + r"Another is \[ x_{t+1} = x_t - 2 \eta g_t. \]" + proof(r"\[ \eta \|g_t\| = 0 \]"),
    ],
)
def test_not_certified(last_step, text):
    assert last_step(text).status in ("open", "suspect")


def lemma(statement):
    return rf"\begin{{lemma}}\label{{a}}{statement}\end{{lemma}}"


STEP_SIZE = lemma(r"Suppose that $\eta \le 1/L$. Then $g(\eta) \le 3$.")
ON_A_SET = lemma(r"For all $x \in C$, we have $g(x) \le 3$.")
ON_PART = (
    r"For all $i \in S$, we have \[ a_i \le b_i. \] Hence \[ \sum_{i \in SET} a_i \le \sum_{i \in SET} b_i \]"
)


@pytest.mark.parametrize(
    ("text", "unmet", "met", "needs"),
    [
        (
            STEP_SIZE + proof(r"By \ref{a}, \[ 2g(\eta) \le 6 \]", r"Let $\eta \le SET/L$."),
            "2",
            "0.5",
            "eta <= 1/L",
        ),
        (ON_A_SET + proof(r"By \ref{a}, \[ 2g(w) \le 6 \]", r"Let $w \in SET$."), "D", "C", "w is in C"),
        (ON_PART, "U", "S", "i is in S"),
        (
            lemma(r"Let $f$ be convex. Then $f(u) \le 3$.")
            + proof(r"By \ref{a}, \[ 2f(u) \le 6 \]", "Let $f$ be SET."),
            "concave",
            "convex",
            "f is convex",
        ),
        (
            r"Let $v = \arg\min_{x \in C} R(x)$, and let $w \in SET$. Then \[ R(v) - R(w) \le 0 \]",
            "D",
            "C",
            "w is in C",
        ),
        (
            lemma(r"For all $t \ge 1$, we have $c_t \le 3$.") + proof(r"By \ref{a}, \[ 2c_SET \le 6 \]"),
            "0",
            "2",
            "0 >= 1",
        ),
    ],
)
def test_a_fact_counts_only_where_its_conditions_hold(last_step, text, unmet, met, needs):
    step = last_step(text.replace("SET", unmet))
    assert (step.status, step.needs) == ("open", needs)
    assert last_step(text.replace("SET", met)).status == "certified"


def test_hypotheses_in_words_are_said_to_be_unchecked(last_step):
    step = last_step(lemma(r"For a tree, we have $e \le n$.") + proof(r"By \ref{a}, \[ 2e \le 2n \]"))
    assert step.status == "certified" and "paper.tex:1 ask for was not checked" in step.remark


def test_a_later_line_is_no_fact(write):
    review = proofkit.review(write(proof(r"\[ 2a \le 2b. \] Hence \[ a \le b. \]")), jobs=1)
    assert [step.status for step in review] == ["open", "certified"]


@pytest.mark.parametrize(
    ("text", "repair"),
    [
        (r"\[ (a - b)^2 = a^2 + 2ab + b^2 \]", "write a**2 - 2*a*b + b**2"),
        (r"\[ \|x + \eta y\|^2 = \|x\|^2 + 2 \eta x^\top y + \eta \|y\|^2 \]", "eta**2"),
        (
            UPDATE + proof(r"\[ \|x_{t+1}\|^2 = \|x_t\|^2 - 4 \eta g_t^\top x_t + \eta^2 \|g_t\|^2 \]"),
            "write 2*eta",
        ),
        (r"We have \[ a \le b + 2c \] and so \[ \frac{a - b}{2} \ge c \]", "write <= for >="),
        # A bound that is sharp only on a line, and not an identity.
        (r"\[ \eta \|(x - z) - (y - z)\| \le \eta (\|x - z\| - \|y - z\|) \]", "write norm(y - z) for"),
        (r"\[ c \sum_{j=1}^n \langle a_j, b_j \rangle = c \sum_{j=1}^n \langle a_j, -b_j \rangle \]", "b[j]"),
        (r"Let $g = 2u$. Then \[ \langle x, g - 2u \rangle > 0 \]", "write == for >"),
        (
            r"We have \[ a - b \le \frac{r + s}{2\delta}. \] So \[ 2a - 2b \le \frac{r + s}{C} \]",
            "delta for C",
        ),
        (r"\[ \|(A + B)(x + y)\| = \|Ax + Bx + Ay + y\| \]", "B @ y"),
        (r"\[ 2 e^{2a + 1} e^{3b + 2} = 2 e^{2a + 1} + 2 e^{3b + 2} \]", "exp(2*a + 1) + exp(3*b + 2)"),
        (
            proof(
                r"\[ f(v) \le f(u) + \langle \nabla f(u), u - w \rangle + \frac{L}{2}\|u - v\|^2 \]",
                "Let $f$ be $L$-smooth.",
            ),
            "write v - u for u - w",
        ),
        (
            r"We have \[ \E[|X_i - a|^2] \le 1/d. \] Hence \[ \sum_{i=1}^n |X_i - a|^2 \le \frac{n}{d} \]",
            "write Expect(Abs(X[i] - a)**2) for",
        ),
        (r"\[ (\sqrt{a} + \sqrt{b})^2 = a + b + \sqrt{ab} \]", "2*sqrt(a*b) for"),
        (
            r"We have \[ u \le v + 2w. \] Also \[ u \ge v - 2w \implies 3u \ge 3v + 6w \]",
            "write 3*v - 6*w for",
        ),
        (r"\[ \sum_{j < i} (2a_j + b_j) = 4 \sum_{j < i} a_j + \sum_{j < i} b_j \]", "write 2*"),
    ],
)
def test_a_slip_is_suspect_with_its_point_and_repair(last_step, text, repair):
    step = last_step(text)
    assert step.status == "suspect" and step.witness and repair in step.repair


@pytest.mark.parametrize(
    "text",
    [
        r"The vectors are orthogonal, so \[ \|u + v\|^2 = \|u\|^2 + \|v\|^2 \]",
        r"The step is small, so \[ \eta^2 \|g\|^2 \le \eta \|g\|^2 \]",
        r"For a contradiction, we get \[ 2(a + 1) = 2a + 4 \]",
        r"\[ (1 - a)^{i} (1 - 2a)^{k - i} \le (1 - a)^{k} \]",
        r"In one model, \[ p_1 = \alpha + \beta. \]" + proof(r"In the other, \[ p_1 = \alpha + 2\beta \]"),
        r"\begin{lemma}\label{a} We have $r \le \ln(2m/\delta)$. \end{lemma}"
        + proof(r"By \ref{a} with $2\delta$, \[ r \le \ln(m/\delta) \]"),
        r"The last step is \[ y = x - \eta g. \]"
        + proof(r"\[ \|x^+ - x\|^2 + \|g\| = \eta^2 \|g\|^2 + \|g\| \]"),
        r"\[ h(p) - P(e) \cdot h(p) = h(p) \cdot (1 - \epsilon) \]",
        r"Let $y = x - g$." + proof(r"\[ \langle g, u - y \rangle + \|g\|^2 = \langle g, x - y \rangle \]"),
        r"We solve \[ 2(a + 1) = 4a + 2 \]",
        r"So \[ L^2 (n^{-2} + C n^{-1} + 2C n^{-3}) \le C L^2 n^{-1} \]",
        r"Let $A(p) = C p^2 d$. So \[ p A(2p) \le C p^3 d \]",
        r"We have \[ a_t - b \le c_t. \] So \[ \sum_{t=1}^T a_t - b \le \sum_{t=1}^T c_t \]",
        r"We have \[ \E[X] \le c. \] As it is also bounded, \[ 2X \le 6c \]",
        proof(
            r"Fix $k \le j$. \[ 2\exp(-\frac{(d - k) t^2}{2S^2}) \le 2\exp(-\frac{(d - n) t^2}{2S^2}) \]",
            r"We have $a < t$ and $j \le n$.",
        ),
        # Edits that empty a step.
        r"They are disjoint, so \[ \alpha \sum_{j=1}^n \Pr(W = j) \le \alpha \]",
        r"They have one law, so \[ c \E(\frac{1}{m} \sum_{i=1}^m |X_i|^p) = c \E[|X_1|^p] \]",
        r"We have \[ \E_{p(x)p(y)}[q(y \mid x)/p(y)] = 1 \]",
        r"By symmetry, \[ \E(|x - Z_i| - |Z_i| + 2 a) = \E(|x + Z_i| - |Z_i| + 2 a) \]",
        r"It is odd, so \[ \mathrm{Var}(\psi(W^\top x)) = \E(|\psi(W^\top x)|^2) \]",
        r"Let $f$ be convex. So \[ f(y) \ge f(z) + \nabla f(z)^\top (y - \mathbf{z}) \]",
        r"Let $t > 0$. We have \[ \Pr(X \ge t) \le 2e^{-t}. \] Also \[ \Pr(Y \ge 2t) \le e^{-t} \]",
        r"It is large, so \[ T_0 + 2 \le 2 T_0 \]",
        r"By the choice of $p_i$, \[ (u_i u_i^\top)^2/p_i \preceq (u_i u_i^\top)/r \]",
        r"Let $H$ be a matrix and $\kappa \ge 1$. So \[ \lambda_{\max}(I - H)^2 \le (1 - 1/\kappa)^2 \]",
        r"It is least there, so \[ \sup_y (a^\top y - f(y)) \le a^\top x - f(x) \]",
        # Equal terms that are summed on purpose.
        r"They decrease, so \[ \sum_{s=1}^t \eta_s \ge \sum_{s=1}^t \eta_t \]",
        r"So \[ r_k \le \sum_{t=1}^T \Delta_k \]",
        r"So \[ R \le \sum_{t=1}^T \Delta_k = T \Delta_k \le \sum_{t=1}^T 2 \Delta_k \le B \]",
    ],
)
def test_a_step_that_only_lacks_a_fact_stays_open(last_step, text):
    assert last_step(text).status == "open"


@pytest.mark.parametrize(
    "text",
    [
        r"So \[ \sum_{k=0}^T \eta \langle g_t, x_t - u \rangle \le R^2 \]",
        r"So \[ \sum_{j < i} a_i (b_i + 1) = \sum_i a_i b_i + \sum_{j < i} a_i \]",
    ],
)
def test_a_sum_with_a_stray_index_is_suspect_and_says_why(write, text):
    review = proofkit.review(write(proof(text)), jobs=1)
    (step,) = review
    assert step.status == "suspect" and step.witness and not step.repair
    assert step.remark.startswith("The terms of a sum over") and step.remark in terminal_text(review)


def test_a_count_of_equal_terms_later_in_the_chain_is_no_stray_index(write):
    review = proofkit.review(write(proof(r"\[ R \le \sum_{t=1}^T \Delta_k = T \Delta_k \]")), jobs=1)
    assert [step.status for step in review] == ["open", "certified"]


WIDTH = r"Let $w_i = \sqrt{\frac{a \eta_m}{2 n_i}}$. "


@pytest.mark.parametrize(("factor", "status"), [(2, "open"), (8, "suspect")])
def test_a_definition_for_any_round_shows_a_slip_in_one_but_certifies_nothing(last_step, factor, status):
    step = last_step(proof(WIDTH + rf"Then \[ 4 w_i^2 n_i + b = {factor} a \eta_{{m_i}} + b \]"))
    assert step.status == status


def test_a_definition_that_a_suspect_line_hid_is_found_from_a_later_batch(write):
    late = r"4 w_i^2 n_i + b = 8 a \eta_{m_i} + b"
    filler = r"\[ 2u = u + u \]" * SMALLEST_BATCH
    text = WIDTH + rf"So \[ w_i = \sqrt{{\frac{{a \eta_{{m_i}}}}{{8 n_i}}}}. \] {filler} So \[ {late} \]"
    first, *_, last = proofkit.review(write(proof(text)), jobs=1)
    assert first.status == last.status == "suspect" and any("(2*n_i)" in fact for fact in last.given)


def test_a_suspect_line_is_no_fact(last_step):
    assert last_step(r"\[ (a + b)^2 = a^2 + 4ab + b^2. \] Hence \[ ab(a^2 + 1) = 0 \]").status == "open"


def test_an_open_step_shows_its_residue(last_step):
    step = last_step(r"\[ c + \exp(\sum_{i=1}^n a_i^2) \le c + \exp(\sum_{i=1}^n b_i) \]")
    assert (step.status, step.needs) == ("open", "a[i]**2 <= b[i]")


def test_provisos_are_shown(last_step):
    step = last_step(r"\[ \frac{a}{b - 1} (b - 1) \le a + \eta \]")
    assert step.status == "certified" and list(step.provided) == ["a/(b - 1) is defined", "eta > 0"]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (r"Define \[ a = b + 1 \]", "assumed"),
        (r"\[ a \subset b \]", "unread"),
        (r"By \cite{x}, \[ a \le b \]", "cited"),
    ],
)
def test_other_statuses(last_step, text, status):
    assert last_step(text).status == status


def test_a_false_step_on_eigenvalues_is_examined_to_the_end(last_step):
    most = r"\lambda_{\max}"
    assert (
        last_step(rf"\[ {most}(A+B) \le {most}(A) + {most}(B) + {most}(A) - \|A\| \]").status != "certified"
    )


@pytest.mark.parametrize(
    ("term", "is_certified"),
    [
        (r"c \int_0^\infty g(z) dz", False),
        (r"2 \sum_{t=1}^\infty a_t", False),
        (r"c \sum_{t=1}^\infty \frac{1}{t}", False),
        (r"2 \E[X]", False),
        (r"2 \sup_t a_t", False),
        ("R(f)", False),
        ("C + 1", False),
        (r"c \sum_{t=1}^\infty \frac{1}{t^2}", True),
    ],
)
def test_a_term_is_finite_only_if_that_is_shown(last_step, term, is_certified):
    assert (last_step(rf"So \[ {term} < \infty \]").status == "certified") == is_certified


def test_a_repair_leaves_the_line_before_true(last_step):
    step = last_step(r"\[ \frac{a}{n} \frac{b}{n^2} = \frac{ab}{n^3} = \frac{a}{n^3} \frac{b}{n} \]")
    assert step.status == "suspect" and step.repair.startswith("on the right")


def test_events_that_differ_are_not_said_to_agree_at_each_point(last_step):
    event = r"\Pr(|X - \mu| \geq t) = \Pr(|X - \mu|^2 \geq t)"
    step = last_step(proof(rf"\[ {event} \]", r"Let $X$ be a random variable with mean $\mu$, and $t > 0$."))
    assert (step.status, step.remark) == ("open", "")
