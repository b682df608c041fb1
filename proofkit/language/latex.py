"""The tree as LaTeX, for typeset statements."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TypeGuard

from proofkit.language import tree
from proofkit.language.domains import (
    REAL,
    Domain,
    FunctionClass,
    Integers,
    Interval,
    Maps,
    Named,
    Sequences,
    Subset,
)
from proofkit.language.operators import ALONG_SIZES, OPERATORS, is_relation
from proofkit.language.operators.record import AND, ATOM, NOT, OR, POWER, PRODUCT, SIGN, SUM
from proofkit.language.text import (
    chain_links,
    finite_range,
    level,
    number_text,
    restricted,
    sliced_from,
    subtracted,
)
from proofkit.language.tree import Bind, Call, Expr, Num, PlainNode, Var

_GREEK = (
    "alpha beta gamma delta epsilon varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "phi varphi chi psi omega ell Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_LETTERS = {**{name: f"\\{name}" for name in _GREEK.split()}, "eps": r"\varepsilon", "lam": r"\lambda"}
_SPACES = {
    "vector": r"\mathbb{R}^{#1}",
    "matrix": r"\mathbb{R}^{#1 \times #2}",
    "symmetric": r"\mathbb{S}^{#1}",
    "psd": r"\mathbb{S}^{#1}_{+}",
    "pd": r"\mathbb{S}^{#1}_{++}",
    "gaussian": r"\{\text{standard Gaussians in }\mathbb{R}^{#1}\}",
    "random": r"\{\text{random variables in }#1\}",
    "iid": r"\{\text{lists of }#1\text{ i.i.d. variables in }#2\}",
    "convex_set": r"\{\text{closed convex sets in }\mathbb{R}^{#1}\}",
    "set": r"\{\text{sets}\}",
    "filtration": r"\{\text{filtrations}\}",
    "simplex": r"\Delta_{#1}",
    "law": r"\mathcal{P}\left(#1\right)",
}
_CLASSES = {
    "smooth": r"#1\text{-smooth}",
    "strongly_convex": r"#1\text{-strongly convex}",
    "lipschitz": r"#1\text{-Lipschitz}",
}
# The last word of a name such as `x_star`.
_DECORATIONS = {
    **{word: rf"\{word}{{#1}}" for word in ("hat", "bar", "tilde", "dot")},
    "star": r"{#1}^{\star}",
    "prime": "{#1}'",
    "plus": "{#1}^{+}",
    "minus": "{#1}^{-}",
}
_SUBSCRIPTS = {"inf": r"\infty", "infty": r"\infty", "oo": r"\infty"}
# Operators that the language spells as words, and mathematics does not.
_SPELT = {
    "step": r"\mathbf{1}\left[#1 > 0\right]",
    "relu": r"\operatorname{ReLU}\left(#1\right)",
    "known": r"#1\text{ is measurable with respect to }#2",
    "independent_members": r"\text{the members of }#1\text{ are independent}",
}
_CLOSED = ("Normal", "Normal2", "Mean", "Variance", "Family", "Map")  # binders that bring their own brackets
_POSTFIX = "{#1}"  # how the template of an operator starts that is written after its argument


def to_latex(expr: Expr) -> str:
    if isinstance(expr, Num):
        return _number(number_text(expr.value))
    if isinstance(expr, Var):
        return _name(expr.name)
    if isinstance(expr, Domain):
        return _domain(expr)
    return _binder(expr) if isinstance(expr, Bind) else _call(expr)


def _number(text: str) -> str:
    text = re.sub(r"(\d+)/(\d+)", r"\\frac{\1}{\2}", text)
    return re.sub(r"e(-\d+)", r" \\cdot 10^{\1}", text).removeprefix(r"1 \cdot ")


def _name(name: str) -> str:
    stem, _, last = name.rpartition("_")
    if stem and last in _DECORATIONS:
        return _slots(_DECORATIONS[last], "", _name(stem))
    match = re.fullmatch(r"([^\W\d_]+)(\d+)?((?:_[^\W_]+)*)", name)
    if match and (indices := [*filter(None, [match[2], *match[3].split("_")])]):
        return f"{_name(match[1])}_{{{','.join(_SUBSCRIPTS.get(x) or _name(x) for x in indices)}}}"
    if name in _LETTERS or (len(name) == 1 and name != "_") or name.isdigit():
        return _LETTERS.get(name, name)
    return (r"\mathrm{" if name[2:] else r"\mathit{") + name.replace("_", r"\_") + "}"


def _wrapped(expr: Expr, at_least: int) -> str:
    binding = level(expr)
    if isinstance(expr, Bind) and expr.op not in _CLOSED:
        binding = OR if is_relation(expr) else PRODUCT
    elif isinstance(expr, Call) and (
        expr.op in ("div", "hadamard") or OPERATORS[expr.op].latex.startswith(_POSTFIX)
    ):
        binding = PRODUCT if expr.op == "hadamard" else POWER
    elif isinstance(expr, Num) and "e" in number_text(expr.value):
        binding = PRODUCT
    return rf"\left({to_latex(expr)}\right)" if binding < at_least else to_latex(expr)


def _listed(exprs: Iterable[Expr]) -> str:
    return ", ".join(map(to_latex, exprs))


def _product(factors: tuple[Expr, ...]) -> str:
    text = ""
    for position, factor in enumerate(factors):
        # A large operator would swallow the factors after it, and a minus sign would read as subtraction.
        swallows = position < len(factors) - 1 and any(isinstance(node, Bind) for node in tree.walk(factor))
        shown = _wrapped(factor, SIGN if swallows else PRODUCT)
        if position and shown.startswith("-"):
            shown = rf"\left({shown}\right)"
        numeric = re.match(r"\{*\d|\\frac", shown)
        text += (r" \cdot " if numeric else r"\,") * bool(position) + shown
    return text


def _term(term: Expr) -> str:
    taken = subtracted(term)
    shown = _wrapped(term if taken is None else taken, PRODUCT)
    shown = rf"\left({shown}\right)" if shown.startswith("-") else shown
    return f" {'+' if taken is None else '-'} {shown}"


def _slots(template: str, *parts: str) -> str:
    """`parts` starts at #0."""
    return re.sub(r"#(\d)", lambda slot: parts[int(slot[1])], template)


