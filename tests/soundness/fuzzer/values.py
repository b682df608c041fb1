"""Values at which to use an axiom or a general fact, drawn from the declared domains alone."""

import ast
from collections import defaultdict
from contextlib import suppress
from functools import cache, lru_cache

from proofkit.trusted.axioms import ABBREVIATIONS, AXIOMS
from tests.soundness.fuzzer.checker import REFUSALS, limit_from_above, normal_form
from tests.soundness.fuzzer.grammar import is_random, sort_of
from tests.soundness.oracle import syntax
from tests.soundness.oracle.domains import split
from tests.soundness.statements import definitions, expanded, filled, matched

DECLARED_ONLY = ("seq", "iid", "gaussian", "function")


def value_in(domain, grammar, material):
    """`material` holds terms from recent facts."""
    draw, (kind, _, parts) = grammar.draw, split(domain)
    if kind in DECLARED_ONLY:
        same = [name for name, own in grammar.scope.items() if split(own)[0] == kind]
        return draw.choice(same or [*grammar.scope, "0"])
    if kind == "partial":
        return _function(parts, grammar.without_randomness())
    if kind == "end" and draw.random() < 0.4:
        return draw.choice(parts)
    if material and kind != "int" and draw.random() < (0.5 if kind == "random" else 0.2):
        return draw.choice(material)
    if kind == "random":
        sort = "p" if "value" in domain or sort_of(domain) in "ni" else sort_of(domain)
        return grammar.write(sort, draw.choice([0, 0, 1]))
    fixed = grammar if draw.random() < 0.05 else grammar.without_randomness()
    sort = "n" if kind == "end" else sort_of(domain)
    term = fixed.write(sort, draw.choice([0, 0, 0, 1]))
    if kind in ("symmetric", "psd", "pd") and draw.random() < 0.4:
        return f"({term}).T @ {term}"
    return term


def _function(parts, grammar):
    *arguments, result = parts
    variables = {}
    for _ in arguments:
        # The domain does not say whether the function will be taken at whole numbers alone.
        domain = grammar.draw.choice(["real", "int"])
        variables[grammar.declaring(variables).name(domain)] = domain
    sort = grammar.any_sort() if result == "value" else "n"
    return " -> ".join(
        [*variables, grammar.binding(variables).write(sort, grammar.draw.choice([0, 1, 1, 1, 2]))]
    )


def _outline(node):
    return type(node), syntax.head(node), *map(type, getattr(node, "ops", ()))


@cache
def _patterns(of_premises):
    """Each axiom's premises; or its conclusion, and each binder in that."""
    patterns = defaultdict(list)
    for name, axiom in AXIOMS.items():
        whole = syntax.read(expanded(axiom.then, ABBREVIATIONS))
        binders = (node for node in ast.walk(whole) if syntax.bound_names(node) and node is not whole)
        premises = (syntax.read(expanded(premise, ABBREVIATIONS)) for premise in axiom.given)
        for node in premises if of_premises else (whole, *binders):
            patterns[_outline(node)].append((name, node))
    return patterns


def axioms_about(text, as_premise=False):
    """Those that conclude or need this relation, or speak of this term, each with the values that say so."""
    node = syntax.read(text)
    found = (
        (name, matched(pattern, node, AXIOMS[name].variables))
        for name, pattern in _patterns(as_premise)[_outline(node)]
    )
    return [(name, at) for name, at in found if at is not None]


def for_axiom(axiom, grammar, material, context, settled=()):
    at, draw = {}, grammar.draw
    sizes = {name for domain in axiom.variables.values() if "(" in domain for name in _sizes(domain)}
    for name, domain in axiom.variables.items():
        as_size = name in sizes and draw.random() < 0.95
        at[name] = grammar.write("s", 0) if as_size else value_in(domain, grammar, material)
    at.update(settled)
    for name, domain in axiom.variables.items():
        _adopt_parameters(domain, grammar.scope.get(at[name], ""), at)
    free = set(at).difference(settled)
    for premise in axiom.given:
        for name, bound, text in definitions(expanded(premise, ABBREVIATIONS)):
            if name in free and draw.random() < 0.9:
                free -= {name, *syntax.free_names(syntax.read(text))}
                with suppress(*REFUSALS, ValueError):
                    at[name] = " -> ".join([*bound, _solution(filled(text, at), bound, context)])
    return at | {name: context.fresh(name) for name in axiom.exists}


def _sizes(domain):
    kind, _, parts = split(domain)
    if kind in ("function", "random"):
        return _sizes(parts[0])
    return parts[: 1 if kind == "iid" else 2] if kind not in ("", "int", "end", "partial") else ()


def _adopt_parameters(wanted, own, at):
    """A variable that is given for `function(vector(d), smooth(L))` has its own d and L."""
    if wanted in at:
        at[wanted] = own
    elif "(" in wanted and own and split(wanted)[0] not in ("", "int"):
        kind, _, parts = split(wanted)
        own_kind, _, own_parts = split("vector(1)" if (kind, own) == ("vector", "real") else own)
        if kind == "function" == own_kind:
            classes = {split(part)[0]: part for part in own_parts[1:]}
            own_parts = [own_parts[0], *(classes.get(split(part)[0], "") for part in parts[1:])]
        for pair in zip(parts, own_parts, strict=False) if kind == own_kind else ():
            _adopt_parameters(*pair, at)


def _solution(text, bound, context):
    node = syntax.read(text)
    if syntax.head(node) == "FromAbove":
        return limit_from_above(context, *map(syntax.spelling, (node.args[0], *node.args[1].elts)))
    return text if bound else normal_form(context, text)


def any_axiom(grammar):
    """Most likely one that the scene's variables and forms can serve."""
    written = " ".join(template for templates in grammar.forms.values() for template in templates)
    weights = _weights(frozenset(grammar.scope.values()), tuple(b for b in syntax.BINDERS if b in written))
    return grammar.draw.choices(list(AXIOMS), weights)[0]


@lru_cache(maxsize=100)
def _weights(scope, binders):
    return [_weight(axiom, scope, binders) for axiom in AXIOMS.values()]


def _weight(axiom, scope, binders):
    weight = 1
    kinds = {split(domain)[0] for domain in axiom.variables.values()}
    if any(kind in DECLARED_ONLY and not any(split(own)[0] == kind for own in scope) for kind in kinds):
        return 0
    if kinds & {"random", *DECLARED_ONLY}:
        weight *= 10 if kinds & set(DECLARED_ONLY) or any(map(is_random, scope)) else 0.1
    if kinds & {"vector", "matrix", "symmetric", "psd"}:
        weight *= 2 if any(sort_of(domain) in "vm" for domain in scope) else 0.1
    return weight * (4 if any(f"{binder}(" in axiom.then for binder in binders) else 1)
