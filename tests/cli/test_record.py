"""ncprof record."""
import os
import shutil
import signal
import subprocess
import sys

import pytest

from harness import DATA, NCPROF, compile_c, figures, info, need, parse_csv, rows, run, total

MIB = 1 << 20


@pytest.fixture(scope="module")
def family(tmp_path_factory):
    """A program that waits for the recorder's polls, and so cannot be missed."""
    return compile_c("family.c", tmp_path_factory.mktemp("record") / "family", "-pthread")


def test_rss_finds_the_peak_of_a_late_orphan(family, tmp_path):
    done = run("record", "--save=run.ncprof", "--", family, "orphan", 100, cwd=tmp_path)
    assert "run.ncprof" in done.err and done.out == ""
    saved = tmp_path / "run.ncprof"
    assert figures("self", saved)["late child"] == pytest.approx(100 * MIB, rel=0.05)
    assert figures("total", saved)["family"] > figures("self", saved)["late child"]
    timeline = rows("--view=timeline", saved)
    assert float(timeline[0]["total"]) < 10 * MIB and float(timeline[-1]["time"]) > 0.2
    facts = info(saved)
    assert facts["host"] == os.uname().nodename and facts["cpu"] and facts["command"] == f"{family} orphan 100"


@pytest.mark.parametrize("holder, copies", [("vfork", 1), ("fork", 2), ("thread", 1)])
def test_each_address_space_counts_once(holder, copies, family, tmp_path):
    run("record", "--save=run.ncprof", "--", family, holder, 60, cwd=tmp_path)
    assert total(tmp_path / "run.ncprof") == pytest.approx(copies * 60 * MIB, rel=0.1)


def test_a_long_run_is_thinned_and_keeps_its_peak(family, tmp_path):
    run("record", "--interval=1", "--save=run.ncprof", "--", family, "spike", 80, cwd=tmp_path)
    facts = info(tmp_path / "run.ncprof")
    assert int(facts["snapshots"]) <= 512 < int(facts["polls"].split(",")[0])
    assert float(facts["total"]) > 80 * MIB


def test_arguments_are_untouched_and_the_output_keeps_out_of_the_view(tmp_path):
    done = run("record", "--csv", "--", "printf", "<%s>", "a b", "$HOME", "--csv", "*", cwd=tmp_path)
    assert "<a b><$HOME><--csv><*>" in done.err
    assert done.out.startswith("function,")
    [kept] = tmp_path.iterdir()
    assert kept.name in done.err and info(kept)["format"] == "rss"


def test_a_failed_command_keeps_its_profile(family, tmp_path):
    done = run("record", "--csv", "--", family, "fork", 1, 7, status=4, cwd=tmp_path)
    assert "exited with status 7" in done.err
    assert "family" in {row["function"] for row in parse_csv(done.out)}


@pytest.mark.parametrize("number, send", [(signal.SIGINT, os.killpg), (signal.SIGTERM, os.kill)])
def test_an_interrupted_run_keeps_its_profile(number, send, family, tmp_path):
    with subprocess.Popen([NCPROF, "record", "--save=run.ncprof", "--", family, "spike", "1"], cwd=tmp_path,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True) as recorder:
        recorder.stdout.readline()
        send(recorder.pid, number)
        assert recorder.wait(120) == 4
    assert float(info(tmp_path / "run.ncprof")["total"]) > 0


@pytest.mark.parametrize("arguments, status, words", [
    (["--", "no-such-command"], 4, "no such command"),
    (["--tool=massif", "--tool-path=/no/valgrind", "--", "true"], 1, "install the package valgrind"),
    (["--tool=massif", "--tool-path=false", "--", "true"], 1, "wrote no profile"),
    (["--tool=gdb", "--", "true"], 2, "rss, massif, callgrind, dhat, perf"),
    (["--save=no/folder/x", "--", "touch", "ran"], 1, "no/folder/x"),
    (["--baseline=absent", "--", "touch", "ran"], 1, "absent")])
