/* A flame graph in one SVG file, with no script and no link, so that a bug tracker shows it. The root is on top, as
 * on the screen, and pointing at a frame shows its whole name and figures. */
#include "core/base/utf8.h"
#include "core/export/converters.h"
#include "core/query/tree.h"

enum { WIDTH = 1200, MARGIN = 10, HEADING_HEIGHT = 48, ROW_HEIGHT = 17, DEEPEST = 400 };
static const double narrowest = 0.25, character_width = 7.3;

struct box {
    branch_id branch;
    double left, width;
};

struct drawing {
    struct conversion *conversion;
    struct tree *tree;
    VECTOR(struct box) boxes; /* row by row */
    struct text printable;
    bool is_too_deep;
};

static struct figure size_of(const struct drawing *self, branch_id branch)
{
    const struct costs *costs = &tree_branch(self->tree, branch)->now;
    return self->conversion->is_inverted || isnan(costs->total) ? costs_self(costs) : costs_total(costs);
}

/* Children that together pass their parent, as stated figures can, are squeezed into it. */
static bool lay_out_children(struct drawing *self, struct box parent, double scale)
{
    if (!tree_open(self->tree, parent.branch, self->conversion->diag))
        return false;
    const struct branch branch = *tree_branch(self->tree, parent.branch);
    double sum = 0, left = parent.left;
    for (branch_id child = branch.first_child; child < branch.first_child + branch.child_count; child++)
        sum += fmax(size_of(self, child).value, 0);
    if (sum > 0 && (sum * scale > parent.width || scale == 0))
        scale = parent.width / sum;
    for (branch_id child = branch.first_child; child < branch.first_child + branch.child_count; child++) {
        const double width = fmax(size_of(self, child).value, 0) * scale;
        if (width >= narrowest &&
            !diag_allocated(self->conversion->diag, vector_push(&self->boxes, (struct box){child, left, width})))
            return false;
        left += width;
    }
    return true;
}

static bool lay_out(struct drawing *self)
{
    if (!lay_out_children(self, (struct box){TREE_TOP, MARGIN, WIDTH - 2 * MARGIN}, 0))
        return false;
    for (size_t i = 0; i < self->boxes.count; i++) {
        const struct box box = self->boxes.items[i];
        const struct branch *branch = tree_branch(self->tree, box.branch);
        self->is_too_deep |= branch->has_children && branch->depth >= DEEPEST;
        if (branch->has_children && branch->depth < DEEPEST &&
            !lay_out_children(self, box, box.width / size_of(self, box.branch).value))
            return false;
    }
    return true;
}

/* At most `room` characters, as XML text. */
static void append_text(struct drawing *self, struct slice text, size_t room)
{
    struct text *out = &self->conversion->pending;
    text_truncate(&self->printable, 0);
    utf8_append_printable(&self->printable, text);
    out->failed |= self->printable.failed;
    for (struct slice rest = text_slice(&self->printable); rest.length; room--) {
        uint32_t code_point = 0;
        const size_t length = utf8_decode(rest, &code_point);
        if (length == 0 || (room == 1 && rest.length > length)) {
            text_append_string(out, "\u2026");
            break;
        }
        if (code_point < 0x80 && strchr("<>&\"'", (int)code_point))
            text_format(out, "&#%u;", (unsigned)code_point);
        else
            utf8_append(out,
                        code_point == 0xfffe || code_point == 0xffff ? 0xfffd : code_point); /* not XML characters */
        rest = slice_from(rest, length);
    }
}

static void append_figure(struct drawing *self, struct figure figure)
{
    static const char *const units[] = {[UNIT_COUNT] = "", [UNIT_SECONDS] = " s", [UNIT_BYTES] = " bytes"};
    const struct part *part = conversion_part(self->conversion);
    const char *mark = figure.estimate == EXACT ? "" : "~";
    const struct figure share = figure_share(figure, part->whole);
    text_format(&self->conversion->pending, fabs(figure.value) < 1e5 ? "%s%.6g%s" : "%s%.0f%s", mark, figure.value,
                units[part->metric->unit]);
    if (figure_is_known(share))
        text_format(&self->conversion->pending, ", %s%.2f%%", mark, share.value);
}

