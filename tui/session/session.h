/* The state of a running browser, and the steps by which commands change it. */
#ifndef NCPROF_TUI_SESSION_SESSION_H
#define NCPROF_TUI_SESSION_SESSION_H

#include "core/query/pattern.h"
#include "tui/cli/options.h"
#include "tui/draw/canvas.h"
#include "tui/overlays/overlays.h"
#include "tui/session/history.h"
#include "tui/session/work.h"
#include "tui/terminal/terminal.h"
#include "tui/theme/settings.h"

struct cursor {
    size_t row;                   /* 0 in a table without rows */
    size_t top;                   /* the first row on screen; in a flame, the first depth */
    size_t name_shift;            /* cells of the row's name that are scrolled off to the left */
    size_t climbed_from;          /* in a flame: the row that "down" leads back to, or NO_ROW */
    bool is_astray;               /* the subject is absent, and is remembered until the cursor moves */
    const struct row_key *wanted; /* then its row's key, or NULL */
};

/* What the last frame had room for. */
struct frame_extent {
    int page;        /* rows that scroll */
    int name_width;  /* for the cursor's name */
    int chart_width; /* 0 without a chart */
    int flame_width; /* that the table was laid out for */
};

/* A run of like steps is one step of history. */
enum step_run { RUN_NONE, RUN_THREADS, RUN_SNAPSHOTS };

struct session {
    struct options *options;
    struct settings settings;
    struct diag own_warnings; /* about the settings and the theme */
    struct terminal terminal;
    struct canvas canvas;
    struct work work;
    struct diag diag; /* of the key in hand */

    struct choices choices;
    struct workspace *workspace;
    struct view_state state;
    struct table *table; /* NULL until a profile has loaded */
    struct table *pane;  /* the butterfly beside a wide table, or NULL */
    struct cursor cursor;
    struct frame_extent extent;
    struct history history;
    enum step_run run, last_run; /* of the key in hand, and of the one before */

    const char *search;             /* in the pool, or NULL */
    struct pattern *search_pattern; /* the same, for underlining */

    struct text message; /* on the key line until the next key */
    bool message_is_warning;
    const struct overlay *overlay; /* or NULL */
    struct prompt prompt;
    struct list list;
    struct help help;
    bool is_over;
};

/* Where the cursor goes in a new table. */
enum landing {
    LAND_HOME,     /* where the view starts: on the subject, the centre, the hottest line */
    LAND_SAME_ROW, /* on the row of the same key, or else the nearest, saying why */
    LAND_SAME_OR_FIRST,
    LAND_FIRST,
};

void session_say(struct session *session, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Moves the diag's error, if any, to the key line. */
void session_say_failure(struct session *session);
/* Puts one of the table's warnings there, if it has that many. */
void session_say_warning(struct session *session, size_t index);
/* A copy of `text` in the pool. NULL, with the diag failed, when memory runs out. */
const char *session_keep(struct session *session, struct slice text);

static inline size_t session_row_count(const struct session *session)
{
    return table_row_count(session->table);
}

static inline struct slice session_cursor_name(const struct session *session)
{
    return table_row_name(session->table, session->cursor.row);
}

/* False, saying so, if there is no row under the cursor. */
bool session_needs_row(struct session *session);
void session_move_cursor(struct session *session, size_t row);
/* For after a search or a change of branches, which work on the rows in place: keeps the change or, if the diag has
 * failed, undoes what was half done. */
bool session_settle_branches(struct session *session);
/* The present state with the cursor's function as its subject, for going to another view. */
struct view_state session_state_for_leaving(struct session *session);
/* The present state, to be changed without leaving the view. */
struct view_state session_state_for_staying(struct session *session);
struct bookmark session_place(struct session *session);

/* Each of these is false, with the diag failed and the screen as it was, if the table cannot be opened. */

/* Shows `state`, placing the cursor as seen from `from`. History is left alone. */
bool session_show(struct session *session, const struct view_state *state, const struct bookmark *from,
                  enum landing landing);
/* Changes the present step. */
bool session_amend(struct session *session, const struct view_state *state, enum landing landing);
/* Adds a step, unless it continues a run. */
bool session_step(struct session *session, const struct view_state *state, enum landing landing);
bool session_return_to(struct session *session, const struct bookmark *place);

/* Reads the inputs, for the first time or again, and keeps the place. */
bool session_load(struct session *session);
/* NULL clears it. On failure the last good search stays. */
bool session_set_search(struct session *session, const char *pattern);
/* Lays a flame out again if the width has changed. */
void session_fit_flame(struct session *session);
void session_close_pane(struct session *session);
void session_free(struct session *session);

#endif
