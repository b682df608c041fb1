"""Mistakes that an author might make in the formal statements. Each must cost a node its `certified`.

A slip in a definition is planted in the first claim that is derived from it.
"""

import re

from proofkit import Node, Slip, Statement

from .notation import vanishes
from .pull_back import PULLED_BACK, SUBSTITUTION

# The sizes, with the first and the layer's own exchanged. So the layer's own width grows first.
_SWAPPED = "Family(If(k == layer, n[1], If(k == 1, n[layer], n[k])), (k, 1, oo))"
_OTHER_ORDER = vanishes(re.sub(r"\bn\b", _SWAPPED, PULLED_BACK), "layer")

# For each node: the slip, a piece of one of its claims, and what replaces that piece.
_SLIPS = {
    "any-layer": [("fan-out scaling", "/sqrt(width(n)[r])", "/sqrt(width(n)[r + 1])")],
    "forward": [("s at the wrong layer", "slope(U(theta, n, r, a, i))", "slope(U(theta, n, r + 1, c, i))")],
    "F2": [
        (
            "covariance taken as a factor",
            "Normal2(Sum(left[q]**2, (q, 0, k))",
            "Normal2(Sum(left[q]**2, (q, 0, k))**2",
        )
    ],
    "F3": [
        ("E W⁴ = 2", "== 3", "== 2"),
        ("rate 1/n² in the weak law", "(count*eta**2)", "(count**2*eta**2)"),
    ],
    "1.1": [("β for β² in the claim", "*Sigma(1, i, j)", "*(dot(x[i], x[j])/n0 + beta)")],
    "2.1": [
        ("bias Gram dropped from the claim", "C(W, n, r + 1, i, j) -", "C(W, n, r + 1, i, j) - beta**2 -"),
        ("σ for s in the claim", "s(U(W, n, r, c, i))*s(", "sigma(U(W, n, r, c, i))*sigma("),
    ],
    "2.2": [
        ("only a = b in the claim", "*K(W, n, r, a, i, b, j)", "*K(W, n, r, a, i, b, j)*Indicator(a == b)"),
        ("no δ_ce in the claim", "Indicator(c == e)*C(", "C("),
        ("β for β² in the claim", "C(W, n, r + 1, i, j)", "(C(W, n, r + 1, i, j) - beta**2 + beta)"),
        ("fan-out scaling in the claim", ")/width(n)[r]", ")/width(n)[r + 1]"),
        ("both s at x_i in the claim", "s(U(W, n, r, b, j))", "s(U(W, n, r, b, i))"),
    ],
    "3.1b": [
        ("the layer's own width grows too", "(n, layer - 1)", "(n, layer)"),
        ("the limits in the other order", SUBSTITUTION, _OTHER_ORDER),
    ],
    "3.1": [
        (
            "Θ + Σ̇ for Θ Σ̇ in the claim",
            "K_inf)[i, j]",
            "K_inf)[i, j] + Theta(L, i, j) - Theta(L - 1, i, j) - Sigma_dot(L, i, j) - Sigma(L, i, j)",
        ),
        (
            "Σ for Θ in the claim",
            "K_inf)[i, j]",
            "K_inf)[i, j] + (Theta(L - 1, i, j) - Sigma(L - 1, i, j))*Sigma_dot(L, i, j)",
        ),
    ],
    "rate": [("a rate of 1/n²", "(n[1]*eps**2)", "(n[1]**2*eps**2)")],
    "4.1gh": [("σ on the output", "f(path(h), n)[i]", "sigma(f(path(h), n)[i])")],
    "4.1": [
        ("1/N dropped from the claim on ḟ", "n)/N @ d", "n) @ d"),
        ("K∞ for K_t in the claim on ḟ", "-NTK(flow(n, t), n)/N", "-K_inf/N"),
    ],
}


def formal_slips(node: Node) -> list[Slip]:
    """Each replaces the whole text of every claim and hypothesis that has its piece."""
    stated = [entry if isinstance(entry, Statement) else Statement(str(entry)) for entry in node.claims]
    texts = [text for statement in stated for text in (statement.claim, *statement.given)]
    return [
        Slip(name, {text: text.replace(piece, mistake) for text in texts if piece in text})
        for name, piece, mistake in _SLIPS.get(node.id, ())
    ]
