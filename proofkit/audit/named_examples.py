"""The examples that a node names: values for some of its variables, as terms of the claim language."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from proofkit.language import Claim, InputError, Scope, parse
from proofkit.language.elaboration import SortCondition
from proofkit.language.tokens import normal_name
from proofkit.language.tree import Expr, Var, call, filled, free_names, substitute
from proofkit.model.links import Link, located
from proofkit.trusted.premises import Argument

Example = Mapping[str, Expr]


def read_examples(argument: Argument, node_id: str) -> list[Example]:
    node = argument.nodes[node_id]
    links = [link for link in argument.links[node_id].claims if isinstance(link, Link)]
    examples = []
    for number, texts in enumerate(node.examples, 1):
        with located(f"node {node_id}, example {number}"):
            if node.kind != "axiom" or not links:
                raise InputError("only an axiom that has a claim is tried on examples")
            examples.append(_read(argument, links, texts))
    return examples


def _read(argument: Argument, links: list[Link], texts: object) -> Example:
    if not (isinstance(texts, Mapping) and all(isinstance(x, str) for pair in texts.items() for x in pair)):
        raise InputError('an example gives each of some variables a term, as text: {"a": "1/2"}')
    names, example = frozenset().union(*(link.names for link in links)), {}
    for typed, text in texts.items():
        if (name := normal_name(typed)) not in names:
            raise InputError(f"`{typed}` is not a variable of this node")
        with located(f"for {name}"):
            example[name] = parse(text, names, argument.reader.definitions)
    for link in links:
        variables = argument.shared | dict(link.variables)
        whole = Claim(link.relation, tuple(variables.items()), link.given)
        instance(sized(whole, own := within(example, whole)), own)  # these refuse what cannot be meant
    return example


def within(example: Example, claim: Claim) -> Example:
    """The values that this claim has a use for."""
    names = dict(claim.variables).keys()
    return {name: term for name, term in example.items() if name in names and free_names(term) <= names}


def sized(claim: Claim, example: Example) -> Claim:
    """With the premises on sizes under which each term has the sort of its variable."""
    scope, conditions = Scope.of(claim.variables), list[SortCondition]()
    for name, term in example.items():
        with located(f"for {name}"):
            domain = scope.domains[name]
            if (
                scope.term(call("belongs", term, dict(claim.variables)[name]), conditions).random
                and not domain.random
            ):
                raise InputError("the term is random, and the variable is not")
    return replace(claim, given=(*(relation for relation, _ in conditions), *claim.given))


def instance(claim: Claim, example: Example) -> Claim:
    """The claim at these values, if they lie in their domains. Other variables stay as they are."""
    domains = Scope.of(claim.variables).domains
    uses = {name: sorted(free_names(example.get(name, domain))) for name, domain in domains.items()}
    try:
        order = list(TopologicalSorter(uses).static_order())
    except CycleError:
        raise InputError("its values refer to each other in a circle") from None
    terms: dict[str, Expr] = {}
    for name in filter(example.__contains__, order):
        terms[name] = substitute(example[name], terms)
    inside = (
        part
        for name in terms
        for part in (*domains[name].totality(Var(name)), *domains[name].membership(Var(name)))
    )
    return replace(
        claim,
        relation=substitute(claim.relation, terms),
        variables=tuple(
            (name, filled(domain, terms)) for name, domain in claim.variables if name not in terms
        ),
        given=tuple(substitute(premise, terms) for premise in (*inside, *claim.given)),
    )
