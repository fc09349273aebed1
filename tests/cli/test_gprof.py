"""gprof's reports and gmon.out, held against gprof itself."""
import os
import re
import shutil
import struct

import pytest
from harness import DATA, LONG, call, callees, compile_c, figures, info, need, need_library, rows, run, total

SAMPLES = DATA / "gprof"
REPORT = (SAMPLES / "orchard.txt").read_text()
FLAT, GRAPH = REPORT.split("\f")[:2]
HEADING = " time   seconds   seconds    calls  ms/call  ms/call  name\n"
RULE = "-" * 47 + "\n"

SELF = {"prune": 0.2, "weigh": 0.08, "climb": 0.08, "graft": 0.07, "tend": 0, "main": 0}
CALLS = {"prune": 70, "weigh": 85, "climb": 40, "graft": 70, "tend": 15, "main": None}
ARC_CALLS = {"main": {"tend": 15, "graft": 5, "climb": 1}, "tend": {"prune": 15, "weigh": 15}, "climb": {"climb": 39},
             "prune": {"weigh": 70, "graft": 65}, "graft": {"prune": 55}}


# Reports

@pytest.mark.parametrize("report", [
    REPORT, GRAPH, GRAPH + FLAT, (SAMPLES / "bsd.txt").read_text(), re.sub(r"[ \t]+", " ", REPORT),
    re.sub(r"(\d)\.(\d)", r"\1,\2", REPORT).replace("cycle", "Zyklus").replace("/call", "/Aufru"),
    "Dear all,\n2 ideas are in [1]\n\n" + REPORT + "\nRegards\n", REPORT.replace("  ", " \xa0"),
], ids=["whole", "graph", "graph first", "bsd", "collapsed", "german", "mail", "web page"])
def test_layouts_give_the_same_figures(report):
    assert run("-", stdin=report).err == ""
    assert total("-", stdin=report) == 0.43
    assert figures("self", "-", stdin=report) == SELF
    assert figures("calls", "-", stdin=report) == CALLS
    assert figures("total", "-", stdin=report) == {
        "main": 0.43, "tend": 0.27, "prune": 0.27, "weigh": 0.08, "climb": 0.08, "graft": 0.07}
    assert callees("main", "total", "-", stdin=report) == {"tend": 0.27, "graft": 0.09, "climb": 0.08}
    assert callees("prune", "calls", "-", stdin=report) == ARC_CALLS["prune"]


def test_a_cycle_is_described_and_its_members_are_bounds():
    assert info(SAMPLES / "orchard.txt")["cycle 1"] == (
        "0.34 seconds, 20 calls from outside and 120 within; members: prune, graft")
    assert {row["function"] for row in rows(SAMPLES / "orchard.txt") if row.get("estimated")} == {"prune", "graft"}


def test_a_flat_table_gives_totals_from_its_times_per_call():
    assert figures("total", "-", stdin=FLAT)["tend"] == pytest.approx(15 * 0.01776)
    assert figures("calls", "-", stdin=FLAT)["climb"] == 1


def test_top_rows_keep_their_shares():
    report = HEADING + "50.00 2.00 2.00 a\n25.00 3.00 1.00 b\n"
    assert figures("self", "-", stdin=report) == {"a": 2, "b": 1, "[no detail]": 1}
    assert figures("total", "-", stdin=report)["a"] is None


def test_lines_merge_into_functions():
    assert figures("self", SAMPLES / "lines.txt") == SELF
    assert figures("calls", SAMPLES / "lines.txt") == CALLS
    assert callees("tend", "calls", SAMPLES / "lines.txt") == ARC_CALLS["tend"]
    prune = rows(SAMPLES / "lines.txt", "--sort=self")[0]
    assert (prune["file"], prune["line"], prune["total"]) == ("orchard.c", "23", "")


def test_namesakes_are_paired_by_their_figures():
    report = (HEADING + "75.00 3.00 3.00 7 1.00 1.00 helper\n25.00 4.00 1.00 2 1.00 1.00 helper\n\n"
              "[1] 100.0 1.00 3.00 2 helper [1]\n 3.00 0.00 7/7 helper [2]\n" + RULE +
              " 3.00 0.00 7/7 helper [1]\n[2] 75.0 3.00 0.00 7 helper [2]\n" + RULE)
    assert {(row["self"], row["total"], row["calls"]) for row in rows("-", stdin=report)} == {
        ("1", "4", "2"), ("3", "3", "7")}


@pytest.mark.parametrize("name", ["Grid::operator[](int)", "int (&pick<int>()) [4]", "f(int) [clone .isra.0]",
                                  "<Shop>::sell::<u8>", "past end of text", "std::array<int, 4>"])
