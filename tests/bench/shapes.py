"""Profiles of the shapes that make a viewer quadratic, with known answers."""
import random
from pathlib import Path

from make_large import Result


def deep(folder: Path, _: random.Random, scale: float) -> Result:
    """One stack of 100,000 frames, half of them a recursion."""
    half = int(50_000 * scale)
    (folder / "stacks").write_text(";".join([f"f{i}" for i in range(half)] + ["again"] * half) + " 7\n")
    return "stacks", [("", "total", "", 7, 0), ("", "incl", "again", 7, 0)]


def wide(folder: Path, _: random.Random, scale: float) -> Result:
    """A function with 200,000 callees."""
    count = int(200_000 * scale)
    (folder / "stacks").write_text("".join(f"main;hub;callee{i} 3\n" for i in range(count)))
    return "stacks", [("", "incl", "hub", 3 * count, 0)]


def names(folder: Path, rng: random.Random, scale: float) -> Result:
    """A million distinct names."""
    count = int(1_000_000 * scale)
    (folder / "stacks").write_text("".join(f"part{i % 1000};name{rng.getrandbits(40):x}_{i} 2\n" for i in range(count)))
    return "stacks", [("", "total", "", 2 * count, 0)]


def cycle(folder: Path, _: random.Random, scale: float) -> Result:
    """A million arcs, with which every function calls every other."""
    count = int((1_000_000 * scale) ** 0.5)
    with open(folder / "callgrind.out", "w") as out:
        out.write("events: Ir\n")
        for caller in range(count):
            out.write(f"fn=f{caller}\n1 1000\n")
            out.writelines(f"cfn=f{callee}\ncalls=1 1\n1 50\n" for callee in range(count) if callee != caller)
    return "callgrind.out", [("", "total", "", 1000 * count, 0)]


def snapshots(folder: Path, _: random.Random, scale: float) -> Result:
    """10,000 snapshots, each with functions of its own."""
    count = int(10_000 * scale)
    with open(folder / "massif.out", "w") as out:
        out.write("desc: (none)\ncmd: ./grow\ntime_unit: ms\n")
        for number in range(count):
            out.write(f"snapshot={number}\ntime={number}\nmem_heap_B={20 * (number + 1)}\nmem_heap_extra_B=0\n"
                      f"mem_stacks_B=0\nheap_tree=detailed\nn20: {20 * (number + 1)} (heap allocation functions)\n")
            out.writelines(f" n0: {number + 1} 0x{number * 20 + i:X}: f{number}_{i} (grow.c:1)\n" for i in range(20))
    return "massif.out", [("", "snapshots", "", count, 0), ("", "total", "", 20 * count, 0)]


WRITERS = {writer.__name__: writer for writer in (deep, wide, names, cycle, snapshots)}
