"""The interval that a symbol lies in: one that the paper declares, or a proviso on its sign."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property

from proofkit.reader import qualifiers
from proofkit.reader.convention import Convention
from proofkit.reader.lifetimes import ARGUED
from proofkit.reader.links import Link
from proofkit.reader.matching import offset
from proofkit.reader.moods import Mood
from proofkit.reader.paper import Declaration
from proofkit.reader.ranges import INDEX_LETTERS
from proofkit.reader.terms import (
    COUNT,
    MATRIX,
    NOT_NEGATIVE,
    ONE,
    POSITIVE,
    SCALAR,
    SEALED,
    SQUARE,
    ZERO,
    Head,
    Term,
    key,
    negated,
    value_of,
    walk,
)
from proofkit.review.facts import Facts, PaperFact
from proofkit.review.indices import lies_in, range_in
from proofkit.review.signs import speaks_against_provisos
from proofkit.review.steps import defines

_WHOLE = "int [1, oo)"
_COUNTED = {POSITIVE: _WHOLE, "[1, oo)": _WHOLE, "(1, oo)": "int [2, oo)"}  # for the last index of a sum
_FLIPPED = {">": "<", ">=": "<="}


@dataclass(frozen=True)
class Span:
    interval: str
    source: PaperFact | None  # None for a proviso


class Spans(Convention):
    def __init__(self, facts: Facts, step: Link, relation: Term, near: list[PaperFact]) -> None:
        self.facts, self.paper, self.step, self.relation, self.near = facts, facts.paper, step, relation, near

    def of(self, symbol: Term, assumes_signs: bool) -> Span | None:
        if symbol.form == SEALED or symbol.shape not in (SCALAR, MATRIX):
            return None
        if symbol.name == r"\mathrm{power}" and symbol.shape == MATRIX and symbol.args[0].op == "symbol":
            base = self.of(symbol.args[0], assumes_signs)
            return base if base and base.interval in ("psd", "pd") else None  # and so is any power of it
        stated = self.paper.stated.get(symbol.head)
        if stated and stated.kind.span == "real" and symbol.head in self.facts.stated.confirmed:
            return None
        if stated and stated.kind.span not in ("", "real"):
            return Span(stated.kind.span, PaperFact((stated.as_link(),), "assumption"))
        declared = self._declared_span(symbol)
        if symbol.shape == MATRIX:
            return (
                declared if declared and declared.interval.isalpha() and declared.interval != "real" else None
            )
        counts = (
            symbol.is_plain
            and self.paper.count(symbol.head, "counts", self.step.sentence) > 2
            and re.fullmatch("[dkmnpKMNT]", symbol.name)
            and not self._is_a_share(symbol)
        )
        if declared and declared.interval in SQUARE:
            declared = None
        if declared and not (declared.interval == COUNT and counts and assumes_signs):
            interval = _COUNTED.get(declared.interval, declared.interval) if counts else declared.interval
            return None if interval == "real" else replace(declared, interval=interval)
        if counts and assumes_signs:
            return Span(_WHOLE, None)
        return Span(self._sign(symbol), None) if assumes_signs and self._may_be_positive(symbol) else None

    def _is_a_share(self, symbol: Term) -> bool:
        """The p of 1 - p is no count, whatever sums run up to p elsewhere."""
        differences = (part.args for part in walk(self.relation) if part.op == "add")
        return any([*map(key, terms)] == [key(ONE), key(negated(symbol))] for terms in differences)

    def _declared_span(self, symbol: Term) -> Span | None:
        """From `x ∈ (0, 1)`, from words, and from `x > 0`. A far one counts only for a parameter."""
        found: list[tuple[int, Span]] = []
        declarations = list(self.facts.glossary.declarations(symbol.name, self.step))
        if symbol.shape == MATRIX and any(
            is_own and covers(said.symbol, symbol) for said, is_own in declarations
        ):
            declarations = [entry for entry in declarations if entry[1]]  # "let A be m by n" is another A
        for declaration, is_own in declarations:
            about = declaration.symbol
            is_about = covers(about, symbol) or (
                declaration.kind.is_function and about.is_plain and symbol.form.startswith("(")
            )
            is_about = is_about and (is_own or not self._is_bounded_anew(symbol, declaration))
            if (
                is_about
                and declaration.kind.span
                and declaration.link is not self.step
                and not self._is_in_passing(declaration, is_own)
                and (is_own or r"\dots" not in declaration.as_link().right.tex)
                and not self._is_for_some(about, declaration.as_link(), symbol)
                and (
                    is_own
                    or (
                        self._is_constant(symbol)
                        and self.facts.glossary.carries(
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
                            Span(declaration.kind.span, PaperFact((declaration.as_link(),), "assumption")),
                        )
                    )
                    break
        for fact in self.near if symbol.shape == SCALAR else ():
            term = self.paper.term(fact.link) if len(fact.links) == 1 and fact.kind == "assumption" else None
            if (
                term
                and (bound := _lower_bound(term))
                and covers(bound[0], symbol)
                and not self._is_for_some(bound[0], fact.link, symbol)
                and not (found and found[0][0])
            ):
                return Span(bound[1], fact)
        return found[0][1] if found else None

    def _is_in_passing(self, declaration: Declaration, is_own: bool) -> bool:
        """Whether an interval is only remarked on, as in "for β ∈ (0, 1), this is well known"."""
        sentence, link = declaration.sentence, declaration.link
        if not link or sentence.part.kind not in ARGUED or sentence is self.step.sentence:
            return False
        if qualifiers.is_only_usual(sentence, link.index) or qualifiers.is_an_aside(sentence):
            return True
        if is_own or _is_a_sign(declaration.kind.span):
            return False
        beside = self.paper.links[max(link.position - 4, 0) : link.position + 4]
        defines_with_it = any(x.sentence is sentence and defines(self.paper, x) for x in beside)
        return (
            qualifiers.is_in_passing(sentence, link.index)
            or qualifiers.is_conditional(sentence)
            or bool(link.restriction)
            or link.mood is Mood.REASON
            or (link.mood is Mood.QUANTIFIED and not defines_with_it)
        )

    def _is_bounded_anew(self, symbol: Term, declaration: Declaration) -> bool:
        """An interval in the text gives way to the result's own "let β >= 2". Its sign does not."""
        is_a_sign = _is_a_sign(declaration.kind.span)
        is_far = declaration.sentence.part.kind == "text" and symbol.is_plain and not is_a_sign
        return is_far and self.facts.glossary.is_introduced(symbol.name, self.step)

    def _is_for_some(self, member: Term, link: Link, symbol: Term) -> bool:
        """Whether it is said of only some of a family, as in "for all i ≠ 1"."""
        letters = {index.name for index in member.args if index.is_plain}
        nearby = self.paper.links[max(link.position - 4, 0) : link.position + 4] if letters else []
        if letters & self.facts.quantifiers.singled_out(link) or (letters and link.restriction):
            return True
        values = {index.name: value for index, value in zip(member.args, symbol.args, strict=False)}
        return any(
            other.sentence is link.sentence
            and other.mood in (Mood.QUANTIFIED, Mood.CONDITION)
            and other.left.tex in letters
            and not (
                (stated := range_in(other))
                and (stated.first or 0) <= 1
                and lies_in(values[other.left.tex], stated, ())
            )
            for other in nearby
        )

    def _is_constant(self, symbol: Term) -> bool:
        return self.is_parameter(symbol) or symbol.shape == MATRIX or symbol.is_called

    def _may_be_positive(self, symbol: Term) -> bool:
        """A proviso is for a constant, or for what the paper divides by. It may not be the step itself."""
        sentence = self.step.sentence
        if any(side == symbol for side in self.relation.args) and ZERO in self.relation.args:
            return False
        bounds = (fact.link for fact in self.near if fact.link.sign in ("<", r"\le"))
        if any((link.left.tex, link.right.tex) == (symbol.name, "0") for link in bounds):
            return False
        if symbol.head in self._not_all_positive:
            return False
        indices = [index for part in walk(self.relation) if part.op == "symbol" for index in part.args]
        uses = [*walk(self.relation)].count(symbol)
        if (
            uses
            and uses == sum(offset(index)[0] is symbol for index in indices)
            and symbol.name in INDEX_LETTERS
        ):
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

    @cached_property
    def _not_all_positive(self) -> set[Head]:
        terms = (self.paper.term(fact.link) for fact in self.near if len(fact.links) == 1)
        return {
            part.head
            for term in terms
            if term and speaks_against_provisos(term, lambda symbol: self.is_parameter(symbol.shaped(SCALAR)))
            for part in walk(term)
            if part.op == "symbol"
        }

    def _sign(self, symbol: Term) -> str:
        at = self.step.position
        beside = (x for x in self.paper.links[max(at - 8, 0) : at + 8] if x.part is self.step.part)
        if any(link.tex in (rf"{symbol.name} \ge 0", rf"0 \le {symbol.name}") for link in beside):
            return NOT_NEGATIVE
        spans = (said.kind.span for said, _ in self.facts.glossary.declarations(symbol.name, self.step))
        if next(filter(None, spans), "") == NOT_NEGATIVE:
            return NOT_NEGATIVE
        is_strict = self.relation.name in ("<", ">", "!=")
        return (
            NOT_NEGATIVE
            if is_strict and not self.paper.count(symbol.head, "positive", self.step.sentence)
            else POSITIVE
        )


def _is_a_sign(span: str) -> bool:
    return span.endswith("oo)") or span.isalpha()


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
