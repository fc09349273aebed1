"""A full disk, a read-only folder, a closed pipe, a kill, or an input that changes: no loss, and no crash."""
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import DATA, LONG, NCPROF, SAMPLES, call, compile_c, figures, need, need_library, run, sample_name

WRITERS = [("--csv", "--output=old"), ("--json", "--output=old"), ("--text", "--output=old"), ("--save=old",),
           *((f"--convert={format}", "--output=old") for format in "folded pprof callgrind speedscope svg".split())]
each_writer = pytest.mark.parametrize("writer", WRITERS, ids=lambda writer: writer[0])
SHOP = DATA / "folded" / "shop.folded"


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    file = tmp_path_factory.mktemp("input") / "large"
    numbers = random.Random(1)
    file.write_text("".join(f"main;g{number % 300};f{numbers.getrandbits(99):x} 1\n" for number in range(30000)))
    return file


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "old").write_text("old")
    return tmp_path


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def attempt(folder, *arguments, **options):
    return subprocess.run([NCPROF, *arguments], cwd=folder, **{"capture_output": True, "timeout": 120, **options})


@each_writer
def test_the_disk_fills(writer, folder):
    run(*writer, SHOP, cwd=folder)
    size = (folder / "old").stat().st_size
    (folder / "old").write_text("old")
    for room in (0, size // 2, size - 1):
        done = attempt(folder, *writer, SHOP, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, [room] * 2))
        assert done.returncode == 1 and b"ncprof: old: cannot write: File too large" in done.stderr
        assert contents(folder) == {"old": b"old"}
    assert "No space left" in run(*[word.replace("=old", "=/dev/full") for word in writer], SHOP, status=1).err


def without_privileges():
    """What goes before a command so that, even for root, the modes of files count."""
    if os.geteuid():
        return []
    prefix = [need("setpriv"), "--bounding-set=-dac_override,-dac_read_search"]
    return prefix if subprocess.run([*prefix, "true"]).returncode == 0 else pytest.skip("root cannot drop its rights")


@pytest.mark.parametrize("locked", [".", "old"], ids=["folder", "file"])
def test_what_is_read_only_stays(locked, folder):
    prefix = without_privileges()
    (folder / locked).chmod(0o555)
    for writer in WRITERS:
        done = subprocess.run([*prefix, NCPROF, *writer, SHOP], cwd=folder, capture_output=True)
        assert done.returncode == 1 and b"old: cannot write: Permission denied" in done.stderr
        assert contents(folder) == {"old": b"old"}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_what_root_replaces_keeps_its_owner(folder):
    os.chown(folder / "old", 1234, 567)
    run("--save=old", SHOP, cwd=folder)
    assert ((folder / "old").stat().st_uid, (folder / "old").stat().st_gid) == (1234, 567)


