/* What a log, a launcher of parallel jobs or `cat -n` puts before every line. */
#ifndef NCPROF_INPUT_LOG_MARKS_H
#define NCPROF_INPUT_LOG_MARKS_H

#include "core/base/slice.h"

enum log_mark_kind { LOG_MARK_NONE, LOG_MARK_TIME, LOG_MARK_LINE_NUMBER, LOG_MARK_RANK };

struct log_mark {
    enum log_mark_kind kind;
    char rank[32]; /* with its punctuation; the lines of several ranks would be no one profile */
};

/* The mark that all lines of `head` have, but for empty ones and a last one that may be cut. */
struct log_mark log_mark_find(struct slice head, char line_end);
/* Removes the mark, if the line has it. */
bool log_mark_take(const struct log_mark *mark, struct slice *line);

#endif
