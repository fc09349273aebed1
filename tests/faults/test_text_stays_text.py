"""Whatever a profile says, in a name, a path or its metadata, stays text in every output; and a path that it names is
read only if it is a regular file."""
import csv
import io
import json
import os
import random
import re
import shutil
from xml.etree import ElementTree

import pytest

from harness import DATA, LONG, SAMPLES, VIEWS, figures, info, run, sample_name

# An escape, a bell, a C1 control both encoded and bare, two bidirectional controls, broken UTF-8, and markup.
POISON = b"\x1bc\x07\xc2\x9b\x9b\xe2\x80\xae\xe2\x81\xa6\xed\xa0\x80\xff<&"
POISON_IN_JSON = rb"\u001bc\u0007\u009b\u202e\u2066\ud800\r\n\u0000\ufffe<&"
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
OUTPUTS = [*((f"--{writer}", f"--view={view}") for writer in ("text", "tsv", "csv", "json") for view in VIEWS),
           *((f"--convert={format}",) for format in ("svg", "folded", "callgrind", "speedscope"))]


def words_of(sample):
    """The words of its names, paths and metadata, as ncprof shows them."""
    shown = "".join(run("--csv", f"--view={view}", sample).out for view in ("flat", "threads", "counters", "info"))
    return set(re.findall(rb"[A-Za-z][A-Za-z_]{2,}", shown.encode()))


def poisoned_copy(sample, folder):
    """Poisons each word that is shown, unless the format needs it: that is, unless the total would change."""
    copy = folder / ("=" + os.fsdecode(POISON))
    (shutil.copytree if sample.is_dir() else shutil.copy)(sample, copy)
    texts = {file: file.read_bytes() for file in ([copy] if copy.is_file() else copy.rglob("*")) if file.is_file()}
    texts = {file: text for file, text in texts.items() if b"\0" not in text}
    words = sorted(words_of(sample) & set(re.findall(rb"\w+", b" ".join(texts.values()))))
    if not LONG:
        words = random.Random(sample.name).sample(words, min(len(words), 8))
    expected = info(sample)["total"]
    for word in words:
        changed = {file: re.sub(rb"\b%s\b" % word, lambda _: b"=" + word + (
            POISON_IN_JSON if text.startswith((b"{", b"[")) else POISON), text) for file, text in texts.items()}
        write_all(changed)
        if f"\ntotal,{expected}\n" in run("--csv", "--view=info", copy, status=None).out:
            texts = changed
    write_all(texts)
    return copy


def write_all(texts):
    for file, text in texts.items():
        file.write_bytes(text)


def is_formula(cell):
    return cell.startswith(tuple("=+-@\t\r")) and not re.fullmatch(r"-[\d.]+(e[-+]?\d+)?", cell)


@pytest.mark.parametrize("sample", SAMPLES if LONG else random.Random(8).sample(SAMPLES, 8), ids=sample_name)
def test_poison_in_every_word(sample, tmp_path):
    copy = poisoned_copy(sample, tmp_path)
    for output in OUTPUTS if LONG else random.Random(sample.name).sample(OUTPUTS, 10):
        done = run(*output, copy, env={"LC_ALL": "C.UTF-8"}, status=None)  # which decodes it strictly
        assert not CONTROLS.search(done.err) and all(line.startswith("ncprof: ") for line in done.err.splitlines())
        assert output[0] == "--csv" or not CONTROLS.search(done.out), output
        if done.returncode:
            continue
        if output[0] in ("--csv", "--tsv"):
            table = list(csv.reader(io.StringIO(done.out, newline=""), delimiter=",\t"[output[0] == "--tsv"]))
            assert len(set(map(len, table))) <= 1 and not any(is_formula(cell) for row in table for cell in row), output
        elif output[0] in ("--json", "--convert=speedscope"):
            json.dumps(json.loads(done.out), ensure_ascii=False).encode()
        elif output[0] == "--convert=svg":
            ElementTree.fromstring(done.stdout)


@pytest.fixture(params=["fifo", "/dev/zero", "/dev/tty", "folder", "huge", "loop", "/proc/self/mem"])
def trap(request, tmp_path):
    """A path that would block, never end or fail if it were read."""
    path = tmp_path / "trap"
    if request.param == "fifo":
        os.mkfifo(path)
    elif request.param == "folder":
        path.mkdir()
    elif request.param == "huge":
        path.touch()
        os.truncate(path, 1 << 40)
    else:
        path.symlink_to("trap" if request.param == "loop" else request.param)
    return path


def test_a_trap_named_in_a_profile_is_not_read(trap):
    profiles = [
        f"events: Ir\nob={trap}\nfl={trap}\nfn=f\n1 8\n",
        f"heap profile: 1: 8 [1: 8] @ heapprofile\n1: 8 [1: 8] @ 0x1010\nMAPPED_LIBRARIES:\n"
        f"1000-2000 r-xp 00000000 08:01 7 {trap}\n",
        f"app 1 1.000000: 8 cycles:\n\t1010 [unknown] ({trap})\n\n"]
    for profile in profiles:
        assert list(figures("self", "-", stdin=profile, timeout=30).values()) == [8]
        run("--view=source", "-", stdin=profile, timeout=30)


@pytest.mark.parametrize("name", ["dmprof/series", "xpedite/bench", "tau/metrics"])
def test_a_fifo_in_place_of_any_file_of_a_folder(name, tmp_path):
    files = sorted(path.relative_to(DATA / name) for path in (DATA / name).rglob("*") if path.is_file())
    for number, file in enumerate(files):
        copy = shutil.copytree(DATA / name, tmp_path / str(number))
        (copy / file).unlink()
        without = run("--csv", ".", cwd=copy, status=None)
        os.mkfifo(copy / file)
        assert run("--csv", ".", cwd=copy, status=without.returncode, timeout=30).out == without.out
