/* libdw's own look-ups need .debug_aranges, which clang does not write, and walk a whole unit for every address. So
 * the units are indexed by address at the start, and each unit's functions when it is first needed. */
#include "core/symbols/debug_info.h"

#ifdef HAVE_LIBDW

#include <dwarf.h>
#include <elfutils/libdwelf.h>

#include "core/base/compare.h"
#include "core/base/string_table.h"
#include "core/symbols/ranges.h"

/* In place of a caller: the function that the linker discarded. */
#define DISCARDED (NO_ID - 1)

/* A function, or a call that was inlined into another scope. */
struct scope_die {
    Dwarf_Die die;
    uint32_t caller; /* NO_ID for a function */
};

struct compile_unit {
    Dwarf_Die die;
    bool is_indexed;
    VECTOR(struct scope_die) scopes;
    struct ranges scope_ranges;
    Dwarf_Addr discarded_end; /* below it, libdw has mixed the lines of discarded code with the real ones */
};

struct debug_info {
    Dwarf *dwarf, *shared_dwarf;
    Elf *shared_elf;
    VECTOR(struct compile_unit) units;
    struct ranges unit_ranges;
    struct strings paths;
    struct text path;
};

/* Indexing */

static bool add_ranges(struct compile_unit *unit, Dwarf_Die *die, struct ranges *ranges, uint32_t id)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t offset = 0; (offset = dwarf_ranges(die, offset, &base, &start, &end)) > 0;) {
        /* Linkers move the code that they discard to 0 or 1. */
        if (start <= 1)
            unit->discarded_end = MAX(unit->discarded_end, end);
        else if (!ranges_add(ranges, start, end, id))
            return false;
    }
    return true;
}

static bool index_units(struct debug_info *info)
{
    Dwarf_Off next;
    size_t header_size;
    for (Dwarf_Off offset = 0; dwarf_nextcu(info->dwarf, offset, &next, &header_size, NULL, NULL, NULL) == 0;
         offset = next) {
        struct compile_unit unit = {0};
        if (dwarf_offdie(info->dwarf, offset + header_size, &unit.die) &&
            !(add_ranges(&unit, &unit.die, &info->unit_ranges, (uint32_t)info->units.count) &&
              vector_push(&info->units, unit)))
            return false;
    }
    return ranges_index(&info->unit_ranges);
}

/* `place` is a DIE and the scope that holds it. If the DIE is a scope with code, it becomes that of its children. */
static bool note_scope(struct compile_unit *unit, struct scope_die *place)
{
    const int tag = dwarf_tag(&place->die);
    if ((tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine) ||
        (!dwarf_hasattr(&place->die, DW_AT_low_pc) && !dwarf_hasattr(&place->die, DW_AT_ranges)))
        return true;
    const struct scope_die scope = {place->die, tag == DW_TAG_subprogram ? NO_ID : place->caller};
    /* What was inlined there lies at its offset from 0, and so perhaps on top of real code. */
    if (scope.caller == DISCARDED)
        return true;
    const uint32_t id = (uint32_t)unit->scopes.count;
    const size_t ranges_before = unit->scope_ranges.list.count;
    if (!add_ranges(unit, &place->die, &unit->scope_ranges, id))
        return false;
    place->caller = tag == DW_TAG_subprogram && unit->scope_ranges.list.count == ranges_before ? DISCARDED : id;
    return vector_push(&unit->scopes, scope);
}

static const char *text_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* With -gsplit-dwarf a unit is a skeleton, and its scopes are in a .dwo file. libdw opens that by itself, with no care
 * for what it is, so it is asked only after a look. Of the places that it knows, a descriptor that is closed leaves
 * this one. */
static Dwarf_Die holder_of_scopes(struct debug_info *info, Dwarf_Die *unit)
{
    const char *name = text_attribute(unit, dwarf_hasattr(unit, DW_AT_dwo_name) ? DW_AT_dwo_name : DW_AT_GNU_dwo_name);
    const char *folder = text_attribute(unit, DW_AT_comp_dir);
    if (!name || (*name != '/' && (!folder || *folder != '/')))
        return *unit;
    text_truncate(&info->path, 0);
    text_format(&info->path, "%s/%s", *name == '/' ? "" : folder, name);
    Dwarf_Die split;
    const bool is_split = !info->path.failed && elf_file_is_split_debug(text_string(&info->path)) &&
                          dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) == 0 && split.cu;
    return is_split ? split : *unit;
}

static bool index_scopes(struct debug_info *info, struct compile_unit *unit)
{
    /* Stepping to a sibling may walk all that lies between, so the work grows with the depth. */
    enum { DEEPEST = 500 };
    VECTOR(struct scope_die) waiting = {0};
    struct scope_die next = {.caller = NO_ID};
    Dwarf_Off reached = 0;
    Dwarf_Die holder = holder_of_scopes(info, &unit->die);
    bool ok = dwarf_child(&holder, &next.die) != 0 || vector_push(&waiting, next);
    while (ok && waiting.count > 0) {
        struct scope_die place = waiting.items[--waiting.count];
        /* Damaged links between siblings could lead to a DIE twice. */
        if (dwarf_dieoffset(&place.die) <= reached)
            continue;
        reached = dwarf_dieoffset(&place.die);
        next.caller = place.caller;
        ok = (dwarf_siblingof(&place.die, &next.die) != 0 || vector_push(&waiting, next)) && note_scope(unit, &place);
        next.caller = place.caller;
        if (ok && waiting.count < DEEPEST && dwarf_child(&place.die, &next.die) == 0)
            ok = vector_push(&waiting, next);
    }
    vector_free(&waiting);
    unit->is_indexed = true;
    return ok && ranges_index(&unit->scope_ranges);
}

