"""From notation to a term: what is a product, what is applied to what, and how far each operator reaches.

Where a paper's usage leaves two readings, the phraser asks `choose`, and the caller reads the formula once
for each answer. Notation that has no rule here becomes an unknown function of what it mentions.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from proofkit.reader import actions, symbols
from proofkit.reader.blocks import is_block, multiplies_lists
from proofkit.reader.ellipses import folded, is_dots
from proofkit.reader.operators import dispatch
from proofkit.reader.operators.binders import ANY_TERM
from proofkit.reader.operators.derivatives import read_derivative
from proofkit.reader.operators.heads import is_logarithm, reaches, summands, takes_the_rest
from proofkit.reader.operators.integrals import with_a_whole_integrand
from proofkit.reader.operators.means import read_bare_one
from proofkit.reader.operators.norms import read_norm
from proofkit.reader.operators.piecewise import read_cases
from proofkit.reader.ranges import JOINTLY
from proofkit.reader.shapes import may_be_an_array
from proofkit.reader.symbols import sealed
from proofkit.reader.syntax.glyphs import COMPARISONS
from proofkit.reader.syntax.parser import Notation, Unread
from proofkit.reader.terms import (
    COUNT,
    CROSSED,
    NOT_NEGATIVE,
    ONE,
    SEALED,
    ZERO,
    Term,
    apply,
    call,
    joined,
    negated,
    number,
    relation,
    symbol,
    walk,
)
from proofkit.reader.usage import Usage, base_of, bracketed, inside, letter_of, opening, scripts_of

Items = Sequence[Notation]
_PRODUCTS = (r"\cdot", r"\times", "*", "/", r"\div")
_ROUNDING = {r"\lfloor": "floor", r"\lceil": "ceil"}


@dataclass
class Choices:
    """The answers for one reading, and the questions that were asked, each with its number of answers."""

    picks: dict[str, int] = field(default_factory=dict)
    asked: dict[str, int] = field(default_factory=dict)

    def __call__(self, question: str, answers: int = 2) -> int:
        if answers > 1:
            self.asked[question] = answers
        return self.picks.get(question, 0) if answers > 1 else 0


class Phraser:
    """`free` holds the letters that the formula is known to use outside any binder."""

    def __init__(self, usage: Usage, choose: Choices, free: Collection[str] = (), tag: str = "") -> None:
        self.usage, self.choose, self.free = usage, choose, free
        self.has_differentials = False
        self.reaching: list[tuple[Notation, set[str]]] = []  # binders with no bracket, and their letters
        self._tag, self._fresh = tag, 0

    def fresh(self, name: str) -> Term:
        """A value that is like no other, as each O(1) is."""
        self._fresh += 1
        return symbol(f"{name}<{self._tag}.{self._fresh}>", SEALED)

    def prime_transposes(self) -> bool:
        """In a paper that writes X'X, a prime may also be a part of a name."""
        near, anywhere = (self.usage.count("prime transposes", "", depth) for depth in (2, None))
        return bool((near or anywhere > 2) and self.choose("whether a prime transposes"))

    def value(self, node: Notation | None) -> Term:
        if node is None or node.kind in ("relation", "statement"):
            return sealed([node] if node else [])
        if node.kind == "items":
            form, args = self.arguments(node)
            return sealed([node]) if form == SEALED else symbol(r"\mathrm{tuple}", form, *args)
        if node.kind == "union":
            signs = "".join(part.text for part in node.parts[1::2])
            return symbol(signs, f"({len(node.parts)})", *map(self.value, node.parts[::2]))
        return self._sum(node.parts if node.kind == "row" else [node])

    def arguments(self, node: Notation | None) -> tuple[str, list[Term]]:
        """The items of a list, and its punctuation as a form; SEALED if they are not all values."""
        parts = node.parts if node and node.kind == "items" else [node] if node else []
        if any(part.kind in ("relation", "statement") for part in parts):
            return SEALED, []
        args = [symbol(r"\dots") if part.kind == "DOTS" else self.value(part) for part in parts[::2]]
        return "(" + "".join(part.text if at % 2 else "#" for at, part in enumerate(parts)) + ")", args

    def event(self, node: Notation | None) -> Term:
        """A relation. An event that has only a name happens where an unknown number is positive."""
        while node and node.kind == "bracket" and opening(node) in ("(", "[", r"\{") and not _is_set(node):
            node = inside(node)
        signs = {part.text for part in node.parts[1::2]} if node else set()
        if node and node.kind == "relation":
            sides = node.parts[::2]
            links = zip(node.parts[1::2], sides, sides[1:], strict=False)
            return joined("and", (self._link(sign, left, right) for sign, left, right in links))
        if node and node.kind in ("items", "union", "statement"):
            if signs <= {",", r"\cap", r"\wedge"} and not any(part.kind == "DOTS" for part in node.parts):
                is_list = (
                    node.kind == "items" and len({part.kind == "relation" for part in node.parts[::2]}) > 1
                )
                if not is_list:  # as in "x, y > 0"
                    return joined("and", map(self.event, node.parts[::2]))
            if signs <= {r"\cup", r"\vee", r"\text{ or }"}:
                return joined("or", map(self.event, node.parts[::2]))
        if node and [top.text for _, top in scripts_of(node)[-1:] if top] in (["c"], [r"\mathrm{c}"]):
            rest = node.parts[:-2]
            return apply("not", self.event(node._replace(parts=rest) if rest[1:] else rest[0]))
        return relation(">", symbol(r"\mathrm{holds}", "(#)", self.value(node)), ZERO)

    def _link(self, sign: Notation, left: Notation, right: Notation) -> Term:
        sides = self.value(left), self.value(right)
        if sign.text in COMPARISONS and "union" not in (left.kind, right.kind):
            return relation(COMPARISONS[sign.text], *sides)
        holds = relation(">", symbol(sign.text.replace("notin", "in"), "(#,#)", *sides), ZERO)
        return apply("not", holds) if sign.text == r"\notin" else holds

    # Sums and products.

    def _sum(self, items: Items) -> Term:
        if any(item.text in (r"\pm", r"\mp") for item in items):
            return self.fresh(r"\pm")
        spans = summands(items)
        if whole := with_a_whole_integrand(items, spans):
            return self._sum(whole)
        if len(spans) > 1 and self._adds_sets(items, spans):
            return sealed(items)
        outer, terms, reaching = self.reaching, [], []
        for start, end in spans:
            self.reaching = []
            terms.append(self._signed(items[start:end]))
            reaching.append(self.reaching)
        self.reaching = outer
        for at, binders in enumerate(reaching):
            for binder, letters in binders:
                later = [
                    k for k in range(at + 1, len(terms)) if _unbound(terms[k]) & letters - set(self.free)
                ]
                # Of several letters below it, some may be no more than the ends of its range.
                if later and JOINTLY in letters and not self.choose("whether a sum goes past a sign"):
                    continue
                last = later[-1] if later else at
                if (later or ANY_TERM in letters) and last + 1 < len(terms):
                    last = len(terms) - 1 if self.choose("how far a sum reaches") else last
                if last > at:
                    start, end = next(k for k in range(*spans[at]) if items[k] is binder) + 1, spans[last][1]
                    return self._sum([*items[:start], bracketed(items[start:end]), *items[end:]])
        return joined("add", folded("sum", terms) or terms)

    def _adds_sets(self, items: Items, spans: Sequence[tuple[int, int]]) -> bool:
        """K - K is not 0, and S + e - e need not be S."""
        lasts = [items[end - 1] for _, end in spans]
        return all(last.kind != "NUMBER" for last in lasts) and any(
            base_of(items[end - 1]).kind == "LETTER"
            and all(item.kind in ("SIGN", "NUMBER") for item in items[start : end - 1])
            and self.usage.count("collection", letter_of(items[end - 1]), 2)
            for start, end in spans
        )

    def _signed(self, items: Items) -> Term:
        if items[0].kind == "SIGN":
            rest = self._signed(items[1:])
            return negated(rest) if items[0].text == "-" else rest
        return self.product(items)

    def product(self, items: Items) -> Term:
        if not items:
            raise Unread("an operator with nothing after it")
        if items[0].kind == "SIGN":
            return self._signed(items)
        hidden = next((at for at, item in enumerate(items) if _hides_structure(item)), None)
        if len(items) > 1 and hidden is not None and not any(map(takes_the_rest, items[:hidden])):
            return self._dotted(items) or sealed(items)
        if _is_a_label(items):
            return sealed(items)
        if actions.is_a_score(self.usage, items):
            return apply("inner", self.value(items[0]), self.value(items[2]))
        is_starred = len(items) > 1 and items[1].text == "*"
        if is_starred and (actions.is_function(self.usage, items[0]) or self.is_set_letter(items[0])):
            return sealed(items)  # a convolution, or a product in a group
        if at := next((k for k, x in enumerate(items) if x.kind == "TIMES" and x.text not in _PRODUCTS), 0):
            if any(base_of(item).kind == "WORD" or reaches(item) for item in items[:at]):
                return self._factors(items)
            return symbol(items[at].text, "(#,#)", self.product(items[:at]), self.product(items[at + 1 :]))
        return self._factors(items)

    def _dotted(self, items: Items) -> Term | None:
        """A product of numbers with dots. With no sign or bracket, `x_1 ... x_n` may be a list."""
        if any(reaches(item) or (_hides_structure(item) and item.kind != "DOTS") for item in items):
            return None
        if not any(opening(item) or item.kind in ("TIMES", "fraction") for item in items):
            return None
        whole = self._factors(items)
        factors = (folded("product", whole.args) if whole.op == "mul" else None) or []
        bodies = [factor.args[0] for factor in factors if factor.op == "product"]
        if not bodies or any(map(may_be_an_array, bodies)) or any(map(is_dots, walk(*factors))):
            return None
        return _product(factors)

    def _factors(self, items: Items) -> Term:
        factors: list[Term] = []
        dotted: list[Term] = []
        at = 0
        while at < len(items):
            sign = items[at].text if items[at].kind == "TIMES" else ""
            at += bool(sign)
            if sign and sign not in _PRODUCTS:
                return sealed(items)
            if at == len(items):
                raise Unread(sign)
            if items[at].kind == "SIGN":
                factor, at = self._signed(items[at:]), len(items)
            elif _is_a_dot_product(items[at]):
                dotted.append(factor := self.unit(items, at)[0])
                at += 1
            else:
                factor, at = self.unit(items, at)
            if sign in ("/", r"\div"):
                end = self.run_end(items, at)
                is_numeric = factor.op == "number" and factors[-1:] and factors[-1].op == "number"
                if end < len(items) and is_logarithm(items[end]) and not is_numeric:
                    end = self.unit(items, end)[1]
                if end > at and self.choose("what a slash divides by"):
                    factor, at = Term("mul", (factor, self.product(items[at:end]))), end
                factors = [apply("div", _product(factors), factor)]
            elif sign == r"\times" and factors and _may_be_crossed(factors[-1], factor):
                factors[-1] = Term("mul", (factors[-1], factor), form=CROSSED)
            else:
                factors.append(factor)
        return sealed(items) if multiplies_lists(factors) else _product(factors, dotted)

    def run_end(self, items: Items, at: int) -> int:
        """Where the factors that stand side by side from here come to an end."""
        while at < len(items) and items[at].kind not in ("TIMES", "SIGN") and not reaches(items[at]):
            at += 1
        return at

    def unit(self, items: Items, at: int) -> tuple[Term, int]:
        """One factor with whatever it takes after it, and the position that follows."""
        if at >= len(items) or items[at].kind == "TIMES":
            raise Unread("an operator with nothing after it")
        item, base = items[at], base_of(items[at])
        if base.kind in ("LETTER", "WORD"):
            return dispatch.read(self, items, at) or symbols.read(self, items, at)
        if base.text == "1" and (indicator := read_bare_one(self, items, at)):
            return indicator
        if base.kind == "NUMBER" and at + 1 < len(items) and _is_numeric_fraction(items[at + 1]):
            return sealed(items[at : at + 2]), at + 2  # a mixed number, or a product
        if base.kind == "fraction" and (derivative := read_derivative(self, items, at)):
            return derivative
        if base.text == "1" and symbols.is_transposed(item):
            return Term("transpose", (symbol(r"\mathbb{1}"),), form=r"\top"), at + 1
        may_be_a_function = opening(item) in ("(", "[", "|") or base.kind == "fraction"
        if may_be_a_function and at + 1 < len(items) and actions.is_applied(self.usage, item, items[at + 1]):
            return sealed(items[at : at + 2]), at + 2
        if opening(item) in (r"\|", r"\langle"):
            return read_norm(self, item), at + 1
        return self.decorated(self._primary(base), item), at + 1

    # What stands alone.

    def _primary(self, node: Notation) -> Term:
        if node.kind == "NUMBER":
            if len(node.text) > 100 or node.text.count(".") > 1:
                raise Unread(node.text[:20])
            return number(Fraction(node.text))
        if node.kind == "DOTS":
            return self.fresh(r"\dots")
        if node.kind == "fraction":
            return self._fraction(node.parts[0].text, *map(inside, node.parts[1:]))
        if node.kind != "bracket":
            return read_cases(self, node) or sealed([node])
        mark, held = opening(node), inside(node)
        if (
            held is None
            or _is_set(node)
            or mark == r"\llbracket"
            or node.parts[-1].text + mark in ("](", ")[")
        ):
            return sealed([node])
        if mark == "|" and is_block(held):
            return sealed([node])  # a determinant may be negative
        if mark == "|" and self.usage.is_complex(held):
            return symbol(
                r"\mathrm{norm}", "_#(#)", symbol(r"\mathbb{C}"), self.value(held), span=NOT_NEGATIVE
            )
        if mark == "|":
            is_set = held.kind in ("union", "BLOB") or opening(held) == r"\{" or self.is_set_letter(held)
            return cardinality(self.value(held)) if is_set else call("Abs", self.value(held))
        if mark in _ROUNDING:
            return call(_ROUNDING[mark], self.value(held))
        if held.kind == "relation" or (mark in ("[", r"\{") and held.kind in ("items", "LETTER", "NUMBER")):
            return sealed([node])  # a set, a range or an interval
        return self.value(held)

    def is_set_letter(self, node: Notation) -> bool:
        name = base_of(node).text
        return base_of(node).kind == "LETTER" and (
            r"\mathcal" in name
            or self.usage.count("set", letter_of(node)) > 0
            or self.usage.count("collection", letter_of(node), 2) > 0
        )

    def _fraction(self, command: str, above: Notation | None, below: Notation | None) -> Term:
        if command != r"\sqrt":
            parts = self.value(above), self.value(below)
            return apply("div", *parts) if command == r"\frac" else call("binomial", *parts)
        radicand = self.value(below)
        return (
            apply("pow", radicand, apply("div", ONE, self.value(above))) if above else call("sqrt", radicand)
        )

    def decorated(self, term: Term, item: Notation) -> Term:
        scripts = scripts_of(item)
        if scripts and base_of(item).kind == "fraction" and base_of(item).parts[0].text == r"\frac":
            return sealed([item])  # the script may be meant for the numerator
        below = next((top for sign, top in scripts if sign == "_" and top), None)
        is_an_end = below is not None and (below.kind == "NUMBER" or below.text == "a")
        if opening(item) == "[" and is_an_end and len(scripts) == 2:
            return sealed([item])  # a difference of two values, as after an integral
        return self.decorate(term, sorted(scripts, key=lambda script: script[0] != "_"), item)

    def decorate(self, term: Term, scripts: Sequence[tuple[str, Notation | None]], item: Notation) -> Term:
        """Powers, transposes and factorials. Any other script makes an unknown function of the term."""
        if [sign for sign, _ in scripts].count("!") > 1:
            return symbol("!!", "(#)", self.decorate(term, [x for x in scripts if x[0] != "!"], item))
        for sign, top in scripts:
            mark = symbols.mark_of(top) if top else sign
            if sign == "!":
                term = call("factorial", term)
            elif sign == "^" and mark in symbols.TRANSPOSES and not _starts_with_a_number(item):
                term = Term("transpose", (term,), form=mark)
            elif sign == "^" and top and (not mark or mark == "T") and not symbols.is_upper_index(top):
                term = apply("pow", term, self.value(top))
            elif sign == "_" and mark == "+":
                term = call("Max", term, ZERO)
            elif sign == "'" or mark == "|":
                return sealed([item])
            elif mark:
                term = symbol(f"{sign}{mark}", "(#)", term)
            else:
                term = symbol(r"\mathrm{entry}", f"{sign}#(#)", self.value(top), term)
        return term


