"""Baselines in every view, and --fail-above."""
import pytest

from harness import info, rows, run
from typed import SHOP, pick, write_all

COMPARED = ("--baseline=shop.folded", "after.folded")


@pytest.fixture(autouse=True)
def in_folder_of_profiles(tmp_path, monkeypatch):
    monkeypatch.chdir(write_all(tmp_path))


def test_flat_sorts_by_the_size_of_the_change():
    assert pick(rows("--top=5", *COMPARED), "function", "self", "self_base", "self_delta", "status") == [
        ("hash", "10", "30", "-20", ""), ("walk", "0", "15", "-15", "gone"), ("find", "20", "11", "9", ""),
        ("cache", "2", "0", "2", "new"), ("join", "4", "4", "0", "")]


def test_percentages_are_against_the_rows_own_past():
    found = {row["function"]: row["total_delta_pct"] for row in rows(*COMPARED)}
    assert [found[name] for name in ("join", "walk", "cache", "load")] == ["-22", "-100", "", "0"]
    assert rows("--sort=self_delta_pct", *COMPARED)[0]["function"] == "cache"


def test_text():
    assert run("--top=4", *COMPARED, env={"LC_ALL": "C"}).out.splitlines() == [
        "after.folded - folded - samples 76, was 100: -24 (-24.0%) - baseline shop.folded",
        "  dSelf      d%     Was     Now  Function",
        "    -20   -66.7      30      10  hash",
        "    -15    gone      15       0  walk",
        "     +9   +81.8      11      20  find",
        "     +2     new       0       2  cache"]


def test_butterfly_and_tree():
    expected = [("main", "-24"), ("walk", "-15"), ("join", "-11"), ("cache", "2"), ("load", "0")]
    assert pick(rows("--view=butterfly", "--function=main", *COMPARED), "function", "total_delta") == expected
    tree = [row for row in rows("--view=tree", *COMPARED) if int(row["depth"]) < 2]
    assert pick(tree, "function", "total_delta") == expected


def test_info():
    found = info(*COMPARED)
    assert (found["total"], found["total_base"], found["total_delta"]) == ("76", "100", "-24")


def test_two_threads_of_one_run():
    options = ("--baseline-thread=0.0.0", "--thread=2", "run")
    assert pick(rows(*options), "function", "self_delta", "calls_delta") == [
        ("solve", "6", "2"), ("wait", "-2", "0"), ("main", "0", "0")]
    assert pick(rows("--view=counters", *options), "counter", "mean_base", "mean_delta", "status")[1] == (
        "size", "3", "4", "")
    assert pick(rows("--view=threads", "--top=1", *options), "thread", "total_delta") == [("2.0.0", "4")]


def test_two_snapshots_of_one_run():
    assert pick(rows("--baseline-snapshot=0", "heap.out"), "function", "self_delta") == [("grow", "900"), ("keep", "0")]
    assert [row["total_delta"] for row in rows("--view=timeline", "--baseline-snapshot=0", "heap.out")] == [
        "0", "150", "900", "300"]


@pytest.mark.parametrize("view, profile", [
    ("flat", "app.out"), ("butterfly", "app.out"), ("threads", "run"), ("tree", "app.out"), ("callers", "app.out"),
    ("flame", "app.out"), ("timeline", "heap.out"), ("counters", "run"), ("addresses", "app.out"),
    ("source", "app.out")])
def test_nothing_changes_against_itself(view, profile):
    options = ("--view", view, "--baseline", profile, profile)
    found = [row for row in rows(*options) if row["total"]]
    assert found and all((row["total_base"], row["total_delta"], row["status"]) == (row["total"], "0", "")
                         for row in found)
    assert " Was " in run(*options).out


def test_another_unit_is_refused():
    done = run("--baseline=heap.out", "run", status=2)
    assert "bytes" in done.err and "seconds" in done.err


def test_fail_above_names_what_grew_whatever_is_shown():
    done = run("--fail-above=1.5%", "--filter=hash", "--group-by=module", *COMPARED, status=3)
    assert done.err.splitlines() == [
        "ncprof: find grew by 9, from 11 to 20: 9.0% of the baseline's total (the limit is 1.5%)",
        "ncprof: cache grew by 2, from 0 to 2: 2.0% of the baseline's total (the limit is 1.5%)"]


@pytest.mark.parametrize("limit, status", [("8.9%", 3), ("9%", 0), ("9", 0)])
def test_the_limit_itself_passes(limit, status):
    assert rows("--fail-above", limit, *COMPARED, status=status)[0]["function"] == "hash"


def test_many_small_growths_fail_through_the_total():
    grown = SHOP + "main;a 4\nmain;b 4\n"
    assert run("--fail-above=5%", "--baseline=shop.folded", "-", stdin=grown, status=3).err == (
        "ncprof: the total grew by 8, from 100 to 108: 8.0% of the baseline's total (the limit is 5%)\n")


@pytest.mark.parametrize("bad", ["cut.out", "missing.out", "empty.out"])
def test_it_never_passes_for_want_of_data(tmp_path, bad):
    (tmp_path / "cut.out").write_text((tmp_path / "heap.out").read_text()[:-30])
    (tmp_path / "empty.out").write_text("")
    for pair in (("heap.out", bad), (bad, "heap.out")):
        assert bad in run("--fail-above=1000%", "--baseline", *pair, status=1).err.splitlines()[-1]


def test_a_lens_that_leaves_nothing_does_not_pass():
    assert "no function" in run("--fail-above=5%", "--focus=typo", *COMPARED, status=1).err
