import contextlib
import ctypes
import functools
import gc
import os
import signal
import subprocess
import sys
import textwrap
import time

import cloudpickle
import pytest

from proofkit import Document, Exact, fact, measured, verify
from proofkit.runner.executor import Executor
from proofkit.workers.worker import checkpoint, keeps_its_terms

psutil = pytest.importorskip("psutil")
posix = pytest.mark.skipif(os.name != "posix", reason="uses signals and the C library")


@posix
def test_a_hang_inside_c_is_stopped_and_the_last_value_is_kept():
    def hangs():
        yield "first"
        yield "best"
        ctypes.PyDLL(None).sleep(600)  # holds the interpreter's lock

    with Executor(1) as executor:
        outcome = executor.submit(hangs, limit=0.5).result()
        assert (outcome.value, outcome.timed_out, outcome.crash) == ("best", True, "")
        assert executor.submit(abs, -2).result().value == 2


def test_a_task_that_raises_prints_or_reads_spoils_nothing():
    def noisy():
        print("noise")
        return sys.stdin.read(), os.environ["OPENBLAS_NUM_THREADS"]

    with Executor(1) as executor:
        assert "ZeroDivisionError" in executor.submit(lambda: 1 / 0).result().crash
        assert "SystemExit" in executor.submit(sys.exit, 0).result().crash
        assert "cannot be sent" in executor.submit(len, (n for n in [1])).result().crash
        assert executor.submit(noisy).result().value == ("", "1")


@posix
def test_a_killed_worker_is_an_error_and_the_other_checks_still_run():
    expected = 2

    @measured("Dies")
    def dies(run):
        os.kill(os.getpid(), signal.SIGKILL)

    @measured("A closure")
    def lives(run):
        yield Exact("two", 1 + 1, "==", expected)

    results = verify(Document("", [fact("A", "", dies, lives), fact("B", "", "1 < 2", uses="A")]), jobs=1)
    assert [claim.verdict.holds for claim in results["A"].claims] == [False, True]
    assert (results["A"].verdict, results["B"].verdict, results["B"].rests_on) == (
        "error",
        "certified",
        ["A"],
    )
    assert "signal 9" in results["A"].claims[0].evidence


def test_an_edited_module_is_seen_by_the_next_run(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for value in (1, 22):
        (tmp_path / "edited_helper.py").write_text(f"VALUE = {value}")
        with Executor(1) as executor:
            assert executor.submit(lambda: __import__("edited_helper").VALUE).result().value == value


def test_a_script_needs_no_main_guard(tmp_path):
    script = """
        import functools, proofkit

        @functools.cache
        def fibonacci(n):
            return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

        @proofkit.measured("The tenth")
        def tenth(run):
            yield proofkit.Exact("value", fibonacci(10), "==", 55)

        print(proofkit.verify(proofkit.Document("", [proofkit.fact("F", "", tenth)]))["F"].verdict.holds)
    """
    (tmp_path / "script.py").write_text(textwrap.dedent(script))
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("True\n", "")


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@posix
@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGTERM", 130), ("SIGKILL", -9)])
def test_an_interrupted_run_leaves_no_worker_and_keeps_the_old_report(tmp_path, name, code):
    document = """
        import pathlib, subprocess, time, proofkit

        @proofkit.measured("Slow")
        def slow(run):
            subprocess.Popen(["sleep", "600"], start_new_session=True)
            pathlib.Path("started").touch()
            time.sleep(600)

        document = proofkit.Document("", [proofkit.fact("F", "", slow)])
    """
    (tmp_path / "slow.py").write_text(textwrap.dedent(document))
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "report.html").write_text("old")
    command = [sys.executable, "-m", "proofkit", "verify", "slow.py", "--out", "out"]
    restore = functools.partial(signal.signal, signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, preexec_fn=restore) as process:
        wait_until((tmp_path / "started").exists)
        workers = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(getattr(signal, name))
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == code
    assert len(workers) >= 2
    wait_until(lambda: all(map(gone, workers)))
    assert {path.name: path.read_text() for path in (tmp_path / "out").iterdir()} == {"report.html": "old"}