def cardinality(collection: Term) -> Term:
    return symbol(r"\mathrm{size}", "(#)", collection, span=COUNT)


def _may_be_crossed(*factors: Term) -> bool:
    return all(
        factor.op in ("symbol", "add", "mul") and not any(map(is_dots, walk(factor))) for factor in factors
    )


def _is_a_dot_product(item: Notation) -> bool:
    held = inside(item) if item.kind == "bracket" and opening(item) == "(" else None
    parts = held.parts if held and held.kind == "row" else ()
    return len(parts) == 3 and parts[1].text == r"\cdot"


def _product(factors: Sequence[Term], whole: Collection[Term] = ()) -> Term:
    """Their order is kept, since they may be matrices, and so are the brackets of x(y·z)."""
    if not factors:
        raise Unread("/")
    flat = [
        inner
        for factor in factors
        for inner in (
            factor.args if factor.op == "mul" and not (factor.form or factor in whole) else (factor,)
        )
    ]
    return flat[0] if len(flat) == 1 else Term("mul", tuple(flat))


def _unbound(term: Term) -> set[str]:
    """Its symbols, less a function f that a sum or a supremum of its own runs over."""
    symbols = (part for part in walk(term) if part.op == "symbol" and part.form != SEALED)
    return {part.name for part in symbols if not part.form.startswith("@")}


