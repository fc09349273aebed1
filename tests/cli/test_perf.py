"""`perf script` text, perf.data and `perf report` tables."""
import gzip
import os
import re
import shutil
import signal
import struct
import subprocess
import tarfile
from collections import Counter

import pytest
from pytest import approx

from harness import DATA, NCPROF, call, compile_c, figures, info, need, need_library, rows, run, total

CALL_GRAPHS = DATA / "perf" / "call-graphs.txt"
CHILDREN = DATA / "perf-report" / "children.txt"
BURN = "(anonymous namespace)::burn(int) const"


def nonzero(found):
    return {name: value for name, value in found.items() if value}


def test_periods_add_up_and_the_clock_is_the_default():
    assert nonzero(figures("self", CALL_GRAPHS)) == {
        "blend": 0.001, "fib": 0.003, "Cart::operator->": 0.002, "[no stack]": 0.0005}
    totals = figures("total", CALL_GRAPHS)
    assert (totals["main"], totals["fib"], totals[BURN], totals["0xd44a3"]) == (0.003, 0.003, 0.001, 0.003)
    assert total("--metric=samples", CALL_GRAPHS) == 4
    assert nonzero(figures("self", "--metric=page-faults", CALL_GRAPHS)) == {"clear_page": 7}
    assert run("--csv", CALL_GRAPHS).err == ""


def test_modules_threads_and_metadata():
    modules = {row["function"]: row["module"] for row in rows(CALL_GRAPHS)}
    assert modules["blend"] == modules[BURN] == "/srv/my app (v2)/shop"
    assert modules["0xd44a3"] == "/lib/libwork.so (deleted)"
    assert {row["thread"]: (row["name"], float(row["total"])) for row in rows("--view=threads", CALL_GRAPHS)} == {
        "100": ("shop", 0.0035), "101": ("GC 2.5: [x] 7", 0.003)}
    assert info(CALL_GRAPHS)["host"] == "example"


def test_sample_times_make_the_timeline():
    points = {float(row["time"]): float(row["total"]) for row in rows("--view=timeline", CALL_GRAPHS)}
    assert list(nonzero(points).values()) == [0.001, 0.003, 0.002, 0.0005]
    assert list(nonzero(points)) == approx([0.0009, 0.0019, 0.0089, 0.0099], abs=0.0005)


def test_samples_without_call_graphs():
    assert figures("self", DATA / "perf" / "flat.txt") == {"burn": 100, "0xffffffff81000010": 5}
    assert total("--thread=101", DATA / "perf" / "flat.txt") == 60


def test_jit_names_and_source_lines():
    found = {row["function"]: row for row in rows(DATA / "perf" / "jit-and-lines.txt")}
    assert {name: round(float(row["total"]) * 1e6) for name, row in found.items()} == {
        "fib": 1, "(anonymous)": 1, "La/B;::f": 3, "Lc/D;::g": 3, "blend": 5, "burn": 5, "start": 5}
    assert (found["fib"]["file"], found["fib"]["line"]) == ("/srv/my app/a.js", "3")
    assert (found["blend"]["module"], found["blend"]["file"]) == ("/srv/shop", "shop.c")
    assert float(found["La/B;::f"]["self"]) == 0


@pytest.mark.parametrize("header, metric, value, thread", [
    ("Pool 1 worker 12 1.000001:", "samples", 2, "12"),
    ("a 12 1.000001: 50", "period", 100, "12"),
    ("a 12 cycles:", "cycles", 2, "12"),
    ("add 12 50 cycles:u:", "cycles:u", 100, "12"),
    ("a 9/12 [003] 50 cycles:", "cycles", 100, "12"),
    ("a 12 [003] U 1.000001: 50 cycles:", "cycles", 100, "12"),
    ("a 12 2026-01-05 10:00:00.123456 1.000001: 50 cycles:", "cycles", 100, "12"),
    (":-1 -1 [000] 1.000001: cpu-clock:", "cpu-clock", 2, "-1"),
    ("a 12 1.000001: sched:sched_switch: prev_comm=a ==> next_pid=0", "sched:sched_switch", 2, "12"),
    ("a 12 1.000001: 50 cycles:     7ffd00001000", "cycles", 100, "12"),
])
def test_choices_of_fields(header, metric, value, thread):
    text = f"{header}\n\t 4011 leaf (/a)\n\t 4022 root (/a)\n\n" * 2
    assert figures("self", f"--metric={metric}", f"--thread={thread}", "-", stdin=text) == {"leaf": value, "root": 0}


