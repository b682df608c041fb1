"""Runs a node's own checks on mutants of its claims and formulas, and on its named slips."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from proofkit.audit.mutation import mutations
from proofkit.audit.probe import Haul, Probe, at_point, shown_true
from proofkit.language import InputError, parse, parse_variables, to_text
from proofkit.model.checks import Check, Formula, Slip
from proofkit.model.document import ClaimEntry, Statement
from proofkit.model.links import Link
from proofkit.model.results import AuditFinding, Mutant
from proofkit.model.verdict import Verdict
from proofkit.runner.claims import start_claim
from proofkit.trusted.premises import Obligation
from proofkit.workers.processes import TaskEnd

MUTANTS_EACH = 10  # for each link and each formula
BATCH = 25  # mutants of Python checks that share one process, and so its simulations
BATCH_SECONDS = 120.0
# The parts of a claim's budget at which an outline is tried. Its slip gets a multiple of the one that served.
_SHARES, _MARGIN = (0.1, 0.3, 1.0), 3

Fate = tuple[str, str]  # an outcome and its evidence
_PRECEDENCE = ("killed", "inconclusive", "survived", "holds")


@dataclass(frozen=True)
class Variant:
    """A node with one slip in it: the links and checks that differ from the node's own."""

    change: str
    links: Sequence[tuple[Link | None, Link]] = ()  # each after the link that it replaces
    checks: Sequence[Check] = ()
    formulas: Sequence[tuple[Formula, str]] = ()  # what differs in those checks
    fault: str = ""
    named: bool = False  # a slip that the author asks to see caught


def attacks(probe: Probe) -> Iterator[Callable[[], Haul]]:
    variants = [*_formula_variants(probe), *_link_variants(probe)]
    if probe.passing or probe.beside_example:
        variants[:0] = [_slip_variant(probe, slip) for slip in probe.argument.nodes[probe.node.id].slips]
    measured = [variant for variant in variants if variant.checks]
    for start in range(0, len(measured), BATCH):
        yield partial(_attack, probe, measured[start : start + BATCH])
    yield from (partial(_attack, probe, [variant]) for variant in variants if not variant.checks)


def _link_variants(probe: Probe) -> Iterator[Variant]:
    for link in probe.links:
        domains = dict(probe.obligation(link, ()).claim.variables)
        for kind, relation in mutations(link.relation, domains, MUTANTS_EACH):
            mutant = link.stating(relation)
            yield Variant(f"{kind}: {mutant.text}", links=[(link, mutant)])


def _formula_variants(probe: Probe) -> Iterator[Variant]:
    checks = [entry for entry, _ in probe.passing if isinstance(entry, Check)]
    formulas = {(name, f.text): f for check in checks for name, f in check.formulas.items() if f.mutable}
    for (name, _), formula in formulas.items():
        users = [check for check in checks if check.formulas.get(name) == formula]
        domains = dict(parse_variables(formula.variables))
        for kind, mutant in mutations(parse(formula.text, domains), domains, MUTANTS_EACH):
            text = to_text(mutant, domains)
            altered = [check.replacing({name: text}) for check in users]
            yield Variant(f"{kind}: {name} = {text}", checks=altered, formulas=[(formula, text)])


def _slip_variant(probe: Probe, slip: Slip) -> Variant:
    change = f"slip: {slip.name}"
    node, before = probe.argument.nodes[probe.node.id], probe.argument.links[probe.node.id].claims
    checks = [c for c, _ in probe.passing if isinstance(c, Check) and c.formulas.keys() & slip.replace.keys()]
    formulas = [
        (f, slip.replace[name]) for c in checks for name, f in c.formulas.items() if name in slip.replace
    ]
    texts = {old: new for old, new in slip.replace.items() if not any(old in c.formulas for c in checks)}
    try:
        after = probe.argument.reader.entries(node, [_rewritten(entry, texts) for entry in node.claims])
    except InputError as error:
        return Variant(change, fault=f"It cannot be read: {error}")
    originals = before if len(before) == len(after) else [None] * len(after)
    links = [
        (old if isinstance(old, Link) else None, new)
        for old, new in zip(originals, after, strict=True)
        if isinstance(new, Link) and new not in before and (old in probe.links or probe.node.verdict.holds)
    ]
    if not links and not checks:
        return Variant(change, fault="It changes no formula or claim of this node that passes.")
    return Variant(change, links, [check.replacing(slip.replace) for check in checks], formulas, named=True)


def _rewritten(entry: ClaimEntry, texts: Mapping[str, str]) -> ClaimEntry:
    if isinstance(entry, Statement):
        given = [texts.get(premise, premise) for premise in entry.given]
        return replace(entry, claim=str(_rewritten(entry.claim, texts)), given=given)
    for old, new in texts.items():
        entry = entry.replace(old, new) if isinstance(entry, str) else entry
    return entry


