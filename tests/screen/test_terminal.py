"""The terminal as a device: pipes, signals, hang-ups, odd input, and what is sent."""
import os
import random
import resource
import shlex
import signal
import subprocess
import termios
import time
from pathlib import Path

import pytest

from harness import LONG, NCPROF, call, need
from terminals import FAILING, command_line, needs_failing_build, process_state, wait_until


@pytest.mark.parametrize("key", ["q", "C-c"])
def test_quitting_restores_the_terminal(browse, key):
    browse("shop").press(key).has_ended().see(without="hash_key")


def test_a_failure_is_printed_on_the_restored_terminal(shell):
    shell(command_line("absent")).see("absent: No such file").has_ended(1)


def test_a_profile_from_a_pipe_and_keys_from_the_terminal(shell):
    screen = shell("cat many.folded | " + command_line("-")).on("step_000")
    screen.press("j").on("step_001").press("C-r").see("A pipe cannot be read again").press("q").has_ended()


def test_a_slow_pipe_shows_progress_and_stops(wire):
    terminal = wire("-", stdin=subprocess.PIPE)
    terminal.expect(b"sent nothing yet")
    terminal.process.stdin.write(b"main;work 1\n" * 40000)
    terminal.process.stdin.flush()
    terminal.expect(rb"\?1049h[\s\S]*Reading[\s\S]*standard input[\s\S]*KiB")
    assert terminal.send("\x03").status() == 0
    assert termios.tcgetattr(terminal.master) == terminal.modes


@pytest.fixture
def slow_baseline(browse, folder):
    """A browser that is reading a baseline from a FIFO, and the FIFO's other end."""
    os.mkfifo(folder / "slow")
    with open(os.open(folder / "slow", os.O_RDWR), "w") as writer:
        yield browse("many.folded").press("B", "slow", "Enter").see("Reading slow", "^C stop", "step_000"), writer


def test_later_work_can_be_stopped(slow_baseline):
    screen, _ = slow_baseline
    screen.press("C-c").see("Stopped").press("Escape", "j").on("step_001")


@pytest.mark.parametrize("key", "/&f")
def test_a_pattern_that_is_slow_on_every_name_can_be_stopped(wire, folder, key):
    (folder / "slow").write_text("".join(f"{'a' * 22}!{index:0200} 1\n" for index in range(50000)))
    terminal = wire("slow")
    terminal.expect(b"Self")
    terminal.send(f"{key}\x15^(a|aa)+\\d*$\r").expect(rb"\^C")
    terminal.send("\x03").expect(b"Stopped")


EDITOR = """trap 'echo told to end; exit' TERM; trap 'echo got a signal' QUIT INT; echo editing
while [ ! -e done ]; do sleep 0.05; done
"""


def test_keys_that_signal_are_the_editor_s_alone(wire, folder):
    (folder / "edit").write_text(EDITOR)
    terminal = wire("shop", env={"EDITOR": "sh edit"}, prepare=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)))
    terminal.expect(b"Self")
    terminal.send("v").expect(b"editing")
    wait_until(lambda: process_state(terminal.process.pid) == "S", lambda: "never waits")
    for key in "\x03\x1c":
        terminal.send(key).expect(b"got a signal")
    (folder / "done").touch()
    terminal.expect(b"Self")
    assert b"status" not in terminal.settle() and terminal.send("q").status() == 0


def test_a_signal_ends_the_editor_first(wire, folder):
    (folder / "edit").write_text("stty raw; " + EDITOR)
    terminal = wire("shop", env={"EDITOR": "sh edit"})
    terminal.expect(b"Self")
    terminal.send("v").expect(b"editing")
    wait_until(lambda: process_state(terminal.process.pid) == "S", lambda: "never waits")
    terminal.process.terminate()
    assert terminal.status() == -signal.SIGTERM and termios.tcgetattr(terminal.master) == terminal.modes


def test_a_stop_that_comes_after_the_work_does_not_quit(slow_baseline):
    screen, writer = slow_baseline
    writer.write("main;step_000 7\n")
    writer.close()
    screen.see("was 7", "? help").press("C-c").see("That work had ended", "was 7").press("C-c").has_ended()


