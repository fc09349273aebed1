/* Runs the fuzz targets and the damage test without libFuzzer, for `make check`. The input is standard input. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/fuzz/fuzz.h"

static const char usage[] = "usage: fuzz-replay targets | run TARGET ROUNDS | mutate TARGET COUNT | mutant NUMBER |\n"
                            "                   cut SPARSENESS | blocks\n";

static struct text mutant(struct slice input, size_t number)
{
    struct dice dice = {number};
    struct text text = {0};
    text_append(&text, input);
    for (size_t changes = 1 + roll(&dice, 3); changes > 0; changes--)
        mutate(&text, &dice);
    return text;
}

/* Prints each mutant's number before it is tried, so that `mutant` can make a failing one again. */
static void try_mutants(const char *target, struct slice input, size_t count)
{
    for (size_t number = 0; number < count; number++) {
        struct text text = mutant(input, number);
        printf("%zu\n", number);
        run_target(target, text_slice(&text), 1);
        text_free(&text);
    }
}

static void print_mutant(struct slice input, size_t number)
{
    struct text text = mutant(input, number);
    REQUIRE(fwrite(text_string(&text), 1, text.length, stdout) == text.length);
    text_free(&text);
}

static bool obey(int count, char **words, struct slice input)
{
    const struct slice command = slice_of(count > 1 ? words[1] : "");
    const size_t number = strtoul(words[count - 1], NULL, 10);
    if (slice_is(command, "targets") && count == 2) {
        for (size_t i = 0; target_name(i); i++)
            puts(target_name(i));
    } else if (slice_is(command, "run") && count == 4) {
        run_target(words[2], input, (unsigned)number);
    } else if (slice_is(command, "mutate") && count == 4) {
        try_mutants(words[2], input, number);
    } else if (slice_is(command, "mutant") && count == 3) {
        print_mutant(input, number);
    } else if (slice_is(command, "cut") && count == 3) {
        cut_everywhere(input, number);
    } else if (slice_is(command, "blocks") && count == 2) {
        read_in_small_blocks(input);
    } else {
        return false;
    }
    return true;
}

int main(int count, char **words)
{
    confine_process();
    REQUIRE(setvbuf(stdout, NULL, _IOLBF, 0) == 0);
    struct text input = {0};
    char part[BUFSIZ];
    for (size_t length; count > 1 && (length = fread(part, 1, sizeof part, stdin));)
        text_append(&input, (struct slice){part, length});
    const bool is_understood = obey(count, words, text_slice(&input));
    text_free(&input);
    if (!is_understood)
        (void)fputs(usage, stderr);
    return is_understood ? EXIT_SUCCESS : 2;
}
