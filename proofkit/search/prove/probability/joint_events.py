"""That all of a family of events happen: a product of indicators, or of chances if they are independent."""

from __future__ import annotations

from functools import partial

from proofkit.language.domains import Copies, Integers, Sequences
from proofkit.language.operators import OPPOSITE
from proofkit.language.tree import ONE, Bind, Call, Expr, Var, call, children, op_of, opened
from proofkit.search.prove import existence, shapes, simplifying
from proofkit.search.prove.facts.patterns import abstracted, oriented
from proofkit.search.prove.probability import events
from proofkit.search.prove.script import Function, Script, Stuck


def by_products(script: Script) -> None:
    relation = script.goal.relation
    if not shapes.terms_of([relation], "Product", "pow"):
        raise Stuck
    for term in shapes.terms_of([relation], "Prob", "Indicator"):
        every = _as_every(term.args[0])
        if every is not None and script.first_time(("joint", term)):
            value = (_add_chances if term.op == "Prob" else _add_indicators)(script, term, every)
            script.have(shapes.replaced(relation, {term: value}), essential=True)
            script.tried |= {"equations"}
            simplifying.from_facts_alone(script)
            return
    raise Stuck


def _as_every(event: Expr) -> Bind | None:
    """As an `All` from 1 to n. It may be written as a bound on a maximum or a minimum."""
    if op_of(event) in OPPOSITE and "<" in (op := oriented(event)[0]):
        _, low, high = oriented(event)
        if isinstance(low, Bind) and low.op == "Sup":
            event = Bind("All", low.names, call(op, low.body, high), low.args)
        elif isinstance(high, Bind) and high.op == "Inf":
            event = Bind("All", high.names, call(op, low, high.body), high.args)
    if isinstance(event, Bind) and event.op == "All" and isinstance(domain := event.args[0], Integers):
        return event if domain.span.args[0] == ONE and len(domain.parameters) == 2 else None
    return None


def _product(every: Bind, op: str) -> Bind:
    return Bind("Product", every.names, call(op, every.body), children(every.args[0])[0].args)  # type: ignore[union-attr]


def _add_indicators(script: Script, term: Call | Bind, every: Bind) -> Expr:
    whole, product = call("Indicator", every), _product(every, "Indicator")
    script.have(call("==", whole, product), partial(_by_cases, every=every, product=product))
    script.have(call("==", term, whole), events.by_one_event if term.args[0] != every else None)
    return product


def _by_cases(script: Script, every: Bind, product: Bind) -> None:
    k = script.fresh("k", product)
    at = {"f": Function((k.name,), opened(product, k)), "n": product.args[1]}

    def all_happen(inner: Script) -> None:
        inner.theorem("product_of_ones", **at)
        simplifying.from_facts_alone(inner)

    script.use("cases", all_happen, on=every)
    existence.obtain_all(script)
    script.theorem("zero_factor", **at, i=Var(next(reversed(script.context.domains))))
    simplifying.from_facts_alone(script)


def _add_chances(script: Script, term: Call | Bind, every: Bind) -> Expr:
    k, z = script.fresh("k", term), script.fresh("z", term)
    (family,) = map(Var, script.random_in(every))
    domain, product = script.context.domains[family.name], _product(every, "Indicator")
    body = abstracted(opened(product, k), {call("index", family, k): z})
    if not isinstance(domain, Sequences | Copies) or script.context.is_random(body):
        raise Stuck
    members, count = domain.outcomes.values, product.args[1]  # type: ignore[attr-defined]
    if isinstance(domain, Copies) and k not in shapes.outside_binders(body):
        script.theorem("product_of_copies", f=Function((z.name,), body), n=count, X=family)
        value: Expr = call("pow", call("Prob", opened(every, ONE)), count)
    else:
        table = Bind("Map", (k.name, z.name), body, (Integers.between(ONE, count), members))
        script.theorem("chances_multiply", n=count, Z=members, X=family, f=table)
        value = _product(every, "Prob")

    def at_the_outcome(inner: Script) -> None:
        if op_of(inner.goal.relation) == "surely":
            inner.use("outcome")
        inner.finish()

    script.use(
        "theorem", at_the_outcome, name="same_mean", at={"U": product, "V": call("Indicator", *term.args)}
    )
    return value
