"""Facts that a step has with no reference to them, each beside a twin that must not have them."""

import pytest

import proofkit


def proof(text, statement=""):
    return rf"\begin{{lemma}}{statement}\end{{lemma}}\begin{{proof}}{text}\end{{proof}}"


GROWTH = (
    r"\newtheorem{definition}{Definition}\begin{definition}[Tame growth] We say that $g$ has tame growth with"
    r" constant $c$ if \[ g(u) \le c \|u\| \] for all $u$. \end{definition}"
)
SMOOTH = r"\begin{lemma}\label{a} Let $f$ be $L$-smooth. Then it is nice. \end{lemma}"
STRETCH = r"\[ 2\|\nabla f(u) - \nabla f(v)\| \le 2L \|u - v\| \]"
ENTROPY = "Entropy, joint entropy and conditional entropy. "


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        # By name.
        (
            GROWTH + proof(r"\[ 2g(w) \le 2c\|w\| \]", "SET"),
            "Let $g$ have tame growth with $c$.",
            "Take $g$, $c$.",
        ),
        (GROWTH + proof(r"\[ 2g(w) \le 2c\|w\| \]", "Let $g$ have tame growth with $SET$."), "c", "2c"),
        (
            GROWTH + proof(r"By tame growth, \[ 2g(w) \le 2c\|w\| \]", "Fix $g$ and $c$. SET"),
            "",
            "Then it has tame growth.",
        ),
        (SMOOTH + proof("SET " + STRETCH), "By smoothness,", "Clearly,"),
        (
            SMOOTH + proof(STRETCH, r"SET Lemma \ref{a}, all is well."),
            "Under the assumptions of",
            "Unlike in",
        ),
        # In running text.
        (r"SET \[ \E[g] = m. \] \section{Later}" + proof(r"\[ \E[2g] = 2m \]"), "Throughout,", "Assume"),
        # As a reason.
        (
            proof(r"\[ 2h(w + 1) \le 2w + 2 \] (We used $h(u) \le u$.)", "SET"),
            "",
            "Let $u$ be the best point.",
        ),
        (proof(r"Sum SET $k = 0$ to get \[ 2a_k = 2a_0 \]"), "with", "from $k = n$ to"),
        (proof(r"For any $x \in S$, we have $h(x) \le 1$. SET So \[ 2h(x) \le 2 \]"), "", r"Let $x \in U$."),
        # From a class.
        (
            proof(
                r"\[ f(\frac{1}{SET} \sum_{t=0}^{n-1} x_t) \le \frac{1}{SET} \sum_{t=0}^{n-1} f(x_t) \]",
                "Let $f$ be convex.",
            ),
            "n",
            "n - 1",
        ),
        (
            proof(
                r"\[ f_t(u) - f_t(v) \le \langle \nabla f_t(u), u - v \rangle \]", "Let $f_SET$ be convex."
            ),
            "t",
            "1",
        ),
        # From the notation alone.
        (proof(r"Let $v \in SET$. \[ R(v) \le \sup_{h \in C} R(h) \]"), "C", "D"),
        (proof(r"\[ \|a - c\|_SET \le \|a - b\|_SET + \|c - b\|_SET \]"), r"{\psi}", "{1/2}"),
        (proof(r"With the dual norm, \[ \langle g, x - y \rangle \le \|g\|_* \|x SET y\| \]"), "-", "+"),
        (proof(r"Let $x \in \mathbb{R}^d$. \[ \|x\|^2 = \sum_{i=1}^SET x_i^2 \]"), "d", "k"),
        (ENTROPY + proof(r"\[ H(X \mid Y, Z) SET H(X \mid Y) \]"), r"\le", r"\ge"),
        (ENTROPY + "SET" + proof(r"\[ H(X) \le H(X, Y) \]"), "", "We use differential entropy."),
        (ENTROPY + proof(r"\[ H(SET, Y) = H(Y, SET) \]"), "X", "P"),
        # Means.
        (proof(r"\[ \E[\E_SET[f(z)]] = \E[f(z)] \]"), "z", r"{z \sim Q}"),
        (proof(r"We get \[ \E[a \mid F] \le b. \] Hence \[ \E[a] \le SET \]"), r"\E[b]", "b"),
        (proof(r"We get \[ \E[N(T)] \le 3. \] Hence \[ \E[SET N(T)] \le 3SET \]"), "T", "X"),
        # Other readings.
        (
            r"Let $SET$." + proof(r"\[ \|x_0 + v\| = \|v + 2y_0\| \]"),
            "x_0 = 2y_0",
            r"x_0 = 0$, $y_0 = 0",
        ),
        (proof(r"Since $\nabla f(u) = SET$, \[ \|\nabla f(u) + v\| = \|v\| \]"), "0", "v"),
        (proof(r"Let $\sigma^2 > 0$. \[ SET(2 a b) = 2 SET(a b) \]", r"Let $c^2 > 0$."), "c", r"\sigma"),
    ],
)
def test_a_fact_is_in_reach_only_where_the_paper_puts_it(last_step, text, right, wrong):
    assert last_step(text.replace("SET", right)).status == "certified"
    assert last_step(text.replace("SET", wrong)).status in ("open", "suspect")


def test_what_notation_implies_is_given_and_cites_no_line(last_step):
    step = last_step(r"\[ 2\inf_x R(x) \le 2R(v) \]")
    assert step.status == "certified" and step.given and not step.uses


def test_a_definition_gives_each_of_its_forms(last_step):
    definition = (
        r"\newtheorem{definition}{Definition}\begin{definition}\[ V(x) := A(x) = B(x) \]\end{definition}"
    )
    assert last_step(definition + proof(r"\[ 2V(y) = 2B(y) \]")).status == "certified"


def test_an_index_gets_no_proviso(last_step):
    assert list(last_step(r"\[ \eta_k \|g_k\| + \|x_k\| \ge \|x_k\| \]").provided) == ["eta[k] > 0"]


def test_a_line_of_one_item_of_a_list_of_cases_is_no_fact_in_the_next(write):
    items = r"\item If it is sparse, then \[ a \le b. \] \item If it is dense, then \[ 2a \le 2b. \]"
    review = proofkit.review(write(rf"\begin{{itemize}}{items}\end{{itemize}}"), jobs=1)
    assert [step.status for step in review] == ["open", "open"]
