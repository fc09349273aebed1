/* Reading the title and the rows of one table of `perf report --stdio`. */
#include "core/formats/perf_report/section.h"

#include <math.h>

#include "core/base/number.h"
#include "core/formats/shared/perf_words.h"

bool perf_report_name_events(struct report_section *section, struct builder *builder, struct slice title)
{
    const bool may_be_several = slice_has(title, " of events ");
    slice_take_field(&title, '\'');
    struct slice names = slice_head(title, slice_find_last_byte(title, '\'')), group, name;
    if (may_be_several && slice_split(names, " { ", &group, &names))
        slice_take_end(&names, " }");
    while (may_be_several && slice_split(names, ", ", &name, &names))
        if (!vector_push(&section->events, builder_string(builder, name)))
            return false;
    return vector_push(&section->events, builder_string(builder, names));
}

/* In hundredths of a percent, which are whole. */
static bool take_share(struct slice *cell, double *share)
{
    struct slice word = slice_take_word(cell);
    double percent;
    if (!slice_take_end(&word, "%") || !number_parse_decimal(word, &percent) || percent < 0 || percent > 1e6)
        return false;
    *share = round(percent * 1e6) / 1e4;
    return true;
}

static bool take_count(struct slice *cell, double *count)
{
    uint64_t whole;
    if (!number_parse_u64(slice_take_word(cell), &whole))
        return false;
    *count = (double)whole;
    return true;
}

bool perf_report_is_row(const struct report_layout *layout, const struct report_cells *cells)
{
    struct slice self = cells->of[REPORT_SELF];
    double share;
    do {
        if (!take_share(&self, &share))
            return false;
    } while (slice_trim(self).length);
    return cells->of[layout->has[REPORT_SYMBOL] ? REPORT_SYMBOL : REPORT_MODULE].length > 0;
}

static bool take_figures(const struct report_layout *layout, struct report_cells *cells, struct report_figures *figures)
{
    return take_share(&cells->of[REPORT_SELF], &figures->self_share) &&
           (!layout->has[REPORT_CHILDREN] || take_share(&cells->of[REPORT_CHILDREN], &figures->children_share)) &&
           (!layout->has[REPORT_PERIOD] || take_count(&cells->of[REPORT_PERIOD], &figures->period)) &&
           (!layout->has[REPORT_SAMPLES] || take_count(&cells->of[REPORT_SAMPLES], &figures->samples));
}

/* What follows "[.] " or the like, which with -v comes after an address and a letter. Empty without that mark. */
static struct slice symbol_of(struct slice cell)
{
    struct slice symbol = slice_from(slice_from(cell, slice_find_byte(cell, '[')), strlen("[."));
    if (!slice_take(&symbol, "] "))
        return SLICE("");
    slice_take_end(&symbol, " (inlined)");
    return slice_trim(symbol);
}

static function_id function_of(struct builder *builder, const struct report_cells *cells, struct slice file,
                               struct diag *diag)
{
    const struct slice shown_module = cells->of[REPORT_MODULE];
    struct function_spec function = {
        .name = symbol_of(cells->of[REPORT_SYMBOL]),
        .module = slice_is(shown_module, "[unknown]") ? SLICE("") : shown_module,
        .file = file,
        .identity = SAME_MODULE,
    };
    uint64_t address;
    if (slice_starts(function.name, "0") && number_parse_hex(function.name, &address))
        return builder_address_function(builder, address, function.module);
    if (function.name.length)
        return builder_function(builder, &function);

    struct text name = {0};
    const bool has_brackets = slice_starts(shown_module, "[") && slice_ends(shown_module, "]");
    text_append_string(&name, has_brackets ? "" : "[");
    text_append(&name, shown_module);
    text_append_string(&name, has_brackets ? "" : "]");
    function.name = text_slice(&name);
    const function_id id = diag_allocated(diag, !name.failed) ? builder_function(builder, &function) : NO_ID;
    text_free(&name);
    return id;
}

static struct report_row row_of(struct builder *builder, const struct report_cells *cells, struct diag *diag)
{
    struct report_row row = {.thread = NO_ID, .command = builder_string(builder, cells->of[REPORT_COMMAND])};
    struct site_spec site = {0};
    perf_parse_source_line(cells->of[REPORT_SOURCE], &site.file, &site.line);
    row.function = site.function = function_of(builder, cells, site.file, diag);
    row.site = builder_site(builder, &site);
    struct slice tid, command;
    if (slice_split(cells->of[REPORT_THREAD], ":", &tid, &command))
        row.thread = builder_thread(builder, tid, command);
    return row;
}

bool perf_report_add_row(struct report_section *section, struct builder *builder, const struct report_cells *cells,
                         struct diag *diag, struct where where)
{
    if (section->events.count == 0 && !diag_allocated(diag, vector_push(&section->events, EMPTY_STRING)))
        return false;

    const size_t first = section->figures.count;
    const bool has_name = !section->layout.has[REPORT_SYMBOL] || symbol_of(cells->of[REPORT_SYMBOL]).length;
    struct report_cells rest = *cells;
    for (size_t event = 0; event < section->events.count; event++) {
        struct report_figures figures = {0};
        if (!has_name || !take_figures(&section->layout, &rest, &figures)) {
            section->figures.count = first;
            diag_warn_partial(diag, where, "skipped a row that does not fit the columns of its heading");
            return true;
        }
        if (!diag_allocated(diag, vector_push(&section->figures, figures)))
            return false;
    }
    return diag_allocated(diag, vector_push(&section->rows, row_of(builder, cells, diag))) && diag_ok(diag);
}

void perf_report_section_free(struct report_section *section)
{
    vector_free(&section->events);
    vector_free(&section->rows);
    vector_free(&section->figures);
}
