"""What is left of a relation along a curve, whose sizes may grow with its parameter."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from flint import fmpq

from proofkit.language.domains import Integers
from proofkit.language.formulas import template
from proofkit.language.operators import OPERATORS, range_of
from proofkit.language.tree import ONE, Bind, Call, Expr, Var, call, free_names, num
from proofkit.trusted.errors import CannotTell
from proofkit.trusted.evaluation.gaussians import mean_by_moments
from proofkit.trusted.evaluation.maps import require_inside
from proofkit.trusted.evaluation.matrices import entries
from proofkit.trusted.evaluation.residuals import Residual, tree_of
from proofkit.trusted.interpretation.dependence import degree, replaced
from proofkit.trusted.interpretation.values import Normal, Values

PARAMETER = Var("s")
_LENGTH = Var("#length")
_CHI_MOMENT = "2**(v/2)*gamma((u + v)/2)/gamma(u/2)"
# For an array whose entry is u and whose size is v, as a vector and as a multiple of the identity.
_OF_VECTOR = {"dim": "v + 0*u", **dict.fromkeys(("norm", "fronorm", "opnorm", "smin"), "sqrt(v)*Abs(u)")}
_OF_SQUARE = {"trace": "v*u", "det": "u**v", "fronorm": "sqrt(v)*Abs(u)", "lmin": "u", "lmax": "u"}
_OF_SQUARE |= {"opnorm": "Abs(u)", "smin": "Abs(u)"}


@dataclass(frozen=True)
class Even:
    """A vector with one entry throughout, or if `square` that multiple of the identity. Its size grows."""

    entry: Any
    size: Expr
    square: bool


class Along(Residual):
    def __init__(self, start: int) -> None:
        super().__init__(max_steps=60_000)
        self.ranges.append((PARAMETER.name, Integers.between(num(start), call("oo"))))
        self.owed: list[Expr] = []

    def insist(self, relation: Expr, values: Values) -> None:
        self.owed.append(self.relation(relation, values))

    def growing_size(self, size: Any) -> Expr:
        require_inside(self, Integers.between(ONE, call("oo")), size, {})
        return size

    def operation(self, expr: Any, values: Values) -> Any:
        return self.apply(expr.op, *[self.value(arg, values) for arg in expr.args])

    def operate(self, op: str, *args: Any) -> Any:
        if op in ("ones", "eye") and isinstance(args[0], Expr):
            return Even(fmpq(1), self.growing_size(args[0]), op == "eye")
        if not (arrays := [arg for arg in args if isinstance(arg, Even)]):
            return super().operate(op, *args)
        first, last = arrays[0], arrays[-1]
        if any(x.size != first.size for x in arrays) or any(isinstance(arg, list) for arg in args):
            raise CannotTell("growing sizes are not known to agree")
        parts = [arg.entry if isinstance(arg, Even) else arg for arg in args]
        alike = len(arrays) == len(args) and all(x.square == first.square for x in arrays)
        if formula := (_OF_SQUARE if first.square else _OF_VECTOR).get(op):
            return self.value(template(formula), {"u": first.entry, "v": first.size})
        match op:
            case "dot" if alike and not first.square:
                return self.apply("mul", first.size, *parts)
            case "hadamard" | "matmul" if alike if op == "hadamard" else len(arrays) == 2 and first.square:
                return replace(last, entry=self.apply("mul", *parts))
            case "transpose" | "diag" if first.square == (op == "transpose"):
                return replace(first, square=True)
            case "inv" if first.square:
                return replace(first, entry=self.apply("div", fmpq(1), first.entry))
            case "add" | "neg" if alike:
                return replace(first, entry=self.apply(op, *parts))
            case "mul" | "div" if len(arrays) == 1 and (op == "mul" or first is args[0]):
                return replace(first, entry=self.apply(op, *parts))
            case _ if len(args) == 1 or (op == "pow" and len(arrays) == 1 and first is args[0]):
                if OPERATORS[op].signature.entrywise and not first.square:
                    return replace(first, entry=self.apply(op, *parts))
        raise CannotTell(f"{op} is taken of an array that grows")

    def entry(self, array: Any, *indices: Any) -> Any:
        if not isinstance(array, Even):
            return super().entry(array, *indices)
        if array.square or len(indices) > 1:
            raise CannotTell("an entry is taken of a matrix that grows")
        require_inside(self, Integers.between(ONE, Var("#size")), indices[0], {"#size": array.size})
        return array.entry

    def sides(self, relation: Call, values: Values) -> list[Any]:
        found = super().sides(relation, values)
        kinds = {
            (x.size, x.square) if isinstance(x, Even) else None
            for x, side in zip(found, relation.args, strict=True)
            if side != num(0)
        }
        if relation.op in ("==", "!=") and len(kinds) == 1:
            return [x.entry if isinstance(x, Even) else x for x in found]
        return found

    def _constant_body(self, expr: Bind, ends: list[Any], values: Values) -> Any:
        """The body, if it is one value throughout a range of whole numbers that is not empty."""
        with self.within():
            index = self.number_in(Integers.between(*map(tree_of, ends)))
            body = self.value(expr.body, {**values, expr.names[0]: index})
        used = (x.entry if isinstance(x, Even) else x for x in entries(body))
        if index.name in free_names(*map(tree_of, used)):
            return None
        require_inside(self, Integers.between(Var("#low"), call("oo")), ends[1], {"#low": ends[0]})
        require_inside(self, Integers.between(call("neg", call("oo")), call("oo")), ends[0], {})
        return body

    def series(self, expr: Bind, values: Values) -> Any:
        ends = [self.value(arg, values) for arg in expr.args]
        if expr.op == "Sum" and free_names(*map(tree_of, ends)):
            with suppress(CannotTell):
                if (body := self._constant_body(expr, ends, values)) is not None:
                    return self.apply(
                        "mul", self.apply("add", ends[1], self.apply("neg", ends[0]), fmpq(1)), body
                    )
        return super().series(expr, values)

    def extreme(self, expr: Bind, values: Values) -> Any:
        if isinstance(domain := range_of(expr), Integers) and domain.span.op == "[]":
            ends = [self.value(end, values) for end in domain.span.args]
            if (
                free_names(*map(tree_of, ends))
                and (body := self._constant_body(expr, ends, values)) is not None
            ):
                return body
        return super().extreme(expr, values)

    def over_normals(self, body: Expr, normals: Mapping[str, Normal], values: Values) -> Any:
        """A polynomial in the length of one Gaussian vector has a mean in every dimension."""
        if all(isinstance(law.size, int) for law in normals.values()):
            return super().over_normals(body, normals, values)
        (name, law), *others = normals.items()
        body = replaced(body, call("dot", Var(name), Var(name)), call("pow", _LENGTH, num(2)))
        body = replaced(body, call("norm", Var(name)), _LENGTH)
        if others or name in free_names(body):
            raise CannotTell("a mean over a Gaussian vector that grows is not of a known kind")

        def moment(k: int) -> Any:
            if k % 2:
                return self.value(template(_CHI_MOMENT), {"u": law.size, "v": fmpq(k)})
            return self.apply("mul", fmpq(1), *(self.apply("add", law.size, fmpq(j)) for j in range(0, k, 2)))

        bound = degree(body, {_LENGTH.name}, values)
        return mean_by_moments(
            self.apply, lambda r: self.value(body, {**values, _LENGTH.name: r}), bound, moment
        )
