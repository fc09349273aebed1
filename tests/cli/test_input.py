"""Files, folders, pipes, archives and encodings, which all formats share."""
import gzip
import io
import lzma
import os
import subprocess
import tarfile

import pytest

from harness import DATA, call, compile_c, figures, info, need, need_library, rows, run, total

TEXT = (DATA / "folded" / "shop.folded").read_text()
SELF = {"fib": 45, "parse": 30, "write": 20, "load": 5, "main": 0}


def compressed(kind, data):
    if kind == "gzip":
        return gzip.compress(data)
    need_library(kind)
    if kind == "xz":
        return lzma.compress(data)
    return subprocess.run([need("zstd")], input=data, capture_output=True).stdout


def archive(files, layout=tarfile.GNU_FORMAT):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=layout) as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    return out.getvalue()


@pytest.mark.parametrize("kind", ["gzip", "xz", "zstd"])
def test_compressed_members_in_a_row(kind):
    member = compressed(kind, TEXT.encode())
    assert total("-", stdin=member + member) == 200


@pytest.mark.parametrize("kind", ["gzip", "xz", "zstd"])
def test_cut_compressed_data_warns(kind):
    data = compressed(kind, "".join(f"a;f{i * i} 10\n" for i in range(60000)).encode())
    done = run("--csv", "--view=info", "-", stdin=data[:len(data) * 3 // 4])
    assert "cut off" in done.err
    assert total("-", stdin=data[:len(data) * 3 // 4]) % 10 == 0


def test_a_wrong_checksum_says_that_figures_may_be_wrong():
    stored = gzip.compress(b"main;work 17\n", compresslevel=0)
    assert "may be missing or wrong" in run("--csv", "-", stdin=stored.replace(b"17", b"97")).err


@pytest.mark.parametrize("kind", range(16))
def test_zstd_skips_each_kind_of_skippable_frame(kind):
    skippable = bytes([0x50 + kind, 0x2a, 0x4d, 0x18, 2, 0, 0, 0]) + b"xy"
    assert total("-", stdin=skippable + compressed("zstd", TEXT.encode()) + skippable) == 100


def test_zstd_that_needs_a_dictionary_is_not_called_damaged():
    need_library("zstd")
    frame = b"\x28\xb5\x2f\xfd\x21\x07\x04\x21\x00\x00a 1\n"  # names dictionary 7
    assert "needs a dictionary" in run("--csv", "-", stdin=frame, status=1).err


@pytest.mark.parametrize("data", [
    TEXT.replace("\n", "\r\n").encode(), TEXT.replace("\n", "\r").encode(), TEXT.replace("\n", "\r\r\n").encode(),
    TEXT.encode("utf-8-sig"), TEXT.encode("utf-16"), TEXT.encode("utf-16-be"), TEXT.encode("utf-16-le"),
    TEXT.replace("main", "\x1b[1;31mmain\x1b[m\x1b[K").encode(), TEXT.rstrip().encode(),
    gzip.compress(gzip.compress(TEXT.encode())), "".join(f"> > {line}\n" for line in TEXT.splitlines()).encode(),
], ids="crlf cr crcrlf bom utf16 utf16be utf16le colours no-newline gzip-twice quoted".split())
def test_text_as_people_have_it(data):
    assert figures("self", "-", stdin=data) == SELF


def test_latin_1_and_utf_16_names_come_out_as_utf_8():
    assert "caf\xe9" in figures("self", "-", stdin="a;caf\xe9 1\n".encode("latin-1"))
    assert "\U0001f525" in figures("self", "-", stdin="a;\U0001f525 1\n".encode("utf-16"))


@pytest.mark.parametrize("layout", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT, tarfile.USTAR_FORMAT])
def test_an_archive_opens_as_a_folder(layout, tmp_path):
    data = gzip.compress(archive({f"./{'deep' * 20}/{'deeper' * 10}/stacks": TEXT}, layout))
    assert figures("self", "-", stdin=data, cwd=tmp_path) == SELF
    assert not list(tmp_path.iterdir())


def test_a_cut_archive_warns():
    assert "archive is cut off" in run("--csv", "-", stdin=archive({"stacks": TEXT})[:1024]).err


@pytest.mark.parametrize("content, cause", [
    (None, "No such file"), (b"", "is empty"), (b"Dear all,\nhello\n", "known format"),
    (b"\x7fELF\2\1\1", "is a program"), (b"\x1f\x8bnonsense", "damaged")])
def test_a_hopeless_file_gets_one_line(content, cause, tmp_path):
    if content is not None:
        (tmp_path / "input").write_bytes(content)
    done = run("input", status=1, cwd=tmp_path)
    assert done.out == "" and len(done.err.splitlines()) == 1
    assert "input" in done.err and cause in done.err


def test_a_folder_with_one_profile_among_other_files(tmp_path):
    (tmp_path / "stacks").write_text(TEXT)
    (tmp_path / "notes").write_text("to do\n")
    (tmp_path / "dangling").symlink_to("nowhere")
    os.mkfifo(tmp_path / "fifo")
    assert total(tmp_path) == total(cwd=tmp_path) == 100


def test_a_folder_with_several_profiles_lists_them_newest_first(tmp_path):
    for age, name in enumerate(["new", "middle", "aged"]):
        (tmp_path / name).write_text(TEXT)
        os.utime(tmp_path / name, (0, 10**9 - age * 1000))
    done = run(cwd=tmp_path, status=2)
    listed = done.out + done.err
    assert listed.index("new") < listed.index("middle") < listed.index("aged")


def test_separate_runs_become_threads_and_an_empty_file_is_skipped(tmp_path):
    for name, text in {"monday": TEXT, "tuesday": "main;x 7\n", "none": ""}.items():
        (tmp_path / name).write_text(text)
    threads = rows("--view=threads", *sorted(tmp_path.iterdir()))
    assert {row["thread"]: row["total"] for row in threads} == {"monday": "100", "tuesday": "7"}
    assert "none: is empty" in run("--csv", *tmp_path.iterdir()).err


def test_a_file_of_the_kernel_is_read_only_if_it_is_named(tmp_path):
    """So that a search never waits for /proc/kmsg. This one would pass for folded stacks."""
    (tmp_path / "shop.folded").write_text(TEXT)
    (tmp_path / "statistics").symlink_to("/proc/vmstat")
    assert total(tmp_path) == 100
    assert "nr_free_pages" in figures("self", tmp_path / "statistics")


def test_a_file_named_twice_counts_once():
    assert total(DATA / "folded" / "shop.folded", DATA / "folded" / "shop.folded") == 100
    assert total("folded/shop.folded", ".//folded/./shop.folded", cwd=DATA) == 100


def test_format_skips_detection_and_a_wrong_one_lists_all():
    assert info("--format=folded", "-", stdin="prose\nmore prose\nf 1\n")["total"] == "1"
    assert "massif" in run("--format=nonsense", "-", stdin=TEXT, status=2).err


@pytest.mark.parametrize("report, advice", [
    ("Massif arguments:   (none)\nms_print arguments: massif.out.1\n", "ms_print"),
    ("Events recorded:  Ir\nEvent sort order: Ir\n", "callgrind_annotate"),
    ("==7== Massif, a heap profiler\n", "massif.out"),
    ('[{"directory": "/src", "file": "a.c"}]', "no trace"),
    ('{"head": {"callFrame": {"functionName": "(root)"}, "selfSize": 0, "children": []}}', ".heapprofile"),
])
def test_what_is_no_profile_counts_in_a_folder_only_when_alone(report, advice, tmp_path):
    (tmp_path / "report").write_text(report)
    assert advice in run(tmp_path, status=1).err
    (tmp_path / "stacks").write_text(TEXT)
    assert total(tmp_path) == 100


@pytest.mark.parametrize("content, advice", [
    (b"v8-version,11,3\nv8-platform,linux\n", "--cpu-prof"),
    (b"\n Performance counter stats for 'ls':\n", "perf record"),
    (b"Type: cpu\n      flat  flat%   sum%        cum   cum%\n", "pprof's report"),
    (b'{"start_time": 1, "start_call_stack": []}', "-r speedscope"),
    (b"#\n# Baseline  Delta Abs  Symbol\n# ........  .........  ......\n"
     b"    60.00%             [.] a\n    40.00%             [.] b\n", "--baseline"),
    (b"go 1.19 trace\0\0\0", "go tool trace"),
    (b"\4\"M\30@@\300\1\1\0\0memray\0", "memray"),
])
def test_other_tools_files_are_named(content, advice):
    assert advice in run("-", stdin=content, status=1).err


def test_the_program_may_be_named_beside_its_profile(tmp_path):
    need_library("libdw")
    program = compile_c("orchard.c", tmp_path / "orchard", "-pg")
    (tmp_path / "run").mkdir()
    call(program, cwd=tmp_path / "run")
    profile = tmp_path / "run" / "gmon.out"
    assert figures("calls", program, profile) == figures("calls", "--binary", program, profile)
    assert "main" in figures("calls", profile, program)
    assert run(program, profile).out.startswith("gmon.out · ")
    assert "is a program" in run("--binary", program, program, profile, status=1).err


def test_empty_files_that_go_with_dumps_are_no_cause_for_a_warning(tmp_path):
    dumps = sorted((DATA / "dmprof" / "series").iterdir())
    empty = tmp_path / "prof.01234.cache.typeinfo"
    empty.touch()
    assert "is empty" not in run("--csv", *dumps, empty).err


def test_a_file_counts_once_beside_its_folder():
    folder = DATA / "xpedite" / "raw"
    samples = next(folder.glob("*.data"))
    assert total(folder, samples) == total(samples, folder) == total(folder)
    assert "counts once" in run(folder, samples).err


def test_an_unreadable_part_of_a_run_is_not_passed_over(tmp_path):
    for thread in (1, 2):
        (tmp_path / f"callgrind.out.7-0{thread}").write_text(f"pid: 7\nthread: {thread}\nevents: Ir\nfn=f\n1 5\n")
    damaged = gzip.compress(b"")[:10] + b"\xff" * 50
    (tmp_path / "notes.gz").write_bytes(damaged)
    assert total(tmp_path) == 10 and run(tmp_path).err == ""
    (tmp_path / "callgrind.out.7-03").write_bytes(damaged)
    assert "callgrind.out.7-03: cannot be read" in run(tmp_path).err
