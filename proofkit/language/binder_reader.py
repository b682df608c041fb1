"""Reading the forms that bind a name, such as `Sum(e, (k, a, b), where=k != j)`."""

from __future__ import annotations

import ast

from proofkit.language.domains import SIZES, Domain, Integers, Subset, named
from proofkit.language.errors import InputError
from proofkit.language.operators import ALONG_SIZES, OPERATORS
from proofkit.language.reading import Reading, items
from proofkit.language.tree import INFINITE, ONE, ZERO, Bind, Call, Expr, Var, call, free_names, fresh_name

_UNDER_LAWS = {"Expect": "Mean", "Prob": "Mean", "Var": "Variance"}
_EXTREMES = {"Max": "Sup", "Min": "Inf"}
NEUTRAL = {"Sum": ZERO, "Product": ONE}  # what stands for a term that `where=` leaves out


def is_binder(reading: Reading, word: str, node: ast.Call) -> bool:
    if word in _UNDER_LAWS or word in _EXTREMES:
        return len(node.args) > 1 and (word in _UNDER_LAWS or isinstance(node.args[1], ast.Tuple))
    if word == "FromAbove":
        return reading.for_axiom
    return word in OPERATORS and OPERATORS[word].usage.startswith(f"{word}(")


def _usage(word: str) -> str:
    own = {"Prob": "Prob(relation, (h, law))", "FromAbove": "FromAbove(e, (x, a))"}
    own |= {
        name: f"{name}(e, (i, a, b)) with finite ends, or {op} over a domain"
        for name, op in _EXTREMES.items()
    }
    return own.get(word) or OPERATORS[_UNDER_LAWS.get(word, word)].usage


def read_binder(reading: Reading, word: str, node: ast.Call, depth: int) -> Expr:
    def misused() -> InputError:
        return reading.source.error(node, f"write {_usage(word)}")

    keywords = reading.keywords(node)
    where = keywords.pop("where", None) if word in (*NEUTRAL, *_EXTREMES, *_EXTREMES.values()) else None
    if keywords or len(node.args) < 2 or (len(node.args) > 2 and word not in ("All", "Exists", "Map")):
        raise misused()
    written, clause, *more = node.args
    if (found := _clause(reading, word, clause, depth)) is None:
        raise misused()
    op, names, args = found
    for clause in more if word == "Map" else ():
        if (found := _clause(reading, word, clause, depth)) is None:
            raise misused()
        names, args = names + found[1], args + found[2]
    if "" in names or len(set(names)) < len(names):
        raise misused()
    inner = reading.inside(*names)
    if word in ("All", "Exists"):
        remaining = ast.copy_location(ast.Call(node.func, [written, *more], []), node)
        return Bind(op, names, inner.relation(remaining if more else written, depth), args)
    body = (
        call("Indicator", inner.relation(written, depth)) if word == "Prob" else inner.value(written, depth)
    )
    if word in ALONG_SIZES:
        return call(op, Bind("Map", names, body, (SIZES,)), *args)
    if where is not None and word in NEUTRAL:
        body = call("If", inner.relation(where, depth), body, NEUTRAL[word])
    elif where is not None and isinstance(domain := args[0], Domain):
        args = (Subset.of(domain, names[0], inner.relation(where, depth)),)
    return Bind(op, names, body, args)


def _clause(
    reading: Reading, word: str, clause: ast.expr, depth: int
) -> tuple[str, tuple[str, ...], tuple[Expr, ...]] | None:
    """The operator, the names that it binds, and its further arguments."""
    bound, *rest = items(clause) or [clause]
    names = tuple(reading.word(item) or "" for item in items(bound))
    match word, len(names), rest:
        case "Sum" | "Product" | "Integral" | "Lebesgue", 1, [low, high]:
            return word, names, (reading.end(low, depth), reading.end(high, depth))
        case "Family", 1, [low, high]:
            return word, names, (reading.value(low, depth), reading.end(high, depth))
        case "Max" | "Min", 1, [low, high]:
            ends = reading.end(low, depth), reading.end(high, depth)
            return None if set(ends) & set(INFINITE) else (_EXTREMES[word], names, (Integers.between(*ends),))
        case "Limit" | "FromAbove", 1, [point]:
            return word, names, (reading.end(point, depth),)
        case ("Vanishes" | "Tight", 1, [_]) | ("Limsup", 1, [_, _]):
            return word, names, tuple(reading.value(part, depth) for part in rest)
        case "Diff", 1, [] | [_]:
            return word, names, (reading.value(rest[0] if rest else bound, depth),)
        case "Expect" | "Prob", 2, [ast.Call(law, [_, _, _] as moments, [])] if (
            reading.built_in(law) == "Normal2"
        ):
            return "Normal2", names, tuple(reading.value(moment, depth) for moment in moments)
        case "Expect" | "Prob" | "Var", 1, [law] if reading.word(law, "string") is None:
            term = reading.value(law, depth)
            if word != "Var" and isinstance(term, Call) and term.op == "normal_law":
                return "Normal", names, term.args
            return _UNDER_LAWS[word], names, (named(term),)
        case "All" | "Exists" | "Sup" | "Inf" | "Map", 1, [quoted] if text := reading.word(quoted, "string"):
            return word, names, (reading.domain(text[1:-1], depth),)
    return None


def sliced(owner: Expr, first: Expr, last: Expr) -> Bind:
    """`X[first:last]`, whose members keep their indices."""
    index = fresh_name("j", free_names(owner))
    return Bind("Family", (index,), call("index", owner, Var(index)), (first, last))
