"""What a fact asks for before it may be used: the hypotheses of its result, and the range of its variables.

A comparison is handed back, to be certified. Membership of a set cannot be, so the paper must state it.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from proofkit.formats.latex.files import Place
from proofkit.reader import declarations, qualifiers, restrictions
from proofkit.reader.claims import shown
from proofkit.reader.cues import restricts_to_an_event
from proofkit.reader.links import Link
from proofkit.reader.matching import instance, offset
from proofkit.reader.moods import Mood
from proofkit.reader.naming import is_whole_index
from proofkit.reader.ranges import INDEX_LETTERS, UNSTATED
from proofkit.reader.terms import (
    SCALAR,
    Term,
    atoms,
    is_whole_space,
    key,
    loose,
    number,
    relation,
    stems,
    value_of,
    walk,
)
from proofkit.review import bindings
from proofkit.review.facts import Facts, PaperFact
from proofkit.review.indices import (
    IndexRange,
    binders_of,
    bounded_letter,
    lies_in,
    passes,
    range_in,
    stated_range,
)
from proofkit.review.moves import Move
from proofkit.review.setting import StepSetting
from proofkit.review.spans import covers
from proofkit.review.statements import LAID_DOWN, MAX_EARLIER

_WHOLE_SPACE = re.compile(r"\\(?:(?:mathbb|boldsymbol|mathrm)\{[RCZN]\}|Re)(?:\^(?:\w|\{[^*+]*\})|_0)?")
_RANGING = (r"\in", "<", ">", r"\le", r"\ge", r"\ne", r"\notin")
_ALMOST = re.compile(r"\balmost everywhere|\ba\.e\b")
_INCLUDED = (r"\subset", r"\subseteq")
_CHOSEN_FROM = r"(?:\\mathrm\{arg(?:min|max)\}_\{[^=]*?\\in ?|(?:\\Pi|\\mathrm\{[Pp]roj\})_\{?)"


@dataclass
class Conditions:
    comparisons: list[Term] = field(default_factory=list)
    unmet: list[str] = field(default_factory=list)
    in_words: list[Place] = field(default_factory=list)  # statements whose prose may ask for more


def conditions_of(setting: StepSetting, moves: Sequence[Move]) -> Conditions:
    found = Conditions()
    terms = [setting.relation, *(move.relation for move in moves)]
    for move in moves:
        fact = move.premise.fact
        statement = setting.facts.other_statement(fact, setting.step)
        if statement:
            found.in_words.append(statement.place)
            found.unmet += _missing_classes(setting, fact)
        found.unmet += [
            f"{link.tex} holds here, and not only {link.restriction}"
            for link in fact.links[-1:]
            if link.restriction and not _is_as_restricted(setting, move)
        ]
        if _shares_a_witness(move, moves):
            found.unmet.append(f"{fact.link.tex} holds twice with the same witness")
        if _is_of_another_point(setting, move):
            found.unmet.append(f"{fact.link.tex} holds at every point")
        if _is_taken_as_sure(setting, move):
            found.unmet.append(f"{fact.link.tex} holds almost surely")
        for link in _asked_by(setting.facts, fact, setting.step, _changed(move, setting.relation)):
            _add(found, setting, move, link, terms)
        for variable, ends in move.premise.ranges:
            if (value := move.values.get(variable)) and not _is_within(setting, value, ends, terms):
                found.unmet.append(f"{shown(value)} is in {_range_of(variable, ends)}")
    return found


def _shares_a_witness(move: Move, moves: Sequence[Move]) -> bool:
    is_used_again = any(other.premise is move.premise and other.relation != move.relation for other in moves)
    return is_used_again and qualifiers.has_a_witness_for_each(move.premise.fact.link.sentence)


def _is_of_another_point(setting: StepSetting, move: Move) -> bool:
    """A bound on a letter does not reach an integral over it, nor a fact almost everywhere a supremum."""
    letters = atoms(move.relation)
    if all(letter.is_plain for letter in letters) and not move.premise.variables:
        return not bindings.integrated(setting.relation).isdisjoint(letter.name for letter in letters)
    is_extreme = any(each.op in ("sup", "inf") for each in binders_of(move.relation, [setting.relation]))
    return is_extreme and bool(_ALMOST.search(move.premise.fact.link.sentence.words))


def _range_of(variable: Term, ends: Sequence[Term]) -> str:
    is_named = len(ends) == 1 and ends[0].is_plain
    return ends[0].name if is_named else f"the range of {variable.name.lstrip('#')}"


def _changed(move: Move, step: Term) -> set[str]:
    """The letters of a fact that it is used at other values of."""
    bound = {old.name for old in move.premise.summed if old.name in loose(move.relation)}
    is_pointwise = move.premise.fact.is_local and not any(part.op == "mean" for part in walk(move.relation))
    letters = {part.name for part in walk(move.relation) if part.is_plain}
    bound |= letters & (bindings.drawn(step) if is_pointwise else bindings.integrated(step))
    return bound | {old.name for old, new in move.values.items() if old.is_plain and key(old) != key(new)}


def _is_as_restricted(setting: StepSetting, move: Move) -> bool:
    """Whether the step stands under the words that restrict its fact, as far as can be told."""
    fact, step = move.premise.fact, setting.step
    phrase = fact.link.restriction
    is_repeated = restrictions.is_repeated(phrase, step.restriction)
    is_own = fact.is_local or fact.link.part in setting.facts.statements.enclosing(step.part)
    if not is_own:
        is_repeated |= restrictions.is_repeated(phrase, setting.facts.statements.words(step))
    if _changed(move, setting.relation):
        return is_repeated and not (is_own and step.sentence is not fact.link.sentence)
    is_at_hand = is_own or fact.is_cited or setting.facts.other_statement(fact, step)
    has_moved_on = step.sentence is not fact.link.sentence and (
        step.restriction or restrictions.widens(step.sentence)
    )
    return is_repeated or bool(is_at_hand and not has_moved_on)


def _asked_by(facts: Facts, fact: PaperFact, step: Link, changed: Collection[str]) -> list[Link]:
    link = fact.link
    if link.position < 0 or link.mood is Mood.QUANTIFIED or fact.is_a_case:
        return []
    own = facts.statements.links.get(link.part, [])
    at = bisect_left(own, link.position, key=lambda other: other.position)
    earlier, nearby = own[max(at - MAX_EARLIER, 0) : at], own[max(at - MAX_EARLIER, 0) : at + MAX_EARLIER]
    found = [
        other
        for other in nearby
        if other.sentence is link.sentence
        and other.left.lexemes
        and (other.beside is None or other.beside in fact.links or other.mood is Mood.QUANTIFIED)
        and _limits(other, fact, step, changed)
    ]
    # A letter that is used for all its values keeps the range in which it was fixed.
    keeps_ranges = fact.kind != "definition" and link.part.kind != "text"
    for letter in sorted({*changed} - {*map(bounded_letter, found)}) if keeps_ranges else ():
        ranges = (x for x in earlier if x.left.tex == letter and x.sign in _RANGING and x.mood in LAID_DOWN)
        found += [x for x in ranges if x.sign == r"\in" or x.expires > link.position][-1:]
    if statement := facts.other_statement(fact, step):
        found += [*facts.statements.hypotheses(statement), *facts.statements.afterthoughts(statement)]
        if link.part is statement:
            shared = facts.statements.shared(statement)
            found += [
                other
                for other in earlier
                if other.mood is Mood.ASSUMED or (other.mood is Mood.DEFINED and other.sentence not in shared)
            ]
    return [other for other in dict.fromkeys(found) if other not in fact.links and other.sign != ":"]


def _limits(other: Link, fact: PaperFact, step: Link, changed: Collection[str]) -> bool:
    """Whether a relation in the fact's own sentence is a condition that has to be shown for this step."""
    link = fact.link
    letters = {
        lexeme.text for each in fact.links for side in (each.left, each.right) for lexeme in side.lexemes
    }
    subjects = {x.text for x in other.left.lexemes if x.kind == "LETTER"} or {bounded_letter(other)}
    if other.following and other.right.tex in changed:  # the i of "m ≤ i ≤ n"
        subjects.add(other.right.tex)
    if link.mood is Mood.ASSUMED and other.sign == r"\in" and other.left.tex in changed:
        return True
    is_over = not fact.is_local or (other.expires <= step.position and other.sentence is not step.sentence)
    if other.mood in (Mood.QUANTIFIED, Mood.PLACED):
        is_before = other.sign != r"\in" and other.position < link.position and not range_in(other)
        return bool(subjects & letters) or (is_over and is_before and fact.kind != "definition")
    if other.mood is not Mood.CONDITION or (other.displayed and link.mood is other.mood):
        return False
    return is_over or not subjects.isdisjoint(changed)


