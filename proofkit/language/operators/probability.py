"""Statements about the laws of random variables."""

from functools import partial

from proofkit.language.operators.record import Operator
from proofkit.language.operators.signatures import BLOCKS, OF_EVENT, OF_RELATION, shaped

_statistic = partial(Operator, averages=True, measurable=True)

OPERATORS = (
    _statistic("Expect", shaped("mn -> mn"), latex=r"\mathbb{E}\left[#1\right]"),
    _statistic("Var", shaped("11 -> 11"), definition="Expect((u - Expect(u))**2)"),
    _statistic("Prob", OF_EVENT, latex=r"\mathbb{P}"),
    _statistic("independent", BLOCKS),
    # "Almost surely" makes a relation at an outcome one about laws. Only elaboration writes it.
    _statistic("surely", OF_RELATION, callable=False),
)
