"""What the scripts of a sum, a product or a supremum say that it runs over."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from proofkit.reader.context import PhrasingContext
from proofkit.reader.symbols import sealed
from proofkit.reader.syntax.parser import Notation
from proofkit.reader.terms import INFINITY, ONE, SEALED, Term, base_letter, bind, bind_all, symbol, value_of
from proofkit.reader.usage import base_of, inside, opening

UNSTATED = r"\mathrm{all}"
JOINTLY = "all"  # ends the name of a variable that stands for several letters
INDEX_LETTERS = frozenset("ijklmnrst") | {r"\ell"}


@dataclass(frozen=True)
class BinderRange:
    variable: Term
    over: tuple[Term, ...]  # two whole ends, or one set
    letters: tuple[str, ...] = ()  # all that may be bound, if the scripts do not say which are

    def around(self, op: str, body: Term) -> Term:
        name = self.variable.name
        if self.letters:
            return Term(op, (bind_all(body, self.letters, name), *self.over), name)
        if not self.variable.is_plain:  # n_k is not n
            name += "_" + "".join(arg.name for arg in self.variable.args)
        return Term(op, (bind(body, self.variable, name), *self.over), name)


def read(phraser: PhrasingContext, below: Notation | None, above: Notation | None) -> list[BinderRange]:
    """One range for each variable, outermost first. Empty if no letter stands below the operator."""
    return [] if below is None else _named(phraser, below, above) or of_conditions([below], above)


def of_conditions(conditions: Sequence[Notation], above: Notation | None = None) -> list[BinderRange]:
    """Over an unknown set, each of whose members gives a value to every letter of the conditions."""
    letters = tuple(letter.name for letter in sealed(conditions).args)
    collection = sealed([Notation("MARK", r"\mathrm{set}"), *conditions, *filter(None, [above])])
    return [BinderRange(symbol(" ".join([*letters, JOINTLY])), (collection,), letters)] if letters else []


def _named(phraser: PhrasingContext, below: Notation, above: Notation | None) -> list[BinderRange]:
    """Empty if the scripts do not say which variables are bound."""
    if below.kind == "BLOB" and [part.kind for part in below.parts[:2]] == ["LETTER", "RELATION"]:
        variable = symbol(below.parts[0].text)
        return [BinderRange(variable, (_set_of(variable, [below, *filter(None, [above])]),))]
    below = _without_set_braces(below)
    if member := _constrained(phraser, below):
        return [BinderRange(member, (_set_of(member, [below, *filter(None, [above])]),))]
    parts = list(below.parts) if below.kind == "items" else [below]
    first = next(
        (at for at, part in enumerate(parts) if part.kind == "relation" or part.text in (":", r"\mid")),
        len(parts),
    )
    stated = parts[first] if first < len(parts) and parts[first].kind == "relation" else None
    names = [part for part in parts[:first] if part.kind != "COMMA"]
    conditions = [part for part in parts[first + bool(stated) :] if part.kind != "COMMA"]
    signs = [part.text for part in stated.parts[1::2]] if stated else []
    if stated:
        names.append(stated.parts[2 if signs == [r"\le", r"\le"] or signs == ["<", r"\le"] else 0])
    variables = [phraser.value(name) for group in names for name in _members(group)]
    if stated and len(variables) == 1 and variables[0].op == "norm" and variables[0].args[0].is_plain:
        variable = variables[0].args[0]  # as under a maximum over ‖v‖ = 1
        return [BinderRange(variable, (_set_of(variable, [below, *filter(None, [above])]),))]
    if not variables or not all(v.op == "symbol" and not v.is_called for v in variables) or len(signs) > 2:
        return []
    if any(v.name == r"\dots" for v in variables) or (len(signs) == 2 and names[-1] is not stated.parts[2]):  # type: ignore[union-attr]
        return []
    is_tuple = any(opening(name) for name in names)
    ends = _ends(phraser, stated, signs, above, variables[-1]) if stated and not is_tuple else None
    if ends and not conditions:
        return [BinderRange(variable, ends) for variable in variables]
    if stated and signs == [r"\in"] and not (conditions or above or is_tuple):
        return [BinderRange(variable, (phraser.value(stated.parts[2]),)) for variable in variables]
    outer = [BinderRange(variable, (_any(variable),)) for variable in variables[:-1]]
    if not stated and not conditions and not above:
        return [*outer, BinderRange(variables[-1], (_any(variables[-1]),))]
    return [*outer, BinderRange(variables[-1], (_set_of(variables[-1], [below, *filter(None, [above])]),))]


def _without_set_braces(below: Notation) -> Notation:
    """Under an operator, `{x : ...}` says what `x : ...` does."""
    held = inside(below) if below.kind == "bracket" and opening(below) == r"\{" else None
    is_built = held and held.kind == "items" and held.parts[1].text in (":", r"\mid")
    return held if held and is_built else below


def _constrained(phraser: PhrasingContext, below: Notation) -> Term | None:
    """The variable of `|x| ≤ r`, of `‖x - x*‖ = r` or of `z(i) < 0`. No other letter there can be bound."""
    if below.kind != "relation" or len(below.parts) != 3:
        return None
    left, right = phraser.value(below.parts[0]), phraser.value(below.parts[2])
    if left.op == "symbol" and left.form.endswith("(#)") and value_of(right) is not None:
        indices = [arg for arg in left.args if arg.name in INDEX_LETTERS]
        return (
            indices[0]
            if indices == [left.args[-1]] and indices[0].is_plain and indices[0].name in "ijk"
            else None
        )
    if left.op != "norm" and left.name != "Abs":
        return None
    held = left.args[0]
    if held.op == "add" and len(held.args) == 2 and held.args[1].op == "neg":
        held, centre = held.args[0], held.args[1].args[0]
        is_about_it = centre.op == "symbol" and centre != held and base_letter(centre.name) == held.name
        return held if held.is_plain and is_about_it else None
    # A capital between bars may be a set, whose members are bound with it.
    return held if left.name == "Abs" and held.is_plain and held.name.islower() else None


def _members(group: Notation) -> Sequence[Notation]:
    """`(x, y)` and `ij` each name two variables."""
    held = inside(group) if opening(group) == "(" and group.kind == "bracket" else None
    if held and held.kind == "items":
        return held.parts[::2]
    return group.parts if group.kind == "row" and all(x.kind == "LETTER" for x in group.parts) else [group]


def _ends(
    phraser: PhrasingContext, stated: Notation, signs: Sequence[str], above: Notation | None, variable: Term
) -> tuple[Term, Term] | None:
    sides = stated.parts[::2]
    if signs == ["="] and above:
        if above.text in ("0", "1") and sides[1].kind != "NUMBER":  # it runs downwards
            return None
        return phraser.value(sides[1]), phraser.value(above)
    if above:
        return None
    if signs == [r"\in"]:
        return listed(phraser, sides[1])
    whole = variable.name in INDEX_LETTERS - set("rst")
    is_counted = sides[0].text == "1" and variable.name not in ("x", "y", "z", r"\lambda", r"\theta")
    if signs == [r"\le", r"\le"] and (whole or is_counted) and base_of(sides[2]).kind != "NUMBER":
        return phraser.value(sides[0]), phraser.value(sides[2])
    if signs == [r"\ge"] and whole and value_of(low := phraser.value(sides[1])) is not None:
        return low, INFINITY
    return None


def listed(phraser: PhrasingContext, collection: Notation) -> tuple[Term, Term] | None:
    """The ends of `[n]` or of `{1, ..., n}`."""
    held = inside(collection) if collection.kind == "bracket" else None
    if held and opening(collection) in ("[", r"\llbracket") and held.kind != "items":
        return ONE, phraser.value(held)
    members = held.parts[::2] if held and held.kind == "items" and opening(collection) == r"\{" else ()
    if len(members) in (3, 4) and members[-2].kind == "DOTS":
        values = [value_of(phraser.value(member)) for member in members[:-2]]
        if len(values) == 1 or (values[0] is not None and values[1] == values[0] + 1):
            return phraser.value(members[0]), phraser.value(members[-1])
    return None


def _any(variable: Term) -> Term:
    """A range that the paper leaves unsaid is the same wherever the same letter has it."""
    return symbol(f"{UNSTATED} {variable.name}", SEALED)


def _set_of(variable: Term, scripts: Sequence[Notation]) -> Term:
    condition = sealed([Notation("MARK", r"\mathrm{set}"), *scripts])
    own = symbol(variable.name)
    return condition.with_args(ONE if arg == own else arg for arg in condition.args)
