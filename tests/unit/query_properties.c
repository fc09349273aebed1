/* On seeded random profiles the queries agree with each other, and with a naive reference that loops over stacks. */
#include "core/query/threads.h"
#include "core/query/walk.h"
#include "tests/unit/query_fixture.h"

enum { SEEDS = 300, FUNCTIONS = 7, HIDDEN = FUNCTIONS, NAMES, THREADS = 3, STACKS = 40, DEPTH = 8, NONE = -1 };

static const char *const names[NAMES] = {"a", "b", "c", "d", "e", "f", "g", "[hidden]"};
static const char *const patterns[FUNCTIONS] = {"^a$", "^b$", "^c$", "^d$", "^e$", "^f$", "^g$"};
static const char *const thread_ids[THREADS] = {"0", "1", "2"};

struct stack {
    int frames[DEPTH], depth, thread;
    double cost;
};

struct sample {
    struct stack stacks[STACKS];
    int count;
};

/* Each is a function, a thread or NONE. */
struct lenses {
    int focus, ignore, hide, zoom, thread;
    bool folds;
};

static int random_below(uint64_t *seed, int limit)
{
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int)((*seed >> 33) % (uint64_t)limit);
}

static int random_or_none(uint64_t *seed, int limit)
{
    return random_below(seed, 2) ? NONE : random_below(seed, limit);
}

/* Without recursion, each stack rises through the alphabet. */
static struct sample random_sample(uint64_t *seed, bool has_recursion)
{
    struct sample sample = {.count = STACKS};
    for (int i = 0; i < STACKS; i++) {
        struct stack *stack = &sample.stacks[i];
        *stack = (struct stack){.thread = i % THREADS, .cost = 1 + random_below(seed, 1000)};
        const int depth = 1 + random_below(seed, DEPTH);
        for (int next = random_below(seed, 2); stack->depth < depth && next < FUNCTIONS;) {
            stack->frames[stack->depth++] = next;
            next = has_recursion ? random_below(seed, FUNCTIONS) : next + 1 + random_below(seed, 3);
        }
    }
    return sample;
}

static void build_stacks(struct fixture *fixture, const struct sample *sample, uint64_t *seed)
{
    start_profile(fixture, DETAIL_STACKS);
    for (const struct stack *stack = sample->stacks; stack < sample->stacks + sample->count; stack++) {
        struct text frames = {0};
        for (int i = 0; i < stack->depth; i++)
            text_format(&frames, "%s%s#%d", i ? ";" : "", names[stack->frames[i]], 1 + random_below(seed, 2));
        if (random_below(seed, 8) == 0)
            text_append_string(&frames, ";tag=x");
        enter_thread(fixture, thread_ids[stack->thread]);
        add_stack(fixture, text_string(&frames), stack->cost);
        text_free(&frames);
    }
}

/* The reference */

/* The cost of the stacks that hold a run of frames; or only of those that end in it. */
static double cost_of_run(const struct sample *sample, const int *run, int length, bool at_end)
{
    double cost = 0;
    for (const struct stack *stack = sample->stacks; stack < sample->stacks + sample->count; stack++) {
        bool found = false;
        for (int start = at_end ? stack->depth - length : 0; start >= 0 && start + length <= stack->depth; start++)
            found = found || memcmp(stack->frames + start, run, (size_t)length * sizeof *run) == 0;
        cost += found ? stack->cost : 0;
    }
    return cost;
}

static double cost_from_root(const struct sample *sample, const int *path, int length, bool exactly)
{
    double cost = 0;
    for (const struct stack *stack = sample->stacks; stack < sample->stacks + sample->count; stack++)
        if ((exactly ? stack->depth == length : stack->depth >= length) &&
            memcmp(stack->frames, path, (size_t)length * sizeof *path) == 0)
            cost += stack->cost;
    return cost;
}

static double whole_of(const struct sample *sample)
{
    return cost_from_root(sample, (int[]){0}, 0, false);
}

static bool holds(const struct stack *stack, int function)
{
    for (int i = 0; i < stack->depth; i++)
        if (stack->frames[i] == function)
            return true;
    return false;
}

static struct sample through(const struct sample *sample, struct lenses lenses)
{
    struct sample seen = {0};
    for (const struct stack *stack = sample->stacks; stack < sample->stacks + sample->count; stack++) {
        struct stack kept = {.thread = stack->thread, .cost = stack->cost};
        for (int i = 0; i < stack->depth; i++)
            if (stack->frames[i] != lenses.hide &&
                !(lenses.folds && kept.depth && kept.frames[kept.depth - 1] == stack->frames[i]))
                kept.frames[kept.depth++] = stack->frames[i];
        if (!kept.depth)
            kept.frames[kept.depth++] = HIDDEN;
        if ((lenses.focus == NONE || holds(stack, lenses.focus)) && !holds(stack, lenses.ignore) &&
            (lenses.zoom == NONE || kept.frames[0] == lenses.zoom) &&
            (lenses.thread == NONE || stack->thread == lenses.thread))
            seen.stacks[seen.count++] = kept;
    }
    return seen;
}

