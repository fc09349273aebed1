"""The DHAT reader, on typed files and against DHAT's own summary."""
import json
import re

import pytest

from harness import DATA, call, callees, compile_c, figures, info, need, rows, run, total

HEAP, RUST = DATA / "dhat" / "heap.json", DATA / "dhat" / "rust.json"
FRAMES = ["[root]", "0x1: f (a.c:1)"]


def document(**members):
    return json.dumps({"dhatFileVersion": 2, **members})


def test_totals_agree_with_dhats_summary(tmp_path):
    call(need("valgrind"), "--tool=dhat", f"--dhat-out-file={tmp_path}/out", f"--log-file={tmp_path}/log",
         compile_c("leaks_and_errors.c", tmp_path / "program"))
    summary = (tmp_path / "log").read_text().replace(",", "")
    for metric, before in [("allocated", "Total: +"), ("allocations", r"Total: +\d+ bytes in "), ("peak", "t-gmax: +"),
                           ("at_exit", "t-end: +"), ("reads", "Reads: +"), ("writes", "Writes: +")]:
        assert total(f"--metric={metric}", tmp_path / "out") == int(re.search(before + r"(\d+)", summary)[1])
    own = figures("self", tmp_path / "out")
    assert (own["borrow"], own["allocate"], own["main"]) == (50000, 12096, 5700) and "malloc" not in own


def test_recursion_counts_once():
    assert figures("total", HEAP)["make_list"] == 96
    assert callees("make_list", "total", HEAP) == {"allocate": 96, "make_list": 64}
    assert figures("total", "--metric=at_exit", HEAP)["main"] == 17796


def test_the_rust_crate():
    assert figures("self", RUST) == {"alloc::vec::Vec<T,A>::push": 640, "demo::main": 0, "[no stack]": 24}
    assert total("--metric=peak", RUST) == 152
    assert {row["line"] for row in rows("--group-by=line", RUST) if row["file"] == "demo/src/main.rs"} == {"7"}
    assert "at_exit" in run("--metric=reads", RUST, status=2).err


@pytest.mark.parametrize("mode, first, unit, second", [
    ("copy", "copied", "bytes", "copies"), ("ad-hoc", "units", "count", "events"),
    ("rust-ad-hoc", "units", "count", "events"),
])
def test_modes(mode, first, unit, second):
    text = document(mode=mode, bklt=False, bkacc=False, pps=[{"tb": 2**40, "tbk": 3, "fs": [1]}], ftbl=FRAMES)
    assert [info("-", stdin=text)[key] for key in ("metric", "unit", "total")] == [first, unit, str(2**40)]
    assert total(f"--metric={second}", "-", stdin=text) == 3


def test_version_1():
    text = document(dhatFileVersion=1, aps=[{"tb": 9, "tbk": 1, "fb": 4, "acc": [-3, 0], "fs": [1]}], ftbl=FRAMES)
    assert figures("self", "--metric=at_exit", "-", stdin=text) == {"f": 4}


def test_no_points_is_a_result():
    assert total("--metric=peak", "-", stdin=document(mode="heap", pps=[], ftbl=["[root]"])) == 0


def test_a_stack_of_only_the_allocator_stays():
    text = document(pps=[{"tb": 9, "fs": [1]}], ftbl=["[root]", "0x1: malloc (in /lib/vgpreload_dhat.so)"])
    assert figures("self", "-", stdin=text) == {"malloc": 9}


def test_missing_names_are_unknown():
    text = document(pps=[{"tb": 9, "fs": [1]}, {"tb": 5, "fs": [2**40]}], ftbl=FRAMES)
    for given in (text, text[:-2] + ', "0x2: g'):
        assert figures("self", "-", stdin=given) == {"f": 9, "[unknown]": 5}
        assert "[unknown]" in run("-", stdin=given).err


@pytest.mark.parametrize("text, cause", [
    (document(dhatFileVersion=3), "version 3"),
    (document(mode="stack"), "'stack'"),
    (document(pps=[]), "'ftbl' is missing"),
    (document(pps=[{"tb": 9, "fs": [1]}])[:-3], "names"),
    (document(pps=[{"tb": -9, "fs": [1]}], ftbl=FRAMES), "not negative"),
])
def test_refusals(text, cause):
    assert cause in run("-", stdin=text, status=1).err
