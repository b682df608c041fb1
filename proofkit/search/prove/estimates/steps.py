"""An estimate, and the ways to prove one from those of its parts."""

from __future__ import annotations

from functools import partial
from itertools import islice
from typing import NamedTuple

from proofkit.language.tree import INFINITE, ONE, Bind, Expr, Var, call, children, minus, op_of
from proofkit.search.prove import descent, extremes, shapes, simplifying
from proofkit.search.prove.algebra import combination
from proofkit.search.prove.facts import instances, rules
from proofkit.search.prove.facts.forms import Forms
from proofkit.search.prove.facts.instances import Instance
from proofkit.search.prove.facts.patterns import KINDS, without_surely
from proofkit.search.prove.facts.scene import Scene, operators
from proofkit.search.prove.matrices import operands
from proofkit.search.prove.script import Function, Script, Tactic, finishing, for_each

ABOVE, BELOW = 1, -1
_MAX_LEMMAS = 2
MONOTONE = {
    "Sum": "sum_monotone",
    "Product": "product_of_many_monotone",
    "Sup": "supremum_monotone",
    "Inf": "infimum_antitone",
    "Mean": "mean_monotone",
}


class Estimate(NamedTuple):
    term: Expr
    value: Expr
    side: int
    show: Tactic

    @property
    def relation(self) -> Expr:
        return call("<=", *(self.term, self.value)[:: self.side])

    def add(self, script: Script) -> None:
        script.have(self.relation, self.show)

    def then(self, further: Estimate | None) -> Estimate:
        return self._replace(value=further.value, show=after(self, further)) if further else self


def after(*estimates: Estimate) -> Tactic:
    """For a goal that is their sum."""

    return finishing(partial(_add_all, estimates=estimates), finish=simplifying.from_facts_alone)


def inside(*estimates: Estimate) -> Tactic:
    """For a monotone function of their terms."""

    def show(script: Script) -> None:
        _add_all(script, estimates)
        if not script.attempt(descent.inside, share=0.7):
            script.finish()

    return show


def _add_all(script: Script, estimates: tuple[Estimate, ...]) -> None:
    for estimate in estimates:
        estimate.add(script)
    script.tried |= {"equations"}


def by_whole_power(script: Script, inner: Estimate, count: Expr) -> None:
    inner.add(script)
    script.theorem("whole_power_monotone", **dict(zip("uv", children(inner.relation), strict=True)), k=count)
    script.close("evident")


def by_root(script: Script, power: Estimate) -> None:
    """For a bound on a term, from one on its power."""
    power.add(script)
    base, exponent = children(power.term)
    script.theorem("below_root" if power.side == ABOVE else "above_root", u=base, p=exponent, v=power.value)
    script.close("evident")


def by_entries(script: Script) -> None:
    """For a norm of a matrix, and a bound that is the root of its size times one on each entry."""
    size, bound = children(script.goal.relation)
    (matrix,), (_, each) = children(size), children(bound)
    script.theorem("matrix_by_its_entries", **operands.shape(script, matrix), A=matrix, c=each)
    script.close("evident")


def by_value(script: Script, term: Bind, point: Var) -> None:
    extremes.add_value(script, term, point)
    script.close("evident")


def by_premise(script: Script, instance: Instance | None) -> None:
    if instance:
        instance.use(script)
    script.tried |= {"equations"}
    if not simplifying.is_settled(script):
        script.finish()


def by_lemma(script: Script) -> None:
    """Most splits are one lemma on sizes, and the others are worth the whole search."""
    if script.attempt_easily(Script.close, "evident"):
        return
    scene = Scene(script)
    library = rules.of_library({*operators(scene.goal)}, script.context.lemmas)
    fitting = (rule for rule in library if _splits(rule, children(scene.goal)[0]))
    found = (one for rule in fitting for one in instances.concluding(scene, rule, scene.goal))
    if not any(script.attempt(by_premise, one, share=0.3) for one in islice(found, _MAX_LEMMAS)):
        script.finish_as_claim()


def by_linearity(script: Script) -> None:
    """The mean of a conditional mean is the plain one, which a normal form does not see."""
    for mean in script.terms("Expect"):
        if op_of(mean.args[0]) == "Expect_given":
            body, given = children(mean.args[0])
            script.theorem("tower", W=body, G=given, m=ONE, n=ONE)
    if not script.attempt_easily(combination.linear):
        by_lemma(script)


def _splits(rule: rules.Rule, size: Expr) -> bool:
    """Whether it bounds the size of such a term, and asks no more than that its parts are defined."""
    if op_of(rule.then) != "<=" or not all(map(shapes.only_defines, rule.given)):
        return False
    own = children(rule.then)[0]
    alike = bool(op_of(own)) and op_of(size) in KINDS.get(op_of(own), (op_of(own),))
    return alike and operators(children(own)[0]) <= {*operators(size), "", "apply"}


def by_cases(script: Script, event: Expr, inner: Estimate) -> None:
    on, off = script.apply("cases", on=event)
    script.settle(on, after(inner))
    script.settle(off)


def scaled(script: Script, inner: Estimate, signs: list[Estimate]) -> None:
    """For a multiple of an estimate, by factors with these signs."""
    inner.add(script)
    for sign in signs:
        if not script.evident(sign.relation):
            sign.add(script)
    factors = [minus(*children(one.relation)[::-1]) for one in (*signs, inner)]
    script.close("positive", terms=[[call("neg", script.difference)], factors])


def at_each_point(script: Script, like: Bind, k: Var, inner: Estimate) -> None:
    less, more = (Function((k.name,), part) for part in children(inner.relation))
    name, at = MONOTONE[like.op], dict[str, Expr | Function](f=less, g=more)
    if like.op == "Mean":
        at |= dict(zip("QH", children(like.args[0]), strict=True))
        name = "mean_below" if inner.side == ABOVE and Forms(script.context).normal(like) is None else name
    elif like.op in ("Sup", "Inf"):
        at |= {"H": like.args[0]} | ({"f": more, "g": less} if like.op == "Inf" else {})
    elif like.args[1] in INFINITE:
        name, at["a"] = "series_monotone", like.args[0]
    else:
        at |= dict(zip("ab", like.args, strict=True))
    script.use("theorem", for_each(k, finishing(inner.add)), name=name, at=at)
    script.finish_lightly()


def by_constant(script: Script, term: Bind, k: Var, inner: Estimate) -> None:
    """For an extreme of terms that have one bound."""

    def show(goal: Script) -> None:
        if (
            op_of(relation := goal.goal.relation) == "or"
        ):  # the point is outside the range, or the bound holds
            outside, within = goal.apply("cases", on=children(relation)[0])
            goal.settle(outside)
            goal.settle(within, finishing(inner.add))
        else:
            finishing(inner.add)(goal)

    at = {**extremes.parts_of(script, term), "c": inner.value}
    script.use("theorem", for_each(k, show), name=extremes.bounding(term), at=at)
    script.finish_lightly()


def at_each_outcome(script: Script, name: str, at: dict[str, Expr], inner: Estimate) -> None:
    def show(goal: Script) -> None:
        relation = goal.goal.relation
        if op_of(relation) == "surely" and not shapes.only_defines(without_surely(relation)):
            goal.use("outcome")
            inner.add(goal)
        goal.finish()

    script.use("theorem", show, name=name, at=at)
    script.finish_lightly()
