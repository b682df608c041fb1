"""What a formula says, as a tree in the paper's own symbols.

| op | name | args |
|---|---|---|
| `number` | its value as a fraction, or `pi` or `oo` | |
| `symbol` | its stem in LaTeX, such as `\\hat{x}` | its indices and arguments, in the slots of its `form` |
| `bound` | the variable of an enclosing binder | |
| `add`, `neg`, `mul`, `div`, `pow`, `inner`, `transpose`, `eye` | | operands |
| `call` | a function of the claim language | operands |
| `norm` | which one; empty where the paper does not say | its operand |
| `relation`, `and`, `or`, `not`, `indicator` | the sign | sides, or relations |
| `mean` | the symbols that its subscript calls random | its body, and a symbol for its law |
| `sum`, `sup` and the other `BINDERS` | the bound variable | its body, then two ends or a set |

A `limit` with a `form`, such as `argmin`, is *opaque*: the claim language lacks it, so it is always named.

Notation that is not known is a symbol too: an arbitrary function of all that it mentions. A *sealed* one may
depend on more than the values of its arguments, as a derivative does, so nothing is rewritten inside it.
"""

from __future__ import annotations

import re
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from weakref import WeakValueDictionary

BINDERS = frozenset(("sum", "product", "sup", "inf", "integral", "limit", "average", "all"))
MEANS = ("mean", "average", "conditional")  # the last two come from `dependence`
SCALAR, VECTOR, ROW, MATRIX = "scalar", "vector", "row", "matrix"
SQUARE = ("symmetric", "psd", "pd")  # the spans of a matrix
SEALED = "sealed"
INCREMENT = r"\Delta "  # begins the stem of Δx, which is one symbol
CASE = "case"  # the form of the indicator that picks a row of `cases`
CROSSED = "crossed"  # the form of a product that is printed with ×
NOT_NEGATIVE, POSITIVE, UNIT, COUNT = "[0, oo)", "(0, oo)", "[0, 1]", "int [0, oo)"

_OWN_NAMES = re.compile(
    r"[_^/*]|\\(?:dots|infty|top|cdot|in|o?dot|otimes|oplus|circ|cup|cap|setminus|wedge|vee|sub\w+|to|sim)(?![a-z])"
    r"|\\mathrm\{(?:tuple|entry|size|member|holds|basis|norm\w*|power|ordered|inner|spread|log|exp|sqrt|Abs|trace|det)\}"
    r"|\\mathrm\{(?:lim|arg|ess)(?:min|max|sup|inf)?\}"
)

Head = tuple[str, str]  # a symbol without its arguments

_TERMS: WeakValueDictionary[tuple[object, ...], Term] = WeakValueDictionary()
_LOCK = threading.Lock()


class Term:
    """Immutable. Equal terms are one object, so comparing and hashing them costs nothing."""

    __slots__ = ("__weakref__", "args", "form", "name", "op", "shape", "span")
    op: str
    args: tuple[Term, ...]
    name: str
    form: str  # of a symbol: `_#` for x_t, `(#,#)` for f(x, y)
    shape: str  # empty until `shapes` has settled it
    span: str  # the interval that a symbol's values lie in, if one is known

    def __new__(
        cls,
        op: str,
        args: tuple[Term, ...] = (),
        name: str = "",
        form: str = "",
        shape: str = "",
        span: str = "",
    ) -> Term:
        fields = op, args, name, form, shape, span
        if (term := _TERMS.get(fields)) is None:
            term = super().__new__(cls)
            term.op, term.args, term.name, term.form, term.shape, term.span = fields
            with _LOCK:
                term = _TERMS.setdefault(fields, term)
        return term

    def __reduce__(self) -> tuple[object, ...]:
        return Term, (self.op, self.args, self.name, self.form, self.shape, self.span)

    def __repr__(self) -> str:
        return f"{self.name or self.op}{list(self.args) or ''}"

    @property
    def head(self) -> Head:
        return self.name, self.form

    @property
    def is_plain(self) -> bool:
        """A symbol with no index or argument."""
        return self.op == "symbol" and not self.form

    @property
    def is_called(self) -> bool:
        return self.op == "symbol" and ("(" in self.form or self.form == SEALED)

    def with_args(self, args: Iterable[Term]) -> Term:
        new = tuple(args)
        return self if new == self.args else Term(self.op, new, self.name, self.form, self.shape, self.span)

    def shaped(self, shape: str) -> Term:
        return Term(self.op, self.args, self.name, self.form, shape, self.span)


