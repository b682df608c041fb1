"""A paper's labelled results, and the graph that its labels and references make of them."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from proofkit.formats.latex import markers
from proofkit.formats.latex.displays import DisplayLine, lines_of
from proofkit.formats.latex.expansion import expand_paper
from proofkit.formats.latex.files import Place
from proofkit.formats.latex.outline import Block, BlockReader, Label
from proofkit.formats.latex.printing import Printer
from proofkit.formats.latex.prose import prose
from proofkit.formats.latex.tokens import Token
from proofkit.language.errors import InputError

# By the name that the paper prints. Any other result is a step.
_KINDS = {
    "definition": re.compile(r"d[eé]f|notation|convention"),
    "hypothesis": re.compile(r"assum|hypoth|condition|annahme"),
    "axiom": re.compile(r"axiom|postulate"),
    "fact": re.compile(r"\bfact|remar[kq]|ex[ae]mple|bemerkung"),
    "theorem": re.compile(r"th[eé]or[eè]m|thm|\bsatz"),
}
_PLACES_LISTED = 5


def stamp_of(texts: Iterable[str]) -> str:
    """A short fingerprint of some text, whatever its spacing."""
    return hashlib.sha256("".join("".join(texts).split()).encode()).hexdigest()[:8]


def kind_of(printed_name: str) -> str:
    return next((kind for kind, pattern in _KINDS.items() if pattern.search(printed_name.lower())), "step")


def unlabelled_id(block: Block) -> str:
    return f"{block.environment}@{block.place}"


@dataclass(eq=False)
class Result:
    """A statement with its proofs."""

    statement: Block
    other_versions: list[Block] = field(default_factory=list)  # in other branches of undecided conditions
    proof: list[Token] = field(default_factory=list)
    uses: list[str] = field(default_factory=list)
    mentions: list[str] = field(default_factory=list)
    likely_uses: list[str] = field(default_factory=list)  # its mentions, but for those that only point ahead
    labels: list[str] = field(default_factory=list)  # in its statement and its proofs

    @property
    def id(self) -> str:
        return self.statement.name or unlabelled_id(self.statement)

    @property
    def place(self) -> Place:
        return self.statement.place

    @property
    def kind(self) -> str:
        return kind_of(self.statement.printed_name)

    @cached_property
    def title(self) -> str:
        name, title = self.statement.printed_name, prose(self.statement.title)
        return f"{name} ({title})" if title else name

    @cached_property
    def body(self) -> list[Token]:
        if not self.other_versions:
            return self.statement.marked_body
        bodies = [block.body for block in (self.statement, *self.other_versions)]
        return markers.side_by_side(self.statement.branches[0].opening, bodies)

    @cached_property
    def text(self) -> str:
        return prose(self.body)

    @cached_property
    def stamp(self) -> str:
        return stamp_of(token.text for token in self.body if token.text != r"\par")

    @cached_property
    def lines(self) -> list[DisplayLine]:
        """The displayed lines of its proofs."""
        return lines_of(self.proof)


@dataclass(frozen=True)
class ImportedPaper:
    title: str
    results: Sequence[Result]
    unresolved: Sequence[str]
    warnings: Sequence[str]
    unlabelled: Sequence[Result] = ()  # no reference can name these, so they are outside the graph
    printer: Callable[[], Printer] | None = None


def read_paper(path: Path, root: Path | None = None) -> ImportedPaper:
    """Reads within the paper's folder and `root`. Bad input raises `InputError` with its place."""
    expander = expand_paper(path, root)
    try:
        outline = BlockReader(expander)
        warnings = [*expander.warnings, *outline.warnings]
        results = _results(outline.blocks)
        graph = _Graph(outline.blocks, results, warnings)
        graph.link(outline.outside)
    except RecursionError:
        raise InputError(
            f"{path.name}: its proofs lie within one another, or name one another, too deeply"
        ) from None
    graph.add_passages(outline.passages)
    _refuse_cycles(results)
    unlabelled = [Result(b) for b in outline.blocks if not (b.is_proof or b.name or b.titled_for)]
    warnings += _without_a_table(unlabelled)
    if not results:
        warnings.append(
            f"{path.name} has no labelled theorem, lemma or definition. Is it the paper's main file?"
        )
    title = _title(outline.title) or expander.files.main.stem
    warnings = list(dict.fromkeys(warnings))
    printer = partial(Printer, expander, outline.blocks)
    return ImportedPaper(title, list(results.values()), list(graph.unresolved), warnings, unlabelled, printer)


def _title(tokens: Sequence[Token]) -> str:
    return " ".join(prose(tokens).split())