def _named(command: str, expr: PlainNode) -> str:
    word = expr.op if isinstance(expr, Domain) else OPERATORS[expr.op].word
    name = command or rf"\operatorname{{{word.replace('_', '-')}}}"
    return rf"{name}\left({_listed(expr.args)}\right)" if expr.args else name


def _domain(domain: Domain) -> str:
    if isinstance(domain, Interval):
        brackets = rf"\left{domain.op[0]}{_listed(domain.args)}\right{domain.op[1]}"
        return r"\mathbb{R}" if domain == REAL else brackets
    if isinstance(domain, Integers) and domain.span.op[0] == "[" and _is_whole(low := domain.span.args[0]):
        high = domain.span.args[1]
        if high == tree.INFINITY:
            return rf"\{{{to_latex(low)}, {int(low.value) + 1}, \dots\}}"
        if domain.span.op == "[]" and not any(map(_is_fraction, tree.walk(high))):
            return rf"\{{{to_latex(low)}, \dots, {to_latex(high)}\}}"
    if isinstance(domain, Integers):
        return r"\mathbb{Z}" + ("" if domain.span == REAL else rf" \cap {to_latex(domain.span)}")
    if isinstance(domain, Named):
        return to_latex(domain.term)
    if isinstance(domain, Subset):
        clause = (
            f"{_name(domain.clause.names[0])} \\in {to_latex(domain.base)} : {to_latex(domain.clause.body)}"
        )
        return rf"\left\{{{clause}\right\}}"
    if isinstance(domain, Sequences):
        return _family_space(domain)
    if isinstance(domain, Maps):
        arguments = r" \times ".join(map(to_latex, domain.arguments))
        return rf"\left({arguments} \to {to_latex(domain.values)}\right)"
    if domain.op == "function":
        classes = "".join(rf",\ {to_latex(kind)}" for kind in domain.args[1:])
        return rf"\left({to_latex(domain.args[0])} \to \mathbb{{R}}{classes}\right)"
    parts = [*map(to_latex, domain.args)]
    if isinstance(domain, FunctionClass):
        constants = (_wrapped(constant, ATOM) for constant in domain.args)
        return _slots(_CLASSES.get(domain.op, rf"\text{{{domain.op}}}"), "", *constants)
    if domain.op == "gaussian":
        parts = [r" \times ".join(parts)]
    return _slots(_SPACES[domain.op], "", *parts) if domain.op in _SPACES else _named("", domain)


def _family_space(domain: Domain) -> str:
    """A family of families is one array."""
    ranges = []
    while isinstance(domain, Sequences):
        first, last, _ = domain.args
        endless = last == tree.INFINITY and isinstance(first, Num)
        listed = rf"\{{{to_latex(first)}, \dots, {to_latex(last)}\}}"
        ranges.append(rf"\mathbb{{N}}_{{{to_latex(first)}}}" if endless else listed)
        domain = domain.values
    values = to_latex(domain) if domain == REAL else rf"\left({to_latex(domain)}\right)"
    return values + "^{" + r" \times ".join(ranges) + "}"


def _is_whole(expr: Expr) -> TypeGuard[Num]:
    return isinstance(expr, Num) and expr.value.denominator == 1


def _is_fraction(expr: Expr) -> bool:
    return not (isinstance(expr, Var) or _is_whole(expr) or tree.op_of(expr) in ("add", "neg", "mul"))


