"""One reading of one step, with the facts in its reach read likewise, and what is known of its symbols."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import islice

from proofkit.reader.convention import Convention
from proofkit.reader.cues import Mood
from proofkit.reader.dependence import with_starts_averaged
from proofkit.reader.links import Link
from proofkit.reader.matching import match, offset
from proofkit.reader.phrasing import Choices
from proofkit.reader.products import Misfit
from proofkit.reader.ranges import INDEX_LETTERS
from proofkit.reader.readings import with_orders_carried
from proofkit.reader.syntax.parser import Unread
from proofkit.reader.terms import (
    MATRIX,
    NOT_NEGATIVE,
    POSITIVE,
    SCALAR,
    SEALED,
    ZERO,
    Term,
    atoms,
    base_letter,
    key,
    relation,
    stems,
    value_of,
    visible,
    walk,
)
from proofkit.review import classes, extremes
from proofkit.review.facts import Fact, Facts
from proofkit.review.steps import subject

# Which intervals symbols are given: none, those that the paper declares, or also the provisos on signs.
NONE, DECLARED, ASSUMED = range(3)
_WHOLE = "int [1, oo)"
_FLIPPED = {">": "<", ">=": "<="}


@dataclass(frozen=True, eq=False)
class Premise:
    """A fact as a relation with shapes. It holds for every value of its `variables`."""

    fact: Fact
    relation: Term
    variables: frozenset[Term] = frozenset()
    summed: frozenset[Term] = frozenset()  # these may only stand for the variable of a binder
    is_definition: bool = False  # its left side is a symbol, and it is an equation
    is_ambiguous: bool = False
    ranges: tuple[extremes.Range, ...] = ()  # of the variables that a supremum or a minimum bound


@dataclass(frozen=True)
class Span:
    interval: str
    source: Fact | None  # None for a proviso


class Setting(Convention):
    """Raises `Unread` or `Misfit` if the step has no such reading."""

    def __init__(self, facts: Facts, step: Link, choices: Choices, barred: Collection[Link] = ()) -> None:
        self.facts, self.paper, self.step, self._barred = facts, facts.paper, step, barred
        self._picks = choices.picks
        self.relation, self._shapes = self.paper.typed(
            with_orders_carried(self.paper.phrased(step, choices)), step.sentence, choices
        )
        self.relation = with_starts_averaged(self.relation)
        self.premise, self.definitions, self.span_of = (
            cache(self._premise),
            cache(self._definitions),
            cache(self._span),
        )
        self._of_bound = cache(self._find_of_bound)
        self._touching: dict[frozenset[str], list[Premise]] = {}
        self._random: dict[object, bool] = {}
        self._spans = DECLARED

    @contextmanager
    def spans(self, which: int = ASSUMED) -> Iterator[None]:
        before, self._spans = self._spans, which
        try:
            yield
        finally:
            self._spans = before

    def about(self, relation: Term) -> Setting:
        """The same facts, for a condition that has to hold at this step."""
        other = copy(self)
        other.relation = relation
        return other

    @property
    def situation(self) -> str:
        """The step and all that is in its reach, as text: while this stays the same, so does its status."""
        symbols = [part for part in dict.fromkeys(visible(self.relation)) if part.op == "symbol"]
        defining = (premise.fact for symbol in symbols for premise in self.definitions(symbol))
        facts = [*self.near, *defining]
        further = {link for fact in facts for link in self.facts.defining(fact.link)}
        return repr([
            key(self.relation), self.step.mood, self.is_confirmed, self.facts.declared,
            self.paper.words.get(self.step.part.result, "") * (self.step.part.kind != "text"),
            [(symbol.shape, (span := self.span_of(symbol, True)) and span.interval) for symbol in symbols],
            [premise.relation for premise in self._of_classes],
            [(fact.kind, fact.is_cited, fact.link.mood, fact.links[0].tex, fact.link.tex) for fact in facts],
            sorted(link.tex for link in further),
        ])  # fmt: skip

    @cached_property
    def near(self) -> list[Fact]:
        return self.facts.near(self.step, self._barred)

    @property
    def is_claimed(self) -> bool:
        """Whether the author says that it is true, so that it is a fault if it is not."""
        step = self.step
        return (
            step.mood not in (Mood.WANTED, Mood.MENTIONED) and not step.both_ways and step.sign != r"\equiv"
        )

    @property
    def is_confirmed(self) -> bool:
        """Whether the user vouches for all that is known of each of its symbols."""
        symbols = [part for part in visible(self.relation) if part.op == "symbol"]
        heads = ({part.head, (part.name, "")} if part.is_called else {part.head} for part in symbols)
        return self.is_claimed and bool(symbols) and all(self.facts.stated.confirmed & each for each in heads)

    def touching(self, letters: frozenset[str]) -> list[Premise]:
        """The premises that mention some of these symbols."""
        if letters not in self._touching:
            self._touching[letters] = list(self._find_touching(letters))
        return self._touching[letters]

    def _find_touching(self, letters: frozenset[str]) -> Iterator[Premise]:
        for fact in self.near:
            first, last = self.paper.term(fact.links[0]), self.paper.term(fact.link)
            is_near = first and last and letters & (stems(first.args[0]) | stems(last.args[1]))
            if is_near and (premise := self.premise(fact)):
                yield premise
                yield from self._of_bound(premise)
        yield from (
            premise
            for premise in (*self._of_classes, *self._of_definitions)
            if letters & stems(premise.relation)
        )

    def _premise(self, fact: Fact) -> Premise | None:
        choices = Choices(self._picks)
        with suppress(Unread, Misfit):
            links = [
                self.paper.phrased(link, choices) if self._picks else self.paper.term(link)
                for link in fact.links
            ]
            if not all(links) or not (term := _end_to_end(links)):  # type: ignore[arg-type]
                return None
            if fact.link.sign == "=:" and len(links) == 1:
                term = relation("==", *term.args[::-1])
            typed, self._shapes = self.paper.typed(term, fact.link.sentence, choices, self._shapes)
            is_definition = (
                typed.name == "=="
                and typed.args[0].op == "symbol"
                and typed.args[0] not in walk(typed.args[1])
            )
            variables, summed = self._variables(fact, typed, is_definition)
            return Premise(fact, typed, variables, summed, is_definition, self.paper.is_ambiguous(fact.link))
        return None

    def _variables(
        self, fact: Fact, term: Term, is_definition: bool
    ) -> tuple[frozenset[Term], frozenset[Term]]:
        left, right = term.args
        plain = {part for part in walk(term) if part.is_plain}
        indices = {
            base
            for part in walk(term)
            if part.op == "symbol" and not part.form.startswith(("(", SEALED))
            for arg in part.args
            if (base := offset(arg)[0]) in plain and base.name in INDEX_LETTERS
        }
        ends = {end for part in walk(term) if part.op in ("sum", "product") for end in walk(*part.args[1:])}
        quantified = {part for part in plain if part.name in self.facts.quantified(fact.link)}
        if fact.link.mood is Mood.CONDITION or (is_definition and self.facts.is_one_of_a_list(fact.link)):
            return frozenset(), frozenset()
        if is_definition and (fact.kind == "definition" or not fact.is_local):
            # A parameter that the right side does not show may still be hidden in it.
            parameters = {base for arg in left.args if (base := offset(arg)[0]) in plain}
            shown = {
                part
                for part in parameters
                if part in walk(right) or part.name in stems(right) or part in quantified
            }
            return frozenset(
                part for part in shown if "*" not in part.name and r"\hat" not in part.name
            ), frozenset()
        if fact.is_local:
            general = {
                index for index in indices - quantified if not self.facts.is_chosen(index.name, fact.link)
            }
            return frozenset(quantified), frozenset(general)
        conditions = (
            [self.paper.term(link) for link in self.facts.hypotheses(fact.link.part)]
            if fact.kind == "result"
            else []
        )
        constrained = {
            stem for condition in conditions if condition for stem in stems(condition)
        } - INDEX_LETTERS
        arguments = {
            arg
            for part in walk(term)
            if part.is_called and part.form != SEALED
            for arg in part.args
            if arg in plain and re.fullmatch(r"(?:\\boldsymbol\{)?[u-z]\}?(?:\^\{'\})?", arg.name)
        }
        free = quantified | (indices - ends) | (arguments if fact.kind != "line" else set())
        return frozenset(part for part in free if part.name not in constrained), frozenset()

    def _definitions(self, symbol: Term) -> list[Premise]:
        """The nearest that fits it comes first."""
        near = (
            fact
            for fact in self.near
            if (found := subject(self.paper, fact.links[0] if fact.link.sign != "=:" else fact.link))
            and found.head == symbol.head
        )
        fitting = [premise for fact in near if (premise := self.premise(fact)) and _fits(premise, symbol)]
        if any(premise.fact.kind == "definition" for premise in fitting) or self._is_declared_anew(symbol):
            return fitting
        far = (
            self.premise(fact)
            for fact in self.facts.definitions(symbol, self.step)
            if fact.link not in self._barred
        )
        return [
            *fitting,
            *(
                premise
                for premise in far
                if premise
                and _fits(premise, symbol)
                and premise.fact.links not in [other.fact.links for other in fitting]
            ),
        ]

    def may_be_equal(self, first: Term, second: Term) -> bool:
        """Whether some equation, in scope or not, gives a symbol of one in terms of the other."""
        equated = self.facts.equated
        return any(
            atom.head in equated and (not equated[atom.head] or equated[atom.head] & stems(other))
            for one, other in ((first, second), (second, first))
            for atom in atoms(one)
        )

    def _is_declared_anew(self, symbol: Term) -> bool:
        """ "For any x" hides an earlier definition of x, and "let f be convex" one of f."""
        stem = base_letter(symbol.name) if symbol.name.startswith(r"\nabla") else symbol.name
        own = [found for found, is_own in self.facts.declarations(stem, self.step) if is_own]
        if symbol.is_called:
            return any(
                found.kind.classes and found.mood in (Mood.DEFINED, Mood.ASSUMED, Mood.QUANTIFIED)
                for found in own
            )
        return symbol.is_plain and any(
            found.symbol.is_plain and found.mood is Mood.QUANTIFIED for found in own
        )

    def _find_of_bound(self, premise: Premise) -> list[Premise]:
        found = extremes.of_bound(premise.relation)
        return [
            replace(
                premise,
                relation=term,
                variables=premise.variables | dict(ranges).keys(),
                is_definition=False,
                ranges=ranges,
            )
            for term, ranges in found
        ]

    @cached_property
    def _of_definitions(self) -> list[Premise]:
        """What follows where a symbol of the step is defined as an extreme, or as the point of one."""
        found = []
        for symbol in dict.fromkeys(part for part in visible(self.relation) if part.op == "symbol"):
            definitions = self.definitions(symbol)[:1]
            found += [
                derived
                for premise in definitions
                if not premise.fact.is_local
                for derived in self._of_bound(premise)
            ]
            members = (
                fact
                for fact in self.near
                if fact.link.sign == r"\in"
                and (said := self.paper.value(fact.link.sentence, fact.link.left))
                and key(said) == key(symbol)
            )
            for fact in [premise.fact for premise in definitions if not premise.variables] or islice(
                members, 1
            ):
                with suppress(Unread, Misfit):
                    if link := extremes.with_value_for_point(fact.link):
                        extreme = self.paper.phrased(link, Choices()).args[1]
                        shapes = {**self._shapes, (extreme.name, ""): symbol.shape}
                        extreme, _ = self.paper.typed(extreme, link.sentence, Choices(), shapes)
                        found += [
                            Premise(fact, term, frozenset(dict(ranges)), ranges=ranges)
                            for term, ranges in extremes.of_choice(symbol, extreme)
                        ]
        return found

    @cached_property
    def _of_classes(self) -> list[Premise]:
        functions = {
            base_letter(part.name) if part.name.startswith(r"\nabla") else part.name
            for part in walk(self.relation)
            if part.is_called
        }
        found = []
        for name in sorted(functions):
            for kind, constant, fact in self.classes(name):
                for term, variables in classes.inequalities(kind, name, constant, self.relation):
                    found.append(Premise(fact, term, variables))
        return found

    def classes(self, name: str) -> list[tuple[str, Term | None, Fact]]:
        """What the nearest declarations say of this function: that it is convex, or L-smooth."""
        said = [
            (found, own)
            for found, own in self.facts.declarations(name, self.step)
            if found.kind.classes and found.symbol.is_plain
        ]
        chosen = [found for found, own in said if own or found.sentence.part.kind == "hypothesis"]
        chosen += filter(None, [self.paper.stated.get((name, "(#)"))])
        return [
            (kind, constant, Fact((found.as_link(),), "assumption"))
            for found in chosen
            for (kind, _), constant in zip(found.kind.classes, found.constants, strict=True)
        ]

    # Evidence for `dependence`.

    def looks_random(self, symbol: Term, mean: Term) -> bool:
        if (asked := (symbol, mean.form, mean.args[1])) not in self._random:
            self._random[asked] = self._looks_random(symbol, mean)
        return self._random[asked]

    def _looks_random(self, symbol: Term, mean: Term) -> bool:
        if mean.form:
            return (
                Convention.looks_random(self, symbol, mean)
                or (key(symbol), key(mean.args[1])) in self._averaged_alone
            )
        stated = self.paper.stated.get(symbol.head)
        if stated:
            return stated.kind.is_random
        parts = [
            part
            for part in walk(symbol)
            if part.op == "symbol" and "*" not in part.name and part.name not in INDEX_LETTERS
        ]
        by_use = any(
            self.paper.count((part.name, ""), "random", self.step.sentence) > 3 * self.is_parameter(part)
            for part in parts
        )
        return by_use or any(Convention.looks_random(self, part, mean) for part in parts)

    @cached_property
    def _averaged_alone(self) -> set[tuple[str, str]]:
        """Each symbol that is all that can vary under some mean nearby, with the law of that mean."""
        at = self.step.position
        terms = (
            self.paper.term(link)
            for link in self.paper.links[max(at - 30, 0) : at + 30]
            if link.part is self.step.part
        )
        found = set()
        for mean in (part for part in walk(*filter(None, terms)) if part.op == "mean"):
            varying = [
                atom
                for atom in atoms(mean)
                if "*" not in atom.name and not self.is_parameter(atom.shaped(SCALAR))
            ]
            if len(varying) == 1:
                found.add((key(varying[0]), key(mean.args[1])))
        return found

    def defined_by(self, symbol: Term) -> frozenset[str]:
        if symbol.form == SEALED or not (found := self.definitions(symbol)):
            return frozenset()
        return stems(found[0].relation.args[1]) - stems(found[0].relation.args[0])

    def span(self, symbol: Term) -> str:
        found = self.span_of(symbol, self._spans == ASSUMED) if self._spans else None
        return found.interval if found else ""

    def _span(self, symbol: Term, assumes_signs: bool) -> Span | None:
        if symbol.form == SEALED or symbol.shape not in (SCALAR, MATRIX):
            return None
        stated = self.paper.stated.get(symbol.head)
        if stated and stated.kind.span == "real" and symbol.head in self.facts.stated.confirmed:
            return None
        if stated and stated.kind.span not in ("", "real"):
            return Span(stated.kind.span, Fact((stated.as_link(),), "assumption"))
        declared = self._declared_span(symbol)
        if symbol.shape == MATRIX:
            return (
                declared if declared and declared.interval.isalpha() and declared.interval != "real" else None
            )
        counts = (
            symbol.is_plain
            and self.paper.count(symbol.head, "counts", self.step.sentence) > 2
            and re.fullmatch("[dkmnpKMNT]", symbol.name)
        )
        if declared and declared.interval in ("psd", "pd", "symmetric"):
            declared = None
        if declared:
            return (
                None
                if declared.interval == "real"
                else replace(declared, interval=_WHOLE)
                if counts and declared.interval in (POSITIVE, "[1, oo)")
                else declared
            )
        if counts and assumes_signs:
            return Span(_WHOLE, None)
        return Span(self._sign(symbol), None) if assumes_signs and self._may_be_positive(symbol) else None

    def _declared_span(self, symbol: Term) -> Span | None:
        """From `x ∈ (0, 1)`, from words, and from `x > 0`. A far one counts only for a parameter."""
        found: list[tuple[int, Span]] = []
        for declaration, is_own in self.facts.declarations(symbol.name, self.step):
            about = declaration.symbol
            is_about = covers(about, symbol) or (
                declaration.kind.is_function and about.is_plain and symbol.form.startswith("(")
            )
            if (
                is_about
                and declaration.kind.span
                and declaration.link is not self.step
                and (
                    is_own
                    or (
                        self._is_constant(symbol)
                        and self.facts.carries(
                            declaration, self.step, symbol.shape == SCALAR and not symbol.is_called
                        )
                    )
                )
            ):
                is_real = declaration.kind.span == "real"
                if is_own or not is_real:
                    found.append(
                        (
                            is_own and not is_real,
                            Span(declaration.kind.span, Fact((declaration.as_link(),), "assumption")),
                        )
                    )
                    break
        for fact in self.near if symbol.shape == SCALAR else ():
            term = self.paper.term(fact.link) if len(fact.links) == 1 and fact.kind == "assumption" else None
            if (
                term
                and (bound := _lower_bound(term))
                and covers(bound[0], symbol)
                and not (found and found[0][0])
            ):
                return Span(bound[1], fact)
        return found[0][1] if found else None

    def _is_constant(self, symbol: Term) -> bool:
        return self.is_parameter(symbol) or symbol.shape == MATRIX or symbol.is_called

    def _may_be_positive(self, symbol: Term) -> bool:
        """A proviso is for a constant, or for what the paper divides by. It may not be the step itself."""
        sentence = self.step.sentence
        if any(side == symbol for side in self.relation.args) and ZERO in self.relation.args:
            return False
        by_use = self.paper.count(symbol.head, "positive", sentence)
        under_bars = any(
            part.name == "Abs" and symbol.head in (inner.head for inner in walk(part))
            for part in walk(self.relation)
        )
        if self.paper.count(symbol.head, "signed", sentence) > by_use or (under_bars and not by_use):
            return False
        is_generic = re.fullmatch("[abuvwxyz]", symbol.name) or symbol.is_called
        return by_use >= 12 if is_generic else by_use > 0 or self.is_parameter(symbol)

    def _sign(self, symbol: Term) -> str:
        is_strict = self.relation.name in ("<", ">", "!=")
        return (
            NOT_NEGATIVE
            if is_strict and not self.paper.count(symbol.head, "positive", self.step.sentence)
            else POSITIVE
        )


def _fits(premise: Premise, symbol: Term) -> bool:
    return premise.is_definition and values_for(premise, premise.relation.args[0], symbol) is not None


def values_for(
    premise: Premise, pattern: Term, term: Term, known: Mapping[Term, Term] = {}
) -> dict[Term, Term] | None:
    values = match(pattern, term, premise.variables | premise.summed, dict(known))
    is_allowed = values is not None and all(
        new == old or (new.op == "bound" and new.name == old.name)
        for old, new in values.items()
        if old in premise.summed
    )
    return values if is_allowed and pattern.shape == term.shape else None


def covers(declared: Term, symbol: Term) -> bool:
    """What is said of `a_i` holds for each member, and what is said of `a_1` does not."""
    if declared.head != symbol.head:
        return False
    pairs = zip(declared.args, symbol.args, strict=True)
    return all(
        (said.is_plain and said.name in "ijkt")
        or ((said.op, said.name, said.args) == (arg.op, arg.name, ()) and not arg.args)
        for said, arg in pairs
    )


def _lower_bound(term: Term) -> tuple[Term, str] | None:
    small, large = term.args[::-1] if term.name in _FLIPPED else term.args
    sign, value = _FLIPPED.get(term.name, term.name), value_of(small)
    if sign in ("<", "<=") and large.op == "symbol" and value in (0, 1):
        return large, f"{'(' if sign == '<' else '['}{value}, oo)"
    return None


def _end_to_end(links: list[Term]) -> Term | None:
    """a <= b = c < d gives a < d."""
    signs = {link.name for link in links} - {"=="}
    sign = next(
        (sign for sign, weak in (("<", "<="), (">", ">=")) if sign in signs and signs <= {sign, weak}), None
    )
    if len(links) == 1:
        return links[0] if links[0].name not in ("lesssim", "finite") else None
    if sign or signs in (set(), {"<="}, {">="}):
        return relation(sign or next(iter(signs), "=="), links[0].args[0], links[-1].args[1])
    return None
