/* Reading a theme from JSON. */
#include "tui/theme/theme.h"

#include "core/base/compare.h"
#include "tui/theme/document.h"

static const char *const style_names[STYLE_COUNT + 1] = {
    [STYLE_PLAIN] = "plain", [STYLE_DIM] = "dim",       [STYLE_STRONG] = "strong",       [STYLE_BAR] = "bar",
    [STYLE_TAB] = "tab",     [STYLE_KEY] = "key",       [STYLE_CURSOR] = "cursor",       [STYLE_MATCH] = "match",
    [STYLE_LENS] = "lens",   [STYLE_GROWTH] = "growth", [STYLE_SHRINKAGE] = "shrinkage", [STYLE_WARNING] = "warning",
    [STYLE_FLAME] = "flame",
};
/* In the order of enum attribute's bits. */
static const char *const attribute_names[] = {"bold", "dim", "underline", "reverse", NULL};
/* From DEFAULT_COLOUR on, in ANSI's order. */
static const char *const colour_names[] = {"default", "black",   "red",  "green", "yellow",
                                           "blue",    "magenta", "cyan", "white", NULL};

enum { BASIC_COLOURS = 8, CUBE_START = 16, CUBE_SIDE = 6, GREY_START = 232, RICH_COLOURS = 256 };

struct theme theme_plain(void)
{
    static const unsigned attributes[STYLE_COUNT] = {
        [STYLE_DIM] = ATTRIBUTE_DIM,         [STYLE_STRONG] = ATTRIBUTE_BOLD,  [STYLE_TAB] = ATTRIBUTE_BOLD,
        [STYLE_CURSOR] = ATTRIBUTE_REVERSE,  [STYLE_WARNING] = ATTRIBUTE_BOLD, [STYLE_KEY] = ATTRIBUTE_BOLD,
        [STYLE_MATCH] = ATTRIBUTE_UNDERLINE,
    };
    const struct colour none = {DEFAULT_COLOUR, DEFAULT_COLOUR};
    struct theme theme = {0};
    for (size_t i = 0; i < STYLE_COUNT; i++)
        theme.looks[i] = (struct look){none, none, attributes[i]};
    return theme;
}

const char *theme_built_in(const char *name)
{
    for (const char *const *entry = embedded_themes; name && *entry; entry += 2)
        if (strcmp(entry[0], name) == 0)
            return entry[1];
    return NULL;
}

/* Keeps the channels that reach more than half of the strongest. A grey has no likeness but the default. */
static int16_t nearest_basic(int rich)
{
    if (rich < CUBE_START)
        return (int16_t)(rich % BASIC_COLOURS);
    const int cube = rich - CUBE_START;
    const int red = cube / (CUBE_SIDE * CUBE_SIDE), green = cube / CUBE_SIDE % CUBE_SIDE, blue = cube % CUBE_SIDE;
    if (rich >= GREY_START || (red == green && green == blue))
        return DEFAULT_COLOUR;
    const int warmest = MAX(red, green);
    const int half = MAX(warmest, blue) / 2;
    return (int16_t)((red > half) | (green > half) << 1 | (blue > half) << 2);
}

static bool read_single_colour(const cJSON *item, struct colour *colour)
{
    if (cJSON_IsNumber(item)) {
        *colour = (struct colour){DEFAULT_COLOUR, DEFAULT_COLOUR};
        if (item->valueint < 0 || item->valueint >= RICH_COLOURS || item->valuedouble != item->valueint)
            return false;
        *colour = (struct colour){(int16_t)item->valueint, nearest_basic(item->valueint)};
        return true;
    }
    const int found = document_find_name(colour_names, cJSON_GetStringValue(item));
    colour->rich = colour->basic = (int16_t)(found + DEFAULT_COLOUR);
    return found >= 0;
}

/* A name, a number, or a pair of them: for 256 colours and for 8. */
static bool read_colour(const struct document *document, const cJSON *member, const cJSON *item, struct colour *colour)
{
    struct colour second;
    if (cJSON_IsArray(item) && cJSON_GetArraySize(item) == 2 && read_single_colour(item->child, colour) &&
        read_single_colour(item->child->next, &second)) {
        colour->basic = second.basic;
        return true;
    }
    return read_single_colour(item, colour) ||
           document_fail_choice(document, member, "needs a colour: 0 to 255, or one of", colour_names);
}

