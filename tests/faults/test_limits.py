"""Past a limit the refusal is quick and names it, in 1 GB of address space. What a file only claims costs nothing."""
import gzip
import io
import json
import lzma
import re
import resource
import string
import struct
import subprocess
import tarfile
import zlib
from pathlib import Path

import pytest

from harness import DATA, LONG, NCPROF, VIEWS, need, need_library, parse_csv

MIB = 1 << 20
DEEP = 1_000_001
long_only = pytest.mark.skipif(not LONG, reason="slow; `make check-long` runs it")
IS_SANITIZED = b"san_init" in Path(NCPROF).read_bytes()


def confined(*arguments, stdin=b"", status=0, megabytes=1024):
    """The cap on time counts the processor's seconds, so that a busy machine does not fail it."""
    def confine():
        if not IS_SANITIZED:  # their shadow memory alone is larger
            resource.setrlimit(resource.RLIMIT_AS, (megabytes * MIB,) * 2)
            resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    done = subprocess.run([NCPROF, "--csv", "--jobs=16", *map(str, arguments)], input=stdin, capture_output=True,
                          preexec_fn=confine, timeout=600)
    assert done.returncode in (status if isinstance(status, tuple) else [status]), done.stderr[-999:]
    assert b"out of memory" not in done.stderr and b"Sanitizer" not in done.stderr
    done.out, done.err = done.stdout.decode(), done.stderr.decode()
    return done


def sample(name):
    return (DATA / name).read_bytes()


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, content):
    return varint(number << 3 | 2) + varint(len(content)) + content


LONG_LINES = ["folded/shop.folded", "callgrind/callgrind.out", "massif/massif.out", "perf/call-graphs.txt",
              "gprof/orchard.txt", "heaptrack/version-3.txt", "memcheck/leaks.log", "opreport/events.txt",
              "perf-report/children.txt", "pstats/profile.txt", "tau/stacks/profile.0.0.0", "gperftools/tcmalloc.heap"]


@pytest.mark.parametrize("name", LONG_LINES if LONG else LONG_LINES[:1])
def test_an_endless_line(name):
    format = name.split("/")[0]
    with subprocess.Popen(["sh", "-c", 'cat "$0"; tr "\\0" x </dev/zero', DATA / name], stdout=subprocess.PIPE) as feed:
        done = subprocess.run(["sh", "-c", '[ "$1" ] || ulimit -v 1048576; exec "$0" --csv --jobs=16 --format="$2" -',
                               NCPROF, "sanitized" * IS_SANITIZED, format], stdin=feed.stdout, capture_output=True,
                              timeout=120)
    assert done.returncode == 1 and re.search(b"line .* limit of 64 MiB|record .* limit of 256 MiB", done.stderr)


