"""pprof's profile.proto."""
import gzip
import os
import re

import pytest
from pytest import approx

from harness import DATA, call, figures, info, need, rows, run, total

SAMPLE = DATA / "pprof" / "cpu.pb"


def varint(number):
    number &= 2**64 - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    return b"".join(varint(number << 3) + varint(value) if isinstance(value, int)
                    else varint(number << 3 | 2) + varint(len(value)) + value for number, value in fields)


def encode(types, samples, default="", packed=True):
    """A sample is (locations, values, labels). A location is an address, or names of functions, innermost first."""
    strings = {"": 0}
    locations, functions = {}, {}

    def text(value):
        return strings.setdefault(value, len(strings))

    def repeated(number, values):
        return [(number, b"".join(map(varint, values)))] if packed else [(number, value) for value in values]

    fields = [(1, message((1, text(name)), (2, text(unit)))) for name, unit in types]
    for stack, values, labels in samples:
        # Ids start as positions, and then are not.
        ids = [locations.setdefault(location, len(locations) + (1 if len(locations) < 2 else 2**63))
               for location in stack]
        labelled = [(3, message((1, text(key)), (3, value) if isinstance(value, int) else (2, text(value))))
                    for key, value in labels.items()]
        fields.append((2, message(*repeated(1, ids), *repeated(2, values), *labelled)))
    fields.append((3, message((1, 1), (2, 0x1000), (3, 0x9000), (5, text("/srv/shop")))))
    for location, number in locations.items():
        names = [] if isinstance(location, int) else location.split()
        lines = [(4, message((1, functions.setdefault(name, len(functions) + 1)), (2, 12))) for name in names]
        fields.append((4, message((1, number), (2, 1), (3, 0x1000 if names else location), *lines)))
    fields += [(5, message((1, number), (2, text(name)), (4, text("shop.go")), (5, 10)))
               for name, number in functions.items()]
    fields += [(14, text(default)), (13, text("a comment")), (99, b"unknown")]
    return message(*fields, *((6, value.encode()) for value in strings))


def cpu_profile(packed=True):
    return encode([("cpu", "nanoseconds"), ("samples", "count")], [
        (["mix blend", "main"], [30_000_000, 3], {"job": "a"}),
        (["mix blend", "main"], [10_000_000, 1], {"job": "b"}),
        (["fib", "fib", "main"], [20_000_000, 2], {}),
        ([0, 0x2abc], [5_000_000, 1], {}),
        ([], [1_000_000, 1], {})], packed=packed)


@pytest.mark.parametrize("data", [SAMPLE.read_bytes(), gzip.compress(cpu_profile()), cpu_profile(packed=False)],
                         ids=["sample", "gzip", "unpacked"])
def test_stacks_with_inlined_frames(data):
    assert figures("self", "-", stdin=data) == {
        "mix": 0.04, "blend": 0, "main": 0, "fib": 0.02, "[unknown]": 0.005, "0x2abc": 0, "[no stack]": 0.001}
    totals = figures("total", "-", stdin=data)
    assert (totals["blend"], totals["fib"], totals["main"]) == (0.04, 0.02, 0.06)
    assert total("--metric=samples", "-", stdin=data) == 8


def test_places_labels_and_comments():
    mix = next(row for row in rows(SAMPLE) if row["function"] == "mix")
    assert (mix["module"], mix["file"], mix["line"]) == ("/srv/shop", "shop.go", "10")
    by_job = figures("total", "--group-by=label:job", SAMPLE)
    assert (by_job["a"], by_job["b"]) == (0.03, 0.01)
    assert info(SAMPLE)["comment"] == "a comment"


@pytest.mark.parametrize("types, default, metric, value", [
    ([("a", "count"), ("b", "bytes")], "", "b", -2),
    ([("a", "count"), ("b", "bytes")], "a", "a", 1000),
    ([("wall", "milliseconds"), ("delay", "seconds")], "", "time", 1),
    ([("cpu", "count"), ("cpu", "microseconds")], "", "time", -2e-6),
    ([("a", "count"), ("a", "count")], "", "a_2", -2),
])
def test_the_default_metric(types, default, metric, value):
    found = info("-", stdin=encode(types, [(["f"], [1000, -2], {})], default))
    assert (found["metric"], float(found["total"])) == (metric, value)


def test_the_allocator_is_dropped_from_heap_profiles():
    samples = [(["sample_heap", "malloc", "load"], [64], {})]
    assert figures("self", "-", stdin=encode([("space", "bytes")], samples)) == {"load": 64}
    assert figures("self", "-", stdin=encode([("cpu", "seconds")], samples))["sample_heap"] == 64


def test_a_damaged_sample_is_skipped():
    data = encode([("a", "count")], [(["f"], [5], {}), (["g"], [1, 2], {})]) + message((2, message((1, 777), (2, 9))))
    assert figures("self", "-", stdin=data) == {"f": 5}
    assert "skipped sample 2" in run("--csv", "-", stdin=data).err


@pytest.mark.parametrize("data, cause", [
    (encode([("delay", "nanoseconds")], []), "empty"),
    (cpu_profile()[:100], "cut off"),
    (cpu_profile()[:-3], "cut off"),
    (cpu_profile()[:-len(message((6, b"a comment")))], "cut off"),
    (cpu_profile() * 2, "open them apart"),
], ids=["empty", "no names", "inside a name", "between names", "joined"])
def test_refusals(data, cause):
    assert cause in run("--csv", "-", stdin=data, status=1).err


@pytest.fixture(scope="module")
def go_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("go")
    home = {} if os.environ.get("HOME") else {"HOME": str(folder)}
    call(need("go"), "run", DATA / "programs" / "burn.go", cwd=folder, env={**os.environ, **home})
    return folder


@pytest.mark.parametrize("name, unit, divisor, hottest", [
    ("cpu.pb.gz", "ns", 1e9, "main.fib"), ("heap.pb.gz", "B", 1, "main.main")])
def test_real_profiles_agree_with_go_tool_pprof(go_folder, name, unit, divisor, hottest):
    table = call("go", "tool", "pprof", "-symbolize=none", "-nodefraction=0", "-nodecount=100000", f"-unit={unit}",
                 "-top", go_folder / name, env={"HOME": str(go_folder), **os.environ})
    wanted = re.findall(rf"(?m)^ *(\d+)(?:{unit})? +\S+% +\S+% +(\d+)(?:{unit})? +\S+% +(\S+)", table)
    assert hottest in [function for _, _, function in wanted]
    for index, column in enumerate(("self", "total")):
        found = {function: value for function, value in figures(column, go_folder / name).items() if value}
        assert found == approx({row[2]: int(row[index]) / divisor for row in wanted if int(row[index])})


def test_numeric_labels_keep_their_first_thousand_values():
    profile = encode([("space", "bytes")], [(["main"], [3], {"bytes": 16 << n % 2, "at": n + 1}) for n in range(1010)])
    assert figures("total", "--group-by=label:bytes", "-", stdin=profile) == {"16": 1515, "32": 1515}
    by_moment = figures("total", "--group-by=label:at", "-", stdin=profile)
    assert (len(by_moment), by_moment["[other numbers]"]) == (1001, 30)
