/* Back and forward: a list of the places that the user has been. A zeroed history is empty and ready. */
#ifndef NCPROF_TUI_SESSION_HISTORY_H
#define NCPROF_TUI_SESSION_HISTORY_H

#include "views/state/state.h"

/* All that it takes to show a screen again. */
struct bookmark {
    struct view_state state;
    const struct row_key *key; /* of the row that the cursor is on, or would be on; or NULL */
    size_t row, top;
};

enum { HISTORY_LIMIT = 500 };

struct history {
    VECTOR(struct bookmark) steps; /* that at `present` is out of date until it is left */
    size_t present;
};

/* Records the place being left, drops the steps ahead, and starts a new one. False when memory runs out. */
bool history_add_step(struct history *history, const struct bookmark *left);
/* The step behind (-1) or ahead (1), or NULL. */
const struct bookmark *history_neighbour(const struct history *history, int direction);
/* Records the place being left for that neighbour. */
void history_move(struct history *history, const struct bookmark *left, int direction);
void history_free(struct history *history);

#endif
