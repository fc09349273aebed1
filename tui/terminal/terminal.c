/* Starting and ending curses, and the terminal's modes. */
#include "tui/terminal/terminal.h"

#include <curses.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/base/number.h"
#include "tui/terminal/description.h"
#include "tui/terminal/signals.h"

enum { DEFAULT_ESCAPE_DELAY = 100, LONGEST_ESCAPE_DELAY = 10000 };

static FILE *open_keyboard(void)
{
    FILE *keyboard = fopen("/dev/tty", "r+e");
    if (keyboard)
        return keyboard;
    /* A chroot has no /dev, and a job under setsid no controlling terminal. */
    const int copy = dup(isatty(STDIN_FILENO) ? STDIN_FILENO : STDOUT_FILENO);
    keyboard = copy < 0 ? NULL : fdopen(copy, "r");
    if (!keyboard && copy >= 0)
        close(copy);
    return keyboard;
}

static int choose_escape_delay(void)
{
    uint64_t delay;
    const bool is_set = number_parse_u64(slice_of(getenv("ESCDELAY")), &delay) && delay <= LONGEST_ESCAPE_DELAY;
    return is_set ? (int)delay : DEFAULT_ESCAPE_DELAY;
}

static bool ask_size(const struct terminal *terminal, struct winsize *size)
{
    return ioctl(fileno(terminal->keyboard), TIOCGWINSZ, size) == 0 && size->ws_row && size->ws_col;
}

/* Curses prefers exported LINES and COLUMNS to the real size, at its start and whenever it takes the terminal back. */
static void drop_exported_size(const struct terminal *terminal)
{
    if (!ask_size(terminal, &(struct winsize){0}))
        return;
    unsetenv("LINES");
    unsetenv("COLUMNS");
}

static void arm_rescue(const struct terminal *terminal)
{
    char sequence[DESCRIPTION_FAREWELL_SIZE];
    description_farewell(sequence);
    signals_arm_rescue(fileno(terminal->keyboard), &terminal->found, slice_of(sequence));
}

bool terminal_is_usable(void)
{
    return isatty(STDOUT_FILENO) && description_moves_cursor();
}

bool terminal_open(struct terminal *terminal, struct progress *work, struct diag *diag)
{
    *terminal = (struct terminal){.escape_delay = choose_escape_delay()};
    terminal->keyboard = open_keyboard();
    /* Before curses starts, or it would put in handlers of its own. */
    const bool has_keyboard = terminal->keyboard && tcgetattr(fileno(terminal->keyboard), &terminal->found) == 0;
    terminal->wake = has_keyboard ? signals_install(work) : -1;
    if (terminal->wake < 0) {
        diag_fail(diag, NOWHERE, "cannot read keys from the terminal: %s; --text prints the view", strerror(errno));
        terminal_close(terminal);
        return false;
    }
    drop_exported_size(terminal);
    terminal->curses = description_start_curses(terminal->keyboard);
    if (!terminal->curses) {
        terminal_close(terminal);
        return diag_fail(diag, NOWHERE, "cannot draw on this terminal; --text prints the view");
    }
    arm_rescue(terminal);
    raw();
    noecho();
    nonl();
    typeahead(-1);
    idlok(stdscr, TRUE);
    terminal_start_afresh(terminal);
    return true;
}

void terminal_close(struct terminal *terminal)
{
    if (terminal->curses) {
        terminal_lend(terminal);
        delscreen(terminal->curses);
    }
    if (terminal->wake >= 0)
        signals_remove();
    if (terminal->keyboard)
        fclose(terminal->keyboard);
    *terminal = (struct terminal){.wake = -1};
}

void terminal_signal_on_interrupt(struct terminal *terminal, bool on)
{
    const int descriptor = fileno(terminal->keyboard);
    struct termios modes;
    if (tcgetattr(descriptor, &modes) != 0)
        return;
    /* NOFLSH, as dropping output in the middle of an escape sequence would garble the screen. */
    const tcflag_t flags = ISIG | NOFLSH;
    modes.c_lflag = on ? modes.c_lflag | flags : modes.c_lflag & ~flags;
    tcsetattr(descriptor, TCSANOW, &modes);
    def_prog_mode(); /* or a resize would undo it */
}

void terminal_lend(struct terminal *terminal)
{
    /* Keys that wait can bring it here twice with no frame between, and leaving twice would move the shell's cursor. */
    if (!isendwin())
        endwin();
    tcsetattr(fileno(terminal->keyboard), TCSADRAIN, &terminal->found);
    signals_disarm_rescue();
}

void terminal_reclaim(struct terminal *terminal)
{
    /* What was typed at the other program was not meant for this one. */
    signals_take_notices();
    arm_rescue(terminal);
    terminal_start_afresh(terminal);
}

void terminal_suspend(struct terminal *terminal)
{
    terminal_lend(terminal);
    signals_stop_job();
    terminal_reclaim(terminal);
}

void terminal_start_afresh(struct terminal *terminal)
{
    struct winsize size;
    if (ask_size(terminal, &size))
        resize_term(size.ws_row, size.ws_col);
    reset_prog_mode();
    clearok(curscr, TRUE);
}
