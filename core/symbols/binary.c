/* A binary's segments and functions, through libelf. */
#include "core/symbols/binary.h"

#include "core/base/compare.h"
#include "core/base/id_map.h"
#include "core/base/sort.h"
#include "core/symbols/debug_info.h"

const char *binary_explain(enum binary_problem problem)
{
    static const char *const CLAUSES[] = {
        [BINARY_ABSENT] = "there is no such file",
        [BINARY_UNREADABLE] = "it cannot be read",
        [BINARY_NOT_ELF] = "it is not an ELF program or library",
    };
    return CLAUSES[problem];
}

uint32_t binary_function_before(const struct binary *binary, uint64_t address)
{
    struct bisection search = {.high = binary->functions.count};
    while (bisection_goes_on(&search))
        bisection_narrow(&search, binary->functions.items[search.middle].start <= address);
    return search.low > 0 ? (uint32_t)search.low - 1 : NO_ID;
}

#ifdef HAVE_LIBDW

struct binary_reader {
    struct diag *diag;
    Elf *elf, *debug_elf;
    off_t size;
    bool has_thumb_bit; /* 32-bit ARM marks a function's instruction set in its address */
    struct text path, build_id, debug_path;
    bool has_read_symbols, has_tried_debug_info;
    struct debug_info *debug_info;
    frame_vector frames;
};

bool binaries_are_supported(void)
{
    return true;
}

static bool read_segments(struct binary *binary)
{
    size_t count = 0;
    elf_getphdrnum(binary->reader->elf, &count);
    GElf_Phdr header;
    for (int i = 0; (size_t)i < count && gelf_getphdr(binary->reader->elf, i, &header); i++) {
        const struct segment segment = {header.p_vaddr, header.p_offset, header.p_filesz, header.p_flags & PF_X};
        if (header.p_type == PT_LOAD && !vector_push(&binary->segments, segment))
            return false;
    }
    return true;
}

struct binary *binary_open(const char *path, enum binary_problem *problem, struct diag *diag)
{
    struct stat status;
    GElf_Ehdr header;
    Elf *elf = elf_file_open(path, &status, problem);
    if (!elf || !gelf_getehdr(elf, &header) || (header.e_type != ET_EXEC && header.e_type != ET_DYN)) {
        elf_end(elf);
        return NULL;
    }
    struct binary *binary = memory_zeroed(1, sizeof *binary);
    struct binary_reader *reader = memory_zeroed(1, sizeof *reader);
    if (!diag_allocated(diag, binary && reader)) {
        memory_free(binary);
        memory_free(reader);
        elf_end(elf);
        return NULL;
    }
    *reader = (struct binary_reader){
        .diag = diag, .elf = elf, .size = status.st_size, .has_thumb_bit = header.e_machine == EM_ARM};
    text_append_string(&reader->path, path);
    elf_file_append_hex(&reader->build_id, elf_file_build_id(elf));
    *binary = (struct binary){
        .path = text_string(&reader->path),
        .build_id = text_string(&reader->build_id),
        .inode = status.st_ino,
        .modified = status.st_mtime,
        .address_size = header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8,
        .is_big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB,
        .is_fixed = header.e_type == ET_EXEC,
        .reader = reader,
    };
    if (diag_allocated(diag, read_segments(binary) && !reader->path.failed && !reader->build_id.failed))
        return binary;
    binary_close(binary);
    return NULL;
}

void binary_close(struct binary *binary)
{
    if (!binary)
        return;
    struct binary_reader *reader = binary->reader;
    debug_info_close(reader->debug_info);
    elf_end(reader->debug_elf);
    elf_end(reader->elf);
    text_free(&reader->path);
    text_free(&reader->build_id);
    text_free(&reader->debug_path);
    vector_free(&reader->frames);
    memory_free(reader);
    vector_free(&binary->segments);
    vector_free(&binary->functions);
    memory_free(binary);
}

/* The symbol table */

struct candidate {
    struct binary_function function;
    size_t obscurity; /* of several names for one address, the least obscure is shown */
};

