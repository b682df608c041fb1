"""Short ways to say, in an outline, that one thing vanishes because others do."""

from ..moves import Move, have, lemma


def dominated(term: str, by: str | tuple[str, str], last: str, *bound: Move, factor: str = "1") -> list[Move]:
    """The term is at most a multiple of one or two that vanish. `bound` shows that, at given widths."""
    if isinstance(by, str):
        return [
            have(f"Abs({term}) <= {factor}*Abs({by})", *bound, n="sizes"),
            lemma("vanishing_multiple", f=f"n -> {term}", g=f"n -> {by}", C=factor, r=last),
        ]
    return [
        have(f"Abs({term}) <= {factor}*(Abs({by[0]}) + Abs({by[1]}))", *bound, n="sizes"),
        lemma(
            "vanishing_dominated", f=f"n -> {term}", g=f"n -> {by[0]}", h=f"n -> {by[1]}", C=factor, r=last
        ),
    ]


def together(first: str, second: str, last: str) -> tuple[str, Move]:
    """The sum of the magnitudes of two terms that vanish, and the move which shows that it does too."""
    return f"Abs({first}) + Abs({second})", lemma(
        "vanishing_sum", g=f"n -> {first}", h=f"n -> {second}", r=last
    )


def zero(term: str, last: str, *by: Move) -> list[Move]:
    return [have(f"{term} == 0", *by, n="sizes"), lemma("vanishing_zero", f=f"n -> {term}", r=last)]


def triangle(first: str, second: str) -> Move:
    return lemma("magnitude_of_two", u=first, v=second)
