/* Finding <pre> blocks, and taking the markup out of them. */
#include "core/input/web_page.h"

#include "core/input/xml.h"

/* Removes all up to and with the next such tag, and gives what stood before it. False, with all taken, if none. */
static bool take_tag(struct slice *text, const char *name, struct slice *before)
{
    for (*before = *text; text->length;) {
        slice_take_field(text, '<');
        const struct slice after = slice_from(*text, strlen(name));
        if (slice_starts_ignoring_case(*text, name) && (slice_starts(after, ">") || slice_starts(after, " "))) {
            *before = slice_between(before->data, text->data - 1);
            slice_take_field(text, '>');
            return true;
        }
    }
    return false;
}

bool web_page_has_blocks(struct slice head)
{
    static const char *const starts[] = {"<!doctype html", "<html", "<pre"};
    return slice_fits_any(slice_trim_start(head), slice_starts_ignoring_case, starts, COUNT_OF(starts)) &&
           take_tag(&head, "pre", &(struct slice){0});
}

/* In a wiki's source, or a page that a script wrote, "<cycle 1>" and "vector<int>" stand unescaped. */
static bool is_marked_up(struct slice block)
{
    static const char *const signs[] = {"&lt;", "&gt;", "</a>", "</A>", "</b>", "</code>", "</i>", "</I>", "</span>"};
    return !slice_has(block, "<") || slice_fits_any(block, slice_has, signs, COUNT_OF(signs));
}

static void append_without_markup(struct stream *block, struct text *out)
{
    struct xml xml = {.stream = block};
    while (xml_next(&xml)) {
        if (xml_is_start(&xml, "br"))
            text_append_byte(out, '\n');
        if (xml.token != XML_TEXT)
            continue;
        struct slice rest = xml.text;
        for (struct slice before; slice_split(rest, "&nbsp;", &before, &rest); text_append_byte(out, ' '))
            text_append(out, before);
        text_append(out, rest);
    }
    xml_free(&xml);
}

void web_page_append_blocks(struct slice page, const char *name, struct text *out, struct diag *diag)
{
    for (struct slice block; diag_ok(diag) && take_tag(&page, "pre", &block);) {
        const bool is_whole = take_tag(&page, "/pre", &block);
        struct stream stream = stream_over(block, name, diag);
        text_append_string(out, out->length ? "\n" : "");
        if (is_marked_up(block))
            append_without_markup(&stream, out);
        else
            text_append(out, block);
        if (!is_whole)
            diag_warn_partial(diag, (struct where){name, 0}, "the page is cut off inside a <pre>");
        else if (!slice_ends(text_slice(out), "\n"))
            text_append_byte(out, '\n');
    }
}
