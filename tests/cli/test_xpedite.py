"""Xpedite's samples. The three samples are one thread's run, at a million ticks a second."""
import shutil

import pytest
from harness import DATA, callees, figures, info, rows, run, total

XPEDITE = DATA / "xpedite"
[RAW] = XPEDITE.glob("raw/*.data")
SITES = {"b": 0x400009, "p": 0x401009, "e": 0x402009, "s": 0x403009, "r": 0x404009, "?": 0x999, "!": 0x888}


def ticks(found):
    return {name: round(seconds * 1e6) for name, seconds in found.items()}


def benchmark(folder, probes):
    """The sample benchmark with other samples: these probes, hit at 1, 2, 4, 8... ticks."""
    thread = folder / "benchmark/1700000000/7-00007f0000000010"
    thread.mkdir(parents=True)
    for name in ".benchmark", "appinfo.txt":
        shutil.copy(XPEDITE / "bench/benchmark" / name, folder / "benchmark")
    (thread / "samples-0000.csv").write_text(
        "Tsc,ReturnSite,Data\n" + "".join(f"{1 << at:x},{SITES[probe]:#x},\n" for at, probe in enumerate(probes)))
    return folder


@pytest.mark.parametrize("name, counter", [("bench", "Instructions"), ("bench/benchmark", "Instructions"),
                                           ("raw", "Pmc-1"), (RAW, "Pmc-1"), ("raw-0x200", "Pmc-1")])
def test_every_layout_gives_the_same_run(name, counter):
    path = XPEDITE / name
    assert run("--csv", path).err == ""
    assert ticks(callees("[txn OrderBegin]", "total", path)) == {
        "OrderBegin -> Priced": 9, "Priced -> OrderEnd": 32, "Priced -> Park": 3}
    assert figures("calls", path) == {"[txn OrderBegin]": 3, "[txn Wake]": 1, "OrderBegin -> Priced": 3,
                                      "Priced -> OrderEnd": 2, "Priced -> Park": 1, "Wake -> OrderEnd": 1}
    assert (total(path), total(path, f"--metric={counter}")) == (53e-6, 159)
    assert [row["thread"] for row in rows("--view=threads", path)] == ["41"]
    assert [(row["file"], row["line"]) for row in rows(path, "--filter=^Priced -> Park")] == [("orders.cc", "11")]
    [latency] = rows("--view=counters", "--filter=txn OrderBegin", path)
    assert [float(latency[column]) for column in ("count", "min", "p50", "max")] == [3, 4e-6, 10e-6, 30e-6]


@pytest.mark.parametrize("probes, transactions, cost", [
    ("bbee", 1, 8 - 1),  # one inside another
    ("bepe", 1, 8 - 1),  # a later end takes in what is pending
    ("bepbe", 2, (2 - 1) + (16 - 8)),  # a new begin drops it
    ("epbebp", 1, 8 - 4),  # strays before, and no end after
    ("bpre", 2, (2 - 1) + (8 - 4)),  # a resume closes what has not ended
    ("bsrs", 2, (2 - 1) + (8 - 4)),
])
def test_bounds_of_transactions(tmp_path, probes, transactions, cost):
    path = benchmark(tmp_path, probes)
    assert sum(figures("calls", path, "--filter=txn").values()) == transactions
    assert round(total(path) * 1e6) == cost


def test_an_unknown_probe_is_skipped_with_a_warning(tmp_path):
    path = benchmark(tmp_path, "b?e")
    assert ticks(figures("self", path))["OrderBegin -> OrderEnd"] == 3 and "0x999" in run(path).err


@pytest.mark.parametrize("probes, cost", [
    ("b??ebe", (8 - 1) + (32 - 16)),  # one probe cannot both end and start
    ("b?!ebe", 32 - 16),
    ("b?bebe", (8 - 4) + (32 - 16)),  # it may have been an end
    ("be?e", 2 - 1),  # it may have been a start
])
def test_an_unknown_probe_never_joins_two_transactions(tmp_path, probes, cost):
    path = benchmark(tmp_path, probes)
    assert round(total(path) * 1e6) == cost and "lists no probe at 0x999" in run(path).err


def test_a_last_sample_without_a_newline_counts_if_its_counter_is_whole(tmp_path):
    path = benchmark(tmp_path, "")
    [samples] = path.rglob("*.csv")
    text = "Tsc,ReturnSite,Data,Pmc-1\n1,0x400009,,5000\n8,0x402009,,5021"
    samples.write_text(text)
    assert total(path, "--metric=Instructions") == 21 and run(path).err == ""
    samples.write_text(text[:-1])
    assert "cut off" in run(path, status=1).err


def test_a_probe_that_may_have_lost_an_attribute_is_a_step_but_extends_nothing(tmp_path):
    path = benchmark(tmp_path, "brebsre")
    appinfo = path / "benchmark/appinfo.txt"
    appinfo.chmod(0o644)
    appinfo.write_text(appinfo.read_text().removesuffix(",canResumeTxn\n"))
    assert ticks(callees("[txn OrderBegin]", "total", path)) == {
        "OrderBegin -> Wake": 1, "Wake -> OrderEnd": 2, "OrderBegin -> Park": 8}
    assert "may lack an attribute" in run(path).err


def test_no_transaction_runs_across_a_lost_file(tmp_path):
    path = benchmark(tmp_path, "beb")
    [samples] = path.rglob("*.csv")
    samples.with_name("samples-0001.csv").write_text("")
    samples.with_name("samples-0002.csv").write_text("Tsc,ReturnSite,Data\nfff,0x402009,\n")
    assert total(path) == 1e-6


def test_what_a_benchmark_cannot_do_without(tmp_path):
    assert "no transaction" in run(benchmark(tmp_path / "none", "pp"), status=1).err
    path = benchmark(tmp_path / "some", "be")
    assert info(path)["legend"] == "before tuning"
    (path / "benchmark/.benchmark").unlink()
    assert total(path) == pytest.approx(1 / 1001000) and "tscHz" in run(path).err
    (path / "benchmark/appinfo.txt").rename(path / "benchmark/.benchmark")
    assert "appinfo.txt" in run(path, status=1).err


def test_a_folder_opens_its_latest_run(tmp_path):
    for name in "a-b-1600000000-5-7f", "a-b-1700000000-6-7f", "a-b-1700000000-7-8f":
        shutil.copy(RAW, tmp_path / f"xpedite-{name}.data")
    assert {row["thread"] for row in rows("--view=threads", tmp_path)} == {"6", "7"}
    assert "xpedite-a-b-1600000000" in run(tmp_path).err


def test_probes_without_names_are_numbered():
    [old] = XPEDITE.glob("raw-0x200/data/*")
    assert figures("calls", "-", stdin=old.read_bytes())["[txn probe 8]"] == 3


def test_damaged_raw_files():
    data = RAW.read_bytes()
    cut = data[:-2 * 32 - 5]  # inside the end of the resumed piece
    assert total("-", stdin=cut) == 44e-6 and "cut off" in run("-", stdin=cut).err
    assert "0x300" in run("-", stdin=data[:8] + b"\0\3" + data[10:], status=1).err
