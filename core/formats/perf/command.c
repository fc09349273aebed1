/* The options and the environment of `perf script`. */
#include "core/formats/perf/command.h"

#include "core/base/process.h"
#include "core/input/stream.h"

/* An empty list is how perf itself turns debuginfod off; without the variable it may take the system's servers. */
#define NO_NETWORK "DEBUGINFOD_URLS="
/* Of a tracepoint perf would print no period, and no frame unless there are call chains. */
#define TRACEPOINT_FIELDS "trace:comm,tid,time,period,event,ip,sym,dso"

/* With `call-graph.order = caller` in a perfconfig, stacks are printed from the root and nothing shows it.
 * Returns whether there are settings of call graphs, and gives the place of the cache of binaries if that is set. */
static bool has_call_graph_settings(struct text *cache_folder, struct diag *diag)
{
    const struct process_spec spec = {
        .arguments = (const char *const[]){"perf", "config", "--list", NULL},
        .environment = (const char *const[]){NO_NETWORK, NULL},
        .input = {.kind = CHANNEL_NULL},
        .output = {.kind = CHANNEL_PIPE},
        .errors = {.kind = CHANNEL_NULL},
    };
    struct process process;
    if (process_start(&process, &spec) != PROCESS_STARTED)
        return false;
    bool has_some = false;
    struct stream *settings = stream_from_fd(process.output, "perf config", diag);
    for (struct slice line; settings && stream_line(settings, &line);) {
        has_some |= slice_starts(line, "call-graph.");
        if (cache_folder->length == 0 && slice_take(&line, "buildid.dir="))
            text_append(cache_folder, line);
    }
    stream_close(settings);
    if (!diag_ok(diag))
        process_stop(&process);
    process_wait(&process);
    return has_some;
}

bool perf_command_make(struct perf_command *command, const char *input_name, bool has_tracepoints, struct diag *diag)
{
    const char **argument = command->arguments, **variable = command->environment;
    *variable++ = NO_NETWORK;
    *variable++ = "LC_ALL=C";
    *argument++ = "perf";
    if (has_call_graph_settings(&command->cache_folder, diag)) {
        *variable = "PERF_CONFIG=/dev/null";
        if (command->cache_folder.length) {
            *argument++ = "--buildid-dir";
            *argument++ = text_string(&command->cache_folder);
        }
    }
    *argument++ = "script";
    *argument++ = "--header";
    *argument++ = "--show-mmap-events";
    if (has_tracepoints) {
        *argument++ = "-F";
        *argument++ = TRACEPOINT_FIELDS;
    }
    *argument++ = "-i";
    *argument = input_name;
    return diag_allocated(diag, !command->cache_folder.failed) && diag_ok(diag);
}
