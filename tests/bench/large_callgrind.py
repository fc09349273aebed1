"""Writes a large callgrind file with known answers, shaped as `--dump-instr=yes --separate-callers=2` shapes one.

Names are compressed, positions are relative, some code is inlined from headers, and recursion has levels.
Scale 1 is about 100 MB: 11 million lines, on 100,000 instructions in 2,300 functions, each met in many contexts.
"""
import itertools
import random
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

Fact = tuple[str, str, str, float, float]  # options, fact, function, value, tolerance

NOUNS = "lexer parser scope symbol type value block loop edge frame heap page table cursor plan".split()
VERBS = "visit lower fold emit check find insert erase hash compare grow walk".split()
PARAMETERS = ["int", "char const*", "unsigned long", "Context&", "std::vector<int, std::allocator<int> > const&"]
HEADERS = [f"/usr/include/c++/12/bits/{name}.h" for name in ("stl_vector", "stl_tree", "basic_string", "move")]
FUNCTIONS_PER_FILE, FUNCTIONS_PER_MODULE = 25, 500
MOST_DEPTH = 30


class Position(NamedTuple):
    address: int
    line: int

    def after(self, last: "Position | None") -> str:
        """As callgrind writes it: a difference where that is below 100."""
        if last is None:
            return f"{self.address:#x} {self.line}"
        return (f"{difference(self.address - last.address) or hex(self.address)} "
                f"{difference(self.line - last.line) or self.line}")


def difference(step: int) -> str:
    return "*" if step == 0 else f"{step:+d}" if abs(step) < 100 else ""


@dataclass
class Block:
    """Instructions that run equally often. The last may be a call."""
    file: str
    positions: list[Position]
    callee: int | None
    later_lines: str = field(init=False)  # with @ for the cost

    def __post_init__(self) -> None:
        self.later_lines = "".join(f"{b.after(a)} @\n" for a, b in zip(self.positions, self.positions[1:]))


@dataclass
class Function:
    name: str
    module: str
    file: str
    blocks: list[Block]


@dataclass
class Context:
    """One node of the call tree."""
    function: int
    stack: tuple[int, ...]  # its callers, the nearest first
    calls: int
    runs: list[int]  # by block
    children: dict[int, int] = field(default_factory=dict)  # by block
    cost: int = 0  # inclusive


def make_functions(rng: random.Random, count: int) -> list[Function]:
    popularity = list(itertools.accumulate(1 / (index + 200) for index in range(1, count)))
    functions, address = [], 0x21000
    for index in range(count):
        parameters = ", ".join(rng.sample(PARAMETERS, rng.randint(0, 2)))
        name = f"{rng.choice(NOUNS)}::{rng.choice(NOUNS).title()}{index}::{rng.choice(VERBS)}({parameters})"
        file = f"/src/compiler/{NOUNS[index // FUNCTIONS_PER_FILE % len(NOUNS)]}_{index // FUNCTIONS_PER_FILE}.cpp"
        own_line, blocks = 20 + index % FUNCTIONS_PER_FILE * 60, []
        for number in range(rng.randint(2, 16) if index else 16):
            is_inlined = number > 0 and rng.random() < 0.1
            own_line += rng.randint(0, 4)
            line, positions = rng.randint(100, 1500) if is_inlined else own_line, []
            for _ in range(rng.randint(2, 8)):
                address += rng.randint(1, 7)
                line += rng.choice((0, 0, 0, 0, 1, 1, 2, -1))
                positions.append(Position(address, line))
            has_call = index == 0 or rng.random() < 0.25
            callee = rng.choices(range(1, count), cum_weights=popularity)[0] if has_call else None
            blocks.append(Block(rng.choice(HEADERS) if is_inlined else file, positions, callee))
        functions.append(Function(name if index else "main", f"/opt/compiler/lib{index // FUNCTIONS_PER_MODULE}.so",
                                  file, blocks))
    return functions


def make_contexts(rng: random.Random, functions: list[Function], count: int) -> list[Context]:
    """A parent comes before its children."""
    contexts: list[Context] = []
    call_sites: list[tuple[Context, int, int]] = []

    def add(function: int, stack: tuple[int, ...], calls: int) -> None:
        context = Context(function, stack, calls, [])
        for number, block in enumerate(functions[function].blocks):
            is_run = number == 0 or (block.callee is None and rng.random() < 0.85)
            context.runs.append(calls * min(int(rng.paretovariate(1.5)), 1000) if is_run else 0)
            if block.callee is not None and len(stack) < MOST_DEPTH:
                call_sites.append((context, number, block.callee))
        contexts.append(context)

    add(0, (), 1)
    while len(contexts) < count and call_sites:
        chosen = rng.randrange(len(call_sites))
        call_sites[chosen], call_sites[-1] = call_sites[-1], call_sites[chosen]
        parent, number, callee = call_sites.pop()
        parent.runs[number] = min(int(rng.paretovariate(0.45)), 200_000)
        parent.children[number] = len(contexts)
        add(callee, (parent.function, *parent.stack), parent.runs[number])
    for context in reversed(contexts):
        context.cost = self_cost(functions, context) + sum(contexts[child].cost for child in context.children.values())
    return contexts


