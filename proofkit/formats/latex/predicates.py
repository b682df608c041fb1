"""Whether a condition holds. None is the answer wherever only TeX could tell."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Sequence

from proofkit.formats.latex import forks
from proofkit.formats.latex.expander import Expander
from proofkit.formats.latex.macros import NO_VALUE, TRUE, Macro
from proofkit.formats.latex.modes import in_formula
from proofkit.formats.latex.tokens import Stream, Token, commands, is_command, is_standard, spell

Test = Callable[[Expander], bool | None]

BRANCH_ENDS = commands("else or fi")
_CONSTANT = {r"\iftrue": True, r"\iffalse": False}
_COMPARE = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
# Authors compare an argument with these to see whether it is empty.
_SENTINELS = frozenset((r"\relax", "\\\\", r"\par", r"\@nil", r"\end"))
# These go on with the digits of a number that they follow.
_PRINTS_DIGITS = re.compile(r"\\(?:the|number|arabic|fork )")
_LENGTH = re.compile(r"\\(?:\w*(?:width|height|size|skip)|[pz]@)")


def holds(expander: Expander, name: str) -> bool | None:
    r"""Reads the test of a condition that ends in \fi."""
    return _TESTS[name](expander) if name in _TESTS else _CONSTANT.get(name)


def number(expander: Expander) -> int | None:
    """Reads a number or a length. Its value is known only if it is written out as a whole number."""
    text, tokens = "", _Unexpandable(expander)
    while token := tokens.next():
        if (token.text in "+-" and not text.strip("+-")) or token.text in "0123456789.":
            text += token.text
        elif not text.strip("+-") and token.text not in (" ", *_COMPARE, *BRANCH_ENDS):
            _skip_quantity(expander.stream, token)
            return None
        elif token.text != " ":
            expander.stream.push([token])
            text += "?" if _PRINTS_DIGITS.match(token.text) else ""
            break
        elif text.strip("+-"):
            break
    whole = re.fullmatch(r"([+-]*)(\d{1,10})", text)
    return (-1) ** whole[1].count("-") * int(whole[2]) if whole else None


def switch(expander: Expander, name: str) -> bool | None:
    return (
        holds(expander, r"\ifmmode") if name == "mmode" else _CONSTANT.get(expander.built_in(rf"\if{name}"))
    )


def is_defined(expander: Expander, name: str, or_relax: bool = True) -> bool | None:
    """What the paper does not define may come from an installed package, or from the command line."""
    if name in (r"\undefined", r"\@undefined"):
        return False
    meaning = expander.meanings.get(name)
    if isinstance(meaning, Macro):
        return None if meaning.in_doubt else True
    if meaning is None:
        return True if name[1:] in expander.theorems else None
    if meaning == r"\relax":
        return or_relax
    return False if meaning.endswith("undefined") else True if meaning.startswith(r"\if") else None


def negation(value: bool | None) -> bool | None:
    return None if value is None else not value


class _Unexpandable:
    r"""Reads on through macros, but not through the \else or \fi of the condition that is being tested."""

    def __init__(self, expander: Expander) -> None:
        self._expander, self._depth = expander, expander.conditions_open

    def next(self) -> Token | None:
        expander = self._expander
        while (token := expander.stream.single()) and is_command(token.text):
            ours = expander.built_in(token.text) in BRANCH_ENDS and expander.conditions_open <= self._depth
            if ours or not expander.expand(token):
                break
        return token


def _skip_quantity(stream: Stream, first: Token) -> None:
    r"""Passes the rest of a register, of \value{name}, or of \numexpr … \relax."""
    if first.text in (r"\numexpr", r"\dimexpr"):
        for token in stream:
            if token.text in (*_COMPARE, *BRANCH_ENDS):
                stream.push([token])
            if token.text in (*_COMPARE, *BRANCH_ENDS, r"\relax"):
                break
    elif first.text in (r"\value", r"\arabic", r"\the", r"\number", r"\wd", r"\ht", r"\dp", "`"):
        stream.argument()


def _skip_unit(stream: Stream) -> None:
    r"""The `pt` of 2pt, or the register of 0.5\textwidth."""
    ahead = list(filter(None, (stream.single(), stream.single())))
    if not re.fullmatch("pt|em|ex|cm|mm|in|bp|sp", spell(ahead)):
        stream.push(ahead[1:] if ahead and _LENGTH.fullmatch(ahead[0].text) else ahead)


def _comparison(expander: Expander, lengths: bool = False) -> bool | None:
    stream, left = expander.stream, number(expander)
    sign = stream.visible()
    while sign and sign.text not in _COMPARE:
        if sign.text in BRANCH_ENDS:
            stream.push([sign])
            return None
        left, sign = None, stream.visible()
    right = number(expander)
    if lengths:
        _skip_unit(stream)
    return None if lengths or left is None or right is None or not sign else _COMPARE[sign.text](left, right)


def _is_odd(expander: Expander) -> bool | None:
    value = number(expander)
    return None if value is None else value % 2 == 1


def _character(expander: Expander) -> str | None:
    r"""What \if compares. A command from outside the paper may expand to anything."""
    token = _Unexpandable(expander).next()
    if token and token.text == r"\detokenize":
        if text := spell(expander.stream.argument()):
            return text[0]
        token = _Unexpandable(expander).next()
    if token and token.text in ("{", "}", *BRANCH_ENDS):
        expander.stream.push([token])
    name = expander.built_in(token.text) if token else r"\relax"
    return name if not is_command(name) or name == r"\relax" else None


def _same_character(expander: Expander) -> bool | None:
    first, second = _character(expander), _character(expander)
    return None if first is None or second is None else first == second


def _same_category(expander: Expander) -> None:
    _same_character(expander)


def _same_meaning(expander: Expander) -> bool | None:
    names = [token.text if token else "" for token in (expander.stream.single(), expander.stream.single())]
    if names[0] == names[1]:
        return True
    if not all(name.startswith("\\") for name in names):
        return False
    for name, other in (names, names[::-1]):
        if other.endswith("undefined") and other not in expander.meanings:
            return negation(is_defined(expander, name))
    meanings = [expander.meanings.get(name, name) for name in names]
    if any(m.in_doubt if isinstance(m, Macro) else m.startswith(forks.UNDECIDED) for m in meanings):
        return None
    if meanings[0] == meanings[1]:
        return True
    outside = [m for m in meanings if isinstance(m, str) and m not in _SENTINELS and m not in _CONSTANT]
    if len(outside) != 1:
        return None if outside else False
    if r"\relax" in meanings:
        # TeX makes an unknown name equal to \relax when \csname builds it.
        return None if outside[0] in expander.built_names or "@" in outside[0] else False
    return False if is_standard(outside[0]) or any(m in _SENTINELS for m in meanings) else None


def _name_is_defined(expander: Expander) -> bool | None:
    opening = expander.stream.visible()
    expander.stream.push([opening] if opening else [])
    return opening and is_defined(expander, "\\" + expander.name_up_to_endcsname(opening))


def _same_text(first: Sequence[Token], second: Sequence[Token]) -> bool | None:
    """Whether two expanded texts are the same, or None if only TeX could tell."""
    if spell(first) == spell(second):
        return True
    unknown = [t for t in (*first, *second) if is_command(t.text) and not is_standard(t.text)]
    if not unknown:
        return False
    # Whatever the unknown commands stand for, text that shows is not empty.
    shows = any(token not in unknown and token.text not in "{}" for token in (*first, *second))
    return False if shows and not (first and second) else None


def _if_then_else(expander: Expander) -> bool | None:
    tokens = expander.stream.argument()
    test = Stream(tokens)
    negated = bool(test.take(r"\not") or test.take(r"\NOT"))
    match test.word():
        case r"\boolean":
            value = switch(expander, test.word())
        case r"\equal":
            value = _same_text(expander.expanded(test.argument()), expander.expanded(test.argument()))
        case r"\isempty":
            value = not test.word()
        case r"\isundefined":
            value = negation(is_defined(expander, test.word()))
        case _:
            found = re.fullmatch(
                r"(-?\d{1,10})([<=>])(-?\d{1,10})", spell(expander.expanded(tokens)).replace(" ", "")
            )
            return _COMPARE[found[2]](int(found[1]), int(found[3])) if found else None
    return None if value is None or test.visible() else value != negated


def _is_loaded(expander: Expander) -> bool | None:
    """An installed class or package may load any other. One for fonts only changes how letters are spelt."""
    name = expander.word()
    return name in expander.packages or (False if name in ("unicode-math", "fontspec") else None)


def _never_known(arguments: str) -> Test:
    return lambda expander: expander.stream.skip(arguments)


_TESTS: dict[str, Test] = {
    r"\if": _same_character,
    r"\ifcat": _same_category,
    r"\ifx": _same_meaning,
    r"\ifnum": _comparison,
    r"\ifdim": lambda expander: _comparison(expander, lengths=True),
    r"\ifodd": _is_odd,
    r"\ifdefined": lambda expander: is_defined(expander, expander.stream.word()),
    r"\ifcsname": _name_is_defined,
    r"\ifmmode": lambda expander: in_formula(expander.output, expander.theorems),
    r"\ifplastex": lambda expander: "blueprint" in expander.packages,
}
OF_TEX = frozenset((*_TESTS, *_CONSTANT, r"\ifcase", r"\ifpdf"))

# The conditions with braced branches: each test, and the branches that follow it.
CHOICES: dict[str, tuple[Test, str]] = {
    r"\ifthenelse": (_if_then_else, "TF"),
    r"\iftoggle": (lambda expander: switch(expander, expander.word()), "TF"),
    r"\ifbool": (lambda expander: switch(expander, expander.word()), "TF"),
    r"\nottoggle": (lambda expander: switch(expander, expander.word()), "FT"),
    r"\notbool": (lambda expander: switch(expander, expander.word()), "FT"),
    r"\ifblank": (lambda expander: not expander.stream.word(), "TF"),
    r"\notblank": (lambda expander: not expander.stream.word(), "FT"),
    r"\ifstrempty": (lambda expander: not expander.stream.word(), "TF"),
    r"\ifstrequal": (lambda expander: expander.stream.word() == expander.stream.word(), "TF"),
    r"\ifdef": (lambda expander: is_defined(expander, expander.stream.word()), "TF"),
    r"\ifundef": (lambda expander: is_defined(expander, expander.stream.word(), False), "FT"),
    r"\ifcsdef": (lambda expander: is_defined(expander, "\\" + expander.word()), "TF"),
    r"\ifcsundef": (lambda expander: is_defined(expander, "\\" + expander.word(), False), "FT"),
    r"\@ifundefined": (lambda expander: is_defined(expander, "\\" + expander.word(), False), "FT"),
    **dict.fromkeys(
        commands("@ifpackageloaded @ifclassloaded IfPackageLoadedTF IfClassLoadedTF"), (_is_loaded, "TF")
    ),
    **dict.fromkeys(
        commands("ifboolexpr ifdefempty ifdefvoid ifcsempty ifcsvoid ifnumodd iflanguage IfInteger"),
        (_never_known("m"), "TF"),
    ),
    **dict.fromkeys(
        commands(
            """ifdefstring ifdefequal ifcsstring ifnumequal ifnumgreater ifnumless ifdimequal ifdimgreater
            ifdimless @ifpackagewith @ifclasswith @ifpackagelater IfEq IfStrEq IfSubStr IfBeginWith
            IfEndWith"""
        ),
        (_never_known("somm"), "TF"),
    ),
    **dict.fromkeys(commands("ifnumcomp ifdimcomp"), (_never_known("mmm"), "TF")),
}
for _branches in ("TF", "T", "F"):
    CHOICES[rf"\IfNoValue{_branches}"] = (lambda expander: expander.stream.word() == NO_VALUE, _branches)
    CHOICES[rf"\IfValue{_branches}"] = (lambda expander: expander.stream.word() != NO_VALUE, _branches)
    CHOICES[rf"\IfBoolean{_branches}"] = (lambda expander: expander.stream.word() == TRUE, _branches)
