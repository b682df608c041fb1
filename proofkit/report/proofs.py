"""A checked proof as lines that a reader can follow."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from markupsafe import Markup

from proofkit.model.results import ClaimResult, Theorem
from proofkit.report.notation import ReportNotation
from proofkit.report.typeset import formula

MOST_LINES, MOST_TERMS = 40, 12
LONGEST_FORMULA = 1000  # characters, or about ten printed lines
_PLAIN = {
    "limit": "Read the limit off the shape of the expression.",
    "evaluate": "Evaluate both sides, exactly or with rigorous bounds.",
    "parts": "Show each part in turn.",
    "outcome": "Fix an outcome, outside a null set.",
    "entries": "Read the matrices entry by entry.",
}
_FILLED = {
    "have": ("Show first that {}.", "lemma"),
    "cases": ("Take the case {}, and then its opposite.", "on"),
    "split": ("Take each case of {}.", "fact"),
    "fix": ("Fix any {}.", "name"),
    "witness": ("Take the value {}.", "value"),
    "obtain": ("Let {} be as in {}.", "name", "fact"),
    "induction": ("Use induction on {}.", "name"),
    "unfold": ("Write out what {} means.", "relation"),
    "replace": ("Write {} for {}, which equals it.", "by", "term"),
}


def proof_lines(
    claim: ClaimResult, notation: ReportNotation, theorems: Mapping[str, Theorem]
) -> list[Markup]:
    """Goals that are evident get one line together, and lemmas are named where they are used."""
    steps = [step for step in (claim.certificate or {}).get("proof", ()) if step["rule"] != "lemma"]
    shown = [step for step in steps if step["rule"] != "evident"]
    lines = [_line(step, notation, theorems) for step in shown[:MOST_LINES]]
    if shown[MOST_LINES:]:
        lines.append(Markup("{} more steps are in the certificate.").format(len(shown) - MOST_LINES))
    if not shown and steps:
        lines.append(
            Markup("Expand and simplify both sides. The claim is then a known fact, or its sign is plain.")
        )
    elif len(shown) < len(steps):
        lines.append(
            Markup("Each goal that this leaves is, once simplified, a known fact or plain from its sign.")
        )
    return lines


def _line(step: Mapping[str, Any], notation: ReportNotation, theorems: Mapping[str, Theorem]) -> Markup:
    match step["rule"]:
        case "theorem":
            theorem = theorems.get(step["name"])
            values = Markup(", ").join(_values(step["at"], notation))
            name = step["name"].replace("_", " ")
            said = Markup("Use <i>{}</i>{}{}.").format(name, ", with " * bool(values), values)
            return said + (Markup(' <span class="soft">{}</span>').format(theorem.text) if theorem else "")
        case "instance":
            at = Markup(", ").join(map(notation, step["at"]))
            return Markup("Apply {} at {}.").format(_part(step, "fact", notation), at)
        case "positive":
            return _positive(step["terms"], notation)
        case "constants":
            values = Markup(", ").join(map(notation, step["values"]))
            return Markup("For the hidden constant, take {}.").format(values)
        case "pick":
            return Markup("Show alternative {}.").format(step["part"] + 1)
        case "cover":
            sides = Markup(", ").join(
                notation(f"{low} <= {name} <= {high}") for name, low, high in step["box"]
            )
            return Markup(
                "Suppose the goal false. Cut the box {} into {} parts; rigorous bounds exclude each."
            ).format(sides, sum(map(str.isdigit, step["parts"])))
        case rule if rule in _FILLED:
            sentence, *keys = _FILLED[rule]
            return Markup(sentence).format(*(_part(step, key, notation) for key in keys))
    return Markup("{}").format(_PLAIN.get(step["rule"], f"Use the rule “{step['rule']}”."))


def _part(step: Mapping[str, Any], key: str, notation: ReportNotation) -> Markup:
    if key == "fact" and len(step[key]) > LONGEST_FORMULA:
        return Markup("a long earlier fact (the certificate quotes it)")
    return notation(step[key])


def _values(at: Mapping[str, str], notation: ReportNotation) -> Iterator[Markup]:
    for name, text in at.items():
        *arguments, value = (part.strip() for part in str(text).split("->"))
        if value != name or arguments:
            head = f"{name}({', '.join(arguments)})" if arguments else name
            yield Markup("{}{}{}").format(
                ReportNotation([name])(head), formula(r"{}\coloneqq{}"), notation(value)
            )


def _positive(terms: list[list[str]], notation: ReportNotation) -> Markup:
    text = " + ".join("*".join(f"({factor})" for factor in term) or "1" for term in terms)
    if len(terms) > MOST_TERMS or len(text) > LONGEST_FORMULA:
        total = Markup("a sum of {} products").format(len(terms))
    else:
        total = notation(text)
    return Markup(
        "Suppose the goal false. Then {} is positive, by the signs of its factors; yet it expands to 0."
    ).format(total)
