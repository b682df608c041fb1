"""Quantifiers and suprema over domains that cannot be listed, settled with what a certificate offers.

`"instances"` lists values for a bound name. One at which an `All` fails settles it, and each gives a lower
bound on a supremum. The other direction needs a proof, which `"proofs"` holds under the text of its goal.
`"bounds"` lists numbers that such a proof may show a supremum not to exceed. Where a goal asks for a
number at which an `All` fails, `"choices"` may give a formula for it, also under the text of the goal.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from flint import arb, fmpq

from proofkit.language import Claim, to_text
from proofkit.language.domains import Domain, Integers, Interval, Subset
from proofkit.language.operators import range_of
from proofkit.language.outcomes import negation
from proofkit.language.tree import (
    INFINITE,
    INFINITY,
    Bind,
    Call,
    Expr,
    Var,
    call,
    free_names,
    fresh_name,
    num,
    opened,
)
from proofkit.trusted.errors import CannotTell, Rejected, TooCostly
from proofkit.trusted.evaluation.arithmetic import MAX_STEPS
from proofkit.trusted.evaluation.evaluator import ExactEvaluator
from proofkit.trusted.evaluation.residuals import Residual
from proofkit.trusted.evaluation.witnesses import ExactReader, formula_in, refused
from proofkit.trusted.interpretation.values import Values
from proofkit.trusted.proof import check_proof

HEAD = 8  # of an infinite range of whole numbers, so many are listed and the rest are left to a proof
_BOUND = Var("#bound")


def chosen(goal: Expr, formula: Any, names: tuple[str, ...] = ()) -> Expr:
    """A goal that implies this one: the `not All` under its leading quantifiers is put at the formula."""
    match goal:
        case Bind("All", (name,), body, domain):
            return Bind("All", (name,), chosen(body, formula, (*names, name)), domain)
        case Call("not", (Call("not", (inner,)),)):
            return chosen(inner, formula, names)
        case Call("not", (Bind("All", _, _, (Interval() | Integers() as domain,)) as statement,)):
            term = formula_in(formula, *names)
            return call(
                "and", *domain.totality(term), *domain.membership(term), negation(opened(statement, term))
            )
    return goal


class Advised(ExactEvaluator):
    def __init__(self, certificate: Mapping[str, Any], max_steps: float = MAX_STEPS) -> None:
        super().__init__(max_steps)
        self.certificate = certificate
        self._proved: set[Expr] = set()

    # What the certificate offers.

    def instances(self, binder: Bind, domain: Domain, values: Values) -> Iterator[Any]:
        """Members of the domain."""
        reader = ExactReader(self, {}, {})
        offered = self.certificate.get("instances", {}).get(binder.names[0], ())
        for data in () if domain.random else offered:
            try:
                with refused(binder.names[0]):
                    member = reader.confined(domain, data, values)
            except TooCostly:
                raise
            except Rejected:
                continue
            yield member

    def bounds(self, reached: Any) -> Iterable[Any]:
        return self.certificate.get("bounds", ())

    def proof(self, goal: Expr) -> Any:
        return self.certificate.get("proofs", {}).get(to_text(goal))

    def choice_for(self, goal: Expr) -> Any:
        return self.certificate.get("choices", {}).get(to_text(goal))

    # What follows from it.

    def integral(self, expr: Bind, values: Values) -> Any:
        """Maps are put in first, so that their domains need not be checked on every ball."""
        if expr.op == "Lebesgue":
            with suppress(CannotTell):
                expr, values = self._reduced(lambda at: at.value(expr, values)), {}
        return super().integral(expr, values)

    def shows(self, goal: Expr) -> bool:
        """Whether a closed relation is shown to hold."""
        if goal in self._proved or self._is_plain(goal):
            return True
        if (choice := self.choice_for(goal)) is not None:
            with refused("a choice"):
                return (stronger := chosen(goal, choice)) != goal and self.shows(stronger)
        if (proof := self.proof(goal)) is None:
            return False
        check_proof(Claim(goal), proof)
        self._proved.add(goal)
        return True

    def _is_plain(self, goal: Expr) -> bool:
        match goal:
            case Call("and", parts):
                return all(map(self._is_plain, parts))
            case Bind("All", names, body):
                return free_names(body).isdisjoint(names) and self._is_plain(body)
        with suppress(Rejected):
            return ExactEvaluator(20_000).holds(goal, {})
        return False

    def _reduced(self, reduce: Callable[[Residual], Any]) -> Any:
        residual = Residual()
        try:
            return reduce(residual)
        except Rejected as reason:  # even Undefined, since a part may stand under a condition that fails
            raise CannotTell(str(reason)) from None
        finally:
            self.spend(residual.steps)

    def unlisted_for_all(self, expr: Bind, values: Values) -> bool:
        domain, body = range_of(expr), self.body(expr, values)
        for member in self.instances(expr, domain, values):
            with suppress(Rejected):
                if not body(member):
                    return False
        if isinstance(domain, Integers) and (low := domain.span.args[0]) not in INFINITE:
            split = call("add", low, num(HEAD))
            head = Integers("int", (Interval(f"{domain.span.op[0]})", (low, split)),))
            if not self.holds(Bind("All", expr.names, expr.body, (head,)), values):
                return False
            expr = Bind("All", expr.names, expr.body, (Integers.between(split, INFINITY),))
        if not self.established(expr, values):
            raise CannotTell("an All over a range that cannot be listed needs a proof")
        return True

    def established(self, statement: Bind, values: Values) -> bool:
        return self.shows(self._reduced(lambda at: at.relation(statement, values)))

    def unlisted_extreme(self, expr: Bind, values: Values) -> Any:
        domain, body = range_of(expr), self.body(expr, values)
        base = domain.base if isinstance(domain, Subset) else domain
        found = [
            self.scalar(body(x)) for x in self.instances(expr, base, values) if self.admits(domain, x, values)
        ]
        if not found:
            raise CannotTell("no point was found in the range of a supremum")
        op, order = ("Max", "<=") if expr.op == "Sup" else ("Min", ">=")
        reached = self.apply(op, *found)
        point = Var(fresh_name("x", free_names(expr)))
        beyond = call(order, opened(expr, point), _BOUND)
        if isinstance(domain, Subset):  # which also shows that the condition is defined
            beyond = call(
                "or", call("not", domain.condition(point)), call("and", domain.condition(point), beyond)
            )
        statement = Bind("All", (point.name,), beyond, (base,))
        if isinstance(reached, fmpq) and self.established(statement, values | {_BOUND.name: reached}):
            return reached
        with refused("a bound"):
            offered = [ExactReader(self, {}, {}).rational(bound, {}) for bound in self.bounds(reached)]
        for bound in sorted(offered, reverse=expr.op == "Inf"):
            if self.established(statement, values | {_BOUND.name: bound}):
                return arb(reached).union(arb(bound))
        raise CannotTell("a supremum over a range that cannot be listed needs a proof")
