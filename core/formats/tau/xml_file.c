/* TAU's XML files, tauprofile.xml and snapshot.N.C.T: a row of documents that define ids and give running totals. */
#include "core/formats/tau/part.h"

#include "core/base/find_or_add.h"
#include "core/base/limits.h"
#include "core/base/number.h"
#include "core/input/xml.h"

/* Only a thread's last profile counts, so each waits for a later one. TAU writes a thread's profiles one after
 * another, so once this many figures are waiting, the earlier threads are taken to be complete. */
enum { MOST_WAITING_FIGURES = 1 << 20, LONGEST_PRELUDE = 1024 };

enum definition { DEFINES_METRIC, DEFINES_TIMER, DEFINES_EVENT, DEFINITION_COUNT };

struct xml_thread {
    struct tau_table table; /* its last closed profile */
    pair_vector metadata;
    bool is_done;
};

struct xml_file {
    struct tau_part *part;
    struct xml xml;
    struct strings keys;     /* by which elements refer to a thread; "*" is all threads */
    id_vector thread_of_key; /* NO_ID if it has not been declared */
    struct strings thread_ids;
    VECTOR(struct xml_thread) threads;
    struct id_map definitions[DEFINITION_COUNT]; /* from a key and an id in the file to an id of the part */
    id_vector waiting;
    size_t waiting_figures;
    struct tau_table summary;
    bool has_profile;
    struct text name, groups;
};

enum { KEY_OF_ALL = 0 };

bool tau_is_xml(struct slice head)
{
    for (struct slice line, start = slice_head(head, LONGEST_PRELUDE); slice_take_line(&start, &line);) {
        line = slice_trim_start(line);
        if (slice_starts(line, "<profile_xml") || (slice_starts(line, "<?xml") && slice_has(line, "<profile_xml")))
            return true;
    }
    return false;
}

static bool allocated(const struct xml_file *file, bool succeeded)
{
    return diag_allocated(file->part->diag, succeeded);
}

static uint32_t intern_key(struct xml_file *file, struct slice text)
{
    const uint32_t key = find_or_add_by_text(&file->thread_of_key, &file->keys, text, 0xff);
    allocated(file, key != NO_ID);
    return key;
}

static uint32_t key_in(struct xml_file *file, const char *attribute)
{
    struct slice text = {0};
    xml_attribute(&file->xml, attribute, &text);
    return intern_key(file, text);
}

/* Threads */

static uint32_t intern_thread(struct xml_file *file, struct slice id)
{
    const uint32_t thread = find_or_add_by_text(&file->threads, &file->thread_ids, id, 0);
    allocated(file, thread != NO_ID);
    return thread;
}

static void read_thread(struct xml_file *file)
{
    static const char *const attributes[] = {"node", "context", "thread"};
    int64_t numbers[COUNT_OF(attributes)] = {0};
    struct slice text;
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        if (xml_attribute(&file->xml, attributes[i], &text))
            number_parse_i64(slice_trim(text), &numbers[i]);
    char storage[TAU_THREAD_ID_SIZE];
    const uint32_t key = key_in(file, "id");
    const uint32_t thread = intern_thread(file, tau_thread_id(numbers, storage));
    if (key == NO_ID || thread == NO_ID)
        return;
    file->thread_of_key.items[key] = thread;

    pair_vector *metadata = &file->threads.items[thread].metadata;
    while (xml_next_within(&file->xml, "thread")) {
        if (xml_is_start(&file->xml, "metadata") && xml_take_raw(&file->xml, "</metadata>", &text) &&
            metadata->count == 0)
            tau_read_metadata(&file->part->metadata, text, metadata);
    }
}

static void add_table(struct xml_file *file, struct slice id, const struct tau_table *table)
{
    const struct where where = {file->xml.stream->name, 0};
    tau_add_counts(file->part, tau_add_costs(file->part, id, table, where), table);
}

static void add_waiting_threads(struct xml_file *file)
{
    for (size_t i = 0; i < file->waiting.count; i++) {
        struct xml_thread *thread = &file->threads.items[file->waiting.items[i]];
        vector_free(&thread->table.metadata);
        thread->table.metadata = thread->metadata;
        add_table(file, strings_get(&file->thread_ids, file->waiting.items[i]), &thread->table);
        tau_table_free(&thread->table);
        *thread = (struct xml_thread){.is_done = true};
    }
    file->waiting.count = file->waiting_figures = 0;
}

/* Definitions */

