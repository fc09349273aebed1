"""--shard, and opening its parts."""
import os

import pytest

from harness import NCPROF, call, info, need, run, total

RANKS = 7


def write_run(folder, scale=1):
    for metric in ("TIME", "PAPI_TOT_INS"):
        (folder / f"MULTI__{metric}").mkdir(parents=True)
        for rank in range(RANKS):
            cost = (rank + 1) * 1000 * scale
            (folder / f"MULTI__{metric}" / f"profile.{rank}.0.0").write_text(
                f"3 templated_functions_MULTI_{metric}\n# Name Calls Subrs Excl Incl ProfileCalls\n"
                f'"main" 1 2 10 {cost + 10} 0 GROUP="A"\n"f{rank % 3}" 2 0 {cost} {cost} 0 GROUP="A"\n'
                f'"main => f{rank % 3}" 2 0 {cost} {cost} 0 GROUP="TAU_CALLPATH"\n0 aggregates\n1 userevents\n'
                f'# eventname numevents max min mean sumsqr\n"size" 2 {rank + 2} {rank} {rank + 1} 9\n')
    return folder


def save_parts(parts, count, *inputs, only=None):
    for index in range(count) if only is None else [only]:
        run(f"--shard={index}/{count}", f"--save={parts}", *inputs)
    return parts


def assert_same(parts, *inputs):
    for view in ("flat", "tree", "threads", "counters"):
        whole, joined = (run("--csv", f"--view={view}", *names) for names in (inputs, [parts]))
        assert (joined.out, joined.err) == (whole.out, whole.err)


@pytest.mark.parametrize("count", [1, 3, 10])
def test_the_parts_open_as_the_whole(count, tmp_path):
    ranks = write_run(tmp_path / "run")
    parts = save_parts(tmp_path / "parts", count, ranks)
    assert_same(parts, ranks)
    assert int(info(parts / f"part-0-of-{count}.ncprof")["threads"]) == -(-RANKS // count)


def test_separate_runs_are_divided_too(tmp_path):
    for name in "abcde":
        (tmp_path / name).write_text(f"main;{name} {ord(name)}\n")
    inputs = sorted(tmp_path.iterdir())
    assert_same(save_parts(tmp_path / "parts", 3, *inputs), *inputs)


@pytest.mark.parametrize("fate", ["missing", "cut", "foreign"])
def test_a_lost_part_is_named_and_its_shard_mends_it(fate, tmp_path):
    ranks = write_run(tmp_path / "run")
    parts = save_parts(tmp_path / "parts", 3, ranks)
    lost = parts / "part-1-of-3.ncprof"
    if fate == "missing":
        lost.unlink()
    elif fate == "cut":
        lost.write_bytes(lost.read_bytes()[:200])
    else:
        save_parts(parts, 3, write_run(tmp_path / "other", scale=2), only=1)
    message = run("--csv", parts).err
    assert "1 of 3 parts is missing" in message and "--shard=1/3" in message
    assert fate == "missing" or lost.name in message
    assert total(parts) < total(ranks)
    run("--csv", f"--baseline={ranks}", "--fail-above=1%", parts, status=1)
    assert_same(save_parts(parts, 3, ranks, only=1), ranks)


def test_slurm_gives_the_rank(tmp_path):
    ranks = write_run(tmp_path / "run")
    run("--shard", f"--save={tmp_path / 'parts'}", ranks, env={"SLURM_PROCID": "1", "SLURM_NTASKS": "2"})
    assert [path.name for path in (tmp_path / "parts").iterdir()] == ["part-1-of-2.ncprof"]
    for wrong in ("--shard=2/2", "--shard=x"):
        run(wrong, f"--save={tmp_path / 'parts'}", ranks, status=2)


def test_under_open_mpi(tmp_path):
    mpirun = need("mpirun")
    if "Open MPI" not in call(mpirun, "--version"):
        pytest.skip("this mpirun is not Open MPI's")
    ranks = write_run(tmp_path / "run")
    as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
    call(mpirun, *as_root, "--oversubscribe", "--bind-to", "none", "--mca", "plm_rsh_agent", "false",
         "--mca", "oob_tcp_if_include", "lo", "-n", 3, NCPROF, "--shard", f"--save={tmp_path / 'parts'}", ranks)
    assert_same(tmp_path / "parts", ranks)
