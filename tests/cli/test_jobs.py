"""What is read in pieces is the same for any number of workers. It is also run under ThreadSanitizer."""
import gzip
import json
import random
import shutil
import sys

import pytest
from harness import DATA, ROOT, info, run, total

sys.path.insert(0, str(ROOT / "tests" / "bench"))
import inputs  # noqa: E402

JOBS = [1, 2, 5]
# Scales of the benchmark's profiles that make several pieces.
SCALES = {"gprof": 0.015, "callgrind": 0.02, "dmprof": 0.03, "tau": 0.03, "ranks": 0.001, "massif": 0.15,
          "folded": 0.02, "perf": 0.02}
# These are cut into blocks of megabytes, and are quicker to repeat than to make large.
REPEATS = {"folded": 7, "perf": 5}


@pytest.fixture(scope="module")
def profile_of(tmp_path_factory):
    cache = tmp_path_factory.mktemp("profiles")
    return lambda name: inputs.make(name, SCALES[name], cache)


def saved_for_any_jobs(folder, *arguments):
    """Gives the saved profile, which holds everything that was read, and the warnings."""
    saved = folder / "saved.ncprof"
    results = []
    for jobs in JOBS:
        warnings = run(f"--jobs={jobs}", f"--save={saved}", *arguments).err
        results.append((saved.read_bytes(), warnings))
    assert all(result == results[0] for result in results)
    return saved, results[0][1]


def assert_total(saved, profile, repeats=1):
    options, wanted = next((options, value) for options, fact, _, value, _ in profile.facts if fact == "total")
    assert total(saved, *options.split()) == pytest.approx(wanted * repeats)


@pytest.mark.parametrize("name", SCALES)
def test_the_profile_is_the_same(name, profile_of, tmp_path):
    profile = profile_of(name)
    path, repeats = profile.path, REPEATS.get(name, 1)
    if repeats > 1:
        path = tmp_path / name
        path.write_bytes(profile.path.read_bytes() * repeats)
    saved, _ = saved_for_any_jobs(tmp_path, path)
    assert_total(saved, profile, repeats)


def test_a_policy_sorts_the_same(profile_of, tmp_path):
    rules = [{"name": f"tc-{verb}", "allocator": "malloc", "stackfunction": f".*::{verb}.*"}
             for verb in ("update", "merge", "scan")]
    policy = tmp_path / "policy.json"
    policy.write_text(json.dumps({"version": "POLICY_DEEP_3", "components": [rule["name"] for rule in rules],
                                  "rules": rules}))
    saved, _ = saved_for_any_jobs(tmp_path, f"--policy={policy}", profile_of("dmprof").path)
    assert "tc-merge" in run("--csv", saved).out


def test_the_threads_of_xpedite_are_the_same(tmp_path):
    one = DATA / "xpedite" / "bench"
    many = shutil.copytree(one, tmp_path / "bench")
    [thread] = (path.parent for path in many.rglob("samples-0000.csv"))
    for number in range(100, 111):
        shutil.copytree(thread, thread.with_name(f"{number}-00007f0000000{number}"))
    saved, _ = saved_for_any_jobs(tmp_path, many)
    assert (info(saved)["threads"], total(saved)) == ("12", pytest.approx(12 * total(one)))


def test_a_compressed_file_is_the_same(profile_of, tmp_path):
    profile = profile_of("gprof")
    packed = tmp_path / "report.gz"
    packed.write_bytes(gzip.compress(profile.path.read_bytes(), 1))
    saved, _ = saved_for_any_jobs(tmp_path, packed)
    assert_total(saved, profile)


def test_damage_in_many_pieces_is_told_the_same(profile_of, tmp_path):
    lines = profile_of("callgrind").path.read_text().splitlines(keepends=True)
    damaged = sorted(random.Random(1).sample(range(100, len(lines) - 10), 8))
    for number in damaged:
        lines[number - 1] = "+1 what\n"
    path = tmp_path / "callgrind.out"
    path.write_text("".join(lines))
    _, warnings = saved_for_any_jobs(tmp_path, path)
    assert f"callgrind.out:{damaged[0]}:" in warnings
