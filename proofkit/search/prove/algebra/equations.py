"""Using equations: read one unknown as what an equation makes it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from proofkit.language.operators import is_conditional
from proofkit.language.tree import Bind, Call, Expr, Var, call, children, minus, num, op_of, walk
from proofkit.search.prove import shapes
from proofkit.search.prove.matrices import operands
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.arrays import as_array, value_expr
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import ONE, Poly
from proofkit.trusted.algebra.signs import NONZERO, NULL
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.algebra.words import Array
from proofkit.trusted.errors import Rejected

# Replacing these would hide what is evident about them, such as the Gram matrix that they form.
_SIGNED = ("dot", "trace", "norm", "fronorm", "opnorm", "smin", "lmin", "lmax")


def _solution(script: Script, equation: Poly, unknown: Expr) -> tuple[Expr, Expr] | None:
    """The unknown's value, and the multiple of the equation that is their difference."""
    context, (content, cleared) = script.context, equation.cleared
    for poly, factor in ((equation, ONE), (cleared, shapes.unit(content))):
        line = shapes.linear_in(poly, unknown)
        if line and unknown not in context.values and context.signs(line[0] * factor) <= NONZERO:
            value = shapes.root(*line)
            return (
                None if _mentions(value, unknown) else (value, call("div", num(1), (line[0] * factor).expr))
            )
    return None


def _mentions(value: Expr, term: Expr) -> bool:
    """A conditional mean needs the plain one."""
    nodes = list(walk(value))
    means: list[Expr] = [call("Expect", children(node)[0]) for node in nodes if is_conditional(node)]
    return term in nodes or term in means


def _replace(script: Script, unknown: Expr, equation: Poly, value: Expr, multiple: Expr) -> None:
    def as_multiple(inner: Script, side: int) -> None:
        inner.close("positive", terms=[[-inner.gap], [num(side), multiple, equation]])

    # An evident sign of a sum or a mean would go with it.
    for op in (">", ">=") if isinstance(unknown, Bind) or op_of(unknown) == "Expect" else ():
        if script.evident(sign := call(op, unknown, num(0))):
            script.have(sign, lambda inner: inner.close("evident"))
            break
    if not script.evident(call("==", unknown, value)):
        for op, side in ((">=", 1), ("<=", -1)):
            script.use("have", partial(as_multiple, side=side), lemma=call(op, unknown, value))
    script.replace(unknown, value)


def _equations(script: Script) -> list[Poly]:
    return [
        fact
        for fact in shapes.known(script.context)
        if script.context.signs(fact) == NULL and not fact.is_zero
    ]


def between_arrays(context: Context) -> Iterator[Call]:
    """The equations between vectors or matrices that the normal form does not already obey."""
    for fact, poly in context.facts.items():
        if poly is None and isinstance(fact, Call) and fact.op == "==" and not shapes.only_defines(fact):
            try:
                difference = context.normal(minus(*fact.args))
            except Rejected:
                continue
            if isinstance(difference, Array) and not difference.is_zero:
                yield fact


def solve_for(script: Script, term: Expr) -> None:
    """Replace a term through the newest equation that gives it."""
    term = canonical(term)
    for equation in reversed(_equations(script)):
        if solution := _solution(script, equation, term):
            _replace(script, term, equation, *solution)
            return
    raise Stuck


def eliminate(script: Script) -> bool:
    """Use up one equation, if any gives an unknown outright."""
    if "equations" in script.tried:
        return False
    for fact in between_arrays(script.context):
        for term, value in (fact.args, fact.args[::-1]):
            if value == num(0):
                if script.first_time(("equation", fact)) and script.attempt(_zero_vector, term):
                    return True
            elif _is_letter(script, term, value) and script.first_time(("equation", fact)):
                return script.attempt(_replace_array, term, value)
        if script.first_time(("rearranged", fact)) and script.attempt(_rearranged, fact):
            return True
    return any(
        _vanishing_vector(script, equation) or _eliminate_number(script, equation)
        for equation in _equations(script)
        if not _is_aside(script, equation)
    )


def _is_aside(script: Script, equation: Poly) -> bool:
    """Whether it is about means on which the goal does not depend. A replacement rereads all facts."""
    unknowns = shapes.unknowns(equation)
    if not all(op_of(unknown) in ("Expect", "Mean") for unknown in unknowns):
        return False
    if (gap := script.context.scalar_if_defined(script.difference)) is None:
        return False
    inside = (node for atom in gap.atoms for node in walk(atom.expr))
    return bool(gap.atoms) and set(unknowns).isdisjoint((*inside, *shapes.unknowns(*script.related)))


def _replace_array(script: Script, term: Expr, value: Expr) -> None:
    """The fact may have the two the other way round."""

    def mirrored(inner: Script) -> None:
        inner.replace(value, term)
        inner.close("evident")

    plain = _as_read(script, term)
    script.have(call("==", plain, value), mirrored)
    script.replace(plain, value)


def _as_read(script: Script, term: Expr) -> Expr:
    """A member as the normal form spells it, as `x[t]` for `x[(t - 1) + 1]`. Only that stands for all."""
    form = script.normal(term)
    letters = [letter for word in form.terms for letter in word] if isinstance(form, Array) else []
    same = len(letters) == 1 and op_of(term) == op_of(letters[0].source) in ("index", "apply")
    return letters[0].source if same and not letters[0].transposed else term


