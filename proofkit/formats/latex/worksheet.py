"""The TOML document in which a user writes claims about a paper: written new, or brought up to date.

Below each stamp the import writes comments, and the stamp ends with their fingerprint. Only comments that
still match it are ever replaced, so nothing that the user wrote or edited is lost.
"""

from __future__ import annotations

import os
import re
import textwrap
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import tomlkit

from proofkit.formats.latex.attach import line_stamp, match_lines, permit_for, source_folder, statement_part
from proofkit.formats.latex.displays import DisplayLine, lines_of
from proofkit.formats.latex.files import folder_of
from proofkit.formats.latex.formulas import formula
from proofkit.formats.latex.paper import ImportedPaper, Result, stamp_of
from proofkit.formats.latex.sections import Section, join_sections, split_sections
from proofkit.formats.latex.tokens import Token
from proofkit.language.errors import InputError

_WIDTH = 108
_INTRODUCTION = """\
# Claims about the paper named by `source`. Its statements are read afresh at each run.
#
# Under a [[node]] (a result) or a [[node.line]] (a displayed line of its proof), write for example
#     claim = "2*a*b <= a**2 + b**2/c"
#     for = { a = "real", b = "real", c = "(0, 1]" }
#     given = ["a >= b"]
# A commented claim is a suggestion. Compare it with the paper, narrow each domain to the paper's range,
# and remove the #. A commented `uses` lists what the text refers to: keep what the proof relies on.
# Variables that an assumption constrains go in a [vars] table, and then in no `for`.
# Importing again keeps all that you write. `stamp` is how a changed statement is noticed.
"""
_STAMP_LINE = re.compile(r'^stamp = "[\w.]*"$', re.MULTILINE)


Suggest = Callable[[Sequence[Token]], tuple[str, Mapping[str, str]] | None]  # a claim and its variables


@dataclass(frozen=True)
class _Offers:
    suggest: Suggest
    declared: frozenset[str]  # these variables need no `for`


def worksheet(
    paper: ImportedPaper,
    paper_path: Path,
    toml_path: Path,
    suggest: Suggest,
    existing: str = "",
    root: Path | None = None,
) -> str:
    """The text for `toml_path`, keeping all that the user wrote in `existing`."""
    try:
        head, written = split_sections(existing)
        head = _with_source(head if existing.strip() else _INTRODUCTION, paper_path, toml_path, root)
        shared = _Offers(suggest, frozenset(tomllib.loads(existing).get("vars", {})))
        text = join_sections(head, _merge_results(written, paper.results, shared))
        tomllib.loads(text)
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{toml_path} is left as it is, since it cannot be updated: {error}") from None
    return text


def _with_source(head: str, paper_path: Path, toml_path: Path, root: Path | None) -> str:
    table = tomlkit.parse(head)
    folder = source_folder(toml_path, table.get("source", ""))
    named = folder / table.get("source", "")
    if "source" in table and named.is_file() and not named.samefile(paper_path):
        raise ValueError(f"its source is another paper, {table['source']}")
    source = Path(os.path.relpath(folder_of(paper_path) / paper_path.name, folder)).as_posix()
    if table.get("source") != source:
        table["source"] = source
    if permit := permit_for(paper_path, folder, root):
        table["source_permit"] = permit
    return table.as_string()


def _merge_results(written: Sequence[Section], results: Sequence[Result], shared: _Offers) -> list[Section]:
    current = {result.id: result for result in results}
    kept: list[Section] = []
    for section in written:
        section.lines = [line for line in section.lines if not _is_untouched(line)]
        if section.lines or not _is_untouched(section):
            kept.append(section)
    for section in kept:
        if result := current.get(section.id):
            offers = replace(shared, declared=shared.declared.union(section.keys.get("for", {})))
            _refresh(section, result.stamp, _result_comments(result, offers))
            section.lines = _merge_lines(section.lines, result.lines, offers)
    known = {section.id: section for section in kept}
    return _interleave(kept, [known.get(result.id) or _result_section(result, shared) for result in results])


def _merge_lines(kept: list[Section], lines: Sequence[DisplayLine], offers: _Offers) -> list[Section]:
    matches = match_lines([(section.id, section.stamp) for section in kept], lines)
    known = {line.id: section for section, line in zip(kept, matches, strict=True) if line}
    taken = {section.id for section in kept}
    sections = []
    for line in lines:
        if section := known.get(line.id):
            _refresh(section, line_stamp(line), _line_comments(line, offers))
        else:
            # A kept line holds on to its id when it moves, since other steps may cite it.
            name = line.id
            while name in taken:
                name += "'"
            section = _section("node.line", name, line_stamp(line), _line_comments(line, offers))
        sections.append(section)
    return _interleave(kept, sections)


