/* One frame of a file can be several sites, since its address may lie in inlined calls. A reader keeps the sites of
 * all its frames in one vector, and a span for each frame. */
#ifndef NCPROF_FORMATS_SHARED_SITE_SPAN_H
#define NCPROF_FORMATS_SHARED_SITE_SPAN_H

#include "core/model/builder.h"

/* Outermost first. */
struct site_span {
    uint32_t first, count;
};

/* The sites from `first` to the end. */
static inline struct site_span site_span_from(const id_vector *sites, size_t first)
{
    return (struct site_span){(uint32_t)first, (uint32_t)(sites->count - first)};
}

/* The stack `parent` with the span's sites called from it. */
static inline node_id site_span_below(struct builder *builder, node_id parent, const id_vector *sites,
                                      struct site_span span)
{
    for (uint32_t i = 0; i < span.count; i++)
        parent = builder_node(builder, parent, sites->items[span.first + i]);
    return parent;
}

#endif