static void read_definition(struct xml_file *file, uint32_t key, enum definition kind, const char *element)
{
    struct xml *xml = &file->xml;
    struct tau_part *part = file->part;
    struct slice text;
    uint64_t number = 0;
    const bool has_id = xml_attribute(xml, "id", &text) && number_parse_u64(text, &number) && number < NO_ID;
    text_truncate(&file->name, 0);
    text_truncate(&file->groups, 0);
    while (xml_next_within(xml, element)) {
        struct text *field = xml_is_start(xml, "name") ? &file->name : NULL;
        if (xml_is_start(xml, "group"))
            field = &file->groups;
        if (xml_element_text(xml, &text) && field)
            text_append(field, text);
    }
    if (!has_id || xml->token != XML_END || !allocated(file, !file->name.failed && !file->groups.failed))
        return;

    const struct slice name = text_slice(&file->name);
    uint32_t id;
    if (kind == DEFINES_METRIC)
        id = tau_metric(&part->findings.metrics, name, xml_where(xml), part->diag);
    else if (kind == DEFINES_TIMER)
        id = tau_row(&part->dictionary, name, text_slice(&file->groups));
    else
        id = tau_event_name(&part->dictionary, name);
    if (id != NO_ID)
        allocated(file, id_map_put(&file->definitions[kind], id_pair(key, (uint32_t)number), id));
}

static void read_definitions(struct xml_file *file)
{
    static const char *const elements[DEFINITION_COUNT] = {"metric", "event", "userevent"};
    const uint32_t key = key_in(file, "thread");
    while (xml_next_within(&file->xml, "definitions"))
        for (enum definition kind = 0; kind < DEFINITION_COUNT; kind++)
            if (xml_is_start(&file->xml, elements[kind]))
                read_definition(file, key, kind, elements[kind]);
}

/* Takes an id of the file, and gives what it stands for in the thread, or NO_ID. */
static uint32_t take_defined(const struct xml_file *file, uint32_t key, enum definition kind, struct slice *text)
{
    uint64_t number;
    if (!number_parse_u64(slice_take_word(text), &number) || number >= NO_ID)
        return NO_ID;
    const uint32_t id = id_map_get(&file->definitions[kind], id_pair(key, (uint32_t)number));
    return id != NO_ID ? id : id_map_get(&file->definitions[kind], id_pair(KEY_OF_ALL, (uint32_t)number));
}

/* Profiles */

static bool read_timer_line(struct xml_file *file, uint32_t key, struct slice line)
{
    struct tau_table *table = &file->part->table;
    double *figures = tau_table_next_figures(table, file->part->diag);
    const uint32_t row = take_defined(file, key, DEFINES_TIMER, &line);
    const size_t width = tau_table_width(table);
    if (!figures || row == NO_ID || tau_take_numbers(&line, figures, width) < width) {
        table->is_cut = true;
        return false;
    }
    tau_table_keep_row(table, row);
    return true;
}

static bool read_event_line(struct xml_file *file, uint32_t key, struct slice line)
{
    const uint32_t name = take_defined(file, key, DEFINES_EVENT, &line);
    struct tau_event event;
    if (name == NO_ID || !tau_parse_event(line, &event))
        return false;
    event.name = name;
    return allocated(file, vector_push(&file->part->table.events, event));
}

static void read_lines(struct xml_file *file, uint32_t key, bool (*read)(struct xml_file *, uint32_t, struct slice))
{
    struct where where = xml_where(&file->xml);
    struct slice lines;
    if (!xml_element_text(&file->xml, &lines))
        return;
    for (struct slice line; slice_take_line(&lines, &line); where.line++)
        if (slice_trim(line).length && !read(file, key, line))
            diag_warn_partial(file->part->diag, where, "a row has too few numbers or an undefined id, and is left out");
}

static bool read_metric_list(struct xml_file *file, uint32_t key)
{
    id_vector *metrics = &file->part->table.metrics;
    struct slice list = SLICE("0");
    xml_attribute(&file->xml, "metrics", &list);
    while (slice_trim(list).length) {
        const uint32_t metric = take_defined(file, key, DEFINES_METRIC, &list);
        if (metric == NO_ID || metrics->count == LIMIT_METRICS) {
            diag_warn_partial(file->part->diag, xml_where(&file->xml),
                              "a profile uses a metric that is not defined, and is left out");
            return false;
        }
        if (!allocated(file, vector_push(metrics, metric)))
            return false;
    }
    return true;
}

