/* Every binary and debug file is opened here. libdw's own searches can ask a network, and they wait on a FIFO. */
#include "core/symbols/elf_file.h"

#ifdef HAVE_LIBDW

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/checksum.h"

static const char SYSTEM_DEBUG_FOLDER[] = "/usr/lib/debug";
static const int64_t LARGEST_SUMMED = INT64_C(4) << 30;

/* The files of /proc are regular too, but have no size. */
static bool could_be_elf(const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_size >= (off_t)sizeof(Elf32_Ehdr);
}

/* Touching a mapped file that has shrunk raises SIGBUS, so only one that is too large to copy is mapped. */
static Elf *load_elf(int fd, off_t size, enum binary_problem *problem)
{
    enum { LARGEST_COPIED = 32 << 20 };
    char magic[SELFMAG];
    if (pread(fd, magic, sizeof magic, 0) != sizeof magic || memcmp(magic, ELFMAG, sizeof magic) != 0)
        return NULL;
    elf_version(EV_CURRENT);
    errno = 0;
    Elf *elf = elf_begin(fd, size > LARGEST_COPIED ? ELF_C_READ_MMAP : ELF_C_READ, NULL);
    if (elf && elf_kind(elf) == ELF_K_ELF && elf_cntl(elf, ELF_C_FDREAD) == 0)
        return elf;
    if (errno == ENOMEM)
        *problem = BINARY_UNREADABLE;
    elf_end(elf);
    return NULL;
}

Elf *elf_file_open(const char *path, struct stat *status, enum binary_problem *problem)
{
    /* Merely opening a device can act on it, so the kind of file is checked both before and after. */
    *problem = BINARY_NOT_ELF;
    if (stat(path, status) != 0) {
        *problem = errno == EACCES ? BINARY_UNREADABLE : BINARY_ABSENT;
        return NULL;
    }
    if (!could_be_elf(status))
        return NULL;
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0) {
        *problem = BINARY_UNREADABLE;
        return NULL;
    }
    Elf *elf = fstat(fd, status) == 0 && could_be_elf(status) ? load_elf(fd, status->st_size, problem) : NULL;
    close(fd);
    return elf;
}

struct slice elf_file_build_id(Elf *elf)
{
    const void *bytes;
    const ssize_t length = dwelf_elf_gnu_build_id(elf, &bytes);
    return length > 0 ? (struct slice){bytes, (size_t)length} : (struct slice){0};
}

void elf_file_append_hex(struct text *out, struct slice bytes)
{
    for (size_t i = 0; i < bytes.length; i++)
        text_format(out, "%02x", (uint8_t)bytes.data[i]);
}

Elf_Scn *elf_file_section(Elf *elf, uint32_t type)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == type)
            return section;
    return NULL;
}

static bool has_section(Elf *elf, const char *wanted)
{
    size_t names;
    GElf_Shdr header;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const struct slice name =
            slice_of(gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : "");
        if (slice_is(name, wanted) && header.sh_type != SHT_NOBITS)
            return true;
    }
    return false;
}

bool elf_file_has_dwarf(Elf *elf)
{
    return has_section(elf, ".debug_info") || has_section(elf, ".zdebug_info");
}

/* Debug files */

bool elf_file_is_split_debug(const char *path)
{
    struct stat status;
    enum binary_problem problem;
    Elf *elf = elf_file_open(path, &status, &problem);
    const bool leads_on = elf && (has_section(elf, ".gnu_debugaltlink") || has_section(elf, ".gnu_debugaltlink.dwo"));
    elf_end(elf);
    return elf && !leads_on;
}

/* What a debug file must show: the build id if there is one, or else the checksum. */
struct debug_search {
    struct slice build_id;
    uint32_t checksum;
    struct text *path;
    Elf *found;
};

static uint32_t checksum_of(Elf *elf)
{
    size_t size;
    const char *bytes = elf_rawfile(elf, &size);
    return bytes ? checksum_add(0, (struct slice){bytes, size}) : 0;
}

__attribute__((format(printf, 2, 3))) static void try_debug_file(struct debug_search *search, const char *format, ...)
{
    if (search->found)
        return;
    va_list arguments;
    va_start(arguments, format);
    text_truncate(search->path, 0);
    text_format_list(search->path, format, arguments);
    va_end(arguments);

    struct stat status;
    enum binary_problem problem;
    Elf *elf = search->path->failed ? NULL : elf_file_open(text_string(search->path), &status, &problem);
    if (elf && (search->build_id.length ? slice_equal(elf_file_build_id(elf), search->build_id)
                                        : status.st_size <= LARGEST_SUMMED && checksum_of(elf) == search->checksum))
        search->found = elf;
    else
        elf_end(elf);
}

static void try_build_id(struct debug_search *search, const char *folder)
{
    struct text hex = {0};
    elf_file_append_hex(&hex, search->build_id);
    search->path->failed |= hex.failed;
    if (folder && hex.length > 2)
        try_debug_file(search, "%s/.build-id/%.2s/%s.debug", folder, hex.data, hex.data + 2);
    text_free(&hex);
}

/* With links resolved, and "" for the root. */
static bool find_folder_of(const char *path, char folder[PATH_MAX])
{
    char *slash = realpath(path, folder) ? strrchr(folder, '/') : NULL;
    if (slash)
        *slash = '\0';
    return slash != NULL;
}

Elf *elf_file_find_debug(Elf *elf, const char *path, const char *folder, struct text *found)
{
    struct debug_search search = {.build_id = elf_file_build_id(elf), .path = found};
    try_build_id(&search, folder);
    try_build_id(&search, SYSTEM_DEBUG_FOLDER);

    const char *link = dwelf_elf_gnu_debuglink(elf, &search.checksum);
    char own_folder[PATH_MAX];
    if (!link || strchr(link, '/') || !find_folder_of(path, own_folder))
        return search.found;
    /* A debug file may have the name of its binary, in another folder. */
    if (!slice_is(slice_base_name(slice_of(path)), link))
        try_debug_file(&search, "%s/%s", own_folder, link);
    try_debug_file(&search, "%s/.debug/%s", own_folder, link);
    try_debug_file(&search, "%s%s/%s", SYSTEM_DEBUG_FOLDER, own_folder, link);
    if (folder)
        try_debug_file(&search, "%s/%s", folder, link);
    return search.found;
}

Elf *elf_file_find_shared_debug(struct slice build_id, const char *name, const char *path, struct text *found)
{
    struct debug_search search = {.build_id = build_id, .path = found};
    char own_folder[PATH_MAX];
    try_build_id(&search, SYSTEM_DEBUG_FOLDER);
    if (*name == '/')
        try_debug_file(&search, "%s", name);
    else if (find_folder_of(path, own_folder))
        try_debug_file(&search, "%s/%s", own_folder, name);
    return search.found;
}

#endif
