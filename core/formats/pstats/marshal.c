/* Reading marshalled objects into arrays, with a stack of open containers in place of recursion. */
#include "core/formats/pstats/marshal.h"

#include <math.h>

#include "core/base/limits.h"
#include "core/base/number.h"

enum { TAKES_SLOT = 0x80, TYPE_MASK = 0x7f, DICTIONARY_END = '0' };

/* A code object has eight objects, a line number, and one more; two more from Python 3.11 on. */
enum { CODE_ITEMS_BEFORE_LINE = 8, CODE_ITEM_OF_LOCALS = 4 };

struct marshal_container {
    enum marshal_kind kind;
    bool is_code;
    uint32_t slot;
    size_t first_pending, wanted;
};

static bool damaged(struct marshal *marshal, const char *why)
{
    marshal->damage = marshal->input.overrun ? NULL : why;
    return false;
}

static uint8_t peek_type(const struct marshal *marshal, size_t offset)
{
    return offset < marshal->input.rest.length ? (uint8_t)marshal->input.rest.data[offset] & TYPE_MASK : 0;
}

/* Objects without parts */

static double take_big_integer(struct bytes *input)
{
    enum { DIGIT_BITS = 15, MOST_DIGITS = 64 };
    const int64_t signed_count = (int32_t)bytes_uint(input, 4);
    const int64_t count = signed_count < 0 ? -signed_count : signed_count;
    struct bytes digits = {.rest = bytes_slice(input, 2 * (uint64_t)count)};
    if (count > MOST_DIGITS)
        return NAN;
    double value = 0;
    for (int place = 0; digits.rest.length; place += DIGIT_BITS)
        value += ldexp((double)bytes_uint(&digits, 2), place);
    return signed_count < 0 ? -value : value;
}

static struct marshal_object number_object(double value)
{
    return (struct marshal_object){.kind = MARSHAL_NUMBER, .number = value};
}

static struct slice take_text(struct bytes *input, size_t length_size)
{
    return bytes_slice(input, bytes_uint(input, length_size));
}

/* False if `type` is none of them. */
static bool take_plain_object(struct bytes *input, uint8_t type, struct marshal_object *object)
{
    enum { COMPLEX_SIZE = 16 };
    double value;
    *object = (struct marshal_object){.kind = MARSHAL_OTHER};
    if (type == 'g')
        *object = number_object(bytes_double(input));
    else if (type == 'i')
        *object = number_object((int32_t)bytes_uint(input, 4));
    else if (type == 'I')
        *object = number_object((double)(int64_t)bytes_uint(input, 8));
    else if (type == 'l')
        *object = number_object(take_big_integer(input));
    else if (type == 'f')
        *object = number_object(number_parse_double(take_text(input, 1), &value) ? value : NAN);
    else if (type == 'z' || type == 'Z')
        *object = (struct marshal_object){.kind = MARSHAL_STRING, .text = take_text(input, 1)};
    else if (type && strchr("stuaA", type))
        *object = (struct marshal_object){.kind = MARSHAL_STRING, .text = take_text(input, 4)};
    else if (type == 'y')
        bytes_slice(input, COMPLEX_SIZE);
    else
        return type && strchr("NTF.S", type);
    return true;
}

/* Containers */

/* Their number differs between versions of Python. The byte code, a string, follows them. */
static bool skip_code_integers(struct marshal *marshal)
{
    enum { FEWEST = 4, MOST = 6 };
    for (size_t count = FEWEST; count <= MOST && marshal->code_integers == 0; count++)
        if (peek_type(marshal, 4 * count) == 's')
            marshal->code_integers = count;
    bytes_slice(&marshal->input, 4 * (marshal->code_integers ? marshal->code_integers : MOST + 1));
    return marshal->code_integers > 0;
}

static bool open_container(struct marshal *marshal, uint8_t type, uint32_t slot)
{
    enum { SLICE_ITEMS = 3 };
    struct marshal_container container = {.kind = MARSHAL_OTHER, .slot = slot, .first_pending = marshal->pending.count};
    if (type == '(' || type == ')') {
        container.kind = MARSHAL_TUPLE;
        container.wanted = bytes_uint(&marshal->input, type == '(' ? 4 : 1);
    } else if (type == '{') {
        container.kind = MARSHAL_DICTIONARY;
    } else if (type == '[' || type == '<' || type == '>') {
        container.wanted = bytes_uint(&marshal->input, 4);
    } else if (type == ':') {
        container.wanted = SLICE_ITEMS;
    } else if (type == 'c') {
        container.is_code = true;
        container.wanted = CODE_ITEMS_BEFORE_LINE;
        if (!skip_code_integers(marshal))
            return damaged(marshal, "a code object of an unknown layout");
    } else {
        return damaged(marshal, "an object of an unknown type");
    }
    if (marshal->open.count >= LIMIT_NESTING)
        return damaged(marshal, "nesting past the limit of 1,000,000 levels");
    return diag_allocated(marshal->diag, vector_push(&marshal->open, container));
}

