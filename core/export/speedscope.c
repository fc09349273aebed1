/* speedscope's JSON: one sampled profile, with a sample for each stack. */
#include "core/base/number.h"
#include "core/base/utf8.h"
#include "core/export/converters.h"
#include "core/query/walk.h"

struct sampling {
    struct conversion *conversion;
    struct used_items frames;
    double_vector weights;
};

static void append_number(struct text *out, const char *before, double value)
{
    char digits[NUMBER_TEXT_SIZE];
    text_append_string(out, before);
    text_append(out, (struct slice){digits, number_format(value, digits)});
}

static void append_string(struct text *out, const char *before, struct slice value)
{
    text_append_string(out, before);
    utf8_append_json_string(out, value);
}

static bool write_sample(void *context, const struct walked_stack *stack)
{
    struct sampling *self = context;
    struct conversion *conversion = self->conversion;
    text_append_string(&conversion->pending, self->weights.count ? ",\n[" : "\n[");
    for (size_t i = 0; i < stack->depth; i++)
        append_number(&conversion->pending, i ? "," : "",
                      used_items_number(&self->frames, stack->items[i], conversion->diag));
    text_append_byte(&conversion->pending, ']');
    return diag_allocated(conversion->diag, vector_push(&self->weights, stack->self.value)) &&
           conversion_drain(conversion);
}

static void write_weights(const struct sampling *self)
{
    struct text *out = &self->conversion->pending;
    double sum = 0;
    text_append_string(out, "],\n\"weights\":[");
    for (size_t i = 0; i < self->weights.count && conversion_drain(self->conversion); i++) {
        append_number(out, i ? "," : "", self->weights.items[i]);
        sum += self->weights.items[i];
    }
    append_number(out, "],\n\"startValue\":0,\"endValue\":", sum);
}

static void write_frames(const struct sampling *self)
{
    struct text *out = &self->conversion->pending;
    for (size_t i = 0; i < self->frames.items.count && conversion_drain(self->conversion); i++) {
        const struct item item = items_get(sums_items(self->conversion->sums), self->frames.items.items[i]);
        append_string(out, i ? ",\n{\"name\":" : "\n{\"name\":", item.name);
        if (item.file.length)
            append_string(out, ",\"file\":", item.file);
        if (item.line)
            append_number(out, ",\"line\":", item.line);
        text_append_byte(out, '}');
    }
}

static void write_speedscope(struct conversion *conversion)
{
    static const char *const units[] = {[UNIT_COUNT] = "none", [UNIT_SECONDS] = "seconds", [UNIT_BYTES] = "bytes"};
    struct sampling self = {.conversion = conversion};
    struct text *out = &conversion->pending;
    append_string(
        out,
        "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",\"exporter\":\"ncprof@" PACKAGE_VERSION
        "\",\"name\":",
        conversion_title(conversion));
    append_string(out, ",\n\"profiles\":[{\"type\":\"sampled\",\"name\":", conversion_metric_name(conversion));
    text_format(out, ",\"unit\":\"%s\",\"samples\":[", units[conversion_part(conversion)->metric->unit]);
    sums_walk_stacks(conversion->sums, STACKS_OF_ITEMS, write_sample, &self, conversion->diag);
    write_weights(&self);
    text_append_string(out, "}],\n\"shared\":{\"frames\":[");
    write_frames(&self);
    text_append_string(out, "]}}\n");
    used_items_free(&self.frames);
    vector_free(&self.weights);
}

const struct converter converter_speedscope = {.name = "speedscope", .writes_stacks = true, .write = write_speedscope};
