/* What a speedscope file holds. Its frames may come after the profiles that use them, so stacks are kept by number. */
#ifndef NCPROF_FORMATS_SPEEDSCOPE_DOCUMENT_H
#define NCPROF_FORMATS_SPEEDSCOPE_DOCUMENT_H

#include "core/formats/speedscope/samples.h"
#include "core/model/builder.h"

struct speedscope_frame {
    string_id name, file;
    uint32_t line;
};

struct speedscope_unit {
    const char *name, *metric;
    enum unit unit;
    double factor; /* to the metric's raw values, which for time are nanoseconds */
};

struct speedscope_cost {
    uint32_t stack;
    double sum;
};

/* Kahan's sum, so that a million weights of 0.01 still add up to a round number. */
struct speedscope_sum {
    double value; /* NAN before the first term */
    double excess;
};

struct speedscope_profile {
    string_id name;
    const struct speedscope_unit *unit; /* NULL if the file is cut off before it */
    size_t first_cost, cost_count;
};

struct speedscope_document {
    struct json json;
    struct builder *builder;
    struct diag *diag;

    VECTOR(struct speedscope_frame) frames;
    bool has_all_frames;
    bool has_frame_per_line; /* so a frame's line is not where its function starts */
    VECTOR(struct speedscope_profile) profiles;

    struct stack_tree stacks;
    VECTOR(struct speedscope_cost) costs;
    VECTOR(struct speedscope_sum) sums; /* by stack, of the profile being read */
    struct sample_memo memo;
};

/* Reads the next value, an item of "profiles". Failure goes to the diag or stops the parser. */
void speedscope_read_profile(struct speedscope_document *document);

#endif