def test_the_clock_waits_for_a_library_to_load_but_not_for_ever(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "slow_library.py").write_text("import time; time.sleep(0.6)")
    (tmp_path / "endless_library.py").write_text("import time; time.sleep(600)")
    with Executor(1) as executor:
        assert executor.submit(lambda: __import__("slow_library").__name__, limit=0.5).result().value
        assert executor.submit(lambda: __import__("endless_library"), limit=0.1).result().timed_out


def start_child():
    return subprocess.Popen(["sleep", "600"]).pid


def start_in_a_session_of_its_own():
    return subprocess.Popen(["sleep", "600"], start_new_session=True).pid


def start_orphan(**options):
    return int(subprocess.check_output("sleep 600 >/dev/null & echo $!", shell=True, **options))


def start_fork():
    if not (pid := os.fork()):
        time.sleep(600)
    return pid


def wait_for_the_end_of(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        wait_until(lambda: gone(process))


@pytest.fixture
def sent_by_value():
    """Workers cannot import this module."""
    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    yield
    cloudpickle.unregister_pickle_by_value(sys.modules[__name__])


@posix
@pytest.mark.parametrize(
    "start",
    [
        start_child,
        start_in_a_session_of_its_own,
        start_orphan,
        start_fork,
        pytest.param(
            functools.partial(start_orphan, start_new_session=True),
            marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands over orphans"),
        ),
    ],
)
def test_a_time_limit_ends_what_the_task_started(sent_by_value, start):
    def overruns():
        checkpoint(0.1, start())
        time.sleep(600)

    with Executor(1) as executor:
        outcome = executor.submit(overruns).result()
        assert outcome.timed_out
        wait_for_the_end_of(outcome.value)
        left_behind = executor.submit(start).result().value
    wait_for_the_end_of(left_behind)


@posix
@pytest.mark.parametrize("start", [start_child, start_fork])
def test_an_exit_is_no_time_out_and_ends_what_the_task_started(sent_by_value, start):
    def exits():
        yield start()
        os._exit(1)

    with Executor(1) as executor:
        outcome = executor.submit(exits).result()
        assert (outcome.timed_out, outcome.crash) == (False, "its worker process exited with code 1")
        wait_for_the_end_of(outcome.value)


@posix
@pytest.mark.parametrize(
    "disarm",
    [
        lambda: signal.signal(signal.SIGALRM, signal.SIG_IGN),
        lambda: signal.signal(signal.SIGALRM, print),
        lambda: signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM]),
        lambda: signal.alarm(0),
    ],
)
def test_a_time_limit_needs_no_alarm(disarm):
    def hangs():
        checkpoint(0.2, None)
        disarm()
        ctypes.PyDLL(None).sleep(600)

    with Executor(1) as executor:
        assert executor.submit(hangs).result().timed_out


def test_the_code_of_an_author_has_its_garbage_collected_as_usual():
    with Executor(1) as executor:
        ours, theirs = (executor.submit(gc.get_threshold, pure=pure).result().value for pure in (True, False))
    assert ours[0] > 10 * theirs[0]


def test_neither_kind_of_task_keeps_the_other_waiting(tmp_path):
    def wait_for(path):
        while not path.exists():
            time.sleep(0.01)

    first, second, third = (tmp_path / name for name in "abc")
    with Executor(2) as executor:
        waiting = [executor.submit(wait_for, path, limit=60) for path in (third, first, third)]
        pure = executor.submit(second.touch, pure=True)
        first.touch()
        pure.result()
        third.touch()
        assert not any(future.result().timed_out for future in waiting)


def test_tasks_that_have_not_started_are_cancelled_on_leaving():
    with Executor(1) as executor:
        futures = [executor.submit(time.sleep, 600, pure=pure) for pure in (False, False, True)]
    assert sum(future.cancelled() for future in futures) >= 2


def test_a_task_that_keeps_its_terms_puts_off_only_its_own_collection():
    def threshold():
        return gc.get_threshold()[0]

    with Executor(1) as executor:
        tasks = (threshold, keeps_its_terms(lambda: threshold()), threshold)
        before, during, after = (executor.submit(task, pure=True).result().value for task in tasks)
    assert before == after < during
