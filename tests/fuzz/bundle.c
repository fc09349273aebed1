/* Folders as single inputs. A bundle has no sizes or sums for a mutation to break, and is opened as a tar archive. */
#include <stdio.h>

#include "tests/fuzz/fuzz.h"

enum { BLOCK = 512, NAME_SIZE = 100, SIZE_AT = 124, SIZE_SIZE = 12, SUM_AT = 148, SUM_SIZE = 8, MAGIC_AT = 257 };

bool is_bundle(struct slice input)
{
    return slice_starts(input, "==> ");
}

bool bundle_take(struct slice *bundle, struct slice *path, struct slice *content)
{
    if (!slice_take(bundle, "==> ") || !slice_split(*bundle, " <==\n", path, bundle))
        return false;
    *content = slice_head(*bundle, slice_find(*bundle, "\n==> "));
    *bundle = slice_from(*bundle, content->length + 1);
    return true;
}

static void mend_checksum(char *header)
{
    unsigned sum = 0;
    memset(header + SUM_AT, ' ', SUM_SIZE);
    for (size_t i = 0; i < BLOCK; i++)
        sum += (uint8_t)header[i];
    (void)snprintf(header + SUM_AT, SUM_SIZE, "%06o", sum & 0777777);
}

static void append_zeros(struct text *archive, size_t count)
{
    static const char zeros[BLOCK];
    text_append(archive, (struct slice){zeros, count});
}

void tar_append(struct text *archive, struct slice path, struct slice content)
{
    char header[BLOCK] = {0};
    memcpy(header, path.data, slice_head(path, NAME_SIZE).length);
    (void)snprintf(header + SIZE_AT, SIZE_SIZE, "%011o", (unsigned)content.length);
    memcpy(header + MAGIC_AT, "ustar", sizeof "ustar");
    mend_checksum(header);
    text_append(archive, (struct slice){header, BLOCK});
    text_append(archive, content);
    append_zeros(archive, (BLOCK - content.length % BLOCK) % BLOCK);
}

void tar_finish(struct text *archive)
{
    append_zeros(archive, BLOCK);
}

void tar_mend_checksums(struct text *archive)
{
    for (size_t at = 0; at + BLOCK <= archive->length; at += BLOCK) {
        if (slice_starts(slice_from(text_slice(archive), at + MAGIC_AT), "ustar"))
            mend_checksum(archive->data + at);
    }
}
