"""Starts a Dask cluster on this machine, or joins one."""

import json
import logging
import signal
import sys
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from distributed import Client, Nanny, Scheduler, SpecCluster, Worker
from distributed.comm.core import CommClosedError
from distributed.http.routing import RoutingApplication
from distributed.node import ServerNode
from tornado.httpserver import HTTPServer

from .job import JobError

LOOPBACK = "127.0.0.1"
POLL_S = 0.1


class _WithoutHttp(ServerNode):
    """Dask's scheduler and workers each serve HTTP, even with their dashboards turned off."""

    def start_http_server(self, *_: object, **__: object) -> None:
        self.http_application = RoutingApplication()
        self.http_server = HTTPServer(self.http_application)


class _Scheduler(_WithoutHttp, Scheduler):
    pass


class _Worker(_WithoutHttp, Worker):
    def __init__(self, *arguments: Any, **options: Any) -> None:  # noqa: ANN401
        # A terminal's Ctrl-C reaches the workers and their tasks too, but the driver ends them.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        super().__init__(*arguments, **options)


@contextmanager
def local(workers: int) -> Iterator[Client]:
    """Each worker is a process with one thread. They talk over the loopback interface alone."""
    shared = {"host": LOOPBACK, "dashboard": False}
    own = {"worker_class": _Worker, "nthreads": 1, "silence_logs": logging.CRITICAL}
    with (
        SpecCluster(
            scheduler={"cls": _Scheduler, "options": shared | {"port": 0}},
            workers={index: {"cls": Nanny, "options": shared | own} for index in range(workers)},
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@contextmanager
def joined(address: str, wait_s: int) -> Iterator[Client]:
    """Leaving it cancels the tasks that are left."""
    # Dask logs a lost connection with tracebacks, which say no more than the error below.
    logging.disable(logging.CRITICAL)
    try:
        client = Client(address, timeout=wait_s)
    except (OSError, ValueError) as error:
        raise JobError(f"cannot use the scheduler at {address}: {error}") from error
    try:
        if not client.nthreads():
            print(f"waiting for a worker to join {address}", file=sys.stderr)
        yield client
    except Exception as error:
        if isinstance(error, CancelledError | CommClosedError) or client.status != "running":
            raise JobError(f"lost the scheduler at {address}") from error
        raise
    finally:
        with suppress(OSError, CancelledError):
            client.close()


def scheduler_in(file: Path, wait_s: int) -> str:
    """The address in a scheduler's file. One that was started with the driver needs a moment."""
    deadline = time.monotonic() + wait_s
    if not file.exists():
        print(f"waiting up to {wait_s} s for {file}", file=sys.stderr)
    while True:
        try:
            return str(json.loads(file.read_bytes())["address"])
        except FileNotFoundError:
            problem = "does not exist"
        except (ValueError, KeyError, TypeError):
            problem = "holds no scheduler's address"
        if time.monotonic() >= deadline:
            raise JobError(f"{file} {problem} after {wait_s} s; is the scheduler running?")
        time.sleep(POLL_S)
