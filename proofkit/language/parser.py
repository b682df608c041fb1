"""From text to the tree, through `ast` and a whitelist. Nothing is evaluated."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from proofkit.language import suggestions, tokens, tree
from proofkit.language.binder_reader import is_binder, read_binder, sliced
from proofkit.language.definitions import Definitions
from proofkit.language.domains import Domain, Functions
from proofkit.language.errors import InputError, Undeclared
from proofkit.language.operators import COMPARISONS, OPERATORS, Operator
from proofkit.language.reading import Reading, items
from proofkit.language.tokens import MAX_DEPTH, MAX_DIGITS
from proofkit.language.tree import Call, Expr, Num, Var, call, num
from proofkit.language.tree_size import check_power, check_size

_OPERATORS = {ast.Div: "div", ast.Pow: "pow", ast.MatMult: "matmul"}
_COMPARISONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_BASES = {"log2": 2, "log10": 10}
_TAKE_TUPLES = ("independent", "known", "entropy", "information")


def parse(text: str, names: Iterable[str] = (), definitions: Definitions | None = None) -> Expr:
    """Read an expression or a relation whose variables are `names`."""
    reader = _TreeBuilder(tokens.read(text), frozenset(names), definitions or {})
    return check_size(reader.block(reader.source.root, 0, reader.build))


def parse_relation(
    text: str, names: Iterable[str] = (), definitions: Definitions | None = None, previous: Expr | None = None
) -> Expr:
    """Read a relation. A leading `...` stands for the right side of the relation `previous`."""
    reader = _TreeBuilder(tokens.read(text), frozenset(names), definitions or {}, previous=previous)
    return check_size(reader.relation(reader.source.root, 0))


def parse_domain(
    text: str,
    names: Iterable[str] = (),
    definitions: Definitions | None = None,
    *,
    for_axiom: bool = False,
    later: Iterable[str] = (),
) -> Domain:
    """Read a domain. A name that is declared `later` hides no built-in, but is no shorthand such as `R`."""
    return _TreeBuilder(
        tokens.read("0"), frozenset(names), definitions or {}, frozenset(later), for_axiom
    ).domain(text)


def parse_end(text: str, names: Iterable[str] = ()) -> Expr:
    """Like `parse`, but the text may also be `oo` or `-oo`."""
    reader = _TreeBuilder(tokens.read(text), frozenset(names), {})
    root = reader.source.root
    return check_size(reader.infinity(root) or reader.block(root, 0, reader.build))


def parse_template(text: str, names: Iterable[str]) -> Expr:
    """Read a formula of an operator's record, in which a name may also stand for a relation."""
    reader = _TreeBuilder(tokens.read(text), frozenset(names), {}, for_template=True)
    return reader.infinity(reader.source.root) or reader.build(reader.source.root, 0)


def parse_axiom(text: str, names: Iterable[str], definitions: Definitions) -> Expr:
    """Read a relation that may also hold `FromAbove`, an infinite limit and the domains of axioms."""
    reader = _TreeBuilder(tokens.read(text), frozenset(names), definitions, for_axiom=True)
    return reader.relation(reader.source.root, 0)


def _functions(word: str) -> list[Operator]:
    """The operators that are written `word(...)`. Of those that look alike, the first is read."""
    found = (operator for operator in OPERATORS.values() if operator.callable and operator.word == word)
    return sorted(
        (operator for operator in found if operator.signature.arity != 0), key=lambda o: o.name != word
    )


def _takes(operator: Operator, count: int, keyword: str) -> bool:
    arity = operator.signature.arity
    return operator.keyword == keyword and (count >= 2 if arity is None else count + bool(keyword) == arity)


def _is_constant(name: str | None) -> bool:
    return name in OPERATORS and OPERATORS[name].signature.arity == 0


