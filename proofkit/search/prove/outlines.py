"""Following an author's outline. The search closes each gap, and the first that it cannot is the residue."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import cast

from proofkit.language.domains import Knowledge, Sets
from proofkit.language.formulas import meaning
from proofkit.language.operators import OPPOSITE, is_conditional
from proofkit.language.outcomes import at_outcome, negation
from proofkit.language.tree import (
    ONE,
    Bind,
    Expr,
    Var,
    call,
    children,
    conjuncts,
    free_names,
    fresh_name,
    minus,
    op_of,
    opened,
    substitute,
    walk,
    with_children,
)
from proofkit.library import entry_named
from proofkit.model.document import LIBRARY
from proofkit.model.outline import (
    HYPOTHESIS,
    OWN,
    Cases,
    Fix,
    Have,
    Induction,
    Obtain,
    Outcome,
    Outline,
    Replace,
    Unfold,
    Use,
    Witness,
)
from proofkit.search.prove import shapes, simplifying
from proofkit.search.prove.algebra import combination
from proofkit.search.prove.facts import instances, rules
from proofkit.search.prove.facts.instances import Instance
from proofkit.search.prove.facts.rules import Rule
from proofkit.search.prove.facts.scene import Scene
from proofkit.search.prove.script import MAX_DEPTH, Script, Stuck, Tactic
from proofkit.search.prove.sums import induction
from proofkit.trusted.algebra.choices import holds
from proofkit.trusted.instances import applied
from proofkit.trusted.proof import Goal

_MAX_USES = 6  # of one theorem, where the author has not said at which values


@dataclass(frozen=True)
class OutlineScope:
    """What the author's names stand for at one place of the proof."""

    values: Mapping[str, Expr] = field(default_factory=dict)
    outcomes: Mapping[str, str] = field(default_factory=dict)
    shown: Mapping[str, Expr] = field(default_factory=dict)  # the statements that have a `name`

    def read(self, script: Script, expr: Expr) -> Expr:
        expr = substitute(expr, self.values)
        expr = _with_written_names(at_outcome(expr, self.outcomes)) if self.outcomes else expr
        if unknown := free_names(expr) - script.context.domains.keys():
            raise script.stopped(
                f"the outline mentions {min(unknown)}, which has nothing to do with this claim"
            )
        return expr

    def naming(self, script: Script, name: str) -> tuple[OutlineScope, str]:
        """A new variable goes by the author's name, if that is free."""
        own = script.fresh(name).name if name in script.context.domains else name
        return replace(self, values={**self.values, name: Var(own)}), own


def _with_written_names(expr: Expr) -> Expr:
    """Reading at an outcome marks each bound name, and an outline knows it without the mark."""
    if isinstance(expr, Bind):
        taken = free_names(expr.body) - set(expr.names)
        plain = (name.rstrip("`") for name in expr.names)
        names = tuple(fresh_name(name, taken) if name in taken else name for name in plain)
        expr = Bind(expr.op, names, opened(expr, *map(Var, names)), expr.args)
    return with_children(expr, map(_with_written_names, children(expr)))


def _close(script: Script) -> None:
    """An author's facts mostly just add up to the goal, and the search proper would cost far more."""
    if op_of(script.goal.relation) == "and" and not holds(script.context, script.goal.relation):
        for goal in script.apply("parts"):
            script.reduce(goal, _close)
    elif not script.attempt(_from_facts, share=0.3):
        script.finish()


def _from_facts(script: Script) -> None:
    relation = script.goal.relation
    if holds(script.context, relation):
        script.close("evident")
    elif op_of(relation) in ("surely", "and"):
        for goal in script.apply("outcome" if op_of(relation) == "surely" else "parts"):
            script.settle(goal, _from_facts)
    elif op_of(relation) not in OPPOSITE or script.context.scalar_if_defined(script.difference) is None:
        raise Stuck
    elif op_of(relation) == "==":
        simplifying.both_ways(script, combination.linear)
    else:
        combination.linear(script)


