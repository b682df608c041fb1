"""Signs that follow from the ranges of several variables."""

from __future__ import annotations

from proofkit.language.domains import Interval, declared_domain
from proofkit.language.tree import INFINITE, ZERO, Var, call, free_names, num, op_of
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import combination, lemmas
from proofkit.search.prove.script import Script
from proofkit.trusted.algebra.signs import POSITIVE

_MAX_VALUES = 6
_MAX_SQUARES = 4


def add_squares(script: Script) -> bool:
    """The square of the norm of a sum is not negative, which its normal form no longer shows."""
    powers = shapes.terms_of([script.goal.relation], "pow")
    lengths = (term for term in powers if op_of(term.args[0]) in shapes.LENGTHS and term.args[1] == num(2))
    squares = [term for term in lengths if len(script.scalar(term).terms) > 1]
    count = len(script.context.facts)
    for square in squares if len(squares) <= _MAX_SQUARES else ():
        script.have(call(">=", square, num(0)), lemmas.at_once)
    return len(script.context.facts) > count


def add_signs(script: Script) -> bool:
    """The sign of a variable whose range starts at another positive one, as L in [mu, oo) does."""
    found, names = False, free_names(script.goal.relation, *(fact.expr for fact in script.related))
    for name, domain in script.context.domains.items():
        if name in names and isinstance(domain, Interval) and free_names(low := domain.args[0]):
            start = script.context.scalar_if_defined(low)
            sign = call(">", Var(name), num(0))
            if start and script.context.signs(start) == POSITIVE and not script.evident(sign):
                found |= script.attempt(Script.have, sign, combination.linear)
    return found


def add_ends(script: Script) -> bool:
    """The range of a map's value or a family's member is evident, but only facts are multiplied together."""
    context, found = script.context, False
    for term in shapes.terms_of(shapes.unknowns(script.gap, *script.related), "apply", "index")[:_MAX_VALUES]:
        if script.in_scope(term) and isinstance(domain := declared_domain(term, context.domains), Interval):
            for op, end in zip((">=", "<="), domain.args, strict=True):
                if end not in (ZERO, *INFINITE) and script.first_time(("end", term, op)):
                    found |= script.can_have(call(op, term, end))
    return found
