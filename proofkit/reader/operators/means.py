"""Means, probabilities, variances, indicators and entropies."""

from __future__ import annotations

import re
from collections.abc import Sequence

from proofkit.reader.context import PhrasingContext
from proofkit.reader.operators.heads import (
    BRACKETS,
    CHANCE_SIGNS,
    MEAN_SIGNS,
    Items,
    Read,
    is_a_sum,
    needs_operand,
    reaches,
    script_of,
    word_of,
)
from proofkit.reader.symbols import sealed
from proofkit.reader.syntax.parser import Notation
from proofkit.reader.terms import Term, apply, joined, joint_entropy, negated
from proofkit.reader.usage import base_of, inside, opening, scripts_of

_LAWS = re.compile(
    r"\\(?:mu|nu|pi|rho|theta|mathcal|mathbb|mathrm)|^[pqDPQ]$"
)  # under E, these name no variable
_OTHER_CHANCES = ("Q", r"\mathbb{Q}", r"\Pi")
_INDICATORS = (r"\mathbb{1}", r"\mathbb{I}", r"\boldsymbol{I}", "I", r"\mathrm{I}", r"\chi")


def read_power_of_a_mean(phraser: PhrasingContext, items: Items, at: int) -> Read:
    """E^{1/p} is a root. The 2 of E^2 may be a power or name a law, as the π of E^π does."""
    item, text = items[at], base_of(items[at]).text
    is_chance, above = CHANCE_SIGNS.fullmatch(text), script_of(item, "^")
    is_spread = text == r"\mathbb{V}" or word_of(item).lower() in ("var", "cov")
    if not above or not (is_chance or is_spread or MEAN_SIGNS.fullmatch(text)):
        return None
    texts = [leaf.text for leaf in above.leaves()]
    is_root = texts[0] != "(" and ("/" in texts or r"\frac" in texts)
    if not (is_root or re.fullmatch(r"-\d|[2-9]|p|\\alpha|\\gamma", "".join(texts))):
        return None
    is_bracketed = opening(items[at + 1]) in BRACKETS
    if not (is_root and is_bracketed and not scripts_of(items[at + 1])):
        end = at + 2 if is_bracketed else len(items)
        return sealed(items[at:end]), end
    place = next(k for k, part in enumerate(item.parts) if part.kind == "SCRIPT" and part.text == "^")
    parts = (*item.parts[:place], *item.parts[place + 2 :])
    mean = phraser.product([item._replace(parts=parts) if parts[1:] else parts[0], items[at + 1]])
    return apply("pow", mean, phraser.value(above)), at + 2


def read_mean(phraser: PhrasingContext, items: Items, at: int) -> Read:
    item, following = items[at], items[at + 1]
    text, mark = base_of(item).text, opening(following)
    plain_letter = text == "E" and (
        mark == "[" or (mark == "(" and not phraser.usage.count("factor", "E", 2))
    )
    if not (MEAN_SIGNS.fullmatch(text) or plain_letter):
        return None
    held = inside(base_of(following)) if mark in BRACKETS else None
    body, given = _conditioned(held)
    later = items[at + 2] if at + 2 < len(items) else None
    goes_on = later is not None and (
        opening(later) == mark == "["
        or (mark == "(" and later.kind != "TIMES" and not reaches(later) and is_a_sum(held))
        or opening(later) == mark == "("
    )
    unclear = goes_on or (scripts_of(following) and (mark == "(" or is_a_sum(held)))
    if held and (given or not (unclear and phraser.choose("how far a mean reaches"))):
        mean = _averaged(item, given, phraser.value(body))
        return phraser.decorate(mean, scripts_of(following), following), at + 2
    end = next((k for k in range(at + 2, len(items)) if _starts_another_mean(items, k)), len(items))
    end -= items[end - 1].kind == "TIMES"
    mean = _averaged(item, [], phraser.product(items[at + 1 : end]))
    phraser.reaching.append((item, set(mean.name.split())))
    return mean, end


def _starts_another_mean(items: Items, at: int) -> bool:
    return (
        bool(MEAN_SIGNS.fullmatch(base_of(items[at]).text))
        and not any(map(reaches, items[at - 1 : at]))
        and not any(needs_operand(item) for item in items[:at])
    )


def _conditioned(held: Notation | None) -> tuple[Notation | None, list[Notation]]:
    parts = list(held.parts) if held and held.kind == "items" else []
    bar = next((at for at, part in enumerate(parts) if part.text in (r"\mid", r"\|")), 0)
    if held is None or not bar:
        return held, []
    return (parts[0] if bar == 1 else held._replace(parts=tuple(parts[:bar]))), parts[bar:]


def _averaged(operator: Notation, given: Sequence[Notation], body: Term, law: str = "") -> Term:
    """Means and probabilities with the same accent, scripts and condition are taken under one law."""
    accent = re.match(r"\\(?:hat|tilde|bar)|", base_of(operator).text)
    scripts = operator.parts[1:] if operator.kind == "scripted" else ()
    named_law = Notation("MARK", rf"\mathrm{{law}}{accent[0] if accent else ''}{law}")
    below = script_of(operator, "_")
    leaves = list(below.leaves()) if below else []
    drawn = next((at for at, leaf in enumerate(leaves) if leaf.text in (r"\sim", r"\in")), None)
    named = [leaf.text for leaf in leaves[:drawn] if leaf.kind == "LETTER"]
    indices = named[1:] if drawn is not None else named
    random = [letter for letter in named if not (letter in indices and letter in "ijklmnst")]
    conditional = bool(given) or (bool(named) and drawn is None and not random)
    is_drawn = drawn is not None or any(not _LAWS.search(letter) for letter in random)
    form = "conditional" if conditional else "drawn" * is_drawn
    return Term("mean", (body, sealed([named_law, *scripts, *given])), " ".join(random) * is_drawn, form)