def follow(script: Script, outline: Outline, names: OutlineScope, finish: Tactic = _close) -> None:
    script.depth = min(script.depth, MAX_DEPTH // 2)  # a long outline must leave the search some room
    if outline and _is_about_outcomes(script.goal.relation) and Outcome() not in outline:
        outline = (Outcome(), *outline)
    for position, move in enumerate(outline):
        rest, script.outlined = outline[position + 1 :], True
        match move:
            case Have():
                statement = names.read(script, move.statement)
                script.ledger.note(OWN, statement, script.context)  # an induction looks for its names
                script.have(statement, partial(_have, move=move, names=names), essential=True)
                _note(script, statement)
                if move.name:
                    names = replace(names, shown={**names.shown, move.name: statement})
            case Unfold(word) if op_of(script.goal.relation) == word:
                (goal,) = script.apply("unfold", relation=script.goal.relation)
                script.reduce(goal, partial(follow, outline=rest, names=names, finish=finish))
                return
            case Unfold(word):
                fact = _latest(script, word, f"unfolds {word}, but no fact is of that form")
                script.use("unfold", relation=fact)
                _note(script, cast(Expr, meaning(fact)))
            case Outcome():
                names = replace(names, outcomes={**names.outcomes, **script.context.outcome()[1]})
                goal = script.apply("outcome")[0]
                script.reduce(goal, partial(follow, outline=rest, names=names, finish=finish))
                return
            case Use():
                names = _use(script, move, names)
            case Replace(term, value):
                term, value = names.read(script, term), names.read(script, value)
                script.have(call("==", term, value), _close, essential=True)
                script.replace(term, value)
            case Fix(name):
                if op_of(script.goal.relation) != "All":
                    raise script.stopped(f"the outline fixes {name}, but this is no `All`")
                names, own = names.naming(script, name)
                script.reduce(
                    script.apply("fix", name=own)[0],
                    partial(follow, outline=rest, names=names, finish=finish),
                )
                return
            case Obtain(name):
                fact = _latest(script, "Exists", f"obtains {name}, but no fact says that anything exists")
                names, own = names.naming(script, name)
                script.use("obtain", fact=fact, name=own)
                written = script.ledger.premises[fact][0] if fact in script.ledger.premises else fact
                _note(script, opened(cast(Bind, written), Var(own)))
            case Witness(value):
                if op_of(script.goal.relation) != "Exists":
                    raise script.stopped("the outline gives a witness, but this is no `Exists`")
                *conditions, goal = script.apply("witness", value=names.read(script, value))
                for condition in conditions:
                    script.reduce(condition, _close)
                script.reduce(goal, partial(follow, outline=rest, names=names, finish=finish))
                return
            case Cases(question, by, otherwise):
                question = names.read(script, question)
                goals = script.apply("cases", on=question)
                for goal, moves, case in zip(
                    goals, (by, otherwise), (question, negation(question)), strict=True
                ):
                    script.reduce(
                        goal, partial(follow, outline=(*moves, *rest), names=names, finish=finish), case
                    )
                return
            case Induction():
                _induction(script, move, names)
                return
    finish(script)


def _is_about_outcomes(relation: Expr) -> bool:
    """A conditional mean speaks of laws, and so does the outline of a claim that has one."""
    return op_of(relation) == "surely" and not any(map(is_conditional, walk(relation)))


def _latest(script: Script, op: str, complaint: str) -> Expr:
    """The latest fact of this form that has not been taken apart."""
    facts = (fact for fact in reversed(script.context.facts) if op_of(fact) == op)
    if not (fact := next((fact for fact in facts if script.first_time(("obtain", fact))), None)):
        raise script.stopped(f"the outline {complaint}")
    return fact


def _have(script: Script, move: Have, names: OutlineScope) -> None:
    """Fix its variables and assume its hypotheses, and then follow its own outline."""
    if free_names(script.goal.relation).isdisjoint(names.outcomes.values()):  # it speaks of laws again
        names = replace(names, outcomes={})
    premises = [link for premise in move.given for link in conjuncts(premise)]
    if not move.by:
        _close(script)
    elif not premises:
        follow(script, (*(Fix(name) for name, _ in move.variables), *move.by), names)
    elif move.variables:
        names, own = names.naming(script, move.variables[0][0])
        script.reduce(
            script.apply("fix", name=own)[0],
            partial(_have, move=replace(move, variables=move.variables[1:]), names=names),
        )
    elif op_of(script.goal.relation) == "surely":
        names = replace(names, outcomes={**names.outcomes, **script.context.outcome()[1]})
        script.reduce(script.apply("outcome")[0], partial(_have, move=move, names=names))
    else:
        _assuming(
            script,
            [names.read(script, link) for link in premises],
            partial(follow, outline=move.by, names=names),
        )


def _assuming(script: Script, premises: list[Expr], tactic: Tactic) -> None:
    if not premises:
        script.reduce(script.apply("pick", part=len(children(script.goal.relation)) - 1)[0], tactic)
        return
    if op_of(premises[0]) not in OPPOSITE:
        raise script.stopped("a `given` of the outline must be a comparison of numbers")
    holds, fails = script.apply("cases", on=premises[0])
    script.reduce(holds, partial(_assuming, premises=premises[1:], tactic=tactic), premises[0])
    script.settle(fails)


def _use(script: Script, move: Use, names: OutlineScope) -> OutlineScope:
    if not (named := _rules(script, move, names)):
        return names
    obtained = []
    for name in move.obtain:
        names, own = names.naming(script, name)
        obtained.append(own)
    found = [one for rule in named for one in _instances(script, rule, move, names)][:_MAX_USES]
    if not found:
        raise script.stopped(f"{move.source} does not fit here; give its variables in `at`")
    if len(found) == 1 or obtained:
        found[0].use(script, _close, names=obtained, essential=True)
    elif not [one for one in found if script.attempt(one.use, _close, share=1 / len(found))]:
        found[0].use(script, essential=True)
    for one in (one for one in found if len(one.rule.exists) == len(obtained)):
        _note(script, _as_written(one, obtained))
    return names


def _rules(script: Script, move: Use, names: OutlineScope) -> list[Rule]:
    """Of a node's general claims, those that best fit the variables that are given."""
    if move.source in names.shown:
        stated = [script.context.statement(part) for part in conjuncts(names.shown[move.source])]
    elif move.source in script.ledger.nodes or not move.source.startswith(LIBRARY):
        stated = script.ledger.nodes.get(move.source, [])
    else:
        return [rules.of_entry(entry_named(move.source.removeprefix(LIBRARY)), cited=True)]
    facts = (fact for fact in dict.fromkeys(stated) if op_of(fact) == "All" and fact in script.context.facts)
    named = [rules.of_premise(*script.ledger.premises[fact]) for fact in facts]
    given = {f"?{name}" for name, _ in move.at}
    exact = [rule for rule in named if rule.domains.keys() == given]
    return exact or [rule for rule in named if rule.domains.keys() >= given] or named


def _instances(script: Script, rule: Rule, move: Use, names: OutlineScope) -> list[Instance]:
    """A variable that is random keeps a random value, even at an outcome."""
    start = {}
    for name, value in move.at:
        about_laws = (domain := rule.domains.get(f"?{name}")) and (
            domain.random or isinstance(domain, Knowledge)
        )
        start[f"?{name}"] = (replace(names, outcomes={}) if about_laws else names).read(script, value)
    if start.keys() == rule.domains.keys() and not any(isinstance(d, Sets) for d in rule.domains.values()):
        return [Instance(rule, start)]
    return instances.at_values(Scene(script), rule, start)


def _as_written(one: Instance, obtained: list[str]) -> Expr:
    """Its conclusion, with the names that the author of the statement gave to bound variables."""
    values = [one.values[name] for name in one.rule.domains]
    if isinstance(statement := one.rule.source, Bind):
        relation = reduce(
            lambda whole, value: opened(cast(Bind, whole), value), values, cast(Expr, statement)
        )
        return children(relation)[-1] if one.rule.given else relation
    variables, _, exists, then = entry_named(statement).statement
    names = (name for name, _ in (*variables, *exists))
    return applied(substitute(then, dict(zip(names, (*values, *map(Var, obtained)), strict=True))))


def _note(script: Script, relation: Expr) -> None:
    """So that `given` finds each general part of a new fact, by the names that it was written with."""
    for part in conjuncts(relation):
        if op_of(part) in ("All", "Exists") and script.in_scope(part):
            script.ledger.note(OWN, part, script.context)


def _induction(script: Script, move: Induction, names: OutlineScope) -> None:
    def induct(inner: Script) -> None:
        running, own = names.naming(inner, move.name)
        inner.tried |= {"induction"}
        first, later = inner.apply("induction", name=own)
        inner.reduce(first, partial(follow, outline=move.first, names=running), *_assumed(inner.goal, first))
        if (written := inner.ledger.premises.get(inner.goal.relation)) is not None:
            before = opened(written[0], minus(Var(own), ONE))
            running = replace(running, shown={**running.shown, HYPOTHESIS: before})
            for part in conjuncts(before):
                inner.ledger.note(OWN, part, later.context)
        step = partial(follow, outline=move.by, names=running, finish=partial(_step, m=Var(own)))
        inner.reduce(later, step, *_assumed(inner.goal, later))

    variable = names.values.get(move.name, Var(move.name))
    if isinstance(variable, Var) and variable.name in free_names(script.goal.relation):
        statement = induction.up_to(script, variable, script.goal.relation)
        script.have(statement, induct, essential=True)
        script.instance(statement, variable)
        script.finish()
    elif op_of(script.goal.relation) == "All":
        induct(script)
    else:
        raise script.stopped(f"the outline has an induction on {move.name}, which this does not mention")


def _step(script: Script, m: Var) -> None:
    if not script.attempt(_from_facts, share=0.3):
        induction.step(script, m)


def _assumed(before: Goal, after: Goal) -> list[Expr]:
    """What the induction adds, less the range of its variable."""
    *_, (name, domain) = after.context.domains.items()
    ranges = [*map(after.context.statement, domain.membership(Var(name)))]
    new = (fact for fact in after.context.facts if fact not in before.context.facts and fact not in ranges)
    return [fact for fact in new if not shapes.only_defines(fact)]
