"""Linear programs, in floating point. Their answers are proposals."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import accumulate

_OPTIONS = {"output_flag": False, "threads": 1, "simplex_iteration_limit": 5_000}


def least(
    columns: Sequence[Mapping[int, float]], total: list[float], costs: list[float], free: Sequence[bool]
) -> list[float]:
    """The cheapest weights that make the total, or none. Only those that are free may be negative."""
    import highspy

    model = highspy.HighsLp()
    model.num_col_, model.num_row_ = len(columns), len(total)
    model.col_cost_ = costs
    model.col_lower_ = [-highspy.kHighsInf if one else 0.0 for one in free]
    model.col_upper_ = [highspy.kHighsInf] * len(columns)
    model.row_lower_ = model.row_upper_ = total
    model.a_matrix_.start_ = [0, *accumulate(map(len, columns))]
    model.a_matrix_.index_ = [row for column in columns for row in column]
    model.a_matrix_.value_ = [entry for column in columns for entry in column.values()]
    solver = highspy.Highs()
    for option, setting in _OPTIONS.items():
        solver.setOptionValue(option, setting)
    solver.passModel(model)
    solver.run()
    optimal = solver.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return list(solver.getSolution().col_value) if optimal else []
