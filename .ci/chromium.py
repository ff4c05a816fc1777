"""Just enough of Chromium's DevTools protocol to run a script in a page."""

import itertools
import json
import os
import subprocess
import time


class Chromium:
    """A headless browser, driven over the two pipes of its DevTools protocol."""

    def __init__(self, folder):
        flags = "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run"
        flags += " --disable-background-networking --disable-component-update --disable-sync"
        flags += " --no-sandbox" if os.geteuid() == 0 else ""
        script = 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
        command = ["sh", "-c", script, "sh", *flags.split(), f"--user-data-dir={folder}"]
        # It can reach only the pages that the check serves, under this one name.
        command.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost")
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
        result = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

    def open(self, url):
        self.session = {}
        page = self.call("Target.createTarget", url=url)
        self.session = self.call("Target.attachToTarget", flatten=True, **page)
        self.wait_for("location.protocol != 'about:' && document.readyState == 'complete'")

    def wait_for(self, condition):
        deadline = time.monotonic() + 120
        while not self.evaluate(f"Boolean({condition})"):
            assert time.monotonic() < deadline, f"never true: {condition}"
            time.sleep(0.2)

    def close(self):
        self.process.communicate()
