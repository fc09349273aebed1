/* Reading TAU's <metadata>. Only an attribute that differs from the last thread's is parsed. */
#include "core/formats/tau/metadata.h"

#include "core/input/xml.h"

/* The text inside the element that has just started. Nested elements are set apart by blanks. */
static string_id take_words(struct tau_metadata *metadata, struct xml *xml, const char *element)
{
    struct text *words = &metadata->words;
    text_truncate(words, 0);
    for (size_t depth = 1; xml_next(xml);) {
        depth += xml_is_start(xml, element);
        depth -= xml_is_end(xml, element);
        if (depth == 0)
            return diag_allocated(metadata->diag, !words->failed)
                       ? builder_string(metadata->builder, slice_trim(text_slice(words)))
                       : NO_ID;
        if (xml->token == XML_TEXT)
            text_append(words, xml->text);
        else if (words->length && !is_blank(words->data[words->length - 1]))
            text_append_byte(words, ' ');
    }
    return NO_ID;
}

static bool parse_attribute(struct tau_metadata *metadata, struct xml *xml, struct pair *pair)
{
    while (!xml_is_start(xml, "attribute"))
        if (!xml_next(xml))
            return false;
    *pair = (struct pair){EMPTY_STRING, EMPTY_STRING};
    while (xml_next_within(xml, "attribute")) {
        if (xml_is_start(xml, "name"))
            pair->key = take_words(metadata, xml, "name");
        else if (xml_is_start(xml, "value"))
            pair->value = take_words(metadata, xml, "value");
    }
    return xml->token == XML_END && diag_ok(metadata->diag);
}

static bool comes_next(const struct tau_attribute *attribute, const struct stream *stream)
{
    const struct slice written = text_slice(&attribute->written);
    return written.length &&
           slice_equal(written, slice_head(slice_between(stream->cursor, stream->end), written.length));
}

static bool take_attribute(struct tau_metadata *metadata, struct xml *xml, struct tau_attribute *attribute)
{
    const char *start = xml->stream->cursor;
    if (comes_next(attribute, xml->stream)) {
        stream_skip(xml->stream, attribute->written.length);
        return true;
    }
    text_truncate(&attribute->written, 0);
    if (!parse_attribute(metadata, xml, &attribute->pair))
        return false;
    text_append(&attribute->written, slice_between(start, xml->stream->cursor));
    return diag_allocated(metadata->diag, !attribute->written.failed);
}

void tau_read_metadata(struct tau_metadata *metadata, struct slice xml, pair_vector *pairs)
{
    struct stream stream = stream_over(xml, NULL, metadata->diag);
    struct xml scanner = {.stream = &stream};
    for (size_t i = 0; diag_allocated(metadata->diag, vector_extend(&metadata->recent, i + 1, 0)); i++) {
        struct tau_attribute *attribute = &metadata->recent.items[i];
        if (!take_attribute(metadata, &scanner, attribute))
            break;
        if (attribute->pair.key != EMPTY_STRING && !diag_allocated(metadata->diag, vector_push(pairs, attribute->pair)))
            break;
    }
    xml_free(&scanner);
}

struct slice tau_find_attribute(const struct builder *builder, const pair_vector *pairs, const char *key)
{
    const struct profile *profile = builder_so_far(builder);
    const struct slice wanted = slice_of(key);
    for (size_t i = 0; i < pairs->count; i++)
        if (slice_equal(profile_slice(profile, pairs->items[i].key), wanted))
            return profile_slice(profile, pairs->items[i].value);
    return (struct slice){0};
}

void tau_describe_run(struct builder *builder, const pair_vector *pairs)
{
    static const struct {
        const char *attribute, *key;
    } facts[] = {
        {"Command Line", "command"}, {"Executable", "executable"}, {"Hostname", "host"},
        {"CPU Type", "cpu"},         {"Local Time", "started"},    {"TAU Version", "TAU version"},
    };
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        const struct slice value = tau_find_attribute(builder, pairs, facts[i].attribute);
        if (value.length)
            builder_metadata(builder, slice_of(facts[i].key), value);
    }
}

void tau_metadata_free(struct tau_metadata *metadata)
{
    for (size_t i = 0; i < metadata->recent.count; i++)
        text_free(&metadata->recent.items[i].written);
    vector_free(&metadata->recent);
    text_free(&metadata->words);
}
