"""What a certificate of format 1 spelled out differently: hypotheses under `All`, and idle variables."""

from __future__ import annotations

from typing import Any

from msgspec.structs import replace

from proofkit.language import Domain, Expr, Scope, parse, parse_relation, to_text
from proofkit.language.domains import Arrays, Copies, Functions, Gaussian, Numbers, Random, Sequences
from proofkit.language.elaboration import as_probabilities
from proofkit.language.tree import (
    INFINITE,
    INFINITY,
    Bind,
    Call,
    Num,
    children,
    free_names,
    op_of,
    walk,
    with_children,
)
from proofkit.model.results import ClaimResult
from proofkit.trusted.certificate import ClaimRecord
from proofkit.trusted.counterexample import conditions, opened
from proofkit.trusted.evaluation.evaluator import evaluate
from proofkit.trusted.interpretation.witness_layout import EVERY, FORMULA, GAUSSIAN
from proofkit.trusted.premises import Obligation


def present_form(premise: Expr, scope: Scope) -> Expr:
    """A cited hypothesis was `Prob(All(...)) == 1`, and is now `All(Prob(...) == 1)`."""
    match premise:
        case Call("not", (Call("==", (Call("Prob", (event,)), Num(1))),)) if "All" in map(op_of, walk(event)):
            return Call("not", (as_probabilities(scope.statement(event)),))
        case Bind("All", (name,), body, (Domain() as domain,)):
            return with_children(premise, (present_form(body, scope.declare(name, domain)), domain))
        case Call("or"):
            return with_children(premise, (present_form(part, scope) for part in children(premise)))
    return premise


def respelled(recorded: ClaimRecord, obligation: Obligation) -> ClaimRecord:
    claim, shown = obligation.claim, obligation.described(ClaimResult("", recorded.verdict))
    names, given = dict(claim.variables), list(shown.given)

    def marked(old: str, new: str) -> str:
        """A built-in that a definition hides was shown by its bare name."""
        return new if old.replace("builtin.", "") == new.replace("builtin.", "") else old

    recorded = replace(
        recorded,
        claim=marked(recorded.claim, shown.claim),
        given=[*map(marked, recorded.given, given), *recorded.given[len(given) :]],
        variables={
            name: marked(old, shown.variables.get(name, old)) for name, old in recorded.variables.items()
        },
    )
    if recorded.given != given:
        scope = Scope.of(claim.variables)
        now = [to_text(present_form(parse_relation(text, names), scope), names) for text in recorded.given]
        if all(text in texts for text, *texts in zip(given, recorded.given, now, strict=False)) and len(
            now
        ) == len(given):
            recorded = replace(recorded, given=given)
    idle = [name for name in names if name not in recorded.variables]
    if (
        "counterexample" not in recorded.evidence
        or not idle
        or free_names(claim.relation, *claim.given) & {*idle}
    ):
        return recorded
    # A counterexample must now also give a member of each domain that might have been empty.
    witness = dict(recorded.evidence["counterexample"]["point"])
    for name in idle:
        numbers = {other: evaluate(parse(witness[other])) for other in free_names(names[name])}
        witness[name] = _plain_member(names[name], numbers)
    proofs = _renumbered(recorded.evidence["counterexample"].get("proofs", {}), obligation, idle)
    evidence = recorded.evidence | {"counterexample": {"point": witness, "proofs": proofs}}
    variables = recorded.variables | {name: shown.variables[name] for name in idle}
    return replace(recorded, variables=variables, evidence=evidence)


def _renumbered(proofs: dict[str, Any], obligation: Obligation, idle: list[str]) -> dict[str, Any]:
    """The new members bring conditions of their own, which for an endless sequence need a proof."""
    before = conditions(opened(obligation.without(idle).claim))
    known = {condition: proofs.get(str(number)) for number, condition in enumerate(before)}
    found = {}
    for number, condition in enumerate(conditions(opened(obligation.claim))):
        endless = isinstance(relation := condition[0], Bind) and INFINITY in walk(relation.args[0])
        if proof := known.get(condition, endless and [{"rule": "fix", "name": "t"}, {"rule": "evident"}]):
            found[str(number)] = proof
    return found


def _plain_member(domain: Domain, numbers: dict[str, Any]) -> Any:
    if isinstance(domain, Numbers):
        ends = [evaluate(end, numbers) for end in domain.parameters] or [0]
        return str(
            sum(ends) / len(ends) if ends[1:] else ends[0] + (1 if domain.span.args[1] in INFINITE else -1)
        )
    if isinstance(domain, Arrays):
        height, width = (int(evaluate(size, numbers)) for size in (domain.sort.rows, domain.sort.columns))
        rows = [[str(int(i == j)) for j in range(width)] for i in range(height)]
        return [row[0] for row in rows] if domain.op == "vector" else rows
    if isinstance(domain, Functions):
        size = int(evaluate(domain.argument.args[0], numbers)) if isinstance(domain.argument, Arrays) else 1
        return {"constant": "0", "coordinates": [{"slope": "0", "curvature": "0", "knots": []}] * size}
    if isinstance(domain, Sequences):
        return {FORMULA if domain.args[1] in INFINITE else EVERY: _plain_member(domain.values, numbers)}
    if isinstance(domain, Gaussian) or not isinstance(domain, Random):
        return GAUSSIAN
    values = domain.values if isinstance(domain, Copies) else domain.outcomes
    return {"values": [_plain_member(values, numbers)], "probabilities": ["1"]}