@each_writer
def test_a_closed_pipe_ends_it_quietly(writer, large):
    reading, writing = os.pipe()
    os.close(reading)
    done = attempt(large.parent, *[word.replace("=old", "=-") for word in writer], large, capture_output=False,
                   stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("closed", ["<&-", "2>&-", ">&- 2>&-", "<&- >&- 2>&-"])
def test_closed_descriptors_put_no_message_into_the_output(closed, folder):
    (folder / "cut").write_text("a;b 1\na;c\n")
    for writer in WRITERS if LONG else WRITERS[3:5]:
        assert run(*writer, "cut", cwd=folder).err
        expected = contents(folder)
        (folder / "old").unlink()
        call("sh", "-c", f'"$@" {closed}', "sh", NCPROF, *writer, "cut", cwd=folder)
        assert contents(folder) == expected


def has_open(process, folder):
    try:
        return any(os.readlink(link).startswith(f"{folder}/") for link in Path(f"/proc/{process.pid}/fd").iterdir())
    except OSError:
        return False


@pytest.mark.parametrize("writer", WRITERS if LONG else WRITERS[:4:3], ids=lambda writer: writer[0])
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT][:3 if LONG else 1])
def test_a_kill_while_writing(writer, number, large, folder):
    run(*writer, large, cwd=folder)
    whole = (folder / "old").read_bytes()
    (folder / "old").write_text("old")
    with subprocess.Popen([NCPROF, *writer, large], cwd=folder, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not has_open(process, folder):
            time.sleep(0)
        process.send_signal(number)
    left = contents(folder)
    assert left.pop("old") in (b"old", whole)
    assert all(name.startswith(".") and name.endswith(".unfinished") for name in left)


@pytest.mark.parametrize("sample", SAMPLES if LONG else random.Random(3).sample(SAMPLES, 10), ids=sample_name)
def test_no_file_of_an_input_is_replaced(sample, tmp_path):
    copy = (shutil.copytree if sample.is_dir() else shutil.copy)(sample, tmp_path / "input")
    for file in filter(Path.is_file, [Path(copy), *Path(copy).rglob("*")]):
        before, shown = file.read_bytes(), run("--csv", copy).out
        if run(f"--save={file}", copy, status=None).returncode == 0:  # then it was not one that counts
            file.unlink()
            assert run("--csv", copy).out == shown, file
            file.write_bytes(before)
        assert file.read_bytes() == before


def refused(*arguments, kept, folder, **options):
    before = (folder / kept).read_bytes()
    assert re.search("(never writes|will not write) over", run(*arguments, cwd=folder, status=1, **options).err)
    assert (folder / kept).read_bytes() == before


def test_a_source_file_that_was_read_is_not_replaced(tmp_path):
    (tmp_path / "a.c").write_text("int main() {}\n")
    refused("--view=source", "-o", "a.c", "-", stdin="events: Ir\nfl=a.c\nfn=main\n1 8\n", kept="a.c", folder=tmp_path)


def test_a_program_is_not_replaced(tmp_path):
    shutil.copy(need("true"), tmp_path / "program")
    refused("--save=program", "-", stdin="a;b 1\n", kept="program", folder=tmp_path)


@pytest.mark.parametrize("kept, arguments", [
    ("job.sh", ["--save=job.sh", "--", "./job.sh"]), ("job.sh", ["-o", "job.sh", "--", "sh", "job.sh"]),
    ("policy", ["--policy=policy", "--save=policy", "--", "./job.sh"]),
    ("old/profile.0.0.0", ["--baseline=old", "--save=old/profile.0.0.0", "--", "./job.sh"])])
def test_a_recording_replaces_none_of_its_inputs(kept, arguments, tmp_path):
    shutil.copytree(DATA / "tau" / "stacks", tmp_path / "old")
    shutil.copy(DATA / "dmprof" / "policy.json", tmp_path / "policy")
    (tmp_path / "job.sh").write_text("#!/bin/sh\ntouch ran\n")
    (tmp_path / "job.sh").chmod(0o755)
    refused("record", *arguments, kept=kept, folder=tmp_path)
    assert not (tmp_path / "ran").exists()


def test_a_recording_may_replace_a_report_that_lies_in_its_baseline(tmp_path):
    (tmp_path / "old").mkdir()
    run("record", "--save=old/run", "--", "true", cwd=tmp_path)
    (tmp_path / "old" / "report.csv").write_text("earlier,report\n")
    run("record", "--baseline=old", "--csv", "-o", "old/report.csv", "--", "true", cwd=tmp_path)
    assert "self_base" in (tmp_path / "old" / "report.csv").read_text()


def test_a_shard_does_not_replace_the_part_that_it_reads(tmp_path):
    for index in 0, 1:
        run(f"--shard={index}/2", "--save=parts", DATA / "tau" / "metrics", cwd=tmp_path)
    parts = [f"parts/{name}" for name in sorted(os.listdir(tmp_path / "parts"))]
    refused("--shard=0/2", "--save=parts", *parts, kept=parts[0], folder=tmp_path)


@pytest.mark.parametrize("option", ["--csv", "--convert=folded"])
def test_no_result_is_appended_to_an_input_or_put_over_the_saved_file(option, tmp_path):
    (tmp_path / "stacks").write_text("a;b 1\n")
    with open(tmp_path / "stacks", "a") as output:
        assert subprocess.run([NCPROF, option, "stacks"], cwd=tmp_path, stdout=output, timeout=60).returncode == 1
    assert "same file" in run("--save=both", "-o", "./both", option, "stacks", cwd=tmp_path, status=2).err
    assert figures("self", tmp_path / "both") == figures("self", tmp_path / "stacks") == {"b": 1, "a": 0}


def keep_changing(file, original, process, numbers):
    with open(file, "r+b", buffering=0) as changed:
        while process.poll() is None:
            changed.truncate(numbers.choice([0, numbers.randrange(len(original))]))
            time.sleep(numbers.random() / 5000)
            changed.seek(0)
            changed.write(original)
            time.sleep(numbers.random() / 1000)


def survives_changes(file, arguments, rounds):
    original, numbers = file.read_bytes(), random.Random(rounds)
    for _ in range(rounds):
        with subprocess.Popen([NCPROF, "--output=/dev/null", *arguments], stderr=subprocess.PIPE) as process:
            keep_changing(file, original, process, numbers)
            message = process.stderr.read()
        assert process.returncode in (0, 1) and b"Sanitizer" not in message, message


@pytest.mark.parametrize("sample", SAMPLES if LONG else random.Random(4).sample(SAMPLES, 5), ids=sample_name)
def test_an_input_changes_while_it_is_read(sample, tmp_path):
    copy = Path((shutil.copytree if sample.is_dir() else shutil.copy)(sample, tmp_path / "input"))
    file = max(filter(Path.is_file, [copy, *copy.rglob("*")]), key=lambda file: file.stat().st_size)
    survives_changes(file, [copy], 10 if LONG else 3)


def test_a_file_that_changed_while_it_was_read_is_named(tmp_path):
    file = tmp_path / "stacks"
    file.write_text("main;work 1\n" * 1_000_000)

    def is_told():
        """Not if no change happened to fall between the opening and the end."""
        with subprocess.Popen([NCPROF, "--output=/dev/null", file], stderr=subprocess.PIPE) as process:
            while process.poll() is None:
                os.utime(file, ns=(0, time.time_ns()))
            return b"stacks: changed while it was read" in process.stderr.read()

    assert any(is_told() for _ in range(100)) and not run(file).err


def test_the_program_is_overwritten_while_its_symbols_are_read(tmp_path):
    need_library("libdw")
    program = compile_c("orchard.c", tmp_path / "orchard", "-pg")
    call(program, cwd=tmp_path)
    assert "main" in figures("calls", "--binary", program, tmp_path / "gmon.out")
    survives_changes(program, ["--binary", program, tmp_path / "gmon.out"], 300 if LONG else 20)


SHRINKER = """
#include <stdlib.h>
#include <unistd.h>
/* ncprof calls this of libelf once it has mapped a file. */
int elf_cntl(void *elf, int command) { return truncate(getenv("SHRINKS"), 0); }
"""


def test_a_mapped_program_shrinks_while_its_symbols_are_read(tmp_path):
    need_library("libdw")
    if b"libelf.so" not in Path(NCPROF).read_bytes():
        pytest.skip("libelf is linked statically")
    program = compile_c("orchard.c", tmp_path / "orchard", "-pg")
    call(program, cwd=tmp_path)
    os.truncate(program, 40 << 20)
    assert "main" in figures("calls", "--binary", program, tmp_path / "gmon.out")
    (tmp_path / "shrinker.c").write_text(SHRINKER)
    env = {"LD_PRELOAD": str(compile_c(tmp_path / "shrinker.c", tmp_path / "shrinker.so", "-shared", "-fPIC")),
           "SHRINKS": str(program), "ASAN_OPTIONS": "verify_asan_link_order=0"}
    assert "shrank" in run("--binary", program, tmp_path / "gmon.out", env=env, status=1).err
