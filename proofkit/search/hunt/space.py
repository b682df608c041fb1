"""A claim's variables as a flat list of numbers, the genes, once the sizes are fixed.

Each variable gets a template: its witness, with formulas in the genes in place of the numbers. Templates
build the hard constraints in: a psd matrix is L D L^T, and independent variables get a product table.
"""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from proofkit.language import Claim, parse
from proofkit.language.domains import REAL, Arrays, Interval, Numbers
from proofkit.language.tree import (
    INFINITY,
    MINUS_INFINITY,
    Bind,
    Call,
    Expr,
    Num,
    PlainNode,
    Var,
    call,
    conjuncts,
    free_names,
    num,
    substitute,
    walk,
)
from proofkit.search.hunt.couplings import Couplings
from proofkit.trusted.errors import CannotTell, Rejected
from proofkit.trusted.evaluation.evaluator import ExactEvaluator, evaluate
from proofkit.trusted.evaluation.matrices import MAX_SIZE
from proofkit.trusted.evaluation.witnesses import bounds
from proofkit.trusted.interpretation.witness_layout import EQUALS, GAUSSIAN, SIDED, TIED

MAX_GENES = 3000
POSITIVE, NONNEGATIVE = Interval("()", (num(0), INFINITY)), Interval("[)", (num(0), INFINITY))
_SHARE = Interval("()", (num(0), num(1)))
_SMALL = (1, 2, 3, 2, 4, 1, 3, 5, 2, 6, 8, 3, 12, 4, 20, 7, 40, 3, 101)
_PLAIN_VARIANTS = (13, 0)  # one outcome and no knots; then two outcomes
_TAILS = ("b", "c + (b - c)*r**k", "c + (b - c)/(k + 1)", "c + (b - c)/(k + 1)**2", "b + c*k")


@dataclass(frozen=True)
class Gene:
    owner: str
    span: Interval  # its ends may use earlier variables
    integer: bool = False


@dataclass(frozen=True)
class Shape:
    sizes: tuple[tuple[str, int], ...]
    variant: int  # picks the outcomes and their ties, the knots, and the form of an infinite sequence


def gene_number(leaf: Any) -> int | None:
    return int(leaf.name[1:]) if isinstance(leaf, Var) and leaf.name[0] == "@" else None


def size_names(claim: Claim) -> tuple[set[str], set[str]]:
    """The integer variables that shape arrays, and all those that a batch of points must share."""
    arrays: set[str] = set()
    ranges: set[str] = set()
    for root in (claim.relation, *claim.given, *(domain for _, domain in claim.variables)):
        for node in walk(root):
            if isinstance(node, Bind) and node.op in ("Sum", "Product", "All", "Sup", "Inf"):
                ranges |= free_names(*node.args)
            elif isinstance(node, PlainNode) and node.op in (
                *Arrays.SIZES,
                "eye",
                "ones",
                "gaussian",
                "iid",
                "seq",
            ):
                arrays |= free_names(*(node.args[:-1] if node.op in ("iid", "seq") else node.args))
    integers = {name for name, domain in claim.variables if domain.op == "int"}
    shared = (arrays | ranges) & integers
    for name, domain in reversed(claim.variables):
        if name in shared:
            shared |= free_names(domain) & integers
    return arrays & integers, shared


def literals(claim: Claim) -> list[Fraction]:
    roots = (claim.relation, *claim.given, *(domain for _, domain in claim.variables))
    found = (node.value for root in roots for node in walk(root) if isinstance(node, Num))
    return [value for value in dict.fromkeys(found) if abs(value) < 1e100][:50] or [Fraction(1)]


