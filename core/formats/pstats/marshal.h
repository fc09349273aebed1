/* Python's marshal encoding, of any version, as far as profiles use it. */
#ifndef NCPROF_FORMATS_PSTATS_MARSHAL_H
#define NCPROF_FORMATS_PSTATS_MARSHAL_H

#include "core/base/bytes.h"
#include "core/base/diag.h"
#include "core/base/id_map.h"

enum marshal_kind {
    MARSHAL_NUMBER,
    MARSHAL_STRING,
    MARSHAL_TUPLE,
    MARSHAL_DICTIONARY, /* its items are keys and values by turns */
    MARSHAL_OTHER,
};

struct marshal_object {
    union {
        double number;
        struct slice text; /* in the input */
        struct {
            uint32_t first_item, item_count;
        };
    };
    enum marshal_kind kind;
    uint32_t note; /* for the user; NO_ID at first */
};

/* Set `input` and `diag` in a zeroed one. */
struct marshal {
    struct bytes input;
    struct diag *diag;
    const char *damage; /* why the last read failed, unless the diag says so; NULL if the input ended */

    VECTOR(struct marshal_object) objects;
    id_vector items;    /* of finished containers */
    id_vector pending;  /* items of open ones */
    id_vector slots;    /* what references stand for; NO_ID while it is unfinished */
    id_vector interned; /* Python 2's strings */
    VECTOR(struct marshal_container) open;
    size_t code_integers; /* how many start a code object; 0 until the first is met */
};

enum marshal_step { MARSHAL_ENTRY, MARSHAL_END, MARSHAL_FAILED };

/* Whether the bytes start like a dictionary whose first key is a tuple. */
bool marshal_starts_table(struct slice bytes);
/* Steps into the dictionary that the input is, so that its entries can be read one by one. */
bool marshal_enter_dictionary(struct marshal *marshal);
/* Gives the ids of a key and its value. */
enum marshal_step marshal_next_entry(struct marshal *marshal, uint32_t *key, uint32_t *value);
void marshal_free(struct marshal *marshal);

/* Pointers to objects last until the next entry is read. */
static inline struct marshal_object *marshal_item(const struct marshal *marshal, const struct marshal_object *container,
                                                  size_t index)
{
    return &marshal->objects.items[marshal->items.items[container->first_item + index]];
}

#endif