@pytest.mark.parametrize("header, metric, value, threads", [
    ("", "samples", 2, 1), ("app ", "samples", 2, 1), ("my app {tid:5} ", "samples", 2, 2),
    ("app    10/{tid:<5} [001] ", "samples", 2, 2), ("cycles: ", "cycles", 2, 1),
    ("{tid:5}         50 ", "period", 100, 2),
    ("app {period:10} cycles: ", "cycles", 101, 1), ("{period:10} cycles: ", "cycles", 101, 1),
    ("app {tid:7} cycles: ", "cycles", 2, 2),
])
@pytest.mark.parametrize("frames", ["\n\t            4011 leaf (/a)\n\t            4022 root (/a)\n\n",
                                    "             4011 leaf (/a)\n"])
def test_without_a_time_the_padding_tells_the_fields(header, metric, value, threads, frames):
    text = header.format(tid=11, period=50) + frames + header.format(tid=12, period=51) + frames
    assert nonzero(figures("self", f"--metric={metric}", "-", stdin=text)) == {"leaf": value}
    assert (int(info("-", stdin=text)["threads"]), run("--csv", "-", stdin=text).err) == (threads, "")


def test_offsets_in_modules_do_not_split_a_function():
    text = "a 1 1.000001: 5 cycles:\n\t 5581 f+0x3 (/a+0x1234)\n\t 5591 f+0x13 (/a+0x1244)\n"
    assert [(row["function"], row["module"], row["total"]) for row in rows("-", stdin=text)] == [("f", "/a", "5")]


def test_the_two_events_of_a_hybrid_processor_are_pointed_out():
    text = "a 1 1.000001: 5 cpu_atom/cycles/P: 4011 f (/a)\na 1 1.000002: 50 cpu_core/cycles/P: 4011 f (/a)\n"
    assert "'cpu_core/cycles/P' and 'cpu_atom/cycles/P'" in run("--csv", "-", stdin=text).err


def test_frames_whose_header_was_cut_away_are_no_sample():
    text = "\t            4022 root (/a)\n\na 1 1.000001: 5 cycles:\n\t            4011 leaf (/a)\n\n"
    assert figures("self", "-", stdin=text) == {"leaf": 5}


@pytest.mark.parametrize("line, value", [
    ("a 12 1.000001:            401234 leaf", 1),
    ("a 12 1.000001:       5000            401234 leaf", 5000),
    ("a 12 1.000001: 7 page-faults:     7ffd00001000 [unknown] ([stack])           401234 leaf+0x4 (/a)", 7),
])
def test_an_address_is_no_period(line, value):
    assert figures("self", "-", stdin=line + "\n") == {"leaf": value}


@pytest.mark.parametrize("field", [" ilen: 3 insn: 48 01 d1", " ABI:2    AX:0x1 ", " 0x4011/0x4022/P/-/-/0 "])
def test_fields_after_the_frames_are_ignored(field):
    text = f"a 1 1.000001: 5 cycles: 4011 leaf (/a){field}\na 1 1.000002: 2 cycles:\n\t 4011 leaf (/a)\n{field}\n"
    assert (figures("self", "-", stdin=text), run("--csv", "-", stdin=text).err) == ({"leaf": 7}, "")


@pytest.mark.parametrize("end", [
    "\t            1208 ma", "\t            1400 Cart", "main+0x28 (/srv/my app (v2)"])
def test_a_cut_sample_is_left_out(end):
    text = CALL_GRAPHS.read_text()
    cut = text[:text.index(end) + len(end)]
    assert total("-", stdin=cut) == 0.004
    assert "cut off" in run("--csv", "-", stdin=cut).err


