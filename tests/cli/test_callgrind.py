"""The callgrind reader, on typed files and against callgrind_annotate and cg_annotate."""
import random
import re
import sys
from collections import Counter

import pytest

from harness import DATA, ROOT, call, callees, compile_c, figures, info, need, rows, run, total

sys.path.insert(0, str(ROOT / "tests" / "bench"))
import large_callgrind  # noqa: E402

SAMPLES = DATA / "callgrind"
OWN_FUNCTIONS = ["main", "work", "fib", "is_even", "is_odd"]
CALLGRIND = "creator: callgrind-3.19.0\nevents: Ir\n"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return compile_c("recursion.c", tmp_path_factory.mktemp("callgrind") / "program", "-pthread")


def record(program, name, *options, arguments=(), tool="callgrind"):
    path = program.with_name(name)
    call(need("valgrind"), f"--tool={tool}", f"--{tool}-out-file={path}", *options, program, *arguments)
    return path


@pytest.fixture(scope="module")
def recorded(program):
    return record(program, "default.out", "--cache-sim=yes")


def annotate(path, *options):
    # It shortens paths under the current folder, but not all of them.
    return call(need("callgrind_annotate"), "--auto=no", "--threshold=100", *options, path, cwd="/dev")


def costs_in_report(report):
    """{name with its level: cost}, summed over the files that a function has code from."""
    costs = Counter()
    for cost, name in re.findall(r"^ *([\d,]+) \( *[\d.]+%\) +\S+?:(.+?)(?: \[.*\])?$", report, re.M):
        costs[name] += int(cost.replace(",", ""))
    return costs


@pytest.mark.parametrize("event", ["Ir", "Dw"])
def test_self_cost_agrees_with_callgrind_annotate(recorded, event):
    report = annotate(recorded, f"--show={event}", f"--sort={event}")
    wanted = Counter()
    for name, cost in costs_in_report(report).items():
        wanted[re.sub("^0x0*", "0x", name.split("'")[0]).lower()] += cost
    found = Counter()
    for name, cost in figures("self", f"--metric={event}", recorded).items():
        found[name.lower()] += cost
    assert len(wanted) > 50 and +found == wanted
    stated = re.search(r"([\d,]+) .*PROGRAM TOTALS", report)[1]
    assert total(f"--metric={event}", recorded) == pytest.approx(int(stated.replace(",", "")), abs=2)


def test_inclusive_cost_is_that_of_the_outermost_level(recorded):
    wanted = costs_in_report(annotate(recorded, "--inclusive=yes", "--show=Ir"))
    found = figures("total", recorded)
    assert {name: found[name] for name in OWN_FUNCTIONS} == {name: wanted[name] for name in OWN_FUNCTIONS}
    assert callees("work", "total", recorded) == {"fib": wanted["fib"], "is_even": wanted["is_even"]}
    calls = figures("calls", recorded)
    assert [calls[name] for name in OWN_FUNCTIONS] == [1, 1, 177, 11, 10]
    assert run("--csv", recorded).err == ""


@pytest.mark.parametrize("options", [
    ["--separate-callers=3", "--dump-instr=yes", "--collect-jumps=yes", "--compress-mangled=yes"],
    ["--compress-strings=no", "--compress-pos=no", "--separate-recs=5"],
    ["--combine-dumps=yes", "--dump-before=is_even", "--dump-instr=yes", "--dump-bb=yes"],
])
def test_the_way_of_writing_changes_no_figure(program, recorded, options):
    path = record(program, "other.out", *options)
    assert run("--csv", path).err == ""
    for column in ("self", "total", "calls"):
        found, wanted = figures(column, path), figures(column, recorded)
        assert {name: found[name] for name in OWN_FUNCTIONS} == {name: wanted[name] for name in OWN_FUNCTIONS}


@pytest.mark.parametrize("combines", ["no", "yes"])
def test_threads(program, recorded, combines):
    name = f"threads-{combines}.out"
    record(program, name, "--separate-threads=yes", f"--combine-dumps={combines}", arguments=["thread"])
    paths = sorted(program.parent.glob(f"{name}*"))
    assert info(*paths)["threads"] == "2"
    once = figures("total", recorded)["fib"]
    assert figures("total", *paths)["fib"] == 2 * once
    assert figures("total", "--thread=2", *paths)["fib"] == once


