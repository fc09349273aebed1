/* Parses the sections of a .heap file. */
#include "core/formats/dmprof/dump.h"

#include <time.h>

#include "core/base/number.h"
#include "core/formats/shared/word_numbers.h"

enum { OLDEST_VERSION = 3, NEWEST_VERSION = 6 };

struct dump_parser {
    struct dump *dump;
    struct stream *stream;
    const struct buckets *buckets;
    enum dump_parts parts;
    const struct dump_section *section; /* NULL in an unknown one */
    bool has_rows_section, lacks_region_sizes;
};

struct dump_section {
    const char *heading;
    bool (*parse_line)(struct dump_parser *parser, struct slice line); /* false when memory runs out */
    enum bucket_kind kind;                                             /* of its rows */
};

static bool keep(struct dump *dump, struct slice *text)
{
    text->data = arena_copy(&dump->texts, *text);
    return text->data != NULL;
}

static bool take_figure(struct slice *line, double *figure)
{
    int64_t value = 0;
    *line = slice_trim_start(*line);
    if (!number_take_i64(line, &value))
        return false;
    *figure = (double)value;
    return true;
}

static bool take_mark(struct slice *line, const char *mark)
{
    *line = slice_trim_start(*line);
    const bool is_there = slice_take(line, mark);
    *line = slice_trim_start(*line);
    return is_there;
}

/* Unix seconds, or "YYYY/MM/DD HH:MM:SS[.ms]". Only differences are shown, so the zone does not matter. */
static bool parse_time(struct slice text, double *milliseconds)
{
    static const char *const separators[] = {"/", "/", " ", ":", ":"};
    uint64_t fields[COUNT_OF(separators)] = {0};
    double seconds = 0, start_of_minute = 0;
    if (slice_has(text, "/")) {
        for (size_t i = 0; i < COUNT_OF(separators); i++)
            if (!number_take_u64(&text, &fields[i]) || fields[i] > 9999 || !slice_take(&text, separators[i]))
                return false;
        struct tm date = {.tm_year = (int)fields[0] - 1900,
                          .tm_mon = (int)fields[1] - 1,
                          .tm_mday = (int)fields[2],
                          .tm_hour = (int)fields[3],
                          .tm_min = (int)fields[4]};
        start_of_minute = (double)timegm(&date);
    }
    if (!number_parse_double(text, &seconds) || seconds < 0 || seconds > 1e12)
        return false;
    *milliseconds = start_of_minute * 1000 + (double)(int64_t)(seconds * 1000 + 0.5);
    return true;
}

static bool parse_meta(struct dump_parser *parser, struct slice line)
{
    struct dump *dump = parser->dump;
    struct meta_line meta = {0};
    if (!slice_split(line, ":", &meta.key, &meta.value))
        return true;
    meta.value = slice_trim(meta.value);
    if (!keep(dump, &meta.key) || !keep(dump, &meta.value))
        return false;
    if (slice_is(meta.key, "Time"))
        dump->has_time = parse_time(meta.value, &dump->milliseconds);
    else if (slice_is(meta.key, "Reason"))
        dump->reason = meta.value;
    return vector_push(&dump->meta, meta);
}

/* "START - END [un]hooked [KIND] COMMITTED / VIRTUAL [@ ID]" */
static bool parse_region(struct dump_parser *parser, struct slice line)
{
    struct dump *dump = parser->dump;
    struct slice range, rest;
    if (dump->mappings.list.count == 0 || !slice_split(line, "hooked", &range, &rest))
        return true;
    struct region region = {.mapping = (uint32_t)dump->mappings.list.count - 1, .bucket = NO_ID};
    rest = slice_trim_start(rest);
    if (rest.length && is_letter(*rest.data))
        slice_take_word(&rest);
    if (!take_figure(&rest, &region.size.rss) || !take_mark(&rest, "/") || !take_figure(&rest, &region.size.vss)) {
        parser->lacks_region_sizes = true;
        return true;
    }
    uint64_t id = 0;
    if (!slice_ends(range, "un"))
        region.bucket = take_mark(&rest, "@") && number_take_u64(&rest, &id) ? dmprof_find_bucket(parser->buckets, id)
                                                                             : UNLISTED_BUCKET;
    return vector_push(&dump->regions, region);
}

static bool parse_mmap_list(struct dump_parser *parser, struct slice line)
{
    struct mapping mapping;
    if (parser->parts == DUMP_FIGURES || slice_starts(line, "PF:"))
        return true;
    if (mapping_parse(line, &mapping))
        return mappings_add(&parser->dump->mappings, &mapping);
    return parser->parts == DUMP_MAPPINGS || parse_region(parser, line);
}

static bool parse_statistic(struct dump_parser *parser, struct slice line)
{
    int64_t rss = 0, vss = 0;
    if (!number_parse_i64(slice_take_last_word(&line), &rss) || !number_parse_i64(slice_take_last_word(&line), &vss))
        return true;
    struct dump_statistic statistic = {slice_trim(line), {(double)vss, (double)rss}};
    return statistic.name.length == 0 ||
           (keep(parser->dump, &statistic.name) && vector_push(&parser->dump->statistics, statistic));
}

