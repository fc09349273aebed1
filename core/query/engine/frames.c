/* Builds the tree of the stacks that have figures, at a cost that follows their number, and sums over it. */
#include "core/query/engine/frames.h"

/* A frame as it is found. A parent is found before its children. */
struct finding {
    uint32_t parent;
    uint32_t size; /* with its descendants; later the place of its next child */
    double self;
};

struct gatherer {
    struct side *side;
    const struct profile *profile;
    const struct shape *shape;
    struct diag *diag;
    struct slots slots; /* by node: its finding; 0 if it has none yet */
    id_vector nodes;    /* by finding; ROOT_NODE for the top and for "[hidden]" */
    VECTOR(struct finding) findings;
    uint32_t hidden; /* the finding of "[hidden]", or 0 */
};

static bool make_room(struct gatherer *gatherer, size_t count)
{
    return diag_allocated(gatherer->diag,
                          vector_reserve(&gatherer->nodes, count) && vector_reserve(&gatherer->findings, count));
}

static uint32_t add_finding(struct gatherer *gatherer, node_id node, uint32_t parent)
{
    if (!make_room(gatherer, 1))
        return NO_ID;
    gatherer->nodes.items[gatherer->nodes.count++] = node;
    gatherer->findings.items[gatherer->findings.count] = (struct finding){parent, 1, 0};
    return (uint32_t)gatherer->findings.count++;
}

static node_id frame_above(const struct gatherer *gatherer, node_id frame)
{
    return shape_frame(gatherer->shape, gatherer->profile->nodes.items[frame].parent);
}

/* Adds a frame together with those above it that are new. NO_ID on failure. */
static uint32_t find_frame(struct gatherer *gatherer, node_id frame)
{
    uint32_t *slots = gatherer->slots.of;
    if (frame == ROOT_NODE)
        return gatherer->hidden = gatherer->hidden ? gatherer->hidden : add_finding(gatherer, ROOT_NODE, 0);
    uint32_t missing = 0;
    node_id known = frame;
    for (; known != ROOT_NODE && !slots[known]; known = frame_above(gatherer, known))
        missing++;
    if (!make_room(gatherer, missing))
        return NO_ID;
    const uint32_t first = (uint32_t)gatherer->findings.count;
    gatherer->nodes.count = gatherer->findings.count = first + missing;
    node_id node = frame;
    for (uint32_t at = first + missing; at-- > first; node = frame_above(gatherer, node)) {
        slots[node] = at;
        gatherer->nodes.items[at] = node;
        gatherer->findings.items[at] = (struct finding){at == first ? slots[known] : at - 1, 1, 0};
    }
    return slots[frame];
}

static bool gather_costs(struct gatherer *gatherer, enum series_filter filter)
{
    struct series_cursor cursor = side_series(gatherer->side, OF_METRIC, FACT_STACK, filter);
    while (series_next_batch(&cursor, gatherer->diag)) {
        if (gatherer->findings.count == 1 && !make_room(gatherer, cursor.count))
            return false;
        for (size_t i = 0; i < cursor.count; i++) {
            if (i + LOOK_AHEAD < cursor.count)
                __builtin_prefetch(
                    &gatherer->slots.of[gatherer->profile->nodes.items[cursor.keys[i + LOOK_AHEAD]].parent]);
            if (!shape_keeps(gatherer->shape, cursor.keys[i]))
                continue;
            const uint32_t finding = find_frame(gatherer, shape_frame(gatherer->shape, cursor.keys[i]));
            if (finding == NO_ID)
                return false;
            gatherer->findings.items[finding].self += cursor.values[i];
        }
    }
    return diag_ok(gatherer->diag);
}

/* Lays the findings out depth first, and leaves each one's place in its `parent`. */
static void lay_out(struct gatherer *gatherer, struct frames *frames)
{
    struct finding *findings = gatherer->findings.items;
    const uint32_t count = frames->count;
    for (uint32_t i = count - 1; i > 0; i--) {
        __builtin_prefetch(&findings[findings[i > LOOK_AHEAD ? i - LOOK_AHEAD : 0].parent]);
        findings[findings[i].parent].size += findings[i].size;
    }
    for (uint32_t i = 0; i < count; i++) {
        __builtin_prefetch(&findings[findings[i + LOOK_AHEAD < count ? i + LOOK_AHEAD : i].parent]);
        struct finding *above = &findings[findings[i].parent];
        const node_id node = gatherer->nodes.items[i];
        const uint32_t place = i ? above->size : 0, size = findings[i].size;
        const site_id site = node == ROOT_NODE ? NO_ID : gatherer->profile->nodes.items[node].site;
        frames->items[place] = (struct frame){site, above->parent, place + size, findings[i].self, findings[i].self};
        above->size += size;
        findings[i].parent = place;
        findings[i].size = place + 1;
    }
    for (uint32_t frame = count - 1; frame > 0; frame--)
        frames->items[frames->items[frame].parent].total += frames->items[frame].total;
}

