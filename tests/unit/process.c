/* Starting, awaiting and stopping programs. */
#include "core/base/process.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/unit/suite.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void assert_gives(int descriptor, const char *wanted)
{
    char got[256] = "";
    size_t length = 0;
    for (ssize_t more; (more = read(descriptor, got + length, sizeof got - 1 - length)) > 0;)
        length += (size_t)more;
    close(descriptor);
    assert_string_equal(got, wanted);
}

static void arguments_reach_the_program_untouched(void **state)
{
    (void)state;
    struct process process;
    const struct process_spec spec = {.arguments = WORDS("echo", "$HOME; *", "'"), .output = {.kind = CHANNEL_PIPE}};
    assert_int_equal(process_start(&process, &spec), PROCESS_STARTED);
    assert_gives(process.output, "$HOME; * '\n");
    assert_true(process_wait(&process));
}

static void environment_channels_and_status(void **state)
{
    (void)state;
    setenv("NCPROF_GONE", "here", 1);
    setenv("NCPROF_GONE_NOT", "kept", 1);
    struct process process;
    const struct process_spec spec = {
        .arguments = WORDS("sh", "-c", "read line; echo $line ${NCPROF_GONE-unset} $NCPROF_GONE_NOT $NEW >&2; exit 7"),
        .environment = WORDS("NCPROF_GONE", "NEW=a=b"),
        .input = {.kind = CHANNEL_PIPE},
        .output = {.kind = CHANNEL_NULL},
        .errors = {.kind = CHANNEL_PIPE},
    };
    assert_int_equal(process_start(&process, &spec), PROCESS_STARTED);
    assert_int_equal(write(process.input, "in\n", 3), 3);
    close(process.input);
    assert_gives(process.errors, "in unset kept a=b\n");
    assert_false(process_wait(&process));
    assert_int_equal(process.exit_status, 7);
}

static void absent_is_told_from_unrunnable(void **state)
{
    (void)state;
    struct process process;
    assert_int_equal(process_start(&process, &(struct process_spec){.arguments = WORDS("ncprof-no-such-program")}),
                     PROCESS_NOT_INSTALLED);
    assert_int_equal(process_start(&process, &(struct process_spec){.arguments = WORDS("/dev/null")}),
                     PROCESS_NOT_STARTED);
    assert_int_equal(process.error_number, EACCES);
}

static void stopping_ends_the_program(void **state)
{
    (void)state;
    struct process process;
    assert_int_equal(process_start(&process, &(struct process_spec){.arguments = WORDS("sleep", "60")}),
                     PROCESS_STARTED);
    assert_false(process_has_ended(&process));
    process_stop(&process);
    assert_int_equal(process.signal, SIGTERM);
    assert_int_equal(process.exit_status, 128 + SIGTERM);
}

SUITE(process, cmocka_unit_test(arguments_reach_the_program_untouched),
      cmocka_unit_test(environment_channels_and_status), cmocka_unit_test(absent_is_told_from_unrunnable),
      cmocka_unit_test(stopping_ends_the_program));
