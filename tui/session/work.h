/* Long work: its progress line, and the ^C that stops it. */
#ifndef NCPROF_TUI_SESSION_WORK_H
#define NCPROF_TUI_SESSION_WORK_H

#include "tui/draw/canvas.h"
#include "tui/terminal/terminal.h"

struct work {
    struct progress progress;
    struct terminal *terminal;
    struct canvas *canvas;
    double next_look, next_line; /* when to look for ^C and to draw, in milliseconds */
    double quiet_until;
    bool is_reading;
    bool has_offered_stop; /* "^C stop" was shown, and no key has answered it */
};

enum { WORK_QUIET_MILLISECONDS = 200 };

void work_init(struct work *work, struct terminal *terminal, struct canvas *canvas);
/* Call it before anything that may take long. */
void work_begin(struct work *work);
/* Drops a ^C that came too late to stop long work, and would otherwise quit. */
void work_end(struct work *work);
/* For each key: whether "^C stop" may still have been on screen, at the far end of a slow link, as it was pressed. */
bool work_withdraw_stop(struct work *work);

#endif