def _attack(probe: Probe, variants: Sequence[Variant]) -> Haul:
    haul = Haul()
    for variant, measured in zip(variants, _measure(probe, variants), strict=True):
        fates = [("inconclusive", variant.fault)] if variant.fault else []
        if measured:
            fates.append(_formula_fate(probe, variant, measured))
        fates += [_link_fate(probe, old, new, variant.named) for old, new in variant.links]
        outcome, evidence = min(fates, key=lambda fate: _PRECEDENCE.index(fate[0]))
        haul.mutants.append(Mutant(variant.change, outcome, evidence))
        if outcome == "survived":
            message = f"The checks also pass a mutant that was not shown to be true, `{variant.change}`."
            alone = not variant.checks and len(variant.links) == 1
            command = probe.check_command(probe.obligation(variant.links[0][1])) if alone else probe.command()
            haul.findings.append(AuditFinding("weak-check", probe.node.id, variant.change, message, command))
    return haul


def _link_fate(probe: Probe, original: Link | None, mutant: Link, named: bool) -> Fate:
    obligation = probe.obligation(mutant)
    if original is not None and original in probe.beside_example:
        return _fate_of_proof(probe, probe.obligation(original), obligation)
    result = probe.settle(obligation)
    if result.verdict.holds and not shown_true(result):
        if original is not None:
            assuming = replace(mutant, given=(*mutant.given, original.relation))
            if shown_true(implied := probe.settle(probe.obligation(assuming))):
                return "holds", f"It follows from the claim as stated ({implied.verdict})."
        result = probe.settle(obligation, share=1)
    elif named and result.verdict is Verdict.UNDECIDED:
        result = probe.settle(obligation, share=1)
    if result.verdict is Verdict.REFUTED:
        return "killed", f"Refuted{at_point(result)}."
    outcome = "holds" if shown_true(result) else "survived" if result.verdict.holds else "inconclusive"
    return outcome, f"{result.verdict.capitalize()}: {result.evidence}"


def _fate_of_proof(probe: Probe, original: Obligation, mutant: Obligation) -> Fate:
    """No point can refute it, so all that can be seen is whether the outline still proves it."""
    # The original's proof may be a stored one. Unless the search finds that again, a failure shows nothing.
    enough = next((share for share in _SHARES if _proves(probe.residue(original, share))), None)
    if enough is None:
        return "inconclusive", "The search does not prove the claim as it stands either."
    outcome = probe.residue(mutant, min(_MARGIN * enough, 1))
    if _proves(outcome):
        return "holds", "The outline proves it too."
    if outcome.crash or outcome.timed_out:
        return "inconclusive", "The search for a proof was stopped."
    return "killed", f"It is no longer certified. Left to prove: {outcome.value}"


def _proves(outcome: TaskEnd) -> bool:
    return outcome.value is None and not (outcome.crash or outcome.timed_out)


def _formula_fate(probe: Probe, variant: Variant, measured: Fate) -> Fate:
    if measured[0] == "survived" and all(_no_stronger(probe, *pair) for pair in variant.formulas):
        return "holds", "It was shown to equal the formula that passed, or to be a weaker bound."
    return measured


def _no_stronger(probe: Probe, formula: Formula, text: str) -> bool:
    statement = Statement(formula.implies(text), formula.variables, formula.given)
    try:
        return shown_true(start_claim(probe.run.checker, statement)())
    except InputError:  # the formula is a relation, or a function, which no relation can compare
        return False


def _measure(probe: Probe, variants: Sequence[Variant]) -> list[Fate | None]:
    """What the Python checks say of each variant. One that stops its worker costs the others nothing."""
    if not any(variant.checks for variant in variants):
        return [None] * len(variants)
    run, fates = probe.run, list[Fate | None]()
    while rest := [variant.checks for variant in variants[len(fates) :]]:
        limit = (run.checker.timeout or 0) * len(rest) or BATCH_SECONDS
        outcome = run.executor.submit(_run_checks, rest, run.seed, run.false_alarm, limit=limit).result()
        fates += (done := outcome.value or [])
        # Time that earlier variants used up is not held against this one: it starts the next task.
        if len(done) < len(rest) and (outcome.crash or not done):
            reason = f"The check crashed: {outcome.crash}." if outcome.crash else "Stopped at the time limit."
            fates.append(("inconclusive", reason))
    return fates


def _run_checks(variants: Sequence[Sequence[Check]], seed: int, false_alarm: float) -> Iterator[list[Fate]]:
    """Runs in a worker."""
    from proofkit.runner.measure import run_check

    outcomes = {"rejected": "killed", "passed": "survived"}
    fates: list[Fate] = []
    for checks in variants:
        found = []
        for check in checks:
            ran = run_check(check, seed, false_alarm)
            found.append((outcomes.get(ran.status, "inconclusive"), ran.result.evidence))
            if found[-1][0] == "killed":
                break
        fates.append(min(found, key=lambda fate: _PRECEDENCE.index(fate[0])))
        yield fates
