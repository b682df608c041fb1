"""Runs documents under pytest, one test for each node.

Pytest loads this in every project of the environment, so nothing more is imported until it is used.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from proofkit.model.results import Results

_REQUIRABLE = ("certified", "symbolic", "enclosed", "tested", "cited")


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("proofkit")
    group.addoption("--proofkit-seed", type=int, default=0, metavar="N", help="seed of the checks")
    group.addoption("--proofkit-require", choices=_REQUIRABLE, help="fail a node that is weaker than this")
    group.addoption("--proofkit-root", metavar="DIR", help="let papers read files in this folder too")
    parser.addini(
        "proofkit_documents", "patterns of proofkit documents", type="args", default=["*.proof.toml"]
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> DocumentFile | None:
    listed = any(file_path.match(pattern) for pattern in parent.config.getini("proofkit_documents"))
    named = (
        file_path.suffix == ".toml"
        and file_path.name != "pyproject.toml"
        and parent.session.isinitpath(file_path)
    )
    return DocumentFile.from_parent(parent, path=file_path) if listed or named else None


class DocumentFile(pytest.File):
    def collect(self) -> Iterator[NodeTest]:
        from proofkit.formats.documents import load_document
        from proofkit.language.errors import InputError
        from proofkit.runner.graph import in_order
        from proofkit.trusted.premises import Argument

        try:
            self.document = in_order(load_document(self.path, self.config.getoption("proofkit_root")))
            Argument(self.document)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for node in self.document.nodes:
            yield NodeTest.from_parent(self, name=node.id)

    @cached_property
    def results(self) -> Results:
        from proofkit.api import verify

        chosen = [item.name for item in self.session.items if item.parent is self]
        only = chosen[0] if len(chosen) == 1 else None
        return verify(self.document, only=only, seed=self.config.getoption("proofkit_seed"))


class NodeTest(pytest.Item):
    parent: Any

    def runtest(self) -> None:
        from proofkit.model.verdict import Verdict
        from proofkit.report.terminal import claims_text, plain

        node, require = self.parent.results[self.name], self.config.getoption("proofkit_require")
        self.user_properties.append(("verdict", str(node.verdict)))
        if not node.meets(Verdict(require) if require else None):
            weak = [f"weaker than the required {require}"] if node.holds else []
            pytest.fail(
                plain("\n".join([repr(node), *weak, *node.warnings, claims_text(node.claims)])), pytrace=False
            )
        for warning in node.warnings:
            self.warn(pytest.PytestWarning(plain(f"{node.id}: {warning}")))
        if node.verdict is Verdict.CITED:
            pytest.skip(f"{node.id} is taken on trust: nothing was run")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"node {self.name}"