/* Takes what ends the container, if it has all its items. */
static bool take_container_end(struct marshal *marshal, struct marshal_container *container)
{
    const size_t count = marshal->pending.count - container->first_pending;
    if (container->kind == MARSHAL_DICTIONARY)
        return count % 2 == 0 && peek_type(marshal, 0) == DICTIONARY_END && bytes_uint(&marshal->input, 1);
    if (container->is_code && count == CODE_ITEMS_BEFORE_LINE && container->wanted == count) {
        const uint32_t locals = marshal->pending.items[container->first_pending + CODE_ITEM_OF_LOCALS];
        bytes_uint(&marshal->input, 4);
        container->wanted += marshal->objects.items[locals].kind == MARSHAL_STRING ? 2 : 1;
    }
    return count == container->wanted;
}

static bool add_object(struct marshal *marshal, struct marshal_object object, uint32_t slot)
{
    const uint32_t id = (uint32_t)marshal->objects.count;
    if (id >= LIMIT_IDS || marshal->items.count >= LIMIT_IDS)
        return damaged(marshal, "too many objects");
    object.note = NO_ID;
    if (slot != NO_ID)
        marshal->slots.items[slot] = id;
    return diag_allocated(marshal->diag, vector_push(&marshal->objects, object) && vector_push(&marshal->pending, id));
}

static bool close_container(struct marshal *marshal)
{
    const struct marshal_container container = marshal->open.items[--marshal->open.count];
    const struct marshal_object object = {
        .kind = container.kind,
        .first_item = (uint32_t)marshal->items.count,
        .item_count = (uint32_t)(marshal->pending.count - container.first_pending),
    };
    if (!diag_allocated(marshal->diag, vector_reserve(&marshal->items, object.item_count)))
        return false;
    for (size_t i = container.first_pending; i < marshal->pending.count; i++)
        marshal->items.items[marshal->items.count++] = marshal->pending.items[i];
    marshal->pending.count = container.first_pending;
    return add_object(marshal, object, container.slot);
}

/* Any object */

static bool take_reference(struct marshal *marshal, const id_vector *targets)
{
    const uint64_t index = bytes_uint(&marshal->input, 4);
    if (index >= targets->count || targets->items[index] == NO_ID)
        return damaged(marshal, "a reference to an object that is absent or unfinished");
    return diag_allocated(marshal->diag, vector_push(&marshal->pending, targets->items[index]));
}

/* An object takes its slot before its parts take theirs. */
static bool take_type(struct marshal *marshal, uint8_t *type, uint32_t *slot)
{
    const uint8_t byte = (uint8_t)bytes_uint(&marshal->input, 1);
    *type = byte & TYPE_MASK;
    *slot = byte & TAKES_SLOT ? (uint32_t)marshal->slots.count : NO_ID;
    return *slot == NO_ID || diag_allocated(marshal->diag, vector_push(&marshal->slots, NO_ID));
}

/* Adds a whole object to `pending`, or opens a container. */
static bool begin_object(struct marshal *marshal)
{
    uint8_t type;
    uint32_t slot;
    struct marshal_object object;
    if (!take_type(marshal, &type, &slot))
        return false;
    if (type == 'r' || type == 'R')
        return take_reference(marshal, type == 'r' ? &marshal->slots : &marshal->interned);
    if (!take_plain_object(&marshal->input, type, &object))
        return open_container(marshal, type, slot);
    if (!add_object(marshal, object, slot))
        return false;
    return type != 't' ||
           diag_allocated(marshal->diag, vector_push(&marshal->interned, vector_last(&marshal->pending)));
}

static bool read_object(struct marshal *marshal, uint32_t *id)
{
    enum { MOST_PARTS = 5000000 };
    size_t parts = 0;
    do {
        if (++parts > MOST_PARTS)
            return damaged(marshal, "an entry past the limit of 5,000,000 objects");
        const bool is_at_end = marshal->open.count > 0 && take_container_end(marshal, &vector_last(&marshal->open));
        if (!(is_at_end ? close_container(marshal) : begin_object(marshal)) || marshal->input.overrun)
            return false;
    } while (marshal->open.count > 0);
    *id = marshal->pending.items[--marshal->pending.count];
    return true;
}

bool marshal_starts_table(struct slice bytes)
{
    enum { KEY_ITEMS = 3 };
    if (bytes.length < 3 || (bytes.data[0] & TYPE_MASK) != '{')
        return false;
    return ((bytes.data[1] & TYPE_MASK) == '(' || (bytes.data[1] & TYPE_MASK) == ')') && bytes.data[2] == KEY_ITEMS;
}

bool marshal_enter_dictionary(struct marshal *marshal)
{
    uint8_t type;
    uint32_t slot;
    return take_type(marshal, &type, &slot) && (type == '{' || damaged(marshal, "something other than a dictionary"));
}

enum marshal_step marshal_next_entry(struct marshal *marshal, uint32_t *key, uint32_t *value)
{
    if (peek_type(marshal, 0) == DICTIONARY_END) {
        bytes_uint(&marshal->input, 1);
        return MARSHAL_END;
    }
    return read_object(marshal, key) && read_object(marshal, value) ? MARSHAL_ENTRY : MARSHAL_FAILED;
}

void marshal_free(struct marshal *marshal)
{
    vector_free(&marshal->objects);
    vector_free(&marshal->items);
    vector_free(&marshal->pending);
    vector_free(&marshal->slots);
    vector_free(&marshal->interned);
    vector_free(&marshal->open);
}
