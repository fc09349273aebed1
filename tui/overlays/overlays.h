/* What can lie over the view and take its keys: a prompt, a list, or the help. They are states of the one loop. */
#ifndef NCPROF_TUI_OVERLAYS_OVERLAYS_H
#define NCPROF_TUI_OVERLAYS_OVERLAYS_H

#include "tui/overlays/line.h"
#include "tui/session/history.h"
#include "views/write/export.h"

struct session;

struct overlay {
    void (*handle_key)(struct session *session, key_code key);
    /* Optional: does what was put off while more keys were waiting. */
    void (*catch_up)(struct session *session);
    /* Over the view, the key line included. */
    void (*draw)(struct session *session);
};

/* Prompts. */

/* Prompts of one kind of answer recall each other's. */
enum answer { ANSWER_PATTERN, ANSWER_THREADS, ANSWER_BASELINE, ANSWER_EXPORT, ANSWER_KINDS };

/* What Tab can make of the text: the texts themselves, in no order. */
struct completions {
    struct slice start; /* that they must have */
    struct strings found;
    bool has_failed;
};

struct question {
    const char *label;
    const char *hints; /* for draw_hints_at_end() */
    enum answer answer;
    /* Optional: takes effect while the text is typed. False, with the diag failed, for a text that cannot. */
    bool (*preview)(struct session *session, const char *text);
    /* Optional: undoes the previews. */
    void (*restore)(struct session *session);
    /* False keeps the prompt open. */
    bool (*accept)(struct session *session, const char *text);
    void (*complete)(struct session *session, struct completions *completions);
    /* Optional: draws upwards from the row above the prompt. */
    void (*draw_above)(struct session *session, int row);
};

struct prompt {
    const struct question *question;
    struct line line;
    struct bookmark origin;
    const char *origin_search;
    bool awaits_preview;
    bool awaits_consent; /* the question in `note` has been asked, and Enter is its yes */
    struct text note;    /* on a line under the prompt */
    bool note_is_error;
    size_t error_offset; /* in the text, or SIZE_MAX */

    struct word_list past[ANSWER_KINDS]; /* oldest first */
    size_t recalled;                     /* how far back; 0 is `draft` */
    const char *draft;

    struct text export_preview;
    enum export_format export_format; /* of the preview */
    size_t export_rows;
};

/* The line starts empty. It does not open if memory runs out. */
void prompt_open(struct session *session, const struct question *question);
/* After each key: a line that memory was too short for is not what was typed, and must never be acted on. */
void prompt_give_up_if_cut(struct session *session);
void prompt_free(struct prompt *prompt);

/* Keeps a text if it has the wanted start. */
void completions_add(struct completions *completions, struct slice text);
void completions_add_paths(struct session *session, struct completions *completions);
/* Appends the path with a leading "~/" made the home folder, as no shell has seen it. */
void prompt_expand_path(struct text *out, const char *path);

/* Lists. */

struct list_item {
    const char *label, *note; /* in the pool */
    bool is_current;
};

struct list {
    const char *title;
    VECTOR(struct list_item) items;
    /* False keeps the list open. */
    bool (*choose)(struct session *session, size_t index);
    bool is_whole_screen; /* with nothing under it, so that leaving it quits */
    size_t cursor, top;
    struct line search;
    bool is_typing;
    size_t search_origin;
};

/* Starts an empty list. Add its items, then show it. */
void list_begin(struct session *session, const char *title, bool (*choose)(struct session *, size_t));
bool list_add(struct session *session, struct list_item item);
void list_show(struct session *session);
void list_free(struct list *list);

/* Offers the unrelated profiles of a folder. */
bool chooser_open(struct session *session);

/* Help. */

struct help {
    int top;
};

void help_open(struct session *session);

#endif
