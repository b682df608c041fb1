"""Documents as tests under pytest."""

import os
import subprocess
import sys
from pathlib import Path

DOCUMENTS = Path(__file__).with_name("documents")


def run_pytest(folder):
    command = [sys.executable, "-m", "pytest", "-p", "proofkit.pytest_plugin"]
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run(command, capture_output=True, text=True, cwd=folder, env=environment)


def test_pytest_runs_one_test_for_each_node(tmp_path):
    (tmp_path / "a.proof.toml").write_text((DOCUMENTS / "downstream.toml").read_text())
    (tmp_path / "b.proof.toml").write_text((DOCUMENTS / "radius_corrected.toml").read_text())
    (tmp_path / "settings.toml").write_text("colour = 'red'")
    done = run_pytest(tmp_path)
    assert "1 failed, 2 passed, 1 skipped" in done.stdout
    assert "FAILED a.proof.toml::mean" in done.stdout
    assert "counterexample" in done.stdout


def test_pytest_warns_of_a_statement_that_changed(tmp_path):
    (tmp_path / "paper.tex").write_text(r"\newtheorem{lemma}{Lemma}\begin{lemma}\label{a}$1 < 3$\end{lemma}")
    (tmp_path / "a.proof.toml").write_text(
        'source = "paper.tex"\n[[node]]\nid = "a"\nstamp = "00000000"\nclaim = "1 < 2"'
    )
    done = run_pytest(tmp_path)
    assert "1 passed, 1 warning" in done.stdout
    assert "a: The statement has changed" in done.stdout