def read_chance(phraser: PhrasingContext, items: Items, at: int) -> Read:
    item, following = items[at], items[at + 1]
    text, held = base_of(item).text, inside(base_of(following)) if opening(following) in BRACKETS else None
    event, given = _conditioned(held)
    is_event = event is not None and any(leaf.kind == "RELATION" for leaf in event.leaves())
    is_usual = CHANCE_SIGNS.fullmatch(text) or (is_event and text in ("P", r"\mathrm{P}", r"\boldsymbol{P}"))
    # A density is also written with an equation, and a projection with a set.
    is_compared = event is not None and any(
        part.text in ("<", ">", r"\le", r"\ge", r"\in")
        for each in (event, *(event.parts if event.kind == "items" else ()))
        for part in each.parts
    )
    is_other = is_compared and text in _OTHER_CHANCES and opening(following) != r"\{"
    if not (event and (is_usual or is_other)):
        return None
    chance = _averaged(item, given, apply("indicator", phraser.event(event)), law="" if is_usual else text)
    return phraser.decorate(chance, scripts_of(following), following), at + 2


def read_spread(phraser: PhrasingContext, items: Items, at: int) -> Read:
    item, following = items[at], items[at + 1]
    word = "var" if base_of(item).text == r"\mathbb{V}" else word_of(item).lower()
    if word not in ("var", "cov") or opening(following) not in BRACKETS:
        return None
    held, given = _conditioned(inside(base_of(following)))
    form, args = phraser.arguments(held)
    word = "var" if form == "(#)" else word
    if form != ("(#)" if word == "var" else "(#,#)"):
        return sealed(items[at : at + 2]), at + 2
    centred = [joined("add", (arg, negated(_averaged(item, given, arg)))) for arg in args]
    body = Term("spread", tuple(centred) if word == "cov" else (centred[0], centred[0]))
    return phraser.decorate(_averaged(item, given, body), scripts_of(following), following), at + 2


def read_indicator(phraser: PhrasingContext, items: Items, at: int) -> Read:
    item, following = items[at], items[at + 1]
    held = inside(base_of(following)) if opening(following) in BRACKETS else None
    text = base_of(item).text
    is_event = held is not None and (
        text == r"\mathbb{1}" or any(x.kind == "RELATION" for x in held.leaves())
    )
    if text not in _INDICATORS or scripts_of(item) or not is_event or is_a_sum(held):
        return None
    return phraser.decorate(apply("indicator", phraser.event(held)), scripts_of(following), following), at + 2


def read_lone_indicator(phraser: PhrasingContext, item: Notation, at: int) -> Read:
    below = script_of(item, "_")
    is_event = below is not None and any(leaf.kind == "RELATION" for leaf in below.leaves())
    if base_of(item).text in _INDICATORS and is_event and len(scripts_of(item)) == 1:
        return apply("indicator", phraser.event(below)), at + 1
    return None


def read_bare_one(phraser: PhrasingContext, items: Items, at: int) -> Read:
    """An indicator that is typed as a plain 1, with a relation below it or in brackets after it."""
    item, after = items[at], items[at + 1 : at + 2]
    one = Notation("LETTER", r"\mathbb{1}")
    if item.kind == "scripted":
        return read_lone_indicator(phraser, item._replace(parts=(one, *item.parts[1:])), at)
    held = inside(base_of(after[0])) if after and opening(after[0]) in BRACKETS else None
    return (
        read_indicator(phraser, [*items[:at], one, *after], at) if held and held.kind == "relation" else None
    )


def read_entropy(phraser: PhrasingContext, items: Items, at: int) -> Read:
    """Conditional entropy and mutual information, written out in joint entropies."""
    item, following = items[at], items[at + 1]
    letter = re.sub(r"\\math\w+|[{}]", "", item.text)
    held = inside(base_of(following)) if opening(following) in ("(", "[") else None
    if letter not in ("H", "I") or not held or not phraser.usage.conventions.has_entropy:
        return None
    blocks: list[list[Notation]] = [[]]
    signs = ""
    for part in held.parts if held.kind == "items" else [held]:
        if part.kind != "COMMA":
            blocks[-1] += part.parts if part.kind == "row" else [part]
        elif part.text != ",":
            blocks.append([])
            signs += "|" if part.text == r"\mid" else ";"
    is_variable = (  # P and Q are laws, and H(P, Q) is a cross-entropy
        re.fullmatch(r"(?:\\\w+\{)*[A-OR-Z]\}*", base_of(part).text) for block in blocks for part in block
    )
    if signs not in {"H": ("", "|"), "I": (";", ";|")}[letter] or not all(is_variable):
        return None
    values = [[phraser.value(part) for part in block] for block in blocks]
    given = values.pop() if "|" in signs else []

    def joint(*variables: Term) -> Term:
        return joint_entropy([*variables, *given])

    terms = [joint(*block) for block in values]
    if letter == "I":
        terms.append(negated(joint(*values[0], *values[1])))
    return phraser.decorate(
        joined("add", [*terms, *([negated(joint())] if given else [])]), scripts_of(following), following
    ), at + 2
