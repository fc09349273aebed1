/* Copies standard input to standard output, with the program's tables in place of lines such as @MANUAL_OPTIONS@.
 * That makes the manual page and the completions. */
#include <stdio.h>
#include <stdlib.h>

#include "tui/cli/option_table.h"
#include "tui/commands/commands.h"
#include "tui/theme/theme.h"

/* What can follow an option */

static void print_views(void)
{
    for (size_t i = 0; i < view_count(); i++)
        printf("%s%s", i ? " " : "", view_at(i)->name);
}

static void print_formats(void)
{
    for (size_t i = 0; readers[i]; i++)
        printf("%s%s", i ? " " : "", readers[i]->name);
}

static void print_themes(void)
{
    for (size_t i = 0; embedded_themes[i]; i += 2)
        printf("%s%s", i ? " " : "", embedded_themes[i]);
}

struct values {
    const char *option;
    const char *words; /* where the table is private to its layer; a test holds these to it */
    void (*print)(void);
};

static const struct values value_table[] = {
    {"view", .print = print_views},
    {"format", .print = print_formats},
    {"theme", .print = print_themes},
    {"convert", .words = "folded pprof callgrind speedscope svg"},
    {"tool", .words = "rss massif callgrind dhat perf"},
    {"group-by", .words = "function line file module type"},
    {"snapshot", .words = "peak last"},
    {"baseline-snapshot", .words = "peak last"},
};

/* Prints nothing, and gives false, if the option has no fixed values. */
static bool print_values(const struct option_entry *entry, const char *before, const char *after)
{
    for (const struct values *values = value_table; values < value_table + COUNT_OF(value_table); values++) {
        if (strcmp(values->option, entry->name) != 0)
            continue;
        printf("%s%s", before, values->words ? values->words : "");
        if (values->print)
            values->print();
        printf("%s", after);
        return true;
    }
    return false;
}

static bool takes_file(const struct option_entry *entry)
{
    return entry->argument && strcmp(entry->argument, "FILE") == 0;
}

static bool needs_value(const struct option_entry *entry)
{
    return entry->argument && !entry->argument_is_optional;
}

/* Quoting */

struct escape {
    char byte;
    const char *spelling;
};

static const struct escape roff[] = {{'\\', "\\e"},  {'-', "\\-"}, {'\'', "\\(aq"}, {'`', "\\(ga"}, {'^', "\\(ha"},
                                     {'~', "\\(ti"}, {0}};
static const struct escape zsh[] = {{'\'', "'\\''"}, {'[', "\\["}, {']', "\\]"}, {':', "\\:"}, {0}};
static const struct escape fish[] = {{'\'', "\\'"}, {'\\', "\\\\"}, {0}};

static void print_escaped(const char *before, const char *text, const struct escape *escapes, const char *after)
{
    printf("%s", before);
    for (; *text; text++) {
        const struct escape *escape = escapes;
        while (escape->byte && escape->byte != *text)
            escape++;
        if (escape->byte)
            printf("%s", escape->spelling);
        else
            printf("%c", *text);
    }
    printf("%s", after);
}

/* The manual page */

static void print_definition(const char *term, const char *meaning)
{
    print_escaped(".TP 15n\n\\fB", term, roff, "\\fR\n");
    print_escaped("\\&", meaning, roff, "\n");
}

static void manual_option(const struct option_entry *entry)
{
    if (entry->section)
        printf(".SS %s\n", entry->section);
    printf(".TP\n");
    if (entry->letter)
        printf("\\fB\\-%c\\fR, ", entry->letter);
    print_escaped("\\fB\\-\\-", entry->name, roff, "\\fR");
    if (entry->argument)
        print_escaped(needs_value(entry) ? "=\\fI" : "[=\\fI", entry->argument, roff,
                      needs_value(entry) ? "\\fR" : "\\fR]");
    print_escaped("\n\\&", entry->help, roff, "\n");
}

