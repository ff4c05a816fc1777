#!/usr/bin/env python3
"""What `--simplify` and `sight` save a host, and whether its world is still whole.

Run it from the project's root after `cargo build --release`. It needs numpy, embreex and libigl.
It visits one place on the main route in each stratum, and exits with 1 if a promise is broken.

  triangles  what a default viewer holds: plain, simplified, and with sight too
  holes      rays from eyes near a viewer that meet less with sight than without
  error      how far simplified meshes and plain ones are from each other, in cells
"""

import argparse
import json
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import igl
import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene
from numpy.typing import NDArray

Floats = NDArray[np.float64]

EYE_HEIGHT = 1.6  # Metres above the route.
EYE_RANGE = 3.9  # Metres. Sight holds for eyes within 4.
EYES = 48
SAME_HIT = 0.01  # Metres between two hits that count as one.
HALF_BOX = 48  # Cells from a place to the sides of the box whose error is measured.


@dataclass
class Options:
    speleo: str
    world: list[str]
    simplify: float
    short: bool

    @property
    def lean(self) -> list[str]:
        return [*self.world, "--simplify", str(self.simplify)]

    def report(self, command: str, flags: list[str]) -> Any:  # noqa: ANN401
        return json.loads(subprocess.check_output([self.speleo, command, *flags, "--json"]))


