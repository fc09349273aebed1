/* Follows the header lines of a file, and hands each part's costs to the builder. */
#include "core/formats/callgrind/parts.h"

#include <inttypes.h>

#include "core/base/number.h"
#include "core/formats/callgrind/build.h"

void callgrind_flush_graph(struct callgrind_parser *parser)
{
    struct callgrind_graph *graph = &parser->graph;
    callgrind_graph_drop_indexes(graph);
    parser->has_costs |= graph->places.count > 0;
    /* Callgrind itself always says where a callee is, and namesakes in two libraries are common. */
    if (graph->places.count && diag_allocated(parser->diag, parser->writer == WRITER_CALLGRIND ||
                                                                callgrind_graph_match_callees_by_name(graph))) {
        column_id columns[MOST_EVENTS];
        struct graph_target target = {.builder = parser->builder,
                                      .diag = parser->diag,
                                      .scope = WHOLE_RUN,
                                      .columns = columns,
                                      .is_flat = !parser->has_calls && parser->writer != WRITER_CALLGRIND,
                                      .has_addresses = parser->positions.address != MOST_POSITIONS};
        callgrind_events_declare(&parser->events, parser->writer, target.is_flat ? DETAIL_FLAT : DETAIL_ARCS,
                                 parser->builder, columns);
        if (parser->thread.length)
            target.scope = IN_THREAD(builder_thread(parser->builder, text_slice(&parser->thread), SLICE("")));
        callgrind_build(graph, &parser->names, &target);
    }
    callgrind_graph_free(graph);
    graph->event_count = parser->events.count;
    parser->entry = parser->place = NO_ID;
}

static void read_events(struct callgrind_parser *parser, struct slice value, struct where where)
{
    if (callgrind_events_are(&parser->events, value))
        return;
    callgrind_flush_graph(parser);
    diag_allocated(parser->diag, callgrind_events_set(&parser->events, value));
    if (parser->events.count > MOST_EVENTS)
        diag_fail(parser->diag, where, "there are %zu events, and the limit is %d", parser->events.count, MOST_EVENTS);
    parser->graph.event_count = parser->events.count;
}

static void read_positions(struct callgrind_parser *parser, struct slice value, struct where where)
{
    struct positions positions;
    if (!callgrind_parse_positions(value, &positions)) {
        diag_fail(parser->diag, where, "expected instr, bb or line after 'positions:', not '%.*s'", SLICE_SHOWN(value));
        return;
    }
    if (memcmp(&positions, &parser->positions, sizeof positions) != 0)
        callgrind_flush_graph(parser);
    parser->positions = positions;
    const size_t kept_columns = (positions.address != MOST_POSITIONS) + (positions.line != MOST_POSITIONS);
    parser->stepping_kind = kept_columns == positions.count ? LINE_COST + (int)positions.count : -1;
}

static void read_thread(struct callgrind_parser *parser, struct slice id)
{
    if (slice_equal(id, text_slice(&parser->thread)))
        return;
    callgrind_flush_graph(parser);
    text_truncate(&parser->thread, 0);
    text_append(&parser->thread, id);
    diag_allocated(parser->diag, !parser->thread.failed);
}

/* Valgrind's `totals:` are the sums of what it wrote, so a difference means that lines were lost or changed. */
static void read_totals(struct callgrind_parser *parser, struct slice value, struct where where)
{
    uint64_t stated;
    if (parser->writer == WRITER_CALLGRIND && number_take_u64(&value, &stated) && stated != parser->part_total)
        diag_warn_partial(parser->diag, where, "the costs add up to %" PRIu64 ", but 'totals:' says %" PRIu64,
                          parser->part_total, stated);
    parser->part_total = 0;
    parser->awaits_totals = false;
}

/* "Trigger: Program termination". Ranges of time differ for each dump, and there may be thousands. */
static void read_description(struct callgrind_parser *parser, struct slice description)
{
    if (parser->writer == WRITER_NCPROF) {
        parser->events.are_bytes |= slice_is(description, "Unit: bytes");
        parser->ignores_call_counts |= slice_is(description, "Calls: not counted");
    }
    struct slice key, value;
    if (!slice_split(description, ":", &key, &value))
        builder_metadata(parser->builder, SLICE("description"), description);
    else if (slice_trim(value).length && !slice_is(key, "Timerange"))
        builder_metadata(parser->builder, key, slice_trim(value));
}

void callgrind_read_header(struct callgrind_parser *parser, struct slice key, struct slice value, struct where where)
{
    if (slice_is(key, "events")) {
        read_events(parser, value, where);
    } else if (slice_is(key, "event")) {
        diag_allocated(parser->diag, callgrind_events_describe(&parser->events, value));
    } else if (slice_is(key, "positions")) {
        read_positions(parser, value, where);
    } else if (slice_is(key, "thread")) {
        read_thread(parser, value);
    } else if (slice_is(key, "totals")) {
        read_totals(parser, value, where);
    } else if (slice_is(key, "desc")) {
        read_description(parser, value);
    } else if (slice_is(key, "creator")) {
        parser->writer = callgrind_writer_of(value);
        parser->has_summary = false; /* Xdebug can append one profile to another */
        parser->names.have_contexts = parser->writer == WRITER_CALLGRIND;
        builder_metadata(parser->builder, key, value);
        if (parser->writer == WRITER_CALLGRIND)
            builder_advise(parser->builder, ADVICE_BLIND_SPOTS,
                           "Callgrind counts instructions, not time. To see time in the kernel and waiting too:\n"
                           "valgrind --tool=callgrind --collect-systime=nsec PROGRAM");
    } else if (slice_is(key, "cmd")) {
        parser->has_command = true;
        builder_metadata(parser->builder, SLICE("command"), value);
    } else if (slice_is(key, "pid")) {
        builder_metadata(parser->builder, key, value);
    }
    parser->has_version |= slice_is(key, "version") || slice_is(key, "creator");
    parser->has_summary |= slice_is(key, "summary");
    parser->awaits_totals |= slice_is(key, "part") || slice_is(key, "events");
}

const char *callgrind_missing_end_mark(const struct callgrind_parser *parser)
{
    if (parser->writer == WRITER_CALLGRIND || parser->writer == WRITER_XTREE || parser->writer == WRITER_NCPROF)
        return parser->awaits_totals ? "totals:" : NULL;
    const bool is_cachegrind = parser->has_command && !parser->has_version && !parser->has_calls;
    return (parser->writer == WRITER_XDEBUG || is_cachegrind) && !parser->has_summary ? "summary:" : NULL;
}
