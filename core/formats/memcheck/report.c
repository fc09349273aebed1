/* Loss records, and telling one leak check from the next. */
#include "core/formats/memcheck/report.h"

#include "core/base/find_or_add.h"
#include "core/base/number.h"

const char *const memcheck_leak_kind_names[LEAK_KINDS] = {
    [LEAK_DEFINITE] = "definitely lost",
    [LEAK_INDIRECT] = "indirectly lost",
    [LEAK_POSSIBLE] = "possibly lost",
    [LEAK_REACHABLE] = "still reachable",
};

bool memcheck_take_figure(struct slice *text, uint64_t *value)
{
    if (!number_take_u64(text, value))
        return false;
    while (text->length > 1 && text->data[0] == ',' && is_digit(text->data[1])) {
        struct slice digits = slice_head(slice_from(*text, 1), 3);
        uint64_t group;
        if (digits.length < 3 || !number_parse_u64(digits, &group) || *value > (UINT64_MAX - group) / 1000)
            return false;
        *value = *value * 1000 + group;
        *text = slice_from(*text, 4);
    }
    return true;
}

/* Removes a figure and the words after it. */
static bool take_figure_before(struct slice *text, const char *words, uint64_t *value)
{
    return memcheck_take_figure(text, value) && slice_take(text, words);
}

bool memcheck_parse_record(struct slice text, struct loss_record *record)
{
    *record = (struct loss_record){0};
    if (!take_figure_before(&text, " ", &record->size.bytes))
        return false;
    record->direct_bytes = record->size.bytes;
    uint64_t indirect_bytes;
    if (slice_take(&text, "(") && !(take_figure_before(&text, " direct, ", &record->direct_bytes) &&
                                    take_figure_before(&text, " indirect) ", &indirect_bytes)))
        return false;
    if (!slice_take(&text, "bytes in ") || !take_figure_before(&text, " blocks are ", &record->size.blocks))
        return false;
    for (record->kind = 0; record->kind < LEAK_KINDS; record->kind++)
        if (slice_take(&text, memcheck_leak_kind_names[record->kind]))
            return slice_take(&text, " in loss record ") && take_figure_before(&text, " of ", &record->number) &&
                   memcheck_take_figure(&text, &record->last_number);
    return false;
}

bool memcheck_shows_changes(struct slice text)
{
    return slice_has(text, "(+") || slice_has(text, "(-");
}

uint32_t memcheck_process(struct memcheck_report *report, uint64_t pid)
{
    const uint32_t index = find_or_add_by_number(&report->processes, &report->process_of_pid, pid, 0);
    if (!diag_allocated(report->frames.diag, index != NO_ID))
        return NO_ID;
    string_id *id = &report->processes.items[index].facts[PROCESS_PID];
    char digits[NUMBER_TEXT_SIZE];
    if (*id == EMPTY_STRING)
        *id = builder_string(report->frames.builder, (struct slice){digits, number_format((double)pid, digits)});
    return index;
}

void memcheck_start_check(struct checked_process *process)
{
    process->records.count = 0;
    memset(process->summary, 0, sizeof process->summary);
    process->facts[PROCESS_SUPPRESSED] = EMPTY_STRING;
    process->has_check = process->has_summary = process->check_is_over = false;
}

/* Whether two records can be of one check. */
static bool follows(const struct loss_record *record, const struct loss_record *previous)
{
    return record->number > previous->number && record->last_number == previous->last_number;
}

void memcheck_add_record(struct memcheck_report *report, struct checked_process *process,
                         const struct loss_record *record)
{
    if (process->check_is_over || (process->records.count && !follows(record, &vector_last(&process->records))))
        memcheck_start_check(process);
    process->has_check = true;
    diag_allocated(report->frames.diag, vector_push(&process->records, *record));
}

void memcheck_start_summary(struct checked_process *process)
{
    if (process->check_is_over)
        memcheck_start_check(process);
    process->has_check = process->has_summary = process->check_is_over = true;
}

void memcheck_note_version(struct memcheck_report *report, struct slice line)
{
    if (slice_take(&line, "Using Valgrind-") || slice_take(&line, "Using valgrind-")) {
        struct slice version = slice_take_word(&line);
        slice_take_end(&version, ",");
        builder_metadata(report->frames.builder, SLICE("valgrind"), version);
    }
}

void memcheck_report_free(struct memcheck_report *report)
{
    for (size_t i = 0; i < report->processes.count; i++) {
        vector_free(&report->processes.items[i].frames);
        vector_free(&report->processes.items[i].records);
        vector_free(&report->processes.items[i].errors);
    }
    vector_free(&report->processes);
    id_map_free(&report->process_of_pid);
    valgrind_frames_free(&report->frames);
    text_free(&report->other_tool);
}