@dataclass
class Surface:
    """The tiles of a GLB file as one mesh, in world metres."""

    vertices: Floats
    triangles: NDArray[np.int64]

    @staticmethod
    def read(path: Path) -> "Surface":
        data = path.read_bytes()
        (length,) = struct.unpack_from("<I", data, 12)
        scene, start = json.loads(data[20 : 20 + length]), 28 + length

        def rows(number: int, kind: str, per_row: int) -> NDArray[Any]:
            accessor = scene["accessors"][number]
            view = scene["bufferViews"][accessor["bufferView"]]
            offset = start + view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
            strides = (view.get("byteStride", 12), 4)
            return np.ndarray((accessor["count"] // per_row, 3), kind, data, offset, strides)

        vertices, triangles, count = [np.empty((0, 3))], [np.empty((0, 3), np.int64)], 0
        for node in scene["nodes"]:
            if node.get("name", "").startswith("tile "):
                (part,) = scene["meshes"][node["mesh"]]["primitives"]
                local = rows(part["attributes"]["POSITION"], "<f4", 1)
                vertices.append(local + np.array(node["translation"]))
                triangles.append(rows(part["indices"], "<u4", 3).astype(np.int64) + count)
                count += len(local)
        return Surface(np.concatenate(vertices), np.concatenate(triangles))

    def cast(self, origins: Floats, directions: Floats) -> Floats:
        """Each ray's distance to its first hit, or infinity."""
        scene, centre = EmbreeScene(robust=True), origins[0]
        if len(self.triangles) == 0:
            return np.full(len(origins), np.inf)
        near = (self.vertices - centre).astype(np.float32)
        TriangleMesh(scene, near, self.triangles.astype(np.int32))
        starts = (origins - centre).astype(np.float32)
        hits = scene.run(starts, directions.astype(np.float32), output=1)
        return np.where(hits["primID"] < 0, np.inf, hits["tfar"])

    def distances_to(self, other: "Surface") -> Floats:
        """From its vertices and its triangles' centres."""
        points = np.concatenate([self.vertices, self.vertices[self.triangles].mean(axis=1)])
        squared: Floats = igl.point_mesh_squared_distance(points, other.vertices, other.triangles)[
            0
        ]
        return np.sqrt(squared)


class Session:
    """The protocol of a `speleo run`."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(json.dumps(request) + "\n")
        self.process.stdin.flush()
        reply: dict[str, Any] = json.loads(self.process.stdout.readline() or "{}")
        if not reply.get("ok"):
            sys.exit(f"`{request['do']}` failed: {reply.get('error', 'the run has ended')}")
        return reply

    def settle(self, eye: Floats, *, sight: bool) -> int:
        """Returns the triangles that the viewer then holds."""
        self.ask({"do": "viewer", "id": 1, "at": eye.tolist(), "sight": sight})
        return int(self.ask({"do": "settle"})["triangles"])

    def held(self) -> Surface:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "held.glb"
            self.ask({"do": "dump", "to": str(path)})
            return Surface.read(path)

    def eyes_near(self, eye: Floats, random: np.random.Generator) -> Floats:
        """The viewer's own, and points around it that it can see, clear of the rock."""
        points = eye + unit_vectors(EYES, random) * random.uniform(0.5, EYE_RANGE, (EYES, 1))
        density = self.ask({"do": "sample", "points": points.tolist()})["density"]
        clear = points[np.array(density) > 0.3].tolist()
        rays = ({"do": "raycast", "from": eye.tolist(), "to": point} for point in clear)
        return np.array([eye, *(ray["to"] for ray in rays if self.ask(ray)["hit"] is None)])


@contextmanager
def session(options: Options, flags: list[str]) -> Iterator[Session]:
    command, pipe = [options.speleo, "run", *flags], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        yield Session(process)


def unit_vectors(count: int, random: np.random.Generator) -> Floats:
    vectors = random.standard_normal((count, 3))
    lengths: Floats = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / lengths


def places(options: Options) -> dict[str, Floats]:
    """By stratum, an eye over the route where that is nearest to the world's axis."""
    with session(options, options.world) as run:
        route = np.array(run.ask({"do": "route"})["points"])
    eyes = {}
    for stratum in options.report("info", options.world)["strata"][:: 4 if options.short else 1]:
        own = route[(stratum["bottom"] < route[:, 2]) & (route[:, 2] < stratum["top"])]
        if len(own) > 0:
            nearest = own[np.linalg.norm(own[:, :2], axis=1).argmin()]
            eyes[stratum["name"]] = nearest + np.array([0, 0, EYE_HEIGHT])
    return eyes


def triangles(options: Options) -> bool:
    print(f"{'triangles':14}{'plain':>12}{'simplified':>20}{'with sight':>20}")
    rows = {}
    with session(options, options.world) as plain, session(options, options.lean) as lean:
        for name, eye in places(options).items():
            few = lean.settle(eye, sight=True)
            rows[name] = (plain.settle(eye, sight=False), lean.settle(eye, sight=False), few)
    for name, (full, *counts) in [*rows.items(), ("all", np.sum(list(rows.values()), axis=0))]:
        shares = "".join(f"{count:12,}{count / max(full, 1):8.1%}" for count in counts)
        print(f"{name:14}{full:12,}{shares}")
    return True


def holes(options: Options) -> bool:
    count, found = 50_000 if options.short else 400_000, 0
    random = np.random.default_rng(0)
    with session(options, options.lean) as whole, session(options, options.lean) as sighted:
        for name, eye in places(options).items():
            whole.settle(eye, sight=False)
            sighted.settle(eye, sight=True)
            eyes = whole.eyes_near(eye, random)
            rays = eyes[np.arange(count) % len(eyes)], unit_vectors(count, random)
            expected = whole.held().cast(*rays)
            missed = int((sighted.held().cast(*rays) > expected + SAME_HIT).sum())
            hits = np.isfinite(expected).sum()
            print(f"holes  {name:14}{missed} of {hits:,} rays that hit, from {len(eyes)} eyes")
            found += missed
    return found == 0


def exported(options: Options, flags: list[str], box: Floats, level: int) -> Surface:
    with tempfile.TemporaryDirectory() as folder:
        path, corners = Path(folder) / "box.glb", ",".join(map(str, box.flat))
        options.report("export", [*flags, "--box", corners, "--level", str(level), "-o", str(path)])
        return Surface.read(path)


def error(options: Options) -> bool:
    voxel, holds = options.report("info", options.world)["voxel_size"], True
    for number, (name, eye) in enumerate(places(options).items()):
        level = number % 4
        cell = voxel * 2**level
        box = np.array([eye - HALF_BOX * cell, eye + HALF_BOX * cell])
        plain = exported(options, options.world, box, level)
        lean = exported(options, options.lean, box, level)
        both_ways = plain.distances_to(lean) / cell, lean.distances_to(plain) / cell
        p99 = max(float(np.percentile(distances, 99)) for distances in both_ways)
        worst = max(float(distances.max()) for distances in both_ways)
        kept = len(lean.triangles) / len(plain.triangles)
        print(f"error  {name:14}level {level}: p99 {p99:.3f}, max {worst:.3f}; keeps {kept:.1%}")
        holds &= p99 <= options.simplify and worst <= 3 * options.simplify
    return holds


def main() -> None:
    rows = {"triangles": triangles, "holes": holes, "error": error}
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=layout)
    parser.add_argument("rows", nargs="*", metavar="ROW", help="default: all")
    parser.add_argument("--world", default="default")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--simplify", type=float, default=0.2, metavar="X")
    parser.add_argument("--short", action="store_true", help="every fourth stratum, and fewer rays")
    parser.add_argument("--speleo", default="target/release/speleo", help="the program to run")
    args = parser.parse_args()
    if unknown := set(args.rows) - set(rows):
        parser.error(f"there is no row {min(unknown)!r}; there are {', '.join(rows)}")
    options = Options(args.speleo, [args.world, "--seed", args.seed], args.simplify, args.short)
    if broken := [row for row in args.rows or rows if not rows[row](options)]:
        sys.exit(f"out of bounds: {', '.join(broken)}")


if __name__ == "__main__":
    main()
