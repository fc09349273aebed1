"""The massif reader, on typed files and against ms_print."""
import re

import pytest

from harness import DATA, call, callees, compile_c, figures, info, need, rows, run, total

SAMPLE = DATA / "massif" / "massif.out"
HEADER = "desc: (none)\ncmd: ./demo\ntime_unit: ms\n"


def snapshot(number, heap, tree="", kind=None, extra=0, stacks=0, time=0):
    root = f"n{len(re.findall('^ n', tree, re.M))}: {heap} (heap allocation functions) malloc/new/new[]\n"
    return (f"#-----------\nsnapshot={number}\n#-----------\ntime={time}\nmem_heap_B={heap}\nmem_heap_extra_B={extra}\n"
            f"mem_stacks_B={stacks}\nheap_tree={kind or ('detailed' if tree else 'empty')}\n" + (tree and root + tree))


def leaf(size, name="main"):
    return f" n0: {size} 0x10: {name} (demo.c:1)\n"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("massif")
    call(need("valgrind"), "--tool=massif", "--threshold=0", "--stacks=no", f"--massif-out-file={folder}/massif.out",
         f"--log-file={folder}/log", compile_c("leaks_and_errors.c", folder / "program"))
    (folder / "report").write_text(call(need("ms_print"), "--threshold=0", folder / "massif.out"))
    return folder


def test_every_snapshot_agrees_with_ms_print(recorded):
    table = re.findall(r"^ *(\d+)" + r" +([\d,]+)" * 5 + "$", (recorded / "report").read_text(), re.M)
    columns = [[float(cell.replace(",", "")) for cell in column] for column in zip(*table)]
    assert len(table) > 5
    for metric, wanted in zip(["memory", "heap", "heap_extra", "stacks"], columns[2:]):
        timeline = rows("--view=timeline", "--sort=snapshot:asc", f"--metric={metric}", recorded / "massif.out")
        assert [float(row["total"]) for row in timeline] == wanted
        assert [float(row["time"]) for row in timeline] == columns[1]


def test_the_peak_agrees_with_ms_print(recorded):
    report = (recorded / "report").read_text()
    wanted = {name: float(size.replace(",", ""))
              for size, name in re.findall(r"^->[\d.]+% \(([\d,]+)B\) 0x\w+: (borrow|allocate) ", report, re.M)}
    own = figures("self", recorded / "massif.out")
    assert {name: own[name] for name in wanted} == wanted == {"borrow": 50000, "allocate": 12096}
    inclusive = figures("total", recorded / "massif.out")
    assert (inclusive["main"], inclusive["make_list"]) == (67796, 96)


def test_reports_and_logs_say_what_to_open(recorded):
    assert "ms_print's report" in run(recorded / "report", status=1).err
    assert "massif.out.PID" in run(recorded / "log", status=1).err


def test_the_tree_is_upside_down():
    assert callees("main", "total", SAMPLE) == {"borrow": 50000, "lose_blocks": 12000}
    assert callees("[below threshold]", "total", SAMPLE) == {"allocate": 96}
    assert figures("self", "--metric=memory", SAMPLE)["[heap extra]"] == 124


def test_frames_keep_address_file_and_line():
    places = {row["address"]: (row["function"], row["file"], row["line"], row["self"])
              for row in rows("--view=addresses", SAMPLE)}
    assert places["0x109272"] == ("main", "leaks_and_errors.c", "52", "5000")
    assert places["0x109283"] == ("main", "leaks_and_errors.c", "53", "700")


def test_a_snapshot_without_a_tree_borrows_none():
    assert figures("self", "--snapshot=2", SAMPLE) == {"[no detail]": 8796}


@pytest.mark.parametrize("label, name, module, file", [
    ("0x1A: f(int) const (a b.cpp:7)", "f(int) const", "", "a b.cpp"),
    ("0x1A: main::{lambda(int)#2}::operator()(int) (in /opt/x (old)/a)", "main::{lambda(int)#2}::operator()(int)",
     "/opt/x (old)/a", ""),
    ("0x1A: (below main) (libc-start.c:308)", "(below main)", "", "libc-start.c"),
    ("0x1A: (below main)", "(below main)", "", ""),
    ("0x1A: apply(int (*)(int))", "apply(int (*)(int))", "", ""),
    ("0x1A: ??? (in /bin/a)", "0x1a", "/bin/a", ""),
    ("0x1A: (within /bin/a)", "0x1a", "/bin/a", ""),
    ("0x0: ???", "0x0", "", ""),
    ("0x1A: _ZN3geo4growEi (g.cpp:2)", "geo::grow(int)", "", "g.cpp"),
    ("in 3 places, all below massif's threshold (01.00%)", "[below threshold]", "", ""),
])
def test_labels(label, name, module, file):
    [row] = rows("-", stdin=HEADER + snapshot(0, 8, f" n0: 8 {label}\n"))
    assert (row["function"], row["module"], row["file"], row["self"]) == (name, module, file, "8")


