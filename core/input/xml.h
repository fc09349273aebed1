/* A pull scanner for the XML that profilers write, which is seldom well-formed: tags need not pair up, documents may
 * follow one another, and a '<' that starts no tag is text. Comments and declarations are skipped, so no entity is
 * ever defined. To scan text that is in memory, give it stream_over(). */
#ifndef NCPROF_INPUT_XML_H
#define NCPROF_INPUT_XML_H

#include "core/input/stream.h"

enum xml_token {
    XML_DONE,  /* the end of the data, or a failure in the stream's diag */
    XML_START, /* <name/> gives a start and then an end */
    XML_END,
    XML_TEXT, /* blanks too; one element's text may come in several tokens */
};

/* Start with `struct xml xml = {.stream = stream}`. Slices last until the next token is taken. */
struct xml {
    struct stream *stream;
    enum xml_token token;
    struct slice name;       /* of a start or end tag */
    struct slice attributes; /* of a start tag, as written */
    struct slice text;       /* with entities and CDATA decoded */
    uint64_t line;           /* where the token starts */
    bool is_cut;             /* the data ended inside a tag, a comment or CDATA */

    bool owes_end;
    struct text decoded, element_text;
};

/* Takes the next token. False at XML_DONE. */
bool xml_next(struct xml *xml);
/* Takes tokens up to the next start tag, and is true; or up to the end tag `parent` or the end of the data, and is
 * false. The tag may be at any depth: xml_skip_element() passes over what an unwanted one holds. */
bool xml_next_within(struct xml *xml, const char *parent);

/* At a start tag, these take tokens up to its end tag. They are false if the data ends first. */
bool xml_skip_element(struct xml *xml);
/* All the text inside, without the tags of nested elements. It lasts until the next xml_element_text(). */
bool xml_element_text(struct xml *xml, struct slice *text);

/* Takes all up to the next `end_tag`, such as "</a>", and gives it as written. False if the data ends first. */
bool xml_take_raw(struct xml *xml, const char *end_tag, struct slice *written);

/* The decoded value of an attribute of this start tag, good until the next call. False if there is none. */
bool xml_attribute(struct xml *xml, const char *name, struct slice *value);
/* Leaves the stream open. */
void xml_free(struct xml *xml);

static inline bool xml_is_start(const struct xml *xml, const char *name)
{
    return xml->token == XML_START && slice_is(xml->name, name);
}

static inline bool xml_is_end(const struct xml *xml, const char *name)
{
    return xml->token == XML_END && slice_is(xml->name, name);
}

static inline struct where xml_where(const struct xml *xml)
{
    return (struct where){xml->stream->name, xml->line};
}

#endif
