"""The tree as LaTeX, for typeset statements."""

from __future__ import annotations

import re
from collections.abc import Iterable

from proofkit.language import tree
from proofkit.language.text import (
    AND,
    ATOM,
    NOT,
    OR,
    POWER,
    PRODUCT,
    SIGN,
    SUM,
    chain_links,
    level,
    number_text,
    subtracted,
)
from proofkit.language.tree import Bind, Call, Expr, Num, Var

_GREEK = (
    "alpha beta gamma delta epsilon varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "phi varphi chi psi omega ell Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_LETTERS = {**{name: f"\\{name}" for name in _GREEK.split()}, "eps": r"\varepsilon", "lam": r"\lambda"}
_COMPARISONS = {"==": "=", "!=": r"\ne", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge"}
_CONSTANTS = {"pi": r"\pi", "E": r"\mathrm{e}", "oo": r"\infty"}
_FUNCTION_NAMES = {
    **{
        name: f"\\{name}"
        for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "det", "Phi")
    },
    **{"asin": r"\arcsin", "acos": r"\arccos", "atan": r"\arctan", "Max": r"\max", "Min": r"\min"},
    **{"gamma": r"\Gamma", "phi": r"\varphi", "Prob": r"\mathbb{P}", "trace": r"\operatorname{tr}"},
    **{
        "smin": r"\sigma_{\min}",
        "smax": r"\sigma_{\max}",
        "lmin": r"\lambda_{\min}",
        "lmax": r"\lambda_{\max}",
    },
}
# Forms that enclose their arguments; #1 and #2 stand for them.
_TEMPLATES = {
    "div": r"\frac{#1}{#2}",
    "sqrt": r"\sqrt{#1}",
    "Abs": r"\left|#1\right|",
    "floor": r"\left\lfloor #1\right\rfloor ",
    "norm": r"\left\|#1\right\|",
    "opnorm": r"\left\|#1\right\|_{\mathrm{op}}",
    "fronorm": r"\left\|#1\right\|_{\mathrm{F}}",
    "dot": r"\left\langle #1, #2\right\rangle ",
    "binomial": r"\binom{#1}{#2}",
    "eye": r"I_{#1}",
    "Expect": r"\mathbb{E}\left[#1\right]",
    "vector": r"\mathbb{R}^{#1}",
    "matrix": r"\mathbb{R}^{#1 \times #2}",
    "gaussian": r"\mathcal{N}(0, I_{#1})",
}
_POSTFIX = {"transpose": r"^{\top}", "inv": "^{-1}", "factorial": "!"}
_LARGE_OPERATORS = ("Sum", "Product", "Integral", "Limit", "Diff")


def to_latex(expr: Expr) -> str:
    if isinstance(expr, Num):
        return _number(number_text(expr.value))
    if isinstance(expr, Var):
        return _name(expr.name)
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
    if isinstance(expr, Bind) and expr.op in (*_LARGE_OPERATORS, "All"):
        binding = OR if expr.op == "All" else PRODUCT
    elif isinstance(expr, Call) and expr.op in ("div", "hadamard", *_POSTFIX):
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


def _call(expr: Call) -> str:
    op, args = expr.op, expr.args
    if links := chain_links(expr):
        sides = (f" {_COMPARISONS[link.op]} {to_latex(link.args[1])}" for link in links)
        return to_latex(links[0].args[0]) + "".join(sides)
    if op in _TEMPLATES:
        return re.sub(r"#(\d)", lambda slot: to_latex(args[int(slot[1]) - 1]), _TEMPLATES[op])
    if op in _POSTFIX:
        return f"{{{_wrapped(args[0], ATOM)}}}{_POSTFIX[op]}"
    if op in tree.INTERVALS:
        return r"\mathbb{R}" if expr == tree.REAL else rf"\left{op[0]}{_listed(args)}\right{op[1]}"
    match op:
        case "add":
            return _wrapped(args[0], SUM) + "".join(map(_term, args[1:]))
        case "mul" | "matmul":
            return _product(args)
        case "hadamard":
            return r" \circ ".join(_wrapped(arg, POWER) for arg in args)
        case "neg":
            return "-" + _wrapped(args[0], PRODUCT)
        case "pow":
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
        case "int":
            return r"\mathbb{Z}" + ("" if args[0] == tree.REAL else rf" \cap {to_latex(args[0])}")
    name = _CONSTANTS.get(op) or _FUNCTION_NAMES.get(op) or rf"\operatorname{{{op.replace('_', '-')}}}"
    return rf"{name}\left({_listed(args)}\right)" if args else name


def _binder(expr: Bind) -> str:
    name, body = _name(expr.names[0]), _wrapped(expr.body, PRODUCT)
    args = [to_latex(arg) for arg in expr.args]
    match expr.op:
        case "Sum" | "Product":
            sign = r"\sum" if expr.op == "Sum" else r"\prod"
            return f"{sign}_{{{name} = {args[0]}}}^{{{args[1]}}} {body}"
        case "Integral":
            return rf"\int_{{{args[0]}}}^{{{args[1]}}} {body}\,\mathrm{{d}}{name}"
        case "Limit":
            return rf"\lim_{{{name} \to {args[0]}}} {body}"
        case "Diff":
            slope = rf"\frac{{\mathrm{{d}}}}{{\mathrm{{d}}{name}}} {body}"
            return slope if args[0] == name else rf"\left.{slope}\right|_{{{name} = {args[0]}}}"
        case "All":
            return rf"\forall {name} \in {args[0]}:\ {to_latex(expr.body)}"
        case "Normal":
            law = rf"{name} \sim \mathcal{{N}}({args[0]}, {args[1]})"
        case _:
            law = rf"({name}, {_name(expr.names[1])}) \sim \mathcal{{N}}_2({', '.join(args)})"
    return rf"\mathbb{{E}}_{{{law}}}\left[{to_latex(expr.body)}\right]"
