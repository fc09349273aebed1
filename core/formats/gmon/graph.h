/* From the records of one gmon.out to the figures that gprof would print. */
#ifndef NCPROF_FORMATS_GMON_GRAPH_H
#define NCPROF_FORMATS_GMON_GRAPH_H

#include "core/formats/gmon/records.h"
#include "core/model/builder.h"
#include "core/symbols/binary.h"

/* What the files of a run share. Set the first three fields of a zeroed one. */
struct gmon_program {
    struct builder *builder;
    struct diag *diag;
    struct binary *binary;
    struct id_map function_ids; /* by index in the binary */
    struct id_map site_ids;     /* by address */
};

/* Adds one process. False on failure. */
bool gmon_add_process(struct gmon_program *program, const struct gmon_records *records, struct scope scope,
                      column_id column);
/* Closes the binary too. */
void gmon_program_free(struct gmon_program *program);

#endif
