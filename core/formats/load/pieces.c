/* Workers take pieces in order and read them side by side. A finished piece waits in a ring, and whichever worker
 * finishes the oldest one merges all that are ready, so nobody idles while it is another's turn. */
#include "core/formats/load/pieces.h"

#include <signal.h>
#include <time.h>

#include "core/base/limits.h"

enum { USUAL_BLOCK_SIZE = 4 << 20, LONGEST_RECORD = 256 << 20, MOST_WORKERS = 256, WORKER_STACK_SIZE = 2 << 20 };

struct slot {
    struct piece piece;
    struct diag diag;
    struct stream stream;
    struct text block;
    uint64_t line_count;
    bool is_read;
};

struct crew {
    struct reading *reading;
    const struct piece_plan *plan;
    size_t piece_count; /* unless there is a stream */
    struct slot *slots;
    size_t slot_count;

    pthread_mutex_t taking; /* held while a piece is cut, and for the fields of this group */
    struct stream *stream;
    struct text carried; /* the start of the next block */
    size_t taken;
    bool is_exhausted;

    pthread_mutex_t lock; /* for this group, and each slot's is_read */
    pthread_cond_t slot_freed;
    size_t merged;
    bool is_merging, has_failed;

    uint64_t lines_merged; /* belongs to whoever is merging */
};

static size_t cut_after_line(struct slice data)
{
    return slice_find_last_byte(data, '\n') + 1; /* SLICE_NOT_FOUND wraps to 0 */
}

static bool refuse_long_record(const struct crew *crew, size_t length)
{
    const size_t limit = crew->plan->cut ? LONGEST_RECORD : LIMIT_LINE_BYTES;
    return length >= limit &&
           !diag_fail(crew->stream->diag, (struct where){crew->stream->name, 0},
                      "a %s is longer than the limit of %zu MiB", crew->plan->cut ? "record" : "line", limit >> 20);
}

static size_t block_size(const struct crew *crew)
{
    if (crew->reading->options->block_size)
        return crew->reading->options->block_size;
    return crew->plan->block_size ? crew->plan->block_size : USUAL_BLOCK_SIZE;
}

/* Fills a slot with the next run of whole records. */
static bool cut_block(struct crew *crew, struct slot *slot)
{
    struct stream *stream = crew->stream;
    struct text *block = &slot->block;
    text_truncate(block, 0);
    text_append(block, text_slice(&crew->carried));
    text_truncate(&crew->carried, 0);
    size_t whole = 0;
    for (size_t more = block_size(crew); whole == 0; more = block->length) {
        if (refuse_long_record(crew, block->length) ||
            !diag_allocated(stream->diag, text_reserve(block, more + STREAM_PADDING)))
            return false;
        block->length += stream_read(stream, block->data + block->length, more);
        memset(block->data + block->length, 0, STREAM_PADDING);
        crew->is_exhausted = stream_peek(stream, 1).length == 0;
        if (crew->is_exhausted)
            break;
        whole = (crew->plan->cut ? crew->plan->cut : cut_after_line)(text_slice(block));
    }
    if (!crew->is_exhausted) {
        text_append(&crew->carried, slice_from(text_slice(block), whole));
        text_truncate(block, whole);
    }
    slot->stream = stream_over(text_slice(block), stream->name, &slot->diag);
    slot->stream.is_truncated = crew->is_exhausted && stream->is_truncated;
    slot->piece.stream = &slot->stream;
    slot->piece.is_last = crew->is_exhausted;
    return diag_allocated(stream->diag, !crew->carried.failed) && diag_ok(stream->diag);
}

static bool wait_for_free_slot(struct crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    while (crew->taken - crew->merged == crew->slot_count)
        pthread_cond_wait(&crew->slot_freed, &crew->lock);
    const bool goes_on = !crew->has_failed;
    pthread_mutex_unlock(&crew->lock);
    return goes_on;
}

/* The worker that holds the lock may be waiting for a silent pipe, and meanwhile progress must still be told. */
static void lock_taking(struct crew *crew)
{
    enum { WAIT_NANOSECONDS = 100000000, NANOSECONDS = 1000000000 };
    for (;;) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec += (deadline.tv_nsec + WAIT_NANOSECONDS) / NANOSECONDS;
        deadline.tv_nsec = (deadline.tv_nsec + WAIT_NANOSECONDS) % NANOSECONDS;
        if (pthread_mutex_timedlock(&crew->taking, &deadline) == 0)
            return;
        progress_step(crew->reading->diag->progress, 0);
    }
}

/* NULL when there is no more to do. */
static struct slot *take_piece(struct crew *crew)
{
    struct slot *slot = NULL;
    lock_taking(crew);
    if (!crew->is_exhausted && wait_for_free_slot(crew)) {
        slot = &crew->slots[crew->taken % crew->slot_count];
        slot->piece = (struct piece){.index = crew->taken, .diag = &slot->diag, .context = crew->plan->context};
        if (!crew->stream)
            slot->piece.is_last = crew->is_exhausted = crew->taken + 1 == crew->piece_count;
        else if (!cut_block(crew, slot))
            slot = NULL;
    }
    crew->taken += slot != NULL;
    crew->is_exhausted |= slot == NULL;
    pthread_mutex_unlock(&crew->taking);
    return slot;
}

static uint64_t count_lines(const struct slot *slot)
{
    const struct stream *stream = &slot->stream;
    const bool took_only_lines = !stream->has_skipped && stream->line > 0 && stream->cursor == stream->end;
    return took_only_lines ? stream->line : slice_count_byte(text_slice(&slot->block), '\n');
}

