"""Random terms in which binders, random indices and conditioning meet, against an independent reading."""

import random
from fractions import Fraction

from proofkit.language import Scope, parse, parse_variables
from proofkit.trusted.errors import Undefined
from proofkit.trusted.evaluation.evaluator import ExactEvaluator
from proofkit.trusted.evaluation.witnesses import read_point
from tests.trusted.model_oracle import NoValue, Oracle

VARIABLES = {
    **{"H": "set", "f": "map(H, real)", "P": "law(H)", "Q": "map(int [1, 2], law(H))", "F": "filtration"},
    **{"X": "random(real)", "J": "random(int [1, 2])", "U": "random(H)", "Y": "seq(1, 2, random(real))"},
    **{"S": "iid(2, real)", "V": "map(H, random(real))", "i": "int [1, 2]", "h": "H"},
}
# In a template, @ stands for a term, ? for an event, # for an index, $ for a point of H, & for a condition.
TEMPLATES = {
    "@": (
        *(
            "X",
            "i",
            "J",
            "2",
            "Y[#]",
            "S[#]",
            "f($)",
            "V($)",
            "(@ + @)",
            "(@*@)",
            "(@ - 1/@)",
            "Indicator(?)",
        ),
        *("If(?, @, @)", "Expect(@)", "Var(@)", "Prob(?)", "Expect(@, given=&)", "Var(@, given=&)"),
        *(
            "Prob(?, given=&)",
            "Sum(@, (i, 1, #))",
            "Sum(@*S[i], (i, 1, 2))",
            "Product(@, (i, #, 2), where=?)",
        ),
        *("Max(@, (i, #, #))", "Sup(@, (h, 'H'))", "Inf(@, (h, 'H'), where=?)", "Expect(@, (h, P))"),
        *("Var(@, (h, Q(#)))", "Prob(?, (h, Q(#)))", "Sum(@, (X, 1, 2), where=?)"),
    ),
    "?": ("@ < @", "@ <= 1", "$ == $", "# != #", "known(@, &)", "independent(@, &)"),
    "#": ("1", "2", "i", "J"),
    "$": ("h", "U"),
    "&": ("F[0]", "F[i]", "X", "S[1]", "S[1:i]", "(J, U)", "Y", "@"),
}
_LEAVES = {"@": 8, "?": 6, "&": 7}


def random_text(rng, symbol, depth):
    template = rng.choice(TEMPLATES[symbol][: _LEAVES.get(symbol) if depth <= 0 else None])
    return "".join(random_text(rng, c, depth - 1) if c in TEMPLATES else c for c in template)


def random_witness(rng):
    def number():
        return str(rng.choice((0, 1, 1, 2, -1, 3)))

    def table(make):
        return {"at": [["1"], ["2"]], "values": [make(), make()]}

    def column(make):
        return {"values": [make() for _ in range(3)], "probabilities": ["1/2", "1/3", "1/6"]}

    def law():
        return rng.choice(
            (
                {"values": ["2"], "probabilities": ["1"]},
                {"values": ["1", "2"], "probabilities": ["1/4", "3/4"]},
            )
        )

    return {
        **{"H": {"points": "2"}, "f": table(number), "P": law(), "Q": table(law), "X": column(number)},
        **{name: column(lambda: rng.choice("12")) for name in "JU"},
        **{name: rng.choice("12") for name in "ih"},
        **{
            "F": column(lambda: [rng.choice("ab"), rng.choice("ab")]),
            "Y": column(lambda: [number(), number()]),
        },
        **{
            "S": {"values": [number(), number()], "probabilities": ["1/3", "2/3"]},
            "V": column(lambda: table(number)),
        },
    }


def outcome_of(evaluate, undefined):
    try:
        return Fraction(str(evaluate()))
    except undefined:
        return None


def disagreements(seeds):
    variables, kinds = parse_variables(VARIABLES), set()
    scope = Scope.of(variables)
    for seed in seeds:
        rng, at = random.Random(seed), ExactEvaluator()
        text, witness = f"Expect({random_text(rng, '@', 3)})", random_witness(rng)
        term, values = scope.term(parse(text, VARIABLES)).expr, read_point(at, scope.domains.items(), witness)
        oracle = Oracle(witness, ["X", "J", "U", "F", "Y", "V"], {"S": 2})
        found = outcome_of(lambda: at.value(term, values), Undefined)  # noqa: B023
        kinds.add(found is None)
        if found != outcome_of(lambda: oracle.number(text), NoValue):  # noqa: B023
            yield seed, text, found
    assert kinds == {True, False}


def test_exact_evaluation_agrees_with_brute_force():
    assert not list(disagreements(range(60)))
