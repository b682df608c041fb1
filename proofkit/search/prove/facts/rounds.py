"""Adding the instances of rules that a goal suggests, cheapest first."""

from __future__ import annotations

from enum import Enum, auto
from functools import partial

from proofkit.language.domains import Functions
from proofkit.language.tree import Bind, Expr, op_of, walk
from proofkit.library import entry_named
from proofkit.search.prove import shapes
from proofkit.search.prove.facts import instances, rules
from proofkit.search.prove.facts.instances import Instance
from proofkit.search.prove.facts.rules import Rule
from proofkit.search.prove.facts.scene import Scene, operators_about
from proofkit.search.prove.script import Script, Split, Stuck

MAX_INSTANCES = 60  # in one round
_MAX_OF_ONE_RULE = 24
_RULE_COST = 25


def universals(script: Script, defining: bool = False) -> list[Bind]:
    every = (fact for fact in script.context.facts if isinstance(fact, Bind) and fact.op == "All")
    return [fact for fact in every if defining or not shapes.only_defines(fact)]


def choose(script: Script, condition: Expr) -> None:
    """Ask for cases, unless a premise gives the condition. The other case may leave the goal undefined."""
    stated = universals(script) and op_of(condition) == ">" and script.first_time(("choice", condition))
    if not (stated and script.can_have(condition)):
        raise Split(condition)


def is_all_polynomial(script: Script) -> bool:
    """Then the library has nothing to add to the methods for numbers."""
    return all(map(shapes.is_polynomial, (script.goal.relation, *script.context.facts)))


class Reach(Enum):
    """Which instances a round may add."""

    PREMISES = auto()  # and what the author cites
    BASIC = auto()  # those too that cannot crowd what is tried next: they define a term, or bring in none
    ALL = auto()


def rules_for(script: Script, reach: Reach, defining: bool = False) -> list[Rule]:
    ledger = script.ledger
    cited = [rules.of_entry(entry_named(name), cited=True) for name in ledger.lemmas]
    general = (fact for fact in universals(script, defining) if ("used up", fact) not in script.tried)
    premises = [rules.of_premise(*ledger.premises.get(fact, (fact,))) for fact in general]
    if reach is Reach.PREMISES or is_all_polynomial(script):
        return [*cited, *premises]
    parts = (part for domain in script.context.domains.values() for part in walk(domain))
    classes = any(isinstance(part, Functions) for part in parts)
    library = rules.of_library(operators_about(script), script.context.lemmas, classes)
    # The methods for numbers do without the lemmas on numbers, which are for claims that ask for one.
    library = [rule for rule in library if script.is_main or not rule.is_on_numbers or rule.has_eager_trigger]
    return [*cited, *premises, *(rule for rule in library if rule.source not in ledger.lemmas)]


def add_instances(
    script: Script,
    tier: int,
    reach: Reach = Reach.ALL,
    postponed: list[Instance] | None = None,
    about: Expr | None = None,
) -> bool:
    """One round. Those whose conditions are not easily shown are put in `postponed`.

    With `about`, only instances are sought that would show that term to be defined.
    """
    if not (candidates := rules_for(script, reach, about is not None)):
        return False
    scene, added, basic = Scene(script, about), False, reach is Reach.BASIC
    found: list[Instance] = []
    for rule in candidates:
        script.spend(_RULE_COST)
        suggested = instances.suggested(scene, rule, 0 if basic and not rule.is_basic else tier)
        found += [one for one in suggested if not basic or rule.is_basic or not one.novelty][
            :_MAX_OF_ONE_RULE
        ]
    for instance in sorted(found, key=lambda one: (one.cost, one.novelty))[:MAX_INSTANCES]:
        if not script.first_time(instance.tag):
            continue
        if script.deriving(partial(_try, instance=instance), instance.generation):
            added = True
        elif postponed is not None:
            postponed.append(instance)
    return added


def _try(script: Script, instance: Instance) -> bool:
    return script.attempt_easily(_use_lightly, instance)


def _use_lightly(script: Script, instance: Instance) -> None:
    instance.use(script, _condition)


def _condition(script: Script) -> None:
    """Many instances have the same condition, which need fail only once with about as much work."""
    key, failures = (script.goal.relation, script.setting), script.ledger.failures
    if script.budget.seconds <= 2 * failures.get(key, 0):
        raise Stuck
    failures[key] = script.budget.seconds
    script.tried |= {("condition", script.depth)}
    # What was derived for another goal prompts nothing here.
    script.generations = dict.fromkeys(script.generations, rules.FALLBACK)
    script.finish()
    failures.pop(key, None)
