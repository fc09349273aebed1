"""Running ncprof from a test, and reading what it prints."""
import csv
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "tests" / "data"
CORPUS = Path(os.environ.get("NCPROF_CORPUS", ROOT.parent / "shared" / "corpus"))  # real files, where there are any
NCPROF = os.environ.get("NCPROF", str(ROOT / "ncprof"))
LONG = bool(os.environ.get("NCPROF_LONG"))  # make check-long: run whole what `make check` only samples
# Every sample profile, be it a file or a folder.
SAMPLES = sorted(path for path in DATA.glob("*/*") if path.parent.name != "programs" and path.name != "policy.json")
VIEWS = "flat butterfly threads tree callers flame timeline counters addresses source info".split()

csv.field_size_limit(sys.maxsize)


def run(*arguments, stdin=b"", status=0, cwd=None, env=None, timeout=120):
    """Runs ncprof and checks its exit status (None: any). `out` and `err` of the result are text."""
    done = subprocess.run([NCPROF, *map(str, arguments)], input=stdin.encode() if isinstance(stdin, str) else stdin,
                          capture_output=True, cwd=cwd, env={**os.environ, **(env or {})}, timeout=timeout)
    done.out, done.err = done.stdout.decode(), done.stderr.decode()
    assert "Sanitizer" not in done.err and "runtime error:" not in done.err, done.err
    assert done.returncode == status or (status is None and done.returncode >= 0), (done.returncode, done.err)
    return done


def sample_name(path):
    """For the ids of parametrized tests."""
    return f"{path.parent.name}/{path.name}"


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def rows(*arguments, **options):
    """A view's rows, from its CSV."""
    return parse_csv(run("--csv", *arguments, **options).out)


def figures(column, *arguments, key="function", **options):
    """{name: number} of one column, with rows of one name added up. An unknown figure is None."""
    found = {}
    for row in rows(*arguments, **options):
        if row[column] == "":
            found.setdefault(row[key], None)
        else:
            found[row[key]] = (found.get(row[key]) or 0) + float(row[column])
    return found


def callees(function, column, *arguments, **options):
    """{callee: number or None} of one column of a function's butterfly."""
    found = rows("--view=butterfly", f"--function={function}", *arguments, **options)
    return {row["function"]: float(row[column]) if row[column] else None for row in found if row["role"] == "callee"}


def info(*arguments, **options):
    """The info view as {key: its first value}."""
    return {row["key"]: row["value"] for row in reversed(rows("--view=info", *arguments, **options))}


def total(*arguments, **options):
    return float(info(*arguments, **options)["total"])


def need(program):
    """The path of a program, or skips the test and says why."""
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


def need_library(name):
    """Skips the test if this build left out an optional library."""
    if f"+{name}" not in run("--version").out.split():
        pytest.skip(f"ncprof was built without {name}")


def call(*command, **options):
    """Runs another program, which must succeed, and returns its output."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, errors="replace", timeout=300,
                          **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def compile_c(source, program, *flags):
    """Compiles a file, named from tests/data/programs unless its path is absolute."""
    call(need("cc"), "-O0", "-g", DATA / "programs" / source, "-o", program, *flags)
    return program
