/* The "samples" of a speedscope profile. They are looked up in batches, so that the waits for memory overlap. */
#include "core/formats/speedscope/samples.h"

#include <math.h>

#include "core/base/limits.h"
#include "core/base/number.h"

enum { BATCH_SIZE = 32, FULL_BATCH_BYTES = 1 << 16, FULL_MEMO_BYTES = 16 << 20, CACHE_LINE = 64 };

struct record_head {
    uint32_t stack, length;
};

struct batch {
    struct json *json;
    struct sample_memo *memo;
    struct stack_tree *stacks;
    id_vector *samples;
    frame_vector frames; /* of the sample being parsed */

    struct text texts; /* end to end; copied, since the parser's buffer moves on */
    uint32_t lengths[BATCH_SIZE], hashes[BATCH_SIZE];
    size_t count;
};

static bool take_frame_number(struct slice *text, uint32_t *frame)
{
    struct slice after = *text;
    uint64_t whole;
    double real;
    if (number_take_u64(&after, &whole) && (after.length == 0 || after.data[0] == ',')) {
        *frame = whole < LIMIT_IDS ? (uint32_t)whole : SPEEDSCOPE_BAD_FRAME;
        *text = slice_from(after, 1);
        return true;
    }
    const struct slice word = slice_trim(slice_take_field(text, ','));
    const bool is_number = number_parse_double(word, &real);
    *frame = is_number && real >= 0 && real < LIMIT_IDS && real == floor(real) ? (uint32_t)real : SPEEDSCOPE_BAD_FRAME;
    return is_number || slice_is(word, "null");
}

static void put_leaf_first(frame_vector *frames)
{
    for (size_t i = 0; i < frames->count / 2; i++) {
        const uint64_t outer = frames->items[i];
        frames->items[i] = frames->items[frames->count - 1 - i];
        frames->items[frames->count - 1 - i] = outer;
    }
}

static bool parse_sample(struct batch *batch, struct slice text, uint32_t *stack)
{
    frame_vector *frames = &batch->frames;
    frames->count = 0;
    for (uint32_t frame; (text = slice_trim_start(text)).length;) {
        if (!take_frame_number(&text, &frame))
            return json_reject(batch->json, "expected the number of a frame");
        if (frames->count == LIMIT_STACK_DEPTH)
            return json_reject(batch->json, SPEEDSCOPE_TOO_DEEP);
        if (!json_allocated(batch->json, vector_push(frames, frame)))
            return false;
    }
    put_leaf_first(frames);
    *stack = stack_tree_add(batch->stacks, frames->items, frames->count);
    return json_allocated(batch->json, *stack != NO_ID);
}

static bool find_or_parse(struct batch *batch, struct slice text, uint32_t hash, uint32_t *stack)
{
    struct sample_memo *memo = batch->memo;
    struct record_head head;
    struct id_index_slot *slot = id_index_first(&memo->index, hash);
    for (; slot->id != NO_ID; slot = id_index_next(&memo->index, slot)) {
        if (slot->hash != hash)
            continue;
        const char *record = memo->records.data + slot->id;
        memcpy(&head, record, sizeof head);
        *stack = head.stack;
        if (slice_equal((struct slice){record + sizeof head, head.length}, text))
            return true;
    }
    if (!parse_sample(batch, text, stack))
        return false;
    id_index_fill(&memo->index, slot, hash, (uint32_t)memo->records.length);
    head = (struct record_head){*stack, (uint32_t)text.length};
    text_append(&memo->records, (struct slice){(const char *)&head, sizeof head});
    text_append(&memo->records, text);
    return json_allocated(batch->json, !memo->records.failed);
}

static void prefetch_records(const struct batch *batch)
{
    const struct sample_memo *memo = batch->memo;
    for (size_t i = 0; i < batch->count; i++)
        __builtin_prefetch(id_index_first(&memo->index, batch->hashes[i]));
    for (size_t i = 0; i < batch->count; i++) {
        struct id_index_slot *slot = id_index_first(&memo->index, batch->hashes[i]);
        while (slot->id != NO_ID && slot->hash != batch->hashes[i])
            slot = id_index_next(&memo->index, slot);
        const size_t end = (size_t)slot->id + sizeof(struct record_head) + batch->lengths[i];
        if (slot->id == NO_ID || end > memo->records.length)
            continue;
        for (size_t at = slot->id; at < end; at += CACHE_LINE)
            __builtin_prefetch(memo->records.data + at);
        __builtin_prefetch(memo->records.data + end - 1);
    }
}

static void settle(struct batch *batch)
{
    struct sample_memo *memo = batch->memo;
    /* Starting afresh bounds the memory, and follows a program from one phase to the next. */
    if (memo->records.length > FULL_MEMO_BYTES)
        speedscope_memo_free(memo);
    if (json_allocated(batch->json, !batch->texts.failed && !memo->records.failed &&
                                        id_index_reserve(&memo->index, memo->index.count + BATCH_SIZE))) {
        prefetch_records(batch);
        struct slice texts = text_slice(&batch->texts);
        uint32_t stack = EMPTY_STACK;
        for (size_t i = 0; i < batch->count; texts = slice_from(texts, batch->lengths[i++]))
            if (!find_or_parse(batch, slice_head(texts, batch->lengths[i]), batch->hashes[i], &stack) ||
                !json_allocated(batch->json, vector_push(batch->samples, stack)))
                break;
    }
    text_truncate(&batch->texts, 0);
    batch->count = 0;
}

void speedscope_read_samples(struct json *json, struct sample_memo *memo, struct stack_tree *stacks, id_vector *samples)
{
    struct batch batch = {.json = json, .memo = memo, .stacks = stacks, .samples = samples};
    const bool is_array = json_enter_array(json);
    for (struct slice text; is_array && json_next_item(json);) {
        if (!json_flat_array(json, &text)) {
            json_reject(json, "expected a sample, which is an array");
            break;
        }
        text_append(&batch.texts, text);
        batch.lengths[batch.count] = (uint32_t)text.length;
        batch.hashes[batch.count++] = (uint32_t)hash_slice(text);
        if (batch.count == BATCH_SIZE || batch.texts.length > FULL_BATCH_BYTES)
            settle(&batch);
    }
    settle(&batch);
    vector_free(&batch.frames);
    text_free(&batch.texts);
}

void speedscope_memo_free(struct sample_memo *memo)
{
    id_index_free(&memo->index);
    text_free(&memo->records);
    *memo = (struct sample_memo){0};
}
