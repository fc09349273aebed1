/* The insides of a builder. Private to core/model. */
#ifndef NCPROF_MODEL_BUILDER_STATE_H
#define NCPROF_MODEL_BUILDER_STATE_H

#include "core/model/builder.h"

/* A series that is being added to: a log in which an id may repeat until it is compacted. */
struct draft {
    uint32_t series;
    uint32_t count, capacity;
    bool was_packed; /* packing it again and again would leave a copy behind each time */
    uint32_t *ids;
    double *values;
};

struct builder {
    struct profile profile;
    struct diag *diag;

    struct id_index function_index, site_index, series_index, tally_index;
    id_vector plain_sites; /* by function */
    struct id_map node_ids, arc_ids, thread_ids, snapshot_ids, counter_ids, timeline_ids, metadata_ids;
    uint32_t indexed_arcs; /* arc_ids lacks those that builder_new_arc() has added since */

    VECTOR(struct draft) drafts;
    id_vector draft_of_series;
    id_vector position_of_id; /* all NO_ID between compactions */

    struct pair_range last_shared_metadata;
    struct text scratch;
    uint64_t long_name_bytes, inlined_nodes; /* see limits.h */
};

static inline bool builder_ok(const struct builder *builder)
{
    return diag_ok(builder->diag);
}

/* Passes an id on, and turns NO_ID into the failure that memory ran out. */
static inline uint32_t builder_checked(struct builder *builder, uint32_t id)
{
    if (id == NO_ID)
        diag_out_of_memory(builder->diag);
    return id;
}

/* 0 is 1; one that no unit could have is a failure. */
double builder_checked_divisor(struct builder *builder, double divisor);

/* These take records whose ids are already the builder's own. */
function_id builder_intern_function(struct builder *builder, const struct function *function);
site_id builder_intern_site(struct builder *builder, const struct site *site);
thread_id builder_intern_thread(struct builder *builder, string_id id, string_id name);
column_id builder_intern_column(struct builder *builder, struct column column);
/* Takes no terms. NULL on failure. */
struct metric *builder_intern_metric(struct builder *builder, const struct metric *metric);
void builder_add_term(struct builder *builder, struct metric *metric, column_id column);
void builder_intern_metadata(struct builder *builder, struct pair pair);
void builder_add_tally(struct builder *builder, const struct tally *news);

/* NO_ID if absent. */
uint32_t builder_find_series(const struct builder *builder, struct scope scope, column_id column, enum fact fact);
/* Copies a packed series that the builder does not have yet, and whose ids and key list are the builder's own. */
void builder_add_packed(struct builder *builder, const struct series *series);
/* Leaves no draft. */
void builder_pack_all(struct builder *builder);
void builder_free_drafts(struct builder *builder);
/* Frees all that only building needs. */
void builder_free_indexes(struct builder *builder);
void profile_release(struct profile *profile);

#endif
