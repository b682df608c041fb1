"""What is known at one place in a proof: variables with their domains, and facts about them."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import cast

from flint import fmpq

from proofkit.language import Claim, to_text, tree
from proofkit.language.domains import Domain, Numbers, Outcomes, declared_domain
from proofkit.language.elaboration import Scope, SortCondition
from proofkit.language.errors import InputError, Unhandled
from proofkit.language.operators import OPERATORS, OPPOSITE, names_outside_laws
from proofkit.language.outcomes import OUTCOME, as_random, negation
from proofkit.language.sorts import Typed, holds_values
from proofkit.language.tree import Call, Expr, Num, Var, call, defined, minus
from proofkit.trusted.algebra import signs
from proofkit.trusted.algebra.declarations import declared_facts
from proofkit.trusted.algebra.needs import Needs
from proofkit.trusted.algebra.polynomial import Atom, Poly
from proofkit.trusted.algebra.signs import NONZERO, NULL, OF_RELATION, Signs
from proofkit.trusted.algebra.terms import (
    at_typical_outcome,
    canonical,
    conditioned,
    has_mean,
    is_weak,
    speaks_of_outcomes,
    unordered,
)
from proofkit.trusted.algebra.understood import require_understood
from proofkit.trusted.algebra.words import Array, Value
from proofkit.trusted.errors import Rejected

_ON_DEPENDENCE = ("known", "independent", "independent_members")


class Context:
    """Never changed once it is handed out, apart from its caches. Every fact is about laws, defined and true.

    The normal form and the reading of signs ask questions of a context, so a subclass supplies them.
    """

    def __init__(self) -> None:
        self.domains: dict[str, Domain] = {}
        self.facts: dict[Expr, Poly | None] = {}  # with the gap between the sides of a scalar comparison
        self.scope = Scope()
        self.random: tuple[str, ...] = ()
        self.bounds: dict[Poly, tuple[tuple[fmpq, Signs], ...]] = {}  # the signs of `key + offset`
        self.values: dict[Expr, Expr] = {}  # terms to be read as other, equal terms
        self.by_entries = False
        self.lemmas: Mapping[str, Claim] = {}  # elaborated, and proved with no other context
        self._denies_a_fact = False
        # Each comparison's gap and its signs, with what was known before it.
        self._comparisons: tuple[tuple[Context, Poly, Signs], ...] = ()
        self.constants: tuple[str, ...] = ()  # of the premises that are orders of growth
        self.is_first = False  # nothing has been assumed or chosen since the start of the proof
        self._unsettled: tuple[Expr, ...] = ()
        self._taken: tuple[
            tuple[dict[str, str], frozenset[str]], ...
        ] = ()  # outcomes, and the names before each
        self._forms: dict[Expr, tuple[Value, tuple[Expr, ...]]] = {}
        self._signs: dict[Poly, Signs] = {}
        # Cached answers that more facts might sharpen.
        self._open_forms: dict[Expr, tuple[Value, tuple[Expr, ...]]] = {}
        self._open_signs: dict[Poly, Signs] = {}
        # One object for all equal plain polynomials of a proof, so that each is factored and split once.
        self._plain: dict[Poly, Poly] = {}
        self._questions: list[Expr] = []
        self._arriving = False
        self._outcome: tuple[Context, dict[str, str]] | None = None
        self._inner: dict[object, Context] = {}  # those that were made from it, as many sums have one range

    def normal_form(self, expr: Expr) -> Value:
        raise NotImplementedError

    def is_evident_whole(self, relation: Expr) -> bool:
        """Whether a relation that is no comparison evidently holds."""
        raise NotImplementedError

    def read_signs(self, poly: Poly) -> Signs:
        raise NotImplementedError

    def signs_of(self, expr: Expr, allowed: Signs = frozenset()) -> Signs:
        """The signs of a number. Its written shape is consulted unless they are already `allowed`."""
        raise NotImplementedError

    @property
    def contradictory(self) -> bool:
        """Whether a fact evidently clashes with those before it. Most contexts are never asked."""
        clashes = (not before.signs(gap) & found for before, gap, found in reversed(self._comparisons))
        with suppress(Rejected):
            return self._denies_a_fact or any(clashes)
        return False

    def typed(self, expr: Expr) -> Typed:
        try:
            require_understood((typed := self.scope.term(expr)).expr)
            return typed
        except InputError as error:
            raise Rejected(str(error)) from None

    def statement(self, relation: Expr) -> Expr:
        """A relation, as the statement about laws that a goal or a fact is."""
        try:
            return canonical(require_understood(self.scope.statement(relation)))
        except InputError as error:
            raise Rejected(str(error)) from None

    def is_random(self, expr: Expr) -> bool:
        return bool(self.random) and not names_outside_laws(expr).isdisjoint(self.random)

    def _extended(self) -> Context:
        new = copy.copy(self)
        new.is_first = False
        new.facts, new.bounds = dict(self.facts), dict(self.bounds)
        new._forms, new._signs = dict(self._forms), dict(self._signs)
        new._open_forms, new._open_signs, new._questions, new._outcome = {}, {}, [], None
        new._inner = {}
        return new

    def _forget(self) -> None:
        self._open_forms, self._open_signs, self._outcome, self._inner = {}, {}, None, {}

    def fresh(self, stem: str, *avoid: Expr) -> str:
        return tree.fresh_name(stem, (*self.domains, *tree.free_names(*avoid)))

    def declare(self, name: str, domain: Domain) -> Context:
        if (key := (name, domain, self._arriving)) not in self._inner:
            self._inner[key] = self._declaring(name, domain)
        return self._inner[key]

    def _declaring(self, name: str, domain: Domain) -> Context:
        if name in self.domains:
            raise Rejected(f"the name {name} is already in use")
        if self.is_random(domain):
            raise Rejected(f"the domain of {name} is random")
        new = self._extended()
        new.scope = self.scope.declare(name, domain)
        domain = cast(Domain, require_understood(new.scope.domains[name]))
        new.domains = {**self.domains, name: domain}
        new.random += (name,) * domain.random
        for fact in declared_facts(domain, Var(name)):
            new._record(new.statement(fact))
        return new

    def assume(self, *facts: Expr) -> Context:
        return self._with(facts)._refreshed(self._unsettled)

    def supposing(self, *facts: Expr) -> Context:
        """Like `assume`, but the earlier facts are not read again."""
        if (key := (facts, self._arriving)) not in self._inner:
            self._inner[key] = self._with(facts)
        return self._inner[key]

    def _with(self, facts: tuple[Expr, ...]) -> Context:
        new = self._extended()
        for fact in facts:
            new._record(self.statement(fact))
        return new

    def knowing(self, lemmas: Mapping[str, Claim]) -> Context:
        new = self._extended()
        new.lemmas, new.is_first = lemmas, self.is_first
        return new

    def rewriting(self, values: dict[Expr, Expr], by_entries: bool) -> Context:
        new = self._extended()
        new.values, new.by_entries, new._forms, new._signs = values, by_entries, {}, {}
        changed = [tree.free_names(term) for term in values if values[term] != self.values.get(term)]

        def may_change(fact: Expr, gap: Poly | None) -> bool:
            if tree.op_of(fact) in _ON_DEPENDENCE:
                return False
            names = tree.free_names(fact, *(atom.expr for atom in gap.atoms)) if gap else None
            return names is None or by_entries != self.by_entries or any(own <= names for own in changed)

        return new._refreshed(tuple(fact for fact, gap in self.facts.items() if may_change(fact, gap)))

    def _refreshed(self, facts: tuple[Expr, ...]) -> Context:
        self._unsettled = tuple(fact for fact in self._unsettled if fact not in facts)
        for fact in facts:
            self._digest(fact)
        return self

    def _record(self, fact: Expr) -> None:
        if fact in self.facts:
            return
        if not tree.free_names(fact) <= self.domains.keys():
            raise Rejected(f"{to_text(fact)} speaks of a variable that is not in reach")
        self.facts[fact] = None
        self._forget()
        self._digest(fact)
        # A proof has finitely many facts, so an outcome can be taken to be typical for the later ones too,
        # unless they speak of something that was chosen after it.
        for names, earlier in self._taken:
            if names and tree.free_names(fact) <= earlier:
                self._arrive(fact, names)

    def _arrive(self, fact: Expr, outcomes: dict[str, str]) -> None:
        """A mean in this fact is read at a further outcome, to which the same fact must not be carried."""
        if not speaks_of_outcomes(fact):
            return
        before, self._arriving = self._arriving, True
        try:
            self._record(canonical(at_typical_outcome(fact, outcomes)))
        finally:
            self._arriving, self._outcome = before, None

    def _digest(self, fact: Expr) -> None:
        match fact:
            case Call("and", parts):
                for part in parts:
                    self._record(part)
            case Call("not", (denied,)):
                self._digest_denial(fact, denied)
            case Call("==", (Call("Prob", (event,)), Num(1))):
                self._record(canonical(self.typed(call("surely", event)).expr))
            case Call(op, (left, right)) if op in OPPOSITE:
                self._digest_comparison(fact, minus(left, right), OF_RELATION[op])
            case Call(op) if op in _ON_DEPENDENCE:  # it may simplify any mean
                self._forms = {}
                self._refreshed(
                    tuple(f for f, poly in self.facts.items() if poly is not None and has_mean(f))
                )
            case Call("surely", (event,)):
                for part in tree.conjuncts(event):
                    if not self.is_random(part):
                        self._record(self.statement(part))
                for body in conditioned(event):
                    self._record(canonical(defined(call("Expect", body))))

    def _digest_denial(self, fact: Expr, denied: Expr) -> None:
        """The fact is weak: it only says that `denied` is false or undefined."""
        self._unsettled += (fact,)
        self._denies_a_fact |= denied in self.facts and not is_weak(denied)
        if isinstance(denied, Call) and denied.op in ("and", "or"):
            self._record(negation(denied))
        elif isinstance(denied, Call) and denied.op == "not":
            if (inner := negation(denied.args[0])) != denied:
                self._record(call("not", inner))
        elif (
            isinstance(denied, Call) and denied.op in OPPOSITE and self.scalar_if_defined(minus(*denied.args))
        ):
            self._record(negation(denied))

    def _digest_comparison(self, fact: Expr, gap: Expr, found: Signs) -> None:
        try:
            poly = self.normal(gap)
        except Rejected as failure:
            if isinstance(failure, Needs) and failure.necessary and failure.condition not in self.facts:
                self._record(failure.condition)
                self._digest_comparison(fact, gap, found)
            else:
                self._unsettled += (fact,) * isinstance(failure, Needs)
            return
        if not isinstance(poly, Poly) or fact == defined(tree.children(fact)[0]):
            return
        poly = self._shared(poly)
        self._unsettled += (fact,) * bool(self.questions(gap))
        self._comparisons += ((self._extended(), poly, found),)
        if self.facts[fact] == poly:
            return
        self.facts[fact] = poly
        for atom in poly.atoms:  # it has a value, which its own spelling may not show
            ops = [*map(tree.op_of, tree.walk(atom.expr))] if tree.op_of(atom.expr) == "Sum" else []
            if ops and (has_mean(atom.expr) or "If" in ops):
                self._record(canonical(defined(atom.expr)))
        learned = [(poly, found)]
        if 0 not in found and poly.terms:
            learned += [(factor, NONZERO) for factor, _ in poly.factors[1]]
        shared = set.intersection(*map(set, poly.terms)) if len(poly.terms) > 1 else set()
        if shared and self.signs(Poly.product(shared)) <= signs.POSITIVE:
            learned.append(
                (Poly({tuple(p for p in m if p not in shared): c for m, c in poly.terms.items()}), found)
            )
        for part, part_signs in learned:
            if part.constant is None:
                core, offset, scale = signs.split_offset(part)
                self.bounds[core] = (*self.bounds.get(core, ()), (offset, signs.times(scale, part_signs)))
        self._forget()

    def outcome(self) -> tuple[Context, dict[str, str]]:
        """This context at one typical outcome, and the fresh name of each random variable's value there."""
        if self._outcome is None:
            inner = self
            names: dict[str, str] = {}
            for name in self.random:
                if holds_values(self.domains[name].sort):
                    names[name] = inner.fresh(name)
                    inner = inner.declare(names[name], self.domains[name].outcomes)
            if self.random:
                names[OUTCOME] = inner.fresh("outcome")
                inner = inner.declare(names[OUTCOME], Outcomes("outcomes"))
            inner = inner._extended()
            inner._taken += ((names, frozenset(self.domains)),)
            for fact in self.facts if names and not self._arriving else ():
                inner._arrive(fact, names)
            if not self._arriving:  # a mean in one of these facts takes a further outcome, and must end there
                inner._arriving = True
                inner._refreshed(tuple(f for f in inner._unsettled if tree.free_names(f) & {*names.values()}))
                inner._arriving, inner._outcome = False, None
            self._outcome = inner, names
        return self._outcome

    @contextmanager
    def at_an_outcome(self) -> Iterator[tuple[Context, dict[str, str]]]:
        """What is needed at a typical outcome is needed almost surely."""
        inner, names = self.outcome()
        try:
            yield inner, names
        except Needs as need:
            try:
                condition = self.statement(as_random(need.condition, names))
            except Unhandled as reason:
                raise Rejected(str(reason)) from None
            raise Needs(condition, need.necessary) from None

    def outcome_named(self, name: str) -> tuple[dict[str, str], frozenset[str]]:
        """The names of the values at one of the outcomes taken, and the names from before it."""
        return next(taken for taken in self._taken if taken[0].get(OUTCOME) == name)

    def signs(self, poly: Poly) -> Signs:
        found = self._signs.get(poly) or self._open_signs.get(poly)
        if found is None:
            self._open_signs[poly] = signs.ANY  # ends a circle of questions
            found = self.read_signs(self._shared(poly))
            (self._signs if len(found) == 1 else self._open_signs)[poly] = found
        return found

    def _shared(self, poly: Poly) -> Poly:
        return self._plain.setdefault(poly, poly) if poly.is_plain else poly

    def states(self, relation: Expr) -> bool:
        """Whether a relation is a fact, but for the order of its terms, factors and sides."""
        names = tree.free_names(relation)
        alike = (fact for fact in self.facts if tree.free_names(fact) == names)
        if is_weak(relation) or not any(unordered(fact) == unordered(relation) for fact in alike):
            return False
        if relation not in self.facts:  # of two arrays in a product, it is the second that must be a number
            self.need_shapes(relation)
        return True

    def evident(self, relation: Expr) -> bool:
        """Whether a relation plainly holds. Raises Needs if a comparison is not plainly defined."""
        if relation in self.facts and not is_weak(relation):
            return True
        if not (isinstance(relation, Call) and relation.op in OPPOSITE):
            return self.is_evident_whole(relation)
        match relation:
            case Call("==", (Call("Prob", event), Num(1))) if Call("surely", event) in self.facts:
                if not is_weak(relation):
                    return True
        gap, allowed = minus(*relation.args), OF_RELATION[relation.op]
        value = self.normal(gap)
        if isinstance(value, Array):
            return allowed == NULL and value.is_zero
        return self.signs_of(gap, allowed) <= allowed

    def need(self, *conditions: Expr, necessary: bool = True) -> None:
        for condition in map(canonical, conditions):
            match condition:
                case Call("<=", (Call("Abs", (inner,)), Num(bound))):
                    self.need(
                        call(">=", inner, Num(-bound)), call("<=", inner, Num(bound)), necessary=necessary
                    )
                case _:
                    try:
                        shown = self.evident(condition)
                    except Needs as inner:  # what a condition needs is no more necessary than it is
                        raise Needs(inner.condition, necessary and inner.necessary, inner.cause) from None
                    if not shown:
                        raise Needs(condition, necessary)

    def need_shapes(self, expr: Expr) -> None:
        """Stop unless the sizes in a term fit."""
        conditions: list[SortCondition] = []
        try:
            self.scope.term(expr, conditions)
        except InputError as error:
            raise Rejected(str(error)) from None
        self.need(*(self.statement(condition.relation) for condition in conditions), necessary=False)

    def need_defined(self, expr: Expr) -> None:
        """Stop unless it is a fact that `expr` is defined; an axiom can make it one."""
        if not self.is_defined(expr):
            raise Needs(canonical(defined(expr)), True)

    def ask(self, question: Expr) -> None:
        """Note that the normal form under way would be simpler if this relation were decided."""
        self._questions.append(question)

    def questions(self, expr: Expr) -> tuple[Expr, ...]:
        return self._form(expr)[1]

    def normal(self, expr: Expr) -> Value:
        """The normal form of an expression, which is then defined wherever the facts hold."""
        value, questions = self._form(expr)
        self._questions += questions
        return value

    def _form(self, expr: Expr) -> tuple[Value, tuple[Expr, ...]]:
        form = self._forms.get(expr) or self._open_forms.get(expr)
        if form is None:
            start = len(self._questions)
            try:
                same = self.values and self.values.get(canonical(expr))
                value = self.normal(same) if same else self.normal_form(expr)
                form = value, tuple(dict.fromkeys(self._questions[start:]))
            finally:
                del self._questions[start:]
            (self._open_forms if form[1] else self._forms)[expr] = form
        return form

    def scalar(self, expr: Expr) -> Poly:
        value = self.normal(expr)
        if not isinstance(value, Poly):
            raise Rejected(f"{to_text(expr)} is not a number")
        return value

    def scalar_if_defined(self, expr: Expr) -> Poly | None:
        with suppress(Rejected):
            return self.scalar(expr)
        return None

    def atom(self, expr: Expr, reduces: tuple[int, Poly] | None = None) -> Poly:
        expr = canonical(expr)
        return (
            self.scalar(self.values[expr])
            if expr in self.values
            else Poly.product([(Atom(expr, reduces), 1)])
        )

    def is_defined(self, expr: Expr) -> bool:
        """Whether it is a fact that this very expression is defined."""
        return canonical(defined(expr)) in self.facts

    def simplified(self, expr: Expr, simplify: Callable[[], Poly]) -> Poly:
        """What `simplify` gives, whose needs are only sufficient; else an atom, if `expr` is defined."""
        try:
            return simplify()
        except Needs as cause:
            if not self.is_defined(expr):
                raise Needs(canonical(defined(expr)), True, cause) from None
            self.ask(cause.condition)
            return self.atom(expr)

    def is_integer(self, poly: Poly) -> bool:
        return all(
            weight.q == 1 and all(type(k) is int and k > 0 and self._is_integer(a.expr) for a, k in monomial)
            for monomial, weight in poly.terms.items()
        )

    def is_whole_end(self, end: Expr) -> bool:
        return end in tree.INFINITE or self.is_integer(self.scalar(end))

    def _is_integer(self, expr: Expr) -> bool:
        if isinstance(domain := declared_domain(expr, self.domains), Numbers):
            return domain.whole
        if isinstance(expr, Call) and expr.op == "exp" and tree.op_of(expr.args[0]) == "mul":  # such as 2**n
            factors = sorted(tree.children(expr.args[0]), key=lambda factor: tree.op_of(factor) != "log")
            if tree.op_of(factors[0]) == "log":
                base, count = map(
                    self.scalar_if_defined, (*tree.children(factors[0]), call("mul", *factors[1:], tree.ONE))
                )
                if base and count and self.is_integer(base) and self.is_integer(count):
                    return self.signs(count) <= signs.NONNEGATIVE
        return isinstance(expr, Call) and OPERATORS[expr.op].whole
