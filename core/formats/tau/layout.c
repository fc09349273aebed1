/* Matching a thread's path and sample rows to its timers. */
#include "core/formats/tau/layout.h"

/* Bounds on the guesses made for one frame, which keep the work linear. */
enum { MOST_FRAMES_IN_A_NAME = 8, MOST_WORDS_IN_A_NAME = 64 };

static bool allocated(const struct tau_layouts *layouts, bool succeeded)
{
    return diag_allocated(layouts->dictionary->diag, succeeded);
}

static const struct tau_row *row_at(const struct tau_layouts *layouts, const struct tau_layout *layout, uint32_t index)
{
    return &layouts->dictionary->rows.items[layout->rows.items[index]];
}

static uint32_t marked(const struct tau_layouts *layouts, const tau_marks *marks, uint32_t key)
{
    return key < marks->count && marks->items[key].stamp == layouts->stamp ? marks->items[key].value : NO_ID;
}

/* The first value stays. A key of NO_ID comes from a failure. */
static bool mark(struct tau_layouts *layouts, tau_marks *marks, uint32_t key, uint32_t value)
{
    if (key == NO_ID || !allocated(layouts, vector_extend(marks, (size_t)key + 1, 0)))
        return false;
    if (marks->items[key].stamp != layouts->stamp)
        marks->items[key] = (struct tau_mark){layouts->stamp, value};
    return true;
}

/* Adds a row to the slot of `id`, and gives the slot. */
static uint32_t add_use(struct tau_layouts *layouts, struct tau_targets *targets, uint32_t row, uint32_t id)
{
    if (id == NO_ID || !allocated(layouts, vector_extend(&layouts->slot_of_id, (size_t)id + 1, 0)))
        return NO_ID;
    uint32_t *slot = &layouts->slot_of_id.items[id];
    if (*slot >= targets->ids.count || targets->ids.items[*slot] != id) { /* left over from other targets */
        *slot = (uint32_t)targets->ids.count;
        if (!allocated(layouts, vector_push(&targets->ids, id)))
            return NO_ID;
    }
    return allocated(layouts, vector_push(&targets->uses, (struct tau_use){row, *slot})) ? *slot : NO_ID;
}

/* Timers */

static bool add_timer(struct tau_layouts *layouts, struct tau_layout *layout, uint32_t index)
{
    struct tau_dictionary *dictionary = layouts->dictionary;
    const struct tau_row *row = row_at(layouts, layout, index);
    const function_id function = tau_flat_function(dictionary, layout->rows.items[index]);
    const uint32_t slot = add_use(layouts, &layout->timers, index, function);
    if (slot == NO_ID || !mark(layouts, &layouts->timer_of_frame, row->whole, slot))
        return false;
    if (row->frame_count > layouts->longest_arrow_name && row->frame_count <= MOST_FRAMES_IN_A_NAME)
        layouts->longest_arrow_name = row->frame_count;

    struct slice text = strings_get(&dictionary->frame_texts, row->whole);
    if (!slice_take_end(&text, TAU_THROTTLED))
        return true;
    if (layout->throttled == NO_ID)
        layout->throttled = function;
    return mark(layouts, &layouts->throttled_of_frame, tau_frame(dictionary, text), slot);
}

/* The slot of a frame's flat row, or NO_ID. Throttling puts its mark in the place of the flat row's last words, so
 * the paths may spell that timer at greater length. */
static uint32_t find_timer(const struct tau_layouts *layouts, const struct tau_layout *layout, uint32_t frame)
{
    uint32_t slot = marked(layouts, &layouts->timer_of_frame, frame);
    if (slot != NO_ID || layout->throttled == NO_ID)
        return slot;
    const struct strings *texts = &layouts->dictionary->frame_texts;
    struct slice text = strings_get(texts, frame);
    for (int words = 0; slot == NO_ID && text.length && words < MOST_WORDS_IN_A_NAME; words++) {
        slot = marked(layouts, &layouts->throttled_of_frame, strings_find(texts, text));
        slice_take_last_word(&text);
        text = slice_trim_end(text);
    }
    return slot;
}

static function_id function_of(struct tau_layouts *layouts, const struct tau_layout *layout, uint32_t frame)
{
    const uint32_t slot = find_timer(layouts, layout, frame);
    return slot != NO_ID ? layout->timers.ids.items[slot] : tau_timer_function(layouts->dictionary, frame);
}

/* How many of these frames spell one flat row that has arrows in its name; that row's frame goes to `whole`. */
static uint32_t match_arrow_name(struct tau_layouts *layouts, const uint32_t *frames, uint32_t count, uint32_t *whole)
{
    const struct strings *texts = &layouts->dictionary->frame_texts;
    uint32_t length = 1;
    text_truncate(&layouts->joined, 0);
    for (uint32_t i = 0; i < count && i < layouts->longest_arrow_name; i++) {
        text_append_string(&layouts->joined, i ? TAU_ARROW : "");
        text_append(&layouts->joined, strings_get(texts, frames[i]));
        const uint32_t frame = strings_find(texts, text_slice(&layouts->joined));
        if (marked(layouts, &layouts->timer_of_frame, frame) != NO_ID) {
            *whole = frame;
            length = i + 1;
        }
    }
    return length;
}

