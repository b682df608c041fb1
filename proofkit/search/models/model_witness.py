"""The witness of a whole model."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from flint import fmpq

from proofkit.language import to_text
from proofkit.language.domains import Copies, Filtrations
from proofkit.search.models.model import FiniteModel
from proofkit.search.models.writing import Writer
from proofkit.search.tidying import tidied
from proofkit.trusted.evaluation.matrices import entries
from proofkit.trusted.evaluation.residuals import Residual, tree_of
from proofkit.trusted.evaluation.witnesses import JOINT, ExactReader
from proofkit.trusted.interpretation.values import Table

_LETTERS = "abcdefghijklmnopqrstuvwxyz"


def witness_of(model: FiniteModel) -> dict[str, Any]:
    """A number that an equation has made irrational is written as its formula."""
    writer = Writer()
    balls = [cell for cell in model.draw.cells if cell.source and not isinstance(cell.number, fmpq)]
    for cell in sorted(balls, key=lambda cell: cell.source[0]):
        _, term, instance, position = cell.source
        at = Residual()
        values = _Unchecked(at, model.domains, _written(model, writer)).point()
        model.at.spend(100 + 10 * len(model.draw.cells))
        formula = entries(at.value(term, model.scope(instance, values)))[position]
        writer.formulas[id(cell.number)] = to_text(tidied(tree_of(formula)))
    return _merged(model, _written(model, writer))


class _Unchecked(ExactReader):
    """Until every formula is found, a number may stand just outside its domain."""

    def confine(self, *_: Any) -> None: ...


def _written(model: FiniteModel, writer: Writer) -> dict[str, Any]:
    witness = {}
    for name, domain in model.domains.items():
        if not isinstance(value := model.values[name], Table):
            witness[name] = model.continuous.get(name) or writer.data(value, domain)
            continue
        each = domain.values if isinstance(domain, Copies) and value.copies else domain
        label = JOINT if isinstance(each, Copies) else "values"
        witness[name] = {
            label: [writer.data(x, each) for x in value.values],
            "probabilities": [*map(writer.number, value.probabilities)],
        }
    return witness


def _merged(model: FiniteModel, witness: dict[str, Any]) -> dict[str, Any]:
    """Outcomes that no variable tells apart become one, and the branches of a filtration get letters."""
    columns = {name: next(iter(witness[name].values())) for name in model.shared}
    for name in (name for name in model.shared if isinstance(model.domains[name], Filtrations)):
        columns[name] = _lettered(columns[name])
    chances: dict[str, fmpq] = defaultdict(fmpq)
    first: dict[str, int] = {}
    for k, row in enumerate(zip(*columns.values(), strict=True)):
        chances[str(row)] += fmpq(witness[model.shared[0]]["probabilities"][k])
        first.setdefault(str(row), k)
    for name, column in columns.items():
        label = next(iter(witness[name]))
        witness[name] = {
            label: [column[k] for k in first.values()],
            "probabilities": [*map(str, chances.values())],
        }
    return witness


def _lettered(paths: list[list[str]]) -> list[list[str]]:
    forks: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)

    def letter(past: tuple[str, ...], branch: str) -> str:
        count = len(forks[past])
        return forks[past].setdefault(branch, _LETTERS[count] if count < len(_LETTERS) else str(count))

    paths = [[letter(tuple(path[:k]), branch) for k, branch in enumerate(path)] for path in paths]
    while len(paths[0]) > 1 and all(path[-1] == _LETTERS[0] for path in paths):
        paths = [path[:-1] for path in paths]
    return paths
