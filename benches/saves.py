#!/usr/bin/env python3
"""What a long tunnel costs to store and to open, beside the first release in the same run.

Run it from the project's root after `cargo build --release`. Each build digs the same winding
tunnel of radius 2 m into a save. A new process then opens that, and settles a default viewer at the
tunnel's start, on one thread. Times are the least of three. A save's journal holds edits in a few
bytes each, but they must be made again on opening; `folded` is the size of a copy with none there.
"""

import argparse
import math
import subprocess
import tempfile
import time
from pathlib import Path

from play import RELEASED, SPELEO, Game, build_release

MIB = 1 << 20
START = [0.0, 0.0, -700.0]


def close(game: Game) -> None:
    game.process.communicate()
    if game.process.returncode:
        raise SystemExit("the run failed")


def dig(binary: Path, save: str, kilometres: int) -> float:
    """Returns the seconds that it took."""
    game, at, began = Game(binary, "1", "--save", save), START, time.perf_counter()
    for stretch in range(100 * kilometres):
        heading, dip = math.sin(stretch * 0.11), math.sin(stretch * 0.3) / 5
        along = [
            math.cos(heading) * math.cos(dip),
            math.sin(heading) * math.cos(dip),
            math.sin(dip),
        ]
        to = [start + 10 * step for start, step in zip(at, along, strict=True)]
        game.ask("carve", capsule={"from": at, "to": to, "radius": 2})
        at = to
    close(game)
    return time.perf_counter() - began


def size(save: str) -> float:
    return sum(file.stat().st_size for file in Path(save).iterdir()) / MIB


def folded_size(binary: Path, save: str) -> float:
    with tempfile.TemporaryDirectory() as copy:
        subprocess.run([binary, "run", save, "--save", copy], input=b"", check=True)
        return size(copy)


def open_and_settle(binary: Path, save: str) -> tuple[float, float, float]:
    """The seconds until it is open and until it has settled, and the peak MiB."""
    began = time.perf_counter()
    game = Game(binary, "1", "--save", save)
    game.ask("hash")
    opened = time.perf_counter() - began
    game.settle(START)
    settled = time.perf_counter() - began
    status = Path(f"/proc/{game.process.pid}/status").read_text()
    close(game)
    return opened, settled, int(status.split("VmHWM:")[1].split()[0]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kilometres", nargs="*", type=int, default=[3, 30])
    lengths = parser.parse_args().kilometres
    build_release()
    print("build      km   dig s   disk MiB   folded   open s   settled s   peak MiB")
    for name, binary in [("released", RELEASED / SPELEO), ("this", SPELEO)]:
        for kilometres in lengths:
            with tempfile.TemporaryDirectory() as save:
                dug = dig(binary, save, kilometres)
                disk, folded = size(save), folded_size(binary, save)
                runs = [open_and_settle(binary, save) for _ in range(3)]
            opened, settled, peak = map(min, zip(*runs, strict=True))
            sizes = f"{disk:11.1f}{folded:9.1f}"
            print(
                f"{name:9}{kilometres:4}{dug:8.1f}{sizes}{opened:9.2f}{settled:12.2f}{peak:11.0f}"
            )


if __name__ == "__main__":
    main()
