"""The little that the fuzzer reads off the checker's goals. None of it is believed."""

from contextlib import contextmanager
from functools import cache
from unittest.mock import patch

from proofkit.language import InputError, parse, to_text
from proofkit.language.formulas import meaning
from proofkit.language.operators import OPPOSITE, is_relation
from proofkit.language.parser import parse_end
from proofkit.language.tree import Bind, Call, free_names, minus, op_of, walk
from proofkit.library.entries import catalogue
from proofkit.trusted import from_above
from proofkit.trusted.algebra import arrays
from proofkit.trusted.algebra.normal_form import Algebra
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.errors import Rejected
from proofkit.trusted.evaluation.arithmetic import ExactArithmetic
from proofkit.trusted.proof import RULES
from tests.soundness.oracle import Judge

REFUSALS = (Rejected, InputError, KeyError, RecursionError)
MAX_TEXT = 600
STEPS_PER_FORM = 15  # of the oracle, which take about as long as one normal form
EXACT_STEPS_PER_FORM = 5  # and so of the checker's evaluator


class OutOfWork(BaseException):
    """No handler in the checker may take this for a refusal."""


@contextmanager
def counting(work, tried):
    """Take all work from `work.left`, since a short text can ask for no end of it.

    `tried` counts the steps that it is offered, by rule.
    """

    def charging(owner, name, cost):
        original = getattr(owner, name)

        def counted(*args):
            work.left -= cost(*args)
            if work.left < 0:
                raise OutOfWork
            return original(*args)

        return patch.object(owner, name, counted)

    def judged(judge, *args, claim=Judge.claim):
        before, truth = max(judge.steps, 0), claim(judge, *args)
        work.left -= (before - max(judge.steps, 0)) // STEPS_PER_FORM
        return truth

    def offered(name, rule):
        def apply(*args, **arguments):
            tried[name] += 1
            return rule(*args, **arguments)

        return apply

    with (
        patch.object(Judge, "claim", judged),
        patch.dict(RULES, {name: offered(name, rule) for name, rule in RULES.items()}),
        charging(Algebra, "normal_form", lambda context, expr: 1),
        charging(ExactArithmetic, "spend", lambda evaluator, steps: steps / EXACT_STEPS_PER_FORM),
        charging(Poly, "__mul__", lambda left, right: len(left.terms) * len(right.terms) // 20),
    ):
        yield


@cache
def library():
    """Its proofs are replayed elsewhere. Here its lemmas are used at odd values."""
    return {name: entry.claim for name, entry in catalogue().items() if not entry.is_axiom}


def step(rule, **arguments):
    return {"rule": rule, **arguments}


def text_of(context, expr):
    return to_text(expr, context.domains)


def scope_of(context):
    return {name: text_of(context, domain) for name, domain in context.domains.items()}


def unwrapped(relation):
    """Without its "almost surely"."""
    return relation.args[0] if op_of(relation) == "surely" else relation


def is_comparison(relation):
    return op_of(relation) in OPPOSITE


def has_meaning(relation):
    return meaning(relation) is not None


def gap(context, comparison):
    """The left side less the right."""
    return f"({text_of(context, minus(*comparison.args))})"


def terms_in(context, relation):
    """The terms in a relation that mention no bound name."""
    parts = (part for part in walk(relation) if isinstance(part, Call | Bind))
    closed = (part for part in parts if free_names(part) <= context.domains.keys())
    closed = (part for part in closed if not is_relation(part) and part.op not in ("oo", "tuple"))
    return [f"({text_of(context, part)})" for part in closed]


def normal_form(context, text):
    expr = context.typed(parse(text, context.domains)).expr
    return f"({text_of(context, arrays.value_expr(context, context.normal(expr), expr))})"


def limit_from_above(context, body, name, point):
    expr = parse(body, (*context.domains, name))
    return text_of(context, from_above.limit(context, expr, name, parse_end(point, context.domains)))
