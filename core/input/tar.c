/* A tar archive as a folder in memory: ustar, with GNU and pax long names. Nothing is written to disk. */
#include "core/base/limits.h"
#include "core/base/number.h"
#include "core/input/source_set.h"

enum {
    BLOCK = 512,
    NAME_AT = 0,
    NAME_SIZE = 100,
    SIZE_AT = 124,
    TIME_AT = 136,
    NUMBER_SIZE = 12,
    CHECKSUM_AT = 148,
    CHECKSUM_SIZE = 8,
    TYPE_AT = 156,
    LINK_AT = 157,
    MAGIC_AT = 257,
    PREFIX_AT = 345,
    PREFIX_SIZE = 155,
    LONGEST_PATH = 4096,
    DEEPEST_PATH = 100,
};

struct unpacking {
    struct source *archive;
    struct stream *stream;
    struct diag *diag;
    struct text path, content;
    uint64_t bytes_read, stored_size;
    uint64_t weight;    /* what it takes to hold the names, and to read each file and each link to one */
    bool has_long_path; /* the entry before has put the next one's path in `path` */
};

static struct slice text_field(const char *header, size_t at, size_t size)
{
    return (struct slice){header + at, strnlen(header + at, size)};
}

/* Octal, or big-endian binary behind a set top bit. */
static uint64_t number_field(const char *header, size_t at, size_t size)
{
    uint64_t value = 0;
    if ((uint8_t)header[at] == 0x80) {
        for (size_t i = 1; i < size; i++)
            value = value << 8 | (uint8_t)header[at + i];
        return value;
    }
    const struct slice digits = slice_trim(text_field(header, at, size));
    for (size_t i = 0; i < digits.length && is_digit(digits.data[i]); i++)
        value = value * 8 + (uint64_t)(digits.data[i] - '0');
    return value;
}

static bool is_header(const char *header)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < BLOCK; i++)
        sum += i >= CHECKSUM_AT && i < CHECKSUM_AT + CHECKSUM_SIZE ? ' ' : (uint8_t)header[i];
    return sum == number_field(header, CHECKSUM_AT, CHECKSUM_SIZE);
}

bool source_head_is_archive(const struct source_head *head)
{
    return head->bytes.length >= BLOCK && slice_starts(slice_from(head->bytes, MAGIC_AT), "ustar") &&
           is_header(head->bytes.data);
}

/* The size is only a claim, so room grows with what really comes. False if less came. */
static bool read_content(struct unpacking *self, uint64_t size)
{
    text_truncate(&self->content, 0);
    while (self->content.length < size && !self->content.failed) {
        const struct slice more = slice_head(stream_peek(self->stream, 1), size - self->content.length);
        if (more.length == 0)
            return false;
        text_append(&self->content, more);
        stream_skip(self->stream, more.length);
    }
    char padding[BLOCK];
    stream_read(self->stream, padding, (BLOCK - size % BLOCK) % BLOCK);
    return diag_allocated(self->diag, !self->content.failed);
}

static void set_path(struct unpacking *self, struct slice path)
{
    text_truncate(&self->path, 0);
    text_append(&self->path, slice_head(path, slice_find_byte(path, '\0')));
}

/* Records are "LENGTH key=value\n". */
static void read_pax_records(struct unpacking *self)
{
    uint64_t length;
    for (struct slice rest = text_slice(&self->content), record = rest; number_take_u64(&record, &length) && length > 0;
         record = rest) {
        record = slice_head(rest, length);
        rest = slice_from(rest, length);
        slice_take_word(&record);
        if (slice_take(&record, " path=") && slice_take_end(&record, "\n")) {
            set_path(self, record);
            self->has_long_path = true;
        }
    }
}

/* Finds or makes the member at a path. A path cannot leave the archive: "/", "." and ".." are passed over. */
static struct source *member_at(struct unpacking *self, struct slice path, bool is_folder)
{
    struct source *member = self->archive;
    if (path.length > LONGEST_PATH || slice_count_byte(path, '/') > DEEPEST_PATH) {
        diag_fail(self->diag, (struct where){self->archive->name, 0},
                  "a file's path passes the limit of %d bytes or %d folders", LONGEST_PATH, DEEPEST_PATH);
        return NULL;
    }
    while (member && path.length) {
        const struct slice part = slice_take_field(&path, '/');
        if (part.length && !slice_is(part, ".") && !slice_is(part, ".."))
            member = source_add_member(member, part, is_folder || path.length > 0, self->diag);
        self->weight += member ? 2 * strlen(member->name) : 0;
    }
    return member == self->archive ? NULL : member;
}

