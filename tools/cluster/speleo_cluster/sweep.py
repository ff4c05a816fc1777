"""A sweep in shards."""

import heapq
import json
from typing import BinaryIO

from .job import Job, JobError

# Enough to outweigh a task's start, and few enough that a lost one costs little.
SEEDS_PER_SHARD = 16
MAX_SHARDS = 10_000


def sweep(job: Job, seeds: range, frames: int, shards: int | None, out: BinaryIO) -> bool:
    """Writes the lines that one `speleo sweep` would print, and says whether all seeds passed."""
    total = seeds.stop - seeds.start
    count = min(shards or -(-total // SEEDS_PER_SHARD), total, MAX_SHARDS)
    shared = ["sweep", f"--seeds={seeds.start}..{seeds.stop}", f"--frames={frames}"]
    tasks = [[*shared, f"--shard={index}/{count}"] for index in range(count)]

    parts, passed = [], True
    for index, outcome in job.run(tasks):
        # Not `splitlines`, which also splits at separators that JSON text may hold.
        lines = outcome.stdout.split("\n")[:-1]
        part = [(json.loads(line)["seed"], line) for line in lines]
        expected = seeds[(index - seeds.start) % count :: count]
        if [seed for seed, _ in part] != list(expected):
            raise JobError(f"shard {index}/{count} did not print each of its seeds once")
        parts.append(part)
        passed &= outcome.status == 0
    out.writelines(f"{line}\n".encode() for _, line in heapq.merge(*parts))
    return passed