def _results(blocks: Sequence[Block]) -> dict[str, Result]:
    results: dict[str, Result] = {}
    for block in blocks:
        if (
            block.name in results
            and block.branches
            and results[block.name].statement.branches not in ((), block.branches)
        ):
            results[block.name].other_versions.append(block)
        elif block.name in results:
            raise InputError(
                f"{block.place}: the label {block.name} already names "
                f"the result at {results[block.name].place}"
            )
        elif block.name:
            results[block.name] = Result(block)
    return results


class _Graph:
    """Decides which result each block and each label belongs to."""

    def __init__(self, blocks: Sequence[Block], results: Mapping[str, Result], warnings: list[str]) -> None:
        self.unresolved: dict[str, None] = {}
        self._blocks, self._results, self._warnings = blocks, results, warnings
        self._holders: dict[str, list[Block]] = {}
        for block in blocks:
            for label in block.labels:
                self._holders.setdefault(label.name, []).append(block)
        self._owners: dict[Block, Result | None] = {}

    def link(self, outside: Block) -> None:
        begun = set()
        for block in self._blocks:
            begun.add(block)
            owner = self._owner(block)
            self._resolve_all(block.proves)
            used = self._resolve_all(block.uses)
            if owner is None:
                continue
            certain = () if owner.other_versions else owner.statement.branches
            if used and (doubts := [branch for branch in block.branches if branch not in certain]):
                raise markers.Undecidable(doubts[0].opening, f"what {owner.id} uses")
            if owner.id in (label.name for label in block.uses):
                self._warnings.append(rf"{block.place}: {owner.id} names itself in \uses; that is left out")
            owner.labels += [label.name for label in block.labels]
            if block.is_proof:
                owner.proof += block.marked_body
            owner.uses += [result.id for result in used if result is not owner]
            mentioned = (self._resolve(label.name) for label in block.references)
            for result in filter(None, mentioned):
                if result is not owner:
                    owner.mentions.append(result.id)
                    if block.is_proof or result.statement in begun:
                        owner.likely_uses.append(result.id)
        self._resolve_all([*outside.uses, *outside.proves])
        for result in self._results.values():
            result.uses, result.mentions = (
                list(dict.fromkeys(result.uses)),
                list(dict.fromkeys(result.mentions)),
            )

    def add_passages(self, passages: Iterable[tuple[list[str], list[Token]]]) -> None:
        """A proof in running text gives lines to check, although its references are no mentions."""
        for labels, text in passages:
            if owner := next(filter(None, map(self._resolve, labels)), None):
                owner.proof += text

    def _owner(self, block: Block | None) -> Result | None:
        if block is None:
            return None
        if block.name:
            return self._results[block.name]
        if block not in self._owners:
            self._owners[block] = None  # a proof may name a label that lies within itself
            named = map(self._resolve, [*(label.name for label in block.proves), *block.titled_for])
            self._owners[block] = next(filter(None, named), None) or self._owner(
                block.follows or block.parent
            )
        return self._owners[block]

    def _holders_of(self, label: str) -> list[Result]:
        if label in self._results:
            return [self._results[label]]
        return list(dict.fromkeys(filter(None, map(self._owner, self._holders.get(label, [])))))

    def _resolve(self, label: str) -> Result | None:
        holders = self._holders_of(label)
        if len(holders) > 1:
            self._warnings.append(f"{self._ambiguity(label)}; like LaTeX, references take the last")
        return holders[-1] if holders else None

    def _resolve_all(self, labels: Sequence[Label]) -> list[Result]:
        found = []
        for name, place in labels:
            holders = self._holders_of(name)
            if len(holders) > 1:
                raise InputError(f"{place}: {self._ambiguity(name)}")
            if not holders:
                self.unresolved[name] = None
                self._warnings.append(f"{place}: unresolved reference: {name} is the label of no result")
            found += holders
        return found

    def _ambiguity(self, label: str) -> str:
        places = " and ".join(f"{result.id} ({result.place})" for result in self._holders_of(label))
        return f"the label {label} occurs in {places}"


def _refuse_cycles(results: Mapping[str, Result]) -> None:
    try:
        TopologicalSorter({name: result.uses for name, result in results.items()}).prepare()
    except CycleError as error:
        ring = error.args[1][::-1]
        steps = " uses ".join(f"{name} ({results[name].place})" for name in ring[:-1])
        raise InputError(rf"{results[ring[0]].place}: a cycle of \uses: {steps} uses {ring[0]}") from None


def _without_a_table(unlabelled: Sequence[Result]) -> list[str]:
    places = [str(result.place) for result in unlabelled]
    if not places:
        return []
    listed = ", ".join(places[:_PLACES_LISTED]) + (", …" if places[_PLACES_LISTED:] else "")
    counted = "1 unlabelled result is" if len(places) == 1 else f"{len(places)} unlabelled results are"
    return [rf"{counted} outside the graph ({listed}); give each a \label to write claims about it"]
