"""One search for a proof of one claim, from the first goal to a proof that is complete by itself."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import chain, repeat

import flint

from proofkit.language import Claim, InputError, to_text
from proofkit.language.operators import OPPOSITE
from proofkit.language.tree import (
    Bind,
    Call,
    Expr,
    Var,
    call,
    children,
    free_names,
    op_of,
    opened,
    with_children,
)
from proofkit.library import Entry
from proofkit.model.advice import NO_ADVICE, Advice, Source
from proofkit.model.outline import OWN
from proofkit.model.results import Residue
from proofkit.search.budget import Budget, Exhausted
from proofkit.search.prove import outlines, shapes
from proofkit.search.prove.definedness import provide
from proofkit.search.prove.facts.forms import Forms
from proofkit.search.prove.lemmas import Lemmas, with_lemmas
from proofkit.search.prove.pruning import Pruner, fewest
from proofkit.search.prove.script import Ledger, Refutes, Script, Tactic
from proofkit.search.prove.strategy import solve
from proofkit.trusted.errors import Rejected
from proofkit.trusted.premises import keeping
from proofkit.trusted.proof import Goal, Step, check_proof, first_goal

LEMMA_SECONDS = 30.0
_SAMPLING_PRECISION = 192
_PRUNING_SHARE = 0.25  # of the budget, which pruning may take on top of it
_LEAST_PRUNING_SECONDS = 0.1


class Search:
    def __init__(self, claim: Claim, advice: Advice = NO_ADVICE, lemmas: Lemmas | None = None) -> None:
        self.claim, self.advice, self.lemmas = claim, advice, Lemmas() if lemmas is None else lemmas
        self.kept: list[int] | None = None  # the positions of the premises that the proof needs
        self.residue: Residue | None = None
        self.refutes: Refutes | None = None  # spares it the work on goals that are false
        self._unpruned: list[Step] = []
        self._goal: Goal | None = None
        self._ledger: Ledger | None = None

    def proof(self, budget: Budget) -> list[Step] | None:
        """One that `check_proof` accepts from the premises that are kept, or None if none was found."""
        with suppress(Rejected, RecursionError):
            if (steps := self.steps(budget)) is not None:
                with suppress(Rejected):
                    return self._checked(steps)
                # Pruning replays from the middle, where the checker may remember more than it would afresh.
                self.kept = None
                return self._checked(self._unpruned)
        return None

    def _checked(self, steps: list[Step]) -> list[Step]:
        check_proof(keeping(self.claim, self.kept), proof := with_lemmas(steps, lemma_proof))
        return proof

    def steps(self, budget: Budget) -> list[Step] | None:
        """A proof from the lemmas, without their own proofs."""
        # What a document's proofs need is reported, and a lemma's proof is replayed again and again.
        lasting = self.lemmas.before or any(source.node for source in self.advice.sources)
        spare = Budget(max(_PRUNING_SHARE * budget.seconds * bool(lasting), _LEAST_PRUNING_SECONDS))
        self.residue, outline = None, self.advice.outline
        tactics: list[tuple[Tactic, float]] = [(solve, 1.0)]
        if outline:
            tactics.insert(
                0, (partial(outlines.follow, outline=outline, names=outlines.OutlineScope()), 0.85)
            )
        with flint.ctx.workprec(_SAMPLING_PRECISION):
            for tactic, share in tactics:
                script = self._script(budget)
                start = script.goal
                with suppress(Exhausted):
                    if script.attempt(tactic, share=share):
                        self._unpruned = [dict(step) for step in script.steps]
                        pruner = Pruner(script.ledger, spare)
                        steps = [dict(step) for step in pruner.steps(start, script.steps)]
                        self.kept = self._needed(pruner, steps)
                        return steps
                self.residue = self.residue or self._residue(script)
        return None

    def _script(self, budget: Budget) -> Script:
        goal, ledger = self._goal or first_goal(self.claim, self.lemmas), Ledger(lemmas=self.advice.lemmas)
        # A further try need not match, or prove its side conditions, all over again.
        if self._ledger and not self.advice.outline:
            ledger.memories, ledger.proofs = self._ledger.memories, self._ledger.proofs
        self._goal, self._ledger = None if self.advice.outline else goal, ledger
        sources = chain(self.advice.sources, repeat(Source()))
        for premise, source in zip((*self.claim.given, *self.claim.facts), sources, strict=False):
            with suppress(Rejected):
                ledger.note(source.node or OWN, premise, goal.context, source.triggers)
        script = Script(goal, budget, solve, provide, self.claim.hints, ledger=ledger)
        ledger.open = replace(script)
        ledger.refutes, ledger.start = self.refutes, goal.context
        return script

    def _needed(self, pruner: Pruner, steps: list[Step]) -> list[int] | None:
        """The claim's own hypotheses stay. They are a part of what it says."""
        sources = self.advice.sources
        if not any(source.node for source in sources):
            return None

        def suffice(positions: list[int]) -> bool:
            return pruner.replays(
                lambda: first_goal(keeping(self.claim, sorted(positions)), self.lemmas), steps
            )

        own = [position for position, source in enumerate(sources) if not source.node]
        cited = [position for position, source in enumerate(sources) if source.node]
        return sorted([*own, *fewest(cited, suffice, own)])

    def _residue(self, root: Script) -> Residue:
        script = root.ledger.open or root
        relation, domains = script.goal.relation, script.context.domains
        if op_of(relation) in OPPOSITE and not shapes.only_defines(relation):
            relation = Forms(script.context).cancelled(relation)
        mentioned = free_names(relation, *script.assumed)
        for name in reversed(domains):
            mentioned |= free_names(domains[name]) if name in mentioned else set()

        def text(expr: Expr) -> str:
            return to_text(readable(expr, domains), domains)

        variables = {
            name: text(domain)
            for name, domain in domains.items()
            if name in mentioned - dict(self.claim.variables).keys()
        }
        whole = relation == root.goal.relation and not script.assumed
        return Residue(
            to_text(self.claim.relation, domains) if whole else text(relation),
            variables,
            [*map(text, script.assumed)],
            root.ledger.complaint,
            whole,
        )


