/* Terminal descriptions: TERM's own, then xterm's, then one that is built in. */
#include "tui/terminal/description.h"

#include <stdlib.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/base/text.h"

/* Last, since it defines a macro for every capability. */
#include <curses.h>
#include <term.h>

/* For a static binary on a machine with no terminfo files. It is what `tic` and `infocmp -0 -Q2 -q` make of:
 *
 *   ncprof|ANSI terminal,
 *    am, msgr, xenl, colors#8, cols#80, lines#24, pairs#64,
 *    bold=\E[1m, civis=\E[?25l, clear=\E[H\E[2J, cnorm=\E[?25h, cr=\r, csr=\E[%i%p1%d;%p2%dr,
 *    cub1=^H, cud1=\n, cuf1=\E[C, cup=\E[%i%p1%d;%p2%dH, cuu1=\E[A, dim=\E[2m, ed=\E[J, el=\E[K,
 *    home=\E[H, ind=\n, rmam=\E[?7l, smam=\E[?7h, op=\E[39;49m, rev=\E[7m, ri=\EM, rmcup=\E[?1049l, rmul=\E[24m,
 *    setab=\E[4%p1%dm, setaf=\E[3%p1%dm, sgr0=\E[m, smcup=\E[?1049h, smul=\E[4m,
 */
static const char built_in_description[] =
    "b64:GgEVAA8ADwBpAbAAbmNwcm9mfEFOU0kgdGVybWluYWwAAAEAAAEAAAAAAAAAAAABUAD__xgA__________________________8IAEAA__"
    "___wAAAgD__xMAGwAfAP____8jADQANgA6AEEA__9DAEoA__9OAP__________________UgBXAP__YAD_______9lAP__agD_____bwBzAP__"
    "_____3wA______________________________________________________________________________________________________"
    "______________________________________________________________________________________________________________"
    "____________ggCEAP____________________________________________________-HAI0A__________________________________"
    "______________________________________________________________________________________________________________"
    "______________________________________________________________________________________________________________"
    "______________________________________________________________________________________________________________"
    "____________________kwD_______________________________________________________________________________________"
    "___________________________________________________________________________5wApgANABtbJWklcDElZDslcDIlZHIAG1tI"
    "G1sySgAbW0sAG1tKABtbJWklcDElZDslcDIlZEgACgAbW0gAG1s_MjVsAAgAG1s_MjVoABtbQwAbW0EAG1sxbQAbWz8xMDQ5aAAbWzJtABtbN2"
    "0AG1s0bQAbW20AG1s_MTA0OWwAG1syNG0ACgAbTQAbWz83aAAbWz83bAAbWzM5OzQ5bQAbWzMlcDElZG0AG1s0JXAxJWRtAA==";

enum { HARDCOPY = 1 }; /* setupterm()'s status for a terminal that it knows, and refuses */

bool description_moves_cursor(void)
{
    if (slice_is(slice_of(getenv("TERM")), "dumb"))
        return false;
    int status;
    if (setupterm(NULL, STDOUT_FILENO, &status) != OK)
        return status != HARDCOPY;
    const bool moves = tigetstr("cup") != NULL;
    del_curterm(cur_term);
    return moves;
}

/* A newterm() that fails keeps memory, so ask first. */
static SCREEN *start_if_known(const char *name, FILE *keyboard)
{
    int status;
    if (!name || !*name || setupterm((NCURSES_CONST char *)name, STDOUT_FILENO, &status) != OK)
        return NULL;
    del_curterm(cur_term);
    return newterm((NCURSES_CONST char *)name, stdout, keyboard);
}

static SCREEN *start_with_built_in(FILE *keyboard)
{
    const char *own = getenv("TERMINFO");
    struct text saved = {0};
    text_append(&saved, slice_of(own));
    setenv("TERMINFO", built_in_description, 1);
    SCREEN *screen = start_if_known("ncprof", keyboard);
    if (saved.length)
        setenv("TERMINFO", saved.data, 1);
    else
        unsetenv("TERMINFO");
    text_free(&saved);
    return screen;
}

struct screen *description_start_curses(FILE *keyboard)
{
    const char *const names[] = {getenv("TERM"), "xterm-256color", "xterm"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        SCREEN *screen = start_if_known(names[i], keyboard);
        if (screen)
            return screen;
    }
    return start_with_built_in(keyboard);
}

void description_farewell(char sequence[DESCRIPTION_FAREWELL_SIZE])
{
    /* Curses turns the margin off while it writes the last cell. */
    static const char *const capabilities[] = {"sgr0", "op", "smam", "cnorm", "rmcup"};
    size_t length = 0;
    for (size_t i = 0; i < COUNT_OF(capabilities); i++) {
        struct slice bytes = slice_of(tigetstr((NCURSES_CONST char *)capabilities[i]));
        bytes = slice_head(bytes, slice_find(bytes, "$<")); /* a delay, which only tputs() understands */
        if (bytes.length && length + bytes.length < DESCRIPTION_FAREWELL_SIZE) {
            memcpy(sequence + length, bytes.data, bytes.length);
            length += bytes.length;
        }
    }
    sequence[length] = '\0';
}
