/* The content of a V8 CPU profile as it is read. A trace spreads one profile over many events, so the unit is a part:
 * a stretch of each of the arrays. A file of one profile is one part. */
#ifndef NCPROF_FORMATS_CPUPROFILE_PARTS_H
#define NCPROF_FORMATS_CPUPROFILE_PARTS_H

#include "core/input/json.h"
#include "core/model/builder.h"

#define NO_NODE_ID INT64_MIN

struct v8_node {
    int64_t id, parent_id; /* or NO_NODE_ID */
    uint32_t parent;       /* in `nodes`, once known; else NO_ID */
    string_id name, url;
    uint32_t line, column; /* from 1, or 0 */
    double hit_count;
};

struct v8_child {
    uint32_t parent; /* in `nodes` */
    int64_t id;
};

struct v8_counts {
    size_t nodes, children, samples, deltas;
};

struct v8_part {
    struct v8_counts first, end;
    double start_time, end_time; /* NAN if not given */
    bool has_all_nodes;
    bool is_old_layout; /* whose start and end are in seconds */
};

struct v8_content {
    struct json json;
    struct builder *builder;
    struct diag *diag;
    VECTOR(struct v8_node) nodes;
    VECTOR(struct v8_child) children;
    VECTOR(int64_t) samples; /* ids of nodes */
    double_vector deltas;    /* microseconds since the sample before */
    bool is_heap_profile;
};

struct v8_part v8_begin_part(const struct v8_content *content);
/* Reads the value if `key` is a member of a profile. */
void v8_read_member(struct v8_content *content, struct v8_part *part, struct slice key);
/* Reads the next value, an object of such members. */
void v8_read_profile(struct v8_content *content, struct v8_part *part);
void v8_end_part(const struct v8_content *content, struct v8_part *part);
/* Forgets the latest part. */
void v8_drop_part(struct v8_content *content, const struct v8_part *part);
void v8_content_free(struct v8_content *content);

#endif