def archive(files):
    """A name in place of the content makes a hard link."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname, content = tarfile.LNKTYPE, content, b""
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return out.getvalue()


def ranks(first, count):
    return archive({"profile.0.0.0": first, **{f"profile.{rank}.0.0": "profile.0.0.0" for rank in range(1, count)}})


def inlining(lines, callers):
    """A pprof file with one location of many inlined frames under many callers."""
    locations = field(4, b"\x08\x02" + field(4, b"\x08\x01") * lines) + b"".join(
        field(4, b"\x08" + varint(3 + index) + b"\x18" + varint(1 + index)) for index in range(callers))
    return PPROF + field(5, b"\x08\x01\x10\x01") + locations + b"".join(
        field(2, field(1, b"\2" + varint(3 + index)) + b"\x10\x01") for index in range(callers))


def steps_between_probes(count):
    probes = "".join(f"Id={index} | RecorderReturnSite={index + 1:#x} | Name=p{index}{'x' * 30000} | Attributes="
                     f"{['canBeginTxn', 'canEndTxn', 'None'][min(index, 2)]}\n" for index in range(count))
    order = [1, *(site for first in range(3, count) for second in range(3, count) for site in (first, second)), 2]
    samples = "Tsc,ReturnSite,Data\n" + "".join(f"{tick + 1:x},{site:#x},\n" for tick, site in enumerate(order))
    return archive({"appinfo.txt": f"pid: 41\ntscHz: 1000\n{probes}".encode(),
                    "41-10/samples-0000.csv": samples.encode()})


def dmprof_run(stacks, names, **more_files):
    dump = b"heap profile: DUMP_DEEP_6\nGLOBAL_STATS:\n total 8 8\nSTACKTRACES:\n 8 8 1 0 @ 0\n"
    buckets = "".join(f"{index} malloc {stack}\n" for index, stack in enumerate(stacks))
    files = {"0001.heap": dump, "0001.buckets": buckets.encode(), "cache.function": names, **more_files}
    return archive({f"a.00001.{name}": content for name, content in files.items()})


def symmap_run(binaries, addresses, listing):
    """The binaries, of 1 MiB each, share one listing."""
    entry = {"nm": {"file": "nm"}, "readelf-e": {"file": "sections"}}
    maps = "".join(f"{index * MIB:x}-{(index + 1) * MIB:x} r-xp 0 0:0 1 /{index}\n" for index in binaries)
    return dmprof_run(map(hex, addresses), b"", **{
        "symmap/maps": maps.encode(), "symmap/nm": listing,
        "symmap/files.json": json.dumps({f"/{index}": entry for index in binaries}).encode(),
        "symmap/sections": b"Section Headers:\n [ 1] .text PROGBITS 0000000000000000 000000 100000 00 AX 0 0 16\n"})


TAU_HEAD = b"1 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl\n"
SPEEDSCOPE = b'{"shared":{"frames":[{"name":"a"}]},"profiles":[{"type":"sampled","weights":[1],"samples":[[%s]]}]}'
PPROF = field(1, b"\x08\x01\x10\x02") + field(6, b"") + field(6, b"cpu") + field(6, b"count") + field(4, b"\x08\x01")
PAST_A_LIMIT = {
    "folded depth": ("1000000 frames", lambda: b"a;" * DEEP + b"a 1\n"),
    "perf depth": ("1000000 frames", lambda: b"a 1 1.000000: 1 cycles:\n" + b"\t1 f (/x)\n" * DEEP + b"\n"),
    "speedscope depth": ("limit", lambda: SPEEDSCOPE % (b"0," * DEEP + b"0")),
    "pprof depth": ("1000000 frames", lambda: PPROF + field(2, field(1, b"\1" * DEEP) + b"\x10\x01")),
    "tau depth": ("1000000 frames", lambda: TAU_HEAD + b'"' + b"a => " * DEEP +
                  b'a" 1 0 1 1 0 GROUP="TAU_CALLPATH"\n0 aggregates\n'),
    "gperftools depth": ("1000000 frames", lambda: b"heap profile: 1: 8 [1: 8] @ heapprofile\n1: 8 [1: 8] @" +
                         b" 0x10" * DEEP + b"\nMAPPED_LIBRARIES:\n"),
    "json nesting": ("limit", lambda: sample("cpuprofile/old-tree.cpuprofile").replace(
        b'"children":', b'"children":' + b'[{"children":' * (DEEP // 2), 1)),
    "marshal nesting": ("limit", lambda: sample("pstats/cprofile.prof")[:-1] + b"(\1\0\0\0" * DEEP),
    "callgrind metrics": ("is 64", lambda: b"events:" + b"".join(b" e%d" % i for i in range(2000)) + b"\nfn=a\n1 1\n"),
    "pprof metrics": ("1024", lambda: PPROF + field(1, b"\x08\x01\x10\x02") * 2000 + field(2, b"\x08\x01\x10\x01")),
    "inlined at one address": ("1024 inlined", lambda: inlining(2000, 1)),
    "inlined in all": ("64 inlined", lambda: inlining(1000, 100000)),
    "uses of a long name": ("4 GiB", lambda: b"events: Ir\nfl=" + b"x" * MIB + b"\n" + b"".join(
        b"fn=f%d\n1 1\n" % index for index in range(100000))),
    "steps between probes": ("of 64 MiB", lambda: steps_between_probes(60)),
    "depth of an archive": ("100 folders", lambda: archive({"a/" * 2000 + "stacks": b"a;b 1\n"})),
    "paths of an archive": ("500 times", lambda: gzip.compress(
        archive({f"{index}/" + f"{'a' * 40}/" * 90 + "x": b"" for index in range(2000)}))),
    "links in an archive": ("500 times", lambda: ranks(TAU_HEAD + b"#" * MIB, 3000)),
    "compressed files together": ("500 times", lambda: ranks(gzip.compress(TAU_HEAD + b"#" * 30 * MIB), 1000)),
    "compressed files in an archive": ("500 times", lambda: ranks(gzip.compress(TAU_HEAD + b"#" * 10 * MIB, 1), 1000)),
    "marshal objects": ("5,000,000", lambda: sample("pstats/cprofile.prof")[:-1] + b"(\0\0\0\4" + b"N" * 64 * MIB),
    "readings of a listing": ("32 times", lambda: symmap_run(range(1, 99), range(MIB, 99 * MIB, MIB), b"0 T f\n")),
    "uses of a long symbol": ("4 GiB", lambda: symmap_run([1], range(MIB + 9, MIB + 99999),
                                                          b"1 T " + b"f" * 2 * MIB + b"\nfffff T end\n")),
    "mail parts": ("of 1000", lambda: b"Content-Type: multipart/mixed; boundary=x\n\n" + b"--x\n\na;b 1\n" * DEEP),
    "page size": ("64 MiB", lambda: b"<pre>" + b"a;b 1\n" * 11 * MIB),
    "json value": ("64 MiB", lambda: SPEEDSCOPE.replace(b'"a"', b'"%s"' % (b"a" * 140 * MIB)) % b"0"),
    "xml text": ("64 MiB", lambda: sample("memcheck/leaks.xml").replace(b"<fn>", b"<fn>" + b"a" * 140 * MIB, 1)),
}
SLOW_TO_REACH = ["json value", "xml text", "page size", "uses of a long name", "uses of a long symbol",
                 "compressed files in an archive"]


@pytest.mark.parametrize("case", [pytest.param(case, marks=[long_only] * (case in SLOW_TO_REACH))
                                  for case in PAST_A_LIMIT])
def test_past_a_limit(case):
    limit, make = PAST_A_LIMIT[case]
    message = confined("-", stdin=make(), status=(0, 1)).err
    assert "limit" in message and limit in message


@pytest.mark.parametrize("view", VIEWS if LONG else ["tree"])
def test_the_deepest_stack_opens(view):
    assert confined(f"--view={view}", "--top=3", "-", stdin=b"a;b;" * (DEEP // 2 - 1) + b"a;b 1\n").out


@long_only
def test_expansion():
    member = zlib.compressobj(wbits=31)
    bomb = (member.compress(b"a;b 1\n# " + b"x" * MIB + b"\n") + member.flush()) * 300
    assert "limit of 500 times its size; --max-expansion" in confined("-", stdin=bomb, status=1).err
    assert parse_csv(confined("--max-expansion=2000", "-", stdin=bomb).out)[0]["self"] == "300"
    assert "--max-expansion" in confined("-", stdin=gzip.compress(bomb * 9), status=1).err


@long_only
@pytest.mark.parametrize("start", [PPROF, b"{", sample("saved/version-1-threads.ncprof"), sample("tau/packed.ppk"),
                                   sample("pstats/cprofile.prof"), sample("gperftools/cpu.prof")[:40]],
                         ids="pprof json saved ppk pstats gperftools".split())
def test_expansion_of_what_is_read_whole(start):
    bomb = (start if start.startswith(b"\x1f\x8b") else gzip.compress(start)) + gzip.compress(bytes(MIB)) * 3000
    done = confined("-", stdin=bomb, status=(0, 1))
    assert done.err or done.out == confined("-", stdin=start).out


HUGE = 2**31 - 2
CLAIMS = {
    "tau rows": lambda: b"%d" % HUGE + sample("tau/stacks/profile.0.0.0").lstrip(b"0123456789"),
    "callgrind id": lambda: b"events: Ir\nfl=(%d) a.c\nfn=(%d) f\n%d 1\n" % (HUGE, HUGE, HUGE),
    "massif children": lambda: sample("massif/massif.out").replace(b"\nn2:", b"\nn%d:" % HUGE),
    "massif snapshot": lambda: sample("massif/massif.out").replace(b"snapshot=1", b"snapshot=%d" % HUGE),
    "gprof index": lambda: sample("gprof/orchard.txt").replace(b"[2]", b"[%d]" % (HUGE // 4)),
    "heaptrack index": lambda: sample("heaptrack/version-3.txt") + b"t %x %x\na 1 %x\n+ %x\n" % ((HUGE,) * 4),
    "cpuprofile id": lambda: b'{"nodes":[{"id":%d,"callFrame":{"functionName":"f"},"hitCount":1}],"startTime":0,'
                             b'"endTime":9,"samples":[%d],"timeDeltas":[1]}' % (HUGE, HUGE),
    "speedscope frame": lambda: SPEEDSCOPE % (b"%d" % HUGE),
    "pprof id": lambda: PPROF + field(4, b"\x08" + varint(HUGE)) + field(2, b"\x08" + varint(HUGE) + b"\x10\x01"),
    "pprof length": lambda: PPROF + b"\x12" + varint(HUGE),
    "marshal length": lambda: sample("pstats/cprofile.prof")[:-1] + b"(" + struct.pack("<I", HUGE),
    "gperftools depth": lambda: struct.pack("<7Q", 0, 3, 0, 10000, 0, 1, HUGE),
    "tar size": lambda: tar_header(b"%011o" % (4 * HUGE)) + b"a;b 1\n",
}


def tar_header(size):
    header = bytearray((b"stacks".ljust(124, b"\0") + size).ljust(148, b"\0") + b" " * 8 + b"0")
    header = (header.ljust(257, b"\0") + b"ustar\x0000").ljust(512, b"\0")
    header[148:155] = b"%06o\0" % sum(header)
    return bytes(header)


@pytest.mark.parametrize("case", CLAIMS)
def test_a_claimed_count_costs_no_memory(case):
    done = confined("-", stdin=CLAIMS[case](), status=(0, 1), megabytes=256)
    assert "known format" not in done.err and (done.returncode == 0 or done.err)


def doubling(depth, name="f", prefix=""):
    """A function whose one parameter is p<p<...>, p<...>>, each level naming the one below it twice."""
    def earlier(index):
        digits = "".join((string.digits + string.ascii_uppercase)[digit] for digit in divmod(index, 36))
        return f"S{digits.lstrip('0')}_"

    levels = "".join(earlier(level) + "E" for level in range(1, depth))
    return f"_Z{len(name)}{name}IJEEv{prefix}1pI{'S0_I' * (depth - 1)}iiE{levels}"


SWAMPING = {
    "lifetimes": "_RC1aIC1bFGzzzzzzzzz_EuE",
    "conversion": "_ZN1acv" + "T_I" * 50 + "i" + "E" * 50 + "Ev",
    "templates": "_Z1fIiEv" + ("PFv" + "RT_" * 33 + "1aIiE" * 19 + "E") * 20,
    "output": doubling(60),
    "search of a pack": doubling(60, prefix="Dp"),
}


@pytest.mark.parametrize("case", SWAMPING)
def test_a_symbol_that_would_swamp_the_demangler_stays_as_it_is(case):
    need_library("libiberty")
    done = confined("-", stdin=f"{SWAMPING[case]} 2\n{doubling(12)} 1\n".encode())
    swamping, sound = (row["function"] for row in parse_csv(done.out))
    assert swamping == SWAMPING[case] and sound.count("p<int, int>") == 2**11 and not done.err


def test_many_swamping_symbols_take_no_longer_than_a_few():
    need_library("libiberty")
    lines = "".join(f"{doubling(60, f'f{number}', 'Dp')} 1\n" for number in range(20000))
    done = confined("-", stdin=lines.encode())
    assert len(parse_csv(done.out)) == 20000 and "too long to demangle" in done.err


def test_a_name_that_only_looks_like_many_lifetimes_is_demangled():
    need_library("libiberty")
    assert parse_csv(confined("-", stdin=b"_RNvC3CFG11push_assign 1\n").out)[0]["function"] == "CFG::push_assign"


def test_sixteen_workers_fit():
    lines = b"".join(b"main;%s;f%d 1\n" % (b"x" * 200, number) for number in range(30000))
    copies = 40 if LONG else 12
    assert parse_csv(confined("--filter=main", "-", stdin=lines * copies).out)[0]["total"] == str(30000 * copies)


@pytest.mark.parametrize("components, depth, limit", [(1, 20000, "128 KiB"), (100000, 1, "10000 components")])
def test_past_a_limit_of_policies(components, depth, limit, tmp_path):
    (tmp_path / "policy").write_text(json.dumps({
        "version": "POLICY_DEEP_3", "components": [f"c{index}" for index in range(components)],
        "rules": [{"name": "c0", "allocator": "malloc", "stackfunction": ".*"}]}))
    profile = dmprof_run(["0x10 " * depth], b"10 " + b"f" * 100000 + b"\n")
    assert "limit of " + limit in confined("--policy", tmp_path / "policy", "-", stdin=profile, status=1).err


def test_a_source_file_of_endless_lines(tmp_path):
    (tmp_path / "a.c").write_bytes(b"\n" * 16_000_000)
    profile = f"events: Ir\nfl={tmp_path}/a.c\nfn=main\n7 1\n".encode()
    assert "limit of 16 MiB or 1000000 lines" in confined("--view=source", "-", stdin=profile).err


def test_a_program_under_many_paths_and_build_ids_is_read_once():
    need_library("libdw")
    count, path = 20000, Path(NCPROF).resolve()
    strings = b"".join(field(6, f"{path.parent}/{'./' * (index % 500)}{path.name}".encode()) +
                       field(6, b"%040x" % index) for index in range(1, count))
    profile = PPROF + strings + b"".join(
        field(3, b"\x08%s\x10%s\x18%s\x28%s\x30%s" % tuple(map(varint, (
            index, index << 24, (index + 1) << 24, 2 * index + 1, 2 * index + 2)))) +
        field(4, b"\x08%s\x10%s\x18%s" % tuple(map(varint, (index + 1, index, (index << 24) + 9)))) +
        field(2, field(1, varint(index + 1)) + b"\x10\x01") for index in range(1, count))
    assert "its build id differs" in confined("--top=1", "-", stdin=profile).err


def test_a_pattern_that_nearly_runs_away_on_every_name_stops():
    stacks = b"".join(b"%s!%d 1\n" % (b"a" * 14, number) for number in range(100000))
    assert "takes too long" in confined("--filter=^(a+)+$", "-", stdin=stacks, status=2).err
    assert not confined("--filter=^(a+)+$", "-", stdin=stacks[:stacks.index(b"\n", 9999)]).err


@pytest.mark.parametrize("option", ["--filter", "--focus", "--ignore", "--hide", "--function"])
def test_a_runaway_pattern_stops(option):
    stacks = b"".join(b"main;%s!%d 1\n" % (b"a" * 60, number) for number in range(3000))
    view = "butterfly" if option == "--function" else "flat"
    done = confined("--view", view, option, "^(a+)+$", "-", stdin=stacks, status=2)
    assert "takes too long" in done.err and done.out == ""


@pytest.mark.parametrize("kind", ["xz", "zstd", "seekable zstd"])
def test_a_long_window_needs_the_option(kind):
    need_library(kind.split()[-1])
    if kind == "xz":
        data = lzma.compress(b"a;b 7\n", filters=[{"id": lzma.FILTER_LZMA2, "dict_size": 4096}])
        block = data[12:16] + bytes([35]) + data[17:20]  # now it claims 768 MiB
        data = data[:12] + block + struct.pack("<I", zlib.crc32(block)) + data[24:]
    else:
        data = subprocess.run([need("zstd"), "--long=30"], input=b"a;b 7\n", capture_output=True, check=True).stdout
        data += struct.pack("<III", 0x184d2a5e, 4, 0) * (kind != "zstd")
    assert "window above the limit of 256 MiB; --max-expansion" in confined("-", stdin=data, status=1).err
    done = confined("--max-expansion=1024", "-", stdin=data, megabytes=2048)
    assert (parse_csv(done.out)[0]["self"], done.err) == ("7", "")
