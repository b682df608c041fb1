"""Writes out the dependence that papers hide: on the outcome, and on the variable of a binder.

Under a mean, a supremum or an integral a symbol varies, unless the step also uses it outside and nothing in
the paper says otherwise. The means under one law become plain means of random variables, and any others
become conditional means, or averages over a variable of their own. A set becomes a list of its members.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol

from proofkit.reader.matching import match, offset, tidied
from proofkit.reader.ranges import JOINTLY, UNSTATED
from proofkit.reader.symbols import holds_an_undefined_command
from proofkit.reader.terms import (
    BINDERS,
    COUNT,
    ONE,
    SCALAR,
    SEALED,
    Term,
    base_letter,
    key,
    loose,
    rewritten,
    stems,
    substituted,
    value_of,
    walk,
)

OUTCOME = Term("outcome", shape=SCALAR)
SLACK = Term("number", name="slack", shape=SCALAR)  # the room that an inequality has to spare, in a trial
LAW = "law"
HIDDEN = "~"  # in a form, for each argument that the paper does not print


class Evidence(Protocol):
    def is_parameter(self, symbol: Term) -> bool:
        """Whether it is a constant such as a step size, or an index."""

    def looks_random(self, symbol: Term, mean: Term) -> bool: ...

    def definition_of(self, symbol: Term) -> Term | None:
        """An equation with it, or its family, on the left."""

    def span(self, symbol: Term) -> str:
        """The interval that its values lie in, if one is known."""


def written_out(terms: Sequence[Term], evidence: Evidence) -> list[Term]:
    """The first term is the step, and the others are facts."""
    return list(map(Dependence(terms, evidence).write, terms))


def with_starts_averaged(step: Term) -> Term:
    """A sum of means of x_k may begin with a term that the step prints bare, since x_0 is not random."""
    starts: dict[str, Term] = {}
    for total in walk(step):
        if total.op == "sum" and len(total.args) == 3 and value_of(total.args[1]) is not None:
            index = Term("bound", name=total.name, shape=SCALAR)
            for mean in (part for part in walk(total.args[0]) if _is_mean(part) and not part.form):
                body = mean.args[0]
                for part in body.args if body.op == "add" else (body,):
                    part = part.args[0] if part.op == "neg" else part
                    first = tidied(substituted(part, {index: total.args[1]}))
                    if first != part and not loose(first) and not loose(mean.args[1]):
                        starts[key(first)] = mean.with_args((first, mean.args[1])).shaped(first.shape)
    return rewritten(step, lambda part: part if _is_mean(part) else starts.get(key(part))) if starts else step


@lru_cache(maxsize=2**14)
def _outside(term: Term, binder: str = "") -> frozenset[Term]:
    """Its symbols that are not under a binder of this name, or with no name under a mean."""
    if (term.op in BINDERS and term.name == binder) if binder else _is_mean(term):
        return frozenset()
    return frozenset([term] * (term.op == "symbol")).union(*(_outside(arg, binder) for arg in term.args))


def _is_a_draw(index: Term) -> bool:
    return index.op == "symbol" and index.name in ("i", "j", "A", "I", "J") and index.form == "_#"


def _running_into(terms: Sequence[Term], varying: set[Term]) -> set[Term]:
    """The g_s of a sum up to t varies if g_t does."""
    keys = set(map(key, varying))
    return {
        symbol
        for total in walk(*terms)
        if total.op in BINDERS and len(total.args) == 3
        for symbol in _outside(total.args[0])
        if total.name in loose(symbol) and key(_at_its_end(total, symbol)) in keys
    }


def _at_its_end(binder: Term, term: Term) -> Term:
    return tidied(substituted(term, {Term("bound", name=binder.name, shape=SCALAR): binder.args[2]}))


def _is_mean(term: Term) -> bool:
    return term.op == "mean"


@lru_cache(maxsize=2**12)
def _depends_on(definition: Term, binder: Term) -> bool:
    defined, value = definition.args
    letters = {base_letter(binder.name), *binder.name.split()} & (stems(value) - stems(defined))
    return any(binder.op not in ("sum", "product") or _is_free_in(letter, value) for letter in letters)


def _is_free_in(letter: str, term: Term) -> bool:
    """Unknown notation may bind it, or only use it to name members, as {x_1, ..., x_n} does."""
    if term.form != SEALED:
        is_own = term.op == "symbol" and term.name == letter
        return is_own or any(_is_free_in(letter, arg) for arg in term.args)
    holes = [f"#{at}" for at, arg in enumerate(term.args, 1) if letter in stems(arg)]
    return any(
        not re.search(rf"\\(?:sum|prod) _ \{{ {hole} ", term.name)
        and re.search(rf"{hole}(?! _|\d)", term.name)
        for hole in holes
    )


def _is_partial(mean: Term) -> bool:
    """Whether it averages over a part of the outcome: given something, at time t, or over z."""
    law = mean.args[1]
    if re.search(r"\\(?:sim|in|hat|tilde|bar)\b", law.name.partition(r"\mid")[0]):
        return False
    times = {arg.name for arg in law.args} <= set("kst")
    return mean.form == "drawn" or (mean.form == "conditional" and (r"\mid" in law.name or times))


def _main_mean(terms: Sequence[Term]) -> Term | None:
    """A mean under the law in which the two sides differ most."""
    sides = [{key(part): part for part in walk(side) if _is_mean(part)} for side in terms[0].args[:2]]
    changed = [
        mean for side in sides for name, mean in side.items() if not all(name in other for other in sides)
    ]
    means = [mean for mean in changed or filter(_is_mean, walk(*terms)) if not loose(mean.args[1])]
    laws = Counter(mean.args[1] for mean in means)
    return max(means, key=lambda mean: laws[mean.args[1]], default=None)


class Dependence:
    """Decides once what varies, for a step and its facts."""

    def __init__(self, terms: Sequence[Term], evidence: Evidence) -> None:
        self.terms, self.evidence = terms, evidence
        self.main = _main_mean(terms)
        # A conditional mean has the tower property. An average lets more be taken out, as several may need.
        others = {part for part in walk(terms[0]) if _is_mean(part) and _is_partial(part)}
        self._has_tower = bool(self.main and self.main.args[1].name == r"\mathrm{law}") and len(others) <= 1
        self._running = [part for part in dict.fromkeys(walk(*terms)) if part.op == "symbol" and loose(part)]
        self._fixed: dict[object, set[Term]] = {}
        self._written: dict[object, Term] = {}

    def write(self, term: Term, around: tuple[tuple[Term, Term], ...] = ()) -> Term:
        """`around` holds each enclosing binder with its variable."""
        if (term, around) not in self._written:
            self._written[term, around] = self._write(term, around)
        return self._written[term, around]

    def _write(self, term: Term, around: tuple[tuple[Term, Term], ...]) -> Term:
        if term.op == "symbol":
            return self._symbol(term, around)
        if term.op == "mean":
            return self._mean(term, around)
        if term.op not in BINDERS:
            return term.with_args(self.write(arg, around) for arg in term.args)
        bound = Term("bound", name=term.name, shape=SCALAR)
        ends = [self.write(end, around) for end in term.args[1:]]
        outer = tuple(pair for pair in around if pair[1].name != term.name)
        body = self.write(term.args[0], (*outer, (term, bound)))
        if len(ends) == 1 and term.op != "limit":
            body, ends = _listed(term, body, ends[0], bound)
        elif len(ends) == 1 and any(part.op == "bound" and part.shape != SCALAR for part in walk(body)):
            body, _ = _listed(term, body, ends[0], bound)
        return term.with_args((body, *ends))

    def _mean(self, mean: Term, around: tuple[tuple[Term, Term], ...]) -> Term:
        body, law = mean.args
        outer = tuple(pair for pair in around if not (_is_mean(pair[0]) and pair[0].args[1] == law))
        if self.main and law == self.main.args[1]:
            return Term("mean", (self.write(body, outer),), shape=mean.shape)
        if self._has_tower and _is_partial(mean):
            given = self._symbol(law, outer, is_law=True)
            return Term("conditional", (self.write(body, outer), given), shape=mean.shape)
        name = "w" + "'" * (1 + sum(_is_mean(binder) for binder, _ in around))
        inner = self.write(body, (*outer, (mean, Term("bound", name=name, shape=SCALAR))))
        written = self._symbol(law, outer, is_law=True)
        return Term("average", (inner, written.shaped(LAW)), name, shape=mean.shape)

    def _symbol(self, term: Term, around: tuple[tuple[Term, Term], ...], is_law: bool = False) -> Term:
        if term.name.startswith(UNSTATED):
            return term
        # A sealed symbol varies as a whole, whatever its letters do.
        args = [arg if term.form == SEALED and arg.is_plain else self.write(arg, around) for arg in term.args]
        hidden = [
            variable
            for binder, variable in around
            if variable.name not in loose(term) and self._varies(term, binder, is_law)
        ]
        if self.main and self._varies(term, self.main, is_law):
            hidden.append(OUTCOME)
        hidden = [variable for variable in hidden if not any(variable in walk(arg) for arg in args)]
        span = term.span or self._span(term)
        return Term("symbol", (*args, *hidden), term.name, term.form + HIDDEN * len(hidden), term.shape, span)

    def _span(self, symbol: Term) -> str:
        """In a sum, a family is one variable with one domain, so what is said of a_1 alone is left out."""
        own = self.evidence.span(symbol)
        running = (other for other in self._running if other.head == symbol.head)
        return own if all(self.evidence.span(other) == own for other in running) else ""

    def _varies(self, symbol: Term, binder: Term, is_law: bool) -> bool:
        if _is_mean(binder):
            return is_law or symbol not in self._fixed_under_mean(binder)
        if self._is_defined_by(binder, symbol) or holds_an_undefined_command(symbol):
            return True
        if JOINTLY in (letters := binder.name.rstrip("'").split()) and stems(symbol) & {*letters}:
            return True  # a fact has brought in one of the letters that are bound
        is_explicit = binder.name in loose(binder.args[0])
        has_others = any(
            part.op == "symbol" and not self.evidence.is_parameter(part) for part in walk(binder.args[0])
        )
        is_whole = binder.op in ("sum", "product", "all") or (
            len(binder.args) == 3 and binder.op != "integral"
        )
        if (is_explicit and is_whole) or ((is_explicit or has_others) and self.evidence.is_parameter(symbol)):
            return False
        return not (symbol in _outside(self.terms[0], binder.name) and (is_explicit or is_whole))

    def _is_defined_by(self, binder: Term, symbol: Term, depth: int = 2) -> bool:
        if not (definition := self.evidence.definition_of(symbol)):
            return False
        further = (
            part for part in _outside(definition.args[1]) if depth and part.is_plain and part != symbol
        )
        return _depends_on(definition, binder) or any(
            self._is_defined_by(binder, x, depth - 1) for x in further
        )

    def _fixed_under_mean(self, mean: Term) -> set[Term]:
        law = mean.args[1]
        if law in self._fixed:
            return self._fixed[law]
        evidence, (step, *facts) = self.evidence, self.terms
        averaged = [
            term
            for term in facts
            if any(_is_mean(part) and (mean.form or not _is_partial(part)) for part in walk(term))
        ]
        shown = {symbol for term in (step, *averaged) for symbol in _outside(term)}
        if mean.form not in ("conditional", "drawn"):
            # From A <= B, a mean of A is at most B only if B is not random, which the step alone cannot show.
            pointwise = set(walk(*(term for term in facts if term not in averaged)))
            shown = {symbol for symbol in shown if symbol not in pointwise or "*" in symbol.name}
        drawn = set(mean.name.split())
        fixed = {
            symbol
            for symbol in set(walk(*self.terms))
            if symbol.op == "symbol"
            and (symbol in shown or evidence.is_parameter(symbol))
            and not (
                drawn and any(base_letter(part.name) in drawn for part in walk(symbol) if part.op == "symbol")
            )
            and not evidence.looks_random(symbol, mean)
        }
        fixed -= {symbol for symbol in fixed if self._is_drawn_by(mean, symbol)}
        for other in walk(*self.terms):
            if _is_mean(other) and other.args[1] == law and mean.form != "integral":
                inside = set(_outside(other.args[0]))
                is_a_bound = SLACK in walk(other)
                if inside <= fixed and not is_a_bound:  # no one takes the mean of a constant
                    fixed -= {symbol for symbol in inside if not evidence.is_parameter(symbol)} or inside
        means = (other for other in walk(step) if _is_mean(other) and other.args[1] == law)
        varying = {symbol for other in means for symbol in _outside(other.args[0])} - fixed
        fixed -= {symbol for symbol in fixed & set(walk(step)) if self._is_made_of(symbol, varying)}
        fixed -= _running_into(self.terms, varying)
        self._fixed[law] = fixed
        return fixed

    def _is_drawn_by(self, mean: Term, symbol: Term) -> bool:
        """Whether a condition plainly leaves it random: x_{t+1} at time t, a_i under E_i, or X given Z."""
        law = mean.args[1]
        if symbol.form == SEALED:
            return False
        if not mean.form:
            return self._is_sampled(symbol)
        if mean.form != "conditional":
            return False
        if r"\mid" in law.name:
            are_variables = all(re.fullmatch("[UVWXYZ]", term.name) for term in (symbol, *law.args))
            return (
                are_variables
                and symbol.is_plain
                and symbol not in law.args
                and not self.evidence.definition_of(symbol)
            )
        if (
            len(law.args) != 1
            or self.evidence.is_parameter(symbol)
            or not re.search(r"_ \{ #1 \}$", law.name)
        ):
            return False
        time = law.args[0].name
        return any(
            base is not None and base.name == time and (shift > 0 or (shift == 0 and time in "ij"))
            for base, shift in map(offset, symbol.args)
        )

    def _is_sampled(self, symbol: Term) -> bool:
        """A seeming constant is random if its index is drawn, as in L_{i_t}, or if it is made of a sample."""
        if not self.evidence.is_parameter(symbol):
            return not symbol.is_called and any(map(_is_a_draw, symbol.args))
        definition = self.evidence.definition_of(symbol)
        parts = _outside(definition.args[1]) if definition else ()
        return any(map(_is_a_draw, symbol.args)) or any(
            re.fullmatch("[XYZ]", part.name) and part.shape == SCALAR for part in parts
        )

    def _is_made_of(self, symbol: Term, varying: set[Term], depth: int = 3) -> bool:
        """A step size that is defined by the newest gradient is as random as that is."""
        if not (depth and varying and (definition := self.evidence.definition_of(symbol))):
            return False
        defined, value = definition.args
        holes = [part for part in walk(*defined.args) if part.is_plain]
        values = match(defined, symbol, holes)
        if values is None:
            return False
        value = tidied(substituted(value, values))
        lasts = (
            _at_its_end(part, part.args[0])
            for part in walk(value)
            if part.op in ("sum", "sup") and len(part.args) == 3 and not any(map(_is_mean, walk(value)))
        )
        parts = _outside(value).union(*map(_outside, lasts))
        return bool({*map(key, parts)} & {*map(key, varying)}) or any(
            self._is_made_of(part, varying, depth - 1)
            for part in parts
            if part.head != symbol.head and not loose(part)
        )


def _listed(binder: Term, body: Term, collection: Term, bound: Term) -> tuple[Term, list[Term]]:
    """A sum runs over members 1 to N of its set, and a supremum over members that a real number picks."""
    uses = {part for part in walk(body) if part.op == "bound" and part.name == bound.name}
    shape = next(
        (part.shape for part in walk(binder.args[0]) if part.op == "bound" and part.name == bound.name),
        SCALAR,
    )
    is_sum = binder.op in ("sum", "product", "all")
    member = Term("symbol", (collection, bound), r"\mathrm{member}", f"(#,#){shape[0]}{'s' * is_sum}", shape)
    count = Term("symbol", (collection,), r"\mathrm{size}", "(#)", SCALAR, COUNT)
    as_argument = sum(arg in uses for part in walk(body) if part.op == "symbol" for arg in part.args)
    if (
        collection.name.startswith(UNSTATED)
        and shape == SCALAR
        and as_argument == sum(part in uses for part in walk(body))
    ):
        return body, [ONE, count] if is_sum else []
    return substituted(body, dict.fromkeys(uses, member)), [ONE, count] if is_sum else []
