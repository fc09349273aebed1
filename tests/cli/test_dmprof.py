"""dmprof's dumps, symbol files and policies, on typed samples."""
import gzip
import json
import shutil

import pytest

from harness import DATA, callees, figures, info, rows, run, total

SERIES = DATA / "dmprof" / "series"
POLICY = DATA / "dmprof" / "policy.json"
FIRST, SECOND = "app.04242.0001.heap", "app.04242.0002.heap"


@pytest.fixture
def series(tmp_path):
    """A copy that can be changed, even where the sources are read-only."""
    copy = shutil.copytree(SERIES, tmp_path / "run", copy_function=shutil.copyfile)
    for folder in copy, copy / "app.04242.symmap":
        folder.chmod(0o755)
    return copy


def costs(*arguments):
    return {name: value for name, value in figures("self", *arguments).items() if value}


def counters(*arguments):
    return figures("max", "--view=counters", *arguments, key="counter")


def test_every_resident_byte_counts_once():
    assert run(SERIES).err == ""
    assert costs(SERIES) == {
        "load": 90000, "Tree::grow": 6000, "cache::Table::fill": 7000, "0x70000010": 500, "map_data": 8000,
        "[profiler]": 10000, "[tcmalloc unused]": 96500, "[unhooked anonymous]": 4000, "[unhooked file-exec]": 30000}
    assert total(SERIES) == 252000
    assert costs(SERIES, "--snapshot=0")["[no bucket]"] == 24


def test_types_split_resident_bytes_and_repeat_the_rest():
    assert total(SERIES, "--metric=vss") == 691072
    assert costs(SERIES, "--metric=heap") == {
        "load": 100000, "Tree::grow": 9000, "cache::Table::fill": 7000, "0x70000010": 500}
    assert costs(SERIES, "--metric=blocks")["Tree::grow"] == 30
    assert costs(SERIES, "--metric=blocks")["load"] == 7
    assert costs(SERIES, "--metric=allocations")["load"] == 9


def test_malloc_and_mmap_keep_their_true_stacks():
    assert total(SERIES, "--metric=malloc") == 103500
    assert costs(SERIES, "--metric=mmap") == {
        "SbrkSysAllocator::Alloc": 200000, "ProfilerMalloc": 10000, "map_data": 8000}
    assert callees("main", "total", SERIES)["Tree::grow"] == 6000


def test_snapshots_have_times_and_statistics():
    timeline = rows("--view=timeline", SERIES)
    assert [(float(row["time"]), float(row["total"])) for row in timeline] == [(0, 102000), (2.5, 252000)]
    assert counters(SERIES)["profiled-malloc rss"] == 103500
    assert (info(SERIES)["command"], info(SERIES)["pid"]) == ("app --demo", "4242")


def test_symmap_gives_what_the_cache_lacks():
    row = next(row for row in rows(SERIES) if row["function"] == "cache::Table::fill")
    assert (row["module"], row["file"]) == ("/opt/demo/app", "table.cc")


def test_an_address_that_recurs_counts_once():
    row = next(row for row in rows("--view=addresses", SERIES) if row["address"] == "0x400220")
    assert (row["function"], row["file"], row["total"], row["total:vss"]) == ("Tree::grow", "tree.h", "6000", "9000")


def test_dumps_are_chosen_by_name():
    assert (info(SERIES / FIRST)["snapshots"], total(SERIES / FIRST)) == ("1", 102000)
    assert total(SERIES / SECOND, SERIES / FIRST, "--snapshot=last") == 252000
    assert "open the .heap" in run(SERIES / "app.04242.0001.buckets", status=1).err


def test_compressed_files_and_crlf(series):
    for path in [path for path in series.iterdir() if path.is_file()]:
        path.with_name(path.name + ".gz").write_bytes(gzip.compress(path.read_bytes().replace(b"\n", b"\r\n")))
        path.unlink()
    assert costs(series) == costs(SERIES)


def test_older_versions_and_large_numbers():
    assert costs(DATA / "dmprof" / "v3") == {
        "load": 16000, "[no stack]": 100, "[tcmalloc unused]": 33900, "[no detail]": 30000}
    assert costs(DATA / "dmprof" / "v5") == {
        "load": 60000000001, "[tcmalloc unused]": 9999999999, "[unhooked stack]": 8000}


