/* Changes that know of numbers and lines, which changing single bytes seldom hits upon. */
#include "tests/fuzz/fuzz.h"

enum { LONGEST_RUN = 80 };

/* A part of the text that is being changed. */
struct span {
    size_t at, length;
};

static struct slice text_in(const struct text *text, struct span span)
{
    return slice_head(slice_from(text_slice(text), span.at), span.length);
}

static void replace(struct text *text, struct span span, struct slice with)
{
    struct text changed = {0};
    text_append(&changed, slice_head(text_slice(text), span.at));
    text_append(&changed, with);
    text_append(&changed, slice_from(text_slice(text), span.at + span.length));
    text_free(text);
    *text = changed;
}

static struct span any_run(const struct text *text, struct dice *dice)
{
    const size_t at = roll(dice, text->length);
    return (struct span){at, 1 + roll(dice, LONGEST_RUN)};
}

static struct span any_number(const struct text *text, struct dice *dice)
{
    struct span span = {roll(dice, text->length), 0};
    while (span.at < text->length && !is_digit(text->data[span.at]))
        span.at++;
    while (span.at + span.length < text->length &&
           (is_digit(text->data[span.at + span.length]) || text->data[span.at + span.length] == '.'))
        span.length++;
    return span;
}

static struct span any_line(const struct text *text, struct dice *dice)
{
    const size_t at = slice_find_last_byte(slice_head(text_slice(text), roll(dice, text->length)), '\n') + 1;
    return (struct span){at, slice_find_byte(slice_from(text_slice(text), at), '\n') + 1};
}

void mutate(struct text *text, struct dice *dice)
{
    static const char *const extremes[] = {"0",
                                           "-1",
                                           "0.0",
                                           "2147483648",
                                           "4294967295",
                                           "1000000",
                                           "9223372036854775808",
                                           "18446744073709551615",
                                           "1e308",
                                           "1e99",
                                           "-1e99",
                                           "1e-320",
                                           "nan",
                                           "ffffffffffffffff"};
    static struct span (*const pickers[])(const struct text *, struct dice *) = {any_run, any_line, any_number};
    const size_t kind = roll(dice, COUNT_OF(pickers));
    const struct span span = pickers[kind](text, dice), other = pickers[kind](text, dice);
    const size_t way = roll(dice, 4);
    if (way == 0)
        replace(text, span, text_in(text, other));
    else if (pickers[kind] == any_number)
        replace(text, span, slice_of(extremes[roll(dice, COUNT_OF(extremes))]));
    else if (way == 1)
        replace(text, span, SLICE(""));
    else if (way == 2)
        replace(text, (struct span){span.at, 0}, text_in(text, other));
    else
        replace(text, (struct span){span.at, 1}, (struct slice){&(char){(char)roll(dice, 256)}, 1});
}
