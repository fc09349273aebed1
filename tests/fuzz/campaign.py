"""Runs the libFuzzer targets, each until its coverage stops growing, and prints what they did. See docs/fuzzing.md."""
import argparse
import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

import seeds

# The views reach so many edges that the entropic schedule, and counting how often each is taken, would eat the time.
FUZZER_FLAGS = ["-len_control=100", "-max_len=12000", "-timeout=300", "-rss_limit_mb=2048", "-malloc_limit_mb=1024",
                "-entropic=0", "-use_counters=0", "-print_final_stats=1"]
SANITIZER_OPTIONS = {"ASAN_OPTIONS": "handle_abort=1:quarantine_size_mb=16:malloc_context_size=4",
                     "UBSAN_OPTIONS": "print_stacktrace=1"}
STATUS = re.compile(r"#(\d+)\s+(\w+)\s+cov: (\d+)")


@dataclass
class Record:
    """All that has been done with one target, over every campaign in a folder."""
    wall: float = 0
    cpu: float = 0
    runs: int = 0
    edges: int = 0
    quiet: float = 0  # seconds since a new edge was last reached
    findings: int = 0


@dataclass
class Campaign:
    fuzzer: Path
    folder: Path
    seconds: int
    quiet: int
    most_seconds: int

    def record_of(self, target: str) -> Record:
        path = self.folder / target / "record.json"
        return Record(**json.loads(path.read_text())) if path.exists() else Record()

    def keep(self, target: str, record: Record) -> None:
        path = self.folder / target / "record.new"
        path.write_text(json.dumps(asdict(record)))
        path.replace(path.with_suffix(".json"))

    def prepare(self, target: str) -> None:
        home = self.folder / target
        for name in "corpus", "seeds", "findings":
            (home / name).mkdir(parents=True, exist_ok=True)
        inputs = seeds.seeds_of(target) + [path.read_bytes() for path in seeds.findings_of(target)]
        for index, content in enumerate(inputs):
            (home / "seeds" / str(index)).write_bytes(content)
        if target == "gmon" and not (home / "program").exists():  # its files mean nothing without their program
            source = seeds.DATA / "programs" / "orchard.c"
            subprocess.run(["cc", "-g", "-pg", source, "-o", home / "program"], check=True)
            subprocess.run([home / "program"], cwd=home / "seeds", stdout=subprocess.DEVNULL, check=True)

    def run_once(self, target: str, seconds: int, record: Record) -> bool:
        """False if the fuzzer stopped at a finding."""
        home = self.folder / target
        environment = {**SANITIZER_OPTIONS, **os.environ, "NCPROF_FUZZ_TARGET": target, "TMPDIR": str(home),
                       "NCPROF_FUZZ_BINARY": str(home / "program")}
        command = [str(self.fuzzer), *FUZZER_FLAGS, f"-max_total_time={seconds}", "-artifact_prefix=findings/",
                   "corpus", "seeds"]
        start = time.monotonic()
        grew, runs, is_fuzzing = start - record.quiet, 0, False
        with subprocess.Popen(command, cwd=home, env=environment, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE,
                              errors="replace") as fuzzer, open(home / "log", "w", buffering=1) as log:
            for line in fuzzer.stderr or []:
                log.write(line)
                if status := STATUS.match(line):
                    runs, edges = int(status[1]), int(status[3])
                    if is_fuzzing and edges > record.edges:
                        grew = time.monotonic()
                    is_fuzzing |= status[2] == "INITED"
                    record.edges = edges if is_fuzzing else record.edges
                elif line.startswith("stat::number_of_executed_units:"):
                    runs = int(line.split()[1])
            _, ending, usage = os.wait4(fuzzer.pid, 0)
        record.wall += time.monotonic() - start
        record.cpu += usage.ru_utime + usage.ru_stime
        record.runs += runs
        record.quiet = time.monotonic() - grew if is_fuzzing and ending == 0 else 0
        record.findings += ending != 0
        self.keep(target, record)
        return ending == 0

    def run(self, target: str) -> bool:
        self.prepare(target)
        record = self.record_of(target)
        end = record.wall + self.most_seconds if self.most_seconds else float("inf")
        is_clean = self.run_once(target, self.seconds, record)
        while is_clean and record.quiet < self.quiet and record.wall < end:
            is_clean = self.run_once(target, self.quiet, record)
        print(self.describe(target) + ("" if is_clean else f"  see {self.folder / target / 'log'}"), flush=True)
        return is_clean

    def describe(self, target: str) -> str:
        record = self.record_of(target)
        growth = "stopped" if record.quiet >= self.quiet else "growing"
        return (f"{target:12} {record.wall:7.0f} {record.cpu:7.0f} {record.runs:10} {record.edges:6} {growth:>9}"
                f" {record.findings:8}")


HEADING = f"{'target':12} {'wall s':>7} {'CPU s':>7} {'runs':>10} {'edges':>6} {'coverage':>9} {'findings':>8}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fuzzer", type=Path)
    parser.add_argument("folder", type=Path, help="for corpora, logs and findings; a later campaign goes on from them")
    parser.add_argument("targets", nargs="*", help="default: all")
    parser.add_argument("--seconds", type=int, default=300, help="the least time for each target")
    parser.add_argument("--quiet", type=int, default=120, help="seconds without a new edge that end a target")
    parser.add_argument("--most-seconds", type=int, default=0, help="after which a target ends anyway; 0 is never")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_intermixed_args()
    campaign = Campaign(options.fuzzer.resolve(), options.folder.resolve(), max(options.seconds, 1), options.quiet,
                        options.most_seconds)
    known = subprocess.run([campaign.fuzzer], capture_output=True, text=True, check=True).stdout.split()
    if not set(options.targets) <= set(known):
        parser.error(f"the targets are: {' '.join(known)}")
    print(HEADING, flush=True)
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(campaign.run, options.targets or known))
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