static struct sums *select_lenses(struct fixture *fixture, struct lenses lenses)
{
    struct selection selection = {.threads = lenses.thread == NONE ? NULL : thread_ids[lenses.thread],
                                  .zoom = lenses.zoom == NONE ? NULL : names[lenses.zoom],
                                  .fold_recursion = lenses.folds};
    const int functions[] = {[LENS_FOCUS] = lenses.focus, [LENS_IGNORE] = lenses.ignore, [LENS_HIDE] = lenses.hide};
    for (enum lens_kind kind = LENS_FOCUS; kind <= LENS_HIDE; kind++)
        if (functions[kind] != NONE)
            selection.lenses[selection.lens_count++] = (struct lens){kind, patterns[functions[kind]]};
    return fixture_select(fixture, &selection);
}

static int function_of_item(struct sums *sums, item_id item)
{
    const struct slice name = items_name(sums_items(sums), item);
    return name.length == 1 ? name.data[0] - 'a' : HIDDEN;
}

/* The checks */

static void check_flat(struct sums *sums, const struct sample *seen)
{
    double self = 0;
    for (int function = 0; function < NAMES; function++) {
        const double total = cost_of_run(seen, &function, 1, false);
        assert_int_equal(has_row(sums, names[function]), total > 0);
        if (total > 0) {
            assert_costs(now_of(sums, names[function]), cost_of_run(seen, &function, 1, true), total);
            self += now_of(sums, names[function]).self;
        }
    }
    assert_near(self, sums_part(sums)->kept.value, 0);
    assert_near(self, whole_of(seen), 0);
}

static void check_wing(struct sums *sums, const struct sample *seen, int centre, const struct cost_table *wing,
                       bool is_callers)
{
    for (int far = 0; far < NAMES; far++) {
        const int arc[] = {is_callers ? far : centre, is_callers ? centre : far};
        const uint32_t row = row_called(sums_items(sums), wing, names[far]);
        assert_int_equal(row != NO_ID, cost_of_run(seen, arc, 2, false) > 0);
        if (row != NO_ID)
            assert_costs(wing->now[row], cost_of_run(seen, arc, 2, true), cost_of_run(seen, arc, 2, false));
    }
}

static void check_butterflies(struct fixture *fixture, struct sums *sums, const struct sample *seen)
{
    const struct cost_table *flat = flat_of(sums);
    for (size_t row = 0; row < flat->count; row++) {
        struct butterfly butterfly;
        assert_true(sums_butterfly(sums, SUBJECT(flat->keys[row]), &butterfly, &fixture->diag));
        assert_costs(butterfly.now, flat->now[row].self, flat->now[row].total);
        check_wing(sums, seen, function_of_item(sums, flat->keys[row]), &butterfly.callers, true);
        check_wing(sums, seen, function_of_item(sums, flat->keys[row]), &butterfly.callees, false);
        butterfly_free(&butterfly);
    }
}

static struct tree *whole_tree(struct fixture *fixture, struct sums *sums, enum tree_direction direction)
{
    struct tree *tree = sums_tree(sums, direction, &fixture->diag);
    assert_non_null(tree);
    for (branch_id branch = TREE_TOP; branch < tree_count(tree); branch++) {
        const bool promised_children = tree_branch(tree, branch)->has_children;
        assert_true(tree_open(tree, branch, &fixture->diag));
        assert_int_equal(tree_branch(tree, branch)->child_count > 0, promised_children);
    }
    return tree;
}

static void check_totals_add_up(const struct tree *tree)
{
    for (branch_id id = TREE_TOP; id < tree_count(tree); id++) {
        const struct branch *branch = tree_branch(tree, id);
        double sum = branch->now.self;
        for (uint32_t i = 0; i < branch->child_count; i++)
            sum += tree_branch(tree, branch->first_child + i)->now.total;
        assert_near(sum, branch->now.total, 1e-6);
    }
}

