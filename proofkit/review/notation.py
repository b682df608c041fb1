"""`notation.toml`: what a review inferred of each symbol, and what the user corrects or adds."""

from __future__ import annotations

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec
import tomlkit

from proofkit.formats.latex.files import Place
from proofkit.formats.latex.manuscript import FORMULA, Manuscript, Part, PrintedFormula, Sentence
from proofkit.formats.latex.paper import stamp_of
from proofkit.formats.latex.tokens import Token
from proofkit.language.errors import InputError
from proofkit.reader.declarations import Kind, of_domain
from proofkit.reader.linking import Links
from proofkit.reader.links import Link, Side
from proofkit.reader.moods import Mood
from proofkit.reader.paper import Declaration
from proofkit.reader.phrasing import Choices, Phraser
from proofkit.reader.syntax.brackets import flat, paired
from proofkit.reader.syntax.glyphs import GREEK
from proofkit.reader.syntax.lexemes import lexemes_of
from proofkit.reader.syntax.parser import Unread
from proofkit.reader.terms import MATRIX, SEALED, VECTOR, Head, Term, symbol
from proofkit.reader.usage import Usage
from proofkit.review.outcomes import SymbolUse

NAME, FORMAT, MAX_BYTES = "notation.toml", 1, 2**20
MAX_QUOTED = 200  # signs of a line in a complaint
_INTRODUCTION = """\
# What `proofkit review` inferred of the paper's symbols. Once you edit it, no run changes it.
#
# Correct a `domain`, give a `definition` in LaTeX, add symbols and `facts`, and run the review again.
# An entry that you have not touched is ignored, since the paper is read afresh at each run.
# Set `confirmed = true` where the entry, with the facts, is all that the paper says of a symbol.
# A false step whose symbols are all confirmed is `refuted`, and not only `suspect`.
format = 1
paper = PAPER

# The paper's own definitions and assumptions, such as '\\eta \\le 1/L'. To keep one to a single result, write
# { says = '\\eta \\le 1/L', in = "lem:descent" }.
facts = []

[symbols]
"""


class _SymbolEntry(msgspec.Struct, forbid_unknown_fields=True):
    domain: str = ""
    definition: str = ""
    confirmed: bool = False
    stamp: str = ""


class _Scoped(msgspec.Struct, forbid_unknown_fields=True):
    says: str
    within: str = msgspec.field(default="", name="in")


class _File(msgspec.Struct, forbid_unknown_fields=True):
    format: int
    paper: str = ""
    facts: list[str | _Scoped] = []
    symbols: dict[str, _SymbolEntry] = {}


@dataclass
class Corrections:
    """What the user says."""

    declarations: dict[Head, Declaration] = field(default_factory=dict)
    facts: list[tuple[Link, str]] = field(default_factory=list)  # each with the id of its result, or ""
    quantified: dict[Sentence, set[str]] = field(default_factory=dict)
    confirmed: set[Head] = field(default_factory=set)


def read(text: str, name: str, manuscript: Manuscript, is_named: bool) -> Corrections | None:
    """`name` is how the file is called in messages and in the results.

    None if the review of another paper left it in the folder, and the user has not named it.
    """
    content = _content(text, name)
    if not is_named and _is_left_over(content, text, name, manuscript.title):
        return None
    reader = _NotationReader(text, name, manuscript)
    for key, entry in _touched(content):
        reader.symbol(key, entry)
    for fact in content.facts:
        reader.fact(*((fact, "") if isinstance(fact, str) else (fact.says, fact.within)))
    return reader.stated


def _is_left_over(content: _File, text: str, name: str, title: str) -> bool:
    """Another paper's file that the user has edited is refused."""
    if content.paper in ("", title):
        return False
    if content.facts or _touched(content) or text.count("#") != _introduction(content.paper).count("#"):
        raise InputError(
            f"{name} holds your corrections for “{content.paper}”, and this paper is “{title}”. "
            "Give it its own --out, or name that file with --notation to use it here"
        )
    return True


