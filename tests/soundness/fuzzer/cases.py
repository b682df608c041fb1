"""A claim or a small document with its proofs: what the checker says of it, and what the oracle says."""

import pprint
import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from proofkit.language import InputError, parse_claim
from proofkit.model.document import ASSUMED_KINDS, Document, Node, Statement
from proofkit.trusted.errors import Rejected
from proofkit.trusted.instances import read_lemma
from proofkit.trusted.premises import Argument
from proofkit.trusted.proof import check_proof, first_goal
from tests.soundness.fuzzer.checker import library, step
from tests.soundness.oracle import Judge, Undefined, Unknown, syntax
from tests.soundness.oracle.truths import SEEMS_TRUE, TRUE, UNKNOWN, every

JUDGE_STEPS = 4000


class Model(NamedTuple):
    shared: dict
    local: dict


@dataclass(frozen=True)
class Entry:
    """One node. A chain or an `and` has several links, and each may use any of the proofs."""

    kind: str
    claim: str
    variables: dict = field(default_factory=dict)
    given: tuple = ()
    proofs: tuple = ()

    def parsed(self):
        if self.kind == "lemma":
            return read_lemma(tuple(self.variables.items()), self.given, self.claim)
        return parse_claim(self.claim, self.variables, self.given)

    def as_step(self, name):
        stated = {
            "variables": [*map(list, self.variables.items())],
            "given": [*self.given],
            "claim": self.claim,
        }
        return step("lemma", name=name, **stated, proof=self.proofs[0])

    def node(self, position, shared):
        # A hint brings a shared variable into the claim, for a proof to use.
        mentioned = set(re.findall(r"\w+", str(self.proofs))) & shared.keys() - self.variables.keys()
        uses = [f"node{k}" for k in range(position)]
        at = {"u": sorted(mentioned)} if mentioned else {}
        return Node(
            f"node{position}",
            self.kind,
            uses=uses,
            claims=[self.claim],
            variables=self.variables,
            given=self.given,
            at=at,
        )


@dataclass(frozen=True)
class Case:
    """Each entry cites all before it. The last is the conclusion."""

    shared: dict
    entries: tuple

    @property
    def last(self):
        return self.entries[-1]

    @property
    def is_document(self):
        return bool(self.shared) or len(self.entries) > 1

    def adding(self, entry):
        return replace(self, entries=(*self.entries, entry))

    def ending(self, **changes):
        return replace(self, entries=(*self.entries[:-1], replace(self.last, **changes)))

    def _nodes(self):
        return [entry.node(position, self.shared) for position, entry in enumerate(self.entries)]

    def _links(self, nodes):
        """Of the last node: the text that a reader is shown, and what must be proved."""
        argument = Argument(Document("", nodes, self.shared))
        name = nodes[-1].id
        return [(link.text, argument.obligation(name, link).claim) for link in argument.links[name].claims]

    def start(self):
        """The checker's first goal, with every variable in reach."""
        last = self.last
        if not self.is_document:
            return first_goal(replace(last, claim="0 == 0").parsed(), library())
        *cited, node = self._nodes()
        claims, at = [Statement("0 == 0", last.variables)], {"u": [*self.shared]}
        return first_goal(self._links([*cited, replace(node, claims=claims, at=at)])[0][1], library())

    def accepted(self):
        """What the checker accepts of the last entry, as it is shown to a reader."""
        last = self.last
        try:
            links = self._links(self._nodes()) if self.is_document else [(last.claim, last.parsed())]
        except (InputError, Rejected):
            return []
        shown = [text for text, claim in links if any(_proves(claim, proof) for proof in last.proofs)]
        return list(dict.fromkeys([*shown, last.claim])) if len(shown) == len(links) else shown

    def cites_only_what_is_accepted(self):
        earlier = (replace(self, entries=self.entries[:count]) for count in range(1, len(self.entries)))
        return all(case.last.kind in ASSUMED_KINDS or case.last.claim in case.accepted() for case in earlier)

    def world(self, model):
        return {name: model.shared[name] for name in self.shared}

    def point(self, model):
        return self.world(model) | {name: model.local[name] for name in self.last.variables}

    def premises_at(self, model, judge):
        """The truth of all that is assumed. What is proved is not judged, since it must follow."""
        assumed = (entry for entry in self.entries if entry.kind in ASSUMED_KINDS)
        found = every(entry_at(entry, self.world(model), judge) for entry in assumed)
        return found & every(judge.claim(given, self.point(model)) for given in self.last.given)

    def __str__(self):
        """As it is written in a test."""
        entries = (
            f"Entry({e.kind!r}, {e.claim!r}, {e.variables!r}, {e.given!r},\n{_indented(e.proofs)})"
            for e in self.entries
        )
        return f"Case({self.shared!r}, (\n    " + ",\n    ".join(entries) + ",\n))"


def _indented(proofs):
    return "\n".join(
        f"        {line}" for line in pprint.pformat(proofs, width=150, sort_dicts=False).splitlines()
    )


def _proves(claim, proof):
    try:
        check_proof(claim, proof, library())
    except (Rejected, RecursionError):
        return False
    return True


def entry_at(entry, point, judge):
    """For all its local variables, the `given` implies the claim. An undefined domain is empty."""
    if not entry.variables:
        given = every(judge.claim(text, point) for text in entry.given)
        claim = TRUE if given.fails else judge.claim(entry.claim, point)
        return claim if given.holds else claim | (UNKNOWN if given.seems_to_hold else SEEMS_TRUE)
    (name, text), *others = entry.variables.items()
    rest = replace(entry, variables=dict(others))
    used = [*map(syntax.names_in_domain, rest.variables.values())]
    used += [syntax.free_names(syntax.read(relation)) for relation in (entry.claim, *entry.given)]
    try:
        domain = judge.domain(text, point)
        if domain.is_empty:
            return TRUE
        if not any(name in names for names in used):
            return entry_at(rest, point, judge)
        listed = domain.listed()
        members = listed or domain.probes(judge.draw, point, judge.breadth)
    except Undefined:
        return TRUE
    except Unknown:
        return UNKNOWN
    found = every(entry_at(rest, {**point, name: x}, judge) if judge.steps > 0 else UNKNOWN for x in members)
    return found if listed else found & SEEMS_TRUE


def steps_for(relation):
    """A quadrature over the whole line takes more than most relations."""
    return JUDGE_STEPS * (4 if "-oo, oo))" in relation else 1)


def judge_for(draw, steps=JUDGE_STEPS):
    return Judge(draw, breadth=6, steps=steps)
