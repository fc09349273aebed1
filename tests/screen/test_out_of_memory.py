"""Each allocation of the browser fails in turn. Once it shows a profile, it lives on."""
import os
import random
import termios

import pytest

import terminals
from harness import DATA, LONG, NCPROF

FAILING = NCPROF + "-failing"
pytestmark = pytest.mark.skipif(not os.path.exists(FAILING), reason="ncprof-failing is not built; `make check` does it")
SCRIPTS = [[], *([digit] for digit in "234567890i"), ["\r", "j\r", "["], ["/", "a\r", "n"], ["?"], ["\x12"], ["y"],
           ["s", "j\r"], ["t", "j\r"], ["m", "j\r"], ["f", "a\r"], ["e", "\r"]]


@pytest.mark.parametrize("keys", SCRIPTS if LONG else SCRIPTS[::5], ids=repr)
def test_each_allocation_fails(keys, wire, folder, monkeypatch):
    def browse(keys, failing=0):
        report = folder / "report"
        session = wire(DATA / "perf" / "call-graphs.txt",
                       env={"FAIL_FIRST": str(failing), "FAIL_LAST": str(failing), "FAIL_REPORT": str(report)})
        session.expect(b"call-graphs|ut of memory")
        for key in keys:
            session.send(key).receive(0.01)
        while session.process.poll() is None:
            session.send("\x1b\x1b").receive(0.03)
            session.send("q").receive(0.03)
        assert session.status() in ([0] if keys else [0, 1]), (failing, session.received[-999:])
        assert termios.tcgetattr(session.master) == session.modes
        session.close()
        requests, leaked = map(int, report.read_text().split())
        assert leaked == 0, failing
        return requests

    monkeypatch.setattr(terminals, "NCPROF", FAILING)
    requests = range(browse([]) + 1 if keys else 1, browse(keys) + 1)
    for failing in requests if LONG else random.Random(repr(keys)).sample(requests, min(len(requests), 3)):
        browse(keys, failing)
