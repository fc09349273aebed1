"""The text that Go prints of its profiles with debug=1 and debug=2."""
from math import exp

import pytest
from pytest import approx

from harness import DATA, figures, rows, run, total

SAMPLES = DATA / "gperftools"


def test_the_heap_is_named_and_scaled():
    heap = SAMPLES / "go-heap.txt"
    large, small = 1 / (1 - exp(-2)), 1 / (1 - exp(-32 / 524288))
    assert figures("self", heap) == approx({"main.(*Shelf).fill": 1048576 * large, "main.main": 64 * small})
    assert total("--metric=allocations", heap) == approx(2 * large + 3 * small)
    hottest = rows("--group-by=line", heap)[0]
    assert (hottest["file"], hottest["line"], run("--csv", heap).err) == ("/src/shop/shelf.go", "16", "")


def test_waits_are_in_seconds():
    mutex = SAMPLES / "go-mutex.txt"
    assert figures("total", mutex) == {"sync.(*Mutex).Unlock": 0.25, "main.sell": 0.25}
    assert total("--metric=contentions", mutex) == 2
    assert "one wait in 5" in run("--csv", "-", stdin=mutex.read_text().replace("period=1", "period=5")).err


def test_goroutines_are_counted_with_their_labels():
    counted = SAMPLES / "go-goroutines.txt"
    assert figures("self", "--metric=goroutine", counted) == {"main.serve": 3, "main.main": 1}
    assert figures("self", "--group-by=label:user", counted) == {"b, c": 3, "[no label]": 1}


def test_stacks_of_goroutines_leave_out_their_creators():
    stacks = SAMPLES / "go-goroutine-stacks.txt"
    assert figures("total", stacks) == {"main.main": 1, "main.serve": 1, "main.(*Till).wait": 1}
    assert figures("self", "--group-by=label:state", stacks) == {"running": 1, "chan receive": 1}


def test_a_cut_stack_is_left_out():
    text = (SAMPLES / "go-goroutines.txt").read_text()[:-30]
    assert total("-", stdin=text) == 3 and "cut off" in run("--csv", "-", stdin=text).err


@pytest.mark.parametrize("name, end", [
    ("go-goroutines.txt", "main.go:12"), ("go-mutex.txt", "main.go:20"), ("go-heap.txt", "main.go:14"),
    ("go-goroutine-stacks.txt", "main.go:30 +0x71"), ("go-goroutine-stacks.txt", "in goroutine 1")])
def test_a_whole_last_frame_needs_no_newline(name, end):
    text = (SAMPLES / name).read_text()
    assert figures("total", "-", stdin=text[:text.index(end) + len(end)]) == figures("total", SAMPLES / name)


def test_the_heading_of_a_heap_shows_lost_stacks():
    text = (SAMPLES / "go-heap.txt").read_text()
    assert "less than its first line states" in run("--csv", "-", stdin=text[:text.index("2: 64")]).err
