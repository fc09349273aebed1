/* The components of a policy that are computed, not matched. */
#ifndef NCPROF_FORMATS_DMPROF_FORMULAS_H
#define NCPROF_FORMATS_DMPROF_FORMULAS_H

#include "core/formats/dmprof/account.h"

/* What the rules have matched in one dump. */
struct matched_sums {
    struct footprint tcmalloc; /* malloc items in components named tc-* */
    struct footprint mmap;     /* hooked items in components named mmap-* */
    struct footprint other;    /* all other malloc and hooked items */
    struct footprint allocator, profiler;
};

struct formula;

/* NULL if the component is not a computed one. */
const struct formula *dmprof_formula_named(struct slice name);
/* Whether it is memory that no rule has matched, and so may be one of the components that add up. */
bool dmprof_formula_is_part(const struct formula *formula);
enum unit dmprof_formula_unit(const struct formula *formula);
/* The component's value is the `rss` of the result. False if the dump lacks what it takes. */
bool dmprof_evaluate(const struct formula *formula, const struct account *account, const struct matched_sums *sums,
                     struct footprint *value);

#endif
