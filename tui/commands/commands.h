/* The key table, from which the keys, the hints and the help all come, and the commands that it names. */
#ifndef NCPROF_TUI_COMMANDS_COMMANDS_H
#define NCPROF_TUI_COMMANDS_COMMANDS_H

#include "tui/session/session.h"

enum summary_group { SUMMARY_NONE, SUMMARY_MOVE, SUMMARY_NARROW, SUMMARY_CHOOSE, SUMMARY_OTHER };

struct key_command {
    key_code keys[3];
    int argument;
    void (*run)(struct session *session, int argument);
    const char *label, *help; /* its line in the help's list of every key */
    struct {
        enum summary_group group;
        const char *keys, *meaning;
    } summary; /* optional: a line on the help's first page, for it and its neighbours */
    struct {
        const char *keys, *meaning;
    } hint;              /* optional: for the key line */
    bool works_anywhere; /* in a prompt, a list and the help too */
};

extern const struct key_command commands[];
extern const size_t command_count;

/* NULL if there is none. */
const struct key_command *command_for_key(key_code key);
const struct view *command_view_for_key(key_code key);
bool command_works_anywhere(key_code key);
void command_run(struct session *session, key_code key);
/* Whether it closes a list or the help. */
bool command_key_leaves(key_code key);

enum motion {
    MOTION_NONE,
    MOTION_DOWN,
    MOTION_UP,
    MOTION_PAGE_DOWN,
    MOTION_PAGE_UP,
    MOTION_HALF_DOWN,
    MOTION_HALF_UP,
    MOTION_FIRST,
    MOTION_LAST,
};

enum motion motion_of_key(key_code key);
/* Where it leads among `count` places, of which `page` show. */
size_t motion_apply(enum motion motion, size_t from, size_t count, size_t page);

enum lens_key { KEY_FOR_FOCUS, KEY_FOR_IGNORE, KEY_FOR_HIDE };
enum { BACKWARDS = -1, FORWARDS = 1 };

/* move.c */
void command_move_cursor(struct session *session, int motion);
void command_move_sideways(struct session *session, int direction);
void command_change_branch(struct session *session, int change);
/* flame.c */
void command_flame_move(struct session *session, enum motion motion);
void command_flame_move_sideways(struct session *session, int direction);
/* travel.c */
void command_open_view(struct session *session, int key);
void command_go_into(struct session *session, int unused);
void command_travel(struct session *session, int direction);
/* sort.c */
/* The cursor keeps its row, except on the first, where it stays to show the new leader. */
enum landing command_landing_after_sort(const struct session *session);
void command_sort_sideways(struct session *session, int direction);
void command_reverse_sort(struct session *session, int unused);
void command_list_sorts(struct session *session, int unused);
/* search.c */
void command_ask_search(struct session *session, int unused);
void command_repeat_search(struct session *session, int direction);
/* Completes to the pattern of a row's name. */
void completions_add_names(struct session *session, struct completions *completions);
/* lenses.c */
void command_ask_filter(struct session *session, int unused);
void command_ask_lens(struct session *session, int lens_key);
void command_toggle_folding(struct session *session, int unused);
void command_toggle_inversion(struct session *session, int unused);
void command_clear_lenses(struct session *session, int unused);
/* selection.c */
void command_ask_threads(struct session *session, int unused);
void command_next_thread(struct session *session, int direction);
void command_next_snapshot(struct session *session, int direction);
void command_go_to_peak(struct session *session, int unused);
void command_list_choices(struct session *session, int offer_kind);
void command_ask_baseline(struct session *session, int unused);
void command_pin_baseline(struct session *session, int unused);
/* export.c */
void command_ask_export(struct session *session, int unused);
void command_copy_name(struct session *session, int unused);
void command_copy_table(struct session *session, int unused);
/* program.c */
void command_toggle_whole_names(struct session *session, int unused);
void command_edit_source(struct session *session, int unused);
void command_reload(struct session *session, int unused);
void command_show_help(struct session *session, int unused);
void command_quit(struct session *session, int unused);
void command_repaint(struct session *session, int unused);
void command_suspend(struct session *session, int unused);

#endif
