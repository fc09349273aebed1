/* Indexing a profile.proto. */
#include "core/formats/pprof/tables.h"

#include <inttypes.h>

#include "core/base/limits.h"

static bool add_message(struct pprof_tables *tables, struct pprof_table *table, struct slice message, const char *kind)
{
    const struct wire_numbers numbers = wire_numbers(message);
    const uint64_t id = numbers.of[1];
    const uint32_t position = (uint32_t)table->messages.count;
    if (numbers.is_damaged || position == LIMIT_IDS)
        return diag_fail(tables->diag, tables->where, "%s number %" PRIu32 " is damaged", kind, position + 1);
    if (pprof_find(table, id) != NO_ID)
        return diag_fail(tables->diag, tables->where,
                         "two %ss have the id %" PRIu64 ". If profiles were joined into one file, open them apart",
                         kind, id);
    bool has_memory = true;
    if (table->positions.count == 0 && id != position + 1)
        for (uint32_t earlier = 0; has_memory && earlier < position; earlier++)
            has_memory = id_map_put(&table->positions, earlier + 1, earlier);
    if (table->positions.count || id != position + 1)
        has_memory = has_memory && id_map_put(&table->positions, id, position);
    return diag_allocated(tables->diag, has_memory && vector_push(&table->messages, message));
}

static bool add_field(struct pprof_tables *tables, const struct wire_field *field)
{
    if (field->number == PROFILE_COMMENT)
        return diag_allocated(tables->diag, vector_push(&tables->comments, field->content));
    if (field->type == WIRE_VARINT && field->number < PROFILE_FIELD_END)
        tables->numbers[field->number] = field->value;
    if (field->type != WIRE_BYTES)
        return true;
    switch (field->number) {
    case PROFILE_SAMPLE_TYPE:
        return diag_allocated(tables->diag, vector_push(&tables->sample_types, field->content));
    case PROFILE_SAMPLE:
        tables->sample_count++;
        return true;
    case PROFILE_MAPPING:
        return add_message(tables, &tables->mappings, field->content, "mapping");
    case PROFILE_LOCATION:
        return add_message(tables, &tables->locations, field->content, "location");
    case PROFILE_FUNCTION:
        return add_message(tables, &tables->functions, field->content, "function");
    case PROFILE_STRING:
        return diag_allocated(tables->diag, vector_push(&tables->strings, field->content));
    case PROFILE_PERIOD_TYPE:
        tables->period_type = field->content;
        return true;
    default:
        return true;
    }
}

bool pprof_index(struct pprof_tables *tables, struct slice data, struct where where, struct diag *diag)
{
    tables->where = where;
    tables->diag = diag;
    struct bytes profile = {.rest = data};
    size_t sound_bytes = 0;
    for (struct wire_field field; wire_next(&profile, &field); sound_bytes = data.length - profile.rest.length)
        if (!add_field(tables, &field))
            return false;
    if (profile.overrun)
        return diag_fail(diag, where, "the profile is cut off or damaged after byte %zu, and is of no use in part",
                         sound_bytes);
    if (tables->strings.count == 0)
        return diag_fail(diag, where, "the profile is cut off: it has no names");
    return true;
}

struct slice pprof_string(const struct pprof_tables *tables, uint64_t index)
{
    if (index < tables->strings.count)
        return tables->strings.items[index];
    diag_fail(tables->diag, tables->where, "the profile is cut off or damaged: it uses name %" PRIu64 ", and has %zu",
              index, tables->strings.count);
    return SLICE("");
}

static void free_table(struct pprof_table *table)
{
    vector_free(&table->messages);
    id_map_free(&table->positions);
}

void pprof_tables_free(struct pprof_tables *tables)
{
    vector_free(&tables->strings);
    vector_free(&tables->sample_types);
    vector_free(&tables->comments);
    free_table(&tables->mappings);
    free_table(&tables->locations);
    free_table(&tables->functions);
}