def _content(text: str, name: str) -> _File:
    try:
        content = msgspec.convert(tomllib.loads(text), _File)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        advice = " (LaTeX goes between single quotes)" if "scape" in str(error) else ""
        raise InputError(f"{name}: {error}{advice}{_quoted_line(text, str(error))}") from None
    if content.format != FORMAT:
        raise InputError(f"{name}: its format is {content.format}; this proofkit reads format {FORMAT}")
    return content


def _quoted_line(text: str, complaint: str) -> str:
    """The line that a complaint about syntax points to, or the last one if the text ends too soon."""
    if not (found := re.search(r"\(at (?:line (\d+), column \d+|end of document)\)$", complaint)):
        return ""
    line = text.split("\n")[int(found[1]) - 1] if found[1] else text.rstrip().rpartition("\n")[2]
    printable = "".join(sign if sign.isprintable() else " " for sign in line.strip()[:MAX_QUOTED])
    return f"\n    {printable}"


def _touched(content: _File) -> list[tuple[str, _SymbolEntry]]:
    return [
        (key, entry)
        for key, entry in content.symbols.items()
        if entry.confirmed or entry.stamp != _stamp(key, entry.domain, entry.definition)
    ]


class _NotationReader:
    def __init__(self, text: str, name: str, manuscript: Manuscript) -> None:
        self.lines, self.name, self.manuscript = text.split("\n"), name, manuscript
        self.stated = Corrections()
        self._results = {sentence.part.result.id: sentence for sentence in manuscript.sentences}

    def _place(self, text: str) -> Place:
        quoted = [f"'{text}'", f'"{text}"', text.replace("\\", "\\\\")]
        lines = [
            (at, line) for at, line in enumerate(self.lines, start=1) if not line.lstrip().startswith("#")
        ]
        return Place(self.name, next((at for form in quoted for at, line in lines if form in line), 1))

    def _sentence(self, latex: str, place: Place) -> Sentence:
        try:
            tokens = [Token(token.text, place) for token in self.manuscript.expand(latex.strip().strip("$"))]
        except InputError:
            raise InputError(f"{place}: the braces or the macros of {latex} are not in order") from None
        return Sentence(
            Part("hypothesis", place), -1, -1, f"Assume {FORMULA}", [PrintedFormula(tokens, False, place)]
        )

    def _term(self, latex: str, place: Place) -> tuple[Term, Side, Sentence]:
        sentence = self._sentence(latex, place)
        side = Side(list(flat(paired(lexemes_of(sentence.formulas[0].tokens)))))
        try:
            term = Phraser(Usage(), Choices()).value(side.tree)
        except Unread:
            term = symbol("", SEALED)
        term = term.args[0] if term.op == "eye" else term
        if term.op != "symbol" or term.form == SEALED:
            raise InputError(rf"{place}: {latex} is not one symbol, such as \eta, x_t or f(x)")
        return term, side, sentence

    def symbol(self, key: str, entry: _SymbolEntry) -> None:
        place = self._place(key)
        term, side, sentence = self._term(key, place)
        if entry.domain:
            kind, constants = of_domain(entry.domain) or (None, [])
            if kind is None:
                raise InputError(
                    f"{place}: {entry.domain!r} is not a domain. Give real, int, an interval between "
                    "numbers, vector(d), matrix(m, n), symmetric(n), psd(n), pd(n), random(...), seq(...), "
                    "map(...) or function(...). A bound by another symbol goes in `facts`."
                )
            names = (rf"\{name}" if rf"\{name}" in GREEK else name for name in constants)
            values = tuple(self._term(name, place)[0] if name else None for name in names)
            declaration = Declaration(term, kind, sentence, -1, Mood.ASSUMED, None, values, side)
            for head in _heads(term, kind, entry.domain):
                self.stated.declarations[head] = (
                    declaration
                    if head == term.head
                    else replace(declaration, kind=replace(kind, is_function=False))
                )
        if entry.definition:
            self.fact(f"{key} := {entry.definition}", "", place)
        if entry.confirmed:
            self.stated.confirmed.update(_heads(term, Kind(), entry.domain))

    def fact(self, latex: str, within: str, place: Place | None = None) -> None:
        place = place or self._place(latex)
        if within and within not in self._results:
            raise InputError(f"{place}: the paper has no result with the id {within}")
        sentence = self._sentence(latex, place)
        if within:  # its letters are read as that result uses them
            there = self._results[within]
            sentence.part.proves, sentence.section = there.part.result, there.section
        found = Links([sentence])
        links = [link for link in found.links if link.mood is not Mood.QUANTIFIED]
        if not links or (
            unread := next(filter(None, (link.left.unread or link.right.unread for link in links)), "")
        ):
            raise InputError(
                f"{place}: {latex} is not a relation that can be read"
                + (f": it stops at {unread}" if links else "")
            )
        ranges = [link for link in found.links if link not in links]
        if any(link.sign != r"\in" for link in ranges):
            raise InputError(f"{place}: a fact can hold for all values of a letter, but not only for some")
        letters = [mention.side for mention in found.mentions] + [link.left for link in ranges]
        self.stated.quantified[sentence] = {side.tex for side in letters}
        for link in links:
            link.position, link.mood = -1, Mood.ASSUMED
            self.stated.facts.append((link, within))