def _interleave(kept: Sequence[Section], current: Sequence[Section]) -> list[Section]:
    """The kept sections in the user's order, and each new one after its predecessor in the paper."""
    following: dict[int, list[Section]] = {id(section): [] for section in kept}
    first: list[Section] = []
    run = first
    for section in current:
        if id(section) in following:
            run = following[id(section)]
        else:
            run.append(section)
    return [*first, *(section for old in kept for section in (old, *following[id(old)]))]


def _result_section(result: Result, offers: _Offers) -> Section:
    section = _section("node", result.id, result.stamp, _result_comments(result, offers))
    section.lines = _merge_lines([], result.lines, offers)
    return section


def _section(table: str, name: str, stamp: str, comments: Sequence[str]) -> Section:
    return Section(f"[[{table}]]\nid = {_quoted(name)}\n{_stamped(stamp, comments)}")


def _stamped(stamp: str, comments: Sequence[str]) -> str:
    return "\n".join([f'stamp = "{stamp}.{_fingerprint(comments)}"', *comments])


def _fingerprint(comments: Sequence[str]) -> str:
    return stamp_of(comments)[:6]


def _generated_span(section: Section) -> tuple[int, int] | None:
    """Where the stamp and the import's own comments lie, if they are as it wrote them."""
    stamp = _STAMP_LINE.search(section.text)
    if stamp is None:
        return None
    end, comments = stamp.end(), []
    for line in section.text[end + 1 :].split("\n"):
        if not line.startswith("#"):
            break
        comments.append(line)
        end += 1 + len(line)
        if _fingerprint(comments) == section.stamp.partition(".")[2]:
            return stamp.start(), end
    return None


def _is_untouched(section: Section) -> bool:
    span = _generated_span(section)
    rest = section.text[: span[0]] + section.text[span[1] :] if span else ""
    return rest.strip() in (f"[[{table}]]\nid = {_quoted(section.id)}" for table in ("node", "node.line"))


def _refresh(section: Section, stamp: str, comments: Sequence[str]) -> None:
    """A changed statement with claims keeps its old stamp: only the user can say that they still fit."""
    unchanged = statement_part(section.stamp) == stamp
    span = _generated_span(section)
    if "stamp" not in section.keys:
        header = re.search(r"^[ \t]*\[\[.*\n", section.text, re.MULTILINE)
        at = header.end() if header else 0
        section.text = f'{section.text[:at]}stamp = "{stamp}"\n{section.text[at:]}'
    elif span and (unchanged or not section.has_claims):
        section.text = section.text[: span[0]] + _stamped(stamp, comments) + section.text[span[1] :]
    elif not (unchanged or section.has_claims):
        section.text = _STAMP_LINE.sub(lambda _: _stamped(stamp, comments), section.text, count=1)


def _result_comments(result: Result, offers: _Offers) -> list[str]:
    comments = _quotation(f"{result.title}, {result.place}: {result.text}")
    if offered := [name for name in result.likely_uses if name not in result.uses]:
        comments.append(f"# uses = [{', '.join(map(_quoted, dict.fromkeys([*result.uses, *offered])))}]")
    return comments + _claim_comments(lines_of(result.body), offers, result.kind == "hypothesis")


def _line_comments(line: DisplayLine, offers: _Offers) -> list[str]:
    printed = f"... {formula(line.tokens[line.carried :])}" if line.carried else line.latex
    return _quotation(f"{line.place}: {printed}") + _claim_comments([line], offers)


def _claim_comments(lines: Sequence[DisplayLine], offers: _Offers, is_hypothesis: bool = False) -> list[str]:
    """A hypothesis constrains variables that other nodes share, so it gets none of its own."""
    found = [
        suggestion for line in lines if not line.in_doubt and (suggestion := offers.suggest(line.tokens))
    ]
    if not found:
        return []
    claims = ", ".join(_quoted(claim) for claim, _ in found)
    variables = {name: domain for _, own in found for name, domain in own.items()}
    variables = {name: domain for name, domain in variables.items() if name not in offers.declared}
    comments = [f"# claim = [{claims}]" if len(found) > 1 else f"# claim = {claims}"]
    if variables and is_hypothesis:
        comments.append(f"# Declare under [vars]: {', '.join(variables)}")
    elif variables:
        domains = ", ".join(f"{name} = {_quoted(domain)}" for name, domain in variables.items())
        comments.append(f"# for = {{ {domains} }}")
    return comments


def _quotation(text: str) -> list[str]:
    printable = "".join(character if character.isprintable() else " " for character in text)
    lines = textwrap.wrap(" ".join(printable.split()), _WIDTH, break_long_words=False, break_on_hyphens=False)
    return [f"#| {line}" for line in lines]


def _quoted(text: str) -> str:
    return tomlkit.string(text).as_string()