def test_what_cannot_work_says_why_and_leaves_nothing(arguments, status, words, tmp_path):
    assert words in run("record", *arguments, status=status, cwd=tmp_path).err
    assert not list(tmp_path.iterdir())


def build_in(folder, *flags):
    folder.mkdir()
    return compile_c(shutil.copy(DATA / "programs" / "regress.c", folder), folder / "regress", *flags)


def test_a_planted_regression_fails_the_build(tmp_path):
    need("valgrind")
    run("record", "--tool=massif", "--save=base.ncprof", "--", build_in(tmp_path / "before"), cwd=tmp_path)
    guard = ["record", "--tool=massif", "--baseline=base.ncprof", "--fail-above=2%", "--csv", "--"]
    run(*guard, build_in(tmp_path / "rebuilt", "-fno-pie", "-no-pie"), cwd=tmp_path)
    done = run(*guard, build_in(tmp_path / "after", "-DINDEX_BYTES=150000"), status=3, cwd=tmp_path)
    first = parse_csv(done.out)[0]
    assert (first["function"], first["self_delta"]) == ("build_index", "50000")
    assert "build_index" in done.err
    assert len(list(tmp_path.glob("massif.out.*"))) == 3
    assert info(tmp_path / "base.ncprof")["host"] == os.uname().nodename


@pytest.mark.parametrize("tool", ["callgrind", "dhat"])
def test_valgrinds_other_tools(tool, tmp_path):
    need("valgrind")
    done = run("record", f"--tool={tool}", "--csv", "--", build_in(tmp_path / "build"), cwd=tmp_path)
    row = next(row for row in parse_csv(done.out) if row["function"] == "load_rows")
    assert row["calls"] == "1" if tool == "callgrind" else row["self"] == "800000"
    assert f"kept in {tool}.out." in done.err


def test_tool_options_override(tmp_path):
    need("valgrind")
    done = run("record", "--tool=massif", "--tool-option=--massif-out-file=mine.out", "--tool-option=--depth=1",
               "--csv", "--", build_in(tmp_path / "build"), cwd=tmp_path)
    assert "kept in mine.out" in done.err
    assert "main" not in {row["function"] for row in parse_csv(done.out)}


def test_valgrinds_codes_in_a_name_take_in_no_other_file(tmp_path):
    need("valgrind")
    (tmp_path / "a%b").mkdir()
    done = run("record", "--tool=massif", "--tool-option=--massif-out-file=a%%b/%q{JOB}%p.out", "--csv", "--",
               "sh", "-c", "echo 'a;b 1' >a%b/x1.log; echo 'a;b 1' >a%b/y1.out", cwd=tmp_path, env={"JOB": "x"})
    [kept] = tmp_path.glob("a%b/x*.out")
    assert done.err == f"ncprof: the profile is kept in a%b/{kept.name}\n"


def test_valgrind_stops_at_an_exec(tmp_path):
    need("valgrind")
    command = ["--csv", "--", "sh", "-c", f"exec {build_in(tmp_path / 'build')}"]
    advice = run("record", "--tool=massif", *command, status=1, cwd=tmp_path).err.split()[-1]
    assert "build_index" in run("record", "--tool=massif", advice, *command, cwd=tmp_path).out


@pytest.mark.parametrize("options", [[], ["--tool-option=-c", "--tool-option=2000000"]], ids=["frequency", "count"])
def test_perf(options, tmp_path):
    env = {"HOME": str(tmp_path)}
    trial = subprocess.run([need("perf"), "record", "-e", "cpu-clock", "-o", tmp_path / "trial", "true"],
                           capture_output=True, env={**os.environ, **env})
    if trial.returncode:
        pytest.skip("perf may not record here")
    spin = "import time\nwhile time.process_time() < 0.3: sum(range(10**5))"
    done = run("record", "--tool=perf", *options, "--view=info", "--csv", "--", sys.executable, "-c", spin,
               cwd=tmp_path, env=env)
    facts = {row["key"]: row["value"] for row in parse_csv(done.out)}
    assert facts["metric"] == "time" and float(facts["total"]) > 0.01
    assert "kept in perf.data." in done.err
