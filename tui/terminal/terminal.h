/* The terminal: taking it over, reading its keys, lending it out and giving it back. Output goes to standard output;
 * keys come from the controlling terminal, so that a profile can come down a pipe. */
#ifndef NCPROF_TUI_TERMINAL_TERMINAL_H
#define NCPROF_TUI_TERMINAL_TERMINAL_H

#include <stdio.h>
#include <termios.h>

#include "core/base/diag.h"
#include "tui/terminal/keys.h"

enum { TERMINAL_INPUT_SIZE = 4096 };

struct terminal {
    struct screen *curses;
    FILE *keyboard;
    int wake;             /* readable when a signal has come */
    struct termios found; /* the modes to leave behind */
    int escape_delay;     /* in milliseconds */
    char input[TERMINAL_INPUT_SIZE];
    size_t input_length;
    bool has_hung_up;
};

enum event_kind {
    EVENT_NONE,
    EVENT_KEY, /* SIGINT and SIGTSTP come as their keys */
    EVENT_REPAINT,
    EVENT_HANG_UP,
};

struct event {
    enum event_kind kind;
    key_code key;
};

/* Whether there are keys to read and a cursor to move. */
bool terminal_is_usable(void);
/* ^C and SIGINT cancel `work`. */
bool terminal_open(struct terminal *terminal, struct progress *work, struct diag *diag);
void terminal_close(struct terminal *terminal);

/* With `wait`, sleeps until something happens. */
struct event terminal_next_event(struct terminal *terminal, bool wait);
/* For long work: whether ^C was pressed or the line has dropped. ^C discards the keys before it; others wait. */
bool terminal_wants_stop(struct terminal *terminal);
/* Makes ^C a signal, for work that may sleep in a system call; or a key again. */
void terminal_signal_on_interrupt(struct terminal *terminal, bool on);

/* Gives the terminal to another program, and takes it back. */
void terminal_lend(struct terminal *terminal);
void terminal_reclaim(struct terminal *terminal);
void terminal_suspend(struct terminal *terminal);
/* Takes the present size, and makes the next frame paint every cell. */
void terminal_start_afresh(struct terminal *terminal);

#endif
