"""What the driver opens, waits for and leaves behind. `SPELEO` names the binary."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

SPELEO = str(Path(os.environ["SPELEO"]).absolute())
SWEEP = [str(Path(sys.executable).with_name("speleo-cluster")), "sweep", "--seeds=0..1"]
PATIENCE_S = 120

Process = subprocess.Popen[str]
Start = Callable[..., Process]


@pytest.fixture
def start(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[Start]:
    """Starts programs in a new folder, each in a process group that ends with the test."""
    monkeypatch.chdir(tmp_path)
    started: list[Process] = []

    def start_one(*command: str) -> Process:
        process = subprocess.Popen(
            command,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            # A shell has the jobs in its background ignore Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        started.append(process)
        return process

    yield start_one
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def start_cluster(start: Start) -> Process:
    """Returns the scheduler, which has one worker and writes `scheduler.json`."""
    shared = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    shared += ["--scheduler-file=scheduler.json"]
    dask = [sys.executable, "-m", "dask"]
    start(*dask, "worker", *shared, "--no-nanny", "--nthreads=1")
    return start(*dask, "scheduler", *shared, "--port=0")


def start_endless_task(start: Start, *where: str) -> tuple[Process, psutil.Process]:
    """Returns the driver, and the child of a wrapper that stands for `speleo`."""
    wrapper, pid = Path("endless").absolute(), Path("pid").absolute()
    wrapper.write_text(f"#!/bin/sh\nsleep 600 &\necho $! >'{pid}'\nwait\n")
    wrapper.chmod(0o755)
    driver = start(*SWEEP, *where, f"--speleo={wrapper}", "--output=lines")
    wait_until(lambda: pid.exists() and pid.read_text())
    return driver, psutil.Process(int(pid.read_text()))


def has_ended(process: psutil.Process) -> bool:
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def outcome(driver: Process) -> tuple[int, str]:
    _, errors = driver.communicate(timeout=PATIENCE_S)
    assert "Traceback" not in errors, errors
    assert not list(Path().glob(".speleo-*"))
    return driver.returncode, errors


JOIN = ("--scheduler-file=scheduler.json", f"--wait={PATIENCE_S}")


@pytest.mark.parametrize(
    ("content", "problem"), [(None, "does not exist"), ("{}", "holds no scheduler's address")]
)
def test_the_wait_for_a_scheduler_file_ends(
    start: Start, content: str | None, problem: str
) -> None:
    if content:
        Path("scheduler.json").write_text(content)
    status, errors = outcome(start(*SWEEP, "--scheduler-file=scheduler.json", "--wait=1"))
    assert status == 2
    assert f"scheduler.json {problem}" in errors


def test_a_scheduler_may_start_after_the_driver(start: Start) -> None:
    driver = start(*SWEEP, "maze", *JOIN, f"--speleo={SPELEO}", "--output=lines")
    assert driver.stderr is not None
    assert "waiting" in driver.stderr.readline()
    start_cluster(start)
    assert outcome(driver)[0] == 0
    assert json.loads(Path("lines").read_text())["seed"] == 0


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.kill, signal.SIGINT), (os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)],
)
def test_stopping_a_local_job_stops_its_processes(
    start: Start, send: Callable[[int, int], None], number: int
) -> None:
    driver, task = start_endless_task(start, "--local=1")
    family = psutil.Process(driver.pid).children(recursive=True)
    assert task in family
    send(driver.pid, number)
    assert outcome(driver)[0] == 128 + number
    wait_until(lambda: all(map(has_ended, family)))


def test_ctrl_c_stops_the_task_on_a_cluster_that_lives_on(start: Start) -> None:
    scheduler = start_cluster(start)
    driver, task = start_endless_task(start, *JOIN)
    driver.send_signal(signal.SIGINT)
    assert outcome(driver)[0] == 130
    wait_until(lambda: has_ended(task))
    assert scheduler.poll() is None


def test_a_task_that_runs_out_of_time_is_stopped(start: Start) -> None:
    driver, task = start_endless_task(start, "--local=1", "--timeout=3", "--retries=0")
    status, errors = outcome(driver)
    assert (status, "timed out after 3 seconds" in errors) == (2, True)
    assert has_ended(task)


def test_a_local_cluster_listens_only_for_its_own_messages(start: Start) -> None:
    driver, _ = start_endless_task(start, "--local=1")
    parent = psutil.Process(driver.pid)
    sockets = [it for one in [parent, *parent.children(True)] for it in one.net_connections()]
    listening = [it.laddr for it in sockets if it.status == psutil.CONN_LISTEN]
    # The scheduler, the worker and the worker's nanny.
    assert [address.ip for address in listening] == ["127.0.0.1"] * 3


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_lost_scheduler_is_one_line(start: Start, number: int) -> None:
    scheduler = start_cluster(start)
    driver, _ = start_endless_task(start, *JOIN)
    scheduler.send_signal(number)
    status, errors = outcome(driver)
    lines = [line for line in errors.splitlines() if not line.startswith("waiting")]
    assert (status, len(lines)) == (2, 1), errors
    assert lines[0].startswith("lost the scheduler at tcp://127.0.0.1:")
    assert not Path("lines").exists()
