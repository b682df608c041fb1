"""The words and marks that every output shares."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from proofkit.model.results import Mutant
from proofkit.model.verdict import Verdict

MARKS = {
    Verdict.CERTIFIED: "✓",
    Verdict.SYMBOLIC: "≡",
    Verdict.ENCLOSED: "◆",
    Verdict.TESTED: "▲",
    Verdict.CITED: "○",
    Verdict.REFUTED: "✗",
    Verdict.UNDECIDED: "?",
    Verdict.ERROR: "!",
}
MEANINGS = {
    Verdict.CERTIFIED: "True on the whole domain: the checker accepted a proof.",
    Verdict.SYMBOLIC: "True on the whole domain according to SymPy, and a numeric search agrees.",
    Verdict.ENCLOSED: "Shown at the stated points only, by arithmetic with rigorous error bounds.",
    Verdict.TESTED: "No failure in a stated search or statistical test. This is no proof.",
    Verdict.CITED: "Nothing was run. It is assumed, or taken from the text on trust.",
    Verdict.REFUTED: "False: the checker confirmed an exact counterexample.",
    Verdict.UNDECIDED: "A check failed or could not conclude, with no confirmed counterexample.",
    Verdict.ERROR: "The check itself crashed.",
}
FINDING_NAMES = {
    "false-assumption": "False assumption",
    "missing-citation": "Missing citation",
    "doubted-assumption": "Doubted assumption",
    "weak-check": "Weak check",
    "unchecked": "Unchecked",
    "unneeded-hypothesis": "Unneeded hypothesis",
    "unused-citation": "Unused citation",
    "slack": "Slack",
}
FINDING_MEANINGS = {
    "false-assumption": "Something that is assumed is false at an exact point.",
    "missing-citation": "The step fails as cited, and holds with a further hypothesis.",
    "doubted-assumption": "Something that is assumed seemed to fail in sampling. That is only a doubt.",
    "weak-check": "A check also passes a claim with a slip planted in it.",
    "unneeded-hypothesis": "The step is certified without one of its hypotheses.",
    "unused-citation": "The step is certified without a result that it cites, or nothing uses this result.",
    "slack": "A constant can be improved by 5% or more.",
}
MUTANT = "A mutant is a claim or formula with one slip planted in it, to see whether the checks notice."
OUTCOMES = {
    "killed": "the checks caught the slip",
    "holds": "the altered claim is true as well",
    "survived": "it passed, and was not shown true: the check may be too weak",
    "inconclusive": "the check could not tell",
}
NECESSITIES = {
    "breaks the conclusion": "the conclusion fails without it",
    "breaks this proof": "a step fails without it, though the conclusion may hold",
    "not needed": "the step is certified without it",
    "unknown": "neither a proof nor a counterexample was found without it",
}
NUMBERS = "Numbers are counted from the source; a journal's own class may print others."
CAVEAT = (
    "Each verdict says whether a step follows from its premises. Passing checks are not a proof of the whole."
)

# Control characters, bidirectional overrides and lone surrogates: each can make a line lie or fail to print.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """The text with every control character but newline and tab written as its escape."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return plain(re.sub(r"[ \t\r\n]+", lambda run: " " if run[0].strip(" ") else run[0], text)).strip()


def tally(verdicts: Iterable[Verdict]) -> list[tuple[Verdict, int]]:
    counts = Counter(verdicts)
    return [(verdict, counts[verdict]) for verdict in Verdict if counts[verdict]]


def tally_text(verdicts: Iterable[Verdict]) -> str:
    return ", ".join(f"{count:,} {verdict}" for verdict, count in tally(verdicts))


def mutant_tally(mutants: Iterable[Mutant]) -> str:
    counts = Counter(mutant.outcome for mutant in mutants)
    words = {"holds": "true as well"}
    return ", ".join(
        f"{counts[outcome]:,} {words.get(outcome, outcome)}"
        for outcome in OUTCOMES
        if counts[outcome] or outcome == "survived"
    )


def witness_label(verdict: Verdict) -> str:
    """Only a confirmed point may be called a counterexample."""
    return "counterexample" if verdict is Verdict.REFUTED else "point in question"
