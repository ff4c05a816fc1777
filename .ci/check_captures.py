"""check_captures.py SPELEO READ_TRACY FOLDER: the checks of .ci/captures."""

import itertools
import json
import os
import socket
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

COUNTERS = ["backlog", "edit_bytes", "mesh_bytes"]
STAGES = set("plan edit classify density mesh seam simplify sight deco volume path barrier".split())
SOAK = "soak --frames 300 --distance 96 --threads 2 --sight --simplify 0.2 --json".split()

# The importer of the Performance panel in Chromium's DevTools. It reads no counters.
IMPORT = """async text => {
    const Trace = await import("./models/trace/trace.js");
    const model = Trace.TraceModel.Model.createWithAllHandlers();
    await model.parse(JSON.parse(text).traceEvents);
    // A span that sticks out of its parent gets no node, and is not drawn.
    const spans = thread => thread.entries.filter(entry => entry.ph == "X" && thread.entryToNode.has(entry)).map(
        span => [span.name, thread.entryToNode.get(span).parent?.entry.name ?? null, span.args.subject ?? ""]);
    const threads = Trace.Handlers.Threads.threadsInTrace(model.parsedTrace().data);
    return Object.fromEntries(threads.map(thread => [thread.name, spans(thread)]));
}"""


def record_soak(speleo, read_tracy, trace):
    """Returns the rows that Tracy would have got."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = str(spare.getsockname()[1])
    command, environment = [speleo, *SOAK, "--trace", trace], {**os.environ, "TRACY_PORT": port}
    with subprocess.Popen(command, env=environment, cwd=trace.parent, stdout=subprocess.DEVNULL) as soak:
        addresses = []
        while not addresses:
            assert soak.poll() is None, "the soak never listened"
            time.sleep(0.01)
            sockets = subprocess.check_output(["ss", "-Hlntup"], text=True).splitlines()
            addresses = [line.split()[4] for line in sockets if f"pid={soak.pid}," in line]
        assert addresses == [f"127.0.0.1:{port}"], addresses
        rows = subprocess.check_output([read_tracy, port], text=True)
    assert soak.returncode == 0
    return [row.split("\t") for row in rows.splitlines()]


class Chromium:
    """A headless browser, driven over the two pipes of its DevTools protocol."""

    def __init__(self, folder):
        flags = "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run"
        flags += " --disable-background-networking --disable-component-update --disable-sync"
        flags += " --no-sandbox" if os.geteuid() == 0 else ""
        script = 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
        command = ["sh", "-c", script, "sh", *flags.split(), f"--user-data-dir={folder}"]
        # It needs no network, so it resolves no name.
        command.append("--host-resolver-rules=MAP * ~NOTFOUND")
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.numbers, self.unread, self.session = itertools.count(1), b"", {}

    def call(self, method, **params):
        request = {"id": next(self.numbers), "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while True:
            while b"\0" not in self.unread:
                more = self.process.stdout.read1()
                assert more, "Chromium has exited"
                self.unread += more
            message, self.unread = self.unread.split(b"\0", 1)
            reply = json.loads(message)
            if reply.get("id") == request["id"]:
                assert "result" in reply, reply
                return reply["result"]

    def evaluate(self, expression):
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in result, result
        return result["result"]["value"]

    def import_trace(self, text):
        page = self.call("Target.createTarget", url="devtools://devtools/bundled/trace_app.html")
        self.session = self.call("Target.attachToTarget", flatten=True, **page)
        deadline = time.monotonic() + 60
        while not self.evaluate("location.protocol == 'devtools:' && document.readyState == 'complete'"):
            assert time.monotonic() < deadline, "DevTools never loaded"
            time.sleep(0.2)
        return self.evaluate(f"({IMPORT})({json.dumps(text)})")

    def close(self):
        self.process.communicate()


def check_import(threads, summary):
    """Returns how often each stage ran on each subject."""
    assert sorted(threads) == ["host", "worker 1"], list(threads)
    zones, frames = Counter(), 0
    for thread, spans in threads.items():
        for name, parent, subject in spans:
            is_frame = name == "frame"
            assert parent == ("frame" if thread == "host" and not is_frame else None), (thread, name, parent)
            frames += is_frame
            if not is_frame:
                zones[name, subject] += 1
    assert frames == summary["frames"]

    # The summary leaves out the frames in which no job ran, but each has its two barriers too.
    expected = {name: spread["count"] for name, spread in summary["stage_ms"].items()}
    expected["barrier"] = 2 * frames
    counts = Counter(name for name, _ in zones.elements())
    assert counts == expected and set(counts) == STAGES, (counts, expected)
    print(f"Chromium imported {frames} frames and {zones.total()} zones, as `speleo profile` counts them")
    return zones


def check_live(rows, traced):
    names = {kind: Counter(name for own, name, _ in rows if own == kind) for kind in ["zone", "plot", "frame"]}
    # A plan may be over before the connection is made, so only the other stages must show.
    assert STAGES - {"plan"} <= set(names["zone"]) <= STAGES, names["zone"]
    assert sorted(names["plot"]) == COUNTERS and list(names["frame"]) == ["speleo"], names
    assert all(any(row[:2] == ["plot", name] and float(row[2]) > 0 for row in rows) for name in COUNTERS)
    # Tracy misses the moments before it connects, and also hears the soak's peer.
    heard = traced & Counter((name, text) for kind, name, text in rows if kind == "zone")
    assert heard.total() > 0.9 * traced.total(), (heard.total(), traced.total())
    print(f"{heard.total()} of them came live, with their subjects, in {names['frame'].total()} frames of two worlds")


def main(speleo, read_tracy, folder):
    trace = Path(folder) / "soak.json"
    rows = record_soak(speleo, read_tracy, trace)
    summary = json.loads(subprocess.check_output([speleo, "profile", trace, "--json"]))
    browser = Chromium(Path(folder) / "chromium")
    try:
        threads = browser.import_trace(trace.read_text())
    finally:
        browser.close()
    check_live(rows, check_import(threads, summary))


if __name__ == "__main__":
    main(*sys.argv[1:])
