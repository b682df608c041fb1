"""The last stage of the reader: terms as the text of a claim, with a domain for each of its variables."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from proofkit.reader.dependence import HIDDEN, LAW, OUTCOME
from proofkit.reader.matching import offset, shifted
from proofkit.reader.naming import NAMED, Names, is_random
from proofkit.reader.spelling import Speller, stem_word, word_for
from proofkit.reader.terms import (
    BINDERS,
    CASE,
    INFINITY,
    MATRIX,
    MEANS,
    SCALAR,
    SEALED,
    SQUARE,
    VECTOR,
    ZERO,
    Term,
    atoms,
    is_opaque,
    joined,
    loose,
    substituted,
    value_of,
    walk,
)
from proofkit.reader.variables import ClaimVariable, Size, VariableTable

SUM, PRODUCT, SIGN, POWER, ATOM = range(5)  # how tightly a text binds
_BINDERS = {"sum": "Sum", "product": "Product", "integral": "Integral", "sup": "Max", "inf": "Min"}


@dataclass(frozen=True)
class Written:
    claim: str
    variables: Mapping[str, str]
    given: Sequence[str] = ()
    defined: Mapping[str, str] = field(default_factory=dict)  # each condition, with the term that needs it
    stands_for: Mapping[str, str] = field(default_factory=dict)  # of each name that was given to a term
    spelt: Mapping[str, Term] = field(default_factory=dict)


def written(terms: Sequence[Term], names: Names | None = None) -> Written:
    """The first term is the claim and the others its hypotheses. All have their dependence written out."""
    if names is None and any(map(is_opaque, walk(*terms))):
        names = Names(terms, None)
        terms = names.terms
    writer = _ClaimWriter(terms, names)
    for term in terms:
        writer.measure(term, {})
    claim, *given = (writer.text(term) for term in terms)
    defined = {condition: shown for term in terms for condition, shown in writer.conditions(term)}
    if terms[0].name == "finite":  # that it converges is the claim, and so no proviso
        defined = {condition: shown for condition, shown in defined.items() if "defined(" not in condition}
    return Written(claim, writer.domains(), given, defined, writer.legend(), writer.spelt())


class _ClaimWriter(VariableTable):
    def __init__(self, terms: Sequence[Term], names: Names | None) -> None:
        super().__init__(terms)
        self._names, self._spell = names, Speller()

    # Text.

    def text(self, term: Term, level: int = SUM) -> str:
        text, binds = getattr(self, f"_{term.op}" if term.op not in BINDERS else "_binder")(term)
        return f"({text})" if binds < level else text

    def _all(self, terms: Sequence[Term]) -> str:
        return ", ".join(map(self.text, terms))

    def _name_of(self, identity: Hashable) -> str:
        term = self._variables[identity].term
        if term.form == NAMED and self._names:
            return self._spell(identity, word_for(self._names.stands_for[term.name][0]))
        return self._spell(identity, word_for(term) if term.form.startswith(SEALED) else stem_word(term))

    def _symbol(self, term: Term) -> tuple[str, int]:
        if is_opaque(term):  # only in a legend
            (body, *ends), word = term.args[0].args, term.args[0].form.replace(" ", "_")
            return f"{word}({self.text(body)}, ({self._bound(term.args[0])[0]}, {self._all(ends)}))", ATOM
        identity, args = self._identities[term], self._printed_args(term)
        name, slots = self._name_of(identity), self._variables[identity].slots
        if all(kind == "int" for kind, _ in slots):
            return name + "".join(f"[{self.text(arg)}]" for arg in args), ATOM
        outcome = [self._spell(OUTCOME, "outcome")] * (OUTCOME in term.args)
        return f"{name}({', '.join([*map(self.text, args), *outcome])})", ATOM

    def _bound(self, term: Term) -> tuple[str, int]:
        return self._spell(("bound", term.name), stem_word(term) or "i"), ATOM

    def _number(self, term: Term) -> tuple[str, int]:
        return term.name, PRODUCT if "/" in term.name else ATOM

    def _eye(self, term: Term) -> tuple[str, int]:
        return f"eye({self._dimension(self._eyes[term])})", ATOM

    def _add(self, term: Term) -> tuple[str, int]:
        later = (
            f" - {self.text(x.args[0], PRODUCT)}" if x.op == "neg" else f" + {self.text(x, PRODUCT)}"
            for x in term.args[1:]
        )
        return self.text(term.args[0], PRODUCT) + "".join(later), SUM

    def _neg(self, term: Term) -> tuple[str, int]:
        return "-" + self.text(term.args[0], PRODUCT if term.args[0].op != "neg" else ATOM), PRODUCT

    def _mul(self, term: Term) -> tuple[str, int]:
        return "*".join(self.text(arg, PRODUCT if arg.op == "mul" else POWER) for arg in term.args), PRODUCT

    def _matmul(self, term: Term) -> tuple[str, int]:
        return " @ ".join(self.text(arg, POWER) for arg in term.args), PRODUCT

    def _div(self, term: Term) -> tuple[str, int]:
        above, below = term.args
        return (
            f"{self.text(above, POWER if above.op == 'matmul' else PRODUCT)}/{self.text(below, POWER)}",
            PRODUCT,
        )

    def _pow(self, term: Term) -> tuple[str, int]:
        return f"{self.text(term.args[0], ATOM)}**{self.text(term.args[1], ATOM)}", POWER

    def _transpose(self, term: Term) -> tuple[str, int]:
        return f"{self.text(term.args[0], ATOM)}.T", ATOM

    def _inner(self, term: Term) -> tuple[str, int]:
        return f"dot({self._all(term.args)})", ATOM

    def _call(self, term: Term) -> tuple[str, int]:
        return f"{term.name}({self._all(term.args)})", ATOM

    def _gradient(self, term: Term) -> tuple[str, int]:
        return f"grad({term.name}, {self._all(term.args)})", ATOM

    def _entry(self, term: Term) -> tuple[str, int]:
        return f"{self.text(term.args[0], ATOM)}[{self._all(term.args[1:])}]", ATOM

    def _norm(self, term: Term) -> tuple[str, int]:
        name = {"F": "fronorm", "op": "opnorm"}.get(term.name, "norm")
        return f"{name}({self._all(term.args)}{f', {term.name}' * (term.name in ('1', 'oo'))})", ATOM

    def _relation(self, term: Term) -> tuple[str, int]:
        left, right = map(self.text, term.args)
        if term.name == "finite":
            return f"defined({left})", ATOM
        return (f"lesssim({left}, {right})" if term.name == "lesssim" else f"{left} {term.name} {right}"), SUM

    def _and(self, term: Term) -> tuple[str, int]:
        return f" {term.op} ".join(
            self.text(arg, SUM if arg.op == "relation" else ATOM) for arg in term.args
        ), SUM

    _or = _and

    def _not(self, term: Term) -> tuple[str, int]:
        return f"not ({self._all(term.args)})", SUM

    def _indicator(self, term: Term) -> tuple[str, int]:
        return f"Indicator({self._all(term.args)})", ATOM

    def _mean(self, term: Term, law: str = "") -> tuple[str, int]:
        body = term.args[0]
        return (
            f"Prob({self._all(body.args)}{law})"
            if body.op == "indicator"
            else f"Expect({self.text(body)}{law})",
            ATOM,
        )

    def _conditional(self, term: Term) -> tuple[str, int]:
        return self._mean(term, f", given={self.text(term.args[1])}")

    def _binder(self, term: Term) -> tuple[str, int]:
        name, (body, *ends) = self._bound(term)[0], term.args
        if term.op == "average":
            return self._mean(term, f", ({name}, {self._all(ends)})")
        if term.op == "all" or not ends or (term.op in ("sup", "inf") and INFINITY in ends):
            return f"{term.op.capitalize()}({self.text(body)}, {self._range(term)})", ATOM
        return f"{_BINDERS.get(term.op, 'Limit')}({self.text(body)}, ({name}, {self._all(ends)}))", ATOM

    def _range(self, binder: Term) -> str:
        ends = binder.args[1:]
        if len(ends) != 2:
            return f"({self._bound(binder)[0]}, 'real')"
        brackets = "()" if binder.op == "integral" else "[)" if ends[1] == INFINITY else "[]"
        domain = "int " * (binder.op != "integral") + brackets[0] + self._all(ends) + brackets[1]
        return f"({self._bound(binder)[0]}, '{domain}')"

    # What papers leave unsaid.

    def conditions(self, term: Term) -> Iterator[tuple[str, str]]:
        """Each condition that only says that a printed term is defined, with that term."""
        if term.op == "mul" and any(arg.form == CASE for arg in term.args):
            return  # a row of cases need not be defined where another holds
        for at, arg in enumerate(term.args):
            for condition, shown in self.conditions(arg):
                is_inside = term.op in BINDERS and at == 0 and self._mentions(condition, term)
                if not (
                    is_inside and (term.op in ("average", "limit") or any(map(is_random, term.args[1:])))
                ):
                    yield f"All({condition}, {self._range(term)})" if is_inside else condition, shown
        if condition := self._condition(term):
            yield condition, self.text(term)
        if term.op == "mean":  # papers take a mean term by term
            for mean in (term.with_args([part]) for part in _random_summands(term.args[0])):
                if mean is not term and (condition := self._condition(mean)):
                    yield condition, self.text(mean)

    def _mentions(self, condition: str, binder: Term) -> bool:
        words = "".join(c if c.isalnum() or c == "_" else " " for c in condition).split()
        return self._bound(binder)[0] in words

    def _condition(self, term: Term) -> str:
        args = term.args
        if term.op == "div" and not (_is_positive(args[1]) or _is_a_log_base(args[1])):
            return f"{self.text(args[1])} != 0"
        if term.op == "call" and term.name in ("log", "sqrt") and not _is_positive(args[0]):
            return f"{self.text(args[0])} {'>' if term.name == 'log' else '>='} 0"
        if term.op == "call" and term.name == "inv":
            return f"det({self.text(args[0])}) != 0"
        if term.op == "pow" and not _is_positive(args[0]):
            exponent = _rational(args[1])
            if exponent is None and self._is_whole(args[1]):
                return ""
            if exponent is None or exponent.denominator > 1:
                return f"{self.text(args[0])} {'>=' if exponent and exponent > 0 else '>'} 0"
            return f"{self.text(args[0])} != 0" if exponent < 0 else ""
        if term.op == "limit" and atoms(term):  # that a*n has a limit would say that a is 0
            return ""
        is_chance = term.op in MEANS and args[0].op == "indicator"
        may_diverge = (
            term.op in (*MEANS, "integral", "limit")
            or INFINITY in args[1:]
            or (term.op in ("sup", "inf") and len(args) == 1)
        )
        may_be_undefined = term.op == "call" and term.name in (
            "lmin",
            "lmax",
            "factorial",
            "binomial",
            "tan",
            "asin",
            "acos",
        )
        return (
            f"defined({self.text(term)})"
            if (may_diverge and not is_chance and term.op != "all") or may_be_undefined
            else ""
        )

    def _is_whole(self, term: Term) -> bool:
        if term.op in ("pow", "mul"):
            return all(self._is_whole(arg) and offset(arg)[1] >= 0 for arg in term.args)
        base, constant = offset(term)
        if base is None or base.op == "bound":
            return constant >= 0 and constant.denominator == 1
        variable = self._variables.get(self._identities.get(base))
        return (
            bool(variable and (variable.whole or base.span.startswith("int")))
            and constant.denominator == 1
            and constant >= -1
        )

    # Domains.

    def _dimension(self, dimension: int) -> str:
        root = self._root(dimension)
        return self._spell(("dimension", root), "dims") if root else "1"

    def _values(self, shape: str, size: Size, span: str = "") -> str:
        if not size:
            return "law(real)" if shape == LAW else span or "real"
        rows, columns = map(self._dimension, size)
        if shape == MATRIX and span in SQUARE:
            return f"{span}({rows})"
        return f"vector({rows})" if shape == VECTOR else f"matrix({rows}, {columns})"

    def domains(self) -> dict[str, str]:
        found = {
            self._name_of(identity): self._domain(variable) for identity, variable in self._variables.items()
        }
        roots = dict.fromkeys(self._root(dimension) for dimension in range(1, next(self._dimensions)))
        sizes = {self._dimension(root): "int [1, oo)" for root in roots}
        outcome = (
            {self._spell(OUTCOME, "outcome"): "random(real)"}
            if any(
                OUTCOME in v.term.args and not all(kind == "int" for kind, _ in v.slots)
                for v in self._variables.values()
            )
            else {}
        )
        return sizes | outcome | found

    def _domain(self, variable: ClaimVariable) -> str:
        term, span = variable.term, variable.term.span
        if variable.whole and not (span.startswith("int [") and span[5:6] not in "0-"):
            span = f"int [{max(variable.least, int(span.startswith(('(0', '[1', '(1'))))}, oo)"
        domain = self._values(term.shape, variable.size, span)
        if not all(kind == "int" for kind, _ in variable.slots):
            args = zip(self._printed_args(term), variable.slots, strict=True)
            slots = ["int" if kind == "int" else self._values(arg.shape, size) for arg, (kind, size) in args]
            return f"map({', '.join([*slots, *['real'] * (OUTCOME in term.args), domain])})"
        domain = f"random({domain})" if OUTCOME in term.args else domain
        for reach in reversed(variable.reach):
            domain = f"seq(0, {self._last_index(reach)}, {domain})"
        return domain

    def _last_index(self, reach: Sequence[tuple[Term | None, Fraction]]) -> str:
        """One past which the claim does not look. Points are found more easily for a finite family."""
        bases = [base for base in dict.fromkeys(base for base, _ in reach) if base is not None]
        if any(base == INFINITY or is_random(base) or loose(base) for base in bases):
            return "oo"
        most = max(constant for _, constant in reach)
        return self.text(
            shifted(joined("add", map(_unsigned, bases)), max(most, Fraction(0)) if len(bases) != 1 else most)
        )

    def spelt(self) -> dict[str, Term]:
        return {self._name_of(identity): variable.term for identity, variable in self._variables.items()}

    def legend(self) -> dict[str, str]:
        names = self._names
        return {
            name: shown(*names.stands_for[term.name])
            for name, term in self.spelt().items()
            if names and term.form == NAMED
        }


def shown(term: Term, holes: Sequence[Term] = ()) -> str:
    """One term as text for a reader, with no domains, and without its hidden arguments."""
    term = _as_printed(
        substituted(
            term, {hole: Term("symbol", name="ijkl"[at % 4], shape=SCALAR) for at, hole in enumerate(holes)}
        )
    )
    writer = _ClaimWriter([term], None)
    writer.measure(term, dict.fromkeys((part.name for part in walk(term) if part.op == "bound"), INFINITY))
    return writer.text(term)


def _as_printed(term: Term) -> Term:
    if term.op == "symbol" and term.name == r"\mathrm{member}":
        return term.args[1].shaped(term.shape)
    args = term.args[: len(term.args) - term.form.count(HIDDEN)] if term.op == "symbol" else term.args
    if term.op == "mean":
        args = args[:1]
    return Term(term.op, tuple(map(_as_printed, args)), term.name, term.form.replace(HIDDEN, ""), term.shape)


def _random_summands(term: Term) -> list[Term]:
    if term.op in ("add", "neg"):
        return [part for arg in term.args for part in _random_summands(arg)]
    return [term] if is_random(term) else []


def _unsigned(term: Term) -> Term:
    """At least the term, whose symbols are not negative."""
    return joined("add", (part for part in term.args if part.op != "neg")) if term.op == "add" else term


def _rational(term: Term) -> Fraction | None:
    if term.op == "neg" and (inner := _rational(term.args[0])) is not None:
        return -inner
    if term.op == "div" and (above := _rational(term.args[0])) and (below := _rational(term.args[1])):
        return above / below
    return value_of(term)


def _is_positive(term: Term) -> bool:
    if term.op == "symbol":
        return term.span.removeprefix("int ").startswith(("(0", "[1", "(1", "[2"))
    if term.op in ("add", "mul", "div") or (term.op == "call" and term.name == "sqrt"):
        return all(map(_is_positive, term.args))
    if term.op == "pow":
        return _is_positive(term.args[0])
    return (term.op == "number" and term != ZERO) or (term.op == "call" and term.name == "exp")


def _is_a_log_base(term: Term) -> bool:
    return term.op == "call" and term.name == "log" and (value_of(term.args[0]) or 0) > 1
