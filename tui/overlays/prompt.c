/* A prompt on the key line: editing, recall, completion, and errors under their place. */
#include "core/base/compare.h"
#include "tui/draw/frame.h"
#include "tui/draw/parts.h"

enum { MOST_COMPLETIONS_SHOWN = 40 };

static void clear_note(struct prompt *prompt)
{
    text_free(&prompt->note);
    prompt->note_is_error = prompt->awaits_consent = false;
    prompt->error_offset = SIZE_MAX;
}

static void note_failure(struct session *session)
{
    struct prompt *prompt = &session->prompt;
    if (diag_ok(&session->diag) || !session->overlay)
        return;
    session_say_failure(session);
    text_free(&prompt->note);
    prompt->note = session->message;
    prompt->note_is_error = true;
    session->message = (struct text){0};
}

/* A pattern is tried by itself first, which finds the place of its mistake. */
static bool is_well_formed(struct session *session)
{
    struct prompt *prompt = &session->prompt;
    if (prompt->question->answer != ANSWER_PATTERN || prompt->line.text.length == 0)
        return true;
    size_t offset = SIZE_MAX;
    struct pattern *pattern = pattern_new(prompt->line.text.data, &offset, &session->diag);
    pattern_free(pattern);
    prompt->error_offset = pattern ? SIZE_MAX : offset;
    return pattern != NULL;
}

static void catch_up(struct session *session)
{
    struct prompt *prompt = &session->prompt;
    if (!prompt->awaits_preview)
        return;
    prompt->awaits_preview = false;
    if (is_well_formed(session) && prompt->question->preview)
        prompt->question->preview(session, text_string(&prompt->line.text));
    note_failure(session);
}

static void remember(struct session *session)
{
    struct prompt *prompt = &session->prompt;
    struct word_list *past = &prompt->past[prompt->question->answer];
    const struct slice text = text_slice(&prompt->line.text);
    if (text.length && !(past->count && slice_is(text, past->items[past->count - 1])))
        diag_allocated(&session->diag, pool_append_word(&session->options->pool, past, text));
}

static void accept_text(struct session *session)
{
    struct prompt *prompt = &session->prompt;
    prompt->awaits_preview = false;
    if (is_well_formed(session) && prompt->question->accept(session, text_string(&prompt->line.text))) {
        remember(session);
        session->overlay = NULL;
    }
}

static void cancel(struct session *session)
{
    session->overlay = NULL;
    if (session->prompt.question->restore)
        session->prompt.question->restore(session);
}

static bool recall(struct session *session, bool backwards)
{
    struct prompt *prompt = &session->prompt;
    const struct word_list *past = &prompt->past[prompt->question->answer];
    if (prompt->recalled == (backwards ? past->count : 0))
        return false;
    if (prompt->recalled == 0)
        prompt->draft = session_keep(session, text_slice(&prompt->line.text));
    prompt->recalled = backwards ? prompt->recalled + 1 : prompt->recalled - 1;
    line_set(&prompt->line, slice_of(prompt->recalled ? past->items[past->count - prompt->recalled] : prompt->draft));
    return true;
}

static struct slice common_start(const struct strings *texts)
{
    struct slice common = strings_get(texts, 0);
    for (uint32_t id = 1; id < strings_count(texts); id++) {
        const struct slice text = strings_get(texts, id);
        size_t length = 0;
        while (length < common.length && length < text.length && common.data[length] == text.data[length])
            length++;
        while (length > 0 && ((uint8_t)common.data[length] & 0xc0) == 0x80)
            length--;
        common.length = length;
    }
    return common;
}

static void note_completions(struct prompt *prompt, const struct strings *found)
{
    if (strings_count(found) == 0)
        text_append_string(&prompt->note, "Nothing starts like that");
    for (uint32_t id = 0; strings_count(found) > 1 && id < strings_count(found) && id < MOST_COMPLETIONS_SHOWN; id++) {
        struct slice text = strings_get(found, id);
        if (prompt->question->complete == completions_add_paths)
            text = slice_from(text, slice_through_last(slice_head(text, text.length - 1), '/').length);
        text_format(&prompt->note, "%.*s  ", SLICE_SHOWN(text));
    }
}

static bool complete(struct session *session)
{
    struct prompt *prompt = &session->prompt;
    struct completions completions = {.start = text_slice(&prompt->line.text)};
    prompt->question->complete(session, &completions);
    bool has_changed = false;
    if (diag_allocated(&session->diag, !completions.has_failed)) {
        note_completions(prompt, &completions.found);
        has_changed =
            strings_count(&completions.found) && common_start(&completions.found).length > completions.start.length;
    }
    if (has_changed)
        line_set(&prompt->line, common_start(&completions.found));
    strings_free(&completions.found);
    return has_changed;
}

