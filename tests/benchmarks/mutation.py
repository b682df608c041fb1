"""Remove each side condition of the trusted checker in turn, and see that a test of it fails.

A side condition is a statement that only checks: a call in `GUARDS`, or a `raise` under an `if`. Run as a
script, this also lists those that survive.
"""

import ast
import importlib
import inspect
import os
import pkgutil
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, ModuleType

import proofkit.trusted

# The tests import one another from the root of the checkout.
sys.path.append(str(Path(__file__).parents[2]))
test_side_conditions = importlib.import_module("tests.soundness.test_side_conditions")

GUARDS = ("need", "_need", "_need_defined", "fit", "require", "require_real", "scalar", "conditions_for")
# These read documents and certificates, and the tests of the runner cover them.
SKIPPED = ("premises", "certificate", "recheck")


def is_guard(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(_, name))):
            return name in GUARDS
        case ast.If(_, [ast.Raise(error)], []):
            # A limit on work is no condition of soundness, and a bare `raise` only passes one on.
            return error is not None and "TooCostly" not in ast.unparse(error)
    return False


def guards() -> Iterator[tuple[ModuleType, int]]:
    for found in pkgutil.walk_packages(proofkit.trusted.__path__, "proofkit.trusted."):
        if not found.name.endswith(SKIPPED):
            module = importlib.import_module(found.name)
            nodes = ast.walk(ast.parse(inspect.getsource(module)))
            yield from sorted({(module, n.lineno) for n in nodes if isinstance(n, ast.stmt) and is_guard(n)})


def remove(module: ModuleType, line: int) -> None:
    """Give the live functions of the module the code that they have without that line's statement."""

    class Remover(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            if isinstance(node, ast.stmt) and node.lineno == line and is_guard(node):
                return ast.copy_location(ast.Pass(), node)
            return self.generic_visit(node)

    def install(code: CodeType, owner: object) -> None:
        for part in code.co_consts:
            live = inspect.unwrap(vars(owner).get(part.co_name)) if isinstance(part, CodeType) else None
            if inspect.isclass(live):
                install(part, live)
            elif inspect.isfunction(live) and live.__code__.co_firstlineno == part.co_firstlineno:
                live.__code__ = part

    install(compile(Remover().visit(ast.parse(inspect.getsource(module))), "mutant", "exec"), module)


def passes(mutation: tuple[ModuleType, int] | None) -> bool:
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 10)
        if mutation:
            remove(*mutation)
        for case in test_side_conditions.CASES:
            test_side_conditions.test_the_checker_rejects(case)
        os._exit(0)
    finally:
        os._exit(1)


def survivors() -> tuple[list[tuple[ModuleType, int]], int]:
    if not passes(None):
        raise RuntimeError("the tests fail with nothing removed")
    found = list(guards())
    return [guard for guard in found if passes(guard)], len(found)


def figures() -> Iterator[tuple[str, str]]:
    left, total = survivors()
    yield "side conditions of the checker whose removal fails a test", f"{total - len(left)} of {total}"


if __name__ == "__main__":
    left, total = survivors()
    for module, line in left:
        print(f"{module.__name__}:{line}: {inspect.getsource(module).splitlines()[line - 1].strip()}")
    print(f"{total - len(left)} of {total} removals fail a test")
