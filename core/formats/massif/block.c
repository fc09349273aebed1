/* The lines of a massif file. Its trees are upside down: a line's children are its callers. */
#include "core/formats/massif/block.h"

#include "core/base/number.h"
#include "core/formats/shared/valgrind_frames.h"

enum section {
    BETWEEN_SNAPSHOTS,
    IN_COMMAND, /* which runs over several lines if an argument held a newline */
    IN_FIGURES,
    BEFORE_TREE,
    IN_TREE,
};

/* A tree line whose children may still come. */
struct open_line {
    uint64_t bytes;
    uint64_t own_bytes; /* those that no child has taken yet */
    uint64_t missing_children;
    bool has_children;
};

struct block_parser {
    struct stream *stream;
    struct diag *diag;
    struct massif_block *block;
    struct valgrind_frames frames;

    enum section section;
    struct massif_snapshot snapshot;
    bool has_heap_size;
    bool tree_lacks_lines;
    bool ends_in_rule;   /* the latest line is the "#-----------" that stands above a snapshot, or under its number */
    uint64_t stray_line; /* the latest in this tree that is none of its lines, or 0 */
    size_t root_indent;
    VECTOR(struct open_line) open_lines; /* from the root down */
    id_vector path;                      /* their frames; the root's is not used */
};

size_t massif_block_cut(struct slice data)
{
    /* Few tree lines hold a '=', so looking for it passes over the trees at the speed of memrchr(). */
    for (size_t at; (at = slice_find_last_byte(data, '=')) != SLICE_NOT_FOUND;) {
        data.length = at;
        struct slice before = data;
        if (!slice_take_end(&before, "snapshot"))
            continue;
        while (slice_ends(before, " ") || slice_ends(before, "\t"))
            before.length--;
        if (slice_ends(before, "\n"))
            return before.length;
    }
    return 0;
}

static void add_share(struct block_parser *parser, size_t depth, uint64_t bytes)
{
    const node_id stack = valgrind_frames_stack(&parser->frames, parser->path.items + 1, depth);
    diag_allocated(parser->diag, vector_push(&parser->block->shares, (struct massif_share){stack, bytes}));
}

/* Ends the open lines at `depth` and below. What a line's callers do not account for is a stack that starts there. */
static void close_lines(struct block_parser *parser, size_t depth)
{
    while (parser->open_lines.count > depth) {
        const size_t level = --parser->open_lines.count;
        const struct open_line *line = &parser->open_lines.items[level];
        if (line->missing_children && line->bytes)
            parser->tree_lacks_lines = true;
        if (level > 0 && (line->own_bytes || !line->has_children))
            add_share(parser, level, line->own_bytes);
    }
    parser->path.count = parser->open_lines.count;
}

static void finish_snapshot(struct block_parser *parser, bool ends_file)
{
    const struct where start = {parser->stream->name, parser->snapshot.line};
    const enum section section = parser->section;
    parser->section = BETWEEN_SNAPSHOTS;
    if (section == BETWEEN_SNAPSHOTS || section == IN_COMMAND)
        return;
    if (section == IN_FIGURES) {
        diag_warn_partial(parser->diag, start, "a snapshot is unfinished, and is left out");
        return;
    }
    close_lines(parser, 0);
    /* Only the last tree tells: heaptrack announces children that it does not write. */
    if (ends_file && (parser->tree_lacks_lines || section == BEFORE_TREE))
        diag_warn_partial(parser->diag, start,
                          "the last snapshot's tree is cut off, so it lacks functions and callers");
    parser->snapshot.share_count = parser->block->shares.count - parser->snapshot.first_share;
    diag_allocated(parser->diag, vector_push(&parser->block->snapshots, parser->snapshot));
}

static const char *keep(struct block_parser *parser, struct slice text)
{
    const char *copy = arena_copy(&parser->block->arena, text);
    diag_allocated(parser->diag, copy != NULL);
    return copy;
}

/* Massif folds small siblings into "in 3 places, all below massif's threshold (1.00%)". */
static uint32_t frame_of_label(struct block_parser *parser, struct slice label)
{
    const bool is_folded = slice_starts(label, "in ") && slice_has(label, "threshold");
    return valgrind_frames_add_text(&parser->frames, is_folded ? SLICE("[below threshold]") : label);
}

