"""The operators that all papers share: functions, sums, suprema, integrals, means and derivatives."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence, Set

from proofkit.reader import ranges, symbols
from proofkit.reader.context import PhrasingContext
from proofkit.reader.shapes import OF_MATRICES
from proofkit.reader.symbols import mark_of, sealed
from proofkit.reader.syntax.parser import Notation
from proofkit.reader.terms import (
    NOT_NEGATIVE,
    SEALED,
    TWO,
    Term,
    apply,
    bind,
    call,
    joined,
    joint_entropy,
    negated,
    number,
    stems,
    symbol,
    walk,
)
from proofkit.reader.usage import base_of, inside, is_argument_list, letter_of, opening, scripts_of

Items = Sequence[Notation]
Read = tuple[Term, int] | None  # the term, and the position after it

_FUNCTIONS = {
    **{name: name for name in ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "erf", "sign", "det")},
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan")},
    **dict.fromkeys(("log", "ln", "lg"), "log"),
    **dict.fromkeys(("tr", "Tr", "trace", "Trace"), "trace"),
    "sgn": "sign",
}
_SPECTRAL = {
    (r"\lambda", "max"): "lmax",
    (r"\lambda", "min"): "lmin",
    (r"\sigma", "max"): "smax",
    (r"\sigma", "min"): "smin",
}
_EXTREMES = {"sup": "sup", "max": "sup", "inf": "inf", "min": "inf"}
_OPAQUE = [
    "arg",
    "arginf",
    "argsup",
    "lim",
    "limsup",
    "liminf",
    "argmax",
    "argmin",
    "bigcup",
    "bigcap",
    "bigoplus",
    "bigotimes",
    "bigwedge",
    "bigvee",
    "iint",
    "oint",
]
_ORDERS = re.compile(
    r"(?:\\(?:tilde|hat|bar)\{)?"
    r"(?:\\(?:math[a-z]+|boldsymbol)\{(?:[Oo]|poly|polylog|negl)\}|[Oo]|\\Omega|\\Theta)\}?"
)
_SPELT_AS_LETTERS = {r"\Sigma": "sum", r"\Pi": "prod"}
_MEANS = re.compile(r"(?:\\(?:hat|tilde|bar)\{)?(?:\\(?:mathbb|mathrm|boldsymbol)\{E\}|\\mathrm\{Exp?\})\}?")
_CHANCES = re.compile(r"(?:\\(?:hat|tilde|bar)\{)?(?:\\Pr|\\mathrm\{(?:Prob|pr)\}|\\mathbb\{P\})\}?")
_LAWS = re.compile(
    r"\\(?:mu|nu|pi|rho|theta|mathcal|mathbb|mathrm)|^[pqDPQ]$"
)  # under E, these name no variable
_INDICATORS = (r"\mathbb{1}", r"\mathbb{I}", r"\boldsymbol{I}", "I", r"\mathrm{I}", r"\chi")
_DIFFERENTIALS = ("d", r"\mathrm{d}", r"\partial")
_BRACKETS = ("(", "[", r"\{")


def _word(item: Notation) -> str:
    base = base_of(item)
    if base.text in _SPELT_AS_LETTERS and (below := _script(item, "_")) and below.kind == "relation":
        return _SPELT_AS_LETTERS[base.text]
    return re.sub(r"\\mathrm|[\\{}]", "", base.text) if base.kind == "WORD" else ""


def _script(item: Notation, sign: str) -> Notation | None:
    return next((top for mark, top in scripts_of(item) if mark == sign), None)


def reaches(item: Notation) -> bool:
    """Whether it is an operator that takes what follows it."""
    text = base_of(item).text
    return needs_operand(item) or bool(_MEANS.fullmatch(text) or _CHANCES.fullmatch(text))


def needs_operand(item: Notation) -> bool:
    return _word(item) in (*_FUNCTIONS, *_EXTREMES, *_OPAQUE, "sum", "prod", "int")


def is_logarithm(item: Notation) -> bool:
    return _FUNCTIONS.get(_word(item)) == "log"


def read(phraser: PhrasingContext, items: Items, at: int) -> Read:
    """None if the letter or word here is no operator."""
    item, word = items[at], _word(items[at])
    if word.lower() in ("const", "constant", "cst") and not scripts_of(item):
        return phraser.fresh(item.text).with_args([number(1)]), at + 1
    if at + 1 == len(items) or items[at + 1].kind == "TIMES":
        if base_of(item).text == r"\nabla" and at + 1 < len(items):  # a divergence or a curl
            return sealed(items[at:]), len(items)
        return _lone_indicator(phraser, item, at)
    if word in _FUNCTIONS:
        return _function(phraser, items, at, _FUNCTIONS[word])
    if word in _OPAQUE:
        return _limit(phraser, items, at) or (_sealed_with_its_reach(phraser, items, at), len(items))
    if word in ("sum", "prod") or (word in _EXTREMES and _script(item, "_")):
        return _binder(phraser, items, at, {"sum": "sum", "prod": "product", **_EXTREMES}[word])
    rules: tuple[Callable[[PhrasingContext, Items, int], Read], ...] = (
        (_largest,) if word in _EXTREMES
        else (_integral,) if word == "int"
        else (
            _power_of_a_mean, _mean, _chance, _spread, _indicator, _order, _gradient, _differential,
            _spectral, _entropy,
        )
    )  # fmt: skip
    return next(filter(None, (rule(phraser, items, at) for rule in rules)), None) or _lone_indicator(
        phraser, item, at
    )


def _sealed_with_its_reach(phraser: PhrasingContext, items: Items, at: int) -> Term:
    below = _script(items[at], "_")
    phraser.reaching.append((items[at], {leaf.text for leaf in list(below.leaves())[:1]} if below else set()))
    return sealed(items[at:])


def _function(phraser: PhrasingContext, items: Items, at: int, name: str) -> Read:
    item, following = items[at], items[at + 1]
    above, below = _script(item, "^"), _script(item, "_")
    if (below and name != "log") or (
        above and (mark_of(above) or symbols.is_upper_index(above) or (above.kind == "row" and name != "log"))
    ):
        return sealed(items[at:]), len(items)
    after: Notation | None = None
    if opening(following) in _BRACKETS:
        has_power = bool(scripts_of(following))
        goes_on = (
            name in ("trace", "det")
            and at + 2 < len(items)
            and items[at + 2].kind != "TIMES"
            and not reaches(items[at + 2])
        )
        # As in log (1 + x)(1 + y).
        goes_on |= name == "log" and [
            _is_a_sum(inside(x)) for x in items[at + 1 : at + 3] if x.kind == "bracket" and opening(x) == "("
        ] == [True, True]
        if (has_power and phraser.choose(f"what the power after {name} falls on")) or (
            goes_on and phraser.choose(f"how far {name} reaches")
        ):
            end = phraser.run_end(items, at + 2) if goes_on else at + 2
            argument = phraser.product(items[at + 1 : end])
        else:
            argument, end, after = phraser.value(inside(base_of(following))), at + 2, following
    else:
        argument, end = _bare_argument(phraser, items, at + 1, name)
    if name == "exp" and any(map(phraser.usage.is_complex, items[at + 1 : end])):
        return sealed(items[at:end]), end
    # The cos of cos(x, y) is some function of the author's.
    is_of_several = argument.name == r"\mathrm{tuple}" and name not in OF_MATRICES
    term = (
        symbol(rf"\mathrm{{{name}}}", argument.form, *argument.args)
        if is_of_several
        else call(name, argument)
    )
    if name == "log" and (base := _log_base(phraser, item)):
        term = apply("div", term, call("log", base))
    term = apply("pow", term, phraser.value(above)) if above else term
    return (phraser.decorate(term, scripts_of(after), after) if after else term), end


def _bare_argument(phraser: PhrasingContext, items: Items, at: int, name: str) -> tuple[Term, int]:
    r"""`\log xy` and `\log x/y` have two readings each."""
    if items[at].kind == "SIGN":
        return phraser.product(items[at:]), len(items)
    argument, end = phraser.unit(items, at)
    wide = phraser.run_end(items, end)
    if wide + 1 < len(items) and items[wide].text == "/":
        wide = phraser.run_end(items, wide + 1)
    whole = items[at].kind == "NUMBER" and wide == end + 1 and items[end].kind == "LETTER"
    if wide > end and (whole or name in ("trace", "det") or phraser.choose(f"how far {name} reaches")):
        return phraser.product(items[at:wide]), wide
    return argument, end


def _log_base(phraser: PhrasingContext, item: Notation) -> Term | None:
    if below := _script(item, "_"):
        return None if below.text in ("e", r"\mathrm{e}") else phraser.value(below)
    bases = {"ln": ("e",), "lg": ("2", "10")}.get(_word(item), phraser.usage.conventions.log_bases)
    # A formula that also holds exp shows which logarithm it means.
    if "e" in bases and phraser.usage.count("seen", r"\exp", 1) + phraser.usage.count("seen", "e", 1):
        return None
    base = bases[phraser.choose("the base of the logarithm", len(bases))]
    return None if base == "e" else number(base)


def _largest(phraser: PhrasingContext, items: Items, at: int) -> Read:
    following = items[at + 1]
    form, args = (
        phraser.arguments(inside(base_of(following))) if opening(following) in _BRACKETS else ("", [])
    )
    if not re.fullmatch(r"\(#(?:,#)+\)", form) or symbol(r"\dots") in args:
        end = at + 2 if form else len(items)
        return sealed(items[at:end]), end
    term = call("Max" if _EXTREMES[_word(items[at])] == "sup" else "Min", *args)
    return phraser.decorate(term, scripts_of(following), following), at + 2


def _binder(phraser: PhrasingContext, items: Items, at: int, op: str) -> Read:
    item, end = items[at], len(items)
    below = _script(item, "_") or _only_index(items[at + 1 :])
    found = ranges.read(phraser, below, _script(item, "^"))
    if not found:
        return _sealed_with_its_reach(phraser, items, at), end
    letters = {each.variable.name for each in found}
    if op == "product":
        end = _end_of_product(phraser, items, at, letters)
    phraser.reaching.append((item, letters))
    body = phraser.product(items[at + 1 : end])
    for each in reversed(found):
        body = each.around(op, body)
    return body, end


def _only_index(items: Items) -> Notation | None:
    """A bare sum runs over the one letter that its terms have as an index."""
    leaves = [leaf for item in items for leaf in item.leaves()]
    indices = {
        leaf
        for sign, leaf in zip(leaves, leaves[2:], strict=False)
        if sign.text == "_" and leaf.kind == "LETTER"
    }
    return indices.pop() if len(indices) == 1 and next(iter(indices)).text in ranges.INDEX_LETTERS else None


def _end_of_product(phraser: PhrasingContext, items: Items, at: int, letters: set[str]) -> int:
    """Unlike a sum, a product changes if a last factor is moved out of it."""
    mention = [k for k in range(at + 1, len(items)) if letters & _letters(phraser, items[k])]
    again = next((k for k in range(at + 2, len(items)) if _word(items[k]) in ("prod", "sum")), len(items))
    end = min(mention[-1] + 1 if mention else len(items), again)
    end -= items[end - 1].kind == "TIMES"
    return end if end == len(items) or not phraser.choose("how far a product reaches") else len(items)


def _letters(phraser: PhrasingContext, item: Notation) -> Set[str]:
    return stems(phraser.value(item)) if opening(item) else {leaf.text for leaf in item.leaves()}


def _limit(phraser: PhrasingContext, items: Items, at: int) -> Read:
    below = _script(items[at], "_")
    if _word(items[at]) != "lim" or not below or [part.text for part in below.parts[1::2]] != [r"\to"]:
        return None
    variable, point, body = (*map(phraser.value, below.parts[::2]), phraser.product(items[at + 1 :]))
    if (
        not variable.is_plain
        or any(part.op == "symbol" and part.form for part in walk(body, point))
        or stems(body) != {variable.name}
    ):
        return None
    phraser.reaching.append((items[at], {variable.name}))
    return Term("limit", (bind(body, variable, variable.name), point), variable.name), len(items)


def _integral(phraser: PhrasingContext, items: Items, at: int) -> Read:
    """Over a set, or against a measure, an integral is a mean with an unknown weight that is not negative."""
    item = items[at]
    if spelt := _with_its_measure_last(items, at):
        found = _integral(phraser, spelt, at)
        return found and (found[0], len(items))
    marks = [k for k in range(at + 1, len(items) - 1) if items[k].text in _DIFFERENTIALS[:2]]
    nested = sum(_word(other) == "int" for other in items[at + 1 :])
    if len(marks) <= nested or (marks[nested] == at + 1 and marks[nested] + 2 < len(items)):
        return sealed(items[at:]), len(items)
    mark = marks[nested] if nested else marks[-1]
    end = mark + 2 + (mark + 2 < len(items) and opening(items[mark + 2]) == "(")
    inner = items[at + 1 : mark - (items[mark - 1].kind == "TIMES")]
    body = phraser.product(inner) if inner else number(1)
    below, above = _script(item, "_"), _script(item, "^")
    variable = phraser.value(items[mark + 1]) if end == mark + 2 else None
    is_a_measure = variable is not None and re.fullmatch(r"[BFGPQW]|\\[mn]u", variable.name)
    if below and above and variable and variable.is_plain and len(variable.name) < 8 and not is_a_measure:
        ends = phraser.value(below), phraser.value(above)
        return Term("integral", (bind(body, variable, variable.name), *ends), variable.name), end
    law = sealed([item, *items[mark + 1 : end]])
    letters = " ".join(leaf.text for leaf in items[end - 1].leaves() if leaf.kind == "LETTER")
    against = items[mark + 1]  # a Brownian motion, or a difference of measures
    is_signed = letter_of(against) in ("W_", "B_", "M_") or bool(
        opening(against) and _is_a_sum(inside(base_of(against)))
    )
    span = "" if above or is_signed else NOT_NEGATIVE
    weight = symbol(r"\mathrm{weight} " + law.name, SEALED, *law.args, span=span)
    return Term("mean", (Term("mul", (weight, body)), law), letters, "integral"), end


def _with_its_measure_last(items: Items, at: int) -> Items | None:
    """`∫ g μ(dx)` as `∫ g dμ(x)`, if it is one integral and ends the product."""
    held = inside(items[-1]) if items[-1].kind == "bracket" and opening(items[-1]) == "(" else None
    if not (held and held.kind == "row" and len(held.parts) == 2 and at + 2 < len(items)):
        return None
    mark, variable = held.parts
    is_single = not any(_word(x) == "int" or x.text in _DIFFERENTIALS for x in items[at + 1 :])
    is_a_measure = re.fullmatch(r"\\(?:mu|nu|pi|rho|lambda)|[PQ]|\\mathbb\{[PQ]\}", base_of(items[-2]).text)
    if not (is_single and is_a_measure and mark.text in _DIFFERENTIALS[:2] and variable.kind == "LETTER"):
        return None
    point = items[-1]._replace(parts=(items[-1].parts[0], variable, items[-1].parts[-1]))
    return [*items[:-2], mark, items[-2], point]


def _power_of_a_mean(phraser: PhrasingContext, items: Items, at: int) -> Read:
    """E^{1/p} is a root. The 2 of E^2 may be a power or name a law, as the π of E^π does."""
    item, text = items[at], base_of(items[at]).text
    is_chance, above = _CHANCES.fullmatch(text), _script(item, "^")
    is_spread = text == r"\mathbb{V}" or _word(item).lower() in ("var", "cov")
    if not above or not (is_chance or is_spread or _MEANS.fullmatch(text)):
        return None
    texts = [leaf.text for leaf in above.leaves()]
    is_root = texts[0] != "(" and ("/" in texts or r"\frac" in texts)
    if not (is_root or re.fullmatch(r"-\d|[2-9]|p|\\alpha|\\gamma", "".join(texts))):
        return None
    is_bracketed = opening(items[at + 1]) in _BRACKETS
    if not (is_root and is_bracketed and not scripts_of(items[at + 1])):
        end = at + 2 if is_bracketed else len(items)
        return sealed(items[at:end]), end
    place = next(k for k, part in enumerate(item.parts) if part.kind == "SCRIPT" and part.text == "^")
    parts = (*item.parts[:place], *item.parts[place + 2 :])
    mean = phraser.product([item._replace(parts=parts) if parts[1:] else parts[0], items[at + 1]])
    return apply("pow", mean, phraser.value(above)), at + 2


def _mean(phraser: PhrasingContext, items: Items, at: int) -> Read:
    item, following = items[at], items[at + 1]
    text, mark = base_of(item).text, opening(following)
    plain_letter = text == "E" and (
        mark == "[" or (mark == "(" and not phraser.usage.count("factor", "E", 2))
    )
    if not (_MEANS.fullmatch(text) or plain_letter):
        return None
    held = inside(base_of(following)) if mark in _BRACKETS else None
    body, given = _conditioned(held)
    later = items[at + 2] if at + 2 < len(items) else None
    goes_on = later is not None and (
        opening(later) == mark == "["
        or (mark == "(" and later.kind != "TIMES" and not reaches(later) and _is_a_sum(held))
        or opening(later) == mark == "("
    )
    unclear = goes_on or (scripts_of(following) and (mark == "(" or _is_a_sum(held)))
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
        bool(_MEANS.fullmatch(base_of(items[at]).text))
        and not any(map(reaches, items[at - 1 : at]))
        and not any(needs_operand(item) for item in items[:at])
    )


def _is_a_sum(node: Notation | None) -> bool:
    return node is not None and node.kind == "row" and any(part.kind == "SIGN" for part in node.parts[1:])


def _conditioned(held: Notation | None) -> tuple[Notation | None, list[Notation]]:
    parts = list(held.parts) if held and held.kind == "items" else []
    bar = next((at for at, part in enumerate(parts) if part.text in (r"\mid", r"\|")), 0)
    if held is None or not bar:
        return held, []
    return (parts[0] if bar == 1 else held._replace(parts=tuple(parts[:bar]))), parts[bar:]


def _averaged(operator: Notation, given: Sequence[Notation], body: Term) -> Term:
    """Means and probabilities with the same accent, scripts and condition are taken under one law."""
    accent = re.match(r"\\(?:hat|tilde|bar)|", base_of(operator).text)
    scripts = operator.parts[1:] if operator.kind == "scripted" else ()
    law = sealed([Notation("MARK", rf"\mathrm{{law}}{accent[0] if accent else ''}"), *scripts, *given])
    below = _script(operator, "_")
    leaves = list(below.leaves()) if below else []
    drawn = next((at for at, leaf in enumerate(leaves) if leaf.text in (r"\sim", r"\in")), None)
    named = [leaf.text for leaf in leaves[:drawn] if leaf.kind == "LETTER"]
    indices = named[1:] if drawn is not None else named
    random = [letter for letter in named if not (letter in indices and letter in "ijklmnst")]
    conditional = bool(given) or (bool(named) and drawn is None and not random)
    is_drawn = drawn is not None or any(not _LAWS.search(letter) for letter in random)
    form = "conditional" if conditional else "drawn" * is_drawn
    return Term("mean", (body, law), " ".join(random) * is_drawn, form)


def _chance(phraser: PhrasingContext, items: Items, at: int) -> Read:
    item, following = items[at], items[at + 1]
    text, held = base_of(item).text, inside(base_of(following)) if opening(following) in _BRACKETS else None
    event, given = _conditioned(held)
    is_event = event is not None and any(leaf.kind == "RELATION" for leaf in event.leaves())
    if not (
        event and (_CHANCES.fullmatch(text) or (is_event and text in ("P", r"\mathrm{P}", r"\boldsymbol{P}")))
    ):
        return None
    chance = _averaged(item, given, apply("indicator", phraser.event(event)))
    return phraser.decorate(chance, scripts_of(following), following), at + 2


def _spread(phraser: PhrasingContext, items: Items, at: int) -> Read:
    item, following = items[at], items[at + 1]
    word = "var" if base_of(item).text == r"\mathbb{V}" else _word(item).lower()
    if word not in ("var", "cov") or opening(following) not in _BRACKETS:
        return None
    held, given = _conditioned(inside(base_of(following)))
    form, args = phraser.arguments(held)
    word = "var" if form == "(#)" else word
    if form != ("(#)" if word == "var" else "(#,#)"):
        return sealed(items[at : at + 2]), at + 2
    centred = [joined("add", (arg, negated(_averaged(item, given, arg)))) for arg in args]
    body = Term("spread", tuple(centred) if word == "cov" else (centred[0], centred[0]))
    return phraser.decorate(_averaged(item, given, body), scripts_of(following), following), at + 2


def _indicator(phraser: PhrasingContext, items: Items, at: int) -> Read:
    item, following = items[at], items[at + 1]
    held = inside(base_of(following)) if opening(following) in _BRACKETS else None
    text = base_of(item).text
    is_event = held is not None and (
        text == r"\mathbb{1}" or any(x.kind == "RELATION" for x in held.leaves())
    )
    if text not in _INDICATORS or scripts_of(item) or not is_event or _is_a_sum(held):
        return None
    return phraser.decorate(apply("indicator", phraser.event(held)), scripts_of(following), following), at + 2


def _lone_indicator(phraser: PhrasingContext, item: Notation, at: int) -> Read:
    below = _script(item, "_")
    is_event = below is not None and any(leaf.kind == "RELATION" for leaf in below.leaves())
    if base_of(item).text in _INDICATORS and is_event and len(scripts_of(item)) == 1:
        return apply("indicator", phraser.event(below)), at + 1
    return None


def _order(phraser: PhrasingContext, items: Items, at: int) -> Read:
    item, following = items[at], items[at + 1]
    held = inside(base_of(following)) if opening(following) in _BRACKETS else None
    text = base_of(item).text
    has_other_uses = (
        text in (r"\Omega", r"\Theta")
        and phraser.usage.count("seen", text, 2) > 2 * phraser.usage.count("called", text, 2) + 2
    )
    is_called_again = any(opening(x) == "(" and is_argument_list(x) for x in items[at + 2 : at + 3])
    has_other_uses |= is_called_again or bool(held and r"\boldsymbol" in base_of(held).text)
    is_order = _ORDERS.fullmatch(text) or (item.text == r"\omega" and held and held.text == "1")
    if not (is_order and held and (held.kind != "items" or "poly" in text)) or has_other_uses:
        return None
    fresh = phraser.fresh(text if not scripts_of(item) else rf"{text}_p")
    return phraser.decorate(fresh.with_args([phraser.value(held)]), scripts_of(following), following), at + 2


def _gradient(phraser: PhrasingContext, items: Items, at: int) -> Read:
    item, following = items[at], items[at + 1]
    if not base_of(item).text.rstrip("}").endswith(r"\nabla") or following.kind == "SIGN":
        return None
    above, below = _script(item, "^"), _script(item, "_")
    order = "".join(leaf.text for leaf in above.leaves()) if above else ""
    if (
        base_of(item).text == r"\nabla"
        and base_of(following).kind == "LETTER"
        and not reaches(following)
        and base_of(following).text != r"\nabla"
    ):
        which = "".join(leaf.text for leaf in below.leaves()) if below else ""
        prefix = r"\nabla" + f"_{{{which}}}" * bool(which) + f"^{{{order}}}" * bool(order) + " "
        if not (below and any(leaf.text in "ijkl" for leaf in below.leaves())):
            return symbols.read(phraser, items, at + 1, prefix)
    end = phraser.unit(items, at + 1)[1]
    return sealed(items[at:end]), end


def _differential(phraser: PhrasingContext, items: Items, at: int) -> Read:
    text, usage = base_of(items[at]).text, phraser.usage
    is_increment = items[at].text == r"\Delta" and usage.count("factor", text) == usage.count("seen", text)
    is_bare = not _script(items[at], "_")
    is_increment |= text in (r"\Delta", "D") and is_bare and _is_a_value_of_a_function(items[at + 1 : at + 3])
    if not (text in _DIFFERENTIALS[1:] or (text == "d" and phraser.has_differentials) or is_increment):
        return None
    if items[at + 1].kind == "SIGN" or (
        is_increment and base_of(items[at + 1]).kind not in ("LETTER", "WORD")
    ):
        return None
    end = phraser.unit(items, at + 1)[1]
    return sealed(items[at:end]), end


def _is_a_value_of_a_function(items: Items) -> bool:
    is_bracketed = len(items) == 2 and opening(items[1]) == "(" and is_argument_list(items[1])
    return is_bracketed and base_of(items[0]).kind == "LETTER"


def derivative(phraser: PhrasingContext, items: Items, at: int) -> Read:
    """A fraction of differentials. With nothing after its upper d, it acts on what follows."""
    sides = [inside(part) for part in base_of(items[at]).parts[1:]]
    rows = [side.parts if side and side.kind == "row" else [side] if side else [] for side in sides]
    is_variation = all(len(row) == 2 and row[0].text == r"\delta" for row in rows)
    if (
        not (is_variation or all(row and base_of(row[0]).text in _DIFFERENTIALS for row in rows))
        or len(rows[1]) < 2
    ):
        return None
    if any(part.kind == "SIGN" for row in rows for part in row):
        return None
    takes_a_point = at + 1 < len(items) and opening(items[at + 1]) == "("
    end = len(items) if len(rows[0]) == 1 else at + 1 + takes_a_point
    return sealed(items[at:end]), end


def _spectral(phraser: PhrasingContext, items: Items, at: int) -> Read:
    item, following = items[at], items[at + 1]
    below, above = _script(item, "_"), _script(item, "^")
    name = _SPECTRAL.get((base_of(item).text, _word(below) if below else ""))
    held = inside(base_of(following)) if opening(following) == "(" else None
    if not (name and held) or held.kind == "items" or (above and above.text != "2"):
        return None
    if not any(leaf.kind == "LETTER" and re.search(r"[A-Z]|nabla", leaf.text) for leaf in held.leaves()):
        return None
    term = call(name, phraser.value(held))
    return phraser.decorate(
        apply("pow", term, TWO) if above else term, scripts_of(following), following
    ), at + 2


def _entropy(phraser: PhrasingContext, items: Items, at: int) -> Read:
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
