"""Values at which to use an axiom or a general fact, drawn from the declared domains alone."""

import ast
import re
from collections import defaultdict
from contextlib import suppress
from functools import cache, lru_cache

from proofkit.trusted.axioms import AXIOMS
from tests.soundness.catalogue import statements
from tests.soundness.fuzzer.checker import REFUSALS, limit_from_above, normal_form
from tests.soundness.fuzzer.grammar import VALUES, sort_of
from tests.soundness.oracle import probability, syntax
from tests.soundness.oracle.kinds import KINDS, is_random, split
from tests.soundness.statements import definitions, filled, matched

STRUCTURES = ("seq", "iid", "gaussian", "function", "map", "set", "convex_set", "law", "filtration")
AS_CHECKED = {"defined": "e -> e == e"}
EVERYWHERE = frozenset(("All", "defined", "real", "int", "oo", "partial", "value", "end", "and", "or", "not"))


def renamed(text, names):
    return re.sub(r"(?<![\w.])\w+\b(?!\.\d)", lambda word: names.get(word[0], word[0]), text)


def _declared(domain, grammar):
    """Variables that may lie in this domain."""
    kind = split(domain)[0]
    same = [name for name, own in grammar.scope.items() if split(own)[0] == kind]
    return [*same, *same, *grammar.named(sort_of(domain))]


def _structure(domain, grammar, material):
    draw, (kind, _, parts) = grammar.draw, split(domain)
    if (declared := _declared(domain, grammar)) and draw.random() < 0.7:
        return draw.choice(declared)
    if kind in ("seq", "iid"):
        index = grammar.name("int")
        member = value_in(
            parts[-1] if kind == "seq" else "random(real)", grammar.binding({index: "int"}), material
        )
        return f"Family({member}, ({index}, {parts[0] if kind == 'seq' else 1}, {parts[-2]}))"
    if kind in ("map", "function"):
        *arguments, result = parts if kind == "map" else (parts[0], "real")
        bound = _bound(arguments, grammar)
        clauses = ", ".join(f"({name}, '{argument}')" for name, argument in bound.items())
        return f"Map({value_in(result, grammar.binding(bound), [])}, {clauses})"
    if kind == "set":
        return grammar.domain()
    return grammar.write("law", 1) if kind == "law" else draw.choice(declared or [*grammar.scope, "0"])


def _bound(domains, grammar):
    variables = {}
    for domain in domains:
        variables[grammar.declaring(variables).name(domain)] = domain
    return variables


def value_in(domain, grammar, material):
    """`material` holds terms from recent facts."""
    draw, (kind, _, parts) = grammar.draw, split(domain)
    if kind in STRUCTURES:
        return _structure(domain, grammar, material)
    if sort_of(domain) not in VALUES and kind != "partial":
        return grammar.write(sort_of(domain), draw.choice([0, 0, 1]))
    if kind == "partial":
        return _function(
            parts, grammar if is_random(domain) or draw.random() < 0.1 else grammar.without_randomness()
        )
    if kind == "end" and draw.random() < 0.4:
        return draw.choice(parts)
    if material and kind != "int" and draw.random() < (0.5 if kind == "random" else 0.2):
        return draw.choice(material)
    if kind == "random":
        sort = "p" if "value" in domain or sort_of(domain) in ("n", "i") else sort_of(domain)
        return grammar.write(sort, draw.choice([0, 0, 1]))
    fixed = grammar if draw.random() < 0.05 else grammar.without_randomness()
    sort = "n" if kind in ("end", "value") else sort_of(domain)
    term = fixed.write(sort, draw.choice([0, 0, 0, 1]))
    if kind in ("symmetric", "psd", "pd") and draw.random() < 0.4:
        return f"({term}).T @ {term}"
    return term


def _function(parts, grammar):
    *arguments, result = parts
    # The domain does not say whether the function will be taken at whole numbers alone.
    variables = _bound(
        [grammar.draw.choice(["real", "int"]) if a in ("real", "value") else a for a in arguments], grammar
    )
    sort = grammar.any_sort() if "value" in result else sort_of(result)
    return " -> ".join(
        [*variables, grammar.binding(variables).write(sort, grammar.draw.choice([0, 1, 1, 1, 2]))]
    )


def _is_notable(node):
    return syntax.bound_names(node) or syntax.head(node) in (*probability.TERMS, "proj")


def _outline(node):
    return type(node), syntax.head(node), *map(type, getattr(node, "ops", ()))


