"""Collapsed stacks."""
import random

import pytest

from harness import DATA, figures, info, rows, run, total

SHOP = DATA / "folded" / "shop.folded"


def test_lines_of_one_function_are_one_row_and_recursion_counts_once():
    assert figures("self", SHOP) == {"fib": 45, "parse": 30, "write": 20, "load": 5, "main": 0}
    assert figures("total", SHOP) == {"main": 100, "fib": 45, "load": 35, "parse": 30, "write": 20}


def test_markers_become_threads():
    sample = (DATA / "folded" / "threads.folded").read_text() + "loose;end 1\n"
    threads = rows("--view=threads", "-", stdin=sample)
    assert {row["thread"]: float(row["total"]) for row in threads} == {"11": 4, "12": 6, "13": 2, "other": 1}
    assert figures("total", "-", stdin=sample)["run"] == 10


def test_two_numbers_on_every_line_are_before_and_after():
    compared = DATA / "folded" / "compared.folded"
    assert (total(compared), total("--metric=before", compared)) == (60, 41)
    assert figures("self", "-", stdin="a;worker 2 12\na;b 3\n")["worker 2"] == 12


@pytest.mark.parametrize("line, leaf, value", [
    ("a;f([T; 4]) 2", "f([T; 4])", 2), ("a;b; 3", "b", 3), ("a;-;b 1.5", "b", 1.5),
    ("a;f(int) (x y) 1", "f(int) (x y)", 1), (" 2", "[no stack]", 2),
    ("a;b 9007199254740991", "b", 2**53 - 1), ("a;b 0,5", "b", 0.5)])
def test_frames(line, leaf, value):
    assert figures("self", "-", stdin=f"x;y 1\n{line}\n")[leaf] == value


@pytest.mark.parametrize("before", ["", "1234567890123456 "])
def test_large_values_are_not_perfs_addresses(before):
    assert total("-", stdin=f"main;f {before}2234567890123456\n") == 2234567890123456


def test_a_figure_too_small_to_divide_by_is_zero():
    assert figures("self", "-", stdin="a;b 1e-320\na;c 1e-90\n") == {"a": 0, "b": 0, "c": 1e-90}


def test_a_frame_that_only_starts_like_the_line_before():
    assert figures("self", "-", stdin="a;f[x;y 1\na;f[x; y] 2\na;f 4\na;ff 8\n") == {
        "a": 0, "f[x": 0, "y": 1, "f[x; y]": 2, "f": 4, "ff": 8}


def test_a_large_file_gives_one_answer_with_any_number_of_jobs(tmp_path):
    rng = random.Random(1)
    lines = [";".join(f"{'frame' * 20}{rng.randrange(50)}" for _ in range(8)) + f" {rng.random():.6f}\n"
             for _ in range(16000)]
    lines[15000] = "no number\n"
    (tmp_path / "large").write_text("".join(lines))
    alone, together = (run("--csv", f"--jobs={jobs}", tmp_path / "large") for jobs in (1, 5))
    assert alone.out == together.out
    assert "large:15001: skipped a line" in together.err
    assert info(tmp_path / "large")["functions"] == "50"


@pytest.mark.parametrize("head", ["shop  4021", "shop  4021  950.12", "desc: I1 cache: 32768", "version: 1\npid: 7\n"])
def test_the_cut_head_of_another_format_is_no_stack(head):
    assert "known format" in run("--csv", "-", stdin=head, status=1).err


def test_the_addresses_of_google_pprof_are_no_part_of_a_name():
    assert figures("self", "-", stdin="main<00000000000026f0>;sum<int> 3\n") == {"main": 0, "sum<int>": 3}


def test_a_cut_in_the_number_of_a_process_is_no_count():
    stacks = 'process 22419:"python3 a.py";main (a.py:1) 3\nprocess 224'
    assert total("-", stdin=stacks) == 3 and "cut off" in run("-", stdin=stacks).err
    assert total("-", stdin="main;worker 12;run 5\nmain;worker 1") == 6


def test_a_comparison_that_is_cut_in_its_last_line_stays_one():
    assert figures("self", "--metric=after", "-", stdin="m;a 31 56\nm;b 10") == {"m": 0, "a": 56}
