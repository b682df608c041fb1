"""Choosing theorems about norms, eigenvalues and determinants, and proving equations between matrices."""

from __future__ import annotations

from itertools import combinations, permutations
from typing import Any

from proofkit.language.tree import ARRAYS, Call, Expr, Var, call, free_names, num, walk
from proofkit.search.prove import shapes
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.arrays import Array, as_array, value_expr
from proofkit.trusted.algebra.polynomial import ONE
from proofkit.trusted.algebra.terms import minus

_NORMS = ("norm", "fronorm", "opnorm", "smax")
MAX_TERMS = 7


def _mentioned(script: Script, *ops: str) -> list[Any]:
    """Terms as the goal writes them, and as its normal form and the related facts do."""
    gap, polys = script.gap, script.context.facts
    related = shapes.related(script.context, gap)
    written = [
        fact for fact in script.stated() if (poly := polys[fact]) and (poly in related or -poly in related)
    ]
    return shapes.terms_of([script.goal.relation, gap.expr, *written], *ops)


def _arrays(script: Script, *ops: str) -> list[Expr]:
    distinct: dict[Any, Expr] = {}
    for term in _mentioned(script, *ops):
        if isinstance(script.normal(term.args[0]), Array):
            distinct.setdefault(
                script.scalar(call("fronorm", term.args[0])) if ops[0] in _NORMS else script.scalar(term),
                term.args[0],
            )
    return list(distinct.values())[:MAX_TERMS]


def _shape(script: Script, expr: Expr) -> dict[str, Expr]:
    array = as_array(script.context, script.normal(expr))
    return {"m": array.rows.expr, "n": array.columns.expr}


def _square(script: Script, name: str, matrix: Expr, **others: Any) -> bool:
    return script.offer(name, n=_shape(script, matrix)["n"], A=matrix, **others)


def add_norm_facts(script: Script) -> bool:
    if not script.first_time("norms"):
        return False
    count = len(script.context.facts)
    roots = [
        atom
        for poly in (script.gap, *shapes.related(script.context, script.gap))
        for atom in poly.atoms
        if atom.op in (*_NORMS, "smin")
    ]
    arrays = _arrays(script, *_NORMS) if roots else []
    dots, least = _mentioned(script, "dot"), _arrays(script, "smin")
    for array in arrays:
        _split(script, array, depth=2)
        if _shape(script, array)["n"] != num(1):
            script.offer("norms_compared", **_shape(script, array), A=array)
    for left, right in combinations(arrays, 2):
        if _shape(script, left) == _shape(script, right):
            script.offer("cauchy_schwarz", **_shape(script, left), A=left, B=right) if dots or _mentioned(
                script, "trace"
            ) else None
            known = {script.scalar(call("fronorm", array)) for array in arrays}
            for other in (right, call("neg", right)):
                if script.scalar(call("fronorm", call("add", left, other))) in known:
                    script.offer("triangle", **_shape(script, left), A=left, B=other)
    for dot in dots[:MAX_TERMS] if roots else ():
        script.offer("cauchy_schwarz", **_shape(script, dot.args[0]), A=dot.args[0], B=dot.args[1])
        for side in dot.args:
            _split(script, side, depth=1)
    products = [
        monomial
        for monomial in script.gap.terms
        if sum(k for a, k in monomial if a.op in ("dot", "trace")) > 1
    ]
    for term in shapes.terms_of((shapes.unit(monomial).expr for monomial in products), "dot", "trace")[
        :MAX_TERMS
    ]:
        inner = term.args[0]
        left, right = (
            term.args
            if term.op == "dot"
            else (call("transpose", inner.args[0]), inner.args[1])
            if isinstance(inner, Call) and inner.op == "matmul"
            else (call("eye", _shape(script, inner)["n"]), inner)
        )
        script.offer("cauchy_schwarz_squared", **_shape(script, left), A=left, B=right)
    for left, right in permutations(least, 2):
        if _shape(script, left) == _shape(script, right):
            script.offer("weyl", **_shape(script, left), A=left, B=right)
    for array in least:
        script.offer("norms_compared", **_shape(script, array), A=array)
    for term in _mentioned(script, "matmul") if any(atom.op in ("opnorm", "smin") for atom in roots) else ():
        _split(script, term, depth=1)
        if least and _shape(script, term)["n"] == num(1):
            script.offer("least_stretch", **_shape(script, term.args[0]), A=term.args[0], v=term.args[1])
    return len(script.context.facts) > count


