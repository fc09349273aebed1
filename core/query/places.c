/* Cost by address, and by line of one file. */
#include "core/query/places.h"

#include "core/query/engine/engine.h"

const struct cost_table *sums_addresses(struct sums *sums, struct items **items, struct diag *diag)
{
    *items = query_items(sums->query, GROUP_ADDRESS, diag);
    if (*items && !sums->has_addresses)
        sums->has_addresses = sums_by_items(sums, *items, &sums->addresses, diag);
    return *items && sums->has_addresses ? &sums->addresses : NULL;
}

struct line_filter {
    const struct items *lines;
    uint32_t *regrouped; /* by line item */
};

static bool sum_lines(struct side *side, const void *context, struct cost_table *table, struct diag *diag)
{
    const struct line_filter *filter = context;
    struct keying keying = items_keying(filter->lines, side->run);
    keying.regrouped = filter->regrouped;
    return side_sum(side, &keying, table, diag);
}

/* Sets `regrouped` to each line that is in the subject, and to NO_ID for the rest. */
static void choose_lines(struct sums *sums, struct item_set subject, struct line_filter *filter, struct diag *diag)
{
    for (item_id line = 0; line < filter->lines->count; line++)
        filter->regrouped[line] = subject.count ? NO_ID : line;
    struct slots marks = subject_marks(sums, subject, diag);
    for (size_t i = 0; marks.of && subject.count && i < sums->side_count; i++) {
        const struct side *side = &sums->sides[i];
        const struct profile *profile = side->part.profile;
        const struct keying by_line = items_keying(filter->lines, side->run);
        for (function_id function = 0; function < profile->functions.count; function++)
            if (marks.of[key_of_function(&side->keying, function)])
                filter->regrouped[by_line.of_function[function]] = by_line.of_function[function];
        for (site_id site = 0; site < profile->sites.count; site++)
            if (!site_is_label(&profile->sites.items[site]) && marks.of[key_of_site(&side->keying, site)])
                filter->regrouped[by_line.of_site[site]] = by_line.of_site[site];
    }
    slots_give_back(&sums->query->scratchpad, &marks, subject.ids, subject.count);
}

static bool start_filter(struct sums *sums, struct item_set subject, struct line_filter *filter, struct diag *diag)
{
    *filter = (struct line_filter){.lines = query_items(sums->query, GROUP_LINE, diag)};
    if (!filter->lines)
        return false;
    filter->regrouped = memory_alloc(filter->lines->count, sizeof *filter->regrouped);
    if (diag_allocated(diag, filter->regrouped != NULL))
        choose_lines(sums, subject, filter, diag);
    return diag_ok(diag);
}

static struct slice file_of_line(const struct items *lines, item_id line)
{
    return catalog_path_text(lines->catalog, lines->spots.items[line].file);
}

static struct slice file_of_hottest_line(const struct items *lines, const struct cost_table *table)
{
    struct slice file = SLICE("");
    double most = -1;
    for (size_t row = 0; row < table->count; row++) {
        const double cost = fmax(fabs(known_or_zero(table->now[row].self)), fabs(known_or_zero(table->now[row].total)));
        if (cost > most && file_of_line(lines, table->keys[row]).length) {
            most = cost;
            file = file_of_line(lines, table->keys[row]);
        }
    }
    return file;
}

bool sums_source_file(struct sums *sums, struct item_set subject, struct slice *file, struct diag *diag)
{
    *file = subject.count ? items_get(sums->plan->items, subject.ids[0]).file : SLICE("");
    if (file->length)
        return true;
    struct line_filter filter;
    struct cost_table table = {0};
    const bool ok = start_filter(sums, subject, &filter, diag) &&
                    sums_compare(sums, sum_lines, &filter, filter.lines->count, &table, diag);
    if (ok)
        *file = file_of_hottest_line(filter.lines, &table);
    cost_table_free(&table);
    memory_free(filter.regrouped);
    return ok;
}

/* Leaves out other files, and makes one row of a line that several functions share. */
static bool keep_file(struct line_filter *filter, struct slice file)
{
    struct id_map item_of_line = {0};
    bool ok = true;
    for (item_id line = 0; ok && line < filter->lines->count; line++) {
        if (filter->regrouped[line] == NO_ID || !slice_equal(file_of_line(filter->lines, line), file)) {
            filter->regrouped[line] = NO_ID;
            continue;
        }
        filter->regrouped[line] = id_map_intern(&item_of_line, filter->lines->spots.items[line].line, line);
        ok = filter->regrouped[line] != NO_ID;
    }
    id_map_free(&item_of_line);
    return ok;
}

bool sums_lines(struct sums *sums, struct slice file, struct item_set subject, struct cost_table *lines,
                struct diag *diag)
{
    *lines = (struct cost_table){0};
    struct line_filter filter;
    const bool ok = start_filter(sums, subject, &filter, diag) && diag_allocated(diag, keep_file(&filter, file)) &&
                    sums_compare(sums, sum_lines, &filter, filter.lines->count, lines, diag);
    for (size_t row = 0; ok && row < lines->count; row++)
        lines->keys[row] = filter.lines->spots.items[lines->keys[row]].line;
    memory_free(filter.regrouped);
    return ok;
}