def test_cachegrind_agrees_with_cg_annotate(program):
    path = record(program, "cachegrind.out", tool="cachegrind")
    report = call(need("cg_annotate"), "--show=Ir", "--sort=Ir", path)
    assert total(path) == int(re.search(r"([\d,]+) .*PROGRAM TOTALS", report)[1].replace(",", ""))
    assert figures("self", path)["fib"] == int(re.search(r"([\d,]+) \(.*:fib$", report, re.M)[1].replace(",", ""))
    assert "not the profile" in run("-", stdin=report, status=1).err


def test_a_report_says_what_to_open(recorded):
    assert "open the callgrind.out" in run("-", stdin=annotate(recorded), status=1).err


def test_a_generated_file_of_many_blocks(tmp_path):
    name, facts = large_callgrind.write(tmp_path, random.Random(3), 0.02)
    assert (tmp_path / name).stat().st_size > 1_000_000
    assert run("--csv", "--jobs=1", tmp_path / name).out == run("--csv", "--jobs=3", tmp_path / name).out
    found = {row["function"]: row for row in rows(tmp_path / name)}
    for _, fact, function, value, _ in facts:
        column = "total" if fact == "incl" else fact
        assert (float(found[function][column]) if function else total(tmp_path / name)) == value


def test_cost_by_line_and_by_instruction():
    for sample in ("callgrind.out", "instructions.out"):
        lines = {row["line"]: row["self"] for row in rows("--group-by=line", SAMPLES / sample)
                 if row["function"] == "fib"}
        assert lines == {"18": "885", "19": "1411", "20": "531"}
    places = [row for row in rows("--view=addresses", SAMPLES / "instructions.out") if row["function"] == "fib"]
    assert sum(int(row["self"]) for row in places) == 2827
    assert min(places, key=lambda row: int(row["address"], 16))["self"] == "177"


def test_cachegrind_shows_a_function_under_its_costliest_file():
    found = {row["function"]: (row["file"], row["self"], row["calls"]) for row in rows(SAMPLES / "cachegrind.out")}
    assert found == {"blur": ("/home/demo/blur.c", "1500", ""), "main": ("/home/demo/blur.c", "40", ""),
                     "[unknown]": ("", "7", "")}
    assert total("--metric=D1mr", SAMPLES / "cachegrind.out") == 27


def test_xdebug():
    path = SAMPLES / "xdebug.out"
    assert figures("total", path) == {"{main}": 1e-5, "walk": 6e-6, "php::strlen": 1e-6}
    assert figures("calls", path)["walk"] == 2
    assert [info("--metric=Memory_(bytes)", path)[key] for key in ("unit", "total")] == ["bytes", "160"]


def test_yappi_declares_names_first_and_ends_without_a_newline():
    done = rows("-", stdin=(SAMPLES / "yappi.out").read_text().rstrip())
    assert [(row["function"], row["file"], row["self"]) for row in done] == [
        ("parse", "util.py", "0.00075"), ("main", "job.py", "0.00025")]


@pytest.mark.parametrize("header, metric, unit, value", [
    ("creator: xdebug 2.9\nevents: Time\nsummary: 0", "time", "seconds", 0.002),
    ("events: Time", "Time", "count", 2000),
    ("events: Ticks", "Ticks", "count", 2000),
    ("events: ns", "time", "seconds", 2e-6),
    ("events: wall_time", "time", "seconds", 0.002),
    ("events: cpu(ms)", "time", "seconds", 2),
    ("events: alloc_space(kB)", "alloc_space(kB)", "bytes", 2048000),
    ("events: sysTime", "sysTime", "seconds", 2),
    ("event: sysTime : sysTime (elapsed us)\nevents: sysTime", "sysTime", "seconds", 0.002),
    ("creator: xtree-1\nevents: curB", "curB", "bytes", 2000),
    ("creator: xtree-1\nevents: curBk", "curBk", "count", 2000),
    ("events: A A", "A", "count", 2000),
])
def test_units(header, metric, unit, value):
    found = info("-", stdin=f"{header}\nfn=f\n1 2000 {'5' * header.endswith('A A')}\ntotals: 2000\n")
    assert (found["metric"], found["unit"], float(found["total"])) == (metric, unit, value)


