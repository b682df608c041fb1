"""What a proof calls on by name and with no reference: "by strong growth", "by convexity"."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from proofkit.formats.latex.manuscript import Part, Sentence
from proofkit.reader import cues
from proofkit.reader.links import Link
from proofkit.reader.moods import NO_FACTS, Mood, announces
from proofkit.reader.syntax.glyphs import COMPARISONS
from proofkit.review.statements import Statements
from proofkit.review.steps import defines

MAX_RELATIONS = 2  # in the definition of a property
SHORTEST_NAME = 5
_CLASSES = {
    "strong convex": "strongly_convex",
    **{name: name for name in ("convex", "concave", "smooth", "lipschitz")},
}
_DENIED = "".join(
    f"(?<!\\b{word} )"
    for word in ("non", "not", "quasi", "log", "geodesical", "g", "weak", "necessari", "local")
)
_GENERIC = re.compile(r" (?:condition|property|assumption|functions?|random variables?)$")


def _plain(words: str) -> str:
    """So that "strongly-convex" and "Strong convexity" are one."""
    stems = re.sub(r"(?:ly|ness|ity)\b", "", words.lower().replace("concavity", "concave"))
    return " ".join(re.findall(r"[a-z]+", stems))


def _name_in(title: str) -> str:
    found = re.search(r"\((?:\$[^$]*\$-)?([^,\[\]()$]+)", title)
    return _GENERIC.sub("", _plain(found[1])) if found else ""


class Invocations:
    def __init__(self, statements: Statements) -> None:
        self.statements, self.paper = statements, statements.paper
        self._titled: dict[str, list[Part]] = defaultdict(list)
        for part in statements.links:
            if part.kind in ("definition", "result") and len(name := _name_in(part.title)) >= SHORTEST_NAME:
                self._titled[name].append(part)
        names = sorted({*self._titled, *_CLASSES}, key=lambda name: (-len(name), name))
        self._name = re.compile(rf"{_DENIED}\b(?:{'|'.join(names)})\b(?! (?:set|hull|combination))")
        self._supposed: dict[Part, set[str]] = defaultdict(set)
        self._shared: dict[Part, set[str]] = defaultdict(set)  # supposed for all its parts
        self._concluded: dict[Part, set[str]] = defaultdict(set)
        for sentence in self.paper.manuscript.sentences:
            if sentence.part.kind == "result":
                supposed, concluded = cues.supposed_and_concluded(sentence)
                self._supposed[sentence.part] |= self._names_in(supposed)
                if sentence in statements.shared(sentence.part):
                    self._shared[sentence.part] |= self._names_in(supposed)
                self._concluded[sentence.part] |= self._names_in(concluded)
        self._alone: dict[object, set[str]] = defaultdict(set)  # letters that are a whole formula
        for mention in self.paper.mentions:
            if len(mention.side.lexemes) == 1 and mention.mood is not Mood.QUANTIFIED:
                self._alone[mention.sentence].add(mention.side.tex)
                self._alone[mention.sentence.part.result].add(mention.side.tex)

    def _names_in(self, words: str) -> set[str]:
        return set(self._name.findall(_plain(words)))

    def names(self, step: Link, reasons: Iterable[Sentence]) -> set[str]:
        """Those that its statement supposes, and those in its reasons that are not what is to be shown."""
        statements = self.statements.enclosing(step.part)
        said = {name for each in reasons if not announces(each) for name in self._names_in(each.words)}
        said -= {name for part in statements for name in self._concluded[part]}
        return said.union(*(self._shared[part] for part in statements))

    def properties_supposed_by(self, statement: Part) -> set[str]:
        """Only those that the paper defines by a relation."""
        return {
            name
            for name in self._supposed[statement] - _CLASSES.keys()
            if any(map(self._defining, self._titled[name]))
        }

    def parts(self, names: Iterable[str], step: Link) -> list[Part]:
        """For each name, the last statement before the step that has it as its title."""
        earlier = (
            [part for part in self._titled.get(name, ()) if self._start(part) < step.position]
            for name in sorted(names)
        )
        return [parts[-1] for parts in earlier if parts]

    def _start(self, part: Part) -> int:
        return self.statements.links[part][0].position

    def _defining(self, part: Part) -> Sequence[Link]:
        links = self.statements.links[part] if part.kind == "definition" else []
        found = [
            link
            for link in links
            if link.displayed and link.sign in COMPARISONS and cues.defines_a_property(link.sentence)
        ]
        is_clear = len(found) <= MAX_RELATIONS and not any(
            link.mood in NO_FACTS or link.premise or defines(self.paper, link) for link in found
        )
        return found if is_clear else []

    def property(self, definition: Part, step: Link) -> list[Link]:
        """The relations that define it, if the step's result names the same function and constant."""
        return [
            link
            for link in self._defining(definition)
            for letters in [{x.text for side in (link.left, link.right) for x in side.lexemes}]
            if self._alone[link.sentence] & letters <= self._alone[step.part.result]
        ]


def classes_among(names: Iterable[str]) -> set[str]:
    return {_CLASSES[name] for name in names if name in _CLASSES}
