/* A list to choose from, above the key line. It moves and searches with the keys of a table. */
#include "core/base/compare.h"
#include "tui/commands/commands.h"
#include "tui/draw/frame.h"
#include "tui/draw/parts.h"

static int visible_items(const struct session *session)
{
    const int rows = session->canvas.rows;
    if (session->list.is_whole_screen)
        return clamp(rows - 2, 1, rows);
    return clamp((int)session->list.items.count, 1, rows * 2 / 3 - 2);
}

/* Goes to the first match from `start` on, in a direction. */
static void search_from(struct session *session, size_t start, bool backwards)
{
    struct list *list = &session->list;
    const size_t count = list->items.count;
    if (list->search.text.length == 0) {
        session_say(session, list->is_typing ? "" : "No search yet: / starts one");
        return;
    }
    struct pattern *pattern = pattern_new(list->search.text.data, NULL, &session->diag);
    size_t tried = 0;
    for (; pattern && tried < count; tried++) {
        const size_t index = (backwards ? start + count - tried : start + tried) % count;
        if (pattern_matches(pattern, slice_of(list->items.items[index].label), &session->diag)) {
            list->cursor = index;
            break;
        }
    }
    if (tried == count)
        session_say(session, "No match");
    pattern_free(pattern);
}

static void type_search(struct session *session, key_code key)
{
    struct list *list = &session->list;
    if (key == PRESS_ENTER) {
        list->is_typing = false;
    } else if (key == PRESS_ESCAPE || key == CONTROL('C')) {
        list->is_typing = false;
        list->cursor = list->search_origin;
    } else if (line_edit(&list->search, key)) {
        list->cursor = list->search_origin;
        search_from(session, list->cursor, false);
    }
    list->is_typing &= diag_allocated(&session->diag, !list->search.text.failed);
}

static void leave(struct session *session, key_code key)
{
    if (!session->list.is_whole_screen)
        session->overlay = NULL;
    else if (key == 'q' || key == CONTROL('C'))
        session->is_over = true;
    else
        session_say(session, "Enter opens a profile, and q quits");
}

static void handle_key(struct session *session, key_code key)
{
    struct list *list = &session->list;
    const enum motion motion = motion_of_key(key);
    if (list->is_typing) {
        type_search(session, key);
    } else if (motion != MOTION_NONE) {
        list->cursor = motion_apply(motion, list->cursor, list->items.count, (size_t)visible_items(session));
    } else if (key == PRESS_ENTER) {
        if (list->choose(session, list->cursor))
            session->overlay = NULL;
    } else if (key == '/') {
        line_set(&list->search, SLICE(""));
        list->is_typing = true;
        list->search_origin = list->cursor;
    } else if (key == 'n' || key == 'N') {
        search_from(session, list->cursor + (key == 'n' ? 1 : list->items.count - 1), key == 'N');
    } else if (command_key_leaves(key)) {
        leave(session, key);
    }
}

static int label_width(const struct session *session)
{
    int widest = 0;
    for (size_t i = 0; i < session->list.items.count; i++) {
        const int cells = canvas_cells(&session->canvas, slice_of(session->list.items.items[i].label));
        widest = MAX(cells, widest);
    }
    return clamp(widest, 0, session->canvas.columns / 2);
}

static void draw_item(struct pen pen, const struct list_item *item, int width)
{
    pen_glyph(&pen, STYLE_BAR, item->is_current ? GLYPH_CENTRE : GLYPH_BLANK);
    pen_skip(&pen, 1);
    struct pen label = pen_within(pen, pen.column, width);
    struct text fitted = {0};
    fit_path(slice_of(item->label), pen.canvas->display, (size_t)width, &fitted);
    pen_fitted(&label, item->is_current ? STYLE_STRONG : STYLE_PLAIN, text_slice(&fitted));
    canvas_release(pen.canvas, &fitted);
    pen_skip(&pen, width + 2);
    pen_string(&pen, STYLE_PLAIN, item->note);
}

static void draw_key_line(struct session *session, struct pen pen)
{
    const struct list *list = &session->list;
    if (list->is_typing) {
        struct pen end = pen_take_end(&pen, session->message.length ? pen_room(&pen) * 2 / 3 : 0);
        pen_text(&end, STYLE_WARNING, text_slice(&session->message));
        pen_string(&pen, STYLE_STRONG, " Search: ");
        line_draw(&list->search, &pen, 0);
    } else if (!frame_draw_message(session, pen)) {
        pen_skip(&pen, 1);
        draw_hint(&pen, "Enter", list->is_whole_screen ? "open" : "choose");
        draw_hint(&pen, list->is_whole_screen ? "q" : "Esc", list->is_whole_screen ? "quit" : "close");
        draw_hint(&pen, "j k", "move");
        draw_hint(&pen, "/", "search");
    }
}

static void draw(struct session *session)
{
    struct canvas *canvas = &session->canvas;
    struct list *list = &session->list;
    const int height = visible_items(session), first_row = canvas->rows - 1 - height, width = label_width(session);
    list->top = draw_scroll(list->top, list->cursor, list->items.count, (size_t)height, 0);

    struct text position = {0};
    text_format(&position, "%zu/%zu", list->cursor + 1, list->items.count);
    draw_rule(pen_on_cleared_row(canvas, first_row - 1), slice_of(list->title), text_slice(&position));
    canvas_release(canvas, &position);
    for (int line = 0; line < height; line++) {
        const struct pen pen = pen_on_cleared_row(canvas, first_row + line);
        const size_t index = list->top + (size_t)line;
        if (index < list->items.count)
            draw_item(draw_row_start(pen, index == list->cursor), &list->items.items[index], width);
    }
    draw_key_line(session, pen_on_cleared_row(canvas, canvas->rows - 1));
}

void list_begin(struct session *session, const char *title, bool (*choose)(struct session *, size_t))
{
    list_free(&session->list);
    session->list = (struct list){.title = title, .choose = choose};
}

bool list_add(struct session *session, struct list_item item)
{
    if (item.is_current)
        session->list.cursor = session->list.items.count;
    return diag_allocated(&session->diag, vector_push(&session->list.items, item));
}

void list_show(struct session *session)
{
    static const struct overlay overlay = {.handle_key = handle_key, .draw = draw};
    if (diag_ok(&session->diag) && session->list.items.count)
        session->overlay = &overlay;
}

void list_free(struct list *list)
{
    vector_free(&list->items);
    text_free(&list->search.text);
}