@cache
def _patterns(of_premises):
    """Each axiom's premises; or its conclusion, and each notable term in that."""
    patterns = defaultdict(list)
    for name, axiom in statements().items():
        whole = syntax.read(filled(axiom.then, AS_CHECKED))
        binders = (node for node in ast.walk(whole) if _is_notable(node) and node is not whole)
        premises = (syntax.read(filled(premise, AS_CHECKED)) for premise in axiom.given)
        for node in premises if of_premises else (whole, *binders):
            patterns[_outline(node)].append((name, node))
    return patterns


def axioms_about(text, as_premise=False):
    """Those that conclude or need this relation, or speak of this term, each with the values that say so.

    One comes the more often the less it leaves to chance.
    """
    node = syntax.read(text)
    found = (
        (name, matched(pattern, node, statements()[name].variables))
        for name, pattern in _patterns(as_premise)[_outline(node)]
    )
    found = [(name, at) for name, at in found if at is not None]
    return found + [pair for pair in found if pair[1].keys() == statements()[pair[0]].variables.keys()] * 4


def for_axiom(axiom, grammar, material, context, settled=()):
    at, draw, domains = dict(settled), grammar.draw, axiom.variables
    for name, domain in reversed(domains.items()):
        declared = _declared(domain, grammar) if split(domain)[0] in STRUCTURES else ()
        if name not in at and declared and draw.random() < 0.7:
            at[name] = draw.choice(declared)
        _adopt_parameters(domain, grammar.scope.get(at.get(name), ""), at, domains)
    sizes = {name for domain in domains.values() for name in _sizes(domain)}
    for name, domain in domains.items():
        if name not in at:
            as_size = name in sizes and draw.random() < 0.95
            at[name] = grammar.write("s", 0) if as_size else value_in(renamed(domain, at), grammar, material)
            _adopt_parameters(domain, grammar.scope.get(at[name], ""), at, domains)
    free = set(at).difference(settled)
    for premise in axiom.given:
        for name, bound, text in definitions(premise):
            if name in free and draw.random() < 0.9:
                free -= {name, *syntax.free_names(syntax.read(text))}
                with suppress(*REFUSALS, ValueError):
                    at[name] = " -> ".join([*bound, _solution(filled(text, at), bound, context)])
    return at | {name: context.fresh(name) for name in axiom.exists}


def _sizes(domain):
    kind, _, parts = split(domain)
    letters = KINDS[kind][0] if kind in KINDS and kind != "end" else ""
    pairs = zip(letters, parts, strict=False)
    return [size for letter, part in pairs for size in ([part] if letter == "n" else _sizes(part))]


def _adopt_parameters(wanted, own, at, variables):
    """A variable that is given for `function(vector(d), smooth(L))` has its own d and L."""
    if wanted in variables and own:
        at[wanted] = own
    elif own and split(wanted)[1]:
        kind, _, parts = split(wanted)
        own_kind, _, own_parts = split("vector(1)" if (kind, own) == ("vector", "real") else own)
        if own in ("real", "int") and kind != "vector":
            return
        if kind == "function" == own_kind:
            classes = {split(part)[0]: part for part in own_parts[1:]}
            own_parts = [own_parts[0], *(classes.get(split(part)[0], "") for part in parts[1:])]
        for pair in zip(parts, own_parts, strict=False) if kind == own_kind else ():
            _adopt_parameters(*pair, at, variables)


def _solution(text, bound, context):
    node = syntax.read(text)
    if syntax.head(node) == "FromAbove":
        return limit_from_above(context, *map(syntax.spelling, (node.args[0], *node.args[1].elts)))
    return text if bound else normal_form(context, text)


def any_axiom(grammar):
    """Most likely an axiom or a lemma that the scene's variables and forms can serve."""
    templates = (template for templates in grammar.forms.values() for template in templates)
    words = frozenset(re.findall(r"\w+", " ".join([*templates, *grammar.scope.values()])))
    return grammar.draw.choices(list(statements()), _weights(words & _vocabulary()))[0]


@cache
def words_of(name):
    """The forms and the kinds of domain that a statement is about."""
    statement = statements()[name]
    text = " ".join([*statement.variables.values(), *statement.given, statement.then])
    return frozenset(re.findall(r"[A-Za-z_]{2,}", text)) - EVERYWHERE - statement.variables.keys()


@cache
def _vocabulary():
    return frozenset().union(*map(words_of, statements()))


@lru_cache(maxsize=100)
def _weights(words):
    return [
        (3 if name in AXIOMS else 1) * 0.3 ** len(words_of(name) - words) * 2 ** len(words_of(name) & words)
        for name in statements()
    ]
