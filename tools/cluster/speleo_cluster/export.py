"""An export in regions."""

import itertools
import math
import tempfile
from dataclasses import dataclass
from typing import BinaryIO

from .glb import Merger
from .job import Job, JobError
from .task import OUTPUT

TILE_CELLS = 32
MAX_REGIONS = 100_000


@dataclass(frozen=True)
class Export:
    """The flags of `speleo export`, and how to split it."""

    box: tuple[float, ...]
    level: int
    props: bool
    seed: int | None
    region_tiles: int


def export(job: Job, wanted: Export, out: BinaryIO) -> str:
    """Writes the scene that one `speleo export` would, and returns a summary of it."""
    seed = [] if wanted.seed is None else [f"--seed={wanted.seed}"]
    [(_, info)] = job.run([["info", "--json", *seed]])
    tile_size = float(str(info.report()["voxel_size"])) * TILE_CELLS * 2**wanted.level
    regions = _split(wanted.box, tile_size * wanted.region_tiles)

    shared = ["export", f"--level={wanted.level}", f"--output={OUTPUT}", *seed]
    shared += ["--props"] if wanted.props else []
    tasks = [[*shared, "--box=" + ",".join(map(repr, region))] for region in regions]
    with tempfile.TemporaryFile() as spool:
        merger = Merger(spool, wanted.box)
        for _, outcome in job.run(tasks):
            merger.add(outcome.output)
        merger.write(out)
        return f"{merger.summary()}, from {len(regions)} regions"


def _split(box: tuple[float, ...], edge: float) -> list[tuple[float, ...]]:
    """Cuts a box at the multiples of `edge`, where tiles meet."""
    ends = list(zip(box[:3], box[3:], strict=True))
    cuts = [range(math.floor(low / edge) + 1, math.ceil(high / edge)) for low, high in ends]
    count = math.prod(len(inner) + 1 for inner in cuts)
    if count > MAX_REGIONS:
        raise JobError(
            f"the box makes {count} regions; the limit is {MAX_REGIONS}, "
            "so shrink it, or raise --region-tiles or --level"
        )
    spans = [
        itertools.pairwise([low, *(c * edge for c in inner if low < c * edge < high), high])
        for (low, high), inner in zip(ends, cuts, strict=True)
    ]
    return [(x0, y0, z0, x1, y1, z1) for (x0, x1), (y0, y1), (z0, z1) in itertools.product(*spans)]
