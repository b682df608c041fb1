"""A whole paper, read once for evidence. Any of its links can then be read in that light."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from proofkit.formats.latex.manuscript import Manuscript, Part, Sentence
from proofkit.reader import declarations
from proofkit.reader.declarations import Kind
from proofkit.reader.linking import Links
from proofkit.reader.links import Link, Side
from proofkit.reader.moods import NO_FACTS, Mood
from proofkit.reader.order import beside_misread, has_a_cross_product, in_order, misread_arrays
from proofkit.reader.phrasing import Choices, Phraser
from proofkit.reader.products import Misfit, Typer
from proofkit.reader.ranges import listed
from proofkit.reader.readings import APPROXIMATE, phrased
from proofkit.reader.roles import roles, with_other_norms
from proofkit.reader.shape_rules import head_of
from proofkit.reader.shapes import ARRAY, beside_arrays, jacobians, shown_by, solved
from proofkit.reader.syntax.parser import Unread
from proofkit.reader.terms import CASE, MATRIX, SCALAR, SEALED, VECTOR, ZERO, Head, Term, base_letter, walk
from proofkit.reader.usage import Conventions, Tally, Usage, tally

_WEIGHTS = (12, 3, 1)  # of evidence in the same result, in the same section, and anywhere
_DECLARATION = 4  # counts for as much as so many uses


@dataclass(frozen=True)
class Declaration:
    symbol: Term
    kind: Kind
    sentence: Sentence
    position: int
    mood: Mood
    link: Link | None = None
    constants: tuple[Term | None, ...] = ()  # one for each of its classes
    side: Side | None = None  # the symbol as printed, if words declare it
    region: Term | None = None  # the set on which alone it has its classes

    def as_link(self) -> Link:
        """For citing it."""
        side = self.side or Side([])
        place = side.lexemes[0].place if side.lexemes else self.sentence.part.place
        said = ", ".join(
            [*filter(None, [self.kind.span]), *(name.replace("_", " ") for name, _ in self.kind.classes)]
        )
        return self.link or Link(
            self.sentence, place, rf"\text{{ is {said}}}", side, Side([]), self.mood, position=self.position
        )


class Paper:
    """`stated` holds what the user says of some symbols, which overrides all that the paper shows."""

    def __init__(self, manuscript: Manuscript, stated: Mapping[Head, Declaration] = {}) -> None:
        self.manuscript, self.stated = manuscript, stated
        found = Links(manuscript.sentences)
        self.links, self.mentions, self.witnesses = found.links, found.mentions, found.witnesses
        self.words: dict[Part, str] = _words_by_result(manuscript.sentences)
        self._tallies: dict[object, Tally] = defaultdict(Counter)
        self._shown = list(roles(self.links, self.mentions))
        self._other_norms = with_other_norms(manuscript.sentences, self.links)
        self._count_letters()
        all_words = " ".join(sentence.words for sentence in manuscript.sentences)
        self.conventions = Conventions.of(all_words, self._tallies[None])
        self._roles = {
            name + "_" * form.startswith("_"): "called" if "(" in form or said.kind.is_function else "factor"
            for (name, form), said in sorted(stated.items(), key=lambda entry: entry[0])
        }
        self._stated_shapes = {
            head: said.kind.shape
            for head, said in stated.items()
            if said.kind.shape and not (said.kind.is_function and not head[1])
        }
        self._terms: dict[Link, Term | None] = {}
        self._questions: dict[Link, Set[str]] = {}
        self.declarations = list(self._declarations())
        self._maps = {
            said.symbol.name
            for said in self.declarations
            if said.kind.is_function and said.kind.shape == VECTOR
        }
        self.votes: dict[object, Counter[tuple[Head, str]]] = defaultdict(Counter)
        self._gather_votes()

    # Usage.

    def _count_letters(self) -> None:
        sides = {side: link.sentence for link in self.links for side in (link.left, link.right)}
        sides |= {mention.side: mention.sentence for mention in self.mentions}
        for side, sentence in sides.items():
            counted = tally(filter(None, [side.tree]))
            for scope in (sentence.part.result, None):
                self._tallies[scope].update(counted)
        for sentence, role, letter in self._shown:
            for scope in (sentence.part.result, None):
                self._tallies[scope][role, letter] += 1
        for link in self.links:
            if link.sign in (r"\in", r"\subseteq", r"\subset") and link.right.tree:
                for scope in (link.part.result, None):
                    self._tallies[scope].update(tally_of_set(link.right))
            if link.sign == ":" and link.left.tree:
                for scope in (link.part.result, None):
                    self._tallies[scope][
                        "called", link.left.lexemes[0].text + "_" * ("_" in link.left.tex)
                    ] += 3

    def usage(self, sentence: Sentence, *sides: Side) -> Usage:
        own = tally(side.tree for side in sides if side.tree)
        result = sentence.part.result
        general = self._tallies[result]["dual norm", ""] > 0 or _speaks_of_other_norms(
            self.words.get(result, "")
        )
        conventions = replace(self.conventions, general_norm=general or sentence.section in self._other_norms)
        return Usage((own, self._tallies[result], self._tallies[None]), conventions, self._roles)

    def phrased(self, link: Link, choices: Choices) -> Term:
        return phrased(link, self.usage(link.sentence, link.left, link.right), choices)

    def term(self, link: Link) -> Term | None:
        """Its first reading, with no shapes. None if it has none that a fact could have."""
        if link.sign in APPROXIMATE:
            return None
        if link not in self._terms:
            choices, term = Choices(), None
            with suppress(Unread):
                term = self.phrased(link, choices)
            self._terms[link], self._questions[link] = term, choices.asked.keys()
        return self._terms[link]

    def questions(self, link: Link) -> Set[str]:
        """Those that its first reading had to answer."""
        return self._questions[link] if self.term(link) else set()

    def value(self, sentence: Sentence, side: Side) -> Term | None:
        with suppress(Unread, RecursionError):
            return Phraser(self.usage(sentence, side), Choices()).value(side.tree) if side.tree else None
        return None

    def ends(self, sentence: Sentence, side: Side) -> Sequence[Term]:
        """Those of `[n]` or of `{1, ..., n}`; empty for any other set."""
        with suppress(Unread, RecursionError):
            return (side.tree and listed(Phraser(self.usage(sentence, side), Choices()), side.tree)) or ()
        return ()

    # Declarations.

    def _declarations(self) -> Iterator[Declaration]:
        for link in self.links:
            kind = declarations.of_set(link.right.tex) if link.sign in (r"\in", ":") else None
            kind = replace(kind or Kind(), is_function=True) if link.sign == ":" else kind
            kind = Kind(is_random=True) if link.sign == r"\sim" else kind
            if kind and link.mood not in NO_FACTS and (symbol := self.value(link.sentence, link.left)):
                for member in (
                    symbol.args if symbol.name == r"\mathrm{tuple}" and kind.is_random else [symbol]
                ):
                    if member.op == "symbol" and member.form != SEALED:
                        yield Declaration(member, kind, link.sentence, link.position, link.mood, link)
        subjects = {
            (id(m.sentence), m.index): (m.sentence, m.index, m.side, m.mood, m.position)
            for m in reversed(self.mentions)
        }
        for link in reversed(self.links):
            if link.sign in (r"\in", ":") or (link.sign in ("=", ">") and not link.previous):
                subjects[id(link.sentence), link.index] = (
                    link.sentence,
                    link.index,
                    link.left,
                    link.mood,
                    link.position,
                )
        for sentence, index, side, mood, position in subjects.values():
            kinds = [] if mood in NO_FACTS else list(declarations.in_words(sentence, index))
            if (
                any(kind != Kind() for kind in kinds)
                and (symbol := self.value(sentence, side))
                and symbol.op == "symbol"
            ):
                for kind in kinds:
                    constants = (subjects.get((id(sentence), at)) for _, at in kind.classes)
                    values = tuple(found and self.value(sentence, found[2]) for found in constants)
                    region = subjects.get((id(sentence), kind.region or -1))
                    within = region and self.value(sentence, region[2])
                    yield Declaration(symbol, kind, sentence, position, mood, None, values, side, within)

    # Shapes, and other things that use shows.

    def _vote(self, sentence: Sentence, head: Head, what: str, weight: int = 1) -> None:
        for scope in (sentence.part.result, sentence.section, None):
            self.votes[scope][head, what] += weight

    def _gather_votes(self) -> None:
        for declaration in self.declarations:
            symbol, kind = declaration.symbol, declaration.kind
            heads = (
                [(symbol.name, symbol.form + slots) for slots in ("(#)", "(#,#)")]
                if kind.is_function and not symbol.is_called
                else [symbol.head]
            )
            for head in heads if kind.shape else ():
                self._vote(declaration.sentence, head, kind.shape, _DECLARATION)
            if kind.is_random:
                self._vote(declaration.sentence, (symbol.name, ""), "random")
        for sentence, role, letter in self._shown:
            if role == "random":
                self._vote(sentence, (letter.rstrip("_"), ""), role, _DECLARATION)
        terms = [(link.sentence, term) for link in self.links if (term := self.term(link))]
        for mention in self.mentions:
            if len(mention.side.lexemes) > 4 and (value := self.value(mention.sentence, mention.side)):
                terms.append((mention.sentence, value))
        for sentence, term in terms:
            for head, shape in shown_by(term).items():
                self._vote(sentence, head, shape)
            for head, what in _roles(term):
                self._vote(sentence, head, what)
        # An equation hands a shape from one symbol to another.
        for sentence, term in terms:
            if term.op == "relation" and term.name == "==":
                parts = {head_of(part): part for part in walk(term) if part.op == "symbol"}
                known = {
                    head: shape
                    for head, part in parts.items()
                    if (shape := self.shape_of(part, sentence)[0]) not in ("", ARRAY)
                }
                if len(known) < len(parts):
                    for head, shape in shown_by(term, known).items():
                        self._vote(sentence, head, shape, weight=head not in known)

    def count(self, head: Head, what: str, sentence: Sentence) -> int:
        """How much the paper shows this of a symbol, with nearer places counting for more."""
        scopes = (sentence.part.result, sentence.section, None)
        return sum(
            weight * self.votes[scope][head, what] for weight, scope in zip(_WEIGHTS, scopes, strict=True)
        )

    def shape_of(self, symbol: Term, sentence: Sentence) -> tuple[str, int]:
        """The shape that the paper suggests, and by how much."""
        head = head_of(symbol)
        # x* and x' are nearly always what x is.
        for candidate in (
            (head, (base_letter(head[0]), head[1]))
            if head[1] != SEALED and r"\nabla" not in head[0]
            else (head,)
        ):
            scalar, vector, matrix, array = (
                self.count(candidate, what, sentence) for what in (SCALAR, VECTOR, MATRIX, ARRAY)
            )
            if (lead := scalar - vector - matrix - array) > 0:
                return SCALAR, lead if candidate == head else 1
            if vector + matrix + array:
                return VECTOR if vector > matrix else MATRIX if 4 * matrix > array else ARRAY, 1 - lead * (
                    candidate == head
                )
        return "", 0

    def typed(
        self, term: Term, sentence: Sentence, choices: Choices, known: Mapping[Head, str] = {}
    ) -> tuple[Term, dict[Head, str]]:
        """The term with its shapes, and `known` with those of its symbols. Raises `Misfit`."""
        prior = partial(self.shape_of, sentence=sentence)
        matrices = jacobians(term, self._maps)
        shapes = solved([term], prior, {**self._stated_shapes, **known}, matrices)
        if doubtful := self._numbers_elsewhere(term, sentence, shapes) - {*self._stated_shapes, *known}:
            acting = solved([term], prior, {**self._stated_shapes, **known}, doubtful | matrices)
            # A reading that makes a number of what the paper shows to be an array is none.
            lost = {head: SCALAR for head in shapes if shapes[head] != SCALAR == acting[head]}
            fits = not any(misread_arrays(term, lost, prior).values())
            if acting != shapes and fits and not choices("whether a capital beside an array is a number"):
                shapes = acting
        guessed = {head: shape for head, shape in shapes.items() if head not in self._stated_shapes}
        arrays = misread_arrays(term, guessed, prior)
        if has_a_cross_product(term, {head for head in shapes if VECTOR in (shapes[head], arrays.get(head))}):
            raise Misfit("two vectors by a cross")
        if MATRIX in arrays.values():  # the A of CAB/(CB) then fits as a number too, and keeps its place
            alike = {
                head: SCALAR for head in beside_misread(term, arrays) if head in guessed.keys() - known.keys()
            }
            shapes |= alike
            arrays |= dict.fromkeys(alike, MATRIX)
        norms = self.conventions.matrix_norms
        typer = Typer(shapes, lambda: norms[choices("which norm a matrix has", len(norms))])
        return in_order(typer.typed(term), arrays), shapes

    def _numbers_elsewhere(self, term: Term, sentence: Sentence, shapes: Mapping[Head, str]) -> set[Head]:
        """The capitals that may act on an array here, since only other places show them to be numbers."""
        own = self.votes[sentence.part.result]
        return {head for head in beside_arrays(term, shapes) if not own[head, SCALAR] or own[head, MATRIX]}


def tally_of_set(side: Side) -> Tally:
    return (
        Counter({("set", side.lexemes[0].text + "_" * ("_" in side.tex)): 1})
        if side.lexemes[0].kind == "LETTER"
        else Counter()
    )


def _words_by_result(sentences: Sequence[Sentence]) -> dict[Part, str]:
    words: dict[Part, list[str]] = defaultdict(list)
    for sentence in sentences:
        words[sentence.part.result].append(sentence.words)
    return {part: ". ".join(said) for part, said in words.items()}


def _speaks_of_other_norms(words: str) -> bool:
    return any(
        phrase in words.lower()
        for phrase in ("dual norm", "arbitrary norm", "any norm", "some norm", "banach")
    )


def _factors(term: Term) -> Iterator[Term]:
    if term.op in ("mul", "div") or (term.op == "call" and term.name == "sqrt"):
        for arg in term.args:
            yield from _factors(arg)
    elif term.op == "symbol":
        yield term


def _compared_with_zero(event: Term) -> set[Term]:
    sides = (part.args for part in walk(event) if part.op == "relation" and ZERO in part.args)
    return {side for both in sides for side in both if side.op == "symbol"}


def _roles(term: Term) -> Iterator[tuple[Head, str]]:
    """What the places of symbols show: that one is positive, counts, or is random."""
    for part in walk(term):
        if part.op == "div" or (part.op == "call" and part.name in ("log", "sqrt")):
            yield from ((factor.head, "positive") for factor in _factors(part.args[-1]))
        elif part.op == "call" and part.name == "Abs" and part.args[0].op == "symbol":
            yield part.args[0].head, "signed"
        elif part.op == "indicator" and part.form == CASE:  # this says more than dividing by it does
            yield from [(atom.head, "signed") for atom in _compared_with_zero(part)] * 2
        elif part.op in ("sum", "product") and len(part.args) == 3 and part.args[2].op == "symbol":
            yield part.args[2].head, "counts"
        elif part.op == "mean" and part.form == "":
            inside = {
                x.name
                for x in walk(part.args[0])
                if x.op == "symbol" and not x.is_called and "*" not in x.name
            }
            indices = {
                index.name
                for x in walk(part.args[0])
                if x.op == "symbol" and not x.is_called
                for index in walk(*x.args)
            }
            if len(inside := inside - indices) == 1:
                # In the mean of N(T), it may be N that is random.
                is_alone = not any(x.is_called for x in walk(part.args[0]))
                yield (inside.pop(), ""), "random" if is_alone else "averaged"
