/* ncprof's own file: a whole profile, or the parts that --shard saved of one. */
#include <inttypes.h>

#include "core/base/compare.h"
#include "core/base/sort.h"
#include "core/formats/reader.h"
#include "core/formats/saved/layout.h"

static enum certainty probe(const struct source_head *head)
{
    return slice_starts(head->bytes, SAVED_MAGIC) ? MAGIC_NUMBER : NOT_MINE;
}

static bool is_named_as_part(const struct source *file)
{
    return !file->is_folder && slice_starts(slice_of(file->base), "part-") &&
           slice_ends(slice_of(file->base), ".ncprof");
}

static bool peek_shard(const struct source_head *head, struct shard *shard, struct diag *diag)
{
    struct saved_header header;
    const bool is_parsed = saved_parse_header(head->bytes, head->source->name, &header, diag);
    *shard = is_parsed ? header.shard : (struct shard){0};
    return is_parsed;
}

/* All parts in a folder are read together, so that a foreign one is noticed. */
static enum membership membership(const struct source_head *head, struct text *key)
{
    struct diag unheard = {0};
    struct shard shard;
    const bool is_part = peek_shard(head, &shard, &unheard) ? shard.count > 0 : is_named_as_part(head->source);
    diag_free(&unheard);
    text_append(key, slice_between(head->source->name, head->source->base));
    return is_part ? PART_OF_RUN : RUN_OF_ITS_OWN;
}

static void gather(struct source *folder, const source_list *entries, source_list *files, struct diag *diag)
{
    (void)folder;
    for (size_t i = 0; i < entries->count; i++) {
        if (is_named_as_part(entries->items[i]))
            diag_allocated(diag, vector_push(files, entries->items[i]));
    }
}

static struct profile *read_frozen(struct source *file, struct diag *diag)
{
    struct source_head head;
    struct shard shard;
    const bool is_whole = source_read_head(file, &head, diag) && peek_shard(&head, &shard, diag) && shard.count == 0;
    source_head_free(&head);
    return is_whole ? saved_read(file, diag) : NULL;
}

/* Among several parts, one that cannot be read is only missing. */
static void forgive(struct reading *reading, struct diag *attempt)
{
    if (attempt->failure == FAILURE_INPUT && reading->file_count > 1)
        diag_warn_partial(reading->diag, (struct where){attempt->error_file, 0}, "left out: %s", attempt->error);
    else
        diag_absorb(reading->diag, attempt, 0);
    diag_free(attempt);
}

struct part {
    struct shard shard;
    bool is_readable;
};

static void peek_parts(struct reading *reading, struct part *parts)
{
    for (size_t i = 0; i < reading->file_count && diag_ok(reading->diag); i++) {
        struct diag attempt = {.progress = reading->diag->progress};
        struct source_head head;
        parts[i].is_readable =
            source_read_head(reading->files[i], &head, &attempt) && peek_shard(&head, &parts[i].shard, &attempt);
        source_head_free(&head);
        forgive(reading, &attempt);
    }
}

static bool of_one_run(const struct part *a, const struct part *b)
{
    return a->is_readable && b->is_readable && a->shard.run_id == b->shard.run_id && a->shard.count == b->shard.count;
}

static int compare_parts(const void *context, uint32_t a, uint32_t b)
{
    const struct shard *x = &((const struct part *)context)[a].shard, *y = &((const struct part *)context)[b].shard;
    if (x->run_id != y->run_id)
        return x->run_id < y->run_id ? -1 : 1;
    const uint64_t of_x = id_pair(x->count, x->index), of_y = id_pair(y->count, y->index);
    return THREE_WAY(of_x, of_y);
}

