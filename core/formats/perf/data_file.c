/* Running `perf script` on a perf.data file. */
#include "core/formats/perf/data_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/formats/perf/command.h"

enum { MAGIC_SIZE = 8, COMPLAINT_SIZE = 8192, COMPLAINT_SHOWN = 600 };

#define ELSEWHERE "run `perf script -i perf.data > perf.txt` where it was recorded, and open perf.txt"
#define CUT_OFF "the recording is cut off, or `perf record` has not finished it"

/* A file without a name, which so is never left behind. -1 with errno on failure. */
static int open_temporary_file(void)
{
    const char *folder = getenv("TMPDIR");
    struct text path = {0};
    text_format(&path, "%s/ncprof-XXXXXX", folder && *folder ? folder : "/tmp");
    const int file = path.failed ? -1 : mkostemp(path.data, O_CLOEXEC);
    const int error = path.failed ? ENOMEM : errno;
    if (file >= 0)
        unlink(path.data);
    text_free(&path);
    errno = error;
    return file;
}

/* perf seeks in its input, so what comes from a pipe, an archive or a decompressor needs a file. So does a cut
 * recording, which is mended there. -1 on failure. */
static int copy_to_temporary_file(struct perf_script *script, struct stream *data)
{
    const int file = open_temporary_file();
    bool is_written = file >= 0;
    for (struct slice bytes; is_written && (bytes = stream_peek(data, 1)).length;) {
        const ssize_t written = write(file, bytes.data, bytes.length);
        is_written = written > 0 || errno == EINTR;
        stream_skip(data, written > 0 ? (size_t)written : 0);
    }
    if (is_written) {
        struct perf_data_header header = perf_data_read_header(file);
        script->is_cut = perf_data_is_cut(&header);
        is_written = !script->is_cut || perf_data_mend(&header);
    }
    if (!is_written || lseek(file, 0, SEEK_SET) != 0)
        diag_fail(data->diag, (struct where){data->name, 0},
                  "cannot make the temporary copy that perf needs: %s. Set TMPDIR to a folder with room for it",
                  strerror(errno));
    if (diag_ok(data->diag))
        return file;
    if (file >= 0)
        close(file);
    return -1;
}

/* The source's file, if it is on disk and not compressed; else -1. */
static int open_in_place(const struct source *source)
{
    const char *path = source_disk_path(source);
    const int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    char magic[MAGIC_SIZE];
    if (file < 0 ||
        (pread(file, magic, sizeof magic, 0) == MAGIC_SIZE && perf_is_data_file((struct slice){magic, sizeof magic})))
        return file;
    close(file);
    return -1;
}

/* `perf record --threads` and `--kcore` make a folder, whose file "data" is only the head. NULL for a lone file. */
static const char *folder_of_recording(struct source *source, struct diag *diag)
{
    struct source *folder = strcmp(source->base, "data") == 0 ? source_parent(source, diag) : NULL;
    const bool has_parts =
        source_child(folder, SLICE("data.0"), diag) || source_child(folder, SLICE("kcore_dir"), diag);
    return has_parts ? source_disk_path(folder) : NULL;
}

/* This is perf's own rule. It is applied here, since perf would name a file and an option that the user never gave, and
 * does not apply it to what it reads as a stream. */
static bool check_owner(const struct perf_script *script, int file)
{
    struct stat status;
    return fstat(file, &status) != 0 || status.st_uid == 0 || status.st_uid == geteuid() ||
           diag_fail(script->diag, (struct where){script->name, 0},
                     "it belongs to another user, and perf reads only your own recordings and root's. If you trust "
                     "it, open a copy, or run `perf script --force -i FILE | ncprof`");
}

/* The file for perf to read. -1 on failure. */
static int open_input(struct perf_script *script, const struct source *source, struct stream *data, bool is_in_folder)
{
    const int file = open_in_place(source);
    if (file < 0)
        return copy_to_temporary_file(script, data);
    const struct perf_data_header header = perf_data_read_header(file);
    const bool is_allowed = check_owner(script, file);
    if (is_allowed && (is_in_folder || !perf_data_is_cut(&header)))
        return file;
    close(file);
    return is_allowed ? copy_to_temporary_file(script, data) : -1;
}

