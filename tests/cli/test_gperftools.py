"""Profiles of tcmalloc, jemalloc and the gperftools CPU profiler: typed ones, and real ones against their own tools."""
import math
import os
import struct
import subprocess

import pytest
from pytest import approx

from harness import DATA, call, callees, compile_c, figures, info, need, need_library, rows, run, total

SAMPLES = DATA / "gperftools"


def costs(*arguments, **options):
    return {name: value for name, value in figures("self", *arguments, **options).items() if value}


def unsampled(blocks, size, period=1000):
    return size / (1 - math.exp(-size / blocks / period))


def cpu_profile(*records, maps=""):
    words = [0, 3, 0, 10000, 0]
    for count, *stack in records:
        words += [count, len(stack), *stack]
    return struct.pack(f"<{len(words) + 3}Q", *words, 0, 1, 0) + maps.encode()


def test_heap_rows_add_up_without_the_allocator():
    sample = SAMPLES / "tcmalloc.heap"
    assert costs(sample) == {"0x400110": 3500, "[no stack]": 64}
    assert costs(sample, "--metric=blocks") == {"0x400110": 3, "[no stack]": 1}
    assert costs(sample, "--metric=allocated") == {"0x400110": 9500, "0x400210": 1000, "[no stack]": 64}
    assert total(sample, "--metric=allocations") == 17
    assert "google-pprof --raw" in run(sample).err


def test_the_last_mapping_needs_no_newline():
    assert costs("-", stdin=(SAMPLES / "tcmalloc.heap").read_text().rstrip()) == costs(SAMPLES / "tcmalloc.heap")


def test_sampled_rows_are_scaled():
    sample = SAMPLES / "sampled.heap"
    assert costs(sample) == approx({"0x400110": unsampled(2, 1000), "0x400210": unsampled(1, 4000)})
    assert {row["module"] for row in rows(sample)} == {"/opt/demo/app"}
    assert "blocks" in run(sample, "--metric=allocated", status=2).err


@pytest.mark.parametrize("word, wanted", [("heap/2000", unsampled(2, 1000)), ("heap/2", 1000), ("growth", 1000)])
def test_the_word_decides_the_scaling(word, wanted):
    text = f"heap profile: 2: 1000 [2: 1000] @ {word}\n2: 1000 [2: 1000] @ 0x10\n#\t0x10\tmain.f+0x1\n"
    assert total("-", stdin=text) == approx(wanted)


def test_jemalloc_threads_add_up_to_their_stack():
    sample = SAMPLES / "jemalloc.heap"
    whole, first, second = unsampled(3, 4500), unsampled(1, 500), unsampled(2, 4000)
    assert costs(sample) == approx({"0x400110": whole, "0x400210": first})
    threads = {row["thread"]: row for row in rows("--view=threads", sample)}
    assert threads["1"]["name"] == "order worker"
    assert float(threads["1"]["total"]) == approx(whole * second / (first + second))
    assert float(threads["0"]["total"]) == approx(whole * first / (first + second) + first)


def test_a_cut_among_threads_loses_that_stack():
    text = (SAMPLES / "jemalloc.heap").read_text()
    text = text[:text.index("\nMAPPED")] + "@ 0x400310\n  t*: 2: 9000 [0: 0]\n  t0: 1: 1000 [0: 0]\n  t1: 1: 80"
    assert "cut off" in run("-", stdin=text).err
    assert total("-", stdin=text) == approx(total(SAMPLES / "jemalloc.heap"))


@pytest.mark.parametrize("sample, end, wanted", [
    ("tcmalloc.heap", "     0:        0", 3500), ("jemalloc.heap", "  t1: 2: 4000 [0: 0]\n", 0),
    ("jemalloc.heap", "@ 0x7f0000000010 0x400210", unsampled(3, 4500))])
def test_a_cut_between_lines_is_told(sample, end, wanted):
    text = (SAMPLES / sample).read_text()
    text = text[:text.index(end)]
    assert "cut off" in run("-", stdin=text, status=0 if wanted else 1).err
    assert not wanted or total("-", stdin=text) == approx(wanted)


