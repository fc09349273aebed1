/* The list that opens for a folder with several unrelated profiles. */
#include <time.h>

#include "tui/session/session.h"
#include "views/display/figure.h"

static bool open_choice(struct session *session, size_t index)
{
    const struct choice *choice = &session->choices.list.items[index];
    session->options->inputs = (struct word_list){choice->paths, choice->path_count};
    return session_load(session);
}

static const char *describe(struct session *session, const struct choice *choice)
{
    char date[sizeof "-2147483648-12-31 23:59"] = "";
    const time_t modified = (time_t)choice->modified;
    struct tm parts;
    if (localtime_r(&modified, &parts))
        strftime(date, sizeof date, "%Y-%m-%d %H:%M", &parts);
    struct text size = {0}, note = {0};
    figure_amount(&size, (double)choice->size, UNIT_BYTES);
    text_format(&note, "%-11s %9s  %s", choice->format, text_string(&size), date);
    const char *kept = session_keep(session, text_slice(&note));
    diag_allocated(&session->diag, !size.failed && !note.failed);
    text_free(&size);
    text_free(&note);
    return kept;
}

bool chooser_open(struct session *session)
{
    list_begin(session, "Several profiles are here, newest first. Which one?", open_choice);
    session->list.is_whole_screen = true;
    for (size_t i = 0; i < session->choices.list.count; i++) {
        const struct choice *choice = &session->choices.list.items[i];
        if (!list_add(session, (struct list_item){.label = choice->name, .note = describe(session, choice)}))
            return false;
    }
    list_show(session);
    return diag_ok(&session->diag);
}
