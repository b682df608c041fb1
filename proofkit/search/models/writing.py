"""From the values of a model to the witness that a certificate holds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, cast

from flint import fmpq

from proofkit.language import to_text
from proofkit.language.domains import Arrays, ConvexMembers, Domain, Indexed, Laws, Maps, Random
from proofkit.language.tree import (
    Expr,
    Var,
    call,
    num,
    substitute,
)
from proofkit.search.models.layouts import Entries
from proofkit.search.models.numbers import near
from proofkit.search.models.traits import is_finite
from proofkit.search.tidying import tidied
from proofkit.trusted.errors import CannotTell
from proofkit.trusted.evaluation import maps
from proofkit.trusted.evaluation.matrices import entries, rows_of
from proofkit.trusted.evaluation.residuals import Residual, tree_of
from proofkit.trusted.evaluation.structures import Atoms, Convex, FiniteSet, Path, Piecewise
from proofkit.trusted.evaluation.witnesses import AT, ELSEWHERE, POINTS, RULE, argument_names
from proofkit.trusted.interpretation.values import Listed, SplineFunction
from proofkit.trusted.interpretation.witness_layout import FORMULA


class Writer:
    def __init__(self) -> None:
        self.formulas: dict[int, str] = {}  # by the identity of a ball

    def number(self, x: Any) -> str:
        return str(x) if isinstance(x, fmpq) else self.formulas.get(id(x)) or str(near(x))

    def data(self, value: Any, domain: Domain) -> Any:
        """A value as a witness holds it. For a random domain, pass the value at one outcome."""
        domain = domain.outcomes if isinstance(domain, Random) else domain
        match value:
            case FiniteSet(size):
                return {POINTS: str(size)}
            case Convex(kind, start, end):
                return {kind: [[*map(self.number, entries(corner))] for corner in (start, end)]}
            case Atoms(atoms, chances):
                each = [self.data(x, cast(Laws, domain).values) for x in atoms]
                return {"values": each, "probabilities": [*map(self.number, chances)]}
            case Path(branches):
                return list(branches)
            case Listed(_, items):
                return [self.data(item, cast(Indexed, domain).values) for item in items]
            case SplineFunction():
                return self._function(value)
            case Piecewise():
                return self._map(value, cast(Indexed, domain))
        rows = [[*map(self.number, row)] for row in rows_of(value)]
        if domain.op == "simplex" and not isinstance(entries(value)[-1], fmpq):
            rows[-1] = [" - ".join(["1", *(f"({share})" for (share,) in rows[:-1])])]
        return _shaped(rows, domain)

    def _function(self, f: SplineFunction) -> Any:
        def spline(g: Any) -> Any:
            knots = [
                dict(zip(("at", "jump", "bend"), map(str, knot), strict=True))
                for knot in g.knots
                if any(knot[1:])
            ]
            return {"slope": str(g.slope), "curvature": str(g.curvature), "knots": knots}

        return {"constant": str(near(f.constant)), "coordinates": [*map(spline, f.splines)]}

    def _map(self, f: Piecewise, domain: Indexed) -> Any:
        if f.formula is not None:
            names = argument_names(len(f.arguments)) if isinstance(domain, Maps) else ("t",)
            rows = [[to_text(tidied(entry)) for entry in row] for row in _closed(f, names, [])]
            return {RULE if isinstance(domain, Maps) else FORMULA: _shaped(rows, domain.values)}
        rest = {} if f.constant is None else {ELSEWHERE: self.data(f.constant, domain.values)}
        listed = {place: self.data(value, domain.values) for place, value in f.table.items()}
        kept = [place for place, data in listed.items() if domain.random or data != rest.get(ELSEWHERE)]
        points = cast(Entries, f.table).layout.points
        at = [
            [self.data(x, kind) for x, kind in zip(points[place], domain.arguments, strict=True)]
            for place in kept
        ]
        return {AT: at, "values": [listed[place] for place in kept], **rest}


def _shaped(rows: list[list[str]], domain: Domain) -> Any:
    if isinstance(domain, ConvexMembers) or (isinstance(domain, Arrays) and domain.column):
        return [entry for (entry,) in rows]
    return rows if isinstance(domain, Arrays) else rows[0][0]


def _closed(
    f: Piecewise, names: Sequence[str], chosen: list[Any], at: Residual | None = None
) -> list[list[Expr]]:
    """A map's formula, with numbers for the variables. An argument from a finite set gives cases."""
    at = at or Residual()
    if len(chosen) == len(names):
        return [[*map(tree_of, row)] for row in rows_of(at.part(f, chosen))]
    domain, name = f.arguments[len(chosen)], Var(names[len(chosen)])
    if is_finite(domain):
        *others, last = points = list(maps.members(at, domain, f.scope) or ()) or [None]
        if len(points) > 4 or last is None:
            raise CannotTell("a formula has too many cases")
        rows = _closed(f, names, [*chosen, last], at)
        for x in reversed(others):
            own, case = _closed(f, names, [*chosen, x], at), call("==", name, tree_of(x))
            rows = [
                [a if a == b else call("If", case, a, b) for a, b in zip(*pair, strict=True)]
                for pair in zip(own, rows, strict=True)
            ]
        return rows
    with at.within():
        typical = at.typical(domain, f.scope)
        renamed = dict(_coordinates(typical, name, domain))
        return [
            [substitute(entry, renamed) for entry in row] for row in _closed(f, names, [*chosen, typical], at)
        ]


def _coordinates(value: Any, term: Expr, domain: Domain) -> list[tuple[str, Expr]]:
    """For each bound variable in a typical member, the part of the argument that it is."""
    if isinstance(value, Piecewise) and isinstance(domain, Indexed):
        parts = ((call("index", term, tree_of(place[0])), x) for place, x in value.table.items())
        return [pair for part, x in parts for pair in _coordinates(x, part, domain.values)]
    rows, found = rows_of(value), []
    for i, row in enumerate(rows, 1):
        for j, entry in enumerate(row, 1):
            if not isinstance(entry, Var):
                raise CannotTell("an argument has no coordinates")
            found.append(
                (
                    entry.name,
                    call("index", term, *map(num, (i, j)[: 1 + (len(row) > 1)]))
                    if isinstance(value, list)
                    else term,
                )
            )
    return found
