"""The kinds of domain. Each says what its members are, and when it has any."""

from collections.abc import Mapping

from proofkit.language.domains.base import Domain
from proofkit.language.domains.families import SIZES, FunctionClass, Functions, Indexed, Maps, Sequences
from proofkit.language.domains.numbers import REAL, Arrays, Integers, Interval, Numbers
from proofkit.language.domains.probability import Copies, Distributed, Filtrations, Gaussian, Laws, Random
from proofkit.language.domains.schematic import Anything, Ends, Knowledge, Outcomes, Partial
from proofkit.language.domains.sets import ConvexMembers, ConvexSets, Members, Named, Sets, Subset, named
from proofkit.language.tree import Call, Expr, Var


def declared_domain(term: Expr, domains: Mapping[str, Domain]) -> Domain | None:
    """Where a variable, or a part of one such as `f[i]` or `Q(s)`, is declared to lie at each outcome."""
    match term:
        case Var(name):
            domain = domains.get(name)
        case Call("index" | "apply", (owner, *_)) if isinstance(
            whole := declared_domain(owner, domains), Indexed
        ):
            domain = whole.values
        case _:
            return None
    return domain.outcomes if isinstance(domain, Random) else domain


__all__ = [
    "REAL",
    "SIZES",
    "Anything",
    "Arrays",
    "ConvexMembers",
    "ConvexSets",
    "Copies",
    "Distributed",
    "Domain",
    "Ends",
    "Filtrations",
    "FunctionClass",
    "Functions",
    "Gaussian",
    "Indexed",
    "Integers",
    "Interval",
    "Knowledge",
    "Laws",
    "Maps",
    "Members",
    "Named",
    "Numbers",
    "Outcomes",
    "Partial",
    "Random",
    "Sequences",
    "Sets",
    "Subset",
    "declared_domain",
    "named",
]
