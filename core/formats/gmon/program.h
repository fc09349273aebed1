/* Finding the program that wrote a gmon.out. */
#ifndef NCPROF_FORMATS_GMON_PROGRAM_H
#define NCPROF_FORMATS_GMON_PROGRAM_H

#include "core/formats/reader.h"
#include "core/symbols/binary.h"

/* The one that --binary names, or else the one beside `file` that fits its `bytes`, with its symbols read.
 * NULL on failure. */
struct binary *gmon_find_program(const struct reading *reading, struct source *file, struct slice bytes);

#endif
