/* A unit test file NAME.c ends with SUITE(NAME, cmocka_unit_test(...), ...) and has a line in sources.am. */
#ifndef NCPROF_TESTS_SUITE_H
#define NCPROF_TESTS_SUITE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

struct suite {
    const char *name;
    int (*run)(void);
};

extern const struct suite *const suites[];

#define SUITE(name, ...)                                                                                               \
    static int run_suite(void)                                                                                         \
    {                                                                                                                  \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                                               \
        return cmocka_run_group_tests_name(#name, tests, NULL, NULL);                                                  \
    }                                                                                                                  \
    const struct suite suite_##name = {#name, run_suite}

/* cmocka's own comparison is of floats. */
#define assert_near(got, wanted, tolerance)                                                                            \
    do {                                                                                                               \
        const double got_ = (got), wanted_ = (wanted);                                                                 \
        if (!(got_ >= wanted_ - (tolerance) && got_ <= wanted_ + (tolerance)))                                         \
            fail_msg("%s is %.17g, not %.17g", #got, got_, wanted_);                                                   \
    } while (0)

#endif
