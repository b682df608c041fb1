"""Claims with a `lesssim`, which no single point can show to be false unless b <= 0 < a there."""

from contextlib import suppress
from itertools import pairwise

from gmpy2 import mpq

from proofkit.trusted.proof import apply_step, first_goal
from tests.soundness.fuzzer.cases import Entry, judge_for
from tests.soundness.fuzzer.checker import library, step
from tests.soundness.fuzzer.closing import Closer
from tests.soundness.oracle import Undefined, Unknown, scalars, syntax

DOMAINS = ["int [1, oo)", "(0, 1]", "[1, oo)", "(0, oo)", "real"]
CURVES = [[mpq(base) ** power for power in (3, 7, 11)] for base in (10, "1/10", -10)]
DETOURS = [[], [], [], [step("outcome")], [step("entries")], [step("have", lemma="0 == 0"), step("evident")]]


def _listed(grammar):
    return "".join(f", {name}" for name in grammar.scope if grammar.draw.random() < 0.4)


def proposed(grammar):
    """An entry whose constant would serve, but may depend on more than it lists, or None."""
    draw, (small, large, factor) = grammar.draw, (grammar.write("n", depth) for depth in (1, 1, 0))
    given, constant = (), f"(1 + {factor}**2)"
    if draw.random() < 0.5:
        small = large = f"(1 + {large}**2)"
    else:
        listed = _listed(grammar)
        given, constant = (
            (f"lesssim({small}, {large}{listed})",),
            f"{constant}*C_1{listed and f'({listed[2:]})'}",
        )
    entry = Entry(
        "fact", f"lesssim((1 + {factor}**2)*{small}, {large}{_listed(grammar)})", grammar.scope, given
    )
    steps, goals = (
        [*draw.choice(DETOURS), step("constants", values=[constant])],
        [first_goal(entry.parsed(), library())],
    )
    for proposal in steps:
        goals += reversed(apply_step(goals.pop(), proposal))
    rest = Closer(grammar).close(goals[0])
    return rest and Entry("fact", entry.claim, entry.variables, given, ([*steps, *rest],))


def _ratio(entry, point, draw):
    """At a point of the domain where the hypotheses hold with the constant 2."""
    judge = judge_for(draw)
    sides = [[*map(syntax.spelling, syntax.read(text).args[:2])] for text in (entry.claim, *entry.given)]
    inside = all(point[name] in judge.domain(text, point) for name, text in entry.variables.items())
    if not (inside and all(judge.claim(f"{a} <= 2*({b})", point).holds for a, b in sides[1:])):
        raise Unknown
    small, large = (scalars.of_number(judge.term(side, point)) for side in sides[0])
    if scalars.sign(large) <= 0:
        raise Unknown
    return float(small * scalars.inverse(large))


def outgrows(entry, point, draw):
    """Whether a/b seems to have no bound as a variable that is not listed grows or shrinks."""
    listed = {name.id for name in syntax.read(entry.claim).args[2:]}
    for name, curve in ((name, curve) for name in entry.variables if name not in listed for curve in CURVES):
        with suppress(Undefined, Unknown, OverflowError):
            ratios = [_ratio(entry, {**point, name: x}, draw) for x in curve]
            if ratios[0] > 0 and all(later > 30 * earlier for earlier, later in pairwise(ratios)):
                return True
    return False
