"""TAU's profiles. The samples metrics/, tauprofile.xml and packed.ppk are one run in three containers."""
import gzip
import shutil

import pytest
from harness import DATA, call, callees, compile_c, figures, info, need, need_library, rows, run, total

TAU = DATA / "tau"
PATH = "TAU_CALLPATH"


def micro(found):
    return {name: round(seconds * 1e6) for name, seconds in found.items()}


def profile(*timers, metric="TIME", metadata=""):
    """A text file of (name, calls, child calls, self, total[, groups]) rows."""
    lines = [f'"{name}" {calls} {children} {own} {whole} 0 GROUP="{groups[0] if groups else "TAU_USER"}" \n'
             for name, calls, children, own, whole, *groups in timers]
    return (f"{len(lines)} templated_functions_MULTI_{metric}\n"
            f"# Name Calls Subrs Excl Incl ProfileCalls # <metadata>{metadata}</metadata>\n"
            f"{''.join(lines)}0 aggregates\n")


def is_estimated(row):
    return "total" in row.get("estimated", "")


def tree(*arguments, **options):
    return [(row["function"], round(float(row["total"]) * 1e6), is_estimated(row))
            for row in rows("--view=tree", *arguments, **options)]


@pytest.mark.parametrize("name", ["metrics", "tauprofile.xml", "packed.ppk"])
def test_every_container_gives_the_same_run(name):
    path = TAU / name
    assert run("--csv", path).err == ""
    assert micro(figures("self", path)) == {"step": 18000, "MPI_Wait()": 9000, "main": 2700, ".TAU application": 300}
    assert figures("total", path, "--metric=PAPI_FP_OPS")["step"] == 168000
    assert figures("calls", path) == {"step": 8, "MPI_Wait()": 10, "main": 2, ".TAU application": 2}
    assert figures("child_calls", path)["main"] == 10
    assert micro(callees("main", "total", path)) == {"step": 24000, "MPI_Wait()": 3000}
    assert callees("main", "calls", path, "--thread=1.0.0") == {"step": 4, "MPI_Wait()": 1}
    assert {(row["thread"], row["name"], float(row["total"])) for row in rows("--view=threads", path)} == {
        ("0.0.0", "node0", 0.01), ("1.0.0", "node1", 0.02)}
    assert info(path)["command"] == "wave -n 4 <in"

    counters = {row["counter"]: row for row in rows("--view=counters", path)}
    assert [float(counters["Residual"][column]) for column in ("count", "min", "max", "mean", "total")] == [
        8, 2, 9, 6, 48]
    assert float(counters["Residual"]["stddev"]) == pytest.approx((330 / 8 - 36) ** 0.5)
    assert counters["Residual : main => step"]["count"] == "1"
    allocated = counters["Heap Allocate <file=wave.c, line=9>"]
    assert (allocated["total"], allocated["unit"]) == ("700", "bytes")


def test_files_and_folders_of_one_run_count_calls_once():
    for inputs in (sorted(TAU.glob("metrics/*/*")), sorted(TAU.glob("metrics/*"))):
        assert figures("calls", *inputs)["step"] == 8
        assert (total(*inputs), total("--metric=PAPI_FP_OPS", *inputs)) == (0.03, 210000)


def test_a_repeated_thread_is_another_run():
    assert info(TAU / "stacks", TAU / "arcs")["threads"] == "3"


def test_whole_paths_are_stacks():
    assert tree(TAU / "stacks", "--thread=0.0.0") == [
        (".TAU application", 10000, False), ("main", 9900, False), ("step", 8000, False), ("MPI_Wait()", 2000, False),
        ("MPI_Wait()", 1000, False)]


def test_an_idle_thread_changes_no_detail(tmp_path):
    shutil.copyfile(TAU / "stacks/profile.0.0.0", tmp_path / "profile.0.0.0")
    (tmp_path / "profile.0.0.1").write_text(profile((".TAU application", 1, 0, 5, 5)))
    assert tree(tmp_path)[0][1] == 10005 and info(tmp_path)["detail"] == info(TAU / "stacks")["detail"]
    flat = profile(("main", 1, 1, 1, 3), ("f", 1, 0, 2, 2))
    (tmp_path / "profile.0.0.0").write_text(flat)
    assert info(tmp_path)["detail"] == info("-", stdin=flat)["detail"] != info(TAU / "stacks")["detail"]


