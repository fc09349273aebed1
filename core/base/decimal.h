/* The quick way to a fraction's shortest digits: exports are mostly fractions, and printf takes microseconds. */
#ifndef NCPROF_BASE_DECIMAL_H
#define NCPROF_BASE_DECIMAL_H

#include "core/base/number.h"

/* The same text as number_format(), which it calls for whole numbers and for sizes outside 1e-12 to 1e12. */
size_t decimal_format(double value, char out[NUMBER_TEXT_SIZE]);

#endif
