/* An ELF program or library on the local disk, and what it says of its addresses, which here are those of link time. */
#ifndef NCPROF_SYMBOLS_BINARY_H
#define NCPROF_SYMBOLS_BINARY_H

#include "core/base/diag.h"

struct segment {
    uint64_t address, offset, file_size;
    bool is_executable;
};

struct binary_function {
    uint64_t start, end;
    uint64_t reach; /* where the next function starts, or the section ends */
    const char *name;
};

struct symbol_frame {
    struct slice name;          /* as the linker has it, so perhaps mangled */
    struct slice function_file; /* where the function is defined */
    uint32_t function_line;
    struct slice file; /* where the address is; in all but the innermost frame, where the inlined call is */
    uint32_t line;
};

struct symbol_frames {
    const struct symbol_frame *items; /* outermost first: each later one is inlined into the one before */
    size_t count;                     /* 0 if the address has no name */
};

struct binary {
    const char *path;
    const char *build_id; /* hex digits in lower case, or "" */
    uint64_t inode;
    int64_t modified;
    size_t address_size;
    bool is_big_endian;
    bool is_fixed; /* not position-independent, so it runs at its link-time addresses */
    VECTOR(struct segment) segments;

    /* After binary_read_symbols() */
    VECTOR(struct binary_function) functions; /* by address, one for each */
    bool is_stripped;                         /* only the exported ones are known */
    uint64_t text_end;                        /* the linker's `etext`, or 0 */
    bool writes_gmon;                         /* it was linked with -pg */

    struct binary_reader *reader;
};

enum binary_problem { BINARY_ABSENT, BINARY_UNREADABLE, BINARY_NOT_ELF };

/* A clause to follow the file's name and a colon. */
const char *binary_explain(enum binary_problem problem);
/* False in a build without libdw, in which no binary opens. */
bool binaries_are_supported(void);
/* Opens a regular file only. NULL with `problem` set, or when memory runs out, which goes to the diag. */
struct binary *binary_open(const char *path, enum binary_problem *problem, struct diag *diag);
/* Frees the copy of the file, which binary_read_symbols() then reads again. Accepts NULL. */
void binary_set_aside(struct binary *binary);
/* Also looks for a separate debug file: beside the binary, in `folder` unless that is NULL, and in /usr/lib/debug.
 * False when memory runs out, or with a warning if the file has changed. */
bool binary_read_symbols(struct binary *binary, const char *folder);
/* The index of the last function that starts at or before an address, or NO_ID. */
uint32_t binary_function_before(const struct binary *binary, uint64_t address);
/* The result lasts until the next call. */
struct symbol_frames binary_find(struct binary *binary, uint64_t address);
/* Accepts NULL. */
void binary_close(struct binary *binary);

#endif
