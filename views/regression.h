/* The verdict of --fail-above. */
#ifndef NCPROF_VIEWS_REGRESSION_H
#define NCPROF_VIEWS_REGRESSION_H

#include "views/workspace.h"

/* Appends a line for each function whose self cost grew by more than `percent` of the baseline's total, the worst
 * first, and then one for the total if it did. Fails, so as never to pass, where either side lacks data. */
bool regression_find(struct workspace *workspace, const struct view_state *state, double percent, struct text *out,
                     struct diag *diag);

#endif