def test_a_stop_that_comes_as_the_work_ends_does_not_quit(slow_baseline):
    screen, writer = slow_baseline
    process = screen.process_id()
    os.kill(process, signal.SIGSTOP)
    wait_until(lambda: process_state(process) == "T", lambda: "never stopped")
    writer.write("main;step_000 7\n")
    writer.close()
    screen.press("C-c")
    os.kill(process, signal.SIGCONT)
    screen.match("Stopped|was 7").press("Escape", "i").see("[i info]").press("q").has_ended()


def test_a_stop_that_comes_after_the_first_load_quits(wire):
    terminal = wire("-", stdin=subprocess.PIPE)
    terminal.process.stdin.write(b"main;work 1\n")
    terminal.process.stdin.flush()
    terminal.expect(rb"\?1049h[\s\S]*Reading")
    terminal.process.stdin.close()
    terminal.expect(b"Self")
    assert terminal.send("\x03").status() == 0
    assert termios.tcgetattr(terminal.master) == terminal.modes


def test_suspend_and_resume(shell):
    screen = shell("PS1='ready> ' sh -i").see("ready>")
    screen.press("LINES=24 COLUMNS=80 " + command_line("many.folded"), "Enter").on("step_000")
    screen.press("j", "C-z").match(r"Stopped[\s\S]*^ready>").see(without="step_001").resize(100, 30)
    screen.press("echo $((6 * 7))", "Enter").see("\n42\nready>")
    screen.press("fg", "Enter").on("step_001").match("^─ .{80,} 2/201 ─$").press("j").on("step_002")


def test_the_screen_is_left_once_for_each_time_that_it_is_taken(wire):
    terminal = wire("shop", env={"EDITOR": "true"})
    terminal.expect(b"Self")
    assert terminal.send("vq").status() == 0
    assert terminal.received.count(b"\x1b[?1049l") == terminal.received.count(b"\x1b[?1049h") + 1


def test_a_cursor_that_cannot_be_hidden_is_parked(browse):
    screen = browse("many.folded", TERM="vt100").press("j").on("step_001").see("2/201")
    wait_until(lambda: screen.tmux("display", "-p", "-t", screen.name, "#{cursor_x} #{cursor_y}") == "0 23\n",
               lambda: "the cursor is not in the corner")


def test_a_printing_terminal_gets_text(shell, folder):
    (folder / "paper.info").write_text("paper|a printing terminal,\n\thc, os, cols#80, cr=\\r, ind=\\n,\n")
    call(need("tic"), "-o", folder / "terminfo", folder / "paper.info")
    shell(command_line("shop"), TERM="paper", TERMINFO=folder / "terminfo").see("hash_key").has_ended()


def test_repaint(browse):
    screen = browse("shop")
    with open(screen.tmux("display", "-p", "-t", screen.name, "#{pane_tty}").strip(), "w") as terminal:
        terminal.write("\x1b[15;1Ha broadcast")
    screen.see("a broadcast").press("C-l").see("hash_key", without="a broadcast")


@pytest.mark.parametrize("name", ["TERM", "INT", "QUIT", "HUP", "ABRT", "SEGV", "BUS", "USR1", "PROF", "PWR", "RTMIN"])
def test_signals_restore_the_terminal(wire, name):
    terminal = wire("shop", prepare=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)))
    terminal.expect(b"Self")
    assert termios.tcgetattr(terminal.master) != terminal.modes
    terminal.process.send_signal(signal.Signals["SIG" + name])
    assert (terminal.status() == 0) == (name == "INT")
    assert b"\x1b[?1049l" in terminal.received and b"\x1b[?25h" in terminal.received
    assert termios.tcgetattr(terminal.master) == terminal.modes


@needs_failing_build
@pytest.mark.parametrize("way, status", [("exit", 7), ("fault", 128 + signal.SIGSEGV),
                                         ("recursion", 128 + signal.SIGSEGV)])
def test_an_exit_or_a_crash_restores_the_terminal(shell, way, status):
    """The options keep a sanitizer from turning the signal into a report and a status of its own."""
    screen = shell(f"ulimit -c 0; ulimit -s 2048; {shlex.quote(FAILING)} shop", FAIL_KEY=1, FAIL_FIRST=1, FAIL_LAST=1,
                   FAIL_BY=way, ASAN_OPTIONS="handle_segv=0:detect_leaks=0:detect_stack_use_after_return=0",
                   UBSAN_OPTIONS="handle_segv=0")
    screen.see("? help").press("4").has_ended(status).see(without="hash_key")


