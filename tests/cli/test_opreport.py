"""OProfile's tables."""
import re

import pytest
from harness import DATA, callees, figures, info, rows, run, total

SAMPLES = DATA / "opreport"
CRUSH = "Press::crush(std::vector<Apple, std::allocator<Apple> > const&)"


def text(name):
    return (SAMPLES / name).read_text()


def test_each_event_is_a_metric():
    assert info(SAMPLES / "events.txt")["metric"] == "cpu_clk_unhalted"
    assert figures("self", SAMPLES / "events.txt") == {
        CRUSH: 500, "memcpy": 300, "[no-vmlinux]": 100, "[anon]": 60, "[vdso]": 30, "[libz.so.1]": 10}
    assert total(SAMPLES / "events.txt", "--metric=llc_misses") == 80
    assert figures("self", SAMPLES / "events.txt", "--metric=llc_misses")["memcpy"] == 60


def test_a_function_has_its_place_and_one_row_for_all_applications():
    first, second = rows(SAMPLES / "events.txt", "--sort=self")[:2]
    assert (first["module"], first["file"], first["line"], first["calls"]) == ("cider", "press.cpp", "12", "")
    assert (second["function"], second["module"], second["self"]) == ("memcpy", "libc.so.6", "300")


def test_one_event_under_two_masks():
    report = text("events.txt").replace("llc_misses", "cpu_clk_unhalted")
    assert total("-", stdin=report) == 1000
    assert total("-", "--metric=cpu_clk_unhalted:0x41", stdin=report) == 80


def test_columns_without_a_preamble_stay_apart():
    report = "".join(text("events.txt").splitlines(True)[3:])
    assert "2 groups" in run("-", stdin=report).err
    assert total("-", "--metric=samples_2", stdin=report) == 80


def test_top_rows_among_prose():
    report = ("Here is the profile:\n\n samples % symbol name\n 131 41.3249 relax(int, int)\n47 14.8265 copy\n\n"
              "2 3 more things to try:\n------------------------\n")
    assert figures("self", "-", stdin=report) == {"relax(int, int)": 131, "copy": 47, "[no detail]": 139}
    assert run("-", stdin=report).err == ""


def test_a_last_line_without_a_newline_is_prose_or_a_cut_row():
    assert run("-", stdin=text("events.txt") + "\n2 more things to try").err == ""
    assert "middle of this line" in run("-", stdin=text("details.txt") + "ffffffff810 3 2.").err


def test_running_sums_are_not_samples():
    report = "samples  cum. samples  %  cum. %  symbol name\n1 1 25.0000 25.0000 a\n3 4 75.0000 100.000 b\n"
    assert figures("self", "-", stdin=report) == {"a": 1, "b": 3}


def test_details_break_a_row_down():
    assert figures("self", SAMPLES / "details.txt") == {"crush": 75, "strain": 25}
    found = rows(SAMPLES / "details.txt", "--view=addresses")
    assert {(row["address"], row["line"], row["self"]) for row in found if row["self"] != "0"} == {
        ("0x1210", "11", "25"), ("0x1224", "12", "50"), ("0x1308", "21", "25")}


@pytest.mark.parametrize("paste", [str, str.expandtabs, lambda report: re.sub(r"(?m)^[ \t]+", "", report),
                                   lambda report: report.replace(" ", "\xa0")])
def test_nested_images_replace_their_application(paste):
    report = paste(text("summary.txt"))
    assert figures("self", "-", stdin=report) == {"[cider]": 280, "[libc.so.6]": 120, "[no-vmlinux]": 200}
    assert figures("self", "-", "--thread=1", stdin=report) == {"[cider]": 40, "[libc.so.6]": 60, "[no-vmlinux]": 100}


@pytest.mark.parametrize("lines", [8, 9, 10, 11])
def test_an_application_that_lost_its_images_is_not_one_of_them(lines):
    report = "".join(text("summary.txt").splitlines(True)[:lines])
    assert figures("self", "-", stdin=report) == {"[no detail]": 600}
    assert "images of [cider]" in run("-", stdin=report).err


def test_top_rows_of_a_summary_that_does_not_nest():
    report = "  samples|      %|\n------------------\n       50 50.0000 cider\n       30 30.0000 libc.so.6\n"
    assert figures("self", "-", stdin=report) == {"[cider]": 50, "[libc.so.6]": 30, "[no detail]": 20}
    assert run("-", stdin=report).err == ""


def test_call_graph():
    graph = SAMPLES / "callgraph.txt"
    assert total(graph) == 100
    assert figures("self", graph) == {"crush": 60, "wash": 20, "rinse": 10, "main": 10}
    assert figures("total", graph) == {"crush": 60, "wash": 80, "rinse": 60, "main": 100}
    assert callees("main", "total", graph) == {"wash": 50, "crush": 40}
    assert callees("crush", "total", graph) == {"crush": 60}
    assert {row["function"] for row in rows(graph) if row.get("estimated")} == {"wash", "rinse"}


def test_one_pasted_block_keeps_its_callers():
    report = "".join(text("callgraph.txt").splitlines(True)[:11])
    assert total("-", stdin=report) == 100
    assert callees("main", "total", "-", stdin=report) == {"crush": 40}


def test_a_cut_call_graph_warns():
    report = "".join(text("callgraph.txt").splitlines(True)[:14])
    assert "ends inside a block" in run("-", stdin=report).err


def test_a_cut_in_a_nested_heading_gives_no_library_to_the_application():
    report = "CPU_CLK_UNHALT...|\n  samples|      %|\n------------------\n       90 100.000 cider\n\tCPU_C"
    assert figures("self", "-", stdin=report) == {"[no detail]": 90}


def test_a_second_table_is_not_added():
    report = text("details.txt") * 2
    assert "second table" in run("-", stdin=report).err
    assert total("-", stdin=report) == 100


@pytest.mark.parametrize("report, cause", [
    ("opreport error: No sample found\n", "no table"),
    ("samples  %        symbol name\n", "no row"),
    ("samples  %        diff %    symbol name\n5 100.000 +3.0 f\n", "differential"),
    (re.sub(r"(?m)^ +", "", text("callgraph.txt")), "lost the indents"),
])
def test_refusals(report, cause):
    assert cause in run("-", stdin=report, status=1).err
