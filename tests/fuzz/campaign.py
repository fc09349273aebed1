"""Runs the libFuzzer targets, each until its coverage stops growing, and prints what they did. See docs/fuzzing.md."""
import argparse
import json
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

import seeds

# The time goes to quick inputs, and not to those that only take a known edge more often.
FUZZER_FLAGS = ["-len_control=100", "-max_len=12000", "-timeout=1200", "-rss_limit_mb=2048", "-malloc_limit_mb=1024",
                "-entropic_scale_per_exec_time=1", "-use_counters=0", "-print_final_stats=1", "-print_funcs=0"]
SANITIZER_OPTIONS = {"ASAN_OPTIONS": "handle_abort=1:quarantine_size_mb=16:malloc_context_size=3",
                     "UBSAN_OPTIONS": "print_stacktrace=1"}
STATUS = re.compile(r"#(\d+)\s+(\w+)\s+cov: (\d+)")
FINAL_RUNS = re.compile(r"stat::number_of_executed_units:\s*(\d+)")


@dataclass
class Record:
    """All that has been done with one target, over every campaign in a folder. Times are seconds of CPU."""
    seconds: float = 0
    runs: int = 0
    edges: int = 0
    quiet: float = 0  # since a new edge was last reached
    findings: int = 0


@dataclass
class Watch:
    """Follows one process of the fuzzer through its log."""
    record: Record
    seconds: float = 0
    runs: int = 0
    is_fuzzing: bool = False  # it has read its corpus

    def take_time(self, process: int) -> None:
        fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
        passed = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK") - self.seconds
        self.seconds += passed
        self.record.seconds += passed
        self.record.quiet += passed if self.is_fuzzing else 0

    def take_line(self, line: str) -> None:
        status = STATUS.match(line)
        if counted := status or FINAL_RUNS.match(line):
            self.record.runs += int(counted[1]) - self.runs
            self.runs = int(counted[1])
        if status and (self.is_fuzzing or status[2] == "INITED"):
            if self.is_fuzzing and int(status[3]) > self.record.edges:
                self.record.quiet = 0
            self.record.edges, self.is_fuzzing = int(status[3]), True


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
        (home / "keywords").write_text("".join(f'"{word}"\n' for word in sorted(seeds.keywords_of(target) | {"0x"})))
        if target == "gmon" and not (home / "program").exists():  # its files mean nothing without their program
            source = seeds.DATA / "programs" / "orchard.c"
            subprocess.run(["cc", "-g", "-pg", source, "-o", home / "program"], check=True)
            subprocess.run([home / "program"], cwd=home / "seeds", stdout=subprocess.DEVNULL, check=True)

    def has_done(self, watch: Watch) -> bool:
        has_stopped_growing = watch.seconds >= self.seconds and watch.record.quiet >= self.quiet
        return watch.is_fuzzing and (has_stopped_growing or 0 < self.most_seconds <= watch.seconds)

    def run(self, target: str) -> bool:
        """False if the fuzzer stopped at a finding."""
        self.prepare(target)
        home, watch = self.folder / target, Watch(self.record_of(target))
        environment = {**SANITIZER_OPTIONS, **os.environ, "NCPROF_FUZZ_TARGET": target, "TMPDIR": str(home),
                       "NCPROF_FUZZ_BINARY": str(home / "program")}
        command = [str(self.fuzzer), *FUZZER_FLAGS, "-dict=keywords", "-artifact_prefix=findings/", "corpus", "seeds"]
        with open(home / "log", "w") as written, open(home / "log", errors="replace") as log, \
                subprocess.Popen(command, cwd=home, env=environment, stderr=written) as fuzzer:
            while fuzzer.returncode is None:
                time.sleep(1)
                watch.take_time(fuzzer.pid)
                fuzzer.poll()
                for line in log:
                    watch.take_line(line)
                if self.has_done(watch):
                    fuzzer.send_signal(signal.SIGUSR1)  # it ends after the input in hand
                self.keep(target, watch.record)
        is_clean = fuzzer.returncode == 0
        if not is_clean:
            watch.record.findings += 1
            watch.record.quiet = 0
            self.keep(target, watch.record)
        print(self.describe(target, watch.record) + ("" if is_clean else f"  see {home / 'log'}"), flush=True)
        return is_clean

    def describe(self, target: str, record: Record) -> str:
        growth = "stopped" if record.quiet >= self.quiet else "growing"
        return (f"{target:12} {record.seconds:7.0f} {record.runs:10} {record.edges:6} {record.quiet:7.0f} {growth:>9}"
                f" {record.findings:8}")


HEADING = f"{'target':12} {'CPU s':>7} {'runs':>10} {'edges':>6} {'quiet s':>7} {'coverage':>9} {'findings':>8}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="All times are seconds of CPU.")
    parser.add_argument("fuzzer", type=Path)
    parser.add_argument("folder", type=Path, help="for corpora, logs and findings; a later campaign goes on from them")
    parser.add_argument("targets", nargs="*", help="default: all")
    parser.add_argument("--seconds", type=int, default=300, help="the least time for each target")
    parser.add_argument("--quiet", type=int, default=120, help="seconds without a new edge that end a target")
    parser.add_argument("--most-seconds", type=int, default=0, help="after which a target ends anyway; 0 is never")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_intermixed_args()
    campaign = Campaign(options.fuzzer.resolve(), options.folder.resolve(), options.seconds, options.quiet,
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
