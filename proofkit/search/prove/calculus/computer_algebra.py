"""Asking SymPy for an antiderivative or a telescoping sum. Its answer is only a candidate."""

from __future__ import annotations

from collections.abc import Collection

from proofkit.language import parse
from proofkit.language.tree import Expr, Var, free_names
from proofkit.search.prove import shapes
from proofkit.search.prove.script import Script, Stuck
from proofkit.search.symbolic import _limited
from proofkit.trusted.algebra.signs import POSITIVE

_COST = 150_000
_MAX_CALLS = 600_000


def candidate(script: Script, expr: Expr, x: Var, summing: bool) -> Expr:
    if not script.thorough or shapes.terms_of([expr], "index", "apply", "dot", "Expect", "Sum"):
        raise Stuck
    names = sorted(free_names(expr) | {x.name})
    positive = tuple(name for name in names if script.context.signs(script.scalar(Var(name))) == POSITIVE)
    # A case split starts the goal again, and would ask the same question.
    question, answers = (expr, x, summing, positive), script.ledger.answers
    if question not in answers:
        script.spend(_COST)
        answers[question] = _ask(expr, x, names, positive, summing)
    if (answer := answers[question]) is None:
        raise Stuck
    return parse(answer, script.context.domains)


def _ask(expr: Expr, x: Var, names: list[str], positive: Collection[str], summing: bool) -> str | None:
    import sympy
    from sympy.concrete.gosper import gosper_term
    from sympy.core.cache import clear_cache
    from sympy.integrals.manualintegrate import manualintegrate

    from proofkit.search.sympy_form import to_sympy

    symbols = {name: sympy.Symbol(name, real=True, positive=name in positive or None) for name in names}
    variable, growth = symbols[x.name], sympy.Dummy(positive=True)

    def with_whole_roots(term: sympy.Expr) -> sympy.Expr:
        """The normal form splits the root of a product, such as 1 - x**2, which the tables know whole."""
        bases: dict[sympy.Expr, list[sympy.Expr]] = {}
        for base, power in (factor.as_base_exp() for factor in sympy.Mul.make_args(term)):
            bases.setdefault(power, []).append(base)
        roots = {k: [sympy.Mul(*group).expand()] for k, group in bases.items() if k.is_Rational and k.q > 1}
        return sympy.Mul(*(base**k for k, group in (bases | roots).items() for base in group))

    def work() -> str:
        term = to_sympy(expr, symbols)
        if summing:
            term = sympy.factor(term)
            found = gosper_term(term, variable) * term
        elif term.is_rational_function(variable) or term.has(sympy.sin, sympy.cos):
            found = sympy.integrate(term, variable, conds="none", meijerg=False)
        elif (in_growth := term.subs(variable, sympy.log(growth))).is_rational_function(growth):
            found = sympy.integrate(sympy.factor(in_growth / growth), growth).subs(
                growth, sympy.exp(variable)
            )
        else:
            found = manualintegrate(with_whole_roots(sympy.factor(term)), variable)
        return str(found.replace(sympy.log, lambda inner: sympy.log(sympy.Abs(inner))))

    clear_cache()  # so that the count of calls does not depend on earlier questions
    return _limited(work, _MAX_CALLS) or None
