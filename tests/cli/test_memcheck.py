"""The memcheck reader, on typed logs and against memcheck's own summary."""
import re

import pytest

from harness import DATA, call, compile_c, figures, info, need, rows, run, total

LOG, XML = DATA / "memcheck" / "leaks.log", DATA / "memcheck" / "leaks.xml"
SUMMARY_LINES = {"definite": "definitely lost", "indirect": "indirectly lost", "possible": "possibly lost",
                 "reachable": "still reachable"}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("memcheck")
    program = compile_c("leaks_and_errors.c", folder / "program")
    common = [need("valgrind"), "--leak-check=full", "--show-leak-kinds=all"]
    call(*common, "--time-stamp=yes", f"--log-file={folder}/log", program, "errors")
    call(*common, "--xml=yes", f"--xml-file={folder}/xml", program, "errors")
    return folder


def log(*messages, pid=7):
    return "".join(f"=={pid}== {message}\n" for message in messages)


def record(size, name, number="1 of 1", pid=7):
    return log(f"{size} bytes in 1 blocks are definitely lost in loss record {number}",
               "   at 0x1: malloc (vg_replace_malloc.c:3)", f"   by 0x2: {name} (a.c:1)", "", pid=pid)


@pytest.mark.parametrize("form", ["log", "xml"])
def test_records_add_up_to_memchecks_summary(recorded, form):
    text = (recorded / "log").read_text()
    stated = {metric: int(re.search(rf"{line}: ([\d,]+) bytes", text)[1].replace(",", ""))
              for metric, line in SUMMARY_LINES.items()}
    for metric, wanted in stated.items():
        own = figures("self", f"--metric={metric}", recorded / form)
        assert sum(own.values()) == wanted > 0 and "[no detail]" not in own
    assert total(recorded / form) == stated["definite"] + stated["indirect"] + stated["possible"]
    assert figures("total", recorded / form)["lose_blocks"] == 12000
    assert total("--metric=errors", recorded / form) == 7
    assert run("--csv", recorded / form).err == ""


def test_repeats_of_unknown_place_are_no_detail(recorded):
    assert figures("self", "--metric=errors", recorded / "log") == {"read_past": 2, "main": 0, "[no detail]": 5}


@pytest.mark.parametrize("path", [LOG, XML])
def test_samples(path):
    own = figures("self", path)
    assert (own["allocate"], own["main"]) == (12096, 700) and "calloc" not in own
    assert total("--metric=blocks", path) == 6
    assert figures("self", "--metric=errors", path) == {"read_past": 7, "main": 0}
    assert figures("self", "--metric=errors", "--group-by=label:error", path) == {"Invalid read of size 1": 7}
    assert (info(path)["command"], info(path)["valgrind"]) == ("./leaks errors", "3.19.0")


def test_xml_keeps_folder_and_line():
    [row] = [row for row in rows("--view=addresses", XML) if row["address"] == "0x109185"]
    assert (row["function"], row["file"], row["line"]) == ("allocate", "/home/demo/leaks_and_errors.c", "14")


def test_a_summary_alone_says_how_to_get_records():
    text = log("LEAK SUMMARY:", "   definitely lost: 1,200 bytes in 2 blocks.",
               "     possibly lost: 3 bytes in 1 blocks", "   still reachable: 50 bytes in 1 blocks",
               "      of which reachable via heuristic:", "        newarray           : 40 bytes in 1 blocks")
    assert figures("self", "-", stdin=text) == {"[no detail]": 1203}
    assert total("--metric=reachable", "-", stdin=text) == 50
    assert "--leak-check=full" in run("-", stdin=text).err


def test_processes_interleave_with_each_other_and_with_output():
    lines = zip(record(10, "parent", pid=7).splitlines(True), record(20, "child", pid=8).splitlines(True))
    text = "".join(f"progress == 50%{first}{second}" for first, second in lines)
    assert figures("self", "--thread=7", "-", stdin=text) == {"parent": 10}
    assert figures("self", "--thread=8", "-", stdin=text) == {"child": 20}


