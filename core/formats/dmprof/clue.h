/* A rule's pattern is matched against the text of a whole stack, which is slow. Most patterns have a part that only one
 * frame's text can hold: a clue. There are far fewer frames than stacks, and a stack without the clue cannot match. */
#ifndef NCPROF_FORMATS_DMPROF_CLUE_H
#define NCPROF_FORMATS_DMPROF_CLUE_H

#include "core/base/slice.h"

/* The longest part of a valid pattern that every match contains, and that matches no blank and looks at nothing around
 * it. It is a pattern itself. Empty if there is none, or if the pattern is too hard to follow. */
struct slice dmprof_clue_of(struct slice pattern);

#endif
