/* dmprof's policy files, whose rules sort memory into named components. */
#ifndef NCPROF_FORMATS_DMPROF_POLICY_H
#define NCPROF_FORMATS_DMPROF_POLICY_H

#include "core/base/diag.h"
#include "core/base/string_table.h"

enum policy_allocator { ALLOCATOR_MALLOC, ALLOCATOR_MMAP, ALLOCATOR_UNHOOKED, ALLOCATOR_OPTIONAL };

/* What a rule can test. The short texts come first, since they are the cheapest to reject. */
enum policy_field { FIELD_PERMISSIONS, FIELD_PATH, FIELD_TYPE, FIELD_FUNCTIONS, FIELD_SOURCE_FILES, FIELD_COUNT };

struct policy {
    const char *name;
    struct strings components; /* the declared ones in their order, then any that only rules name */
    uint32_t declared_count;
    VECTOR(struct policy_rule) rules;
    bool uses_field[FIELD_COUNT];
    struct policy_engine *engine;
};

/* Bit N stands for the clues of rules N, N + 64 and so on: see clue.h. */
typedef uint64_t clue_set;

struct policy_item {
    enum policy_allocator allocator;
    struct slice fields[FIELD_COUNT];   /* one whose data is NULL is unknown, and fails every condition */
    clue_set absent_clues[FIELD_COUNT]; /* may be left 0 */
};

/* Fills a zeroed policy, which must be freed even after a failure. `name` is for messages, and must outlive it. */
bool dmprof_parse_policy(struct policy *policy, struct slice json, const char *name, struct diag *diag);
void dmprof_free_policy(struct policy *policy);

/* One thread's means of matching. NULL when memory runs out. */
struct policy_matcher *dmprof_new_matcher(const struct policy *policy, struct diag *diag);
/* The component of the first rule that holds. NO_ID if none does, or on failure. */
uint32_t dmprof_match(struct policy_matcher *matcher, const struct policy_item *item);
/* The clues to that field's conditions that one frame's text holds. */
clue_set dmprof_find_clues(struct policy_matcher *matcher, enum policy_field field, struct slice text);
/* Accepts NULL. */
void dmprof_free_matcher(struct policy_matcher *matcher);

#endif