def _is_taken_as_sure(setting: StepSetting, move: Move) -> bool:
    """A bound that holds with high probability says little of a mean, and nothing of how high that is."""
    fact, step = move.premise.fact, setting.relation
    means = [part for part in walk(step) if part.op == "mean" and part.form != "integral"]
    if (
        (fact.kind not in ("line", "result") and not restricts_to_an_event(fact.link.sentence))
        or move.unfolds
        or any(part.op == "mean" for part in walk(move.relation))
    ):
        return False
    varying = {key(atom) for atom in atoms(move.relation) if not setting.is_parameter(atom)}
    if not any(varying & {key(atom) for atom in atoms(mean)} for mean in means):
        return False
    large, small = step.args if ">" in step.name else step.args[::-1]
    is_a_confidence = large in means and large.args[0].op == "indicator" and not set(means) & set(walk(small))
    return is_a_confidence or setting.facts.is_only_likely(fact.link)


def _missing_classes(setting: StepSetting, fact: PaperFact) -> Iterator[str]:
    for asked in setting.facts.glossary.classes_in(fact.link.part.result):
        name = asked.symbol.name
        said = {
            kind
            for other, _ in setting.facts.glossary.declarations(name, setting.step)
            for kind, _ in other.kind.classes
        }
        said |= {kind for kind, _, _ in setting.classes(name)}
        said |= {"convex"} if "strongly_convex" in said else set()
        yield from (
            f"{name} is {kind.replace('_', ' ')}" for kind, _ in asked.kind.classes if kind not in said
        )


