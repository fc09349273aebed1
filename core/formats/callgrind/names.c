/* Name compression, and cutting a function's name down to the function. */
#include "core/formats/callgrind/names.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/base/number.h"

bool callgrind_names_init(struct callgrind_names *names)
{
    *names = (struct callgrind_names){0};
    return strings_intern(&names->texts, SLICE("")) == NAMELESS;
}

static name_id look_up(const struct id_table *table, uint64_t id)
{
    if (id < table->dense.count && table->dense.items[id] != NO_ID)
        return table->dense.items[id];
    const name_id name = id_map_get(&table->sparse, id);
    return name == NO_ID ? NAMELESS : name;
}

/* Ids are mostly small and close together. An array holds those that keep it in proportion to the file. */
static bool define(struct id_table *table, uint64_t id, name_id name)
{
    if (id >= (1 << 20) + 4 * ++table->definitions)
        return id_map_put(&table->sparse, id, name);
    if (!vector_extend(&table->dense, id + 1, 0xff))
        return false;
    table->dense.items[id] = name;
    return true;
}

static name_id intern(struct callgrind_names *names, struct slice text)
{
    const uint32_t id = strings_intern(&names->texts, slice_is(text, "???") ? SLICE("") : text);
    return id == NO_ID ? NO_ID : id << 1;
}

/* The offset of the apostrophe that starts the context, or the length. Rust's lifetimes have apostrophes too. */
static size_t find_context(struct slice text)
{
    for (size_t at = 0, step; (step = slice_find_byte(slice_from(text, at), '\'')) != SLICE_NOT_FOUND; at++) {
        at += step;
        if (at > 0 && text.data[at - 1] != '<' && text.data[at - 1] != '&' && text.data[at - 1] != ' ')
            return at;
    }
    return text.length;
}

static bool starts_with_level(struct slice context)
{
    uint64_t level;
    return slice_take(&context, "'") && number_take_u64(&context, &level) &&
           (context.length == 0 || context.data[0] == '\'');
}

static name_id function_without_context(struct callgrind_names *names, struct slice text)
{
    uint64_t number;
    if (slice_starts(text, "0x") && number_parse_hex(text, &number)) {
        char address[sizeof "0x" + 16];
        snprintf(address, sizeof address, "0x%" PRIx64, number);
        return intern(names, slice_of(address));
    }
    /* With --compress-mangled=yes the parts of a context are ids themselves. */
    struct slice rest = text;
    if (names->have_contexts && slice_take(&rest, "(") && number_take_u64(&rest, &number) && slice_is(rest, ")"))
        return look_up(&names->ids[NAME_OF_FUNCTION], number);
    return intern(names, text);
}

static name_id function_name(struct callgrind_names *names, struct slice text)
{
    const size_t context = names->have_contexts ? find_context(text) : text.length;
    return function_without_context(names, slice_head(text, context)) | starts_with_level(slice_from(text, context));
}

name_id callgrind_names_read(struct callgrind_names *names, enum name_kind kind, const union token *line)
{
    const struct line_head head = line->head;
    if (!head.has_text)
        return look_up(&names->ids[kind], line[1].number);
    const struct slice text = {line[head.count - 1].text, line[head.count].number};
    const name_id name = kind == NAME_OF_FUNCTION ? function_name(names, text) : intern(names, text);
    return name == NO_ID || (head.has_id && !define(&names->ids[kind], line[1].number, name)) ? NO_ID : name;
}

name_id callgrind_names_drop_location(struct callgrind_names *names, name_id name, name_id file)
{
    struct slice text = callgrind_names_text(names, name);
    while (text.length && is_digit(text.data[text.length - 1]))
        text.length--;
    const bool has_location = slice_take_end(&text, ":") &&
                              slice_take_end(&text, callgrind_names_text(names, file).data) &&
                              slice_take_end(&text, " ");
    return has_location ? intern(names, text) : name;
}

void callgrind_names_free(struct callgrind_names *names)
{
    strings_free(&names->texts);
    for (size_t kind = 0; kind < NAME_KINDS; kind++) {
        vector_free(&names->ids[kind].dense);
        id_map_free(&names->ids[kind].sparse);
    }
}
