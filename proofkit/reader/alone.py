"""One formula as a claim: a claim that is typed in LaTeX, or a line of a paper to suggest one for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from proofkit.formats.latex.files import Place
from proofkit.formats.latex.manuscript import FORMULA, Manuscript, Part, PrintedFormula, Sentence
from proofkit.formats.latex.tokens import Token, tokenize
from proofkit.language.errors import InputError
from proofkit.model.document import Statement, domains
from proofkit.reader.claims import Written, written
from proofkit.reader.convention import Convention
from proofkit.reader.declarations import Kind, of_domain
from proofkit.reader.dependence import written_out
from proofkit.reader.linking import Links
from proofkit.reader.links import Link
from proofkit.reader.moods import Mood
from proofkit.reader.paper import Declaration, Paper
from proofkit.reader.phrasing import Choices
from proofkit.reader.products import Misfit
from proofkit.reader.readings import Ambiguous, each_reading
from proofkit.reader.spelling import stem_word, word_for
from proofkit.reader.syntax.parser import Unread
from proofkit.reader.terms import (
    MATRIX,
    SCALAR,
    SEALED,
    VECTOR,
    Term,
    is_the_authors,
    joined,
    rewritten,
    symbol,
    visible,
)


class _DeclaredRandomness(Convention):
    """Nothing is hidden in a claim that is typed: only what is declared random varies."""

    def __init__(self, kinds: Mapping[str, Kind]) -> None:
        self.kinds = kinds

    def is_parameter(self, symbol: Term) -> bool:
        return True

    def looks_random(self, symbol: Term, mean: Term) -> bool:
        return self.kinds.get(stem_word(symbol), Kind()).is_random


def in_language(
    statement: Statement, in_latex: Sequence[str], shared: Mapping[str, str], declares: bool
) -> Statement:
    """The statement with these parts of it rewritten. `declares` gives undeclared symbols a domain."""
    texts = [statement.claim, *statement.given]
    declared = {**shared, **domains(statement.variables)}
    found = _read(in_latex, declared)
    sizes = dict(
        pair
        for name in declared.keys() & found.variables.keys()
        for pair in _sizes(found.variables[name], declared[name])
    )

    def resized(text: str) -> str:
        return re.sub(r"\w+", lambda word: sizes.get(word[0], word[0]), text)

    spelt = dict(zip(in_latex, map(resized, (found.claim, *found.given)), strict=True))
    inferred = {
        name: resized(domain)
        for name, domain in found.variables.items()
        if name not in declared and name not in sizes
    }
    claim, *given = (spelt.get(text, text) for text in texts)
    return replace(
        statement,
        claim=claim,
        given=given,
        variables={**statement.variables, **(inferred if declares else {})},
    )


def _sizes(inferred: str, declared: str) -> Iterator[tuple[str, str]]:
    """Each dimension of the reader's, with the one that the user gave it."""
    ours = re.findall(r"\bdims(?:_\d+)?\b", inferred)
    if ours and (
        theirs := re.search(r"(?:vector|matrix|symmetric|psd|pd|gaussian|simplex)\(([^()]*)\)", declared)
    ):
        sizes = [size.strip() for size in theirs[1].split(",")]
        yield from zip(ours, sizes * 2, strict=False)


def _sentence(tokens: Sequence[Token], like: Sentence | None = None) -> Sentence:
    place = tokens[0].place
    formulas = [PrintedFormula(tokens, True, place)]
    return (
        replace(like, words=FORMULA, formulas=formulas)
        if like
        else Sentence(Part("proof", place), 0, 0, FORMULA, formulas)
    )