def _split(script: Script, array: Expr, depth: int) -> None:
    """Bound the norm of a sum or product by those of its parts."""
    if not isinstance(array, Call) or depth < 0 or array.op not in ("add", "matmul", "neg", "mul", "div"):
        return
    parts = array.args
    if array.op == "add":
        parts = (array.args[0], Call("add", array.args[1:]) if len(array.args) > 2 else array.args[1])
        script.offer("triangle", **_shape(script, array), A=parts[0], B=parts[1])
    elif array.op == "matmul":
        script.offer(
            "submultiplicative",
            **_shape(script, parts[0]),
            p=_shape(script, parts[1])["n"],
            A=parts[0],
            B=parts[1],
        )
    for part in parts:
        if isinstance(script.normal(part), Array):
            _split(script, part, depth - 1)


def add_spectral_facts(script: Script) -> bool:
    if not script.first_time("spectrum"):
        return False
    count, context = len(script.context.facts), script.context
    names = free_names(script.gap.expr)
    definite = [Var(n) for n, domain in context.domains.items() if n in names and domain.op in ("psd", "pd")]
    for term in _mentioned(script, "det"):
        _determinant(script, term.args[0])
    extremes = [(op, array) for op in ("lmin", "lmax") for array in _arrays(script, op)]
    symmetric = list(dict.fromkeys([*(array for _, array in extremes), *definite]))
    vectors = [side for dot in _mentioned(script, "dot") for side in _suffixes(dot.args[1])]
    for term in shapes.terms_of([script.gap.expr], "lmin", "lmax"):
        matrix = term.args[0]
        if isinstance(matrix, Call) and matrix.op == "hadamard":
            _square(script, "schur_product", matrix.args[0], B=matrix.args[1])
        v = script.fresh("v")
        if _square(
            script, "least_eigenvector" if term.op == "lmin" else "greatest_eigenvector", matrix, v=v.name
        ):
            vectors += [
                side
                for dot in shapes.terms_of(
                    [script.scalar(call("dot", v, call("matmul", matrix, v))).expr], "dot"
                )
                for side in _suffixes(dot.args[1])
            ]
    for term in (
        _mentioned(script, "matmul") if extremes and _mentioned(script, "smin", "opnorm", "smax") else ()
    ):
        for name in ("gram_spectrum", "gram_least"):
            script.offer(name, **_shape(script, term.args[1]), A=term.args[1])
    traces = _mentioned(script, "trace", "opnorm")
    for term in shapes.terms_of([script.gap.expr], "opnorm") if symmetric else ():
        matrix, v, line = term.args[0], script.fresh("v"), shapes.linear_in(script.gap, term)
        if script.normal(matrix) == script.normal(call("transpose", matrix)):
            symmetric.append(matrix)
            if line and line[0].lead < 0 and _square(script, "extreme_eigenvector", matrix, v=v.name):
                vectors.append(v)
    vectors = list(dict.fromkeys(vectors))[:MAX_TERMS]
    if _mentioned(script, "inv"):
        pairs = [
            pair for pair in combinations(vectors, 2) if _shape(script, pair[0]) == _shape(script, pair[1])
        ]
        vectors += [combined for u, v in pairs[:6] for combined in (minus(u, v), call("add", u, v))]
    for matrix in symmetric:
        for vector in vectors:
            if _shape(script, vector)["m"] == _shape(script, matrix)["n"]:
                _square(script, "rayleigh", matrix, p=num(1), V=vector)
        if traces:
            _square(script, "spectrum", matrix)
    for matrix in (
        definite if any(term.op == "trace" and shapes.terms_of([term], "matmul") for term in traces) else ()
    ):
        root = script.fresh("R")
        if _square(script, "square_root", matrix, R=root.name):
            for other in symmetric:
                _square(script, "rayleigh", other, p=_shape(script, root)["n"], V=root)
            script.replace(matrix, call("matmul", root, root))
    return len(script.context.facts) > count


def _suffixes(word: Expr) -> list[Expr]:
    if not (isinstance(word, Call) and word.op == "matmul"):
        return [word]
    left, right = word.args
    regrouped = isinstance(left, Call) and left.op == "matmul"
    return [
        word,
        *(
            _suffixes(call("matmul", left.args[1], right))
            if regrouped and isinstance(left, Call)
            else _suffixes(right)
        ),
    ]


