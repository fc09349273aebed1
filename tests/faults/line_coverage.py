"""Prints the line coverage of core and views from a build folder's gcov data, and fails if it is under the goal."""
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

GOAL = 90
FILES_LISTED = 15


def lines_run(build: Path) -> dict[str, dict[int, bool]]:
    """For each source file, whether each of its lines ran. A header's line counts if it ran anywhere."""
    notes = [str(note) for layer in ("core", "views") for note in (build / layer).rglob("*.gcno")]
    report = subprocess.run([os.environ.get("GCOV", "gcov"), "--json-format", "--stdout", *notes], check=True,
                            capture_output=True, text=True).stdout
    files: dict[str, dict[int, bool]] = defaultdict(lambda: defaultdict(bool))
    for document in report.splitlines():
        for file in json.loads(document)["files"]:
            name = re.fullmatch(r"(?:.*/)?((?:core|views)/.*)", file["file"])
            if name:
                for line in file["lines"]:
                    files[name[1]][line["line_number"]] |= line["count"] > 0
    return files


def main() -> int:
    files = {name: list(lines.values()) for name, lines in lines_run(Path(sys.argv[1])).items()}
    for name in sorted(files, key=lambda name: -files[name].count(False))[:FILES_LISTED]:
        print(f"{files[name].count(False):5} of {len(files[name]):5} lines never ran in {name}")
    is_short = False
    for layer in ("core", "views"):
        lines = [ran for name in files if name.startswith(layer) for ran in files[name]]
        percent = 100 * sum(lines) / max(len(lines), 1)
        print(f"{layer}: {percent:.1f}% of {len(lines)} lines; the goal is {GOAL}%")
        is_short |= percent < GOAL
    return int(is_short)


if __name__ == "__main__":
    sys.exit(main())
