"""The second stage of the reader: which symbols are numbers, vectors or matrices.

Each node admits some shapes, and they are narrowed until all fit: the sides of an inequality are numbers, and
what stands under a norm is not. Where several remain, the rest of the paper speaks through `prior`, and
convention last. `products` applies the outcome.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import pairwise

from proofkit.reader.blocks import block_shapes
from proofkit.reader.shape_rules import ALL_SHAPES, ShapeNetwork, Shapeset, head_of, is_leaf
from proofkit.reader.terms import MATRIX, SCALAR, SEALED, VECTOR, Head, Term, base_letter, walk

ARRAY = "array"  # a vector or a matrix
_NEAR_USE = 4  # the weight of one use in the same section
_OWN_USE = 12  # and of one in the same result
_VECTOR_LETTERS = re.compile(
    r"^(?:\\\w+\{)*(?:[beghuvwxyz]|\\(?:theta|beta|xi|zeta|(?:var)?epsilon|(?:var)?phi))\}*$"
)
_MATRICES = re.compile(r"\\nabla ?(?:_\{.*?\})?\^ ?\{ ?2|\\nabla_\{[w-z]{2}\} |\\mathrm\{(?:[dD]iag|basis)")
_MATRIX_LETTERS = re.compile(r"P|\\(?:Phi|Psi|Pi|Sigma)")
# The last kind is how the name of an undefined macro gives its font, as in `\bfA`.
_FONTS = re.compile(r"\\(?:boldsymbol|hat|tilde|bar|math[a-z]+|[a-z]{1,4}(?=[A-Z]))|[{}\\]")
_RATES = re.compile(r"\\(?:alpha|beta|gamma|eta|lambda|rho)")

Prior = Callable[[Term], tuple[str, int]]  # a shape or "", and the weight of the evidence
Expected = Mapping[Head, tuple[str, int]]


def is_capital(leaf: Term) -> bool:
    letters = _FONTS.sub("", base_letter(head_of(leaf)[0]))
    return (
        letters[:1].isupper() and not (r"\mathrm" in leaf.name and len(letters) > 1) and leaf.form != SEALED
    )


def may_be_an_array(term: Term) -> bool:
    """By its letters alone."""
    if is_leaf(term):
        is_a_chance = term.is_called and term.name in ("P", "Q")
        return _by_spelling(term)[0] in (VECTOR, MATRIX) or (is_capital(term) and not is_a_chance)
    return term.op != "indicator" and any(map(may_be_an_array, term.args))


def _by_spelling(leaf: Term) -> tuple[str, int]:
    name = head_of(leaf)[0]
    if block_shapes(leaf) or _MATRICES.match(name):
        return MATRIX, 1000
    if leaf.span:
        return SCALAR, 1000
    if _is_a_pseudoinverse(leaf):
        return MATRIX, _NEAR_USE
    if name.startswith(r"\nabla") or name == r"\mathbb{1}":
        return VECTOR, 1000
    if re.search(r"\\boldsymbol|\\vec", name) and leaf.form != SEALED and "##" not in leaf.form:
        return MATRIX if is_capital(leaf) else VECTOR, 2
    return "", 0


def _is_a_pseudoinverse(leaf: Term) -> bool:
    """A dagger on a capital, or on a bracket that holds one."""
    if leaf.form == SEALED:
        return leaf.name.endswith(r") ^ { \dagger }") and any(map(is_capital, leaf.args))
    if leaf.name == r"^\dagger":
        return any(map(is_capital, _operands(leaf.args[0])))
    return leaf.name.endswith(r"^{\dagger}") and is_capital(leaf)


def shown_by(term: Term, known: Mapping[Head, str] = {}) -> dict[Head, str]:
    """What a formula's structure shows of its symbols: a shape, or ARRAY."""
    network = ShapeNetwork([term])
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
    network = ShapeNetwork(terms)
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
        if part.op == "pow" and part.args[1].op == "number" and is_leaf(base := part.args[0]):
            is_plain = not (is_capital(base) or _by_spelling(base)[0])
            expected |= {head_of(base): (SCALAR, 1000)} if is_plain and head_of(base) in expected else {}
    for part in walk(*terms):  # (B(t))^T is a transpose, unless its own result shows B to be a number
        if part.op == "transpose" and (base := part.args[0]).is_called and is_capital(base):
            shape, weight = expected.get(head_of(base), (ARRAY, 0))
            if shape in ("", SCALAR) and weight < _OWN_USE:
                expected[head_of(base)] = ARRAY, _NEAR_USE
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
    return {**known, **{head: min(left[network.heads[head]], key=ALL_SHAPES.index) for head in expected}}


def beside_arrays(term: Term, shapes: Mapping[Head, str]) -> set[Head]:
    """The capitals that came out as numbers, and that multiply an array or another capital."""

    def is_an_array(factor: Term) -> bool:
        if is_leaf(factor):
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


def jacobians(term: Term, maps: Collection[str]) -> set[Head]:
    """The derivatives of these maps into vectors, where one multiplies another derivative."""

    def derived(factor: Term) -> set[str]:
        if factor.op != "symbol":
            return set()
        if factor.form != SEALED:
            is_derived = factor.name.startswith(r"\nabla") or factor.name.endswith("^{'}")
            return {base_letter(factor.name)} if is_derived else set()
        if factor.name.startswith(r"\frac") and r"\partial" in factor.name:
            return {arg.name for arg in factor.args[:1]}
        return (
            {arg.name for arg in factor.args[1:2]}
            if [arg.name for arg in factor.args[:1]] == ["D"]
            else set()
        )

    products = ([*filter(derived, part.args)] for part in walk(term) if part.op == "mul")
    return {head_of(x) for found in products if found[1:] for x in found if not derived(x).isdisjoint(maps)}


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
            if row.op != "transpose" or not is_leaf(factor) or head_of(factor) not in expected:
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
        if row.op == "transpose" and row.form != "T" and is_leaf(factor) and is_capital(factor)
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
            part.op == "add" and len(set(map(head_of, filter(is_leaf, walk(part))))) > 1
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
        arg for arg in term.args if any(is_leaf(part) and is_capital(part) for part in _operands(arg))
    ]
    return len(with_capitals) > (term.op == "mul")


def _operands(term: Term) -> list[Term]:
    return (
        [term]
        if is_leaf(term)
        else [leaf for arg in term.args[: 1 if term.op == "pow" else None] for leaf in _operands(arg)]
    )
