import gc

import pytest
from click.testing import CliRunner

from proofkit.cli import commands


@pytest.fixture
def small_budget(monkeypatch):
    """Claims that cannot be settled spend all of it."""
    monkeypatch.setattr("proofkit.runner.checker.DEFAULT_SECONDS", 0.5)


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *args: CliRunner().invoke(commands, [str(arg) for arg in args], catch_exceptions=False)


@pytest.fixture(autouse=True)
def short_collections():
    """Over all that earlier tests have left, one collection takes seconds, and a search would time out."""
    yield
    gc.collect()
    gc.freeze()
