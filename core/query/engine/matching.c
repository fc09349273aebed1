/* Finds which functions of a baseline are which of the profile's, across a rebuild.
 *
 * Functions are put in families by their name without clone suffixes. Within a family a clone joins its original;
 * then the two sides pair up in rounds, each of which asks less of module and file than the one before. */
#include "core/base/compare.h"
#include "core/base/sort.h"
#include "core/query/engine/catalog.h"

static bool is_all(struct slice text, bool (*is_wanted)(char))
{
    for (size_t i = 0; i < text.length; i++)
        if (!is_wanted(text.data[i]))
            return false;
    return text.length > 0;
}

static bool is_lower_hex(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'f');
}

/* Removes ".isra" or ".isra.0", and the like. */
static bool take_dotted_suffix(struct slice *name)
{
    static const char *const suffixes[] = {".constprop", ".isra", ".part",   ".cold",        ".lto_priv", ".localalias",
                                           ".clone",     ".llvm", ".__uniq", ".specialized", ".__part"};
    struct slice rest = *name;
    size_t digits = 0;
    while (digits < rest.length && is_digit(rest.data[rest.length - 1 - digits]))
        digits++;
    if (digits) {
        rest.length -= digits;
        if (!slice_take_end(&rest, "."))
            return false;
    }
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (slice_take_end(&rest, suffixes[i])) {
            *name = rest;
            return true;
        }
    return false;
}

/* Removes " [clone .isra.0]", which is how a demangler writes the same. */
static bool take_bracketed_suffix(struct slice *name)
{
    const size_t start = slice_ends(*name, "]") ? slice_find_last_byte(*name, '[') : SLICE_NOT_FOUND;
    if (start == SLICE_NOT_FOUND || start == 0 || !slice_starts(slice_from(*name, start - 1), " [clone ."))
        return false;
    name->length = start - 1;
    return true;
}

/* Removes "::h" and the 16 digits that change with each build of a Rust crate. */
static bool take_rust_hash(struct slice *name)
{
    enum { HASH_DIGITS = 16 };
    struct slice rest = slice_head(*name, name->length > HASH_DIGITS ? name->length - HASH_DIGITS : 0);
    if (!slice_take_end(&rest, "::h") || !is_all(slice_from(*name, name->length - HASH_DIGITS), is_lower_hex))
        return false;
    *name = rest;
    return true;
}

/* A name without the suffixes that compilers give to the copies they make of a function. */
static struct slice name_without_clone_suffix(struct slice name)
{
    struct slice rest = name;
    while (take_dotted_suffix(&rest) || take_bracketed_suffix(&rest) || take_rust_hash(&rest))
        continue;
    return rest.length ? rest : name;
}

enum { IGNORED = 0, WHOLE_PATH = 255 };

/* How many trailing parts of each path must agree. */
struct round {
    uint8_t module_parts, file_parts;
};

static const struct round rounds[] = {
    {WHOLE_PATH, WHOLE_PATH}, {1, WHOLE_PATH}, {1, 5},       {1, 4}, {1, 3},       {1, 2},
    {IGNORED, WHOLE_PATH},    {IGNORED, 3},    {IGNORED, 2}, {1, 1}, {IGNORED, 1}, {1, IGNORED},
    {IGNORED, IGNORED},
};

/* A member of a family: a function of either side, numbered as its own item would be. */
struct candidate {
    const struct function *function;
    path_id module, file;
    item_id leader; /* the original of a clone, then the profile's match of a baseline's function; else itself */
    bool is_clone, is_base, is_paired;
};

struct matcher {
    const struct catalog *catalog;
    struct candidate *members;
    struct round round;
};

static struct slice path_tail(const struct catalog *catalog, path_id path, unsigned parts)
{
    const struct slice text = catalog_path_text(catalog, path);
    size_t start = parts == IGNORED ? text.length : 0;
    for (size_t at = text.length; parts != IGNORED && parts != WHOLE_PATH && at > 0 && !start; at--)
        if ((text.data[at - 1] == '/' || text.data[at - 1] == '\\') && --parts == 0)
            start = at;
    return slice_from(text, start);
}

