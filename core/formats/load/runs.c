/* Sorting the named inputs into runs. */
#include "core/formats/load/runs.h"

#include "core/formats/load/detect.h"
#include "core/formats/load/envelope.h"
#include "core/formats/load/excerpt.h"
#include "core/formats/load/mistakes.h"

bool runs_add(struct runs *runs, struct run *run, struct diag *diag)
{
    if (!diag_allocated(diag, vector_push(&runs->list, *run)))
        vector_free(&run->files);
    run->files = (source_list){0};
    return diag_ok(diag);
}

/* The number of the run that a file belongs to, which may be the next new one. NO_ID on failure. */
static uint32_t run_for_file(struct runs *runs, const struct source_head *head, struct run *fresh)
{
    const uint32_t next = (uint32_t)runs->list.count;
    struct text key = {0};
    fresh->membership = fresh->reader->membership ? fresh->reader->membership(head, &key) : RUN_OF_ITS_OWN;
    text_format(&key, "\n%s", fresh->reader->name);
    uint32_t run = next;
    if (fresh->membership != RUN_OF_ITS_OWN) {
        const uint32_t id = key.failed ? NO_ID : strings_intern(&runs->keys, text_slice(&key));
        const bool is_known = id != NO_ID && (id < runs->run_of_key.count || vector_push(&runs->run_of_key, next));
        if (is_known && fresh->membership == FIRST_OF_RUN)
            runs->run_of_key.items[id] = next;
        run = is_known ? runs->run_of_key.items[id] : NO_ID;
    }
    text_free(&key);
    return run;
}

bool runs_add_file(struct runs *runs, const struct source_head *head, const struct reader *reader,
                   enum certainty certainty, struct diag *diag)
{
    struct source *file = (struct source *)head->source;
    struct run fresh = {.reader = reader, .named_after = file, .certainty = certainty};
    const uint32_t run = run_for_file(runs, head, &fresh);
    return diag_allocated(diag, run != NO_ID) && (run < runs->list.count || runs_add(runs, &fresh, diag)) &&
           diag_allocated(diag, vector_push(&runs->list.items[run].files, file));
}

bool runs_join(struct runs *runs, struct run *run, struct diag *diag)
{
    struct source_head head;
    struct run keyed = {.reader = run->reader};
    const uint32_t joined =
        source_read_head(run->files.items[0], &head, diag) ? run_for_file(runs, &head, &keyed) : NO_ID;
    source_head_free(&head);
    if (!diag_allocated(diag, joined != NO_ID))
        return false;
    if (keyed.membership == PART_OF_SERIES)
        run->membership = PART_OF_SERIES;
    if (joined == runs->list.count)
        return runs_add(runs, run, diag);
    for (size_t i = 0; i < run->files.count; i++)
        diag_allocated(diag, vector_push(&runs->list.items[joined].files, run->files.items[i]));
    vector_free(&run->files);
    return diag_ok(diag);
}

/* Its indented rows would pass for a profile that is quoted in a message. */
static bool is_other_tools_report(const struct source_head *head)
{
    return mistake_by_words(head) && !slice_has(head->text, "```") && !slice_has(head->text, "<pre");
}

static void add_detected_file(const struct source_head *head, struct runs *runs, struct diag *diag)
{
    enum certainty certainty;
    const struct reader *reader = detect_reader(head, &certainty);
    struct source *excerpt = certainty <= LAST_RESORT && !is_other_tools_report(head) ? excerpt_find(head, diag) : NULL;
    struct source_head of_excerpt = {0};
    if (excerpt && source_read_head(excerpt, &of_excerpt, diag)) {
        head = &of_excerpt;
        reader = detect_reader(head, &certainty);
    }
    if (reader)
        runs_add_file(runs, head, reader, certainty, diag);
    else
        detect_refuse_unknown(head, diag);
    source_head_free(&of_excerpt);
}

/* A reader that knows a file by its name alone also knows whether it may be empty. */
static void skip_empty_file(const struct source_head *head, struct diag *diag)
{
    for (const struct reader *const *reader = readers; *reader; reader++)
        if ((*reader)->probe(head) != NOT_MINE)
            return;
    diag_warn(diag, (struct where){head->source->name, 0}, "is empty, and was skipped");
}

