/* Every option, once. Parsing, --help, the manual page and the completions are all made from this table. */
#ifndef NCPROF_TUI_CLI_OPTION_TABLE_H
#define NCPROF_TUI_CLI_OPTION_TABLE_H

#include "tui/cli/options.h"

struct option_entry {
    const char *name;     /* without the dashes */
    const char *argument; /* as --help shows it; NULL if it takes none */
    const char *help;
    /* `value` is NULL for an option without an argument. */
    bool (*apply)(struct options *options, const struct option_entry *entry, const char *value, struct diag *diag);
    size_t field;        /* for `apply`: an offset in struct options, or a choice */
    const char *section; /* the heading in --help, on the first option under it */
    char letter;         /* its short form, or 0 */
    bool argument_is_optional;
    bool is_for_record;
};

/* Ended by an entry without a name. */
extern const struct option_entry option_table[];

/* Each appends what the option prints. */
void help_describe_usage(struct text *out);
void help_describe_version(struct text *out);

#endif
