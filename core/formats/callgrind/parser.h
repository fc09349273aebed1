/* The second stage of reading a callgrind file: its tokens, in order, become costs. */
#ifndef NCPROF_FORMATS_CALLGRIND_PARSER_H
#define NCPROF_FORMATS_CALLGRIND_PARSER_H

#include "core/formats/callgrind/graph.h"
#include "core/formats/callgrind/header.h"

/* What the name lines have said so far. */
struct current_names {
    name_id module, file;
    struct function_key function;
    struct function_key callee; /* its module and file are NO_ID unless given for the next call */
};

struct callgrind_parser {
    /* Set these before each call: a block has a builder and a diag of its own. */
    struct builder *builder;
    struct diag *diag;
    const char *file_name;

    enum callgrind_writer writer;
    struct positions positions;
    int stepping_kind; /* of a line with a step for each position; -1 if places do not keep them all */
    struct callgrind_events events;
    struct text thread; /* empty if the file names none */
    struct callgrind_names names;
    struct callgrind_graph graph;

    struct current_names current;
    entry_id entry;                        /* of the current function; NO_ID until it has a cost line */
    uint32_t place;                        /* of its latest cost line, or NO_ID */
    uint64_t position[MOST_POSITIONS + 1]; /* the last stays 0, for the column that a file lacks */
    bool call_is_open;                     /* the next cost line is that of a call */
    double call_count;
    bool ignores_call_counts; /* they only stand in for counts that are unknown */

    uint64_t part_total; /* self cost of the first event since the last `totals:` */
    bool has_costs, has_calls;
    bool has_command, has_version, has_summary;
    bool awaits_totals;
    bool awaits_cost; /* names or a part of a line have come since the last cost */
};

/* False when memory runs out. Free the parser either way. */
bool callgrind_parser_init(struct callgrind_parser *parser, const char *file_name);
void callgrind_parser_read(struct callgrind_parser *parser, const struct scanned_block *block);
/* Gives the builder what is left, and warns if the file is cut off. */
void callgrind_parser_finish(struct callgrind_parser *parser);
void callgrind_parser_free(struct callgrind_parser *parser);

#endif