def test_a_last_sample_needs_no_blank_line():
    text = "a 1 1.000001: 5 cycles:\n\t 4011 leaf (/a)"
    assert (total("-", stdin=text), run("--csv", "-", stdin=text).err) == (5, "")


@pytest.mark.parametrize("sample", [
    "a 1 1.000001: 5 cycles:\n\t 4011 leaf\n\t 4022 root\n\n",
    "a 1 1.000001: 5 cycles:  4011 leaf\n",
    "a 1 1.000001: 5 cycles:\n\t 4011 leaf (/a)\n  a.c:12\n\n",
    "a 1 1.000001: 5 cycles:\n\t 4011 leaf (/a)\n ilen: 3 insn: 48 01 d1\n",
    "a 1 1.000001: sched:sched_switch: prev_comm=a ==> next_pid=0\n"])
def test_no_last_newline_loses_no_sample_that_is_whole(sample):
    text = 2 * sample
    assert rows("--group-by=line", "-", stdin=text.rstrip()) == rows("--group-by=line", "-", stdin=text)


def test_a_stack_that_ends_at_an_inner_frame_shows_a_cut():
    sample = "a 1 1.000001: 5 cycles:\n\t 4011 leaf (/a)\n\t 4022 root (/a)\n"
    assert run("--csv", "-", stdin=f"{sample}\n{sample}").err == ""
    assert "lacks its callers" in run("--csv", "-", stdin=f"{sample}\n{sample[:sample.rindex(chr(9))]}").err


def test_gaps_between_samples_make_no_timeline():
    text = "".join(f"a 1 0.000{gap:03}: 5 cycles: 4011 f (/a)\n" for gap in [0, *[250, 251, 249] * 20])
    done = run("--view=timeline", "-", stdin=text, status=None)
    assert "--deltatime" in done.out + done.err and total("-", stdin=text) == 305


def test_a_command_of_several_lines_is_no_damage():
    text = CALL_GRAPHS.read_text().replace("./shop\n", "sh -c cd /\n\n./shop 2\n")
    assert (total("-", stdin=text), run("--csv", "-", stdin=text).err) == (total(CALL_GRAPHS), "")


def test_no_samples():
    assert "no samples" in run("--csv", "-", stdin="# ========\n# captured on : now\n#\n", status=1).err


@pytest.mark.parametrize("sample", ["a {0} {1}.000001: 3 cycles:\n\t 40{0}1 f{0} (/a)\n\t 4022 main (/a)\n\n",
                                    "  a {0} {1}.000001: 3 cycles:  40{0}1 f{0} (/a)\n  a.c:{0}\n"])
def test_many_blocks(sample, tmp_path):
    (tmp_path / "big").write_text("".join(sample.format(i % 4, i) for i in range(160_000)))
    one, four = (run("--csv", f"--jobs={jobs}", tmp_path / "big") for jobs in (1, 4))
    assert (one.out, one.err) == (four.out, "")
    assert nonzero(figures("self", tmp_path / "big")) == {f"f{i}": 120_000 for i in range(4)}
    assert sum(figures("total", "--view=timeline", tmp_path / "big", key="time").values()) == 480_000


def test_bare_offsets_are_named_from_the_given_binary(tmp_path):
    program = compile_c("two_spinners.c", tmp_path / "spinners", "-pthread", "-fPIE", "-pie")
    start = int(re.search(r"(\w+) t spin\n", call(need("nm"), program))[1], 16)
    text = f"a 1 1.000001: 5 cycles:\n\t {start + 4:x} [unknown] (/gone/spinners)\n\n"
    assert figures("self", "-", stdin=text) == {hex(start + 4): 5}
    need_library("libdw")
    assert figures("self", f"--binary={program}", "-", stdin=text) == {"spin": 5}


# perf report

def test_report_with_children():
    assert figures("self", CHILDREN) == {"main": 0, "Cart::add": 1.4, "blend": 0.2, "0x2407": 0.1, "[no detail]": 0.3}
    totals = figures("total", CHILDREN)
    assert (totals["main"], totals["Cart::add"], total(CHILDREN)) == (1.8, 1.6, 2)
    assert figures("self", "--metric=samples", CHILDREN)["Cart::add"] == 700
    assert figures("total", "--metric=samples", CHILDREN)["main"] is None
    assert figures("self", "--metric=page-faults:u", CHILDREN) == {"[libc.so.6]": 150, "[kernel.kallsyms]": 50}


