"""The second stage of the reader: which symbols are numbers, vectors or matrices.

Each node admits some shapes, and they are narrowed until all fit: the sides of an inequality are numbers, and
what stands under a norm is not. Where several remain, the rest of the paper speaks through `prior`, and
convention last. `products` applies the outcome.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise

from proofkit.reader.blocks import block_shapes
from proofkit.reader.terms import (
    MATRIX,
    ROW,
    SCALAR,
    SEALED,
    VECTOR,
    ZERO,
    Head,
    Term,
    base_letter,
    is_opaque,
    key,
    walk,
)

ARRAY = "array"  # a vector or a matrix
_NEAR_USE = 4  # the weight of one use in the same section
OF_MATRICES = ("trace", "det", "lmax", "lmin", "smax", "smin")
FLIPPED = {VECTOR: ROW, ROW: VECTOR}
_ALL = (SCALAR, VECTOR, ROW, MATRIX)
_OF_A_SYMBOL = frozenset((SCALAR, VECTOR, MATRIX))
_TIMES = {
    **{(SCALAR, shape): shape for shape in _ALL},
    **{(shape, SCALAR): shape for shape in _ALL},
    (ROW, VECTOR): SCALAR,
    (VECTOR, ROW): MATRIX,
    (MATRIX, VECTOR): VECTOR,
    (ROW, MATRIX): ROW,
    (MATRIX, MATRIX): MATRIX,
}
_LOOSE_TIMES = {**_TIMES, (VECTOR, VECTOR): SCALAR}
_VECTOR_LETTERS = re.compile(
    r"^(?:\\\w+\{)*(?:[beghuvwxyz]|\\(?:theta|beta|xi|zeta|(?:var)?epsilon|(?:var)?phi))\}*$"
)
_MATRICES = re.compile(r"\\nabla ?(?:_\{.*?\})?\^ ?\{ ?2|\\nabla_\{[w-z]{2}\} |\\mathrm\{(?:[dD]iag|basis)")
_MATRIX_LETTERS = re.compile(r"P|\\(?:Phi|Psi|Pi|Sigma)")
# The last kind is how the name of an undefined macro gives its font, as in `\bfA`.
_FONTS = re.compile(r"\\(?:boldsymbol|hat|tilde|bar|math[a-z]+|[a-z]{1,4}(?=[A-Z]))|[{}\\]")
_RATES = re.compile(r"\\(?:alpha|beta|gamma|eta|lambda|rho)")
_OPERATIONS = re.compile(
    r"[_^]|\\(?:o?dot|otimes|circ|oplus|mathrm\{(?:entry|tuple|(?:lim|arg|ess)(?:min|max|sup|inf)?)\})"
)

Prior = Callable[[Term], tuple[str, int]]  # a shape or "", and the weight of the evidence
Shapeset = frozenset[str]
Expected = Mapping[Head, tuple[str, int]]


def head_of(term: Term) -> Head:
    """All symbols with one head have one shape. Each use of an unknown operation has its own."""
    if term.op == "eye":
        return term.args[0].head
    if term.form == SEALED:
        return term.name.partition("<")[0], term.form
    return key(term) if _OPERATIONS.match(term.name) else term.name, term.form.lstrip("@")


def chained(shapes: Iterable[str]) -> str:
    """The shape of a product, or "" if it has none."""
    result = SCALAR
    for shape in shapes:
        result = _LOOSE_TIMES.get((result, shape), "")
    return result


def _is_leaf(term: Term) -> bool:
    return term.op in ("symbol", "bound", "eye")


def is_capital(leaf: Term) -> bool:
    letters = _FONTS.sub("", base_letter(head_of(leaf)[0]))
    return (
        letters[:1].isupper() and not (r"\mathrm" in leaf.name and len(letters) > 1) and leaf.form != SEALED
    )


def may_be_an_array(term: Term) -> bool:
    """By its letters alone."""
    if _is_leaf(term):
        is_a_chance = term.is_called and term.name in ("P", "Q")
        return _by_spelling(term)[0] in (VECTOR, MATRIX) or (is_capital(term) and not is_a_chance)
    return term.op != "indicator" and any(map(may_be_an_array, term.args))


def _by_spelling(leaf: Term) -> tuple[str, int]:
    name = head_of(leaf)[0]
    if block_shapes(leaf) or _MATRICES.match(name):
        return MATRIX, 1000
    if leaf.span:
        return SCALAR, 1000
    if name.startswith(r"\nabla") or name == r"\mathbb{1}":
        return VECTOR, 1000
    if re.search(r"\\boldsymbol|\\vec", name) and leaf.form != SEALED and "##" not in leaf.form:
        return MATRIX if is_capital(leaf) else VECTOR, 2
    return "", 0


@cache
def _signatures(op: str, name: str, loose: bool) -> list[tuple[tuple[str, ...], str]]:
    """The shapes that two operands may have, each with the result. `loose` admits rarer uses."""
    same = _ALL if loose else (SCALAR,)
    if op == "mul":
        return list((_LOOSE_TIMES if loose and not name else _TIMES).items())
    if op == "add":
        return [((shape, shape), shape) for shape in _ALL]
    if op == "relation":
        shapes = (
            _ALL if name in ("==", "!=") or name[0] == "\\" else (MATRIX,) if name == "preceq" else (SCALAR,)
        )
        return [((shape, shape), SCALAR) for shape in shapes]
    if op in ("div", "pow"):
        return [((shape, SCALAR), shape) for shape in (_ALL if op == "div" or loose else (SCALAR, MATRIX))]
    if op == "inner":
        return [((shape, shape), SCALAR) for shape in (VECTOR, MATRIX)]
    if op == "spread":
        return [((SCALAR, SCALAR), SCALAR), ((VECTOR, VECTOR), MATRIX)]
    if op == "norm":
        return [((shape,), SCALAR) for shape in ((MATRIX,) if name in ("F", "op") else _ALL[1:])]
    if op == "transpose":
        return [
            ((shape,), FLIPPED.get(shape, shape)) for shape in (_ALL if name == "T" and loose else _ALL[1:])
        ]
    if op == "call" and name in OF_MATRICES:
        return [((shape,), SCALAR) for shape in (MATRIX, *[SCALAR] * loose)]
    if op == "call" and name == "Abs":
        return [((shape,), SCALAR) for shape in same]
    if op in ("neg", "mean", "sum", "integral") or (op == "product" and loose):
        return [((shape,), shape) for shape in _ALL]
    return [((shape,), shape) for shape in (same if op == "call" else (SCALAR,))]


@lru_cache(maxsize=2**14)
def _fitting(
    op: str, name: str, loose: bool, operands: tuple[Shapeset, ...], results: Shapeset
) -> tuple[Shapeset, ...]:
    """What is left of each operand's shapes, and last of the result's."""
    fits = [
        (*shapes, result)
        for shapes, result in _signatures(op, name, loose)
        if result in results
        and all(shape in allowed for shape, allowed in zip(shapes, operands, strict=True))
    ]
    return tuple(map(frozenset, zip(*fits, strict=True))) if fits else ()


def _has_a_row(term: Term) -> bool:
    """Whether it is a product in which something follows a transpose."""
    return term.op == "mul" and any(arg.op == "transpose" and arg.form != "T" for arg in term.args[:-1])


class _Network:
    """A cell for each head and each inner node, and a rule for each operation between cells."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self.cells: list[Shapeset] = []
        self.heads: dict[Head, int] = {}
        self.leaves: dict[Head, Term] = {}
        self._rules: list[tuple[str, str, tuple[int, ...]]] = []
        self._watchers: list[list[int]] = []
        # Where inner products are written with a transpose, two vectors side by side are not one.
        self._products = "transposing" * any(_has_a_row(part) for part in walk(*terms))
        for term in terms:
            self._cell_of(term)

    def _new(self, shapes: Iterable[str]) -> int:
        self.cells.append(frozenset(shapes))
        self._watchers.append([])
        return len(self.cells) - 1

    def _rule(self, op: str, name: str, *operands: int) -> int:
        cells = (*operands, self._new(_ALL))
        for cell in cells:
            self._watchers[cell].append(len(self._rules))
        self._rules.append((op, name, cells))
        return cells[-1]

    def _cell_of(self, term: Term) -> int:
        args = [self._cell_of(arg) for arg in term.args] if term.op != "eye" else []
        if _is_leaf(term):
            if (head := head_of(term)) not in self.heads:
                self.heads[head], self.leaves[head] = self._new(block_shapes(term) or _OF_A_SYMBOL), term
                if is_opaque(term) and term.args[0].form.startswith("lim"):
                    self._rule("add", "", self.heads[head], args[0])  # a limit has the shape of its body
            return self.heads[head]
        if term.op == "number":
            return self._new(_ALL if term == ZERO else (SCALAR,))
        if term.op in ("add", "mul"):
            result = args[0]
            for arg in args[1:]:
                result = self._rule(term.op, self._products, result, arg)
            return result
        if term.op in ("relation", "div", "pow", "inner", "spread"):
            return self._rule(term.op, term.name, *args)
        for other in args[1:] if len(args) == 3 or term.op == "call" else ():
            self._rule("number", "", other)
        if term.op == "limit" and term.form.startswith("lim"):
            return args[0]
        return self._rule(term.op, term.form if term.op == "transpose" else term.name, args[0])

    def narrowed(
        self, cells: Sequence[Shapeset], loose: bool, changed: int | None = None
    ) -> list[Shapeset] | None:
        """None if nothing fits."""
        left = list(cells)
        pending = set(range(len(self._rules)) if changed is None else self._watchers[changed])
        while pending:
            op, name, members = self._rules[pending.pop()]
            if not (
                fits := _fitting(
                    op, name, loose, tuple(left[cell] for cell in members[:-1]), left[members[-1]]
                )
            ):
                return None
            for cell, shapes in zip(members, fits, strict=True):
                if not left[cell] <= shapes:
                    left[cell] &= shapes
                    pending.update(self._watchers[cell])
        return left


