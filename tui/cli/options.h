/* The command line, parsed, and the loading of the inputs that it names. */
#ifndef NCPROF_TUI_CLI_OPTIONS_H
#define NCPROF_TUI_CLI_OPTIONS_H

#include "views/write/export.h"

enum exit_status { EXIT_DONE, EXIT_FAILED, EXIT_USAGE, EXIT_REGRESSED, EXIT_COMMAND_FAILED };

struct record_options {
    bool is_wanted;
    const char *tool, *tool_path; /* or NULL */
    struct word_list tool_options;
    uint64_t interval_ms; /* or 0 */
    char **command;       /* ended by NULL */
};

struct options {
    struct state_pool pool;
    struct word_list inputs; /* if none was named: "-" for a pipe that brings data, or else "." */
    struct load_options load;
    struct view_state state; /* the first screen */
    struct view_memory sort; /* --sort, until the view is known */
    bool whole_names;
    const char *theme; /* or NULL */

    bool has_format; /* --csv, --json, --tsv or --text */
    enum export_format format;
    const char *output; /* this and the next three are NULL unless given */
    const char *save, *convert;
    const char *shard; /* "K/N", or "" to ask the launcher */
    bool has_fail_above;
    double fail_above; /* percent */
    bool wants_help, wants_version;

    struct record_options record;
};

/* Free the options whatever it returns. They point into `argv`. */
bool options_parse(struct options *options, int argc, char **argv, struct diag *diag);
void options_free(struct options *options);
bool options_read_standard_input(const struct options *options);

/* Loads `options->inputs`, which the caller may first point at a choice's paths. */
struct workspace *options_load(struct options *options, struct choices *choices, struct diag *diag);

#endif