/* Gives the file, or what it has inside if it is a mail or a web page. An archive is left for the caller, as a folder.
 */
static struct source *add_named_file(struct source *file, const struct reader *forced, bool is_alone, struct runs *runs,
                                     struct diag *diag)
{
    struct source_head head;
    struct source *inside =
        source_read_head(file, &head, diag) && envelope_fits(&head) ? envelope_open(&head, diag) : NULL;
    if (inside) {
        source_head_free(&head);
        source_read_head(file = inside, &head, diag);
    }
    if (diag_ok(diag)) {
        if (source_head_is_archive(&head))
            source_unpack_archive(file, diag);
        else if (mistake_is_program(&head) && !is_alone && runs->takes_program && !runs->program &&
                 source_disk_path(file))
            runs->program = file;
        else if (detect_is_empty(&head) && is_alone)
            diag_fail(diag, (struct where){file->name, 0}, "is empty");
        else if (detect_is_empty(&head))
            skip_empty_file(&head, diag);
        else if (forced)
            runs_add_file(runs, &head, forced, SIGNATURE, diag);
        else
            add_detected_file(&head, runs, diag);
    }
    source_head_free(&head);
    return file;
}

/* "./run//a" is "run/a". Links stay apart: the ranks of a run may be links to one file. */
static uint32_t intern_path(struct strings *paths, struct slice path)
{
    struct text plain = {0};
    text_append_string(&plain, slice_starts(path, "/") ? "/" : "./");
    while (path.length) {
        const struct slice part = slice_take_field(&path, '/');
        if (part.length && !slice_is(part, ".")) {
            text_append(&plain, part);
            text_append_byte(&plain, '/');
        }
    }
    const uint32_t id = plain.failed ? NO_ID : strings_intern(paths, text_slice(&plain));
    text_free(&plain);
    return id;
}

static bool is_new(const struct source *source, struct strings *seen, struct diag *diag)
{
    const uint32_t earlier_count = strings_count(seen), id = intern_path(seen, slice_of(source->name));
    if (id < earlier_count)
        diag_warn(diag, (struct where){source->name, 0}, "is named more than once, and counts once");
    return diag_allocated(diag, id != NO_ID) && id >= earlier_count;
}

/* A file may be named both by itself and through its folder. */
static void drop_repeated_files(struct runs *runs, struct diag *diag)
{
    struct strings seen = {0};
    size_t runs_kept = 0;
    for (size_t i = 0; i < runs->list.count; i++) {
        source_list *files = &runs->list.items[i].files;
        size_t kept = 0;
        for (size_t file = 0; file < files->count; file++) {
            if (is_new(files->items[file], &seen, diag))
                files->items[kept++] = files->items[file];
        }
        files->count = kept;
        if (kept)
            runs->list.items[runs_kept++] = runs->list.items[i];
        else
            vector_free(files);
    }
    runs->list.count = runs_kept;
    strings_free(&seen);
}

bool runs_find(const source_list *inputs, const struct reader *forced, struct runs *runs, struct choices *choices,
               struct diag *diag)
{
    struct strings seen = {0};
    for (size_t i = 0; i < inputs->count && diag_ok(diag); i++) {
        struct source *input = inputs->items[i];
        if (!is_new(input, &seen, diag))
            continue;
        if (!input->is_folder)
            input = add_named_file(input, forced, inputs->count == 1, runs, diag);
        if (input->is_folder && diag_ok(diag))
            runs_find_in_folder(input, forced, runs, inputs->count == 1 ? choices : NULL, diag);
    }
    strings_free(&seen);
    if (diag_ok(diag) && inputs->count > 1)
        drop_repeated_files(runs, diag);
    if (diag_ok(diag) && runs->list.count == 0)
        diag_fail(diag, (struct where){inputs->items[0]->name, 0}, "holds no profile, and nor do the other inputs");
    return diag_ok(diag);
}

void runs_free(struct runs *runs)
{
    for (size_t i = 0; i < runs->list.count; i++)
        vector_free(&runs->list.items[i].files);
    vector_free(&runs->list);
    vector_free(&runs->run_of_key);
    strings_free(&runs->keys);
}