def test_report_of_a_group_with_a_separator():
    report = DATA / "perf-report" / "group-separator.txt"
    assert figures("self", report) == {"burn": 0.002, "load": 0.001}
    assert figures("self", "--metric=page-faults", "--thread=42", report) == {"load": 9}


def test_pasted_report_has_only_shares():
    text = ("Look at this:\n    # Overhead  Symbol\n    # ........  ......\n"
            "        60,25%  [.] a b\n         9,75%  [k] c")
    assert figures("self", "--metric=percent", "-", stdin=text) == {"a b": 60.25, "c": 9.75, "[no detail]": 30}


def test_a_padded_last_row_needs_no_newline():
    text = "# Event count (approx.): 10\n# Overhead  Symbol\n# ........  ......\n    60.00%  [.] a\n    40.00%  [.] b"
    assert figures("self", "-", stdin=text + "    ") == {"a": 6, "b": 4}
    assert "may be cut off" in run("--csv", "-", stdin=text).err


def test_rows_without_headings():
    text = ("+   90.00%    60.00%  my app   libc.so.6          [.] a b\n            |--30.00%--c\n"
            "+   30.00%    30.00%  my app   [kernel.kallsyms]  [k] c\n\n"
            "    80.00%    80.00%  my app   libc.so.6          [.] of_another_event\n")
    found = [(row["function"], row["module"], row["self"], row["total"]) for row in rows("-", stdin=text)]
    assert found[:2] == [("a b", "libc.so.6", "60", "90"), ("c", "[kernel.kallsyms]", "30", "30")]
    assert len(found) == 3 and "another table" in run("--csv", "-", stdin=text).err
    group = "    60.00%  10.00%  app  app  [.] a\n    40.00%  90.00%  app  app  [.] b\n"
    assert "keep its headings" in run("--csv", "-", stdin=group, status=1).err


def test_report_with_changed_blanks():
    text = CHILDREN.read_text()
    assert figures("self", "-", stdin=text.replace("render pool  ", "render\xa0pool\xa0 ")) == figures("self", CHILDREN)
    shifted = text.replace("           [.] blend", " [.] blend_and_more_of_it")
    assert figures("self", "-", stdin=shifted)["[no detail]"] == 0.5
    assert "does not fit" in run("--csv", "-", stdin=shifted).err


@pytest.mark.parametrize("heading, cause", [
    ("Command / Shared Object / Symbol", "--hierarchy"), ("Command", "neither"), ("Symbol", "no rows")])
def test_reports_that_are_refused(heading, cause):
    assert cause in run("--csv", "-", stdin=f"# Overhead  {heading}\n# ........  {'.' * len(heading)}\n", status=1).err


# perf.data, with a stand-in for perf

def stand_in(folder, script):
    (folder / "perf").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "perf").chmod(0o755)
    (folder / "--help").write_bytes(b"PERFILE2" + bytes(96))
    return {"cwd": folder, "env": {"PATH": str(folder), "DEBUGINFOD_URLS": "set"}}


def test_perf_gets_no_name_and_no_debuginfod(tmp_path):
    options = stand_in(tmp_path, 'echo "a 1 1.000001: 5 cycles: 4011 $* <${DEBUGINFOD_URLS-unset}> (/a)"')
    assert figures("self", "./--help", **options) == {"script --header --show-mmap-events -i /dev/stdin <>": 5}


def test_settings_of_call_graphs_are_set_aside_but_not_the_cache(tmp_path):
    options = stand_in(tmp_path, 'if [ "$1" = config ]; then echo "call-graph.order=caller\nbuildid.dir=/cache"\n'
                                 'else echo "a 1 1.000001: 5 cycles: 4011 perf $1 $2 $3 $PERF_CONFIG (/a)"; fi')
    assert figures("self", "./--help", **options) == {"perf --buildid-dir /cache script /dev/null": 5}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
