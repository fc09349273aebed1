"""The command line: its names, its forms and its mistakes."""
import os
import re

import pytest

from harness import NCPROF, call, info, rows, run
from typed import SHOP, write_all

OPTIONS = """view function metric also thread snapshot group-by by-rank per-thread sort top filter focus ignore hide
only zoom fold-recursion invert baseline baseline-thread baseline-snapshot fail-above csv json tsv text output save
convert shard whole-names theme format binary policy remap jobs max-expansion tool tool-path tool-option interval help
version""".split()
VIEWS = "flat, butterfly, threads, tree, callers, flame, timeline, counters, addresses, source, info"


@pytest.fixture(autouse=True)
def in_folder_of_profiles(tmp_path, monkeypatch):
    monkeypatch.chdir(write_all(tmp_path))


def test_help_lists_every_option_and_view():
    text = run("--help").out
    assert re.findall(r"^  (?:-\w, )?--([a-z-]+)", text, re.M) == OPTIONS
    assert all(f"\n  {name} " in text for name in [*VIEWS.split(", "), "massif", "folded"])
    assert max(map(len, text.splitlines())) < 80 and run("-h").out == text


def test_version_lists_the_optional_libraries():
    assert re.fullmatch(r"ncprof \d+\.\d+\.\d+\n[+-]zstd [+-]xz [+-]libdw [+-]libiberty\n", run("--version").out)


def test_values_follow_a_blank_or_an_equals_sign_in_any_order():
    expected = rows("--view=tree", "--sort=self:asc", "--jobs=1", "shop.folded")
    assert rows("shop.folded", "--sort", "self:asc", "--view", "tree", "-j2") == expected
    assert expected != rows("--view=tree", "shop.folded")


def test_a_direction_alone_turns_the_default_order():
    assert rows("--sort=:asc", "shop.folded") == rows("--sort=self:asc", "shop.folded")


def test_a_repeated_list_adds_up():
    assert info("--thread=2", "--thread=10", "run")["total"] == "10"


def test_two_dashes_end_the_options(tmp_path):
    (tmp_path / "--help").write_text(SHOP)
    assert info("--", "--help")["total"] == "100"


def test_with_no_input_it_reads_a_pipe_or_else_the_folder():
    assert info(stdin=SHOP, cwd="run")["format"] == "folded"
    assert info(cwd="run")["format"] == "tau"


def test_a_folder_of_several_profiles_is_listed():
    done = run(".", status=2)
    assert done.out == "" and all(name in done.err for name in ("shop.folded", "heap.out", "app.out"))


def test_format_skips_detection():
    assert "shop.folded" in run("--format=massif", "shop.folded", status=1).err


@pytest.mark.parametrize("arguments, message", [
    ("--veiw=flat", "unknown option '--veiw=flat'"),
    ("--threads=1", "did you mean --thread?"),
    ("-x", "unknown option '-x'"),
    ("--view=nope", VIEWS),
    ("--sort=nope", "self, self_pct, total"),
    ("--view=info --sort=key", "cannot be sorted"),
    ("--metric=nope", "Ir, Dr"),
    ("--also=nope", "Ir, Dr"),
    ("--thread=9", "'9'"),
    ("--format=nope", "massif"),
    ("--function=nope", "nope"),
    ("--filter=(", "parenthes"),
    ("--focus=(", "parenthes"),
    ("--top=0", "from 1 up"),
    ("--jobs=many", "from 1 up"),
    ("--max-expansion=-1", "from 1 up"),
    ("--top", "needs a value"),
    ("--baseline=", "needs a value"),
    ("--ignore=", "needs a value"),
    ("--csv=yes", "takes no value"),
    ("--csv --json", "only one"),
    ("--remap=old", "OLD=NEW"),
    ("--fail-above=5%", "--baseline"),
    ("--baseline=app.out --fail-above=-5", "percentage"),
    ("--shard", "--save"),
    ("--convert=svg --csv", "its own format"),
    ("--tool=perf", "ncprof record"),
])
def test_wrong_usage_is_one_line_and_exit_2(arguments, message):
    done = run("app.out", *arguments.split(), status=2)
    assert message in done.err and done.err.startswith("ncprof: ") and done.err.count("\n") == 1 and done.out == ""


def test_record_needs_a_command():
    assert "nothing to record" in run("record", "--tool=massif", "--", status=2).err


def test_a_missing_input_is_one_line_and_exit_1():
    done = run("missing.out", status=1)
    assert done.err.startswith("ncprof: missing.out: ") and done.err.count("\n") == 1


@pytest.mark.parametrize("option", ["--help", "--version"])
def test_help_does_not_wait_for_a_silent_pipe(option):
    silent, kept_open = os.pipe()
    assert "ncprof" in call(NCPROF, option, stdin=silent)
    os.close(silent)
    os.close(kept_open)