def test_short_paths_are_arcs():
    assert total(TAU / "arcs") == 0.01
    assert micro(figures("total", TAU / "arcs"))["fib"] == 3000
    assert micro(callees("fib", "total", TAU / "arcs")) == {"fib": 2500}
    assert callees("fib", "calls", TAU / "arcs") == {"fib": 8}


def test_threads_of_stacks_and_of_arcs_add_up(tmp_path):
    shutil.copy(TAU / "arcs/profile.0.0.0", tmp_path)
    shutil.copy(TAU / "stacks/profile.1.0.0", tmp_path)
    assert micro(callees("main", "total", tmp_path)) == {"step": 22000, "fib": 3000, "MPI_Wait()": 2000}
    assert callees("main", "calls", tmp_path) == {"step": 8, "fib": 1, "MPI_Wait()": 1}


def test_a_recursive_arc_of_cut_paths_is_a_marked_bound():
    # main > a > b > a > b, each with 10 of its own, at a depth of 3
    text = profile(("main", 1, 1, 10, 50), ("a", 2, 2, 20, 40), ("b", 2, 1, 20, 30), ("main => a", 1, 1, 10, 40, PATH),
                   ("main => a => b", 1, 1, 10, 30, PATH), ("a => b => a", 1, 1, 10, 20, PATH),
                   ("b => a => b", 1, 0, 10, 10, PATH))
    butterfly = rows("--view=butterfly", "--function=a", "-", stdin=text)
    arcs = {(row["role"], row["function"]): (float(row["total"]), is_estimated(row)) for row in butterfly}
    assert arcs["callee", "b"] == (30e-6, True)
    assert arcs["caller", "main"] == (40e-6, False)


def test_phases_are_arcs():
    text = profile(("run", 1, 1, 1, 10, "TAU_USER|TAU_PHASE"), ("f", 1, 1, 4, 9), ("g", 1, 0, 5, 5),
                   ("run => f", 1, 1, 4, 9, PATH), ("run => g", 1, 0, 5, 5, PATH))
    assert micro(callees("run", "total", "-", stdin=text)) == {"f": 9, "g": 5}
    assert total("-", stdin=text) == 10e-6


def test_samples_are_a_metric_of_their_own():
    path = TAU / "samples"
    assert total(path) == 0.01 and "--metric=samples" in run(path).err
    assert micro(figures("self", path, "--metric=samples")) == {
        "kernel(int)": 5000, "0x7f00ab": 2000, "[unknown]": 1000, "main": 1000, "step": 0, ".TAU application": 0}
    assert [row[:2] for row in tree(path, "--metric=samples")][:4] == [
        (".TAU application", 9000), ("main", 9000), ("step", 5000), ("kernel(int)", 5000)]
    by_line = rows(path, "--metric=samples", "--group-by=line")
    assert {row["line"]: float(row["self"]) for row in by_line if row["file"] and float(row["self"])} == {
        "7": 0.003, "8": 0.002, "35": 0.001}


@pytest.mark.parametrize("written, function, file, line", [
    ("f(int) C [{a.c} {8,1}-{30,1}]  ", "f(int) C", "a.c", "8"),
    ("f [{a.py}{12}]", "f", "a.py", "12"),
    ("f [{a.c} {3, 4}] loop", "f loop", "a.c", "3"),
    ("f [{a.c}] [{0x10}-{0x20}]", "f", "a.c", ""),
    ("for (body) [OpenMP location: file:/src/p.c <84, 88>]", "for (body)", "/src/p.c", "84"),
    ("addr=<0x4011B6> [{(unknown)} {0,0}]", "0x4011b6", "", ""),
    ("double &operator[](float [3])", "double &operator[](float [3])", "", ""),
    ('say  "hi" 1 2 3', 'say "hi" 1 2 3', "", ""),
    ("auto operator<=>(A)", "auto operator<=>(A)", "", ""),
])
def test_names_and_locations(written, function, file, line):
    [row] = rows("-", stdin=profile((written, 1, 0, 5, 5, "MPI | IO")))
    assert (row["function"], row["file"], row["line"], row["module"]) == (function, file, line, "MPI")


def test_types_and_loops():
    found = rows("-", stdin=profile(("[PTHREAD] work", 1, 0, 9, 9), ("Loop [{a.c} {1,3}]", 1, 0, 5, 5),
                                    ("Loop [{a.c} {1,30}]", 1, 0, 4, 4), ("never ran", 0, 0, 0, 0)))
    assert [(row["function"], row["type"]) for row in found] == [
        ("[PTHREAD] work", "PTHREAD"), ("Loop", ""), ("Loop", "")]


