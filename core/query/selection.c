/* From the user's names for metrics, snapshots and threads to their ids. */
#include "core/query/selection.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/base/compare.h"
#include "core/base/number.h"
#include "core/query/engine/known_names.h"

const char *lens_kind_name(enum lens_kind kind)
{
    static const char *const names[] = {
        [LENS_FOCUS] = "focus", [LENS_IGNORE] = "ignore", [LENS_HIDE] = "hide", [LENS_ONLY] = "only"};
    return names[kind];
}

void zoom_append(struct text *path, struct slice name)
{
    if (path->length)
        text_append_byte(path, ';');
    for (size_t i = 0; i < name.length; i++) {
        if (name.data[i] == ';' || name.data[i] == '\\')
            text_append_byte(path, '\\');
        text_append_byte(path, name.data[i]);
    }
}

bool zoom_take(struct slice *path, struct text *name)
{
    if (!path->length)
        return false;
    text_truncate(name, 0);
    while (path->length && !slice_take(path, ";")) {
        if (slice_starts(*path, "\\;") || slice_starts(*path, "\\\\"))
            *path = slice_from(*path, 1);
        text_append_byte(name, *path->data);
        *path = slice_from(*path, 1);
    }
    return true;
}

/* Metrics */

bool selection_find_metric(const struct profile *profile, const char *name, uint32_t *metric, struct diag *diag)
{
    const struct slice wanted = slice_of(name);
    *metric = profile->default_metric;
    if (!wanted.length)
        return true;
    size_t alike = 0;
    for (uint32_t i = 0; i < profile->metrics.count; i++) {
        const struct slice candidate = profile_slice(profile, profile->metrics.items[i].name);
        if (!slice_equal_ignoring_case(candidate, wanted))
            continue;
        *metric = i;
        alike++;
        if (slice_equal(candidate, wanted))
            return true;
    }
    if (alike == 1)
        return true;
    struct known_names choices = {0};
    for (size_t i = 0; i < profile->metrics.count; i++)
        known_names_add(&choices, profile_slice(profile, profile->metrics.items[i].name));
    return known_names_refuse(&choices, "metric", wanted, diag);
}

/* Snapshots */

static bool refuse_snapshot(const struct profile *profile, struct slice wanted, struct diag *diag)
{
    struct known_names choices = {0};
    known_names_add(&choices, SLICE("peak"));
    known_names_add(&choices, SLICE("last"));
    for (snapshot_id end = 0; end < profile->snapshots.count;) {
        const uint64_t first = profile_snapshot_number(profile, end);
        uint64_t last = first;
        while (++end < profile->snapshots.count && profile_snapshot_number(profile, end) == last + 1)
            last++;
        char run[2 * NUMBER_TEXT_SIZE];
        if (first == last)
            snprintf(run, sizeof run, "%" PRIu64, first);
        else
            snprintf(run, sizeof run, "%" PRIu64 " to %" PRIu64, first, last);
        known_names_add(&choices, slice_of(run));
    }
    return known_names_refuse(&choices, "snapshot", wanted, diag);
}

bool selection_find_snapshot(const struct profile *profile, const char *name, snapshot_id *snapshot, struct diag *diag)
{
    const struct slice wanted = slice_trim(slice_of(name));
    *snapshot = slice_is(wanted, "last") ? (snapshot_id)profile->snapshots.count - 1 : profile->peak;
    if (!wanted.length || slice_is(wanted, "peak") || slice_is(wanted, "last"))
        return true;
    uint64_t number = 0;
    if (number_parse_u64(wanted, &number))
        for (*snapshot = 0; *snapshot < profile->snapshots.count; ++*snapshot)
            if (profile_snapshot_number(profile, *snapshot) == number)
                return true;
    return refuse_snapshot(profile, wanted, diag);
}

snapshot_id snapshot_step(const struct profile *profile, snapshot_id from, int direction)
{
    /* Stepping below 0 wraps round, and so ends the loop too. */
    for (snapshot_id at = from + (snapshot_id)direction; at < profile->snapshots.count; at += (snapshot_id)direction)
        if (profile->snapshots.items[at].has_stacks)
            return at;
    return NO_ID;
}

snapshot_id snapshot_nearest_with_stacks(const struct profile *profile, snapshot_id from)
{
    if (profile->snapshots.items[from].has_stacks)
        return from;
    const snapshot_id before = snapshot_step(profile, from, -1), after = snapshot_step(profile, from, 1);
    if (before == NO_ID)
        return after == NO_ID ? from : after;
    return after == NO_ID || from - before <= after - from ? before : after;
}

