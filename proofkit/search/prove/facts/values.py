"""Values for the variables that a match leaves open: sizes, constants, and what premises fix."""

from __future__ import annotations

from contextlib import suppress
from itertools import islice
from typing import cast

from proofkit.language.domains import (
    REAL,
    Arrays,
    Copies,
    Distributed,
    Domain,
    Functions,
    Gaussian,
    Indexed,
    Integers,
    Interval,
    Knowledge,
    Laws,
    Maps,
    Named,
    Numbers,
    Partial,
    Random,
    Sequences,
    Sets,
    declared_domain,
)
from proofkit.language.elaboration import Scope
from proofkit.language.errors import InputError
from proofkit.language.operators import OPPOSITE
from proofkit.language.sorts import Array, Typed
from proofkit.language.tree import (
    INFINITE,
    ONE,
    Bind,
    Call,
    Expr,
    Var,
    call,
    children,
    conjuncts,
    free_names,
    num,
    op_of,
    walk,
)
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import equations
from proofkit.search.prove.facts import forms
from proofkit.search.prove.facts.patterns import Match, Matcher, Matches, oriented
from proofkit.search.prove.facts.rules import Rule
from proofkit.search.prove.facts.scene import Scene
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.members import fitting
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.errors import Rejected
from proofkit.trusted.instances import instance_of

_MAX_CHOICES = 4
_MAX_RANKED = 40
_COMPLETION_COST = 100


