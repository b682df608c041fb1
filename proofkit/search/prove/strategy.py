"""Taking a goal apart by its logical form, down to comparisons."""

from __future__ import annotations

from proofkit.language.operators import OPPOSITE
from proofkit.language.outcomes import negation
from proofkit.language.sorts import NUMBER
from proofkit.language.tree import ZERO, Bind, Call, Expr, children, conjuncts, op_of
from proofkit.search.prove import (
    comparisons,
    existence,
    orders,
    probing,
)
from proofkit.search.prove.endings import with_cases
from proofkit.search.prove.facts import rounds, statements
from proofkit.search.prove.facts.rounds import Reach
from proofkit.search.prove.probability import (
    conditioning,
)
from proofkit.search.prove.script import Script, Split, Stuck
from proofkit.search.prove.sums import (
    induction,
)
from proofkit.trusted.algebra import dependence
from proofkit.trusted.orders import has_order

_MAX_REPLAYED = 60  # steps


def solve(script: Script) -> None:
    """Close the goal, or raise Stuck."""
    relation, known, start = script.goal.relation, script.ledger.proofs, len(script.steps)
    # The same side condition comes up again and again, and mostly holds for the same reason.
    if relation in known and script.attempt(Script.replay, known[relation]):
        return
    if probing.is_false(script):
        raise Stuck
    if with_cases(script, _by_form):
        if 1 < len(script.steps) - start <= _MAX_REPLAYED:
            known[relation] = script.steps[start:]
        return
    facts = script.context.facts
    for fact in facts if script.thorough else ():
        if op_of(fact) == "or" and not any(part in facts for part in children(fact)):
            script.close("split", fact=fact)
            return
    raise Stuck


def _by_form(script: Script) -> None:
    if has_order(script.goal.relation):
        orders.by_constants(script)
        return
    existence.obtain_all(script)
    relation, context = script.goal.relation, script.context
    if context.contradictory or script.providing(lambda: script.context.states(relation)):
        script.close("evident")
    elif op_of(relation) == "surely":
        script.take_apart("outcome")
    elif isinstance(relation, Bind):
        (_for_all if relation.op == "All" else existence.by_witness)(script, relation)
    elif not isinstance(relation, Call) or relation.op == "belongs":
        raise Stuck
    elif relation.op in dependence.RELATIONS:
        if not (script.is_main and script.attempt(statements.by_statement, share=0.3)):
            conditioning.by_structure(script)
    elif relation.op in ("and", "not"):
        if negation(relation.args[0]) == relation:
            raise Stuck
        script.take_apart("parts")
    elif relation.op == "or":
        _either(script, relation.args)
    elif relation.op == "==" and relation.args[0] == ZERO and context.typed(relation.args[1]).sort != NUMBER:
        script.close_by(Call("==", relation.args[::-1]))  # only on the right does 0 take the other's shape
    elif relation.op not in OPPOSITE:
        statements.by_statement(script)
    elif relation.op == ">" and op_of(relation.args[0]) == "Indicator" and relation.args[1] == ZERO:
        script.close_by(*children(relation.args[0]))
    elif op_of(relation.args[0]) == "FromAbove":
        script.close("limit")
    else:
        comparisons.solve(script)


def _for_all(script: Script, statement: Bind) -> None:
    if script.depth == 0 and script.attempt(statements.by_statement, share=0.2):
        return
    name = script.fresh("x").name
    # Side conditions of this form are common, and hardly ever need induction.
    inductive = op_of(statement.args[0]) == "int" and script.depth == 0
    if not inductive:
        script.take_apart("fix", name=name)
    elif not script.attempt(lambda trial: trial.take_apart("fix", name=name), share=0.5):
        induction.induct(script)


def _either(script: Script, parts: tuple[Expr, ...]) -> None:
    """Decide the parts one by one, and show the last from the failure of the others."""
    if rounds.add_instances(script, 0, Reach.PREMISES) and script.attempt(Script.close, "evident"):
        return
    for position, part in enumerate(parts[:-1]):
        negated = op_of(part) == "not"
        links = conjuncts(children(part)[0] if negated else part)
        decidable = [link for link in links if op_of(link) in OPPOSITE]
        for link in decidable:
            if not (script.evident(link) or script.evident(negation(link))):
                raise Split(link)
        fails = len(decidable) == len(links) and all(map(script.evident, links)) == negated
        if not fails and script.attempt(_pick, position, share=0.5):
            return
    _pick(script, len(parts) - 1)


def _pick(script: Script, position: int) -> None:
    script.close("pick", part=position)