/* Without the shared file that it names, libdw would go looking for it. */
static bool attach_shared_file(struct debug_info *info, const char *path)
{
    const char *name;
    const void *build_id;
    const ssize_t length = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &name, &build_id);
    if (length <= 0)
        return length == 0;
    info->shared_elf = elf_file_find_shared_debug((struct slice){build_id, (size_t)length}, name, path, &info->path);
    info->shared_dwarf = info->shared_elf ? dwarf_begin_elf(info->shared_elf, DWARF_C_READ, NULL) : NULL;
    if (!info->shared_dwarf || dwelf_dwarf_gnu_debugaltlink(info->shared_dwarf, &name, &build_id) != 0)
        return false;
    dwarf_setalt(info->dwarf, info->shared_dwarf);
    return true;
}

struct debug_info *debug_info_open(Elf *elf, const char *path, struct diag *diag)
{
    struct debug_info *info = memory_zeroed(1, sizeof *info);
    if (!diag_allocated(diag, info != NULL))
        return NULL;
    info->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    const bool is_whole = info->dwarf && attach_shared_file(info, path);
    if (is_whole && diag_allocated(diag, index_units(info)))
        return info;
    if (diag_allocated(diag, !info->path.failed) && !is_whole && elf_file_has_dwarf(elf))
        diag_warn(diag, (struct where){path, 0}, "its lines and inlined calls are not shown: %s",
                  info->dwarf ? "the debug file that it shares with others was not found" : dwarf_errmsg(-1));
    debug_info_close(info);
    return NULL;
}

void debug_info_close(struct debug_info *info)
{
    if (!info)
        return;
    for (size_t i = 0; i < info->units.count; i++) {
        vector_free(&info->units.items[i].scopes);
        ranges_free(&info->units.items[i].scope_ranges);
    }
    vector_free(&info->units);
    ranges_free(&info->unit_ranges);
    strings_free(&info->paths);
    text_free(&info->path);
    dwarf_end(info->dwarf);
    dwarf_end(info->shared_dwarf);
    elf_end(info->shared_elf);
    memory_free(info);
}

/* Finding */

static uint32_t line_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word line;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &line) == 0 && line <= UINT32_MAX
               ? (uint32_t)line
               : 0;
}

/* A relative path starts at the folder that its unit was compiled in. */
static struct slice whole_path(struct debug_info *info, Dwarf_Die *unit, const char *path)
{
    const char *folder = path && *path != '/' ? text_attribute(unit, DW_AT_comp_dir) : NULL;
    struct slice relative = slice_of(path);
    if (!folder || *folder != '/')
        return relative;
    slice_take(&relative, "./");
    text_truncate(&info->path, 0);
    text_append_string(&info->path, folder);
    text_append_byte(&info->path, '/');
    text_append(&info->path, relative);
    const uint32_t id = strings_intern(&info->paths, text_slice(&info->path));
    info->path.failed |= id == NO_ID;
    return id == NO_ID ? relative : strings_get(&info->paths, id);
}

/* The number is into the files of the unit that holds the attribute, and counts from 0 since DWARF 5. */
static struct slice file_attribute(struct debug_info *info, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Die unit;
    Dwarf_Half version;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) || (number == 0 && version < 5) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return (struct slice){0};
    return whole_path(info, &unit, dwarf_filesrc(files, number, NULL, NULL));
}

static struct slice name_of(Dwarf_Die *die)
{
    static const unsigned BEST_FIRST[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    const char *name = NULL;
    for (size_t i = 0; i < COUNT_OF(BEST_FIRST) && !name; i++)
        name = text_attribute(die, BEST_FIRST[i]);
    return slice_of(name);
}

static void reverse(frame_vector *frames)
{
    for (size_t i = 0; i < frames->count / 2; i++) {
        const struct symbol_frame outer = frames->items[frames->count - 1 - i];
        frames->items[frames->count - 1 - i] = frames->items[i];
        frames->items[i] = outer;
    }
}

bool debug_info_find(struct debug_info *info, uint64_t address, frame_vector *frames)
{
    frames->count = 0;
    const uint32_t unit_id = ranges_find(&info->unit_ranges, address);
    if (unit_id == NO_ID)
        return true;
    struct compile_unit *unit = &info->units.items[unit_id];
    if (!unit->is_indexed && !index_scopes(info, unit))
        return false;

    struct symbol_frame frame = {0};
    Dwarf_Line *line = address >= unit->discarded_end ? dwarf_getsrc_die(&unit->die, address) : NULL;
    int number;
    if (line && dwarf_lineno(line, &number) == 0 && number > 0) {
        frame.file = whole_path(info, &unit->die, dwarf_linesrc(line, NULL, NULL));
        frame.line = (uint32_t)number;
    }
    uint32_t id = ranges_find(&unit->scope_ranges, address);
    if (id == NO_ID && frame.line > 0 && !vector_push(frames, frame))
        return false;
    for (; id != NO_ID; id = unit->scopes.items[id].caller) {
        Dwarf_Die *die = &unit->scopes.items[id].die;
        frame.name = name_of(die);
        frame.function_file = file_attribute(info, die, DW_AT_decl_file);
        frame.function_line = line_attribute(die, DW_AT_decl_line);
        if (!vector_push(frames, frame))
            return false;
        frame.file = file_attribute(info, die, DW_AT_call_file);
        frame.line = line_attribute(die, DW_AT_call_line);
    }
    reverse(frames);
    return !info->path.failed;
}

#endif
