/* Dividing the input's files among shards. Every task lists the same files, so they agree without talking. */

#include "core/base/checksum.h"
#include "core/formats/load/runs.h"

/* Two runs of one job have the same file names, so the heads of the first and last file count too. The folder does
 * not, since hosts may mount it in different places. */
static uint64_t identify(const struct runs *runs, struct diag *diag)
{
    uint32_t of_names = 0, of_content = 0;
    for (size_t i = 0; i < runs->list.count; i++) {
        const source_list *files = &runs->list.items[i].files;
        for (size_t file = 0; file < files->count; file++)
            of_names = checksum_add(of_names, slice_of(files->items[file]->base));
    }
    struct source *ends[] = {runs->list.items[0].files.items[0], vector_last(&vector_last(&runs->list).files)};
    for (size_t i = 0; i < COUNT_OF(ends) && diag_ok(diag); i++) {
        struct source_head head;
        if (source_read_head(ends[i], &head, diag))
            of_content = checksum_add(of_content, head.bytes);
        source_head_free(&head);
    }
    return id_pair(of_names, of_content);
}

static size_t share_start(size_t count, const struct shard *shard, uint32_t index)
{
    return (size_t)(((uint64_t)count * index + shard->count - 1) / shard->count);
}

static size_t next_change_of_name(const source_list *files, size_t at)
{
    while (at > 0 && at < files->count && strcmp(files->items[at - 1]->base, files->items[at]->base) == 0)
        at++;
    return at;
}

static bool keep_share_of_files(source_list *files, const struct shard *shard)
{
    if (!sources_sort(files->items, files->count))
        return false;
    const size_t start = next_change_of_name(files, share_start(files->count, shard, shard->index));
    const size_t end = next_change_of_name(files, share_start(files->count, shard, shard->index + 1));
    files->count = end - start;
    for (size_t i = 0; i < files->count; i++)
        files->items[i] = files->items[start + i];
    return true;
}

/* Whether runs join, or which of them is the largest, shows only when one task reads them all. */
static bool are_independent(const struct runs *runs)
{
    for (size_t i = 0; i < runs->list.count; i++) {
        if (runs->list.items[i].reader->joins_disjoint_runs || runs->list.items[i].membership == PART_OF_SERIES)
            return false;
    }
    return true;
}

bool runs_keep_shard(struct runs *runs, struct shard *shard, struct diag *diag)
{
    shard->run_id = identify(runs, diag);
    const size_t count = runs->list.count;
    struct run *first = &runs->list.items[0];
    if (count == 1 && first->reader->is_divisible)
        return diag_allocated(diag, keep_share_of_files(&first->files, shard)) && diag_ok(diag);

    runs->are_divided = are_independent(runs);
    for (size_t i = 0; i < count; i++) {
        const bool is_ours = runs->are_divided ? i >= share_start(count, shard, shard->index) &&
                                                     i < share_start(count, shard, shard->index + 1)
                                               : shard->index == 0;
        if (!is_ours) {
            runs->list.items[i].files.count = 0;
            runs->list.items[i].membership = RUN_OF_ITS_OWN;
        }
    }
    return diag_ok(diag);
}