static int compare_tails(const struct catalog *catalog, path_id a, path_id b, unsigned parts)
{
    return a == b ? 0 : slice_compare(path_tail(catalog, a, parts), path_tail(catalog, b, parts));
}

static int compare_places(const struct matcher *matcher, uint32_t a, uint32_t b)
{
    const struct candidate *first = &matcher->members[a], *second = &matcher->members[b];
    const int order = compare_tails(matcher->catalog, first->module, second->module, matcher->round.module_parts);
    return order ? order : compare_tails(matcher->catalog, first->file, second->file, matcher->round.file_parts);
}

/* By place; then the profile's before the baseline's, and each in the order of the source. */
static int compare_members(const void *context, uint32_t a, uint32_t b)
{
    const struct matcher *matcher = context;
    const struct candidate *first = &matcher->members[a], *second = &matcher->members[b];
    int order = compare_places(matcher, a, b);
    if (!order)
        order = THREE_WAY(first->is_base, second->is_base);
    if (!order)
        order = THREE_WAY(first->function->line, second->function->line);
    return order ? order : THREE_WAY(first->function->serial, second->function->serial);
}

/* Where the run of members that share a place with ids[start] ends. */
static size_t end_of_place(const struct matcher *matcher, const uint32_t *ids, size_t start, size_t count)
{
    size_t end = start + 1;
    while (end < count && compare_places(matcher, ids[start], ids[end]) == 0)
        end++;
    return end;
}

static size_t count_own(const struct matcher *matcher, const uint32_t *ids, size_t count)
{
    size_t own = 0;
    while (own < count && !matcher->members[ids[own]].is_base)
        own++;
    return own;
}

/* The members are of one side and place, in the order of the source. */
static void join_clones(struct matcher *matcher, const uint32_t *ids, size_t count)
{
    size_t first_original = 0;
    while (first_original < count && matcher->members[ids[first_original]].is_clone)
        first_original++;
    const size_t leader = first_original < count ? first_original : 0;
    for (size_t i = 0; i < count; i++) {
        struct candidate *member = &matcher->members[ids[i]];
        if (member->is_clone && i != leader) {
            member->leader = ids[leader];
            member->is_paired = true;
        }
    }
}

static void pair(struct matcher *matcher, uint32_t now, uint32_t base)
{
    matcher->members[base].leader = now;
    matcher->members[base].is_paired = matcher->members[now].is_paired = true;
}

/* Both readers tell functions apart by file, and the files differ in name. */
static bool are_in_other_files(const struct matcher *matcher, uint32_t now, uint32_t base)
{
    const struct candidate *first = &matcher->members[now], *second = &matcher->members[base];
    return (first->function->identity & second->function->identity & SAME_FILE) && first->file && second->file &&
           compare_tails(matcher->catalog, first->file, second->file, 1) != 0;
}

/* Pairs two lists that are in the order of the source: those on the same line, or else all in turn. */
static void pair_lists(struct matcher *matcher, const uint32_t *ids, size_t own, size_t count, bool needs_same_line)
{
    for (size_t now = 0, base = own; now < own && base < count;) {
        const struct candidate *first = &matcher->members[ids[now]], *second = &matcher->members[ids[base]];
        const int order = needs_same_line ? THREE_WAY(first->function->line, second->function->line) : 0;
        if (first->is_paired || (!second->is_paired && order < 0))
            now++;
        else if (second->is_paired || order > 0)
            base++;
        else
            pair(matcher, ids[now], ids[base]);
    }
}

static void pair_in_place(struct matcher *matcher, const uint32_t *ids, size_t count)
{
    const size_t own = count_own(matcher, ids, count);
    if (matcher->round.file_parts == IGNORED) {
        if (own == 1 && count == 2 && !are_in_other_files(matcher, ids[0], ids[1]))
            pair(matcher, ids[0], ids[1]);
        return;
    }
    /* With as many on each side, order says more than lines, which may all have shifted. */
    if (2 * own != count)
        pair_lists(matcher, ids, own, count, true);
    pair_lists(matcher, ids, own, count, false);
}

static size_t drop_paired(const struct matcher *matcher, uint32_t *ids, size_t count)
{
    size_t left = 0;
    for (size_t i = 0; i < count; i++)
        if (!matcher->members[ids[i]].is_paired)
            ids[left++] = ids[i];
    return left;
}

