/* What views are opened on: a profile, the baselines that states have named, and cached sums. */
#ifndef NCPROF_VIEWS_WORKSPACE_H
#define NCPROF_VIEWS_WORKSPACE_H

#include "core/formats/load/load.h"
#include "core/query/query.h"
#include "views/state/state.h"

struct workspace;

/* As load_profile(). The paths, the options and the pool must outlive the workspace. To reload, load another
 * workspace with the same pool: states and row keys carry over. */
struct workspace *workspace_load(struct word_list inputs, const struct load_options *options, struct state_pool *pool,
                                 struct choices *choices, struct diag *diag);
/* The same for a profile in hand, which the workspace frees, even on failure. */
struct workspace *workspace_adopt(struct profile *profile, struct word_list inputs, const struct load_options *options,
                                  struct state_pool *pool, struct diag *diag);
/* Close its tables first. Accepts NULL. */
void workspace_free(struct workspace *workspace);

const struct profile *workspace_profile(const struct workspace *workspace);
struct state_pool *workspace_pool(const struct workspace *workspace);
/* Warnings that are not about the profile, such as a broken theme, for every table to list. */
bool workspace_add_warnings(struct workspace *workspace, const struct diag *from);
const struct diag *workspace_warnings(const struct workspace *workspace);
/* Whether writing to `path` would replace a file that was read for the profile or a baseline. */
bool workspace_reads(const struct workspace *workspace, const char *path);
/* Makes a file that a view has read count as an input. */
void workspace_note_read(struct workspace *workspace, const char *path);

/* The query for the state's baseline, which it loads if need be. It belongs to the workspace. */
struct query *workspace_query(struct workspace *workspace, const struct view_state *state, struct diag *diag);
/* What the state sums, lenses applied. End with sums_release(). */
struct sums *workspace_select(struct workspace *workspace, const struct view_state *state, struct diag *diag);
struct word_list workspace_inputs(const struct workspace *workspace);
const struct load_options *workspace_load_options(const struct workspace *workspace);
/* Which of the items look alike. It belongs to the workspace; NULL when memory runs out. */
const struct namesakes *workspace_namesakes(struct workspace *workspace, const struct items *items);

#endif