static void warn_of_damage(struct block_parser *parser, struct slice line)
{
    diag_warn_partial(parser->diag, stream_where(parser->stream), "skipped a damaged line: %.*s", SLICE_SHOWN(line));
}

/* "n<children>: <bytes> <label>", after one blank for each level. */
static void read_tree_line(struct block_parser *parser, size_t indent, struct slice line)
{
    struct open_line opened = {0};
    struct slice rest = slice_from(line, 1);
    if (!number_take_u64(&rest, &opened.missing_children) || !slice_take(&rest, ": ") ||
        !number_take_u64(&rest, &opened.bytes) || !slice_take(&rest, " ")) {
        warn_of_damage(parser, line);
        /* Its children must not pass for those of another line. */
        if (parser->section == BEFORE_TREE)
            finish_snapshot(parser, false);
        else
            close_lines(parser, indent > parser->root_indent ? indent - parser->root_indent : 1);
        return;
    }
    opened.own_bytes = opened.bytes;
    if (parser->stray_line && parser->section == IN_TREE)
        diag_warn(parser->diag, (struct where){parser->stream->name, parser->stray_line},
                  "skipped a stray line in a tree; if lines were wrapped, the name above it is cut short");
    parser->stray_line = 0;

    uint32_t frame = NO_ID;
    if (parser->section == BEFORE_TREE) {
        parser->section = IN_TREE;
        parser->root_indent = indent;
        parser->snapshot.root_label = keep(parser, rest);
    } else {
        if (indent <= parser->root_indent || indent - parser->root_indent > parser->open_lines.count) {
            diag_warn_partial(parser->diag, stream_where(parser->stream),
                              "skipped a tree line whose indentation fits under no line above it");
            return;
        }
        close_lines(parser, indent - parser->root_indent);
        struct open_line *parent = &vector_last(&parser->open_lines);
        parent->own_bytes -= opened.bytes < parent->own_bytes ? opened.bytes : parent->own_bytes;
        if (parent->missing_children == 0)
            diag_warn_partial(parser->diag, stream_where(parser->stream),
                              "the tree has lost its indentation, so callers count as the allocating functions");
        parent->missing_children -= parent->missing_children > 0;
        parent->has_children = true;
        frame = frame_of_label(parser, rest);
        if (frame == NO_ID)
            return;
    }
    diag_allocated(parser->diag, vector_push(&parser->path, frame) && vector_push(&parser->open_lines, opened));
}

static void start_snapshot(struct block_parser *parser, struct slice number)
{
    finish_snapshot(parser, false);
    parser->snapshot =
        (struct massif_snapshot){.line = parser->stream->line, .first_share = parser->block->shares.count};
    if (!number_parse_u64(number, &parser->snapshot.number)) {
        diag_warn_partial(parser->diag, stream_where(parser->stream), "left out a snapshot that has no number");
        return;
    }
    parser->section = IN_FIGURES;
    parser->has_heap_size = parser->tree_lacks_lines = false;
}

static void read_figure(struct block_parser *parser, struct slice line)
{
    static const char *const keys[MASSIF_MEMORY_KINDS] = {"mem_heap_B=", "mem_heap_extra_B=", "mem_stacks_B="};
    struct massif_snapshot *snapshot = &parser->snapshot;
    struct slice value = line;
    if (slice_take(&value, "time=")) {
        snapshot->has_time = number_parse_decimal(value, &snapshot->time);
    } else if (slice_take(&value, "heap_tree=") && parser->has_heap_size) {
        snapshot->is_marked = slice_is(value, "peak");
        parser->section = BEFORE_TREE;
        if (slice_is(value, "empty"))
            finish_snapshot(parser, false);
    }
    for (size_t kind = 0; kind < MASSIF_MEMORY_KINDS; kind++) {
        if (!slice_take(&value, keys[kind]))
            continue;
        if (!number_parse_u64(value, &snapshot->bytes[kind]))
            warn_of_damage(parser, line);
        else if (kind == MASSIF_HEAP)
            parser->has_heap_size = true;
    }
}

