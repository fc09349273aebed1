/* From the names on the command line to one profile. */
#ifndef NCPROF_FORMATS_LOAD_LOAD_H
#define NCPROF_FORMATS_LOAD_LOAD_H

#include "core/formats/reader.h"

struct load_options {
    struct read_options read; /* jobs 0: the CPUs that the process may use, at most LIMIT_JOBS */
    const char *format;       /* --format, or NULL */
    uint64_t max_expansion;   /* --max-expansion, or 0 */
    struct text *paths_read;  /* or NULL; see source_set_note_paths() */
    struct shard shard;       /* --shard: the index and count to read; a count of 0 reads everything */
    const char *const *facts; /* optional: more metadata, as key, value, key, value ... NULL */
};

/* One of the unrelated profiles in a folder. */
struct choice {
    const char *name; /* its first file, its folder, or a pattern of its files */
    const char *format;
    uint64_t size;
    int64_t modified;
    const char *const *paths; /* to give to load_profile() */
    size_t path_count;
};

struct choices {
    VECTOR(struct choice) list; /* newest first */
    struct arena arena;
};

/* Loads files, folders, archives and "-" as one profile, whose diag holds the warnings. NULL on failure.
 * If a folder holds several unrelated profiles, the failure is FAILURE_USAGE and `choices`, if given, lists them. */
struct profile *load_profile(const char *const *paths, size_t path_count, const struct load_options *options,
                             struct choices *choices, struct diag *diag);
/* The same for bytes in memory. */
struct profile *load_profile_from_memory(struct slice bytes, const char *name, const struct load_options *options,
                                         struct diag *diag);
void choices_free(struct choices *choices);

#endif
