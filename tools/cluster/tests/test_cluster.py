"""The driver as a user runs it, on two worker processes. `SPELEO` names the binary."""

import json
import os
import struct
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from distributed import Client, LocalCluster

SPELEO = str(Path(os.environ["SPELEO"]).absolute())
DRIVER = str(Path(sys.executable).with_name("speleo-cluster"))
WORLD = """
voxel_size = 0.3
[[strata]]
name = "lake \\u2028 hall"
archetype = "flat_plain"
height = 32
water = { enabled = true, level = 0.3 }
[[strata.decorations]]
profile = { asset = "tree", surface = "floor" }
density = 0.2
companions = [{ profile = { asset = "stone" }, radius = [2, 5] }]
[[strata]]
name = "labyrinth"
archetype = "maze"
height = 32
"""


@pytest.fixture(autouse=True)
def folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch, client: Client) -> None:
    """The workers were started elsewhere, so they cannot see this folder by its relative names."""
    monkeypatch.chdir(tmp_path)
    Path("world.toml").write_text(WORLD)
    client.wait_for_workers(2, timeout=60)


@pytest.fixture(scope="module")
def client() -> Iterator[Client]:
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def run(*command: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, capture_output=True, timeout=300, check=False)


def drive(client: Client, line: str, binary: str = SPELEO) -> subprocess.CompletedProcess[bytes]:
    address = client.scheduler_info()["address"]
    return run(DRIVER, *line.split(), "--scheduler", address, "--speleo", binary)


def faulty_binary(fault: str, calls: range) -> str:
    """A `speleo` that runs some shell code after the calls of these numbers, counted from 0."""
    script = Path("faulty").absolute()
    script.write_text(f"""#!/bin/sh
call=0
until mkdir '{script}'-$call 2>/dev/null; do call=$((call + 1)); done
'{SPELEO}' "$@"
status=$?
if [ $call -ge {calls.start} ] && [ $call -lt {calls.stop} ]; then {fault}; fi
exit $status
""")
    script.chmod(0o755)
    return str(script)


def call_count() -> int:
    return len(list(Path().glob("faulty-*")))


def drive_and_kill_a_worker(client: Client, line: str) -> subprocess.CompletedProcess[bytes]:
    """The fourth task kills the worker that runs it, before that can pass on its result."""
    before = set(client.run(os.getpid).values())
    done = drive(client, line, faulty_binary("kill -9 $PPID", range(3, 4)))
    assert len(before) == 2
    assert len(before - set(client.run(os.getpid).values())) == 1
    return done


def read_glb(name: str) -> tuple[Any, bytes]:
    content = Path(name).read_bytes()
    magic, _, total, length = struct.unpack_from("<4sIII", content)
    assert (magic, total, length % 4) == (b"glTF", len(content), 0)
    return json.loads(content[20 : 20 + length]), content[20 + length :]


def test_a_sweep_that_loses_a_worker_prints_what_one_process_does(client: Client) -> None:
    line = "sweep world.toml --seeds -3..13 --frames 5"
    alone = run(SPELEO, *line.split())
    spread = drive_and_kill_a_worker(client, f"{line} --shards 7")
    assert (alone.returncode, alone.stdout.count(b"\n")) == (0, 16)
    assert (spread.returncode, spread.stdout) == (0, alone.stdout)
    assert call_count() > 7


def test_an_export_that_loses_a_worker_is_the_scene_of_one_process(client: Client) -> None:
    line = "export world.toml --seed 4 --props --box -30.5,-21,-50,27,20.1,-10"
    assert run(SPELEO, *line.split(), "-o", "alone.glb").returncode == 0
    spread = drive_and_kill_a_worker(client, f"{line} --region-tiles 2 -o spread.glb")
    assert spread.returncode == 0, spread.stderr
    document, binary = read_glb("alone.glb")
    assert {node["name"].split()[0] for node in document["nodes"]} >= {"tile", "water", "prop"}
    assert read_glb("spread.glb") == (document, binary)


def test_an_export_of_nothing_is_an_empty_scene(client: Client) -> None:
    line = "export --box 0,0,100,20,1,101"
    run(SPELEO, *line.split(), "-o", "alone.glb")
    drive(client, f"{line} --region-tiles 1 -o spread.glb")
    assert read_glb("spread.glb") == read_glb("alone.glb")


def test_a_crash_is_retried_until_the_retries_are_spent(client: Client) -> None:
    line = "sweep world.toml --seeds 0..2"
    binary = faulty_binary("exit 137", range(4))
    Path("lines").write_text("kept")
    failed = drive(client, f"{line} --retries 1 -o lines", binary)
    assert (failed.returncode, call_count(), Path("lines").read_text()) == (2, 2, "kept")
    assert b"status 137" in failed.stderr
    assert (drive(client, f"{line} -o lines", binary).returncode, call_count()) == (0, 5)
    assert Path("lines").read_bytes() == run(SPELEO, *line.split()).stdout


def test_bad_input_is_reported_and_not_retried(client: Client) -> None:
    Path("world.toml").write_text("voxel_size = 9")
    done = drive(client, "sweep world.toml --seeds 0..2", faulty_binary(":", range(0)))
    assert (done.returncode, done.stdout, call_count()) == (2, b"", 1)
    assert b"`voxel_size` must be from 0.125 to 1" in done.stderr


def test_a_failed_seed_is_a_result(client: Client) -> None:
    Path("world.toml").write_text(WORLD.replace("height = 32", "height = 32\npassages = []"))
    done = drive(client, "sweep world.toml --seeds 0..3 --shards 2")
    assert done.returncode == 1
    assert done.stdout == run(SPELEO, "sweep", "world.toml", "--seeds", "0..3").stdout


def test_a_season_travels_with_the_file_that_names_it(client: Client) -> None:
    assert run(SPELEO, "season", "world.toml", "-o", "season.json").returncode == 0
    Path("live.toml").write_text("layout.season = 'season.json'", encoding="utf-16")
    done = drive(client, "sweep live.toml --seeds 0..1")
    assert done.returncode == 0, done.stderr
    assert done.stdout == run(SPELEO, "sweep", "season.json", "--seeds", "0..1").stdout


@pytest.mark.parametrize(
    ("output", "words"),
    [("./world.toml", b"own input"), ("save/snapshot", b"inside the save"), ("kept", b"read-only")],
)
def test_an_output_replaces_no_input_save_or_read_only_file(
    client: Client, output: str, words: bytes
) -> None:
    assert run(SPELEO, "run", "maze", "--save", "save", "--script", os.devnull).returncode == 0
    Path("kept").write_text("mine")
    Path("kept").chmod(0o444)
    before = Path(output).read_bytes()
    result = drive(client, f"export world.toml --box 0,0,-8,8,8,0 -o {output}")
    assert result.returncode == 2 and words in result.stderr
    assert Path(output).read_bytes() == before
