"""Names for raw addresses, and the evidence on which a binary is used."""
import os
import re
import shutil
import socket

import pytest
from harness import DATA, call, compile_c, need, need_library, rows, run

SOURCE = DATA / "programs" / "own_stack.c"
MARKS = {found[1]: str(number) for number, line in enumerate(SOURCE.read_text().splitlines(), 1)
         if (found := re.search(r"/\* in (\w+) \*/", line))}
STACK = ["main", "outer", "middle", "inner", "print_stack"]


@pytest.fixture(autouse=True)
def libdw():
    need_library("libdw")


def record(program):
    profile = program.parent / "profiles" / "stack.heap"
    profile.parent.mkdir(exist_ok=True)
    profile.write_text(call(program))
    return profile


@pytest.fixture
def program(tmp_path):
    return compile_c(SOURCE, tmp_path / "shop", "-O2", "-Wl,--build-id")


def stack(*arguments, **options):
    """The frames of the only stack, root first."""
    return [row["function"] for row in rows("--view=tree", *arguments, **options)]


def is_named(*arguments, **options):
    frames = stack(*arguments, **options)
    assert frames[-5:] == STACK or frames[-1].startswith("0x")
    return frames[-5:] == STACK


def age(path, seconds):
    os.utime(path, (path.stat().st_atime, path.stat().st_mtime - seconds))


def as_pprof(profile, build_id):
    """The program's part of a recorded stack, as profile.proto with a build id."""
    def varint(value):
        return bytes([value]) if value < 0x80 else bytes([value & 0x7f | 0x80]) + varint(value >> 7)

    def message(*fields):
        return b"".join(varint(number << 3) + varint(value) if isinstance(value, int) else
                        varint(number << 3 | 2) + varint(len(value)) + value for number, value in fields)

    text = profile.read_text()
    *numbers, path = re.search(r"(\w+)-(\w+) r-xp (\w+) \S+ \d+ +(.*)", text).groups()
    start, end, offset = (int(number, 16) for number in numbers)
    addresses = [int(word, 16) - 1 for word in re.findall(r"0x\w+", text)[:3]]
    return message((1, message((1, 1), (2, 2))), (2, message((1, b"\1\2\3"), (2, b"\1"))),
                   (3, message((1, 1), (2, start), (3, end), (4, offset), (5, 3), (6, 4))),
                   *((4, message((1, n), (2, 1), (3, address))) for n, address in enumerate(addresses, 1)),
                   *((6, word.encode()) for word in ("", "samples", "count", path, build_id)))


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", "-O2 -fPIE -pie"), ("gcc", "-O2 -fno-PIE -no-pie"), ("gcc", "-O0 -gdwarf-4 -gz"), ("gcc", "-O2 -flto"),
    ("clang", "-O2 -fPIE -pie"), ("clang", "-O2 -fno-PIE -no-pie -gdwarf-4"),
    *((compiler, f"-O2 -gsplit-dwarf -gdwarf-{version}") for compiler in ("gcc", "clang") for version in (4, 5)),
])
def test_functions_lines_and_inlined_calls(tmp_path, compiler, flags):
    call(need(compiler), "-g", *flags.split(), SOURCE, "-o", tmp_path / "shop", cwd=tmp_path)
    profile = record(tmp_path / "shop")
    assert run(profile).err == ""
    assert stack(profile)[-5:] == STACK
    places = {row["function"]: (row["file"], row["line"], row["module"]) for row in rows(profile, "--view=addresses")}
    for function in ("main", "print_stack"):
        assert places[function] == (str(SOURCE), MARKS[function], str(tmp_path / "shop"))
    lines = {row["line"] for row in rows(profile, "--group-by=line") if row["file"] == str(SOURCE)}
    assert lines >= set(MARKS.values())


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_cxx_names(tmp_path, compiler):
    call(need(compiler), "-g", "-O1", "-x", "c++", SOURCE, "-o", tmp_path / "shop")
    assert stack(record(tmp_path / "shop"))[-5:] == [
        "main", "shop::outer(int)", "shop::middle()", "shop::inner()", "shop::print_stack()"]


@pytest.mark.parametrize("flags", [[], ["-Csymbol-mangling-version=v0"]], ids=["default", "v0"])
def test_rust_names(tmp_path, flags):
    need_library("libiberty")
    call(need("rustc"), "-g", *flags, SOURCE.with_suffix(".rs"), "-o", tmp_path / "shop")
    assert stack(record(tmp_path / "shop"))[-3:] == [
        "own_stack::main", "own_stack::shop::inner", "own_stack::shop::print_stack"]


def test_without_debug_information_the_symbols_serve(program):
    call(need("strip"), "--strip-debug", program)
    assert [name.split(".")[0] for name in stack(record(program))[-3:]] == ["main", "outer", "print_stack"]


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_debug_link(tmp_path, build_id):
    program, debug = compile_c(SOURCE, tmp_path / "shop", f"-Wl,--build-id={build_id}"), tmp_path / "shop.debug"
    call(need("objcopy"), "--only-keep-debug", program, debug)
    call("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", program)
    profile = record(program)
    assert is_named(profile)

    compile_c(SOURCE, debug, "-O2", f"-Wl,--build-id={build_id}")
    assert not is_named(profile) and "is stripped" in run(profile).err
    os.truncate(debug, 200 << 30)
    assert not is_named(profile, timeout=20)
    debug.unlink()
    os.mkfifo(debug)
    assert not is_named(profile, timeout=20)