def test_a_stale_mark_is_not_the_peak():
    text = HEADER + snapshot(0, 10, leaf(10), "peak") + snapshot(1, 600, leaf(600)) + snapshot(2, 900)
    assert total("-", stdin=text) == 600
    assert "snapshot 2 (900 bytes) is larger" in run("-", stdin=text).err


def test_the_mark_breaks_a_tie():
    text = HEADER + snapshot(0, 10, leaf(10, "early")) + snapshot(1, 10, leaf(10, "marked"), "peak")
    assert figures("self", "-", stdin=text) == {"marked": 10}


def test_stacks_are_the_default_without_a_heap():
    assert figures("self", "-", stdin=HEADER + snapshot(0, 0, stacks=72)) == {"[stacks]": 72}


def test_milliseconds_become_seconds_wherever_the_header_is():
    for text in (HEADER + snapshot(0, 1, time=1500), snapshot(0, 1, time=1500) + HEADER):
        [row] = rows("--view=timeline", "-", stdin=text)
        assert (row["time"], row["time_unit"]) == ("1.5", "seconds")


def test_snapshots_of_one_number_are_not_added():
    text = (HEADER + snapshot(0, 10, leaf(10))) + (HEADER + snapshot(0, 30, leaf(30)))
    assert [total(f"--snapshot={number}", "-", stdin=text) for number in (0, 1)] == [10, 30]


def test_heaptrack_writes_no_functions():
    done = run("--csv", DATA / "massif" / "heaptrack.ms")
    assert done.err == ""
    assert figures("self", DATA / "massif" / "heaptrack.ms")["[no detail]"] == 4096


def test_xtree_snapshots_are_metrics():
    path = DATA / "massif" / "xtree.ms"
    assert [info(path)[key] for key in ("metric", "unit", "total", "snapshots")] == ["curB", "bytes", "17796", "1"]
    assert [info("--metric=curBk", path)[key] for key in ("unit", "total")] == ["count", "9"]


def test_a_cut_tree_keeps_its_total():
    text = SAMPLE.read_text()
    cut = text[:text.index(" n2: 12096") + 8]
    assert "cut off" in run("-", stdin=cut).err
    assert figures("self", "-", stdin=cut) == {"borrow": 50000, "main": 0, "[no detail]": 17796}


def test_the_callers_of_a_damaged_line_go_to_no_other():
    tree = " n0: 10 0x1: a (a.c:1)\n n1: 2x0 0x2: b (a.c:2)\n  n0: 20 0x3: c (a.c:3)\n"
    text = HEADER + snapshot(0, 30, tree)
    assert ":14: skipped a damaged line" in run("-", stdin=text).err
    assert figures("total", "-", stdin=text) == {"a": 10, "[no detail]": 20}


def test_how_a_file_ends():
    text = HEADER + snapshot(0, 10, leaf(10))
    assert "cut off where a snapshot starts" in run("-", stdin=text + "#-----------\n").err
    assert run("-", stdin=text.rstrip()).err == run("-", stdin=text + "\nAny idea?").err == ""


def test_a_header_alone_is_refused():
    assert "no whole snapshot" in run("-", stdin=HEADER, status=1).err


def test_blocks_give_one_result_for_any_number_of_jobs(tmp_path):
    trees = ["".join(leaf(number + 1, f"{'wide' * 50}{index}") for index in range(1000)) for number in range(45)]
    path = tmp_path / "massif.out"
    path.write_text(HEADER + "".join(snapshot(n, 1000 * (n + 1), tree) for n, tree in enumerate(trees)))
    for jobs in (1, 3):
        timeline = rows("--view=timeline", "--sort=snapshot:asc", f"--jobs={jobs}", path)
        assert [int(row["total"]) for row in timeline] == list(range(1000, 46000, 1000))
        assert set(figures("self", f"--jobs={jobs}", "--snapshot=30", path).values()) == {31}