def test_rows_that_add_up_need_no_maps():
    text = (SAMPLES / "tcmalloc.heap").read_text()
    assert "cut off" not in run("-", stdin=text[:text.index("MAPPED")]).err


def test_symbols_name_callers_less_one_and_inlined_frames():
    sample = SAMPLES / "symbols-heap.raw"
    assert run(sample).err == ""
    assert set(costs(sample)) == {"Cursor::operator--(int)", "0x400210"}
    assert set(callees("main", "total", sample)) == {"load(int)", "0x400210"}
    assert set(callees("load(int)", "total", sample)) == {"Cursor::operator--(int)"}


@pytest.mark.parametrize("name, is_allocator", [
    ("calloc", True), ("tc_newarray", True), ("operator new[](unsigned long)", True), ("_rjem_mallocx", True),
    ("je_malloc_default", True), ("_rjem_je_malloc_default", True), ("tcmalloc::allocate_full_malloc_oom(int)", True),
    ("void* fallback_impl<false>(unsigned long)", True),
    ("xmalloc", False), ("malloc_trim", False), ("Pool::operator new(unsigned long)", False),
])
def test_a_statically_linked_allocator_goes_by_name(name, is_allocator):
    text = (f"--- symbol\n0x10 backtrace\n0x1f {name}\n0x2f main\n---\n--- heap\n"
            "heap profile: 1: 8 [1: 8] @ heapprofile\n1: 8 [1: 8] @ 0x10 0x20 0x30\n")
    assert costs("-", stdin=text) == {"main" if is_allocator else "backtrace": 8}


def test_cpu_profile_with_symbols_has_no_unit():
    sample = SAMPLES / "symbols-cpu.raw"
    assert run(sample).err == ""
    assert info(sample)["metric"] == "samples"
    assert (costs(sample), callees("main", "total", sample)) == ({"step": 7}, {"spin": 7})


@pytest.mark.parametrize("name", ["cpu.prof", "cpu-32-bit-big-endian.prof"])
def test_cpu_profile(name):
    assert costs(SAMPLES / name) == {"0x400110": 0.08, "0x400210": 0.02}
    assert figures("total", SAMPLES / name, "--metric=samples")["0x400010"] == 10


def test_cut_cpu_profile_keeps_whole_records():
    cut = cpu_profile((5, 0x10, 0x20), (2, 0x30, 0x20))[:-30]
    assert "cut off" in run("-", stdin=cut).err
    assert costs("-", "--metric=samples", stdin=cut) == {"0x10": 5}


@pytest.mark.parametrize("library, is_kept", [("libpthread-2.15.so", False), ("libwork.so", True)])
def test_only_the_signal_handler_is_dropped(library, is_kept):
    profile = cpu_profile((5, 0x10, 0x1010, 0x20), (2, 0x30, 0x1010, 0x20),
                          maps=f"1000-2000 r-xp 00000000 08:01 1 /opt/demo/{library}\n")
    assert ("0x1010" in figures("total", "-", stdin=profile)) == is_kept


def write_dump(path, size):
    row = f"1: {size} [1: {size}] @ 0x10\n" if size else ""
    path.write_text(f"heap profile: 0: 0 [0: 0] @ heapprofile\n{row}")


@pytest.mark.parametrize("names", [("p.9998.heap", "p.9999.heap", "p.10000.heap"),
                                   ("p.77.8.i0.heap", "p.77.9.m0.heap", "p.77.10.f.heap")])
def test_series_go_by_number(tmp_path, names):
    for name, size in zip(names, (100, 300, 0)):
        write_dump(tmp_path / name, size)
    timeline = rows("--view=timeline", *(tmp_path / name for name in reversed(names)))
    assert [row["total"] for row in timeline] == ["100", "300", "0"]
    write_dump(tmp_path / "p_78.0001.heap", 200)
    assert "p_78" in run(tmp_path).err
    assert total(tmp_path) == 300


def test_a_broken_dump_costs_only_itself(tmp_path):
    write_dump(tmp_path / "p.0001.heap", 100)
    (tmp_path / "p.0002.heap").write_text("heap profile: 12: 34")
    assert "p.0002.heap: skipped" in run(tmp_path).err
    assert total(tmp_path) == 100


