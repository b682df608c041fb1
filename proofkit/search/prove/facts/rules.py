"""Axioms, lemmas and premises in one form, each with the patterns that suggest a use of it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import combinations
from typing import NamedTuple

from proofkit.language.domains import Domain, Functions, Interval, Numbers, Partial
from proofkit.language.operators import OPERATORS, OPPOSITE, is_scalar
from proofkit.language.outcomes import opposite
from proofkit.language.tree import (
    Bind,
    Call,
    Expr,
    Var,
    children,
    conjuncts,
    filled,
    free_names,
    op_of,
    substitute,
    walk,
)
from proofkit.library import Entry, catalogue
from proofkit.model.advice import Trigger
from proofkit.model.document import several
from proofkit.search.prove import shapes
from proofkit.search.prove.facts import sides
from proofkit.search.prove.facts.forms import is_arithmetic
from proofkit.search.prove.facts.patterns import KINDS
from proofkit.trusted.algebra.terms import canonical

FALLBACK = 2  # the cost of a use that is made only when others have not been enough
OPAQUE = ("index", "apply", "grad")  # terms about which nothing is known but what premises say
MAGNITUDES = ("Abs", "norm", "fronorm")
# No arithmetic makes these out of other terms.
_RIGID = ("Sum", "Product", "Integral", "Sup", "Inf", "Prob", "Mean", "lmin", "lmax", "det", "proj", "grad")
_STATISTICS = ("Expect", "Prob", "Var")
_MAX_CUES = 24
_WORDS = {"Normal": "Expect", "Normal2": "Expect", "Sup": "Max", "Inf": "Min", "maxnorm": "norm"}


class Cue(NamedTuple):
    patterns: tuple[Expr, ...]
    cost: int = 0
    exact: bool = False  # its patterns fit too much, so the instance must bring in no new product either
    on_goal: bool = False  # its one pattern is a relation, for the goal itself


@dataclass(frozen=True, eq=False)
class Rule:
    """The names of its variables start with `?`, which no text can hold."""

    source: str | Bind  # the name of an axiom or a lemma, or a fact
    domains: Mapping[str, Domain]
    given: tuple[Expr, ...]
    then: Expr
    triggers: tuple[Trigger, ...] = ()
    exists: tuple[tuple[str, Domain], ...] = ()
    cited: bool = True  # so that it is worth trying wherever it may fit

    @cached_property
    def flexible(self) -> dict[str, bool]:
        """The functions that any formula fits, and whether it may be random."""
        return {name: domain.random for name, domain in self.domains.items() if isinstance(domain, Partial)}

    @cached_property
    def links(self) -> list[Expr]:
        then = children(self.then)[0] if op_of(self.then) == "surely" else self.then
        return [
            link for link in conjuncts(then) if isinstance(self.source, Bind) or not shapes.only_defines(link)
        ]

    @cached_property
    def conclusions(self) -> list[Expr]:
        """What a goal may be that it shows outright."""
        return [Bind("Exists", (name,), self.then, (domain,)) for name, domain in self.exists] or self.links

    @cached_property
    def rigid(self) -> dict[Expr, set[str]]:
        """For each conclusion, the operators that a goal must have if it is to be that."""
        return {link: {*map(op_of, walk(link))}.intersection(_RIGID) for link in self.conclusions}

    @cached_property
    def has_terms(self) -> bool:
        return any(map(self._all_terms, self.links))

    @cached_property
    def conditions(self) -> list[Expr]:
        """The comparisons among its premises and the ranges of its numbers."""
        ranges = (
            bound
            for name, domain in self.domains.items()
            if isinstance(domain, Interval)
            for bound in domain.bounds(Var(name))
        )
        return [
            link
            for premise in (*self.given, *ranges)
            for link in conjuncts(premise)
            if op_of(link) in OPPOSITE
        ]

    @cached_property
    def definite(self) -> list[Expr]:
        """What it asks of the eigenvalues of its matrices."""
        matrices = ((name, domain) for name, domain in self.domains.items() if domain.op in ("psd", "pd"))
        return [domain.membership(Var(name))[-1] for name, domain in matrices]

    @cached_property
    def sides(self) -> dict[Expr, int]:
        found: dict[Expr, int] = {}
        for link in self.links:
            for term, side in sides.terms_with_sides(link, sides.written_sign):
                found[term] = side if found.get(term, side) == side else sides.EITHER
        return found

    @cached_property
    def is_on_numbers(self) -> bool:
        return all(isinstance(term, Var) for term in shapes.written_unknowns(self.then))

    @property
    def has_eager_trigger(self) -> bool:
        return any(not trigger.fallback for trigger in self.triggers)

    @property
    def is_prompted_by_premise(self) -> bool:
        return any(op_of(pattern) == "All" for trigger in self.triggers for pattern in trigger.patterns)

    @cached_property
    def is_basic(self) -> bool:
        """Whether it is a premise, says what a class of functions is, or gives the value of a term."""
        return self.cited or self.is_about_class or all(op_of(link) == "==" for link in self.links)

    @cached_property
    def is_about_class(self) -> bool:
        return any(isinstance(domain, Functions) for domain in self.domains.values())

    @cached_property
    def descends(self) -> bool:
        """Whether it compares two terms of one form, given a comparison of their parts."""
        ops = [op_of(side) for side in children(self.then)]
        return bool(self.given) and op_of(self.then) in OPPOSITE and ops[0] == ops[1] != ""

    @cached_property
    def bounded(self) -> Expr | None:
        """The term whose magnitude it bounds, from those of its parts or by a constant of its class."""
        if op_of(self.then) != "<=" or op_of(size := children(self.then)[0]) not in MAGNITUDES:
            return None
        fixed = self.is_about_class and not self.given and isinstance(children(self.then)[1], Var)
        return children(size)[0] if fixed or any(map(bounds_a_part, self.given)) else None

    @cached_property
    def cues(self) -> list[Cue]:
        found = [Cue(trigger.patterns, FALLBACK * trigger.fallback) for trigger in self.triggers]
        if self.cited and not self.triggers:
            found += self._parts_as_cues()
        for link in self.links if self.cited or not (self.descends or self.exists or self.bounded) else ():
            if terms := self._all_terms(link):
                # One term alone is too slight a reason to try conditions.
                found += [Cue(terms, exact=any(map(is_scalar, terms)) and not self.cited)] * (
                    not self.descends and (len(terms) > 1 or not (self.given or self.triggers))
                )
            if (self.cited or (terms and not self.is_on_numbers)) and op_of(link) in OPPOSITE:
                found.append(Cue((link,), on_goal=True))
        return list({cue.patterns: cue for cue in reversed(found)}.values())[::-1]

    def _variables(self, *exprs: Expr) -> set[str]:
        return free_names(*exprs) & self.domains.keys()

    def _terms(self, expr: Expr, outermost: bool) -> Iterator[Expr]:
        if op_of(expr) not in ("", "All", "tuple") and self._variables(expr):
            anchor = not (is_arithmetic(expr) or OPERATORS[op_of(expr)].signature.relation)
            if anchor and free_names(expr).isdisjoint(dict(self.exists)):
                yield expr
            if isinstance(expr, Call) and not (
                anchor and (OPERATORS[expr.op].averages or (outermost and not is_scalar(expr)))
            ):
                for part in expr.args:
                    yield from self._terms(part, outermost)

    def _all_terms(self, link: Expr) -> tuple[Expr, ...]:
        """Every term of a relation, so that its instance brings in nothing new. The simplest come first."""
        terms = list(dict.fromkeys(self._terms(link, outermost=True)))
        inner = [term for term in terms if not is_scalar(term)]
        terms = inner if self._variables(*inner) >= self._variables(*terms) else terms
        fixed = self._variables(*(term for term in terms if not self._is_bare(term)))
        terms = [
            term for term in terms if not self._is_bare(term) or self._variables(children(term)[0]) <= fixed
        ]
        pending = sorted(terms, key=lambda term: (self._is_bare(term), shapes.size(term)))
        ordered: list[Expr] = []
        while pending:
            bound = self._variables(*ordered)
            ordered.append(next((term for term in pending if self._variables(term) <= bound), pending[0]))
            pending.remove(ordered[-1])
        return tuple(ordered)

    def _is_bare(self, term: Expr) -> bool:
        """Whether any term at all would fit this one."""
        return op_of(term) == "apply" and bool(free_names(children(term)[0]) & self.flexible.keys())

    def _parts_as_cues(self) -> list[Cue]:
        """Terms that fix the variables, alone or in pairs. Those inside others are a last resort."""
        relations = [*self.links, *(() if self.links else [self.then])]
        terms = list(dict.fromkeys(term for link in relations for term in self._terms(link, outermost=False)))
        outer = {term for link in relations for term in self._terms(link, outermost=True)}
        costs = {
            term: 0 if op_of(term) in OPAQUE or term in outer else 1
            for term in terms
            if not self._is_bare(term)
        }
        for link in relations:
            costs |= {
                side: FALLBACK for side in children(link) if is_arithmetic(side) and self._variables(side)
            }
        # A premise on the mean of a member says something of it in any other mean too.
        means = (node for link in relations for node in walk(link) if op_of(node) in _STATISTICS)
        for member in (node for mean in means for node in walk(mean) if op_of(node) == "index"):
            if self._variables(member) and free_names(member) <= free_names(self.then):
                costs.setdefault(member, 0 if shapes.only_defines(self.then) else 1)
        for premise in self.given:
            costs |= {term: 1 for term in self._terms(premise, outermost=False) if term not in costs}
        implied = free_names(*(domain for domain in self.domains.values() if not isinstance(domain, Numbers)))
        needed = self._variables(*costs) - implied
        cues: list[Cue] = []
        for count in (1, 2, 3):
            for group in combinations(list(costs)[:_MAX_CUES], count) if count < 3 or not cues else ():
                own = [self._variables(*group[:k], *group[k + 1 :]) for k in range(count)]
                if self._variables(*group) >= needed and not any(rest and rest >= needed for rest in own):
                    cues.append(Cue(group, max(map(costs.__getitem__, group))))
        return sorted(cues, key=lambda cue: cue.cost)[:_MAX_CUES]


def bounds_a_part(premise: Expr) -> bool:
    relation = premise.body if isinstance(premise, Bind) else premise
    if op_of(relation) != "<=":
        return False
    size, bound = children(relation)
    return op_of(size) in MAGNITUDES and (isinstance(bound, Var) or op_of(bound) == "apply")


def _marked(rule: Rule) -> Rule:
    """The same rule, with a `?` before the name of each variable."""
    marks = {name: Var(f"?{name}") for name in (*rule.domains, *dict(rule.exists))}

    def marked(expr: Expr) -> Expr:
        return canonical(substitute(expr, marks))

    return replace(
        rule,
        domains={f"?{name}": filled(domain, marks) for name, domain in rule.domains.items()},
        given=tuple(map(marked, rule.given)),
        then=marked(rule.then),
        triggers=tuple(Trigger(tuple(map(marked, t.patterns)), t.fallback) for t in rule.triggers),
        exists=tuple((f"?{name}", filled(domain, marks)) for name, domain in rule.exists),
    )


def what_rules_out(alternative: Expr) -> Expr | None:
    """The hypothesis that an alternative stands for. One may write "if all p" as "some is not p, or"."""
    if op_of(alternative) == "not":
        return children(alternative)[0]
    if isinstance(alternative, Bind) and alternative.op == "Exists" and op_of(alternative.body) in OPPOSITE:
        return Bind("All", alternative.names, opposite(alternative.body), alternative.args)
    return None


@lru_cache(maxsize=4096)
def of_premise(fact: Bind, triggers: tuple[Trigger, ...] = ()) -> Rule:
    """Its variables keep their names, unless one would then be taken for another."""
    domains: dict[str, Domain] = {}
    body: Expr = fact
    while isinstance(body, Bind) and body.op == "All" and isinstance(domain := body.args[0], Domain):
        (name,) = body.names
        own = name if name not in {*domains, *free_names(fact)} else f"{name}'{len(domains)}"
        domains[own], body = domain, substitute(body.body, {name: Var(own)})
    given: tuple[Expr, ...] = ()
    implication = children(body)[0] if op_of(body) == "surely" else body
    if op_of(implication) == "or" and all(map(what_rules_out, children(implication)[:-1])):
        *denied, body = children(implication)
        given = tuple(filter(None, map(what_rules_out, denied)))
    return _marked(Rule(fact, domains, given, body, triggers))


@cache
def of_entry(entry: Entry, cited: bool = False) -> Rule:
    variables, given, exists, then = entry.statement
    return _marked(Rule(entry.name, dict(variables), given, then, entry.triggers, exists, cited))


@cache
def _vocabulary() -> list[tuple[Entry, set[frozenset[str]]]]:
    """The operators that each trigger and each conclusion mentions, found without parsing them."""

    def words(texts: Sequence[str]) -> frozenset[str]:
        return frozenset(re.findall(r"(\w+)\(", " ".join(several(texts)))).intersection(OPERATORS) - {
            "All",
            "E",
        }

    return [
        (
            entry,
            {
                words(texts)
                for texts in (*entry.node.triggers, *entry.node.fallback, *entry.then.split(" and "))
            },
        )
        for entry in catalogue().values()
        if not entry.is_step
    ]


def of_library(ops: set[str], lemmas: Mapping[str, object], classes: bool = True) -> list[Rule]:
    """The axioms, and those of the lemmas, that may fit where these operators occur.

    Without `classes`, those about classes of functions are not even parsed.
    """
    ops = ops | {op for op, kinds in KINDS.items() if not ops.isdisjoint(kinds)}
    ops |= {OPERATORS[op].word for op in ops & OPERATORS.keys()} | {_WORDS[op] for op in ops & _WORDS.keys()}
    return [
        of_entry(entry)
        for entry, vocabularies in _vocabulary()
        if any(words <= ops for words in vocabularies) and (entry.is_axiom or entry.name in lemmas)
        if classes or not any(domain.startswith("function(") for domain in entry.variables.values())
    ]
