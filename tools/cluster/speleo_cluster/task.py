"""One run of the `speleo` binary on a worker, which needs none of the driver's files."""

import json
import subprocess
import tempfile
import time
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from distributed import Status, get_worker

CHECK_FAILED = 1
BAD_INPUT = 2
# A task's arguments name this file to have it sent back.
OUTPUT = "speleo-task-output"
# How often a task looks whether its result is still wanted.
POLL_S = 0.1


class TaskError(Exception):
    """A run that ended in a way that another try may not."""


@dataclass(frozen=True)
class World:
    """A preset's name, or a path among the files that travel with it."""

    argument: str
    files: dict[str, bytes]

    @staticmethod
    def read(name: str) -> "World":
        """Packs a world file, a manifest or a save folder. Any other name is left to `speleo`."""
        path = Path(name)
        # A bare name stays bare, so that a preset wins over a file of its name, as it does at home.
        argument = name if name == path.name else f"./{path.resolve().name}"
        if path.is_dir():
            inside = (file.relative_to(path) for file in path.rglob("*") if file.is_file())
            files = {f"{argument}/{own.as_posix()}": (path / own).read_bytes() for own in inside}
            return World(argument, files)
        if not path.exists():
            return World(name, {})
        content = path.read_bytes()
        # A season replaces every key of the file that names it.
        season = _season_of(content)
        return World(
            argument, {argument: (path.parent / season).read_bytes() if season else content}
        )


def inputs_of(name: str) -> list[Path]:
    """The world file of that name, if there is one, and the manifest that it names."""
    path = Path(name)
    if not path.is_file():
        return []
    season = _season_of(path.read_bytes())
    return [path, path.parent / season] if season else [path]


@dataclass(frozen=True)
class Program:
    """What all the tasks of a job share."""

    binary: str
    world: World
    threads: int
    timeout_s: float | None


@dataclass(frozen=True)
class Outcome:
    """A run that came to an answer, which another try would only repeat."""

    status: int
    stdout: str
    stderr: str
    output: bytes

    def report(self) -> dict[str, object]:
        """What `--json` printed."""
        return dict(json.loads(self.stdout))


def run(arguments: list[str], program: Program) -> Outcome:
    """Runs a command in a scratch folder. Raises if it crashes or runs out of time."""
    with tempfile.TemporaryDirectory(prefix="speleo-") as scratch:
        for name, content in program.world.files.items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_bytes(content)
        command = [program.binary, *arguments, f"--threads={program.threads}"]
        done = _run_while_wanted(
            [*command, "--", program.world.argument], scratch, program.timeout_s
        )
        # A full disk is this worker's trouble, though `speleo` counts it as bad input.
        is_disk = done.stderr.startswith("cannot write")
        # A failed check always says why on standard output, and a failed wrapper does not.
        is_silent = done.returncode == CHECK_FAILED and not done.stdout
        if done.returncode not in (0, CHECK_FAILED, BAD_INPUT) or is_disk or is_silent:
            raise TaskError(
                f"`{' '.join(command)}` ended with status {done.returncode}: {done.stderr.strip()}"
            )
        output = Path(scratch, OUTPUT)
        content = output.read_bytes() if output.exists() else b""
        return Outcome(done.returncode, done.stdout, done.stderr, content)


def _run_while_wanted(
    command: list[str], folder: str, timeout_s: float | None
) -> subprocess.CompletedProcess[str]:
    """Dask cannot stop a task that has begun, so the task must stop its own process."""
    start = time.monotonic()
    with subprocess.Popen(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            while _is_wanted():
                with suppress(subprocess.TimeoutExpired):
                    stdout, stderr = process.communicate(timeout=POLL_S)
                    return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)
                if timeout_s is not None and time.monotonic() - start > timeout_s:
                    raise TaskError(f"`{' '.join(command)}` timed out after {timeout_s} seconds")
            raise TaskError("the task was cancelled")
        finally:
            if process.returncode is None:
                _kill_family(process.pid)


def _is_wanted() -> bool:
    """False once the driver has gone, or the worker is going."""
    worker = get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    is_closing = worker.status in (Status.closing, Status.closed, Status.failed)
    return task is not None and task.state != "cancelled" and not is_closing


def _kill_family(pid: int) -> None:
    """`--speleo` may name a wrapper, whose children do the work."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for process in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def _season_of(content: bytes) -> str | None:
    """A world file's `layout.season`. What is not such a file is left for `speleo` to judge."""
    try:
        season = tomllib.loads(content.decode(json.detect_encoding(content)))["layout"]["season"]
    except (ValueError, KeyError, TypeError):
        return None
    return season if isinstance(season, str) else None