@pytest.mark.parametrize("between, number", [
    ("", "1 of 2"), ("", "2 of 3"), (log("HEAP SUMMARY:"), "2 of 2"),
    (log("LEAK SUMMARY:", " definitely lost: 10 bytes in 1 blocks", ""), "2 of 2"),
])
def test_only_the_last_check_counts(between, number):
    text = record(10, "early", "1 of 2") + between + record(4, "late", number)
    assert figures("self", "-", stdin=text) == {"late": 4}


def test_a_check_of_changes_is_skipped():
    text = record(10, "whole") + record("77 (+67)", "change") + log(
        "LEAK SUMMARY:", "   definitely lost: 77 (+67) bytes in 2 (+1) blocks")
    assert figures("self", "-", stdin=text) == {"whole": 10}


def test_a_damaged_record_is_told():
    text = record(10, "whole", "1 of 2") + record("1,2x0", "damaged", "2 of 2")
    assert figures("self", "-", stdin=text) == {"whole": 10}
    assert ":5: left out a damaged loss record" in run("-", stdin=text).err


def test_no_leaks_is_a_result():
    text = record(10, "freed_later") + log("HEAP SUMMARY:", "All heap blocks were freed -- no leaks are possible")
    assert total("-", stdin=text) == 0
    assert total("-", stdin="<valgrindoutput><protocoltool>memcheck</protocoltool><pid>3</pid></valgrindoutput>") == 0


def test_without_a_leak_check_errors_are_the_default():
    text = log("Invalid write of size 4", "   at 0x1: poke (a.c:1)", " Address 0x0 is in a block free'd",
               "   at 0x2: release (a.c:2)", "", "Process terminating with default action of signal 6 (SIGABRT)",
               "   at 0x3: abort (abort.c:1)", "", "ERROR SUMMARY: 40 errors from 1 contexts (suppressed: 0 from 0)")
    assert info("-", stdin=text)["metric"] == "errors"
    assert figures("self", "-", stdin=text) == {"poke": 40}


@pytest.mark.parametrize("path, mark", [(LOG, "by 0x1091F3"), (XML, "<fn>lose_blocks")])
def test_an_unfinished_record_is_dropped(path, mark):
    cut = path.read_text().partition(mark)[0]
    assert run("-", stdin=cut).err
    assert total("-", stdin=cut) == 796


@pytest.mark.parametrize("ending", ["", "\n"])
def test_a_pasted_record_is_whole_once_it_reaches_main(ending):
    text = record(10, "main").removesuffix("\n" + log("")) + ending
    assert figures("self", "-", stdin=text) == {"main": 10} and run("-", stdin=text).err == ""
    assert "cut off" in run("-", stdin=text.replace("main", "mainly"), status=1).err


def test_offsets_do_not_part_a_function():
    text = record(10, "f(int)+28", "1 of 3") + record(4, "f(int)+41", "2 of 3") + record(1, "A::operator+", "3 of 3")
    assert figures("self", "-", stdin=text) == {"f(int)": 14, "A::operator+": 1}


@pytest.mark.parametrize("text, cause", [
    (log("Memcheck, a memory error detector", "ERROR SUMMARY: 0 errors from 0 contexts"), "--leak-check=full"),
    (log("Helgrind, a thread error detector"), "Helgrind"),
    (log("Callgrind, a call-graph generating cache profiler"), "callgrind.out.PID"),
    (log("DHAT, a dynamic heap analysis tool"), "dhat.out.PID"),
    ("<valgrindoutput><protocoltool>drd</protocoltool></valgrindoutput>", "drd"),
])
def test_refusals(text, cause):
    assert cause in run("-", stdin=text, status=1).err


def test_kinds_that_were_not_asked_for_are_unknown_without_a_summary():
    assert "no metric" in run("--metric=reachable", "-", stdin=record(8, "f", "2 of 3"), status=2).err
    assert total("--metric=reachable", "-", stdin=record(8, "f", "1 of 1")) == 0
