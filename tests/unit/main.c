/* usage: unit-tests [SUITE] */
#include <stdio.h>
#include <string.h>

#include "tests/unit/suite.h"

int main(int argc, char **argv)
{
    int failures = 0, suites_run = 0;
    for (const struct suite *const *suite = suites; *suite; suite++) {
        if (argc < 2 || strcmp(argv[1], (*suite)->name) == 0) {
            failures += (*suite)->run();
            suites_run++;
        }
    }
    if (suites_run == 0)
        fputs("no such suite\n", stderr);
    return failures > 0 || suites_run == 0;
}
