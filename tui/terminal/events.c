/* Waiting for keys and signals. */
#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "tui/terminal/signals.h"
#include "tui/terminal/terminal.h"

/* Once a sequence has plainly begun, its rest is worth a longer wait than a lone Esc: run as keys, it would do harm. */
enum { FOREVER = -1, SEQUENCE_DELAY = 1000 };

/* False if the time ran out. */
static bool receive(struct terminal *terminal, int milliseconds, bool wake_on_signal)
{
    struct pollfd watched[] = {{.fd = fileno(terminal->keyboard), .events = POLLIN},
                               {.fd = terminal->wake, .events = POLLIN}};
    const int ready = poll(watched, wake_on_signal ? 2 : 1, milliseconds);
    if (ready <= 0 || !watched[0].revents)
        return ready != 0;
    const size_t room = sizeof terminal->input - terminal->input_length;
    if (watched[0].revents & (POLLHUP | POLLERR | POLLNVAL)) {
        terminal->has_hung_up = true;
        return true;
    }
    if (room == 0)
        return false;
    const ssize_t got = read(watched[0].fd, terminal->input + terminal->input_length, room);
    if (got > 0)
        terminal->input_length += (size_t)got;
    else if (got == 0 || (errno != EINTR && errno != EAGAIN))
        terminal->has_hung_up = true;
    return true;
}

static void discard(struct terminal *terminal, size_t length)
{
    terminal->input_length -= length;
    memmove(terminal->input, terminal->input + length, terminal->input_length);
}

static key_code take_key(struct terminal *terminal)
{
    key_code key;
    size_t length;
    while (!(length = key_decode((struct slice){terminal->input, terminal->input_length}, &key))) {
        const bool is_lone_escape = terminal->input_length == 1 && terminal->input[0] == PRESS_ESCAPE;
        if (terminal->has_hung_up ||
            !receive(terminal, is_lone_escape ? terminal->escape_delay : SEQUENCE_DELAY, false)) {
            terminal->input_length = 0;
            return is_lone_escape ? PRESS_ESCAPE : PRESS_NOTHING;
        }
    }
    discard(terminal, length);
    return key;
}

static struct event take_signal(struct terminal *terminal)
{
    const unsigned notices = signals_take_notices();
    if (notices & (NOTICE_RESIZE | NOTICE_CONTINUE))
        terminal_start_afresh(terminal);
    if (notices & NOTICE_INTERRUPT)
        return (struct event){EVENT_KEY, CONTROL('C')};
    if (notices & NOTICE_SUSPEND)
        return (struct event){EVENT_KEY, CONTROL('Z')};
    return (struct event){.kind = notices ? EVENT_REPAINT : EVENT_NONE};
}

struct event terminal_next_event(struct terminal *terminal, bool wait)
{
    for (;;) {
        if (terminal->has_hung_up)
            return (struct event){.kind = EVENT_HANG_UP};
        const struct event signalled = take_signal(terminal);
        if (signalled.kind != EVENT_NONE)
            return signalled;
        if (terminal->input_length) {
            const key_code key = take_key(terminal);
            if (key != PRESS_NOTHING)
                return (struct event){EVENT_KEY, key};
        } else if (!receive(terminal, wait ? FOREVER : 0, true)) {
            return (struct event){.kind = EVENT_NONE};
        }
    }
}

bool terminal_wants_stop(struct terminal *terminal)
{
    const struct event signalled = take_signal(terminal);
    if (signalled.key == CONTROL('Z'))
        terminal_suspend(terminal);
    receive(terminal, 0, false);
    const size_t found = slice_find_byte((struct slice){terminal->input, terminal->input_length}, CONTROL('C'));
    if (found != SLICE_NOT_FOUND)
        discard(terminal, found + 1);
    return found != SLICE_NOT_FOUND || signalled.key == CONTROL('C') || terminal->has_hung_up;
}
