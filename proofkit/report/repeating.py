"""Commands that show a failure again."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import PurePath

from proofkit.language import InputError, parse_definitions, parse_relation, to_text
from proofkit.model.commands import command_line, root_option
from proofkit.model.results import ClaimResult, NodeResult, Results
from proofkit.model.verdict import Verdict

_NUMBER = re.compile(r"-?\d+(?:/\d+)?")


def verify_command(results: Results, node: NodeResult) -> str:
    """Empty if the document is no file, and has no name."""
    if not results.name:
        return ""
    seed = ["--seed", str(results.seed)] if results.seed else []
    root = root_option(results.document.root) if results.document else []
    return command_line("verify", PurePath(results.name), *root, "--only", node.id, *seed)


def check_command(claim: ClaimResult, define: Mapping[str, str] = {}) -> str:
    """One that needs no document. It is held to the point if all of that is plain numbers."""
    try:
        relation = parse_relation(claim.claim, claim.variables, parse_definitions(define))
    except InputError:
        return ""
    arguments = [to_text(relation, claim.variables)]
    for name, domain in claim.variables.items():
        arguments += ["--for", f"{name} in {domain}"]
    point = {name: value for name, value in claim.witness.items() if name in claim.variables}
    pinned = claim.verdict is Verdict.REFUTED and all(
        isinstance(value, str) and _NUMBER.fullmatch(value) for value in point.values()
    )
    for premise in (*claim.given, *(f"{name} == {value}" for name, value in point.items() if pinned)):
        arguments += ["--given", premise]
    return command_line("check", *arguments)


def command_for(results: Results, node: NodeResult, claim: ClaimResult) -> str:
    """A command that shows the failure again. Only a counterexample stays one without the document."""
    alone = ""
    if not claim.in_python and (claim.verdict is Verdict.REFUTED or not results.name):
        alone = check_command(claim, results.define)
    is_pinned = all(isinstance(value, str) for value in claim.witness.values())
    return alone if alone and is_pinned else verify_command(results, node) or alone
