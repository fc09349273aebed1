/* Sources: naming them, opening them, and finding their neighbours. */
#include "core/input/source.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/limits.h"
#include "core/base/sort.h"
#include "core/input/source_set.h"
#include "core/input/supplier.h"

static const char standard_input[] = "standard input";

struct source_set *source_set_new(uint64_t max_expansion)
{
    struct source_set *set = memory_zeroed(1, sizeof *set);
    if (set) {
        pthread_mutex_init(&set->lock, NULL);
        set->expansion.times = max_expansion ? max_expansion : LIMIT_EXPANSION;
    }
    return set;
}

void source_set_free(struct source_set *set)
{
    if (!set)
        return;
    for (size_t i = 0; i < set->pipes.count; i++)
        stream_close(set->pipes.items[i]->held);
    vector_free(&set->pipes);
    vector_free(&set->members);
    strings_free(&set->member_names);
    arena_free(&set->arena);
    pthread_mutex_destroy(&set->lock);
    memory_free(set);
}

void source_set_note_paths(struct source_set *set, struct text *paths)
{
    set->noted_paths = paths;
}

static void note_path(const struct source *source)
{
    struct source_set *set = source->set;
    if (!set->noted_paths || source->member || source->is_pipe)
        return;
    pthread_mutex_lock(&set->lock);
    text_append(set->noted_paths, (struct slice){source->name, strlen(source->name) + 1});
    pthread_mutex_unlock(&set->lock);
}

/* A source called `name` in the folder called `folder`, which may be empty. NULL when memory runs out. */
static struct source *source_new(struct source_set *set, const char *folder, struct slice name, struct diag *diag)
{
    const size_t folder_length = strcmp(folder, ".") == 0 ? 0 : strlen(folder);
    const size_t base_offset = folder_length + (folder_length && folder[folder_length - 1] != '/');
    pthread_mutex_lock(&set->lock);
    struct source *source = arena_alloc(&set->arena, sizeof *source + base_offset + name.length + 1);
    pthread_mutex_unlock(&set->lock);
    if (!diag_allocated(diag, source != NULL))
        return NULL;
    char *path = (char *)(source + 1);
    memset(path, '/', base_offset);
    memcpy(path, folder, folder_length); /* NOLINT(bugprone-not-null-terminated-result): the name follows */
    if (name.length)
        memcpy(path + base_offset, name.data, name.length);
    path[base_offset + name.length] = '\0';
    *source = (struct source){.name = path, .base = slice_base_name(slice_of(path)).data, .set = set};
    return source;
}

static bool fail_with_errno(struct diag *diag, const char *name)
{
    return errno == ENOMEM ? diag_out_of_memory(diag) : diag_fail(diag, (struct where){name, 0}, "%s", strerror(errno));
}

struct source *source_named(struct source_set *set, const char *path, struct diag *diag)
{
    const bool is_standard_input = strcmp(path, "-") == 0;
    struct stat status = {0};
    if (!is_standard_input && stat(path, &status) != 0) {
        fail_with_errno(diag, *path ? path : "''");
        return NULL;
    }
    struct slice name = slice_of(path);
    while (name.length > 1 && slice_take_end(&name, "/"))
        continue;
    struct source *source = source_new(set, "", name, diag);
    if (!source)
        return NULL;
    if (is_standard_input)
        source->name = source->base = standard_input;
    source->is_named = true;
    source->is_folder = S_ISDIR(status.st_mode);
    source->is_pipe = !source->is_folder && !S_ISREG(status.st_mode);
    return !source->is_pipe || diag_allocated(diag, vector_push(&set->pipes, source)) ? source : NULL;
}

static struct source *new_member(struct source_set *set, const char *folder, struct slice name, struct diag *diag)
{
    struct source *source = source_new(set, folder, name, diag);
    struct source_member *member = source ? arena_alloc(&set->arena, sizeof *member) : NULL;
    if (!diag_allocated(diag, member != NULL))
        return NULL;
    *member = (struct source_member){0};
    source->member = member;
    return source;
}

struct source *source_from_memory(struct source_set *set, const char *name, struct slice bytes, struct diag *diag)
{
    struct source *source = new_member(set, "", slice_of(name), diag);
    const char *copy = source ? arena_copy(&set->arena, bytes) : NULL;
    if (!diag_allocated(diag, copy != NULL))
        return NULL;
    source->member->bytes = (struct slice){copy, bytes.length};
    return source;
}

