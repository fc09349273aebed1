/* What --help and --version print. */
#include "tui/cli/option_table.h"

enum { HELP_WIDTH = 80, HELP_COLUMN = 29, NAME_COLUMN = 15 };

/* Goes on from a label `used` cells wide, and wraps at blanks. */
static void append_wrapped(struct text *out, size_t used, size_t indent, const char *words)
{
    struct slice rest = slice_of(words);
    for (struct slice word; (word = slice_take_word(&rest)).length; used += word.length) {
        if (used + 1 + word.length >= HELP_WIDTH) {
            text_append_byte(out, '\n');
            used = 0;
        }
        const size_t blanks = used < indent ? indent - used : 1;
        text_format(out, "%*s%.*s", (int)blanks, "", SLICE_SHOWN(word));
        used += blanks;
    }
    text_append_byte(out, '\n');
}

static void describe_option(const struct option_entry *entry, struct text *out)
{
    if (entry->section)
        text_format(out, "\n%s:\n", entry->section);
    const size_t start = out->length;
    text_append_string(out, "  ");
    if (entry->letter)
        text_format(out, "-%c, ", entry->letter);
    text_format(out, "--%s", entry->name);
    if (entry->argument)
        text_format(out, entry->argument_is_optional ? "[=%s]" : "=%s", entry->argument);
    append_wrapped(out, out->length - start, HELP_COLUMN, entry->help);
}

static void describe_named(const char *name, const char *summary, struct text *out)
{
    text_format(out, "  %s", name);
    append_wrapped(out, 2 + strlen(name), NAME_COLUMN, summary);
}

void help_describe_usage(struct text *out)
{
    text_append_string(out, "Usage: ncprof [OPTION]... [FILE | FOLDER | -]...\n"
                            "       ncprof record [OPTION]... -- COMMAND...\n"
                            "\n"
                            "Shows where a program's time or memory went, from any profiler's output.\n"
                            "On a terminal it opens a browser, where ? lists the keys; otherwise it prints\n"
                            "the view. With no input it reads a pipe, or else looks in the current folder.\n"
                            "Patterns (RE) are PCRE2, and ignore case unless they hold a capital.\n");
    for (const struct option_entry *entry = option_table; entry->name; entry++)
        describe_option(entry, out);
    text_append_string(out, "\nViews:\n");
    for (size_t i = 0; i < view_count(); i++)
        describe_named(view_at(i)->name, view_at(i)->summary, out);
    text_append_string(out, "\nFormats:\n");
    for (const struct reader *const *reader = readers; *reader; reader++)
        describe_named((*reader)->name, (*reader)->summary, out);
    text_append_string(out, "\nExamples:\n"
                            "  ncprof run/                            browse a profile\n"
                            "  ncprof --csv --top=20 massif.out.123   the 20 largest holders, as CSV\n"
                            "  ncprof --baseline=old --fail-above=5% new\n"
                            "\n"
                            "Exit status: 0 done, 1 an input or output failed, 2 wrong usage,\n"
                            "3 over --fail-above, 4 the recorded command failed.\n");
}

void help_describe_version(struct text *out)
{
    text_append_string(out, "ncprof " PACKAGE_VERSION "\n"
#ifdef HAVE_ZSTD
                            "+zstd"
#else
                            "-zstd"
#endif
#ifdef HAVE_XZ
                            " +xz"
#else
                            " -xz"
#endif
#ifdef HAVE_LIBDW
                            " +libdw"
#else
                            " -libdw"
#endif
#ifdef HAVE_LIBIBERTY
                            " +libiberty"
#else
                            " -libiberty"
#endif
                            "\n");
}