def shapes(claim: Claim, rng: random.Random, reach: int) -> Iterator[Shape | None]:
    """Sizes without end, small ones first, with ranges up to `reach`. None is a try that failed."""
    arrays, shared = size_names(claim)
    constants = [int(value) for value in literals(claim)]
    premises = [link for given in claim.given for link in conjuncts(given)]
    premises += [
        link for name, domain in claim.variables if name in shared for link in bounds(Var(name), domain)
    ]
    premises = [premise for premise in premises if free_names(premise) <= shared]
    varied = any(domain.op in ("random", "iid", "function", "seq") for _, domain in claim.variables)
    varied |= Couplings(claim).possible
    for turn in itertools.count():
        sizes: dict[str, int] = {}
        for name, domain in claim.variables:
            if name not in shared:
                continue
            low, high = _integer_ends(domain, sizes)
            step = (
                _SMALL[turn % len(_SMALL)]
                if len(sizes) == 0 or rng.random() < 0.4
                else rng.choice(_SMALL[:6])
            )
            if turn > 3 and name not in arrays and rng.random() < 0.7:
                step = int(min(reach, 2 ** (turn + 2)) ** rng.uniform(0.2, 1))
            if turn % 24 == 23 and name not in arrays and reach >= 10**6:
                step = 10 ** rng.choice((9, 15, 50))
            value = min((1 if low is None else low) + step - 1, math.inf if high is None else high)
            if turn > 3 and rng.random() < 0.25:
                near = rng.choice(constants) + rng.choice((0, 1, 1, -1))
                value = rng.choice(
                    (near, high if high is not None else near, -step if low is None else value)
                )
            sizes[name] = int(value)
        try:
            met = all(evaluate(premise, sizes) for premise in premises)
        except Rejected:
            met = True
        yield Shape(tuple(sizes.items()), turn % 30 if varied else 0) if met else None


def _integer_ends(domain: Any, sizes: dict[str, int]) -> tuple[int | None, int | None]:
    def end(side: int) -> int | None:
        span = domain.args[0]
        try:
            value = float(evaluate(span.args[side], sizes))
            closed = span.op[side] in "[]"
            if side == 0:
                return math.ceil(value) if closed else math.floor(value) + 1
            return math.floor(value) if closed else math.ceil(value) - 1
        except (Rejected, KeyError, TypeError, OverflowError):
            return None

    return end(0), end(1)


def _sum(terms: list[Expr]) -> Expr:
    return Call("add", tuple(terms)) if len(terms) > 1 else terms[0]


