/* Recording, sharding, saving and converting. */
#include "tui/cli/actions.h"

#include "tui/cli/report.h"

enum exit_status actions_record(struct options *options)
{
    (void)options;
    report("this build cannot record");
    return EXIT_USAGE;
}

enum exit_status actions_shard(struct options *options)
{
    (void)options;
    report("this build cannot shard");
    return EXIT_USAGE;
}

bool actions_write(const struct options *options, struct workspace *workspace, struct diag *diag)
{
    (void)workspace;
    return (!options->save && !options->convert) || diag_usage(diag, "this build cannot save or convert");
}
