"""Following an author's outline. The search closes each gap, and the first that it cannot is the residue."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from proofkit.language.operators import OPPOSITE, is_conditional
from proofkit.language.outcomes import at_outcome, negation
from proofkit.language.tree import Expr, Var, call, children, conjuncts, free_names, op_of, substitute, walk
from proofkit.library import entry_named
from proofkit.model.document import LIBRARY
from proofkit.model.outline import OWN, Cases, Fix, Have, Induction, Obtain, Outline, Replace, Use, Witness
from proofkit.search.prove import shapes
from proofkit.search.prove.facts import instances, rules
from proofkit.search.prove.facts.scene import Scene
from proofkit.search.prove.script import Script, Tactic
from proofkit.search.prove.sums import induction
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.proof import Goal

_MAX_USES = 6  # of one theorem, where the author has not said at which values


@dataclass(frozen=True)
class Names:
    """What the author's names stand for at one place of the proof."""

    values: Mapping[str, Expr] = field(default_factory=dict)
    outcomes: Mapping[str, str] = field(default_factory=dict)

    def read(self, script: Script, expr: Expr) -> Expr:
        expr = substitute(expr, self.values)
        expr = canonical(at_outcome(expr, self.outcomes)) if self.outcomes else expr
        if unknown := free_names(expr) - script.context.domains.keys():
            raise script.stopped(
                f"the outline mentions {min(unknown)}, which has nothing to do with this claim"
            )
        return expr

    def naming(self, script: Script, name: str) -> tuple[Names, str]:
        """A new variable goes by the author's name, if that is free."""
        own = script.fresh(name).name if name in script.context.domains else name
        return replace(self, values={**self.values, name: Var(own)}), own


def follow(script: Script, outline: Outline, names: Names, finish: Tactic = Script.finish) -> None:
    # A conditional mean speaks of laws, and so does the outline of a claim that has one.
    if (
        outline
        and op_of(relation := script.goal.relation) == "surely"
        and not any(map(is_conditional, walk(relation)))
    ):
        names = replace(names, outcomes={**names.outcomes, **script.context.outcome()[1]})
        script.reduce(
            script.apply("outcome")[0], partial(follow, outline=outline, names=names, finish=finish)
        )
        return
    for position, move in enumerate(outline):
        rest, script.outlined = outline[position + 1 :], True
        match move:
            case Have():
                statement = names.read(script, move.statement)
                script.have(statement, partial(_have, move=move, names=names), essential=True)
                script.ledger.note(OWN, statement, script.context)
            case Use():
                names = _use(script, move, names)
            case Replace(term, value):
                term, value = names.read(script, term), names.read(script, value)
                script.have(call("==", term, value), essential=True)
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
                facts = (fact for fact in reversed(script.context.facts) if op_of(fact) == "Exists")
                if not (fact := next((fact for fact in facts if script.first_time(("obtain", fact))), None)):
                    raise script.stopped(f"the outline obtains {name}, but no fact says that anything exists")
                names, own = names.naming(script, name)
                script.use("obtain", fact=fact, name=own)
            case Witness(value):
                if op_of(script.goal.relation) != "Exists":
                    raise script.stopped("the outline gives a witness, but this is no `Exists`")
                *conditions, goal = script.apply("witness", value=names.read(script, value))
                for condition in conditions:
                    script.reduce(condition)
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


def _have(script: Script, move: Have, names: Names) -> None:
    """Fix its variables and assume its hypotheses, and then follow its own outline."""
    premises = [link for premise in move.given for link in conjuncts(premise)]
    if not move.by:
        script.finish()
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


def _use(script: Script, move: Use, names: Names) -> Names:
    start = {f"?{name}": names.read(script, value) for name, value in move.at}
    if move.source in script.ledger.nodes or not move.source.startswith(LIBRARY):
        facts = (fact for fact in script.ledger.nodes.get(move.source, ()) if fact in script.context.facts)
        named = [rules.of_premise(*script.ledger.premises[fact]) for fact in facts if op_of(fact) == "All"]
        named = [rule for rule in named if rule.domains.keys() >= start.keys()] or named
        if not named:
            return names
    else:
        named = [rules.of_entry(entry_named(move.source.removeprefix(LIBRARY)), cited=True)]
    obtained = []
    for name in move.obtain:
        names, own = names.naming(script, name)
        obtained.append(own)
    scene = Scene(script)
    found = [one for rule in named for one in instances.at_values(scene, rule, start)][:_MAX_USES]
    if not found:
        raise script.stopped(f"{move.source} does not fit here; give its variables in `at`")
    if len(found) == 1 or obtained:
        found[0].use(script, names=obtained, essential=True)
    elif not [one for one in found if script.attempt(one.use, share=1 / len(found))]:
        found[0].use(script, essential=True)
    return names


def _induction(script: Script, move: Induction, names: Names) -> None:
    def induct(inner: Script) -> None:
        running, own = names.naming(inner, move.name)
        inner.tried |= {"induction"}
        first, later = inner.apply("induction", name=own)
        inner.reduce(first, partial(follow, outline=move.first, names=running), *_assumed(inner.goal, first))
        step = partial(follow, outline=move.by, names=running, finish=partial(induction.step, m=Var(own)))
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


def _assumed(before: Goal, after: Goal) -> list[Expr]:
    """What the induction adds, less the range of its variable."""
    *_, (name, domain) = after.context.domains.items()
    ranges = [*map(after.context.statement, domain.membership(Var(name)))]
    new = (fact for fact in after.context.facts if fact not in before.context.facts and fact not in ranges)
    return [fact for fact in new if not shapes.only_defines(fact)]
