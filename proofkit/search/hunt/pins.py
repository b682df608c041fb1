"""For each premise, the gene that is moved to meet it. Random points almost never meet many premises."""

from __future__ import annotations

import graphlib
from dataclasses import dataclass
from typing import Any

from proofkit.language import Claim
from proofkit.language.domains import REAL
from proofkit.language.operators import COMPARISONS
from proofkit.language.tree import Bind, Call, Expr, Var, call, children, free_names, num, op_of, walk
from proofkit.search.hunt.space import Shape, Space, gene_number

_MAX_COUPLED = 8
_LINEAR = ("add", "neg", "Expect", "transpose", "trace", "index", "grad", "apply")
_PRODUCTS = ("mul", "dot", "matmul")


@dataclass(frozen=True)
class Pin:
    """A premise, with the gene that is moved to meet it. With several genes, it fixes their norm."""

    relation: Call
    genes: tuple[int, ...]
    premise: Call | None = None  # as it was written, if `relation` has brought in roots


class PinnedSpace(Space):
    """A space with the pins of its premises."""

    def __init__(self, claim: Claim, shape: Shape) -> None:
        super().__init__(claim, shape)
        self.pins, self.coupled = _choose_pins(self)


def gap(relation: Call) -> Expr:
    return call("add", relation.args[0], call("neg", relation.args[1]))


def _choose_pins(space: Space) -> tuple[list[Pin], list[Pin]]:
    """The pins, each after those whose genes it uses; and the equalities among them that form cycles."""
    uses: dict[Pin, set[int]] = {}
    taken: set[int] = set()
    events = (children(p)[0] if op_of(p) == "surely" else p for p in space.premises)
    comparisons = [p for p in events if isinstance(p, Call) and p.op in COMPARISONS and p.op != "!="]
    for premise in sorted(comparisons, key=lambda relation: relation.op != "=="):
        used = _genes_in(space, premise)
        free = used - taken
        for pin in (
            _by_entry(space, premise, free) or _by_norm(space, premise, free) or _by_one(space, premise, free)
        ):
            uses[pin] = used - set(pin.genes) if pin.relation == premise else used & taken
            taken.update(pin.genes if premise.op == "==" else ())
    graph = {pin: [other for other in uses if used.intersection(other.genes)] for pin, used in uses.items()}
    coupled: list[Pin] = []
    while True:
        try:
            return list(graphlib.TopologicalSorter(graph).static_order()), coupled[:_MAX_COUPLED]
        except graphlib.CycleError as error:
            cycle = error.args[1]
            graph[cycle[1]].remove(cycle[0])
            if all(pin.relation.op == "==" and len(pin.genes) == 1 for pin in cycle):
                coupled = list(dict.fromkeys([*coupled, *cycle]))


def _template(space: Space, expr: Expr) -> Any:
    """The template of a variable or of one of its entries, if `expr` is one."""
    if isinstance(expr, Var):
        return expr if expr.name[0] == "@" else space.templates.get(expr.name)
    if not (isinstance(expr, Call) and expr.op == "index"):
        return None
    array, *indices = expr.args
    part = _template(space, array)
    domain = dict(space.claim.variables).get(array.name) if isinstance(array, Var) else None
    first = space.size(domain.args[0]) if domain is not None and domain.op == "seq" else 1
    for index in indices:
        if not isinstance(part, list) or not free_names(index) <= space.sizes.keys():
            return None
        place = space.size(index) - first
        part = part[place] if 0 <= place < len(part) else None
    return part


def _genes_in(space: Space, thing: Any) -> set[int]:
    if isinstance(thing, list | dict):
        parts = thing.values() if isinstance(thing, dict) else thing
        return set().union(*(_genes_in(space, part) for part in parts))
    if (number := gene_number(thing)) is not None:
        return {number}
    if not isinstance(thing, Var | Call | Bind):
        return set()
    part = _template(space, thing)
    return _genes_in(space, list(children(thing)) if part is None else part)


