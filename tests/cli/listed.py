"""The names that the program says it has, and the files that its build made from them."""
import re
from pathlib import Path

import pytest

from harness import NCPROF, ROOT, run

SAMPLE = ROOT / "docs" / "sample"


def options():
    return re.findall(r"^  (?:-\w, )?(--[\w-]+)", run("--help").out, re.M)


def section_of_help(heading):
    """The names under a heading of --help, such as "Views"."""
    lines = run("--help").out.split(f"\n{heading}:\n")[1].split("\n\n")[0]
    return re.findall(r"^  (\S+)", lines, re.M)


def offered_instead(*arguments):
    """The names that ncprof lists when it is given one that does not exist."""
    message = run(*arguments, status=2).err.splitlines()[0]
    return re.split(r"(?:there are|choose from):? ", message)[1].split(", ")


def built_file(name):
    path = Path(NCPROF).resolve().parent / name
    return path if path.exists() else pytest.skip(f"{name} was not built beside the program")