def test_without_names_the_double_count_is_told(series):
    (series / "app.04242.cache.function").unlink()
    shutil.rmtree(series / "app.04242.symmap")
    assert "twice" in run(series).err
    assert (total(series), total(series, "--metric=malloc")) == (252000 + 103500, 103500)


def test_lost_bucket_files(series):
    (series / "app.04242.0002.buckets").unlink()
    assert ".buckets file is missing" in run(series).err
    assert costs(series)["[no bucket]"] == 7500
    piped = (SERIES / SECOND).read_bytes()
    assert "no .buckets file" in run("-", stdin=piped).err
    assert figures("self", "-", stdin=piped)["[no detail]"] == 218000


def test_a_lost_bucket_of_mmap_adds_nothing_to_the_whole(series):
    (series / "app.04242.0001.buckets").unlink()
    assert (total(series), total(series, "--metric=vss")) == (252000, 691072)
    assert total(series, "--metric=malloc") == 103500 + 218000
    assert "218000 bytes of them are mmap's" in run(series).err
    assert costs(series)["[no bucket]"] == 96000
    assert total(series, f"--policy={POLICY}") == 252000


def keep_lines(path, count):
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:count]))


def test_lost_names_count_nothing_twice(series):
    keep_lines(series / "app.04242.cache.function", 2)
    assert costs(series) == costs(SERIES)  # the symmap makes up for it
    keep_lines(series / "app.04242.symmap" / "app.nm", 4)
    assert "lack 7 of the addresses" in run(series).err
    assert (total(series), total(series, f"--policy={POLICY}"), total(series, "--metric=mmap")) == (
        252000, 252000, 218000)
    assert "Tree::grow" not in costs(series)  # the last symbol that is left has no known end


def test_the_cache_goes_before_the_symmap(series):
    cache = series / "app.04242.cache.function"
    cache.write_text(cache.read_text().replace("load", "fetch"))
    assert costs(series)["fetch"] == 90000


def test_whole_last_lines_need_no_newline(series):
    for path in [*series.glob("*.heap"), *series.glob("*.buckets")]:
        path.write_text(path.read_text().rstrip())
    assert (costs(series), run(series).err) == (costs(SERIES), "")


def test_a_dump_that_lost_whole_rows_or_its_first_line(series):
    keep_lines(series / SECOND, -1)
    assert "less than the dump states" in run(series).err
    (series / SECOND).write_text("heap profile: DUMP")
    assert f"{SECOND}: skipped" in run(series).err


def test_a_killed_process(series):
    whole = (series / SECOND).read_text()
    (series / "app.04242.0003.heap").write_text("")
    assert "empty" in run(series).err
    (series / SECOND).write_text(whole[:-2])
    assert "cut off" in run(series).err
    assert (costs(series)["[no detail]"], total(series)) == (500, 252000)
    (series / SECOND).write_text(whole[:whole.index("GLOBAL_STATS")])
    assert (info(series)["snapshots"], total(series)) == ("1", 102000)
    assert "GLOBAL_STATS" in run(series / SECOND, status=1).err


def test_damaged_rows_are_skipped(series):
    lines = (series / SECOND).read_text().splitlines(keepends=True)
    lines[-2] = " 7000 x\n"
    (series / SECOND).write_text("".join(lines))
    assert f"{SECOND}:{len(lines) - 1}: " in run(series).err
    assert costs(series)["[no detail]"] == 7000


def test_unknown_version_is_refused():
    assert "versions 3 to 6" in run("-", stdin="heap profile: DUMP_DEEP_7\n", status=1).err


def test_the_largest_process_is_loaded(series):
    for path in (DATA / "dmprof" / "v3").iterdir():
        shutil.copy(path, series)
    assert "old.00007" in run(series).err
    assert total(series) == 252000


def test_a_process_without_a_usable_dump_is_left_out(series):
    assert costs(*sorted(series.iterdir())) == costs(SERIES)  # the symmap folder is among them
    (series / "app.04243.0001.heap").write_text("heap profile: DUMP_DEEP_6\nMETA:\n")
    assert "app.04243" in run(series).err
    assert total(series) == 252000


