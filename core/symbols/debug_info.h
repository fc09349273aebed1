/* Files, lines and inlined calls, from DWARF. */
#ifndef NCPROF_SYMBOLS_DEBUG_INFO_H
#define NCPROF_SYMBOLS_DEBUG_INFO_H

#include "core/symbols/elf_file.h"

#ifdef HAVE_LIBDW

struct debug_info;

typedef VECTOR(struct symbol_frame) frame_vector;

/* `elf`, which was opened from `path`, must outlive the result. NULL if it has no usable DWARF, or on failure. */
struct debug_info *debug_info_open(Elf *elf, const char *path, struct diag *diag);
/* Sets the frames of an address, outermost first. Their texts last as long as `info`. If only the line is known,
 * there is one frame without a name. False when memory runs out. */
bool debug_info_find(struct debug_info *info, uint64_t address, frame_vector *frames);
/* Accepts NULL. */
void debug_info_close(struct debug_info *info);

#endif

#endif
