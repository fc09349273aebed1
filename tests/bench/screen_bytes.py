#!/usr/bin/env python3
"""Count the bytes that the browser sends for its first screen, for each kind of key, and while idle.

Each figure is the worst of several presses in the flat view under xterm-256color. Exits 1 if one is over its budget.
"""
import argparse
import contextlib
import fcntl
import os
import random
import select
import struct
import subprocess
import sys
import tempfile
import termios
from pathlib import Path

STEPS = ["first paint", "cursor step", "scroll by a line", "page", "idle"]
BUDGETS = {(80, 24): [4000, 350, 400, 2000, 0], (200, 50): [9000, 600, 700, 5000, 0]}
PRESSES = 12
PAGES = 4
QUIET_SECONDS = 0.1
PATIENCE_SECONDS = 30
IDLE_SECONDS = 2


class Browser:
    """ncprof on a pseudo-terminal."""

    def __init__(self, command: list[str], columns: int, rows: int, settings: str) -> None:
        self.terminal, other_end = os.openpty()
        fcntl.ioctl(self.terminal, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
        environment = {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "XDG_CONFIG_HOME": settings}
        self.process = subprocess.Popen(command, stdin=other_end, stdout=other_end, env=environment,
                                        start_new_session=True,
                                        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        os.close(other_end)

    def listen(self, patience: float) -> bytes:
        """All that comes before the next pause."""
        received = b""
        while select.select([self.terminal], [], [], QUIET_SECONDS if received else patience)[0]:
            received += os.read(self.terminal, 1 << 16)
        return received

    def first_paint(self) -> int:
        received = b""
        while b"Function" not in received:
            more = self.listen(PATIENCE_SECONDS)
            if not more:
                sys.exit("the flat view never showed")
            received += more
        return len(received)

    def press(self, keys: str) -> int:
        os.write(self.terminal, keys.encode())
        return len(self.listen(IDLE_SECONDS))

    def listen_to_the_end(self) -> None:
        with contextlib.suppress(OSError):  # which is how a terminal tells that its program has gone
            while self.listen(PATIENCE_SECONDS):
                pass

    def close(self) -> None:
        self.process.terminate()
        self.listen_to_the_end()
        self.process.wait(PATIENCE_SECONDS)
        os.close(self.terminal)


def measure(browser: Browser, rows: int) -> list[int]:
    """In the order of STEPS."""
    first_paint = browser.first_paint()
    browser.press("j")  # which may also clear a warning off the key line
    step = max(browser.press("j") for _ in range(PRESSES))
    browser.press("j" * rows)
    scroll = max(browser.press("j") for _ in range(PRESSES))
    browser.press("g")
    page = max(browser.press(" ") for _ in range(PAGES))
    return [first_paint, step, scroll, page, len(browser.listen(IDLE_SECONDS))]


def write_sample(path: Path) -> None:
    """Folded stacks of 400 functions, with names and costs as uneven as a real program's."""
    chance = random.Random(1)
    words = "parse table hash order report buffer render index merge scan token queue".split()
    names = [f"{chance.choice(words)}::{'_'.join(chance.sample(words, chance.randint(1, 3)))}{number}"
             for number in range(400)]
    with path.open("w") as out:
        for number, name in enumerate(names):
            for _ in range(chance.randint(1, 3)):
                callers = ";".join(chance.sample(names, chance.randint(1, 3)))
                print(f"main;{callers};{name} {1000000 // (number + 1)}", file=out)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ncprof")
    parser.add_argument("profile", nargs="?", help="one with some hundreds of functions; by default, a made-up one")
    options = parser.parse_args()
    is_over = False
    with tempfile.TemporaryDirectory() as folder:
        sample = Path(folder) / "sample.folded"
        write_sample(sample)
        print(f"{'size':8}{'step':18}{'bytes':>6}{'budget':>8}")
        for (columns, rows), budgets in BUDGETS.items():
            browser = Browser([os.path.abspath(options.ncprof), options.profile or str(sample)], columns, rows, folder)
            for step, sent, budget in zip(STEPS, measure(browser, rows), budgets):
                print(f"{f'{columns}x{rows}':8}{step:18}{sent:6}{budget:8}{'  over' if sent > budget else ''}")
                is_over |= sent > budget
            browser.close()
    return int(is_over)


if __name__ == "__main__":
    sys.exit(main())