def shown_by(term: Term, known: Mapping[Head, str] = {}) -> dict[Head, str]:
    """What a formula's structure shows of its symbols: a shape, or ARRAY."""
    network = _Network([term])
    cells = list(network.cells)
    for head in network.heads.keys() & known.keys():
        cells[network.heads[head]] = frozenset((known[head],))
    left = network.narrowed(cells, loose=False)
    found = {head: left[cell] for head, cell in network.heads.items()} if left else {}
    return {
        head: ARRAY if len(s) > 1 else next(iter(s))
        for head, s in found.items()
        if len(s) == 1 or SCALAR not in s
    }


def solved(
    terms: Sequence[Term], prior: Prior, known: Mapping[Head, str] = {}, matrices: Iterable[Head] = ()
) -> dict[Head, str]:
    """`known`, with a shape for each further symbol of these terms. `matrices` are such if that fits."""
    network = _Network(terms)
    cells = [frozenset((known[head],)) if head in known else None for head in network.heads]
    start = list(network.cells)
    for cell, fixed in zip(network.heads.values(), cells, strict=True):
        start[cell] = fixed or start[cell]
    left = network.narrowed(start, loose=True) or start

    def settle(head: Head, wishes: Iterable[Iterable[str]], loose: bool) -> None:
        nonlocal left
        cell = network.heads[head]
        for wish in filter(None, (left[cell].intersection(wish) for wish in wishes)):
            if tried := network.narrowed([*left[:cell], wish, *left[cell + 1 :]], loose, cell):
                left = tried
                return

    expected = {
        head: _expected(prior(leaf), _by_spelling(leaf))
        for head, leaf in network.leaves.items()
        if head not in known
    }
    if any(part.op == "mul" and _multiplies_capitals(part) for part in walk(*terms)):
        for head, (shape, weight) in expected.items():  # a distant use is too little to let them commute
            if shape == SCALAR and weight < _NEAR_USE and is_capital(network.leaves[head]):
                expected[head] = "", 0
    for part in walk(*terms):  # the w of w² is a number, though it is a vector elsewhere in the paper
        if part.op == "pow" and part.args[1].op == "number" and _is_leaf(base := part.args[0]):
            is_plain = not (is_capital(base) or _by_spelling(base)[0])
            expected |= {head_of(base): (SCALAR, 1000)} if is_plain and head_of(base) in expected else {}
    for head in _acting_on_arrays(terms, network.leaves, expected, left):
        expected[head] = "", 0
    for head in _after_rows(terms, expected):
        expected[head] = ARRAY, 1
    for head in _between_arrays(terms, expected):
        expected[head] = MATRIX, 1000
    for head in {*_beside_their_adjoints(terms), *matrices} & expected.keys():
        expected[head] = MATRIX, 1000
    for head in _after_matrices(terms, expected) - {*matrices}:
        expected[head] = "", 0
    for head, (shape, _) in sorted(expected.items(), key=lambda entry: -entry[1][1]):
        if shape and network.leaves[head].op != "eye":
            settle(head, [(VECTOR, MATRIX) if shape == ARRAY else (shape,)], loose=True)
    strict = network.narrowed(left, loose=False)
    left = strict or left
    # An identity matrix, and then the capitals, may show that the other symbols are no numbers either.
    leaves = network.leaves
    for head in sorted(
        expected,
        key=lambda head: (
            leaves[head].op != "eye",
            not is_capital(leaves[head]),
            not _is_vector_letter(leaves[head]),
        ),
    ):
        usual = _usual(leaves[head], terms, has_arrays=any(SCALAR not in cell for cell in left))
        settle(head, ([shape] for shape in usual), loose=not strict)
    return {**known, **{head: min(left[network.heads[head]], key=_ALL.index) for head in expected}}


