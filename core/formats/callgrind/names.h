/* The names of a callgrind file, and the ids that stand for them. */
#ifndef NCPROF_FORMATS_CALLGRIND_NAMES_H
#define NCPROF_FORMATS_CALLGRIND_NAMES_H

#include "core/base/string_table.h"
#include "core/formats/callgrind/scan.h"

enum name_kind { NAME_OF_MODULE, NAME_OF_FILE, NAME_OF_FUNCTION, NAME_KINDS };

/* Callgrind parts the costs of a function's outermost calls, "fib", from those of deeper levels, "fib'2". The lowest
 * bit of a name says which it is, and the others are the id of its text. Modules and files have no levels. */
typedef uint32_t name_id;
enum { NAMELESS = 0 };

static inline uint32_t name_text_id(name_id name)
{
    return name >> 1;
}

static inline bool name_has_level(name_id name)
{
    return name & 1;
}

struct callgrind_names {
    struct strings texts;
    struct id_table {
        id_vector dense; /* by id; NO_ID where it is not defined, or is among the sparse */
        struct id_map sparse;
        size_t definitions;
    } ids[NAME_KINDS];
    bool have_contexts; /* an apostrophe starts a level or a list of callers */
};

/* False when memory runs out. */
bool callgrind_names_init(struct callgrind_names *names);
/* The name that a line uses or defines. NO_ID when memory runs out. */
name_id callgrind_names_read(struct callgrind_names *names, enum name_kind kind, const union token *line);
/* The name without the " file:line" that yappi appends. NO_ID when memory runs out. */
name_id callgrind_names_drop_location(struct callgrind_names *names, name_id name, name_id file);
void callgrind_names_free(struct callgrind_names *names);

static inline struct slice callgrind_names_text(const struct callgrind_names *names, name_id name)
{
    return strings_get(&names->texts, name_text_id(name));
}

#endif
