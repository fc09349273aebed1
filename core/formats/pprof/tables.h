/* Everything in a profile.proto but its samples. Fields come in any order, so all is indexed before any is used. */
#ifndef NCPROF_FORMATS_PPROF_TABLES_H
#define NCPROF_FORMATS_PPROF_TABLES_H

#include "core/base/diag.h"
#include "core/base/id_map.h"
#include "core/formats/pprof/wire.h"

/* Messages whose field 1 is an id: any number but 0, though mostly their position from 1. */
struct pprof_table {
    VECTOR(struct slice) messages;
    struct id_map positions; /* empty as long as ids are positions */
};

struct pprof_tables {
    VECTOR(struct slice) strings, sample_types, comments;
    struct pprof_table mappings, locations, functions;
    struct slice period_type;
    uint64_t numbers[PROFILE_FIELD_END]; /* the profile's own varints */
    size_t sample_count;
    struct where where;
    struct diag *diag;
};

/* Fills zeroed tables, which point into `data`. False on failure. */
bool pprof_index(struct pprof_tables *tables, struct slice data, struct where where, struct diag *diag);
/* An index past the table is a failure, and gives "". */
struct slice pprof_string(const struct pprof_tables *tables, uint64_t index);
void pprof_tables_free(struct pprof_tables *tables);

/* The position of the message with that id, or NO_ID. */
static inline uint32_t pprof_find(const struct pprof_table *table, uint64_t id)
{
    if (table->positions.count)
        return id_map_get(&table->positions, id);
    return id - 1 < table->messages.count ? (uint32_t)(id - 1) : NO_ID;
}

#endif
