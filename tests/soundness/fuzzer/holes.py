"""Faults that the checker once had, put back one at a time, to show that the fuzzer finds them."""

from contextlib import ExitStack, contextmanager
from dataclasses import replace
from unittest.mock import patch

from proofkit.language import calculus, claim, domains, elaboration, tree
from proofkit.model import links
from proofkit.trusted import instances, premises, proof
from proofkit.trusted.algebra import understood
from proofkit.trusted.algebra.context import Context


def _countable_all():
    """A fact is carried to an outcome under every `All`."""
    record = Context._record

    def elaborating(self, fact):
        record(self, self.statement(fact) if self._arriving else fact)

    return [patch.object(domains.Domain, "countable", True), patch.object(Context, "_record", elaborating)]


def _constant_shape():
    """A sum may change shape with its index."""
    leave = elaboration._Elaboration._leave
    return [patch.object(elaboration._Elaboration, "_leave", lambda *args: leave(*args) & set())]


def _empty_domain():
    """Only an interval between variables, or strong convexity, is thought to empty a domain."""

    def may_be_empty(domain, scope):
        intervals = (part for part in tree.walk(domain) if isinstance(part, domains.Interval))
        between = any(tree.free_names(part) and len(part.parameters) == 2 for part in intervals)
        return between or any(tree.op_of(part) == "strongly_convex" for part in tree.walk(domain))

    return [patch.object(premises, "_may_be_empty", may_be_empty)]


def _gradient():
    """Every function has a gradient."""
    sort = domains.Functions.sort.fget
    return [
        patch.object(domains.Functions, "sort", property(lambda self: replace(sort(self), has_gradient=True)))
    ]


def _nested_derivative():
    """What is not known to be smooth is taken to have no kinks."""
    kinks_of = calculus.kinks_of
    return [patch.object(calculus, "kinks_of", lambda *args: kinks_of(*args) or [])]


def _shown_link():
    """A link of a chain is printed as if only its local variables could hide a built-in."""
    split = links._split
    return [
        patch.object(
            links, "_split", lambda whole: split(replace(whole, names=frozenset(dict(whole.variables))))
        )
    ]


FIXES = {
    "countable-all": _countable_all,
    "constant-shape": _constant_shape,
    "empty-domain": _empty_domain,
    "gradient": _gradient,
    "nested-derivative": _nested_derivative,
    "shown-link": _shown_link,
}


def _forget():
    claim.elaborated.cache_clear()
    premises._is_inhabited.cache_clear()
    proof._check_lemma.cache_clear()
    instances.read_lemma.cache_clear()
    understood.require_understood.cache_clear()


@contextmanager
def without(*fixes):
    with ExitStack() as stack:
        stack.callback(_forget)
        for change in (change for fix in fixes for change in FIXES[fix]()):
            stack.enter_context(change)
        _forget()
        yield
