/* The list of steps. */
#include "tui/session/history.h"

bool history_add_step(struct history *history, const struct bookmark *left)
{
    if (history->present == HISTORY_LIMIT) {
        history->present--;
        memmove(history->steps.items, history->steps.items + 1, history->present * sizeof *left);
    }
    if (!vector_extend(&history->steps, history->present + 2, 0))
        return false;
    history->steps.items[history->present++] = *left;
    history->steps.count = history->present + 1;
    return true;
}

const struct bookmark *history_neighbour(const struct history *history, int direction)
{
    if (direction < 0)
        return history->present > 0 ? &history->steps.items[history->present - 1] : NULL;
    return history->present + 1 < history->steps.count ? &history->steps.items[history->present + 1] : NULL;
}

void history_move(struct history *history, const struct bookmark *left, int direction)
{
    history->steps.items[history->present] = *left;
    history->present = direction < 0 ? history->present - 1 : history->present + 1;
}

void history_free(struct history *history)
{
    vector_free(&history->steps);
    history->present = 0;
}
