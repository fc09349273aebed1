/* The markers that py-spy puts at the root of a stack, which are not functions. */
#ifndef NCPROF_FORMATS_SHARED_PY_SPY_H
#define NCPROF_FORMATS_SHARED_PY_SPY_H

#include "core/base/slice.h"

/* Whether the text starts as `process 123:"command line"` does. */
bool py_spy_is_process(struct slice frame);
/* Takes `thread (123)` or `thread (123): name` apart. */
bool py_spy_thread(struct slice frame, struct slice *id, struct slice *name);

#endif