static void start_process(struct perf_script *script, const struct perf_command *command, int input)
{
    const struct process_spec spec = {
        .arguments = command->arguments,
        .environment = command->environment,
        .input = {CHANNEL_DESCRIPTOR, input},
        .output = {.kind = CHANNEL_PIPE},
        .errors = {script->complaints >= 0 ? CHANNEL_DESCRIPTOR : CHANNEL_NULL, script->complaints},
    };
    const struct where where = {script->name, 0};
    const enum process_outcome outcome = process_start(&script->process, &spec);
    if (outcome == PROCESS_NOT_INSTALLED)
        diag_fail(script->diag, where,
                  "reading perf.data needs perf, which is not installed. Install it (the package is linux-perf, "
                  "linux-tools-generic or perf), or " ELSEWHERE);
    else if (outcome == PROCESS_NOT_STARTED)
        diag_fail(script->diag, where, "cannot run perf: %s", strerror(script->process.error_number));
    else
        script->text = stream_from_fd(script->process.output, script->name, script->diag);
}

/* The file goes to perf as its standard input, so that no name of the user's is among the arguments but a folder's. */
static void start_on_file(struct perf_script *script, int input, const char *folder, struct perf_binaries *binaries)
{
    const struct perf_data_header header = perf_data_read_header(input);
    struct text input_name = {0};
    struct perf_command command = {0};
    if (folder)
        text_format(&input_name, "%s%s", folder[0] == '/' ? "" : "./", folder);
    else
        text_append_string(&input_name, header.is_streamed ? "-" : "/dev/stdin");
    if (diag_allocated(script->diag, !input_name.failed && perf_binaries_read(binaries, &header)) &&
        perf_command_make(&command, text_string(&input_name), perf_data_has_tracepoints(&header), script->diag))
        start_process(script, &command, input);
    text_free(&command.cache_folder);
    text_free(&input_name);
}

bool perf_script_start(struct perf_script *script, struct source *source, struct stream *data,
                       struct perf_binaries *binaries, struct diag *diag)
{
    *script = (struct perf_script){.name = source->name, .diag = diag};
    const char *folder = folder_of_recording(source, diag);
    const int input = open_input(script, source, data, folder != NULL);
    script->complaints = open_temporary_file();
    if (input >= 0) {
        start_on_file(script, input, folder, binaries);
        close(input);
    }
    if (!script->text)
        return perf_script_finish(script, false);
    progress_begin(diag->progress, 0); /* nobody knows how much perf will print */
    return true;
}

/* The start of what perf wrote to standard error, as one line. */
static void read_complaint(int file, char complaint[COMPLAINT_SIZE])
{
    const ssize_t size = file < 0 ? 0 : pread(file, complaint, COMPLAINT_SIZE - 1, 0);
    size_t length = 0;
    for (ssize_t i = 0; i < size; i++)
        if (!is_blank(complaint[i]))
            complaint[length++] = complaint[i];
        else if (length && complaint[length - 1] != ' ')
            complaint[length++] = ' ';
    complaint[slice_trim_end((struct slice){complaint, length}).length] = '\0';
}

bool perf_script_finish(struct perf_script *script, bool gave_samples)
{
    struct diag *diag = script->diag;
    stream_close(script->text);
    if (!diag_ok(diag))
        process_stop(&script->process);
    const bool succeeded = process_wait(&script->process);
    char complaint[COMPLAINT_SIZE];
    read_complaint(script->complaints, complaint);
    if (script->complaints >= 0)
        close(script->complaints);

    const struct where where = {script->name, 0};
    const bool has_lost = strstr(complaint, " lost ") != NULL;
    const bool is_cut = script->is_cut || strstr(complaint, "unexpected end of event stream");
    complaint[COMPLAINT_SHOWN] = '\0';
    const char *said = *complaint ? complaint : "it gave no reason";
    const int status = script->process.exit_status;
    if (!diag_ok(diag))
        return false;
    if (!gave_samples && is_cut)
        return diag_fail(diag, where, CUT_OFF ", and `perf script` finds no sample in what is left (%s)", said);
    if (!gave_samples && script->process.signal)
        return diag_fail(diag, where, "`perf script` was ended by a signal (%s), so the file may be damaged",
                         strsignal(script->process.signal));
    if (!gave_samples && !succeeded)
        return diag_fail(diag, where, "`perf script` failed with status %d (%s). You can " ELSEWHERE, status, said);
    if (!gave_samples)
        return diag_fail(diag, where, "`perf script` found no samples (%s)", said);
    if (is_cut)
        diag_warn_partial(diag, where, CUT_OFF ", so its last samples and its source lines may be lost");
    if (!succeeded)
        diag_warn_partial(diag, where, "`perf script` stopped early with status %d (%s), so figures are too low",
                          status, said);
    else if (has_lost)
        diag_warn_partial(diag, where, "perf lost samples, so figures are too low: %s", complaint);
    else if (*complaint)
        diag_warn(diag, where, "perf says: %s", complaint);
    return true;
}