static void check_tree(struct fixture *fixture, struct sums *sums, const struct sample *seen,
                       enum tree_direction direction)
{
    const struct tree *tree = whole_tree(fixture, sums, direction);
    for (branch_id id = TREE_TOP + 1; id < tree_count(tree); id++) {
        const struct branch *branch = tree_branch(tree, id);
        const int depth = (int)branch->depth;
        int path[DEPTH];
        for (const struct branch *at = branch; at->depth; at = tree_branch(tree, at->parent))
            path[direction == TREE_CALLEES ? at->depth - 1 : branch->depth - at->depth] =
                function_of_item(sums, at->item);
        if (direction == TREE_CALLEES)
            assert_costs(branch->now, cost_from_root(seen, path, depth, true),
                         cost_from_root(seen, path, depth, false));
        else
            assert_costs(branch->now, cost_of_run(seen, path, depth, true), cost_of_run(seen, path, depth, false));
    }
    if (direction == TREE_CALLEES)
        check_totals_add_up(tree);
}

static void check_threads(struct fixture *fixture, struct sums *sums, const struct sample *sample, struct lenses lenses)
{
    const struct cost_table *flat = flat_of(sums);
    const struct spread *spreads = sums_spread(sums, &fixture->diag);
    const int chosen = lenses.thread;
    for (size_t row = 0; row < flat->count; row++) {
        const int function = function_of_item(sums, flat->keys[row]);
        struct thread_table table;
        double least = INFINITY, most = 0;
        assert_true(sums_threads(sums, SUBJECT(flat->keys[row]), false, &table, &fixture->diag));
        for (lenses.thread = 0; lenses.thread < THREADS; lenses.thread++) {
            const struct sample seen = through(sample, lenses);
            const struct thread_costs *costs = &table.now[lenses.thread];
            assert_near(costs->total.value, whole_of(&seen), 0);
            assert_costs(costs->subject, cost_of_run(&seen, &function, 1, true),
                         cost_of_run(&seen, &function, 1, false));
            if (chosen == NONE || chosen == lenses.thread) {
                least = fmin(least, costs->subject.self);
                most = fmax(most, costs->subject.self);
            }
        }
        assert_near(spreads[row].min, least, 0);
        assert_near(spreads[row].max, most, 0);
        assert_near(spreads[row].imbalance, most - flat->now[row].self / (chosen == NONE ? THREADS : 1), 1e-9);
        thread_table_free(&table);
    }
}

struct walk_check {
    struct sums *sums;
    const struct sample *seen; /* NULL for a profile of arcs */
    double self[NAMES];
    int last[DEPTH];
};

static bool check_walked_stack(void *context, const struct walked_stack *stack)
{
    struct walk_check *check = context;
    for (size_t i = 0; i < stack->depth; i++) {
        const int function = function_of_item(check->sums, stack->items[i]);
        assert_true(i >= stack->shared_depth || check->last[i] == function);
        check->last[i] = function;
    }
    assert_true(!check->seen || stack->self.value <= cost_from_root(check->seen, check->last, (int)stack->depth, true));
    check->self[check->last[stack->depth - 1]] += stack->self.value;
    return true;
}

static bool check_walked_arc(void *context, const struct walked_arc *arc)
{
    const struct walk_check *check = context;
    const int pair[] = {function_of_item(check->sums, arc->caller), function_of_item(check->sums, arc->callee)};
    assert_near(arc->costs.total, cost_of_run(check->seen, pair, 2, false), 0);
    return true;
}

static void check_walks(struct fixture *fixture, struct sums *sums, const struct sample *seen)
{
    for (enum stack_detail detail = STACKS_OF_ITEMS; detail <= STACKS_OF_SITES; detail++) {
        struct walk_check check = {.sums = sums, .seen = seen};
        assert_true(sums_walk_stacks(sums, detail, check_walked_stack, &check, &fixture->diag));
        for (int function = 0; function < NAMES; function++)
            assert_near(check.self[function], has_row(sums, names[function]) ? now_of(sums, names[function]).self : 0,
                        1e-6);
        assert_true(!seen || sums_walk_arcs(sums, check_walked_arc, &check, &fixture->diag));
    }
}

static void stacks_agree_with_the_reference(void **state)
{
    (void)state;
    for (uint64_t start = 0; start < SEEDS; start++) {
        uint64_t seed = start;
        struct fixture fixture = {0};
        const struct sample sample = random_sample(&seed, true);
        build_stacks(&fixture, &sample, &seed);
        for (int turn = 0; turn < 4; turn++) {
            struct lenses lenses = {random_or_none(&seed, FUNCTIONS), random_or_none(&seed, FUNCTIONS),
                                    random_or_none(&seed, FUNCTIONS), random_or_none(&seed, 2),
                                    random_or_none(&seed, THREADS),   random_below(&seed, 2)};
            lenses.zoom = lenses.zoom == lenses.hide ? NONE : lenses.zoom;
            struct sums *sums = select_lenses(&fixture, lenses);
            const struct sample seen = through(&sample, lenses);
            check_flat(sums, &seen);
            check_butterflies(&fixture, sums, &seen);
            check_tree(&fixture, sums, &seen, TREE_CALLEES);
            check_tree(&fixture, sums, &seen, TREE_CALLERS);
            check_threads(&fixture, sums, &sample, lenses);
            check_walks(&fixture, sums, &seen);
            lenses.thread = 1;
            const struct sample of_thread = through(&sample, lenses);
            check_flat(fixture_keep(&fixture, sums_of_thread(sums, 1, &fixture.diag)), &of_thread);
        }
        fixture_free(&fixture);
    }
}