/* Sets layouts->frames to these frames, with such names made whole again. */
static bool rejoin(struct tau_layouts *layouts, const uint32_t *frames, uint32_t count)
{
    layouts->frames.count = 0;
    if (!allocated(layouts, vector_reserve(&layouts->frames, count)))
        return false;
    for (uint32_t i = 0; i < count;) {
        uint32_t frame = frames[i];
        i += layouts->longest_arrow_name > 1 ? match_arrow_name(layouts, frames + i, count - i, &frame) : 1;
        layouts->frames.items[layouts->frames.count++] = frame;
    }
    return allocated(layouts, !layouts->joined.failed);
}

/* Paths */

static bool repeats_last_pair(const function_id *functions, size_t depth)
{
    for (size_t i = 0; i + 2 < depth; i++)
        if (functions[i] == functions[depth - 2] && functions[i + 1] == functions[depth - 1])
            return true;
    return false;
}

static bool add_path(struct tau_layouts *layouts, struct tau_layout *layout, uint32_t index)
{
    const struct tau_row *row = row_at(layouts, layout, index);
    if (!rejoin(layouts, tau_row_frames(layouts->dictionary, row), row->frame_count))
        return false;
    const id_vector *frames = &layouts->frames;
    struct tau_path path = {
        .row = index,
        .first = (uint32_t)layout->path_functions.count,
        .depth = (uint32_t)frames->count,
        .head = find_timer(layouts, layout, frames->items[0]),
        .leaf = find_timer(layouts, layout, vector_last(frames)),
    };
    layout->stray_paths += path.leaf == NO_ID;
    if (path.leaf == NO_ID || path.depth == 1)
        return true;
    for (size_t i = 0; i < frames->count; i++)
        if (!allocated(layouts, vector_push(&layout->path_functions, function_of(layouts, layout, frames->items[i]))))
            return false;
    path.repeats_arc = repeats_last_pair(layout->path_functions.items + path.first, path.depth);
    return allocated(layouts, vector_push(&layout->paths, path));
}

bool tau_layout_nodes(struct tau_layouts *layouts, struct tau_layout *layout)
{
    struct builder *builder = layouts->dictionary->builder;
    for (size_t i = layout->nodes.uses.count; i < layout->paths.count; i++) {
        const struct tau_path *path = &layout->paths.items[i];
        const function_id *functions = layout->path_functions.items + path->first;
        node_id node = ROOT_NODE;
        for (uint32_t depth = 0; depth < path->depth; depth++)
            node = builder_node(builder, node, builder_plain_site(builder, functions[depth]));
        if (add_use(layouts, &layout->nodes, path->row, node) == NO_ID)
            return false;
    }
    return true;
}

bool tau_layout_arcs(struct tau_layouts *layouts, struct tau_layout *layout)
{
    struct builder *builder = layouts->dictionary->builder;
    for (size_t i = layout->arcs.uses.count; i < layout->paths.count; i++) {
        const struct tau_path *path = &layout->paths.items[i];
        const function_id *pair = layout->path_functions.items + path->first + path->depth - 2;
        const arc_id arc = builder_arc(builder, builder_plain_site(builder, pair[0]), pair[1]);
        if (add_use(layouts, &layout->arcs, path->row, arc) == NO_ID)
            return false;
    }
    return true;
}

/* Samples */

static bool mark_timer_names(struct tau_layouts *layouts, const struct tau_layout *layout)
{
    for (size_t i = 0; i < layout->timers.uses.count; i++) {
        const struct tau_use use = layout->timers.uses.items[i];
        const uint32_t name = tau_frame_name(layouts->dictionary, row_at(layouts, layout, use.row)->whole);
        if (!mark(layouts, &layouts->timer_of_name, name, layout->timers.ids.items[use.slot]))
            return false;
    }
    return true;
}

/* The index of the first sampled frame that has the timer's name, or `count`. */
static uint32_t find_repeat(struct tau_dictionary *dictionary, uint32_t timer, const uint32_t *frames, uint32_t count)
{
    const uint32_t name = tau_frame_name(dictionary, timer);
    uint32_t at = 0;
    while (at < count && !(tau_is_sampled(dictionary, frames[at]) && tau_frame_name(dictionary, frames[at]) == name))
        at++;
    return at;
}

