"""The keys that move: the cursor, the views, the history, and the subject that travels with them."""
import pytest

from samples import PUSH_BACK


def test_first_screen_says_where_the_time_went(browse):
    screen = browse("shop")
    assert screen.lines[0] == " shop · tau · time 4.00 s · 4 threads"
    assert screen.lines[1].startswith("[1 flat] 2 butterfly  3 threads  4 tree  5 callers  6 flame")
    assert screen.lines[2].split() == ["Self▾", "%", "Total", "%", "Calls", "Function"]
    assert screen.lines[3].split() == [">", "2.52", "s", "63.0", "███▏", "2.52", "s", "63.0", "16600", "hash_key"]
    assert screen.lines[22].startswith("─ hash_key · shop.c:11 · ") and screen.lines[22].endswith("─ 1/9 ─")
    assert screen.lines[23].startswith(" Enter butterfly  < > sort  / search") and len(screen.lines[23]) == 80


@pytest.mark.parametrize("down, up, rows", [("j", "k", 1), ("Down", "Up", 1), ("Space", "b", 19), ("C-f", "C-b", 19),
                                            ("PgDn", "PgUp", 19), ("C-d", "C-u", 10)])
def test_steps_and_pages(browse, down, up, rows):
    screen = browse("many.folded")
    screen.press(down, down, down).on(f"step_{3 * rows:03}").see(f" {3 * rows + 1}/201 ")
    screen.press(up).on(f"step_{2 * rows:03}")


@pytest.mark.parametrize("first, last", [("g", "G"), ("Home", "End")])
def test_first_and_last(browse, first, last):
    browse("many.folded").press(last).on("main").see("201/201").press(first).on("step_000")


def test_each_digit_opens_its_view(browse):
    screen = browse("shop")
    for key, name in zip("234567890i1", "butterfly threads tree callers flame timeline counters addresses source info "
                                        "flat".split()):
        screen.press(key).see(f"[{key} {name}]")


def test_a_view_without_data_has_no_tab_but_says_why(browse):
    screen = browse("many.folded").see(without="7 timeline")
    screen.press("7").see("No timeline", "Esc back").press("Escape").on("step_000")


def test_butterfly_climbs_and_descends_the_hot_path(browse):
    screen = browse("shop").press("j", "Enter").on("└◆ table_find")
    screen.order("┌ table_insert", "├ join_orders", "└◆ table_find", "└ hash_key")
    screen.press("k").on("├ join_orders").see("└◆ table_find")
    screen.press("Enter", "k", "Enter").order("┌ no callers", "└◆ worker")
    screen.press(*["j", "Enter"] * 3).order("└◆ hash_key", "└ no callees")


def test_the_centre_stays_while_a_wing_scrolls(browse):
    browse("many.folded", "--view=butterfly", "--function=main").press("G").on("step_199").see("└◆ main")


def test_back_and_forward_restore_cursor_and_scroll(browse):
    screen = browse("many.folded").press("Space", "j", "j").on("step_021").see("22/201")
    before = screen.lines
    screen.press("Enter", "4").see("[4 tree]")
    screen.press("[").see("[2 butterfly]").press("Escape").until(lambda _: screen.lines == before, "the old screen")
    screen.press("Escape").see("Nothing to go back to")
    screen.press("]", "]").see("[4 tree]").press("]").see("Nothing to go forward to")
    screen.press("[", "6").see("[6 flame]").press("]").see("Nothing to go forward to")


def test_two_hundred_steps_are_kept(browse):
    browse("shop").press("i", "45" * 100, "[" * 200).see("[i info]").press("[").see("[1 flat]")


def test_the_subject_follows_the_cursor(browse):
    screen = browse("shop").press("j").on("table_find")
    screen.press("3").match("┌─+ table_find ─+┐")
    screen.press("4").on("table_find").see("worker › join_orders › table_find")
    screen.press("6").see(">table_find")
    screen.press("5").see("[5 callers]").on("table_find")
    screen.press("0").on("line 13 of the shop")
    screen.press("4", "k", "1").see("[1 flat]").on("join_orders")


