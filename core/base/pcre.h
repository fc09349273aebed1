/* PCRE2 on ncprof's memory, with the names that its older releases lack. */
#ifndef NCPROF_BASE_PCRE_H
#define NCPROF_BASE_PCRE_H

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#ifndef PCRE2_ERROR_HEAP_FAILED
#define PCRE2_ERROR_HEAP_FAILED 121 /* the code is older than its name */
#endif
#ifndef PCRE2_MATCH_INVALID_UTF
#define PCRE2_MATCH_INVALID_UTF 0
#endif
#ifndef PCRE2_NO_JIT
#define PCRE2_NO_JIT 0
#endif

/* For pcre2_general_context_free(). NULL when memory runs out. */
pcre2_general_context *pcre_new_allocator(void);

#endif
