"""The executor on a Dask cluster that listens on the loopback interface alone."""

import json
import os
import time
from pathlib import Path

import pytest

from proofkit.runner.executor import Executor

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, scheduler_kwargs=scheduler, **options
    ) as local:
        yield local


def test_a_cluster_gives_the_verdicts_of_one_process(cli, cluster):
    claims = [f"x**2 + {k} >= 2*x" for k in range(3)] + ["1/x == 1/x"]
    lines = [json.dumps({"id": claim, "claim": claim, "for": {"x": "real"}}) for claim in claims]
    Path("claims.jsonl").write_text("\n".join(lines))
    alone = cli("check", "--file", "claims.jsonl", "--json", "--jobs", 1)
    spread = cli("check", "--file", "claims.jsonl", "--json", "--scheduler", cluster.scheduler_address)
    assert spread.stdout == alone.stdout
    verdicts = [json.loads(line)["verdict"] for line in spread.stdout.splitlines()]
    assert verdicts == ["refuted", "certified", "certified", "undecided"]


def test_an_audit_on_a_cluster_finds_the_same(cli, cluster):
    document = Path(__file__).parents[1] / "documents" / "missing_citation.toml"
    spread = cli("audit", document, "--json", "--scheduler", cluster.scheduler_address)
    assert spread.stdout == cli("audit", document, "--json", "--jobs", 1).stdout
    assert "missing-citation" in spread.stdout


def test_the_time_limit_holds_on_a_cluster(cluster):
    with Executor(scheduler=cluster.scheduler_address) as executor:
        assert executor.submit(time.sleep, 600, limit=0.3).result().timed_out


def test_a_task_moves_when_its_worker_is_killed_midway(cluster, tmp_path):
    marker = tmp_path / "killed"

    def square(number):
        if number == 3 and not marker.exists():
            marker.touch()
            os.kill(os.getppid(), 9)  # the Dask worker that started this task
            time.sleep(600)
        return number**2

    with Executor(scheduler=cluster.scheduler_address) as executor:
        futures = [executor.submit(square, number) for number in range(8)]
        assert [future.result().value for future in futures] == [number**2 for number in range(8)]
    assert marker.exists()


def test_a_malformed_address_is_bad_input(cli):
    done = cli("check", "1 < 2", "--scheduler", "nonsense://127.0.0.1:1")
    assert done.exit_code == 2
    assert "cannot reach a Dask scheduler" in done.stderr
