"""Joins the GLB files of an export's regions into one."""

import json
import os
import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from operator import add
from typing import Any, BinaryIO

from .job import JobError

# The format counts its bytes in 32 bits.
MAX_BYTES = 2**32 - 1
TOO_LARGE = "the meshes pass a GLB file's limit of 4 GiB; shrink the box or raise --level"
HEADER = struct.Struct("<4sII")
CHUNK = struct.Struct("<I4s")
XY = struct.Struct("<2f")

Json = dict[str, Any]


@dataclass
class Node:
    """A child of the root, with what its mesh refers to. Its indices count within itself."""

    fields: Json
    primitives: list[Json] = field(default_factory=list)
    accessors: list[Json] = field(default_factory=list)
    # Each `byteOffset` is in the spool.
    views: list[Json] = field(default_factory=list)

    def order(self) -> tuple[int, list[int], str]:
        """Tiles by their coordinates, then water by its slot, then props by their ids."""
        kind, *words = self.fields["name"].split(" ")
        if kind in ("tile", "water"):
            return int(kind == "water"), [int(word) for word in words], ""
        return 2, [], words[-1]


class Merger:
    """Keeps the vertices in a spool file, so that only the JSON is in memory."""

    def __init__(self, spool: BinaryIO, box: tuple[float, ...]) -> None:
        self._spool = spool
        self._box = box
        self._nodes: dict[str, Node] = {}
        self._asset: Json = {}
        self._root: Json = {}

    def add(self, glb: bytes) -> None:
        """Takes the nodes that no earlier file had. Regions share those on their borders."""
        length, _ = CHUNK.unpack_from(glb, HEADER.size)
        start = HEADER.size + CHUNK.size
        document = json.loads(glb[start : start + length])
        binary = memoryview(glb)[start + length + CHUNK.size :]
        self._asset = document["asset"]
        self._root = document["nodes"][document["scenes"][0]["nodes"][0]]
        for child in self._root.pop("children", []):
            fields = document["nodes"][child]
            if fields["name"] not in self._nodes:
                self._nodes[fields["name"]] = self._detach(Node(fields), document, binary)
        if self._spool.tell() > MAX_BYTES:
            raise JobError(TOO_LARGE)

    def _detach(self, node: Node, document: Json, binary: memoryview) -> Node:
        if "mesh" not in node.fields:
            return node
        accessors: list[int] = []
        views: list[int] = []
        node.primitives = [
            _renumbered(primitive, lambda index: _place(accessors, index))
            for primitive in document["meshes"][node.fields["mesh"]]["primitives"]
        ]
        for accessor in (document["accessors"][index] for index in accessors):
            node.accessors.append({**accessor, "bufferView": _place(views, accessor["bufferView"])})
        node.views = [dict(document["bufferViews"][index]) for index in views]
        contents = [bytearray(binary[v["byteOffset"] :][: v["byteLength"]]) for v in node.views]
        if node.fields["name"].startswith("water "):
            self._stretch_water(node, contents)
        for view, content in zip(node.views, contents, strict=True):
            view["byteOffset"] = self._spool.seek(0, os.SEEK_END)
            self._spool.write(content)
        return node

    def _stretch_water(self, node: Node, contents: list[bytearray]) -> None:
        """Each region has a rectangle of its own. The first is made to cover the whole box."""
        x0, y0, _, x1, y1, _ = self._box
        width, depth = XY.unpack(XY.pack(x1 - x0, y1 - y0))
        node.fields["translation"][:2] = x0, y0
        position = node.accessors[node.primitives[0]["attributes"]["POSITION"]]
        position["max"][:2] = width, depth
        view = position["bufferView"]
        for at in range(
            position["byteOffset"], len(contents[view]), node.views[view]["byteStride"]
        ):
            x, y = XY.unpack_from(contents[view], at)
            XY.pack_into(contents[view], at, width if x else 0, depth if y else 0)

    def write(self, out: BinaryIO) -> None:
        nodes = sorted(self._nodes.values(), key=Node.order)
        views = [view for node in nodes for view in node.views]
        size = sum(view["byteLength"] for view in views)
        text = json.dumps(self._document(nodes, size), separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        total = HEADER.size + CHUNK.size + len(text) + (CHUNK.size + size if size else 0)
        if total > MAX_BYTES:
            raise JobError(TOO_LARGE)
        out.write(HEADER.pack(b"glTF", 2, total) + CHUNK.pack(len(text), b"JSON") + text)
        if size:
            out.write(CHUNK.pack(size, b"BIN\0"))
        for view in views:
            self._spool.seek(view["byteOffset"])
            out.write(self._spool.read(view["byteLength"]))

    def _document(self, nodes: list[Node], size: int) -> Json:
        children: list[Json] = []
        meshes: list[Json] = []
        accessors: list[Json] = []
        views: list[Json] = []
        offset = 0
        for node in nodes:
            children.append(node.fields | ({"mesh": len(meshes)} if node.primitives else {}))
            if node.primitives:
                moved = [_renumbered(p, partial(add, len(accessors))) for p in node.primitives]
                meshes.append({"primitives": moved})
            accessors += [a | {"bufferView": a["bufferView"] + len(views)} for a in node.accessors]
            for view in node.views:
                views.append(view | {"byteOffset": offset})
                offset += view["byteLength"]
        root = self._root | ({"children": list(range(len(children)))} if children else {})
        lists = {
            "scenes": [{"nodes": [len(children)]}],
            "nodes": [*children, root],
            "meshes": meshes,
            "accessors": accessors,
            "bufferViews": views,
            "buffers": [{"byteLength": size}] if size else [],
        }
        # The format forbids empty lists.
        return {"asset": self._asset, "scene": 0} | {k: v for k, v in lists.items() if v}

    def summary(self) -> str:
        tiles = [node for name, node in self._nodes.items() if name.startswith("tile ")]
        corners = sum(n.accessors[p["indices"]]["count"] for n in tiles for p in n.primitives)
        props = sum(name.startswith("prop ") for name in self._nodes)
        return f"{corners // 3} triangles in {len(tiles)} tiles, {props} props"


def _renumbered(primitive: Json, number: Callable[[int], int]) -> Json:
    """A primitive with other numbers for its accessors."""
    attributes = {name: number(index) for name, index in primitive["attributes"].items()}
    return primitive | {"attributes": attributes, "indices": number(primitive["indices"])}


def _place(seen: list[int], index: int) -> int:
    """Where an index is in a list, to which it is added if it is new."""
    if index not in seen:
        seen.append(index)
    return seen.index(index)
