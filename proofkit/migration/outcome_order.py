"""Format 1 took an outcome first and then went under `All`. Now the outcome comes last, at `surely`."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from proofkit.language import Claim, InputError, Var, parse_relation, to_text
from proofkit.language.tree import op_of, substitute, walk
from proofkit.migration.spelling import present_form
from proofkit.trusted.errors import Rejected
from proofkit.trusted.proof import Goal, Step, apply_step, first_goal

_OUTCOME = {"rule": "outcome"}


class _Open(NamedTuple):
    goal: Goal
    owed: bool = False  # the old proof has taken an outcome here, and the new one not yet
    laws: Mapping[str, Var] = {}  # for the name of each outcome that was taken, its random variable


def reordered(claim: Claim, proof: list[Step]) -> list[Step]:
    if not any(step["rule"] == "outcome" or "Prob(" in str(step.get("fact")) for step in proof):
        return proof
    goals, done, steps = [_Open(first_goal(claim))], 0, []
    with suppress(Rejected, InputError):
        while goals and done < len(proof):
            (goal, owed, laws), step = goals.pop(), proof[done]
            mixed = op_of(goal.relation) != "surely" and any(
                op_of(node) == "surely" for node in walk(goal.relation)
            )
            if step == _OUTCOME and mixed and not owed:
                goals.append(_Open(goal, True, laws))
                done += 1
                continue
            inserted = owed and not mixed
            if inserted or step == _OUTCOME:
                step, owed = _OUTCOME, False
                laws = {**laws, **{outcome: Var(name) for name, outcome in goal.context.outcome()[1].items()}}
            elif "fact" in step:
                step = step | {"fact": _fact(goal, step["fact"], laws)}
            goals += [_Open(later, owed, laws) for later in reversed(apply_step(goal, step))]
            steps.append(step)
            done += not inserted
    return steps + proof[done:]


def _fact(goal: Goal, text: str, laws: Mapping[str, Var]) -> str:
    """An `All` over an uncountable domain is now used as a statement about laws."""
    context = goal.context
    fact = present_form(parse_relation(text, context.domains), context.scope)
    return to_text(
        fact if context.statement(fact) in context.facts else substitute(fact, laws), context.domains
    )
