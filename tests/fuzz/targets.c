/* The table of targets, and the checks that all of them make. */
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include "core/base/checksum.h"
#include "core/base/utf8.h"
#include "tests/fuzz/fuzz.h"

enum { SECONDS_PER_INPUT = 5, ROUNDS_PER_SECOND = 20 };

/* Each reader is a target too, under its own name. */
static const struct {
    const char *name;
    target_function *run;
} targets[] = {
    {"detection", fuzz_detection}, {"tar", fuzz_tar},     {"json", fuzz_json},         {"xml", fuzz_xml},
    {"text", fuzz_text},           {"theme", fuzz_theme}, {"settings", fuzz_settings}, {"policy", fuzz_policy},
    {"names", fuzz_names},         {"views", fuzz_views}, {"probes", fuzz_probes},     {"envelope", fuzz_detection},
};

const char *target_name(size_t index)
{
    for (const struct reader *const *reader = readers; *reader; reader++) {
        if (index-- == 0)
            return (*reader)->name;
    }
    return index < COUNT_OF(targets) ? targets[index].name : NULL;
}

static target_function *function_of(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (strcmp(targets[i].name, name) == 0)
            return targets[i].run;
    }
    size_t index = 0;
    while (readers[index] && strcmp(readers[index]->name, name) != 0)
        index++;
    REQUIRE(readers[index] != NULL);
    return fuzz_reader;
}

/* Counted in CPU time, so that a busy machine makes no findings. */
static void limit_time(time_t seconds)
{
    REQUIRE(setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL) == 0);
}

static void on_time_passed(int number)
{
    static const char message[] = "broken promise: a small input takes little time\n";
    (void)number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    abort();
}

void run_target(const char *name, struct slice input, unsigned rounds)
{
    const uint32_t seed = checksum_add(0, input);
    limit_time(SECONDS_PER_INPUT + rounds / ROUNDS_PER_SECOND);
    function_of(name)(&(struct trial){name, input, {seed}, rounds});
    limit_time(0);
}

void confine_process(void)
{
    /* An empty or missing PATH would stand for other folders. */
    REQUIRE(setenv("PATH", "/dev/null", 1) == 0 && setenv("HOME", "/dev/null", 1) == 0);
    REQUIRE(unsetenv("DEBUGINFOD_URLS") == 0);
    REQUIRE(signal(SIGPROF, on_time_passed) != SIG_ERR);
    (void)setlocale(LC_CTYPE, "C.UTF-8");
}

void broken_promise(const char *promise, const char *file, int line)
{
    (void)fprintf(stderr, "%s:%d: broken promise: %s\n", file, line, promise);
    abort();
}

void check_printable(struct slice text)
{
    for (size_t at = 0; at < text.length;) {
        uint32_t character = (uint8_t)text.data[at];
        if ((character >= ' ' && character <= '~') || character == '\n') {
            at++;
            continue;
        }
        const size_t length = utf8_decode(slice_from(text, at), &character);
        REQUIRE(length > 0 && !utf8_is_control(character));
        at += length;
    }
}

void check_outcome(const struct diag *diag, bool succeeded)
{
    struct text message = {0};
    if (!diag_ok(diag))
        diag_describe_error(diag, &message);
    if (diag->failure == FAILURE_MEMORY || (succeeded && message.length))
        (void)fprintf(stderr, "%s\n", text_string(&message));
    REQUIRE(succeeded == diag_ok(diag));
    REQUIRE(succeeded || diag->error[0] != '\0');
    REQUIRE(diag->failure != FAILURE_MEMORY);
    REQUIRE(!succeeded || !diag->partial || diag->warnings.count > 0);
    for (size_t i = 0; i < diag->warnings.count; i++)
        diag_describe_warning(&diag->warnings.items[i], &message);
    check_printable(text_slice(&message));
    text_free(&message);
}
