/* The fuzz targets, and what they share. Nothing here needs libFuzzer. See docs/fuzzing.md. */
#ifndef NCPROF_TESTS_FUZZ_H
#define NCPROF_TESTS_FUZZ_H

#include "core/formats/load/load.h"

/* Seeded choices. */
struct dice {
    uint64_t state;
};

/* From 0 to `sides` - 1; 0 if there are none. */
static inline size_t roll(struct dice *dice, size_t sides)
{
    dice->state = dice->state * 6364136223846793005U + 1442695040888963407U;
    return sides ? (size_t)(dice->state >> 33) % sides : 0;
}

static inline bool one_in(struct dice *dice, size_t sides)
{
    return roll(dice, sides) == 0;
}

/* One run of a target. The dice are seeded by the input, so that a finding repeats. */
struct trial {
    const char *target;
    struct slice input;
    struct dice dice;
    unsigned rounds; /* of views, on a profile that loads */
};

typedef void target_function(struct trial *trial);

/* Ends the program, so that the input is kept, if a promise is broken. */
#define REQUIRE(promise) ((promise) ? (void)0 : broken_promise(#promise, __FILE__, __LINE__))
_Noreturn void broken_promise(const char *promise, const char *file, int line);

/* targets.c */

/* Call it first. It leaves no program to be found, and no home folder. */
void confine_process(void);
/* One for each index from 0; then NULL. */
const char *target_name(size_t index);
void run_target(const char *name, struct slice input, unsigned rounds);
/* Requires that a failure, and only a failure, has a message, and that all messages are safe to print. */
void check_outcome(const struct diag *diag, bool succeeded);
/* Requires valid UTF-8 with no control but newlines. */
void check_printable(struct slice text);

/* coverage.c, which only the libFuzzer program has */

void coverage_choose(const char *target);
/* Call it after each input. */
void coverage_forget_the_rest(void);

/* bundle.c: several files as one input, each under a line "==> PATH <==", as `tail -n +1` prints them. */

bool is_bundle(struct slice input);
/* Removes the first file. False when none is left. */
bool bundle_take(struct slice *bundle, struct slice *path, struct slice *content);
void tar_append(struct text *archive, struct slice path, struct slice content);
void tar_finish(struct text *archive);
void tar_mend_checksums(struct text *archive);

/* mutate.c */

/* Makes one change. */
void mutate(struct text *text, struct dice *dice);

/* profiles.c */

target_function fuzz_reader, fuzz_probes, fuzz_detection, fuzz_tar, fuzz_views;
/* Loads a file or a bundle just as it is. `block_size` is that of struct read_options. */
struct profile *load_input(struct slice input, size_t block_size, struct diag *diag);

/* views.c */

/* Opens, walks and writes views of a profile, and frees it. */
void exercise_views(struct profile *profile, struct trial *trial);

/* damage.c: each prints a line for every input that it makes of the sample. */

/* Cuts each file at one byte in `sparseness`. Prints "OUTCOME<tab>PATH<tab>LENGTH<tab>DETAIL". */
void cut_everywhere(struct slice sample, size_t sparseness);
/* Reads it in blocks of many sizes. Prints "OUTCOME<tab><tab>SIZE<tab>DETAIL". */
void read_in_small_blocks(struct slice sample);

/* parsers.c */

target_function fuzz_json, fuzz_xml, fuzz_text, fuzz_theme, fuzz_settings, fuzz_policy, fuzz_names;

#endif
