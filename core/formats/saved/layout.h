/* ncprof's own file, as docs/saved-format.md lays it out. Whatever a release wrote must open for good: a change of
 * layout is a new version, and the enums of core/model that are stored here only ever grow at their ends. */
#ifndef NCPROF_FORMATS_SAVED_LAYOUT_H
#define NCPROF_FORMATS_SAVED_LAYOUT_H

#include "core/base/checksum.h"
#include "core/input/source.h"
#include "core/model/profile.h"

#define SAVED_MAGIC "\x89ncprof\n"
#define SAVED_PART_NAME "part-%u-of-%u.ncprof"

enum { SAVED_VERSION = 1, SAVED_MAGIC_SIZE = 8, SAVED_HEADER_SIZE = 68, SAVED_CHECKSUM_SIZE = 4 };
enum saved_block { BLOCK_TEXT, BLOCK_TABLES, BLOCK_VALUES, BLOCK_COUNT };

enum { SAVED_HAS_THREADS = 1, SAVED_HAS_SNAPSHOTS = 2, SAVED_RENUMBERS = 4, SAVED_IS_PARTIAL = 8 };
enum { SITE_HAS_ADDRESS = 1, SITE_IS_INLINED = 2, SITE_HAS_PLACE = 4, SITE_IS_LABEL = 8 };
enum { SNAPSHOT_HAS_TIME = 1, SNAPSHOT_HAS_STACKS = 2, SNAPSHOT_IS_MARKED = 4 };
enum { SAVED_ADVICE_COUNT = 7 };
_Static_assert((int)SAVED_ADVICE_COUNT == (int)ADVICE_COUNT,
               "a new topic of advice needs a new version of the saved file");

struct saved_header {
    uint32_t version;
    struct shard shard;
    struct {
        uint64_t size;
        uint32_t checksum;
    } blocks[BLOCK_COUNT];
};

/* Turns an array of values between this machine's byte order and the file's, which is little-endian. */
static inline void saved_swap_values(char *values, size_t count, size_t size)
{
    for (size_t i = 0; __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ && i < count * size; i++) {
        const size_t mirror = i ^ (size - 1);
        const char byte = values[i];
        if (i < mirror) {
            values[i] = values[mirror];
            values[mirror] = byte;
        }
    }
}

/* False, with the cause in the diag, if the header is cut, damaged or of a newer version. */
bool saved_parse_header(struct slice bytes, const char *name, struct saved_header *header, struct diag *diag);
/* Reads a whole file. NULL on failure. */
struct profile *saved_read(struct source *file, struct diag *diag);
/* Fills in a profile from the tables, checking every count and id. It has its two stored blocks, of these sizes.
 * False if they do not fit together, or if memory runs out, which the diag then says. */
bool saved_decode(struct profile *profile, struct slice tables, size_t text_size, size_t values_size,
                  struct diag *diag);

#endif