def test_many_blocks_of_buckets_whatever_the_jobs(tmp_path):
    count = 30000
    (tmp_path / "p.00001.0001.buckets").write_text(
        "".join(f"{i} malloc 0x{0x7f0000000000 + i % 977:x} 0x{0x400000 + i % 13:08x} 0x10\n" for i in range(count)))
    for dump in range(1, 6):
        (tmp_path / f"p.00001.000{dump}.heap").write_text(
            "heap profile: DUMP_DEEP_5\nGLOBAL_STATS:\ntotal 0 0\nSTACKTRACES:\n"
            + "".join(f"{i * 9001:10} {i * dump:10} {1:6} {0:6} @ {i}\n" for i in range(count)))
    assert run("--csv", "--jobs=1", tmp_path).out == run("--csv", "--jobs=4", tmp_path).out
    assert costs(tmp_path)["0x7f0000000005"] == 5 * sum(range(5, count, 977))
    assert total(tmp_path, "--metric=heap") == 9001 * sum(range(count))


def test_policy_components_are_the_rows():
    found = figures("self", SERIES, f"--policy={POLICY}")
    assert {name: value for name, value in found.items() if value} == {
        "code": 30000, "unhooked-rest": 4000, "mmap-data": 8000, "tc-leaves": 1000, "tc-branches": 5000,
        "tc-loaded": 90000, "tc-undeclared": 500, "[unmatched]": 7000, "tc-unused": 96500}
    assert found["tc-never"] == found["mustbezero"] == found["no-bucket"] == 0
    assert costs(SERIES, f"--policy={POLICY}", "--snapshot=0")["no-bucket"] == 24


def test_policy_computes_counters():
    found = counters(SERIES, f"--policy={POLICY}", "--snapshot=1")
    wanted = {"second": 2.5, "mmap-profiler": 10000, "mmap-tcmalloc": 200000, "total-exclude-profiler": 242000,
              "total-vm": 691072, "tc-no-log": 7000, "tc-unused": 96500}
    assert {name: found[name] for name in wanted} == wanted
    assert total(SERIES, f"--policy={POLICY}") == 242000


def test_policy_keeps_stacks_and_does_not_guess_between_types():
    assert costs(SERIES, f"--policy={POLICY}", "--group-by=function")["Tree::grow"] == 6000
    assert costs(SERIES, f"--policy={POLICY}", "--metric=vss")["[several types]"] == 9000
    assert total(SERIES, f"--policy={POLICY}", "--metric=vss") == 691072 - 20000


def test_policy_on_a_dump_without_regions():
    assert costs(DATA / "dmprof" / "v5", f"--policy={POLICY}") == {
        "[unmatched]": 60000000001, "tc-unused": 9999999999, "unhooked-stack": 8000}


def policy_with(**rule):
    return json.dumps({"version": "POLICY_DEEP_3", "components": [],
                       "rules": [{"name": "all", "allocator": "malloc", **rule}]})


@pytest.mark.parametrize("pattern, wanted", [
    (".*grow.*", 6000), (".*grow", 0), (".*main", 103500), (".*?load main", 90000), (".*(load|fill) main", 97000),
    (".*nothing|grow main", 0), (r".*\(|grow main", 0), (".*[(]|grow main", 0), (".*nothing|load main", 90000),
    # Parts that are optional, or that span two frames, must not be demanded of one frame.
    (".*(nothing)?load main", 90000), (".*loadx* main", 90000), (".*loadx{0} main", 90000), (".*(load main)", 90000),
    (r".*load\ main", 90000), (".*(load.main)", 90000), (r".*load\smain", 90000), ("(?i).*LOAD main", 90000),
])
def test_patterns_match_the_whole_text(tmp_path, pattern, wanted):
    (tmp_path / "policy.json").write_text(policy_with(stacktrace=pattern))
    assert costs(SERIES, "--policy", tmp_path / "policy.json").get("all", 0) == wanted


@pytest.mark.parametrize("text, complaint", [
    ('{\n"version":\n', "not valid JSON"),
    ('{"version": "POLICY_DEEP_9"}', "POLICY_DEEP_3"),
    ('{"version": "POLICY_DEEP_3"}', '"rules"'),
    (policy_with(allocator="new"), "rule 1 needs"),
    (policy_with(stacktrace=3), "not a string"),
    (policy_with(stacktrace="a)(b"), "not a regular expression"),
    (policy_with(stacktrace=r"(?:.?.?.?.?)*(?:.?.?.?)*[#%]"), "passes the limit"),
])
def test_broken_policy(tmp_path, text, complaint):
    (tmp_path / "policy.json").write_text(text)
    error = run(SERIES, "--policy", tmp_path / "policy.json", status=1).err
    assert "policy.json" in error and complaint in error
