"""Exact points: a witness near given values of the genes, moved into the domains and onto the premises."""

from __future__ import annotations

import contextlib
import math
import random
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from flint import arb, fmpq, fmpq_mat

from proofkit.language import to_text
from proofkit.language.domains import Functions
from proofkit.language.tree import Expr, Var, call, free_names, num, substitute
from proofkit.search.hunt.pins import Pin, PinnedSpace, gap
from proofkit.search.hunt.space import gene_number
from proofkit.search.tidying import tidied
from proofkit.search.trials.fractions import fraction, simplest
from proofkit.trusted.errors import CannotTell, Rejected
from proofkit.trusted.evaluation.arithmetic import rational
from proofkit.trusted.evaluation.evaluator import ExactEvaluator
from proofkit.trusted.evaluation.residuals import Residual, tree_of
from proofkit.trusted.evaluation.witnesses import ExactReader, read_point
from proofkit.trusted.interpretation.values import SplineFunction, Values

End = Fraction | None
Choose = Callable[[int, End, End], Fraction]
_TEXTS = "1 0 2 -1 1/2 3 -2 -1/2 4 1/4 3/2 10 -3 3/4 1/10 5 3/5 4/5 100 -10"
_SIMPLE = [Fraction(text) for text in _TEXTS.split()]
_DECADES = (3, 1, 6, 2, 4, 10, 20, 50, 300)
RUNGS = 2 * len(_DECADES)


def rounded(value: float, digits: int, low: End, high: End) -> Fraction:
    """The simplest fraction that agrees to so many digits, counted from a nearby end of the range too."""
    exact = Fraction(value)
    room = min(abs(exact - end) for end in (0, low, high) if end is not None) / 10**digits / 2
    for end in (low, high):
        if end is not None and abs(exact - end) <= abs(end) * 1e-15:
            return end
    return simplest(exact - room, exact + room)


