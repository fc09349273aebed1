"""The rows and columns of each view."""
import os

import pytest

from harness import figures, info, rows, run
from typed import pick, write_all

FLAT = "function,module,file,line,self,self_pct,total,total_pct,calls,unit"


@pytest.fixture(autouse=True)
def in_folder_of_profiles(tmp_path, monkeypatch):
    monkeypatch.chdir(write_all(tmp_path))


@pytest.mark.parametrize("view, profile, header", [
    ("flat", "shop.folded", f"{FLAT},estimated"),
    ("flat", "app.out", f"{FLAT},total_per_call,estimated"),
    ("butterfly", "shop.folded", f"role,{FLAT},share_pct,estimated"),
    ("threads", "run", "thread,name,total,total_pct,times_mean,unit,estimated"),
    ("tree", "shop.folded", f"depth,{FLAT},estimated"),
    ("callers", "shop.folded", f"depth,{FLAT},estimated"),
    ("flame", "shop.folded", f"depth,{FLAT},estimated"),
    ("timeline", "heap.out", "snapshot,time,time_unit,total,change,unit,peak,has_stacks,holder,holder_pct,estimated"),
    ("counters", "run", "counter,count,min,max,mean,total,unit,stddev"),
    ("addresses", "app.out", "address,function,module,file,line,self,total,unit,self_pct,total_pct,estimated"),
    ("source", "app.out", "file,line,self,self_pct,total,total_pct,unit,text,estimated"),
    ("info", "shop.folded", "key,value"),
])
def test_columns_keep_their_names(view, profile, header):
    assert run("--csv", "--view", view, profile).out.splitlines()[0] == header


def test_flat_is_sorted_by_self_and_counts_recursion_once():
    assert pick(rows("shop.folded"), "function", "self", "total", "total_pct", "calls") == [
        ("hash", "30", "30", "30", ""), ("parse", "25", "25", "25", ""), ("walk", "15", "15", "15", ""),
        ("find", "11", "41", "41", ""), ("load", "10", "30", "30", ""), ("main", "5", "100", "100", ""),
        ("join", "4", "50", "50", "")]


def test_flat_spread_counts_a_thread_that_never_ran_the_function():
    solve = rows("--filter=solve", "run")
    assert pick(solve, "self", "self_min", "self_mean", "self_max", "imbalance", "calls") == [
        ("8", "0", "2", "7", "5", "6")]
    assert "imbalance" not in rows("--thread=2", "run")[0]


def test_butterfly_has_the_heaviest_of_each_wing_next_to_the_centre():
    assert pick(rows("--view=butterfly", "--function=parse", "shop.folded"), "role", "function", "share_pct") == [
        ("caller", "join", "20"), ("caller", "load", "80"), ("subject", "parse", "100")]
    assert pick(rows("--view=butterfly", "--function=main", "--top=2", "shop.folded"), "function", "total") == [
        ("main", "100"), ("join", "50"), ("load", "30")]


@pytest.mark.parametrize("options, subject", [([], "hash"), (["--function=^(load|j)"], "load")])
def test_the_subject_is_the_hottest_match(options, subject):
    found = rows("--view=butterfly", *options, "shop.folded")
    assert [row["function"] for row in found if row["role"] == "subject"] == [subject]


def test_a_number_picks_one_of_the_functions_of_a_name():
    profile = "events: Ir\nfl=a.c\nfn=init\n1 10\nfl=b.c\nfn=init\n1 30\nfn=main\ncfn=init\ncalls=1 1\n2 30\n"
    costs = [rows("--view=butterfly", "--function", name, "-", stdin=profile)[-1]["self"]
             for name in ("init", "init#1", "init#2")]
    assert costs == ["40", "10", "30"]


def test_threads_lists_all_whichever_are_chosen():
    expected = [("2.0.0", "8", "50", "2"), ("0.0.0", "4", "25", "1"), ("0.0.1", "2", "12.5", "0.5"),
                ("10.0.0", "2", "12.5", "0.5")]
    for options in ([], ["--thread=2"]):
        assert pick(rows("--view=threads", *options, "run"), "thread", "total", "total_pct", "times_mean") == expected


def test_threads_follow_the_sorted_cost_of_a_function():
    found = rows("--view=threads", "--function=solve", "--sort=function_self", "--top=2", "run")
    assert pick(found, "thread", "function_self", "function_calls", "times_mean") == [
        ("2.0.0", "7", "4", "3.5"), ("0.0.0", "1", "2", "0.5")]


