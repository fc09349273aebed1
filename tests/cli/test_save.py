"""ncprof's own file."""
import csv
import shlex
import shutil
import struct
import zlib

import pytest

from harness import DATA, LONG, ROOT, SAMPLES, VIEWS, info, rows, run, sample_name, total

SHOP = DATA / "folded" / "shop.folded"
CORPUS = ROOT.parent / "shared" / "corpus"
HEADER_SIZE = 68


def saved(tmp_path, *arguments, name="saved.ncprof", **options):
    run(f"--save={tmp_path / name}", *arguments, **options)
    return tmp_path / name


def assert_same_views(original, copy, views, cwd=None):
    for view in views:
        before, after = (run("--csv", f"--view={view}", *inputs, status=None, cwd=cwd) for inputs in (original, [copy]))
        assert (before.returncode, before.out, before.err) == (after.returncode, after.out, after.err), view


@pytest.mark.parametrize("sample", SAMPLES, ids=sample_name)
def test_every_view_equals_the_originals(sample, tmp_path):
    copy = saved(tmp_path, sample)
    turn = SAMPLES.index(sample)
    assert_same_views([sample], copy, VIEWS if LONG else ["info", "tree", VIEWS[turn % len(VIEWS)]])
    assert saved(tmp_path, copy, name="again").read_bytes() == copy.read_bytes()


@pytest.mark.skipif(not CORPUS.is_dir(), reason="there is no corpus beside the project")
@pytest.mark.parametrize("folder", sorted(path.parent for path in CORPUS.glob("*/expect.tsv")), ids=lambda at: at.name)
def test_the_corpus_survives_saving(folder, tmp_path):
    with open(folder / "expect.tsv", encoding="utf-8") as table:
        cases = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    inputs = sorted({case["input"] for case in cases} - {case["input"] for case in cases if case["fact"] == "refuse"})
    for words in inputs if LONG else inputs[:1]:
        assert_same_views(shlex.split(words), saved(tmp_path, *shlex.split(words), cwd=folder), VIEWS, cwd=folder)


def test_version_1_opens_whole():
    """These files never change: they stand for what users have stored."""
    for stored, source in [("threads.ncprof", "tau/stacks"), ("parts", "tau/stacks"),
                           ("snapshots.ncprof", "massif/massif.out")]:
        for view in ("flat", "tree", "threads", "counters", "timeline", "addresses"):
            old, new = (rows(f"--view={view}", DATA / name) for name in (f"saved/version-1-{stored}", source))
            assert old == new


def test_the_bytes_do_not_depend_on_the_jobs(tmp_path):
    (tmp_path / "large").write_text("".join(f"main;{'f' * 200}{i % 977};g{i % 13} {i}\n" for i in range(50000)))
    one, many = (saved(tmp_path, f"--jobs={jobs}", tmp_path / "large", name=str(jobs)) for jobs in (1, 4))
    assert one.read_bytes() == many.read_bytes()
    assert one.stat().st_size < (tmp_path / "large").stat().st_size / 20


def test_warnings_stay_and_so_does_being_partial(tmp_path):
    copy = saved(tmp_path, "-", stdin="a;b 1\nc;d 2\nbroken\n")
    assert "standard input:3: skipped a line" in run("--csv", copy).err
    run("--csv", f"--baseline={copy}", "--fail-above=1%", copy, status=1)


def test_several_inputs_merge_and_saved_files_are_runs_like_any(tmp_path):
    first = saved(tmp_path, SHOP, name="first")
    both = saved(tmp_path, first, shutil.copy(SHOP, tmp_path / "second"))
    assert {row["thread"]: row["total"] for row in rows("--view=threads", both)} == {"first": "100", "second": "100"}


def test_remap_rewrites_what_is_saved(tmp_path):
    copy = saved(tmp_path, "--remap=/home/secret=src", "-", stdin="f (/home/secret/a.py:3) 1\n")
    assert rows(copy)[0]["file"] == "src/a.py"
    assert b"secret" not in copy.read_bytes()


def test_it_opens_through_a_pipe_and_compressed(tmp_path):
    packer = zlib.compressobj(wbits=31)
    assert total("-", stdin=packer.compress(saved(tmp_path, SHOP).read_bytes()) + packer.flush()) == 100


def test_a_newer_version_is_refused_by_name(tmp_path):
    data = saved(tmp_path, SHOP).read_bytes()
    assert "version 2" in run("-", stdin=data[:8] + struct.pack("<I", 2) + data[12:], status=1).err


def test_any_damage_is_refused(tmp_path):
    data = saved(tmp_path, SHOP).read_bytes()
    for at in range(12, len(data), 1 if LONG else 37):
        assert "damaged" in run("-", stdin=data[:at] + bytes([data[at] ^ 4]) + data[at + 1:], status=1).err
        assert "cut off" in run("-", stdin=data[:at], status=1).err


def with_right_checksums(data):
    forged, start = bytearray(data), HEADER_SIZE
    for at in (28, 40, 52):
        [size] = struct.unpack_from("<Q", forged, at)
        struct.pack_into("<I", forged, at + 8, zlib.crc32(forged[start:start + size]))
        start += size
    struct.pack_into("<I", forged, HEADER_SIZE - 4, zlib.crc32(forged[:HEADER_SIZE - 4]))
    return bytes(forged)


def with_longer_text(path, text, more):
    data = bytearray(path.read_bytes().replace(text, text + b"x" * more))
    struct.pack_into("<Q", data, 28, struct.unpack_from("<Q", data, 28)[0] + more)
    return with_right_checksums(data)


def test_a_long_text_that_many_warnings_share_is_past_the_limit(tmp_path):
    files = [tmp_path / str(index) for index in range(3)]
    for file in files:
        file.write_text("a;b 1\na;c 2\ncut\n")
    forged = with_longer_text(saved(tmp_path, *files), b"does not end in a number", 30 << 20)
    assert "limit of 64 MiB" in run("-", stdin=forged, status=1).err


def test_a_long_name_that_many_functions_share_is_past_the_limit(tmp_path):
    namesakes = "".join(f"main;shared ({index}.c:1) 1\n" for index in range(5000))
    forged = with_longer_text(saved(tmp_path, "-", stdin=namesakes), b"shared", 1 << 20)
    assert "standard input: the uses of names" in run("-", stdin=forged, status=1).err


def test_a_figure_too_small_to_divide_by_is_zero(tmp_path):
    data = saved(tmp_path, "-", stdin="a;b 2.25\na;c 0.5\n").read_bytes()
    forged = with_right_checksums(data.replace(struct.pack("<d", 0.5), struct.pack("<d", 1e-320)))
    assert {row["function"]: row["self"] for row in rows("-", stdin=forged)} == {"a": "0", "b": "2.25", "c": "0"}


def test_a_warning_about_the_inputs_is_not_lost(tmp_path):
    copy = saved(tmp_path, SHOP)
    assert "named more than once" in run("--csv", copy, copy).err


def test_tables_with_a_right_checksum_are_still_checked(tmp_path):
    data = saved(tmp_path, SHOP).read_bytes()
    text_size, tables_size = (struct.unpack_from("<Q", data, at)[0] for at in (28, 40))
    start = HEADER_SIZE + text_size
    statuses = set()
    for at in range(start, start + tables_size, 1 if LONG else 7):
        forged = with_right_checksums(data[:at] + b"\x7f" + data[at + 1:])
        statuses.add(run("--csv", "--view=tree", "-", stdin=forged, status=None).returncode)
    assert 1 in statuses and statuses <= {0, 1}
    assert info("-", stdin=data)["format"] == "folded"
