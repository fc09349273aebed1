"""Every sample, cut short: a refusal, or a warning and no figure above the whole file's. The exceptions are listed."""
import gzip
import re
import struct
import tarfile

import pytest

import seeds
from harness import LONG, SAMPLES, info, run, sample_name
from replay import replay

SPARSENESS = 1 if LONG else 16

# Cuts that leave a sound file. Each has the samples and files that it is for, and then a pattern for the place of the
# cut: the end of what is kept, then CUT, then the rest of that line.
CUT = "\u2702"
BETWEEN_LINES = rf"(^|\n)[ \t]*{CUT}|{CUT}\s*$"
UNSEEN = [
    ("callgrind/yappi", rf"\n\d+ \d+\s*{CUT}", "yappi writes no totals, and no newline after its last cost"),
    ("folded/", rf"{BETWEEN_LINES}|\d ?{CUT}", "there is no end mark, and any number may end a line"),
    ("gperftools/.*heap", rf"(?s)(LIBRARIES:|map: ---).*{CUT}|@\n+{CUT}", "the maps have no count, and are optional"),
    ("gperftools/go-", BETWEEN_LINES, "a stack has no end mark"),
    ("gprof/", rf"{BETWEEN_LINES}|\n *[^\d\[ \n][^\n]*{CUT}", "either table is a report, and prose may follow it"),
    ("massif/", rf"(empty|\))\n?{CUT}(#-+)?$", "nothing says how many snapshots there are"),
    ("memcheck/.*log", rf"ERROR SUMMARY[^\n]*(\n[=\d]* ?){{0,2}}\d*{CUT}", "the list that -s adds is optional"),
    ("opreport/", rf"{BETWEEN_LINES}|\n\s*[^\d\s][^\n]*{CUT}", "a threshold may end a table, and prose may follow it"),
    ("perf/", rf"{BETWEEN_LINES}|\n *#[^\n]*{CUT}", "there is no end mark, and comments may follow"),
    ("perf-report/", rf"{BETWEEN_LINES}|\n *[#|-][^\n%]*{CUT}", "a limit may end a table, and comments may follow"),
    ("pstats/.*txt", BETWEEN_LINES, "the listings of callers and callees are optional, and have no count"),
    ("tau/.*profile\\.", rf"aggregates\n?{CUT}", "the user events are optional"),
    ("tau/.*xml", rf"</profile_xml>\n?\0?{CUT}", "nothing says how many threads follow"),
    ("xpedite/.*(csv|benchmark|txt)$", BETWEEN_LINES, "its lists have no count and no end mark"),
    ("xpedite/.*data$", rf"{CUT}\xefWz\x88", "nothing says how many segments follow"),
]

# Figures that a cut makes larger by their definition. The warning, which says so, is still needed.
MAY_GROW = [
    ("heaptrack/", "leaked", "it is what was held at the end of the log"),
    ("dmprof/.*buckets$", "malloc", "it has every row that is not known to be of mmap"),
]


def is_listed(exceptions, name, text):
    return any(re.match(names, name) and re.search(pattern, text) for names, pattern, _ in exceptions)


def place_of(content, length):
    return content[:length].decode("latin-1") + CUT + content[length:].split(b"\n")[0].decode("latin-1")


def cuts(content, sparseness=SPARSENESS):
    found = [line.split("\t", 3) for line in replay("cut", sparseness, stdin=content)]
    assert found
    return found


@pytest.mark.parametrize("sample", SAMPLES, ids=sample_name)
def test_a_cut_is_told_and_adds_nothing(sample):
    files = seeds.files_of(sample) if sample.is_dir() else {"": sample.read_bytes()}
    faults = []
    for outcome, path, length, figure in cuts(seeds.as_input(sample)):
        name, place = f"{sample_name(sample)}/{path}".rstrip("/"), place_of(files[path], int(length))
        is_silent = outcome in ("silent", "larger") and not is_listed(UNSEEN, name, place)
        # Nothing shows that a file has lost whole lines, so the thread's next one goes on with its open transaction.
        is_gap = name.endswith("samples-0000.csv") and outcome == "larger"
        may_grow = outcome == "larger and warned" and is_listed(MAY_GROW, name, figure)
        if is_silent or (outcome.startswith("larger") and not is_gap and not may_grow):
            faults.append(f"{outcome}: {name} at {length}, {place[max(int(length) - 30, 0):][:50]!r}: {figure}")
    assert not faults, f"{len(faults)} cuts, such as:\n" + "\n".join(faults[::1 + len(faults) // 8])


@pytest.mark.parametrize("sample", [sample for sample in SAMPLES if sample.is_file()], ids=sample_name)
def test_compression_shows_every_cut(sample):
    for outcome, _, length, figure in cuts(gzip.compress(sample.read_bytes(), mtime=0), 1 if LONG else 16):
        may_grow = outcome == "larger and warned" and is_listed(MAY_GROW, sample_name(sample), figure)
        assert outcome in ("refused", "warned", "same") or may_grow, (length, figure)


@pytest.mark.parametrize("sample", [sample for sample in SAMPLES if sample.is_file() and 0 not in sample.read_bytes()],
                         ids=sample_name)
def test_a_hole_of_zeros_in_a_text_is_told(sample):
    content = sample.read_bytes()
    middle = len(content) // 2
    for damaged in content[:middle] + bytes(256) + content[middle:], content[:middle] + bytes(32):
        done = run("--csv", "--format", info(sample)["format"], "-", stdin=damaged, status=None)
        assert done.returncode == 1 or "hole of zeros" in done.err


@pytest.mark.parametrize("start", [(96 << 10) - 100, (4 << 20) + 1])
def test_a_hole_is_found_in_any_part_of_a_large_text(start, tmp_path):
    text = b"main;work 1\n" * 400_000
    (tmp_path / "holed").write_bytes(text[:start] + bytes(256) + text[start:])
    assert f"hole of zeros near byte {start}," in run("--csv", tmp_path / "holed").err
    assert "hole" not in run("--csv", "-", stdin=text[:start] + bytes(255) + text[start:]).err


def test_zeros_are_no_samples_of_a_cpu_profile():
    records = struct.pack("<8Q", 0, 3, 0, 10000, 0, 5, 1, 0x10) + bytes(64)
    assert "damaged" in run("--csv", "-", stdin=b"--- symbol\n0x10 main\n---\n--- profile\n" + records).err


def test_an_archive_shows_every_cut():
    archive = seeds.archive(seeds.files_of(seeds.DATA / "tau" / "stacks"), tarfile.GNU_FORMAT)
    assert {outcome for outcome, *_ in cuts(archive)} == {"refused", "warned"}


@pytest.mark.parametrize("sample", SAMPLES, ids=sample_name)
def test_the_size_of_blocks_changes_nothing(sample):
    assert {line.split("\t")[0] for line in replay("blocks", stdin=seeds.as_input(sample))} == {"same"}


@pytest.mark.parametrize("sample, lines, warning", [
    ("pstats/listings.txt", 8, "it has 3 of the 18084 calls"),
    ("gperftools/go-goroutines.txt", 6, "cut off in a stack"),
    ("gperftools/go-goroutines.txt", 5, "add up to less than its first line states"),
])
def test_a_stated_count_shows_a_cut_between_lines(sample, lines, warning):
    kept = (seeds.DATA / sample).read_text().splitlines(keepends=True)[:lines]
    assert warning in run("--csv", "-", stdin="".join(kept)).err
