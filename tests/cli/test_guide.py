"""Runs the commands of docs/guide.md, and looks for the output that it shows."""
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from harness import NCPROF, ROOT, call, need

TASKS = dict(re.findall(r"^## (.*?)\n(.*?)(?=^## |\Z)", (ROOT / "docs" / "guide.md").read_text("utf-8"), re.M | re.S))
STAND_IN_FOR_SSH = '#!/bin/sh\nshift\nexec sh -c "$*"\n'


def blocks(task, language):
    return re.findall(rf"^```{language}\n(.*?)^```", TASKS[task], re.M | re.S)


def steps(task):
    """[command, the lines that it is shown to print, its exit status]"""
    found = []
    for step in re.split(r"^\$ ", "".join(blocks(task, "console")), flags=re.M)[1:]:
        command, *shown = step.splitlines()
        if command == "echo $?":
            found[-1][2] = int(shown[0])
        else:
            found.append([command, shown, 0])
    return found


def has_in_order(wanted, candidates, fits):
    rest = iter(candidates)
    return all(any(fits(item, candidate) for candidate in rest) for item in wanted)


def line_fits(shown, printed):
    """The guide may leave out columns."""
    return has_in_order(shown.split(), printed.split(), str.__eq__)


@pytest.fixture
def shell(tmp_path):
    """Runs a command in a folder that looks like the top of the source."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "ncprof").symlink_to(Path(NCPROF).resolve())
    (tmp_path / "bin" / "ssh").write_text(STAND_IN_FOR_SSH)
    (tmp_path / "bin" / "ssh").chmod(0o755)
    for folder in "docs", "tests":
        (tmp_path / folder).symlink_to(ROOT / folder)
    env = {**os.environ, "PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}", "LC_ALL": "C.UTF-8", "MAKEFLAGS": ""}

    def run(command, status=0):
        done = subprocess.run([need("bash"), "-o", "pipefail", "-c", command], cwd=tmp_path, env=env, timeout=120,
                              stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")
        assert done.returncode == status, (command, done.stderr)
        return done

    return run


@pytest.mark.parametrize("task", [task for task in TASKS if steps(task)])
def test_the_commands_print_what_is_shown(task, shell):
    if "cc -g" in TASKS[task]:
        need("cc"), need("valgrind")
    for command, shown, status in steps(task):
        printed = shell(command, status).stdout
        assert has_in_order(shown, printed.splitlines(), line_fits), f"{command}\n{printed}"


def test_the_guard_passes_a_rebuild_and_fails_a_slower_program(shell, tmp_path):
    need("git"), need("make"), need("valgrind")
    source = "void spin(void) { for (volatile int i = 0; i < %d; i++); }\nint main(void) { spin(); }\n"
    (tmp_path / "guard.sh").write_text(*blocks("Guard a build", "sh"))
    (tmp_path / "program.c").write_text(source % 100000)
    shell("git init -q && git add program.c && git -c user.name=test -c user.email= commit -q --no-gpg-sign -m Base")
    shell("sh guard.sh HEAD")
    (tmp_path / "program").unlink()
    (tmp_path / "program.c").write_text(source % 110000)
    assert "spin grew" in shell("sh guard.sh HEAD", status=3).stderr


def test_pandas_finds_the_slow_rank(shell, tmp_path):
    task = "Get a table into a spreadsheet or pandas"
    pythons = (python for python in (sys.executable, "/usr/bin/python3") if os.path.exists(python))
    has_pandas = "import importlib.util as u; print(bool(u.find_spec('pandas')))"
    python = next((python for python in pythons if "True" in call(python, "-c", has_pandas)), None)
    if not python:
        pytest.skip("pandas is not installed")
    shell(steps(task)[-1][0])
    script, = blocks(task, "python")
    assert call(python, "-c", script, cwd=tmp_path) == script.split("# ")[-1]