def beside_arrays(term: Term, shapes: Mapping[Head, str]) -> set[Head]:
    """The capitals that came out as numbers, and that multiply an array or another capital."""

    def is_an_array(factor: Term) -> bool:
        if _is_leaf(factor):
            return shapes.get(head_of(factor), SCALAR) != SCALAR
        is_closed = factor.op in ("norm", "inner", "call")
        return not is_closed and any(map(is_an_array, factor.args))

    def capitals_in(factor: Term) -> list[Term]:
        if factor.op in ("add", "neg", "mul", "pow", "transpose"):
            return [
                leaf for arg in factor.args[: 1 if factor.op == "pow" else None] for leaf in capitals_in(arg)
            ]
        is_a_number = factor.op == "symbol" and shapes.get(head_of(factor)) == SCALAR
        return [factor] if is_a_number and is_capital(factor) and not factor.span else []

    found: set[Head] = set()
    for product in (part for part in walk(term) if part.op == "mul"):
        capitals = [*map(capitals_in, product.args)]
        with_one = sum(any(not leaf.is_called for leaf in leaves) for leaves in capitals)
        if with_one > 1 or any(map(is_an_array, product.args)):
            found.update(head_of(leaf) for leaves in capitals for leaf in leaves)
    return found


def _acting_on_arrays(
    terms: Sequence[Term], leaves: Mapping[Head, Term], expected: Expected, cells: Sequence[Shapeset]
) -> set[Head]:
    """PV ≤ V is an order between vectors, and does not show the P of ⟨Pu, v⟩ to be a number."""
    if all(SCALAR in cell for cell in cells):
        return set()
    firsts = (factor for part in walk(*terms) if part.op == "mul" for factor in part.args[:-1])
    return {
        head
        for factor in firsts
        if expected.get(head := head_of(factor), ("", 0))[0] == SCALAR
        and _MATRIX_LETTERS.fullmatch(base_letter(leaves[head].name))
        and not (factor.is_called or "##" in factor.form)
    }