def test_names_are_kept_whole(name):
    report = HEADING + f"100.00 1.00 1.00 {name}\n\n[1] 100.0 1.00 0.00 {name} [1]\n" + RULE
    assert [(row["function"], row["total"]) for row in rows("-", stdin=report)] == [(name, "1")]


def test_cycles_of_a_simulator():
    report = "  %  cycles  cycles  calls  /call  /call  name\n (K) (K) (K) (K)\n100.00 12.34 12.34 main\n"
    assert (info("-", stdin=report)["metric"], total("-", stdin=report)) == ("cycles", 12340)


def test_many_blocks_and_one_entry_longer_than_a_block():
    count = 12000
    report = (HEADING + "".join(f"0.01 {n / 100:.2f} 0.01 1 10.00 10.00 f{n}\n" for n in range(1, count + 1)) + "\n" +
              "".join(f"    0.00 0.00 1/{count}   f{n} [{n}]\n" for n in range(1, count + 1)) +
              f"[900000000] 0.0 0.00 0.00 {count} leaf [900000000]\n" + RULE)
    outputs = {run("--csv", "--view=butterfly", "--function=leaf", f"--jobs={jobs}", "-", stdin=report).out
               for jobs in (1, 3)}
    assert len(outputs) == 1 and outputs.pop().count("\ncaller,") == count
    assert f":{2 * count + 5}: a second report" in run("-", stdin=report + HEADING).err


@pytest.mark.parametrize("report, warning", [
    (REPORT + REPORT, "second report"),
    (GRAPH + GRAPH, "second report"),
    (REPORT[:REPORT.index("[4]     61.8") + 9], "ends inside an entry"),
    (REPORT.replace(RULE, ""), "no line of dashes"),
    (REPORT[:REPORT.index(RULE)] + RULE, "lacks entries that it refers to"),
])
def test_damage_is_told_and_inflates_nothing(report, warning):
    assert warning in run("-", stdin=report).err
    assert figures("self", "-", stdin=report) == SELF
    assert callees("tend", "calls", "-", stdin=report).items() <= ARC_CALLS["tend"].items()


def test_a_function_whose_entry_was_left_out_has_no_known_self_time():
    report = ("granularity: each sample hit covers 2 byte(s) for 0.25% of 4.00 seconds\n\n"
              "[1] 100.0 1.00 3.00 main [1]\n 3.00 0.00 7/7 hidden (2)\n" + RULE)
    assert figures("self", "-", stdin=report) == {"main": 1, "hidden": None, "[no detail]": 3}
    assert run("-", stdin=report).err == ""


def test_time_that_was_taken_out_of_the_graph_is_told():
    report = HEADING + "100.00 2.00 2.00 7 1.00 1.00 work\n\n[1] 0.0 0.00 0.00 7 work [1]\n" + RULE
    [row] = rows("-", stdin=report)
    assert (row["self"], row["total"], bool(row["estimated"])) == ("2", "2", True)
    assert "-E, -F, -n or -N" in run("-", stdin=report).err


def test_headings_without_rows_are_refused():
    assert "lists no function" in run("-", stdin=HEADING, status=1).err


# A real run

@pytest.fixture(scope="module", params=[["-fPIE", "-pie"], ["-fno-PIE", "-no-pie"]], ids=["pie", "fixed"])
def recorded(request, tmp_path_factory):
    """A folder with the program and its gmon.out."""
    folder = tmp_path_factory.mktemp("orchard")
    call(compile_c("orchard.c", folder / "orchard", "-pg", *request.param), cwd=folder)
    return folder


@pytest.fixture
def gmon(recorded):
    need_library("libdw")
    return recorded / "gmon.out"


def gprof_entries(folder):
    """{name: (self, self + children)} from gprof's primary lines."""
    report = call(need("gprof"), "-b", "-q", "orchard", cwd=folder, env={**os.environ, "LC_ALL": "C"})
    found = re.findall(r"(?m)^\[\d+\] +\S+ +(\S+) +(\S+) +[\d+]* +([a-z]\w*)", report)
    return {name: (float(own), float(own) + float(children)) for own, children, name in found}


def test_a_fresh_report(recorded):
    report = call(need("gprof"), "orchard", cwd=recorded)
    assert figures("calls", "-", stdin=report) == CALLS
    inclusive = figures("total", "-", stdin=report)
    for name, (_, wanted) in gprof_entries(recorded).items():
        assert inclusive[name] == pytest.approx(wanted)


