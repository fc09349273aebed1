/* The help, made from the key table and from what the view says of itself and its columns. */
#include "core/base/compare.h"
#include "tui/commands/commands.h"
#include "tui/draw/parts.h"
#include "views/table/layout.h"

enum { LEAST_BOX_LINES = 15, GROUP_WIDTH = 25, TERM_WIDTH = 14 };

static const struct {
    const char *mark, *meaning;
} marks[] = {
    {"~", "The figure is an estimate; the rule under the rows says why."},
    {"(blank)", "The file does not tell. Unknown is never shown as 0."},
    {"<0.1 +0.0", "A share, or a change, too small for one decimal."},
    {"…", "Something is left out of a name; w shows all of it."},
    {"<", "Before a row of a deep tree: its level lies off screen, to the left."},
    {"#1 #2", "Different functions whose short names look alike."},
    {"[name]", "A frame that ncprof made up, such as [unknown], and not a function."},
    {"partial", "Some of the input was cut off or unreadable, so figures may be too low."},
    {"new, gone", "The row is on one side of the comparison only."},
};

static const struct {
    enum glyph glyph;
    const char *meaning;
} glyph_marks[] = {
    {GLYPH_DOWN, "After a title: sorted by this column, largest first. In a tree: an open branch."},
    {GLYPH_CLOSED, "A closed branch."},
    {GLYPH_CENTRE, "The centre of a butterfly, or the present choice in a list."},
    {GLYPH_SHADE, "Frames narrower than one cell. Zoom in on their parent to part them."},
    {GLYPH_POINTER, "The cursor's place on a chart."},
    {GLYPH_TICK, "A snapshot that has stacks."},
};

/* The help is written whole each time; lines outside the box's window get pens with no room. */
struct page {
    struct session *session;
    struct area window; /* inside the frame */
    int line;           /* of the next to be written, from the window's top */
};

static struct pen next_line(struct page *page)
{
    return pen_in(&page->session->canvas, page->window, page->line++);
}

static void draw_edge(struct pen pen, enum glyph left, enum glyph right, struct slice title, struct slice remark)
{
    pen_glyph(&pen, STYLE_DIM, left);
    struct pen corner = pen_take_end(&pen, 1);
    pen_glyph(&corner, STYLE_DIM, right);
    draw_rule(pen, title, remark);
}

static void write_heading(struct page *page, const char *title, const char *name)
{
    struct canvas *canvas = &page->session->canvas;
    const struct area across = {page->window.top, 0, page->window.height, canvas->columns};
    struct text heading = {0};
    text_format(&heading, "%s%s", title, name);
    draw_edge(pen_in(canvas, across, page->line++), GLYPH_BRANCH, GLYPH_BRANCH_LEFT, text_slice(&heading), SLICE(""));
    canvas_release(canvas, &heading);
}

/* The pen is for the term, which the meaning stands beside. */
static struct pen write_meaning(struct page *page, const char *meaning)
{
    struct canvas *canvas = &page->session->canvas;
    const struct pen term = pen_within(pen_in(canvas, page->window, page->line), page->window.left, TERM_WIDTH - 1);
    struct area beside = page->window;
    beside.left += TERM_WIDTH;
    beside.width -= TERM_WIDTH;
    page->line = draw_paragraph(canvas, beside, page->line, STYLE_PLAIN, slice_of(meaning && *meaning ? meaning : " "));
    return term;
}

static void write_entry(struct page *page, const char *term, const char *meaning)
{
    struct pen pen = write_meaning(page, meaning);
    pen_string(&pen, STYLE_KEY, term);
}

/* Returns the line after its last. */
static int write_group(const struct page *page, enum summary_group group, int left)
{
    static const struct {
        const char *title;
        int keys_width;
    } groups[] = {[SUMMARY_MOVE] = {"Move", 9}, [SUMMARY_NARROW] = {"Narrow", 7}, [SUMMARY_CHOOSE] = {"Choose", 7}};
    struct page column = *page;
    column.window.left += left;
    column.window.width -= left;
    struct pen title = next_line(&column);
    pen_string(&title, STYLE_STRONG, groups[group].title);
    for (size_t i = 0; i < command_count; i++) {
        if (commands[i].summary.group != group)
            continue;
        struct pen pen = next_line(&column), keys = pen;
        pen_string(&keys, STYLE_KEY, commands[i].summary.keys);
        pen_skip(&pen, groups[group].keys_width);
        pen_string(&pen, STYLE_PLAIN, commands[i].summary.meaning);
    }
    return column.line;
}

