"""What a size is at most, by the sizes of its parts. These are proposals, which the library has to prove."""

from __future__ import annotations

from collections.abc import Iterator

from proofkit.language.domains import Functions
from proofkit.language.sorts import NUMBER, Array
from proofkit.language.tree import INFINITE, ONE, Bind, Call, Expr, Var, call, children, minus, op_of, opened
from proofkit.search.prove import descent, shapes
from proofkit.search.prove.facts import forms
from proofkit.search.prove.facts.forms import Forms
from proofkit.search.prove.facts.values import declared

SIZES = ("Abs", "norm", "fronorm", "opnorm")
_CONTRACTIONS = (*SIZES, "relu", "tanh", "sin", "cos", "Max", "Min", "proj")
_CONSTANT_OF = {"apply": "lipschitz", "grad": "smooth"}


def splits(known: Forms, term: Expr) -> Iterator[Expr]:
    if op_of(term) == "dot":
        yield call("Abs", term)
    elif op_of(term) in SIZES and len(children(term)) == 1:
        sizes, (inner,) = _Sizes(known, op_of(term)), children(term)
        parts = forms.summands(inner)
        taken = [children(part)[0] for part in parts if op_of(part) == "neg"]
        if len(parts) == 2 * len(taken):
            kept = forms.total([part for part in parts if op_of(part) != "neg"])
            yield from (split for split in sizes.of_difference(kept, forms.total(taken)) if split != term)
        yield from sizes.of_whole(inner)


class _Sizes:
    def __init__(self, known: Forms, op: str) -> None:
        self.known, self.op = known, op

    def size(self, term: Expr) -> Expr:
        return call("Abs" if self.known.sort(term) == NUMBER else self.op.replace("Abs", "norm"), term)

    def _inside(self, binder: Bind) -> tuple[Var, _Sizes]:
        k = Var(self.known.context.fresh("k", binder))
        return k, _Sizes(Forms(shapes.at_point(self.known.context, binder, k)), self.op)

    def of_whole(self, term: Expr) -> Iterator[Expr]:
        match term:
            case Call("add", (Call("eye"), Call("neg", (step,)))) if self.op == "opnorm":
                *weights, matrix = forms.factors(step)
                if self.known.is_symmetric(matrix):
                    yield minus(ONE, forms.product([*weights, call("lmin", matrix)]))
                yield call("add", ONE, self.size(step))
            case Call("add", parts):
                for place, part in enumerate(parts if len(parts) > 2 else ()):
                    rest = forms.total([*parts[:place], *parts[place + 1 :]])
                    yield call("add", self.size(part), self.size(rest))
                yield forms.total([*map(self.size, parts)])
            case Call("neg", (inner,)):
                yield self.size(inner)
            case Call("mul" | "div") if len(parts := tuple(forms.factors(term))) > 1:
                yield forms.product([*map(self.size, parts)])
            case Call("dot", parts):
                yield forms.product([call("norm", part) for part in parts])
                for x, y in (parts, parts[::-1]):
                    yield shapes.formula("norm(x, 1)*norm(y, oo)", x=x, y=y)
                if isinstance(sort := self.known.sort(parts[0]), Array):
                    yield shapes.formula("Sum(Abs(x[k])*Abs(y[k]), (k, 1, n))", x=x, y=y, n=sort.rows)
            case Call("index", (owner, _)) if isinstance(sort := self.known.sort(owner), Array):
                yield from (shapes.formula(text, x=owner) for text in ("norm(x)", "norm(x, oo)"))
            case Call("matmul", (left, right)):
                yield call("mul", call("opnorm", left), self.size(right))
                if self.op == "fronorm":
                    yield call("mul", self.size(left), call("opnorm", right))
            case Call("matpow", (base, count)) if self.op == "opnorm":
                yield call("pow", self.size(base), count)
            case Call("inv", (Call("add", (_, shift)),)) if self.op == "opnorm":
                weights = [factor for factor in forms.factors(shift) if op_of(factor) != "eye"]
                if len(weights) < len(forms.factors(shift)):
                    yield call("div", ONE, forms.product(weights))
            case Call("Expect", (body,)):
                yield call("Expect", self.size(body))
            case Bind("Sum" | "Mean", _, _, args) if {*args}.isdisjoint(INFINITE):
                k, inner_sizes = self._inside(term)
                yield Bind(term.op, (k.name,), inner_sizes.size(opened(term, k)), args)
            case _ if self.op == "opnorm" and self.known.is_symmetric(term):
                yield call("lmax", term)

    def of_difference(self, one: Expr, other: Expr) -> Iterator[Expr]:
        """Through what the two terms share."""
        if op_of(one) == op_of(other) == "add" and len(children(one)) == len(children(other)):
            alike = descent.paired(*self.known.uncommon(one, other, forms.summands))
            yield forms.total([self.size(minus(*pair)) for pair in alike])
            return
        mine, theirs = self.known.uncommon(one, other, forms.factors)
        common = self.known.uncommon(one, forms.product(mine), forms.factors)[0]
        if common and mine and theirs:
            apart = minus(forms.product(mine), forms.product(theirs))
            yield forms.product([*map(self.size, (*common, apart))])
        elif isinstance(one, Bind) and isinstance(other, Bind):
            if (one.op, one.args) == (other.op, other.args) and one.op in ("Sum", "Mean", "Sup", "Inf"):
                k, inner = self._inside(one)
                apart = inner.size(minus(opened(one, k), opened(other, k)))
                yield Bind(one.op.replace("Inf", "Sup"), (k.name,), apart, one.args)
        elif op_of(one) == op_of(other) != "" and len(children(one)) == len(children(other)):
            pairs = list(zip(children(one), children(other), strict=True))
            changed = [place for place, (a, b) in enumerate(pairs) if a != b]
            if len(changed) == 1:
                yield from self._of_one_change(one, changed[0], minus(*pairs[changed[0]]))
            elif len(changed) == len(pairs) == 2 and op_of(one) in ("dot", "matmul", "mul"):
                (a, b), (c, d) = pairs
                for between in (call(op_of(one), b, c), call(op_of(one), a, d)):
                    yield call("add", self.size(minus(one, between)), self.size(minus(between, other)))

    def _of_one_change(self, term: Expr, place: int, change: Expr) -> Iterator[Expr]:
        op, parts = op_of(term), children(term)
        if op in _CONTRACTIONS:
            yield call(op, change) if op in SIZES else self.size(change)
        elif op == "Expect":
            yield call("Expect", self.size(change))
        elif op in ("dot", "matmul"):
            yield self.size(call(op, *parts[:place], change, *parts[place + 1 :]))
        elif op in _CONSTANT_OF and isinstance(domain := declared(self.known.context, parts[0]), Functions):
            for kind in (kind for kind in domain.classes if kind.op == _CONSTANT_OF[op]):
                yield call("mul", *kind.args, self.size(change))
