/* Reading settings.json, and finding the theme. */
#include "tui/theme/settings.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/small_file.h"
#include "tui/theme/document.h"

enum { LARGEST_FILE = 1 << 20 };

static bool read_flag(const struct document *document, const cJSON *member, bool set_when, bool *flag)
{
    *flag = (bool)cJSON_IsTrue(member) == set_when;
    return cJSON_IsBool(member) || document_fail(document, member, "needs true or false");
}

static bool read_setting(const struct document *document, const cJSON *member, struct settings *settings)
{
    enum { THEME, EXPORT, ASCII, WHOLE_NAMES, PANE };
    static const char *const keys[] = {"theme", "export", "ascii", "whole_names", "pane", NULL};
    static const char *const extensions[] = {"csv", "json", "txt", NULL};
    const char *value = cJSON_GetStringValue(member);
    switch (document_find_name(keys, member->string)) {
    case THEME:
        if (!value || strlen(value) >= sizeof settings->theme)
            return document_fail(document, member, "needs the name of a theme");
        memcpy(settings->theme, value, strlen(value) + 1);
        return true;
    case EXPORT: {
        const int found = document_find_name(extensions, value);
        if (found < 0)
            return document_fail_choice(document, member, "needs one of", extensions);
        settings->export_extension = extensions[found];
        return true;
    }
    case ASCII:
        return read_flag(document, member, true, &settings->ascii);
    case WHOLE_NAMES:
        return read_flag(document, member, true, &settings->whole_names);
    case PANE:
        return read_flag(document, member, false, &settings->no_pane);
    default:
        return document_fail_choice(document, member, "is not one of", keys);
    }
}

bool settings_parse(struct slice text, const char *file, struct settings *settings, struct diag *diag)
{
    struct document document = {.file = file, .text = text, .diag = diag};
    struct settings parsed = {0};
    bool is_valid = document_parse(&document);
    for (const cJSON *member = is_valid ? document.root->child : NULL; member && is_valid; member = member->next)
        is_valid = read_setting(&document, member, &parsed);
    cJSON_Delete(document.root);
    if (is_valid)
        *settings = parsed;
    return is_valid;
}

static void append_folder(struct text *path)
{
    const char *configuration = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
    if (configuration && *configuration)
        text_format(path, "%s/ncprof", configuration);
    else
        text_format(path, "%s/.config/ncprof", home ? home : "");
}

static bool read_file(const char *path, struct text *content, struct diag *diag)
{
    const int error = small_file_read(path, LARGEST_FILE, content);
    if (error)
        return diag_fail(diag, (struct where){path, 0}, "%s",
                         error == EFBIG ? "not a regular file of at most 1 MiB" : strerror(error));
    return diag_allocated(diag, !content->failed);
}

static struct where place_of_error(const struct diag *diag)
{
    return (struct where){diag->error_file, diag->error_line};
}

static void load_settings(struct settings *settings, struct diag *diag)
{
    struct text path = {0}, content = {0};
    struct diag attempt = {0};
    append_folder(&path);
    text_append_string(&path, "/settings.json");
    if (!path.failed && access(path.data, F_OK) == 0 &&
        !(read_file(path.data, &content, &attempt) &&
          settings_parse(text_slice(&content), path.data, settings, &attempt)))
        diag_warn(diag, place_of_error(&attempt), "%s; the default settings are used", attempt.error);
    diag_free(&attempt);
    text_free(&content);
    text_free(&path);
}

/* Some terminals tell their colours, as "foreground;background". */
static const char *default_theme_name(void)
{
    const struct slice colours = slice_of(getenv("COLORFGBG"));
    return slice_ends(colours, ";7") || slice_ends(colours, ";15") ? "light" : "dark";
}

static void load_built_in(const char *name, struct theme *theme, struct diag *diag)
{
    struct diag attempt = {0};
    if (!theme_parse(slice_of(theme_built_in(name)), name, theme, &attempt))
        diag_warn(diag, place_of_error(&attempt), "%s; no colours are used", attempt.error);
    diag_free(&attempt);
}

/* False if there is no such theme. A user's theme hides a built-in one of its name. */
static bool load_theme(const char *name, struct theme *theme, struct diag *diag)
{
    struct text path = {0}, content = {0};
    if (strchr(name, '/') || slice_ends(slice_of(name), ".json")) {
        text_append_string(&path, name);
    } else {
        append_folder(&path);
        text_format(&path, "/themes/%s.json", name);
    }
    const bool is_file = !path.failed && access(path.data, F_OK) == 0;
    struct diag attempt = {0};
    if (is_file &&
        !(read_file(path.data, &content, &attempt) && theme_parse(text_slice(&content), path.data, theme, &attempt)))
        diag_warn(diag, place_of_error(&attempt), "%s; the default theme is used", attempt.error);
    else if (!is_file && theme_built_in(name))
        load_built_in(name, theme, diag);
    diag_free(&attempt);
    text_free(&content);
    text_free(&path);
    return is_file || theme_built_in(name);
}

static void append_theme_names(struct text *out)
{
    for (const char *const *entry = embedded_themes; *entry; entry += 2)
        text_format(out, "%s%s", entry == embedded_themes ? "" : ", ", *entry);
    struct text path = {0};
    append_folder(&path);
    text_append_string(&path, "/themes");
    DIR *folder = path.failed ? NULL : opendir(path.data);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        struct slice name = slice_of(entry->d_name);
        if (slice_take_end(&name, ".json"))
            text_format(out, ", %.*s", SLICE_SHOWN(name));
    }
    if (folder)
        closedir(folder);
    text_free(&path);
}

bool settings_load(const char *theme_name, struct settings *settings, struct theme *theme, struct diag *diag)
{
    *settings = (struct settings){0};
    *theme = theme_plain();
    load_settings(settings, diag);
    load_built_in(default_theme_name(), theme, diag);
    const char *name = theme_name ? theme_name : settings->theme;
    if (load_theme(*name ? name : default_theme_name(), theme, diag))
        return true;
    struct text names = {0};
    append_theme_names(&names);
    if (theme_name)
        diag_usage(diag, "no theme is called '%s'; there are: %s", name, text_string(&names));
    else
        diag_warn(diag, (struct where){.file = "settings.json"},
                  "no theme is called '%s', so the default is used; there are: %s", name, text_string(&names));
    text_free(&names);
    return !theme_name;
}
