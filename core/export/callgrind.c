/* The callgrind format, for KCachegrind and callgrind_annotate: self cost by function, and then the arcs. */
#include <inttypes.h>

#include "core/base/utf8.h"
#include "core/export/converters.h"
#include "core/query/flat.h"
#include "core/query/walk.h"

struct listing {
    struct conversion *conversion;
    struct strings modules, files, functions;
    item_id current;
    bool has_unknown_arcs;
};

/* Every name goes by number, which is also what keeps one that starts with "(1)" a name. */
static void append_name(struct listing *self, const char *key, struct strings *table, struct slice name)
{
    struct text *out = &self->conversion->pending;
    const uint32_t known = strings_count(table), id = strings_intern(table, name);
    diag_allocated(self->conversion->diag, id != NO_ID);
    text_format(out, "%s=(%" PRIu32 ")%s", key, id + 1, id == known ? " " : "");
    if (id == known)
        utf8_append_printable(out, slice_trim(name).length ? name : SLICE("???"));
    text_append_byte(out, '\n');
}

static struct item enter(struct listing *self, item_id id)
{
    const struct item item = items_get(sums_items(self->conversion->sums), id);
    if (id != self->current) {
        text_append_byte(&self->conversion->pending, '\n');
        append_name(self, "ob", &self->modules, item.module);
        append_name(self, "fl", &self->files, item.file);
        append_name(self, "fn", &self->functions, item.name);
    }
    self->current = id;
    return item;
}

static int64_t rounded(double value)
{
    return fabs(value) < 0x1p63 ? (int64_t)nearbyint(value) : 0;
}

static bool write_arc(void *context, const struct walked_arc *arc)
{
    struct listing *self = context;
    struct conversion *conversion = self->conversion;
    const struct profile *profile = conversion_part(conversion)->profile;
    const struct item caller = enter(self, arc->caller), callee = items_get(sums_items(conversion->sums), arc->callee);
    append_name(self, "cob", &self->modules, callee.module);
    append_name(self, "cfi", &self->files, callee.file);
    append_name(self, "cfn", &self->functions, callee.name);
    self->has_unknown_arcs |= isnan(arc->costs.total);
    /* callgrind_annotate takes the cost of an arc with no calls for its caller's own. */
    const int64_t cost = rounded(conversion_scaled(conversion, arc->costs.total)), calls = rounded(arc->costs.calls);
    const uint32_t line =
        arc->site != NO_ID && profile->sites.items[arc->site].line ? profile->sites.items[arc->site].line : caller.line;
    text_format(&conversion->pending, "calls=%" PRId64 " %" PRIu32 "\n%" PRIu32 " %" PRId64 "\n", calls > 0 ? calls : 1,
                callee.line, line, cost);
    return conversion_drain(conversion);
}

static void append_event_name(struct conversion *conversion)
{
    const struct slice name =
        conversion_part(conversion)->metric->unit == UNIT_SECONDS ? SLICE("ns") : conversion_metric_name(conversion);
    for (size_t i = 0; i < name.length; i++)
        text_append(&conversion->pending,
                    is_letter(name.data[i]) || is_digit(name.data[i]) ? (struct slice){name.data + i, 1} : SLICE("_"));
}

static void write_header(struct conversion *conversion)
{
    const struct part *part = conversion_part(conversion);
    struct text *out = &conversion->pending;
    text_append_string(out, "# callgrind format\nversion: 1\ncreator: ncprof " PACKAGE_VERSION "\ncmd: ");
    utf8_append_printable(out, conversion_title(conversion));
    text_append_string(out, part->has_calls ? "\n" : "\ndesc: Calls: not counted\n");
    text_format(out, "desc: Unit: %s\npositions: line\nevents: ",
                part->metric->unit == UNIT_SECONDS ? "nanoseconds" : unit_name(part->metric->unit));
    append_event_name(conversion);
    text_append_byte(out, '\n');
}

static void write_callgrind(struct conversion *conversion)
{
    struct listing self = {.conversion = conversion, .current = NO_ID};
    const struct cost_table *flat = sums_flat(conversion->sums, conversion->diag);
    write_header(conversion);
    double sum = 0;
    for (size_t row = 0; flat && row < flat->count && conversion_drain(conversion); row++) {
        if (!flat->now[row].is_listed)
            continue;
        const uint32_t line = enter(&self, flat->keys[row]).line;
        const int64_t cost = isnan(flat->now[row].self) ? 0 : conversion_whole(conversion, flat->now[row].self);
        text_format(&conversion->pending, "%" PRIu32 " %" PRId64 "\n", line, cost);
        sum += (double)cost;
    }
    if (diag_ok(conversion->diag))
        sums_walk_arcs(conversion->sums, write_arc, &self, conversion->diag);
    text_format(&conversion->pending, "\ntotals: %.0f\n", sum);
    if (self.has_unknown_arcs)
        diag_warn(conversion->diag, NOWHERE,
                  "the profile does not say what some calls cost, and they are written as 0");
    strings_free(&self.modules);
    strings_free(&self.files);
    strings_free(&self.functions);
}

const struct converter converter_callgrind = {.name = "callgrind", .write = write_callgrind};