typedef VECTOR(struct candidate) candidate_vector;

/* So that "malloc" wins over "__libc_malloc", and "free" over "cfree". */
static size_t obscurity_of(const GElf_Sym *symbol, const char *name)
{
    enum { UNDERSCORE = 1 << 12, LOCAL = 1 << 16, NO_SIZE = 1 << 17 };
    return (symbol->st_size == 0) * (size_t)NO_SIZE + (GELF_ST_BIND(symbol->st_info) == STB_LOCAL) * (size_t)LOCAL +
           (strspn(name, "_") & 0xf) * UNDERSCORE + strnlen(name, UNDERSCORE - 1);
}

static void note_landmark(struct binary *binary, const GElf_Sym *symbol, const char *name)
{
    if (strcmp(name, "etext") == 0 || strcmp(name, "_etext") == 0)
        binary->text_end = symbol->st_value;
    binary->writes_gmon |= strncmp(name, "_mcleanup", strlen("_mcleanup")) == 0;
}

/* Assembly code often gives a function no type. */
static bool is_code(const GElf_Sym *symbol)
{
    const int type = GELF_ST_TYPE(symbol->st_info);
    return symbol->st_shndx != SHN_UNDEF && symbol->st_shndx < SHN_LORESERVE &&
           (type == STT_FUNC || type == STT_GNU_IFUNC ||
            (type == STT_NOTYPE && GELF_ST_BIND(symbol->st_info) != STB_LOCAL));
}

static bool collect_functions(struct binary *binary, Elf *elf, Elf_Scn *table, candidate_vector *candidates)
{
    GElf_Shdr header, home;
    GElf_Sym symbol;
    Elf_Data *data = gelf_getshdr(table, &header) ? elf_getdata(table, NULL) : NULL;
    for (int i = 0; data && i < INT32_MAX && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (!name || !*name)
            continue;
        note_landmark(binary, &symbol, name);
        if (!is_code(&symbol) || !gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &home))
            continue;
        const uint64_t start = symbol.st_value & ~(uint64_t)binary->reader->has_thumb_bit;
        const uint64_t section_end = home.sh_addr + home.sh_size;
        const struct candidate candidate = {{start, start + symbol.st_size, section_end, name},
                                            obscurity_of(&symbol, name)};
        if (home.sh_flags & SHF_EXECINSTR && start >= home.sh_addr && start < section_end &&
            !vector_push(candidates, candidate))
            return false;
    }
    return true;
}

static int compare_candidates(const void *context, uint32_t first, uint32_t second)
{
    const struct candidate *a = (const struct candidate *)context + first,
                           *b = (const struct candidate *)context + second;
    if (a->function.start != b->function.start)
        return a->function.start < b->function.start ? -1 : 1;
    return THREE_WAY(a->obscurity, b->obscurity);
}

static bool keep_functions(struct binary *binary, const candidate_vector *candidates)
{
    uint32_t *order = sorted_ids(candidates->count, compare_candidates, candidates->items);
    const bool ok = order && vector_reserve(&binary->functions, candidates->count);
    for (size_t i = 0; ok && i < candidates->count; i++) {
        const struct binary_function *function = &candidates->items[order[i]].function;
        struct binary_function *previous = binary->functions.count ? &vector_last(&binary->functions) : NULL;
        if (previous && previous->start == function->start)
            continue;
        if (previous && previous->reach > function->start)
            previous->reach = function->start;
        binary->functions.items[binary->functions.count++] = *function;
    }
    memory_free(order);
    return ok;
}

void binary_set_aside(struct binary *binary)
{
    if (!binary)
        return;
    elf_end(binary->reader->elf);
    binary->reader->elf = NULL;
}

static bool take_up_again(const struct binary *binary)
{
    struct binary_reader *reader = binary->reader;
    struct stat status;
    enum binary_problem problem;
    Elf *elf = elf_file_open(binary->path, &status, &problem);
    if (elf && status.st_ino == binary->inode && status.st_mtime == binary->modified &&
        status.st_size == reader->size) {
        reader->elf = elf;
        return true;
    }
    elf_end(elf);
    diag_warn(reader->diag, (struct where){binary->path, 0},
              "has changed or cannot be read any more, so it is not used");
    return false;
}