def test_ranks_sort_as_numbers():
    assert pick(rows("--view=threads", "--by-rank", "--sort=thread", "run"), "thread", "total") == [
        ("0", "6"), ("2", "8"), ("10", "2")]


def test_tree_is_depth_first_with_the_heaviest_first():
    assert pick(rows("--view=tree", "shop.folded"), "depth", "function", "total") == [
        ("0", "main", "100"), ("1", "join", "50"), ("2", "find", "41"), ("3", "hash", "30"), ("2", "parse", "5"),
        ("1", "load", "30"), ("2", "parse", "20"), ("1", "walk", "15"), ("2", "walk", "12")]


def test_siblings_sort_among_themselves():
    names = [row["function"] for row in rows("--view=tree", "--sort=function:desc", "shop.folded")]
    assert names == ["main", "walk", "walk", "load", "parse", "join", "parse", "find", "hash"]


def test_a_filtered_tree_keeps_the_ancestors_of_matches():
    assert pick(rows("--view=tree", "--filter=parse", "shop.folded"), "function", "total") == [
        ("main", "100"), ("join", "50"), ("parse", "5"), ("load", "30"), ("parse", "20")]


def test_zoom_and_fold():
    assert pick(rows("--view=tree", "--zoom=main;load", "shop.folded"), "depth", "function", "total_pct") == [
        ("0", "load", "30"), ("1", "parse", "20")]
    assert pick(rows("--view=tree", "--fold-recursion", "--filter=walk", "shop.folded"), "function", "self") == [
        ("main", "5"), ("walk", "15")]


def test_callers_of_one_function():
    assert pick(rows("--view=callers", "--function=parse", "shop.folded"), "depth", "function", "self") == [
        ("0", "parse", "25"), ("1", "load", "20"), ("2", "main", "20"), ("1", "join", "5"), ("2", "main", "5")]


def test_flame_is_exported_as_a_tree():
    assert rows("--view=flame", "shop.folded") == rows("--view=tree", "shop.folded")
    assert rows("--view=flame", "--invert", "shop.folded") == rows("--view=callers", "shop.folded")


def test_deep_paths_from_arcs_are_marked():
    found = rows("--view=tree", "app.out")
    assert [(row["total"], "total" in row["estimated"].split()) for row in found if row["function"] == "copy"] == [
        ("20", True), ("20", True)]
    assert found[0]["estimated"] == "" and all(row["estimated"] == "" for row in rows("app.out"))
    assert "~20" in run("--view=tree", "app.out").out


def test_a_deep_stack_takes_linear_space():
    depth = 20000
    done = run("--view=tree", "-", stdin=";".join(f"f{level}" for level in range(depth)) + " 1\n")
    assert done.out.endswith(f"[{depth - 1}] f{depth - 1}\n") and len(done.out) < 150 * depth


def test_timeline():
    assert pick(rows("--view=timeline", "heap.out"), "snapshot", "time", "total", "change", "peak", "holder",
                "holder_pct") == [
        ("0", "0", "100", "", "false", "keep", "100"), ("1", "0.5", "250", "150", "false", "", ""),
        ("2", "1", "1000", "750", "true", "grow", "90"), ("3", "1.5", "400", "-600", "false", "keep", "75")]


def test_snapshots():
    assert figures("self", "heap.out") == {"grow": 900, "keep": 100}
    assert figures("self", "--snapshot=last", "heap.out") == {"grow": 100, "keep": 300}


def test_counters_combine_the_chosen_threads():
    assert pick(rows("--view=counters", "run"), "counter", "count", "min", "max", "mean", "total") == [
        ("size", "4", "2", "8", "5", "20"), ("tag", "1", "9", "9", "9", "9")]
    assert pick(rows("--view=counters", "--thread=2", "--filter=siz", "run"), "mean", "stddev") == [("7", "1")]


def test_addresses():
    assert pick(rows("--view=addresses", "--top=3", "app.out"), "address", "function", "line", "self") == [
        ("0x304", "leaf", "9", "70"), ("0x200", "left", "5", "50"), ("0x900", "copy", "1", "40")]


def test_source_has_every_line_of_the_file():
    found = rows("--view=source", "--function=leaf", "app.out")
    assert [row["line"] for row in found] == [str(line) for line in range(1, 11)]
    assert pick(found[6:9], "self", "total", "text") == [
        ("", "", "line    7"), ("30", "30", "line    8"), ("70", "110", "line    9")]


