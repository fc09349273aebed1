/* The key table. Its order is the help's. */
#include "tui/commands/commands.h"
#include "views/state/steps.h"

/* clang-format off */
const struct key_command commands[] = {
    {.keys = {'j', PRESS_DOWN}, .run = command_move_cursor, .argument = MOTION_DOWN,
     .label = "j Down", .help = "Down a row; in the flame, to the heaviest callee or back the way you came.",
     .summary = {SUMMARY_MOVE, "j k h l", "cursor"}},
    {.keys = {'k', PRESS_UP}, .run = command_move_cursor, .argument = MOTION_UP,
     .label = "k Up", .help = "Up a row; in the flame, to the caller."},
    {.keys = {'h', PRESS_LEFT}, .run = command_move_sideways, .argument = BACKWARDS,
     .label = "h Left", .help = "Out of a branch, or left along the flame, the chart or a cut name.",
     .hint = {"h j k l", "move"}},
    {.keys = {'l', PRESS_RIGHT}, .run = command_move_sideways, .argument = FORWARDS,
     .label = "l Right", .help = "Into a branch, or right along the flame, the chart or a cut name.",
     .hint = {"l h", "open, close"}},
    {.keys = {' ', CONTROL('F'), PRESS_PAGE_DOWN}, .run = command_move_cursor, .argument = MOTION_PAGE_DOWN,
     .label = "Space ^F PgDn", .help = "Down a page.",
     .summary = {SUMMARY_MOVE, "Space b", "page"}},
    {.keys = {'b', CONTROL('B'), PRESS_PAGE_UP}, .run = command_move_cursor, .argument = MOTION_PAGE_UP,
     .label = "b ^B PgUp", .help = "Up a page."},
    {.keys = {CONTROL('D')}, .run = command_move_cursor, .argument = MOTION_HALF_DOWN,
     .label = "^D", .help = "Down half a page."},
    {.keys = {CONTROL('U')}, .run = command_move_cursor, .argument = MOTION_HALF_UP,
     .label = "^U", .help = "Up half a page."},
    {.keys = {'g', PRESS_HOME}, .run = command_move_cursor, .argument = MOTION_FIRST,
     .label = "g Home", .help = "To the first row.",
     .summary = {SUMMARY_MOVE, "g G", "first, last"}},
    {.keys = {'G', PRESS_END}, .run = command_move_cursor, .argument = MOTION_LAST,
     .label = "G End", .help = "To the last row."},
    {.keys = {PRESS_ENTER}, .run = command_go_into,
     .label = "Enter", .help = "Go into the row: a function's butterfly, a path as the new root, the flat view of a "
                               "thread, snapshot or group, or an address's source.",
     .summary = {SUMMARY_MOVE, "Enter", "go into"}},
    {.keys = {PRESS_ESCAPE, '['}, .run = command_travel, .argument = BACKWARDS,
     .label = "Esc [", .help = "Back one step, which also undoes a lens or a choice. It never quits.",
     .summary = {SUMMARY_MOVE, "Esc [", "back"}, .hint = {"Esc", "back"}},
    {.keys = {']'}, .run = command_travel, .argument = FORWARDS,
     .label = "]", .help = "Forward again.",
     .summary = {SUMMARY_MOVE, "]", "forward"}},
    {.keys = {'+'}, .run = command_change_branch, .argument = OPEN_ALL_BELOW,
     .label = "+", .help = "Open all branches below the cursor.",
     .summary = {SUMMARY_MOVE, "+ - *", "open, close, hot"}, .hint = {"+ -", "open, close all"}},
    {.keys = {'-'}, .run = command_change_branch, .argument = CLOSE_ALL_BELOW,
     .label = "-", .help = "Close all branches below the cursor."},
    {.keys = {'*'}, .run = command_change_branch, .argument = OPEN_HOT_PATH,
     .label = "*", .help = "Follow the hot path down from the cursor.",
     .hint = {"*", "hot path"}},

    {.keys = {'/'}, .run = command_ask_search,
     .label = "/", .help = "Search the names, in closed branches and narrow frames too.",
     .summary = {SUMMARY_NARROW, "/ n N", "search"}, .hint = {"/", "search"}},
    {.keys = {'n'}, .run = command_repeat_search, .argument = FORWARDS,
     .label = "n", .help = "To the next match."},
    {.keys = {'N'}, .run = command_repeat_search, .argument = BACKWARDS,
     .label = "N", .help = "To the previous match."},
    {.keys = {'&'}, .run = command_ask_filter,
     .label = "&", .help = "Show only the rows that match. No figure changes.",
     .summary = {SUMMARY_NARROW, "&", "filter rows"}, .hint = {"&", "filter"}},
    {.keys = {'f'}, .run = command_ask_lens, .argument = KEY_FOR_FOCUS,
     .label = "f", .help = "Count only the stacks that pass through a match.",
     .summary = {SUMMARY_NARROW, "f", "focus on stacks"}, .hint = {"f", "focus"}},
    {.keys = {'x'}, .run = command_ask_lens, .argument = KEY_FOR_IGNORE,
     .label = "x", .help = "Leave out the stacks that pass through a match.",
     .summary = {SUMMARY_NARROW, "x", "ignore stacks"}, .hint = {"x", "ignore"}},
    {.keys = {'H'}, .run = command_ask_lens, .argument = KEY_FOR_HIDE,
     .label = "H", .help = "Take matching frames out, and give their cost to the caller.",
     .summary = {SUMMARY_NARROW, "H", "hide frames"}, .hint = {"H", "hide"}},
    {.keys = {'R'}, .run = command_toggle_folding,
     .label = "R", .help = "Count a recursive run of frames as one, or stop doing so.",
     .summary = {SUMMARY_NARROW, "R", "fold recursion"}, .hint = {"R", "fold recursion"}},
    {.keys = {'I'}, .run = command_toggle_inversion,
     .label = "I", .help = "Turn the flame over, to start from its leaves, or back.",
     .summary = {SUMMARY_NARROW, "I", "flame over"}, .hint = {"I", "turn over"}},
    {.keys = {'c'}, .run = command_clear_lenses,
     .label = "c", .help = "Clear the search and everything on the lens line.",
     .summary = {SUMMARY_NARROW, "c", "clear"}, .hint = {"c", "clear"}},

    {.keys = {'t'}, .run = command_ask_threads,
     .label = "t", .help = "Name the threads to sum: 2, or 0-3,7, or 2.0.1; nothing for all.",
     .summary = {SUMMARY_CHOOSE, "t { }", "thread"}, .hint = {"t", "threads"}},
    {.keys = {'{'}, .run = command_next_thread, .argument = BACKWARDS,
     .label = "{", .help = "The previous thread. All threads lie between the last and the first."},
    {.keys = {'}'}, .run = command_next_thread, .argument = FORWARDS,
     .label = "}", .help = "The next thread.", .hint = {"{ }", "thread"}},
    {.keys = {','}, .run = command_next_snapshot, .argument = BACKWARDS,
     .label = ",", .help = "The previous snapshot that has stacks.",
     .summary = {SUMMARY_CHOOSE, ", . p", "snapshot, peak"}, .hint = {", .", "snapshot"}},
    {.keys = {'.'}, .run = command_next_snapshot, .argument = FORWARDS,
     .label = ".", .help = "The next snapshot that has stacks."},
    {.keys = {'p'}, .run = command_go_to_peak,
     .label = "p", .help = "The peak snapshot.", .hint = {"p", "peak"}},
    {.keys = {'m'}, .run = command_list_choices, .argument = OFFER_METRICS,
     .label = "m", .help = "Choose the metric.",
     .summary = {SUMMARY_CHOOSE, "m", "metric"}, .hint = {"m", "metric"}},
    {.keys = {'B'}, .run = command_ask_baseline,
     .label = "B", .help = "Name a profile to compare with; nothing for none.",
     .summary = {SUMMARY_CHOOSE, "B =", "baseline, pin"}, .hint = {"B", "baseline"}},
    {.keys = {'='}, .run = command_pin_baseline,
     .label = "=", .help = "Pin the present thread or snapshot as the baseline, to compare others with it.",
     .hint = {"=", "pin as baseline"}},
    {.keys = {'<'}, .run = command_sort_sideways, .argument = BACKWARDS,
     .label = "<", .help = "Sort by the column to the left.",
     .summary = {SUMMARY_CHOOSE, "< > s", "sort"}, .hint = {"< >", "sort"}},
    {.keys = {'>'}, .run = command_sort_sideways, .argument = FORWARDS,
     .label = ">", .help = "Sort by the column to the right, even one that has no room on screen."},
    {.keys = {'s'}, .run = command_list_sorts,
     .label = "s", .help = "Sort by a column from a list.", .hint = {"s", "sort"}},
    {.keys = {'r'}, .run = command_reverse_sort,
     .label = "r", .help = "Reverse the order.",
     .summary = {SUMMARY_CHOOSE, "r", "reverse"}},
    {.keys = {'a'}, .run = command_list_choices, .argument = OFFER_GROUPINGS,
     .label = "a", .help = "Choose what a row stands for: a function, line, file or module.",
     .summary = {SUMMARY_CHOOSE, "a w", "group, names"}, .hint = {"a", "group"}},
    {.keys = {'w'}, .run = command_toggle_whole_names,
     .label = "w", .help = "Show whole names, or short ones.", .hint = {"w", "whole names"}},

    /* Its keys are the views' own. */
    {.run = command_open_view,
     .label = "0-9 i", .help = "Go to a view, taking the cursor's function along.",
     .summary = {SUMMARY_OTHER, "0-9 i", "views"}},
    {.keys = {'e'}, .run = command_ask_export,
     .label = "e", .help = "Write every row of the view to a file, as CSV, JSON or text.",
     .summary = {SUMMARY_OTHER, "e", "export"}, .hint = {"e", "export"}},
    {.keys = {'y'}, .run = command_copy_name,
     .label = "y", .help = "Copy the cursor's whole name, to the clipboard at your end of SSH.",
     .summary = {SUMMARY_OTHER, "y Y", "copy"}, .hint = {"y", "copy"}},
    {.keys = {'Y'}, .run = command_copy_table,
     .label = "Y", .help = "Copy the table, tab-separated, for a spreadsheet."},
    {.keys = {'v'}, .run = command_edit_source,
     .label = "v", .help = "Open the cursor's line in $VISUAL or $EDITOR.",
     .summary = {SUMMARY_OTHER, "v", "edit"}, .hint = {"v", "edit"}},
    {.keys = {CONTROL('R')}, .run = command_reload,
     .label = "^R", .help = "Read the input again and keep the place.",
     .summary = {SUMMARY_OTHER, "^R", "reload"}},
    {.keys = {'?'}, .run = command_show_help,
     .label = "?", .help = "This help."},
    {.keys = {'q'}, .run = command_quit,
     .label = "q", .help = "Quit; or close the help or a list.",
     .summary = {SUMMARY_OTHER, "q", "quit"}},
    {.keys = {CONTROL('C')}, .run = command_quit,
     .label = "^C", .help = "Stop the work or prompt in hand; with none, quit."},
    {.keys = {CONTROL('L')}, .run = command_repaint, .works_anywhere = true,
     .label = "^L", .help = "Paint the screen again."},
    {.keys = {CONTROL('Z')}, .run = command_suspend, .works_anywhere = true,
     .label = "^Z", .help = "Suspend; the shell's fg comes back."},
};
/* clang-format on */