@pytest.mark.parametrize("action, status", [(signal.SIG_DFL, -signal.SIGHUP), (signal.SIG_IGN, 0)])
def test_a_hang_up_ends_it(wire, action, status):
    terminal = wire("shop", prepare=lambda: signal.signal(signal.SIGHUP, action))
    terminal.expect(b"Self")
    terminal.hang_up()
    assert terminal.status() in (status, 0)


def test_unknown_sequences_are_swallowed_whole(browse):
    screen = browse("many.folded")
    for sequence in ["\x1b[1;5q", "\x1b[<0;12;5M", "\x1b[Mqqq", "\x1b]11;rgb:qq\x07", "\x1bP>|q\x1b\\", "\x1bOq"]:
        screen.press(sequence)
    screen.press("j").on("step_001").see("[1 flat]", "? help")


def test_waiting_keys_cost_one_repaint_and_idling_nothing(wire):
    terminal = wire("many.folded")
    terminal.expect(b"Self")
    terminal.settle()
    terminal.send("j" * 150).expect(rb"step_150")
    sent = terminal.settle()
    assert len(sent) < 2000
    time.sleep(0.6)
    assert terminal.settle() == sent


def test_running_out_of_memory_keeps_the_last_good_screen(browse, folder):
    if b"__asan_init" in Path(NCPROF).read_bytes():
        pytest.skip("the sanitizer's allocator cannot live under a memory limit")
    screen = browse("many.folded").press("j").on("step_001")
    process, before = screen.process_id(), screen.see("2/201").lines
    (folder / "many.folded").write_text("".join(f"main;other_{index} 1\n" for index in range(200000)))
    resource.prlimit(process, resource.RLIMIT_DATA, (4096, resource.RLIM_INFINITY))
    assert screen.press("C-r").see("ut of memory").lines[:-1] == before[:-1]
    resource.prlimit(process, resource.RLIMIT_DATA, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    screen.press("j").on("step_002").press("q").has_ended()


ODD_PROFILES = {
    "one row": "only 1\n",
    "all zero": "main;a 0\nmain;b 0\n",
    "negative": "events: Ir\nfn=main\n1 -5\nfn=free\n2 -70\nfn=grow\n3 9\n",
    "cyclic": "events: Ir\nfn=a\n1 5\ncfn=b\ncalls=2 1\n1 50\nfn=b\n1 7\ncfn=a\ncalls=1 1\n1 40\n"
              "cfn=b\ncalls=1 1\n1 9\n",
    "empty": "desc: (none)\ncmd: true\ntime_unit: i\n#-----------\nsnapshot=0\n#-----------\ntime=0\nmem_heap_B=0\n"
             "mem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=empty\n",
    "long names": f"{'漢' * 300};{'a::' * 200}f<{'x' * 500}>(int);e\u0301\u0301 4\n" + "r;" * 300 + "leaf 2\n",
}
# All but the keys that quit or suspend. An export lands in the test's own folder, as no '/' or '~' follows its prompt.
KEYS = [*"1234567890ijkhlbgG []+-*<>rsnNfxHRIct{},.pmawB=yYv?&(\t\x7f\x04\x15\x12\x0c", "\r", "\r", "\r", "\x1b[[A",
        "\x1b\x1b[A", "\x1b[B", "\x1b[6~", "é", "\x1b\x1b[Z/a\r", "\x1b\x1b[Ze"]


@pytest.mark.parametrize("seed", range(10 if LONG else 1))
@pytest.mark.parametrize("name", [*ODD_PROFILES, "shop", "heap.out"])
def test_random_keys_and_sizes(wire, folder, name, seed):
    chance = random.Random(f"{name} {seed}")
    if name in ODD_PROFILES:
        (folder / name).write_text(ODD_PROFILES[name])
    terminal = wire(name, env={"LC_ALL": chance.choice(["C", "C.UTF-8"])})
    terminal.expect(b"flat")
    for _ in range(40):
        terminal.resize(chance.choice([1, 39, 40, 41, 80, 121, 160, 200]), chance.choice([1, 7, 8, 11, 12, 24, 50]))
        terminal.receive()
        terminal.send("".join(chance.choices(KEYS, k=15)) + "\x0c").expect(rb"\x1b\[2J")
    status = terminal.send("\x1b\x1b\x1bq").status()  # out of a list's search, the list, and the program
    assert status == 0, terminal.received.decode(errors="replace")
