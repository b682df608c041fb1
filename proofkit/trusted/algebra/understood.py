"""The forms that the rules understand. A proof about any other is rejected."""

from __future__ import annotations

from proofkit.language import domains, to_text
from proofkit.language.tree import Bind, Call, Expr, op_of, walk
from proofkit.trusted.errors import Rejected

_OPS = """If Indicator Sup Inf Mean Family Map Lebesgue tuple known lesssim belongs proj diag ones dim
pnorm maxnorm Expect_given Var_given Prob_given independent_members density KL KL_of_laws entropy
entropy_of_law joint_entropy entropy_given information information_given normal_law Bernoulli Rademacher
Uniform Categorical"""
_NOT_UNDERSTOOD = frozenset(_OPS.split())
_CLASSES = ("convex", "smooth", "strongly_convex", "lipschitz")


def _plain(domain: Expr) -> bool:
    return isinstance(domain, domains.Numbers | domains.Arrays | domains.Anything) and domain.op != "simplex"


def _understood(node: Expr) -> bool:
    if isinstance(node, Call | Bind):
        return node.op not in _NOT_UNDERSTOOD
    if isinstance(node, domains.Partial):
        return all(map(_plain, node.args))
    if isinstance(node, domains.Gaussian):
        return len(node.args) == 1
    if isinstance(node, domains.Random | domains.Sequences):
        return _plain(node.args[-1])
    if isinstance(node, domains.Functions):
        return node.everywhere
    if isinstance(node, domains.FunctionClass):
        return op_of(node) in _CLASSES
    return not isinstance(node, domains.Domain) or _plain(node)


def require_understood(expr: Expr) -> Expr:
    for node in walk(expr):
        if not _understood(node):
            raise Rejected(f"no rule knows `{to_text(node):.200}`")
    return expr
