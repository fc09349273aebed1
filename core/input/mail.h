/* The parts of a saved mail (MIME), decoded. */
#ifndef NCPROF_INPUT_MAIL_H
#define NCPROF_INPUT_MAIL_H

#include "core/base/text.h"

enum { MAIL_DEEPEST_NESTING = 16 };

/* Start with `struct mail mail = {.rest = bytes}`. */
struct mail {
    struct slice rest;
    struct slice boundaries[MAIL_DEEPEST_NESTING];
    size_t depth;
};

struct mail_part {
    struct slice name; /* of an attachment; else empty */
    bool is_html;
    struct text content; /* the caller frees it */
};

/* Whether this starts a mail that cannot be read as it stands: it has parts, or is encoded, or its lines are flowed. */
bool mail_is_encoded(struct slice head);
/* Fills `part` anew. False after the last. */
bool mail_next_part(struct mail *mail, struct mail_part *part);

/* Whether whole lines with no header above them can only be quoted-printable text. */
bool mail_is_quoted_printable(struct slice lines);
void mail_decode_quoted_printable(struct slice lines, struct text *out);

#endif
