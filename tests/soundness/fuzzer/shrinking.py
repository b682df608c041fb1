"""Make a finding small, while the checker still accepts it and it still fails in the same model."""

import ast
import re
from dataclasses import replace
from itertools import islice

from tests.soundness.fuzzer.cases import Case
from tests.soundness.oracle import Judge, Undefined, Unknown, syntax

MAX_TRIES = 1500


def failing(case, model, certain=True):
    """The accepted relation that fails in this model of the premises, if there is one."""
    judge = Judge(steps=300_000)
    for shown in case.accepted():
        if judge.claim(shown, case.point(model)).fails:
            premises = case.premises_at(model, judge)
            if (premises.holds if certain else premises.seems_to_hold) and case.cites_only_what_is_accepted():
                return shown
    return None


def _less_one(items):
    return (items[:k] + items[k + 1 :] for k in range(len(items)))


def _smaller_entries(entry):
    yield from (replace(entry, given=given) for given in _less_one(entry.given))
    yield from (replace(entry, proofs=proofs) for proofs in _less_one(entry.proofs) if proofs)
    for k, proof in enumerate(entry.proofs):
        for length in range(len(proof) - 1, 0, -1):
            for start in range(len(proof) - length + 1):
                shorter = proof[:start] + proof[start + length :]
                yield replace(entry, proofs=(*entry.proofs[:k], shorter, *entry.proofs[k + 1 :]))
    yield from (replace(entry, variables=dict(rest)) for rest in _less_one([*entry.variables.items()]))


def _simplifications(text):
    """Pairs of a part of this text and something simpler."""
    for node in ast.walk(syntax.parsed(text)):
        if isinstance(node, ast.BinOp | ast.BoolOp | ast.Call | ast.UnaryOp | ast.Subscript):
            inner = (part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr))
            parts = [ast.get_source_segment(text, part) for part in inner if not isinstance(part, ast.Tuple)]
            for simpler in ("1", *parts):
                yield ast.get_source_segment(text, node), simpler


def _everywhere(data, old, new):
    if isinstance(data, str):
        return data.replace(old, new)
    if isinstance(data, dict):
        return {key: _everywhere(part, old, new) for key, part in data.items()}
    return (
        type(data)(_everywhere(part, old, new) for part in data) if isinstance(data, list | tuple) else data
    )


def _smaller(case):
    yield from (Case(case.shared, (*cited, case.last)) for cited in _less_one(case.entries[:-1]))
    for k, entry in reversed(list(enumerate(case.entries))):
        for other in _smaller_entries(entry):
            yield Case(case.shared, (*case.entries[:k], other, *case.entries[k + 1 :]))
    yield from (Case(dict(rest), case.entries) for rest in _less_one([*case.shared.items()]))
    for text in (text for entry in case.entries for text in (entry.claim, *entry.given)):
        for old, new in _simplifications(text):
            entries = (
                replace(e, **_everywhere({"claim": e.claim, "given": e.given, "proofs": e.proofs}, old, new))
                for e in case.entries
            )
            yield Case(case.shared, tuple(entries))


def _is_model(case, model):
    """Whether dropping a variable has left each domain as it was."""
    point = case.point(model)
    mentioned = set(re.findall(r"\w+", str([*case.last.variables.values()])))
    return all(point.get(name) is (model.shared | model.local).get(name) for name in mentioned)


def shrunk(finding):
    tries = MAX_TRIES
    while tries > 0:
        for case in islice(_smaller(finding.case), tries):
            tries -= 1
            try:
                shown = _is_model(case, finding.model) and failing(case, finding.model, finding.certain)
            except (SyntaxError, KeyError, TypeError, Undefined, Unknown):  # no longer a claim
                continue
            if shown:
                finding = replace(finding, case=case, shown=shown)
                break
        else:
            break
    return finding


def as_test(finding):
    point = finding.case.point(finding.model)
    where = re.sub(r"\s+", " ", re.sub(r"mpq\((-?\d+),(\d+)\)", r"\1/\2", repr(point))).replace("/1,", ",")
    doubt = (
        ""
        if finding.certain
        else "    # Check by hand: a hypothesis was only seen to hold wherever it was tried.\n"
    )
    case = str(finding.case).replace("\n", "\n    ")
    return (
        f"def test_scene_{re.sub(r'[^0-9a-z]', '_', finding.scene)}_is_rejected():\n{doubt}"
        f"    # It fails at {where}\n    case = {case}\n    assert {finding.shown!r} not in case.accepted()\n"
    )
