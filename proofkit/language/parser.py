"""From text to the tree, through `ast` and a whitelist. Nothing is evaluated."""

from __future__ import annotations

import ast
import difflib
from collections.abc import Iterable
from dataclasses import dataclass, replace

from proofkit.language import tokens, tree
from proofkit.language.definitions import Definitions
from proofkit.language.domain_reader import read_domain
from proofkit.language.domains import Domain
from proofkit.language.errors import InputError
from proofkit.language.limits import check_power, check_size
from proofkit.language.operators import COMPARISONS, OPERATORS, Operator, is_relation
from proofkit.language.tokens import MAX_DEPTH, MAX_DIGITS, Source
from proofkit.language.tree import Bind, Call, Expr, Num, Var, call

_ALIASES = {"abs": "Abs", "max": "Max", "min": "Min", "π": "pi", "∞": "oo"}
_SUGGESTIONS = {"ln": "log", "e": "E", "inf": "oo", "infinity": "oo", "arccos": "acos", "arcsin": "asin"}
_OPERATORS = {ast.Div: "div", ast.Pow: "pow", ast.MatMult: "matmul"}
_COMPARISONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_ORDER_SYMBOLS = ("O", "o", "Omega", "Theta", "Ω", "Θ")
_CONSTANT_ADVICE = (
    "no single point can refute a claim with O(·) or an unspecified constant, since the constant could "
    "always be larger. State it with an explicit constant and range: `err <= 3/n` for `n in int [1, oo)`, "
    "not `err == O(1/n)` or `err <= C/n`"
)


def parse(text: str, names: Iterable[str] = (), definitions: Definitions | None = None) -> Expr:
    """Read an expression or a relation whose variables are `names`."""
    reader = _Reader(tokens.read(text), frozenset(names), definitions or {}, {})
    return check_size(reader.build(reader.source.root, 0))


def parse_relation(
    text: str, names: Iterable[str] = (), definitions: Definitions | None = None, previous: Expr | None = None
) -> Expr:
    """Read a relation. A leading `...` stands for the right side of the relation `previous`."""
    reader = _Reader(tokens.read(text), frozenset(names), definitions or {}, {}, previous=previous)
    return check_size(reader.relation(reader.source.root, 0))


def parse_domain(
    text: str, names: Iterable[str] = (), definitions: Definitions | None = None, *, for_axiom: bool = False
) -> Domain:
    return _Reader(tokens.read("0"), frozenset(names), definitions or {}, {}, for_axiom=for_axiom).domain(
        text
    )


def parse_end(text: str, names: Iterable[str] = ()) -> Expr:
    """Like `parse`, but the text may also be `oo` or `-oo`."""
    reader = _Reader(tokens.read(text), frozenset(names), {}, {})
    root = reader.source.root
    return check_size(reader.infinity(root) or reader.build(root, 0))


def parse_axiom(text: str, names: Iterable[str], definitions: Definitions) -> Expr:
    """Read a relation that may also hold `FromAbove`, an infinite limit and a function of two variables."""
    reader = _Reader(tokens.read(text), frozenset(names), definitions, {}, for_axiom=True)
    return reader.relation(reader.source.root, 0)


def _usage(name: str, for_axiom: bool = False) -> str:
    """How a binder is written, if there is one of this name."""
    if name == "FromAbove":
        return "FromAbove(e, (x, a))" * for_axiom
    operator = OPERATORS.get("Normal" if name == "Expect" else name)
    return operator.usage if operator and operator.usage.startswith(name) else ""


def _function(name: str | None) -> Operator | None:
    operator = OPERATORS.get(name or "")
    return operator if operator and operator.callable and operator.signature.arity != 0 else None


def _is_constant(name: str | None) -> bool:
    return name in OPERATORS and OPERATORS[name].signature.arity == 0


