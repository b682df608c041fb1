"""Random points of a claim's domains, with ends, zeros and low rank over-represented."""

import itertools
import re
from fractions import Fraction

from tests.soundness import oracle
from tests.soundness.oracle import OUTCOMES, Function, Sequence, Undefined, Unknown, mp, number

SIMPLE = [*map(Fraction, (0, 0, 1, 1, -1, 2, -2, "1/2", "-1/2", 3, "1/3", "1/4", "3/2", -3, 5))]
SIMPLE += map(Fraction, ("1/10", "-1/10", "1/100", 10, -10))


def arguments(domain):
    """The texts between the top-level commas of `name(...)`. Brackets need not match, as in [0, 1)."""
    parts, depth = [""], 0
    for char in domain[domain.index("(") + 1 : -1]:
        depth += (char in "([") - (char in ")]")
        parts = [*parts, ""] if char == "," and not depth else [*parts[:-1], parts[-1] + char]
    return [part.strip() for part in parts]


def size(text, point):
    count = oracle.whole(oracle.value(oracle.read(text), point))
    if not 1 <= count <= 4:
        raise Unknown
    return count


def scalar(span, draw):
    for _ in range(30):
        x = number(draw.choice(SIMPLE) if draw.random() < 0.7 else Fraction(draw.randint(-400, 400), 100))
        ends = [end for end in (span.low, span.high) if mp.isfinite(end)]
        if len(ends) == 2 and draw.random() < 0.5:
            x = ends[0] + (ends[1] - ends[0]) * draw.randint(0, 12) / 12
        elif ends and draw.random() < 0.4:
            x = draw.choice(ends) + x * draw.choice([0, 1, 1])
        if (x := mp.nint(x) if span.whole else x) in span:
            return x
    raise Unknown


def array(rows, columns, draw):
    choices = draw.choice([SIMPLE[:5], SIMPLE[:15]])
    return mp.matrix([[number(draw.choice(choices)) for _ in range(columns)] for _ in range(rows)])


def function(parts, point, draw):
    classes = {re.match(r"\w+", part)[0]: part for part in parts[1:]}
    bounds = {
        name: oracle.value(oracle.read(arguments(part)[0]), point)
        for name, part in classes.items()
        if "(" in part
    }
    tilt, height = member(parts[0], point, draw), number(draw.choice(SIMPLE))
    high = bounds.get("smooth", 10 + bounds.get("strongly_convex", 0))
    low = bounds.get("strongly_convex", 0 if "convex" in classes else -high)
    if low > high or high < 0 or bounds.get("lipschitz", 0) < 0 or ("lipschitz" in bounds and low > 0):
        raise Unknown
    if "lipschitz" not in bounds:
        return Function(low + (high - low) * draw.choice([0, 1, 2, 4, 4]) / 4, tilt, height)
    if "smooth" in bounds or draw.random() < 0.5:
        return Function(0, tilt * bounds["lipschitz"] / (oracle.norm(tilt) or 1), height)
    return Function(
        0, 0 * tilt, height, bounds["lipschitz"] * draw.choice([1, 1 if "convex" in classes else -1])
    )


def member(domain, point, draw):
    if span := oracle.interval(domain, point):
        return scalar(span, draw)
    kind, parts = domain[: domain.index("(")], arguments(domain)
    if kind == "function":
        return function(parts, point, draw)
    if kind == "seq":
        first, last = (oracle.value(oracle.read(end), point) for end in parts[:2])
        if last - first > 12:
            raise Unknown
        return Sequence(int(first), [member(parts[2], point, draw) for _ in range(int(last - first) + 1)])
    if kind not in ("vector", "matrix", "symmetric", "psd", "pd"):
        raise Unknown
    n = size(parts[0], point)
    if kind in ("vector", "matrix"):
        return array(n, size(parts[1], point) if kind == "matrix" else 1, draw)
    a = array(n, n if kind == "symmetric" else draw.randint(1, n), draw)
    return a + a.T if kind == "symmetric" else a * a.T + mp.eye(n) * (kind == "pd") / draw.choice([1, 16])


def coin(draw):
    chance = number(draw.choice(["1/2", "1/2", "1/4", "1/10", "99/100"]))
    return chance, 1 - chance


def sample(variables, draw):
    """Random variables depend on one or both of two independent coins; `iid` adds a coin for each copy."""
    point, table = {}, None
    for name, domain in variables.items():
        if not domain.startswith(("random", "iid")):
            point[name] = member(domain, point, draw)
            continue
        if table is None:
            first, second = coin(draw), coin(draw)
            table = [(first[i] * second[j], {"<coins>": (i, j)}) for i in (0, 1) for j in (0, 1)]
        values = [member(arguments(domain)[-1], point, draw) for _ in range(4)]
        if domain.startswith("random"):
            a, b = draw.choice([(1, 0), (0, 1), (1, 2)])
            table = [
                (p, {**row, name: values[a * row["<coins>"][0] + b * row["<coins>"][1]]}) for p, row in table
            ]
            continue
        law, count = coin(draw), size(arguments(domain)[0], point)
        table = [
            (p * mp.fprod(law[k] for k in flips), {**row, name: Sequence(1, [values[k] for k in flips])})
            for p, row in table
            for flips in itertools.product((0, 1), repeat=count)
        ]
    return point if table is None else {**point, OUTCOMES: table}


def admissible(claim, draw, tries):
    """Points that the oracle finds to meet every hypothesis."""
    for _ in range(tries):
        try:
            point = sample(claim.variables, draw)
        except (Undefined, Unknown):
            continue
        if all(oracle.truth(given, point) is True for given in claim.given):
            yield point


def failure(claim, draw, tries):
    """An admissible point at which the claim is false or undefined, if one turns up."""
    points = admissible(claim, draw, tries)
    return next((point for point in points if oracle.truth(claim.text, point) in (False, "undefined")), None)


def as_json(value):
    if isinstance(value, Sequence):
        return [*map(as_json, value.entries)]
    if not oracle.is_matrix(value):
        return str(Fraction(mp.nstr(mp.mpf(value), 50)).limit_denominator(10**12))
    return [[as_json(value[i, j]) for j in range(value.cols)] for i in range(value.rows)]


def entry_of(domain, value):
    if isinstance(value, Function):
        slopes = value.tilt if oracle.is_matrix(value.tilt) else [value.tilt]
        knots = [{"at": "0", "jump": as_json(2 * value.corner), "bend": "0"}] if value.corner else []
        shape = {"curvature": as_json(value.curvature), "knots": knots}
        parts = [{"slope": as_json(slope - value.corner), **shape} for slope in slopes]
        return {"constant": as_json(value.height), "coordinates": parts}
    return [row[0] for row in as_json(value)] if domain.startswith("vector") else as_json(value)


def witness(variables, point):
    """The point in a certificate's notation. A function with a corner keeps its meaning in one dimension."""
    written = {}
    for name, domain in variables.items():
        if name in point:
            written[name] = entry_of(domain, point[name])
            continue
        table = [(chance, row[name]) for chance, row in point[OUTCOMES]]
        if domain.startswith("iid"):
            firsts = {copies.entries[0] for _, copies in table}
            table = [(mp.fsum(p for p, copies in table if copies.entries[0] == x), x) for x in sorted(firsts)]
        written[name] = {
            "values": [as_json(x) for _, x in table],
            "probabilities": [as_json(p) for p, _ in table],
        }
    return written