/* Into the part's table. True if the element was closed and had rows. */
static bool read_table(struct xml_file *file, uint32_t key, const char *element)
{
    struct xml *xml = &file->xml;
    struct tau_table *table = &file->part->table;
    tau_table_clear(table);
    while (xml_next_within(xml, element)) {
        if (xml_is_start(xml, "interval_data") || xml_is_start(xml, "derivedinterval_data")) {
            if (table->metrics.count == 0 && table->rows.count == 0 && read_metric_list(file, key))
                read_lines(file, key, read_timer_line);
        } else if (xml_is_start(xml, "atomic_data")) {
            read_lines(file, key, read_event_line);
        }
    }
    return xml->token == XML_END && table->rows.count;
}

static void read_profile(struct xml_file *file)
{
    const struct where where = xml_where(&file->xml);
    const uint32_t key = key_in(file, "thread");
    file->has_profile = true;
    if (key == NO_ID || !read_table(file, key, "profile"))
        return;
    uint32_t id = file->thread_of_key.items[key];
    if (id == NO_ID && (id = intern_thread(file, strings_get(&file->keys, key))) == NO_ID)
        return;
    struct xml_thread *thread = &file->threads.items[id];
    if (thread->is_done) {
        diag_warn_partial(file->part->diag, where,
                          "a thread's later profile comes long after its others and is left out, so its figures "
                          "are too low");
        return;
    }
    if (thread->table.rows.count == 0) {
        if (file->waiting_figures > MOST_WAITING_FIGURES)
            add_waiting_threads(file);
        if (!allocated(file, vector_push(&file->waiting, id)))
            return;
    }
    file->waiting_figures += file->part->table.figures.count - thread->table.figures.count;
    tau_table_swap(&thread->table, &file->part->table);
}

/* Under TAU_SUMMARY=1 the sum over all threads is all there is. */
static void read_derived_profile(struct xml_file *file)
{
    struct slice entity;
    if (file->has_profile || !xml_attribute(&file->xml, "derivedentity", &entity) || !slice_is(entity, "total"))
        xml_skip_element(&file->xml);
    else if (read_table(file, KEY_OF_ALL, "derivedprofile"))
        tau_table_swap(&file->summary, &file->part->table);
}

/* Files */

/* True if the last document was closed. */
static bool read_documents(struct xml_file *file)
{
    static const struct {
        const char *element;
        void (*read)(struct xml_file *file);
    } elements[] = {{"thread", read_thread},
                    {"definitions", read_definitions},
                    {"profile", read_profile},
                    {"derivedprofile", read_derived_profile}};
    bool is_closed = false;
    while (xml_next(&file->xml)) {
        if (file->xml.token != XML_TEXT)
            is_closed = xml_is_end(&file->xml, "profile_xml");
        for (size_t i = 0; i < COUNT_OF(elements); i++)
            if (xml_is_start(&file->xml, elements[i].element))
                elements[i].read(file);
    }
    return is_closed && !file->xml.is_cut;
}

static void free_file(struct xml_file *file)
{
    for (size_t i = 0; i < file->threads.count; i++) {
        tau_table_free(&file->threads.items[i].table);
        vector_free(&file->threads.items[i].metadata);
    }
    for (enum definition kind = 0; kind < DEFINITION_COUNT; kind++)
        id_map_free(&file->definitions[kind]);
    xml_free(&file->xml);
    strings_free(&file->keys);
    vector_free(&file->thread_of_key);
    strings_free(&file->thread_ids);
    vector_free(&file->threads);
    vector_free(&file->waiting);
    tau_table_free(&file->summary);
    text_free(&file->name);
    text_free(&file->groups);
}

static void add_summary(struct xml_file *file)
{
    if (file->threads.count)
        tau_describe_run(file->part->builder, &file->threads.items[0].metadata);
    builder_advise(file->part->builder, ADVICE_THREADS,
                   "This file holds only the sum over all threads. To keep each of them, run with\nTAU_SUMMARY=0");
    add_table(file, SLICE("total"), &file->summary);
}

void tau_read_xml(struct tau_part *part, struct stream *stream)
{
    struct xml_file file = {.part = part, .xml = {.stream = stream}};
    const bool is_whole = intern_key(&file, SLICE("*")) == KEY_OF_ALL && read_documents(&file);
    const bool has_threads = file.waiting.count > 0;
    if (has_threads)
        add_waiting_threads(&file);
    else if (file.summary.rows.count && diag_ok(part->diag))
        add_summary(&file);

    if (!has_threads && file.summary.rows.count == 0)
        tau_skip_file(part, xml_where(&file.xml),
                      is_whole ? "this TAU profile has no timer that ran"
                               : "this TAU profile is cut off before the end of its first thread");
    else if (!is_whole)
        diag_warn_partial(part->diag, xml_where(&file.xml),
                          "the file is cut off; threads may be missing, or be shown as of an earlier snapshot");
    free_file(&file);
}
