/* The converters, and what they share. Private to core/export. */
#ifndef NCPROF_EXPORT_CONVERTERS_H
#define NCPROF_EXPORT_CONVERTERS_H

#include "core/export/convert.h"

extern const struct converter converter_folded, converter_pprof, converter_callgrind, converter_speedscope,
    converter_svg;

/* Writes `pending` once there is enough of it. False once the conversion has failed. */
bool conversion_drain(struct conversion *conversion);
/* A figure for a format of whole numbers, where time is in nanoseconds. */
double conversion_scaled(const struct conversion *conversion, double value);
/* The same, rounded. What rounding takes from one figure goes to the next, so that their sum stays right. */
int64_t conversion_whole(struct conversion *conversion, double value);

static inline const struct part *conversion_part(const struct conversion *conversion)
{
    return sums_part(conversion->sums);
}

static inline struct slice conversion_title(const struct conversion *conversion)
{
    const struct profile *profile = conversion_part(conversion)->profile;
    return profile_slice(profile, profile->title);
}

static inline struct slice conversion_metric_name(const struct conversion *conversion)
{
    return profile_slice(conversion_part(conversion)->profile, conversion_part(conversion)->metric->name);
}

/* Numbers items from 0 in the order of their first use, for formats with a table of frames. */
struct used_items {
    id_vector number_of_item, items;
};

/* NO_ID on failure. */
uint32_t used_items_number(struct used_items *used, item_id item, struct diag *diag);
void used_items_free(struct used_items *used);

#endif
