/* The "key: value" lines of a callgrind file: who wrote it, and what its columns are. */
#ifndef NCPROF_FORMATS_CALLGRIND_HEADER_H
#define NCPROF_FORMATS_CALLGRIND_HEADER_H

#include "core/model/builder.h"

enum { MOST_EVENTS = 64, MOST_POSITIONS = 3 };

enum callgrind_writer { WRITER_OTHER, WRITER_CALLGRIND, WRITER_XTREE, WRITER_XDEBUG, WRITER_YAPPI, WRITER_NCPROF };

struct positions {
    size_t count;
    size_t address, line; /* the column of each; MOST_POSITIONS if there is none */
};

struct callgrind_events {
    struct text names; /* between single blanks */
    size_t count;
    struct strings described;          /* the events that have an `event:` line */
    VECTOR(const char *) descriptions; /* by the id in `described` */
    struct arena arena;
    bool are_bytes; /* whatever their names */
};

/* Splits "key: value". False for a line of another shape. */
bool callgrind_split_header(struct slice line, struct slice *key, struct slice *value);
enum callgrind_writer callgrind_writer_of(struct slice creator);
/* The value of `positions:`. False if it names none, or one that is unknown. */
bool callgrind_parse_positions(struct slice value, struct positions *positions);

/* These take the value of `events:` or of `event:`. The first two are false when memory runs out. */
bool callgrind_events_set(struct callgrind_events *events, struct slice names);
bool callgrind_events_describe(struct callgrind_events *events, struct slice definition);
bool callgrind_events_are(const struct callgrind_events *events, struct slice names);
/* Declares a metric for each event, and gives their columns. */
void callgrind_events_declare(const struct callgrind_events *events, enum callgrind_writer writer, enum detail detail,
                              struct builder *builder, column_id *columns);
void callgrind_events_free(struct callgrind_events *events);

#endif
