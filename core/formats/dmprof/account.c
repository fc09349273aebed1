/* The parts of a dump that have no stack, and the check that everything adds up. */
#include "core/formats/dmprof/account.h"

node_id dmprof_account_part_node(const struct account *account, const char *prefix, struct slice name,
                                 struct slice module)
{
    struct builder *builder = account->builder;
    struct text bracketed = {0};
    text_format(&bracketed, "[%s%.*s]", prefix, SLICE_SHOWN(name));
    diag_allocated(account->diag, !bracketed.failed);
    const function_id function = builder_function(builder, &(struct function_spec){.name = text_slice(&bracketed)});
    text_free(&bracketed);
    return builder_node(builder, ROOT_NODE,
                        builder_site(builder, &(struct site_spec){.function = function, .module = module}));
}

void dmprof_account_add_part(struct account *account, node_id node, struct footprint size)
{
    if (size.rss != 0)
        account_add(account, PARTS_RSS, node, size.rss);
    if (size.vss != 0)
        account_add(account, PARTS_VSS, node, size.vss);
    footprint_add(&account->whole, size);
}

struct footprint dmprof_account_unused(const struct account *account, struct footprint allocator)
{
    const struct footprint *handed_out = dmprof_statistic(account->dump, "profiled-malloc");
    return handed_out ? footprint_excess(allocator, *handed_out) : (struct footprint){0};
}

struct footprint dmprof_account_settle(const struct account *account, struct footprint expected,
                                       struct footprint allocator, const char *why_allocator_is_unknown)
{
    const struct footprint *handed_out = dmprof_statistic(account->dump, "profiled-malloc");
    if (handed_out && allocator.rss < handed_out->rss && account->whole.rss > expected.rss)
        diag_warn(account->diag, (struct where){account->dump->name, 0},
                  "rss and vss count malloc's memory twice, while the metrics malloc and mmap are right: %s",
                  why_allocator_is_unknown);
    return footprint_excess(expected, account->whole);
}
