"""The addresses and the policy components of larger dmprof samples, which are kept outside the project."""
import csv
import os
from pathlib import Path

import pytest

from harness import ROOT, figures, rows

CORPUS = Path(os.environ.get("NCPROF_CORPUS", ROOT.parent / "shared" / "corpus")) / "dmprof"
ANSWERS = CORPUS / "answers"

pytestmark = pytest.mark.skipif(not ANSWERS.is_dir(), reason=f"{ANSWERS} is absent; NCPROF_CORPUS may name the corpus")


def answers(name):
    with open(ANSWERS / name, newline="") as table:
        return list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


def description(row):
    if row["function"] == row["address"]:
        return row["module"] or "[unknown]"
    return f"{row['function']}@{row['file']}" if row["file"] else row["function"]


@pytest.mark.parametrize("folder, dump", [("series", "0003"), ("no-symbols", "0001"), ("pub-chrome", "0002")])
def test_addresses(folder, dump):
    found = rows("--view=addresses", next((CORPUS / folder).glob(f"*.{dump}.heap")))
    assert {row["address"]: (row["total:vss"], row["total"], description(row)) for row in found if row["address"]} == {
        row["addr"]: (row["vss"], row["rss"], row["desc"]) for row in answers(f"addr-{folder}-{dump}-right.tsv")}


@pytest.mark.parametrize("snapshot", "012")
def test_policy(snapshot):
    wanted = {row["component"]: float(row[snapshot]) for row in answers("policy-types.tsv")}
    names = list(wanted)
    adding_up = names[names.index("FROM_HERE_FOR_TOTAL") + 1:names.index("UNTIL_HERE_FOR_TOTAL")]
    others = [name for name in names if name not in adding_up and not name.endswith("_FOR_TOTAL")]
    arguments = CORPUS / "types", f"--policy={ANSWERS / 'policy.json'}", f"--snapshot={snapshot}"

    assert figures("self", *arguments) == {name: wanted[name] for name in adding_up}
    counters = figures("max", "--view=counters", *arguments, key="counter")
    assert {name: counters[name] for name in others} == {name: wanted[name] for name in others}
