"""A claim that is checked by itself may leave out what a document must say."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from proofkit.language import (
    Claim,
    Definitions,
    Domain,
    Expr,
    InputError,
    parse_claim,
    parse_definitions,
    to_text,
    tokens,
)
from proofkit.language.domains import FunctionClass, Interval, Named
from proofkit.language.errors import Undeclared
from proofkit.language.operators import OPERATORS, averages, is_conditional
from proofkit.language.tree import Bind, Var, children, free_names, op_of, walk
from proofkit.model.document import Statement, domains

MAX_UNDECLARED = 100
_UNDER_A_LAW = ("Mean", "Variance", "Normal", "Normal2", "entropy")
_SHORT_WORDS = {"ln", "log2", "log10", "e", "P"}


def spelled_out(statement: Statement, define: Mapping[str, str] | None = None) -> Statement:
    """The statement with each undeclared name declared real, and its shorthand written out.

    A statement that cannot be read is left for the reader of documents to refuse.
    """
    texts = (statement.claim, *statement.given)
    if not (isinstance(statement.variables, Mapping) and all(isinstance(text, str) for text in texts)):
        return statement
    definitions, declared = parse_definitions(define or {}), domains(statement.variables)
    added: dict[str, str] = {}
    claim = None
    with suppress(InputError):
        claim = _read(statement, declared, added, definitions)
    if claim is not None:
        _require_declared(added.keys() & _needing_domains(claim))
        _refuse_counting(added.keys() & _counting(claim))
        _refuse_indexed(added.keys() & _indexed(claim))
    short = claim is not None and not definitions and _is_short(statement.claim, claim)
    text = to_text(claim.relation, dict(claim.variables)) if claim and short else statement.claim
    return replace(statement, claim=text, variables={**dict(sorted(added.items())), **statement.variables})


def _read(
    statement: Statement, declared: dict[str, str], added: dict[str, str], definitions: Definitions
) -> Claim:
    while True:
        try:
            return parse_claim(statement.claim, added | declared, statement.given, definitions)
        except Undeclared as error:
            if error.name in added or error.name in declared or len(added) == MAX_UNDECLARED:
                raise
            added[error.name] = "real"


def _needing_domains(claim: Claim) -> set[str]:
    """The names that are likelier to be random, or sizes, than to be real."""
    nodes = (node for relation in (claim.relation, *claim.given) for node in walk(relation))
    laws = (
        n
        for n in nodes
        if op_of(n) in _UNDER_A_LAW or is_conditional(n) or (averages(n) and op_of(n) != "lesssim")
    )
    return free_names(*laws, *(size for _, domain in claim.variables for size in _sizes(domain)))


def _sizes(domain: Expr) -> Iterator[Expr]:
    if not isinstance(domain, Domain) or isinstance(domain, Named):
        yield domain
    elif not isinstance(domain, Interval | FunctionClass):
        yield from (size for part in domain.args for size in _sizes(part))


def _require_declared(doubtful: set[str]) -> None:
    if doubtful:
        raise InputError(
            f"`{min(doubtful)}` is not declared; give it a domain. In a mean, a probability or a size, a name"
            " is not taken to be real: write `random(real)`, `real` or `int [1, oo)`"
        )


def _counting(claim: Claim) -> set[str]:
    """The names in the ends of a sum or a product, unless they are rounded there."""

    def unrounded(end: Expr) -> set[str]:
        if op_of(end) in ("floor", "ceil"):
            return set()
        return {end.name} if isinstance(end, Var) else set().union(*map(unrounded, children(end)))

    nodes = (node for relation in (claim.relation, *claim.given) for node in walk(relation))
    sums = (node for node in nodes if isinstance(node, Bind) and node.op in ("Sum", "Product"))
    return {name for node in sums for end in node.args[:2] for name in unrounded(end)}


def _refuse_counting(undeclared: set[str]) -> None:
    """Read as real, the end of a sum would let the sum of 1 to n be refuted at n = -2."""
    if undeclared:
        raise InputError(
            f"`{min(undeclared)}` is not declared, and ends a sum or a product; give it a domain, such as"
            " `int [1, oo)`"
        )


def _indexed(claim: Claim) -> set[str]:
    nodes = (node for relation in (claim.relation, *claim.given) for node in walk(relation))
    owners = (children(node)[0] for node in nodes if op_of(node) == "index")
    return {owner.name for owner in owners if isinstance(owner, Var)}


def _refuse_indexed(undeclared: set[str]) -> None:
    """Refuse an index on an undeclared name: read as real, it would let `Var[X] >= 0` be refuted."""
    if undeclared:
        name = min(undeclared)
        advice = "declare it as a `seq` or a `vector`"
        raise InputError(
            f"`{name}` is not declared, and has an index; "
            + (f"write `{name}(...)` with round brackets" if name in OPERATORS else advice)
        )


def _is_short(text: str, claim: Claim) -> bool:
    source = tokens.read(text)
    words = {word for _, word in source.leaves.values()} - dict(claim.variables).keys()
    bracketed = "E" in words and "E[" in text.replace(" ", "")
    return source.informal or bracketed or not words.isdisjoint(_SHORT_WORDS)
