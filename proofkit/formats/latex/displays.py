"""Displayed formulas, cut into the lines that a reader checks one at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from proofkit.formats.latex import markers
from proofkit.formats.latex.files import Place
from proofkit.formats.latex.formulas import formula
from proofkit.formats.latex.tokens import Stream, Token, commands

_ALIGNED = ("align", "flalign", "eqnarray", "alignat", "IEEEeqnarray")
_DISPLAYS = (*_ALIGNED, "gather", "multline", "equation", "displaymath", "dmath")
_ROWS_WITHIN = ("aligned", "split", "gathered")
RELATIONS = frozenset("=<>≤≥≠") | commands(
    """le leq leqslant ge geq geqslant ne neq lt gt approx sim simeq equiv lesssim gtrsim asymp ll gg
    prec preceq succ succeq subset subseteq supset supseteq in to propto coloneqq triangleq cong overset
    stackrel iff implies Rightarrow Leftrightarrow Longrightarrow Longleftrightarrow"""
)
_SPACING = frozenset(
    (" ", "&", "~", r"\par", r"\quad", r"\qquad", r"\,", r"\;", r"\:", r"\!", "\\ ", r"\nonumber", r"\notag")
)
_CARRIES_ON = frozenset(
    ("+", "-", r"\cdot", r"\times", r"\pm", r"\left", r"\hspace", r"\phantom", r"\hphantom")
)


@dataclass(frozen=True)
class DisplayLine:
    """One relation of a display. A line that continues a chain is given the side that it starts from."""

    id: str  # "2.3" is the third line of the second display
    place: Place
    tokens: Sequence[Token]
    carried: int = 0  # how many of the tokens come from the line before
    in_doubt: bool = False  # an undecided condition bears on its display

    @cached_property
    def latex(self) -> str:
        return " ".join(formula(self.tokens).split())


def read_math(stream: Stream, token: Token) -> tuple[list[Token], bool] | None:
    """The formula that this token opens, and whether it is displayed. None if it opens none."""
    text = token.text
    if text == "$":
        following = stream.next()
        if following and following.text == "$":
            inside = _up_to(stream, "$")
            stream.take("$")
            return inside, True
        stream.push([following] if following else [])
        return _up_to(stream, "$"), False
    if text in (r"\(", r"\["):
        return _up_to(stream, r"\)" if text == r"\(" else r"\]"), text == r"\["
    if text == r"\ensuremath":
        return stream.argument(), False
    if text == r"\begin{math}":
        return _up_to(stream, r"\end{math}"), False
    if text.startswith(r"\begin{") and (name := text[7:-1].rstrip("*")) in _DISPLAYS:
        stream.skip({"alignat": "m", "IEEEeqnarray": "om"}.get(name, ""))
        inside = _up_to(stream, rf"\end{text[6:]}")
        if name in ("equation", "displaymath", "dmath"):
            return inside, True
        rows = "aligned" if name in _ALIGNED else "gathered"
        if name in ("eqnarray", "IEEEeqnarray"):
            inside = _one_column_break(inside)
        return [
            Token(rf"\begin{{{rows}}}", token.place),
            *inside,
            Token(rf"\end{{{rows}}}", token.place),
        ], True
    return None


def _up_to(stream: Stream, closing: str) -> list[Token]:
    """Tolerant: a formula left open runs to the end of its group."""
    tokens: list[Token] = []
    depth = 0
    for token in stream:
        depth += (token.text == "{") - (token.text == "}")
        if depth < 0 or (depth == 0 and token.text == closing):
            break
        tokens.append(token)
    return tokens


def _outermost(tokens: Sequence[Token]) -> Iterator[tuple[int, str]]:
    """The position and text of each token that lies in no braces or environment."""
    depth = 0
    for position, (text, _) in enumerate(tokens):
        if depth == 0:
            yield position, text
        if text == "{" or text.startswith(r"\begin{"):
            depth += 1
        elif text == "}" or text.startswith(r"\end{"):
            depth -= 1


def _one_column_break(tokens: list[Token]) -> list[Token]:
    """`a &=& b` becomes `a &= b`."""
    extra, seen = set(), False
    for position, text in _outermost(tokens):
        if text == "&" and seen:
            extra.add(position)
        seen = text == "&" or (seen and text != "\\\\")
    return [token for position, token in enumerate(tokens) if position not in extra]


def _rows(display: Sequence[Token]) -> list[list[Token]]:
    wrappers = {rf"\{edge}{{{name}}}" for edge in ("begin", "end") for name in _ROWS_WITHIN}
    shown = [text for _, text in _outermost(display) if text not in _SPACING and text not in ".,;"]
    tokens = [token for token in display if token.text not in wrappers] if set(shown) <= wrappers else display
    breaks = [position for position, text in _outermost(tokens) if text == "\\\\"]
    rows = []
    for start, end in zip([-1, *breaks], [*breaks, len(tokens)], strict=True):
        row = list(tokens[start + 1 : end])
        if start >= 0 and row and row[0].text == "[":
            row = row[next((k + 1 for k, token in enumerate(row) if token.text == "]"), 0) :]
        columns = {position for position, text in _outermost(row) if text == "&"}
        # A second column break starts a remark or another relation, which must stay apart from the first.
        later = sorted(columns)[1:]
        row = [
            Token(r"\quad" if position in later else " ", token.place) if position in columns else token
            for position, token in enumerate(row)
        ]
        if _trimmed(row):
            rows.append(_trimmed(row))
    return rows


def _trimmed(row: list[Token]) -> list[Token]:
    shown = [position for position, token in enumerate(row) if token.text not in _SPACING]
    return row[shown[0] : shown[-1] + 1] if shown else []


def _relations(row: Sequence[Token]) -> list[int]:
    """Where the row's relation signs are, leaving out those within brackets, as in P(X > t)."""
    found, depth = [], 0
    for position, text in _outermost(row):
        depth += (text in ("(", "[", r"\{")) - (text in (")", "]", r"\}"))
        if text in RELATIONS and depth <= 0:
            found.append(position)
    return found