@pytest.mark.parametrize("header_size", [16, 104])
def test_the_recording_of_another_user_is_refused(tmp_path, header_size):
    options = stand_in(tmp_path, 'echo "a 1 1.000001: 5 cycles: 4011 f (/a)"')
    (tmp_path / "--help").write_bytes(b"PERFILE2" + struct.pack("<Q", header_size) + bytes(88))
    try:
        os.chown(tmp_path / "--help", 12345, -1)
    except OSError as error:
        pytest.skip(f"a file cannot be given away here: {error}")
    assert "another user" in run("--csv", "./--help", status=1, **options).err


def test_the_complaint_of_perf_is_passed_on(tmp_path):
    options = stand_in(tmp_path, 'echo "incompatible\nformat" >&2; exit 2')
    assert "status 2 (incompatible format)" in run("--csv", "./--help", status=1, **options).err
    options = stand_in(tmp_path, 'echo "a 1 1.000001: 5 cycles: 4011 f (/a)"; echo broken >&2; exit 1')
    assert "too low" in run("--csv", "./--help", **options).err


def test_a_failure_of_perf_is_seen_where_the_parent_ignores_sigchld(tmp_path):
    options = stand_in(tmp_path, 'echo "a 1 1.000001: 5 cycles: 4011 f (/a)"; exit 1')
    done = subprocess.run([NCPROF, "--csv", "./--help"], cwd=options["cwd"], env={**os.environ, **options["env"]},
                          capture_output=True, text=True,
                          preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    assert "too low" in done.stderr


def test_advice_when_perf_is_absent(tmp_path):
    said = run("--csv", "-", stdin=b"PERFILE2" + bytes(96), env={"PATH": str(tmp_path)}, status=1).err
    assert "not installed" in said and "perf script -i" in said


# The real perf

def record(folder, *options):
    done = subprocess.run([need("perf"), "record", "-q", "-N", "-e", "cpu-clock:u", "-g", *options, "./spinners"],
                          cwd=folder, capture_output=True)
    if done.returncode:
        pytest.skip(f"perf cannot record here: {done.stderr.decode(errors='replace').strip()[:200]}")
    return done.stdout


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    folder = tmp_path_factory.mktemp("perf")
    compile_c("two_spinners.c", folder / "spinners", "-pthread", "-fno-omit-frame-pointer")
    record(folder, "-o", "perf.data")
    return folder / "perf.data"


def report(recording, *options):
    return call("perf", "report", "--stdio", "-i", recording, *options)


def test_real_recording_agrees_with_perf_report(recording):
    table = report(recording, "--no-children", "-g", "none", "-F", "period,sample,pid,sym", "-t", ";")
    periods, samples, threads = Counter(), Counter(), Counter()
    for period, count, tid, name in re.findall(r"(?m)^ *(\d+) *; *(\d+) *; *(\d+):.*;\[.\] (.*?) *$", table):
        periods[name] += int(period) / 1e9
        samples[name] += int(count)
        threads[tid] += int(period) / 1e9
    assert samples["spin"] > 10 and len(threads) == 2
    assert figures("self", recording)["spin"] == approx(periods["spin"])
    assert figures("self", "--metric=samples", recording)["spin"] == samples["spin"]
    assert figures("total", "--view=threads", recording, key="thread") == approx(dict(threads))


@pytest.mark.parametrize("options", [[], ["-g", "flat"], ["-g", "folded"], ["-t", ","], ["-v"], ["--show-total-period"],
                                     ["--sort", "pid,dso,sym"]])
def test_both_outputs_of_a_real_recording_agree(recording, options):
    text, whole = report(recording, *options), total(recording)
    assert total("-", stdin=text) == approx(whole)
    for column in ("self", "total"):
        from_report, from_samples = figures(column, "-", stdin=text), figures(column, recording)
        for name in ("main", "helper", "spin"):
            assert from_report[name] == approx(from_samples[name], abs=whole * 2e-4)


def test_real_recording_has_lines_but_not_from_another_build(recording, tmp_path):
    need_library("libdw")
    source = (DATA / "programs" / "two_spinners.c").read_text().splitlines()
    hottest = rows("--group-by=line", "--top=1", recording)[0]
    assert hottest["function"] == "spin" and hottest["file"].endswith("two_spinners.c")
    assert "for (" in "".join(source[int(hottest["line"]) - 2:int(hottest["line"])])
    call_site = rows("--group-by=line", "--filter=^helper", "--sort=total", recording)[0]
    assert "spin(" in source[int(call_site["line"]) - 1]

    shutil.copy(recording.parent / "spinners", tmp_path / "spinners")
    record(tmp_path, "-o", "perf.data")
    compile_c("two_spinners.c", tmp_path / "spinners", "-pthread", "-O1")
    assert not any(row["file"].endswith("two_spinners.c") for row in rows(tmp_path / "perf.data"))


def test_real_recording_without_call_chains_has_lines(recording):
    need_library("libdw")
    call("perf", "record", "-q", "-N", "-e", "cpu-clock:u", "-o", "flat.data", "./spinners", cwd=recording.parent)
    flat, chains = (rows("--group-by=line", "--top=1", path)[0]
                    for path in (recording.with_name("flat.data"), recording))
    assert (flat["function"], flat["file"]) == ("spin", chains["file"])
    assert abs(int(flat["line"]) - int(chains["line"])) <= 1


def test_real_recording_from_anywhere(recording, tmp_path):
    wanted = figures("total", recording)
    shutil.copy(recording, tmp_path / "-i")
    with tarfile.open(tmp_path / "run.tar.gz", "w:gz") as archive:
        archive.add(recording, "perf.data")
    assert figures("total", "./-i", cwd=tmp_path) == wanted
    assert figures("total", tmp_path / "run.tar.gz") == wanted
    assert figures("total", "-", stdin=gzip.compress(recording.read_bytes())) == wanted
    assert figures("total", "-", stdin=call("perf", "script", "-i", recording)) == wanted


def test_real_recording_made_to_a_pipe(recording):
    data = record(recording.parent, "-o", "-")
    text = subprocess.run(["perf", "script", "-i", "-"], input=data, capture_output=True, check=True).stdout
    assert total("--metric=samples", "-", stdin=data) == text.count(b" cpu-clock:u: ")
    start_of_sample = struct.pack("=IHHQ", 9, 0, 64, 0)
    assert "cut off" in run("--csv", "-", stdin=data + start_of_sample).err


def test_real_recording_whatever_the_order_in_perfconfig(recording, tmp_path):
    (tmp_path / "config").write_text("[call-graph]\norder = caller\n")
    assert figures("self", recording, env={"PERF_CONFIG": str(tmp_path / "config")}) == figures("self", recording)


def test_real_recording_that_is_cut_or_unfinished(recording, tmp_path):
    data, whole = recording.read_bytes(), total("--metric=samples", recording)
    end = sum(struct.unpack_from("=QQ", data, 40))
    for content, is_all in [(data[:end + 8], True), (data[:-9], True), (data[:48] + bytes(8) + data[56:end], True),
                            (data[:end - 1001], False)]:
        (tmp_path / "cut.data").write_bytes(content)
        assert "cut off" in run("--csv", tmp_path / "cut.data").err
        found = total("--metric=samples", tmp_path / "cut.data")
        assert found == whole if is_all else 0 < found <= whole
        assert (tmp_path / "cut.data").read_bytes() == content


def test_real_tracepoints_have_frames_without_call_chains(tmp_path):
    done = subprocess.run([need("perf"), "record", "-q", "-N", "-e", "syscalls:sys_enter_write", "-o", "perf.data",
                           "sh", "-c", "echo a; echo b"], cwd=tmp_path, capture_output=True)
    if done.returncode:
        pytest.skip("perf cannot record tracepoints here")
    found = figures("self", tmp_path / "perf.data")
    assert sum(found.values()) == 2 and "[no stack]" not in found


def test_real_recording_with_build_ids_in_its_mappings_has_lines(recording):
    need_library("libdw")
    record(recording.parent, "--buildid-mmap", "-o", "mapped.data")
    assert rows("--top=1", recording.with_name("mapped.data"))[0]["file"].endswith("two_spinners.c")
