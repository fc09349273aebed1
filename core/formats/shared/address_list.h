/* The stacks of tcmalloc and its kin, which are a line of addresses each. */
#ifndef NCPROF_FORMATS_SHARED_ADDRESS_LIST_H
#define NCPROF_FORMATS_SHARED_ADDRESS_LIST_H

#include "core/formats/shared/stack_tree.h"

/* Moves the blank-separated hexadecimal numbers at the front of a stream's `line` to the end of `addresses`.
 * The line is empty afterwards if it held nothing else. False when memory runs out. */
bool address_list_take(struct slice *line, frame_vector *addresses);

#endif
