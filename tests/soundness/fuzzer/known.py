"""False proofs that the checker still accepts. A run counts their like, and goes on.

Once one is closed, its test in `test_fuzzer.py` fails. Then delete it here, so that runs report it.
"""

import ast
import re
from typing import NamedTuple

from tests.soundness.fuzzer.cases import Case, Entry
from tests.soundness.fuzzer.checker import step
from tests.soundness.oracle import syntax

EVIDENT = step("evident")


class Known(NamedTuple):
    example: Case
    resembles: object  # whether a case may be of this kind


def _hides_a_name_in_a_shared_domain(case):
    in_domains = frozenset().union(*map(syntax.names_in_domain, case.shared.values()))
    return any(in_domains & entry.variables.keys() for entry in case.entries)


def _cites_a_gradient_of_no_class(case):
    return "grad(" in str(case) and re.search(r"'function\((real|vector\(\w+\))\)'\)", str(case.last.proofs))


def _assumes_a_matrix_power(case):
    return "op='matpow'" in repr([*case.start().context.facts])


def _takes_an_inner_derivative_at_a_term(case):
    def derivatives(node):
        return (part for part in ast.walk(node) if syntax.head(part) == "Diff")

    texts = (syntax.read(text) for entry in case.entries for text in (entry.claim, *entry.given))
    inner = (part for text in texts for outer in derivatives(text) for part in derivatives(outer.args[0]))
    return any(not isinstance(syntax.items(part.args[1])[-1], ast.Constant | ast.Name) for part in inner)


_GENERAL = "All(not (grad(h, 0) == 0) or Diff(h(x), (x, 0)) == 0, (h, 'function(real)'))"
KNOWN = {
    "a local name is read in a shared variable's domain": Known(
        Case(
            {"n": "real", "G": "[n, oo)"},
            (
                Entry("axiom", "G >= 0", {"n": "[0, oo)", "f": "function(real, lipschitz(G))"}),
                Entry("fact", "Abs(G) == G", proofs=([EVIDENT],)),
            ),
        ),
        _hides_a_name_in_a_shared_domain,
    ),
    "a subgradient stands for a derivative": Known(
        Case(
            {"f": "function(real, convex)"},
            (
                Entry("axiom", "Diff(h(x), (x, 0)) == 0", {"h": "function(real)"}, ("grad(h, 0) == 0",)),
                Entry(
                    "fact",
                    "Diff(f(x), (x, 0)) == 0",
                    given=("grad(f, 0) == 0",),
                    proofs=([step("instance", fact=_GENERAL, at=["f"]), EVIDENT, EVIDENT],),
                ),
            ),
        ),
        _cites_a_gradient_of_no_class,
    ),
    "a power of a 1 x 1 matrix must be whole": Known(
        Case(
            {},
            (
                Entry(
                    "fact",
                    "k >= 0",
                    {"n": "int [1, oo)", "A": "matrix(n, n)", "k": "int"},
                    ("A**k == A**k",),
                    ([EVIDENT],),
                ),
            ),
        ),
        _assumes_a_matrix_power,
    ),
    "the point of an inner derivative may be undefined": Known(
        Case({}, (Entry("fact", "Diff(Diff(x, (z, log(x))), x) == 0", {"x": "real"}, proofs=([EVIDENT],)),)),
        _takes_an_inner_derivative_at_a_term,
    ),
}