const size_t command_count = COUNT_OF(commands);

const struct view *command_view_for_key(key_code key)
{
    for (size_t order = 0; order < view_count(); order++)
        if ((key_code)view_at(order)->key == key)
            return view_at(order);
    return NULL;
}

const struct key_command *command_for_key(key_code key)
{
    for (size_t i = 0; i < command_count; i++)
        for (size_t slot = 0; slot < COUNT_OF(commands[i].keys); slot++)
            if (commands[i].keys[slot] == key)
                return &commands[i];
    return NULL;
}

bool command_works_anywhere(key_code key)
{
    const struct key_command *command = command_for_key(key);
    return command && command->works_anywhere;
}

void command_run(struct session *session, key_code key)
{
    const struct key_command *command = command_for_key(key);
    session->last_run = session->run;
    session->run = RUN_NONE;
    if (command)
        command->run(session, command->argument);
    else if (command_view_for_key(key))
        command_open_view(session, (int)key);
    else
        session_say(session, "That key does nothing; ? lists the keys");
}

bool command_key_leaves(key_code key)
{
    const struct key_command *command = command_for_key(key);
    return command &&
           (command->run == command_quit || (command->run == command_travel && command->argument == BACKWARDS));
}

enum motion motion_of_key(key_code key)
{
    const struct key_command *command = command_for_key(key);
    return command && command->run == command_move_cursor ? (enum motion)command->argument : MOTION_NONE;
}