@dataclass(frozen=True)
class _TreeBuilder(Reading):
    expanded: dict[tuple[str, frozenset[str]], Expr] = field(default_factory=dict)
    expanding: tuple[str, ...] = ()
    previous: Expr | None = None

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
            case ast.Attribute(owner, attribute) if self.source.leaves[attribute] == ("sign", "factorial"):
                return call("factorial", self.value(owner, depth))
            case ast.Attribute() if (name := self.built_in(node)) and name != "oo" and _is_constant(name):
                return call(name)
            case ast.Attribute():
                raise self.source.error(node, "a claim cannot call code or read an attribute other than `.T`")
            case ast.Subscript(mean, inner) if self.word(mean) == self.built_in(mean) == "E":
                return call("Expect", self.value(inner, depth))
            case ast.Subscript(owner, ast.Slice(ast.expr() as first, ast.expr() as last, None)):
                return sliced(self.value(owner, depth), self.value(first, depth), self.end(last, depth))
            case ast.Slice():
                raise self.source.error(node, "write `X[1:t]`, with both ends, for the members 1 to t")
            case ast.Subscript(array, index) if len(indices := items(index)) in (1, 2):
                return call("index", *(self.value(part, depth) for part in (array, *indices)))
            case ast.Call():
                return self.application(node, depth)
            case ast.Constant():
                raise self.source.error(node, "`...` may only open a claim that continues a chain")
            case ast.List():
                raise self.source.error(node, "square brackets only index; group with round ones")
        raise self.source.error(node, "this form is not part of the claim language")

    def block(self, node: ast.expr, depth: int, read: Callable[[ast.expr, int], Expr]) -> Expr:
        """A term, or a tuple of them."""
        if not isinstance(node, ast.Tuple) or not node.elts:
            return read(node, depth)
        return call("tuple", *(self.block(part, depth + 1, self.value) for part in node.elts))

    def leaf(self, node: ast.Name, depth: int) -> Expr:
        kind, word = self.source.leaves[node.id]
        if kind == "number":
            number = tokens.read_number(word)
            if number is None:
                raise self.source.error(node, f"this number is too large; the limit is {MAX_DIGITS:,} digits")
            return Num(number)
        if kind == "string":
            raise self.source.error(node, "quoted text may only be the domain of a binder such as `All`")
        if word in self.names:
            return Var(word)
        if word in self.definitions:
            return self.expand(node, word, (), depth)
        name = self.built_in(node) or ""
        if name == "oo" and not self.for_axiom:
            raise self.source.error(node, "`oo` may only be the end of a range or the point of a limit")
        if _is_constant(name):
            return call(name)
        constant = word[0] in "CcK" and not word[1:].isalpha()
        hint = f". If it is an unspecified constant, {suggestions.CONSTANT}" * constant
        error = self.source.error(
            node, f"`{word}` is not declared; give it a domain{self.suggest(word)}{hint}"
        )
        raise Undeclared(str(error), word)

    def suggest(self, word: str) -> str:
        return suggestions.suggestion(word, (*self.names, *self.definitions))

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
        if name is not None:
            return self.built_in_call(name, node, depth)
        if node.keywords:
            raise self.source.error(node, "only a built-in form takes `given=` or `where=`")
        args = tuple(self.value(arg, depth) for arg in node.args)
        if word in self.definitions and word not in self.names:
            return self.expand(node, str(word), args, depth)
        if not args or not isinstance(node.func, ast.Name | ast.Subscript | ast.Call):
            raise self.source.error(node, "only a function can be called; write `*` for a product")
        return call("apply", self.value(node.func, depth), *args)

    def built_in_call(self, name: str, node: ast.Call, depth: int) -> Expr:
        if is_binder(self, name, node):
            return read_binder(self, name, node, depth)
        match name, node.args, node.keywords:
            case "defined", [term], []:
                return tree.defined(self.value(term, depth))
            case "log2" | "log10", [term], []:
                return call("log_base", self.value(term, depth), num(_BASES[name]))
            case "norm", [vector, order], [] if (p := self.end(order, depth)) != tree.MINUS_INFINITY:
                op = "maxnorm" if p == tree.INFINITY else "norm" if p == num(2) else "pnorm"
                return call(op, self.value(vector, depth), *[p] * (op == "pnorm"))
            case "belongs", [term, quoted], [] if text := self.word(quoted, "string"):
                if not isinstance(domain := self.domain(text[1:-1], depth), Functions):
                    raise self.source.error(node, "write belongs(f, 'function(D, classes)')")
                return call(name, self.value(term, depth), domain)
        function = self.function(name, node)
        args = []
        for position, arg in enumerate((*node.args, *self.keywords(node).values())):
            read = self.relation if function.signature.takes_relation(position) else self.value
            joint = name in _TAKE_TUPLES or position == len(node.args)
            args.append(self.block(arg, depth, read) if joint else read(arg, depth))
        joined = function.name == "entropy" and tree.op_of(args[0]) == "tuple"
        return call("joint_entropy" if joined else function.name, *args)

    def function(self, name: str, node: ast.Call) -> Operator:
        count, keyword = len(node.args), " ".join(self.keywords(node))
        own = OPERATORS.get(name)
        if (
            own
            and own.callable
            and own.signature.arity != 0
            and _takes(own, count, keyword)
            and (not own.written or self.word(node.func, "sign"))
        ):
            return own
        if not (functions := _functions(name)):
            if name in ("defined", *_BASES):
                raise self.source.error(node, f"`{name}` takes 1 argument")
            advice = self.suggest(name) or "; declare one of your own in a domain such as `map(real, real)`"
            reason = suggestions.missing(name) or f"no such function{advice}"
            raise self.source.error(node, f"cannot call `{name}`: {reason}")
        if fitting := [function for function in functions if _takes(function, count, keyword)]:
            return fitting[0]
        if not (alike := [function for function in functions if function.keyword == keyword]):
            raise self.source.error(node, f"`{name}` takes no `{keyword or '**'}=`")
        counts = {
            str((f.signature.arity or 0) - bool(keyword)) if f.signature.arity else "two or more"
            for f in alike
        }
        raise self.source.error(
            node, f"`{name}` takes {' or '.join(sorted(counts))} argument{'s' * (counts != {'1'})}"
        )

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
                raise (error if self.expanding else error.within(f"in the definition of {name}")) from None
        body = self.expanded[name, names]
        return (
            check_size(tree.substitute(body, dict(zip(definition.parameters, args, strict=True))))
            if args
            else body
        )