def _rearranged(script: Script, fact: Call) -> None:
    """Solve an equation between arrays for a letter that stands in it once, by itself."""
    context, difference = script.context, minus(*fact.args)
    form = as_array(context, script.normal(difference))
    for word, weight in reversed(form.terms.items()):
        if (
            len(word) == 1
            and not context.by_entries
            and not word[0].transposed
            and context.signs(weight) <= NONZERO
        ):
            rest = Array(form.rows, form.columns, {w: c for w, c in form.terms.items() if w != word})
            letter, value = word[0].source, call("div", value_expr(context, rest, difference), (-weight).expr)
            if rest.terms and _is_letter(script, letter, value):
                sides = dict(zip("ABCD", (*fact.args, letter, value), strict=True))
                script.theorem("rearranged", **operands.shape(script, letter), c=weight, **sides)
                script.replace(letter, value)
                return
    raise Stuck


def _eliminate_number(script: Script, equation: Poly) -> bool:
    context = script.context
    wanted = shapes.written_unknowns(script.goal.relation)
    if gap := context.scalar_if_defined(script.difference):
        wanted = shapes.unknowns(gap)
    unknowns = shapes.unknowns(equation)
    if any(op_of(unknown) and unknown in wanted for unknown in unknowns):
        # A term that could be worked out must not give way to one of the goal's that cannot.
        own = [unknown for unknown in unknowns if unknown in wanted]
        unknowns = [x for x in unknowns if x in own or not isinstance(x, Bind) or _adds_up_means(x, own)]
    for unknown in sorted(unknowns, key=partial(_rank, context, wanted), reverse=True):
        unit = op_of(unknown) == "dot" and len(equation.atoms) == 1 and equation.offset
        if op_of(unknown) in _SIGNED and not (unit or shapes.terms_of([equation.expr], "Sum")):
            continue
        if (solution := _solution(script, equation, unknown)) is None:
            continue
        whole = isinstance(unknown, Var) and context.domains[unknown.name].op == "int"
        if whole and not context.is_integer(script.scalar(solution[0])):
            continue
        return script.first_time(("equation", equation)) and script.attempt(
            _replace, unknown, equation, *solution
        )
    return False


def _adds_up_means(term: Bind, own: list[Expr]) -> bool:
    """A sum of means is no simpler than a mean of one member, though it is than a mean of a sum."""
    simpler = not any(op_of(node) == "Sum" for unknown in own for node in walk(unknown))
    return simpler and term.op == "Sum" and bool(shapes.terms_of([term.body], "Expect"))


def _rank(context: Context, wanted: list[Expr], unknown: Expr) -> tuple[int, bool, int]:
    """Integrals and the like go first, then variables, latest first, then other terms, largest first.

    Among terms, those of the goal go before those that only facts mention.
    """
    if isinstance(unknown, Var):
        return 1, True, list(context.domains).index(unknown.name)
    of_sum = op_of(unknown) == "Expect" and op_of(children(unknown)[0]) in ("Sum", "Product")
    kind = 3 if op_of(unknown) in _SIGNED or of_sum else 2 if isinstance(unknown, Bind) else 0
    return kind, unknown in wanted, shapes.size(unknown)


def are_pending(script: Script) -> bool:
    return "equations" not in script.tried and bool(_equations(script))


def _vanishing_vector(script: Script, equation: Poly) -> bool:
    if not len(equation.terms) == len(equation.atoms) == 1:
        return False
    size = equation.atoms[0].expr
    if op_of(size) not in ("norm", "dot") or len(set(children(size))) > 1:
        return False
    return _read_as_zero(script, children(size)[0])


def _zero_vector(script: Script, vector: Expr) -> None:
    """The number 0 has no shape, so it cannot itself be put for a vector."""
    script.theorem("norm_of_zero", **operands.shape(script, vector), A=vector)
    _read_as_zero(script, vector)


def _read_as_zero(script: Script, vector: Expr) -> bool:
    """For a vector of norm zero: add that it is zero times another, since 0 has no shape."""
    size = operands.shape(script, vector)
    other = call("ones", size["m"])
    plain = size["n"] == num(1) and _is_letter(script, vector, other)
    return plain and script.offer("norm_zero", **size, A=vector, B=other)


def _is_letter(script: Script, term: Expr, value: Expr) -> bool:
    """Whether `term` is a plain vector or matrix that `value` does not mention."""
    plain = isinstance(term, Var) or op_of(term) in ("index", "apply", "grad", "Expect", "Sum", "At", "proj")
    if not plain or term in script.context.values or _mentions(value, term):
        return False
    try:
        form = script.context.normal(term)
        if not isinstance(form, Array) or len(form.terms) != 1:
            return False
        letters = [letter.source for word in form.terms for letter in word]
        # A mean that the normal form takes apart is not what stands in other terms.
        own = op_of(term) not in ("Expect", "Sum") or letters == [canonical(term)]
        return own and form != script.context.normal(value)
    except Rejected:
        return False