struct source *source_add_member(struct source *folder, struct slice name, bool is_folder, struct diag *diag)
{
    struct source_set *set = folder->set;
    struct source *source = new_member(set, folder->name, name, diag);
    const uint32_t id =
        source && vector_reserve(&set->members, 1) ? strings_intern(&set->member_names, slice_of(source->name)) : NO_ID;
    if (!diag_allocated(diag, id != NO_ID))
        return NULL;
    if (id == set->members.count) {
        set->members.items[set->members.count++] = source;
        source->member->parent = folder;
        source->member->next_sibling = folder->member->first_child;
        folder->member->first_child = source;
    }
    set->members.items[id]->is_folder = is_folder;
    return set->members.items[id];
}

static struct stream *open_stored(const struct source *source, struct diag *diag)
{
    if (source->member)
        return stream_from_memory(source->member->bytes, source->name, diag);
    /* Without O_NONBLOCK, opening a FIFO waits for its writer and cannot be cancelled. */
    const int fd = source->name == standard_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                                                  : open(source->name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0) {
        fail_with_errno(diag, source->name);
        return NULL;
    }
    /* The kernel's files claim to be regular and empty. Reading one may wait for ever, or take what it holds. */
    struct stat status = {0};
    if (fstat(fd, &status) == 0 && !source->is_named && status.st_size == 0) {
        close(fd);
        return stream_from_memory(SLICE(""), source->name, diag);
    }
    return source->is_pipe ? stream_from_fd(fd, source->name, diag) : stream_from_file(fd, &status, source->name, diag);
}

static struct stream *open_unnoted(struct source *source, enum stream_mode mode, struct diag *diag)
{
    if (diag->progress) {
        diag->progress->subject = source->name;
        diag->progress->files_done += diag->progress->files_done < diag->progress->files_total;
    }
    struct stream *stream = source->held;
    if (stream) {
        source->held = NULL;
        stream_redirect(stream, diag);
    } else {
        stream = stream_decompressed(open_stored(source, diag), &source->set->expansion,
                                     source->member && source->member->parent);
    }
    if (mode == STREAM_TEXT)
        stream = stream_as_text(stream);
    if (diag_ok(diag))
        return stream;
    stream_close(stream);
    return NULL;
}

struct stream *source_open(struct source *source, enum stream_mode mode, struct diag *diag)
{
    note_path(source);
    return open_unnoted(source, mode, diag);
}

/* Copies the start of a stream, padded as a stream's slices are. */
static struct slice keep_head(struct stream *stream, size_t length, struct text *storage)
{
    const struct slice head = slice_head(stream_peek(stream, length), length);
    if (diag_allocated(stream->diag, text_reserve(storage, head.length + STREAM_PADDING))) {
        text_append(storage, head);
        memset(storage->data + storage->length, 0, STREAM_PADDING);
    }
    return text_slice(storage);
}

bool source_read_head(struct source *source, struct source_head *head, struct diag *diag)
{
    /* UTF-16 needs twice the bytes for as much text. */
    const size_t length = 2 * (size_t)SOURCE_HEAD_SIZE;
    *head = (struct source_head){.source = source};
    /* A file will be opened again, and will give its warnings then. */
    struct diag unheard = {.progress = diag->progress};
    struct stream *stream = open_unnoted(source, STREAM_BINARY, source->is_pipe ? diag : &unheard);
    if (stream) {
        head->is_whole = stream_peek(stream, length + 1).length <= length;
        head->bytes = keep_head(stream, length, &head->storage[0]);
        unheard.progress = NULL; /* these bytes have been counted */
        struct stream *text = stream_as_text(stream_from_memory(head->bytes, source->name, &unheard));
        if (text)
            head->text = keep_head(text, SIZE_MAX, &head->storage[1]);
        stream_close(text);
    }
    if (source->is_pipe)
        source->held = stream;
    else
        stream_close(stream);
    unheard.warnings.count = 0;
    unheard.partial = false;
    diag_absorb(diag, &unheard, 0);
    diag_free(&unheard);
    return diag_ok(diag);
}

void source_head_free(struct source_head *head)
{
    for (size_t i = 0; i < COUNT_OF(head->storage); i++)
        text_free(&head->storage[i]);
}

