/* The table of converters, and what they share. */
#include "core/export/converters.h"

static const struct converter *const converters[] = {&converter_folded, &converter_pprof, &converter_callgrind,
                                                     &converter_speedscope, &converter_svg};

const struct converter *converter_named(const char *name, struct diag *diag)
{
    struct text names = {0};
    const struct converter *found = NULL;
    for (size_t i = 0; i < COUNT_OF(converters); i++) {
        text_format(&names, "%s%s", i ? ", " : "", converters[i]->name);
        if (strcmp(converters[i]->name, name) == 0)
            found = converters[i];
    }
    if (!found && diag_allocated(diag, !names.failed))
        diag_usage(diag, "cannot convert to '%s'; there are: %s", name, text_string(&names));
    text_free(&names);
    return found;
}

static bool flush(struct conversion *conversion)
{
    const bool is_written = diag_allocated(conversion->diag, !conversion->pending.failed) &&
                            diag_step(conversion->diag, 0) &&
                            output_write(conversion->file, text_slice(&conversion->pending), conversion->diag);
    text_truncate(&conversion->pending, 0);
    return is_written;
}

bool conversion_drain(struct conversion *conversion)
{
    enum { WORTH_WRITING = 64 << 10 };
    return conversion->pending.length < WORTH_WRITING && !conversion->pending.failed ? diag_ok(conversion->diag)
                                                                                     : flush(conversion);
}

double conversion_scaled(const struct conversion *conversion, double value)
{
    return conversion_part(conversion)->metric->unit == UNIT_SECONDS ? value * 1e9 : value;
}

int64_t conversion_whole(struct conversion *conversion, double value)
{
    const double exact = conversion_scaled(conversion, value), whole = nearbyint(exact + conversion->remainder);
    if (!(fabs(whole) < 0x1p63))
        return diag_fail(conversion->diag, NOWHERE, "the figure %g is too large for this format", exact);
    conversion->remainder += exact - whole;
    conversion->rounded_away += fabs(exact - whole);
    conversion->all_figures += fabs(exact);
    return (int64_t)whole;
}

uint32_t used_items_number(struct used_items *used, item_id item, struct diag *diag)
{
    if (!diag_allocated(diag, vector_extend(&used->number_of_item, (size_t)item + 1, 0xff)))
        return NO_ID;
    if (used->number_of_item.items[item] == NO_ID && diag_allocated(diag, vector_push(&used->items, item)))
        used->number_of_item.items[item] = (uint32_t)used->items.count - 1;
    return used->number_of_item.items[item];
}

void used_items_free(struct used_items *used)
{
    vector_free(&used->number_of_item);
    vector_free(&used->items);
}

static void warn_of_losses(const struct converter *converter, const struct conversion *conversion)
{
    const struct part *part = conversion_part(conversion);
    if (converter->writes_stacks && part->metric->detail == DETAIL_ARCS)
        diag_warn(conversion->diag, NOWHERE,
                  "the stacks written are estimated: the profile has only callers and callees, so costs are split by "
                  "caller totals");
    else if (part->kept.estimate != EXACT)
        diag_warn(conversion->diag, NOWHERE, "the figures written are estimated: %s",
                  estimate_reason(part->kept.estimate));
    if (conversion->rounded_away > conversion->all_figures / 1000)
        diag_warn(conversion->diag, NOWHERE, "%s holds only whole numbers, so fractions were rounded", converter->name);
}

bool convert(const struct converter *converter, struct conversion *conversion)
{
    converter->write(conversion);
    if (flush(conversion))
        warn_of_losses(converter, conversion);
    text_free(&conversion->pending);
    return diag_ok(conversion->diag);
}