def _determinant(script: Script, matrix: Expr) -> None:
    size = _shape(script, matrix)["n"]
    match matrix:
        case Call("matmul", (left, right)):
            _square(script, "determinant_of_product", left, B=right)
            for part in (left, right):
                _determinant(script, part) if _shape(script, part)["m"] == _shape(script, part)["n"] else None
        case Call("transpose" | "inv" as op, (inner,)):
            _square(script, "determinant_of_product", inner, B=matrix if op == "inv" else inner)
            _square(script, "determinant_of_multiple", inner, c=num(1))
        case Call("mul" | "div" | "neg" as op, parts):
            inner = next(part for part in parts if isinstance(script.normal(part), Array))
            _square(
                script,
                "determinant_of_multiple",
                inner,
                c=Call(op, tuple(num(1) if p == inner else p for p in parts)),
            )
        case Call("add", (Call("eye"), Call("matmul", (left, right)))) | Call(
            "add", (Call("matmul", (left, right)), Call("eye"))
        ):
            script.offer("sylvester", **_shape(script, left), A=left, B=right)
    if script.normal(matrix) == script.normal(call("transpose", matrix)) and script.first_time(
        ("definite", matrix)
    ):
        script.tried -= {"spectrum"}
        least = call("lmin", matrix)
        if any(script.attempt(lambda s, op=op: s.have(call(op, least, num(0))), 0.3) for op in (">", ">=")):  # type: ignore[misc]
            script.offer("definite_determinant", n=size, A=matrix)
        script.tried |= {"spectrum"}


def by_stretched_vector(script: Script) -> None:
    """To bound an operator norm from above, bound the image of the vector that attains it."""
    for term in shapes.terms_of([script.gap.expr], "opnorm"):
        line, v = shapes.linear_in(script.gap, term), script.fresh("v")
        if line and line[0].lead < 0 and script.first_time("stretch"):
            script.theorem("greatest_stretch", **_shape(script, term.args[0]), A=term.args[0], v=v.name)
            script.replace(term, call("norm", call("matmul", term.args[0], v)))
            script.finish()
            return
    raise Stuck


def add_entry_facts(script: Script) -> bool:
    found = False
    for node in dict.fromkeys(walk(script.gap.expr)):
        owner = node.args[0] if isinstance(node, Call) and node.op == "index" else None
        if (
            isinstance(owner, Var)
            and isinstance(node, Call)
            and script.context.domains[owner.name].op in ARRAYS
        ):
            size = _shape(script, owner)["m"]
            if len(node.args) == 3:
                found |= _square(script, "trace_by_entries", owner)
            elif free_names(node) <= script.context.domains.keys():
                found |= script.offer("entry", n=size, v=owner, i=node.args[1])
            else:
                for name in sorted(free_names(script.gap.expr)):
                    if script.context.domains[name] == script.context.domains[owner.name]:
                        found |= script.offer("dot_by_entries", n=size, v=owner, w=Var(name))
    return found


def by_entries(script: Script) -> None:
    """For matrices of small fixed sizes."""
    domains = [script.context.domains[name] for name in free_names(script.goal.relation)]
    sizes = [
        size
        for domain in domains
        if domain.op in ("vector", "matrix", "symmetric", "psd", "pd")
        for size in domain.args
    ]
    if script.context.by_entries or not sizes or any(script.scalar(size).constant is None for size in sizes):
        raise Stuck
    script.use("entries")
    script.finish()


def equation(script: Script) -> None:
    """Clear an inverse from the left of a matrix equation, or show that the difference has norm zero."""
    left, right = script.comparison.args
    difference = as_array(script.context, script.normal(minus(left, right)))
    firsts = [
        word[0] for word in difference.terms if word and not script.context.by_entries and word[0].inverse_of
    ]
    if firsts and script.first_time(("cancel", firsts[0])) and script.times("cancel") < 4:
        matrix = value_expr(script.context, firsts[0].inverse_of, left)
        columns = difference.columns.expr if difference.columns != ONE else num(1)
        if script.attempt(
            lambda s: (
                s.theorem("cancellation", n=difference.rows.expr, A=matrix, p=columns, B=left, C=right),
                s.close("evident"),
            ),
            0.5,
        ):
            return
    if not script.attempt(by_entries, 0.7):
        raise Stuck
