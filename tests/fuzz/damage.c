/* Loads a sample cut short, or in small blocks, and compares its figures with the whole sample's. */
#include <stdio.h>

#include "core/query/flat.h"
#include "tests/fuzz/fuzz.h"

/* Figures under names such as "time: self of main". */
struct figures {
    struct strings names;
    double_vector values;
};

struct ledger {
    struct figures all;   /* their names start with their snapshot */
    struct figures peaks; /* over the snapshots, for when one is lost and the later ones have other numbers */
    size_t snapshot_count, warning_count;
    bool is_partial;
};

static double *figure_named(struct figures *figures, const char *scope, const char *kind, struct slice subject)
{
    struct text name = {0};
    text_format(&name, "%s: %s%.*s", scope, kind, SLICE_SHOWN(subject));
    const uint32_t id = strings_intern(&figures->names, text_slice(&name));
    REQUIRE(id != NO_ID && vector_extend(&figures->values, (size_t)id + 1, 0));
    text_free(&name);
    return &figures->values.items[id];
}

static void enter(struct ledger *ledger, const struct selection *selection, const char *kind, struct slice subject,
                  double value)
{
    if (isnan(value))
        return;
    char scope[256];
    (void)snprintf(scope, sizeof scope, "snapshot %s, %s", selection->snapshot ? selection->snapshot : "0",
                   selection->metric);
    const double sum = *figure_named(&ledger->all, scope, kind, subject) += value;
    double *peak = figure_named(&ledger->peaks, selection->metric, kind, subject);
    *peak = fmax(*peak, fabs(sum));
}

static void enter_selection(struct ledger *ledger, struct query *query, const struct selection *selection)
{
    struct diag diag = {0};
    struct sums *sums = query_select(query, selection, &diag);
    const struct cost_table *flat = sums ? sums_flat(sums, &diag) : NULL;
    if (flat)
        enter(ledger, selection, "total", SLICE(""), sums_part(sums)->whole.value);
    for (size_t row = 0; flat && row < flat->count; row++) {
        const struct slice name = items_name(sums_items(sums), flat->keys[row]);
        if (slice_is(name, "[no detail]") || slice_is(name, "[no bucket]")) /* what has lost its stack belongs there */
            continue;
        enter(ledger, selection, "self of ", name, flat->now[row].self);
        enter(ledger, selection, "inclusive of ", name, flat->now[row].total);
        enter(ledger, selection, "calls of ", name, flat->now[row].calls);
    }
    sums_release(sums);
    diag_free(&diag);
}

static void enter_profile(struct ledger *ledger, const struct profile *profile)
{
    struct diag diag = {0};
    struct query *query = query_new(profile, NULL, (struct remaps){0}, &diag);
    REQUIRE(query != NULL);
    for (snapshot_id snapshot = 0; snapshot < profile->snapshots.count; snapshot++) {
        char number[sizeof "18446744073709551615"];
        (void)snprintf(number, sizeof number, "%llu", (unsigned long long)profile_snapshot_number(profile, snapshot));
        for (size_t i = 0; i < profile->metrics.count; i++) {
            const struct selection selection = {.metric = profile_string(profile, profile->metrics.items[i].name),
                                                .snapshot = profile->has_snapshots ? number : NULL};
            enter_selection(ledger, query, &selection);
        }
    }
    for (size_t i = 0; i < profile->tallies.count; i++) {
        const struct tally *tally = &profile->tallies.items[i];
        const struct slice name = profile_slice(profile, profile->counters.items[tally->counter].name);
        enter(ledger, &(struct selection){.metric = "counters"}, "count of ", name, tally->count);
    }
    query_free(query);
    diag_free(&diag);
}