def ladder(rung: int) -> Choose:
    """For a single number: the middle, then ever nearer to each end, in a fixed order."""

    def choose(_: int, low: End, high: End) -> Fraction:
        power, upper = Fraction(10) ** _DECADES[rung // 2 % len(_DECADES)], rung % 2
        if low is not None and high is not None:
            return high - (high - low) / power / 2 if upper else low + (high - low) / power / 2
        if low is None and high is None:
            return power * (-1) ** (rung // 2) if upper else (-1) ** (rung // 2) / power
        distance = power if upper else 1 / power
        return low + distance if low is not None else (high or 0) - distance

    return choose


def simple_choice(rng: random.Random, turn: int, constants: Sequence[Fraction]) -> Choose:
    """Small numbers at first; later also ends, extreme scales, repeats and the claim's own constants."""
    chosen: list[Fraction] = []
    variety = min(len(_SIMPLE), 2 + turn // 2)
    repeats, wild = rng.choice((0, 0, 0.5, 0.9)), rng.choice((0, 0.3, 1)) if turn > 15 else 0

    plain = turn > 1 and rng.random() < 0.15

    def choose(_: int, low: End, high: End) -> Fraction:
        inside = [x for x in _SIMPLE if (low is None or x >= low) and (high is None or x <= high)]
        if plain:  # the identity, for a psd matrix
            return Fraction(low is not None)
        if chosen and rng.random() < repeats:
            return rng.choice(chosen)
        if rng.random() < wild:
            scale = rng.choice((1, 1, 2, 3, 5)) * Fraction(10) ** round(rng.gauss(0, rng.choice((1, 3, 12))))
            ends = [(end, side) for end, side in ((low, 1), (high, -1)) if end is not None]
            anywhere = rng.choice([Fraction(0), Fraction(0), *constants]), rng.choice((1, -1))
            origin, side = rng.choice([*ends, *ends, anywhere])
            if low is not None and high is not None and scale > high - low:
                scale = (high - low) * Fraction(rng.randrange(41), 40)
            chosen.append(origin + side * scale * (rng.random() > 0.1))
        elif inside and (turn < 3 or rng.random() < 0.8):
            chosen.append(inside[min(turn, len(inside) - 1)] if turn < 2 else rng.choice(inside[:variety]))
        elif low is not None and high is not None:
            chosen.append(low + (high - low) * Fraction(rng.randrange(5), 4))
        else:
            step = rng.choice((0, 1, 2))
            chosen.append(
                low + step if low is not None else high - step if high is not None else Fraction(step)
            )
        return chosen[-1]

    return choose


class _Unclassed(ExactReader):
    def check_function(self, domain: Functions, f: SplineFunction, values: Values) -> None:
        """Its class is checked later, once the pins have brought it there."""


class Draft:
    """One exact point of a space. Raises Rejected if the genes cannot be brought into their domains."""

    def __init__(
        self,
        space: PinnedSpace,
        choose: Choose,
        at: ExactEvaluator,
        irrational: bool = False,
        tight: bool = False,
    ) -> None:
        """With `tight`, premises that are inequalities are met with equality where that can be done."""
        self.space, self.at, self.irrational = space, at, irrational
        self.genes: list[Fraction] = []
        self.formulas: dict[int, Expr] = {}  # genes that no rational can stand for
        self.witness: dict[str, Any] = dict(space.templates)  # so that a tie may name a later variable
        self.values: dict[str, Any] = {}
        self._reader = _Unclassed(at, dict(space.claim.variables), self.witness)
        for name, owned in space.owned.items():
            for number in owned:
                self.genes.append(Fraction(0))
                self._place(number, choose(number, *self._ends(number)))
            self._write(name)
        if len(space.coupled) > 1:
            with contextlib.suppress(Rejected, ZeroDivisionError, TypeError):
                self._solve_jointly()
        for turn in range(3):
            if not [pin for pin in space.pins if self._meet(pin, tight and turn == 0)]:
                break
            for number, gene in enumerate(space.genes):
                if free_names(gene.span) and number not in self.formulas:
                    self._set(number, self.genes[number])

    def _solve_jointly(self) -> None:
        """One step of Newton's method, which is exact for equalities that are affine in their genes."""
        numbers = [pin.genes[0] for pin in self.space.coupled]

        def misses(number: int, shift: int) -> list[Any]:
            self._store(number, self.genes[number] + shift)
            self._write(self.space.genes[number].owner)
            return [self.at.value(gap(pin.relation), self.values) for pin in self.space.coupled]

        first, slopes = misses(numbers[0], 0), []
        for number in numbers:
            slopes.append([b - a for a, b in zip(first, misses(number, 1), strict=True)])
            misses(number, -1)
        steps = fmpq_mat(slopes).transpose().solve(fmpq_mat([[miss] for miss in first]))
        for number, step in zip(numbers, steps.entries(), strict=True):
            self._set(number, self.genes[number] - fraction(step))

    def _ends(self, number: int) -> tuple[End, End]:
        def end(expr: Expr, inward: int) -> End:
            value = self.at.end(expr, self.values)
            if isinstance(value, arb):
                near = fraction(value)
                return simplest(*sorted(near + inward * abs(near) / 10**k for k in (12, 13)))
            return None if isinstance(value, float) else fraction(value)

        low, high = self.space.genes[number].span.args
        return end(low, 1), end(high, -1)

    def _place(self, number: int, wish: Fraction) -> None:
        gene, (low, high) = self.space.genes[number], self._ends(number)
        step = Fraction(1) if gene.integer or low is None or high is None else (high - low) / 2
        wish = Fraction(round(wish)) if gene.integer else wish
        if low is not None and (wish < low or (wish == low and gene.span.op[0] == "(")):
            wish = low + step * (gene.span.op[0] == "(")
            wish = Fraction(math.floor(wish) if wish > low else math.ceil(wish)) if gene.integer else wish
        if high is not None and (wish > high or (wish == high and gene.span.op[1] == ")")):
            wish = high - step * (gene.span.op[1] == ")")
            wish = Fraction(math.ceil(wish) if wish < high else math.floor(wish)) if gene.integer else wish
        self._store(number, wish)

    def _store(self, number: int, value: Fraction) -> None:
        if max(abs(value.numerator), value.denominator).bit_length() > 4000:
            raise CannotTell("a number is too long to write down")
        self.genes[number], self.values[f"@{number}"] = value, rational(value)

    def _set(self, number: int, wish: Fraction) -> None:
        self._place(number, wish)
        self._write(self.space.genes[number].owner)

    def _write(self, name: str) -> None:
        self.witness[name] = self._filled(self.space.templates[name])
        self.values[name] = self._reader.variable(name, self.values)

    def _filled(self, template: Any) -> Any:
        self.at.spend(2)
        if isinstance(template, list):
            return [self._filled(part) for part in template]
        if isinstance(template, dict) and "entry t" in template:
            genes = {name: num(self.genes[int(name[1:])]) for name in free_names(template["entry t"]) - {"t"}}
            return {"entry t": to_text(tidied(substitute(template["entry t"], genes)))}
        if isinstance(template, dict):
            return {key: self._filled(part) for key, part in template.items()}
        if (number := gene_number(template)) in self.formulas:
            return to_text(tidied(self.formulas[number]))
        return template if isinstance(template, str) else str(self.at.value(template, self.values))

    def _meet(self, pin: Pin, tight: bool) -> bool:
        """Move the pin's genes if its premise is not met, and say whether they moved."""
        with contextlib.suppress(Rejected):
            if pin.genes[0] in self.formulas or (
                self.at.holds(pin.premise or pin.relation, self.values)
                and not (tight and pin.relation.op in ("<=", ">="))
            ):
                return False
        before = list(self.genes)
        try:
            self._rescale(pin) if len(pin.genes) > 1 else self._solve(pin)
        except (Rejected, ZeroDivisionError, TypeError, AttributeError):
            self.at.spend(0)
            self._set(pin.genes[0], before[pin.genes[0]])
        return before != self.genes

    def _rescale(self, pin: Pin) -> None:
        """Move the genes onto their sphere by stereographic projection, which keeps them rational."""
        radius = fraction(self.at.value(pin.relation.args[1], self.values))
        if pin.relation.op != "==":
            radius = (
                simplest(*sorted((radius * Fraction(999, 1000), radius)))
                if "<" in pin.relation.op
                else radius
            )
        radius *= {"<": Fraction(99, 100), ">": Fraction(101, 100)}.get(pin.relation.op, 1)
        old = [self.genes[number] for number in pin.genes]
        pole = max(range(len(old)), key=lambda k: abs(old[k]))
        length = fraction(arb(rational(sum((x * x for x in old), Fraction(0)))).sqrt()) + abs(old[pole])
        limit = 10 * max(x.denominator for x in old)
        plane = [
            (x / length).limit_denominator(limit) if length and k != pole else 0 for k, x in enumerate(old)
        ]
        square = sum((x * x for x in plane), Fraction(0))
        for k, number in enumerate(pin.genes):
            top = 2 * plane[k] if k != pole else (1 - square) * (-1 if old[k] < 0 else 1)
            self._store(number, radius * top / (1 + square))
        for owner in dict.fromkeys(self.space.genes[number].owner for number in pin.genes):
            self._write(owner)

    def _solve(self, pin: Pin) -> None:
        """The secant rule, which is exact for a premise that is affine in the gene."""
        (number,), op, start = pin.genes, pin.relation.op, self.genes[pin.genes[0]]
        owner = self.space.genes[number].owner

        def miss(x: Fraction) -> Any:
            self._store(number, x)
            self._write(owner)
            return self.at.value(gap(pin.relation), self.values)

        step = abs(start) / 4 or Fraction(1, 4)
        first, second = miss(start), miss(start + step)
        root = start - step * fraction(first / (second - first))
        if op != "==":
            inward = 1 if (second > first) == (">" in op) else -1
            if op in ("<", ">") or not isinstance(first + second, fmpq) or root.denominator > 10**12:
                room = min(abs(root - start), abs(root)) or abs(root) / 8 or Fraction(1)
                root = simplest(*sorted((root + inward * room / 64, root + inward * room)))
            integer = self.space.genes[number].integer
            self._set(number, Fraction((math.ceil if inward > 0 else math.floor)(root)) if integer else root)
        elif not isinstance(first + second, fmpq):
            self._name(pin, number)
        elif miss(root) == 0:
            self._set(number, root)
        else:
            third = miss(start - step)
            a, b = (second + third) / 2 - first, (second - third) / 2
            if miss(start + 2 * step) != 4 * a + 2 * b + first:
                raise CannotTell("the premise is not quadratic")
            side, unit = (1 if a * b > 0 else -1), step / fraction(2 * a)
            formula = call(
                "mul", num(side), call("sqrt", tree_of(rational(unit**2) * (b * b - 4 * a * first)))
            )
            centre = start - unit * fraction(b)
            formula = call("add", num(centre), formula) if centre else formula
            self._assign(number, formula)

    def _name(self, pin: Pin, number: int) -> None:
        """A variable that a premise defines by an irrational formula takes that formula."""
        name = Var(self.space.genes[number].owner)
        if not self.irrational or name not in pin.relation.args:
            raise CannotTell("no rational meets the premise")
        at = Residual()
        self.at.spend(10 * len(self.genes) + 100)
        values = read_point(at, self.space.claim.variables, self.witness)
        self._assign(number, tree_of(at.value(pin.relation.args[pin.relation.args[0] == name], values)))

    def _assign(self, number: int, formula: Expr) -> None:
        value, owner = self.at.value(formula, {}), self.space.genes[number].owner
        if not isinstance(value, fmpq):
            if not self.irrational or gene_number(self.space.templates[owner]) != number:
                raise CannotTell("no rational meets the premise")
            self.formulas[number] = formula
        self._set(number, fraction(value))
