"""How long the browser takes to answer a key, and to show its first screen."""
import os
import select
import time

from screen_bytes import PATIENCE_SECONDS, Browser

# Every one of these changes the screen, in any profile.
KEYS = ["j", "j", " ", "G", "g", ">", ">", "<", "<", "r", "r", "j", "/", "u", "p", "d", "\r", "n", "N", "2", "j", "\r",
        "4", "j", "5", "j", "6", "j", "i", "1", "&", "s", "c", "\r"]
# Not for a flat table, which refuses them and leaves their prompt open to swallow the keys that follow.
LENSES = "fcxcHc"


def seconds_until(browser: Browser, start: float, mark: bytes) -> float:
    received = b""
    while not received or mark not in received:
        if not select.select([browser.terminal], [], [], PATIENCE_SECONDS)[0]:
            raise TimeoutError(f"the screen never showed {mark!r}")
        received += os.read(browser.terminal, 1 << 16)
    return time.perf_counter() - start


def seconds_for_key(browser: Browser, key: str) -> float:
    """To the last byte of the answer, so that a progress line does not pass for it."""
    last = start = time.perf_counter()
    os.write(browser.terminal, key.encode())
    patience = 1.0
    while select.select([browser.terminal], [], [], patience)[0]:
        is_progress = b"^C" in os.read(browser.terminal, 1 << 16)
        last = time.perf_counter()
        patience = PATIENCE_SECONDS if is_progress else 0.03
    return last - start


def key_times(command: list[str], settings: str, changes_by: str) -> tuple[dict[str, float], dict[str, float]]:
    """For the keys that move, sort, search or change view; and for the keys in `changes_by`."""
    browser = Browser(command, 120, 40, settings)
    browser.first_paint()
    changes = {}
    moves = {f"{key!r}, key {number}": seconds_for_key(browser, key) for number, key in enumerate(KEYS, 1)}
    seconds_for_key(browser, "c")
    for number, key in enumerate(changes_by, 1):
        changes[f"{key!r}, change {number}"] = seconds_for_key(browser, key)
        if key in "fxH":
            changes[f"{key!r}, change {number}"] += seconds_for_key(browser, "\r")
    browser.close()
    return moves, changes


def seconds_to_first_screen(command: list[str], settings: str, mark: bytes) -> float:
    """A shell holds the program back until the clock runs, so that starting a process from Python is left out."""
    browser = Browser(["/bin/sh", "-c", 'echo ready; read -r line; exec "$@"', "sh", *command], 80, 24, settings)
    seconds_until(browser, 0, b"ready")
    start = time.perf_counter()
    os.write(browser.terminal, b"\n")
    seconds = seconds_until(browser, start, mark)
    browser.close()
    return seconds
