/* The header and the three checksummed blocks of a saved file. */
#include <inttypes.h>

#include "core/base/bytes.h"
#include "core/formats/saved/layout.h"

bool saved_parse_header(struct slice bytes, const char *name, struct saved_header *header, struct diag *diag)
{
    const struct where file = {name, 0};
    struct bytes in = {.rest = bytes};
    if (!slice_is(bytes_slice(&in, SAVED_MAGIC_SIZE), SAVED_MAGIC))
        return diag_fail(diag, file, "is not a file that ncprof saved");
    header->version = (uint32_t)bytes_uint(&in, 4);
    if (header->version > SAVED_VERSION)
        return diag_fail(diag, file,
                         "was saved in format version %" PRIu32
                         ", and this ncprof %s reads up to version %d; open it with a newer ncprof",
                         header->version, PACKAGE_VERSION, SAVED_VERSION);
    header->shard.index = (uint32_t)bytes_uint(&in, 4);
    header->shard.count = (uint32_t)bytes_uint(&in, 4);
    header->shard.run_id = bytes_uint(&in, 8);
    for (size_t i = 0; i < BLOCK_COUNT; i++) {
        header->blocks[i].size = bytes_uint(&in, 8);
        header->blocks[i].checksum = (uint32_t)bytes_uint(&in, SAVED_CHECKSUM_SIZE);
    }
    const uint32_t checksum = (uint32_t)bytes_uint(&in, SAVED_CHECKSUM_SIZE);
    if (in.overrun)
        return diag_fail(diag, file, "this saved profile is cut off");
    if (checksum != checksum_add(0, slice_head(bytes, SAVED_HEADER_SIZE - SAVED_CHECKSUM_SIZE)) ||
        header->version == 0 || (header->shard.index >= header->shard.count && header->shard.index > 0))
        return diag_fail(diag, file, "this saved profile is damaged: its header is wrong");
    return true;
}

/* The size is only a claim, so room grows with what really comes, unless the file is known to be that long. */
static bool read_block(struct stream *stream, uint64_t size, uint32_t checksum, uint64_t file_size, struct text *block)
{
    enum { STEP = 256 << 10 }; /* still in the cache for the checksum */
    uint32_t sum = 0;
    text_reserve(block, size <= file_size ? size : 0);
    while (block->length < size) {
        const size_t wanted = size - block->length < STEP ? size - block->length : STEP;
        if (!diag_allocated(stream->diag, text_reserve(block, wanted)))
            return false;
        const struct slice step = {block->data + block->length,
                                   stream_read(stream, block->data + block->length, wanted)};
        if (step.length < wanted)
            return diag_fail(stream->diag, stream_where(stream), "this saved profile is cut off");
        sum = checksum_add(sum, step);
        block->length += step.length;
    }
    if (sum != checksum)
        return diag_fail(stream->diag, stream_where(stream), "this saved profile is damaged: a checksum is wrong");
    return diag_allocated(stream->diag, !block->failed);
}

static bool read_profile(struct stream *stream, uint64_t file_size, struct profile *profile)
{
    struct diag *diag = stream->diag;
    struct saved_header header;
    if (!saved_parse_header(stream_peek(stream, SAVED_HEADER_SIZE), stream->name, &header, diag))
        return false;
    stream_skip(stream, SAVED_HEADER_SIZE);
    struct text blocks[BLOCK_COUNT] = {0};
    for (size_t i = 0; i < BLOCK_COUNT && diag_ok(diag); i++)
        read_block(stream, header.blocks[i].size, header.blocks[i].checksum, file_size, &blocks[i]);
    if (stream_peek(stream, 1).length)
        diag_fail(diag, stream_where(stream), "something follows the end of this saved profile");
    profile->shard = header.shard;
    profile->stored_text = blocks[BLOCK_TEXT].data;
    profile->stored_values = blocks[BLOCK_VALUES].data;
    if (diag_ok(diag) && !saved_decode(profile, text_slice(&blocks[BLOCK_TABLES]), blocks[BLOCK_TEXT].length,
                                       blocks[BLOCK_VALUES].length, diag))
        diag_fail(diag, stream_where(stream), "this saved profile is damaged: its tables do not fit together");
    diag_locate(diag, stream->name);
    text_free(&blocks[BLOCK_TABLES]);
    return diag_ok(diag);
}

struct profile *saved_read(struct source *file, struct diag *diag)
{
    struct stream *stream = source_open(file, STREAM_BINARY, diag);
    struct profile *profile = stream ? memory_zeroed(1, sizeof *profile) : NULL;
    if (diag_allocated(diag, profile != NULL) && !read_profile(stream, source_status(file).size, profile)) {
        profile_free(profile);
        profile = NULL;
    }
    stream_close(stream);
    return profile;
}
