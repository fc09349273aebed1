/* Stepping through threads and snapshots, and what the lists offer. */
#include "views/state/steps.h"

#include <inttypes.h>
#include <stdio.h>

#include "views/view.h"

static bool refuse(struct text *message, const char *why)
{
    text_append_string(message, why);
    return false;
}

static bool keep(struct workspace *workspace, struct slice text, const char **field, struct text *message)
{
    const char *kept = pool_keep(workspace_pool(workspace), text);
    if (kept)
        *field = kept;
    return kept || refuse(message, "Out of memory");
}

static bool keep_snapshot(struct workspace *workspace, snapshot_id snapshot, const char **field, struct text *message)
{
    char number[sizeof "18446744073709551615"];
    (void)snprintf(number, sizeof number, "%" PRIu64, profile_snapshot_number(workspace_profile(workspace), snapshot));
    return keep(workspace, slice_of(number), field, message);
}

/* The first or last chosen thread, as `step` goes back or on; the count of threads if all are chosen. */
static bool find_edge_of_choice(const struct profile *profile, const char *names, int step, size_t *edge)
{
    struct diag diag = {0};
    id_vector chosen = {0};
    *edge = profile->threads.count;
    if (names && selection_find_threads(profile, names, &chosen, &diag) && chosen.count &&
        chosen.count < profile->threads.count)
        *edge = step > 0 ? vector_last(&chosen) : chosen.items[0];
    const bool had_memory = diag.failure != FAILURE_MEMORY;
    vector_free(&chosen);
    diag_free(&diag);
    return had_memory;
}

bool step_thread(struct workspace *workspace, struct view_state *state, int step, struct text *message)
{
    const struct profile *profile = workspace_profile(workspace);
    const size_t count = profile->threads.count;
    if (count == 1)
        return refuse(message, "The profile has only one thread");
    size_t from = 0;
    if (!find_edge_of_choice(profile, state->threads, step, &from))
        return refuse(message, "Out of memory");
    const size_t next = (from + (step > 0 ? 1 : count)) % (count + 1);
    if (next < count)
        return keep(workspace, profile_slice(profile, profile->threads.items[next].id), &state->threads, message);
    state->threads = NULL;
    return true;
}

static snapshot_id chosen_snapshot(const struct profile *profile, const char *name)
{
    struct diag diag = {0};
    snapshot_id snapshot = profile->peak;
    if (name && !selection_find_snapshot(profile, name, &snapshot, &diag))
        snapshot = profile->peak;
    diag_free(&diag);
    return snapshot;
}

bool step_snapshot(struct workspace *workspace, struct view_state *state, int step, struct text *message)
{
    const struct profile *profile = workspace_profile(workspace);
    if (profile->snapshots.count == 1)
        return refuse(message, "The profile has only one snapshot");
    const snapshot_id next = snapshot_step(profile, chosen_snapshot(profile, state->snapshot), step);
    if (next == NO_ID)
        return refuse(message, step > 0 ? "No later snapshot has stacks" : "No earlier snapshot has stacks");
    return keep_snapshot(workspace, next, &state->snapshot, message);
}

bool step_to_peak(struct workspace *workspace, struct view_state *state, struct text *message)
{
    if (workspace_profile(workspace)->snapshots.count == 1)
        return refuse(message, "The profile has only one snapshot");
    state->snapshot = NULL;
    return true;
}

bool step_to_snapshot(struct workspace *workspace, snapshot_id snapshot, const char **field, struct text *message)
{
    const struct profile *profile = workspace_profile(workspace);
    const snapshot_id nearest = snapshot_nearest_with_stacks(profile, snapshot);
    if (nearest != snapshot)
        text_format(message, "Snapshot %" PRIu64 " has no stacks; this is %" PRIu64 ", the nearest that has",
                    profile_snapshot_number(profile, snapshot), profile_snapshot_number(profile, nearest));
    return keep_snapshot(workspace, nearest, field, message);
}

