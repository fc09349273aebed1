/* The key table, from which the keys, the hints and the help all come, and the commands that it names. */
#ifndef NCPROF_COMMANDS_COMMANDS_H
#define NCPROF_COMMANDS_COMMANDS_H

#include "tui/session/session.h"

enum command_group { GROUP_NONE, GROUP_MOVE, GROUP_NARROW, GROUP_CHOOSE, GROUP_OTHER };

struct command {
    key_code keys[3];
    int argument;
    void (*run)(struct session *session, int argument);
    const char *label, *help; /* its line in the help's list of every key */
    struct {
        enum command_group group;
        const char *keys, *meaning;
    } summary; /* optional: a line on the help's first page, for it and its neighbours */
    struct {
        const char *keys, *meaning;
    } hint;              /* optional: for the key line */
    bool works_anywhere; /* in a prompt, a list and the help too */
};

extern const struct command commands[];
extern const size_t command_count;

/* NULL if there is none. */
const struct command *command_for_key(key_code key);
const struct view *view_with_key(key_code key);
bool command_works_anywhere(key_code key);
void command_run(struct session *session, key_code key);
/* Whether it closes a list or the help. */
bool key_leaves(key_code key);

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
void move_cursor(struct session *session, int motion);
void move_sideways(struct session *session, int direction);
void change_branch(struct session *session, int change);
/* flame.c */
void flame_move(struct session *session, enum motion motion);
void flame_move_sideways(struct session *session, int direction);
/* travel.c */
void open_view(struct session *session, int key);
void go_into(struct session *session, int unused);
void travel(struct session *session, int direction);
/* sort.c */
/* The cursor keeps its row, except on the first, where it stays to show the new leader. */
enum landing landing_after_reordering(const struct session *session);
void sort_sideways(struct session *session, int direction);
void reverse_sort(struct session *session, int unused);
void list_sorts(struct session *session, int unused);
/* search.c */
void ask_search(struct session *session, int unused);
void repeat_search(struct session *session, int direction);
/* Completes to the pattern of a row's name. */
void complete_name(struct session *session, struct completions *completions);
/* lenses.c */
void ask_filter(struct session *session, int unused);
void ask_lens(struct session *session, int lens_key);
void toggle_folding(struct session *session, int unused);
void toggle_inversion(struct session *session, int unused);
void clear_lenses(struct session *session, int unused);
/* selection.c */
void ask_threads(struct session *session, int unused);
void next_thread(struct session *session, int direction);
void next_snapshot(struct session *session, int direction);
void go_to_peak(struct session *session, int unused);
void list_choices(struct session *session, int offer_kind);
void ask_baseline(struct session *session, int unused);
void pin_baseline(struct session *session, int unused);
/* export.c */
void ask_export(struct session *session, int unused);
void copy_name(struct session *session, int unused);
void copy_table(struct session *session, int unused);
/* program.c */
void toggle_whole_names(struct session *session, int unused);
void edit_source(struct session *session, int unused);
void reload(struct session *session, int unused);
void show_help(struct session *session, int unused);
void quit(struct session *session, int unused);
void repaint(struct session *session, int unused);
void suspend(struct session *session, int unused);
bool reads_standard_input(const struct options *options);

#endif
