/* The commands that write profiles, not views: record, --shard, --save and --convert. */
#ifndef NCPROF_TUI_CLI_ACTIONS_H
#define NCPROF_TUI_CLI_ACTIONS_H

#include "tui/cli/options.h"

/* Each of these two does all that the options ask, and reports its own failures. */
enum exit_status actions_record(struct options *options);
enum exit_status actions_shard(struct options *options);

/* --save and --convert, if they were given. */
bool actions_write(const struct options *options, struct workspace *workspace, struct diag *diag);

#endif