class Completion:
    def __init__(self, scene: Scene, rule: Rule, trusting: bool = False) -> None:
        self.scene, self.context, self.rule = scene, scene.context, rule
        self.trusting = trusting  # the values are the author's, and it is for the checker to find fault
        self.matcher = Matcher(scene.script, scene.forms, rule.flexible, self._may_be)

    def of(self, found: Match) -> list[Match]:
        key, known = (self.rule, self.trusting, frozenset(found.items())), self.scene.memory.completions
        if key not in known:
            self.scene.script.spend(_COMPLETION_COST)
            known[key] = list(islice(self._completed(found, frozenset()), _MAX_CHOICES))
        return known[key]

    def fits(self, found: Match) -> bool:
        """Whether these values could lie in their domains, whatever the others are."""
        return all(any(True for _ in self._fitting(found[x], self.rule.domains[x], found)) for x in found)

    def _may_be(self, name: str, value: Expr) -> bool:
        """A quick test of whether a value could lie in a variable's domain."""
        domain = self.rule.domains.get(name)
        if not isinstance(domain, Numbers | Arrays) or self.trusting:
            return True
        sort = self.scene.forms.sort(value)
        if not isinstance(sort, Array) or self.context.is_random(value):
            return False
        if isinstance(domain, Numbers) or domain.column:
            return sort.columns == ONE and (sort.rows == ONE or isinstance(domain, Arrays))
        return not domain.symmetric or (
            ONE not in (sort.rows, sort.columns) and self._may_be_symmetric(value, domain)
        )

    def _completed(self, found: Match, fitted: frozenset[str]) -> Matches:
        domains = self.rule.domains
        if (
            name := next((x for x in reversed(list(domains)) if x in found.keys() - fitted), None)
        ) is not None:
            for more in islice(self._fitting(found[name], domains[name], found), 1):
                yield from self._completed(more, fitted | {name})
        elif found.keys() >= domains.keys():
            yield found
        else:
            for more in self._by_premise(found):
                yield from self._completed(more, fitted)

    def _by_premise(self, found: Match) -> list[Match]:
        """The ways to meet the first premise that can give values to more variables."""
        for link in (link for premise in self.rule.given for link in _links(premise)):
            ways = self._meeting(link, found) if self.matcher.unbound(link, found) else iter(())
            # The formulas in such a premise could absorb anything, so the plainest are meant.
            if op_of(link) not in (*OPPOSITE, "All"):
                ways = iter(
                    sorted(islice(ways, _MAX_RANKED), key=lambda way: sum(map(shapes.size, way.values())))
                )
            if distinct := {
                frozenset(way.items()): way for way in islice(ways, _MAX_CHOICES) if way != found
            }:
                return list(distinct.values())
        return []

    def _fitting(self, value: Expr, domain: Domain, found: Match) -> Matches:
        """What the value's lying in the domain says of the other variables. Nothing, if it cannot."""
        own = declared(self.context, value)
        if isinstance(domain, Sets | Knowledge):
            yield from [found] * (isinstance(domain, Knowledge) or isinstance(value, Domain))
        elif isinstance(domain, Named):
            yield from self._member(value, domain, found)
        elif isinstance(domain, Laws | Sequences | Maps) and own is None:
            yield found
        elif value in INFINITE:
            yield from [found] * (value in domain.args and not isinstance(domain, Numbers))
        elif isinstance(domain, Functions):
            yield from self._function(own, domain, found) if isinstance(own, Functions) else ()
        elif isinstance(domain, Copies) and isinstance(own, Copies | Gaussian):
            for more in self.matcher.match(domain.args[0], own.args[0], found):
                if isinstance(domain.args[1], Named):
                    yield from self.matcher.match(domain.args[1], own.args[-1], more)
                else:
                    first = call("index", value, num(1))
                    fit = self._shaped if isinstance(domain.values, Arrays) else self._between
                    yield from fit(first, domain.values, more)
        elif type(domain) is Random and isinstance(last := domain.args[0], Named):
            laws = self.rule.domains.get(last.term.name) if isinstance(last.term, Var) else None
            of_law = isinstance(last, Distributed) or isinstance(laws, Laws) or not isinstance(last.term, Var)
            if not of_law:
                yield from self._member(value, last, found)
            elif isinstance(own, Random) and own.law is not None:
                for more in self.matcher.match(last, own.args[-1], found):
                    yield from self.matcher.match(laws.args[0], own.values, more) if laws else [more]
        elif type(domain) is Random:
            for more in self._shaped(value, domain, found):
                yield from self._between(value, domain.outcomes, more)
        elif isinstance(domain, Numbers | Arrays | Partial) or domain.op in ("end", "value"):
            form = self.scene.forms.normal(value) if domain.whole else None
            fraction = isinstance(form, Poly) and not self.context.is_integer(form)
            if not fraction and (domain.random or not self.context.is_random(value)):
                yield from self._shaped(value, domain, found)
        elif self.trusting and not self.matcher.unbound(domain, found):
            yield found
        elif isinstance(domain, Sequences) and isinstance(own, Copies):
            members = Sequences("seq", (ONE, own.args[0], Random("random", (own.values,))))
            yield from self.matcher.match(domain, members, found)
        elif (
            isinstance(domain, Sequences)
            and isinstance(own, Sequences)
            and _is_wider(domain.values, own.values)
        ):
            yield from self.matcher.all(domain.args[:2], own.args[:2], found)
        elif own is not None and own.op == domain.op:
            yield from self.matcher.match(domain, own, found)

    def _member(self, value: Expr, domain: Named, found: Match) -> Matches:
        """A set that is still open is the one in which the value is declared."""
        own = declared_domain(value, self.context.domains)
        if not self.matcher.unbound(domain, found):
            with suppress(InputError, Rejected):
                wanted = cast(Domain, instance_of(domain, found))
                # An axiom's domains are as written, and do not say what kind of set they name.
                wanted = self.context.scope.domain(wanted) if type(wanted) is Named else wanted
                fitting(self.context, value, wanted)
                yield found
        elif own is not None:
            yield from self.matcher.match(domain, own, found)

    def _function(self, own: Functions, wanted: Functions, found: Match) -> Matches:
        classes = {part.op: part for part in own.classes}
        if all(part.op in classes for part in wanted.classes):
            parts = (own.argument, *(classes[part.op] for part in wanted.classes))
            yield from self.matcher.all(wanted.args, parts, found)

    def _shaped(self, value: Expr, domain: Domain, found: Match) -> Matches:
        if isinstance(domain, Partial) and any(isinstance(part, Named) for part in walk(domain)):
            yield from [found] * (op_of(value) == "lambda")
            return
        scope, wanted = self.context.scope, domain.sort
        if isinstance(domain, Partial) != (op_of(value) == "lambda"):
            return
        if isinstance(domain, Partial) and isinstance(value, Bind):
            arguments = {
                x: Typed(Var(x), sort) for x, sort in zip(value.names, domain.sort.arguments, strict=False)
            }
            scope, value, wanted = Scope({**scope.variables, **arguments}), value.body, domain.sort.result
        with suppress(InputError, KeyError):
            sort = self.scene.forms.sort(value) if scope is self.context.scope else scope.term(value).sort
            if not isinstance(wanted, Array):
                yield found
            elif isinstance(sort, Array):
                yield from self.matcher.all((wanted.rows, wanted.columns), (sort.rows, sort.columns), found)

    def _may_be_symmetric(self, value: Expr, domain: Arrays) -> bool:
        if isinstance(value, Var) and domain.op != "symmetric":
            own, stated = self.context.domains[value.name], self.scene.script.stated()
            if own.op not in (domain.op, "pd") and not any(
                value.name in free_names(fact) for fact in stated if fact not in own.membership(value)
            ):
                return False
        if self.scene.forms.normal(value) is None or self.scene.forms.is_symmetric(value):
            return True
        return bool(shapes.terms_of(equations.between_arrays(self.context), "transpose"))

    def _between(self, value: Expr, domain: Domain, found: Match) -> Matches:
        """The ends of an interval, from the range of a random value."""
        if isinstance(domain, Integers) and isinstance(own := declared(self.context, value), Random):
            found = next(self.matcher.match(domain, own.values, found), found)
        if not (isinstance(domain, Interval) and self.matcher.unbound(domain, found)):
            yield found
            return
        for end, side in zip(domain.args, (-1, 1), strict=True):
            if self.matcher.unbound(end, found):
                bound = self._bound(value, side)
                found = next(self.matcher.match(end, bound, found), found) if bound is not None else found
        yield found

    def _meeting(self, premise: Expr, found: Match) -> Matches:
        """Values at which a premise is a fact, or holds by the range of one of its sides."""
        derived = self.scene.script.generations
        alike = (f for f in self.context.facts if shapes.only_defines(f) == shapes.only_defines(premise))
        stated = (fact for fact in alike if fact not in derived or shapes.only_defines(fact))
        # Any comparison fits `u <= v` once it is solved for v, so those that speak of u come first.
        own = set(shapes.written_unknowns(instance_of(premise, found)))
        links = (link for fact in stated for link in _links(fact))
        for link in sorted(links, key=lambda link: own.isdisjoint(shapes.written_unknowns(link))):
            yield from self.matcher.fact(premise, link, found)
        if isinstance(premise, Bind):
            for link in _links(premise.body):
                yield from self._by_range(link, found)
        else:
            yield from self._by_range(premise, found)

    def _by_range(self, premise: Expr, found: Match) -> Matches:
        if op_of(premise) in ("<=", ">=", "=="):
            _, *ends = oriented(premise)
            for side, (variable, other) in ((-1, ends), (1, ends[::-1])):
                wanted = isinstance(variable, Var) and self.matcher.unbound(variable, found)
                if wanted and not self.matcher.unbound(other, found):
                    bound = self._bound(instance_of(other, found), side)
                    yield from () if bound is None else self.matcher.match(variable, bound, found)

    def _bound(self, value: Expr, side: int) -> Expr | None:
        """A bound that is not random, from above if `side` is 1."""
        parts: list[Expr] = []
        for moving, weight in shapes.grouped(
            self.scene.forms.formal(value), lambda a: self.context.is_random(a.expr)
        ).items():
            sign = self.scene.sign(weight.expr)
            if moving and (not sign or len(moving) > 1 or moving[0][1] != 1):
                return None
            if (end := self._end(moving[0][0].expr, side * sign) if moving else num(1)) is None:
                return None
            parts.append(call("mul", weight.expr, end))
        bound = self.scene.forms.formal(forms.total(parts)).expr
        return bound if self.scene.script.in_scope(bound) else None

    def _end(self, term: Expr, side: int) -> Expr | None:
        for fact in self.context.facts:
            for link in _links(fact) if op_of(fact) == "surely" else ():
                if (
                    op_of(link) in OPPOSITE
                    and (found := oriented(link))[0] in ("<", "<=")
                    and found[1:][side < 0] == term
                    and not self.context.is_random(end := found[1:][side > 0])
                ):
                    return end
        if op_of(term) == "step":
            return num(side > 0)
        if op_of(term) == "apply" and isinstance(own := declared(self.context, term), Numbers):
            return end if (end := own.span.args[side > 0]) not in INFINITE else None
        owner = children(term)[0] if op_of(term) == "index" else term
        domain = self.context.domains.get(owner.name) if isinstance(owner, Var) else None
        domain = domain.values if isinstance(domain, Sequences) else domain
        values = (
            domain.values
            if isinstance(domain, Copies)
            else domain.outcomes
            if isinstance(domain, Random)
            else None
        )
        return (
            end
            if isinstance(values, Numbers) and (end := values.span.args[side > 0]) not in INFINITE
            else None
        )


def declared(context: Context, value: Expr) -> Domain | None:
    """The domain of a variable or of a part of one, with its law if it is random."""
    match value:
        case Var(name):
            return context.domains.get(name)
        case Call("index" | "apply", (owner, *_)):
            if isinstance(own := declared(context, owner), Copies):
                return Random("random", own.args[1:])
            return own.values if isinstance(own, Indexed) else None
    return None


def _is_wider(domain: Domain, own: Domain) -> bool:
    """Whether it is that of all numbers, or of all random ones, and the other holds some of those."""
    if type(domain) is Random and type(own) is Random:
        return _is_wider(domain.values, own.values)
    return domain == REAL and isinstance(own, Numbers)


def _links(relation: Expr) -> tuple[Expr, ...]:
    return conjuncts(children(relation)[0] if op_of(relation) == "surely" else relation)
