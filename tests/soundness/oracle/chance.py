"""The domains of laws, random variables and σ-algebras. Samples often share their sources of chance."""

from dataclasses import dataclass

from gmpy2 import mpq

from tests.soundness.oracle import arrays, laws
from tests.soundness.oracle.domains import Domain, Simplex, is_size, small
from tests.soundness.oracle.members import Random, Sequence, Source, Token, sources_of, throws, together
from tests.soundness.oracle.scalars import is_exact
from tests.soundness.oracle.truths import Unknown

DICE = [("1/2", "1/2"), ("1/2", "1/2"), ("1/4", "3/4"), ("99/100", "1/100"), ("1/2", "1/3", "1/6")]


def _chances(draw):
    return tuple(map(mpq, draw.choice(DICE)))


def _dice_of(point):
    return [source for source in sources_of(point.values()) if source.chances]


def _sources(chances, count, draw, point):
    """Distinct sources with these chances. They may be some that the point has already."""
    shared = [source for source in sources_of(point.values()) if source.chances == chances]
    shared = draw.sample(shared, len(shared)) * (draw.random() < 0.4)
    return [*shared, *(Source(chances) for _ in range(count))][:count]


def _with_law(law, count, draw, point):
    """Independent variables."""
    if isinstance(law, laws.Finite):
        chances, faces = zip(
            *sorted(draw.sample(law.rows, len(law.rows)), key=lambda row: float(row[0])), strict=True
        )
        if not all(map(is_exact, chances)):
            raise Unknown
        return [
            Random((die,), lambda at, die=die: faces[at[die]])
            for die in _sources(chances, count, draw, point)
        ]
    side = draw.choice([1, -1])
    return [
        Random((normal,), lambda at, normal=normal: law.from_gaussian(side * at[normal]))
        for normal in _sources((), count, draw, point)
    ]


@dataclass
class Laws(Domain):
    values: Domain

    @property
    def is_empty(self):
        return self.values.is_empty

    def has(self, law):
        if not isinstance(law, laws.Finite):
            raise Unknown
        return all(self.values.has(x) for _, x in law.rows)

    def sample(self, draw, point):
        others = [law for law in point.values() if isinstance(law, laws.Finite) and law in self]
        if others and draw.random() < 0.7:  # so that one has a density with respect to the other
            faces = [x for _, x in draw.choice(others).rows]
        else:
            faces = self.values.listed() or self.values.probes(draw, point, 6)
            faces = faces if len(faces) < 4 else draw.sample(faces, draw.randint(2, 3))
        return laws.finite(arrays.entries(Simplex(mpq(len(faces))).sample(draw, {})), faces)


@dataclass
class RandomVariables(Domain):
    values: object  # a domain or a law

    @property
    def is_empty(self):
        return isinstance(self.values, Domain) and self.values.is_empty

    @property
    def outcomes(self):
        if not isinstance(self.values, Domain):
            raise Unknown  # it is more than its values
        return self.values

    def has(self, x):
        if not isinstance(x, Random) or not all(source.chances for source in x.sources):
            raise Unknown
        return all(self.outcomes.has(x.at(outcome)) for _, outcome in throws(x.sources))

    def sample(self, draw, point):
        if not isinstance(self.values, Domain):
            return _with_law(self.values, 1, draw, point)[0]
        if draw.random() < 0.2 and (same := [value for value in point.values() if value in self]):
            return draw.choice(same)
        shared = _dice_of(point)
        dice = draw.sample(shared, 1) if shared and draw.random() < (0.6 if len(shared) < 3 else 0.9) else []
        dice += [Source(_chances(draw))] * (not dice or draw.random() < 0.25 / len(shared))
        table = {tuple(outcome.values()): self.values.sample(draw, point) for _, outcome in throws(dice)}
        return Random(tuple(dice), lambda outcome: table[tuple(outcome[die] for die in dice)])


@dataclass
class Copies(Domain):
    count: object
    values: object  # a domain or a law

    @property
    def is_empty(self):
        return not is_size(self.count) or RandomVariables(self.values).is_empty

    def sample(self, draw, point):
        law = self.values
        if isinstance(law, Domain):
            law = laws.finite(chances := _chances(draw), [law.sample(draw, point) for _ in chances])
        return together(_with_law(law, small(self.count), draw, point), lambda parts: Sequence(1, parts))


@dataclass
class Gaussians(Domain):
    rows: object
    columns: object = 1

    @property
    def is_empty(self):
        return not (is_size(self.rows) and is_size(self.columns))

    def sample(self, draw, point):
        rows, columns = small(self.rows), small(self.columns)
        entries = _with_law(laws.normal(mpq(0), mpq(1)), rows * columns, draw, point)
        return together(entries, lambda parts: arrays.matrix([parts[i::rows] for i in range(rows)]))


class Information(Domain):
    """For axioms: a σ-algebra, as the atom in which an outcome lies."""

    def sample(self, draw, point):
        if (others := [x for x in point.values() if isinstance(x, Random)]) and draw.random() < 0.2:
            return draw.choice(others)
        time, filtration = draw.randint(0, 3), Filtrations().sample(draw, point)
        return Random(filtration.sources, lambda outcome: filtration.at(outcome).entries[time])


class Filtrations(Domain):
    """At an outcome, a filtration is the sequence of the atoms in which that lies."""

    def sample(self, draw, point):
        dice = _dice_of(point)
        dice += [Source(_chances(draw)) for _ in range(draw.randint(not dice, 2))]
        if draw.random() < 0.4:
            draw.shuffle(dice)
        # A question asks whether a die shows a certain face, and each time adds some.
        questions = [(die, face) for die in dice for face in range(1, len(die.chances))]
        counts = [draw.choice([0, 0, 1])]
        for _ in range(4):
            counts.append(counts[-1] + draw.choice([0, 1, 1, 1, 2]))

        def at(outcome):
            answers = [outcome[die] == face for die, face in questions[: counts[-1]]]
            return Sequence(0, [Token(tuple(answers[:count])) for count in counts], True, True)

        return Random(tuple(dict.fromkeys(die for die, _ in questions[: counts[-1]])), at)