def number(value: int | Fraction | str) -> Term:
    return Term("number", name=str(value), shape=SCALAR)


@lru_cache(maxsize=2**12)
def value_of(term: Term) -> Fraction | None:
    if term.op == "neg" and (inner := value_of(term.args[0])) is not None:
        return -inner
    return Fraction(term.name) if term.op == "number" and term.name[0].isdigit() else None


ZERO, ONE, TWO, INFINITY = number(0), number(1), number(2), number("oo")


def symbol(name: str, form: str = "", *args: Term, span: str = "") -> Term:
    return Term("symbol", args, name, form, span=span)


def apply(op: str, *args: Term, name: str = "") -> Term:
    return Term(op, args, name)


def call(name: str, *args: Term) -> Term:
    return Term("call", args, name)


def relation(sign: str, left: Term, right: Term) -> Term:
    return Term("relation", (left, right), sign)


def joined(op: str, parts: Iterable[Term]) -> Term:
    """A sum, a product or a conjunction of any number of parts."""
    flat = tuple(inner for part in parts for inner in (part.args if part.op == op else (part,)))
    if len(flat) == 1:
        return flat[0]
    shape = next((part.shape for part in flat if part.shape != SCALAR), SCALAR)
    return Term(op, flat, shape=shape) if flat else ONE if op == "mul" else ZERO


def negated(term: Term) -> Term:
    return term.args[0] if term.op == "neg" else Term("neg", (term,), shape=term.shape)


def walk(*terms: Term) -> Iterator[Term]:
    """Every node, parents first."""
    return chain.from_iterable(map(_nodes, terms))


@lru_cache(maxsize=2**14)
def _nodes(term: Term) -> tuple[Term, ...]:
    return (term, *chain.from_iterable(map(_nodes, term.args)))


@lru_cache(maxsize=2**16)
def stems(term: Term) -> frozenset[str]:
    """The paper's symbols that it mentions and does not bind."""
    own = (term.name,) if term.op == "symbol" and term.form != SEALED else ()
    return frozenset(own).union(*map(stems, term.args))


@lru_cache(maxsize=2**16)
def loose(term: Term) -> frozenset[str]:
    """The variables that a binder outside it binds."""
    if term.op == "bound":
        return frozenset((term.name,))
    if term.op in BINDERS:
        return (loose(term.args[0]) - {term.name}).union(*map(loose, term.args[1:]))
    return frozenset().union(*map(loose, term.args))


@lru_cache(maxsize=2**16)
def size(term: Term) -> int:
    return 1 + sum(map(size, term.args))


def rewritten(term: Term, rule: Callable[[Term], Term | None]) -> Term:
    """Each outermost subterm for which the rule has an answer, replaced by it."""
    return rule(term) or term.with_args(rewritten(arg, rule) for arg in term.args)