static uint32_t stable_hash(struct slice text)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < text.length; i++)
        hash = hash * 31 + (uint8_t)text.data[i];
    return hash;
}

static void draw_box(struct drawing *self, struct box box)
{
    struct text *out = &self->conversion->pending;
    const struct branch *branch = tree_branch(self->tree, box.branch);
    const struct item item = items_get(sums_items(self->conversion->sums), branch->item);
    const unsigned top = HEADING_HEIGHT + (branch->depth - 1) * ROW_HEIGHT, shade = stable_hash(item.name);
    text_append_string(out, "<g><title>");
    append_text(self, item.name, SIZE_MAX);
    text_append_string(out, " (");
    append_figure(self, size_of(self, box.branch));
    text_format(out,
                ")</title><rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%d\" rx=\"2\" fill=\"rgb(%u,%u,%u)\"/>",
                box.left, top, box.width, ROW_HEIGHT - 1, 235 + shade % 20, 130 + shade / 20 % 90,
                60 + stable_hash(item.module) % 80);
    const size_t room = (size_t)(fmax(box.width - 6, 0) / character_width);
    if (room >= 3) {
        text_format(out, "<text x=\"%.2f\" y=\"%u\">", box.left + 3, top + 12);
        append_text(self, item.name, room);
        text_append_string(out, "</text>");
    }
    text_append_string(out, "</g>\n");
}

static void draw_heading(struct drawing *self)
{
    struct conversion *conversion = self->conversion;
    struct text *out = &conversion->pending;
    const struct part *part = conversion_part(conversion);
    const unsigned rows = self->boxes.count ? tree_branch(self->tree, vector_last(&self->boxes).branch)->depth : 0;
    const unsigned height = HEADING_HEIGHT + rows * ROW_HEIGHT + MARGIN;
    text_format(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" "
                "height=\"%u\" "
                "viewBox=\"0 0 %d %u\" font-family=\"monospace\" font-size=\"12\">\n<rect width=\"100%%\" "
                "height=\"100%%\" fill=\"white\"/>\n"
                "<text x=\"%d\" y=\"20\" font-size=\"15\" font-weight=\"bold\">",
                WIDTH, height, WIDTH, height, MARGIN);
    append_text(self, conversion_title(conversion), 120);
    text_format(out, "</text>\n<text x=\"%d\" y=\"38\">", MARGIN);
    append_text(self, conversion_metric_name(conversion), 40);
    text_append_byte(out, ' ');
    append_figure(self, part->kept);
    text_format(out, "%s%s%s</text>\n", conversion->is_inverted ? "; leaves on top" : "",
                part->profile->diag.partial ? "; the profile is partial" : "",
                part->metric->detail == DETAIL_ARCS ? "; deep paths are estimated from callers and callees" : "");
}

static void write_svg(struct conversion *conversion)
{
    struct drawing self = {.conversion = conversion};
    self.tree = sums_tree(conversion->sums, conversion->is_inverted ? TREE_CALLERS : TREE_CALLEES, conversion->diag);
    if (self.tree && lay_out(&self)) {
        draw_heading(&self);
        for (size_t i = 0; i < self.boxes.count && conversion_drain(conversion); i++)
            draw_box(&self, self.boxes.items[i]);
        text_append_string(&conversion->pending, "</svg>\n");
    }
    if (self.is_too_deep)
        diag_warn(conversion->diag, NOWHERE,
                  "the picture stops at %d frames; --fold-recursion or --zoom shows what lies below", DEEPEST);
    vector_free(&self.boxes);
    text_free(&self.printable);
}

const struct converter converter_svg = {.name = "svg", .writes_stacks = true, .write = write_svg};
