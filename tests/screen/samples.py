"""Small profiles with round figures, written for each test."""
from collections import defaultdict

PUSH_BACK = "void std::vector<order, std::allocator<order> >::push_back(order const&)"
LINES = {"worker": 2, "join_orders": 8, "table_find": 13, "hash_key": 11, "parse_line": 17, "render_report": 21,
         "load_orders": 25, "table_insert": 29, PUSH_BACK: 33}
# Milliseconds of self cost in each of four threads, and calls. The sum is 4 s, of which thread 2 has 2.2 s.
SHOP = {
    ("worker",): ([5] * 4, 1),
    ("worker", "join_orders"): ([20] * 4, 1),
    ("worker", "join_orders", "table_find"): ([90] * 4, 800),
    ("worker", "join_orders", "table_find", "hash_key"): ([120, 120, 1720, 120], 4000),
    ("worker", "join_orders", "parse_line"): ([85] * 4, 900),
    ("worker", "render_report"): ([30] * 4, 1),
    ("worker", "render_report", PUSH_BACK): ([80] * 4, 240),
    ("worker", "render_report", "hash_key"): ([50] * 4, 100),
    ("worker", "load_orders"): ([10] * 4, 1),
    ("worker", "load_orders", "table_insert"): ([40] * 4, 20),
    ("worker", "load_orders", "table_insert", "table_find"): ([10] * 4, 20),
    ("worker", "load_orders", "table_insert", "table_find", "hash_key"): ([60] * 4, 50),
}
BY_SELF = ["hash_key", "table_find", "parse_line", "push_back", "table_insert", "render_report", "join_orders",
           "load_orders", "worker"]


def timer(name):
    return f"{name} [{{shop.c}} {{{LINES[name]},0}}]"


def tau_thread(thread, metric, scale):
    timers = defaultdict(lambda: [0, 0, 0])
    for stack, (costs, calls) in SHOP.items():
        total = sum(other[thread] for path, (other, _) in SHOP.items() if path[:len(stack)] == stack)
        for name in dict.fromkeys([timer(stack[-1]), " => ".join(map(timer, stack))]):
            for index, value in enumerate([calls, costs[thread] * scale, total * scale]):
                timers[name][index] += value
    lines = [f"{len(timers)} templated_functions_MULTI_{metric}", "# Name Calls Subrs Excl Incl ProfileCalls #"]
    for name, (calls, own, total) in timers.items():
        group = "TAU_CALLPATH" if "=>" in name else "TAU_DEFAULT"
        lines.append(f'"{name}" {calls} 0 {own} {total} 0 GROUP="{group}"')
    lines += ["0 aggregates", "1 userevents", "# eventname numevents max min mean sumsqr", '"Queue length" 2 6 2 4 40']
    return "\n".join(lines) + "\n"


def write_shop(folder):
    """shop/, a TAU run of four threads with whole call paths and two metrics, and its source file."""
    for metric, scale in [("TIME", 1000), ("PAPI_TOT_INS", 7)]:
        part = folder / "shop" / f"MULTI__{metric}"
        part.mkdir(parents=True)
        for thread in range(4):
            (part / f"profile.0.0.{thread}").write_text(tau_thread(thread, metric, scale))
    (folder / "shop.c").write_text("".join(f"/* line {number} of the shop */\n" for number in range(1, 41)))


def write_heap(folder):
    """heap.out, from massif: KiB held by `load` and `render` through `grab`. Snapshots 1, 3 and 4 have stacks."""
    lines = ["desc: (none)", "cmd: ./shop", "time_unit: B"]
    for number, (load, render, tree) in enumerate([(0, 0, "empty"), (10, 0, "detailed"), (20, 10, "empty"),
                                                   (20, 60, "peak"), (30, 10, "detailed"), (5, 0, "empty")]):
        total = (load + render) * 1024
        lines += ["#-----------", f"snapshot={number}", "#-----------", f"time={number * 100000}",
                  f"mem_heap_B={total}", "mem_heap_extra_B=0", "mem_stacks_B=0", f"heap_tree={tree}"]
        if tree != "empty":
            lines += [f"n1: {total} (heap allocation functions) malloc/new/new[], --alloc-fns, etc.",
                      f" n2: {total} 0x1000: grab (shop.c:3)", f"  n0: {load * 1024} 0x2000: load (shop.c:25)",
                      f"  n0: {render * 1024} 0x3000: render (shop.c:21)"]
    (folder / "heap.out").write_text("\n".join(lines) + "\n")


def write_many(folder):
    """many.folded: step_000 to step_199 under main, each a little cheaper than the one before."""
    (folder / "many.folded").write_text("".join(f"main;step_{index:03} {1000 - index}\n" for index in range(200)))


def write_all(folder):
    write_shop(folder)
    write_heap(folder)
    write_many(folder)
