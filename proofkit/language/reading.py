"""What the readers of terms and of binders share: the names in reach, and what may stand where."""

from __future__ import annotations

import ast
from dataclasses import dataclass, replace
from typing import Self

from proofkit.language import tokens, tree
from proofkit.language.definitions import Definitions
from proofkit.language.domain_reader import DomainReader
from proofkit.language.domains import Domain
from proofkit.language.operators import is_relation
from proofkit.language.tokens import ParsedText
from proofkit.language.tree import Expr, Var
from proofkit.language.tree_size import check_size

ALIASES = {"abs": "Abs", "max": "Max", "min": "Min", "π": "pi", "∞": "oo", "ln": "log"}
SHORTHANDS = {"e": "E", "P": "Prob"}


@dataclass(frozen=True)
class Reading:
    source: ParsedText
    names: frozenset[str]
    definitions: Definitions
    later: frozenset[str] = frozenset()  # declared too, so that none of them is a shorthand
    for_axiom: bool = False
    for_template: bool = False  # a name may stand for a relation

    def build(self, node: ast.expr, depth: int) -> Expr:
        raise NotImplementedError

    def inside(self, *names: str) -> Self:
        return replace(self, names=self.names | set(names))

    def value(self, node: ast.expr, depth: int) -> Expr:
        expr = self.build(node, depth)
        if is_relation(expr):
            raise self.source.error(node, "a value is needed here, not a relation")
        return expr

    def relation(self, node: ast.expr, depth: int) -> Expr:
        expr = self.build(node, depth)
        if not is_relation(expr) and not (self.for_template and isinstance(expr, Var)):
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

    def domain(self, text: str, depth: int = 0) -> Domain:
        def read_end(end: str) -> Expr:
            reader = replace(self, source=tokens.read(end))
            return check_size(reader.end(reader.source.root, depth))

        declared = self.names | self.definitions.keys()
        return DomainReader(read_end, declared, self.later, self.for_axiom).read(text)

    def word(self, node: ast.expr, kind: str = "name") -> str | None:
        found, word = self.source.leaves[node.id] if isinstance(node, ast.Name) else ("", "")
        return word if found == kind else None

    def built_in(self, node: ast.expr) -> str | None:
        """The name at `node` unless a variable or definition hides it; `builtin.E` is never hidden."""
        if isinstance(node, ast.Attribute) and self.word(node.value) == "builtin":
            return self.source.leaves[node.attr][1]
        name = self.word(node)
        if name is None or name in self.names or name in self.definitions:
            return self.word(node, "sign")
        return name if name in self.later and name in SHORTHANDS else (ALIASES | SHORTHANDS).get(name, name)

    def keywords(self, node: ast.Call) -> dict[str, ast.expr]:
        found = {self.source.leaves[k.arg][1] if k.arg else "": k.value for k in node.keywords}
        if len(found) < len(node.keywords):
            raise self.source.error(node, "a keyword is repeated")
        return found


def items(node: ast.expr) -> list[ast.expr]:
    return list(node.elts) if isinstance(node, ast.Tuple) else [node]
