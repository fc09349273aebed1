/* Times, line numbers and ranks at the start of lines. */
#include "core/input/log_marks.h"

#include "core/base/memory.h"

/* In a shape, '9' is a digit, '*' any further digits, and each other byte itself. */
static bool take_shape(struct slice *text, const char *shape)
{
    size_t at = 0;
    for (; *shape; shape++) {
        while (*shape == '*' && at < text->length && is_digit(text->data[at]))
            at++;
        if (*shape == '*')
            continue;
        if (at == text->length || (*shape == '9' ? !is_digit(text->data[at]) : text->data[at] != *shape))
            return false;
        at++;
    }
    *text = slice_from(*text, at);
    return true;
}

/* An empty line may have lost the blank after its mark. */
static bool take_gap(struct slice *text, const char *gap)
{
    return slice_take(text, gap) || slice_trim(*text).length == 0;
}

/* "2026-03-03T09:15:02.123Z ", "[2026-03-03 09:15:02] " or "09:15:02 " */
static bool take_time(struct slice *text)
{
    const bool is_bracketed = slice_take(text, "[");
    (void)(take_shape(text, "9999-99-99T") || take_shape(text, "9999-99-99 "));
    if (!take_shape(text, "99:99:99"))
        return false;
    (void)(take_shape(text, ".9*") || take_shape(text, ",9*"));
    (void)(slice_take(text, "Z") || take_shape(text, "+99:99") || take_shape(text, "-99:99"));
    return (!is_bracketed || slice_take(text, "]")) && take_gap(text, " ");
}

static bool take_line_number(struct slice *text)
{
    enum { WIDTH = 6 };
    struct slice number = slice_trim_start(slice_head(*text, WIDTH));
    const bool is_number = text->length >= WIDTH && take_shape(&number, "9*") && number.length == 0;
    *text = slice_from(*text, WIDTH);
    return is_number && take_shape(text, "*") && take_gap(text, "\t");
}

/* Open MPI puts no blank after its "<stdout>:". */
static bool take_rank(struct slice *text, const char *rank)
{
    return slice_take(text, rank) && (strchr(rank, '>') || take_gap(text, " "));
}

bool log_mark_take(const struct log_mark *mark, struct slice *line)
{
    struct slice rest = *line;
    const bool has_mark = (mark->kind == LOG_MARK_TIME && take_time(&rest)) ||
                          (mark->kind == LOG_MARK_LINE_NUMBER && take_line_number(&rest)) ||
                          (mark->kind == LOG_MARK_RANK && take_rank(&rest, mark->rank));
    if (has_mark)
        *line = rest;
    return has_mark;
}

static struct log_mark mark_of(struct slice line)
{
    /* Those of Open MPI, of MPICH and of Slurm */
    static const char *const ranks[] = {"[9*,9*]<stdout>:", "[9*,9*]<stderr>:", "[9*]", "9*:"};
    for (size_t i = 0; i < COUNT_OF(ranks); i++) {
        struct log_mark mark = {.kind = LOG_MARK_RANK};
        struct slice rest = slice_trim_start(slice_head(line, sizeof mark.rank - 1));
        if (!take_shape(&rest, ranks[i]))
            continue;
        memcpy(mark.rank, line.data, (size_t)(rest.data - line.data));
        if (log_mark_take(&mark, &line))
            return mark;
    }
    return (struct log_mark){.kind = take_time(&(struct slice){line.data, line.length}) ? LOG_MARK_TIME
                                     : take_line_number(&line)                          ? LOG_MARK_LINE_NUMBER
                                                                                        : LOG_MARK_NONE};
}

/* In a list of stacks with their counts, a rank or a time of day may be the user's name for the first frame. */
static bool may_start_name(const struct log_mark *mark, struct slice line)
{
    slice_take(&line, "[");
    return (mark->kind == LOG_MARK_RANK && !strchr(mark->rank, '>')) ||
           (mark->kind == LOG_MARK_TIME && !take_shape(&line, "9999-"));
}

struct log_mark log_mark_find(struct slice head, char line_end)
{
    struct log_mark mark = {0};
    bool is_in_doubt = false;
    for (bool is_first = true; head.length && (is_first || mark.kind != LOG_MARK_NONE);) {
        const bool is_last = slice_find_byte(head, line_end) == SLICE_NOT_FOUND;
        struct slice line = slice_take_field(&head, line_end);
        if (slice_trim(line).length == 0 || (is_last && !is_first))
            continue;
        if (is_first) {
            mark = mark_of(line);
            is_in_doubt = may_start_name(&mark, line);
        }
        if (!log_mark_take(&mark, &line))
            mark.kind = LOG_MARK_NONE;
        line = slice_trim_end(line);
        is_in_doubt &= line.length == 0 || is_digit(line.data[line.length - 1]);
        is_first = false;
    }
    return is_in_doubt ? (struct log_mark){0} : mark;
}