/* A part of the run that has the most, or of the newer one on a tie. `order` has each run's parts side by side. */
static const struct part *leading_part(const struct reading *reading, const struct part *parts, const uint32_t *order)
{
    size_t best = 0, best_count = 0;
    for (size_t start = 0, end; start < reading->file_count; start = MAX(end, start + 1)) {
        for (end = start; end < reading->file_count && of_one_run(&parts[order[start]], &parts[order[end]]);)
            end++;
        if (end - start > best_count ||
            (end - start == best_count &&
             source_status(reading->files[order[start]]).modified > source_status(reading->files[best]).modified)) {
            best = order[start];
            best_count = end - start;
        }
    }
    return &parts[best];
}

static bool add_file(struct reading *reading, struct source *file)
{
    struct diag attempt = {.progress = reading->diag->progress};
    struct profile *profile = saved_read(file, &attempt);
    forgive(reading, &attempt);
    if (profile) {
        builder_add_profile(reading->builder, profile, NULL);
        diag_absorb(reading->diag, &profile->diag, 0);
    }
    profile_free(profile);
    return profile != NULL;
}

struct gaps {
    struct text list;
    uint32_t next, first, count; /* the part that is due; the first missing; how many are */
};

static void note_gap(struct gaps *gaps, uint32_t found)
{
    enum { LONGEST_LIST = 200 };
    if (found > gaps->next) {
        if (gaps->count == 0)
            gaps->first = gaps->next;
        gaps->count += found - gaps->next;
        if (gaps->list.length < LONGEST_LIST) {
            text_format(&gaps->list, "%s%" PRIu32, gaps->list.length ? ", " : "", gaps->next);
            if (found - 1 > gaps->next)
                text_format(&gaps->list, "-%" PRIu32, found - 1);
            if (gaps->list.length >= LONGEST_LIST)
                text_append_string(&gaps->list, " ...");
        }
    }
    gaps->next = found + 1;
}

static void add_parts(struct reading *reading, const struct part *parts, const uint32_t *order)
{
    const struct part *leading = leading_part(reading, parts, order);
    const uint32_t count = leading->shard.count;
    struct gaps gaps = {0};
    for (size_t i = 0; i < reading->file_count && diag_ok(reading->diag); i++) {
        const struct part *part = &parts[order[i]];
        struct source *file = reading->files[order[i]];
        if (!part->is_readable)
            continue;
        if (!of_one_run(part, leading))
            diag_warn(reading->diag, (struct where){file->name, 0}, "left out: it is a part of another run than %s",
                      reading->files[leading - parts]->name);
        else if (part->shard.index < gaps.next)
            diag_warn(reading->diag, (struct where){file->name, 0}, "left out: it repeats part %" PRIu32,
                      part->shard.index);
        else if (add_file(reading, file))
            note_gap(&gaps, part->shard.index);
    }
    note_gap(&gaps, count);
    if (gaps.count && diag_allocated(reading->diag, !gaps.list.failed))
        diag_warn_partial(reading->diag, NOWHERE,
                          "%" PRIu32 " of %" PRIu32
                          " parts %s missing, so the figures are too low: %s. Save %s again, with --shard=%" PRIu32
                          "/%" PRIu32 "%s",
                          gaps.count, count, gaps.count == 1 ? "is" : "are", text_string(&gaps.list),
                          gaps.count == 1 ? "it" : "each", gaps.first, count, gaps.count == 1 ? "" : " and so on");
    text_free(&gaps.list);
}

static bool read_run(struct reading *reading)
{
    struct part *parts = memory_zeroed(reading->file_count, sizeof *parts);
    if (!diag_allocated(reading->diag, parts != NULL))
        return false;
    peek_parts(reading, parts);
    uint32_t *order = sorted_ids(reading->file_count, compare_parts, parts);
    if (diag_allocated(reading->diag, order != NULL))
        add_parts(reading, parts, order);
    memory_free(parts);
    memory_free(order);
    return diag_ok(reading->diag);
}

const struct reader reader_saved = {
    .name = "ncprof",
    .summary = "ncprof's own file, from --save or record, and folders of --shard parts",
    .probe = probe,
    .read_run = read_run,
    .membership = membership,
    .gather = gather,
    .read_frozen = read_frozen,
};
