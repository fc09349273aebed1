/* One pass over a name. A bracket counts as C++ only directly after an identifier, which spares Go's "(*T).Method",
 * Python's "<module>", Rust's "<T as Trait>::f" and "(anonymous namespace)". */
#include "views/display/short_name.h"

#include "core/base/memory.h"

struct shortening {
    struct slice rest;
    struct text *out;
    size_t type_start, type_end; /* in `out`: the return type, if parameters follow */
    bool follows_name;
    bool has_parameters;
};

static bool is_identifier_byte(char c)
{
    return is_letter(c) || is_digit(c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

/* The length of "operator<<", "operator()" or "operator new[]" at the start of `text`, or 0. */
static size_t operator_length(struct slice text)
{
    struct slice rest = text;
    if (!slice_take(&rest, "operator") || rest.length == 0 || is_identifier_byte(*rest.data))
        return 0;
    if (slice_take(&rest, "()") || slice_take(&rest, "[]"))
        return text.length - rest.length;
    if (*rest.data == ' ' || *rest.data == '"')
        return slice_head(text, slice_find_byte(text, '(')).length;
    /* A '<' is the operator's only at its start; later it opens the template arguments, as in "operator!=<int>". */
    if (!slice_take(&rest, "<<"))
        slice_take(&rest, "<");
    while (rest.length && slice_find_byte(SLICE("+-*/%^&|~!=>,"), *rest.data) != SLICE_NOT_FOUND)
        rest = slice_from(rest, 1);
    return text.length - rest.length;
}

/* The length of the bracketed group that starts `text`, or 0 if it never closes. Inside other brackets '<' and '>'
 * may be comparisons, so there they do not count. */
static size_t group_length(struct slice text)
{
    size_t angles = 0, others = 0;
    for (size_t at = 0; at < text.length; at++) {
        const char c = text.data[at];
        const size_t operator_size = c == 'o' && !others ? operator_length(slice_from(text, at)) : 0;
        if (operator_size)
            at += operator_size - 1;
        else if (c == '(' || c == '{' || c == '[')
            others++;
        else if (others)
            others -= c == ')' || c == '}' || c == ']';
        else if (c == '<')
            angles++;
        else if (c == '>' && text.data[at - 1] != '-')
            angles--;
        if (angles == 0 && others == 0)
            return at + 1;
    }
    return 0;
}

static void keep(struct shortening *work, size_t length, bool is_name)
{
    text_append(work->out, slice_head(work->rest, length));
    work->rest = slice_from(work->rest, length);
    work->follows_name = is_name;
}

static void drop_parameters(struct shortening *work, size_t length)
{
    static const char *const qualifiers[] = {" const", " volatile", " &&", " &", " noexcept"};
    work->rest = slice_from(work->rest, length);
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
        slice_take(&work->rest, qualifiers[i]);
    work->has_parameters = true;
    work->follows_name = false;
}

static bool take_group(struct shortening *work)
{
    const char opening = *work->rest.data;
    const size_t length = group_length(work->rest);
    if (length == 0)
        return false;
    if (slice_starts(work->rest, "[abi:")) {
        work->rest = slice_from(work->rest, length);
    } else if (opening == '(' && work->follows_name) {
        drop_parameters(work, length);
    } else if (opening == '<' && work->follows_name) {
        text_append_string(work->out, length > 2 ? "<…>" : "<>");
        work->rest = slice_from(work->rest, length);
    } else {
        keep(work, length, false);
    }
    return true;
}

static void take_word(struct shortening *work)
{
    size_t length = operator_length(work->rest);
    if (length) {
        keep(work, length, true);
        if (slice_starts(work->rest, " <"))
            keep(work, 1, true);
    } else if (!slice_take(&work->rest, "__cxx11::") && !slice_take(&work->rest, "__1::")) {
        while (length < work->rest.length && is_identifier_byte(work->rest.data[length]))
            length++;
        keep(work, length, true);
    }
}

/* A blank ends a return type, unless what it ends is a remark: "[SAMPLE] ", "Loop: ", "virtual thunk to ". */
static void take_blank(struct shortening *work)
{
    const struct slice before = text_slice(work->out);
    const bool ends_remark =
        slice_ends(before, "]") || slice_ends(before, ":") || slice_ends(before, " to") || slice_ends(before, " for");
    size_t length = 1;
    while (length < work->rest.length && (work->rest.data[length] == '*' || work->rest.data[length] == '&'))
        length++;
    keep(work, length, false);
    if (work->has_parameters)
        return;
    work->type_end = work->out->length;
    if (ends_remark)
        work->type_start = work->type_end;
}

void short_name(struct slice name, struct text *out)
{
    const size_t start = out->length;
    struct shortening work = {.rest = name, .out = out, .type_start = start, .type_end = start};
    while (work.rest.length) {
        const char c = *work.rest.data;
        if (is_identifier_byte(c)) {
            take_word(&work);
        } else if (c == ' ') {
            take_blank(&work);
        } else if (c != '<' && c != '(' && c != '{' && c != '[') {
            keep(&work, 1, false);
        } else if (!take_group(&work)) {
            break;
        }
    }
    if (work.rest.length || out->length == start) {
        text_truncate(out, start);
        text_append(out, name);
    } else if (work.has_parameters && !out->failed) {
        memmove(out->data + work.type_start, out->data + work.type_end, out->length - work.type_end);
        text_truncate(out, out->length - (work.type_end - work.type_start));
    }
}
