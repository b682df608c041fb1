"""The random variables of a model, as functions of a few coins on one table of outcomes."""

from __future__ import annotations

import itertools
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from flint import fmpq

from proofkit.language.domains import (
    Copies,
    Domain,
    Filtrations,
    Gaussian,
    Indexed,
    Numbers,
    Random,
    Sequences,
)
from proofkit.language.operators import averages, is_conditional, range_of
from proofkit.language.tree import INFINITY, Bind, Expr, children, free_names, op_of, walk
from proofkit.search.inverses import root
from proofkit.search.models import coins
from proofkit.search.models.coins import Address, Block, CoinReader
from proofkit.search.models.grounding import GroundInstance
from proofkit.search.models.layouts import Chart, Derived, Layout, Row, fixed
from proofkit.search.models.members import Draw
from proofkit.trusted.errors import CannotTell, Rejected, TooCostly
from proofkit.trusted.evaluation import maps
from proofkit.trusted.evaluation.structures import Atoms, Continuous, Path, key
from proofkit.trusted.interpretation.values import Table, Values

COINS = "#coins"  # the owner of the chances
MAX_OUTCOMES, _HORIZON, _MAX_PARTS = 64, 3, 40
_HALF = fmpq(1, 2)


@dataclass(eq=False)
class Coin:
    chances: Sequence[Layout]
    fair: bool = False
    law: Any = None  # what its faces are a draw of, and their values
    faces: Sequence[Layout] = ()


@dataclass(eq=False)
class Spread(Layout):
    """A random variable: its layout at each outcome."""

    cases: Sequence[Layout]
    chances: Layout
    copies: int = 0
    source: str = ""

    def value(self) -> Table:
        found = {id(case): case.value() for case in self.cases}
        return Table([found[id(case)] for case in self.cases], self.chances.value(), self.copies, self.source)

    def parts(self) -> Sequence[Layout]:
        return [*dict.fromkeys(self.cases), *[self.chances] * bool(self.copies)]


@dataclass
class _Stated:
    """A part whose law is fixed, or is shared with other copies."""

    reader: CoinReader
    domain: Random
    faces: Sequence[Layout] = field(default_factory=list)


def _is_part(term: Expr) -> bool:
    return bool(root(term)) or (op_of(term) in ("tuple", "Family") and _is_part(children(term)[0]))


def _has_opposites(domain: Domain) -> bool:
    return isinstance(domain, Numbers) or domain.op == "vector"


def is_continuous(draw: Draw, domain: Domain) -> bool:
    kinds = [node for node in walk(domain) if isinstance(node, Random)]
    laws = [kind.law for kind in kinds if kind.law is not None]
    return any(isinstance(kind, Gaussian) for kind in kinds) or any(
        isinstance(draw.at.value(law, draw.values), Continuous) for law in laws
    )


