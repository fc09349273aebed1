"""Sorting, searching, lenses, what is summed, comparing, and the prompts and lists that ask for them."""
from samples import BY_SELF


def test_sorting(browse):
    screen = browse("shop").order(*BY_SELF)
    screen.press("r").see("Self▴").order(*reversed(BY_SELF)).on("worker")
    screen.press("r", "j").on("table_find")
    screen.press(">").see("Total▾").order("worker", "join_orders", "table_find").on("table_find")
    screen.press("<").see("Self▾").press("<").see("No column lies further left")
    screen.press("s").see("─ Sort by ─").press("/", "^calls", "Enter", "Enter").see("Calls▾")
    screen.order("hash_key", "parse_line", "table_find").press("4").see("[4 tree]")
    screen.press("1").see("[1 flat]", "Calls▾")


def test_a_list_closes_without_choosing(browse):
    screen = browse("shop").press("s", "G").see("Sort by")
    screen.press("Escape").see("Self▾", without="Sort by")


def test_search_moves_while_typed_and_counts(browse):
    screen = browse("shop").press("/", "table").on("table_find").see("Match 1 of 2")
    screen.press("Escape").on("hash_key")
    screen.press("/", "table", "Enter", "n").on("table_insert").see("Match 2 of 2")
    assert "\x1b[4mtable" in screen.styled()
    screen.press("n").on("table_find").see("from the start").press("N").on("table_insert")
    screen.press("/", "Table", "Enter").see("No match for Table")
    screen.press("c", "n").see("No search yet")


def test_search_reaches_into_closed_branches(browse):
    screen = browse("shop", "--view=tree").see(without="table_insert")
    screen.press("/", "insert").on("table_insert").press("Escape").see("? help", without="table_insert")


def test_search_reaches_frames_too_narrow_to_draw(browse, folder):
    (folder / "thin").write_text("main;wide 9000\nmain;wide;needle 1\nmain;first 3\nmain;second;deep;needle 2\n"
                                 "main;idle;needle 0\n")
    screen = browse("thin", "--view=flame").see("depth 1/3").press("/", "needle", "Enter")
    screen.see("Match 1 of 2", "narrow: needle · total 1,").press("n").see("Match 2 of 2", "total 2,", "depth 4/4")
    screen.press("k").see("narrow: deep ·").press("Enter").see("zoom main;second;deep").match("^.needle ")


def test_the_rule_sums_all_matches_or_says_that_it_does_not(browse):
    browse("shop", "--filter=table").see("matches' self 560 ms")
    browse("shop", "--filter=table", "--top=1").see("these rows' self 400 ms")


def test_a_sort_by_no_column_is_told(browse):
    browse("shop", "--sort=slef", ready="no column 'slef'").see("Self▾")


def test_filter_changes_no_figure(browse):
    screen = browse("shop").press("&", "table").see(without="hash_key").match(r"400 ms +10\.0 .* table_find")
    screen.press("Enter").match("^ (&|filter) table .*c clear$").see("560 ms", "time 4.00 s")
    screen.press("&", "nothing", "Enter").see("No rows match", "Esc goes back")
    screen.press("Escape").see("table_insert").press("Escape").see("hash_key", without="c clear")


def test_a_broken_pattern_keeps_the_last_result_and_marks_its_place(browse):
    screen = browse("shop").press("&", "table").see(without="hash_key")
    screen.press(")x").match(r"^ Filter: table\)x.*\n {14}\^ .*parenthesis").see("table_insert", without="hash_key")
    screen.press("Enter", "BSpace", "BSpace", "_f", "Enter").see("? help", "table_find", without="table_insert")


def test_focus_ignore_and_hide_add_up_and_clear(browse):
    screen = browse("shop").press("j", "f").see("Focus on: ^table_find$")
    screen.press("Enter").match(r"^ focus \^table_find\$ +keeps 68(\.0)?% · c clear$")
    screen.press("x", "insert", "Enter").match(r"focus .*ignore insert +keeps 61(\.0)?%")
    screen.press("H", "hash", "Enter").see("hide hash").match(r"^> +2\.44 s .* table_find")
    screen.press("c").order(*BY_SELF).see(without="keeps").press("Escape").see("hide hash")


def test_escape_undoes_a_lens_being_typed(browse):
    screen = browse("shop").press("x", "hash").see("keeps 37").press("Escape").order(*BY_SELF).on("hash_key")
    screen.press("x", "hash").see("keeps 37").press("C-c").order(*BY_SELF).press("[").see("Nothing to go back to")


def test_recursion_folds(browse, folder):
    (folder / "fib").write_text("main;fib;fib;fib;add 5\n")
    screen = browse("fib", "--view=tree").order("fib", "fib", "fib", "add")
    screen.press("R").order("main", "fib", "add").see("fold").press("R").order("fib", "fib", "fib", "add")


