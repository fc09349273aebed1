"""CSV, JSON, TSV and text, and the files that they go to."""
import json
import os
import resource
import shutil
import stat
import subprocess

import pytest

from harness import DATA, NCPROF, parse_csv, rows, run
from typed import SHOP, write_all

UTF8 = {"LC_ALL": "C.UTF-8"}
MANY = "".join(f"main;function_{number} 1\n" for number in range(20000))


@pytest.fixture(autouse=True)
def in_folder_of_profiles(tmp_path, monkeypatch):
    monkeypatch.chdir(write_all(tmp_path))


def named(*names):
    return "events: Ir\n" + "".join(f"fn={name}\n0 {100 - index}\n" for index, name in enumerate(names))


def test_text():
    assert run("--focus=leaf", "--top=2", "--sort=calls", "app.out", env=UTF8).out.splitlines()[:2] == [
        "app.out · callgrind · Ir 200", "focus leaf · keeps 70.0%"]
    assert run("--top=2", "--thread=2", "run", env=UTF8).out.splitlines() == [
        "run · tau · time 8.00 s · thread 2.0.0",
        "   Self      %    Total      %   Calls  Module       Function",
        " 7.00 s   87.5   7.00 s   87.5       4  TAU_DEFAULT  solve",
        " 1.00 s   12.5   1.00 s   12.5       1  TAU_DEFAULT  wait"]


def test_text_shortens_names_but_never_merges_them():
    profile = named("void f<long>(long)", "void f<int>(int)", "g(int)")
    names = [line.split()[-1] for line in run("-", stdin=profile, env=UTF8).out.splitlines()[2:]]
    assert names == ["f<…>#2", "f<…>#1", "g"]
    assert run("--whole-names", "-", stdin=profile).out.splitlines()[2].endswith("  void f<long>(long)")
    assert rows("-", stdin=profile)[0]["function"] == "void f<long>(long)"


@pytest.mark.parametrize("start", "=+-@")
def test_a_name_is_never_a_formula(start):
    profile = named(f"{start}SUM(A1)")
    assert rows("-", stdin=profile)[0]["function"] == f"'{start}SUM(A1)"
    assert run("--tsv", "-", stdin=profile).out.splitlines()[1].startswith(f"'{start}SUM(A1)\t")
    assert json.loads(run("--json", "-", stdin=profile).out)["rows"][0]["function"] == f"{start}SUM(A1)"
    assert f'\n"a;{start}SUM(A1)",' in run("--csv", "-", stdin=named(f"a;{start}SUM(A1)")).out


def test_awkward_names_survive():
    names = ['a,"b"', "back\\slash", "tab\there", "né 漢字", "right\u202eleft"]
    assert [row["function"] for row in rows("-", stdin=named(*names))] == names
    assert [row["function"] for row in json.loads(run("--json", "-", stdin=named(*names)).out)["rows"]] == names


@pytest.mark.parametrize("option", ["--text", "--json", "--tsv"])
@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_no_control_reaches_a_terminal(option, locale):
    done = run(option, "-", stdin=named("a\x1bcb", "c\x9b2Jd", "e\u202ef", "g\x07h"), env={"LC_ALL": locale})
    assert not set(done.out + done.err) & set("\x1b\x9b\u202e\x07") and "202e" in done.out


def test_messages_hold_no_control():
    assert "\x1b" not in run("no\x1b[2Jfile", status=1).err + run("--view=\x1b[2J", status=2).err


def test_text_is_ascii_outside_utf8():
    assert run("-", stdin=named("né"), env={"LC_ALL": "C"}).out.encode("ascii").endswith(b"n\\u00e9\n")


@pytest.mark.parametrize("view, profile", [
    ("flat", "run"), ("butterfly", "app.out"), ("threads", "run"), ("tree", "app.out"), ("timeline", "heap.out"),
    ("counters", "run"), ("addresses", "app.out"), ("source", "app.out"), ("info", "heap.out")])
def test_json_holds_the_rows_of_the_csv(view, profile):
    def as_text(value):
        return "" if value is None else value if isinstance(value, str) else json.dumps(value)

    document = json.loads(run("--json", "--view", view, profile).out)
    assert [{key: as_text(value) for key, value in row.items()} for row in document["rows"]] == rows(
        "--view", view, profile)


