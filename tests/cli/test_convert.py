"""--convert, read back by ncprof and by the formats' own tools."""
import json
import os
import re
import subprocess
from xml.etree import ElementTree

import pytest

from harness import DATA, NCPROF, call, figures, info, need, run, total

SHOP = DATA / "folded" / "shop.folded"
READABLE = ["folded", "pprof", "callgrind", "speedscope"]
ARCS = "events: Ir\nfn=main\n1 10\ncfn=a\ncalls=2 1\n1 90\nfn=a\n1 60\ncfn=b\ncalls=5 1\n1 30\nfn=b\n1 30\n"
TIMED = json.dumps({"shared": {"frames": [{"name": "main"}, {"name": "f"}]}, "profiles": [
    {"type": "sampled", "unit": "milliseconds", "samples": [[0], [0, 1]], "weights": [1.5, 250]}]})


def converted(kind, *arguments, stdin=b""):
    return subprocess.run([NCPROF, f"--convert={kind}", *map(str, arguments)], input=stdin, capture_output=True,
                          check=True).stdout


@pytest.mark.parametrize("kind", READABLE)
@pytest.mark.parametrize("lens", [[], ["--hide=parse"], ["--ignore=fib"]], ids=["whole", "hide", "ignore"])
def test_ncprof_reads_back_the_selection(kind, lens):
    written = converted(kind, *lens, SHOP)
    assert info("-", stdin=written)["format"] == kind
    for column in ("self", "total"):
        assert figures(column, "-", stdin=written) == figures(column, *lens, SHOP)


@pytest.mark.parametrize("kind", READABLE)
def test_time_keeps_its_size(kind):
    assert total("-", stdin=converted(kind, "-", stdin=TIMED.encode())) == (251500000 if kind == "folded" else 0.2515)


def test_callgrind_keeps_units_and_invents_no_calls():
    assert set(figures("calls", "-", stdin=converted("callgrind", SHOP)).values()) == {None}
    assert figures("calls", "-", stdin=converted("callgrind", "-", stdin=ARCS.encode()))["b"] == 5
    heap = TIMED.replace("milliseconds", "bytes").encode()
    assert info("-", stdin=converted("callgrind", "-", stdin=heap))["unit"] == "bytes"


def test_callgrind_cannot_leave_a_cost_blank():
    assert "written as 0" in run("--convert=callgrind", DATA / "pstats" / "profile.prof").err


def test_stacks_from_arcs_are_said_to_be_estimates():
    done = run("--convert=folded", "-", stdin=ARCS)
    assert sorted(done.out.splitlines()) == ["main 10", "main;a 60", "main;a;b 30"]
    assert "estimated" in done.err
    assert run("--convert=callgrind", "-", stdin=ARCS).err == run("--convert=folded", SHOP).err == ""


def test_go_tool_pprof_agrees(tmp_path):
    run("--convert=pprof", "--output", tmp_path / "shop.pb.gz", SHOP)
    report = call(need("go"), "tool", "pprof", "-top", tmp_path / "shop.pb.gz", env={**os.environ, "HOME": tmp_path})
    assert "of 100 total" in report
    table = re.findall(r"^ *(\d+) +\S+% +\S+% +(\d+) +\S+% +(\w+)", report, re.M)
    assert {name: int(own) for own, _, name in table} == figures("self", SHOP)
    assert {name: int(whole) for _, whole, name in table} == figures("total", SHOP)


def test_callgrind_annotate_agrees(tmp_path):
    run("--convert=callgrind", "--output", tmp_path / "callgrind.out", SHOP)
    report = call(need("callgrind_annotate"), "--auto=no", "--threshold=100", tmp_path / "callgrind.out")
    assert re.search(r"^ *100 .*PROGRAM TOTALS", report, re.M)
    assert {name: int(own) for own, name in re.findall(r"^ *(\d+) .*:(\w+)", report, re.M)} == figures(
        "self", SHOP)


def frame_widths(*arguments, stdin=b""):
    picture = ElementTree.fromstring(converted("svg", *arguments, stdin=stdin))
    assert {element.tag.split("}")[1] for element in picture.iter()} <= {"svg", "g", "title", "rect", "text"}
    return [(group[0].text, float(group[1].get("width"))) for group in picture if len(group)]


def test_svg_widths_follow_the_costs():
    frames = frame_widths(SHOP)
    assert frames[:2] == [("main (100, 100.00%)", 1180), ("fib (45, 45.00%)", 531)]
    assert frame_widths("--invert", SHOP)[0] == ("fib (45, 45.00%)", 531)


def test_names_never_act_as_separators_or_markup():
    names = ["# a;b", "x\nfn=evil\n1 99", "(2) </title><script>&\x1b]0;\uffff\"\\"]
    source = json.dumps({"shared": {"frames": [{"name": name} for name in names]}, "profiles": [
        {"type": "sampled", "unit": "none", "samples": [[0, 1, 2]], "weights": [3]}]}).encode()
    for kind in READABLE:
        written = converted(kind, "-", stdin=source)
        assert list(figures("total", "-", stdin=written).values()) == [3, 3, 3]
        assert kind == "pprof" or b"\x1b" not in written
    assert len(frame_widths("-", stdin=source)) == 3


def test_a_wrong_format_lists_all_and_an_input_is_never_the_output(tmp_path):
    assert "folded, pprof, callgrind, speedscope, svg" in run("--convert=pdf", SHOP, status=2).err
    (tmp_path / "in").write_text("a;b 1\n")
    for option in (["--convert=svg", "--output=./in"], ["--save=./in"]):
        run(*option, "in", status=1, cwd=tmp_path)
    assert (tmp_path / "in").read_text() == "a;b 1\n"
