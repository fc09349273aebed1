/* Memcheck's XML. A forked child writes into the same file, so tags are taken as they come, paired or not. */
#include "core/input/xml.h"
#include "core/base/number.h"
#include "core/formats/memcheck/report.h"

enum frame_part { PART_FUNCTION, PART_MODULE, PART_FOLDER, PART_FILE, FRAME_PARTS };

struct memcheck_xml {
    struct xml xml;
    struct memcheck_report *report;
    struct diag *diag;
    uint32_t process;
    struct id_map error_of_unique; /* indexes into the process's errors */
    struct text parts[FRAME_PARTS], scratch;
};

/* The text of the element at hand; empty if it is cut off. */
static struct slice element_text(struct memcheck_xml *document)
{
    struct slice text;
    return xml_element_text(&document->xml, &text) ? slice_trim(text) : SLICE("");
}

/* False for the figures of a check that shows changes, such as "77 (+77)". */
static bool element_figure(struct memcheck_xml *document, uint64_t *value)
{
    struct slice text = element_text(document);
    return memcheck_take_figure(&text, value) && text.length == 0;
}

/* NULL on failure. */
static struct checked_process *current_process(struct memcheck_xml *document)
{
    if (document->process == NO_ID)
        document->process = memcheck_process(document->report, 0);
    return document->process == NO_ID ? NULL : &document->report->processes.items[document->process];
}

/* NO_ID on failure. */
static uint32_t read_frame(struct memcheck_xml *document)
{
    static const char *const tags[FRAME_PARTS] = {"fn", "obj", "dir", "file"};
    struct xml *xml = &document->xml;
    struct text *parts = document->parts;
    struct valgrind_frame frame = {0};
    uint64_t line = 0;
    for (size_t part = 0; part < FRAME_PARTS; part++)
        text_truncate(&parts[part], 0);
    while (xml_next_within(xml, "frame")) {
        if (xml_is_start(xml, "ip"))
            frame.has_address = number_parse_hex(element_text(document), &frame.address);
        else if (xml_is_start(xml, "line") && element_figure(document, &line) && line <= UINT32_MAX)
            frame.line = (uint32_t)line;
        for (size_t part = 0; part < FRAME_PARTS; part++)
            if (xml_is_start(xml, tags[part]))
                text_append(&parts[part], element_text(document));
    }
    frame.file = text_slice(&parts[PART_FILE]);
    if (parts[PART_FOLDER].length && frame.file.length && !slice_starts(frame.file, "/")) {
        text_append_byte(&parts[PART_FOLDER], '/');
        text_append(&parts[PART_FOLDER], frame.file);
        frame.file = text_slice(&parts[PART_FOLDER]);
    }
    frame.name = text_slice(&parts[PART_FUNCTION]);
    frame.module = text_slice(&parts[PART_MODULE]);
    for (size_t part = 0; part < FRAME_PARTS; part++)
        if (!diag_allocated(document->diag, !parts[part].failed))
            return NO_ID;
    return valgrind_frames_add_parts(&document->report->frames, &frame);
}

static struct frame_range read_stack(struct memcheck_xml *document, struct checked_process *process)
{
    const size_t first = process->frames.count;
    while (diag_ok(document->diag) && xml_next_within(&document->xml, "stack")) {
        if (xml_is_start(&document->xml, "frame")) {
            const uint32_t frame = read_frame(document);
            diag_allocated(document->diag, vector_push(&process->frames, frame));
        }
    }
    return (struct frame_range){first, process->frames.count - first};
}

static void read_error(struct memcheck_xml *document, struct checked_process *process)
{
    struct xml *xml = &document->xml;
    struct text *heading = &document->scratch;
    struct frame_range stack = {0};
    uint64_t unique = 0;
    bool is_leak = false, has_stack = false;
    text_truncate(heading, 0);
    while (xml_next_within(xml, "error")) {
        if (xml_is_start(xml, "unique")) {
            number_parse_hex(element_text(document), &unique);
        } else if (xml_is_start(xml, "kind")) {
            is_leak = slice_starts(element_text(document), "Leak_");
        } else if ((xml_is_start(xml, "what") || xml_is_start(xml, "text")) && heading->length == 0) {
            text_append(heading, element_text(document));
        } else if (xml_is_start(xml, "stack") && !has_stack) {
            stack = read_stack(document, process);
            has_stack = true;
        }
    }
    if (!xml_is_end(xml, "error") || !diag_allocated(document->diag, !heading->failed))
        return;

    struct loss_record record;
    if (!is_leak) {
        const struct memory_error error = {builder_string(document->report->frames.builder, text_slice(heading)), 1,
                                           stack};
        diag_allocated(document->diag,
                       id_map_put(&document->error_of_unique, unique, (uint32_t)process->errors.count) &&
                           vector_push(&process->errors, error));
    } else if (memcheck_parse_record(text_slice(heading), &record)) {
        record.stack = stack;
        memcheck_add_record(document->report, process, &record);
    } else if (!memcheck_shows_changes(text_slice(heading))) {
        diag_warn_partial(document->diag, xml_where(xml), "left out a leak whose text is no loss record");
    }
}

static void read_error_counts(struct memcheck_xml *document, struct checked_process *process)
{
    struct xml *xml = &document->xml;
    uint64_t count = 0, unique;
    while (xml_next_within(xml, "errorcounts")) {
        if (xml_is_start(xml, "count") && !element_figure(document, &count))
            count = 0;
        if (!xml_is_start(xml, "unique") || !number_parse_hex(element_text(document), &unique))
            continue;
        const uint32_t error = id_map_get(&document->error_of_unique, unique);
        if (error < process->errors.count && count > process->errors.items[error].count)
            process->errors.items[error].count = count;
    }
}