def _add(found: Conditions, setting: StepSetting, move: Move, link: Link, terms: Sequence[Term]) -> None:
    is_mirrored = bounded_letter(link) != link.left.tex
    left = setting.paper.value(link.sentence, link.right if is_mirrored else link.left)
    values = {old.name: new for old, new in move.values.items() if old.is_plain}
    letter = left.name if left and left.is_plain else ""
    value = values.get(letter) or _bound_for(letter, move) or left
    stated = range_in(link) if link.sign == r"\in" or letter in INDEX_LETTERS else None
    if re.fullmatch("[u-z]", letter) and link.sign != r"\in":
        stated = None
    if stated and stated.last and stated.last[0] in _changed(move, setting.relation):
        stated = None  # both letters of "i < j" have values, which must be compared
    own = stated_range(value, setting.near, setting.step, link) if value else None
    is_outside = value and stated and own and not lies_in(value, stated, terms, own)
    is_a_rule = _is_a_rule(move) and link.mood is Mood.QUANTIFIED
    if is_a_rule and not (is_outside or _may_be_another_case(link, move, value, terms)):
        return  # outside its range, the symbol that it defines would have no value
    if _runs_over_its_range(setting, move, link, value):
        return
    if link.sign != r"\in" and value and stems(value) & bindings.integrated(setting.relation):
        found.unmet.append(f"{link.tex} all over the integral")
        return
    if value and stated and _may_leave(setting, value, letter, link, stated, own):
        found.unmet.append(f"{link.tex} at each index of the step")
        return
    is_an_index = value and (
        is_whole_index(value.shaped(SCALAR)) or (value.op == "symbol" and link.sign == r"\in")
    )
    if value and stated and is_an_index and lies_in(value, stated, terms, own):
        return
    if is_outside:
        found.unmet.append(f"{link.tex} at each index of the step")
        return
    if link.sign == r"\in" and value:
        places = setting.facts.glossary.memberships(letter, setting.step)
        is_the_proofs_own = link.part is setting.step.part and link.part.kind == "proof"
        is_the_proofs_own &= value.name not in bindings.drawn(setting.relation)
        if (
            is_the_proofs_own
            and left
            and key(value) == key(left)
            and [x for x in places if x.part is link.part][-1:] == [link]
        ):
            return  # "for any x in S" still speaks of this x
        collection = setting.paper.value(link.sentence, link.right)
        if not (
            _WHOLE_SPACE.fullmatch(link.right.tex)
            or bindings.is_drawn_from(value, link, setting.relation)
            or bindings.integrates_within(value, link, setting.relation)
            or _is_within(setting, value, (collection,) if collection else (), terms, link)
        ):
            if (bounds := _as_comparisons(value, link)) and not loose(value):
                found.comparisons += bounds
            else:
                found.unmet.append(rf"{shown(value.shaped(value.shape or SCALAR))} is in {link.right.tex}")
        return
    premise = setting.premise(PaperFact((link,), "assumption"))
    if premise is None:
        if any(fact.link.tex == link.tex for fact in setting.near):
            return
        if link.sign in _RANGING and link.right.tex != r"\infty":  # such as an order between vectors
            found.unmet.append(link.tex)
        else:
            found.in_words.append(link.place)
        return
    if premise.is_definition and (link.mood is Mood.DEFINED or link.sign == ":="):
        rivals = setting.definitions(premise.relation.args[0])
        if not any(rival.fact.is_local and rival.fact.link.tex != link.tex for rival in rivals):
            return  # the step has that symbol from this very statement
    asked = instance(premise.relation, move.values)
    if asked and _is_stated(setting, asked, premise.relation, _changed(move, setting.relation)):
        return
    if asked is None or loose(asked):
        found.unmet.append(link.tex)
    else:
        found.comparisons.append(asked)


