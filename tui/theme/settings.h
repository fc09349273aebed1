/* The user's defaults for the browser, from $XDG_CONFIG_HOME/ncprof/. Nothing here knows of curses. */
#ifndef NCPROF_TUI_THEME_SETTINGS_H
#define NCPROF_TUI_THEME_SETTINGS_H

#include "tui/theme/theme.h"

enum { SETTINGS_NAME_SIZE = 256 };

/* Zeroed, these are the defaults. */
struct settings {
    char theme[SETTINGS_NAME_SIZE];
    const char *export_extension; /* "csv", "json" or "txt"; NULL for the first */
    bool ascii;
    bool whole_names;
    bool no_pane;
};

/* Leaves `settings` as they were on failure. */
bool settings_parse(struct slice text, const char *file, struct settings *settings, struct diag *diag);

/* Reads the settings and the theme: `theme_name`, or if that is NULL the one that the settings or the terminal ask
 * for. What is broken gives a warning and the default. The only failure is a `theme_name` that does not exist. */
bool settings_load(const char *theme_name, struct settings *settings, struct theme *theme, struct diag *diag);

#endif