static void write_summary(struct page *page)
{
    const int across = clamp(page->window.width / GROUP_WIDTH, 1, SUMMARY_CHOOSE - SUMMARY_MOVE + 1);
    int end = page->line;
    for (int group = SUMMARY_MOVE; group <= SUMMARY_CHOOSE; group++) {
        const int position = (group - SUMMARY_MOVE) % across;
        if (position == 0)
            page->line = end;
        /* The first group has the longest lines. */
        const int last = write_group(page, (enum summary_group)group, position ? 3 + position * GROUP_WIDTH : 0);
        end = MAX(last, end);
    }
    page->line = end;

    struct pen pen = next_line(page);
    int room = page->window.width;
    for (size_t i = 0; i < command_count; i++) {
        if (commands[i].summary.group != SUMMARY_OTHER)
            continue;
        const int cells = (int)(strlen(commands[i].summary.keys) + 1 + strlen(commands[i].summary.meaning));
        if (cells > room) {
            pen = next_line(page);
            room = page->window.width;
        }
        draw_hint(&pen, commands[i].summary.keys, commands[i].summary.meaning);
        pen_skip(&pen, 2);
        room -= cells + 4;
    }
}

static void write_view(struct page *page)
{
    struct session *session = page->session;
    const struct view *view = session->state.view;
    write_heading(page, "This view: ", view->name);
    page->line = draw_paragraph(&session->canvas, page->window, page->line, STYLE_PLAIN, slice_of(view->help));
    if (view->shape == SHAPE_FLAME)
        return;
    for (size_t i = 0; i < table_sortable_count(session->table); i++) {
        const struct table_column *column = table_column(session->table, table_sortable_column(session->table, i));
        write_entry(page, column->title, column->help);
    }
}

static void write_all(struct page *page)
{
    write_summary(page);
    write_view(page);
    write_heading(page, "Marks", "");
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        write_entry(page, marks[i].mark, marks[i].meaning);
    for (size_t i = 0; i < COUNT_OF(glyph_marks); i++) {
        struct pen pen = write_meaning(page, glyph_marks[i].meaning);
        pen_glyph(&pen, STYLE_KEY, glyph_marks[i].glyph);
    }
    write_heading(page, "Views", "");
    for (size_t order = 0; order < view_count(); order++) {
        struct pen pen = write_meaning(page, view_at(order)->summary);
        pen_format(&pen, STYLE_KEY, "%c %s", view_at(order)->key, view_at(order)->name);
    }
    write_heading(page, "Every key", "");
    for (size_t i = 0; i < command_count; i++)
        write_entry(page, commands[i].label, commands[i].help);
    write_heading(page, "Prompts", "");
    page->line = draw_paragraph(
        &page->session->canvas, page->window, page->line, STYLE_PLAIN,
        SLICE("Enter accepts, Esc restores, Up and Down recall, Tab completes, and Backspace ^A ^E ^W ^U edit as in a "
              "shell. Patterns are PCRE2, match anywhere in the whole name, and ignore case unless they hold a "
              "capital."));
}

static struct area window_of(const struct canvas *canvas)
{
    const int box =
        clamp(canvas->rows * 2 / 3 > LEAST_BOX_LINES ? canvas->rows * 2 / 3 : LEAST_BOX_LINES, 0, canvas->rows - 1);
    return (struct area){canvas->rows - box + 1, 2, box - 2, canvas->columns - 4};
}

static int last_top(struct session *session)
{
    struct page page = {.session = session, .window = window_of(&session->canvas)};
    const int height = page.window.height;
    page.window.height = 0;
    write_all(&page);
    return page.line > height ? page.line - height : 0;
}

static void draw(struct session *session)
{
    struct canvas *canvas = &session->canvas;
    session->help.top = clamp(session->help.top, 0, last_top(session));
    struct page page = {session, window_of(canvas), -session->help.top};
    draw_edge(pen_on_cleared_row(canvas, page.window.top - 1), GLYPH_TOP_LEFT, GLYPH_TOP_RIGHT, SLICE("Keys"),
              SLICE(""));
    for (int line = 0; line < page.window.height; line++) {
        struct pen pen = pen_on_cleared_row(canvas, page.window.top + line), end = pen_take_end(&pen, 1);
        pen_glyph(&pen, STYLE_DIM, GLYPH_UPRIGHT);
        pen_glyph(&end, STYLE_DIM, GLYPH_UPRIGHT);
    }
    write_all(&page);
    draw_edge(pen_on_cleared_row(canvas, canvas->rows - 1), GLYPH_BOTTOM_LEFT, GLYPH_BOTTOM_RIGHT, SLICE(""),
              SLICE("j k scroll · Esc close"));
}

static void handle_key(struct session *session, key_code key)
{
    const enum motion motion = motion_of_key(key);
    if (motion != MOTION_NONE) {
        session->help.top =
            (int)motion_apply(motion, (size_t)session->help.top, (size_t)last_top(session) + 1,
                              (size_t)clamp(window_of(&session->canvas).height, 1, session->canvas.rows));
        return;
    }
    /* Any other key that the help has just taught does its job at once. */
    session->overlay = NULL;
    if (!command_key_leaves(key) && key != '?' && key != PRESS_ENTER)
        command_run(session, key);
}

void help_open(struct session *session)
{
    static const struct overlay overlay = {.handle_key = handle_key, .draw = draw};
    session->help.top = 0;
    session->overlay = &overlay;
}
