/* The targets that take a whole profile: each reader, the probes, detection, tar, and the views. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/bytes.h"
#include "core/base/checksum.h"
#include "core/formats/load/detect.h"
#include "core/formats/saved/layout.h"
#include "tests/fuzz/fuzz.h"

enum { SIZE_SIZE = 8, BLOCKS_AT = 28 };

static void put_number(char *out, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        out[i] = (char)(value >> (8 * i));
}

/* Makes a saved file's sizes and checksums fit what it holds, or no mutation would get as far as the decoder. The
 * tables take what the other two blocks leave. */
static void mend_saved_file(struct text *file)
{
    if (file->length < SAVED_HEADER_SIZE)
        return;
    struct bytes claims = {.rest = slice_from(text_slice(file), BLOCKS_AT)};
    uint64_t sizes[BLOCK_COUNT], left = file->length - SAVED_HEADER_SIZE;
    for (size_t i = 0; i < BLOCK_COUNT; i++) {
        sizes[i] = bytes_uint(&claims, SIZE_SIZE);
        bytes_uint(&claims, SAVED_CHECKSUM_SIZE);
        sizes[i] = i == BLOCK_TABLES ? 0 : sizes[i] < left ? sizes[i] : left;
        left -= sizes[i];
    }
    sizes[BLOCK_TABLES] = left;
    char *field = file->data + BLOCKS_AT;
    const char *block = file->data + SAVED_HEADER_SIZE;
    for (size_t i = 0; i < BLOCK_COUNT; block += sizes[i++], field += SIZE_SIZE + SAVED_CHECKSUM_SIZE) {
        put_number(field, sizes[i], SIZE_SIZE);
        put_number(field + SIZE_SIZE, checksum_add(0, (struct slice){block, sizes[i]}), SAVED_CHECKSUM_SIZE);
    }
    put_number(field, checksum_add(0, slice_between(file->data, field)), SAVED_CHECKSUM_SIZE);
}

/* A policy is opened by its path. The file has no name, so nothing is left behind. */
static const char *path_of_copy(struct slice content)
{
    static FILE *file;
    static char path[sizeof "/dev/fd/-2147483648"];
    if (!file)
        file = tmpfile();
    REQUIRE(file && ftruncate(fileno(file), 0) == 0);
    REQUIRE(pwrite(fileno(file), content.data, content.length, 0) == (ssize_t)content.length);
    (void)snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    return path;
}

static struct slice as_loaded(struct slice content, bool mends, struct text *copy)
{
    if (!mends || !slice_starts(content, SAVED_MAGIC))
        return content;
    text_truncate(copy, 0);
    text_append(copy, content);
    mend_saved_file(copy);
    return text_slice(copy);
}

static struct profile *load(struct slice input, struct load_options options, bool mends, struct diag *diag)
{
    struct text archive = {0}, copy = {0};
    if (is_bundle(input)) {
        for (struct slice path, content; bundle_take(&input, &path, &content);) {
            if (slice_is(path, "policy.json"))
                options.read.policy = path_of_copy(content);
            else
                tar_append(&archive, path, as_loaded(content, mends, &copy));
        }
        tar_finish(&archive);
        input = text_slice(&archive);
    }
    if (options.format && strcmp(options.format, "gmon") == 0)
        options.read.binary = getenv("NCPROF_FUZZ_BINARY");
    options.read.jobs = 1;
    struct profile *profile = load_profile_from_memory(as_loaded(input, mends, &copy), "input", &options, diag);
    text_free(&archive);
    text_free(&copy);
    check_outcome(diag, profile != NULL);
    if (profile)
        check_outcome(&profile->diag, true);
    return profile;
}

struct profile *load_input(struct slice input, size_t block_size, struct diag *diag)
{
    return load(input, (struct load_options){.read.block_size = block_size}, false, diag);
}

static void load_and_view(struct trial *trial, struct slice input, const char *format)
{
    struct diag diag = {0};
    struct load_options options = {.format = format};
    if (one_in(&trial->dice, 3)) /* small blocks are slow */
        options.read.block_size = (size_t)64 << roll(&trial->dice, 7);
    if (is_bundle(input) && one_in(&trial->dice, 16))
        options.shard = (struct shard){.index = (uint32_t)roll(&trial->dice, 2), .count = 2};
    struct profile *profile = load(input, options, true, &diag);
    diag_free(&diag);
    if (profile)
        exercise_views(profile, trial);
}

void fuzz_reader(struct trial *trial)
{
    load_and_view(trial, trial->input, trial->target);
}

void fuzz_probes(struct trial *trial)
{
    struct diag diag = {0};
    struct source_set *set = source_set_new(0);
    REQUIRE(set != NULL);
    struct source *source = source_from_memory(set, "input", trial->input, &diag);
    struct source_head head = {0};
    enum certainty certainty;
    const bool is_known = source && source_read_head(source, &head, &diag) &&
                          (detect_reader(&head, &certainty) || detect_refuse_unknown(&head, &diag));
    check_outcome(&diag, is_known);
    source_head_free(&head);
    source_set_free(set);
    diag_free(&diag);
}

void fuzz_detection(struct trial *trial)
{
    load_and_view(trial, trial->input, NULL);
}

/* The first line alone seeds the dice, so that the profile can change while the same views are taken of it. */
void fuzz_views(struct trial *trial)
{
    const size_t end = slice_find_byte(trial->input, '\n');
    trial->dice.state = checksum_add(0, slice_head(trial->input, end));
    load_and_view(trial, slice_from(trial->input, end + 1), NULL);
}

void fuzz_tar(struct trial *trial)
{
    struct text archive = {0};
    text_append(&archive, trial->input);
    if (!one_in(&trial->dice, 16))
        tar_mend_checksums(&archive);
    load_and_view(trial, text_slice(&archive), "folded"); /* the simplest reader leaves the time to the archive */
    text_free(&archive);
}
