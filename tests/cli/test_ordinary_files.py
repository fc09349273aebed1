"""Files as people have them give the figures of the clean file, or a message that names the cause."""
import gzip
import os
import quopri
import random
import re
import shutil

import pytest

from harness import CORPUS, DATA, LONG, SAMPLES, VIEWS, call, figures, info, need, parse_csv, run, sample_name
from mishaps import CHANGES, attached, changed_copy, encoded, files_of, is_text

TEXT_SAMPLES = [sample for sample in SAMPLES if any(map(is_text, files_of(sample)))]
SHOP = (DATA / "folded" / "shop.folded").read_text()
NUMBERS = ("self", "total", "calls")


def some(items, count, seed):
    return list(items) if LONG else random.Random(str(seed)).sample(list(items), count)


def applies(change, sample):
    if change == "labelled-by-srun" and (sample.is_dir() or sample.parent.name == "folded"):
        return False  # where every line ends in a number, it may be the name of a root
    return sample.is_file() or not re.search("mail|issue", change)  # nobody pastes a folder


@pytest.mark.parametrize("sample", TEXT_SAMPLES, ids=sample_name)
def test_a_changed_text_gives_the_same_figures(sample, tmp_path):
    def opened(name, change):
        (tmp_path / name).mkdir()
        changed_copy(sample, change, tmp_path / name)
        return [run("--csv", "--view", view, sample.name, cwd=tmp_path / name, status=None) for view in views]

    views = ["flat", "tree", "timeline", "counters"] if LONG else ["flat"]
    clean = opened("clean", encoded)
    for name in some(CHANGES, 8, sample.name):
        for before, after in zip(clean, opened(name, CHANGES[name]) if applies(name, sample) else clean):
            if name == "no-last-newline" and "cut off" in after.err:
                continue  # in some formats it cannot be told from a cut
            assert (after.returncode, after.out) == (before.returncode, before.out), (name, after.err)
            if not re.search("mail|issue|no-last", name):
                assert after.err.count("\n") == before.err.count("\n"), (name, after.err)


@pytest.mark.parametrize("sample", TEXT_SAMPLES, ids=sample_name)
def test_latin_1_names_are_read_as_their_utf_8_twins(sample, tmp_path):
    words = [word for name in figures("self", sample) for word in re.findall("^[a-z_]{3,}$", name)]
    results = []
    for encoding in ("utf-8", "latin-1"):
        (tmp_path / encoding).mkdir()
        word = min(words, default="nothing")
        changed_copy(sample, lambda text: re.sub(rf"(?<![\w-]){word}\b", word + "é", text).encode(encoding, "replace"),
                     tmp_path / encoding)
        results.append(run("--csv", sample.name, cwd=tmp_path / encoding).out)
    assert results[0] == results[1]


def test_a_table_with_carriage_returns_alone_is_not_taken_for_a_line_of_perf():
    assert info("-", stdin=CHANGES["cr"]((DATA / "gprof" / "bsd.txt").read_text()))["format"] == "gprof"


def test_the_lines_that_are_read_from_a_message_are_named():
    done = run("--csv", "-", stdin=CHANGES["fenced-in-issue"](SHOP))
    assert "only lines 4 to 7 are read" in done.err


@pytest.mark.parametrize("text, expected", [
    ("$ 5\n$;a 2\n", 7), ("$ (jquery.js:3);a 5\nb;c 2\n", 7), ("ann@node7:/bin/x;$ 5\nb;c 2\n", 7),
    ("Tracing...\n\na;b 1\n\na;c 2\n a;d 4\n", 7), ("a;b 1\na;cut\n\na;c 2\na;d 4\n", 7)])
def test_stacks_are_not_taken_for_prompts_or_prose(text, expected):
    assert float(info("-", stdin=text)["total"]) == expected


def test_a_mail_gives_its_compressed_attachment_and_says_if_there_is_another(tmp_path):
    profile = DATA / "massif" / "heaptrack.ms"
    mail = attached(gzip.compress(profile.read_bytes()), "new.gz")
    assert run("--csv", "-", stdin=mail.as_bytes()).out == run("--csv", profile).out
    forwarded = attached(b"\x89PNG", "screen.png")
    forwarded.add_attachment(mail)
    forwarded.add_attachment(profile.read_bytes(), maintype="text", subtype="plain", filename="old")
    done = run("--csv", "-", stdin=forwarded.as_bytes())
    assert done.out == run("--csv", profile).out and "has 2 profiles, of which only new.gz is read" in done.err


