"""The point at which a claim fails, typeset, with the values of its sides there."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from markupsafe import Markup, escape

from proofkit.language import Var
from proofkit.model.phrases import value_text, variable_text
from proofkit.model.results import ClaimResult
from proofkit.report.notation import ReportNotation, as_typed, at_commas
from proofkit.report.typeset import formula, prose

_MOST_ENTRIES = 8
_BETWEEN = re.compile(
    r"( with probabilities | always| at the outcomes listed for | if not| if | and | at each \w+"
    r"| times the identity| for | ↦ |; |^the \w+ from | to |^else |^always )"
)
_SIDES = re.compile(
    r"(the left side is |the right side is |both sides are )(about )?(\[[^a-z]*\]|-?\d[-+\d./e]*\d|-?\d)"
)
_POINT = re.compile(r"(?<= at )[^\W\d]\w*(?:\(x\)|\[t\])? = [^:;]*(?=: the left|: both|$)")
_CRASH = re.compile(
    r"(?s)((?i:the check crashed)|was not checked(?=: [\w.]*(?:Error|Exception)))"
    r": .*?( \([^()]*line \d+\))?\.?$"
)


def values(witness: Mapping[str, Any], notation: ReportNotation) -> list[Markup]:
    return [_variable(name, value, notation) for name, value in witness.items()]


def cell(text: str, notation: ReportNotation) -> Markup:
    """One cell of a table of outcomes or of values."""
    value = text.removesuffix(" on")
    return (
        escape(text)
        if text in ("probability", "at", "elsewhere")
        else _phrase(value, notation) + text[len(value) :]
    )


def _variable(name: str, value: Any, notation: ReportNotation) -> Markup:
    if not name.isidentifier():
        return as_typed(variable_text(name, value))
    if isinstance(value, dict):
        head, _, rest = variable_text(name, value).partition(" = ")
        return Markup("{} = {}").format(notation(head), _phrase(rest, notation))
    if (latex := _array(value, notation)) is None:
        return Markup("{} = {}").format(notation(name), _phrase(value_text(value), notation))
    return formula(f"{notation.latex(Var(name))} = {latex}")


def _array(value: Any, notation: ReportNotation) -> str | None:
    if not isinstance(value, list):
        expr = None if isinstance(value, dict) else notation.read(str(value))
        return None if expr is None else notation.latex(expr)
    if len(value) > _MOST_ENTRIES:
        return None
    is_matrix = bool(value) and all(isinstance(row, list) and len(row) == len(value[0]) for row in value)
    rows = [[_array(entry, notation) for entry in row] for row in (value if is_matrix else [value])]
    if any(entry is None for row in rows for entry in row):
        return None
    if not is_matrix:
        return rf"\left({', '.join(map(str, rows[0]))}\right)"
    return r"\begin{pmatrix}" + r" \\ ".join(" & ".join(map(str, row)) for row in rows) + r"\end{pmatrix}"


def _phrase(text: str, notation: ReportNotation) -> Markup:
    """Values with words between them, as `phrases` writes them."""
    if text[:1] + text[-1:] in ("[]", "{}") and _is_one_group(text):
        inside = Markup(", ").join(_phrase(part, notation) for part in at_commas(text[1:-1]))
        return Markup("({})" if text[0] == "[" else "{{{}}}").format(inside)
    parts = _BETWEEN.split(text)
    if len(parts) > 1:
        return Markup("").join(
            escape(p) if at % 2 else _phrase(p, notation) for at, p in enumerate(parts) if p
        )
    expr = notation.read(text)
    return escape(text.replace("...", "…")) if expr is None else formula(notation.latex(expr))


def _is_one_group(text: str) -> bool:
    depth = 0
    for at, sign in enumerate(text):
        depth += (sign in "[{") - (sign in "]}")
        if not depth:
            return at == len(text) - 1
    return False


def message(text: str, notation: ReportNotation) -> Markup:
    """One whose claims and points stand between backquotes, and its LaTeX between dollar signs."""
    text = without_crash(text)
    parts = (text if "`" in text else _POINT.sub(r"`\g<0>`", text)).split("`")
    return Markup("").join(
        quoted(part, notation) if at % 2 else prose(part, strip=False) for at, part in enumerate(parts)
    )


def quoted(text: str, notation: ReportNotation) -> Markup:
    """A claim, perhaps after the kind of slip that made it, or a point."""
    kind, colon, rest = text.rpartition(": ")
    if kind == "slip":
        return escape(text)
    return escape(kind + colon) + Markup(", ").join(_equation(part, notation) for part in at_commas(rest))


def _equation(text: str, notation: ReportNotation) -> Markup:
    name, sign, value = text.partition(" = ")
    if sign and notation.read(name) and not notation.read(text):
        return Markup("{} = {}").format(notation(name), _phrase(value, notation))
    return notation(text)


def without_crash(text: str) -> str:
    """What a crash said is for whoever wrote the check, in a terminal."""
    return _CRASH.sub(lambda found: f"{found[1]}{found[2] or ''}.", text)


def evidence(claim: ClaimResult, notation: ReportNotation) -> Markup:
    """A sentence that does not repeat the point."""
    text = without_crash(claim.evidence)
    if claim.witness:
        start = re.escape(f"{variable_text(*next(iter(claim.witness.items())))[:20]}")
        text = re.sub(
            rf"\b(at|along) {start}.*?(?=: |; but|, and a proof|, wh|$)", r"\1 this point", text, count=1
        )
        text = text.replace("along this point", "along this curve")
    if not text:
        return Markup()
    text = text[0].upper() * bool(claim.latex) + text[bool(claim.latex) :] + "." * (text[-1] != ".")
    parts, position = [], 0
    for found in _SIDES.finditer(text):
        parts += [message(text[position : found.start(3)], notation), _value(found[3], notation)]
        position = found.end()
    tie = " So it is the strict inequality that fails there." * (
        "both sides are" in text and _is_strict(claim)
    )
    return Markup("").join([*parts, message(text[position:], notation), tie])


def _is_strict(claim: ClaimResult) -> bool:
    relation = ReportNotation(claim.variables).read(claim.claim)
    return getattr(relation, "op", "") in ("<", ">")


def _value(text: str, notation: ReportNotation) -> Markup:
    if text[0] == "[":
        try:
            latex = _array(json.loads(re.sub(r"[^][, ]+", r'"\g<0>"', text)), notation)
        except ValueError:
            latex = None
        return formula(latex) if latex else escape(text)
    return escape(text.replace("-", "−"))