static bool read_attributes(const struct document *document, const cJSON *member, unsigned *attributes)
{
    bool is_valid = cJSON_IsArray(member);
    *attributes = 0;
    for (const cJSON *item = member->child; item && is_valid; item = item->next) {
        const int bit = document_find_name(attribute_names, cJSON_GetStringValue(item));
        is_valid = bit >= 0;
        *attributes |= is_valid ? 1U << bit : 0;
    }
    return is_valid || document_fail_choice(document, member, "needs a list of", attribute_names);
}

static bool read_look(const struct document *document, const cJSON *style, struct look *look)
{
    enum { FOREGROUND, BACKGROUND, ATTRIBUTES };
    static const char *const keys[] = {"foreground", "background", "attributes", NULL};
    if (!cJSON_IsObject(style))
        return document_fail_choice(document, style, "needs an object with", keys);
    for (const cJSON *member = style->child; member; member = member->next) {
        const int key = document_find_name(keys, member->string);
        if (key < 0)
            return document_fail_choice(document, member, "is not one of", keys);
        struct colour *colour = key == FOREGROUND ? &look->foreground : &look->background;
        if (key == ATTRIBUTES ? !read_attributes(document, member, &look->attributes)
                              : !read_colour(document, member, member, colour))
            return false;
    }
    return true;
}

static bool read_styles(const struct document *document, const cJSON *styles, struct theme *theme)
{
    if (!cJSON_IsObject(styles))
        return document_fail(document, styles, "needs an object");
    for (const cJSON *member = styles->child; member; member = member->next) {
        const int style = document_find_name(style_names, member->string);
        if (style < 0)
            return document_fail_choice(document, member, "is not one of", style_names);
        if (!read_look(document, member, &theme->looks[style]))
            return false;
    }
    return true;
}

static bool read_hues(const struct document *document, const cJSON *hues, struct theme *theme)
{
    static const char problem[] = "needs a list of at most 8 hues, each a list of 1 to 4 colours";
    if (!cJSON_IsArray(hues))
        return document_fail(document, hues, problem);
    theme->hue_count = 0;
    for (const cJSON *shades = hues->child; shades; shades = shades->next) {
        if (theme->hue_count == THEME_HUES || !cJSON_IsArray(shades) || !shades->child ||
            cJSON_GetArraySize(shades) > THEME_SHADES)
            return document_fail(document, hues, problem);
        struct hue *hue = &theme->hues[theme->hue_count++];
        hue->shade_count = 0;
        for (const cJSON *shade = shades->child; shade; shade = shade->next)
            if (!read_colour(document, hues, shade, &hue->shades[hue->shade_count++]))
                return false;
    }
    return true;
}

static bool read_members(const struct document *document, struct theme *theme)
{
    enum { STYLES, FILLS };
    static const char *const keys[] = {"styles", "fills", "base", "description", NULL};
    for (const cJSON *member = document->root->child; member; member = member->next) {
        const int key = document_find_name(keys, member->string);
        if (key < 0)
            return document_fail_choice(document, member, "is not one of", keys);
        if ((key == STYLES && !read_styles(document, member, theme)) ||
            (key == FILLS && !read_hues(document, member, theme)))
            return false;
    }
    return true;
}

/* A built-in theme has no base of its own. */
static bool read_base(const struct document *document, struct theme *theme)
{
    const cJSON *name = cJSON_GetObjectItemCaseSensitive(document->root, "base");
    if (!name)
        return true;
    const char *text = theme_built_in(cJSON_GetStringValue(name));
    if (!text)
        return document_fail(document, name, "needs the name of a built-in theme");
    struct document base = {.file = name->valuestring, .text = slice_of(text), .diag = document->diag};
    const bool is_valid = document_parse(&base) && read_members(&base, theme);
    cJSON_Delete(base.root);
    return is_valid;
}

bool theme_parse(struct slice text, const char *file, struct theme *theme, struct diag *diag)
{
    struct document document = {.file = file, .text = text, .diag = diag};
    struct theme parsed = theme_plain();
    const bool is_valid =
        document_parse(&document) && read_base(&document, &parsed) && read_members(&document, &parsed);
    cJSON_Delete(document.root);
    if (is_valid)
        *theme = parsed;
    return is_valid;
}