def _heads(term: Term, kind: Kind, domain: str) -> list[Head]:
    """`f` with the domain of a function speaks of f(x), and `x` with that of a sequence speaks of x_t."""
    if term.form:
        return [term.head]
    forms = (
        ("(#)", "(#,#)")
        if domain.startswith(("function", "map"))
        else ("_#",)
        if domain.startswith(("seq", "iid"))
        else ()
    )
    return [term.head] * (not domain.startswith(("seq", "iid"))) + [(term.name, form) for form in forms]


def _stamp(*texts: str) -> str:
    return stamp_of(f"{text}|" for text in texts)[:4]


def symbol_use(term: Term, span: str, definition: Link | None) -> SymbolUse:
    latex, value = (definition.left.tex, definition.right.tex) if definition else (_latex(term), "")
    return SymbolUse(term.head, latex, _domain(term, span), value)


def inferred(title: str, symbols: Iterable[SymbolUse]) -> str:
    """The text of a new file, from each use of a symbol in a step."""
    uses: dict[Head, list[SymbolUse]] = defaultdict(list)
    for use in symbols:
        uses[use.head].append(use)
    lines = {}
    for found in sorted(uses.values(), key=len, reverse=True):
        key, definition = Counter((use.latex, use.definition) for use in found).most_common(1)[0][0]
        domain = Counter(use.domain for use in found).most_common(1)[0][0]
        entry: dict[str, Any] = {"domain": domain, **({"definition": definition} if definition else {})}
        entry |= {"confirmed": False, "stamp": _stamp(key, domain, entry.get("definition", ""))}
        lines[key] = f"{_quoted(key)} = {{ {', '.join(_pairs(entry))} }}\n"
    return _introduction(title) + "".join(lines.values())


def _introduction(title: str) -> str:
    return _INTRODUCTION.replace("PAPER", _quoted(title))


def _pairs(entry: Mapping[str, Any]) -> Iterator[str]:
    for name, value in entry.items():
        yield f"{name} = {_quoted(value) if name == 'definition' else tomlkit.item(value).as_string()}"


def _quoted(latex: str) -> str:
    return tomlkit.string(latex, literal="'" not in latex and latex.isprintable()).as_string()


def _domain(term: Term, span: str) -> str:
    if term.shape == MATRIX:
        return f"{span}(d)" if span else "matrix(d, d)"
    return "vector(d)" if term.shape == VECTOR else span or "real"


def _latex(term: Term) -> str:
    letters = {"index": iter("ijklmn" * 9), "argument": iter("xyzuvw" * 9)}
    scripts, bracket, arguments = term.form.partition("(")
    indices = re.sub("#+", lambda run: "{" + ",".join(next(letters["index"]) for _ in run[0]) + "}", scripts)
    indices = re.sub(r"\^\{(.*)\}", r"^{(\1)}", indices)
    return (
        term.name
        + indices
        + re.sub("#", lambda _: " " + next(letters["argument"]), bracket + arguments).replace("( ", "(")
    )
