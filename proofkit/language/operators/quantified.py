"""Relations that are defined by quantifiers: iterated limits in probability, continuity and null sets.

A limit runs over a sequence of sizes: the first grows without bound, then the second, and so on up to a
given one. The later sizes stay fixed. The term is held as a `Map` on `SIZES`.
"""

from collections.abc import Sequence
from functools import partial

from proofkit.language.domains import SIZES
from proofkit.language.operators.record import Operator
from proofkit.language.operators.signatures import Signature, TypingSite, fit
from proofkit.language.sorts import NUMBER, TRUTH, FunctionSort, Sort, Typed

ALONG_SIZES = ("Limsup", "Vanishes", "Tight")
_DEFINED, _EVERYWHERE = "All(defined(u(n)), (n, 'sizes'))", "(eps, '(0, oo)'), (n, 'sizes')"


def _taking(*wanted: Sort, gives: Sort = TRUTH, may_be_random: bool = False) -> Signature:
    def result(place: TypingSite, args: Sequence[Typed]) -> Sort:
        for position, (arg, sort) in enumerate(zip(args, wanted, strict=True)):
            fit(place, arg.sort, sort)
            if arg.random and (position or not may_be_random):
                raise place.senseless(f"`{place.text(arg.expr)}` must not be random")
        return gives

    return Signature(len(wanted), result, takes="anything", relation=gives == TRUTH)


_OF_SIZES, _OF_NUMBERS = FunctionSort((SIZES.sort,), NUMBER), FunctionSort((NUMBER,), NUMBER)
_in_probability = partial(
    Operator, signature=_taking(_OF_SIZES, NUMBER, may_be_random=True), callable=False, averages=True
)

OPERATORS = (
    # The inner limits may be infinite. The whole is undefined if it is, or if its term is undefined anywhere.
    Operator(
        "Limsup",
        _taking(_OF_SIZES, NUMBER, SIZES.sort, gives=NUMBER),
        callable=False,
        usage="Limsup(e, (m, r, n))",
        latex=r"\limsup_{{#0}_{#2}} \cdots \limsup_{{#0}_1} #1 \,\Big|_{#0 = #3}",
    ),
    _in_probability(
        "Vanishes",
        usage="Vanishes(e, (n, r))",
        latex=r"#1 \overset{\mathbb{P}}{\longrightarrow} 0 \text{ as } {#0}_1, \dots, {#0}_{#2} \to \infty",
        meaning=f"{_DEFINED} and All(Limsup(Prob(Abs(u(m)) > eps), (m, v, n)) == 0, {_EVERYWHERE})",
    ),
    _in_probability(
        "Tight",
        usage="Tight(e, (n, r))",
        latex=r"#1 = O_{\mathbb{P}}(1) \text{ as } {#0}_1, \dots, {#0}_{#2} \to \infty",
        meaning=f"{_DEFINED} and All(Exists(Limsup(Prob(Abs(u(m)) > M), (m, v, n)) <= eps, (M, '(0, oo)')),"
        f" {_EVERYWHERE})",
    ),
    Operator(
        "continuous",
        _taking(_OF_NUMBERS),
        latex=r"#1 \text{ is continuous}",
        meaning="All(Exists(All(Abs(u(y) - u(x)) <= eps, (y, '[x - delta, x + delta]')), (delta, '(0, oo)')),"
        " (x, 'real'), (eps, '(0, oo)'))",
    ),
    Operator(
        "null",
        _taking(_OF_NUMBERS),
        latex=r"#1 = 0 \text{ almost everywhere}",
        meaning="Lebesgue(Abs(u(x)), (x, -oo, oo)) == 0",
    ),
)
