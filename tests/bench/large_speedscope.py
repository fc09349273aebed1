"""A large speedscope file with known answers, laid out as py-spy writes it: one line, with the frames last."""
import itertools
import json
import random
from collections import Counter
from pathlib import Path

Fact = tuple[str, str, str, float, float]  # options, fact, function, value, tolerance

THREADS = 8
LINES_PER_FUNCTION = 3
MOST_DEPTH = 40
SECONDS_PER_SAMPLE = 0.01


def make_stacks(rng: random.Random, functions: int, count: int) -> list[tuple[int, ...]]:
    """Frame numbers, root first. Each stack extends an earlier one."""
    popularity = list(itertools.accumulate(1 / (i + 20) for i in range(functions * LINES_PER_FUNCTION)))
    stacks: list[tuple[int, ...]] = [(0,)]
    while len(stacks) < count:
        parent = stacks[int(len(stacks) * rng.random() ** 0.45)]
        if len(parent) < MOST_DEPTH:
            stacks.append((*parent, *rng.choices(range(len(popularity)), cum_weights=popularity)))
    return stacks


def known_answers(stacks: list[tuple[int, ...]], picks: list[int], names: list[str]) -> list[Fact]:
    own: Counter[int] = Counter()
    inclusive: Counter[int] = Counter()
    for pick, samples in Counter(picks).items():
        functions = [frame // LINES_PER_FUNCTION for frame in stacks[pick]]
        own[functions[-1]] += samples
        inclusive.update(dict.fromkeys(functions, samples))
    facts: list[Fact] = [("", "total", "", len(picks) * SECONDS_PER_SAMPLE, 1e-6), ("", "threads", "", THREADS, 0)]
    for function, samples in own.most_common(3):
        facts.append(("", "self", names[function], samples * SECONDS_PER_SAMPLE, 1e-6))
        facts.append(("", "incl", names[function], inclusive[function] * SECONDS_PER_SAMPLE, 1e-6))
    return facts


def write(folder: Path, rng: random.Random, scale: float) -> tuple[str, list[Fact]]:
    """The number of samples grows with the scale; scale 1 is about 100 MB."""
    names = [f"handle_{i}" for i in range(max(50, int(5000 * scale)))]
    stacks = make_stacks(rng, len(names), max(100, int(60_000 * scale)))
    texts = [json.dumps(stack, separators=(",", ":")) for stack in stacks]
    weights = [min(rng.paretovariate(1.1), 200) for _ in stacks]
    picks = rng.choices(range(len(stacks)), weights=weights, k=max(200, int(1_100_000 * scale)))
    frames = [{"name": name, "file": f"app/module_{i // 40}.py", "line": 10 * (i % 40) + line, "col": None}
              for i, name in enumerate(names) for line in range(1, LINES_PER_FUNCTION + 1)]
    with open(folder / "speedscope.json", "w") as out:
        out.write('{"$schema":"https://www.speedscope.app/file-format-schema.json","profiles":[')
        for thread in range(THREADS):
            samples = picks[thread::THREADS]
            out.write(f'{"," if thread else ""}{{"type":"sampled","name":"Thread {thread}","unit":"seconds",'
                      f'"startValue":0.0,"endValue":{len(samples) * SECONDS_PER_SAMPLE},'
                      f'"samples":[{",".join(texts[pick] for pick in samples)}],'
                      f'"weights":[{",".join([str(SECONDS_PER_SAMPLE)] * len(samples))}]}}')
        out.write(f'],"shared":{{"frames":{json.dumps(frames, separators=(",", ":"))}}},"exporter":"py-spy@0.4.0"}}\n')
    return "speedscope.json", known_answers(stacks, picks, names)