def test_prompts_edit_recall_and_complete(browse):
    screen = browse("shop").press("/", "one two", "C-w", "three").see("Search: one three")
    screen.press("C-a", "é", "C-e", "BSpace", "Left", "X").see("Search: éone thrXe")
    screen.press("C-e", "C-u", "ta", "Tab").see("Search: table_", "table_find  table_insert")
    screen.press("i", "Tab", "Enter").on("table_insert")
    screen.press("/", "worker", "Enter", "&", "dra", "Up").see("Filter: worker")
    screen.press("Up").see("Filter: table_insert").press("Down", "Down").see("Filter: dra")


def test_threads(browse):
    screen = browse("shop").press("j", "t", "0.0.2", "Enter").see("time 2.20 s").on("table_find")
    screen.press("t", "9", "Enter").see("Threads (", "0.0.3").press("C-u", "Enter").see("time 4.00 s")
    screen.press("}").see("time 600 ms", "0.0.0").press("}", "}").see("time 2.20 s").on("table_find")
    screen.press("}", "}").see("4 threads").press("{").see("0.0.3")
    screen.press("[").see("4 threads").press("[").see("time 2.20 s")
    screen.press("3", "g").on("0.0.2").press("j", "Enter").see("[1 flat]", "time 600 ms")


def test_threads_group_by_rank(browse):
    browse("shop", "--view=threads").press("a").on("◆ thread").press("j", "Enter").on("4.00 s").see(" 1/1 ")


def test_a_profile_without_threads_says_so(browse):
    browse("many.folded").press("t").see("thread", without=["? help", "Threads ("])


def test_many_threads_get_a_histogram(browse, folder):
    (folder / "ranks").mkdir()
    for rank in range(64):
        cost = 9000 if rank == 17 else 1000 + rank
        (folder / "ranks" / f"profile.{rank}.0.0").write_text(
            '1 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls #\n'
            f'"main" 1 0 {cost} {cost} 0 GROUP="TAU_DEFAULT"\n0 aggregates\n')
    browse("ranks", "--view=threads").press("g").on("17.0.0").match("┤█", "0└─+▲$", r"1\.00 ms +9\.00 ms$")


def test_snapshots(browse):
    screen = browse("heap.out").see("heap 80.0 KiB")
    screen.press(",").see("snapshot 1", "heap 10.0 KiB").press(".", ".").see("snapshot 4", "heap 40.0 KiB")
    screen.press("p").see("heap 80.0 KiB").press("[").see("snapshot 4").press("[", "[").see("Nothing to go back to")


def test_metric_and_grouping(browse):
    screen = browse("shop").press("j", "m").see("─ Metric ─").on("◆ time")
    screen.press("/", "papi", "Enter", "Enter").see("PAPI_TOT_INS 28000").on("table_find")
    screen.press("a", "/", "^file", "Enter", "Enter").match(r"^> +28000 +100\.0 .*shop\.c$")


def test_a_baseline_file(browse, folder):
    (folder / "before").write_text("main;slow 100\nmain;old 10\n")
    (folder / "after").write_text("main;slow 40\nmain;fresh 20\n")
    screen = browse("after").press("B", "nowhere", "Enter").see("nowhere", "No such file", "Baseline")
    screen.press("C-u", "bef", "Tab", "Enter").see("was 110", "ΔSelf▾", "B baseline")
    screen.match(r"^> +-60 █+│ +-60\.0 +100 +40 +slow$", r"\+20 +│█+ +new +0 +20 +fresh$", r"-10 +█│ +gone .* old$")
    screen.press("6").see("slow -60").press("1", "B", "Enter").see(" Self▾", without="was 110")


def test_pinning_a_thread_or_snapshot(browse):
    browse("shop").press("}", "=", "}", "}").see("was 600 ms").match(r"\+1\.60 s .* hash_key")
    browse("heap.out").press(",", "=", "p").see("was 10.0 KiB").match(r"\+70\.0 KiB .* grab")


def test_a_comparison_keeps_its_leader_under_the_cursor(browse):
    screen = browse("heap.out", "--hide=grab").press(",", "g").see("snapshot 1").on("load")
    screen.press("=", "p").see("was 10.0 KiB", "snapshot 3", without="massif").on("render").see(" 1/2 ")


def test_a_cut_baseline_warns_at_once(browse, folder):
    (folder / "cut").write_text("main;a 3\nmain;b 2\nmain;c 1\nmain;unfini")
    browse("many.folded").press("B", "cut", "Enter").see("! 1 warning", "! cut:4: ")