/* Threads */

static struct slice thread_text(const struct profile *profile, thread_id thread)
{
    return profile_slice(profile, profile->threads.items[thread].id);
}

struct slice thread_rank(const struct profile *profile, thread_id thread)
{
    const struct slice id = thread_text(profile, thread);
    struct slice rest = id;
    uint64_t number = 0;
    if (number_take_u64(&rest, &number) && slice_take(&rest, ".") && number_take_u64(&rest, &number) &&
        slice_take(&rest, ".") && number_parse_u64(rest, &number))
        return slice_head(id, slice_find_byte(id, '.'));
    return SLICE("");
}

bool threads_have_ranks(const struct profile *profile)
{
    for (thread_id thread = 0; thread < profile->threads.count; thread++)
        if (!thread_rank(profile, thread).length)
            return false;
    return true;
}

thread_id thread_with_id(const struct profile *profile, struct slice id)
{
    struct bisection search = {.high = profile->threads.count};
    while (bisection_goes_on(&search))
        bisection_narrow(&search, slice_compare_natural(thread_text(profile, (thread_id)search.middle), id) < 0);
    const thread_id found = (thread_id)search.low;
    return found < profile->threads.count && slice_equal(thread_text(profile, found), id) ? found : NO_ID;
}

/* "7" or "0-3". */
static bool parse_range(struct slice word, uint64_t *first, uint64_t *last)
{
    if (!number_take_u64(&word, first))
        return false;
    *last = *first;
    return !word.length || (slice_take(&word, "-") && number_parse_u64(word, last));
}

static bool thread_is_in_range(const struct profile *profile, thread_id thread, uint64_t first, uint64_t last)
{
    const struct slice rank = thread_rank(profile, thread);
    uint64_t number = 0;
    return number_parse_u64(rank.length ? rank : thread_text(profile, thread), &number) && number >= first &&
           number <= last;
}

/* The word is the thread's name; or the start of its id, up to a separator. */
static bool thread_is_called(const struct profile *profile, thread_id thread, struct slice word)
{
    const struct slice id = thread_text(profile, thread);
    return slice_equal(profile_slice(profile, profile->threads.items[thread].name), word) ||
           (id.length > word.length && slice_equal(slice_head(id, word.length), word) &&
            strchr(".:/", id.data[word.length]));
}

/* Tries the word as an id, then as numbers, then as a name. False if it means no thread. */
static bool mark_threads(const struct profile *profile, struct slice word, bool *marks)
{
    const thread_id exact = thread_with_id(profile, word);
    if (exact != NO_ID) {
        marks[exact] = true;
        return true;
    }
    bool found = false;
    uint64_t first = 0, last = 0;
    if (parse_range(word, &first, &last))
        for (thread_id thread = 0; thread < profile->threads.count; thread++)
            if (thread_is_in_range(profile, thread, first, last))
                found = marks[thread] = true;
    if (found)
        return true;
    for (thread_id thread = 0; thread < profile->threads.count; thread++)
        if (thread_is_called(profile, thread, word) || !word.length || slice_is(word, "all"))
            found = marks[thread] = true;
    return found;
}

static bool refuse_thread(const struct profile *profile, struct slice word, struct diag *diag)
{
    struct known_names choices = {0};
    for (thread_id thread = 0; thread < profile->threads.count; thread++)
        known_names_add(&choices, thread_text(profile, thread));
    return known_names_refuse(&choices, "thread", word, diag);
}

static bool mark_list(const struct profile *profile, struct slice list, bool *marks, struct diag *diag)
{
    /* An id or a name may itself hold a comma. */
    if (mark_threads(profile, list, marks))
        return true;
    const struct slice whole = list;
    bool found = false;
    while (list.length) {
        const struct slice word = slice_trim(slice_take_field(&list, ','));
        if (word.length && !mark_threads(profile, word, marks))
            return refuse_thread(profile, word, diag);
        found = found || word.length;
    }
    return found || refuse_thread(profile, whole, diag);
}

bool selection_find_threads(const struct profile *profile, const char *names, id_vector *threads, struct diag *diag)
{
    threads->count = 0;
    bool *marks = memory_zeroed(profile->threads.count, sizeof *marks);
    bool ok = diag_allocated(diag, marks != NULL) && mark_list(profile, slice_trim(slice_of(names)), marks, diag);
    for (thread_id thread = 0; ok && thread < profile->threads.count; thread++)
        ok = !marks[thread] || diag_allocated(diag, vector_push(threads, thread));
    memory_free(marks);
    return ok;
}