class World:
    def __init__(
        self, draw: Draw, domains: Mapping[str, Domain], depth: int, alike: Collection[str] = ()
    ) -> None:
        """A filtration stops growing at the time `depth`. Parts of `alike` on one domain share a law."""
        self._alike = alike
        self.draw, self.rng, self.domains, self.depth = draw, draw.rng, domains, depth
        self.readers: dict[Address, CoinReader] = {}
        self.coins: list[Coin] = []
        self.faces: list[tuple[int, ...]] = [()]
        self.chances: Layout = fixed([fmpq(1)])
        self._mirrored = self.rng.random() < 0.35
        self._stated: dict[Address, _Stated] = {}
        for name, domain in domains.items():
            self._enrol((name,), domain)

    def _indices(self, domain: Indexed) -> tuple[list[tuple], bool]:
        """The arguments that get parts of their own, and whether there are others."""
        at, values = self.draw.at, self.draw.values
        if (points := maps.arguments_of(at, domain.arguments, values)) is not None:
            return points, False
        first = at.value(domain.args[0], values) if isinstance(domain, Sequences) else None
        return ([] if first is None else [(first + k,) for k in range(_HORIZON)]), True

    def _enrol(self, address: Address, domain: Domain) -> None:
        self.draw.at.spend(5)
        if len(self.readers) > _MAX_PARTS:
            raise TooCostly("a model has too many random parts")
        time = (
            int(address[-1][0].p)
            if address[1:] and address[-1] and isinstance(address[-1][0], fmpq)
            else None
        )
        if isinstance(domain, Filtrations):
            for k in range(self.depth + 1):
                self.readers[*address, (fmpq(k),)] = CoinReader((*address, (fmpq(k),)), time=k, lasting=True)
        elif isinstance(domain, Copies):
            for point in self._indices(domain.outcomes)[0]:
                self._state((*address, point), domain)
        elif isinstance(domain, Indexed):
            points, more = self._indices(domain)
            for place in [*map(key, points), *[()] * more]:
                self._enrol((*address, place), domain.values)
        elif isinstance(domain, Random) and (domain.law is not None or address[0] in self._alike):
            self._state(address, domain)
        else:
            self.readers[address] = CoinReader(address, time=time)

    def _state(self, address: Address, domain: Random) -> None:
        self.readers[address] = reader = CoinReader(address, free=False)
        self._stated[address] = _Stated(reader, domain)

    def arrange(self, premises: Sequence[GroundInstance], full: set[str]) -> None:
        """Toss and deal the coins. The variables in `full` are given by equations, and so read them all."""
        # A function of variables may be known or independent when they are not, so that is left to chance.
        plain = self.rng.random() < 0.6
        premises = [p for p in premises if plain or all(map(_is_part, children(p.relation)))]
        known = [(self._block(p, 0), self._block(p, 1)) for p in premises if op_of(p.relation) == "known"]
        apart = [blocks for premise in premises if (blocks := self._independent(premise))]
        for attempt in range(6):
            self.draw.at.spend(20 + 6 * len(self.readers) + 10 * (len(known) + len(apart)))
            count, self.coins = len(self.draw.cells), []
            self._toss_stated(sharing=0.4 * (attempt < 3))
            self._toss_free()
            fair = [1 << k for k, coin in enumerate(self.coins) if coin.fair]
            coins.deal(self.rng, list(self.readers.values()), len(self.coins), fair, pairwise=len(apart) > 1)
            for reader in self.readers.values():
                if reader.free and reader.address[0] in full:
                    reader.features = [1 << k for k in range(len(self.coins))]
            if coins.settle(self.rng, known, apart):
                break
            del self.draw.cells[count:]
        else:
            raise CannotTell("no way was found to make the variables known and independent")
        self._list_outcomes()

    def _outcome_count(self) -> int:
        return math.prod(len(coin.chances) for coin in self.coins)

    def _toss_stated(self, sharing: float) -> None:
        groups: dict[Address | Random, Coin] = {}
        for address, part in self._stated.items():
            group: Address | Random = address[:-1] if isinstance(part.domain, Copies) else address
            owner = address[0]
            if group == address and part.domain.law is None:
                group, owner = part.domain, COINS
            model = groups[group] = groups.get(group) or self.law_coin(part.domain, owner)
            siblings = [
                other.reader
                for place, other in self._stated.items()
                if place[:-1] == group and other.faces and other is not part
            ]
            taken = [
                feature
                for reader in siblings
                for feature in reader.features
                if feature < 1 << len(self.coins)
            ]
            alike = [
                1 << k
                for k, coin in enumerate(self.coins)
                if coin.law == model.law or (coin.fair and model.fair)
            ]
            alike += [a | b for a in alike for b in alike if a < b and model.fair]
            alike = [feature for feature in alike if coins.rank([*taken, feature]) > coins.rank(taken)]
            if alike and self.rng.random() < sharing:
                part.reader.features = [self.rng.choice(alike)]
            else:
                part.reader.features = [1 << len(self.coins)]
                self.coins.append(model)
            flipped = model.fair and self.rng.random() < 0.3
            part.faces = model.faces[:: -1 if flipped else 1]
            if self._outcome_count() > MAX_OUTCOMES:
                raise TooCostly("a model has too many outcomes")

    def law_coin(self, domain: Random, owner: str) -> Coin:
        """A draw from the law of a variable, or of each of its copies."""
        draw = self.draw
        if (law := domain.law) is None:
            draw.owner = owner
            faces = draw.varied(domain.values, self.rng.choice((2, 2, 2, 3, 1)))
            fair = len(faces) == 2 and self.rng.random() < 0.6
            if fair and self._alike and _has_opposites(domain.values) and self.rng.random() < 0.6:
                self._mirror({(k,): face for k, face in enumerate(faces)})
            draw.owner = COINS
            chances = [fixed(_HALF)] * 2 if fair else draw.shares(len(faces), positive=True)
            return Coin(chances, fair, object(), faces)
        count = len((first := draw.at.value(law, draw.values)).values)

        def atoms() -> Atoms:
            found = first if not free_names(law) else draw.at.value(law, draw.values)
            if not isinstance(found, Atoms) or len(found.values) != count:
                raise CannotTell("a law has lost or gained a value")
            return found

        chances = [Derived(lambda k=k: atoms().chances[k]) for k in range(count)]
        faces = [Derived(lambda k=k: atoms().values[k]) for k in range(count)]
        return Coin(chances, not free_names(law) and list(first.chances) == [_HALF, _HALF], law, faces)

    def _toss_free(self) -> None:
        self.draw.owner, most = COINS, min(self.draw.scale, 4)
        wanted = self.rng.choice(
            (most, self.rng.randint(0 if self.coins or self.rng.random() < 0.3 else 1, most))
        )
        share = self.rng.choice((0.5, 1))  # of the coins that are fair
        for _ in range(wanted if any(reader.free for reader in self.readers.values()) else 0):
            faces = 2 if share == 1 else self.rng.choice((2, 2, 2, 3))
            if self._outcome_count() * faces <= 2 ** (most + 1):
                fair = faces == 2 and self.rng.random() < share
                self.coins.append(
                    Coin([fixed(_HALF)] * 2 if fair else self.draw.shares(faces, positive=True), fair)
                )

    def _list_outcomes(self) -> None:
        self.faces = list(itertools.product(*(range(len(coin.chances)) for coin in self.coins)))
        each = [Derived(lambda *chances: chances, coin.chances) for coin in self.coins]

        def joint(*tables: Sequence[fmpq]) -> list[fmpq]:
            self.draw.at.spend(len(self.faces))
            return [math.prod(row, start=fmpq(1)) for row in itertools.product(*tables)]

        self.chances = Derived(joint, each)

    def _block(self, premise: GroundInstance, position: int) -> Block:
        return list(dict.fromkeys(self._read(children(premise.relation)[position], premise.bound)))

    def _independent(self, premise: GroundInstance) -> list[Block]:
        if op_of(premise.relation) == "independent":
            return [self._block(premise, k) for k in range(len(children(premise.relation)))]
        if op_of(premise.relation) != "independent_members":
            return []
        (family,) = children(premise.relation)
        if isinstance(family, Bind):
            return [list(self._read(family.body, bound)) for bound in self._each(family, premise.bound)]
        depth, blocks = len(self._address(family, premise.bound)), dict[Address, list[CoinReader]]()
        for reader in self._read(family, premise.bound):
            blocks.setdefault(reader.address[: depth + 1], []).append(reader)
        return [*blocks.values()]

    def _each(self, binder: Bind, bound: Values) -> list[Values]:
        with suppress(Rejected, KeyError):
            points = maps.members(self.draw.at, range_of(binder), self.draw.values | bound)
            if points is not None:
                return [{**bound, binder.names[0]: x} for x in itertools.islice(points, _MAX_PARTS)]
        return [{name: x for name, x in bound.items() if name not in binder.names}]

    def _address(self, term: Expr, bound: Values) -> Address:
        """The variable and indices that a term names, as far as the indices are known."""
        if not children(term):
            return (root(term),)
        owner, *indices = children(term)
        address = self._address(owner, bound)
        with suppress(Rejected, KeyError):
            return (*address, key(tuple(self.draw.at.value(x, self.draw.values | bound) for x in indices)))
        return (*address, None)

    def _read(self, term: Expr, bound: Values) -> Iterator[CoinReader]:
        """The parts that a term depends on."""
        self.draw.at.spend(3)
        if root(term) in self.domains and root(term) not in bound:
            address = self._address(term, bound)
            found = [reader for reader in self.readers.values() if self._matches(reader.address, address)]
            yield from found or (
                r for r in self.readers.values() if r.address[0] == address[0] and r.address[-1] == ()
            )
        if is_conditional(term):
            yield from self._read(children(term)[-1], bound)
        elif isinstance(term, Bind):
            for inner in self._each(term, bound):
                yield from self._read(term.body, inner)
        elif not averages(term):
            inside = children(term)[1:] if root(term) else children(term)
            yield from (reader for part in inside for reader in self._read(part, bound))

    def _matches(self, own: Address, wanted: Address) -> bool:
        if isinstance(self.domains[own[0]], Filtrations) and wanted[1:] and wanted[1] is not None:
            return own[0] == wanted[0] and own[1] <= wanted[1]
        return all(b is None or a == b for a, b in zip(own, wanted, strict=False))

    def _shown(self, features: Sequence[int], faces: tuple[int, ...]) -> tuple[int, ...]:
        shown = ([face for k, face in enumerate(faces) if feature >> k & 1] for feature in features)
        return tuple(sum(own) % 2 if own[1:] else own[0] for own in shown)

    def layout(self, name: str) -> Spread:
        self.draw.owner = name
        return Spread(self._cases((name,), self.domains[name]), self.chances)

    def _cases(self, address: Address, domain: Domain) -> list[Layout]:
        self.draw.at.spend(2 * len(self.faces))
        if isinstance(domain, Filtrations):
            times = [self.readers[*address, (fmpq(k),)].features for k in range(self.depth + 1)]
            return [
                fixed(Path(tuple("".join(map(str, self._shown(own, faces))) for own in times)))
                for faces in self.faces
            ]
        if address in self._stated:
            part = self._stated[address]
            return [part.faces[self._shown(part.reader.features, faces)[0]] for faces in self.faces]
        if isinstance(domain, Copies | Indexed):
            return self._family(address, domain.outcomes if isinstance(domain, Copies) else domain)
        shown = [self._shown(self.readers[address].features, faces) for faces in self.faces]
        own = dict(zip(dict.fromkeys(shown), self.draw.varied(domain.outcomes, len(set(shown))), strict=True))
        if len(own) > 1 and self._mirrored and _has_opposites(domain.outcomes):
            self._mirror(own)
        return [own[seen] for seen in shown]

    def _mirror(self, layouts: Mapping[tuple[int, ...], Layout]) -> None:
        """Give opposite values to the faces of the last coin, which centres a variable if that is fair."""
        for seen, layout in layouts.items():
            for cell, other in zip(
                layout.cells(), layouts.get((*seen[:-1], 0), layout).cells(), strict=False
            ):
                if seen[-1] == 1 and self.draw.range(cell.span, cell.whole).admits(-other.number):
                    cell.number = -other.number

    def _family(self, address: Address, domain: Indexed) -> list[Layout]:
        draw, (points, more) = self.draw, self._indices(domain)
        places: dict[tuple, Sequence[Any]] = {key(point): point for point in points}
        columns = [self._cases((*address, place), domain.values) for place in [*places, *[()] * more]]
        rows = [[column[k] for column in columns] for k in range(len(self.faces))]
        if isinstance(domain, Sequences) and domain.args[1] != INFINITY:
            first, member = draw.reader.whole(domain.args[0], draw.values), draw.sort(domain.values)
            return [Row(first, row, member) for row in rows]
        sort = draw.sort(domain)
        return [
            Chart(
                domain.arguments,
                draw.values,
                sort,
                row[-1] if more else None,
                None,
                dict(zip(places, row, strict=False)),
                places,
            )
            for row in rows
        ]
