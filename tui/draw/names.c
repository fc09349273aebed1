/* Names, guides and wings. */
#include "tui/draw/names.h"

void draw_searched_name(struct session *session, struct pen *pen, size_t row, enum style style, struct slice shown)
{
    if (!session->search_pattern || !table_row_matches(session->table, row)) {
        pen_fitted(pen, style, shown);
        return;
    }
    /* What matched may be a part that shortening has dropped. Then all of the name is underlined. */
    struct diag ignored = {0};
    struct slice match;
    if (!pattern_find(session->search_pattern, shown, &match, &ignored) || match.length == 0)
        match = shown;
    pen->canvas->has_failed |= ignored.failure == FAILURE_MEMORY;
    diag_free(&ignored);
    pen_fitted(pen, style, slice_between(shown.data, match.data));
    pen_fitted(pen, STYLE_MATCH, match);
    pen_fitted(pen, style, slice_between(match.data + match.length, shown.data + shown.length));
}

void draw_wing(struct pen *pen, struct row_look look)
{
    enum { CALLEE_INDENT = 3 };
    switch (look.wing) {
    case WING_NONE:
        return;
    case WING_CALLER:
        pen_glyph(pen, STYLE_DIM, look.is_first ? GLYPH_TOP_LEFT : GLYPH_BRANCH);
        break;
    case WING_CENTRE:
        pen_glyph(pen, STYLE_DIM, GLYPH_BOTTOM_LEFT);
        pen_glyph(pen, STYLE_BAR, GLYPH_CENTRE);
        break;
    case WING_CALLEE:
        pen_skip(pen, CALLEE_INDENT);
        pen_glyph(pen, STYLE_DIM, look.is_last ? GLYPH_BOTTOM_LEFT : GLYPH_BRANCH);
        break;
    }
    pen_skip(pen, 1);
}

void draw_guides(struct pen *pen, const struct table *table, struct row_look look, uint32_t levels_off)
{
    static const enum glyph marks[] = {
        [BRANCH_LEAF] = GLYPH_RULE, [BRANCH_CLOSED] = GLYPH_CLOSED, [BRANCH_OPEN] = GLYPH_DOWN};
    if (look.branch == BRANCH_NONE)
        return;
    const int levels = look.depth > levels_off ? clamp((int)(look.depth - levels_off), 0, pen_room(pen) * 2 / 3) : 0;
    struct row_look level = look;
    for (int column = levels - 1; column >= 0; column--) {
        struct pen cell = pen_within(*pen, pen->column + column, 1);
        if (column == levels - 1)
            pen_glyph(&cell, STYLE_DIM, level.is_last ? GLYPH_BOTTOM_LEFT : GLYPH_BRANCH);
        else if (!level.is_last)
            pen_glyph(&cell, STYLE_DIM, GLYPH_UPRIGHT);
        if (level.parent == NO_ROW)
            break;
        level = table_row_look(table, level.parent);
    }
    pen_skip(pen, levels);
    if (look.depth < levels_off)
        pen_string(pen, STYLE_DIM, "<"); /* it belongs further left */
    pen_glyph(pen, look.branch == BRANCH_LEAF ? STYLE_DIM : STYLE_PLAIN, marks[look.branch]);
    pen_skip(pen, 1);
}