static bool edit(struct session *session, key_code key)
{
    if (key == PRESS_UP || key == CONTROL('P'))
        return recall(session, true);
    if (key == PRESS_DOWN || key == CONTROL('N'))
        return recall(session, false);
    return line_edit(&session->prompt.line, key);
}

static void handle_key(struct session *session, key_code key)
{
    struct prompt *prompt = &session->prompt;
    if (key == PRESS_ENTER) {
        accept_text(session);
    } else if (key == PRESS_ESCAPE || key == CONTROL('C')) {
        cancel(session);
    } else if (key == PRESS_TAB) {
        clear_note(prompt);
        prompt->awaits_preview |= complete(session);
    } else if (edit(session, key)) {
        clear_note(prompt);
        prompt->awaits_preview = true;
    }
    note_failure(session);
}

static void draw_note(struct session *session, int row, int error_column)
{
    const struct prompt *prompt = &session->prompt;
    const struct slice note = text_slice(&prompt->note);
    const enum style style = prompt->note_is_error || prompt->awaits_consent ? STYLE_WARNING : STYLE_PLAIN;
    struct pen pen = pen_on_cleared_row(&session->canvas, row);
    if (prompt->awaits_consent)
        draw_hints_at_end(&pen, "Enter yes|Esc no", 0);
    if (prompt->error_offset == SIZE_MAX) {
        pen_skip(&pen, 1);
        pen_text(&pen, style, note);
        return;
    }
    /* The words go on whichever side of the mark has room for them. */
    const int before = error_column - canvas_cells(pen.canvas, note) - 1;
    const bool goes_before = before > 0 && error_column + 2 + canvas_cells(pen.canvas, note) > pen.end;
    pen_skip(&pen, goes_before ? before : error_column);
    pen_format(&pen, style, goes_before ? "%s ^" : "^ %s", note.data);
}

static void draw(struct session *session)
{
    enum { LEAST_TYPING_ROOM = 12 };
    struct canvas *canvas = &session->canvas;
    const struct prompt *prompt = &session->prompt;
    const int row = canvas->rows - (prompt->note.length ? 2 : 1);
    canvas->has_failed |= prompt->note.failed || session->message.failed;
    if (prompt->question->draw_above)
        prompt->question->draw_above(session, row - 1);

    struct pen pen = pen_on_cleared_row(canvas, row);
    pen_skip(&pen, 1);
    pen_string(&pen, STYLE_STRONG, prompt->question->label);
    pen_skip(&pen, 1);
    const int typed = canvas_cells(canvas, text_slice(&prompt->line.text)) + LEAST_TYPING_ROOM / 2;
    const int said = canvas_cells(canvas, text_slice(&session->message));
    if (said && typed + said < pen_room(&pen)) {
        struct pen end = pen_take_end(&pen, said);
        pen_text(&end, STYLE_PLAIN, text_slice(&session->message));
    } else if (!prompt->awaits_consent) {
        draw_hints_at_end(&pen, prompt->question->hints, MAX(typed, LEAST_TYPING_ROOM));
    }
    const int error_column = line_draw(&prompt->line, &pen, prompt->error_offset);
    if (prompt->note.length)
        draw_note(session, row + 1, error_column);
}

void prompt_open(struct session *session, const struct question *question)
{
    static const struct overlay overlay = {.handle_key = handle_key, .catch_up = catch_up, .draw = draw};
    struct prompt *prompt = &session->prompt;
    prompt->question = question;
    prompt->origin = session_place(session);
    prompt->origin.state = session_state_for_staying(session);
    prompt->origin_search = session->search;
    prompt->awaits_preview = false;
    prompt->recalled = 0;
    line_set(&prompt->line, SLICE(""));
    clear_note(prompt);
    if (table_check(session->table, &session->diag))
        session->overlay = &overlay;
}

void prompt_give_up_if_cut(struct session *session)
{
    if (!session->prompt.line.text.failed)
        return;
    line_set(&session->prompt.line, SLICE(""));
    if (session->overlay)
        cancel(session);
    diag_out_of_memory(&session->diag);
}

void prompt_free(struct prompt *prompt)
{
    text_free(&prompt->line.text);
    text_free(&prompt->note);
    text_free(&prompt->export_preview);
}
