"""The benchmark's profiles: made once, kept in a folder, and each with known answers."""
import csv
import io
import json
import random
import shlex
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import large_callgrind
import large_speedscope
import make_large
import many_ranks
import shapes
from make_large import Fact, Result

Writer = Callable[[Path, random.Random, float], Result]
FORMATS: dict[str, Writer] = {**make_large.WRITERS, "callgrind": large_callgrind.write,
                              "speedscope": large_speedscope.write}
WRITERS: dict[str, Writer] = {**FORMATS, **shapes.WRITERS, "ranks": many_ranks.write}


@dataclass
class Profile:
    name: str
    path: Path
    facts: list[Fact]

    @property
    def files(self) -> list[Path]:
        return sorted(path for path in self.path.rglob("*") if path.is_file()) if self.path.is_dir() else [self.path]

    @property
    def size(self) -> int:
        return sum(path.stat().st_size for path in self.files)


def make(name: str, scale: float, cache: Path) -> Profile:
    folder = cache / f"{name}-{scale:g}"
    answers = folder / "answers.json"
    if not answers.exists():
        folder.mkdir(parents=True, exist_ok=True)
        answers.write_text(json.dumps(WRITERS[name](folder, random.Random(1), scale)))
    entry, facts = json.loads(answers.read_text())
    return Profile(name, folder / entry, facts)


def wrong_answers(ncprof: str, profile: Profile) -> list[str]:
    """A line for each fact that ncprof misses."""
    tables: dict[tuple[str, str], list[dict[str, str]]] = {}
    wrong = []
    for options, fact, function, value, tolerance in profile.facts:
        view = "flat" if function else "info"
        if (options, view) not in tables:
            printed = subprocess.run([ncprof, "--csv", f"--view={view}", *shlex.split(options), profile.path],
                                     capture_output=True, text=True, check=True).stdout
            tables[options, view] = list(csv.DictReader(io.StringIO(printed)))
        rows = tables[options, view]
        if function:
            got = sum(float(row["total" if fact == "incl" else fact]) for row in rows if row["function"] == function)
        else:
            got = next(float(row["value"]) for row in rows if row["key"] == fact)
        if not abs(got - value) <= tolerance + abs(value) * 1e-12:
            wrong.append(f"{profile.name} {options} {fact} {function}: {got}, not {value}")
    return wrong
