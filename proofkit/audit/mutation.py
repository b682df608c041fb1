"""The slips that authors make, generated from the tree of a claim or a formula."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest

from proofkit.language import InputError, Scope, tree
from proofkit.language.domains import Arrays, Domain, Integers, Interval, Named, Numbers, Subset
from proofkit.language.operators import COMPARISONS, REVERSED, is_relation
from proofkit.language.text import restricted
from proofkit.language.tree import Bind, Call, Expr, Num, Var, call, children, num, op_of, with_children

Path = tuple[int, ...]
Change = tuple[str, Expr]  # the kind of slip, and what replaces the part

_STRICTNESS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_REVERSED = REVERSED | {"!=": "=="}
_PAIRS = (
    *(("Max", "Min"), ("sin", "cos"), ("sinh", "cosh"), ("asin", "acos"), ("erf", "erfc"), ("Phi", "phi")),
    *(("lmin", "lmax"), ("smin", "smax"), ("opnorm", "fronorm"), ("trace", "det"), ("relu", "step")),
    *(("gamma", "factorial"), ("and", "or"), ("floor", "ceil")),
)
_CONFUSED = {**dict(_PAIRS), **{second: first for first, second in _PAIRS}, "Var": "Expect"}
_CONFUSED |= {"Var_given": "Expect_given", "maxnorm": "norm"}
_CONFUSED_BINDERS = {"Sup": "Inf", "Inf": "Sup", "Exists": "All", "Variance": "Mean"}
_AVERAGES = {"Sup", "Inf", "Sum", "Mean", "Expect", "Expect_given"}
_UNCONDITIONED = {f"{op}_given": op for op in ("Expect", "Var", "Prob", "entropy", "information")}
_ONE_WAY = ("KL", "density", "lesssim", "known", "entropy_given")  # their first two arguments are no pair
_END_SHIFTS = ((0, 1), (1, -1), (0, -1), (1, 1))  # of a range, inwards first
_MOST_INSIDE = 10
_FORGOTTEN = {"neg": "sign", "sqrt": "exponent", "transpose": "transpose", "inv": "exponent"}
_FORGOTTEN |= dict.fromkeys(("Abs", "floor", "relu", "log", "exp", "factorial"), "dropped function")
_FORGOTTEN |= dict.fromkeys(("ceil", "bars"), "dropped function")


@dataclass(frozen=True)
class MutationSite:
    """A part of a tree. Its role is `value`, `exponent`, `index`, `name`, or `range` inside a domain."""

    path: Path
    part: Expr
    role: str


def places(expr: Expr) -> Iterator[MutationSite]:
    """Every part that may hold a slip, parents first."""
    pending = [MutationSite((), expr, "value")]
    while pending:
        yield (place := pending.pop())
        for position, part in reversed(list(enumerate(children(place.part)))):
            if role := _role(place, position):
                pending.append(MutationSite((*place.path, position), part, role))


def replaced(expr: Expr, path: Path, new: Expr) -> Expr:
    if not path:
        return new
    parts = list(children(expr))
    parts[path[0]] = replaced(parts[path[0]], path[1:], new)
    return with_children(expr, parts)


def mutations(expr: Expr, domains: Mapping[str, Domain], most: int) -> list[Change]:
    """Up to `most` different mutants, taking each kind of slip in turn. The choice never sees an outcome."""
    by_kind: dict[str, list[tuple[str, Path, Expr]]] = defaultdict(list)
    parts = list(places(expr))
    outermost = [place for place in parts if len(place.path) < 2][:3]
    mentioned = {name: domains[name] for name in sorted(tree.free_names(expr) & domains.keys())}
    for place in dict.fromkeys([*outermost, *_evenly(parts, 20 * most)]):
        for kind, new in (*_changes(place, domains), *_confusions(place.part, mentioned)):
            by_kind[kind].append((kind, place.path, new))
    if op_of(expr) == "lesssim":  # which no constant can change
        by_kind.pop("constant", None)
    chosen: dict[Expr, str] = {}
    has_meaning = partial(_has_meaning, domains) if _has_meaning(domains, expr) else lambda mutant: True
    for turn in zip_longest(*(_evenly(options, most) for options in by_kind.values())):
        for kind, path, new in filter(None, turn):
            if len(chosen) < most and (mutant := replaced(expr, path, new)) != expr and has_meaning(mutant):
                chosen.setdefault(mutant, kind)
    return [(kind, mutant) for mutant, kind in chosen.items()]


def _has_meaning(domains: Mapping[str, Domain], expr: Expr) -> bool:
    try:
        scope = Scope.of(domains.items())
        return bool(scope.statement(expr) if is_relation(expr) else scope.term(expr))
    except (InputError, KeyError):
        return False


def _evenly(items: list, most: int) -> list:
    """Up to `most` items, ordered so that any first few are spread over the whole list."""
    bits = len(items).bit_length()
    order = sorted(range(len(items)), key=lambda position: f"{position:0{bits}b}"[::-1])
    return [items[position] for position in order[:most]]


def _role(parent: MutationSite, position: int) -> str:
    op = getattr(parent.part, "op", "")
    if op in ("apply", "grad", "index") and position == 0:
        return "name" if isinstance(children(parent.part)[0], Var) else parent.role
    if op in ("belongs", "eye", "ones") or _is_defined(parent.part):
        return ""
    if isinstance(parent.part, Domain):
        finite = children(parent.part)[position] not in tree.INFINITE
        return "range" if isinstance(parent.part, Interval | Named | Subset) and finite else ""
    if (op == "Diff" and position > 0) or (op == "lesssim" and position > 1):
        return ""
    if op == "If" and position == 2 and children(parent.part)[2] in (num(0), num(1)):
        return ""  # as `where=` writes it
    if op == "index" or (op in ("Sum", "Product", "Family") and position > 0):
        return "index"
    return "exponent" if op == "pow" and position == 1 else parent.role


def _is_defined(part: Expr) -> bool:
    return op_of(part) == "==" and part == tree.defined(children(part)[0])


def _changes(place: MutationSite, domains: Mapping[str, Domain]) -> Iterator[Change]:
    part = place.part
    if place.role == "index":
        return  # shifted as a whole, by the part that holds it
    if not place.path and not is_relation(part) and not isinstance(part, Num):
        yield "constant", call("mul", num(2), part)
    if isinstance(part, Num):
        kind = "exponent" if place.role == "exponent" else "constant"
        whole = part.value.denominator == 1
        yield kind, Num(part.value + 1 if whole else part.value * 2)
        if abs(part.value) != 1 and not (kind == "exponent" and part.value == 2):
            yield kind, Num(part.value - 1 if whole else part.value / 2)
    elif isinstance(part, Var):
        if place.role in ("value", "range") and isinstance(domains.get(part.name), Numbers):
            yield "exponent", call("pow", part, num(2))
    elif isinstance(part, Bind):
        yield from _binder_changes(part)
    elif isinstance(part, Integers):
        for position, step in _END_SHIFTS:
            if (end := part.span.args[position]) not in tree.INFINITE:
                yield "index", replaced(part, (0, position), _shifted(end, step))
    elif isinstance(part, Call) and _is_defined(part):
        # No constant decides whether a term is defined.
        inner = mutations(part.args[0], domains, _MOST_INSIDE)
        yield from ((kind, tree.defined(new)) for kind, new in inner if kind != "constant")
    elif isinstance(part, Call):
        yield from _form_changes(part)
        yield from _call_changes(part, domains)


def _confusions(part: Expr, mentioned: Mapping[str, Domain]) -> Iterator[Change]:
    """One law, point, map or random variable for another of the claim. Numbers have slips of their own."""
    own = mentioned.get(part.name) if isinstance(part, Var) else None
    if own is not None and (own.op == "simplex" or not isinstance(own, Numbers | Arrays)):
        yield from (("variable", Var(x)) for x, other in mentioned.items() if other == own and Var(x) != part)


def _binder_changes(part: Bind) -> Iterator[Change]:
    plain, where = restricted(part)
    if where is not None:
        yield "dropped condition", plain
    if part.op in _CONFUSED_BINDERS:
        yield "function", replace(part, op=_CONFUSED_BINDERS[part.op])
    if (exchanged := _exchanged(part)) is not None:
        yield "order", exchanged
    if part.op == "Mean":
        yield from _mean_moved(part)
    elif part.op in ("Sum", "Product", "Family"):
        for position, step in _END_SHIFTS:
            if (end := part.args[position]) not in tree.INFINITE:
                yield "index", replaced(part, (1 + position,), _shifted(end, step))
    elif part.op == "Normal2" and part.args[2] != num(0):
        yield "sign", replaced(part, (3,), call("neg", part.args[2]))


def _exchanged(outer: Call | Bind) -> Expr | None:
    """A mean, a sum, a supremum or a quantifier, moved past a supremum or a quantifier of another kind."""
    inner = children(outer)[0]
    kinds = {outer.op, op_of(inner)}
    movable = kinds == {"All", "Exists"} or (
        len(kinds) == 2 and kinds & {"Sup", "Inf"} and kinds <= _AVERAGES
    )
    if not movable:
        return None
    bound = [set(getattr(node, "names", ())) for node in (outer, inner)]
    if bound[0] & (bound[1] | tree.free_names(*children(inner)[1:])) or bound[1] & tree.free_names(
        *children(outer)[1:]
    ):
        return None
    return replaced(inner, (0,), replaced(outer, (0,), children(inner)[0]))


def _form_changes(part: Call) -> Iterator[Change]:
    """The slips of conditioning, divergences, projections and orders."""
    op, args = part.op, part.args
    if op in _UNCONDITIONED:
        yield "dropped condition", Call(_UNCONDITIONED[op], args[:-1])
    if op in _ONE_WAY:
        yield "direction" if op == "lesssim" else "order", Call(op, (args[1], args[0], *args[2:]))
    match op:
        case "Expect" | "Expect_given" if (exchanged := _exchanged(part)) is not None:
            yield "order", exchanged
        case "lesssim" if args[2:]:
            yield "dropped condition", Call(op, args[:-1])
        case "tuple" if args[1:]:
            yield from (("dropped term", Call(op, (*args[:k], *args[k + 1 :]))) for k in range(len(args)))
        case "Cov":
            yield "dropped term", call("Expect", Call("mul", args))
        case "apply" if args[2:]:
            yield "order", Call(op, (args[0], *args[:0:-1]))
        case "information":
            yield "function", call("entropy_given", *args)
        case "diag":
            yield "dropped factor", call("eye", call("dim", args[0]))
        case "ones":
            yield "constant", call("mul", num(2), part)
        case "proj":
            yield "dropped function", args[1]
        case "pnorm" | "log_base":
            yield "function", call("norm" if op == "pnorm" else "log", args[0])


def _call_changes(part: Call, domains: Mapping[str, Domain]) -> Iterator[Change]:
    op, args = part.op, part.args
    if op in _STRICTNESS:
        yield "strictness", Call(_STRICTNESS[op], args)
    if op in _REVERSED:
        yield "direction", Call(_REVERSED[op], args)
    if op in COMPARISONS and not isinstance(args[1], Num):
        yield "constant", call(op, args[0], call("mul", num(2), args[1]))
    if op in _CONFUSED:
        yield "function", Call(_CONFUSED[op], args)
    if op in _FORGOTTEN:
        yield _FORGOTTEN[op], args[0]
    match op:
        case "add" | "mul":
            for position in _evenly(list(range(len(args))), 8):
                rest = (*args[:position], *args[position + 1 :])
                yield (
                    f"dropped {'term' if op == 'add' else 'factor'}",
                    Call(op, rest) if rest[1:] else rest[0],
                )
                if op == "add" and position and getattr(args[position], "op", "") != "neg":
                    yield "sign", replaced(part, (position,), call("neg", args[position]))
        case "div":
            yield "dropped factor", args[0]
        case "pow":
            yield "exponent", args[0]
            if not isinstance(args[1], Num):
                yield "exponent", call("pow", args[0], _shifted(args[1], 1))
        case "index":
            for position in range(1, len(args)):
                for step in (1, -1):
                    yield "index", replaced(part, (position,), _shifted(args[position], step))
            if len(args) == 3:
                yield "index", call(op, args[0], args[2], args[1])
        case "matmul":
            yield "order", Call(op, args[::-1])
            for position, factor in enumerate(args):
                if isinstance(factor, Var) and _is_square(domains.get(factor.name)):
                    yield "transpose", replaced(part, (position,), call("transpose", factor))
        case "Expect" | "Expect_given":
            yield from _mean_moved(part)


def _mean_moved(mean: Call | Bind) -> Iterator[Change]:
    if op_of(inner := children(mean)[0]) in ("pow", "mul", "exp", "Abs", "div"):
        moved = (arg if isinstance(arg, Num) else replaced(mean, (0,), arg) for arg in children(inner))
        yield "expectation moved", with_children(inner, moved)


def _shifted(index: Expr, step: int) -> Expr:
    if isinstance(index, Num):
        return Num(index.value + step)
    return call("add", index, num(1) if step > 0 else call("neg", num(1)))


def _is_square(domain: Domain | None) -> bool:
    return domain is not None and domain.op == "matrix" and domain.args[0] == domain.args[1]