def test_a_mail_that_repeats_its_text_in_html_counts_once():
    mail = attached(b"notes")
    mail.get_body(("plain",)).set_content(SHOP, cte="quoted-printable")
    mail.get_body(("html",)).set_content(f"<pre>\n{SHOP}</pre>", subtype="html")
    assert figures("self", "-", stdin=mail.as_bytes()) == figures("self", "-", stdin=SHOP)


def test_quoted_printable_text_needs_no_header():
    profile = "events: Ir\nfl=a.c\nfn=main\n1 5\nfn=work\n2 7\n"
    assert figures("self", "-", stdin=quopri.encodestring(profile.encode())) == {"main": 5, "work": 7}
    assert figures("self", "-", stdin="mode=3D;a 1\nmode=3D;b 2\nmode=3D 4\n")["mode=3D"] == 4


def test_a_wiki_s_unescaped_block_keeps_its_templates():
    assert figures("self", "-", stdin="<pre>\nmain;sort<int> 3\nmain;sort<char> 4\n</pre>\n")["sort<int>"] == 3


def test_a_page_that_is_cut_off_says_so():
    assert "cut off inside a <pre>" in run("--csv", "-", stdin="<html><pre>main;a&lt;b&gt; 3\nmain;c 4\n").err


def test_a_no_break_space_between_words_stays_in_its_name():
    assert set(figures("self", "-", stdin="a\u00a0b;voil\u00e0 2\n")) == {"a\u00a0b", "voil\u00e0"}
    assert figures("self", "-", stdin=b"\xa0\xa0main;a\xa02\n\xa0\xa0main;b\xa03\n") == {"main": 0, "a": 2, "b": 3}


@pytest.mark.parametrize("root", ["[0] main", "0: main", "12:00:01 main", "cpu% monitor", "C:\\www\\a.php;App->run"])
def test_a_first_frame_that_looks_like_a_label_or_a_prompt_stays(root):
    assert figures("total", "-", stdin=f"{root};a 7\n{root} 2\n")[root.split(";")[0]] == 9


def test_an_operator_at_the_end_of_a_line_is_no_soft_break():
    names = [f"{letter * 46}::operator=" for letter in "abc"]
    samples = "".join(f"app 1 1.000000: 1 cycles:\n\t{'1000':>16} {name}\n\t{'2000':>16} main\n\n" for name in names)
    assert figures("self", "-", stdin=samples) == {**dict.fromkeys(names, 1), "main": 0}


def test_stacks_that_end_in_the_zeros_of_a_crash_open_with_a_warning():
    done = run("--csv", "-", stdin=SHOP + "\0" * 4000)
    assert done.out == run("--csv", "-", stdin=SHOP).out and done.err


MASSIF_TREE = """desc: (none)
cmd: app
time_unit: i
snapshot=0
time=0
mem_heap_B=9
heap_tree=peak
n1: 9 (heap allocation functions) malloc/new/new[], --alloc-fns, etc.
 n1: 9 0x1: grow(int, char) (a.c:1)
  n0: 9 0x2: main (a.c:2)
"""


@pytest.mark.parametrize("text, cause", [
    (MASSIF_TREE.replace("  n0", " n0"), ":10: the tree has lost its indentation"),
    (MASSIF_TREE.replace("int, ", "int,\n"), ":10: skipped a stray line in a tree; if lines were wrapped"),
    ("events: Ir\nfn=grow(int,\nchar)\n1 5\n", ":3: skipped a stray line; if lines were wrapped"),
    ("ncalls tottime percall cumtime percall filename:lineno(function)\n1 0.5 0.5 0.5 0.5 a.py:1(f)\n"
     "1 0.2 0.2 0.2 0.2\na.py:7(g)\n", ":3: skipped a row with no whole name"),
    ('{"nodes":[{"id":1,"callFrame":{"functionName":"get\nsize"}}],"startTime":0,"endTime":9,"samples":[1],'
     '"timeDeltas":[1]}', ":1: a string runs over two lines")],
    ids=["squeezed", "massif", "callgrind", "pstats", "json"])
def test_wrapped_or_squeezed_lines_are_named_as_the_cause(text, cause):
    assert cause in run("--csv", "-", stdin=text).err


def test_colours_in_a_line_longer_than_any_buffer():
    line = ";".join(f"\x1b[1;3{number % 8}mf{number % 9}\x1b[0m" for number in range(60000))
    assert set(figures("total", "-", stdin=line + " 3\n")) == {f"f{number}" for number in range(9)}


ODD_NAMES = ["two  words", "-dash", "ünï 漢字", "a\nb", "it's \"*\" $(x) `y` %s%n", "=1+1", "x" * 250, "a.gz", "a.json",
             os.fsdecode(b"caf\xe9"), "a,b;c:d", " ", "\x1b[2J"]