/* "VIRTUAL COMMITTED ALLOCS FREES @ ID" */
static bool split_row(struct slice line, struct row *row, uint64_t *id)
{
    for (size_t i = 0; i < ROW_FIGURES; i++)
        if (!take_figure(&line, &row->figures[i]))
            return false;
    return take_mark(&line, "@") && number_parse_u64(line, id);
}

static bool parse_row(struct dump_parser *parser, struct slice line)
{
    if (is_letter(*line.data))
        return true; /* the heading */
    struct row row = {0};
    uint64_t id = 0;
    if (!split_row(line, &row, &id)) {
        diag_warn_partial(parser->stream->diag, stream_where(parser->stream),
                          "skipped a row that is not 'VIRTUAL COMMITTED ALLOCS FREES @ BUCKET'");
        return true;
    }
    row.bucket = dmprof_find_bucket(parser->buckets, id);
    return vector_push(&parser->dump->rows[parser->section->kind].wide, row);
}

/* Reads a row that is exactly as the writer's "%10d %10d %6d %6d @ %d\n" lays it out, with numbers of up to eight
 * digits. The columns are fixed, so the four numbers need not wait for each other. Returns its length, or 0. */
static size_t read_plain_row(const char *text, uint32_t figures[ROW_FIGURES], uint32_t *id)
{
    enum { ID_COLUMN = 38 };
    const uint64_t two_spaces = IN_EACH_BYTE(' ') >> 48;
    const uint64_t virtual = word_at(text + 2), committed = word_at(text + 13);
    const uint64_t allocs = word_at(text + 22) << 16 | two_spaces, frees = word_at(text + 29) << 16 | two_spaces;
    const unsigned digits = word_decimal(text + ID_COLUMN, id);
    figures[ROW_VIRTUAL] = word_decimal_value(virtual);
    figures[ROW_COMMITTED] = word_decimal_value(committed);
    figures[ROW_ALLOCS] = word_decimal_value(allocs);
    figures[ROW_FREES] = word_decimal_value(frees);
    const bool has_numbers = word_is_padded_decimal(virtual) && word_is_padded_decimal(committed) &&
                             word_is_padded_decimal(allocs) && word_is_padded_decimal(frees) && digits > 0;
    const bool has_gaps = memcmp(text, "  ", 2) == 0 && memcmp(text + 10, "   ", 3) == 0 && text[21] == ' ' &&
                          text[28] == ' ' && memcmp(text + 35, " @ ", 3) == 0 && text[ID_COLUMN + digits] == '\n';
    return has_numbers && has_gaps ? ID_COLUMN + digits + 1 : 0;
}

/* Takes such rows straight from the buffer. The first other line is left for parse_row(). */
static bool take_plain_rows(struct dump_parser *parser)
{
    struct stream *stream = parser->stream;
    struct rows *rows = &parser->dump->rows[parser->section->kind];
    /* Every dump asks for the same room, so each can have the pages that an earlier one gave back. */
    if (rows->narrow.capacity == 0 && !vector_reserve(&rows->narrow, parser->buckets->list.count))
        return false;
    while (vector_reserve(&rows->narrow, 1)) {
        struct narrow_row *row = &rows->narrow.items[rows->narrow.count];
        uint32_t id = 0;
        const size_t length = read_plain_row(stream->cursor, row->figures, &id);
        if (length == 0 || length > (size_t)(stream->end - stream->cursor))
            return true;
        row->bucket = dmprof_find_bucket(parser->buckets, id);
        rows->narrow.count++;
        stream->cursor += length;
        stream->line++;
    }
    return false;
}

static const struct dump_section sections[] = {
    {"META:", parse_meta, KIND_UNSTATED},
    {"MMAP_LIST:", parse_mmap_list, KIND_UNSTATED},
    {"GLOBAL_STATS:", parse_statistic, KIND_UNSTATED},
    {"STACKTRACES:", parse_row, KIND_UNSTATED},
    {"MMAP_STACKTRACES:", parse_row, KIND_MMAP},
    {"MALLOC_STACKTRACES:", parse_row, KIND_MALLOC},
};

/* Capitals tell a heading from a META key with an empty value. */
static bool is_heading(struct slice line)
{
    if (!slice_take_end(&line, ":"))
        return false;
    for (size_t i = 0; i < line.length; i++)
        if ((line.data[i] < 'A' || line.data[i] > 'Z') && line.data[i] != '_' && !is_digit(line.data[i]))
            return false;
    return true;
}

static const struct dump_section *section_headed(struct slice heading)
{
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (slice_is(heading, sections[i].heading))
            return &sections[i];
    return NULL;
}

static bool is_in_rows(const struct dump_parser *parser)
{
    return parser->section && parser->section->parse_line == parse_row;
}

