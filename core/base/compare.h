/* Comparing numbers of any type, and searching what is sorted. The macros evaluate their arguments twice. */
#ifndef NCPROF_BASE_COMPARE_H
#define NCPROF_BASE_COMPARE_H

#include <stdbool.h>
#include <stddef.h>

#ifndef MIN /* <sys/param.h> has the same two */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

/* -1, 0 or 1, as a sort wants it. */
#define THREE_WAY(a, b) (((a) > (b)) - ((a) < (b)))

/* A binary search. It ends with `low` at the first item that is not before the wanted one, or at the count:
 *
 *     struct bisection search = {.high = count};
 *     while (bisection_goes_on(&search))
 *         bisection_narrow(&search, items[search.middle] < wanted);
 */
struct bisection {
    size_t low, middle, high;
};

static inline bool bisection_goes_on(struct bisection *search)
{
    search->middle = search->low + (search->high - search->low) / 2;
    return search->low < search->high;
}

static inline void bisection_narrow(struct bisection *search, bool middle_is_before)
{
    if (middle_is_before)
        search->low = search->middle + 1;
    else
        search->high = search->middle;
}

#endif