class Space:
    """Raises Rejected if the sizes make no sense or are too large."""

    def __init__(self, claim: Claim, shape: Shape) -> None:
        self.claim, self.shape, self.sizes = claim, shape, dict(shape.sizes)
        self.genes: list[Gene] = []
        self.templates: dict[str, Any] = {}
        self.owned: dict[str, range] = {}
        self.penalties: list[Expr] = []  # what templates leave to be met besides the premises
        self._owner = ""
        self._joint: tuple[list[Expr], list[tuple[int, ...]], dict[str, int]] | None = None
        self._couplings = Couplings(claim)
        self._tying = shape.variant % 3 == 2  # these variants tie what the others leave independent
        self.ties = self._couplings.ties(shape.variant // 6) if self._tying else {}
        self.tied = False  # whether two random variables depend on each other
        for name, domain in claim.variables:
            self._owner, start = name, len(self.genes)
            self.templates[name] = num(self.sizes[name]) if name in self.sizes else self._template(domain)
            self.owned[name] = range(start, len(self.genes))
            if name in self.sizes or (domain.op == "seq" and domain.args[1] == INFINITY):
                self.penalties += list(bounds(Var(name), domain))[domain.op == "seq" :]
        self.premises = [case for given in claim.given for case in self._unrolled(given)] + self.penalties

    def size(self, expr: Expr) -> int:
        if not free_names(expr) <= self.sizes.keys():
            raise CannotTell("a size is not an integer variable")
        return ExactEvaluator().whole(evaluate(expr, self.sizes))

    def _gene(self, span: Interval = REAL, integer: bool = False) -> Expr:
        if len(self.genes) >= MAX_GENES:
            raise CannotTell("there are too many numbers to search")
        self.genes.append(Gene(self._owner, span, integer))
        return Var(f"@{len(self.genes) - 1}")

    def _template(self, domain: Any) -> Any:
        op, args, variant = domain.op, domain.args, self.shape.variant
        if isinstance(domain, Numbers):
            return self._gene(domain.span, domain.whole)
        if isinstance(domain, Arrays):
            return self._array(op, self.size(args[0]), self.size(args[-1]))
        if op in ("gaussian", "iid") and not 1 <= self.size(args[0]) <= (
            MAX_SIZE if op == "gaussian" else 10**5
        ):
            raise CannotTell("a random vector is empty, or too large to search")
        if op == "gaussian":
            other = self.ties.get(self._owner)
            if other is None or self.size(self._couplings.domains[other].args[0]) != self.size(args[0]):
                return GAUSSIAN
            self.tied = True
            return {EQUALS: "-" * (variant % 2 and variant > 2) + other}
        if op == "function":
            return self._function(domain)
        if (other := self.ties.get(self._owner)) is not None:
            self.tied = True
            if op == "random":
                return {"values": [self._template(args[0]), self._template(args[0])], SIDED: other}
            chances = (
                self._table()[0]
                if other in self._couplings.tables
                else self.templates[other]["probabilities"]
            )
            return {
                "probabilities": chances,
                "values": [self._template(args[1]) for _ in chances],
                TIED: other,
            }
        if op == "iid":
            count = 2 if self.size(args[0]) > 5 else (2, 2, 3, 1, 2)[variant % 5]
            return {
                "probabilities": self._chances(count),
                "values": [self._template(args[1]) for _ in range(count)],
            }
        if op == "random":
            return self._random(args[0])
        first = self.size(args[0])
        if args[1] != INFINITY:
            return [self._template(args[2]) for _ in range(first, self.size(args[1]) + 1)]
        if not isinstance(args[2], Interval):
            raise CannotTell("an infinite sequence of this kind cannot be written down")
        form = parse(_TAILS[variant % len(_TAILS)], "bcrk")
        spans = {"b": args[2], "c": Interval("[]", args[2].args), "r": _SHARE}
        genes = {name: self._gene(span) for name, span in spans.items() if name in free_names(form)}
        index = call("add", Var("t"), num(-first)) if first else Var("t")
        return {"entry t": substitute(form, {**genes, "k": index})}

    def _array(self, op: str, height: int, width: int) -> list[Any]:
        if min(height, width) < 1 or max(height, width) > MAX_SIZE:
            raise CannotTell("an array is empty, or too large to search")
        if op != "vector" and height * width > (150 if op in ("psd", "pd") else 1600):
            span = {"psd": NONNEGATIVE, "pd": POSITIVE}.get(
                op, REAL
            )  # large matrices are tried as diagonal ones
            return [[self._gene(span) if i == j else num(0) for j in range(width)] for i in range(height)]
        if op == "vector":
            return [self._gene() for _ in range(height)]
        if op == "matrix":
            return [[self._gene() for _ in range(width)] for _ in range(height)]
        lower = {(i, j): self._gene() for i in range(height) for j in range(i + (op == "symmetric"))}
        if op != "symmetric":
            pivots = [self._gene(POSITIVE if op == "pd" else NONNEGATIVE) for _ in range(height)]
            factor = lower | {(i, i): num(1) for i in range(height)}
            lower = {
                (i, j): _sum([call("mul", factor[i, k], factor[j, k], pivots[k]) for k in range(j + 1)])
                for i, j in factor
            }
        return [[lower[max(i, j), min(i, j)] for j in range(height)] for i in range(height)]

    def _chances(self, count: int) -> list[Expr]:
        """Stick breaking: each outcome takes a share of what the earlier ones left."""
        left: list[Expr] = [num(1)]
        chances: list[Expr] = []
        for _ in range(count - 1):
            share = self._gene(_SHARE)
            chances.append(call("mul", share, *left))
            left.append(call("add", num(1), call("neg", share)))
        return [*chances, call("mul", num(1), *left)]

    def _table(self) -> tuple[list[Expr], list[tuple[int, ...]], dict[str, int]]:
        """The chances of the joint outcomes, the faces of the coins at each, and who reads which coin."""
        if self._joint is None:
            count, coins = (
                (2, 1, 2, 3, 2, 4)[self.shape.variant % 6],
                self._couplings.coins(merged=self._tying),
            )
            if self._couplings.only_pairwise and self.shape.variant % 6 == 4:
                faces: list[tuple[int, ...]] = [(i, j, i ^ j) for i in (0, 1) for j in (0, 1)]
                self._joint = [num(Fraction(1, 4))] * 4, faces, coins
                return self._joint
            if count ** len(set(coins.values())) > 256:
                raise CannotTell("there are too many outcomes to search")
            tables = [self._chances(count) for _ in set(coins.values()) or [0]]
            faces = list(itertools.product(range(count), repeat=len(tables)))
            chances: list[Expr] = [
                call("mul", num(1), *(table[k] for table, k in zip(tables, face, strict=True)))
                for face in faces
            ]
            self._joint = chances, faces, coins
            self.tied |= count > 1 and len(self._couplings.tables) > max(len(tables), 1)
        return self._joint

    def _random(self, values: Expr) -> dict[str, Any]:
        chances, faces, coins = self._table()
        if (coin := coins.get(self._owner)) is None:
            return {"probabilities": chances, "values": [self._template(values) for _ in faces]}
        own = [self._template(values) for _ in {face[coin] for face in faces}]
        return {"probabilities": chances, "values": [own[face[coin]] for face in faces]}

    def _function(self, domain: Any) -> dict[str, Any]:
        classes = {kind.op: kind.args[0] if kind.args else num(0) for kind in domain.args[1:]}
        size = self.size(domain.args[0].args[0]) if domain.args[0].op == "vector" else 1
        if size < 1:
            raise CannotTell("a function has no arguments")
        most, steepest = classes.get("smooth", INFINITY), classes.get("lipschitz")
        least = classes.get("strongly_convex", classes.get("convex", call("neg", most)))
        kinked = most == INFINITY and least != MINUS_INFINITY
        count = (0, 1, 2, 0, 2)[self.shape.variant % 5]
        flat = {"slope": num(0), "curvature": num(0), "knots": []}

        def spline() -> dict[str, Any]:
            slope = self._gene(
                REAL if steepest is None else Interval("[]", (call("neg", steepest), steepest))
            )
            curvatures = [
                num(0)
                if steepest is not None and k in (0, count)
                else self._gene(Interval("[]", (least, most)))
                for k in range(count + 1)
            ]
            knots: list[dict[str, Expr]] = []
            reached = slope
            for before, after in itertools.pairwise(curvatures):
                step = self._gene(POSITIVE if knots else REAL)
                place = call("add", knots[-1]["at"], step) if knots else step
                jump = self._gene(NONNEGATIVE) if kinked else num(0)
                knots.append({"at": place, "jump": jump, "bend": call("add", after, call("neg", before))})
                reached = call("add", reached, call("mul", before, step), jump)
                if steepest is not None:
                    self.penalties.append(call("<=", call("Abs", reached), steepest))
            return {"slope": slope, "curvature": curvatures[0], "knots": knots}

        coordinates = [flat if steepest is not None and k else spline() for k in range(size)]
        member = {"coordinates": coordinates, "constant": self._gene()}
        if size > 1 and self.shape.variant % 4 == 3:  # so that it is no sum over the coordinates
            return member | {"mirror": [num(1), *(self._gene() for _ in range(size - 1))]}
        return member

    def _unrolled(self, premise: Expr) -> Iterator[Expr]:
        for link in conjuncts(premise):
            if isinstance(link, Bind) and free_names(link.args[0]) <= self.sizes.keys():
                try:
                    cases = ExactEvaluator().integers(
                        link.args[0], {n: evaluate(num(k)) for n, k in self.sizes.items()}
                    )
                except Rejected:
                    cases = range(1000)
                if cases.stop - cases.start <= 200:
                    for k in cases:
                        yield from self._unrolled(substitute(link.body, {link.names[0]: num(k)}))
                    continue
            yield link

    def smaller(self) -> Iterator[Shape]:
        """Shapes with less in them."""
        if self.shape.variant:
            yield from (replace(self.shape, variant=variant) for variant in _PLAIN_VARIANTS)
        for name, size in self.sizes.items():
            wishes = (1, 2, 3, 5, 10 ** (len(str(size)) - 1), size // 2, size - size // 8, size - 1)
            rounder = (round(size, k - len(str(size))) for k in (1, 2))
            for value in dict.fromkeys([*(wish for wish in wishes if 0 < wish < size), *rounder]):
                if value != size:
                    yield replace(self.shape, sizes=tuple((self.sizes | {name: value}).items()))

    def inherited(self, old: Space, skipped: int) -> dict[int, int]:
        """For each gene, the one at its place in a larger space, once leading entries are skipped."""
        found: dict[int, int] = {}

        def match(mine: Any, theirs: Any) -> None:
            if isinstance(mine, dict):
                for key in (key for key in mine if isinstance(theirs, dict) and key in theirs):
                    match(mine[key], theirs[key])
            elif isinstance(mine, list):
                for pair in zip(mine, theirs[max(min(skipped, len(theirs) - len(mine)), 0) :], strict=False):
                    match(*pair)
            elif not isinstance(mine, str):
                own, other = (
                    [k for leaf in walk(x) if (k := gene_number(leaf)) is not None] for x in (mine, theirs)
                )
                found.update((a, b) for a, b in zip(own, other, strict=False) if a not in found)

        match(self.templates, old.templates)
        return found
