/* A named file or folder, on disk or in a tar archive, or a pipe. Readers reach all data through these, so they
 * never see the difference. Sources belong to their set and last as long as it does. */
#ifndef NCPROF_INPUT_SOURCE_H
#define NCPROF_INPUT_SOURCE_H

#include "core/input/stream.h"

struct source_set;

struct source {
    const char *name; /* for messages: "run/profile.0.0.0", "run.tar/profile.0.0.0", "standard input" */
    const char *base; /* the last part of the name */
    bool is_folder;
    bool is_pipe;  /* can be opened only once */
    bool is_named; /* by the user, and not merely found */

    struct source_set *set;
    struct source_member *member; /* in an archive */
    struct stream *held;          /* opened for a look at its head, and not yet read */
};

typedef VECTOR(struct source *) source_list;

enum stream_mode {
    STREAM_BINARY, /* gzip, zstd and xz are undone */
    STREAM_TEXT,   /* so are UTF-16, CRLF, colour codes, a log's marks, a mail's quoting and the like */
};

/* Sources may be looked up and listed from several workers at once.
 * `max_expansion` is how many times its size a compressed file may grow; 0 is LIMIT_EXPANSION. */
struct source_set *source_set_new(uint64_t max_expansion);
void source_set_free(struct source_set *set);
/* From now on, appends to `paths` each file on disk that is read, not merely probed, with a NUL after it. */
void source_set_note_paths(struct source_set *set, struct text *paths);
/* What the user named; "-" is standard input. NULL on failure. */
struct source *source_named(struct source_set *set, const char *path, struct diag *diag);
/* A file made of a copy of `bytes`. */
struct source *source_from_memory(struct source_set *set, const char *name, struct slice bytes, struct diag *diag);

/* NULL on failure. Workers may open different sources side by side. */
struct stream *source_open(struct source *source, enum stream_mode mode, struct diag *diag);

/* The first bytes of a file in both modes: all of it, or at least SOURCE_HEAD_SIZE bytes of `bytes`. */
enum { SOURCE_HEAD_SIZE = 64 << 10 };
struct source_head {
    const struct source *source;
    struct slice bytes, text;
    bool is_whole; /* if not, the last line of `text` may be cut */
    struct text storage[2];
};
/* Works on a pipe too, and leaves it to be opened. */
bool source_read_head(struct source *source, struct source_head *head, struct diag *diag);
void source_head_free(struct source_head *head);

bool source_head_is_archive(const struct source_head *head);
/* Reads a tar archive into memory, after which the source is a folder. */
bool source_unpack_archive(struct source *source, struct diag *diag);

/* Into natural order of their base names. False when memory runs out. */
bool sources_sort(struct source **sources, size_t count);
/* Appends a folder's regular files and folders, hidden ones too, in natural order of their names. */
bool source_list_folder(struct source *folder, source_list *out, struct diag *diag);
/* The regular file or folder called `name` in `folder`, or NULL. `name` is one path part. A NULL folder gives NULL. */
struct source *source_child(struct source *folder, struct slice name, struct diag *diag);
/* The folder that holds a source; NULL for a pipe and for the top of an archive. */
struct source *source_parent(struct source *source, struct diag *diag);

struct source_status {
    uint64_t size;    /* as stored */
    int64_t modified; /* Unix seconds */
};
/* Zeros where unknown. */
struct source_status source_status(const struct source *source);
/* The path, if this is a regular file or folder on disk, for handing to libdw or to another program; else NULL. */
const char *source_disk_path(const struct source *source);

#endif