def _read(texts: Sequence[str], declared: Mapping[str, str]) -> Written:
    bare = (
        re.sub(r"^(?:\$+|\\[(\[])(.*?)(?:\$+|\\[)\]])$", r"\1", text.strip(), flags=re.DOTALL)
        for text in texts
    )
    sentences = [_sentence(list(tokenize(text, "the claim"))) for text in bare]
    manuscript = Manuscript("", sentences, {}, (), lambda text: [])
    kinds = {name: (of_domain(domain) or (Kind(SCALAR),))[0] for name, domain in declared.items()}
    unaided = Paper(manuscript)
    symbols = {
        part
        for link in unaided.links
        if (term := unaided.term(link))
        for part in visible(term)
        if part.op == "symbol"
    }
    stated = {
        head: Declaration(part, kind, sentences[0], -1, Mood.ASSUMED)
        for part in symbols
        if (
            kind := kinds.get(
                word_for(part) if word_for(part) in kinds and not part.is_called else stem_word(part)
            )
        )
        for head in [
            part.head if not part.is_called or kind.is_function else (part.name, part.form.partition("(")[0])
        ]
        if not part.form.startswith("_")
        or word_for(part) in kinds.keys() - {stem_word(part)}
        or re.match("seq|iid", declared[stem_word(part)])
    }
    paper = Paper(manuscript, stated)
    chains = [[link for link in paper.links if link.sentence is sentence] for sentence in sentences]
    if not all(chains):
        raise InputError("a claim in LaTeX needs a relation, such as = or \\le")
    try:
        readings = list(each_reading(lambda choices: _written(paper, chains, choices, kinds)))
    except Unread as piece:
        raise InputError(f"cannot read the LaTeX at {piece}") from None
    except Misfit as shapes:
        raise InputError(f"as read, the LaTeX joins {shapes}") from None
    except Ambiguous as questions:
        raise InputError(f"the LaTeX has several readings: {questions}. Add brackets") from None
    if len(different := dict.fromkeys(" given ".join((found.claim, *found.given)) for found in readings)) > 1:
        raise InputError(
            f"the LaTeX has more than one reading: `{'` or `'.join(different)}`. Write the one that you mean"
        )
    for name, term in readings[0].spelt.items():
        if name not in declared and any(
            part.op in ("mean", "average")
            for link in paper.links
            for part in visible(paper.term(link) or term)
            if term.name in _stems_in(part)
        ):
            raise InputError(f"`{name}` stands under a mean, so say whether it is random: give it a domain")
    return readings[0]


def _stems_in(term: Term) -> set[str]:
    return {part.name for part in visible(term) if part.op == "symbol"}


def _written(
    paper: Paper, chains: Sequence[Sequence[Link]], choices: Choices, kinds: Mapping[str, Kind] | None
) -> Written:
    """`kinds` is None for a line of a paper."""
    relations = [joined("and", (paper.phrased(link, choices) for link in chain)) for chain in chains]
    for part in (part for relation in relations for part in visible(relation)):
        if part.op == "symbol" and not is_the_authors(part):
            raise Unread(
                re.sub(r"<.*>|\\mathrm| ", "", part.name.replace("#", "·"))
                if part.form == SEALED or part.form
                else part.name
            )
    whole, _ = paper.typed(Term("and", tuple(relations)), chains[0][0].sentence, choices)
    if unknown := next(
        (part for part in visible(whole) if part.op == "symbol" and not is_the_authors(part)), None
    ):
        raise Unread(unknown.name)
    terms = [rewritten(term, lambda part: _as_declared(part, kinds or {})) for term in whole.args]
    return written(written_out(terms, Convention() if kinds is None else _DeclaredRandomness(kinds)))


def _as_declared(term: Term, kinds: Mapping[str, Kind]) -> Term | None:
    """`x_0` may be a name of its own, `x_i` an entry of a vector, and ∇f the gradient of a function."""
    if term.op != "symbol" or not term.args:
        return None
    args = tuple(rewritten(arg, lambda part: _as_declared(part, kinds)) for arg in term.args)
    if not term.is_called and word_for(term) in kinds and word_for(term) != stem_word(term):
        return symbol(word_for(term)).shaped(term.shape)
    function = term.name.removeprefix(r"\nabla ")
    if function != term.name and stem_word(symbol(function)) in kinds and len(args) == 1:
        return Term("gradient", args, stem_word(symbol(function)), shape=term.shape)
    whole = kinds.get(stem_word(term), Kind())
    if term.shape == SCALAR and (whole.shape, term.form) in ((VECTOR, "_#"), (MATRIX, "_##")):
        return Term("entry", (symbol(term.name).shaped(whole.shape), *args), shape=SCALAR)
    return None


class Suggestions:
    """Claims for the displayed lines of a paper, read in the light of all of it."""

    def __init__(self, manuscript: Manuscript) -> None:
        self._paper = Paper(manuscript)
        self._sentences: dict[Place, Sentence] = {link.place: link.sentence for link in self._paper.links}

    def __call__(self, tokens: Sequence[Token]) -> tuple[str, Mapping[str, str]] | None:
        """The claim and its widest domains, if the line has one reading and no unknown notation."""
        near = next(
            (self._sentences[token.place] for token in reversed(tokens) if token.place in self._sentences),
            None,
        )
        links = [link for link in Links([_sentence(tokens, near)]).links if link.displayed]
        try:
            readings = (
                list(each_reading(lambda choices: _written(self._paper, [links], choices, None)))
                if links
                else []
            )
        except (Unread, Misfit, Ambiguous, RecursionError):
            return None
        return (
            (readings[0].claim, readings[0].variables)
            if len({found.claim for found in readings}) == 1
            else None
        )
