"""What the oracle can say of a term or a relation. Evidence short of certainty is kept apart."""

from typing import NamedTuple


class Undefined(Exception):
    """The term has no value."""


class Unknown(Exception):
    """The oracle cannot tell the value, nor whether there is one."""


class Vacuous(Unknown):
    """A comparison with this term says nothing, and so is true."""


def require(condition):
    if not condition:
        raise Undefined


class Truth(NamedTuple):
    """On the scale false = 0, undefined = 1, true = 2, on which `and` is the least and `or` the greatest.

    The truth lies from `low` to `high`. It is `seen` if the values tried are typical, and numbers that
    could not be told apart are equal.
    """

    low: int
    high: int
    seen: int

    @property
    def holds(self):
        return self.low == 2

    @property
    def fails(self):
        """It is false or undefined."""
        return self.high < 2

    @property
    def seems_to_hold(self):
        return self.seen == 2

    def __and__(self, other):
        return Truth(*map(min, self, other))

    def __or__(self, other):
        return Truth(*map(max, self, other))

    def __invert__(self):
        return Truth(2 - self.high, 2 - self.low, 2 - self.seen)


FALSE, UNDEFINED, TRUE = (Truth(k, k, k) for k in range(3))
UNKNOWN, SEEMS_TRUE = Truth(0, 2, 1), Truth(0, 2, 2)


def every(truths):
    found = TRUE
    for truth in truths:
        if (found := found & truth) == FALSE:
            break
    return found


def some(truths):
    return ~every(~truth for truth in truths)
