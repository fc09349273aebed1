/* Colour themes, as data: nothing here knows of curses. docs/themes.md describes the JSON. */
#ifndef NCPROF_TUI_THEME_THEME_H
#define NCPROF_TUI_THEME_THEME_H

#include "core/base/diag.h"

enum style {
    STYLE_PLAIN,
    STYLE_DIM, /* rules, guides and zeros */
    STYLE_STRONG,
    STYLE_BAR,
    STYLE_TAB,
    STYLE_KEY,
    STYLE_CURSOR,
    STYLE_MATCH,
    STYLE_LENS,
    STYLE_GROWTH,
    STYLE_SHRINKAGE,
    STYLE_WARNING,
    STYLE_FLAME, /* the text on a flame's fills */
    STYLE_COUNT,
};

enum attribute { ATTRIBUTE_BOLD = 1, ATTRIBUTE_DIM = 2, ATTRIBUTE_UNDERLINE = 4, ATTRIBUTE_REVERSE = 8 };

enum { DEFAULT_COLOUR = -1, THEME_HUES = 8, THEME_SHADES = 4 };

/* On terminals of 256 and of 8 colours. */
struct colour {
    int16_t rich, basic;
};

struct look {
    struct colour foreground, background;
    unsigned attributes;
};

struct hue {
    struct colour shades[THEME_SHADES];
    size_t shade_count;
};

struct theme {
    struct look looks[STYLE_COUNT];
    struct hue hues[THEME_HUES]; /* a flame's fills; with none, it is drawn with rules */
    size_t hue_count;
};

/* Each built-in theme's name and then its text, ended by NULL. */
extern const char *const embedded_themes[];

/* No colours: what every theme starts from, and all that a plain terminal gets. */
struct theme theme_plain(void);
/* Leaves `theme` as it was on failure. */
bool theme_parse(struct slice text, const char *file, struct theme *theme, struct diag *diag);
/* The text of a built-in theme, or NULL. */
const char *theme_built_in(const char *name);

#endif
