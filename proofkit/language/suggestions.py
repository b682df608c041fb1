"""What to say of a name that the language does not know: which form is missing, and what comes nearest."""

from __future__ import annotations

import difflib
from collections.abc import Iterable

from proofkit.language.operators import OPERATORS

CONSTANT = "write `lesssim(a, b)` for a <= C*b, and list after b the variables on which C may depend"
_OPTIMUM = "declare the point, and say in a hypothesis that `All(f(u) <= f(h), (h, 'H'))`"
_SPELLINGS = {
    **{"inf": "oo", "infinity": "oo", "arccos": "acos", "arcsin": "asin", "arctan": "atan", "sgn": "sign"},
    **{"sup": "Sup", "supremum": "Sup", "infimum": "Inf", "forall": "All", "mean": "Expect", "pr": "Prob"},
    **{"prod": "Product", "tr": "trace", "ceiling": "ceil", "d_kl": "KL", "mi": "information"},
    **{"ind": "Indicator", "piecewise": "If", "gaussian": "Normal", "covariance": "Cov", "variance": "Var"},
    **{"inner": "dot", "inverse": "inv", "determinant": "det", "any": "Exists"},
}
_MISSING = {
    ("O", "o", "Omega", "Theta", "Ω", "Θ"): ("order symbol", CONSTANT),
    ("gtrsim", "asymp"): ("such order", "write `lesssim(b, a)`, or one `lesssim` each way"),
    ("argmin", "argmax"): ("minimiser or maximiser", _OPTIMUM),
    ("prox",): ("proximal map", f"`proj(C, x)` is the projection; otherwise {_OPTIMUM}"),
    ("limsup", "liminf"): (
        "upper or lower limit",
        "write `Inf(Sup(a[k], (k, 'int [n, oo)')), (n, 'int [1, oo)'))`",
    ),
    ("esssup",): ("essential supremum", "a relation such as `X <= c` already holds almost surely"),
    ("hessian", "hess", "jacobian"): (
        "higher derivative of a function",
        "use `grad`, or the class `smooth(L)`",
    ),
    ("tv",): ("total variation", "on the simplex, write `norm(p - q, 1)/2`"),
    ("wasserstein", "hellinger", "renyi", "chi2"): (
        "such divergence",
        "write it with `density(Q, P, h)` and `Expect`",
    ),
    ("softmax",): ("softmax", "write `exp(v)/dot(ones(n), exp(v))`"),
    ("sigmoid", "logistic"): ("sigmoid", "write `1/(1 + exp(-x))`"),
    ("H",): ("`H` of its own", "write `entropy(X)`, or declare H as a `map`"),
    ("std",): ("standard deviation", "write `sqrt(Var(X))`"),
    ("corr",): ("correlation", "write `Cov(X, Y)/sqrt(Var(X)*Var(Y))`"),
    ("median", "quantile"): ("quantile", "declare it, with a hypothesis such as `Prob(X <= m) >= 1/2`"),
    ("logdet",): ("such matrix function", "write `log(det(A))`"),
    ("clip", "clamp"): ("clipping", "write `Min(Max(x, a), b)`"),
    ("diam",): ("diameter", "say in a hypothesis that `All(norm(x - y) <= D, (x, 'C'), (y, 'C'))`"),
    ("card", "count", "len"): ("size of a set", "count with `Sum(1, (i, 1, n), where=relation)`"),
    ("rank", "eig", "svd", "pinv", "kron"): (
        "such matrix function",
        "`lmin`, `lmax`, `smin`, `smax` and `inv` exist",
    ),
    ("expm", "logm", "sqrtm"): (
        "function of eigenvalues",
        "declare the result, with a hypothesis such as `R @ R == A`",
    ),
    ("implies", "iff"): ("implication", "write `not a or b`, or give a as a hypothesis"),
    ("mod",): ("remainder", "write `a - n*floor(a/n)`"),
    ("Poisson", "Binomial", "Exponential", "Geometric", "Beta", "Laplace", "subgaussian"): (
        "such law",
        "it has `Normal`, `Bernoulli`, `Rademacher` and `Uniform`; or declare any `law(D)`",
    ),
}


def missing(word: str) -> str:
    """Which form this word would be, and what to write instead, if it is a well-known one."""
    for words, (form, nearest) in _MISSING.items():
        if word in words or word.lower() in words:
            return f"the language has no {form}; {nearest}"
    return ""


def suggestion(word: str, declared: Iterable[str]) -> str:
    built_in = {operator.word for operator in OPERATORS.values() if operator.callable or operator.usage}
    known = [*sorted(declared), *sorted(built_in)]
    spelled = _SPELLINGS.get(word.lower()) or {name.lower(): name for name in reversed(known)}.get(
        word.lower()
    )
    close = [spelled] if spelled else difflib.get_close_matches(word, known, 1, 0.7)
    return f" (did you mean `{close[0]}`?)" if close and close[0] != word else ""
