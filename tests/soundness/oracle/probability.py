"""The forms that speak of a law: means, with or without a condition, independence and information.

Each takes the judge, the point, and the arguments of the call as syntax.
"""

import ast
import math
from collections import Counter
from functools import partial, reduce
from itertools import product

from gmpy2 import mpq

from tests.soundness.oracle import analysis, arrays, laws, scalars
from tests.soundness.oracle.members import OUTCOME, Family, Sequence, key, throws
from tests.soundness.oracle.scalars import ONE, ZERO, inverse, log, of_number
from tests.soundness.oracle.syntax import head, items, spelling
from tests.soundness.oracle.truths import FALSE, SEEMS_TRUE, TRUE, UNKNOWN, Unknown, require

MEMBERS_SEEN = 4  # of a family without end


def over_outcomes(judge, point, node, quantity):
    """The mean of a quantity that depends on the outcome only as `node` does."""
    sources = judge.sources([node], point)
    normals = [source for source in sources if not source.chances]

    def given_normals(values):
        rest = dict(zip(normals, values, strict=True))
        return reduce(
            arrays.add, (p * quantity({**point, OUTCOME: dice | rest}) for p, dice in throws(sources))
        )

    return analysis.gaussian_mean(given_normals, len(normals), lambda: judge.kinks)


def _places(judge, point, nodes):
    """The point at each outcome that these terms tell apart, with its chance."""
    sources = judge.sources(nodes, point)
    if not all(source.chances for source in sources):
        raise Unknown
    return [(chance, {**point, OUTCOME: outcome}) for chance, outcome in throws(sources)]


def _given(judge, point, node, quantity, given):
    if not judge.sources([given], point):
        key(judge.value(given, point))
        return over_outcomes(judge, point, node, quantity)
    seen = key(judge.value(given, point))
    rows = [(p, key(judge.value(given, at)), quantity(at)) for p, at in _places(judge, point, [node, given])]
    rows = [(chance, value) for chance, other, value in rows if other == seen]
    return reduce(arrays.add, (p * value for p, value in rows)) * inverse(sum(p for p, _ in rows))


def _over_law(judge, point, quantity, clause):
    names, law = [name.id for name in items(clause.elts[0])], clause.elts[1]

    def at(*values):
        return quantity({**point, **dict(zip(names, values, strict=True))})

    if head(law) != "Normal2":
        return laws.as_law(judge.value(law, point)).mean(at, judge)
    dimension, pair, *rays = laws.normal_pair(*(of_number(judge.value(arg, point)) for arg in law.args))
    return analysis.gaussian_mean(lambda z: at(*pair(*z)), dimension, lambda: judge.kinks, *rays)


def _mean(judge, point, node, quantity, clause=None, given=None):
    if clause is not None:
        return _over_law(judge, point, quantity, clause)
    if given is not None:
        return _given(judge, point, node, quantity, given)
    return over_outcomes(judge, point, node, quantity)


def _expect(judge, point, body, clause=None, given=None):
    return _mean(judge, point, body, partial(judge.array, body), clause, given)


def _variance(judge, point, body, clause=None, given=None):
    if arrays.is_array(mean := _expect(judge, point, body, clause, given)):
        raise Unknown  # the docs leave this open
    return _mean(judge, point, body, lambda at: scalars.power(judge.array(body, at) - mean, 2), clause, given)


def _covariance(judge, point, *pair):
    means = [of_number(_expect(judge, point, part)) for part in pair]

    def moment(at):
        return (judge.array(pair[0], at) - means[0]) * (judge.array(pair[1], at) - means[1])

    return over_outcomes(judge, point, ast.Tuple([*pair]), moment)


def _probability(judge, point, event, clause=None, given=None):
    return _mean(judge, point, event, lambda at: mpq(int(judge.decided(event, at))), clause, given)


def _joint_law(judge, point, nodes, blocks=list):
    """Of these terms, or of the `blocks` of their values."""
    joint = Counter()
    for chance, at in _places(judge, point, nodes):
        joint[tuple(map(key, blocks([judge.value(node, at) for node in nodes])))] += chance
    return joint


