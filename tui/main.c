/* The program: parses the options, and goes to the browser or to a script's output. */
#include <cjson/cJSON.h>
#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/base/output_file.h"
#include "tui/browser.h"
#include "tui/cli/actions.h"
#include "tui/cli/batch.h"
#include "tui/cli/option_table.h"
#include "tui/cli/report.h"

static void do_nothing(int number)
{
    (void)number;
}

/* A closed pipe or a limit on file size then fails the write, which is reported and cleaned up. Unlike ignoring
 * them, a handler is not passed on to the programs that ncprof runs. */
static void survive_failed_writes(void)
{
    const struct sigaction action = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
    (void)sigaction(SIGPIPE, &action, NULL);
    (void)sigaction(SIGXFSZ, &action, NULL);
}

static void on_bus_error(int number, siginfo_t *details, void *context)
{
    static const char message[] = "ncprof: a binary or a debug file shrank, or became unreadable, while it was read\n";
    (void)context;
    if (details->si_code == BUS_ADRERR) {
        const ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
        (void)written;
        _exit(EXIT_FAILED);
    }
    (void)raise(number);
}

/* Large binaries and split debug files are mapped, and touching a page that is no longer there raises SIGBUS. */
static void explain_lost_pages(void)
{
    const struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO | (int)SA_RESETHAND};
    (void)sigaction(SIGBUS, &action, NULL);
}

/* A parent may have left SIGCHLD ignored, and then a program that fails would seem to have succeeded. */
static void hear_of_children(void)
{
    (void)sigaction(SIGCHLD, &(const struct sigaction){.sa_handler = SIG_DFL}, NULL);
}

static void *allocate_for_cjson(size_t size)
{
    return memory_alloc(1, size);
}

static void prepare_memory(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){allocate_for_cjson, memory_free});
#ifdef M_ARENA_MAX
    /* glibc reserves 64 MiB for each thread's arena, which under `ulimit -v` would leave nothing for the profile. */
    const rlim_t space_for_each_arena = 1 << 30, most_arenas = 256;
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur / space_for_each_arena < most_arenas)
        (void)mallopt(M_ARENA_MAX, 1 + (int)(space.rlim_cur / space_for_each_arena));
#endif
}

/* Over SSH the locale that is asked for is often not installed. Numbers always stay in the C locale. */
static void set_character_locale(void)
{
    if (setlocale(LC_CTYPE, ""))
        return;
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    const char *asked = NULL;
    for (size_t i = 0; i < COUNT_OF(variables) && !(asked && *asked); i++)
        asked = getenv(variables[i]);
    if (asked && (strcasestr(asked, "UTF-8") || strcasestr(asked, "utf8")) && !setlocale(LC_CTYPE, "C.UTF-8"))
        (void)setlocale(LC_CTYPE, "en_US.UTF-8");
}

static enum exit_status print(void (*describe)(struct text *), struct diag *diag)
{
    struct text text = {0};
    struct output_file output = output_borrow(stdout, "standard output");
    describe(&text);
    if (diag_allocated(diag, !text.failed))
        output_write(&output, text_slice(&text), diag);
    text_free(&text);
    return output_close(&output, diag) ? EXIT_DONE : report_failure(diag);
}

static enum exit_status run(struct options *options, struct diag *diag)
{
    if (options->wants_help || options->wants_version)
        return print(options->wants_help ? help_describe_usage : help_describe_version, diag);
    if (options->record.is_wanted)
        return actions_record(options);
    if (options->shard)
        return actions_shard(options);
    return options_want_browser(options) ? (enum exit_status)browser_run(options) : batch_run(options);
}

int main(int argc, char **argv)
{
    struct diag diag = {0};
    struct options options;
    prepare_memory();
    set_character_locale();
    survive_failed_writes();
    explain_lost_pages();
    hear_of_children();
    const enum exit_status status =
        options_parse(&options, argc, argv, &diag) ? run(&options, &diag) : report_failure(&diag);
    options_free(&options);
    diag_free(&diag);
    return (int)status;
}
