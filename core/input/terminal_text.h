/* What a terminal and a shell add to a text that is copied or captured from them. */
#ifndef NCPROF_INPUT_TERMINAL_TEXT_H
#define NCPROF_INPUT_TERMINAL_TEXT_H

#include "core/base/text.h"

/* `line`, or a copy in `scratch` without the sequences that set colours, modes and the window's title. */
struct slice terminal_without_codes(struct slice line, struct text *scratch);
/* Whether the line starts with a shell's prompt. `command` is what follows, and may be empty. */
bool terminal_prompt(struct slice line, struct slice *command);
/* Whether it is the first or the last line that script(1) writes. */
bool terminal_is_script_note(struct slice line);

#endif