def _after_rows(terms: Sequence[Term], expected: Expected) -> set[Head]:
    """The b of a^T b is no number, whatever its letter."""
    found = set()
    for product in (part for part in walk(*terms) if part.op == "mul"):
        for at, (row, factor) in enumerate(pairwise(product.args), 2):
            if row.op != "transpose" or not _is_leaf(factor) or head_of(factor) not in expected:
                continue
            may_be_a_power = row.form == "T" and (
                expected.get(head_of(row.args[0]), (SCALAR, 0))[0] == SCALAR or _RATES.match(row.args[0].name)
            )
            shape = expected[head_of(factor)][0]
            is_last = at == len(product.args) and row.args[0] not in product.args
            if (
                not may_be_a_power
                and shape in ("", SCALAR)
                and (is_last or not (shape or _RATES.match(factor.name)))
            ):
                found.add(head_of(factor))
    return found


def _between_arrays(terms: Sequence[Term], expected: Expected) -> set[Head]:
    """The D of a^T D b is a matrix, if it is a capital that is not known as a number."""
    return {
        head_of(factor)
        for product in walk(*terms)
        if product.op == "mul"
        for row, factor, after in zip(product.args, product.args[1:], product.args[2:], strict=False)
        if row.op == "transpose" and row.form != "T" and _is_leaf(factor) and is_capital(factor)
        if expected.get(head_of(factor), (SCALAR, 0))[0] in (ARRAY, MATRIX)
        and expected.get(head_of(after), (VECTOR, 0))[0] in (VECTOR, MATRIX, ARRAY)
        and after.op in ("symbol", "sum")
    }


