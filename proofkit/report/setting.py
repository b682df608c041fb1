"""The domains and premises of a claim, made ready to typeset."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from proofkit.language import InputError, Var, parse_domain, parse_relation, to_latex
from proofkit.language.tree import free_names
from proofkit.model.results import ClaimResult


@dataclass(frozen=True)
class Piece:
    text: str
    latex: str = ""  # empty if the text cannot be read back
    general: bool = False  # a premise with no free variable: a cited fact, which restricts no point


def domains(claim: ClaimResult) -> list[Piece]:
    """Neighbours with the same domain are declared together."""
    groups: list[tuple[list[str], str]] = []
    for name, domain in claim.variables.items():
        if not groups or groups[-1][1] != domain:
            groups.append(([], domain))
        groups[-1][0].append(name)
    return [_declaration(tuple(names), domain, tuple(claim.variables)) for names, domain in groups]


def premises(claim: ClaimResult) -> list[Piece]:
    return [_premise(text, tuple(claim.variables)) for text in claim.given]


@lru_cache(maxsize=4096)
def _declaration(declared: tuple[str, ...], domain: str, names: tuple[str, ...]) -> Piece:
    text = f"{', '.join(declared)} in {domain}"
    try:
        latex = to_latex(parse_domain(domain, names))
    except InputError:
        return Piece(text)
    return Piece(text, ", ".join(to_latex(Var(name)) for name in declared) + rf" \in {latex}")


@lru_cache(maxsize=4096)
def _premise(text: str, names: tuple[str, ...]) -> Piece:
    try:
        relation = parse_relation(text, names)
    except InputError:
        return Piece(text)
    return Piece(text, to_latex(relation), general=not free_names(relation))
