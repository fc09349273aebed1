"""Timing programs, and printing a ratio beside its target."""
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.cpu_seconds:.2f} s of CPU, {self.peak_bytes / 1e6:.0f} MB of memory"


def seconds_of(command: Command) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def cost_of(command: Command) -> Cost:
    """Through GNU time, since a child of this script would start out with this script's peak."""
    with tempfile.NamedTemporaryFile("r") as report:
        seconds = seconds_of(["time", "--format=%U %S %M", f"--output={report.name}", *command])
        user, system, kibibytes = report.read().split()
        return Cost(seconds, float(user) + float(system), int(kibibytes) * 1024)


def race(commands: Sequence[Command], rounds: int) -> list[float]:
    """The median time of each. They take turns, so that a busy moment hits all alike."""
    times = [[seconds_of(command) for command in commands] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times)]


def version_of(*command: str) -> str:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    return (done.stdout + done.stderr).partition("\n")[0].strip()


def cpu_seconds_of(command: Command) -> float:
    """Unlike the time on the clock, this changes little when the machine is busy."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds_of(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def heading(title: str) -> None:
    print(f"\n{title}", flush=True)


def report(what: str, ratio: float, target: float | None, detail: str, at_least: bool = False) -> None:
    goal = "" if target is None else f"{'>=' if at_least else '<='} {target:g}"
    is_short = target is not None and (ratio < target if at_least else ratio > target)
    print(f"  {what:30}{ratio:7.2f}  {goal:8}{'SHORT' if is_short else '':7}{detail}", flush=True)


def skip(what: str, why: str) -> None:
    print(f"  {what:30}skipped: {why}", flush=True)


def machine() -> str:
    models = [line.split(":")[1].strip() for line in open("/proc/cpuinfo") if line.startswith("model name")]
    model = models[0] if models else sys.platform
    return f"{len(os.sched_getaffinity(0))} CPUs, {model}, load {os.getloadavg()[0]:.1f}"
