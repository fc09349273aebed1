/* The attributes that TAU writes for every thread: some kilobytes, nearly all the same as the last thread's. */
#ifndef NCPROF_FORMATS_TAU_METADATA_H
#define NCPROF_FORMATS_TAU_METADATA_H

#include "core/model/builder.h"

typedef VECTOR(struct pair) pair_vector;

struct tau_attribute {
    struct text written;
    struct pair pair;
};

struct tau_metadata {
    struct builder *builder;
    struct diag *diag;
    VECTOR(struct tau_attribute) recent; /* the last thread's */
    struct text words;
};

/* Appends the <attribute> elements of `xml`, which comes from a stream. It stops quietly at any damage. */
void tau_read_metadata(struct tau_metadata *metadata, struct slice xml, pair_vector *pairs);
/* Gives the run those of a thread's attributes that say what was run, and where. */
void tau_describe_run(struct builder *builder, const pair_vector *pairs);
/* The value of `key`, or an empty text. */
struct slice tau_find_attribute(const struct builder *builder, const pair_vector *pairs, const char *key);
void tau_metadata_free(struct tau_metadata *metadata);

#endif