/* False if the input is refused. */
static bool read_ledger(struct slice input, size_t block_size, struct ledger *ledger)
{
    struct diag diag = {0};
    struct profile *profile = load_input(input, block_size, &diag);
    diag_free(&diag);
    if (!profile)
        return false;
    *ledger = (struct ledger){.snapshot_count = profile->snapshots.count,
                              .warning_count = profile->diag.warnings.count,
                              .is_partial = profile->diag.partial};
    enter_profile(ledger, profile);
    profile_free(profile);
    return true;
}

static void ledger_free(struct ledger *ledger)
{
    strings_free(&ledger->all.names);
    vector_free(&ledger->all.values);
    strings_free(&ledger->peaks.names);
    vector_free(&ledger->peaks.values);
}

/* Describes the first of `figures` that is further from 0 than in `bounds`, where one that is absent is `absent`. */
static bool find_excess(const struct figures *figures, const struct figures *bounds, double absent, struct text *detail)
{
    for (uint32_t id = 0; id < figures->values.count; id++) {
        const struct slice name = strings_get(&figures->names, id);
        const uint32_t other = strings_find(&bounds->names, name);
        REQUIRE(other == NO_ID || other < bounds->values.count);
        const double value = figures->values.items[id], most = other == NO_ID ? absent : bounds->values.items[other];
        if (fabs(value) > fabs(most) * (1 + 1e-9)) {
            text_format(detail, "%s is %.12g against %.12g", name.data, value, most);
            return true;
        }
    }
    return false;
}

static const char *judge(const struct ledger *part, const struct ledger *whole, struct text *detail)
{
    const bool warns = part->is_partial > whole->is_partial || part->warning_count > whole->warning_count;
    if (part->snapshot_count == whole->snapshot_count ? find_excess(&part->all, &whole->all, INFINITY, detail)
                                                      : find_excess(&part->peaks, &whole->peaks, INFINITY, detail))
        return warns ? "larger and warned" : "larger";
    if (warns)
        return "warned";
    const bool differs =
        find_excess(&whole->all, &part->all, 0, detail) || find_excess(&part->all, &whole->all, 0, detail);
    return differs ? "silent" : "same";
}

static void try_input(struct slice input, size_t block_size, const struct ledger *whole, struct slice path, size_t size)
{
    struct ledger part = {0};
    struct text detail = {0};
    const char *outcome = read_ledger(input, block_size, &part) ? judge(&part, whole, &detail) : "refused";
    printf("%s\t%.*s\t%zu\t%s\n", outcome, SLICE_SHOWN(path), size, text_string(&detail));
    text_free(&detail);
    ledger_free(&part);
}

static void cut_file(struct slice sample, struct slice path, struct slice content, const struct ledger *whole,
                     size_t sparseness)
{
    struct dice dice = {content.length};
    struct text input = {0};
    for (size_t length = 0; length < content.length; length++) {
        if (!one_in(&dice, sparseness) && length != content.length / 2) /* so that a short file has a cut too */
            continue;
        text_truncate(&input, 0);
        text_append(&input, slice_between(sample.data, content.data + length));
        text_append(&input, slice_between(content.data + content.length, sample.data + sample.length));
        try_input(text_slice(&input), 0, whole, path, length);
    }
    text_free(&input);
}

void cut_everywhere(struct slice sample, size_t sparseness)
{
    struct ledger whole;
    REQUIRE(read_ledger(sample, 0, &whole) && whole.all.values.count > 0);
    if (!is_bundle(sample))
        cut_file(sample, SLICE(""), sample, &whole, sparseness);
    for (struct slice rest = sample, path, content; bundle_take(&rest, &path, &content);)
        cut_file(sample, path, content, &whole, sparseness);
    ledger_free(&whole);
}

void read_in_small_blocks(struct slice sample)
{
    struct ledger whole;
    REQUIRE(read_ledger(sample, 0, &whole));
    for (size_t size = 1; size < sample.length; size += 1 + size / 4)
        try_input(sample, size, &whole, SLICE(""), size);
    ledger_free(&whole);
}