/* What a profiler that keeps only arcs would have written. */
static void build_arcs(struct fixture *fixture, const struct sample *sample)
{
    start_profile(fixture, DETAIL_ARCS);
    for (int caller = 0; caller < FUNCTIONS; caller++) {
        if (cost_of_run(sample, &caller, 1, false) > 0)
            state_function(fixture, names[caller], cost_of_run(sample, &caller, 1, true),
                           cost_of_run(sample, &caller, 1, false), NAN);
        for (int callee = 0; callee < FUNCTIONS; callee++)
            if (cost_of_run(sample, (int[]){caller, callee}, 2, false) > 0)
                add_arc(fixture, names[caller], names[callee], cost_of_run(sample, (int[]){caller, callee}, 2, false),
                        NAN);
    }
}

static struct costs costs_or_zero(struct sums *sums, const char *name)
{
    return has_row(sums, name) ? now_of(sums, name) : (struct costs){0};
}

/* A figure that is not marked as an estimate is what the stacks would have given. */
static void check_exact_figures(struct sums *sums, const struct sample *seen)
{
    for (int function = 0; function < NAMES; function++) {
        const struct costs costs = costs_or_zero(sums, names[function]);
        if (costs.self_estimate == EXACT)
            assert_near(costs.self, cost_of_run(seen, &function, 1, true), 1e-6);
        if (costs.total_estimate == EXACT)
            assert_near(costs.total, cost_of_run(seen, &function, 1, false), 1e-6);
    }
}

static void check_lenses_on_arcs(struct fixture *fixture, const struct sample *sample, int function, bool has_recursion)
{
    const struct lenses none = {NONE, NONE, NONE, NONE, NONE, false};
    struct lenses lenses[] = {none, none, none};
    lenses[LENS_FOCUS].focus = lenses[LENS_IGNORE].ignore = lenses[LENS_HIDE].hide = function;
    struct sums *plain = select_lenses(fixture, none), *sums[COUNT_OF(lenses)];
    for (size_t i = 0; i < COUNT_OF(lenses); i++) {
        const struct sample seen = through(sample, lenses[i]);
        sums[i] = select_lenses(fixture, lenses[i]);
        check_walks(fixture, sums[i], NULL);
        if (!has_recursion) {
            assert_near(sums_part(sums[i])->kept.value, whole_of(&seen), 1e-6);
            check_exact_figures(sums[i], &seen);
            check_totals_add_up(whole_tree(fixture, sums[i], TREE_CALLEES));
        }
    }
    double self_when_hiding = 0;
    for (int other = 0; other < NAMES; other++) {
        const struct costs focused = costs_or_zero(sums[LENS_FOCUS], names[other]);
        const struct costs ignored = costs_or_zero(sums[LENS_IGNORE], names[other]);
        assert_costs(costs_or_zero(plain, names[other]), focused.self + ignored.self, focused.total + ignored.total);
        self_when_hiding += costs_or_zero(sums[LENS_HIDE], names[other]).self;
    }
    assert_near(self_when_hiding, whole_of(sample), 1e-6);
}

static void arcs_keep_the_whole_and_mark_what_they_guess(void **state)
{
    (void)state;
    for (uint64_t start = 0; start < SEEDS; start++) {
        uint64_t seed = start;
        struct fixture fixture = {0};
        const bool has_recursion = start % 2;
        const struct sample sample = random_sample(&seed, has_recursion);
        build_arcs(&fixture, &sample);
        struct sums *sums = SELECT(&fixture, 0);
        check_flat(sums, &sample);
        check_walks(&fixture, sums, NULL);
        if (!has_recursion)
            check_totals_add_up(whole_tree(&fixture, sums, TREE_CALLEES));
        check_lenses_on_arcs(&fixture, &sample, random_below(&seed, FUNCTIONS), has_recursion);
        fixture_free(&fixture);
    }
}

SUITE(query_properties, cmocka_unit_test(stacks_agree_with_the_reference),
      cmocka_unit_test(arcs_keep_the_whole_and_mark_what_they_guess));
