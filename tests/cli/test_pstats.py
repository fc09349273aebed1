"""Python's profiles, held against the pstats module."""
import io
import marshal
import pstats
import struct
import sys

import pytest
from harness import DATA, call, callees, figures, rows, run, total

SAMPLES = DATA / "pstats"
HEADING = "   ncalls  tottime  percall  cumtime  percall filename:lineno(function)\n"
MAIN, WORK = ("a.py", 1, "main"), ("a.py", 5, "work")
STATS = {MAIN: (1, 1, 0.25, 1.0, {}), WORK: (2, 2 ** 40, 0.75, 0.75, {MAIN: (7, 2, 0.5, 0.75)})}


def shown(key):
    """A key of pstats as the columns function, file and line."""
    file, line, name = key
    if file == "~":
        return "{" + name[1:-1] + "}", "", ""
    if file == "profile" and name != "profiler":
        return "[profiled code]", "", ""
    return name, file, str(line or "")


def by_place(found):
    return {(row["function"], row["file"], row["line"]): row for row in found}


@pytest.fixture(scope="module", params=["cProfile", "profile"])
def recorded(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("python") / "orchard.prof"
    call(sys.executable, "-m", request.param, "-o", path, DATA / "programs" / "orchard.py")
    return path


def printed(path, *parts):
    stats = pstats.Stats(str(path), stream=io.StringIO())
    for part in parts:
        getattr(stats, f"print_{part}")()
    return stats.stream.getvalue()


@pytest.mark.parametrize("form", ["binary", "text"])
def test_figures_are_those_of_pstats(recorded, form):
    stats = pstats.Stats(str(recorded))
    data = recorded.read_bytes() if form == "binary" else "output" + printed(recorded, "stats", "callers", "callees")
    tolerance = 1e-12 if form == "binary" else 0.000501
    assert run("-", stdin=data).err == ""
    assert total("-", stdin=data) == pytest.approx(stats.total_tt, abs=tolerance)
    found = by_place(rows("-", stdin=data))
    assert found.keys() == {shown(key) for key in stats.stats}
    for key, (_, calls, own, inclusive, _) in stats.stats.items():
        row = found[shown(key)]
        assert int(row["calls"]) == calls
        assert (float(row["self"]), float(row["total"])) == pytest.approx((own, inclusive), abs=tolerance)

    callers = next(entry[4] for key, entry in stats.stats.items() if key[2] == "weigh")
    arcs = by_place(row for row in rows("-", "--view=butterfly", "--function=weigh", stdin=data)
                    if row["role"] == "caller")
    assert len(arcs) == len(callers) == 4
    for key, arc in callers.items():
        row = arcs[shown(key)]
        if isinstance(arc, int):
            assert (int(row["calls"]), row["total"]) == (arc, "")
        else:
            assert (int(row["calls"]), float(row["total"])) == pytest.approx((arc[0], arc[3]), abs=tolerance)


@pytest.mark.parametrize("name", ["cprofile.prof", "profile.prof", "listings.txt", "profile.txt"])
def test_samples(name):
    assert figures("calls", SAMPLES / name)["climb"] == 10
    assert callees("climb", "calls", SAMPLES / name) == {"climb": 9, "weigh": 10}


@pytest.mark.parametrize("version", range(marshal.version + 1))
def test_every_version_of_marshal(version):
    data = marshal.dumps(STATS, version)
    assert figures("self", "-", stdin=data) == {"main": 0.25, "work": 0.75}
    assert figures("calls", "-", stdin=data)["work"] == 2 ** 40
    assert callees("main", "calls", "-", stdin=data) == {"work": 7}


def test_python_2_refers_to_its_strings():
    def number(value):
        return b"i" + struct.pack("<i", value)

    data = (b"{(\3\0\0\0t\1\0\0\0f" + number(3) + b"R\0\0\0\0(\5\0\0\0" + number(1) +
            b"I" + struct.pack("<q", 2 ** 33) + b"f\0031.5" + number(2) + b"{00")
    assert [(row["function"], row["file"], row["self"], row["calls"]) for row in rows("-", stdin=data)] == [
        ("f", "f", "1.5", str(2 ** 33))]


def test_text_and_binary_add_up():
    both = (SAMPLES / "cprofile.prof", SAMPLES / "listings.txt")
    assert total(*both) == pytest.approx(total(both[0]) + total(both[1]))


def test_a_cut_file_keeps_its_whole_entries():
    data = marshal.dumps(STATS)[:-12]
    assert "cut off" in run("-", stdin=data).err
    assert figures("self", "-", stdin=data) == {"main": 0.25}


@pytest.mark.parametrize("data, cause", [
    (marshal.dumps({}), "no function"),
    (marshal.dumps({MAIN: "text"}), "not a Python profile"),
    (marshal.dumps({MAIN: (1, 1, float("nan"), 1, {})}), "not a Python profile"),
    (b"\xfb)\3r\0\0\0\0", "reference"),
    (b"{)\3" + b")\1" * 1100000, "nesting past the limit"),
    (b"{)\3(\xff\xff\xff\x7f", "ends in its first entry"),
    (HEADING, "no function"),
], ids=range(7))
def test_refusals(data, cause):
    assert cause in run("-", stdin=data, status=1).err


def test_a_reduced_table():
    report = ("5 function calls in 1.000 CPU seconds\n" + HEADING +
              "3/1 0.600 0.200 0.700 0.700 C:\\Program Files (x86)\\a.py:7(walk)\n")
    assert figures("self", "-", stdin=report) == {"walk": 0.6, "[no detail]": 0.4}
    assert rows("-", "--sort=self", stdin=report)[0]["file"] == "C:\\Program Files (x86)\\a.py"
    assert "second report" in run("-", stdin=report * 2).err
    assert total("-", stdin=report * 2) == 1
    assert total("-", stdin=report.replace(" ", "\xa0")) == 1


def test_a_listing_alone_sums_its_arcs():
    report = ("Function     called...\n    ncalls  tottime  cumtime\n"
              "a.py:1(main)  ->   2    0.100    0.300  a.py:5(work)\n"
              "a.py:5(work)  -> 4/2    0.200    0.200  a.py:5(work)\n")
    work = by_place(rows("-", stdin=report))["work", "a.py", "5"]
    assert (work["self"], work["calls"], work["total"]) == ("0.3", "6", "")


def test_the_counts_of_yappi_and_pyinstrument():
    swapped = marshal.dumps({WORK: (900, 2, 0.5, 0.5, {})})
    assert figures("calls", "-", stdin=swapped) == {"work": 900}
    uncounted = marshal.dumps({MAIN: (-1, -1, 0.25, 1.0, {}), WORK: (-1, -1, 0.75, 0.75, {MAIN: (-1, -1, 0.75, 0.75)})})
    assert figures("calls", "-", stdin=uncounted) == {"main": None, "work": None}
    assert callees("main", "total", "-", stdin=uncounted) == {"work": 0.75}