def test_source_is_found_through_remap():
    os.rename("src", "moved")
    lost = run("--csv", "--view=source", "app.out")
    assert "src/app.c" in lost.err and "--remap" in lost.err and ",9,70," in lost.out
    assert rows("--view=source", "--remap=src=moved", "app.out")[0]["text"] == "line    1"


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: os.symlink("/dev/zero", path)])
def test_source_reads_only_a_regular_file(make):
    os.remove("src/app.c")
    make("src/app.c")
    assert "cannot read src/app.c" in run("--view=source", "app.out", timeout=10).err


def test_info():
    found = info("run")
    assert [found[key] for key in ("format", "metric", "unit", "total", "threads", "snapshots", "functions")] == [
        "tau", "time", "seconds", "16", "4", "1", "3"]
    narrowed = info("--focus=join", "shop.folded")
    assert (narrowed["total"], narrowed["total_before_lenses"]) == ("50", "100")


@pytest.mark.parametrize("view", ["timeline", "counters", "source"])
def test_a_view_without_data_says_why(view):
    done = run("--csv", "--view", view, "shop.folded")
    assert len(done.out.splitlines()) == 1 and f"No {view}: " in done.err


@pytest.mark.parametrize("view", ["flat", "butterfly", "threads", "tree", "callers", "addresses", "source"])
def test_another_metric_has_the_figures_of_its_own_view(view):
    columns = ("total",) if view == "threads" else ("self", "total")
    options = ["--view", view, *(["--function=leaf"] if view != "threads" else []), "app.out"]
    beside = pick(rows("--also=Dr", *options), *(f"{column}:Dr" for column in columns))
    alone = pick(rows("--metric=Dr", *options), *columns)
    assert len(alone) > 0 and sorted(row for row in beside if set(row) != {"0"}) == sorted(
        row for row in alone if set(row) != {"0"})


@pytest.mark.parametrize("view", ["flat", "tree", "counters", "info"])
def test_per_thread_is_each_thread_in_turn(view):
    expected = [{"thread": thread, **row} for thread in ("0.0.0", "0.0.1", "2.0.0")
                for row in rows("--view", view, "--top=2", "--thread", thread, "run")]
    assert rows("--view", view, "--top=2", "--per-thread", "--thread=0,2", "run") == expected


def test_lenses_and_groups():
    assert figures("self", "--focus=join", "--ignore=hash", "--hide=^find$", "--filter=join|parse", "shop.folded") == {
        "join": 15, "parse": 5}
    assert figures("self", "--group-by=module", "app.out") == {"/bin/app": 160, "/lib/libc.so": 40}
    assert figures("self", "--only=module=/lib/libc.so", "--top=1", "app.out") == {"copy": 40}


@pytest.mark.parametrize("sort", ["self", "self:asc", "total", "function", "function:desc", "calls", "module"])
def test_top_is_the_start_of_the_whole_order(sort):
    profile = "".join(f"main;f{number * 7919 % 1000} {number % 13 + 1}\n" for number in range(1000))
    whole = rows("--sort", sort, "-", stdin=profile)
    if sort == "self":
        assert whole == sorted(whole, key=lambda row: (-float(row["self"]), row["function"]))
    for top in (1, 20, 300):
        assert rows("--sort", sort, "--top", top, "-", stdin=profile) == whole[:top]


@pytest.mark.parametrize("view, profile", [
    ("flat", "run"), ("butterfly", "app.out"), ("threads", "run"), ("tree", "app.out"), ("timeline", "heap.out"),
    ("counters", "run"), ("addresses", "app.out"), ("source", "app.out")])
def test_every_column_sorts(view, profile):
    unsorted = rows("--view", view, profile)
    for column in unsorted[0]:
        found = rows("--view", view, f"--sort={column}:asc", profile)
        assert len(found) == len(unsorted)
        values = [row[column] for row in found]
        if view not in ("butterfly", "tree") and all(value.replace(".", "", 1).isdigit() for value in values):
            assert values == sorted(values, key=float), column


@pytest.mark.parametrize("count", [50, 5000])
def test_children_go_by_cost_and_then_by_name_however_many(count):
    costs = {f"f{number * 7919 % count}": number % 5 + 1 for number in range(count)}
    stacks = "".join(f"main;{name} {cost}\n" for name, cost in costs.items())
    tree = rows("--view=tree", "-", stdin=stacks)
    wanted = sorted(costs, key=lambda name: (-costs[name], name))
    assert [row["function"] for row in tree] == ["main", *wanted]