def _factorises(joint):
    require(len({*map(len, joint)}) == 1)  # a family has one length
    marginals = [Counter() for _ in next(iter(joint))]
    for row, chance in joint.items():
        for marginal, value in zip(marginals, row, strict=True):
            marginal[value] += chance
    if math.prod(map(len, marginals)) != len(joint):
        return FALSE
    rows = product(*marginals)
    return TRUE if all(joint[r] == math.prod(map(Counter.get, marginals, r)) for r in rows) else FALSE


def _read_different_sources(judge, point, node, sources):
    """Whether no two members of a family seem to move with the same Gaussian."""
    if any(source.chances for source in sources):
        return UNKNOWN
    centre = dict.fromkeys(sources, analysis.GENERIC)
    here, *moved = (
        judge.value(node, {**point, OUTCOME: centre | shift}) for shift in ({}, *({s: -ONE} for s in sources))
    )
    if not isinstance(here, Sequence) or (here.endless and not here.cut):
        return UNKNOWN
    counts = (sum(repr(a) != repr(b) for a, b in zip(here.entries, x.entries, strict=True)) for x in moved)
    return SEEMS_TRUE if max(counts) <= 1 else UNKNOWN


def _independent(judge, point, *parts):
    sources = judge.sources(parts, point)
    if not all(source.chances for source in sources):
        if len(parts) == 1:
            return _read_different_sources(judge, point, parts[0], sources)
        apart = sum(len(judge.sources([part], point)) for part in parts) == len(sources)
        return TRUE if apart and all(isinstance(p, ast.Name) for p in parts) else UNKNOWN
    if len(parts) > 1:
        return _factorises(_joint_law(judge, point, parts))
    complete = [TRUE]

    def members(values):
        require(isinstance(family := values[0], Sequence | Family))
        if isinstance(family, Sequence):
            return family.entries * (1 + family.endless)
        if family.last < math.inf:
            return family.parts()
        complete[0] = SEEMS_TRUE
        return [family.at(mpq(family.first + k)) for k in range(MEMBERS_SEEN)]

    return _factorises(_joint_law(judge, point, parts, members)) & complete[0]


def _known(judge, point, term, given):
    if isinstance(term, ast.Name) and spelling(term) in map(spelling, items(given)):
        return TRUE if all(isinstance(part, ast.Name) for part in items(given)) else UNKNOWN
    joint = _joint_law(judge, point, [term, given])
    return TRUE if len(joint) == len({seen for _, seen in joint}) else FALSE


def _joint_entropy(judge, point, *nodes):
    chances = _joint_law(judge, point, [node for node in nodes if node is not None]).values()
    return -sum((chance * log(chance) for chance in chances), ZERO)


def _entropy(judge, point, term, given=None):
    if given is None and not isinstance(term, ast.Tuple):
        somewhere = judge.value(term, _places(judge, point, [term])[0][1])
        if isinstance(somewhere, laws.Law) or arrays.is_array(somewhere):
            return laws.entropy(laws.as_law(judge.value(term, point)))
    return _joint_entropy(judge, point, term, given) - _joint_entropy(judge, point, given)


def _information(judge, point, first, second, given=None):
    entropy = partial(_joint_entropy, judge, point, given)
    return entropy(first) + entropy(second) - entropy(first, second) - entropy()


def _density(judge, point, *args):
    first, second, x = (judge.value(arg, point) for arg in args)
    judge.kinks += 1
    return laws.as_law(first).density(laws.as_law(second), x)


def _divergence(judge, point, *pair):
    return laws.divergence(*(judge.value(part, point) for part in pair), judge)


def _at(judge, point, mean, outcome):
    """For proofs: a conditional mean at an outcome that has a name."""
    if not (thrown := point[outcome.id]).keys() >= set(judge.sources([mean], point)):
        raise Unknown
    return judge.value(mean, {**point, OUTCOME: thrown})


TERMS = {
    "At": _at,
    "Expect": _expect,
    "Var": _variance,
    "Cov": _covariance,
    "Prob": _probability,
    "density": _density,
    "KL": _divergence,
    "entropy": _entropy,
    "information": _information,
}
RELATIONS = {"independent": _independent, "known": _known}
