"""What every part of the audit needs: settling an altered claim, and the command that repeats it."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from proofkit.language import Claim, to_text
from proofkit.model.commands import command_line, root_option
from proofkit.model.links import Link
from proofkit.model.phrases import witness_text
from proofkit.model.results import AuditFinding, ClaimResult, Mutant, Necessity, NodeResult
from proofkit.model.verdict import Verdict
from proofkit.runner import tasks
from proofkit.runner.advice import advice_for
from proofkit.runner.run import DocumentRun
from proofkit.trusted.premises import Obligation
from proofkit.workers.processes import TaskEnd

QUICK = 0.2  # the part of a claim's budget that an altered claim gets at first


@dataclass
class Haul:
    """What one attack found."""

    mutants: list[Mutant] = field(default_factory=list)
    findings: list[AuditFinding] = field(default_factory=list)
    necessities: list[Necessity] = field(default_factory=list)
    remarks: dict[int, str] = field(
        default_factory=dict
    )  # for the evidence of the node's claims, by position


def shown_true(result: ClaimResult) -> bool:
    return result.verdict in (Verdict.CERTIFIED, Verdict.SYMBOLIC)


def at_point(result: ClaimResult) -> str:
    return f" at `{witness_text(result.witness)}`" if result.witness else ""


class Probe:
    """Alters the claims of one node. Its methods wait for their answers, so each attack has a thread."""

    def __init__(self, run: DocumentRun, node: NodeResult, is_example: bool) -> None:
        self.run, self.node, self.argument = run, node, run.argument
        entries = zip(run.argument.links[node.id].claims, node.claims, strict=True)
        # Nothing is learnt by breaking a check that already fails, or one that was never run.
        self.passing = [
            (entry, result) for entry, result in entries if result.verdict.rank < Verdict.CITED.rank
        ]
        # Where no finite point meets the premises, none can refute a mutant or a claim with fewer.
        self.beside_example = [
            entry
            for entry, result in self.passing
            if "example" in (result.certificate or ()) or (is_example and isinstance(entry, Link))
        ]
        self.passing = [(entry, result) for entry, result in self.passing if entry not in self.beside_example]
        self.links = [entry for entry, _ in self.passing if isinstance(entry, Link)]
        self._searches: dict[tuple[Claim, float], Future[TaskEnd]] = {}

    def descends(self, node_id: str, ancestor: str) -> bool:
        return bool(self.argument.ancestors[node_id] >> self.argument.position[ancestor] & 1)

    def obligation(self, link: Link, premises: Sequence[str] | None = None) -> Obligation:
        return self.argument.obligation(self.node.id, link, premises)

    def settle(self, obligation: Obligation, share: float = QUICK) -> ClaimResult:
        return self.run.settle([obligation], share * self.run.checker.seconds)[0]

    def residue(self, obligation: Obligation, share: float) -> TaskEnd:
        """The outcome of a search for a proof alone. Its value is what is left to prove, or None."""
        if (key := (obligation.claim, share)) not in self._searches:
            advice, seconds = advice_for(self.argument, obligation), share * self.run.checker.seconds
            self._searches[key] = self.run.executor.submit(
                tasks.residue_of, obligation.claim, seconds, advice, pure=True
            )
        return self._searches[key].result()

    def command(self, verb: str = "audit", only: bool = True) -> str:
        """The command that repeats this node's part of the run."""
        document = [PurePath(self.run.name or "DOCUMENT"), *root_option(self.run.document.root)]
        scope = ["--only", self.node.id] if only else []
        return command_line(verb, *document, *scope, *self._options())

    def check_command(self, *obligations: Obligation) -> str:
        """Commands that settle these claims away from the document, if that gives the same verdicts."""
        commands = []
        for obligation in obligations:
            alone = replace(obligation.claim, facts=(), hints=())
            if alone != obligation.claim:
                bare = self.settle(replace(obligation, claim=alone))
                if bare.verdict is not self.settle(obligation).verdict:
                    return self.command()
            commands.append(command_line("check", *_arguments(alone), *self._options()))
        return "\n".join(commands)

    def _options(self) -> list[str]:
        seed, timeout = self.run.seed, self.run.checker.timeout
        return [*(["--seed", str(seed)] if seed else []), *(["--timeout", f"{timeout:g}"] if timeout else [])]


def _arguments(claim: Claim) -> list[str]:
    names = dict(claim.variables)
    arguments = [to_text(claim.relation, names)]
    for name, domain in claim.variables:
        arguments += ["--for", f"{name} in {to_text(domain, names)}"]
    for premise in claim.given:
        arguments += ["--given", to_text(premise, names)]
    return arguments