@pytest.mark.parametrize("written, name", [
    ("(7) f'2'main", "f"), ("(below main)", "(below main)"), ("Iter<'a>::next'2", "Iter<'a>::next"),
    ("0x00000000000015CD", "0x15cd"), ("???", "[unknown]"), ("(99)", "[unknown]"), ("(18446744073709551615) g", "g"),
])
def test_names(written, name):
    assert figures("self", "-", stdin=f"{CALLGRIND}fn={written}\n1 5\ntotals: 5\n") == {name: 5}


def test_other_writers_keep_apostrophes_and_may_leave_out_the_callees_file():
    text = "events: N\nfl=a\nfn=main\n1 1\ncfn=it's\ncalls=3 1\n1 9\nfl=b\nfn=it's\n1 9\n"
    assert [(row["function"], row["total"], row["calls"]) for row in rows("-", stdin=text)] == [
        ("it's", "9", "3"), ("main", "10", "0")]


def test_counts_that_are_all_zero_are_unknown():
    text = "events: N\nfn=main\ncfn=f\ncalls=0 1\n1 9\nfn=f\n1 9\n"
    assert figures("calls", "-", stdin=text) == {"main": None, "f": None}


def test_a_cycle_without_levels_is_bounded_and_marked():
    text = ("events: N\nfn=main\n1 100\ncfn=a\ncalls=1 1\n1 40\n"
            "fn=a\n1 20\ncfn=b\ncalls=2 1\n1 40\nfn=b\n1 20\ncfn=a\ncalls=1 1\n1 20\n")
    found = {row["function"]: (row["total"], bool(row["estimated"])) for row in rows("-", stdin=text)}
    assert found == {"main": ("140", False), "a": ("40", True), "b": ("40", True)}


def test_ncprofs_own_files_keep_their_unit_and_unknown_counts():
    text = run("--convert=callgrind", DATA / "dhat" / "heap.json").out
    assert (info("-", stdin=text)["unit"], total("-", stdin=text)) == ("bytes", 67796)
    assert set(figures("calls", "-", stdin=text).values()) == {None}
    assert run("-", stdin=text).err == ""
    assert "cut off" in run("-", stdin=text[:text.rindex("totals:")]).err


def test_negative_costs():
    assert figures("self", "-", stdin="events: Ir\nfn=f\n1 -7\n2 3\nfn=g\n1 9\n") == {"f": -4, "g": 9}


def test_a_cut_call_is_neither_self_nor_arc():
    text = f"{CALLGRIND}fn=main\n1 5\ncfn=f\ncalls=1 1\n1 90"
    assert "cut off before its 'totals:'" in run("-", stdin=text).err
    assert figures("total", "-", stdin=text) == {"main": 5}


@pytest.mark.parametrize("ending", ["fn=g\n", "cfn=g\n", "cfn=g\ncalls=1 1\n", "cf", "12"])
def test_a_file_without_an_end_mark_must_end_with_a_cost(ending):
    text = "events: N\nfn=main\n1 5\n" + ending
    assert "cut off before a cost line" in run("-", stdin=text).err
    assert figures("self", "-", stdin=text) == {"main": 5}


def test_lost_and_damaged_lines_are_told():
    text = f"{CALLGRIND}fn=main\n" + "1 1\n" * 100_000 + "2 7z\ntotals: 100007\n"
    done = run("-", stdin=text)
    assert ":100004: skipped a damaged line: 2 7z" in done.err and "add up to 100000" in done.err


@pytest.mark.parametrize("text, cause", [
    (f"{CALLGRIND}totals: 0\n", "nothing was collected"),
    ("positions: furlong\nevents: A\nfn=f\n1 1\n", "furlong"),
    ("events:" + " e" * 65 + "\nfn=f\n1 1\n", "the limit is 64"),
])
def test_refusals(text, cause):
    assert cause in run("-", stdin=text, status=1).err


def test_the_samples_of_google_pprof_are_no_call_counts():
    text = "events: Hits\n\n" + "".join(f"fn=f{n}\n1 {n}\nfn=main\ncfn=f{n}\ncalls={n} 1\n1 {n}\n" for n in (2, 3, 4))
    assert figures("total", "-", stdin=text) == {"main": 9, "f2": 2, "f3": 3, "f4": 4}
    assert set(figures("calls", "-", stdin=text).values()) == {None}