def self_cost(functions: list[Function], context: Context) -> int:
    return sum(runs * len(block.positions) for runs, block in zip(context.runs, functions[context.function].blocks))


class Names:
    """One table of compressed names."""

    def __init__(self) -> None:
        self.ids: dict[str, int] = {}

    def __call__(self, name: str) -> str:
        if name in self.ids:
            return f"({self.ids[name]})"
        self.ids[name] = len(self.ids) + 1
        return f"({self.ids[name]}) {name}"


class Writer:
    def __init__(self, functions: list[Function], contexts: list[Context]) -> None:
        self.functions, self.contexts = functions, contexts
        self.modules, self.files, self.names = Names(), Names(), Names()
        self.module = self.file = ""

    def name(self, context: Context) -> str:
        level = ["2"] if context.function in context.stack else []
        callers = [self.functions[caller].name for caller in context.stack[:2]]
        return self.names("'".join([self.functions[context.function].name, *level, *callers]))

    def call(self, child: Context, file: str, last: Position) -> str:
        callee = self.functions[child.function]
        return ((f"cob={self.modules(callee.module)}\n" if callee.module != self.module else "")
                + (f"cfi={self.files(callee.file)}\n" if callee.file != file else "")
                + f"cfn={self.name(child)}\ncalls={child.calls} {callee.blocks[0].positions[0].after(last)} \n"
                + f"* * {child.cost}\n")

    def text(self, context: Context) -> str:
        function, out = self.functions[context.function], ["\n"]
        if function.module != self.module:
            out.append(f"ob={self.modules(function.module)}\n")
        if function.file != self.file:
            out.append(f"fl={self.files(function.file)}\n")
        self.module, self.file = function.module, function.file
        out.append(f"fn={self.name(context)}\n")
        file, last = function.file, None
        for number, (runs, block) in enumerate(zip(context.runs, function.blocks)):
            if not runs:
                continue
            if block.file != file:
                file = block.file
                out.append(f"{'fe' if file == function.file else 'fi'}={self.files(file)}\n")
            out.append(f"{block.positions[0].after(last)} {runs}\n{block.later_lines.replace('@', str(runs))}")
            last = block.positions[-1]
            if number in context.children:
                out.append(self.call(self.contexts[context.children[number]], file, last))
        if file != function.file:
            out.append(f"fe={self.files(function.file)}\n")
        return "".join(out)


def facts(functions: list[Function], contexts: list[Context]) -> list[Fact]:
    """The total, and the figures of the three hottest functions and of the hottest that is recursive."""
    own: Counter[int] = Counter()
    inclusive: Counter[int] = Counter()
    calls: Counter[int] = Counter()
    recursive = set()
    for context in contexts:
        own[context.function] += self_cost(functions, context)
        calls[context.function] += context.calls if context.stack else 0
        if context.function in context.stack:
            recursive.add(context.function)
        else:
            inclusive[context.function] += context.cost
    hottest = [function for function, _ in own.most_common()]
    found: list[Fact] = [("", "total", "", contexts[0].cost, 0)]
    for function in hottest[:3] + [function for function in hottest[3:] if function in recursive][:1]:
        for fact, figures in (("self", own), ("incl", inclusive), ("calls", calls)):
            found.append(("", fact, functions[function].name, figures[function], 0))
    return found


def write(folder: Path, rng: random.Random, scale: float) -> tuple[str, list[Fact]]:
    functions = make_functions(rng, max(50, int(4000 * scale)))
    contexts = make_contexts(rng, functions, max(100, int(260_000 * scale)))
    writer = Writer(functions, contexts)
    with open(folder / "callgrind.out.1", "w") as out:
        out.write("# callgrind format\nversion: 1\ncreator: callgrind-3.19.0\npid: 1\ncmd:  ./compiler big.c\n"
                  "part: 1\n\ndesc: Trigger: Program termination\n\n"
                  f"positions: instr line\nevents: Ir\nsummary: {contexts[0].cost}\n")
        out.writelines(map(writer.text, sorted(contexts, key=lambda context: context.function)))
        out.write(f"\ntotals: {contexts[0].cost}\n")
    return "callgrind.out.1", facts(functions, contexts)