def _after_matrices(terms: Sequence[Term], expected: Expected) -> set[Head]:
    """Numbers are written first, so other uses do not show the W of VW, or the u of Vu, to be one."""
    return {
        head_of(second)
        for product in walk(*terms)
        if product.op == "mul"
        for first, second in pairwise(product.args)
        if first.op == second.op == "symbol"
        and (
            (is_capital(first) and is_capital(second))
            or (expected.get(head_of(first), ("", 0))[0] == MATRIX and _is_vector_letter(second))
        )
        and expected.get(head_of(first), ("", 0))[0] in (MATRIX, ARRAY)
        and expected.get(head_of(second), ("", 0))[0] == SCALAR
        and not second.span
    }


def _beside_their_adjoints(terms: Sequence[Term]) -> set[Head]:
    """In φ(x)^* φ(y), both factors are operators, however small the letter."""
    return {
        head_of(part)
        for product in walk(*terms)
        if product.op == "mul"
        for adjoint in product.args
        if adjoint.op == "symbol" and adjoint.name in ("^*", r"^\dagger")
        for factor in product.args
        if factor.op == "symbol" and factor.head == adjoint.args[0].head
        for part in (adjoint, factor)
    }


def _expected(by_use: tuple[str, int], by_spelling: tuple[str, int]) -> tuple[str, int]:
    if by_use[0] == ARRAY and by_spelling[0] in (VECTOR, MATRIX):
        return by_spelling[0], by_use[1] + by_spelling[1]
    return max(by_use, by_spelling, key=lambda vote: vote[1])


def _usual(leaf: Term, terms: Sequence[Term], has_arrays: bool) -> tuple[str, ...]:
    """Its shapes, likeliest first. Capitals that nothing shows to be numbers are not commuted."""
    if leaf.op == "eye":
        is_identity = has_arrays or any(
            part.op == "add" and len(set(map(head_of, filter(_is_leaf, walk(part))))) > 1
            for part in walk(*terms)
        )
        is_numbered = any(index.op == "number" for index in leaf.args[0].args)
        return (MATRIX, SCALAR, VECTOR) if is_identity and not is_numbered else (SCALAR, VECTOR, MATRIX)
    if is_capital(leaf) and not leaf.name.startswith(r"\nabla"):
        products = (
            part
            for part in walk(*terms)
            if part.op == "mul" or (part.op == "pow" and part.args[1].op == "neg")
        )
        doubtful = has_arrays or any(_multiplies_capitals(part) for part in products)
        return (MATRIX, VECTOR, SCALAR) if doubtful else (SCALAR, MATRIX, VECTOR)
    is_vector = has_arrays and _is_vector_letter(leaf)
    return (VECTOR, SCALAR, MATRIX) if is_vector else (SCALAR, VECTOR, MATRIX)


def _is_vector_letter(leaf: Term) -> bool:
    return bool(_VECTOR_LETTERS.match(base_letter(leaf.name)))


def _multiplies_capitals(term: Term) -> bool:
    with_capitals = [
        arg for arg in term.args if any(_is_leaf(part) and is_capital(part) for part in _operands(arg))
    ]
    return len(with_capitals) > (term.op == "mul")


def _operands(term: Term) -> list[Term]:
    return (
        [term]
        if _is_leaf(term)
        else [leaf for arg in term.args[: 1 if term.op == "pow" else None] for leaf in _operands(arg)]
    )