def test_json_has_numbers_nulls_and_warnings(tmp_path):
    first = json.loads(run("--json", "shop.folded").out)["rows"][0]
    assert (first["self"], first["calls"], first["unit"]) == (30, None, "count")
    done = run("--json", "-", stdin=(tmp_path / "heap.out").read_text()[:-30])
    warnings = json.loads(done.out)["warnings"]
    assert warnings and done.err == "".join(f"ncprof: warning: {warning}\n" for warning in warnings)


def test_figures_are_exact():
    assert rows("-", stdin="a 9007199254740991\n")[0]["self"] == "9007199254740991"


@pytest.mark.parametrize("name, option", [
    ("a.csv", "--csv"), ("a.JSON", "--json"), ("a.txt", "--text"), ("a.tsv", "--tsv"), ("a", "--csv")])
def test_the_extension_picks_the_format(tmp_path, name, option):
    assert run("-o", name, "shop.folded").out == ""
    assert (tmp_path / name).read_text() == run(option, "shop.folded").out


def test_replacing_keeps_the_mode_and_follows_a_link(tmp_path):
    (tmp_path / "old.csv").write_text("old")
    os.chmod("old.csv", 0o640)
    os.symlink("old.csv", "link.csv")
    before = sorted(os.listdir())
    run("--output=link.csv", "shop.folded")
    assert os.path.islink("link.csv") and stat.S_IMODE(os.stat("old.csv").st_mode) == 0o640
    assert len(parse_csv((tmp_path / "old.csv").read_text())) == 7 and sorted(os.listdir()) == before


@pytest.mark.parametrize("arguments", [
    ("shop.folded", "shop.folded"), ("link", "shop.folded"), ("run/profile.2.0.0", "run"),
    ("shop.folded", "--baseline=shop.folded", "after.folded")])
def test_an_input_is_never_replaced(tmp_path, arguments):
    os.link("shop.folded", "link")
    before = (tmp_path / arguments[0]).read_bytes()
    assert "input" in run("--output", *arguments, status=1).err
    assert (tmp_path / arguments[0]).read_bytes() == before


@pytest.mark.parametrize("name", ["0001.buckets", "0002.heap", "maps", "cache.function"])
def test_no_file_of_a_run_is_replaced(name):
    shutil.copytree(DATA / "dmprof" / "series", "series")
    assert "input" in run(f"--output=series/app.04242.{name}", "series", status=1).err


def test_an_export_in_the_input_folder_may_be_replaced(tmp_path):
    for top in (1, 2):
        run("--output=run/flat.csv", "--top", top, "run")
    assert len(parse_csv((tmp_path / "run/flat.csv").read_text())) == 2


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    (tmp_path / "old.csv").write_text("old")
    before = sorted(os.listdir())
    done = subprocess.run([NCPROF, "--output=old.csv", "-"], input=MANY, text=True, capture_output=True,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert (done.returncode, done.stderr) == (1, "ncprof: old.csv: cannot write: File too large\n")
    run("--output=old.csv", "--sort=wrong", "shop.folded", status=2)
    assert (tmp_path / "old.csv").read_text() == "old" and sorted(os.listdir()) == before


def test_devices_are_written_in_place():
    assert run("--output=/dev/stdout", "shop.folded").out == run("--csv", "shop.folded").out
    assert run("--output=/dev/null", "shop.folded").out == "" and stat.S_ISCHR(os.stat("/dev/null").st_mode)


def test_failures_to_write_are_told():
    assert "nowhere/a.csv: cannot write: No such file" in run("--output=nowhere/a.csv", "shop.folded", status=1).err
    with open("/dev/full", "w") as full:
        done = subprocess.run([NCPROF, "--csv", "-"], input=SHOP, text=True, stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1 and "No space left" in done.stderr


def test_a_reader_may_leave_early(tmp_path):
    (tmp_path / "many.folded").write_text(MANY)
    with subprocess.Popen([NCPROF, "--csv", "many.folded"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"function,")
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_text_stays_aligned_around_a_rare_wide_figure(tmp_path):
    (tmp_path / "rare").write_text("".join(f"f{i:03} {0.0001 if i == 500 else 7}\n" for i in range(1000)))
    lines = run(tmp_path / "rare", "--text", "--sort=function").out.splitlines()[-1000:]
    assert lines[500].split()[0] == "1.0e-04" and len({len(line) for line in lines}) == 1
