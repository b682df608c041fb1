"""`proofkit check`."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from proofkit.cli import BAD_INPUT, common
from proofkit.language.errors import InputError
from proofkit.model.verdict import Verdict, weakest

if TYPE_CHECKING:
    from proofkit.formats.claim_lines import ClaimLine
    from proofkit.model.results import ClaimResult
    from proofkit.runner.checker import Checker, Pending


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`-x**2 <= 0` is a claim, not an option. A leading space tells click so."""
        claims = [arg.startswith("-") and not arg.startswith("--") and arg not in ("-h", "-") for arg in args]
        return super().parse_args(ctx, [" " * claim + arg for arg, claim in zip(args, claims, strict=True)])


@click.command("check", cls=_Command)
@click.argument("claim", required=False)
@click.option(
    "--for",
    "variables",
    multiple=True,
    metavar='"x in DOMAIN"',
    help='Declare variables, also as "x > 0". Repeatable; others are real.',
)
@click.option("--given", multiple=True, metavar="REL", help="A hypothesis. Repeatable.")
@click.option(
    "--file", type=click.Path(path_type=Path), metavar="JSONL", help="Lines of {id, claim, for, given}."
)
@common.timeout_option
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="DIR", help="Write a report and a certificate here."
)
@common.seed_option
@common.jobs_option
@common.scheduler_option
@common.json_option
def command(
    claim: str | None,
    variables: tuple[str, ...],
    given: tuple[str, ...],
    file: Path | None,
    timeout: float | None,
    out: Path | None,
    seed: int,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Prove or refute one claim, or each claim of a file.

    \b
    Examples:
      proofkit check "log(1 + x) <= x" --for "x in (-1, oo)"
      proofkit check "a*b <= 1" --for "a, b in real" --given "a**2 + b**2 <= 2"
      proofkit check --file claims.jsonl --timeout 2 --json
    """
    if (claim is None) == (file is None) or (file and (variables or given)):
        raise click.UsageError("give either a CLAIM, with any --for and --given, or --file")
    from proofkit.runner.executor import Executor

    with Executor(jobs, scheduler) as executor:
        executor.warm_up()
        from proofkit.formats.claim_lines import ClaimLine, read_claim_lines
        from proofkit.formats.files import require_folder
        from proofkit.language.declarations import declarations
        from proofkit.model.document import Statement
        from proofkit.model.shorthand import spelled_out
        from proofkit.reader.typed import from_latex
        from proofkit.runner.checker import Checker
        from proofkit.runner.claims import start_claim

        if out:
            require_folder(out)
        checker = Checker(executor, seed, timeout)
        if file:
            lines = read_claim_lines(file)
            answers = _answer_lines(checker, lines, file, as_json)
        else:
            typed = from_latex(Statement(claim or "", declarations(variables), given))
            lines = [ClaimLine(1, "claim", spelled_out(typed))]
            answers = {1: start_claim(checker, lines[0].statement)()}
            _print(answers[1], as_json)
    if out and answers:
        _write([(line, answers[line.number]) for line in lines if line.number in answers], seed, out, as_json)
    if len(answers) < len(lines):
        sys.exit(BAD_INPUT)
    verdict = weakest(answer.verdict for answer in answers.values())
    sys.exit(
        common.HOLDS if verdict.holds else common.REFUTED if verdict is Verdict.REFUTED else common.UNSETTLED
    )


def _answer_lines(
    checker: Checker, lines: list[ClaimLine], file: Path, as_json: bool
) -> dict[int, ClaimResult]:
    """Print an answer for every line, in order. Returns those of the lines that could be read."""
    from proofkit.model.results import ClaimResult
    from proofkit.reader.typed import from_latex
    from proofkit.report.wording import plain
    from proofkit.runner.claims import start_claim

    def start(line: ClaimLine) -> Pending | str:
        try:
            return line.fault or start_claim(checker, from_latex(line.statement))
        except InputError as error:
            return str(error)

    answers = {}
    with common.progress_bar(file.name, "claim") as progress:
        for done, (line, pending) in enumerate([(line, start(line)) for line in lines]):
            if progress and not sys.stdout.isatty():
                progress(done, len(lines))
            if isinstance(pending, str):
                fault = f"{file}, line {line.number}: {pending}"
                click.echo(f"error: {plain(fault)}", err=True)
                answer = ClaimResult(line.statement.claim, Verdict.ERROR, fault)
            else:
                answer = answers[line.number] = pending()
            _print(answer, as_json, id=line.id)
    return answers


def _print(answer: ClaimResult, as_json: bool, **label: object) -> None:
    if as_json:
        from proofkit.formats.results_json import claim_json

        click.echo(json.dumps({**label, **claim_json(answer)}))
        return
    from proofkit.model.tables import table_lines, witness_tables
    from proofkit.report.terminal import claim_text, plain

    heading = "".join(f"{plain(str(name))}\n" for name in label.values() if name is not None)
    click.echo(heading + claim_text(answer, common.colour()))
    for table in witness_tables(answer.witness, answer.variables):
        click.echo("".join(f"\n    {plain(line)}" for line in table_lines(table)))


def _write(answered: list[tuple[ClaimLine, ClaimResult]], seed: int, out: Path, as_json: bool) -> None:
    from proofkit.api import write_report
    from proofkit.reader.typed import from_latex
    from proofkit.report.wording import plain
    from proofkit.runner.claims import as_results

    settled = {}
    for line, answer in answered:
        key = str(line.id)
        while key in settled or not key.strip():
            key += f" (line {line.number})"
        settled[key] = from_latex(line.statement), answer
    report = write_report(as_results(settled, seed), out)
    if not as_json:
        common.warn_of_edited_notes(out)
        click.echo(plain(f"Report: {report}"))
