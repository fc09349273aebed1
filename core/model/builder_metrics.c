/* Declaring columns and metrics. There are few, so they are searched in order. */
#include "core/base/limits.h"
#include "core/model/builder_state.h"

static bool has_room_for_metric(struct builder *builder, size_t count)
{
    return count < LIMIT_METRICS ||
           diag_fail(builder->diag, NOWHERE, "more metrics than the limit of %d", LIMIT_METRICS);
}

static column_id find_column(const struct profile *profile, struct column wanted)
{
    for (column_id id = COLUMN_CHILD_CALLS + 1; id < profile->columns.count; id++) {
        if (profile->columns.items[id].name == wanted.name && profile->columns.items[id].divisor == wanted.divisor)
            return id;
    }
    return NO_ID;
}

column_id builder_intern_column(struct builder *builder, struct column column)
{
    struct profile *profile = &builder->profile;
    if (!builder_ok(builder))
        return NO_ID;
    const column_id found = find_column(profile, column);
    if (found != NO_ID || !has_room_for_metric(builder, profile->columns.count - (COLUMN_CHILD_CALLS + 1)) ||
        !diag_allocated(builder->diag, vector_push(&profile->columns, column)))
        return found;
    return (column_id)profile->columns.count - 1;
}

double builder_checked_divisor(struct builder *builder, double divisor)
{
    if (divisor == 0)
        return 1;
    if (!(divisor >= 1e-30 && divisor <= 1e30))
        diag_fail(builder->diag, NOWHERE, "a unit's scale of %g makes no sense", divisor);
    return divisor;
}

column_id builder_column(struct builder *builder, struct slice name, double divisor)
{
    divisor = builder_checked_divisor(builder, divisor);
    return builder_intern_column(builder, (struct column){builder_string(builder, name), divisor});
}

static struct metric *find_metric(struct builder *builder, string_id name)
{
    for (size_t i = 0; i < builder->profile.metrics.count; i++) {
        if (builder->profile.metrics.items[i].name == name)
            return &builder->profile.metrics.items[i];
    }
    return NULL;
}

struct metric *builder_intern_metric(struct builder *builder, const struct metric *metric)
{
    struct profile *profile = &builder->profile;
    if (!builder_ok(builder))
        return NULL;
    struct metric *known = find_metric(builder, metric->name);
    if (!known) {
        struct metric fresh = *metric;
        memset(&fresh.terms, 0, sizeof fresh.terms);
        const bool is_added = has_room_for_metric(builder, profile->metrics.count) &&
                              diag_allocated(builder->diag, vector_push(&profile->metrics, fresh));
        return is_added ? &vector_last(&profile->metrics) : NULL;
    }
    if (known->unit != metric->unit) {
        diag_fail(builder->diag, NOWHERE, "cannot add up the metric %s: its unit is %s in one part and %s in another",
                  profile_string(profile, known->name), unit_name(known->unit), unit_name(metric->unit));
        return NULL;
    }
    if (known->detail != metric->detail)
        known->detail = DETAIL_ARCS;
    if (known->priority < metric->priority)
        known->priority = metric->priority;
    return known;
}

void builder_add_term(struct builder *builder, struct metric *metric, column_id column)
{
    if (!metric || column == NO_ID)
        return;
    for (size_t i = 0; i < metric->terms.count; i++) {
        if (metric->terms.items[i].column == column)
            return;
    }
    diag_allocated(builder->diag, vector_push(&metric->terms, (struct metric_term){column, 1}));
}

void builder_metric_of_columns(struct builder *builder, const struct metric_spec *spec, const column_id *columns,
                               size_t count)
{
    struct metric wanted = {.unit = spec->unit, .detail = spec->detail, .priority = spec->priority, .divisor = 1};
    wanted.name = builder_string(builder, spec->name);
    wanted.description = builder_string(builder, slice_of(spec->description));
    wanted.companion = builder_string(builder, slice_of(spec->companion));
    struct metric *metric = builder_intern_metric(builder, &wanted);
    for (size_t i = 0; i < count; i++)
        builder_add_term(builder, metric, columns[i]);
}

column_id builder_metric(struct builder *builder, const struct metric_spec *spec)
{
    const column_id column = builder_column(builder, spec->name, spec->divisor);
    builder_metric_of_columns(builder, spec, &column, 1);
    return builder_ok(builder) ? column : NO_ID;
}

/* A column that is called after its metric follows it, so that it meets its like in a separate run. */
static void rename_columns(struct profile *profile, const struct metric *metric, string_id new_name)
{
    for (size_t i = 0; i < metric->terms.count; i++) {
        struct column *column = &profile->columns.items[metric->terms.items[i].column];
        if (column->name == metric->name && find_column(profile, (struct column){new_name, column->divisor}) == NO_ID)
            column->name = new_name;
    }
}

void builder_rename_metric(struct builder *builder, struct slice name, struct slice new_name)
{
    struct profile *profile = &builder->profile;
    struct metric *metric = find_metric(builder, builder_string(builder, name));
    const string_id new_id = builder_string(builder, new_name);
    if (!metric || new_id == NO_ID || new_id == metric->name)
        return;
    rename_columns(profile, metric, new_id);
    const bool is_taken = find_metric(builder, new_id) != NULL;
    struct metric renamed = *metric;
    renamed.name = new_id;
    if (!is_taken) {
        *metric = renamed;
        return;
    }
    memmove(metric, metric + 1, (size_t)(&vector_last(&profile->metrics) - metric) * sizeof *metric);
    profile->metrics.count--;
    struct metric *joined = builder_intern_metric(builder, &renamed);
    for (size_t i = 0; i < renamed.terms.count; i++)
        builder_add_term(builder, joined, renamed.terms.items[i].column);
    vector_free(&renamed.terms);
}

void builder_prefer_metric(struct builder *builder, struct slice name)
{
    struct metric *preferred = find_metric(builder, builder_string(builder, name));
    for (size_t i = 0; preferred && i < builder->profile.metrics.count; i++) {
        struct metric *metric = &builder->profile.metrics.items[i];
        if (metric == preferred)
            metric->priority = INT32_MAX;
        else if (metric->priority == INT32_MAX)
            metric->priority--;
    }
}
