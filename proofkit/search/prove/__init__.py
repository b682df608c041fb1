"""Proof search. Tactics propose steps, the checker applies each at once, and replays the whole at the end.

`script` is what a tactic works on, and `strategy` chooses among the tactics. Those in `premises`, `sums`,
`probability` and `matrices` add facts about the terms of a goal. Those in `algebra` and `calculus` then
show the inequality between numbers that remains. Nothing here is trusted.
"""

from __future__ import annotations

import flint

from proofkit.language import Claim
from proofkit.search.budget import Budget, Exhausted
from proofkit.search.prove.definedness import provide
from proofkit.search.prove.script import Script
from proofkit.search.prove.strategy import solve
from proofkit.trusted.errors import Rejected
from proofkit.trusted.proof import Step, check_proof, first_goal

_SAMPLING_PRECISION = 192


def prove(claim: Claim, budget: Budget) -> list[Step] | None:
    """A proof that `check_proof` accepts, or None if none was found within the budget."""
    try:
        script = Script(first_goal(claim), budget, solve, provide, claim.hints)
        with flint.ctx.workprec(_SAMPLING_PRECISION):
            if not script.attempt(solve):
                return None
        check_proof(claim, script.steps)
    except (Rejected, Exhausted, RecursionError):
        return None
    return script.steps
