#!/usr/bin/env python3
"""Measure ncprof against its peers, as ratios within one run. Only a wrong answer makes it fail."""
import argparse
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import inputs
import latency
import shapes
from inputs import Profile
from measure import Command, cost_of, cpu_seconds_of, heading, machine, race, report, seconds_of, skip, version_of

HERE = Path(__file__).resolve().parent
LOAD_TARGETS = {"speedscope": 3.0, "pprof": None}
PEERS: dict[str, tuple[list[str], list[str]]] = {
    "massif": (["ms_print"], ["--version"]),
    "gprof": (["gprof2dot", "--format=prof"], []),
    "callgrind": (["callgrind_annotate", "--auto=no"], ["--version"]),
    "pprof": (["go", "tool", "pprof", "-top"], ["version"]),
}
STEPS = {"tau": "}}{{", "perf": "}}{{", "massif": ",,..", "dmprof": ",,..", "ranks": "}}{{"}
MB = 1e6


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.ncprof = os.path.abspath(options.ncprof)
        self.cache: Path = options.cache.resolve()
        self.scale: float = options.scale
        self.rounds: int = options.rounds
        self.slow_rounds = min(self.rounds, 3)
        self.formats: list[str] = options.formats.split(",")
        self.checked: set[Path] = set()

    def profile(self, name: str, part: float = 1) -> Profile:
        profile = inputs.make(name, self.scale * part, self.cache)
        if profile.path not in self.checked and (wrong := inputs.wrong_answers(self.ncprof, profile)):
            sys.exit("wrong answers:\n" + "\n".join(wrong))
        self.checked.add(profile.path)
        return profile

    def top(self, path: Path, *options: str) -> Command:
        return [self.ncprof, "--csv", "--top=20", *options, path]

    def load(self) -> None:
        heading(f"ncprof --csv --top=20: time, as a ratio to {version_of('md5sum', '--version')}")
        for profile in map(self.profile, self.formats):
            ours, md5 = race([self.top(profile.path), ["md5sum", *profile.files]], self.rounds)
            cpu = cpu_seconds_of(self.top(profile.path))
            report(profile.name, ours / md5, LOAD_TARGETS.get(profile.name, 1.0),
                   f"{ours:.3f} s against {md5:.3f} s, {profile.size / MB:.0f} MB, {cpu:.2f} s of CPU")

    def memory(self) -> None:
        heading("Peak memory, as a share of the input's size")
        for profile in map(self.profile, self.formats):
            peak = cost_of(self.top(profile.path)).peak_bytes
            report(profile.name, peak / profile.size, None if profile.name == "pprof" else 0.5, f"{peak / MB:.0f} MB")

    def peers(self) -> None:
        heading("Times faster than the format's own tool")
        for name in (name for name in self.formats if name in PEERS):
            command, version = PEERS[name]
            if not shutil.which(command[0]):
                skip(name, f"{command[0]} is not installed")
                continue
            profile = self.profile(name)
            peer, [ours] = cost_of([*command, profile.path]), race([self.top(profile.path)], self.rounds)
            peer_name = version_of(command[0], *version) if version else command[0]
            report(name, peer.seconds / ours, 15, f"{ours:.3f} s against {peer.seconds:.1f} s "
                   f"({peer.cpu_seconds:.1f} s of CPU) of {peer_name}", at_least=True)
            if name == "pprof":
                peak = cost_of(self.top(profile.path)).peak_bytes
                report("pprof, share of its memory", peak / peer.peak_bytes, 0.2,
                       f"{peak / MB:.0f} MB against {peer.peak_bytes / MB:.0f} MB")

    def saved(self) -> None:
        heading("A saved profile: times faster than its source")
        copy = self.cache / "saved.ncprof"
        for profile in map(self.profile, self.formats):
            seconds_of([self.ncprof, f"--save={copy}", profile.path])
            source, saved = race([self.top(profile.path), self.top(copy)], self.rounds)
            report(profile.name, source / saved, 3, f"{saved:.3f} s, {copy.stat().st_size / MB:.1f} MB", at_least=True)

    def report_keys(self, profile: Profile, md5: float) -> None:
        steps = latency.LENSES + STEPS.get(profile.name, "")
        moves, changes = latency.key_times([self.ncprof, str(profile.path)], str(self.cache), steps)
        median = statistics.median(moves.values())
        report(f"{profile.name}, median key", median / md5, 0.1, f"{median * 1000:.1f} ms")
        for what, times in (("worst key", moves), ("worst lens or step", changes)):
            worst = max(times, key=times.__getitem__)
            report(f"{profile.name}, {what}", times[worst] / md5, 0.5, f"{times[worst] * 1000:.0f} ms, for {worst}")

    def keys(self) -> None:
        heading("From a key to the finished screen, as a ratio to md5sum of the input (for pprof, of the folded file)")
        for profile in map(self.profile, self.formats):
            hashed = self.profile("folded") if profile.name == "pprof" else profile
            self.report_keys(profile, race([["md5sum", *hashed.files]], 3)[0])

    def report_growth(self, what: str, small: Command, large: Command) -> None:
        before, after = race([small, large], self.rounds)
        report(f"{what}, time", after / before, 12, f"{before:.3f} s, then {after:.3f} s")
        less, more = cost_of(small).peak_bytes, cost_of(large).peak_bytes
        report(f"{what}, memory", more / less, 10, f"{less / MB:.0f} MB, then {more / MB:.0f} MB")

    def growth(self) -> None:
        heading("Ten times the input")
        for name in self.formats:
            self.report_growth(name, self.top(self.profile(name, 0.1).path), self.top(self.profile(name).path))

    def shapes(self) -> None:
        heading("Ten times an awkward shape, in the view that grows most (100 would be quadratic)")
        for name in shapes.WRITERS:
            small, large = self.profile(name, 0.1).path, self.profile(name).path
            times = {view: race([self.top(path, f"--view={view}") for path in (small, large)], self.slow_rounds)
                     for view in ("flat", "butterfly", "tree", "callers", "flame", "timeline", "threads", "addresses")}
            worst = max(times, key=lambda view: times[view][1] / times[view][0])
            before, after = times[worst]
            report(f"{name}, {worst}", after / before, None, f"{before:.3f} s, then {after:.3f} s")

    def start(self) -> None:
        less = shutil.which("less")
        if not less:
            return skip("first screen", "less is not installed")
        heading(f"From start to the first screen of a small profile, as a ratio to {version_of(less, '--version')}")
        sample = str(HERE.parent / "data" / "massif" / "massif.out")
        times = [(latency.seconds_to_first_screen([self.ncprof, sample], str(self.cache), b"export"),
                  latency.seconds_to_first_screen([less, sample], str(self.cache), b"massif.out")) for _ in range(21)]
        ours, theirs = (statistics.median(column) for column in zip(*times))
        report("massif", ours / theirs, 3, f"{ours * 1000:.1f} ms against {theirs * 1000:.1f} ms")

    def ranks(self) -> None:
        profile = self.profile("ranks")
        files = profile.files
        heading(f"A TAU run of {len(files):,} ranks, {profile.size / MB:.0f} MB")
        listing = self.cache / "ranks.list"
        listing.write_text("\0".join(map(str, files)))
        ours, cat = race([self.top(profile.path), ["xargs", "-0", "-a", listing, "cat"]], self.slow_rounds)
        report("time, as a ratio to cat", ours / cat, 2, f"{ours:.2f} s against {cat:.2f} s")
        whole = cost_of(self.top(profile.path))
        report("peak memory in GB", whole.peak_bytes / 1e9, 1, str(whole))
        streamed = cost_of(self.top(profile.path, "--per-thread"))
        report("--per-thread, ratio to cat", streamed.seconds / cat, None, str(streamed))
        threads = cost_of([self.ncprof, "--csv", "--view=threads", profile.path])
        report("all threads, ratio to cat", threads.seconds / cat, None, str(threads))
        parts = self.cache / "parts"
        shutil.rmtree(parts, ignore_errors=True)
        shards = [cost_of([self.ncprof, f"--shard={k}/10", f"--save={parts}", profile.path]) for k in range(10)]
        slowest = max(shards, key=lambda cost: cost.seconds)
        report("one shard of 10, ratio to cat", slowest.seconds / cat, None, str(slowest))
        if wrong := inputs.wrong_answers(self.ncprof, Profile("parts", parts, profile.facts)):
            sys.exit("wrong answers:\n" + "\n".join(wrong))
        joined = cost_of(self.top(parts))
        report("their parts, ratio to cat", joined.seconds / cat, None,
               f"{joined}, {Profile('parts', parts, []).size / MB:.0f} MB of files")
        moves, changes = latency.key_times([self.ncprof, str(profile.path)], str(self.cache), "3j>1" + STEPS["ranks"])
        worst = max(*moves.values(), *changes.values())
        report("worst key, ratio to cat", worst / cat, None, f"{worst * 1000:.0f} ms")

    def recorder(self) -> None:
        heading("ncprof record, watching ten sleeping processes")
        start = time.perf_counter()
        used = cpu_seconds_of([self.ncprof, "record", f"--save={self.cache / 'rss.ncprof'}", "--", "sh", "-c",
                               "for i in 1 2 3 4 5 6 7 8 9; do sleep 5 & done; wait"])
        elapsed = time.perf_counter() - start
        report("percent of one core", 100 * used / elapsed, 2, f"{used:.3f} s in {elapsed:.1f} s")

    def screen(self) -> None:
        heading("Bytes sent to the terminal")
        subprocess.run([sys.executable, HERE / "screen_bytes.py", self.ncprof])


SECTIONS: list[Callable[[Bench], None]] = [Bench.load, Bench.memory, Bench.peers, Bench.saved, Bench.keys, Bench.growth,
                                           Bench.shapes, Bench.start, Bench.ranks, Bench.recorder, Bench.screen]


def main() -> None:
    names = ",".join(section.__name__ for section in SECTIONS)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ncprof")
    parser.add_argument("--cache", type=Path, default=Path("bench-data"), help="for the profiles, about 3 GB")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--formats", default=",".join(inputs.FORMATS))
    parser.add_argument("--sections", default=names, help=f"some of {names}")
    options = parser.parse_args()
    bench = Bench(options)
    print(f"{version_of(bench.ncprof, '--version')} on {machine()}")
    for section in SECTIONS:
        if section.__name__ in options.sections.split(","):
            section(bench)


if __name__ == "__main__":
    main()
