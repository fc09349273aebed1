/* The life of the recorded command. Private to core/record. */
#ifndef NCPROF_RECORD_COMMAND_H
#define NCPROF_RECORD_COMMAND_H

#include <signal.h>

#include "core/base/process.h"
#include "core/record/record.h"

struct command {
    struct process process;
    sigset_t awaited, mask_before;
    struct sigaction child_action_before;
};

/* `environment` is as in a process_spec. False, with process.error_number, if it did not start. */
bool command_start(struct command *command, const char *const *arguments, const char *const *environment,
                   bool output_to_errors);
/* Waits until `seconds` have passed, a signal comes or the command ends. False once it has ended. */
bool command_runs_after(struct command *command, double seconds);
/* Gives the signals back, and tells the recording how the command ended. */
void command_finish(struct command *command, struct record_result *recording, struct diag *diag);

#endif