@pytest.mark.parametrize("sample", SAMPLES, ids=sample_name)
def test_odd_names_and_stray_files_change_no_figure(sample, tmp_path):
    def numbers(*arguments):
        return [[row[column] for column in NUMBERS] for row in parse_csv(run("--csv", *arguments, cwd=tmp_path).out)]

    clean = numbers(sample)
    for name in some(ODD_NAMES, 1, sample.name):
        folder = tmp_path / name
        if sample.is_dir():
            shutil.copytree(sample, folder)
        else:
            folder.mkdir()
            shutil.copy(sample, folder / name)
            assert numbers("--", f"{name}/{name}") == clean
        add_strays(folder)
        assert numbers("--", name) == clean, name


def add_strays(folder):
    first = files_of(folder)[0]
    (folder / f"._{first.name[:99]}").write_bytes(b"\0\5\26\7Mac OS X" + bytes(200))
    (folder / f".{first.name[:99]}.swp").write_bytes(b"b0VIM 9.0" + bytes(999))
    strays = {".DS_Store": b"\0\0\0\1Bud1", "Thumbs.db": b"\xd0\xcf\x11\xe0" + bytes(99), "empty.log": b"",
              "README": b"Run on node 7.\nSee the wiki.\n", "run.sh": b"#!/bin/sh\nmpirun -n 4 ./app\nexit 0\n",
              "slurm-81.out": b"step 1\nstep 2\ndone.\n", "a.out": b"\x7fELF\2\1\1" + bytes(99),
              "settings.json": b'{"threads": 4}', "half.gz": b"\x1f\x8b\x08"}
    for name, content in strays.items():
        (folder / name).write_bytes(content)
    (folder / "logs").mkdir()
    (folder / "loop").symlink_to("loop")
    os.mkfifo(folder / "control")


@pytest.fixture(scope="module")
def locales(tmp_path_factory):
    """A folder for LOCPATH, with a locale of decimal commas and one in which I is not the capital of i."""
    if not os.path.exists("/usr/share/i18n/locales/tr_TR"):
        pytest.skip("the sources of locales are not installed")
    folder = tmp_path_factory.mktemp("locales")
    for name, charmap in [("tr_TR", "ISO-8859-9"), ("de_DE", "UTF-8")][:2 if LONG else 1]:
        call(need("localedef"), "-i", name, "-f", charmap, folder / f"{name}.{charmap}")
    return folder


def test_no_locale_changes_an_export(locales):
    for locale in [*os.listdir(locales), "C.UTF-8", "xx_XX.nonsense"]:
        for sample in some(SAMPLES, 6, locale):
            for view in some(VIEWS, 1, sample.name):
                arguments = ("--view", view, "--filter=i|^[^i]*$", "--json", sample)
                assert (run(*arguments, env={"LOCPATH": str(locales), "LC_ALL": locale}, status=None).stdout ==
                        run(*arguments, env={"LC_ALL": "C"}, status=None).stdout)


MISLEADING_NAMES = ["profile.0.0.0", "callgrind.out.7", "massif.out.7", "perf.data", "gmon.out", "a.0001.heap",
                    "a.cpuprofile", "a.speedscope.json", "a.pb.gz", "a.folded", "a.prof", "a.ppk", "a.ncprof", "a"]


@pytest.mark.skipif(not CORPUS.is_dir(), reason="there is no corpus of real files; NCPROF_CORPUS names one")
def test_no_real_file_is_taken_for_another_format(tmp_path):
    def formats(*arguments, **options):
        found = parse_csv(run("--csv", "--view=info", *arguments, status=None, **options).out)
        return [row["value"] for row in found if row["key"] == "format"][:1]

    files = {answers.parent / line.split("\t")[0] for answers in CORPUS.glob("*/expect.tsv")
             for line in answers.read_text().splitlines()[1:]}
    for file in some(sorted(filter(lambda path: path.is_file(), files)), 20, "corpus"):
        in_place = formats(file)
        assert not in_place or in_place[0] == file.relative_to(CORPUS).parts[0] or in_place == ["gmon"], file
        # These two need their neighbours, and say so.
        allowed = [in_place, []] if re.search("dmprof|xpedite|gmon", str(in_place)) else [in_place]
        assert formats("-", stdin=file.read_bytes(), cwd=tmp_path) in allowed, file
        for name in some(MISLEADING_NAMES, 1, file.name):
            shutil.copyfile(file, tmp_path / name)
            assert formats(tmp_path / name) in allowed, (file, name)
            (tmp_path / name).unlink()
