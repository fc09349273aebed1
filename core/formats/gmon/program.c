/* gmon.out does not name its program. All that ties the two is that the histogram ends where the code does. */
#include "core/formats/gmon/program.h"

#include <sys/stat.h>

#include "core/formats/gmon/records.h"

#define OTHER_WAY "or open gprof's report: gprof PROGRAM gmon.out > report.txt"

static bool fits(const struct binary *binary, struct slice bytes)
{
    return gmon_covers(bytes, binary->address_size, binary->text_end);
}

static struct binary *open_named(const char *path, const struct source *file, struct slice bytes, struct diag *diag)
{
    const struct where where = {path, 0};
    enum binary_problem problem;
    struct binary *binary = binary_open(path, &problem, diag);
    if (!binary) {
        diag_fail(diag, where, "not usable as the executable: %s", binary_explain(problem));
    } else if (binary_read_symbols(binary, NULL) && binary->is_stripped) {
        diag_fail(diag, where, "this executable is stripped; %s needs one with its symbols", file->name);
    } else if (binary->text_end != 0 && !fits(binary, bytes)) {
        diag_warn(diag, where,
                  "this is not the build that wrote %s (its code ends elsewhere), so the names may be wrong",
                  file->name);
    }
    if (diag_ok(diag))
        return binary;
    binary_close(binary);
    return NULL;
}

/* NULL unless the file is a program that was linked with -pg and fits. */
static struct binary *open_candidate(const struct source *entry, struct slice bytes, struct diag *diag)
{
    const char *path = entry->is_folder ? NULL : source_disk_path(entry);
    enum binary_problem problem;
    struct binary *binary = path ? binary_open(path, &problem, diag) : NULL;
    if (binary && binary_read_symbols(binary, NULL) && binary->writes_gmon && !binary->is_stripped &&
        fits(binary, bytes))
        return binary;
    binary_close(binary);
    return NULL;
}

static bool is_same_build(const struct binary *a, const struct binary *b)
{
    return a->inode == b->inode || (*a->build_id && strcmp(a->build_id, b->build_id) == 0);
}

static struct binary *search_folder(struct source *folder, const struct source *file, struct slice bytes,
                                    struct diag *diag)
{
    source_list entries = {0};
    struct binary *found = NULL;
    if (folder)
        source_list_folder(folder, &entries, diag);
    for (size_t i = 0; i < entries.count && diag_step(diag, 0); i++) {
        struct binary *candidate = open_candidate(entries.items[i], bytes, diag);
        if (!found) {
            found = candidate;
            continue;
        }
        if (candidate && !is_same_build(found, candidate))
            diag_fail(diag, (struct where){file->name, 0},
                      "both %s and %s could have written this; choose with --binary", found->path, candidate->path);
        binary_close(candidate);
    }
    vector_free(&entries);
    if (!found)
        diag_fail(
            diag, (struct where){file->name, 0},
            "this holds only addresses, and its executable was not found: give it with --binary=PROGRAM, " OTHER_WAY);
    if (diag_ok(diag))
        return found;
    binary_close(found);
    return NULL;
}

struct binary *gmon_find_program(const struct reading *reading, struct source *file, struct slice bytes)
{
    struct diag *diag = reading->diag;
    if (!binaries_are_supported()) {
        diag_fail(
            diag, (struct where){file->name, 0},
            "this holds only addresses, and ncprof cannot read the executable: build ncprof with libdw, " OTHER_WAY);
        return NULL;
    }
    const char *named = reading->options->binary;
    struct stat status;
    struct binary *program;
    if (named && (stat(named, &status) != 0 || !S_ISDIR(status.st_mode)))
        program = open_named(named, file, bytes, diag);
    else
        program =
            search_folder(named ? source_named(file->set, named, diag) : source_parent(file, diag), file, bytes, diag);

    const int64_t written = source_status(file).modified;
    if (program && written != 0 && program->modified > written)
        diag_warn(diag, (struct where){program->path, 0},
                  "this executable is newer than %s: if it was rebuilt, the names may be wrong", file->name);
    return program;
}