def test_arrows_in_names_and_paths_without_their_group():
    text = profile(("main => rgb => hsv", 1, 1, 2, 5, PATH), ("main => rgb => hsv => clamp", 1, 0, 3, 3),
                   ("main", 1, 1, 1, 6), ("rgb => hsv", 1, 1, 2, 5), ("clamp", 1, 0, 3, 3))
    assert [row[:2] for row in tree("-", stdin=text)] == [("main", 6), ("rgb => hsv", 5), ("clamp", 3)]


def test_a_throttled_timer_keeps_its_paths():
    text = profile(("main", 1, 9, 1, 6), ("at [THROTTLED]", 9, 0, 5, 5, "TAU_DISABLE"),
                   ("main => at double (int)", 9, 0, 5, 5, PATH))
    assert micro(callees("main", "total", "-", stdin=text)) == {"at": 5}
    assert "throttled 'at'" in run("-", stdin=text).err


@pytest.mark.parametrize("metric, name, unit, value", [
    ("cpu_time", "time", "seconds", 2), ("PAPI_L1_DCM", "PAPI_L1_DCM", "count", 2e6),
    ("TAU_MPI_MESSAGE_SIZE", "TAU_MPI_MESSAGE_SIZE", "bytes", 2e6)])
def test_metric_names_and_units(metric, name, unit, value):
    found = info("-", stdin=profile(("f", "1.0", 0, "2E+06", "2000000,0"), metric=metric))
    assert (found["metric"], found["unit"], float(found["total"])) == (name, unit, value)


def test_metadata_is_kept_for_each_thread(tmp_path):
    for rank, value in enumerate(["same", "same", "<![CDATA[a</attribute>]]>", "<x>b</x><y>&amp;</y>", "<broken"]):
        metadata = f"<attribute><name>remark</name><value>{value}</value></attribute>"
        (tmp_path / f"profile.{rank}.0.0").write_text(profile(("f", 1, 0, 1, 1), metadata=metadata))
    assert [info(tmp_path, f"--thread={rank}.0.0")["remark"] for rank in range(4)] == [
        "same", "same", "a</attribute>", "b &"]
    assert figures("calls", tmp_path) == {"f": 5}


def test_a_run_beside_another_profile_is_offered_by_its_files(tmp_path):
    shutil.copytree(TAU / "metrics", tmp_path / "run")
    run("--save=run/all.ncprof", "run", cwd=tmp_path)
    assert "  run/MULTI__*\n" in run("run", cwd=tmp_path, status=2).err
    assert rows(*tmp_path.glob("run/MULTI__*")) == rows(TAU / "metrics")


def test_a_folder_is_read_by_its_first_kind_of_file(tmp_path):
    names = ["dump.0.0.0", "profile.-1.0.0", "profile.10.0.0", "profile.2.0.0"]
    for cost, name in enumerate(names):
        (tmp_path / name).write_text(profile(("f", 1, 0, 10 ** cost, 10 ** cost)))
    (tmp_path / "profile.2.0.0.gz").write_bytes(gzip.compress((tmp_path / "profile.2.0.0").read_bytes()))
    (tmp_path / "profile.3.0.0.json").write_text("{}")
    assert micro(figures("total", "--view=threads", tmp_path, key="thread")) == {
        "'-1.0.0": 10, "10.0.0": 100, "2.0.0": 1000}


def test_ranks_with_other_rows_add_up_with_any_number_of_workers(tmp_path):
    for rank in range(60):
        timers = [(f"f{number}", 1, 0, rank + 1, rank + 1) for number in range(rank % 11 + 1)]
        (tmp_path / f"profile.{rank}.0.0").write_text(profile(*timers[::-1 if rank % 2 else 1]))
    assert micro(figures("self", tmp_path)) == {
        f"f{number}": sum(rank + 1 for rank in range(60) if number <= rank % 11) for number in range(11)}
    assert run("--csv", "--jobs=1", tmp_path).out == run("--csv", "--jobs=5", tmp_path).out


def test_a_summary_is_one_thread():
    text = (TAU / "tauprofile.xml").read_text().replace("<profile ", "<other ").replace("</profile>", "</other>")
    assert figures("total", "--view=threads", "-", stdin=text, key="thread") == {"total": 0.03}


