/* The lines above and below the body: title, tabs, lenses and hints. */
#include "tui/commands/commands.h"
#include "tui/draw/frame.h"
#include "tui/draw/parts.h"

static void draw_warning_count(struct session *session, struct pen *pen, int title_cells)
{
    const size_t count = table_warning_count(session->table);
    if (count == 0)
        return;
    enum { WORD_FROM_COLUMNS = 80 };
    const char *word = count == 1 ? " warning" : " warnings";
    struct text label = {0};
    text_format(&label, " ! %zu", count);
    if (pen->canvas->columns >= WORD_FROM_COLUMNS || title_cells + (int)(label.length + strlen(word)) <= pen_room(pen))
        text_append_string(&label, word);
    struct pen end = pen_take_end(pen, (int)label.length);
    pen_text(&end, STYLE_WARNING, text_slice(&label));
    canvas_release(pen->canvas, &label);
}

void draw_title(struct session *session, struct pen pen)
{
    enum { LEAST_NAME_CELLS = 10 };
    struct canvas *canvas = pen.canvas;
    struct text title = {0}, name = {0};
    table_describe_title(session->table, &title);
    pen_skip(&pen, 1);
    draw_warning_count(session, &pen, canvas_cells(canvas, text_slice(&title)));
    if (!fit_is_whole(text_slice(&title), canvas->display, (size_t)pen_room(&pen))) {
        text_truncate(&title, 0);
        table_describe_short_title(session->table, &title);
    }
    const struct slice rest = draw_fit_first_part(canvas, text_slice(&title), pen_room(&pen), LEAST_NAME_CELLS, &name);
    pen_fitted(&pen, STYLE_STRONG, text_slice(&name));
    pen_text(&pen, STYLE_PLAIN, rest);
    canvas_release(canvas, &title);
    canvas_release(canvas, &name);
}

struct tab {
    const struct view *view;
    bool is_open, has_name;
};

/* With the bracket or blank on each side. */
static int tab_cells(const struct tab *tab)
{
    return 3 + (tab->has_name ? 1 + (int)strlen(tab->view->name) : 0);
}

static void draw_tab(struct pen *pen, const struct tab *tab)
{
    if (tab->is_open) {
        pen_format(pen, STYLE_TAB, "[%c %s]", tab->view->key, tab->view->name);
        return;
    }
    pen_format(pen, STYLE_PLAIN, " %c%s%s", tab->view->key, tab->has_name ? " " : "",
               tab->has_name ? tab->view->name : "");
    pen_skip(pen, 1);
}

void draw_tabs(struct session *session, struct pen pen)
{
    struct tab tabs[VIEW_LIMIT];
    size_t count = 0;
    int cells = 0;
    for (size_t order = 0; order < view_count(); order++) {
        const struct tab tab = {view_at(order), view_at(order) == session->state.view, true};
        if (tab.is_open || table_offers_view(session->table, tab.view)) {
            tabs[count++] = tab;
            cells += tab_cells(&tab);
        }
    }
    if (count == 0)
        return;
    /* The last tab stands at the right edge, where it needs no blank after it. */
    const int spare = tabs[count - 1].is_open ? 0 : 1;
    for (size_t i = count; i-- > 0 && cells - spare > pen_room(&pen);) {
        cells -= tab_cells(&tabs[i]);
        tabs[i].has_name = tabs[i].is_open;
        cells += tab_cells(&tabs[i]);
    }
    struct pen end = pen_take_end(&pen, tab_cells(&tabs[count - 1]) - spare);
    draw_tab(&end, &tabs[count - 1]);
    for (size_t i = 0; i + 1 < count; i++)
        draw_tab(&pen, &tabs[i]);
}

void draw_lens_line(struct session *session, struct pen pen)
{
    struct text lenses = {0}, kept = {0};
    table_describe_lenses(session->table, &lenses, &kept);
    text_append_string(&kept, kept.length ? " · c clear" : "c clear");
    struct pen end = pen_take_end(&pen, canvas_cells(pen.canvas, text_slice(&kept)) + 1);
    pen_skip(&end, 1);
    pen_text(&end, STYLE_PLAIN, text_slice(&kept));
    pen_skip(&pen, 1);
    pen_text(&pen, STYLE_LENS, text_slice(&lenses));
    canvas_release(pen.canvas, &lenses);
    canvas_release(pen.canvas, &kept);
}

/* False once a hint does not fit. */
static bool draw_hint_for_key(struct session *session, struct pen *pen, char key)
{
    const struct view *view = session->state.view, *target = command_view_for_key((key_code)key);
    if (key == PRESS_ENTER)
        return !view->enter || draw_hint(pen, "Enter", view->enter);
    if (target) {
        /* Beside the callers that a butterfly shows, "callers" alone would puzzle. */
        const char *meaning = target == view_named("callers") ? "all callers" : target->name;
        return !table_offers_view(session->table, target) || draw_hint(pen, (const char[]){key, '\0'}, meaning);
    }
    const struct key_command *command = command_for_key((key_code)key);
    return !command || !command->hint.keys || draw_hint(pen, command->hint.keys, command->hint.meaning);
}

void draw_key_hints(struct session *session, struct pen pen)
{
    pen_skip(&pen, 1);
    draw_hints_at_end(&pen, "? help", 0);
    const char *hints = session->state.view->hints ? session->state.view->hints : "";
    if (session_row_count(session) == 0)
        hints = "[";
    else if (!strchr(hints, PRESS_ENTER))
        draw_hint_for_key(session, &pen, PRESS_ENTER);
    if (state_compares(&session->state))
        draw_hint_for_key(session, &pen, 'B');
    while (*hints && draw_hint_for_key(session, &pen, *hints))
        hints++;
}
