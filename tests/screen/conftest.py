import itertools
import subprocess
import tempfile

import pytest

import samples
from harness import need
from terminals import Screen, Wire, command_line

session_numbers = itertools.count()


@pytest.fixture(scope="session")
def tmux_socket():
    """A private tmux server, which reads no configuration."""
    with tempfile.TemporaryDirectory(prefix="ncprof-") as folder:
        tmux = [need("tmux"), "-u", "-f", "/dev/null", "-S", f"{folder}/tmux"]
        subprocess.run([*tmux, "new-session", "-d", "-s", "keeper", "cat", ";", "set", "-g", "status", "off"],
                       check=True)
        yield f"{folder}/tmux"
        subprocess.run([*tmux, "kill-server"], check=True)


@pytest.fixture
def folder(tmp_path):
    """The folder that ncprof runs in, with the sample profiles."""
    work = tmp_path / "work"
    samples.write_all(work)
    return work


@pytest.fixture
def shell(tmux_socket, folder):
    """Runs a shell command in tmux."""
    screens = []

    def start(command, size=(80, 24), **env):
        screens.append(Screen(tmux_socket, f"s{next(session_numbers)}x", command, folder, size, env))
        return screens[-1]

    yield start
    for screen in screens:
        screen.close()


@pytest.fixture
def browse(shell):
    """Opens the browser in tmux, and waits for its first screen."""
    def start(*arguments, ready="? help", **options):
        return shell(command_line(*arguments), **options).see(ready)

    return start


@pytest.fixture
def wire(folder):
    """Starts ncprof on a bare pseudo-terminal."""
    wires = []

    def start(*arguments, size=(80, 24), env=None, **options):
        wires.append(Wire(arguments, folder, size, env or {}, **options))
        return wires[-1]

    yield start
    for started in wires:
        started.close()
