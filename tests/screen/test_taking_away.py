"""Export, the clipboard, the editor and reloading."""
import base64
import os
import re
import shlex

import pytest

from harness import parse_csv, run
from samples import PUSH_BACK

STATES = [
    ("shop", ["1", ">", "&", "a", "Enter", "}"], "csv"),
    ("shop", ["j", "2", "r"], "json"),
    ("shop", ["j", "3"], "csv"),
    ("shop", ["4", "g", "j", "Enter", "H", "parse", "Enter"], "txt"),
    ("shop", ["5", "R", "x", "push_back", "Enter"], "csv"),
    ("shop", ["6", "I"], "csv"),
    ("heap.out", ["7", "r"], "csv"),
    ("shop", ["8"], "json"),
    ("heap.out", [".", "9"], "csv"),
    ("shop", ["j", "0"], "csv"),
    ("shop", ["i"], "txt"),
    ("shop", ["}", "=", "}", "}", "w"], "txt"),
    ("shop", ["j", "j", "j", "f", "Enter", "2"], "csv"),
]


@pytest.mark.parametrize("profile, keys, extension", STATES)
def test_export_equals_its_same_as_command(browse, folder, profile, keys, extension):
    name = f"out.{extension}"
    screen = browse(profile, size=(400, 24)).press(*keys, "e", "C-u", name).see(f"Write to: {name}", f"={name}")
    command = shlex.split(re.search("Same as: (.*)", screen.text)[1])
    screen.press("Enter").match(rf"Wrote \d+ rows? to {name}")
    exported = (folder / name).read_bytes()
    (folder / name).unlink()
    run(*command[1:], cwd=folder, env={"LC_ALL": "C.UTF-8"})
    assert command[0] == "ncprof" and exported.count(b"\n") > 1
    assert exported == (folder / name).read_bytes()


def test_export_dialog(browse, folder):
    screen = browse("shop").press("e").see("Export flat: 9 rows", "function,module,file", "Write to: shop-flat.csv")
    screen.press("Enter").see("Wrote 9 rows to shop-flat.csv")
    rows = parse_csv((folder / "shop-flat.csv").read_text())
    assert (rows[0]["function"], rows[0]["self"], rows[3]["function"]) == ("hash_key", "2.52", PUSH_BACK)
    screen.press("e", "BSpace", "BSpace", "BSpace", "json").see('"rows"', "--json")


def test_export_replaces_only_when_told_twice(browse, folder):
    (folder / "shop-flat.csv").write_text("precious")
    screen = browse("shop").press("e", "Enter").see("Replace shop-flat.csv?").press("Escape").see("? help")
    assert (folder / "shop-flat.csv").read_text() == "precious"
    screen.press("e", "Enter", "Enter").see("Wrote 9 rows")
    assert (folder / "shop-flat.csv").read_text().startswith("function,")


def test_a_failed_export_gives_the_cause_and_keeps_the_prompt(browse, folder):
    before = (folder / "many.folded").read_text()
    screen = browse("many.folded").press("e", "C-a", "absent/", "Enter").see("No such file", "Write to: absent/")
    screen.press("C-e", "C-u", "many.f", "Tab", "Enter", "Enter").see("input", "Write to: many.folded")
    assert (folder / "many.folded").read_text() == before


def test_an_export_does_not_wait_for_the_reader_of_a_pipe(browse, folder):
    os.mkfifo(folder / "pipe")
    browse("many.folded").press("e", "C-u", "pipe", "Enter").see("pipe is a pipe; name a file")


def copied(terminal, keys):
    return base64.b64decode(terminal.send(keys).expect(rb"\x1b\]52;c;([^\a]*)\a[\s\S]*Sent")[1]).decode()


def test_copying(wire):
    terminal = wire("shop")
    terminal.expect(b"Self")
    assert copied(terminal, "jjjy") == PUSH_BACK
    terminal.send("g").expect(b"butterfly")
    table = [line.split("\t") for line in copied(terminal, "Y").splitlines()]
    assert len(table) == 10 and dict(zip(table[0], table[1]))["self"] == "2.52"


def test_a_copied_name_holds_no_controls(wire, folder):
    (folder / "odd.json").write_text("main;bell\x07\u202ename 1\n")
    terminal = wire("odd.json", "--format=folded")
    terminal.expect(b"Self")
    assert copied(terminal, "y") == "bell\\x07\\u202ename"


def test_too_much_to_copy_offers_the_export(browse, folder):
    (folder / "big").write_text("".join(f"function_number_{index} 1\n" for index in range(4000)))
    browse("big").press("Y").see("Over 64 KiB", "e writes")


def test_editor_gets_the_line_and_the_terminal(browse, folder):
    (folder / "edit").write_text('echo "editing $*"; read answer\n')
    screen = browse("shop", VISUAL="sh edit --wait", EDITOR="false").press("j", "v")
    screen.see("editing --wait +13 ./shop.c").press("Enter").on("table_find").press("q").has_ended()
    browse("shop").press("v").see("set $VISUAL or $EDITOR")
    browse("shop", EDITOR="no-such-editor").press("v").see("Cannot run no-such-editor")


def test_reload_keeps_the_place_or_the_old_profile(browse, folder):
    (folder / "live").write_text("main;a 30\nmain;b 20\n")
    screen = browse("live").press("j").on("b")
    (folder / "live").write_text("main;c 70\nmain;a 30\nmain;b 25\n")
    screen.press("C-r").see("Reloaded", " 125").on("b").see("3/4")
    (folder / "live").unlink()
    screen.press("C-r").see("No such file", " 125").press("k").on("a")
