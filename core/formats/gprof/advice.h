/* What holds of gprof's data, whether it comes as a report or as gmon.out. */
#ifndef NCPROF_FORMATS_GPROF_ADVICE_H
#define NCPROF_FORMATS_GPROF_ADVICE_H

#define GPROF_BLIND_SPOTS                                                                                              \
    "gprof samples the CPU time of the executable only: shared libraries, the kernel and waiting are absent. It "      \
    "shares a function's time among its callers as if every call cost the same."
#define GPROF_NO_THREADS "gprof does not tell threads apart. perf does:\nperf record -g PROGRAM"

#endif