def _call(expr: PlainNode) -> str:
    op, args, latex = expr.op, expr.args, _SPELT.get(expr.op) or OPERATORS[expr.op].latex
    if op == "==" and args[0] == args[1]:
        return rf"{to_latex(args[0])}\text{{ is defined}}"
    if op == "or" and args[1:] and all(tree.op_of(part) == "not" for part in args[:-1]):
        premises = (_wrapped(tree.children(part)[0], NOT) for part in args[:-1])
        return r" \text{ and } ".join(premises) + rf" \implies {_wrapped(args[-1], AND)}"
    if links := chain_links(expr):
        sides = (f" {OPERATORS[link.op].latex} {to_latex(link.args[1])}" for link in links)
        return to_latex(links[0].args[0]) + "".join(sides)
    if op in ALONG_SIZES and isinstance(term := args[0], Bind):
        return _slots(latex, _name(term.names[0]), _wrapped(term.body, SUM), *map(to_latex, args[1:]))
    if "#" in latex:
        return _slots(latex, "", *(_wrapped(arg, ATOM if latex.startswith(_POSTFIX) else OR) for arg in args))
    match op:
        case "surely":
            return to_latex(args[0])
        case "independent":
            return rf"{_listed(args)}\text{{ are independent}}"
        case "tuple":
            return rf"\left({_listed(args)}\right)" if args[1:] else to_latex(args[0])
        case "lesssim":
            listed = f"_{{{_listed(args[2:])}}}" * bool(args[2:])
            return f"{to_latex(args[0])} {latex}{listed} {to_latex(args[1])}"
        case "add":
            return _wrapped(args[0], SUM) + "".join(map(_term, args[1:]))
        case "mul" | "matmul":
            return _product(args)
        case "hadamard":
            return r" \circ ".join(_wrapped(arg, POWER) for arg in args)
        case "neg":
            return "-" + _wrapped(args[0], PRODUCT)
        case "pow" | "matpow":
            return f"{{{_wrapped(args[0], ATOM)}}}^{{{to_latex(args[1])}}}"
        case "and" | "or":
            return rf" \text{{ {op} }} ".join(_wrapped(arg, NOT if op == "and" else AND) for arg in args)
        case "not":
            return r"\neg " + _wrapped(args[0], SUM)
        case "index":
            owner, *indices = args
            while tree.op_of(owner) == "index":  # `a[i][j]` has two subscripts side by side
                owner, *indices = (*tree.children(owner), *indices)
            return f"{{{_wrapped(owner, ATOM)}}}_{{{_listed(indices)}}}"
        case "apply" | "grad":
            return (
                r"\nabla " if op == "grad" else ""
            ) + rf"{to_latex(args[0])}{{\left({_listed(args[1:])}\right)}}"
    return _named(latex, expr)


def _binder(expr: Bind) -> str:
    if (owner := sliced_from(expr)) is not None:
        return f"{{{_wrapped(owner, ATOM)}}}_{{{':'.join(map(to_latex, expr.args))}}}"
    expr, where = restricted(expr)
    names, latex = [*map(_name, expr.names)], OPERATORS[expr.op].latex
    args = [to_latex(arg) for arg in expr.args]
    if expr.op in ("Normal", "Normal2", "Mean", "Variance"):
        return _under_law(expr, f"({', '.join(names)})" if names[1:] else names[0], args)
    if expr.op == "Map":
        arguments = ", ".join(rf"{name} \in {domain}" for name, domain in zip(names, args, strict=True))
        return rf"\left({arguments} \mapsto {to_latex(expr.body)}\right)"
    if ends := finite_range(expr):
        latex = (r"\max" if expr.op == "Sup" else r"\min") + r"_{#0 = #2, \dots, #3} #1"
        args = [*map(to_latex, ends)]
    if where is not None:
        latex, args = latex.replace("}", f"\\,:\\, #{len(args) + 2}}}", 1), [*args, to_latex(where)]
    body = _wrapped(expr.body, OR if is_relation(expr) or expr.op == "Family" else PRODUCT)
    text = _slots(latex, names[0], body, *args)
    elsewhere = expr.op == "Diff" and args[0] != names[0]
    return rf"\left.{text}\right|_{{{names[0]} = {args[0]}}}" if elsewhere else text


def _under_law(expr: Bind, variable: str, args: list[str]) -> str:
    head, body, law = OPERATORS[expr.op].latex, expr.body, args[0]
    if expr.op in ("Normal", "Normal2"):
        head, law = r"\mathbb{E}", f"{head}({', '.join(args)})"
    if expr.op != "Variance" and isinstance(body, Call) and body.op == "Indicator":
        head, body = r"\mathbb{P}", body.args[0]
    return rf"{head}_{{{variable} \sim {law}}}\left[{to_latex(body)}\right]"
