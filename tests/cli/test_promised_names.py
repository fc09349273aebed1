"""The names that scripts and settings rely on. More may come, but none of these may change or go."""
import json

import pytest

from harness import DATA, NCPROF, info, rows, run
from listed import SAMPLE, offered_instead, options, section_of_help
from pseudo_terminal import typed_into

OPTIONS = """view function metric also thread snapshot group-by by-rank per-thread sort top filter focus ignore hide
    only zoom fold-recursion invert baseline baseline-thread baseline-snapshot fail-above csv json tsv text output save
    convert shard whole-names theme format binary policy remap jobs max-expansion tool tool-path tool-option interval
    help version"""
FORMATS = """callgrind cpuprofile dhat dmprof folded gmon gperftools gprof heaptrack massif memcheck ncprof opreport
    perf perf-report pprof pstats speedscope tau xpedite"""
COSTS = "function module file line self self_pct total total_pct calls unit"
# These come first in their view, in this order.
LEADING_COLUMNS = {
    "flat": COSTS,
    "butterfly": f"role {COSTS} share_pct",
    "threads": "thread name total total_pct times_mean unit",
    "tree": f"depth {COSTS}",
    "callers": f"depth {COSTS}",
    "flame": f"depth {COSTS}",
    "timeline": "snapshot time time_unit total change unit",
    "counters": "counter count min max mean total unit",
    "addresses": "address function module file line self total unit",
    "source": "file line self self_pct total total_pct unit text",
    "info": "key value",
}
MASSIF = DATA / "massif" / "massif.out"
COMPARED = "self_base self_delta self_delta_pct total_base total_delta total_delta_pct status"
SETTINGS = {"theme": "mine", "export": "json", "ascii": True, "whole_names": True, "pane": False}
STYLES = "plain dim strong bar tab key cursor match lens growth shrinkage warning flame"
COLOURS = "default black red green yellow blue magenta cyan white"


def header(*arguments):
    return run("--csv", *arguments).out.splitlines()[0].split(",")


def lacking(promised, found):
    return set(promised.split()) - set(found)


def test_options():
    assert not lacking(OPTIONS, [option[2:] for option in options()])
    assert run("-h").out == run("--help").out and run("-V").out == run("--version").out
    assert run("-j", "1", "-o", "/dev/stdout", SAMPLE).out == run("--csv", SAMPLE).out


def test_the_values_of_options():
    assert not lacking(" ".join(LEADING_COLUMNS), section_of_help("Views"))
    assert not lacking(FORMATS, section_of_help("Formats"))
    assert not lacking("folded pprof callgrind speedscope svg", offered_instead("--convert=?", SAMPLE))
    assert not lacking("function line file module", offered_instead("--group-by=?", SAMPLE))
    assert not lacking("rss massif callgrind dhat perf", offered_instead("record", "--tool=?", "--", "true"))


@pytest.mark.parametrize("view", LEADING_COLUMNS)
def test_leading_columns_and_json_keys(view):
    arguments = [f"--view={view}", MASSIF if view in ("timeline", "addresses", "source") else SAMPLE]
    promised, columns = LEADING_COLUMNS[view].split(), header(*arguments)
    assert columns[:len(promised)] == promised
    assert view in ("counters", "info") or "estimated" in columns
    document = json.loads(run("--json", *arguments).out)
    assert document["view"] == view and isinstance(document["warnings"], list)
    assert list(document["rows"][0]) == columns


@pytest.mark.parametrize("arguments, promised", [
    ([SAMPLE], "child_calls total_per_call self_min self_mean self_max imbalance"),
    (["--per-thread", SAMPLE], "thread"),
    (["--baseline", SAMPLE, SAMPLE], COMPARED),
    (["--view=threads", "--function=main", SAMPLE], "function_self function_total function_calls"),
    (["--view=timeline", MASSIF], "peak has_stacks holder holder_pct"),
    (["--view=counters", DATA / "xpedite" / "bench"], "stddev p50 p95 p99"),
    (["--also=heap_extra", MASSIF], "self:heap_extra total:heap_extra"),
])
def test_further_columns(arguments, promised):
    assert not lacking(promised, header(*arguments))


def test_words_in_cells():
    assert not lacking("format metric unit total threads snapshots functions", info(SAMPLE))
    assert {row["role"] for row in rows("--view=butterfly", "--function=advect", SAMPLE)} == {
        "caller", "subject", "callee"}
    assert [(facts["metric"], facts["unit"]) for facts in (info(SAMPLE), info(MASSIF), info("-", stdin="a;b 1\n"))] == [
        ("time", "seconds"), ("heap", "bytes"), ("samples", "count")]


@pytest.mark.parametrize("status, arguments", [
    (0, [SAMPLE]),
    (1, ["no-such-file"]),
    (1, ["--output=no-such-folder/out.csv", SAMPLE]),
    (2, ["--no-such-option"]),
    (3, ["--baseline-thread=0", "--thread=2", "--fail-above=5%", SAMPLE]),
    (4, ["record", "--", "false"]),
])
def test_exit_statuses(status, arguments, tmp_path):
    run(*arguments, status=status, cwd=tmp_path)


def browser_warns(folder, settings, theme):
    (folder / "ncprof" / "themes").mkdir(parents=True, exist_ok=True)
    (folder / "ncprof" / "settings.json").write_text(json.dumps(settings))
    (folder / "ncprof" / "themes" / "mine.json").write_text(json.dumps(theme))
    screen = typed_into([NCPROF, str(SAMPLE)], "", folder, until="apply_stencil", XDG_CONFIG_HOME=str(folder))
    assert "apply_stencil" in screen
    return "warning" in screen


@pytest.mark.parametrize("base", ["dark", "light", "colour-blind", "monochrome"])
def test_settings_and_themes(base, tmp_path):
    style = {"foreground": [141, "red"], "background": 0, "attributes": ["bold", "dim", "underline", "reverse"]}
    theme = {"base": base, "description": "Every key", "styles": dict.fromkeys(STYLES.split(), style),
             "fills": [COLOURS.split()[i::3] for i in range(3)]}
    assert not browser_warns(tmp_path, SETTINGS, theme)


def test_a_name_that_went_would_be_noticed(tmp_path):
    assert browser_warns(tmp_path, {"gone": True}, {})
    assert browser_warns(tmp_path, SETTINGS, {"styles": {"gone": {}}})
