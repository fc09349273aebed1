/* What a format's reader is, and what it is given. A reader is the file core/formats/NAME.c, which defines
 * `const struct reader reader_NAME`, and its line in sources.am. */
#ifndef NCPROF_FORMATS_READER_H
#define NCPROF_FORMATS_READER_H

#include "core/base/remap.h"
#include "core/input/source.h"
#include "core/model/builder.h"

/* How sure a probe is. The surest reader gets the file. */
enum certainty {
    NOT_MINE,
    LAST_RESORT,     /* folded stacks */
    ONLY_TO_EXPLAIN, /* no profile, it seems, but read() can say what to open instead; it counts last in a folder */
    TABLE_IN_TEXT,   /* a table anywhere in the head, perhaps among prose */
    LINES_FIT,       /* the first lines have the format's shape: perf script */
    STRUCTURE_FITS,  /* binary data with no signature that parses: pprof */
    JSON_KEYS_FIT,
    SIGNATURE,
    MAGIC_NUMBER, /* of binary data, which may hold any text, and so another format's signature */
};

/* How a file relates to the others of its format that are opened with it. */
enum membership {
    RUN_OF_ITS_OWN,
    PART_OF_RUN,    /* files with one key are read together */
    FIRST_OF_RUN,   /* likewise, but those that came before it with that key were another run */
    PART_OF_SERIES, /* likewise; and each key is a process, of which only the largest is loaded */
};

struct read_options {
    const char *binary; /* --binary, or NULL */
    const char *policy; /* --policy, or NULL */
    struct remaps remaps;
    unsigned jobs;
    size_t block_size; /* 0, but for tests that have a small file read in many blocks */
};

/* One run to read. */
struct reading {
    struct source *const *files; /* at least one, in natural order if they came from a folder */
    size_t file_count;
    struct builder *builder;
    struct diag *diag; /* the builder's */
    const struct read_options *options;
};

struct reader {
    const char *name;
    const char *summary; /* for lists of formats: "heap snapshots from valgrind's massif" */
    /* Goes by content. It may claim a file that read() then refuses, to say what to open instead. */
    enum certainty (*probe)(const struct source_head *head);

    /* One of these two. False, with the cause in the diag, if the run has nothing usable. */
    bool (*read_stream)(struct reading *reading, struct stream *stream); /* called for each file of the run */
    bool (*read_run)(struct reading *reading);                           /* opens the files, and their neighbours */
    enum stream_mode mode;                                               /* for read_stream */

    /* Optional; without it each file is a run of its own. Appends the key that names the file's run. */
    enum membership (*membership)(const struct source_head *head, struct text *key);
    /* Optional: picks from a folder's `entries`, by name, the files of one run, so that none need be probed.
     * It picks nothing if the folder is not its own. */
    void (*gather)(struct source *folder, const source_list *entries, source_list *files, struct diag *diag);
    bool joins_disjoint_runs; /* runs that repeat no thread and metric are one run, whatever their keys */
    bool is_divisible; /* for --shard: files of different base names can be read apart, and their figures added */
    bool takes_policy;
    /* Optional, and only for ncprof's own file: a short cut for when one file is the whole input. It gives NULL
     * without a failure to leave the file to read_run(). */
    struct profile *(*read_frozen)(struct source *file, struct diag *diag);

    const char *advice[ADVICE_COUNT]; /* a sentence of why, then a line with the command; lines end at '\n' */
};

/* In the order of sources.am, ended by NULL. */
extern const struct reader *const readers[];

#endif
