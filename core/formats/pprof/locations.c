/* From the locations of a profile.proto to sites. */
#include "core/formats/pprof/locations.h"

#include <inttypes.h>

#include "core/base/limits.h"
#include "core/base/sort.h"

bool pprof_locations_begin(struct pprof_locations *locations, const struct pprof_tables *tables,
                           const struct reading *reading)
{
    *locations = (struct pprof_locations){.tables = tables, .reading = reading};
    bool has_memory = vector_extend(&locations->spans, tables->locations.messages.count, 0);
    for (size_t i = 0; has_memory && i < tables->mappings.messages.count; i++) {
        const struct wire_numbers numbers = wire_numbers(tables->mappings.messages.items[i]);
        const struct mapping mapping = {
            .start = numbers.of[MAPPING_START],
            .end = numbers.of[MAPPING_LIMIT],
            .offset = numbers.of[MAPPING_OFFSET],
            .path = pprof_string(tables, numbers.of[MAPPING_FILE]),
            .build_id = pprof_string(tables, numbers.of[MAPPING_BUILD_ID]),
        };
        has_memory = mappings_add(&locations->mappings, &mapping);
    }
    return diag_allocated(reading->diag, has_memory && mappings_index(&locations->mappings)) && diag_ok(reading->diag);
}

static uint32_t line_number(uint64_t number)
{
    return number > UINT32_MAX ? 0 : (uint32_t)number;
}

/* NO_ID if the line names no function. */
static function_id function_of_line(const struct pprof_locations *locations, uint64_t id, struct slice module)
{
    const struct pprof_tables *tables = locations->tables;
    const uint32_t position = pprof_find(&tables->functions, id);
    if (position == NO_ID) {
        if (id)
            diag_warn(tables->diag, tables->where, "function %" PRIu64 " is used but not defined, so it has no name",
                      id);
        return NO_ID;
    }
    const struct wire_numbers numbers = wire_numbers(tables->functions.messages.items[position]);
    struct function_spec function = {
        .name = pprof_string(tables, numbers.of[FUNCTION_NAME]),
        .module = module,
        .file = pprof_string(tables, numbers.of[FUNCTION_FILE]),
        .line = line_number(numbers.of[FUNCTION_LINE]),
        .identity = SAME_MODULE | SAME_FILE,
    };
    if (function.name.length == 0)
        function.name = pprof_string(tables, numbers.of[FUNCTION_LINKER_NAME]);
    return function.name.length ? builder_function(locations->reading->builder, &function) : NO_ID;
}

/* Every line but the last is inlined into the next, so a site waits until the next line is seen. */
static bool add_named_sites(struct pprof_locations *locations, struct slice location, uint64_t address,
                            struct slice module)
{
    struct builder *builder = locations->reading->builder;
    const size_t first = locations->sites.count;
    struct site_spec site = {.function = NO_ID, .address = address, .has_address = address != 0, .is_inlined = true};
    struct bytes message = {.rest = location};
    for (struct wire_field field; wire_next(&message, &field);) {
        if (field.number != LOCATION_LINE || field.type != WIRE_BYTES)
            continue;
        const struct wire_numbers line = wire_numbers(field.content);
        const function_id function = function_of_line(locations, line.of[LINE_FUNCTION], module);
        if (function == NO_ID)
            continue;
        if (site.function != NO_ID && !vector_push(&locations->sites, builder_site(builder, &site)))
            return false;
        if (locations->sites.count - first >= LIMIT_INLINED_FRAMES)
            return diag_fail(locations->tables->diag, locations->tables->where,
                             "a location has more than the limit of %d inlined frames", LIMIT_INLINED_FRAMES);
        site.function = function;
        site.line = line_number(line.of[LINE_NUMBER]);
    }
    if (site.function == NO_ID)
        return true;
    site.is_inlined = false;
    if (!vector_push(&locations->sites, builder_site(builder, &site)))
        return false;
    reverse_ids(&locations->sites.items[first], locations->sites.count - first);
    return true;
}

static bool add_unnamed_sites(struct pprof_locations *locations, const struct mapping *mapping, uint64_t address)
{
    const struct reading *reading = locations->reading;
    if (address == 0) {
        const struct function_spec unknown = {.module = mapping ? mapping->path : SLICE(""), .identity = SAME_MODULE};
        return vector_push(&locations->sites,
                           builder_plain_site(reading->builder, builder_function(reading->builder, &unknown)));
    }
    if (!locations->lookup)
        locations->lookup = address_frames_new(reading, &locations->mappings, reading->files[0]);
    if (!locations->lookup)
        return false;
    /* Writers have already moved return addresses back into their calls. */
    const struct frame_chain chain = address_frames_get_in(locations->lookup, mapping, address, ADDRESS_OF_INSTRUCTION);
    return frame_chain_append_sites(chain, &locations->sites);
}

struct site_span pprof_location_sites(struct pprof_locations *locations, uint32_t position)
{
    struct site_span *span = &locations->spans.items[position];
    if (span->count)
        return *span;
    const struct pprof_tables *tables = locations->tables;
    const struct slice location = tables->locations.messages.items[position];
    const struct wire_numbers numbers = wire_numbers(location);
    const uint64_t address = numbers.of[LOCATION_ADDRESS];
    const uint32_t mapping_position = pprof_find(&tables->mappings, numbers.of[LOCATION_MAPPING]);
    const struct mapping *mapping =
        mapping_position == NO_ID ? NULL : &locations->mappings.list.items[mapping_position];

    const size_t first = locations->sites.count;
    const bool has_memory = add_named_sites(locations, location, address, mapping ? mapping->path : SLICE("")) &&
                            (locations->sites.count > first || add_unnamed_sites(locations, mapping, address));
    if (diag_allocated(tables->diag, has_memory))
        *span = site_span_from(&locations->sites, first);
    return *span;
}

void pprof_locations_end(struct pprof_locations *locations)
{
    if (locations->lookup)
        address_frames_report(
            locations->lookup,
            "Where the program is, `go tool pprof -proto PROGRAM FILE > named.pb.gz` adds the names.");
    address_frames_free(locations->lookup);
    mappings_free(&locations->mappings);
    vector_free(&locations->spans);
    vector_free(&locations->sites);
}
