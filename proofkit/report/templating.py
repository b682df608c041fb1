"""The Jinja environment of every HTML output. All text is escaped unless it is already markup."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import count
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from proofkit.model import phrases
from proofkit.model.results import ClaimResult, Plot
from proofkit.model.verdict import Verdict
from proofkit.report import setting, typeset, wording
from proofkit.report.overview import deciding_claim, given, given_text, standing, trust_reason
from proofkit.report.tree import anchor


def render(template: str, **context: Any) -> str:
    serials = count()

    def plot_svg(plot: Plot) -> Markup:
        from proofkit.report import plots  # Matplotlib is slow to import, and most documents have no plot

        return plots.plot_svg(plot, next(serials))

    return wording.plain(environment().get_template(template).render(plot_svg=plot_svg, **context))


def chains(claims: Sequence[ClaimResult]) -> list[list[ClaimResult]]:
    """Claims grouped so that the links of one chain stay together."""
    groups: list[list[ClaimResult]] = []
    for claim in claims:
        if not (claim.continues and groups):
            groups.append([])
        groups[-1].append(claim)
    return groups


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
    jinja.filters.update(
        prose=typeset.prose,
        equation=typeset.equation,
        formula=typeset.formula,
        anchor=anchor,
        chains=chains,
        domains=setting.domains,
        premises=setting.premises,
        counted=phrases.counted,
        tally=wording.tally,
        mutant_tally=wording.mutant_tally,
        variable_text=phrases.variable_text,
        witness_label=wording.witness_label,
        deciding_claim=deciding_claim,
        given=given,
        given_text=given_text,
        standing=standing,
        trust_reason=trust_reason,
    )
    jinja.globals.update(
        Verdict=Verdict,
        MARKS=wording.MARKS,
        MEANINGS=wording.MEANINGS,
        FINDING_NAMES=wording.FINDING_NAMES,
        CAVEAT=wording.CAVEAT,
    )
    return jinja
