"""Spreads tasks over a cluster, and hands back their outcomes."""

import sys
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from copy import copy

from distributed import Client, as_completed
from distributed.comm.core import CommClosedError

from .task import BAD_INPUT, Outcome, Program, run


class JobError(Exception):
    """Why a job has no result."""


class Job:
    """Dask moves the tasks of a lost worker to another, and retries those that raise."""

    def __init__(self, client: Client, program: Program, retries: int) -> None:
        self._client = client
        self._retries = retries
        # As a task's result it is sent once, and unlike scattered data it outlives its worker.
        self._program = client.submit(copy, program, pure=False)

    def run(self, tasks: list[list[str]]) -> Iterator[tuple[int, Outcome]]:
        """Yields each task's index and outcome as it ends, and then lets the cluster forget it."""
        if self._program.cancelled():
            raise CancelledError
        futures = self._client.map(
            run, tasks, program=self._program, retries=self._retries, pure=False
        )
        indices = {future.key: index for index, future in enumerate(futures)}
        with _progress_line():
            for count, future in enumerate(as_completed(futures), start=1):
                try:
                    outcome: Outcome = future.result()
                except (CancelledError, CommClosedError):
                    raise
                except Exception as error:
                    raise JobError(f"a task failed on every try: {error}") from error
                future.release()
                if outcome.status == BAD_INPUT:
                    raise JobError(outcome.stderr.strip())
                _show(f"{count}/{len(tasks)} tasks")
                yield indices[future.key], outcome


@contextmanager
def _progress_line() -> Iterator[None]:
    try:
        yield
    finally:
        _show("")


def _show(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)