static double committed_in_rows(const struct dump *dump)
{
    double sum = 0;
    for (const struct rows *rows = dump->rows; rows < dump->rows + COUNT_OF(dump->rows); rows++) {
        for (size_t i = 0; i < rows->narrow.count; i++)
            sum += rows->narrow.items[i].figures[ROW_COMMITTED];
        for (size_t i = 0; i < rows->wide.count; i++)
            sum += rows->wide.items[i].figures[ROW_COMMITTED];
    }
    return sum;
}

/* A line without a newline is a whole row if it completes the stated sums, and more digits could not change its bucket.
 */
static bool is_whole_last_row(const struct dump_parser *parser, struct slice line)
{
    const struct footprint *mapped = dmprof_statistic(parser->dump, "profiled-mmap");
    const struct footprint *handed_out = dmprof_statistic(parser->dump, "profiled-malloc");
    struct row row = {0};
    uint64_t id = 0;
    return is_in_rows(parser) && mapped && handed_out && split_row(line, &row, &id) &&
           id > parser->buckets->largest_id / 10 &&
           (row.figures[ROW_VIRTUAL] > LARGEST_UNLISTED_BUCKET ||
            dmprof_find_bucket(parser->buckets, id) == UNLISTED_BUCKET) &&
           committed_in_rows(parser->dump) + row.figures[ROW_COMMITTED] >= mapped->rss + handed_out->rss;
}

static bool parse_sections(struct dump_parser *parser)
{
    struct stream *stream = parser->stream;
    for (struct slice line; stream_line(stream, &line);) {
        line = slice_trim(line);
        if (stream->line_is_unfinished && !is_whole_last_row(parser, line)) {
            parser->dump->is_cut = true;
        } else if (slice_starts(line, DMPROF_SIGNATURE)) {
            diag_warn_partial(stream->diag, stream_where(stream),
                              "another dump starts here, and is left out: keep each in a file of its own");
            break;
        } else if (is_heading(line)) {
            parser->section = section_headed(line);
            parser->has_rows_section |= is_in_rows(parser) && parser->section->kind != KIND_MMAP;
            if (parser->parts == DUMP_MAPPINGS && (is_in_rows(parser) || slice_is(line, "GLOBAL_STATS:")))
                break;
        } else if (parser->section && line.length && *line.data != '#') {
            if (!parser->section->parse_line(parser, line) || (is_in_rows(parser) && !take_plain_rows(parser)))
                return false;
        }
    }
    return true;
}

static const char *parse_first_line(struct dump *dump, struct stream *stream)
{
    struct slice line = {0};
    bool is_found = false;
    while (!is_found && stream_line(stream, &line)) {
        line = slice_trim(line);
        is_found = slice_take(&line, DMPROF_SIGNATURE);
    }
    if (!is_found)
        return "it is not a dump: no line starts with '" DMPROF_SIGNATURE "'";
    if (!number_parse_u64(line, &dump->version) || dump->version < OLDEST_VERSION || dump->version > NEWEST_VERSION)
        return "its version of DUMP_DEEP is unknown: versions 3 to 6 can be read";
    return NULL;
}

bool dmprof_parse_dump(struct dump *dump, struct source *file, enum dump_parts parts, const struct buckets *buckets,
                       struct diag *diag)
{
    struct dump_parser parser = {dump, source_open(file, STREAM_TEXT, diag), buckets, parts, NULL, false, false};
    dump->name = file->name;
    if (!parser.stream)
        return false;
    dump->flaw = parse_first_line(dump, parser.stream);
    if (!dump->flaw && diag_allocated(diag, parse_sections(&parser)) && !dmprof_statistic(dump, "total"))
        dump->flaw = "the dump is cut off before the total in its GLOBAL_STATS";
    dump->is_cut |= !parser.has_rows_section;
    if (parser.lacks_region_sizes)
        dump->regions.count = 0;
    stream_close(parser.stream);
    return diag_ok(diag);
}

void dmprof_free_dump(struct dump *dump)
{
    vector_free(&dump->meta);
    mappings_free(&dump->mappings);
    vector_free(&dump->regions);
    vector_free(&dump->statistics);
    for (size_t i = 0; i < COUNT_OF(dump->rows); i++) {
        vector_free(&dump->rows[i].narrow);
        vector_free(&dump->rows[i].wide);
    }
    arena_free(&dump->texts);
}

const struct footprint *dmprof_statistic(const struct dump *dump, const char *name)
{
    if (dump->version == OLDEST_VERSION && strcmp(name, "profiled-malloc") == 0)
        name = "tcmalloc";
    else if (dump->version == OLDEST_VERSION && strcmp(name, "profiled-mmap") == 0)
        name = "mmap";
    for (size_t i = 0; i < dump->statistics.count; i++)
        if (slice_is(dump->statistics.items[i].name, name))
            return &dump->statistics.items[i].size;
    return NULL;
}

bool dmprof_is_unhooked_statistic(const struct dump_statistic *statistic, struct slice *kind)
{
    *kind = statistic->name;
    return slice_take(kind, "nonprofiled-") && !slice_is(*kind, "total");
}
