"""Two ways to hold ncprof's terminal: tmux, to see the screen, and a bare pseudo-terminal, to see the bytes.
Both wait for content, never for a set time."""
import fcntl
import os
import re
import select
import shlex
import struct
import subprocess
import termios
import time
from pathlib import Path

import pytest

from harness import NCPROF

PATIENCE = float(os.environ.get("NCPROF_PATIENCE", 60))  # seconds
KEY_NAME = re.compile("C-.|Enter|Escape|Tab|B?Space|Up|Down|Left|Right|Home|End|PgUp|PgDn")
ENVIRONMENT = {"LC_ALL": "C.UTF-8", "NO_COLOR": "", "COLORFGBG": "", "VISUAL": "", "EDITOR": "", "ESCDELAY": "20"}
FAILING = NCPROF + "-failing"  # see tests/faults/failing_memory.c
needs_failing_build = pytest.mark.skipif(not os.path.exists(FAILING), reason="`make check` builds ncprof-failing")


def wait_until(condition, describe):
    deadline, pause = time.monotonic() + PATIENCE, 0.002
    while not (result := condition()):
        assert time.monotonic() < deadline, describe()
        time.sleep(pause)
        pause = min(pause * 2, 0.1)
    return result


class Screen:
    """A command in a tmux session. When it ends, its status and the terminal's modes are printed."""

    def __init__(self, socket, name, command, folder, size, env):
        self.socket, self.name, self.lines, self.is_open = socket, name, [], True
        settings = {**ENVIRONMENT, "XDG_CONFIG_HOME": str(folder / "config"), "TERM": "tmux-256color", **env}
        script = (f'before=$(stty -g); {command}; status=$?; [ "$before" = "$(stty -g)" ] && modes=kept; '
                  'echo "ended: status $status, modes ${modes:-changed}"; exec cat')
        self.tmux("new-session", "-d", "-s", name, "-x", size[0], "-y", size[1], "-c", folder, "env",
                  *[f"{key}={value}" for key, value in settings.items()], "sh", "-c", script)

    def tmux(self, *arguments):
        return subprocess.run(["tmux", "-u", "-S", self.socket, *map(str, arguments)], check=True, capture_output=True,
                              timeout=PATIENCE).stdout.decode()

    def close(self):
        if self.is_open:
            self.tmux("kill-session", "-t", self.name)
        self.is_open = False

    def press(self, *keys):
        """Keys by tmux's names; any other word is typed as it stands."""
        commands = []
        for key in keys:
            words = [key] if KEY_NAME.fullmatch(key) else ["-H", *key.encode().hex(" ").split()]
            commands += ["send-keys", "-t", self.name, *words, ";"]
        self.tmux(*commands[:-1])
        return self

    def resize(self, columns, rows):
        self.tmux("resize-window", "-t", self.name, "-x", columns, "-y", rows)
        return self

    @property
    def text(self):
        return "\n".join(self.lines)

    def until(self, condition, wanted):
        """Waits until the screen's text meets a condition."""
        def look():
            self.lines = self.tmux("capture-pane", "-p", "-t", self.name).splitlines()
            if condition(self.text):
                return True
            assert "ended: status" not in self.text, f"ended while waiting for {wanted}:\n{self.text}"
            return False

        wait_until(look, lambda: f"never saw {wanted}:\n{self.text}")
        return self

    def see(self, *texts, without=()):
        without = [without] if isinstance(without, str) else without
        return self.until(lambda screen: all(text in screen for text in texts) and
                          not any(text in screen for text in without), f"{texts} without {without}")

    def match(self, *patterns):
        return self.until(lambda screen: all(re.search(pattern, screen, re.M) for pattern in patterns), patterns)

    def on(self, name):
        """Waits for the cursor to be on a row that has this word."""
        return self.match(rf"^>.*(?<!\w){re.escape(name)}(?!\w)")

    def order(self, *names):
        """Waits for rows that end in these names, one after the other."""
        return self.match(r"\n.*".join(re.escape(name) for name in names) + "$")

    def styled(self):
        """The screen with its escape codes."""
        return self.tmux("capture-pane", "-p", "-e", "-t", self.name)

    def process_id(self):
        """Of the command."""
        shell = self.tmux("display", "-p", "-t", self.name, "#{pane_pid}").strip()
        return int(Path(f"/proc/{shell}/task/{shell}/children").read_text())

    def has_ended(self, status=0):
        self.see(f"ended: status {status}, modes kept")
        assert self.tmux("display", "-p", "-t", self.name, "#{alternate_on} #{cursor_flag}").split() == ["0", "1"]
        return self


def process_state(process_id):
    """S while it sleeps, and T while it is stopped."""
    return Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()[0]


def command_line(*arguments):
    return shlex.join([NCPROF, *map(str, arguments)])


class Wire:
    """ncprof as the leader of a session on a pseudo-terminal."""

    def __init__(self, arguments, folder, size, env, stdin=None, prepare=lambda: None):
        def take_terminal():
            fcntl.ioctl(1, termios.TIOCSCTTY, 0)
            prepare()

        self.master, slave = os.openpty()
        self.resize(*size)
        self.modes = termios.tcgetattr(self.master)
        self.received = b""
        settings = {**os.environ, **ENVIRONMENT, "TERM": "xterm-256color", **env}
        self.process = subprocess.Popen([NCPROF, *map(str, arguments)], stdin=slave if stdin is None else stdin,
                                        stdout=slave, stderr=slave, cwd=folder, env=settings, start_new_session=True,
                                        preexec_fn=take_terminal)
        self.device = os.ttyname(slave)
        os.close(slave)

    def resize(self, columns, rows):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def receive(self):
        while select.select([self.master], [], [], 0)[0]:
            try:
                self.received += os.read(self.master, 1 << 16)
            except OSError:  # the other side has closed
                break
        return self.received

    def send(self, keys):
        self.received = b""
        os.write(self.master, keys.encode() if isinstance(keys, str) else keys)
        return self

    def expect(self, pattern):
        """Waits for bytes that match, among those received since the last keys."""
        def look():
            has_ended = self.process.poll() is not None
            found = re.search(pattern, self.receive())
            assert found or not has_ended, f"ended with {self.process.returncode}: {self.received[-3000:]!r}"
            return found

        return wait_until(look, lambda: f"never got {pattern!r}: {self.received[-3000:]!r}")

    def settle(self):
        """Once a frame has begun, waits for all of it. Gives what was received since the last keys."""
        wait_until(lambda: self.receive() is not None and process_state(self.process.pid) == "S", lambda: "never idle")
        device = os.open(self.device, os.O_WRONLY | os.O_NOCTTY)
        os.write(device, b"<settled>")
        os.close(device)
        self.expect(b"<settled>")
        self.received = self.received.replace(b"<settled>", b"")
        return self.received

    def status(self):
        def look():
            has_ended = self.process.poll() is not None
            if self.master is not None:
                self.receive()
            return has_ended

        wait_until(look, lambda: f"still running: {self.received[-3000:]!r}")
        return self.process.returncode

    def hang_up(self):
        if self.master is not None:
            os.close(self.master)
            self.master = None

    def close(self):
        self.process.kill()
        self.process.wait()
        self.hang_up()