bool binary_read_symbols(struct binary *binary, const char *folder)
{
    struct binary_reader *reader = binary->reader;
    if (reader->has_read_symbols)
        return true;
    if (!reader->elf && !take_up_again(binary))
        return false;
    reader->has_read_symbols = true;
    Elf *elf = reader->elf;
    if (!elf_file_has_dwarf(elf))
        reader->debug_elf = elf_file_find_debug(elf, binary->path, folder, &reader->debug_path);
    if (reader->debug_elf && elf_file_section(reader->debug_elf, SHT_SYMTAB))
        elf = reader->debug_elf;
    Elf_Scn *table = elf_file_section(elf, SHT_SYMTAB);
    binary->is_stripped = !table;
    if (!table)
        table = elf_file_section(elf, SHT_DYNSYM);

    candidate_vector candidates = {0};
    const bool ok =
        !table || (collect_functions(binary, elf, table, &candidates) && keep_functions(binary, &candidates));
    vector_free(&candidates);
    return diag_allocated(reader->diag, ok && !reader->debug_path.failed);
}

/* Addresses */

/* In a stripped file, what follows a function is most likely another that has no name. */
static struct slice symbol_at(const struct binary *binary, uint64_t address)
{
    const uint32_t index = binary_function_before(binary, address);
    if (index == NO_ID)
        return (struct slice){0};
    const struct binary_function *function = &binary->functions.items[index];
    if (address >= (function->end == function->start && !binary->is_stripped ? function->reach : function->end))
        return (struct slice){0};
    return (struct slice){function->name, strcspn(function->name, "@")};
}

/* The symbol has the public name, and the whole of a C++ one. But "f.cold" and "f.isra.0" are just f. */
static struct slice better_name(struct slice symbol, struct slice in_debug_info)
{
    const bool is_clone = in_debug_info.length > 0 && symbol.length > in_debug_info.length &&
                          slice_equal(slice_head(symbol, in_debug_info.length), in_debug_info) &&
                          symbol.data[in_debug_info.length] == '.';
    return symbol.length == 0 || is_clone ? in_debug_info : symbol;
}

struct symbol_frames binary_find(struct binary *binary, uint64_t address)
{
    struct binary_reader *reader = binary->reader;
    if (!reader->has_tried_debug_info) {
        reader->has_tried_debug_info = true;
        reader->debug_info = reader->debug_elf
                                 ? debug_info_open(reader->debug_elf, text_string(&reader->debug_path), reader->diag)
                                 : debug_info_open(reader->elf, binary->path, reader->diag);
    }
    frame_vector *frames = &reader->frames;
    frames->count = 0;
    const bool ok =
        (!reader->debug_info || debug_info_find(reader->debug_info, address, frames)) && vector_extend(frames, 1, 0);
    if (!diag_allocated(reader->diag, ok))
        return (struct symbol_frames){0};
    frames->items[0].name = better_name(symbol_at(binary, address), frames->items[0].name);
    return (struct symbol_frames){frames->items, frames->items[0].name.length ? frames->count : 0};
}

#else

bool binaries_are_supported(void)
{
    return false;
}

struct binary *binary_open(const char *path, enum binary_problem *problem, struct diag *diag)
{
    (void)path;
    (void)diag;
    *problem = BINARY_UNREADABLE;
    return NULL;
}

void binary_close(struct binary *binary)
{
    (void)binary;
}

void binary_set_aside(struct binary *binary)
{
    (void)binary;
}

bool binary_read_symbols(struct binary *binary, const char *folder)
{
    (void)binary;
    (void)folder;
    return true;
}

struct symbol_frames binary_find(struct binary *binary, uint64_t address)
{
    (void)binary;
    (void)address;
    return (struct symbol_frames){0};
}

#endif
