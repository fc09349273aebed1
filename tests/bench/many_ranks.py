#!/usr/bin/env python3
"""Write a TAU run of very many ranks, with known answers.

usage: many_ranks.py FOLDER [SCALE]

Scale 1 is 100,000 ranks of 100 timers each, about 1.6 GB.
"""
import random
import sys
from pathlib import Path

RANKS, TIMERS, RANKS_PER_HOST, SETTINGS = 100_000, 100, 128, 90
DISTINCT_TABLES = 997  # ranks draw their figures from these, which keeps the writing quick
MICROSECOND = 1e-6

Fact = tuple[str, str, str, float, float]  # options, fact, function, value, tolerance


def attributes(pairs: dict[str, object]) -> str:
    return "".join(f"<attribute><name>{key}</name><value>{value}</value></attribute>" for key, value in pairs.items())


def inclusive_costs(parents: list[int], own: list[int]) -> list[int]:
    totals = list(own)
    for timer in range(TIMERS - 1, 0, -1):
        totals[parents[timer]] += totals[timer]
    return totals


def table(names: list[str], parents: list[int], calls: list[int], own: list[int]) -> str:
    child_calls = [0] * TIMERS
    for timer in range(1, TIMERS):
        child_calls[parents[timer]] += calls[timer]
    totals = inclusive_costs(parents, own)
    rows = (f'"{name} [{{part_{timer // 10}.cpp}} {{{10 + timer},0}}]" {calls[timer]} {child_calls[timer]} '
            f'{own[timer]} {totals[timer]} 0 GROUP="TAU_DEFAULT" \n' for timer, name in enumerate(names))
    return ("".join(rows) + "0 aggregates\n1 userevents\n# eventname numevents max min mean sumsqr\n"
            '"Message size for all-reduce" 4 8 8 8 256\n')


def write(folder: Path, rng: random.Random, scale: float) -> tuple[str, list[Fact]]:
    """A flat profile for each rank, as TAU writes by default. Gives the run's name in `folder`, and its facts."""
    ranks = max(2, round(RANKS * scale))
    names = ["main"] + [f"solver::Stage{timer}::update(double*, int)" for timer in range(1, TIMERS)]
    parents = [0] + [rng.randrange(timer) for timer in range(1, TIMERS)]
    calls = [1] + [rng.randint(1, 5000) for _ in range(1, TIMERS)]
    weights = [int(rng.paretovariate(1.2) * 20) for _ in names]
    costs = [[weight * rng.randint(900, 1100) for weight in weights] for _ in range(min(ranks, DISTINCT_TABLES))]
    tables = [table(names, parents, calls, own) for own in costs]
    settings = attributes({f"TAU_SETTING_{number}": "off" for number in range(SETTINGS)})

    (folder / "run").mkdir(parents=True, exist_ok=True)
    uses = [0] * len(tables)
    for rank in range(ranks):
        chosen = rng.randrange(len(tables))
        uses[chosen] += 1
        start = 1_800_000_000_000_000 + rank
        identity = attributes({"Hostname": f"node{rank // RANKS_PER_HOST}", "pid": 1000 + rank % 30011,
                               "Starting Timestamp": start, "Ending Timestamp": start + sum(costs[chosen])})
        (folder / "run" / f"profile.{rank}.0.0").write_text(
            f"{TIMERS} templated_functions_MULTI_TIME\n"
            f"# Name Calls Subrs Excl Incl ProfileCalls # <metadata>{settings}{identity}</metadata>\n{tables[chosen]}")

    own = [sum(count * cost[timer] for count, cost in zip(uses, costs)) for timer in range(TIMERS)]
    totals = inclusive_costs(parents, own)
    facts: list[Fact] = [("", "threads", "", ranks, 0), ("", "total", "", totals[0] * MICROSECOND, 1e-4),
                         (f"--thread={ranks - 1}.0.0", "total", "", sum(costs[chosen]) * MICROSECOND, 1e-7)]
    for timer in sorted(range(TIMERS), key=lambda timer: -own[timer])[:2]:
        facts += [("", "self", names[timer], own[timer] * MICROSECOND, 1e-4),
                  ("", "incl", names[timer], totals[timer] * MICROSECOND, 1e-4),
                  ("", "calls", names[timer], calls[timer] * ranks, 0)]
    return "run", facts


def main(arguments: list[str]) -> None:
    if len(arguments) not in (1, 2) or arguments[0].startswith("-"):
        raise SystemExit(__doc__)
    _, facts = write(Path(arguments[0]), random.Random(1), float(arguments[1]) if arguments[1:] else 1)
    for fact in facts:
        print(*fact, sep="\t")


if __name__ == "__main__":
    main(sys.argv[1:])
