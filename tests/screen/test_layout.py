"""Sizes, character sets, colours, settings, warnings and the list of a folder's profiles."""
import os
import re

import pytest

from harness import ROOT
from terminals import command_line

COLOUR = re.compile(r"\x1b\[[0-9;]*(?<![0-9])[34][0-8][;m]")


def test_resizing_keeps_the_place(browse):
    screen = browse("many.folded", COLUMNS="80", LINES="24").press("Space", "Space").on("step_038")
    screen.resize(39, 8).see("Too small")
    screen.resize(40, 8).on("step_038").see("? help", "Self▾", without=["[1 flat]", "39/201"])
    screen.resize(200, 50).on("step_038").match(r"^─ .{180,} 39/201 ─$")


def test_columns_come_and_go_with_the_width(browse):
    screen = browse("shop", size=(50, 14)).see("[1 flat]", without=["█", "Calls", "callers"])
    screen.press(">", ">").see("Calls▾")
    screen.resize(120, 14).see("shop.c:17", "5 callers", without="Callers and callees")
    screen.resize(160, 24).press("/", "table_find", "Enter").match(r"│ +89\.7 +join_orders$", "│ +◆ table_find$")


def test_a_rare_wide_figure_gets_its_room(browse, folder):
    (folder / "rare").write_text("".join(f"f{i:03} {0.0001 if i == 500 else 7}\n" for i in range(1000)))
    screen = browse("rare", "--sort=function").press("/", "f500", "Enter").on("f500")
    screen.match(r"^. 1\.0e-04 +<0\.1 .* f500$", r"^ +7 +0\.1 .* f499$").see(without="###")


def test_the_rule_never_cuts_a_figure(browse):
    screen = browse("shop").see("─ hash_key · shop.c:11 · 16,600 calls, 152 µs each ─")
    screen.resize(56, 24).see("─ hash_key · shop.c:11 · 16,600 calls ─")
    screen.resize(44, 24).see("─ hash_key · shop.c:11 ─")


def test_flame_follows_a_resize(browse):
    screen = browse("shop", "--view=flame", NO_COLOR="1").press("g", "j", "l").see("─ render_report ·")
    screen.resize(120, 24).match(r"^▏worker 100\.0% ─{105}$").see(">render_report")


def test_only_ascii_is_sent_outside_utf8(wire, folder):
    (folder / "names").write_text("main;café;漢字 3\n")
    for profile in ["names", "shop", "heap.out"]:
        terminal = wire(profile, env={"LC_ALL": "C"})
        terminal.expect(b"Self")
        everything = terminal.received
        for keys in ["2", "3", "4", "5", "6", "7", "?", "G", "qe", "\x1b1=}"]:
            terminal.send(keys + "\x0c").expect(rb"\x1b\[2J[\s\S]*\x1b\[\?7l")  # up to the last cell
            everything += terminal.received
        assert everything.isascii() and b"#" in everything
        assert profile != "names" or b"caf\\u00e9" in everything


def test_a_utf8_locale_that_is_not_installed(browse):
    browse("shop", LC_ALL="xx_XX.UTF-8").see("Self▾")


def test_wide_characters_and_controls_keep_their_cells(browse, folder):
    (folder / "names").write_text(f"main;{'漢字' * 40} 3\nmain;red\x9b31m\x07 2\n")
    screen = browse("names").match("^>.*漢字.*…").see("red\\u009b31m\\x07")
    assert len(screen.lines[3]) + sum(map("漢字".__contains__, screen.lines[3])) in (79, 80)
    screen.press("6").match("^▏main", "^>漢字.*▏red")


@pytest.mark.parametrize("term", ["xterm", "screen", "vt100", "linux", "no-such-terminal", ""])
def test_terminal_types(browse, term):
    browse("many.folded", TERM=term).press("Space", "j").on("step_020").see("21/201", "Self▾")


def test_a_dumb_terminal_gets_text(shell):
    shell(command_line("shop"), TERM="dumb").see("hash_key").has_ended()


@pytest.mark.parametrize("theme", sorted(path.stem for path in (ROOT / "themes").glob("*.json")))
@pytest.mark.parametrize("term", ["xterm", "xterm-256color"])
def test_built_in_themes(browse, theme, term):
    screen = browse("shop", f"--theme={theme}", "--view=flame", TERM=term).see("worker", without="warning")
    assert bool(COLOUR.search(screen.styled())) == (theme != "monochrome") == ("% ───" not in screen.lines[2])
    assert ("8;5;" in screen.styled()) == (theme != "monochrome" and term != "xterm")


def test_no_color(browse):
    styled = browse("shop", NO_COLOR="1").styled()
    assert not COLOUR.search(styled) and "7m" in styled.splitlines()[3]


def write_setting(folder, name, text):
    path = folder / "config" / "ncprof" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_own_theme_and_settings(browse, folder):
    write_setting(folder, "themes/mine.json", '{"base": "light", "styles": {"bar": {"foreground": 201}}}')
    write_setting(folder, "settings.json", '{"theme": "mine", "ascii": true, "export": "json"}')
    screen = browse("shop").see("Selfv").press("e").see("Write to: shop-flat.json")
    assert "\x1b[38;5;201m#" in screen.styled()


def test_broken_theme_and_settings_warn_with_the_place(browse, folder):
    write_setting(folder, "themes/mine.json", '{"styles": {\n"bar": {\n"foreground": "pink"}}}')
    write_setting(folder, "settings.json", '{\n"ascii": tru}')
    screen = browse("shop", "--theme=mine", size=(300, 40), ready="! 2 warnings").see("settings.json:2: not valid JSON")
    screen.press("j").see("? help", "! 2 warnings").press("i").see('mine.json:3: "foreground" needs a colour')


def test_an_unknown_theme_is_answered_with_the_names(shell):
    shell(command_line("shop", "--theme=pink"), size=(120, 24)).see("dark, light, monochrome").has_ended(2)


def test_a_warning_shows_until_a_key_is_pressed(browse, folder):
    (folder / "cut").write_text("main;a 3\nmain;b 2\nmain;c 1\nmain;unfini")
    screen = browse("cut", ready="! 1 warning").see("partial", "! cut:4: ")
    screen.press("j").see("? help", "! 1 warning", without="cut:4").press("i").see("cut:4")


def test_a_folder_of_several_profiles_offers_a_list(browse, folder):
    (folder / "runs").mkdir()
    for age, name in enumerate(["many.folded", "heap.out"]):
        (folder / name).rename(folder / "runs" / name)
        os.utime(folder / "runs" / name, (0, 1e9 - age))
    screen = browse("runs", ready="Which one?").match(r"^>.*many\.folded +folded .*\n.*heap\.out +massif ")
    screen.press("j", "Enter").see("heap 80.0 KiB").press("C-r").see("Reloaded")
    browse("runs", ready="Which one?").press("q").has_ended()