static bool match_family(struct matcher *matcher, uint32_t *ids, size_t count)
{
    matcher->round = rounds[0];
    if (!sort_ids(ids, count, compare_members, matcher))
        return false;
    for (size_t start = 0, end = 0; start < count; start = end) {
        end = end_of_place(matcher, ids, start, count);
        const size_t own = count_own(matcher, ids + start, end - start);
        join_clones(matcher, ids + start, own);
        join_clones(matcher, ids + start + own, end - start - own);
    }
    for (size_t i = 0; i < COUNT_OF(rounds) && (count = drop_paired(matcher, ids, count)) > 1; i++) {
        matcher->round = rounds[i];
        if (!sort_ids(ids, count, compare_members, matcher))
            return false;
        for (size_t start = 0, end = 0; start < count; start = end) {
            end = end_of_place(matcher, ids, start, count);
            pair_in_place(matcher, ids + start, end - start);
        }
    }
    return true;
}

/* Describes each member, and lists them with the number of their family. */
static bool list_members(struct matcher *matcher, uint32_t *ids, uint64_t *family_of, struct diag *diag)
{
    const struct catalog *catalog = matcher->catalog;
    struct strings families = {0};
    for (item_id item = 0; item < catalog_item_count(catalog) && diag_step(diag, 1); item++) {
        enum run run = RUN_NOW;
        const struct function *function = catalog_function(catalog, item, &run);
        struct candidate *member = &matcher->members[item];
        *member = (struct candidate){.function = function, .leader = item, .is_base = run == RUN_BASE};
        ids[item] = item;
        family_of[item] = NO_ID;
        if (!function)
            continue;
        const struct slice name = profile_slice(catalog->profiles[run], function->name);
        const struct slice family = name_without_clone_suffix(name);
        member->module = catalog_path(catalog, run, function->module);
        member->file = catalog_path(catalog, run, function->file);
        member->is_clone = family.length != name.length;
        family_of[item] = strings_intern(&families, family);
        diag_allocated(diag, family_of[item] != NO_ID);
    }
    strings_free(&families);
    return diag_ok(diag);
}

static bool match_families(struct matcher *matcher, struct diag *diag)
{
    const size_t count = catalog_item_count(matcher->catalog);
    uint32_t *ids = memory_alloc(count, sizeof *ids);
    uint64_t *family_of = memory_alloc(count, sizeof *family_of);
    bool ok = diag_allocated(diag, ids && family_of) && list_members(matcher, ids, family_of, diag) &&
              diag_allocated(diag, sort_ids_by_key(ids, count, family_of));
    for (size_t start = 0, end = 0; ok && start < count; start = end) {
        while (end < count && family_of[ids[end]] == family_of[ids[start]])
            end++;
        ok = end - start == 1 ||
             (diag_allocated(diag, match_family(matcher, ids + start, end - start)) && diag_step(diag, 1));
    }
    memory_free(ids);
    memory_free(family_of);
    return ok;
}

static bool record_items(struct catalog *catalog, enum run run, const struct candidate *members)
{
    const item_id hidden = hidden_function(catalog->profiles[RUN_NOW]);
    const size_t count = catalog->profiles[run]->functions.count;
    item_id *items = catalog->item_of_function[run] = memory_alloc(count + 1, sizeof *items);
    if (!items)
        return false;
    /* A clone leads to its original, and that to its match. */
    for (size_t i = 0; i < count; i++)
        items[i] = members[members[run == RUN_BASE ? hidden + 1 + i : i].leader].leader;
    items[count] = hidden;
    return true;
}

bool catalog_match_functions(struct catalog *catalog, struct diag *diag)
{
    struct matcher matcher = {catalog, memory_alloc(catalog_item_count(catalog), sizeof(struct candidate)), rounds[0]};
    const bool ok = diag_allocated(diag, matcher.members != NULL) && match_families(&matcher, diag) &&
                    diag_allocated(diag, record_items(catalog, RUN_NOW, matcher.members) &&
                                             record_items(catalog, RUN_BASE, matcher.members));
    memory_free(matcher.members);
    return ok;
}