def test_a_cut_file_keeps_its_whole_rows(tmp_path):
    text = (TAU / "stacks/profile.0.0.0").read_text()
    (tmp_path / "profile.0.0.0").write_text(text[:text.index('" 5 0 3000') + 9])
    (tmp_path / "profile.1.0.0").write_text("")
    assert micro(figures("self", tmp_path)) == {"step": 6000, "[no detail]": 3000, "main": 900, ".TAU application": 100}
    errors = run(tmp_path).err
    assert "profile.0.0.0:8: " in errors and "cut off" in errors and "empty" in errors
    assert info(tmp_path)["threads"] == "1"
    assert "cut off" in run("-", stdin=text[:150], status=1).err


@pytest.mark.parametrize("numbers, is_whole", [
    ("4 9 2 6 170", True), ("4 9 2 6 17", False), ("2 0.5 0.25 0.375 0.3125", True), ("2 0.5 0.25 0.375 0.31", False)])
def test_a_last_counter_without_a_newline_is_checked_by_its_other_figures(numbers, is_whole):
    text = profile(("f", 1, 0, 1, 1)) + f'1 userevents\n# eventname numevents max min mean sumsqr\n"Size" {numbers}'
    [row] = rows("--view=counters", "-", stdin=text)
    assert row["mean"] == numbers.split()[3]
    assert bool(row.get("stddev")) == (run("-", stdin=text).err == "") == is_whole


def test_calls_come_from_the_metric_whose_file_is_whole(tmp_path):
    shutil.copytree(TAU / "metrics", tmp_path / "run", copy_function=shutil.copyfile)
    cut = tmp_path / "run/MULTI__PAPI_FP_OPS/profile.0.0.0"
    cut.write_text("".join(cut.read_text().splitlines(keepends=True)[:4]))
    assert figures("calls", tmp_path / "run")["step"] == 8


def test_cut_xml_and_packed_files_keep_their_whole_threads():
    xml = (TAU / "tauprofile.xml").read_bytes()
    packed = gzip.decompress((TAU / "packed.ppk").read_bytes())
    for cut, seconds in (xml[:xml.rindex(b"</profile>")], 0.02), (packed[:-1], 0.01):
        assert total("-", stdin=cut) == seconds and "cut off" in run("-", stdin=cut).err
    assert "version 3" in run("-", stdin=packed[:13] + b"\3" + packed[14:], status=1).err


def test_joined_text_files_are_not_passed_off_as_one():
    assert "another TAU profile" in run("-", stdin=profile(("f", 1, 0, 1, 1)) * 2).err


def test_a_metric_that_lacks_a_thread_is_told():
    files = sorted(TAU.glob("metrics/*/*"))
    assert "PAPI_FP_OPS is missing for 1 of the 2 threads" in run(*files[1:]).err


def test_the_binary_names_addresses(tmp_path):
    need_library("libdw")
    (tmp_path / "tiny.c").write_text("\nint main(void) { return 0; }\n")
    program = compile_c(tmp_path / "tiny.c", tmp_path / "tiny", "-no-pie")
    [address] = [line.split()[0] for line in call(need("nm"), program).splitlines() if line.endswith(" T main")]
    [row] = rows(f"--binary={program}", "-", stdin=profile((f"addr=<0x{address}> [{{(unknown)}} {{0,0}}]", 1, 0, 5, 5)))
    assert (row["function"], row["line"]) == ("main", "2")


def test_a_merged_file_of_many_threads_counts_each_last_profile():
    timers, ranks = range(500), range(600)  # more figures than wait in memory at once
    events = "".join(f'<event id="{timer}"><name>f{timer}</name></event>' for timer in timers)
    table = "".join(f"{timer} 1 0 2 2\n" for timer in timers)
    text = f'<profile_xml><definitions thread="*"><metric id="0"><name>TIME</name></metric>{events}</definitions>'
    for rank in ranks:
        text += f'<thread id="{rank}" node="{rank}" context="0" thread="0"></thread>' + "".join(
            f'<profile thread="{rank}"><interval_data metrics="0">\n{lines}</interval_data></profile>'
            for lines in ("0 1 0 1 1\n", table))
    assert total("-", stdin=text + "</profile_xml>") == 2 * len(timers) * len(ranks) / 1e6
