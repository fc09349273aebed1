/* The files that one process leaves, all named BASE.something. */
#ifndef NCPROF_FORMATS_DMPROF_FILES_H
#define NCPROF_FORMATS_DMPROF_FILES_H

#include "core/formats/reader.h"

enum companion_file {
    COMPANION_MAPS,
    COMPANION_FUNCTION_CACHE,
    COMPANION_OLD_FUNCTION_CACHE,
    COMPANION_OLDEST_FUNCTION_CACHE,
    COMPANION_SOURCE_CACHE,
    COMPANION_TYPE_CACHE,
    COMPANION_OLD_TYPE_CACHE,
    COMPANION_SYMMAP,
    COMPANION_COUNT,
};

struct process_files {
    source_list dumps; /* those that were asked for, in the order of writing */
    source_list buckets;
    struct source *companions[COMPANION_COUNT]; /* NULL where absent */
    struct slice base;                          /* empty if the dump's name does not tell it */
};

/* Each gives BASE, if the file is so named. */
bool dmprof_is_dump_name(const char *name, struct slice *base);
bool dmprof_is_companion_name(const char *name, struct slice *base);

/* Sorts out the files of a reading, and looks for the rest beside them. */
bool dmprof_find_files(struct process_files *files, struct reading *reading);
void dmprof_free_files(struct process_files *files);

#endif