def _last_side(row: list[Token]) -> list[Token]:
    """The right side of a row, without a remark or punctuation after it."""
    signs = _relations(row)
    gaps = [position for position, text in _outermost(row) if text in (r"\quad", r"\qquad")]
    end = next((gap for gap in gaps if signs and gap > signs[0] and _is_remark(row[gap:])), len(row))
    sign = max((position for position in signs if position < end), default=-1)
    stream = Stream(row[sign + 1 : end])
    if sign >= 0 and row[sign].text in (r"\overset", r"\stackrel"):
        stream.skip("mm")
    side = _trimmed(list(stream))
    return side[:-1] if side and side[-1].text in ".,;" else side


def _is_remark(tail: list[Token]) -> bool:
    rest = _trimmed(tail)
    return bool(rest) and rest[0].text in (r"\text", r"\mbox", r"\textrm", "(")


def _displays(tokens: Sequence[Token]) -> Iterator[tuple[list[Token], bool]]:
    """Each display, and whether it lies in a fork or holds a part of one."""
    stream, depth = Stream(tokens), 0
    for token in stream:
        inside, displayed = read_math(stream, token) or ([token], False)
        found = [text for text, _ in inside if markers.shown(text)]
        if displayed:
            yield inside, bool(depth or found)
        depth = max(depth + sum(map(markers.opens, found)) - found.count(markers.END), 0)


def lines_of(tokens: Sequence[Token]) -> list[DisplayLine]:
    """Every displayed line in some text. A relation that was broken for its length is put together again."""
    lines = []
    for number, (display, in_doubt) in enumerate(_displays(tokens), start=1):
        whole: list[list[Token]] = []
        has_relation = False
        for row in _rows(display):
            signs = _relations(row)
            unfinished = whole and (not has_relation or whole[-1][-1].text in RELATIONS | _CARRIES_ON)
            if unfinished or (whole and not signs) or (whole and row[0].text in ("+", r"\cdot", r"\times")):
                whole[-1] += [Token(" ", row[0].place), *row]
                has_relation = has_relation or bool(signs)
            else:
                whole.append(row)
                has_relation = bool(signs)
        previous: list[Token] = []
        for count, row in enumerate(whole, start=1):
            start = [*_last_side(previous), Token(" ", row[0].place)] if _continues(row) and previous else []
            lines.append(DisplayLine(f"{number}.{count}", row[0].place, [*start, *row], len(start), in_doubt))
            previous = row
    return lines


def _continues(row: Sequence[Token]) -> bool:
    text = row[0].text
    return text in RELATIONS and not text.lower().endswith(("iff", "implies", "arrow"))
