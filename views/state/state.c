/* Small questions about a state, and the options that express it. */
#include "views/state/state.h"

#include <inttypes.h>

#include "core/base/shell.h"
#include "views/view.h"

struct view_state state_default(void)
{
    return (struct view_state){.view = view_at(0)};
}

struct view_memory *state_memory(struct view_state *state)
{
    return &state->memories[state->view->order];
}

void state_set_filter(struct view_state *state, const char *pattern)
{
    state->filter = pattern && *pattern ? pattern : NULL;
    state->filtered_view = state->filter ? state->view : NULL;
}

const char *state_filter(const struct view_state *state)
{
    const struct view *origin = state->filtered_view;
    const bool holds = !origin || origin == state->view || (origin->lists_functions && state->view->lists_functions);
    return holds ? state->filter : NULL;
}

bool state_has_lens(const struct view_state *state)
{
    return state_filter(state) || state->focus.count || state->ignore.count || state->hide.count || state->only.count ||
           state->zoom || state->fold_recursion || (state->invert && state->view->shape == SHAPE_FLAME);
}

void state_clear_lenses(struct view_state *state)
{
    state->focus = state->ignore = state->hide = state->only = (struct word_list){0};
    state->zoom = NULL;
    state->fold_recursion = state->invert = false;
    state_set_filter(state, NULL);
}

bool state_compares(const struct view_state *state)
{
    return state->baseline || state->baseline_threads || state->baseline_snapshot;
}

void state_append_word(struct text *out, const char *option, const char *word)
{
    text_append_byte(out, ' ');
    if (option)
        text_format(out, "%s=", option);
    shell_quote(out, word);
}

static void append_option(struct text *out, const char *option, const char *value)
{
    if (value)
        state_append_word(out, option, value);
}

static void append_each(struct text *out, const char *option, struct word_list values)
{
    for (size_t i = 0; i < values.count; i++)
        state_append_word(out, option, values.items[i]);
}

static void append_flag(struct text *out, const char *option, bool is_on)
{
    if (is_on)
        text_format(out, " %s", option);
}

void state_append_options(const struct view_state *state, struct text *out)
{
    static const char *const direction_suffixes[] = {"", ":asc", ":desc"};
    const struct view_memory *memory = &state->memories[state->view->order];

    append_option(out, "--view", state->view->name);
    append_option(out, "--function", state->view->uses_subject ? state->function : NULL);
    append_option(out, "--metric", state->metric);
    append_option(out, "--also", state->also);
    append_option(out, "--thread", state->threads);
    append_option(out, "--snapshot", state->snapshot);
    append_option(out, "--group-by", state->group_by);
    append_flag(out, "--by-rank", state->by_rank && state->view == view_named("threads"));
    append_flag(out, "--per-thread", state->per_thread);
    append_option(out, "--baseline", state->baseline);
    append_option(out, "--baseline-thread", state->baseline_threads);
    append_option(out, "--baseline-snapshot", state->baseline_snapshot);
    append_each(out, "--focus", state->focus);
    append_each(out, "--ignore", state->ignore);
    append_each(out, "--hide", state->hide);
    append_each(out, "--only", state->only);
    append_option(out, "--zoom", state->zoom);
    append_flag(out, "--fold-recursion", state->fold_recursion);
    append_flag(out, "--invert", state->invert && state->view->shape == SHAPE_FLAME);
    append_option(out, "--filter", state_filter(state));
    if (memory->sort || memory->direction != DIRECTION_DEFAULT) {
        text_append_string(out, " --sort=");
        if (memory->sort)
            shell_quote(out, memory->sort);
        text_append_string(out, direction_suffixes[memory->direction]);
    }
    if (state->top)
        text_format(out, " --top=%" PRIu64, state->top);
}
