"""Each allocation fails in turn. The result is a message and exit 1, or else the right output; and nothing leaks."""
import gzip
import lzma
import os
import random
import shutil
import subprocess
import tarfile

import pytest

from harness import DATA, LONG, NCPROF, SAMPLES, VIEWS, call, compile_c, need_library, sample_name

FAILING = NCPROF + "-failing"
FOREVER = 1 << 40
pytestmark = pytest.mark.skipif(not os.path.exists(FAILING), reason="ncprof-failing is not built; `make check` does it")


class Trial:
    """A command line, run in a folder of its own. What it writes there is part of its output."""

    def __init__(self, folder, *arguments):
        self.folder, self.report = folder / "work", folder / "report"
        self.folder.mkdir()
        self.command = [FAILING, *map(str, arguments)]

    def run(self, first=0, last=0):
        settings = {"FAIL_FIRST": str(first), "FAIL_LAST": str(last), "FAIL_REPORT": str(self.report)}
        done = subprocess.run(self.command, cwd=self.folder, env={**os.environ, **settings}, stdin=subprocess.DEVNULL,
                              capture_output=True, timeout=120)
        done.files = {}
        for file in self.folder.iterdir():
            done.files[file.name] = file.read_bytes()
            file.unlink()
        done.requests, done.leaked = map(int, self.report.read_text().split()) if done.returncode >= 0 else (0, 0)
        return done

    def fault(self, good, first, last):
        done = self.run(first, last)
        if done.returncode < 0 or b"Sanitizer" in done.stderr or b"runtime error" in done.stderr:
            return "crash"
        if done.leaked:
            return "leak"
        if done.returncode == 1 and b"out of memory" in done.stderr:
            return "litter" if done.files and done.files != good.files else None
        if (done.returncode, done.stdout, done.files) != (good.returncode, good.stdout, good.files):
            return f"other output, exit {done.returncode}: {done.stderr[-200:]}"
        if done.stderr != good.stderr and b"out of memory" not in done.stderr:
            return f"other message: {done.stderr[-200:]}"
        return None

    def fail_each(self, status=0, after=0):
        """Fails one request, which shows a swallowed failure; and all from there on, which tries the way out."""
        good = self.run()
        assert (good.returncode, good.leaked) == (status, 0), good.stderr
        cases = [(first, last) for first in range(after + 1, good.requests + 1) for last in (first, FOREVER)]
        if not LONG:
            cases = random.Random(good.requests).sample(cases, 6)
        faults = {case: fault for case in cases if (fault := self.fault(good, *case))}
        assert not faults, "\n".join([" ".join(self.command), *(f"{case} {fault}" for case, fault in faults.items())])


@pytest.mark.parametrize("sample", SAMPLES, ids=sample_name)
def test_readers(sample, tmp_path):
    Trial(tmp_path, "--save=saved", sample).fail_each()


STACKS, ARCS, THREADS = DATA / "folded/shop.folded", DATA / "callgrind/instructions.out", DATA / "tau/metrics"
HEAP, PERF, DUMPS = DATA / "massif/massif.out", DATA / "perf/call-graphs.txt", DATA / "dmprof/series"
SUBJECT_OF_VIEW = {"threads": THREADS, "counters": THREADS, "timeline": HEAP, "info": THREADS, "flame": STACKS}
COMMANDS = [
    *(("--csv", f"--view={view}", SUBJECT_OF_VIEW.get(view, ARCS)) for view in VIEWS),
    *(("--text", f"--view={view}", PERF) for view in VIEWS if view != "counters"),
    *((f"--convert={format}", "--output=converted", profile) for profile in (PERF, ARCS)
      for format in "folded pprof callgrind speedscope svg".split()),
    *(("--tsv", f"--view={view}", "--focus=a", "--ignore=zz", "--hide=i", "--filter=.", "--fold-recursion", profile)
      for view in ("flat", "tree") for profile in (STACKS, ARCS)),
    *(("--json", f"--group-by={group}", PERF) for group in ("line", "module")),
    *(("--text", f"--view={view}", "--baseline", DATA / "folded/threads.folded", STACKS)
      for view in ("flat", "butterfly", "tree")),
    ("--json", "--output=view", "--per-thread", "--also=PAPI_FP_OPS", "--sort=calls", "--thread=0-1", THREADS),
    ("--csv", "--view=threads", "--by-rank", "--function=.", THREADS),
    ("--csv", "--view=tree", "--zoom=main", "--top=2", STACKS),
    ("--csv", "--baseline-snapshot=0", "--remap=/=/x", HEAP),
    ("--csv", "--baseline", STACKS, "--fail-above=5%", STACKS),
    ("--csv", "--policy", DATA / "dmprof/policy.json", DUMPS),
    ("--csv", STACKS, DATA / "folded/threads.folded"),
    ("--shard=0/2", "--save=.", THREADS),
    ("--help",),
]


@pytest.mark.parametrize("arguments", COMMANDS, ids=lambda words: " ".join(map(os.path.basename, map(str, words))))
def test_views_and_writers(arguments, tmp_path):
    Trial(tmp_path, *arguments).fail_each()


@pytest.mark.parametrize("arguments", [("--metric=none", STACKS), ("--filter=(", STACKS), (DATA / "folded",),
                                       ("--format=none", STACKS), ("--convert=none", STACKS),
                                       ("record", "--tool=none", "--", "true")],
                         ids=["name", "pattern", "choice", "format", "converter", "tool"])
def test_refusals(arguments, tmp_path):
    Trial(tmp_path, *arguments).fail_each(status=2)


@pytest.mark.parametrize("kind", ["gzip", "xz", "tar", "utf-16", "mail", "mime", "page", "log", "pieces"])
def test_containers(kind, tmp_path):
    text, file = STACKS.read_text(), tmp_path / "input"
    if kind == "tar":
        with tarfile.open(file, "w") as archive:
            archive.add(THREADS, "run")
    else:
        if kind == "xz":
            need_library("xz")
        file.write_bytes({"gzip": lambda: gzip.compress(text.encode()), "xz": lambda: lzma.compress(text.encode()),
                          "utf-16": lambda: f"$ cat x\n\x1b[1m{text}".encode("utf-16"),
                          "mail": lambda: f"Version 2\nis slow:\n\n```\n{text}```\n".encode(),
                          "mime": lambda: b"Content-Type: multipart/mixed; boundary=x\n\n--x\n"
                          b"Content-Type: text/plain; format=flowed\n\nIt is \nslow.\n--x\n"
                          b"Content-Type: text/plain; name=a\n\n" + text.encode(),
                          "page": lambda: f"<pre>a;b&lt;c&gt; 1\n{text}</pre>".encode(),
                          "log": lambda: f"09:15:02 {text}".replace("\n", "\n09:15:02 \u00a0").encode("utf-32"),
                          "pieces": lambda: f"a;{'b' * 9000} 1\n".encode() * 1000}[kind]())
    Trial(tmp_path, "--csv", "--jobs=3", file).fail_each()


def test_symbols(tmp_path):
    program = compile_c("orchard.c", tmp_path / "orchard", "-pg")
    call(program, cwd=tmp_path)
    shutil.move(tmp_path / "gmon.out", tmp_path / "counts")
    Trial(tmp_path, "--csv", "--binary", program, tmp_path / "counts").fail_each()