def substituted(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replaces subterms, and renames a binder that would capture a variable of a value."""
    if term in values:
        return values[term]
    if term.op not in BINDERS:
        return term.with_args(substituted(arg, values) for arg in term.args)
    inner = {old: new for old, new in values.items() if term.name not in loose(old)}
    name, body = term.name, term.args[0]
    taken = loose(body).union(*map(loose, inner.values()))
    if any(name in loose(new) for new in inner.values()):
        while name in taken:
            name += "'"
        body = renamed(body, term.name, name)
    ends = (substituted(end, values) for end in term.args[1:])
    return Term(term.op, (substituted(body, inner), *ends), name, term.form, term.shape)


def renamed(term: Term, old: str, new: str) -> Term:
    if old not in loose(term):
        return term
    if term.op == "bound":
        return Term("bound", name=new, shape=term.shape)
    hides = term.op in BINDERS and term.name == old
    return term.with_args(
        arg if hides and not k else renamed(arg, old, new) for k, arg in enumerate(term.args)
    )


@lru_cache(maxsize=2**12)
def base_letter(stem: str) -> str:
    """A stem without its marks, and without a ∇ before it."""
    return re.split(r"[_^]\{", stem.rpartition(" ")[2] if stem.startswith(r"\nabla") else stem)[0]


def bind(body: Term, variable: Term, name: str) -> Term:
    """The body with `variable` bound. Under a supremum over f, `f(z)` becomes a function of f and z."""
    bound = Term("bound", name=name)
    body = substituted(body, {variable: bound})

    letter = symbol(base_letter(variable.name))  # all that a sealed symbol knows of x' or of x_1

    def member(term: Term) -> Term:
        args = tuple(map(member, term.args))
        if term.form == SEALED and variable != letter and letter in args:
            return term.with_args((*args, bound))
        is_a_member = term.name == variable.name and variable.is_plain and term.form
        if term.op == "symbol" and (
            is_a_member or (term.name == INCREMENT + variable.name and variable.is_plain)
        ):
            return Term("symbol", (bound, *args), term.name, "@" + term.form)
        return term.with_args(args)

    return member(body)


def bind_all(body: Term, letters: Collection[str], name: str) -> Term:
    """The body with each of these letters, in any font, as a function of one bound variable."""
    bound, plain = Term("bound", name=name), set(map(_without_font, letters))

    def member(term: Term) -> Term:
        args = tuple(map(member, term.args)) if term.op != "eye" else term.args
        if term.op == "symbol" and term.form != SEALED and _without_font(base_letter(term.name)) in plain:
            return Term("symbol", (bound, *args), term.name, "@" + term.form, span=term.span)
        return term.with_args(args)

    return member(body)


def _without_font(letter: str) -> str:
    return re.sub(r"\\\w+\{|\}", "", letter.removeprefix(INCREMENT)).lower()


def opaque(word: str, binder: Term) -> Term:
    """An unknown function of the binder's whole body and range, as `argmin` is."""
    return symbol(rf"\mathrm{{{word.split()[0]}}}", "(#)", Term("limit", binder.args, binder.name, word))


def is_opaque(term: Term) -> bool:
    """Whether `opaque` made it."""
    return term.op == "symbol" and any(arg.op == "limit" and arg.form for arg in term.args[:1])


@lru_cache(maxsize=2**16)
def key(term: Term, binders: tuple[str, ...] = ()) -> str:
    """Equal for terms that differ only in the order of a sum or of scalar factors, or in bound names."""
    if term.op == "bound":
        return f"<{binders[::-1].index(term.name)}>" if term.name in binders else f"<{term.name}>"
    if term.op == "eye":  # its name only lets it have a size of its own
        return "I"
    if term.op in BINDERS:
        ends = ",".join(key(end, binders) for end in term.args[1:])
        return f"{term.op}{term.form}[{key(term.args[0], (*binders, term.name))};{ends}]"
    parts = [key(arg, binders if loose(arg) else ()) for arg in term.args]
    if (
        term.op in ("add", "and", "or", "inner")
        or (term.op == "mul" and term.shape)
        or term.name in ("Max", "Min")
    ):
        parts.sort()
    return f"{term.op[:3]}{term.name}{term.form}[{','.join(parts)}]"


@lru_cache(maxsize=2**14)
def visible(term: Term) -> tuple[Term, ...]:
    """The subterms that may be rewritten."""
    args = term.args[: 1 if term.op == "mean" else None] if term.form != SEALED else ()
    return (term, *chain.from_iterable(map(visible, args)))


def is_fresh(term: Term) -> bool:
    """Whether it is a value like no other, as each O(1) is. Such a name has a tag: `O<12.1>`."""
    return term.form == SEALED and bool(re.search(r"<\S*\.\d+>", term.name))


def is_whole_space(collection: Term) -> bool:
    return (collection.args[0] if collection.op == "pow" else collection).name == r"\mathbb{R}"


def is_the_authors(symbol: Term) -> bool:
    """Whether it is a symbol that the paper prints, and no name of the reader's for other notation."""
    return symbol.form != SEALED and not symbol.form.startswith("@") and not _OWN_NAMES.match(symbol.name)


@lru_cache(maxsize=2**14)
def atoms(term: Term) -> frozenset[Term]:
    """Its outermost symbols."""
    parts = term.args[: 1 if term.op == "mean" else None]
    return frozenset((term,)) if term.op == "symbol" else frozenset().union(*map(atoms, parts))


def joint_entropy(variables: Iterable[Term]) -> Term:
    members = sorted(set(variables), key=key)
    return symbol("H", f"({','.join('#' * len(members))})", *members)


def is_joint_entropy(term: Term) -> bool:
    """Or a function of the author's that looks like one."""
    is_called_h = term.op == "symbol" and term.name == "H" and re.fullmatch(r"\([#,]+\)", term.form)
    return bool(is_called_h) and all(
        arg.op == "symbol" and re.match("[A-OR-Z]", arg.name) for arg in term.args
    )
