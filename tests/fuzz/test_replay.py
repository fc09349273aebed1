"""The fuzz targets without libFuzzer: on every input that once found a fault, and on seeded mutants of the samples."""
import pytest

import seeds
from harness import LONG, figures, run, sample_name
from replay import replay

ROUNDS = 2000 if LONG else 200
MUTANTS = 2000 if LONG else 20


@pytest.mark.parametrize("finding", seeds.findings_of("*"), ids=sample_name)
def test_finding_stays_mended(finding):
    replay("run", finding.parent.name, ROUNDS, stdin=finding.read_bytes())


def test_mutants_of_the_seeds():
    targets = replay("targets")
    assert {"tau", "json", "policy"} <= set(targets)
    for target in targets:
        inputs = seeds.seeds_of(target)
        assert inputs or target == "gmon", f"tests/data has no sample for {target}"
        for seed in inputs:
            assert len(replay("mutate", target, MUTANTS, stdin=seed)) == MUTANTS


def test_saved_functions_that_became_alike_add_up_and_save_again(tmp_path):
    for name in "first", "second":
        run("--remap=/a=/c", "--remap=/b=/c", f"--save={name}.ncprof", "-", cwd=tmp_path,
            stdin="f (/a/x.py:1) 5\nf (/b/x.py:1) 7\n")
    run("--save=both.ncprof", "first.ncprof", "second.ncprof", cwd=tmp_path)
    assert figures("self", "both.ncprof", cwd=tmp_path) == {"f": 24}


def test_a_saved_file_is_not_taken_for_a_format_that_it_quotes(tmp_path):
    name = "a\nheap profile: DUMP_DEEP_6\nb"
    (tmp_path / name).write_text("main 3\n")
    run("--save=saved.ncprof", name, cwd=tmp_path)
    assert figures("self", "saved.ncprof", cwd=tmp_path) == {"main": 3}
