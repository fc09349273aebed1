"""V8's CPU profiles."""
import itertools
import json
from collections import Counter

import pytest
from pytest import approx

from harness import DATA, call, figures, need, rows, run, total

NODE = DATA / "cpuprofile" / "node.cpuprofile"
OLD_TREE = DATA / "cpuprofile" / "old-tree.cpuprofile"
TRACE = DATA / "cpuprofile" / "trace.json"


def changed(path, **members):
    return json.dumps({key: value for key, value in {**json.loads(path.read_text()), **members}.items()
                       if value is not None})


@pytest.mark.parametrize("shape", ["{}", '{{"profile": {}}}'])
def test_a_sample_lasts_until_the_next(shape):
    text = shape.format(NODE.read_text())
    assert sorted((row["function"], row["line"], float(row["self"]), float(row["total"]))
                  for row in rows("-", stdin=text) if row["function"] != "[idle]") == [
        ("(anonymous)", "1", 0, 0.007), ("(anonymous)", "1", 0.004, 0.004), ("fib", "3", 0.003, 0.003)]
    assert figures("self", "--metric=samples", "-", stdin=text) == {"fib": 2, "(anonymous)": 2, "[idle]": 1}


def test_the_old_layout():
    assert figures("self", OLD_TREE) == {"work": 0.0003, "main": 0.0001}


def test_hit_counts_serve_when_there_are_no_samples():
    text = changed(OLD_TREE, samples=None, timestamps=None)
    assert figures("self", "-", stdin=text) == {"work": 1.5, "main": 0.5}
    assert "estimate" in run("--csv", "-", stdin=text).err


@pytest.mark.parametrize("text", [TRACE.read_text(), json.dumps(json.loads(TRACE.read_text())["traceEvents"])],
                         ids=["object", "array"])
def test_a_trace(text):
    assert figures("self", "-", stdin=text) == {"draw": 0.0003, "main": 0.0004, "[program]": 0.00005}
    assert {row["thread"]: row["name"] for row in rows("--view=threads", "-", stdin=text)} == {
        "1/5": "CrRendererMain", "2/5": ""}


def test_a_very_deep_tree():
    depth = 100_000
    text = '{"head":' + '{"functionName":"f","children":[' * depth + '{"functionName":"leaf","id":1}' + "]}" * depth
    assert figures("total", "-", stdin=text + ',"samples":[1,1],"timestamps":[0,5]}') == {"f": 5e-6, "leaf": 5e-6}


def test_cycles_and_unknown_ids():
    nodes = [{"id": 1, "callFrame": {"functionName": "a"}, "parent": 2},
             {"id": 2, "callFrame": {"functionName": "b"}, "parent": 1}]
    text = changed(NODE, nodes=nodes, samples=[1, 9, 1], timeDeltas=[0, 2, 3])
    assert figures("self", "-", stdin=text) == {"a": 2e-6, "b": 0, "[no stack]": 3e-6}
    said = run("--csv", "-", stdin=text).err
    assert "own caller" in said and "not defined" in said


def test_a_cut_file_keeps_the_samples_that_have_a_time():
    text = NODE.read_text()
    cut = text[:text.index("-500") + 3]
    assert (total("-", stdin=cut), total("--metric=samples", "-", stdin=cut)) == (0.003, 3)
    assert "cut off" in run("--csv", "-", stdin=cut).err


@pytest.mark.parametrize("text, cause", [
    (NODE.read_text()[:300], "cut off"),
    (NODE.read_text()[:NODE.read_text().index('"samples"')], "cut off"),
    ('{"head": {"callFrame": {"functionName": "(root)"}, "selfSize": 0, "children": []}}', ".heapprofile"),
    (TRACE.read_text()[:TRACE.read_text().index('"nodes"')], "cut off"),
    ('[{"name": "Paint", "ph": "X"}]', "no trace with a CPU profile"),
], ids=["in nodes", "before samples", "before nodes", "heap", "trace"])
def test_refusals(text, cause):
    assert cause in run("--csv", "-", stdin=text, status=1).err


def test_the_threads_of_one_node_process_are_one_profile(tmp_path):
    names = [f"CPU.20260105.{time}.7.{thread}.00{thread + 1}.cpuprofile"
             for time, thread in [(100000, 0), (100000, 1), (100003, 2)]]
    for name in names:
        (tmp_path / name).write_bytes(NODE.read_bytes())
    threads = figures("total", "--view=threads", tmp_path, key="thread")
    assert threads == dict.fromkeys(names, total(NODE))
    (tmp_path / names[2]).write_text(NODE.read_text()[:300])
    assert f"{names[2]}: skipped" in run(tmp_path).err and total(tmp_path) == approx(2 * total(NODE))
    (tmp_path / "CPU.20260105.100500.7.0.001.cpuprofile").write_bytes(NODE.read_bytes())
    assert "holds 2 profiles" in run(tmp_path, status=2).err


def test_a_real_profile_agrees_with_its_samples(tmp_path):
    call(need("node"), "--cpu-prof", "--cpu-prof-name=fib.cpuprofile", DATA / "programs" / "fib.js", cwd=tmp_path)
    path = tmp_path / "fib.cpuprofile"
    profile = json.loads(path.read_text())
    names = {node["id"]: node["callFrame"]["functionName"] for node in profile["nodes"]}
    times = list(itertools.accumulate(itertools.accumulate(profile["timeDeltas"]), max))
    samples = Counter(names[node] for node in profile["samples"])
    in_fib = sum(end - start for node, start, end in zip(profile["samples"], times, times[1:]) if names[node] == "fib")
    assert samples["fib"] > 5
    assert figures("self", "--metric=samples", path)["fib"] == samples["fib"]
    assert figures("self", path)["fib"] == figures("total", path)["fib"] == approx(in_fib / 1e6)
    assert total(path) == approx((times[-1] - times[0]) / 1e6)