static void read_other_line(struct block_parser *parser, struct slice line)
{
    struct massif_block *block = parser->block;
    if (slice_take(&line, "snapshot=")) {
        start_snapshot(parser, line);
    } else if (slice_take(&line, "desc:")) {
        diag_allocated(parser->diag, vector_push(&block->descriptions, keep(parser, slice_trim(line))));
    } else if (slice_take(&line, "time_unit:")) {
        block->time_unit = keep(parser, slice_trim(line));
    } else if (slice_take(&line, "cmd:")) {
        text_truncate(&block->command, 0);
        text_append(&block->command, slice_trim(line));
        if (parser->section == BETWEEN_SNAPSHOTS)
            parser->section = IN_COMMAND;
    } else if (parser->section == IN_COMMAND && !block->time_unit) {
        text_append_byte(&block->command, ' ');
        text_append(&block->command, line);
    } else if (parser->section == IN_FIGURES) {
        read_figure(parser, line);
    } else if (parser->section == IN_TREE) {
        parser->stray_line = parser->stream->line;
    }
}

/* Gives its width. Trees are deep, so blanks are a good part of a file; an editor may have made tabs of them. */
static size_t take_indent(struct slice *line)
{
    enum { TAB_WIDTH = 8 };
    size_t width = 0;
    while (slice_take(line, "        "))
        width += TAB_WIDTH;
    for (; line->length && is_blank(*line->data); *line = slice_from(*line, 1))
        width += *line->data == '\t' ? TAB_WIDTH - width % TAB_WIDTH : 1;
    return width;
}

static void read_line(struct block_parser *parser, struct slice line)
{
    const size_t indent = take_indent(&line);
    line = slice_trim_end(line);
    if (line.length == 0)
        return;
    parser->ends_in_rule = slice_starts(line, "#---");
    if (line.data[0] == '#')
        return;
    if (parser->section >= BEFORE_TREE && line.length > 1 && line.data[0] == 'n' && is_digit(line.data[1]))
        read_tree_line(parser, indent, line);
    else
        read_other_line(parser, line);
}

static bool may_be_massifs(struct slice line)
{
    return line.length > 0 && (*line.data == '#' || (*line.data >= 'a' && *line.data <= 'z'));
}

/* A last line without a newline may have lost its end, unless it is one that shows that it has not. */
static bool is_surely_whole(struct slice line)
{
    static const char *const endings[] = {"heap_tree=empty", "time_unit: s", "%)", "--alloc-fns, etc."};
    line = slice_trim(line);
    if (!may_be_massifs(line) || slice_fits_any(line, slice_ends, endings, COUNT_OF(endings)))
        return true;
    const size_t address = slice_find(line, " 0x");
    if (address == SLICE_NOT_FOUND)
        return false;
    const struct valgrind_frame frame = valgrind_frame_parse(slice_from(line, address));
    return frame.module.length || frame.file.length || slice_ends(line, ": ???");
}

void massif_block_read(struct piece *piece)
{
    struct massif_block *block = memory_zeroed(1, sizeof *block);
    if (!diag_allocated(piece->diag, block != NULL))
        return;
    piece->result = block;
    struct block_parser parser = {.stream = piece->stream,
                                  .diag = piece->diag,
                                  .block = block,
                                  .frames = {.builder = piece->builder, .diag = piece->diag}};
    struct slice line;
    while (diag_ok(parser.diag) && stream_line(parser.stream, &line)) {
        if (!parser.stream->line_is_unfinished || is_surely_whole(line))
            read_line(&parser, line);
        else
            diag_warn_partial(parser.diag, stream_where(parser.stream), "the last line is cut off, and is left out");
    }
    if (piece->is_last && parser.ends_in_rule && parser.section != IN_FIGURES)
        diag_warn_partial(parser.diag, stream_where(parser.stream), "the file is cut off where a snapshot starts");
    if (diag_ok(parser.diag))
        finish_snapshot(&parser, piece->is_last);
    diag_allocated(parser.diag, !block->command.failed);
    valgrind_frames_free(&parser.frames);
    vector_free(&parser.open_lines);
    vector_free(&parser.path);
}

void massif_block_free(struct massif_block *block)
{
    if (!block)
        return;
    vector_free(&block->snapshots);
    vector_free(&block->shares);
    vector_free(&block->descriptions);
    text_free(&block->command);
    arena_free(&block->arena);
    memory_free(block);
}
