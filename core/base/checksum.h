/* CRC-32, as in zlib and gzip. */
#ifndef NCPROF_BASE_CHECKSUM_H
#define NCPROF_BASE_CHECKSUM_H

#include "core/base/slice.h"

/* Continues `sum`, which starts as 0. Uses the processor's carry-less multiplication where there is one. */
uint32_t checksum_add(uint32_t sum, struct slice bytes);
/* The same without it. */
uint32_t checksum_add_portably(uint32_t sum, struct slice bytes);

#endif
