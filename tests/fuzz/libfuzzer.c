/* libFuzzer's way in. NCPROF_FUZZ_TARGET names the target; without it the program lists them. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static const char *target;

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer sets the types */
int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count;
    (void)arguments;
    target = getenv("NCPROF_FUZZ_TARGET");
    if (!target) {
        for (size_t i = 0; target_name(i); i++)
            puts(target_name(i));
        exit(EXIT_SUCCESS);
    }
    coverage_choose(target);
    confine_process();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    run_target(target, (struct slice){(const char *)data, size}, 1);
    coverage_forget_the_rest();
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