def test_gmon_gives_the_figures_of_gprof(gmon):
    own, inclusive, calls = figures("self", gmon), figures("total", gmon), figures("calls", gmon)
    entries = gprof_entries(gmon.parent)
    assert entries.keys() >= CALLS.keys() and total(gmon) > 0
    for name in CALLS:
        assert calls[name] == CALLS[name]
        assert own[name] == pytest.approx(entries[name][0], abs=0.01 + own[name] / 100)
        assert inclusive[name] == pytest.approx(entries[name][1], abs=0.015 + inclusive[name] / 100)
    for name, wanted in ARC_CALLS.items():
        assert callees(name, "calls", gmon) == wanted
    cycle = inclusive["prune"] + inclusive["graft"]
    assert callees("main", "total", gmon)["graft"] == pytest.approx(cycle * 5 / 20)
    assert "20 calls from outside and 120 within" in info(gmon)["cycle 1"]
    assert run(gmon).err == ""


def test_gmon_has_lines(gmon):
    source = (DATA / "programs" / "orchard.c").read_text().splitlines()
    hottest = rows(gmon, "--view=addresses", "--sort=self")[0]
    assert hottest["file"].endswith("orchard.c") and "WORK(" in source[int(hottest["line"]) - 1]


def test_gmon_of_any_range_takes_little_memory(gmon):
    """Its second histogram has a bin for each page of 4 GiB, nearly all outside the program."""
    content = gmon.read_bytes()
    rate_and_unit = content[41:61]
    wide = b"\0" + struct.pack("=QQI", 1 << 32, 2 << 32, 1 << 20) + rate_and_unit + b"\1\0" * (1 << 20)
    found = rows("-", f"--binary={gmon.parent / 'orchard'}", "--view=addresses", stdin=content + wide)
    assert len(found) < 1000 and max(float(row["self"]) for row in found) == pytest.approx((1 << 20) / 100)


@pytest.mark.skipif(not LONG, reason="slow; `make check-long` runs it")
def test_gmon_of_endless_wide_bins_is_past_a_limit(gmon):
    content = gmon.read_bytes()
    one_bin = content[20:37] + struct.pack("=I", 1) + content[41:61] + b"\1\0"
    assert "limit of 20000000" in run("-", f"--binary={gmon.parent / 'orchard'}", stdin=content + one_bin * 2_000_000,
                                      status=1).err


def test_gmon_needs_its_program(gmon, tmp_path):
    alone = shutil.copy(gmon, tmp_path)
    os.mkfifo(tmp_path / "fifo")
    assert "--binary" in run(alone, status=1).err
    for binary in (gmon.parent / "orchard", gmon.parent):
        assert figures("calls", alone, f"--binary={binary}")["weigh"] == 85
    assert figures("calls", "-", f"--binary={gmon.parent / 'orchard'}", stdin=gmon.read_bytes())["weigh"] == 85
    assert "not an ELF" in run(alone, f"--binary={tmp_path / 'fifo'}", status=1).err

    call(need("strip"), gmon.parent / "orchard", "-o", tmp_path / "stripped")
    assert "stripped" in run(alone, f"--binary={tmp_path / 'stripped'}", status=1).err
    other = compile_c("orchard.c", tmp_path / "other", "-pg", "-O2")
    assert "--binary" in run(alone, status=1).err
    assert "not the build" in run(alone, f"--binary={other}").err


def test_processes_become_threads(gmon, tmp_path):
    shutil.copy2(gmon.parent / "orchard", tmp_path)
    for pid in (11, 12):
        shutil.copy(gmon, tmp_path / f"gmon.out.{pid}")
    assert figures("calls", tmp_path)["weigh"] == 170
    assert total(tmp_path, "--thread=12") == pytest.approx(total(gmon))


def test_a_cut_gmon_shares_no_time_among_the_callers_that_are_left(gmon):
    arguments = ("-", f"--binary={gmon.parent / 'orchard'}")
    cut = gmon.read_bytes()[:-30]
    assert "cut off" in run(*arguments, stdin=cut).err
    assert figures("self", *arguments, stdin=cut)["prune"] == figures("self", gmon)["prune"]
    assert figures("total", *arguments, stdin=cut)["prune"] is None


@pytest.mark.parametrize("order", "<>")
def test_a_bin_is_shared_by_bytes(gmon, order):
    program = gmon.parent / "orchard"
    start = int(re.search(r"(\w+) T climb", call(need("nm"), program))[1], 16)
    address = "Q" if program.read_bytes()[4] == 2 else "I"
    data = struct.pack(f"{order}4sI12xB2{address}II15scH",
                       b"gmon", 1, 0, start - 1, start + 3, 1, 100, b"seconds", b"s", 8)
    assert figures("self", "-", f"--binary={program}", stdin=data) == {"weigh": 0.02, "climb": 0.06}
