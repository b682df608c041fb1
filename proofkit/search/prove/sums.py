"""Sums and products with symbolic ends: closed forms, common ranges for telescoping, and induction."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from proofkit.language.tree import INFINITY, Bind, Call, Expr, Var, call, free_names, num, substitute, walk
from proofkit.search.prove import equations, limits, premises, shapes
from proofkit.search.prove.antiderivatives import antidifference
from proofkit.search.prove.script import Function, Script, Stuck
from proofkit.trusted.algebra.polynomial import ONE, Monomial, Poly
from proofkit.trusted.algebra.scalars import tidy
from proofkit.trusted.algebra.signs import NONNEGATIVE, POSITIVE
from proofkit.trusted.algebra.terms import canonical, defined, minus
from proofkit.trusted.proof import Goal


def parts(script: Script, term: Bind) -> dict[str, Expr | Function]:
    k = script.fresh("k", term)
    return {"f": Function((k.name,), shapes.opened(term, k)), "a": term.args[0], "b": term.args[1]}


def _sums(*polys: Poly, ops: tuple[str, ...] = ("Sum",)) -> list[Bind]:
    found = shapes.terms_of((poly.expr for poly in polys), *ops)
    return [term for term in found if isinstance(term, Bind) and term.args[1] != INFINITY]


def _at_a_term(script: Script, term: Bind, k: Var) -> Script:
    context = script.context.declare(k.name, canonical(call("int", Call("[]", term.args))))
    return script.branch(Goal(context.assume(defined(shapes.opened(term, k))), script.goal.relation))


def series(script: Script, term: Bind) -> None:
    """Make the value of an infinite sum a fact, and read the term as that value."""
    k = script.fresh("k", term)
    if not _known_series(script, term, k):
        _sum_series(script, term, k, _primitive(script, term, k))


def _primitive(script: Script, term: Bind, k: Var) -> Expr:
    body, inner = shapes.opened(term, k), _at_a_term(script, term, k)
    if shapes.terms_of([body], "index", "binomial", "factorial", "gamma", "Sum", "apply"):
        raise Stuck
    inner.scalar(body)
    for question in inner.context.questions(body):
        if k.name not in free_names(question):
            script.decide(question)
    inner = _at_a_term(script, term, k)
    inner.thorough &= term.args[1] == INFINITY
    return inner.scalar(antidifference(inner, inner.scalar(body), k)).expr


def _sum_series(script: Script, term: Bind, k: Var, primitive: Expr) -> None:
    end = Bind("Limit", (k.name,), primitive, (INFINITY,))
    limits.evaluate(script, end)
    value, low = script.scalar(end).expr, term.args[0]
    functions = {"f": Function((k.name,), shapes.opened(term, k)), "g": Function((k.name,), primitive)}
    script.theorem("series_telescopes", **functions, a=low, L=value)
    script.replace(term, minus(value, substitute(primitive, {k.name: low})))


def _known_series(script: Script, term: Bind, k: Var) -> bool:
    body = shapes.opened(term, k)
    base = next((power.args[0] for power in shapes.terms_of([body], "pow") if power.args[1] == k), num(1))
    power = call("pow", base, k)
    if body == power:
        return script.offer("geometric_series", u=base, a=term.args[0]) and script.attempt(
            lambda s: equations.solve_for(s, term)
        )
    return (
        body == call("div", power, call("factorial", k))
        and script.offer("exponential_series", u=base)
        and script.attempt(lambda s: equations.solve_for(s, term))
    )


def binomial_theorem(script: Script) -> bool:
    found = False
    for term in shapes.terms_of([script.goal.relation], "Sum"):
        k = script.fresh("k", term)
        body = shapes.opened(term, k) if isinstance(term, Bind) else k
        if shapes.terms_of([body], "binomial"):
            powers = shapes.terms_of([body], "pow")
            u = next((power.args[0] for power in powers if power.args[1] == k), num(1))
            v = next(
                (p.args[0] for p in powers if p.args[1] != k and k.name in free_names(p.args[1])), num(1)
            )
            found |= script.offer("binomial", u=u, v=v, n=term.args[1])
    return found


def _shift(term: Bind) -> int | None:
    """The least offset at which the summand reads a sequence."""
    offsets = []
    for node in walk(term.body):
        if isinstance(node, Call) and node.op == "index" and term.names[0] in free_names(node.args[1]):
            place = node.args[1]
            constant = place.args[0] if isinstance(place, Call) and place.op == "add" else num(0)
            offsets.append(int(getattr(constant, "value", 0)))
    return min(offsets, default=None)


def align(script: Script) -> bool:
    """Shift sums over sequences, and peel their ends, until those with one summand share one range."""
    changed = False
    for _ in range(24):
        terms = _sums(script.gap, *shapes.known(script.context))
        step = next(_alignments(script, terms), None)
        if step is None:
            break
        term, name, extra = step
        changed |= script.attempt(
            lambda s, t=term, n=name, e=extra: (s.theorem(n, **parts(s, t), **e), equations.solve_for(s, t)),
            0.3,
            thorough=False,
        )  # type: ignore[misc]
    return changed


def _alignments(script: Script, terms: list[Bind]) -> Iterator[tuple[Bind, str, dict]]:
    for term in terms:
        if (offset := _shift(term)) and script.first_time(("shift", term)):
            yield term, "sum_shifted", {"s": num(offset)}
    for term in terms:
        for other in (other for other in terms if other.body == term.body):
            early, late = (
                script.scalar(minus(a, b)).constant
                for a, b in ((other.args[0], term.args[0]), (term.args[1], other.args[1]))
            )
            for name, excess in (("sum_first", early), ("sum_last", late)):
                if excess is not None and 0 < excess <= 3 and script.first_time((name, term)):
                    yield term, name, {}


def sum_premises(script: Script) -> bool:
    """Add up each premise that holds along a range of whole numbers."""
    found = False
    for fact in premises.universals(script) if _sums(script.gap) else ():
        domain, body = fact.args[0], fact.body
        if not (isinstance(domain, Call) and domain.op == "int" and isinstance(ends := domain.args[0], Call)):
            continue
        for link in body.args if isinstance(body, Call) and body.op == "and" else [body]:
            if isinstance(link, Call) and link.op in ("<", "<=", ">", ">=", "=="):
                low = ends.args[0] if ends.op[0] == "[" else shapes.plus(ends.args[0], 1)
                highs = [ends.args[1] if ends.op[1] == "]" else shapes.plus(ends.args[1], -1)]
                if ends.args[1] == INFINITY:
                    highs = [shapes.plus(t.args[1], d) for t in _sums(script.gap)[:1] for d in (0, -1)]
                gaps = [minus(*link.args)] * (link.op[0] != "<") + [minus(*link.args[::-1])] * (
                    link.op[0] != ">"
                )
                for gap, high in ((gap, high) for gap in gaps for high in highs):
                    found |= script.offer(
                        "sum_nonnegative", **parts(script, Bind("Sum", fact.names, gap, (low, high)))
                    )
    return found


def by_induction(script: Script) -> None:
    """Induct on a whole-number variable, if need be on a goal that is stronger by a multiple of the last term."""
    gap, context = script.gap, script.context
    terms = _sums(gap, ops=("Sum", "Product"))
    places = [term.args[1] for term in (*terms, *shapes.terms_of([gap.expr], "index"))]
    places += (
        [term.args[0] for term in shapes.terms_of([gap.expr], "gamma", "exp", "pow")] if not places else []
    )
    names = [n for place in places for n in sorted(free_names(place)) if context.domains[n].op == "int"]
    if not names or not script.first_time("induction"):
        raise Stuck
    n, m = Var(names[0]), script.fresh("m")
    starts = [
        line
        for fact in shapes.known(context)
        if (line := shapes.linear_in(fact, n)) and line[0] == ONE and context.signs(fact) <= NONNEGATIVE
    ]
    lows = [-rest for _, rest in starts if context.is_integer(rest)]
    if not lows:
        raise Stuck
    low = max(lows, key=lambda end: (end.constant is None, end.offset)).expr
    margins: list[Expr] = [num(0)]
    for term in terms[:1] if script.comparison.op != "==" and terms and terms[0].op == "Sum" else ():
        line = shapes.linear_in(gap, term)
        last = call("mul", call("Abs", line[0].expr) if line else num(1), shapes.opened(term, term.args[1]))
        margins += [call("mul", factor, last) for factor in (num(1), num(Fraction(1, 2)), n)]
    for margin in margins:
        op = "==" if script.comparison.op == "==" else ">" if script.strict and margin == num(0) else ">="
        statement = substitute(call(op, script.difference, margin), {n.name: m})
        lemma = Bind("All", (m.name,), statement, (call("int", call("[]", low, n)),))

        def conclude(trial: Script, lemma: Bind = lemma) -> None:
            trial.have(lemma, induct)
            trial.use("instance", fact=canonical(lemma), at=[n])
            trial.finish()

        if script.attempt(conclude, 0.85):
            return
    raise Stuck


def induct(script: Script) -> None:
    statement, m = script.goal.relation, script.fresh("m")
    if not isinstance(statement, Bind):
        raise Stuck
    script.tried |= {"induction"}
    first, later = script.apply("induction", name=m.name)
    script.settle(first)
    script.settle(later, lambda inner: _step(inner, m))


def _step(script: Script, m: Var) -> None:
    if not (
        isinstance(script.goal.relation, Call) and script.goal.relation.op in ("<", "<=", ">", ">=", "==")
    ):
        script.finish()
        return
    for term in _sums(script.gap, ops=("Sum", "Product")):
        if m.name in free_names(term.args[1]):
            script.theorem("sum_last" if term.op == "Sum" else "product_last", **parts(script, term))
            equations.solve_for(script, term)
    gap, before = script.gap, script.scalar(substitute(script.difference, {m.name: shapes.plus(m, -1)}))
    for carried in _carried(before, m) if script.comparison.op != "==" else ():
        now, then = (_coefficient(poly, carried) for poly in (gap, before))
        if script.context.signs(now * then) <= POSITIVE:
            # What remains once the hypothesis has cancelled the sum is a plain inequality.
            ratio = script.scalar(call("div", now.expr, then.expr))
            rest = tidy(gap - ratio * before)

            def conclude(trial: Script, ratio: Poly = ratio, rest: Poly = rest) -> None:
                trial.bound(rest, ">=")
                trial.close("positive", terms=[[-gap], [ratio, before], [rest]])

            if _carried(rest, m):
                script.attempt(conclude, 0.6) or script.finish()
            else:
                conclude(script)
            return
    script.finish()


def _opaque_part(monomial: Monomial) -> Monomial:
    return tuple(power for power in monomial if power[0].op in ("Sum", "Product", "gamma", "index"))


def _carried(poly: Poly, m: Var) -> list[Monomial]:
    parts = dict.fromkeys(map(_opaque_part, poly.terms))
    return [part for part in parts if m.name in free_names(shapes.unit(part).expr)]


def _coefficient(poly: Poly, part: Monomial) -> Poly:
    return Poly(
        {tuple(p for p in m if p not in part): c for m, c in poly.terms.items() if _opaque_part(m) == part}
    )


def closed_form(script: Script) -> bool:
    """Replace a finite sum of powers and geometric terms by its value."""
    for term in _sums(script.gap) if "induction" not in script.tried else ():
        if script.first_time(("closed form", term)) and script.attempt(
            lambda s, t=term: _telescope(s, t), 0.3, splits=True
        ):  # type: ignore[misc]
            return True
    return False


def _telescope(script: Script, term: Bind) -> None:
    k = script.fresh("k", term)
    primitive = _primitive(script, term, k)
    function = Function((k.name,), primitive)
    script.theorem("sum_telescopes", **parts(script, term), g=function)
    equations.solve_for(script, term)


def enclose(script: Script, term: Bind) -> None:
    """Bound a tail by the telescoping series that the other side of the goal suggests."""
    k, target = script.fresh("k", term), shapes.other_side(script.context, script.difference, term)
    start = next(
        (
            line
            for n in sorted(free_names(term.args[0]))
            if (line := (n, shapes.linear_in(script.scalar(term.args[0]), Var(n))))[1]
        ),
        None,
    )
    if target is None or start is None or start[1] is None:
        raise Stuck
    tail = substitute(target, {start[0]: minus(k, start[1][1].expr)})
    bound = minus(tail, substitute(tail, {k.name: shapes.plus(k, 1)}))
    for part, primitive in ((num(0), num(0)), (bound, call("neg", tail))):
        _sum_series(script, Bind("Sum", (k.name,), part, term.args), k, primitive)
    functions = (Function((k.name,), part) for part in (shapes.opened(term, k), num(0), bound))
    script.theorem("series_between", **dict(zip("fgh", functions, strict=True)), a=term.args[0])
