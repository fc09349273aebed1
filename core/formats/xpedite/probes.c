/* Reading appinfo.txt and .benchmark. */
#include "core/formats/xpedite/probes.h"

#include "core/base/number.h"

static struct slice keep(struct xpedite_probes *probes, struct slice text, struct diag *diag)
{
    const char *copy = arena_copy(&probes->texts, text);
    return (struct slice){copy, diag_allocated(diag, copy != NULL) ? text.length : 0};
}

uint32_t xpedite_add_probe(struct xpedite_probes *probes, struct xpedite_probe probe, struct diag *diag)
{
    probe.name = keep(probes, probe.name, diag);
    probe.file = keep(probes, probe.file, diag);
    return diag_allocated(diag, vector_push(&probes->list, probe)) ? (uint32_t)probes->list.count - 1 : NO_ID;
}

void xpedite_probes_free(struct xpedite_probes *probes)
{
    vector_free(&probes->list);
    id_map_free(&probes->by_return_site);
    id_map_free(&probes->by_id);
    arena_free(&probes->texts);
}

/* appinfo.txt */

/* Of "Key=value | Key=value". Empty if there is no such key. */
static struct slice field_of(struct slice line, const char *key)
{
    while (line.length) {
        struct slice field = line;
        if (!slice_split(line, " | ", &field, &line))
            line.length = 0;
        if (slice_is(slice_trim(slice_take_field(&field, '=')), key))
            return slice_trim(field);
    }
    return (struct slice){0};
}

static uint32_t parse_flags(struct slice attributes)
{
    static const struct {
        const char *name;
        enum xpedite_flag flag;
    } known[] = {{"canBeginTxn", XPEDITE_BEGINS},
                 {"canSuspendTxn", XPEDITE_SUSPENDS},
                 {"canResumeTxn", XPEDITE_RESUMES},
                 {"canEndTxn", XPEDITE_ENDS}};
    uint32_t flags = 0;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (slice_has(attributes, known[i].name))
            flags |= known[i].flag;
    return flags;
}

static void read_probe(struct stream *stream, struct slice line, struct xpedite_probes *probes)
{
    const struct slice attributes = field_of(line, "Attributes");
    struct xpedite_probe probe = {
        .name = field_of(line, "Name"), .file = field_of(line, "File"), .flags = parse_flags(attributes)};
    probe.may_resume = stream->line_is_unfinished && slice_is(attributes, "canStoreData");
    const bool is_cut = stream->line_is_unfinished && !slice_ends(attributes, "Txn") && !slice_is(attributes, "None") &&
                        !probe.may_resume;
    uint64_t id;
    uint64_t return_site;
    if (!number_parse_u64(field_of(line, "Id"), &id) ||
        !number_parse_hex(field_of(line, "RecorderReturnSite"), &return_site) || attributes.length == 0 || is_cut) {
        diag_warn_partial(stream->diag, stream_where(stream), "a probe's line is cut off or damaged, and is left out");
        return;
    }
    if (probe.may_resume)
        diag_warn(stream->diag, stream_where(stream), "the last line has no line end, so it may lack an attribute");
    uint64_t number;
    if (number_parse_u64(field_of(line, "Line"), &number) && number <= UINT32_MAX)
        probe.line = (uint32_t)number;
    const uint32_t index = xpedite_add_probe(probes, probe, stream->diag);
    if (index != NO_ID)
        diag_allocated(stream->diag, id_map_put(&probes->by_id, id, index) &&
                                         id_map_put(&probes->by_return_site, return_site, index));
}

bool xpedite_read_appinfo(struct source *file, struct xpedite_info *info, struct diag *diag)
{
    struct stream *stream = source_open(file, STREAM_TEXT, diag);
    for (struct slice line; stream && stream_line(stream, &line);) {
        line = slice_trim(line);
        if (slice_starts(line, "Id="))
            read_probe(stream, line, &info->probes);
        else if (slice_take(&line, "pid:"))
            info->pid = keep(&info->probes, slice_trim(line), diag);
        else if (slice_take(&line, "binary:"))
            info->binary = keep(&info->probes, slice_trim(line), diag);
        else if (slice_take(&line, "tscHz:") && !stream->line_is_unfinished)
            info->measured_frequency = keep(&info->probes, slice_trim(line), diag);
    }
    stream_close(stream);
    return diag_ok(diag);
}

/* .benchmark */

/* Where a setting goes, or NULL. No two sections share a key. */
static struct slice *setting_of(struct xpedite_info *info, struct slice key)
{
    uint64_t counter;
    if (slice_take(&key, "counter#"))
        return number_parse_u64(key, &counter) && counter < XPEDITE_MOST_COUNTERS ? &info->counter_names[counter]
                                                                                  : NULL;
    if (slice_is(key, "name"))
        return &info->name;
    if (slice_is(key, "legend"))
        return &info->legend;
    if (slice_is(key, "id"))
        return &info->cpu;
    return slice_is(key, "frequency") ? &info->nominal_frequency : NULL;
}

bool xpedite_read_benchmark(struct source *file, struct xpedite_info *info, struct diag *diag)
{
    struct stream *stream = source_open(file, STREAM_TEXT, diag);
    for (struct slice value; stream && stream_line(stream, &value);) {
        const struct slice key = slice_trim(slice_take_field(&value, '='));
        struct slice *setting = setting_of(info, key);
        const bool is_checked_later = setting == &info->nominal_frequency && info->measured_frequency.length > 0;
        if (stream->line_is_unfinished && !is_checked_later)
            diag_warn(diag, stream_where(stream), "the last line has no line end, so it may be cut short");
        if (slice_starts(key, "counter#")) /* name,event,user,kernel */
            value = slice_take_field(&value, ',');
        if (setting)
            *setting = keep(&info->probes, slice_trim(value), diag);
    }
    stream_close(stream);
    return diag_ok(diag);
}