def _is_a_rule(move: Move) -> bool:
    """Whether it defines its symbol. One that is supposed or derived to have a value has others elsewhere."""
    fact = move.premise.fact
    is_supposed = fact.link.mood is Mood.ASSUMED or fact.link.part.kind == "hypothesis"
    is_for_a_part = not any(atoms(side) for side in move.premise.relation.args[1:])
    return move.unfolds and fact.kind == "definition" and not (is_supposed or is_for_a_part)


def _runs_over_its_range(setting: StepSetting, move: Move, link: Link, value: Term | None) -> bool:
    """Whether the step's binders have the very ends of `i ∈ [2n]`, or the start of `m ≤ i ≤ n`."""
    ends: Sequence[Term | None] = ()
    if link.sign == r"\in":
        ends = setting.paper.ends(link.sentence, link.right)
    elif link.sign == r"\le" and link.following:
        letter, ends = link.right.tex, [setting.paper.value(link.sentence, link.left)]
        value = next(
            (new for old, new in move.values.items() if old.name == letter), _bound_for(letter, move)
        )
    if not (ends and value and value.op == "bound"):
        return False
    binders, wanted = binders_of(value, [setting.relation]), [end and key(end) for end in ends]
    return bool(binders) and all(
        len(each.args) == 3 and each.op != "integral" and [*map(key, each.args[1:])][: len(ends)] == wanted
        for each in binders
    )


def _may_leave(
    setting: StepSetting, value: Term, letter: str, link: Link, stated: IndexRange, own: IndexRange | None
) -> bool:
    """Whether an index may pass the last one, by running over another set or up to another letter."""
    if not stated.last:
        return False
    if not loose(value):
        return passes(value, letter, {stated.last[0]}, own)
    collection = setting.paper.value(link.sentence, link.right)
    return any(
        not (_is_unstated(binder.args[1]) or _is_a_subset(setting, binder.args[1], collection))
        for binder in binders_of(value, [setting.relation])
        if len(binder.args) == 2
    )


def _is_unstated(collection: Term) -> bool:
    return collection.name.startswith(UNSTATED)


def _is_a_subset(setting: StepSetting, part: Term, whole: Term | None) -> bool:
    """Whether a fact in reach says so."""
    links = (fact.link for fact in setting.near if fact.link.sign in _INCLUDED and not fact.is_a_case)
    pairs = ([setting.paper.value(x.sentence, side) for side in (x.left, x.right)] for x in links)
    return whole is not None and any(
        a and b and (key(a), key(b)) == (key(part), key(whole)) for a, b in pairs
    )