static void read_piece(const struct crew *crew, struct slot *slot)
{
    slot->piece.builder = builder_new(&slot->diag);
    if (!slot->piece.builder)
        return;
    crew->plan->read(&slot->piece);
    builder_pack(slot->piece.builder);
    slot->line_count = slot->piece.stream ? count_lines(slot) : 0;
}

static bool merge_piece(struct crew *crew, struct slot *slot)
{
    struct diag *diag = crew->reading->diag;
    if (slot->piece.builder && crew->plan->join) {
        /* Once the run has failed, a later piece is only tidied up. */
        if (!diag_ok(diag) && diag_ok(&slot->diag))
            slot->diag.failure = diag->failure;
        crew->plan->join(&slot->piece);
    }
    if (diag_ok(diag))
        diag_absorb(diag, &slot->diag, crew->lines_merged);
    builder_merge(crew->reading->builder, slot->piece.builder, NULL);
    diag_free(&slot->diag);
    crew->lines_merged += slot->line_count;
    return diag_ok(diag);
}

static void finish_piece(struct crew *crew, struct slot *slot)
{
    read_piece(crew, slot);
    pthread_mutex_lock(&crew->lock);
    slot->is_read = true;
    while (!crew->is_merging && (slot = &crew->slots[crew->merged % crew->slot_count])->is_read) {
        crew->is_merging = true;
        pthread_mutex_unlock(&crew->lock);
        const bool is_merged = merge_piece(crew, slot);
        pthread_mutex_lock(&crew->lock);
        crew->has_failed |= !is_merged;
        crew->is_merging = slot->is_read = false;
        crew->merged++;
        pthread_cond_broadcast(&crew->slot_freed);
    }
    pthread_mutex_unlock(&crew->lock);
}

static void *work(void *crew)
{
    for (struct slot *slot; (slot = take_piece(crew));)
        finish_piece(crew, slot);
    return NULL;
}

/* Says how many it could start; the work gets done with any number. Signals stay with the first thread. */
static size_t start_workers(struct crew *crew, pthread_t *workers, size_t wanted)
{
    pthread_attr_t attributes;
    if (wanted == 0 || pthread_attr_init(&attributes) != 0)
        return 0;
    pthread_attr_setstacksize(&attributes, WORKER_STACK_SIZE);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    size_t started = 0;
    while (started < wanted && pthread_create(&workers[started], &attributes, work, crew) == 0)
        started++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

/* A worker holds a block and what it makes of it, and all of them together should hold a small share of the input.
 * A pipe has no size, and two workers keep up with it. */
static size_t workers_worth_their_blocks(struct source *file)
{
    enum { FEWEST = 2, BLOCKS_FOR_ONE_MORE = 8 };
    return FEWEST + (size_t)(source_status(file).size / USUAL_BLOCK_SIZE / BLOCKS_FOR_ONE_MORE);
}

static size_t at_most(size_t count, size_t limit)
{
    return count < limit ? count : limit;
}

static size_t count_workers(const struct crew *crew)
{
    size_t count = at_most(crew->reading->options->jobs, MOST_WORKERS);
    if (crew->plan->most_workers)
        count = at_most(count, crew->plan->most_workers);
    if (!crew->stream)
        count = at_most(count, crew->piece_count);
    else if (crew->plan->block_size == 0 && crew->reading->file_count == 1)
        count = at_most(count, workers_worth_their_blocks(crew->reading->files[0]));
    return count ? count : 1;
}

static bool run_crew(struct crew *crew)
{
    struct diag *diag = crew->reading->diag;
    const size_t others = count_workers(crew) - 1;
    crew->slot_count = others + 1 + (others > 0);
    crew->slots = memory_zeroed(crew->slot_count, sizeof *crew->slots);
    if (!diag_allocated(diag, crew->slots != NULL))
        return false;
    for (size_t i = 0; i < crew->slot_count; i++)
        crew->slots[i].diag.progress = diag->progress;
    pthread_mutex_init(&crew->taking, NULL);
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->slot_freed, NULL);

    /* An input of one piece, as most are, starts no thread. */
    struct slot *first = take_piece(crew);
    pthread_t workers[MOST_WORKERS];
    const size_t started = start_workers(crew, workers, crew->is_exhausted ? 0 : others);
    if (first)
        finish_piece(crew, first);
    work(crew);
    for (size_t i = 0; i < started; i++)
        pthread_join(workers[i], NULL);

    pthread_cond_destroy(&crew->slot_freed);
    pthread_mutex_destroy(&crew->lock);
    pthread_mutex_destroy(&crew->taking);
    for (size_t i = 0; i < crew->slot_count; i++)
        text_free(&crew->slots[i].block);
    memory_free(crew->slots);
    text_free(&crew->carried);
    return diag_ok(diag);
}

bool read_pieces(struct reading *reading, size_t count, const struct piece_plan *plan)
{
    if (count == 0 || !diag_ok(reading->diag))
        return diag_ok(reading->diag);
    return run_crew(&(struct crew){.reading = reading, .plan = plan, .piece_count = count});
}

bool read_blocks(struct reading *reading, struct stream *stream, const struct piece_plan *plan)
{
    if (!diag_ok(reading->diag))
        return false;
    /* One worker reads the stream while another merges, so the two cannot share a diag. */
    struct diag *usual_diag = stream->diag, of_stream = {.progress = reading->diag->progress};
    stream_redirect(stream, &of_stream);
    struct crew crew = {.reading = reading, .plan = plan, .stream = stream, .lines_merged = stream->line};
    run_crew(&crew);
    stream_redirect(stream, usual_diag);
    stream->line = crew.lines_merged;
    diag_absorb(reading->diag, &of_stream, 0);
    diag_free(&of_stream);
    return diag_ok(reading->diag);
}
