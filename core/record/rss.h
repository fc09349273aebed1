/* The profiler that needs nothing installed: resident memory by process, over time. Private to core/record. */
#ifndef NCPROF_RECORD_RSS_H
#define NCPROF_RECORD_RSS_H

#include "core/model/builder.h"
#include "core/record/command.h"
#include "core/record/family.h"

/* Polls until the command ends, whatever goes wrong meanwhile, and gives the builder the snapshots that it kept. */
void rss_watch(struct command *command, struct family *family, uint64_t interval_ms, struct builder *builder,
               struct diag *diag);

#endif