/* Keeps the figures inside an element as a fact, each before the name of its tag: "12 bytes, 1 blocks". */
static void read_fact(struct memcheck_xml *document, struct checked_process *process, const char *tag,
                      enum process_fact fact)
{
    struct text *value = &document->scratch;
    text_truncate(value, 0);
    while (xml_next_within(&document->xml, tag)) {
        text_append_string(value, value->length ? ", " : "");
        text_append(value, element_text(document));
        text_append_byte(value, ' ');
        text_append(value, document->xml.name);
    }
    if (diag_allocated(document->diag, !value->failed) && xml_is_end(&document->xml, tag))
        process->facts[fact] = builder_string(document->report->frames.builder, text_slice(value));
}

static bool read_leak_size(struct memcheck_xml *document, const char *tag, struct leak_size *size)
{
    struct xml *xml = &document->xml;
    bool has_bytes = false, has_blocks = false;
    while (xml_next_within(xml, tag)) {
        if (xml_is_start(xml, "bytes"))
            has_bytes = element_figure(document, &size->bytes);
        else if (xml_is_start(xml, "blocks"))
            has_blocks = element_figure(document, &size->blocks);
        else
            xml_skip_element(xml);
    }
    return has_bytes && has_blocks;
}

static void read_leak_summary(struct memcheck_xml *document, struct checked_process *process)
{
    static const char *const tags[LEAK_KINDS] = {"definitely_lost", "indirectly_lost", "possibly_lost",
                                                 "still_reachable"};
    struct xml *xml = &document->xml;
    bool has_started = false;
    while (xml_next_within(xml, "leak_summary")) {
        if (xml_is_start(xml, "suppressed") && has_started)
            read_fact(document, process, "suppressed", PROCESS_SUPPRESSED);
        for (size_t kind = 0; kind < LEAK_KINDS; kind++) {
            struct leak_size size;
            if (!xml_is_start(xml, tags[kind]) || !read_leak_size(document, tags[kind], &size))
                continue;
            if (!has_started)
                memcheck_start_summary(process);
            has_started = true;
            process->summary[kind] = size;
        }
    }
}

static void read_command(struct memcheck_xml *document, struct checked_process *process)
{
    struct text *command = &document->scratch;
    text_truncate(command, 0);
    while (xml_next_within(&document->xml, "argv")) {
        text_append_string(command, command->length ? " " : "");
        text_append(command, element_text(document));
    }
    if (diag_allocated(document->diag, !command->failed))
        process->facts[PROCESS_COMMAND] = builder_string(document->report->frames.builder, text_slice(command));
}

static void read_process_element(struct memcheck_xml *document, struct checked_process *process)
{
    struct xml *xml = &document->xml;
    if (xml_is_start(xml, "error"))
        read_error(document, process);
    else if (xml_is_start(xml, "errorcounts"))
        read_error_counts(document, process);
    else if (xml_is_start(xml, "leak_summary"))
        read_leak_summary(document, process);
    else if (xml_is_start(xml, "argv"))
        read_command(document, process);
    else if (xml_is_start(xml, "memory_in_use_at_exit"))
        read_fact(document, process, "memory_in_use_at_exit", PROCESS_IN_USE);
    else if (xml_is_start(xml, "total_heap_usage"))
        read_fact(document, process, "total_heap_usage", PROCESS_HEAP_USAGE);
    else if (xml_is_start(xml, "error_summary"))
        read_fact(document, process, "error_summary", PROCESS_ERRORS);
    else if (xml_is_start(xml, "state") && slice_is(element_text(document), "FINISHED"))
        memcheck_start_check(process);
}

static void read_element(struct memcheck_xml *document)
{
    struct xml *xml = &document->xml;
    uint64_t pid;
    if (xml_is_start(xml, "protocoltool") || xml_is_start(xml, "tool")) {
        const struct slice tool = element_text(document);
        if (!slice_is(tool, "memcheck"))
            text_append(&document->report->other_tool, tool);
    } else if (xml_is_start(xml, "line")) {
        memcheck_note_version(document->report, element_text(document));
    } else if (xml_is_start(xml, "pid")) {
        if (element_figure(document, &pid))
            document->process = memcheck_process(document->report, pid);
        id_map_free(&document->error_of_unique);
    } else if (current_process(document)) {
        read_process_element(document, current_process(document));
    }
}

void memcheck_read_xml(struct memcheck_report *report, struct stream *stream)
{
    struct memcheck_xml document = {.xml.stream = stream, .report = report, .diag = stream->diag, .process = NO_ID};
    struct xml *xml = &document.xml;
    bool is_closed = false;
    while (diag_ok(document.diag) && report->other_tool.length == 0 && xml_next(xml)) {
        if (xml->token == XML_START) {
            is_closed = false;
            read_element(&document);
        } else if (xml_is_end(xml, "valgrindoutput") && current_process(&document)) {
            /* XML always has a leak check, and says nothing of one that found nothing. */
            is_closed = current_process(&document)->has_check = true;
        }
    }
    if (!is_closed && report->other_tool.length == 0)
        diag_warn_partial(document.diag, xml_where(xml),
                          "the XML is cut off before </valgrindoutput>, so leaks and errors may be missing");
    xml_free(xml);
    id_map_free(&document.error_of_unique);
    for (size_t part = 0; part < FRAME_PARTS; part++)
        text_free(&document.parts[part]);
    text_free(&document.scratch);
}
