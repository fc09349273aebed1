/* Strongly connected components. */
#include "core/base/cycles.h"
#include "core/base/memory.h"
#include "tests/unit/suite.h"

static void cycles_are_found_and_callees_come_first(void **state)
{
    (void)state;
    static const struct edge EDGES[] = {{0, 1}, {1, 2}, {2, 3}, {3, 1}, {3, 4}, {4, 4}, {0, 5}, {5, 4}, {5, 6}, {6, 5}};
    static const uint32_t SIZES[] = {1, 3, 3, 3, 1, 2, 2, 1};
    struct cycles cycles;
    assert_true(cycles_find(&cycles, COUNT_OF(SIZES), EDGES, COUNT_OF(EDGES)));
    assert_int_equal(cycles.count, 5);
    for (size_t vertex = 0; vertex < COUNT_OF(SIZES); vertex++)
        assert_int_equal(cycles.sizes[cycles.of_vertex[vertex]], SIZES[vertex]);
    for (size_t i = 0; i < COUNT_OF(EDGES); i++)
        assert_true(cycles.of_vertex[EDGES[i].to] <= cycles.of_vertex[EDGES[i].from]);
    cycles_free(&cycles);
}

static void a_ring_of_a_million_needs_no_deep_stack(void **state)
{
    (void)state;
    enum { COUNT = 1000000 };
    struct edge *edges = memory_alloc(COUNT, sizeof *edges);
    assert_non_null(edges);
    for (uint32_t i = 0; i < COUNT; i++)
        edges[i] = (struct edge){i, (i + 1) % COUNT};
    struct cycles cycles;
    assert_true(cycles_find(&cycles, COUNT, edges, COUNT));
    assert_int_equal(cycles.count, 1);
    cycles_free(&cycles);
    memory_free(edges);
}

SUITE(cycles, cmocka_unit_test(cycles_are_found_and_callees_come_first),
      cmocka_unit_test(a_ring_of_a_million_needs_no_deep_stack));
