"""The `speleo-cluster` command."""

import argparse
import math
import re
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from .cluster import joined, local, scheduler_in
from .export import Export, export
from .job import Job, JobError
from .output import open_output
from .sweep import sweep
from .task import BAD_INPUT, CHECK_FAILED, Program, World, inputs_of

MAX_COORDINATE = 1e7


def main() -> int:
    """The exit status is that of `speleo`, and 2 also if the cluster fails."""
    args = _parser().parse_args(_with_attached_values(sys.argv[1:]))
    # A batch system stops a job with SIGTERM, after which the same must be cleared away.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        return _run(args)
    except (JobError, OSError) as error:
        print(error, file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return 130


def _run(args: argparse.Namespace) -> int:
    # Tasks run in scratch folders, where a relative path would lead nowhere.
    is_relative = Path(args.speleo).name != args.speleo and Path(args.speleo).exists()
    binary = str(Path(args.speleo).absolute()) if is_relative else args.speleo
    program = Program(binary, World.read(args.world), args.threads, args.timeout)
    if args.local:
        cluster = local(args.local)
    else:
        cluster = joined(args.scheduler or scheduler_in(args.scheduler_file, args.wait), args.wait)
    with open_output(args.output, inputs_of(args.world)) as out, cluster as client:
        job = Job(client, program, args.retries)
        if args.command == "sweep":
            return 0 if sweep(job, args.seeds, args.frames, args.shards, out) else CHECK_FAILED
        wanted = Export(args.box, args.level, args.props, args.seed, args.region_tiles)
        summary = export(job, wanted, out)
    print(f"{args.output}: {summary}")
    return 0


def _parser() -> argparse.ArgumentParser:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("world", nargs="?", default="default", help="as for `speleo`")
    where = shared.add_mutually_exclusive_group(required=True).add_argument
    where("--scheduler", metavar="ADDRESS", type=_address, help="a running Dask scheduler")
    where(
        "--scheduler-file", metavar="FILE", type=Path, help="the file in which one gave its address"
    )
    where("--local", metavar="N", type=_whole(1, 256), help="start N workers on this machine")
    flag = shared.add_argument
    flag("--wait", metavar="S", type=_whole(1, 10**6), default=20, help="for the scheduler (20)")
    flag("--speleo", metavar="PATH", default="speleo", help="the binary, on the workers")
    flag("--threads", metavar="N", type=_whole(1, 256), default=1, help="in each task (1)")
    flag("--retries", metavar="N", type=_whole(0, 100), default=2, help="of a failed task (2)")
    flag("--timeout", metavar="S", type=_whole(1, 10**6), help="seconds before a task fails")

    parser = argparse.ArgumentParser(description="Run Speleo's batch work on a Dask cluster.")
    command = parser.add_subparsers(dest="command", required=True).add_parser
    flag = command("sweep", parents=[shared], help="`speleo sweep`, in shards").add_argument
    flag("--seeds", metavar="A..B", type=_seeds, required=True, help="B is not included")
    flag("--frames", metavar="N", type=_whole(0, 2**63), default=0, help="to soak each seed")
    flag("--shards", metavar="N", type=_whole(1, 10_000), help="tasks (one for 16 seeds)")
    flag("-o", "--output", metavar="FILE", type=Path, help="in place of standard output")

    flag = command("export", parents=[shared], help="`speleo export`, in regions").add_argument
    flag("--box", metavar="x0,y0,z0,x1,y1,z1", type=_box, required=True, help="in metres")
    flag("--level", metavar="L", type=_whole(0, 30), default=0, help="of detail (0)")
    flag("--props", action="store_true", help="also write the props")
    flag("--seed", metavar="N", type=int, help="replaces the world's")
    flag("--region-tiles", metavar="N", type=_whole(1, 100), default=16, help="to an edge (16)")
    flag("-o", "--output", metavar="FILE", type=Path, required=True, help="the GLB file")
    return parser


def _with_attached_values(words: list[str]) -> list[str]:
    """Joins `--box -8,…` into one word, since argparse would take the value for a flag."""
    merged: list[str] = []
    for word in words:
        if merged and merged[-1] in ("--box", "--seeds"):
            merged[-1] += f"={word}"
        else:
            merged.append(word)
    return merged


def _whole(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"must be a whole number from {least} to {most}")
        return int(text)

    return parse


def _address(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("must be an address, such as tcp://head:8786")
    return text


def _seeds(text: str) -> range:
    ends = re.fullmatch(r"(-?\d+)\.\.(-?\d+)", text)
    if not ends or int(ends[1]) >= int(ends[2]):
        raise argparse.ArgumentTypeError("must be two integers, the lesser first, as in 0..100")
    return range(int(ends[1]), int(ends[2]))


def _box(text: str) -> tuple[float, ...]:
    try:
        box = tuple(map(float, text.split(",")))
    except ValueError:
        box = (math.nan,)
    if len(box) != 6 or not all(abs(number) <= MAX_COORDINATE for number in box):
        raise argparse.ArgumentTypeError("must be six numbers within ±10,000 km")
    if any(low > high for low, high in zip(box[:3], box[3:], strict=True)):
        raise argparse.ArgumentTypeError("must give its lower corner first")
    return box
