"""Stock members of each kind of domain. Whether one meets the bounds and classes is tested afterwards."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple, cast

import numpy as np
from scipy.special import ndtri

from proofkit.audit.sampling import draws
from proofkit.audit.sampling.averages import Averages
from proofkit.audit.sampling.values import Lazy, Unreadable, Values, between, chosen, single
from proofkit.audit.specimens import MAPS, MAPS_OF_TWO, SEQUENCES
from proofkit.language import parse, to_text
from proofkit.language.domains import SIZES, Arrays, Domain, Gaussian, Indexed, Numbers, Random, Sequences
from proofkit.language.tree import Bind, Expr
from proofkit.numerics.floats.arrays import squeezed

SCALE = "#scale"  # among the values, the latest number that an `Exists` chose, such as a delta
LANDMARKS = (1.0, 0.0, 0.1, -1.0, 2.0, 0.5)
# Weierstrass's function is continuous, and has a derivative nowhere.
_ROUGH = "Sum(cos(4**k*x)/2**k, (k, 0, oo))"
_FORMULAS = {"t": SEQUENCES, "x": (*MAPS, "tanh(x)", _ROUGH), "xy": MAPS_OF_TWO}
_formula = cache(parse)


class DrawnMember(NamedTuple):
    text: str
    value: Any


class Stock:
    """The members for one variable. Those of another `name` are independent of them."""

    def __init__(self, at: Averages, name: str, values: Values) -> None:
        self.at, self.values, self.key = at, values, draws.mixed(draws.key_of(name), at.seed)

    def of(self, domain: Domain) -> Iterator[DrawnMember]:
        if domain.random:
            yield from self._random(domain)
        elif isinstance(domain, Numbers):
            yield from self._numbers(domain)
        elif isinstance(domain, Indexed) and domain != SIZES and _is_numeric(domain):
            yield from self._formulas(domain)
        else:
            for turn in range(1, 4):
                yield DrawnMember(
                    f"arbitrary value {turn}", self.arbitrary(domain, draws.mixed(self.key, turn))
                )

    def _numbers(self, domain: Numbers) -> Iterator[DrawnMember]:
        low, high = map(single, self.at.ends(domain, self.values))
        inner = (low + 1, low + 2, low + 4) if domain.whole else ((low + high) / 2, low + 1)
        for x in dict.fromkeys(map(np.float64, (*LANDMARKS, low, high, *inner))):
            if np.isfinite(x) and self.at.admits(domain, x, self.values):
                yield DrawnMember(f"{x:g}", x)

    def _formulas(self, domain: Indexed) -> Iterator[DrawnMember]:
        if isinstance(domain, Sequences):
            yield from self._lists(domain)
        names = "t" if isinstance(domain, Sequences) else "xy"[: len(domain.arguments)]
        for text in _FORMULAS[names]:
            function = Bind("Map", tuple(names), _formula(text, names), domain.arguments)
            yield DrawnMember(f"{', '.join(names)} -> {text}", self.at.value(function, self.values))

    def _lists(self, domain: Sequences) -> Iterator[DrawnMember]:
        yield DrawnMember("arbitrary entries", self.arbitrary(domain, self.key))
        first, last = map(single, self.at.ends(domain.indices, self.values))
        if np.isfinite(last):
            low, high = _window(*self.at.ends(cast(Numbers, domain.values), self.values))
            step = (high - low) / (last - first + 1)
            yield DrawnMember("evenly spaced", self._family(domain, lambda k: low + step * (k - first)))

    def beside(self, domain: Sequences, others: list[Callable[[Any], Any]]) -> Iterator[DrawnMember]:
        """Lists whose total distance from another list, or from 0, is within the scale."""
        first, last = map(single, self.at.ends(domain.indices, self.values))
        low, high = _window(*self.at.ends(cast(Numbers, domain.values), self.values))
        shift = np.minimum(self.values.get(SCALE, 0.1), high - low) / (last - first + 1) / 2
        for other in others:
            yield DrawnMember("a shifted list", self._family(domain, lambda k, other=other: other(k) + shift))
        yield DrawnMember("just below 0", self._family(domain, lambda k: -shift / 2))

    def _family(self, domain: Sequences, member: Callable[..., Any]) -> Callable[[Any], Any]:
        first, last = self.at.ends(domain.indices, self.values)
        return lambda k: chosen(between(k, first, last), member(k))

    def _random(self, domain: Domain) -> Iterator[DrawnMember]:
        def drawn(key: Any, alike: bool = False) -> Lazy:
            return Lazy(lambda outcome: self.arbitrary(domain, draws.mixed(key, outcome), alike))

        yield DrawnMember("independent draws", own := drawn(self.key))
        yield DrawnMember("one draw, shared with the other variables", drawn(draws.KEY, alike=True))
        if isinstance(domain, Indexed) and domain.arguments[0] == SIZES and _holds_entries(domain.values):
            for text, power in (("over", -1), ("times", 1)):
                yield DrawnMember(f"a draw {text} the first size", self._scaled(own, power))

    def _scaled(self, variable: Lazy, power: int) -> Lazy:
        def at(outcome: Any) -> Callable[..., Any]:
            function = variable.at(outcome)
            return lambda n, *rest: self.at.applied("mul", n(np.float64(1)) ** power, function(n, *rest))

        return Lazy(at)

    def arbitrary(self, domain: Domain, key: Any, alike: bool = False) -> Any:
        """A member that the key picks. With `alike`, the members of a family are all the same."""
        if isinstance(domain, Random):
            if isinstance(domain.outcomes, Sequences) and domain.outcomes != domain.values:
                one = Random("random", domain.args[-1:])
                return self._family(domain.outcomes, lambda k: self.arbitrary(one, draws.mixed(key, k)))
            if domain.law is not None:
                return self.at.drawn(domain.law, key, self.values)
            return self.arbitrary(domain.values, key, alike and not isinstance(domain, Gaussian))
        if isinstance(domain, Sequences):
            values = domain.values
            return self._family(
                domain, lambda k: self.arbitrary(values, key if alike else draws.mixed(key, k), alike)
            )
        if isinstance(domain, Indexed):
            return lambda *_: self.arbitrary(domain.values, key, alike)
        if isinstance(domain, Numbers):
            return scattered(domain.whole, *self.at.ends(domain, self.values), draws.uniform(key))
        if isinstance(domain, Arrays):
            return self._array(domain, key)
        raise Unreadable(f"there is no stock member of `{to_text(domain)}`")

    def _array(self, domain: Arrays, key: Any) -> Any:
        sizes: tuple[Expr, ...] = (domain.sort.rows, domain.sort.columns)
        height, width = (int(single(self.at.value(size, self.values))) for size in sizes)
        places = np.arange(height * width).reshape(height, width)
        data = ndtri(draws.uniform(draws.mixed(np.asarray(key)[..., None, None], places)))
        if domain.op == "simplex":
            data = np.exp(data) / np.exp(data).sum(axis=-2, keepdims=True)
        elif domain.symmetric:
            other = data.swapaxes(-1, -2)
            data = data + other if domain.op == "symmetric" else data @ other
        return squeezed(data)


def scattered(whole: bool, low: Any, high: Any, share: Any) -> Any:
    """Points of no special kind in a range, for shares between 0 and 1. On the whole line they are normal."""
    if not whole and np.all(np.isinf(low)) and np.all(np.isinf(high)):
        return ndtri(share)
    low, high = _window(low, high)
    return low + (np.floor((high - low + 1) * share) if whole else (high - low) * share)


def _window(low: Any, high: Any) -> tuple[Any, Any]:
    """A finite part of a range."""
    low = np.where(np.isinf(low), np.minimum(high, 1) - 2, low)
    return low, np.where(np.isinf(high), np.maximum(low + 2, 1), high)


def _is_numeric(domain: Indexed) -> bool:
    return len(domain.arguments) <= 2 and all(
        isinstance(d, Numbers) for d in (*domain.arguments, domain.values)
    )


def _holds_entries(domain: Domain) -> bool:
    return isinstance(domain.outcomes, Numbers | Arrays)
