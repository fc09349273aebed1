"""Small profiles, typed so that every figure can be checked by eye."""

# 100 samples. `parse` is called from two places, and `walk` calls itself.
SHOP = """\
main 5
main;load 10
main;load;parse 20
main;join 4
main;join;find 11
main;join;find;hash 30
main;join;parse 5
main;walk 3
main;walk;walk 12
"""

# The same program later: `hash` shrank by 20, `find` grew by 9, `walk` is gone and `cache` is new. 76 samples.
SHOP_AFTER = """\
main 5
main;load 10
main;load;parse 20
main;join 4
main;join;find 20
main;join;find;hash 10
main;join;parse 5
main;cache 2
"""

# Arcs with calls, lines, addresses and two metrics. `leaf` has two callers, so what lies below it is an estimate.
CALLGRIND = """\
# callgrind format
version: 1
positions: instr line
events: Ir Dr
summary: 200 20

ob=/bin/app
fl=src/app.c
fn=main
0x100 2 10 1
cfn=left
calls=1 0x200 5
0x104 3 120 12
cfn=leaf
calls=2 0x300 8
0x108 3 70 7

fn=left
0x200 5 50 5
cfn=leaf
calls=2 0x300 8
0x204 6 70 7

fn=leaf
0x300 8 30 4
0x304 9 70 0
ob=/bin/app
cob=/lib/libc.so
cfi=copy.c
cfn=copy
calls=4 0x900 1
0x308 9 40 10

ob=/lib/libc.so
fl=copy.c
fn=copy
0x900 1 40 10
"""

APP_SOURCE = "".join(f"line\t{number}\n" for number in range(1, 11))


def massif(*snapshots):
    """One snapshot for each {function: bytes}; a plain number makes one without stacks."""
    text = "desc: (none)\ncmd: ./app\ntime_unit: ms\n"
    for number, held in enumerate(snapshots):
        total = held if isinstance(held, int) else sum(held.values())
        text += (f"#-----------\nsnapshot={number}\n#-----------\ntime={number * 500}\nmem_heap_B={total}\n"
                 "mem_heap_extra_B=0\nmem_stacks_B=0\n")
        if isinstance(held, int):
            text += "heap_tree=empty\n"
            continue
        text += f"heap_tree=detailed\nn{len(held)}: {total} (heap allocation functions) malloc/new/new[], etc.\n"
        for name, size in held.items():
            text += f" n0: {size} 0x{name.encode().hex().upper()}: {name} (app.c:1)\n"
    return text


def tau(timers, events=()):
    """One thread's file, from {name: (calls, microseconds)} of leaves under `main`, and (name, values) of events."""
    total = sum(time for _, time in timers.values())
    subcalls = sum(calls for calls, _ in timers.values())
    text = f"{len(timers) + 1} templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls #\n"
    text += f'"main" 1 {subcalls} 0 {total} 0 GROUP="TAU_DEFAULT"\n'
    for name, (calls, time) in timers.items():
        text += f'"{name}" {calls} 0 {time} {time} 0 GROUP="TAU_DEFAULT"\n'
    text += "0 aggregates\n"
    if events:
        text += f"{len(events)} userevents\n# eventname numevents max min mean sumsqr\n"
    for name, values in events:
        text += (f'"{name}" {len(values)} {max(values)} {min(values)} {sum(values) / len(values)} '
                 f"{sum(value * value for value in values)}\n")
    return text


def write_all(folder):
    """Writes each of the above, and returns the folder."""
    second = 1_000_000
    files = {
        "shop.folded": SHOP,
        "after.folded": SHOP_AFTER,
        "app.out": CALLGRIND,
        "src/app.c": APP_SOURCE,
        "heap.out": massif({"keep": 100}, 250, {"keep": 100, "grow": 900}, {"keep": 300, "grow": 100}),
        "run/profile.0.0.0": tau({"solve": (2, second), "wait": (1, 3 * second)}, [("size", [2, 4]), ("tag", [9])]),
        "run/profile.0.0.1": tau({"wait": (1, 2 * second)}),
        "run/profile.2.0.0": tau({"solve": (4, 7 * second), "wait": (1, second)}, [("size", [6, 8])]),
        "run/profile.10.0.0": tau({"wait": (1, 2 * second)}),
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return folder


def pick(rows, *columns):
    """Those columns of each row, as tuples."""
    return [tuple(row[column] for column in columns) for row in rows]
