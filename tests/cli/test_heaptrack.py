"""heaptrack's logs: typed ones, and a real one against heaptrack_print."""
from collections import Counter

import pytest

from harness import DATA, call, callees, compile_c, figures, info, need, need_library, rows, run, total

SAMPLE = DATA / "heaptrack" / "version-3.txt"
TEXT = SAMPLE.read_text()


def costs(*arguments, **options):
    return {name: value for name, value in figures("self", *arguments, **options).items() if value}


@pytest.mark.parametrize("sample", [SAMPLE, DATA / "heaptrack" / "version-2.txt"])
@pytest.mark.parametrize("metric, wanted", [
    ("peak", {"grow(int)": 200, "spike": 1000}),
    ("leaked", {"grow(int)": 200, "0x400410": 8, "[no stack]": 1, "[unknown]": 2}),
    ("allocated", {"grow(int)": 400, "spike": 1000, "0x400410": 8, "[no stack]": 1, "[unknown]": 2}),
    ("allocations", {"grow(int)": 4, "spike": 1, "0x400410": 1, "[no stack]": 1, "[unknown]": 1}),
    ("temporary", {"grow(int)": 1, "spike": 1}),
])
def test_metrics(sample, metric, wanted):
    assert costs(sample, f"--metric={metric}") == wanted


def test_inlined_frames_come_innermost_first():
    assert run(SAMPLE).err == ""
    assert callees("main", "total", SAMPLE)["add one"] == 200
    assert callees("add one", "total", SAMPLE) == {"grow(int)": 200}
    assert {row["line"] for row in rows("--group-by=line", SAMPLE) if row["self"] == "200"} == {"20"}


def test_the_first_of_equal_peaks_counts():
    text = "v 10400 3\ni 1 0\ni 2 0\nt 1 0\nt 2 0\na 8 1\na 8 2\n+ 0\n- 0\n+ 1\n# ips: 2\n"
    assert costs("-", stdin=text) == {"0x1": 8}


def test_timeline_and_metadata():
    assert [(row["time"], row["total"]) for row in rows("--view=timeline", SAMPLE)] == [
        ("0.01", "200"), ("0.02", "1200"), ("0.03", "211")]
    found = info(SAMPLE)
    assert (found["metric"], found["command"], found["run time"], found["peak resident size"]) == (
        "peak", "app --demo", "0.030 seconds", "131072 bytes")


def test_a_long_timeline_is_thinned_and_keeps_its_peak():
    ticks = "".join(f"+ 1\nc {tick:x}\n- 1\n" if tick == 12345 else f"c {tick:x}\n" for tick in range(100, 50000))
    timeline = rows("--view=timeline", "-", stdin=TEXT.replace("# strings", ticks + "# strings"))
    assert 2000 < len(timeline) <= 4096
    assert [row["time"] for row in timeline if row["total"] == "1211"] == ["12.345"]


def test_a_command_of_several_lines():
    text = TEXT.replace("X app --demo", "X python -c import os\nx = 1\na = 2")
    assert (info("-", stdin=text)["command"], total("-", stdin=text)) == ("python -c import os x = 1 a = 2", 1200)


def test_cut_log():
    text = TEXT[:TEXT.index("- 1\n") + 3]
    assert "cut off" in run("-", stdin=text).err
    assert total("-", "--metric=leaked", stdin=text) == 1200
    assert "'leaked' is only what was held then" in run("-", stdin=text).err
    assert total("-", "--metric=leaked", stdin=TEXT.rstrip()) == 211


@pytest.mark.parametrize("line", ["+ 5", "- zz", "t 1 7", "t 6 0", "a 8 7", "i 1 8", "i 1 1 2 3", "v 10400 3"])
def test_damage_ends_the_reading(line):
    text = TEXT.replace("- 1\n", f"{line}\n- 1\n")
    assert "standard input:35: " in run("-", stdin=text).err
    assert (total("-", "--metric=allocations", stdin=text), total("-", "--metric=leaked", stdin=text)) == (3, 1200)


def test_a_stray_release_changes_nothing():
    text = TEXT.replace("- 1\n", "- 1\n- 1\n")
    assert "not allocated" in run("-", stdin=text).err
    assert total("-", "--metric=leaked", stdin=text) == 211


@pytest.mark.parametrize("text, complaint", [
    ("v 10400 3\nx 3 app\nX app\n", "heaptrack_interpret"),
    ("v 10400 4\nX app\n", "versions 2 and 3"),
    ("v 10400 3\nX app\n# ips: 0\n", "no allocation"),
])
def test_refusals(text, complaint):
    assert complaint in run("-", stdin=text, status=1).err


def test_real_heaptrack(tmp_path):
    program = compile_c("heap_phases.c", tmp_path / "phases")
    call(need("heaptrack"), "-o", tmp_path / "log", program, cwd=tmp_path)
    log = next(tmp_path.glob("log.*"))
    if log.suffix == ".zst":
        need_library("zstd")
    for metric in "peak", "leaked", "allocations", "temporary":
        call(need("heaptrack_print"), "-f", log, "-t0", "--disable-builtin-suppressions", "-F", tmp_path / "stacks",
             "--flamegraph-cost-type", metric)
        wanted = Counter()
        for line in (tmp_path / "stacks").read_text().splitlines():
            stack, cost = line.rsplit(" ", 1)
            wanted[stack.rstrip(";").split(";")[-1].split(" (")[0]] += int(cost)
        found = figures("self", log, f"--metric={metric}")
        for function in "keep_large", "keep_small", "spike", "churn":
            assert found[function] == wanted[function], (metric, function)
        if metric != "temporary":  # heaptrack_print also counts a release of kind 0 that follows any other release
            assert total(log, f"--metric={metric}") == sum(wanted.values())
    assert total(log, "--metric=temporary") == 100
    assert (costs(log)["spike"], costs(log, "--metric=leaked")["keep_small"]) == ((16 << 20) + 64, 40960)
