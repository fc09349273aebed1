"""Running fuzz-replay, which `make check` builds beside ncprof."""
import subprocess
from pathlib import Path

import pytest

from harness import NCPROF

PROGRAM = Path(NCPROF).with_name("fuzz-replay")


def replay(*arguments, stdin=b""):
    """The lines that it prints. It must succeed."""
    if not PROGRAM.exists():
        pytest.skip(f"{PROGRAM} is not built")
    done = subprocess.run([PROGRAM, *map(str, arguments)], input=stdin, capture_output=True, timeout=1200)
    lines, errors = done.stdout.decode(errors="replace").split("\n")[:-1], done.stderr.decode(errors="replace")
    assert done.returncode == 0 and "runtime error:" not in errors, f"after {lines[-1:]}: {errors}"
    return lines
