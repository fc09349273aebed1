/* Signals while the browser holds the terminal. Those that end the program put the terminal back first. */
#ifndef NCPROF_TUI_TERMINAL_SIGNALS_H
#define NCPROF_TUI_TERMINAL_SIGNALS_H

#include <termios.h>

#include "core/base/process.h"
#include "core/base/progress.h"
#include "core/base/slice.h"

enum notice { NOTICE_RESIZE = 1, NOTICE_INTERRUPT = 2, NOTICE_SUSPEND = 4, NOTICE_CONTINUE = 8 };

/* SIGINT also cancels `work`. Returns a descriptor that is readable while a notice waits, or -1 on failure. */
int signals_install(struct progress *work);
void signals_remove(void);
/* The enum notice bits of the signals that came since the last call. */
unsigned signals_take_notices(void);

/* From now on a fatal signal writes `sequence` to standard output and gives `terminal` these modes. */
void signals_arm_rescue(int terminal, const struct termios *modes, struct slice sequence);
void signals_disarm_rescue(void);

/* Waits for a program that has the terminal. A fatal signal meanwhile ends that program first. */
void signals_wait_for_guest(struct process *process);

/* Stops the job, and returns when it is continued. */
void signals_stop_job(void);

#endif