def _may_be_another_case(link: Link, move: Move, value: Term | None, terms: Sequence[Term]) -> bool:
    """Whether a definition "for t >= 2", or "for |x| <= 1", is used where the symbol may have another."""
    if value and value_of(value) is not None:
        return True
    if (stated := range_in(link)) and (stated.first or 0) <= 1:
        return bool(value and bindings.integrates_below(value, stated.first or 0, terms[0]))
    if link.sign == r"\in" and not stated:  # a sum may run past the set on which its terms are so defined
        ranges = (binder.args[1] for binder in binders_of(value, terms)) if value else ()
        is_an_index = bool(value and value.op == "bound" and link.left.tex in INDEX_LETTERS)
        return is_an_index or not all(map(_is_unstated, ranges))
    is_free_index = stated and value and not loose(value)
    return not is_free_index and not _changed(move, terms[0]).isdisjoint(x.text for x in link.left.lexemes)


def _bound_for(letter: str, move: Move) -> Term | None:
    return Term("bound", name=letter, shape=SCALAR) if letter in loose(move.relation) else None


def _is_stated(setting: StepSetting, asked: Term, general: Term, changed: Collection[str]) -> bool:
    """Among what is laid down for the step, as it stands or for all values of the same letters."""
    laid_down = (
        premise
        for fact in setting.near
        if fact.kind in ("assumption", "definition") and (premise := setting.premise(fact))
    )
    free = {part for part in walk(general) if part.is_plain and part.name in changed}
    return any(
        key(premise.relation) == key(asked)
        or (key(premise.relation) == key(general) and free <= premise.variables | premise.summed)
        for premise in laid_down
    )


def _as_comparisons(value: Term, link: Link) -> list[Term]:
    kind = declarations.of_set(link.right.tex)
    ends = re.fullmatch(r"([\[(])(\S+), (\S+)([\])])", kind.span if kind else "")
    if not ends or ends[2].startswith("-") or value.shape not in ("", SCALAR) or not value.is_plain:
        return []
    low = relation("<" if ends[1] == "(" else "<=", number(ends[2]), value.shaped(SCALAR))
    high = relation("<" if ends[4] == ")" else "<=", value.shaped(SCALAR), number(ends[3]))
    return [each.shaped(SCALAR) for each in (low, high)[: 1 + (ends[3] != "oo")]]


def _is_within(
    setting: StepSetting, value: Term, ends: Sequence[Term], terms: Sequence[Term], asking: Link | None = None
) -> bool:
    """`ends` are two whole numbers, or one set."""
    if not ends:
        return False
    if _is_unstated(ends[0]) or is_whole_space(ends[0]):
        return True
    if binders := binders_of(value, terms) if value.op == "bound" else []:
        return all(
            [*map(key, binder.args[1:])] == [*map(key, ends)]
            or (len(ends) == len(binder.args) - 1 == 1 and _is_a_subset(setting, binder.args[1], ends[0]))
            for binder in binders
        )
    if len(ends) == 2:
        own = stated_range(value, setting.near, setting.step, None)
        is_free = value.is_plain and not passes(value, "", stems(ends[1]), own)
        return is_free or key(value) in map(key, ends)
    return value.op == "symbol" and any(
        link is not asking and _puts_in(setting, link, value, ends[0])
        for link in setting.facts.glossary.memberships(value.name, setting.step)
        if value.name not in (bindings.drawn if link.part.kind == "proof" else bindings.integrated)(terms[0])
    )


def _puts_in(setting: StepSetting, link: Link, value: Term, collection: Term) -> bool:
    """By `x ∈ C`, or by a definition as a minimiser over C or a projection on it."""
    member = setting.paper.value(link.sentence, link.left)
    if not member or not (covers(member, value) or key(member) == key(value) or _is_next(member, value)):
        return False
    said = setting.paper.value(link.sentence, link.right)
    if link.sign == r"\in" and said and key(said) == key(collection):
        return True
    return collection.is_plain and bool(re.match(_CHOSEN_FROM + re.escape(collection.name), link.right.tex))


def _is_next(member: Term, value: Term) -> bool:
    """What an update says of x_{t+1} holds for each iterate."""
    return (
        member.head == value.head
        and bool(member.args)
        and all(is_whole_index(index) and offset(index)[0] for index in member.args)
    )