@pytest.mark.parametrize("content, complaint", [
    (b"--- contention:\ncycles/second = 1\n", "contention"),
    (b"--- threadz 1 ---\n", "threadz"),
    (b"--- heapz 1 ---\n", "Java"),
    (struct.pack("<5Q", 0, 3, 1, 1, 0), "Java"),
    (cpu_profile(), "no samples"),
    (b"%warn\n%warn no data\nheap profile: 0: 0 [0: 0] @ heap_v2/0\n", "sampling was off"),
    (b"heap profile: 1: 1 [1: 1] @ other\n1: 1 [1: 1] @ 0x1\n", "'other'"),
    (b"--- symbol\n0x10 main\n", "cut off"),
])
def test_refusals(content, complaint):
    assert complaint in run("-", stdin=content, status=1).err


def build(folder, library):
    need_library("libdw")
    if not os.path.isabs(call(need("cc"), f"-print-file-name=lib{library}.so")):
        pytest.skip(f"lib{library} is not installed")
    return compile_c("heap_phases.c", folder / "phases", "-Wl,--no-as-needed", f"-l{library}")


def record(program, *arguments, **environment):
    call(program, *arguments, cwd=program.parent, env={**os.environ, **environment})


def report(oracle, program, profile, *flags):
    """{function: (self, total)} from the oracle's table."""
    lines = call(need(oracle), "--text", "--nodefraction=0", *flags, program, profile).splitlines()
    return {row[5]: (float(row[0]), float(row[3])) for row in map(str.split, lines) if len(row) > 5 and "%" in row[1]}


def assert_agrees(wanted, functions, *arguments, rounding=0):
    found = {row["function"]: (float(row["self"]), float(row["total"])) for row in rows(*arguments)}
    for function in functions:
        assert found[function] == approx(wanted[function], abs=rounding), function


def assert_heap_agrees(oracle, program, dump, rounding=0):
    assert_agrees(report(oracle, program, dump, "--show_bytes"), ["main", "keep_large", "keep_small"], dump,
                  rounding=rounding)
    assert_agrees(report(oracle, program, dump, "--show_bytes", "--alloc_space"), ["main", "churn", "spike"], dump,
                  "--metric=allocated", rounding=rounding)


def test_real_tcmalloc_heap(tmp_path):
    program = build(tmp_path, "tcmalloc")
    record(program, HEAPPROFILE="heap", HEAP_PROFILE_INUSE_INTERVAL=str(12 << 20))
    last = sorted(tmp_path.glob("heap.*.heap"))[-1]
    assert_heap_agrees("google-pprof", program, last)
    assert (costs(last)["keep_large"], costs(last)["keep_small"]) == (8 << 20, 40960)
    assert costs(tmp_path)["spike"] == 16 << 20


def test_real_cpu_profile(tmp_path):
    program = build(tmp_path, "profiler")
    record(program, "spin", CPUPROFILE="cpu.prof", CPUPROFILE_FREQUENCY="250")
    profile, raw = tmp_path / "cpu.prof", tmp_path / "cpu.raw"
    wanted = report("google-pprof", program, profile)
    raw.write_bytes(subprocess.run(["google-pprof", "--raw", program, profile], capture_output=True).stdout)
    for file in profile, raw:
        assert_agrees(wanted, ["spin", "long_phase", "short_phase"], file, "--metric=samples")
    assert figures("total", profile)["spin"] == approx(wanted["spin"][1] / 250)


def test_real_jemalloc(tmp_path):
    program = build(tmp_path, "jemalloc")
    record(program, MALLOC_CONF="prof:true,prof_final:true,prof_accum:true,lg_prof_sample:8")
    dumps = list(tmp_path.glob("jeprof.*.f.heap"))
    if not dumps:
        pytest.skip("jemalloc was built without profiling")
    assert_heap_agrees("jeprof", program, dumps[0], rounding=14)  # jeprof drops the fraction of each of 14 stacks
    assert costs(dumps[0])["keep_large"] == approx(8 << 20)
