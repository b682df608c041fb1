"""Laws, and statements about the laws of random variables."""

from collections.abc import Sequence
from functools import partial

from proofkit.language.operators.record import GrowthClass, Operator
from proofkit.language.operators.signatures import (
    OF_EVENT,
    OF_RELATION,
    Signature,
    TypingSite,
    described,
    fit,
    require_value,
    shaped,
)
from proofkit.language.sorts import (
    NUMBER,
    TRUTH,
    Array,
    Family,
    Joint,
    LawOf,
    OutcomeSort,
    Set,
    Sort,
    Typed,
    within,
)
from proofkit.language.tree import ONE


def require_blocks(place: TypingSite, args: Sequence[Typed]) -> None:
    """Each must generate a σ-algebra."""
    for arg in args:
        if any(isinstance(sort, Set) for sort in within(arg.sort)):
            raise place.senseless(f"`{place.text(arg.expr)}` is no random variable, family or σ-algebra")


def _blocks(place: TypingSite, args: Sequence[Typed]) -> Sort:
    require_blocks(place, args)
    return TRUTH


def _members(place: TypingSite, args: Sequence[Typed]) -> Sort:
    if not isinstance(args[0].sort, Family):
        found = f"`{place.text(args[0].expr)}` is {described(place, args[0].sort)}"
        raise place.misuse(f"`independent` takes one family, or two or more arguments, but {found}")
    return _blocks(place, args)


def _given(plain: Signature) -> Signature:
    def result(place: TypingSite, args: Sequence[Typed]) -> Sort:
        if plain.takes == "values":
            require_value(place, args[0])
        require_blocks(place, args[1:])
        return plain.result(place, args[:1])

    return Signature(2, result, takes="anything" if plain.takes == "values" else "condition")


def _at(place: TypingSite, args: Sequence[Typed]) -> Sort:
    if args[1].sort != OutcomeSort():
        raise place.misuse("`At` is the checker's own; declare it, or write a conditional mean alone")
    return args[0].sort


def _law_of_numbers(arity: int) -> Signature:
    def result(place: TypingSite, args: Sequence[Typed]) -> Sort:
        for arg in args:
            fit(place, arg.sort, NUMBER)
        return LawOf(NUMBER)

    return Signature(arity, result)


def _categorical(place: TypingSite, args: Sequence[Typed]) -> Sort:
    if isinstance(sort := args[0].sort, Array):
        fit(place, sort, Array(sort.rows, ONE))
    return LawOf(NUMBER)


def on_simplex(vector: str) -> tuple[str, str]:
    return (
        f"All({vector}[i] >= 0, (i, 'int [1, dim({vector})]'))",
        f"Sum({vector}[i], (i, 1, dim({vector}))) == 1",
    )


_statistic = partial(Operator, averages=True, measurable=True)
_conditional = partial(Operator, conditional=True, keyword="given", measurable=True)
_law = partial(Operator, measurable=True)
_TUPLE = Signature(None, lambda place, args: Joint(tuple(arg.sort for arg in args)), takes="anything")

OPERATORS = (
    _statistic("Expect", shaped("mn -> mn"), latex=r"\mathbb{E}\left[#1\right]"),
    _statistic("Var", shaped("11 -> 11"), definition="Expect((u - Expect(u))**2)"),
    _statistic("Cov", shaped("11 11 -> 11"), definition="Expect((u - Expect(u))*(v - Expect(v)))"),
    _statistic("Prob", OF_EVENT, growth=GrowthClass.BOUNDED, latex=r"\mathbb{P}"),
    # Defined only if the plain mean is, and fixed only up to a null set.
    _conditional(
        "Expect_given",
        _given(shaped("mn -> mn")),
        written="Expect",
        latex=r"\mathbb{E}\left[#1 \,\middle|\, #2\right]",
    ),
    _conditional(
        "Var_given",
        _given(shaped("11 -> 11")),
        written="Var",
        latex=r"\operatorname{Var}\left(#1 \,\middle|\, #2\right)",
        definition="Expect((u - Expect(u, given=v))**2, given=v)",
    ),
    _conditional(
        "Prob_given",
        _given(OF_EVENT),
        written="Prob",
        latex=r"\mathbb{P}\left(#1 \,\middle|\, #2\right)",
        definition="Expect(Indicator(u), given=v)",
        growth=GrowthClass.BOUNDED,
    ),
    # The value of a conditional mean at an outcome, which only a proof can name.
    _statistic("At", Signature(2, _at, takes="anything"), latex=r"#1\left(#2\right)"),
    Operator("tuple", _TUPLE, callable=False, measurable=True),
    _statistic("independent", Signature(None, _blocks, takes="anything", relation=True)),
    _statistic(
        "independent_members", Signature(1, _members, takes="anything", relation=True), written="independent"
    ),
    _statistic("known", Signature(2, _blocks, takes="anything", relation=True)),
    # "Almost surely" makes a relation at an outcome one about laws. Only elaboration writes it.
    _statistic("surely", OF_RELATION, callable=False),
    _law("normal_law", _law_of_numbers(2), written="Normal", latex=r"\mathcal{N}", needs=("v >= 0",)),
    _law("Bernoulli", _law_of_numbers(1), needs=("u >= 0", "u <= 1")),
    _law("Rademacher", _law_of_numbers(0)),
    _law("Uniform", _law_of_numbers(2), needs=("u < v",)),
    # What a point of the simplex becomes where a law is needed.
    _law("Categorical", Signature(1, _categorical), needs=on_simplex("u")),
)