static void manual_views(void)
{
    for (size_t i = 0; i < view_count(); i++) {
        const struct view *view = view_at(i);
        printf(".TP\n\\fB%s\\fR (key \\fB%c\\fR)\n", view->name, view->key);
        print_escaped("Shows ", view->summary, roff, ".\n");
        print_escaped("\\&", view->help, roff, "\n");
    }
}

static void manual_formats(void)
{
    for (size_t i = 0; readers[i]; i++)
        print_definition(readers[i]->name, readers[i]->summary);
}

static void manual_keys(void)
{
    for (size_t i = 0; i < command_count; i++)
        print_definition(commands[i].label, commands[i].help);
}

static void manual_themes(void)
{
    for (size_t i = 0; embedded_themes[i]; i += 2)
        print_escaped(".BR ", embedded_themes[i], roff, embedded_themes[i + 2] ? " ,\n" : " .\n");
}

/* The completions */

static void bash_option(const struct option_entry *entry)
{
    printf("--%s", entry->name);
    if (takes_file(entry))
        printf("= FILE");
    else if (needs_value(entry) && !print_values(entry, "= ", ""))
        printf("=");
    printf("\n");
    if (entry->letter)
        printf("-%c%s\n", entry->letter, takes_file(entry) ? "= FILE" : needs_value(entry) ? "=" : "");
}

static void print_zsh_meaning(const struct option_entry *entry)
{
    print_escaped("[", entry->help, zsh, "]");
    if (entry->argument) {
        print_escaped(needs_value(entry) ? ":" : "::", entry->argument, zsh, ":");
        if (!print_values(entry, "(", ")"))
            printf("%s", takes_file(entry) ? "_files" : " ");
    }
    printf("'\n");
}

static void zsh_option(const struct option_entry *entry)
{
    printf("    '*--%s%s", entry->name, needs_value(entry) ? "=" : entry->argument ? "=-" : "");
    print_zsh_meaning(entry);
    if (entry->letter) {
        printf("    '-%c%s", entry->letter, entry->argument ? "+" : "");
        print_zsh_meaning(entry);
    }
}

static void fish_option(const struct option_entry *entry)
{
    printf("complete -c ncprof -n __ncprof_before_command -l %s", entry->name);
    if (entry->letter)
        printf(" -s %c", entry->letter);
    if (needs_value(entry))
        printf(takes_file(entry) ? " -r" : " -x");
    print_values(entry, " -a '", "'");
    print_escaped(" -d '", entry->help, fish, "'\n");
}

/* Templates */

static const struct block {
    const char *line;
    void (*print)(void);
    void (*print_option)(const struct option_entry *entry); /* or this, for each option */
} blocks[] = {
    {"@MANUAL_OPTIONS@\n", .print_option = manual_option}, {"@MANUAL_VIEWS@\n", .print = manual_views},
    {"@MANUAL_FORMATS@\n", .print = manual_formats},       {"@MANUAL_KEYS@\n", .print = manual_keys},
    {"@MANUAL_THEMES@\n", .print = manual_themes},         {"@BASH_OPTIONS@\n", .print_option = bash_option},
    {"@ZSH_OPTIONS@\n", .print_option = zsh_option},       {"@FISH_OPTIONS@\n", .print_option = fish_option},
};

static void print_line(const char *line)
{
    const struct block *block = blocks;
    while (block < blocks + COUNT_OF(blocks) && strcmp(block->line, line) != 0)
        block++;
    if (block == blocks + COUNT_OF(blocks))
        printf("%s", line);
    else if (block->print)
        block->print();
    else
        for (const struct option_entry *entry = option_table; entry->name; entry++)
            block->print_option(entry);
}

int main(void)
{
    enum { LONGEST_LINE = 1024 };
    for (char line[LONGEST_LINE]; fgets(line, sizeof line, stdin);)
        print_line(line);
    return fflush(stdout) == 0 && !ferror(stdout) && !ferror(stdin) ? EXIT_SUCCESS : EXIT_FAILURE;
}