static bool gather_calls(struct gatherer *gatherer, struct frames *frames)
{
    if (!side_has(gatherer->side, OF_CALLS, FACT_STACK))
        return true;
    frames->calls = memory_alloc(frames->count, sizeof *frames->calls);
    if (!frames->calls)
        return diag_out_of_memory(gatherer->diag);
    for (uint32_t frame = 0; frame < frames->count; frame++)
        frames->calls[frame] = NAN;
    struct series_cursor cursor = side_series(gatherer->side, OF_CALLS, FACT_STACK, EVERY_SERIES);
    while (series_next_batch(&cursor, gatherer->diag))
        for (size_t i = 0; i < cursor.count; i++) {
            const uint32_t finding = gatherer->slots.of[shape_frame(gatherer->shape, cursor.keys[i])];
            if (finding && !shape_hides(gatherer->shape, cursor.keys[i]))
                add_known(&frames->calls[gatherer->findings.items[finding].parent], cursor.values[i]);
        }
    return diag_ok(gatherer->diag);
}

static bool fill_frames(struct gatherer *gatherer, enum series_filter filter, struct frames *frames)
{
    if (!gatherer->slots.of || add_finding(gatherer, ROOT_NODE, 0) == NO_ID || !gather_costs(gatherer, filter))
        return false;
    frames->count = (uint32_t)gatherer->findings.count;
    frames->items = memory_alloc(frames->count, sizeof *frames->items);
    if (!frames->items)
        return diag_out_of_memory(gatherer->diag);
    lay_out(gatherer, frames);
    return gather_calls(gatherer, frames);
}

struct frames *frames_new(struct side *side, enum shape_kind kind, enum series_filter filter, struct diag *diag)
{
    const struct shape *shape = plan_shape(side->plan, side->run, kind, diag);
    struct frames *frames = shape ? memory_zeroed(1, sizeof *frames) : NULL;
    if (!diag_allocated(diag, frames != NULL))
        return NULL;
    struct gatherer gatherer = {.side = side, .profile = side->part.profile, .shape = shape, .diag = diag};
    gatherer.slots = slots_borrow(side->scratchpad, gatherer.profile->nodes.count, diag);
    const bool ok = fill_frames(&gatherer, filter, frames);
    slots_give_back(side->scratchpad, &gatherer.slots, gatherer.nodes.items, gatherer.nodes.count);
    vector_free(&gatherer.nodes);
    vector_free(&gatherer.findings);
    if (ok)
        return frames;
    frames_free(frames);
    return NULL;
}

const struct frames *side_frames(struct side *side, enum shape_kind kind, struct diag *diag)
{
    kind = plan_simplest_shape(side->plan, kind);
    if (!side->frames[kind])
        side->frames[kind] = frames_new(side, kind, EVERY_SERIES, diag);
    return side->frames[kind];
}

void frames_free(struct frames *frames)
{
    if (!frames)
        return;
    memory_free(frames->items);
    memory_free(frames->calls);
    memory_free(frames);
}

/* Gives a frame's key, and asks for the memory that adding it will need. */
static inline uint32_t look_ahead(const struct frames *frames, uint32_t frame, const struct keying *keying,
                                  const struct collector *collector, const uint32_t *covered)
{
    if (frame + LOOK_AHEAD < frames->count && frames->items[frame + LOOK_AHEAD].site != NO_ID)
        __builtin_prefetch(&keying->profile->sites.items[frames->items[frame + LOOK_AHEAD].site]);
    const uint32_t key = frame < frames->count ? key_of_site(keying, frames->items[frame].site) : NO_ID;
    if (key != NO_ID && collector_find(collector, key) != NO_ID) {
        __builtin_prefetch(&collector->table->now[collector_find(collector, key)]);
        __builtin_prefetch(&covered[key]);
    }
    return key;
}

bool frames_sum(const struct frames *frames, const struct keying *keying, enum frame_sums what,
                struct collector *collector)
{
    struct slots covered = slots_borrow(collector->scratchpad, keying->count, collector->diag);
    if (!covered.of)
        return false;
    uint32_t upcoming[LOOK_AHEAD];
    for (uint32_t frame = 1; frame <= LOOK_AHEAD; frame++)
        upcoming[frame % LOOK_AHEAD] = look_ahead(frames, frame, keying, collector, covered.of);
    for (uint32_t frame = 1; frame < frames->count && step_now_and_then(collector->diag, frame); frame++) {
        const uint32_t key = upcoming[frame % LOOK_AHEAD];
        upcoming[frame % LOOK_AHEAD] = look_ahead(frames, frame + LOOK_AHEAD, keying, collector, covered.of);
        if (key == NO_ID)
            continue;
        struct costs *row = collector_row(collector, key);
        if (row == &collector->spill)
            break;
        if (what == SUM_ALL_COSTS)
            costs_add_frame(row, &covered.of[key], frames, frame);
        else
            total_add_frame(&row->total, &covered.of[key], frames, frame);
    }
    slots_give_back(collector->scratchpad, &covered, collector->table->keys, collector->table->count);
    return diag_ok(collector->diag);
}
