"""Random points of a claim's domains, and how a certificate writes them."""

from fractions import Fraction

from tests.soundness import oracle
from tests.soundness.oracle import Judge, Undefined, Unknown, arrays
from tests.soundness.oracle.members import Function, Random, Sequence, sources_of, throws
from tests.soundness.oracle.scalars import is_exact
from tests.soundness.oracle.truths import require


def member(domain, point, draw):
    found = Judge(draw).domain(domain, point)
    require(not found.is_empty)
    return found.sample(draw, point)


def sample(variables, draw, outer=()):
    """Raises Undefined if a domain turns out to be empty, and Unknown if its members are too large."""
    point = dict(outer)
    for name, domain in variables.items():
        point[name] = member(domain, point, draw)
    return point


def points(variables, draw, tries, outer=()):
    for _ in range(tries):
        try:
            yield sample(variables, draw, outer)
        except (Undefined, Unknown):
            continue


def admissible(claim, draw, tries):
    """Points that surely meet every hypothesis."""
    found = points(claim.variables, draw, tries)
    return (point for point in found if all(oracle.truth(given, point) is True for given in claim.given))


def failure(claim, draw, tries):
    """An admissible point at which the claim is false or undefined, if one turns up."""
    found = admissible(claim, draw, tries)
    return next((point for point in found if Judge(draw).claim(claim.text, point).fails), None)


def as_json(value, domain=""):
    if isinstance(value, Sequence):
        return [as_json(entry, domain) for entry in value.entries]
    if isinstance(value, Function):
        return {"constant": as_json(value.constant), "coordinates": [*map(_spline, value.splines)]}
    if "vector" in domain:
        return [*map(as_json, arrays.entries(value))]
    if any(kind in domain for kind in ("matrix", "symmetric", "psd", "pd")):
        return [[*map(as_json, row)] for row in arrays.grid(value)]
    return str(value if is_exact(value) else Fraction(float(value)))


def _spline(spline):
    """A certificate has no way to write a leap."""
    knot = {"at": as_json(spline.knot), "jump": as_json(spline.jump), "bend": as_json(spline.bend)}
    return {"slope": as_json(spline.slope), "curvature": as_json(spline.curvature), "knots": [knot]}


def witness(variables, point):
    """The point in a certificate's notation, in which copies are independent of all else."""
    shared = sources_of(point[name] for name, domain in variables.items() if domain.startswith("random"))
    written = {}
    for name, domain in variables.items():
        value = point[name]
        if not isinstance(value, Random):
            written[name] = as_json(value, domain)
            continue
        if domain.startswith("iid"):
            faces = enumerate(value.sources[0].chances)
            table = [(p, value.at(dict.fromkeys(value.sources, face)).entries[0]) for face, p in faces]
        else:
            table = [(p, value.at(outcome)) for p, outcome in throws(shared)]
        written[name] = {
            "values": [as_json(x, domain) for _, x in table],
            "probabilities": [as_json(p) for p, _ in table],
        }
    return written
