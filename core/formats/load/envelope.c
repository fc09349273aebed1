/* Choosing among the parts that a mail or a page has. */
#include "core/formats/load/envelope.h"

#include "core/formats/load/detect.h"
#include "core/input/mail.h"
#include "core/input/web_page.h"

enum { MOST_PARTS = 1000, MOST_MEBIBYTES = 64 };

struct choice {
    const struct source *envelope;
    struct diag *diag;
    struct source *best;
    enum certainty certainty;
    size_t parts, profiles;
};

bool envelope_fits(const struct source_head *head)
{
    return mail_is_encoded(head->bytes) || web_page_has_blocks(head->text) ||
           mail_is_quoted_printable(head->is_whole ? head->bytes : slice_through_last(head->bytes, '\n'));
}

static enum certainty certainty_of(struct source *part, struct diag *diag)
{
    struct diag attempt = {0};
    struct source_head head;
    enum certainty certainty = NOT_MINE;
    if (source_read_head(part, &head, &attempt) && !detect_reader(&head, &certainty) && source_head_is_archive(&head))
        certainty = LINES_FIT;
    source_head_free(&head);
    diag_allocated(diag, attempt.failure != FAILURE_MEMORY);
    diag_free(&attempt);
    return certainty;
}

/* It is named as a member of an archive is, since its lines are not those of the file. */
static void offer(struct choice *choice, struct slice attachment, const struct text *content)
{
    const struct slice name = attachment.length ? attachment : SLICE("text");
    struct text path = {0};
    text_format(&path, "%s/%.*s", choice->envelope->name, SLICE_SHOWN(name));
    struct source *part = NULL;
    if (++choice->parts > MOST_PARTS)
        diag_fail(choice->diag, (struct where){choice->envelope->name, 0}, "has more parts than the limit of %d",
                  MOST_PARTS);
    else if (diag_allocated(choice->diag, !path.failed && !content->failed))
        part = source_from_memory(choice->envelope->set, text_string(&path), text_slice(content), choice->diag);
    text_free(&path);
    const enum certainty certainty = part ? certainty_of(part, choice->diag) : NOT_MINE;
    /* Any prose that ends in a number passes for folded stacks, so such a text gives way to an attachment. */
    const bool is_profile = certainty > (attachment.length ? NOT_MINE : LAST_RESORT);
    choice->profiles += is_profile;
    if (!choice->best || (is_profile && certainty > choice->certainty)) {
        choice->best = part;
        choice->certainty = is_profile ? certainty : NOT_MINE;
    }
}

static void offer_mail(struct choice *choice, struct slice bytes)
{
    struct mail mail = {.rest = bytes};
    struct mail_part part = {0};
    while (diag_ok(choice->diag) && mail_next_part(&mail, &part)) {
        if (!part.is_html || !choice->best) /* which repeats the plain text */
            offer(choice, slice_base_name(part.name), &part.content);
    }
    text_free(&part.content);
}

static void offer_page(struct choice *choice, struct slice bytes)
{
    struct text blocks = {0};
    web_page_append_blocks(bytes, choice->envelope->name, &blocks, choice->diag);
    offer(choice, SLICE(""), &blocks);
    text_free(&blocks);
}

static void offer_quoted_printable(struct choice *choice, struct slice bytes)
{
    struct text decoded = {0};
    mail_decode_quoted_printable(bytes, &decoded);
    offer(choice, SLICE(""), &decoded);
    text_free(&decoded);
}

struct source *envelope_open(const struct source_head *head, struct diag *diag)
{
    const bool is_mail = mail_is_encoded(head->bytes), is_web_page = !is_mail && web_page_has_blocks(head->text);
    struct stream *stream = source_open((struct source *)head->source, is_web_page ? STREAM_TEXT : STREAM_BINARY, diag);
    if (!stream)
        return NULL;
    const struct where where = {head->source->name, 0};
    const struct slice bytes = stream_peek(stream, (MOST_MEBIBYTES << 20) + 1);
    if (bytes.length > MOST_MEBIBYTES << 20)
        diag_fail(diag, where, "is a mail or a web page past the limit of %d MiB; save the profile from it",
                  MOST_MEBIBYTES);
    struct choice choice = {.envelope = head->source, .diag = diag};
    if (diag_ok(diag))
        (is_mail ? offer_mail : is_web_page ? offer_page : offer_quoted_printable)(&choice, bytes);
    stream_close(stream);

    if (!choice.best)
        diag_fail(diag, where, "is a mail with no text and no attachment");
    else if (choice.profiles > 1)
        diag_warn(diag, where, "has %zu profiles, of which only %s is read", choice.profiles, choice.best->base);
    return diag_ok(diag) ? choice.best : NULL;
}
