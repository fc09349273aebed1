/* Reads bucket files, whose lines are "ID [KIND [tADDRESS nMANGLED]] ADDRESS...". */
#include "core/formats/dmprof/buckets.h"

#include "core/base/compare.h"
#include "core/base/limits.h"
#include "core/base/number.h"
#include "core/formats/load/pieces.h"
#include "core/formats/shared/address_list.h"

enum { SMALL_IDS = 1 << 21, BLOCK_SIZE = 256 << 10 };

struct bucket_line {
    uint64_t id;
    size_t depth;
    enum bucket_kind kind;
    struct slice type_words; /* empty without type profiling */
    bool may_be_cut;
};

struct bucket_block {
    VECTOR(struct bucket_line) lines;
    frame_vector addresses; /* of one line after another */
    struct arena texts;
};

static struct slice take_type_words(struct slice *line)
{
    struct slice rest = *line;
    const struct slice address = slice_take_word(&rest);
    if (!slice_starts(address, "t"))
        return (struct slice){0};
    const struct slice name = slice_take_word(&rest);
    if (!slice_starts(name, "n"))
        return (struct slice){0};
    *line = rest;
    return slice_between(address.data, name.data + name.length);
}

static bool parse_line(struct bucket_block *block, struct slice line, struct stream *stream)
{
    struct bucket_line parsed = {.may_be_cut = stream->line_is_unfinished};
    const size_t first = block->addresses.count;
    const bool has_id = number_take_u64(&line, &parsed.id) && (line.length == 0 || is_blank(*line.data));
    if (slice_take(&line, " malloc"))
        parsed.kind = KIND_MALLOC;
    else if (slice_take(&line, " mmap"))
        parsed.kind = KIND_MMAP;
    parsed.type_words = take_type_words(&line);
    if (!address_list_take(&line, &block->addresses))
        return false;
    parsed.depth = block->addresses.count - first;
    if (!has_id || line.length || parsed.depth > LIMIT_STACK_DEPTH) {
        diag_warn_partial(stream->diag, stream_where(stream), "skipped a line that is not a bucket");
        block->addresses.count = first;
        return true;
    }
    if (parsed.type_words.length && !(parsed.type_words.data = arena_copy(&block->texts, parsed.type_words)))
        return false;
    return vector_push(&block->lines, parsed);
}

static void parse_block(struct piece *piece)
{
    struct bucket_block *block = memory_zeroed(1, sizeof *block);
    piece->result = block;
    bool ok = block != NULL;
    for (struct slice line; ok && stream_line(piece->stream, &line);) {
        line = slice_trim(line);
        if (line.length && *line.data != '#')
            ok = parse_line(block, line, piece->stream);
    }
    diag_allocated(piece->diag, ok);
}

static uint32_t intern_type(struct buckets *buckets, struct slice words)
{
    const uint32_t id = strings_intern(&buckets->type_words, words);
    if (id != buckets->types.count)
        return id;
    struct bucket_type type = {0};
    words = strings_get(&buckets->type_words, id);
    if (!number_parse_hex(slice_from(slice_take_word(&words), 1), &type.address))
        type.address = 0;
    type.mangled = slice_from(slice_take_word(&words), 1);
    return vector_push(&buckets->types, type) ? id : NO_ID;
}

static bool add_bucket(struct buckets *buckets, const struct bucket_line *line, const uint64_t *addresses)
{
    const uint32_t place = (uint32_t)buckets->list.count;
    const struct bucket bucket = {
        .stack = stack_tree_add(&buckets->stacks, addresses, line->depth),
        .type = line->type_words.length ? intern_type(buckets, line->type_words) : NO_ID,
        .kind = (uint8_t)line->kind,
    };
    if (bucket.stack == NO_ID || (line->type_words.length && bucket.type == NO_ID) || place == LIMIT_IDS ||
        !vector_push(&buckets->list, bucket))
        return false;
    buckets->largest_id = MAX(buckets->largest_id, line->id);
    if (line->id >= SMALL_IDS)
        return id_map_put(&buckets->by_large_id, line->id, place);
    if (!vector_extend(&buckets->by_small_id, line->id + 1, UNLISTED_BUCKET))
        return false;
    buckets->by_small_id.items[line->id] = place;
    return true;
}

static void join_block(struct piece *piece)
{
    struct buckets *buckets = piece->context;
    struct bucket_block *block = piece->result;
    if (!block)
        return;
    size_t first = 0;
    for (size_t i = 0; i < block->lines.count && diag_ok(piece->diag); i++) {
        const struct bucket_line *line = &block->lines.items[i];
        const uint64_t *addresses = line->depth ? &block->addresses.items[first] : NULL;
        /* A line is whole if it ends as another has. */
        if (line->may_be_cut && !(addresses && stack_tree_has_root(&buckets->stacks, addresses[line->depth - 1])))
            diag_warn_partial(piece->diag, stream_where(piece->stream),
                              "the last bucket has no newline and may be cut off, so it is left out");
        else
            diag_allocated(piece->diag, add_bucket(buckets, line, addresses));
        first += line->depth;
    }
    vector_free(&block->lines);
    vector_free(&block->addresses);
    arena_free(&block->texts);
    memory_free(block);
}

bool dmprof_read_buckets(struct buckets *buckets, struct reading *reading, const source_list *files)
{
    const struct piece_plan plan = {
        .read = parse_block, .join = join_block, .context = buckets, .most_workers = 2, .block_size = BLOCK_SIZE};
    const struct bucket unlisted = {
        .stack = stack_tree_add(&buckets->stacks, NULL, 0), .type = NO_ID, .owner = OWNER_UNKNOWN};
    diag_allocated(reading->diag, unlisted.stack != NO_ID && vector_push(&buckets->list, unlisted));
    for (size_t i = 0; i < files->count && diag_ok(reading->diag); i++) {
        struct stream *stream = source_open(files->items[i], STREAM_TEXT, reading->diag);
        if (stream && stream_peek(stream, 1).length)
            read_blocks(reading, stream, &plan);
        stream_close(stream);
    }
    stack_tree_finish(&buckets->stacks);
    return diag_ok(reading->diag);
}

void dmprof_free_buckets(struct buckets *buckets)
{
    vector_free(&buckets->list);
    stack_tree_free(&buckets->stacks);
    vector_free(&buckets->types);
    strings_free(&buckets->type_words);
    vector_free(&buckets->by_small_id);
    id_map_free(&buckets->by_large_id);
}