/* The timers that were running, then the unwound frames below the innermost of them. */
static node_id sample_stack(struct tau_layouts *layouts, const struct tau_layout *layout, const struct tau_row *row)
{
    struct tau_dictionary *dictionary = layouts->dictionary;
    struct builder *builder = dictionary->builder;
    const uint32_t *frames = tau_row_frames(dictionary, row);
    uint32_t at = 0;
    while (dictionary->frames.items[frames[at]].tag == TAU_UNTAGGED)
        at++;
    if (at == 0 && dictionary->frames.items[frames[0]].tag == TAU_CONTEXT)
        at++; /* it names the timer too */
    if (!rejoin(layouts, frames, at))
        return NO_ID;

    node_id node = ROOT_NODE;
    for (size_t i = 0; i < layouts->frames.count; i++) {
        const uint32_t timer = layouts->frames.items[i];
        const function_id function = function_of(layouts, layout, timer);
        const bool is_innermost = i + 1 == layouts->frames.count;
        const uint32_t repeat = is_innermost ? find_repeat(dictionary, timer, frames, row->frame_count) : NO_ID;
        const bool is_repeated = repeat < row->frame_count;
        node = builder_node(builder, node,
                            is_repeated ? tau_sample_site(dictionary, frames[repeat], function)
                                        : builder_plain_site(builder, function));
        if (is_repeated)
            at = repeat + 1;
    }
    for (; at < row->frame_count; at++) {
        if (!tau_is_sampled(dictionary, frames[at]))
            continue;
        const function_id timer = marked(layouts, &layouts->timer_of_name, tau_frame_name(dictionary, frames[at]));
        node = builder_node(builder, node, tau_sample_site(dictionary, frames[at], timer));
    }
    return node;
}

static bool add_sample(struct tau_layouts *layouts, struct tau_layout *layout, uint32_t index)
{
    if (layout->samples.uses.count == 0 && !mark_timer_names(layouts, layout))
        return false;
    const node_id stack = sample_stack(layouts, layout, row_at(layouts, layout, index));
    return add_use(layouts, &layout->samples, index, stack) != NO_ID;
}

/* Layouts */

/* Some writers leave paths out of their group, and some timers have an arrow in their name. */
static bool add_timer_unless_path(struct tau_layouts *layouts, struct tau_layout *layout, uint32_t index)
{
    const struct tau_row *row = row_at(layouts, layout, index);
    const uint32_t last = tau_row_frames(layouts->dictionary, row)[row->frame_count - 1];
    return find_timer(layouts, layout, last) != NO_ID || add_timer(layouts, layout, index);
}

static bool fill_layout(struct tau_layouts *layouts, struct tau_layout *layout)
{
    /* Rows come in any order, and each pass needs those before it. A row that has become a timer rejoins to a path
     * of one frame, which add_path() leaves out. */
    static const struct {
        enum tau_row_kind kind;
        bool (*add)(struct tau_layouts *layouts, struct tau_layout *layout, uint32_t index);
    } passes[] = {
        {TAU_ROW_FLAT, add_timer},    {TAU_ROW_PATH_OR_FLAT, add_timer_unless_path},
        {TAU_ROW_PATH, add_path},     {TAU_ROW_PATH_OR_FLAT, add_path},
        {TAU_ROW_SAMPLE, add_sample},
    };
    layouts->stamp++;
    layouts->longest_arrow_name = 0;
    for (size_t pass = 0; pass < COUNT_OF(passes); pass++) {
        for (uint32_t i = 0; i < layout->rows.count; i++) {
            const struct tau_row *row = row_at(layouts, layout, i);
            layout->has_phases |= row->is_phase;
            if (row->kind == passes[pass].kind && !passes[pass].add(layouts, layout, i))
                return false;
        }
    }
    return diag_step(layouts->dictionary->diag, 0);
}

static void free_targets(struct tau_targets *targets)
{
    vector_free(&targets->ids);
    vector_free(&targets->uses);
}

static void free_layout(struct tau_layout *layout)
{
    vector_free(&layout->rows);
    vector_free(&layout->paths);
    vector_free(&layout->path_functions);
    free_targets(&layout->timers);
    free_targets(&layout->samples);
    free_targets(&layout->nodes);
    free_targets(&layout->arcs);
    *layout = (struct tau_layout){.throttled = NO_ID};
}

struct tau_layout *tau_layout_of(struct tau_layouts *layouts, const id_vector *rows)
{
    const size_t size = rows->count * sizeof *rows->items;
    if (!diag_ok(layouts->dictionary->diag))
        return NULL;
    for (size_t i = 0; i < TAU_KEPT_LAYOUTS; i++) {
        struct tau_layout *kept = &layouts->kept[i];
        if (kept->rows.count == rows->count && memcmp(kept->rows.items, rows->items, size) == 0)
            return kept;
    }
    struct tau_layout *layout = &layouts->kept[layouts->next_to_replace++ % TAU_KEPT_LAYOUTS];
    free_layout(layout);
    if (!allocated(layouts, vector_extend(&layout->rows, rows->count, 0)))
        return NULL;
    memcpy(layout->rows.items, rows->items, size);
    return fill_layout(layouts, layout) ? layout : NULL;
}

void tau_layouts_free(struct tau_layouts *layouts)
{
    for (size_t i = 0; i < TAU_KEPT_LAYOUTS; i++)
        free_layout(&layouts->kept[i]);
    vector_free(&layouts->timer_of_frame);
    vector_free(&layouts->throttled_of_frame);
    vector_free(&layouts->timer_of_name);
    vector_free(&layouts->slot_of_id);
    vector_free(&layouts->frames);
    text_free(&layouts->joined);
}
