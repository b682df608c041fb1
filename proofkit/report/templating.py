"""The Jinja environment of every HTML output. All text is escaped unless it is already markup."""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import count
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from proofkit.model import phrases
from proofkit.model.printed import Display
from proofkit.model.results import ClaimResult, Plot, Results
from proofkit.model.tables import witness_tables
from proofkit.model.verdict import Verdict
from proofkit.report import marks, overview, points, printed_words, typeset, wording
from proofkit.report.notation import NAME, ReportNotation
from proofkit.report.proofs import proof_lines
from proofkit.report.repeating import check_command


def render(template: str, **context: Any) -> str:
    serials = count()

    def plot_svg(plot: Plot) -> tuple[int, Markup]:
        from proofkit.report import plots  # Matplotlib is slow to import, and most documents have no plot

        serial = next(serials)
        return serial, plots.plot_svg(plot, serial)

    usual = {"results": Results("", []), "theorems": {}, "anchors": {}, "command_for": lambda *_: ""}
    return wording.plain(environment().get_template(template).render(usual | context, plot_svg=plot_svg))


def chains(claims: Sequence[ClaimResult]) -> list[list[ClaimResult]]:
    """Claims grouped so that the links of one chain stay together."""
    groups: list[list[ClaimResult]] = []
    for claim in claims:
        if not (claim.continues and groups):
            groups.append([])
        groups[-1].append(claim)
    return groups


def definitions_of(text: str, define: Mapping[str, str]) -> dict[str, str]:
    """The definitions that a claim uses, directly or through others."""
    heads = {head.partition("(")[0].strip(): head for head in define}
    names = NAME.findall(text) if heads else []
    used: dict[str, str] = {}
    for name in names:
        if name in heads and heads[name] not in used:
            used[heads[name]] = define[heads[name]]
            names += NAME.findall(define[heads[name]])
    return used


def notation_for(variables: Mapping[str, str], define: Mapping[str, str] = {}) -> ReportNotation:
    laws = [name for name, domain in variables.items() if domain.startswith(("law(", "simplex("))]
    return ReportNotation(
        (*variables, *(name for head in define for name in re.findall(NAME, head))), laws=laws
    )


@cache
def environment() -> Environment:
    jinja = Environment(
        loader=PackageLoader("proofkit.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    filters = (
        *(typeset.prose, typeset.equation, typeset.formula, phrases.counted, chains, check_command),
        *(wording.mutant_tally, wording.witness_label, points.without_crash),
        *(marks.anchor, marks.mark, marks.verdict_mark, marks.census, marks.filters, marks.lists_of),
        *(overview.deciding_claim, overview.given, overview.given_text, overview.standing),
        *(
            overview.trust_reason,
            overview.assumed_claims,
            overview.name_of,
            printed_words.words_html,
            printed_words.words_text,
            printed_words.is_stacked,
        ),
    )
    jinja.filters.update({function.__name__: function for function in filters})
    jinja.tests["display"] = lambda block: isinstance(block, Display)
    script = files("proofkit.report").joinpath("templates/page.js").read_text(encoding="utf-8")
    jinja.globals.update(
        {f.__name__: f for f in (definitions_of, notation_for, proof_lines, witness_tables)},
        Verdict=Verdict,
        points=points,
        wording=wording,
        SCRIPT=Markup(script),
        SCRIPT_HASH=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return jinja
