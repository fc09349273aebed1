/* libFuzzer's way in. NCPROF_FUZZ_TARGET names the target; without it the program lists them. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* The linker's bounds of the counters in which the program notes each edge that it takes. */
extern uint8_t first_counter[] __asm__("__start___sancov_cntrs"), counters_end[] __asm__("__stop___sancov_cntrs");

static const char *target;
static uint8_t *kept_counters;

/* Views are chosen by the input's checksum, so their edges say nothing of an input. Counted, they would fill a parser's
 * corpus with files that were merely lucky. The target `views` is guided by them instead. */
static void view_uncounted(struct profile *profile, struct trial *trial)
{
    const size_t size = (uintptr_t)counters_end - (uintptr_t)first_counter;
    if (!kept_counters)
        kept_counters = malloc(size);
    REQUIRE(kept_counters != NULL);
    memcpy(kept_counters, first_counter, size);
    exercise_views(profile, trial);
    memcpy(first_counter, kept_counters, size);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer sets the types */
int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count;
    (void)arguments;
    confine_process();
    target = getenv("NCPROF_FUZZ_TARGET");
    if (target)
        return 0;
    for (size_t i = 0; target_name(i); i++)
        puts(target_name(i));
    exit(EXIT_SUCCESS);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    view_function *view = strcmp(target, "views") == 0 ? exercise_views : view_uncounted;
    run_target(target, (struct slice){(const char *)data, size}, view, 1);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    struct dice dice = {seed};
    if (one_in(&dice, 2))
        return LLVMFuzzerMutate(data, size, room);
    struct text text = {0};
    text_append(&text, (struct slice){(const char *)data, size});
    mutate(&text, &dice);
    const struct slice kept = slice_head(text_slice(&text), room);
    memcpy(data, kept.data, kept.length);
    text_free(&text);
    return kept.length;
}