/* False unless it is a regular file or a folder: a FIFO or a device among a profile's files is never opened. */
static bool learn_kind(struct source *source, unsigned char listed_type)
{
    struct stat status;
    source->is_folder = listed_type == DT_DIR;
    if (listed_type == DT_DIR || listed_type == DT_REG)
        return true;
    if (stat(source->name, &status) != 0)
        return false;
    source->is_folder = S_ISDIR(status.st_mode);
    return source->is_folder || S_ISREG(status.st_mode);
}

static bool list_on_disk(struct source *folder, source_list *out, struct diag *diag)
{
    DIR *listing = opendir(folder->name);
    if (!listing)
        return fail_with_errno(diag, folder->name);
    while (diag_step(diag, 0)) {
        errno = 0;
        const struct dirent *entry = readdir(listing);
        if (!entry) {
            if (errno)
                fail_with_errno(diag, folder->name);
            break;
        }
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        struct source *source = source_new(folder->set, folder->name, slice_of(entry->d_name), diag);
        if (source && learn_kind(source, entry->d_type))
            diag_allocated(diag, vector_push(out, source));
    }
    closedir(listing);
    return diag_ok(diag);
}

static int compare_names(const void *context, uint32_t a, uint32_t b)
{
    const struct slice *names = context;
    return slice_compare_natural(names[a], names[b]);
}

bool sources_sort(struct source **sources, size_t count)
{
    struct slice *names = memory_alloc(count, sizeof *names);
    for (size_t i = 0; names && i < count; i++)
        names[i] = slice_of(sources[i]->base);
    uint32_t *order = names ? sorted_ids(count, compare_names, names) : NULL;
    const bool is_sorted = order && permute((void *)sources, sizeof(struct source *), order, count);
    memory_free(order);
    memory_free(names);
    return is_sorted;
}

bool source_list_folder(struct source *folder, source_list *out, struct diag *diag)
{
    const size_t first = out->count;
    if (folder->member) {
        for (struct source *child = folder->member->first_child; child; child = child->member->next_sibling)
            diag_allocated(diag, vector_push(out, child));
    } else {
        list_on_disk(folder, out, diag);
    }
    if (diag_ok(diag) &&
        (out->count == first || diag_allocated(diag, sources_sort(out->items + first, out->count - first))))
        return true;
    out->count = first;
    return false;
}

struct source *source_child(struct source *folder, struct slice name, struct diag *diag)
{
    const bool is_one_part = name.length && slice_find_byte(name, '/') == SLICE_NOT_FOUND &&
                             slice_find_byte(name, '\0') == SLICE_NOT_FOUND && !slice_is(name, ".") &&
                             !slice_is(name, "..");
    struct source *child = folder && is_one_part ? source_new(folder->set, folder->name, name, diag) : NULL;
    if (!child)
        return NULL;
    if (!folder->member)
        return learn_kind(child, DT_UNKNOWN) ? child : NULL;
    const uint32_t id = strings_find(&folder->set->member_names, slice_of(child->name));
    return id == NO_ID ? NULL : folder->set->members.items[id];
}

struct source *source_parent(struct source *source, struct diag *diag)
{
    if (source->member || source->is_pipe)
        return source->member ? source->member->parent : NULL;
    struct slice above = slice_between(source->name, source->base);
    while (above.length > 1 && slice_take_end(&above, "/"))
        continue;
    const bool is_relative = strcmp(source->base, ".") == 0 || strcmp(source->base, "..") == 0;
    struct source *parent = is_relative ? source_new(source->set, source->name, SLICE(".."), diag)
                                        : source_new(source->set, "", above.length ? above : SLICE("."), diag);
    if (parent)
        parent->is_folder = true;
    return parent;
}

struct source_status source_status(const struct source *source)
{
    if (source->member)
        return (struct source_status){source->member->bytes.length, source->member->modified};
    struct stat status;
    const int result = source->name == standard_input ? fstat(STDIN_FILENO, &status) : stat(source->name, &status);
    if (result != 0 || !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        return (struct source_status){0};
    return (struct source_status){(uint64_t)status.st_size, status.st_mtime};
}

const char *source_disk_path(const struct source *source)
{
    note_path(source);
    return source->member || source->is_pipe ? NULL : source->name;
}
