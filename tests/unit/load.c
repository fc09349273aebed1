/* What the loader tells of its progress. */
#include "core/formats/load/load.h"

#include <stdio.h>
#include <unistd.h>

#include "core/base/process.h"
#include "tests/unit/suite.h"

static void note_done(struct progress *progress)
{
    if (progress->files_total > 0)
        *(uint64_t *)progress->context = progress->done;
}

static void all_of_a_pipe_is_counted(void **state)
{
    (void)state;
    const char *const feed[] = {"sh", "-c", "yes 'main;a 12' | head -c 1000000", NULL};
    struct process feeder;
    assert_int_equal(
        process_start(&feeder, &(struct process_spec){.arguments = feed, .output = {.kind = CHANNEL_PIPE}}),
        PROCESS_STARTED);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", feeder.output);

    uint64_t done = 0;
    struct progress progress;
    progress_init(&progress, note_done, &done);
    struct diag diag = {.progress = &progress};
    const struct load_options options = {.read = {.jobs = 1}};
    struct profile *profile = load_profile((const char *[]){path}, 1, &options, NULL, &diag);
    assert_non_null(profile);
    assert_int_equal(done, 1000000);
    profile_free(profile);
    diag_free(&diag);
    close(feeder.output);
    process_wait(&feeder);
}

SUITE(load, cmocka_unit_test(all_of_a_pipe_is_counted));
