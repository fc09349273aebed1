/* The buckets of a process: the stacks that the rows of its dumps refer to by number. */
#ifndef NCPROF_FORMATS_DMPROF_BUCKETS_H
#define NCPROF_FORMATS_DMPROF_BUCKETS_H

#include "core/formats/reader.h"
#include "core/formats/shared/stack_tree.h"

enum bucket_kind {
    KIND_UNSTATED, /* versions 3 and 4 tell it by the section that a row is in */
    KIND_MALLOC,
    KIND_MMAP,
};

/* Whose memory a stack's mmap calls are for. A greater one wins. */
enum mmap_owner {
    OWNER_PROGRAM,
    OWNER_ALLOCATOR,
    OWNER_UNKNOWN, /* the stack or a name in it is lost, so it may be memory that malloc's rows show too */
    OWNER_PROFILER,
};

struct bucket {
    uint32_t stack; /* in the stack tree */
    uint32_t type;  /* in `types`; NO_ID without type profiling */
    node_id node;   /* this and the owner are set when the addresses are named */
    uint8_t owner;  /* enum mmap_owner */
    uint8_t kind;   /* enum bucket_kind */
};

struct bucket_type {
    uint64_t address;     /* of its type_info; 0 for none */
    struct slice mangled; /* as the bucket file has it */
};

/* The first of the list stands for every id that no file lists. */
enum { UNLISTED_BUCKET = 0 };
/* The writer lists no bucket that holds this little. */
enum { LARGEST_UNLISTED_BUCKET = 64 };

struct buckets {
    VECTOR(struct bucket) list;
    struct stack_tree stacks;
    VECTOR(struct bucket_type) types;
    struct strings type_words;
    id_vector by_small_id; /* writers count from 0, so real ids index this */
    struct id_map by_large_id;
    uint64_t largest_id;
};

bool dmprof_read_buckets(struct buckets *buckets, struct reading *reading, const source_list *files);
void dmprof_free_buckets(struct buckets *buckets);

/* The place in the list. */
static inline uint32_t dmprof_find_bucket(const struct buckets *buckets, uint64_t id)
{
    if (id < buckets->by_small_id.count)
        return buckets->by_small_id.items[id];
    const uint32_t found = id_map_get(&buckets->by_large_id, id);
    return found == NO_ID ? UNLISTED_BUCKET : found;
}

#endif
