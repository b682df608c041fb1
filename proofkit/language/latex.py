"""The tree as LaTeX, for typeset statements."""

from __future__ import annotations

import re
from collections.abc import Iterable

from proofkit.language import tree
from proofkit.language.domains import REAL, Domain, Integers, Interval
from proofkit.language.operators import OPERATORS
from proofkit.language.operators.record import AND, ATOM, NOT, OR, POWER, PRODUCT, SIGN, SUM
from proofkit.language.text import chain_links, level, number_text, subtracted
from proofkit.language.tree import Bind, Call, Expr, Form, Num, Var

_GREEK = (
    "alpha beta gamma delta epsilon varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "phi varphi chi psi omega ell Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_LETTERS = {**{name: f"\\{name}" for name in _GREEK.split()}, "eps": r"\varepsilon", "lam": r"\lambda"}
_SPACES = {
    "vector": r"\mathbb{R}^{#1}",
    "matrix": r"\mathbb{R}^{#1 \times #2}",
    "gaussian": r"\mathcal{N}(0, I_{#1})",
}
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
    match = re.fullmatch(r"([^\W\d_]+)(?:_([^\W_]+)|(\d+))", name)
    if match:
        return f"{_name(match[1])}_{{{_name(match[2] or match[3])}}}"
    if name in _LETTERS or (len(name) == 1 and name != "_") or name.isdigit():
        return _LETTERS.get(name, name)
    return r"\mathit{" + name.replace("_", r"\_") + "}"


def _wrapped(expr: Expr, at_least: int) -> str:
    binding = level(expr)
    if isinstance(expr, Bind) and expr.op not in ("Normal", "Normal2"):
        binding = OR if expr.op == "All" else PRODUCT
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


def _named(command: str, expr: Form) -> str:
    name = command or rf"\operatorname{{{expr.op.replace('_', '-')}}}"
    return rf"{name}\left({_listed(expr.args)}\right)" if expr.args else name


def _domain(domain: Domain) -> str:
    if isinstance(domain, Interval):
        brackets = rf"\left{domain.op[0]}{_listed(domain.args)}\right{domain.op[1]}"
        return r"\mathbb{R}" if domain == REAL else brackets
    if isinstance(domain, Integers):
        return r"\mathbb{Z}" + ("" if domain.span == REAL else rf" \cap {to_latex(domain.span)}")
    if domain.op in _SPACES:
        return _slots(_SPACES[domain.op], "", *map(to_latex, domain.args))
    return _named("", domain)


def _call(expr: Form) -> str:
    op, args, latex = expr.op, expr.args, OPERATORS[expr.op].latex
    if links := chain_links(expr):
        sides = (f" {OPERATORS[link.op].latex} {to_latex(link.args[1])}" for link in links)
        return to_latex(links[0].args[0]) + "".join(sides)
    if "#" in latex:
        return _slots(latex, "", *(_wrapped(arg, ATOM if latex.startswith(_POSTFIX) else OR) for arg in args))
    match op:
        case "surely":
            return to_latex(args[0])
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
            return f"{{{_wrapped(args[0], ATOM)}}}_{{{_listed(args[1:])}}}"
        case "apply" | "grad":
            return (
                r"\nabla " if op == "grad" else ""
            ) + rf"{to_latex(args[0])}\left({to_latex(args[1])}\right)"
    return _named(latex, expr)


def _binder(expr: Bind) -> str:
    names, latex = [*map(_name, expr.names)], OPERATORS[expr.op].latex
    args = [to_latex(arg) for arg in expr.args]
    if expr.op in ("Normal", "Normal2"):
        variable = f"({', '.join(names)})" if names[1:] else names[0]
        return (
            rf"\mathbb{{E}}_{{{variable} \sim {latex}({', '.join(args)})}}\left[{to_latex(expr.body)}\right]"
        )
    text = _slots(latex, names[0], _wrapped(expr.body, OR if expr.op == "All" else PRODUCT), *args)
    elsewhere = expr.op == "Diff" and args[0] != names[0]
    return rf"\left.{text}\right|_{{{names[0]} = {args[0]}}}" if elsewhere else text
