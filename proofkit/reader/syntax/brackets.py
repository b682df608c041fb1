"""Pairs brackets, and decides of each bar whether it opens, closes or divides."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from proofkit.reader.syntax.signs import Lexeme

MAX_TRIES = 2_000
LAYOUT = ("ROW", "COLUMN", "GAP", "REFERENCE", "LABEL", "CITATION", "BRACE")
ENDS = frozenset(("LETTER", "WORD", "NUMBER", "BLOB", "DOTS", "MARK", "CLOSE", "END", "SUFFIX"))
STARTS = frozenset(("LETTER", "WORD", "NUMBER", "BLOB", "DOTS", "MARK", "OPEN", "FRACTION"))
_CLOSERS = {"(": ")", "[": "]", r"\{": r"\}", "{": "}", "|": "|", r"\|": r"\|"}
_CLOSERS |= {rf"\l{name}": rf"\r{name}" for name in ("angle", "floor", "ceil")} | {
    r"\llbracket": r"\rrbracket"
}
_INFIX = ("SIGN", "TIMES", "JOIN", "RELATION")

Item = Lexeme | list  # a list is a bracket with all that it holds


def paired(lexemes: Sequence[Lexeme]) -> list[Item]:
    """The lexemes, nested. A bracket with no partner becomes BAD."""
    return _settled(_nested(lexemes, by_rows=False) or _nested(lexemes, by_rows=True), outermost=True)


def flat(items: Sequence[Item]) -> Iterator[Lexeme]:
    for item in items:
        yield from flat(item) if isinstance(item, list) else (item,)


def first(item: Item) -> Lexeme:
    return item[0] if isinstance(item, list) else item


def last(item: Item) -> Lexeme:
    return item[-1] if isinstance(item, list) else item


def _nested(lexemes: Sequence[Lexeme], by_rows: bool) -> list[Item]:
    """Empty if the brackets do not pair. `by_rows` then keeps the harm from later rows."""
    stack: list[list[Item]] = [[]]

    def give_up() -> None:
        opening, *inside = stack.pop()
        stack[-1] += [first(opening)._replace(kind="BAD"), *inside]

    new_row = False
    for lexeme in lexemes:
        while by_rows and new_row and lexeme.kind == "RELATION" and len(stack) > 1:
            give_up()
        new_row = lexeme.kind == "ROW" or (new_row and lexeme.kind in LAYOUT)
        if lexeme.kind in ("OPEN", "BEGIN") and len(stack) < 60:
            stack.append([lexeme])
        elif lexeme.kind not in ("CLOSE", "END"):
            stack[-1].append(lexeme)
        else:
            while lexeme.kind == "END" and len(stack) > 1 and first(stack[-1][0]).kind != "BEGIN":
                give_up()
            if len(stack) > 1 and _closes(stack[-1], lexeme):
                group = [*stack.pop(), lexeme]
                stack[-1].append(group)
            elif by_rows:
                stack[-1].append(lexeme._replace(kind="BAD"))
            else:
                return []
    while by_rows and len(stack) > 1:
        give_up()
    return stack[0] if len(stack) == 1 else []


def _closes(group: Sequence[Item], closing: Lexeme) -> bool:
    opening = first(group[0]).text
    is_interval = opening in "([" and closing.text in ")]" and any(first(x).text == "," for x in group)
    return _CLOSERS.get(opening) == closing.text or is_interval


def _settled(items: Sequence[Item], outermost: bool = False) -> list[Item]:
    inner: list[Item] = [
        [item[0], *_settled(item[1:-1]), item[-1]] if isinstance(item, list) else item
        for item in items
        if outermost or first(item).kind not in LAYOUT
    ]
    out: list[Item] = []
    stretch: list[Item] = []  # no pair of bars encloses a relation sign
    for item in _angles(inner):
        if first(item).kind in ("RELATION", "LOGIC", "PROSE"):
            out += [*_bars(stretch, outermost), item]
            stretch = []
        else:
            stretch.append(item)
    out += _bars(stretch, outermost)
    return out if outermost else _with_marks(out)


def _angles(items: list[Item]) -> list[Item]:
    """`<x, y>` typed with the signs for less and greater."""
    signs = [at for at, item in enumerate(items) if first(item).kind in ("RELATION", "PROSE", "GAP", "ROW")]
    for start, end in reversed(list(pairwise(signs))):
        if end >= len(items) or (first(items[start]).text, first(items[end]).text) != ("<", ">"):
            continue
        between = (start > 0 and last(items[start - 1]).kind in ENDS) and (
            end + 1 < len(items) and first(items[end + 1]).kind in STARTS
        )
        if not between and sum(first(item).text == "," for item in items[start:end]) == 1:
            place = first(items[start]).place
            inside = _settled(items[start + 1 : end])
            items[start : end + 1] = [
                [Lexeme("OPEN", r"\langle", place), *inside, Lexeme("CLOSE", r"\rangle", place)]
            ]
    return items


def _bars(items: list[Item], outermost: bool) -> list[Item]:
    if not any(first(item).kind == "BAR" for item in items):
        return items
    doubled: list[Item] = []
    for item in items:
        if doubled and first(item)[:2] == first(doubled[-1])[:2] == ("BAR", "|"):
            doubled[-1] = first(item)._replace(text=r"\|")
        else:
            doubled.append(item)
    for may_divide in (False, True):
        for spelling in (doubled, items):
            if (roles := _Bars(spelling, may_divide and not outermost).roles()) is not None:
                return _grouped(spelling, roles)
    return [x._replace(kind="BAD") if isinstance(x, Lexeme) and x.kind == "BAR" else x for x in items]


class _Bars:
    """A search for roles under which every bar has operands where it needs them. Closing is tried first."""

    def __init__(self, items: Sequence[Item], may_divide: bool) -> None:
        self.items = [item for item in items if first(item).kind not in LAYOUT]
        self.may_divide, self.tries = may_divide, 0

    def roles(self) -> list[str] | None:
        return self._from(0, (), after_operand=False)

    def _from(self, start: int, opened: tuple[str, ...], after_operand: bool) -> list[str] | None:
        self.tries += 1
        items, at = self.items, start
        while at < len(items) and first(items[at]).kind != "BAR":
            lone_dot = first(items[at]).text == r"\cdot" and not after_operand
            after_operand, at = last(items[at]).kind in ENDS or lone_dot, at + 1
        if at == len(items) or self.tries > MAX_TRIES or len(opened) > 8:
            return None if opened or at < len(items) else []
        bar = first(items[at]).text
        following = first(items[at + 1]) if at + 1 < len(items) else None
        operand_follows = following and (
            following.kind in (*STARTS, "SIGN", "BAR") or following.text == r"\cdot"
        )
        options = [
            ("CLOSE", opened[:-1], True) if after_operand and opened[-1:] == (bar,) else None,
            ("OPEN", (*opened, bar), False) if operand_follows else None,
            ("COMMA", (), False)
            if self.may_divide and after_operand and operand_follows and not opened
            else None,
            ("MARK", opened, True)
            if after_operand and following and following.text == "_" and bar == "|" and not opened
            else None,
        ]
        for role, still_open, ends_operand in filter(None, options):
            if (rest := self._from(at + 1, still_open, ends_operand)) is not None:
                return [role, *rest]
        return None


def _grouped(items: Sequence[Item], roles: Sequence[str]) -> list[Item]:
    stack: list[list[Item]] = [[]]
    remaining = iter(roles)
    for item in items:
        if isinstance(item, list) or item.kind != "BAR":
            if len(stack) == 1 or first(item).kind not in LAYOUT:
                stack[-1].append(item)
        elif (role := next(remaining)) == "OPEN":
            stack.append([item._replace(kind=role)])
        elif role == "CLOSE":
            opening, *inside = stack.pop()
            stack[-1].append([opening, *_with_marks(inside), item._replace(kind=role)])
        else:
            stack[-1].append(
                item._replace(kind=role, text=r"\mid" if (role, item.text) == ("COMMA", "|") else item.text)
            )
    return stack[0]


def _with_marks(items: list[Item]) -> list[Item]:
    r"""An operator that lacks an operand is a mark, as in `x^*` and `f(\cdot)`."""
    out: list[Item] = []
    for at, item in enumerate(items):
        if isinstance(item, Lexeme) and item.kind == "STOP" and 0 < at < len(items) - 1:
            item = item._replace(kind="TIMES", text=r"\cdot")
        if isinstance(item, Lexeme) and item.kind in _INFIX:
            left = bool(out) and last(out[-1]).kind in ENDS
            right = at + 1 < len(items) and first(items[at + 1]).kind in (*STARTS, "SIGN")
            item = item if right and (left or item.kind == "SIGN") else item._replace(kind="MARK")
        elif isinstance(item, Lexeme) and item.kind == "SUFFIX" and not (out and last(out[-1]).kind in ENDS):
            item = item._replace(kind="MARK")
        elif isinstance(item, Lexeme) and (item.kind, item.text) == ("PROSE", "and"):
            item = item._replace(kind="COMMA", text=",")
        elif isinstance(item, Lexeme) and (item.kind, item.text) == ("PROSE", "or"):
            item = item._replace(kind="LOGIC", text=r"\text{ or }")
        out.append(item)
    return out