def readable(expr: Expr, taken: Collection[str]) -> Expr:
    """With plain letters in place of the checker's bound variables, and `defined(e)` for `e == e`."""
    if isinstance(expr, Call) and shapes.only_defines(expr):
        return call("apply", Var("defined"), readable(expr.args[0], taken))
    if isinstance(expr, Bind):
        free = [
            letter
            for letter in ("kjilm" if expr.op in ("Sum", "Product") else "tzuvw")
            if letter not in taken
        ]
        names = tuple(free[: len(expr.names)]) if len(free) >= len(expr.names) else expr.names
        body = readable(opened(expr, *map(Var, names)), {*taken, *names})
        return Bind(expr.op, names, body, tuple(readable(arg, taken) for arg in expr.args))
    return with_children(expr, (readable(part, taken) for part in children(expr)))


def prove(claim: Claim, budget: Budget) -> list[Step] | None:
    return Search(claim).proof(budget)


def find_lemma_proof(entry: Entry) -> list[Step]:
    search = Search(entry.claim, Advice(entry.outline, tuple(entry.node.lemmas)), Lemmas(before=entry.name))
    failure = f"the lemma {entry.name} ({entry.node.place}) was not proved"
    if (steps := search.steps(Budget(LEMMA_SECONDS))) is None:
        raise InputError(f"{failure}; left to prove: {search.residue}")
    try:
        check_proof(entry.claim, steps, search.lemmas)
    except Rejected as reason:
        raise InputError(f"{failure}; the proof that was found does not replay: {reason}") from None
    return steps


@cache
def lemma_proof(entry: Entry) -> list[Step]:
    """The stored one, unless the lemma is new or has changed."""
    return entry.stored_proof or find_lemma_proof(entry)


def current_proof(entry: Entry) -> list[Step]:
    """The stored one is replayed first, since a lemma that it uses may have changed."""
    with suppress(Rejected):
        check_proof(entry.claim, proof := lemma_proof(entry), Lemmas(before=entry.name))
        return proof
    return find_lemma_proof(entry)