def _vectors(space: Space, expr: Expr) -> list[list[Expr]]:
    """Lists of genes that move the entries of a vector expression one by one, the most direct last."""
    part = _template(space, expr)
    if isinstance(part, dict) and "values" in part:
        part = part["values"][-1]
    if isinstance(part, list):
        return [part] if part and all(gene_number(leaf) is not None for leaf in part) else []
    if not isinstance(expr, Call):
        return []
    if expr.op == "grad":
        return [[spline["slope"] for spline in _template(space, expr.args[0])["coordinates"]]]
    if expr.op == "matmul" and isinstance(rows := _template(space, expr.args[0]), list):
        return [[row[-1] for row in rows if isinstance(row, list)]]
    linear = expr.op in ("add", "neg", "mul", "div", "Expect")
    return [vector for arg in expr.args for vector in _vectors(space, arg)] if linear else []


def _by_entry(space: Space, premise: Call, free: set[int]) -> list[Pin]:
    """An equality of vectors is one equality for each entry."""
    left, right = premise.args
    if premise.op != "==":
        return []
    if isinstance(left, Call) and left.op == "norm" and right == num(0):
        left = left.args[0]
    if right == num(0):
        right = call("mul", right, left)
    bare = [side for side in (right, left) if _template(space, side) is not None]
    random = [side for side in (right, left) if isinstance(side, Call) and side.op == "Expect"]
    for vector in reversed([v for side in (right, left, *random, *bare) for v in _vectors(space, side)]):
        numbers = [
            (k, number) for k, leaf in enumerate(vector, 1) if (number := gene_number(leaf)) is not None
        ]
        if numbers and all(number in free for _, number in numbers):
            return [
                Pin(call("==", call("index", left, num(k)), call("index", right, num(k))), (number,))
                for k, number in numbers
            ]
    return []


def _squared(expr: Expr) -> Expr | None:
    return expr.args[0] if isinstance(expr, Call) and expr.op == "pow" and expr.args[1] == num(2) else None


def _by_norm(space: Space, premise: Call, free: set[int]) -> list[Pin]:
    """A bound on the norm of an array, or a sum of squares that equals something else."""
    mirrored = premise.op.translate(str.maketrans("<>", "><"))
    left, right = premise.args
    for op, side, other in ((premise.op, left, right), (mirrored, right, left)):
        norm, genes = _squared(side) or side, _genes_in(space, side)
        if len(genes) < 2 or not genes <= free - _genes_in(space, other) or not isinstance(norm, Call):
            continue
        kind = dict(space.claim.variables).get(getattr(norm.args[0], "name", ""), REAL).op
        if norm.op in ("norm", "fronorm") and kind in ("vector", "matrix"):
            return [
                Pin(
                    call(op, norm, other if norm is side else call("sqrt", other)),
                    tuple(sorted(genes)),
                    premise,
                )
            ]
        roots = [_squared(term) for term in norm.args] if norm is side and norm.op == "add" else []
        if op == "==" and {gene_number(_template(space, root)) if root else None for root in roots} == genes:
            return [Pin(call(op, call("sqrt", side), call("sqrt", other)), tuple(sorted(genes)), premise)]
    return []


def _is_affine(expr: Expr, name: str) -> bool:
    """A guess, which only decides which gene is tried."""
    holding = [part for part in children(expr) if name in free_names(part)]
    if isinstance(expr, Call) and holding:
        in_argument = expr.op in ("grad", "apply") and expr.args[1] in holding
        single = len(holding) == 1 and (
            expr.op in _PRODUCTS or (expr.op == "div" and holding[0] == expr.args[0])
        )
        if in_argument or not (single or expr.op in _LINEAR):
            return False
    return all(_is_affine(part, name) for part in holding)


def _by_one(space: Space, premise: Call, free: set[int]) -> list[Pin]:
    """The best gene stands alone on one side; the next best enters linearly, with no end to stop it."""
    alone = {
        gene_number(_template(space, side))
        for side, other in (premise.args, premise.args[::-1])
        if gene_number(_template(space, side)) not in _genes_in(space, other)
    }
    names = {node.name for node in walk(premise) if isinstance(node, Var)}
    affine = {name for name in names if _is_affine(gap(premise), name)}
    kinds = dict(space.claim.variables)

    def merit(number: int) -> tuple[bool, bool, bool, bool, int]:
        gene = space.genes[number]
        linear = gene.owner in affine
        plain = kinds[gene.owner].op != "function"
        return number in alone, linear and plain, linear and gene.span == REAL, not gene.integer, number

    return [Pin(premise, (max(free, key=merit),))] if free else []
