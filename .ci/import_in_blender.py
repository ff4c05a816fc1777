"""Imports a GLB into Blender, and fails unless each corner keeps its six bytes."""

import json
import struct
import sys
from pathlib import Path
from typing import Any

import bpy  # type: ignore[import-not-found]

SETS = ["TEXCOORD_0", "TEXCOORD_1", "TEXCOORD_2"]
VALUES = ["rock", "stratum", "palette", "slope", "neighbour's weight", "neighbour's palette"]

Corner = tuple[tuple[float, ...], tuple[int, ...]]


def corners_in_file(path: Path) -> dict[str, list[Corner]]:
    """By node: each triangle corner's position and bytes."""
    content = path.read_bytes()
    (length,) = struct.unpack_from("<I", content, 12)
    document, binary = json.loads(content[20 : 20 + length]), content[28 + length :]

    def read(index: int, layout: str) -> list[tuple[Any, ...]]:
        accessor = document["accessors"][index]
        view = document["bufferViews"][accessor["bufferView"]]
        start = view["byteOffset"] + accessor.get("byteOffset", 0)
        stride = view.get("byteStride", struct.calcsize(layout))
        offsets = range(start, start + accessor["count"] * stride, stride)
        return [struct.unpack_from(layout, binary, offset) for offset in offsets]

    corners: dict[str, list[Corner]] = {}
    for node in (node for node in document["nodes"] if "mesh" in node):
        [primitive] = document["meshes"][node["mesh"]]["primitives"]
        positions = read(primitive["attributes"]["POSITION"], "<3f")
        pairs = [read(primitive["attributes"][name], "2B") for name in SETS]
        corners[node["name"]] = [
            # Blender turns Y up into Z up.
            ((x, -z, y), tuple(byte for pair in pairs for byte in pair[index]))
            for (index,) in read(primitive["indices"], "<I")
            for x, y, z in [positions[index]]
        ]
    return corners


def corners_in_blender(node: str) -> list[Corner]:
    mesh = bpy.data.objects[node].data
    positions = [tuple(vertex.co) for vertex in mesh.vertices]
    # Blender counts V from the other end.
    layers = [
        [(as_byte(item.uv[0]), as_byte(1 - item.uv[1])) for item in layer.data]
        for layer in mesh.uv_layers
    ]
    return [
        (positions[loop.vertex_index], tuple(byte for it in layers for byte in it[loop.index]))
        for loop in mesh.loops
    ]


def as_byte(share: float) -> int:
    byte = round(share * 255)
    if abs(share * 255 - byte) > 1e-3:
        sys.exit(f"{share} is no whole number of 255ths")
    return byte


def main() -> None:
    path = Path(sys.argv[1])
    expected = corners_in_file(path)
    for index, name in enumerate(VALUES):
        if len({values[index] for corners in expected.values() for _, values in corners}) < 2:
            sys.exit(f"the file proves nothing, since its {name} never varies")

    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(path))
    for name, corners in expected.items():
        if corners_in_blender(name) != corners:
            sys.exit(f"{name} has other values in Blender")
    count = sum(map(len, expected.values()))
    print(f"Blender {bpy.app.version_string} kept {count} corners of {len(expected)} meshes")


if __name__ == "__main__":
    main()
