/* The markers that py-spy puts at the root of a stack. */
#include "core/formats/shared/py_spy.h"

#include "core/base/number.h"

bool py_spy_is_process(struct slice frame)
{
    uint64_t pid;
    return slice_take(&frame, "process ") && number_take_u64(&frame, &pid) && slice_starts(frame, ":\"");
}

bool py_spy_thread(struct slice frame, struct slice *id, struct slice *name)
{
    uint64_t number;
    if (!slice_take(&frame, "thread (") || !slice_split(frame, ")", id, name) || !number_parse_hex(*id, &number))
        return false;
    return name->length == 0 || slice_take(name, ": ");
}