def build_id_of(program):
    return re.search(r"Build ID: (\w+)", call(need("readelf"), "-n", program, env={**os.environ, "LC_ALL": "C"}))[1]


def test_a_debug_file_by_build_id_and_no_server(program, tmp_path):
    build_id = build_id_of(program)
    debug = tmp_path / "store" / ".build-id" / build_id[:2] / f"{build_id[2:]}.debug"
    debug.parent.mkdir(parents=True)
    call(need("objcopy"), "--only-keep-debug", program, debug)
    call("objcopy", "--strip-all", program)
    profile = record(program)
    assert is_named(profile, f"--binary={tmp_path / 'store'}")

    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        assert not is_named(profile, env={"DEBUGINFOD_URLS": f"http://127.0.0.1:{server.getsockname()[1]}"})
        with pytest.raises(BlockingIOError):
            server.accept()


def test_debug_information_that_dwz_shares(program, tmp_path):
    twin, shared = shutil.copy(program, tmp_path / "twin"), tmp_path / "shared.debug"
    call(need("dwz"), "-m", shared, program, twin)
    profile = record(program)
    assert is_named(profile)
    shared.unlink()
    os.mkfifo(shared)
    assert stack(profile, timeout=20)[-1] == "print_stack"
    assert "shares with others was not found" in run(profile).err


def test_a_fifo_in_place_of_a_split_debug_file(tmp_path):
    call(need("gcc"), "-g", "-O2", "-gsplit-dwarf", SOURCE, "-o", "shop", cwd=tmp_path)
    profile = record(tmp_path / "shop")
    [split] = tmp_path.glob("*.dwo")
    split.unlink()
    os.mkfifo(split)
    assert [name.split(".")[0] for name in stack(profile)[-3:]] == ["main", "outer", "print_stack"]


@pytest.mark.parametrize("compiler, linker", [("gcc", "bfd"), ("clang", "gold")])
def test_code_that_the_linker_discarded_lends_no_names_or_lines(compiler, linker, tmp_path):
    (tmp_path / "shop.c").write_text(SOURCE.read_text() + """
        static inline __attribute__((always_inline)) void ghost(int n) { if (depth == n) puts("boo"); depth += n; }
        void unused(void) { %s }""" % "".join(f"ghost({number});" for number in range(300)))
    need(f"ld.{linker}")
    call(need(compiler), "-g", "-O2", "-ffunction-sections", "-Wl,--gc-sections", f"-fuse-ld={linker}", "shop.c",
         "-o", "shop", cwd=tmp_path)
    profile = record(tmp_path / "shop")
    assert stack(profile)[-5:] == STACK
    lines = {row["line"] for row in rows(profile, "--group-by=line") if row["file"].endswith("shop.c")}
    assert MARKS["outer"] in lines and all(int(line or 0) <= int(MARKS["main"]) for line in lines)


def test_a_build_id_decides(program):
    profile = record(program)
    right, wrong = as_pprof(profile, build_id_of(program)), as_pprof(profile, "ab" * 20)
    assert is_named("-", stdin=right) and run("-", stdin=right).err == ""
    for arguments in (["-"], ["-", f"--binary={program}"]):
        assert not is_named(*arguments, stdin=wrong)
        assert "build id differs" in run(*arguments, stdin=wrong).err


def test_a_program_that_has_moved(program, tmp_path):
    profile = record(program)
    (tmp_path / "moved").mkdir()
    moved = program.rename(tmp_path / "moved" / "shop")
    assert not is_named(profile)
    warning = run(profile).err
    assert warning.count("\n") == 1 and f"{program} is not on this machine" in warning and "--binary" in warning

    for option in (f"--binary={moved}", f"--binary={moved.parent}", f"--remap={tmp_path}={moved.parent}",
                   f"--binary={shutil.copy2(moved, tmp_path / 'renamed')}"):
        assert is_named(profile, option) and run(profile, option).err == ""
    shutil.copy2(moved, profile.parent)
    assert is_named(profile) and "no build id to prove" in run(profile).err


def test_a_rebuilt_program(program):
    profile = record(program)
    age(profile, 10000)
    assert not is_named(profile) and "newer than the profile" in run(profile).err
    assert is_named(profile, f"--binary={program}") and "if it was rebuilt" in run(profile, f"--binary={program}").err

    age(compile_c(SOURCE, program, "-O2", "-DPADDING"), 20000)
    assert not is_named(profile, f"--binary={program}")
    assert "its size differs" in run(profile, f"--binary={program}").err


def test_a_library_of_another_machine_lends_no_names(program):
    def names_in_libc(*options):
        return {row["function"] for row in rows(profile, *options)
                if "libc" in row["module"] and not row["function"].startswith("0x")}

    profile = record(program)
    assert "__libc_start_main" in names_in_libc()
    profile.write_text(re.sub(r"\d+( +/\S*libc)", r"7\1", profile.read_text()))
    assert is_named(profile) and not names_in_libc()
    assert "another machine" in run(profile).err
    assert "__libc_start_main" in names_in_libc("--binary=/")


def test_a_fifo_in_place_of_the_program(program):
    profile = record(program)
    program.unlink()
    os.mkfifo(program)
    assert "not an ELF binary" in run(profile, timeout=20).err
    assert "--binary is not used" in run(profile, f"--binary={program}", timeout=20).err