@dataclass(frozen=True)
class _Reader:
    source: Source
    names: frozenset[str]
    definitions: Definitions
    expanded: dict[tuple[str, frozenset[str]], Expr]
    expanding: tuple[str, ...] = ()
    previous: Expr | None = None
    for_axiom: bool = False

    def build(self, node: ast.expr, depth: int) -> Expr:
        if depth > MAX_DEPTH:
            raise self.source.error(node, f"the text is nested too deeply; the limit is {MAX_DEPTH} levels")
        depth += 1
        match node:
            case ast.Name():
                return self.leaf(node, depth)
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                return self.flattened("add", node, (ast.Add, ast.Sub), depth)
            case ast.BinOp(op=ast.Mult()):
                return self.flattened("mul", node, (ast.Mult,), depth)
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                result = call(_OPERATORS[type(op)], self.value(left, depth), self.value(right, depth))
                return check_power(result) if result.op == "pow" else result
            case ast.UnaryOp(ast.USub(), operand):
                return call("neg", self.value(operand, depth))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.value(operand, depth)
            case ast.UnaryOp(ast.Not(), operand):
                return call("not", self.relation(operand, depth))
            case ast.BoolOp(op, parts):
                return call(
                    "and" if isinstance(op, ast.And) else "or", *(self.relation(p, depth) for p in parts)
                )
            case ast.Compare():
                return self.chain(node, depth)
            case ast.Attribute(owner, attribute) if self.source.leaves[attribute][1] == "T":
                return call("transpose", self.value(owner, depth))
            case ast.Attribute() if (name := self.built_in(node)) and name != "oo" and _is_constant(name):
                return call(name)
            case ast.Attribute():
                raise self.source.error(node, "a claim cannot call code or read an attribute other than `.T`")
            case ast.Subscript(mean, inner) if self.word(mean) and self.built_in(mean) == "E":
                return call("Expect", self.value(inner, depth))
            case ast.Subscript(array, index) if len(indices := _items(index)) in (1, 2):
                return call("index", *(self.value(part, depth) for part in (array, *indices)))
            case ast.Call(keywords=[]):
                return self.application(node, depth)
            case ast.Constant():
                raise self.source.error(node, "`...` may only open a claim that continues a chain")
            case ast.List():
                raise self.source.error(node, "square brackets only index; group with round ones")
        raise self.source.error(node, "this form is not part of the claim language")

    def value(self, node: ast.expr, depth: int) -> Expr:
        expr = self.build(node, depth)
        if is_relation(expr):
            raise self.source.error(node, "a value is needed here, not a relation")
        return expr

    def relation(self, node: ast.expr, depth: int) -> Expr:
        expr = self.build(node, depth)
        if not is_relation(expr):
            raise self.source.error(node, "a relation is needed here, such as `a <= b` or `a == b`")
        return expr

    def end(self, node: ast.expr, depth: int) -> Expr:
        """The end of a range, which alone may be infinite."""
        return self.infinity(node) or self.value(node, depth)

    def infinity(self, node: ast.expr) -> Expr | None:
        signed = node.operand if isinstance(node, ast.UnaryOp) and not isinstance(node.op, ast.Not) else node
        if self.built_in(signed) in ("oo", "inf", "infinity"):
            return tree.MINUS_INFINITY if isinstance(getattr(node, "op", None), ast.USub) else tree.INFINITY
        return None

    def domain(self, text: str) -> Domain:
        def read_end(end: str) -> Expr:
            reader = replace(self, source=tokens.read(end))
            return check_size(reader.end(reader.source.root, 0))

        return read_domain(text, read_end, self.for_axiom)

    def word(self, node: ast.expr, kind: str = "name") -> str | None:
        found, word = self.source.leaves[node.id] if isinstance(node, ast.Name) else ("", "")
        return word if found == kind else None

    def built_in(self, node: ast.expr) -> str | None:
        """The name at `node` unless a variable or definition hides it; `builtin.E` is never hidden."""
        if isinstance(node, ast.Attribute) and self.word(node.value) == "builtin":
            return self.source.leaves[node.attr][1]
        name = self.word(node)
        if name is None or name in self.names or name in self.definitions:
            return None
        return _ALIASES.get(name, name)

    def leaf(self, node: ast.Name, depth: int) -> Expr:
        kind, word = self.source.leaves[node.id]
        if kind == "number":
            number = tokens.read_number(word)
            if number is None:
                raise self.source.error(node, f"this number is too large; the limit is {MAX_DIGITS:,} digits")
            return Num(number)
        if kind == "string":
            raise self.source.error(node, "quoted text may only be the domain in `All`")
        if word in self.names:
            return Var(word)
        if word in self.definitions:
            return self.expand(node, word, (), depth)
        name = _ALIASES.get(word, word)
        if name == "oo" and not self.for_axiom:
            raise self.source.error(node, "`oo` may only be the end of a range or the point of a limit")
        if _is_constant(name):
            return call(name)
        advice = (
            f". If it is an unspecified constant: {_CONSTANT_ADVICE}"
            if word[0] in "CcK" and not word[1:].isalpha()
            else ""
        )
        raise self.source.error(
            node, f"`{word}` is not declared; give it a domain{self.suggest(word)}{advice}"
        )

    def suggest(self, word: str) -> str:
        known = [
            *self.names,
            *self.definitions,
            *(name for name in OPERATORS if _function(name) or _usage(name)),
        ]
        close = (
            [_SUGGESTIONS[word]] if word in _SUGGESTIONS else difflib.get_close_matches(word, known, 1, 0.66)
        )
        return f" (did you mean `{close[0]}`?)" if close and close[0] != word else ""

    def flattened(self, op: str, node: ast.expr, kinds: tuple[type, ...], depth: int) -> Expr:
        parts: list[Expr] = []
        start = node.col_offset  # a left part that starts later stands in brackets of its own
        while isinstance(node, ast.BinOp) and isinstance(node.op, kinds) and node.col_offset == start:
            part = self.value(node.right, depth)
            parts.append(call("neg", part) if isinstance(node.op, ast.Sub) else part)
            node = node.left
        return call(op, self.value(node, depth), *reversed(parts))

    def chain(self, node: ast.Compare, depth: int) -> Expr:
        first = (
            self.continued(node.left) if isinstance(node.left, ast.Constant) else self.value(node.left, depth)
        )
        sides = [first, *(self.value(side, depth) for side in node.comparators)]
        links = [call(_COMPARISONS[type(op)], *sides[k : k + 2]) for k, op in enumerate(node.ops)]
        return links[0] if len(links) == 1 else call("and", *links)

    def continued(self, node: ast.expr) -> Expr:
        last = None if self.previous is None else tree.conjuncts(self.previous)[-1]
        if not (isinstance(last, Call) and last.op in COMPARISONS):
            raise self.source.error(node, "`...` continues a chain, but no comparison comes before it")
        if missing := tree.free_names(last.args[1]) - self.names:
            raise self.source.error(node, f"`...` brings in `{min(missing)}`, which is not declared here")
        return last.args[1]

    def application(self, node: ast.Call, depth: int) -> Expr:
        word, name = self.word(node.func), self.built_in(node.func)
        if word in self.names:
            if len(node.args) != 1 and not self.for_axiom:
                raise self.source.error(
                    node, f"`{word}` is a variable, which takes one argument if it is a function"
                )
            return call("apply", Var(str(word)), *(self.value(arg, depth) for arg in node.args))
        if word in self.definitions:
            return self.expand(node, str(word), tuple(self.value(arg, depth) for arg in node.args), depth)
        if name is None:
            raise self.source.error(node, "only a function can be called; write `*` for a product")
        if _usage(name, self.for_axiom) and (name != "Expect" or len(node.args) != 1):
            return self.binder(name, node, depth)
        if name in _ORDER_SYMBOLS:
            raise self.source.error(node, _CONSTANT_ADVICE)
        if (function := _function(name)) is None:
            raise self.source.error(node, f"cannot call `{name}`: no such function{self.suggest(name)}")
        count = function.signature.arity
        if len(node.args) < 2 if count is None else len(node.args) != count:
            raise self.source.error(
                node, f"`{name}` takes {count or 'two or more'} argument{'s' * (count != 1)}"
            )
        read = self.relation if function.signature.takes == "relations" else self.value
        return call(name, *(read(arg, depth) for arg in node.args))

    def expand(self, node: ast.expr, name: str, args: tuple[Expr, ...], depth: int) -> Expr:
        definition = self.definitions[name]
        if len(args) != len(definition.parameters):
            raise self.source.error(node, f"`{name}` is defined with {len(definition.parameters)} arguments")
        if name in self.expanding:
            raise self.source.error(
                node, f"the definitions are circular: {' → '.join((*self.expanding, name))}"
            )
        names = self.names | set(definition.parameters)
        if (name, names) not in self.expanded:
            reader = replace(self, source=definition.source, names=names, expanding=(*self.expanding, name))
            try:
                self.expanded[name, names] = check_size(reader.build(definition.source.root, depth))
            except InputError as error:
                raise (
                    error if self.expanding else InputError(f"in the definition of {name}, {error}")
                ) from None
        body = self.expanded[name, names]
        return (
            check_size(tree.substitute(body, dict(zip(definition.parameters, args, strict=True))))
            if args
            else body
        )

    def binder(self, op: str, node: ast.Call, depth: int) -> Expr:
        usage = self.source.error(node, f"write {_usage(op, self.for_axiom)}")
        if len(node.args) < 2 or (len(node.args) > 2 and op != "All"):
            raise usage
        body, clause, *more = node.args
        bound, *rest = _items(clause) or [clause]
        names = tuple(self.word(item) or "" for item in _items(bound))
        law = self.built_in(rest[0].func) if len(rest) == 1 and isinstance(rest[0], ast.Call) else None
        args: tuple[Expr, ...]
        match op, len(names), rest:
            case "Sum" | "Product" | "Integral", 1, [low, high]:
                args = (self.end(low, depth), self.end(high, depth))
            case "Limit" | "FromAbove", 1, [point]:
                args = (self.end(point, depth),)
            case "Diff", 1, [] | [_]:
                args = (self.value(rest[0] if rest else bound, depth),)
            case "Expect", count, [ast.Call(args=moments, keywords=[])] if (law, count, len(moments)) in (
                ("Normal", 1, 2),
                ("Normal2", 2, 3),
            ):
                op, args = str(law), tuple(self.value(moment, depth) for moment in moments)
            case "All", 1, [quoted] if (text := self.word(quoted, "string")) is not None:
                args = (self.domain(text[1:-1]),)
            case _:
                raise usage
        if "" in names or len(set(names)) < len(names):
            raise usage
        inner = replace(self, names=self.names | set(names))
        if more:
            remaining = ast.copy_location(ast.Call(node.func, [body, *more], []), node)
            return Bind(op, names, inner.relation(remaining, depth), args)
        return Bind(op, names, (inner.relation if op == "All" else inner.value)(body, depth), args)


def _items(node: ast.expr) -> list[ast.expr]:
    return list(node.elts) if isinstance(node, ast.Tuple) else [node]
