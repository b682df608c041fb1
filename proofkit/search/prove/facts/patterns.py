"""Matching a pattern against a term, modulo arithmetic.

A pattern's variables start with `?`. A match is only a proposal: the checker reads each instance for itself.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import count, permutations

from proofkit.language.domains import REAL, Distributed, Domain, Named, Subset
from proofkit.language.operators import OPPOSITE
from proofkit.language.tree import (
    INFINITE,
    Bind,
    Call,
    Expr,
    Num,
    Var,
    call,
    children,
    free_names,
    num,
    op_of,
    opened,
    with_children,
)
from proofkit.search.prove import shapes
from proofkit.search.prove.facts import forms
from proofkit.search.prove.facts.forms import EVEN, Forms, is_arithmetic
from proofkit.search.prove.matrices import words
from proofkit.search.prove.script import Script
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.instances import instance_of

Match = dict[str, Expr]
Matches = Iterator[Match]

# The operators of the terms that a pattern with one of these may match.
KINDS = {
    "fronorm": ("fronorm", "norm"),
    "opnorm": ("opnorm", "smax"),
    "trace": ("trace", "dot"),
    "pow": ("pow", "sqrt"),
    "KL": ("KL", "KL_of_laws"),
    "entropy": ("entropy", "joint_entropy"),
}
_COMMUTATIVE = ("Max", "Min", "hadamard", "and", "or", "independent")
_LOCAL = "#"  # starts the name of a variable that is bound in both the pattern and the term
_MATCH_COST = 30
_MAX_QUANTIFIERS = 3  # that are tried in other orders
_MAX_PARTS = 30  # of a sum or a product in which each part is tried in turn


def oriented(relation: Expr) -> tuple[str, Expr, Expr]:
    """A comparison with its smaller side first."""
    op, (left, right) = op_of(relation), children(relation)
    return (op.replace(">", "<"), right, left) if ">" in op else (op, left, right)


class Matcher:
    def __init__(
        self, script: Script, known: Forms, flexible: Mapping[str, bool], may_be: Callable[[str, Expr], bool]
    ) -> None:
        self.may_be = may_be
        self.script, self.forms, self.flexible = script, known, flexible  # functions that any formula fits
        self.flips = False  # whether to read norm(u) as norm(-u) too, which only a further pattern could tell
        self._locals = count()

    def unbound(self, pattern: Expr, found: Match) -> set[str]:
        return {name for name in free_names(pattern) if name[0] == "?" and name not in found}

    def fact(self, pattern: Expr, fact: Expr, found: Match) -> Matches:
        """Like `match`, but the fact may be stronger than the pattern."""
        pattern, fact = without_surely(pattern), without_surely(fact)
        if op_of(pattern) in OPPOSITE and op_of(fact) in OPPOSITE:
            wanted, (op, low, high) = oriented(pattern)[0], oriented(fact)
            if wanted == "<=" and op in ("<", "=="):
                for sides in [(low, high), (high, low)][: 1 + (op == "==")]:
                    yield from self.match(pattern, Call("<=", sides), found)
                return
        for ordered in _reordered(fact, pattern):
            yield from self.match(pattern, ordered, found)

    def match(self, pattern: Expr, term: Expr, found: Match) -> Matches:
        self.script.spend(_MATCH_COST)
        pattern, term = without_surely(pattern), without_surely(term)
        if op_of(pattern) in OPPOSITE:
            yield from self._comparison(pattern, term, found)
        elif isinstance(pattern, Named):
            yield from self._named(pattern, term, found)
        elif (closed := not self.unbound(pattern, found)) and self.forms.same(_filled(pattern, found), term):
            yield found
        elif closed and (isinstance(pattern, Var) or self.forms.normal(term) is not None):
            return
        elif isinstance(pattern, Var):
            if not any(name[0] == _LOCAL for name in free_names(term)) and self.may_be(pattern.name, term):
                yield found | {pattern.name: term}
        elif self.is_flexible(pattern):
            yield from self._application(pattern, term, found)
        elif is_arithmetic(pattern):
            yield from self._arithmetic(pattern, term, found) if self.unbound(pattern, found) else ()
        elif op_of(pattern) in ("matmul", "transpose", "dot", "trace"):
            yield from self._words(pattern, term, found)
        elif not isinstance(pattern, Num):
            yield from self._alike(pattern, self._absorbed(op_of(pattern), term), found)

    def all(self, patterns: Sequence[Expr], terms: Sequence[Expr], found: Match) -> Matches:
        if not patterns:
            yield found
            return
        for more in self.match(patterns[0], terms[0], found):
            yield from self.all(patterns[1:], terms[1:], more)

    def _named(self, pattern: Named, term: Expr, found: Match) -> Matches:
        """A variable that is a set fits any domain."""
        if isinstance(term, Distributed) or len(pattern.args) == 2:
            yield from self.all(pattern.args, term.args, found) if isinstance(term, Named) else ()
        elif isinstance(own := pattern.term, Var) and own.name[0] == "?":
            plain = isinstance(term, Domain) and not isinstance(term, Subset) and not term.random
            fixed = not any(name[0] == _LOCAL for name in free_names(term))
            yield from [found | {own.name: term}] * (plain and fixed and found.get(own.name, term) == term)
        elif isinstance(term, Named):
            yield from self.match(own, term.term, found)

    def _alike(self, pattern: Expr, term: Expr, found: Match) -> Matches:
        op, parts = op_of(pattern), children(term)
        if op == "vector" and term == REAL:
            term, parts = pattern, (num(1),)
        if op == "pow" and op_of(term) == "sqrt":
            parts = (parts[0], call("div", num(1), num(2)))
        if op_of(term) not in KINDS.get(op, (op,)) or len(parts) != len(children(pattern)):
            return
        if isinstance(pattern, Bind) and isinstance(term, Bind):
            names = [Var(f"{_LOCAL}{next(self._locals)}") for _ in pattern.names]
            yield from self.all(
                (*pattern.args, opened(pattern, *names)), (*term.args, opened(term, *names)), found
            )
            return
        negation = [op_of(part) == "neg" for part in children(pattern)] == [True]
        if negation and not any(
            op_of(factor) == "neg" or factor == num(-1) for factor in forms.factors(canonical(parts[0]))
        ):
            return  # or `lmin(-S)` would fit every matrix
        for order in permutations(parts) if op in _COMMUTATIVE and len(parts) <= 3 else [parts]:
            yield from self.all(children(pattern), order, found)
        if op in EVEN and (self.flips or not self._is_symmetric(children(pattern)[0])):
            yield from self.match(children(pattern)[0], forms.negated(parts[0]), found)

    def _is_symmetric(self, pattern: Expr) -> bool:
        """Whether its match with a negated term would only negate the values."""
        return all(
            isinstance(part, Var) or op_of(part) in ("add", "matmul", "Sum", "Expect")
            for part in (pattern, *children(pattern) * is_arithmetic(pattern))
        )

    def _absorbed(self, op: str, term: Expr) -> Expr:
        """A multiple of a sum or of a norm, as one sum or norm."""
        if op not in ("Sum", "Integral", *EVEN) or op_of(term) not in ("mul", "div", "neg"):
            return term
        parts = forms.factors(term)
        inner = [part for part in parts if op_of(part) in KINDS.get(op, (op,))]
        if len(inner) != 1 or (op in EVEN and self.forms.formal(term).lead < 0):
            return term
        parts.remove(whole := inner[0])
        if isinstance(whole, Bind):
            k = Var(self.script.context.fresh("k", term))
            return Bind(op, (k.name,), forms.product([*parts, opened(whole, k)]), whole.args)
        return call(op_of(whole), forms.product([*parts, *children(whole)]))

    def _comparison(self, pattern: Expr, term: Expr, found: Match) -> Matches:
        if op_of(term) not in OPPOSITE or (wanted := oriented(pattern))[0] != (stated := oriented(term))[0]:
            return
        op, low, high = stated
        for sides in [(low, high), (high, low)][: 1 + (op in ("==", "!="))]:
            matches = list(self.all(wanted[1:], sides, found))
            # A random variable belongs on one side, wherever the author put it.
            if not matches or any(map(self._is_mixed, sides)):
                matches += self.match(_gap(*wanted[1:]), _gap(*sides), found)
            yield from matches

    def _is_mixed(self, side: Expr) -> bool:
        return len({self.forms.context.is_random(part) for part in forms.summands(side)}) > 1

    # Functions that any formula fits.

    def is_flexible(self, pattern: Expr) -> bool:
        return (
            op_of(pattern) == "apply"
            and isinstance(f := children(pattern)[0], Var)
            and f.name in self.flexible
        )

    def _application(self, pattern: Expr, term: Expr, found: Match) -> Matches:
        function, *arguments = children(pattern)
        (name,) = free_names(function)
        if isinstance(known := found.get(name), Bind):
            if self.unbound(pattern, found):
                yield from self.match(instance_of(pattern, {name: known}), term, found)
        elif (argument := next((a for a in arguments if self.unbound(a, found)), None)) is not None:
            # A bare variable would fit every part of the term, so it takes only a written argument.
            written = children(term)[1:] if op_of(term) in ("apply", "index") else ()
            for part in written if isinstance(argument, Var) else dict.fromkeys(shapes.outside_binders(term)):
                for more in (
                    self.match(argument, part, found)
                    if op_of(part) == op_of(argument) or part in written
                    else ()
                ):
                    yield from self._application(pattern, term, more)
        else:
            names = [self.script.context.fresh(stem, term) for stem in "xyzuvw"[: len(arguments)]]
            values = {instance_of(a, found): Var(x) for a, x in zip(arguments, names, strict=True)}
            body = abstracted(term, values)
            # Outside a binder, every term is the value of some function, so one must be written as such.
            outside = not any(x[0] == _LOCAL for x in free_names(*values))
            if (
                outside
                and op_of(term) not in ("apply", "index")
                and (body == term or not free_names(*values))
            ):
                return
            if not any(x[0] == _LOCAL for x in free_names(body)) and (
                self.flexible[name] or not self.forms.context.is_random(body)
            ):
                yield found | {name: Bind("lambda", tuple(names), body, ())}

    # Arithmetic.

    def _arithmetic(self, pattern: Expr, term: Expr, found: Match) -> Matches:
        if term in INFINITE:
            return
        match pattern:
            case Call("neg", (inner,)):
                yield from self.match(inner, forms.negated(term), found)
            case Call("add"):
                yield from self._parts(forms.summands(pattern), term, found, adding=True)
            case Call("div", (above, below)) if not self.unbound(above, found):
                yield from self.match(below, self.forms.over(instance_of(above, found), term), found)
            case Call("mul" | "div"):
                yield from self._parts(forms.factors(pattern), term, found, adding=False)
            case Call("pow", (base, Num(exponent))) if (
                root := self._root(term, int(exponent), base)
            ) is not None:
                yield from self.match(base, root, found)

    def _root(self, term: Expr, exponent: int, base: Expr) -> Expr | None:
        if op_of(term) == "pow" and children(term)[1] == num(exponent):
            return children(term)[0]
        match list(self.forms.formal(term).terms.items()):
            case [(monomial, weight)] if (
                weight == 1 and exponent and all(k % exponent == 0 for _, k in monomial)
            ):
                return Poly.product((atom, k // exponent) for atom, k in monomial).expr
        return call("sqrt", term) if exponent == 2 and self.is_flexible(base) else None

    def _parts(self, patterns: list[Expr], term: Expr, found: Match, adding: bool) -> Matches:
        """Share out the summands or the factors of the term. The last pattern takes all that is left."""
        join, remove = (forms.total, self.forms.less) if adding else (forms.product, self.forms.over)
        known = [instance_of(pattern, found) for pattern in patterns if not self.unbound(pattern, found)]
        # A sum cancels only while it stands as a factor, and dividing by anything else multiplies out.
        for part in sorted(known, key=lambda part: len(self.forms.formal(part).terms) < 2):
            term = remove(term, part)
        patterns = sorted(
            (p for p in patterns if self.unbound(p, found)), key=lambda p: self._freedom(p, found)
        )
        if len(patterns) < 2:
            if patterns or self.forms.same(term, join([])):
                yield from self.match(patterns[0], term, found) if patterns else [found]
            return
        for mine, rest in self._shares(term, adding, structured=not self._freedom(patterns[0], found)):
            # Solving for a variable inside one part would make any share fit.
            kind = op_of(patterns[0])
            if not adding and kind in ("add", "div") and op_of(join(mine)) not in (kind, "pow"):
                continue
            for more in self.match(patterns[0], join(mine), found):
                yield from self._parts(patterns[1:], join(rest), more, adding)

    def _freedom(self, pattern: Expr, found: Match) -> int:
        """0 if only a term of some form fits the pattern, and more the more terms do."""
        if isinstance(pattern, Var):
            return 2
        if self.is_flexible(pattern) and self.unbound(children(pattern)[0], found):
            return 1 + any(map(is_arithmetic, children(pattern)))
        inner = [self._freedom(part, found) for part in children(pattern) if self.unbound(part, found)]
        return min(inner) if is_arithmetic(pattern) and op_of(pattern) not in ("add", "div") else 0

    def _shares(self, term: Expr, adding: bool, structured: bool) -> Iterator[tuple[list[Expr], list[Expr]]]:
        split = forms.summands if adding else forms.factors
        parts = split(term)
        if len(parts) < 2 or (adding and structured):
            parts, written = max(parts, split(self.forms.formal(term).expr), key=len), parts
            # A product that has a sum in it is lost when it is multiplied out.
            for k, part in enumerate(written if 1 < len(written) < len(parts) <= _MAX_PARTS else ()):
                if len(self.forms.formal(part).terms) > 1:
                    yield [part], written[:k] + written[k + 1 :]
        if len(parts) > _MAX_PARTS and structured:
            return
        if adding and self._is_mixed(term) and not structured:
            random = [part for part in parts if self.forms.context.is_random(part)]
            fixed = [part for part in parts if part not in random]
            yield from ((random, fixed), (fixed, random))
        elif structured or not adding or len(parts) <= 3:
            for k in range(len(parts)) if structured or len(parts) > 1 else ():
                yield parts[k : k + 1], parts[:k] + parts[k + 1 :]
                if not structured and len(parts) > 2:
                    yield parts[:k] + parts[k + 1 :], parts[k : k + 1]
        else:
            yield from ((parts[:1], parts[1:]), (parts[1:], parts[:1]))

    # Products of matrices.

    def _words(self, pattern: Expr, term: Expr, found: Match) -> Matches:
        closed = op_of(pattern) in shapes.INNER_PRODUCTS
        if closed and op_of(term) not in KINDS.get(op_of(pattern), ("dot",)):
            return
        wanted, word = words.spelled(pattern), words.spelled(term, self.forms.transposed)
        if len(wanted) == 1 and op_of(term) == "dot":
            return
        readings = [word, words.flipped(word, self.forms.transposed)] if closed else [word]
        if op_of(term) == "trace":
            readings = [reading[k:] + reading[:k] for reading in readings for k in range(len(word))]
        for reading in dict.fromkeys(map(tuple, readings)):
            yield from self._letters(wanted, reading, found)

    def _letters(self, patterns: Sequence[Expr], word: Sequence[Expr], found: Match) -> Matches:
        """Each pattern takes one letter, or several if it is a variable."""
        if not patterns:
            yield from [] if word else [found]
            return
        flip = op_of(patterns[0]) == "transpose"
        pattern = children(patterns[0])[0] if flip else patterns[0]
        most = len(word) - len(patterns) + 1
        for length in range(1, most + 1) if isinstance(pattern, Var) else range(1, min(most, 1) + 1):
            if len(patterns) > 1 or length == len(word):
                stretch = words.flipped(word[:length], self.forms.transposed) if flip else word[:length]
                for more in self.match(pattern, words.joined(stretch), found):
                    yield from self._letters(patterns[1:], word[length:], more)


def _reordered(fact: Expr, pattern: Expr) -> Iterator[Expr]:
    """A fact, and then the same with its quantifiers in each other order that suits the pattern."""
    (binders, body), wanted = _quantifiers(fact), [op_of(one.args[0]) for one in _quantifiers(pattern)[0]]
    names = {binder.names[0] for binder in binders}
    movable = len(names) == len(binders) == len(wanted) <= _MAX_QUANTIFIERS
    yield fact
    if movable and names.isdisjoint(free_names(*(binder.args[0] for binder in binders))):
        for order in list(permutations(binders))[1:]:
            ranges = [op_of(binder.args[0]) for binder in order]
            fits = all(kind in (own, "members") for kind, own in zip(wanted, ranges, strict=True))
            if fits and ranges != [op_of(binder.args[0]) for binder in binders]:
                yield reduce(lambda inner, one: Bind("All", one.names, inner, one.args), order[::-1], body)


def _quantifiers(relation: Expr) -> tuple[list[Bind], Expr]:
    binders = []
    while isinstance(relation, Bind) and relation.op == "All":
        binders.append(relation)
        relation = relation.body
    return binders, relation


def _gap(low: Expr, high: Expr) -> Expr:
    return forms.total([*forms.summands(high), *forms.summands(forms.negated(low))])


def _filled(pattern: Expr, found: Match) -> Expr:
    return found.get(pattern.name, pattern) if isinstance(pattern, Var) else instance_of(pattern, found)


def without_surely(expr: Expr) -> Expr:
    return children(expr)[0] if op_of(expr) == "surely" else expr


def abstracted(expr: Expr, values: dict[Expr, Var]) -> Expr:
    if expr in values:
        return values[expr]
    return with_children(expr, (abstracted(part, values) for part in children(expr)))
