/* Opening ELF files safely, and finding the separate files that hold their debug information. */
#ifndef NCPROF_SYMBOLS_ELF_FILE_H
#define NCPROF_SYMBOLS_ELF_FILE_H

#include "core/symbols/binary.h"

#ifdef HAVE_LIBDW

#include <elfutils/libdw.h>
#include <sys/stat.h>

/* The file is copied, or mapped if it is large, and takes no descriptor. NULL with `problem` set. Close it with
 * elf_end(). */
Elf *elf_file_open(const char *path, struct stat *status, enum binary_problem *problem);
/* Raw bytes; empty if there is none. */
struct slice elf_file_build_id(Elf *elf);
void elf_file_append_hex(struct text *out, struct slice bytes);
/* The first section of a type, or NULL. */
Elf_Scn *elf_file_section(Elf *elf, uint32_t type);
bool elf_file_has_dwarf(Elf *elf);

/* Whether libdw may be let open a path as a .dwo file: it is a regular ELF file, and names no further one. */
bool elf_file_is_split_debug(const char *path);
/* The debug file of the binary at `path`, by its build id or its debug link; or NULL. `found` gets its path. */
Elf *elf_file_find_debug(Elf *elf, const char *path, const char *folder, struct text *found);
/* The file in which dwz keeps what several debug files share. `path` is that of the debug file. */
Elf *elf_file_find_shared_debug(struct slice build_id, const char *name, const char *path, struct text *found);

#endif

#endif