bool step_pin_baseline(struct workspace *workspace, struct view_state *state, struct text *message)
{
    const struct profile *profile = workspace_profile(workspace);
    const char *snapshot = NULL;
    if (profile->threads.count == 1 && profile->snapshots.count == 1)
        return refuse(message, "There is no other thread or snapshot to compare with; B names a file");
    if (profile->snapshots.count > 1 &&
        !keep_snapshot(workspace, chosen_snapshot(profile, state->snapshot), &snapshot, message))
        return false;
    state->baseline = NULL;
    state->baseline_snapshot = snapshot;
    state->baseline_threads = profile->threads.count == 1 ? NULL : state->threads ? state->threads : "all";
    text_format(message, "Pinned as the baseline: now choose another %s", snapshot ? "snapshot" : "thread");
    return true;
}

static bool offer(struct workspace *workspace, offer_list *offers, const char *name, const char *help, bool is_current)
{
    const char *kept = pool_keep(workspace_pool(workspace), slice_of(name));
    return kept && vector_push(offers, (struct offer){kept, help, is_current});
}

static bool offer_metrics(struct workspace *workspace, const struct part *part, offer_list *offers)
{
    const struct profile *profile = part->profile;
    for (const struct metric *metric = profile->metrics.items; metric < profile->metrics.items + profile->metrics.count;
         metric++) {
        const char *help = metric->description ? profile_string(profile, metric->description) : unit_name(metric->unit);
        if (!offer(workspace, offers, profile_string(profile, metric->name), help, metric == part->metric))
            return false;
    }
    return true;
}

static bool offer_threads(struct workspace *workspace, const struct part *part, offer_list *offers)
{
    const struct profile *profile = part->profile;
    for (thread_id id = 0; id < profile->threads.count; id++) {
        const struct thread *thread = &profile->threads.items[id];
        if (!offer(workspace, offers, profile_string(profile, thread->id), profile_string(profile, thread->name),
                   !part->has_all_threads && part_has_thread(part, id)))
            return false;
    }
    return true;
}

static bool groups_threads(const struct view_state *state)
{
    return state->view == view_named("threads");
}

static bool offer_groupings(struct workspace *workspace, const struct view_state *state, struct sums *sums,
                            offer_list *offers, struct diag *diag)
{
    if (groups_threads(state))
        return offer(workspace, offers, "thread", "", !state->by_rank) &&
               (!threads_have_ranks(workspace_profile(workspace)) ||
                offer(workspace, offers, "rank", "all threads N.C.T of one N", state->by_rank));
    struct query *query = workspace_query(workspace, state, diag);
    const char *current = items_grouping_name(sums_items(sums)), *name = NULL;
    for (size_t i = 0; (name = query_grouping_choice(query, i, diag)); i++)
        if (!offer(workspace, offers, name, "", strcmp(name, current) == 0))
            return false;
    return diag_ok(diag);
}

bool offers_list(struct workspace *workspace, const struct view_state *state, enum offer_kind kind, offer_list *offers)
{
    struct diag diag = {0};
    struct sums *sums = workspace_select(workspace, state, &diag);
    bool ok = sums;
    if (ok && kind == OFFER_GROUPINGS)
        ok = offer_groupings(workspace, state, sums, offers, &diag);
    else if (ok)
        ok = (kind == OFFER_METRICS ? offer_metrics : offer_threads)(workspace, sums_part(sums), offers);
    sums_release(sums);
    diag_free(&diag);
    return ok;
}

void offer_take(struct view_state *state, enum offer_kind kind, const struct offer *offer)
{
    if (kind == OFFER_METRICS) {
        state->metric = offer->name;
    } else if (groups_threads(state)) {
        state->by_rank = strcmp(offer->name, "rank") == 0;
    } else if (!offer->is_current) {
        /* The subject and a zoom name rows of the old grouping. */
        state->group_by = offer->name;
        state->function = state->zoom = NULL;
        state->path = NULL;
    }
}