static void add_file(struct unpacking *self, const char *header)
{
    struct source *file = member_at(self, text_slice(&self->path), false);
    if (!file)
        return;
    file->member->modified = (int64_t)number_field(header, TIME_AT, NUMBER_SIZE);
    if (header[TYPE_AT] == '1') { /* a hard link, to an earlier member */
        struct source *target = self->archive;
        for (struct slice path = text_field(header, LINK_AT, NAME_SIZE); path.length;) {
            const struct slice part = slice_take_field(&path, '/');
            target = slice_is(part, ".") ? target : source_child(target, part, self->diag);
        }
        if (target)
            file->member->bytes = target->member->bytes;
        self->weight += file->member->bytes.length;
        return;
    }
    self->weight += self->content.length;
    const char *copy = arena_copy(&self->archive->set->arena, text_slice(&self->content));
    if (diag_allocated(self->diag, copy != NULL))
        file->member->bytes = (struct slice){copy, self->content.length};
}

static void take_entry(struct unpacking *self, const char *header)
{
    const char type = header[TYPE_AT];
    if (type == 'L') {
        set_path(self, text_slice(&self->content));
        self->has_long_path = true;
    } else if (type == 'x') {
        read_pax_records(self);
    } else if (type != 'K' && type != 'g') {
        if (!self->has_long_path) {
            /* GNU's magic ends in a blank, and its headers hold times where the prefix would be. */
            set_path(self, text_field(header, PREFIX_AT, header[MAGIC_AT + 5] == '\0' ? PREFIX_SIZE : 0));
            text_append_byte(&self->path, '/');
            text_append(&self->path, text_field(header, NAME_AT, NAME_SIZE));
        }
        self->has_long_path = false;
        if (type == '0' || type == '\0' || type == '1' || type == '7')
            add_file(self, header);
    }
    diag_allocated(self->diag, !self->path.failed);
}

/* Links and deep paths expand an archive as compression does. */
static bool check_expansion(struct unpacking *self)
{
    const uint64_t times = self->archive->set->expansion.times, compressed = stream_compressed_size(self->stream);
    self->bytes_read += BLOCK + self->content.length;
    self->stored_size = compressed ? compressed : self->bytes_read;
    return self->weight <= LIMIT_FREE_EXPANSION || self->weight / times <= self->stored_size ||
           expansion_refuse(times, self->archive->name, self->diag);
}

/* True if the archive's end mark was reached. */
static bool read_entries(struct unpacking *self)
{
    static const char end_mark[BLOCK];
    char header[BLOCK];
    while (diag_ok(self->diag) && stream_read(self->stream, header, BLOCK) == BLOCK) {
        if (memcmp(header, end_mark, BLOCK) == 0) {
            /* Reading on lets the compression check its sum. */
            while (stream_read(self->stream, header, BLOCK) == BLOCK)
                continue;
            return true;
        }
        if (!is_header(header))
            return false;
        const bool is_whole = read_content(self, number_field(header, SIZE_AT, NUMBER_SIZE));
        take_entry(self, header);
        if (!check_expansion(self) || !is_whole)
            return false;
    }
    return false;
}

bool source_unpack_archive(struct source *source, struct diag *diag)
{
    struct unpacking self = {.archive = source, .stream = source_open(source, STREAM_BINARY, diag), .diag = diag};
    struct source_member *top = self.stream ? arena_alloc(&source->set->arena, sizeof *top) : NULL;
    if (diag_allocated(diag, top != NULL)) {
        *top = (struct source_member){.modified = source_status(source).modified};
        source->member = top;
        source->is_folder = true;
        source->is_pipe = false;
        if (!read_entries(&self) && !self.stream->is_truncated && diag_ok(diag))
            diag_warn_partial(diag, (struct where){source->name, 0},
                              "the archive is cut off or damaged; the files after that point are missing");
        source->set->expansion.size_of_archives += self.stored_size;
    }
    stream_close(self.stream);
    text_free(&self.path);
    text_free(&self.content);
    return diag_ok(diag);
}