def _hides_structure(item: Notation) -> bool:
    """An undefined command may be an operator, and dots stand for factors that are not shown."""
    base = base_of(item)
    return base.kind in ("MARK", "DOTS") or (base.kind == "BLOB" and base.parts[0].kind == "WORD")


def _is_a_label(items: Items) -> bool:
    """A term that is printed as (2) is not the number."""
    held = inside(items[0]) if len(items) == 1 and items[0].kind == "bracket" else None
    return held is not None and opening(items[0]) == "(" and held.kind == "NUMBER" and held.text.isdigit()


def _is_set(bracket: Notation) -> bool:
    held = inside(bracket)
    built = (
        held is not None and held.kind == "items" and any(x.text in (":", r"\mid") for x in held.parts[1::2])
    )
    return opening(bracket) == r"\{" and built


def _is_numeric_fraction(item: Notation) -> bool:
    is_fraction = item.kind == "fraction" and item.parts[0].text == r"\frac"
    return is_fraction and all((held := inside(part)) and held.kind == "NUMBER" for part in item.parts[1:])


def _starts_with_a_number(item: Notation) -> bool:
    """(1 - γ)^T is a power."""
    held = inside(base_of(item)) if opening(item) else base_of(item)
    first = held.parts[0] if held and held.kind == "row" and held.parts[1].kind == "SIGN" else held
    return first is not None and first.kind == "NUMBER"