def test_an_absent_subject_is_remembered_until_the_cursor_moves(browse):
    screen = browse("heap.out", "--hide=grab").on("render")
    screen.press("H", "Enter").see("render is hidden").press("4", "c", "1").see("[1 flat]").on("render")


def test_tree_opens_and_closes(browse):
    screen = browse("shop", "--view=tree").press("g")
    screen.order("▾ worker", "├▾ join_orders", "│├▾ table_find", "││└─ hash_key", "│└─ parse_line", "├▸ render_report",
                 "└▸ load_orders")
    screen.press("l").on("join_orders").press("h").on("▸ join_orders").see(without="parse_line")
    screen.press("Left").on("worker").press("G", "Right").see("└▸ table_insert")
    screen.press("g", "-").see(without="table_insert").press("+").see("/12 ")
    screen.press("-", "*").on("hash_key").see("› table_find › hash_key")
    screen.press("k", "Enter").match("^ zoom .*table_find").see(without="parse_line")


def test_a_deep_tree_shifts_left(browse, folder):
    (folder / "deep").write_text(";".join(f"level_{depth}" for depth in range(90)) + " 1\n")
    browse("deep", "--view=tree").press("G").on("level_89").see("levels off screen")


def test_flame_is_walked_with_the_cursor(browse):
    screen = browse("shop", "--view=flame", NO_COLOR="1").press("g").match(r"^>worker 100\.0% ─+$")
    screen.press("j").see(">join_orders 71.5%").press("l").see("─ render_report ·").press("j").see("push_back ·")
    screen.press("k", "k").see(">worker").press("j", "j").see("push_back ·")
    screen.press("k", "h", "*").see("─ hash_key ·", "depth 4/5")
    screen.press("k", "Enter").match(r"^▏worker.* ─+$", r"^>table_find .* ─+$")
    screen.press("Escape").see("▏render")
    screen.press("I").match(r"^.hash_key 63\.0%").press("1", "I").see("I turns the flame over")


def test_timeline(browse):
    screen = browse("heap.out", "--view=timeline").on("peak 3").match(r"^ 80\.0 KiB┤ +█+$", "0└─+┴─+▲─+┴─+$")
    screen.press("l").see("5/6").press("h", "h").see("3/6").press("p").on("peak 3")
    screen.press("j", "Enter").see("[1 flat]", "heap 40.0 KiB", "snapshot 4")


def test_a_cut_name_scrolls_and_wraps(browse):
    screen = browse("shop").press("j", "j", "j").on("std::vector<…>::push_back")
    screen.press("w").see(f"\n {PUSH_BACK}\n").match(r"^>.*void std::vector<order, .*…$")
    screen.press("l", "l", "l").match(r"^>.*….*\(order const&\)$").press("h", "h", "h").match("^>.*  void std")
    screen.press("w").on("std::vector<…>::push_back").see(without=PUSH_BACK)


def test_a_key_that_cannot_act_says_why(browse):
    screen = browse("many.folded")
    for key, reason in [("+", "Only tree and callers"), ("n", "No search yet"), ("z", "does nothing"),
                        ("c", "no search or lens"), ("l", "Nothing is cut off"), ("v", "no source file")]:
        screen.press(key).see(reason)


def test_help_lists_keys_columns_and_marks(browse):
    screen = browse("shop").press("?").see("┌─ Keys ─", "├─ This view: flat ─", "Esc close")
    screen.match(r"│ j k h l +cursor +/ n N +search +t \{ \} +thread +│", r"│ 0-9 i views +e export .* q quit +│")
    screen.press("Space").see("Marks").press("G").see("Suspend", "PCRE2")
    screen.press("q").see("? help", without="Keys").press("q").has_ended()
