/* Sorting the files and folders that the user named into runs: sets of files that one reader reads together. */
#ifndef NCPROF_FORMATS_LOAD_RUNS_H
#define NCPROF_FORMATS_LOAD_RUNS_H

#include "core/formats/load/load.h"

struct run {
    const struct reader *reader;
    source_list files;
    struct source *named_after; /* its folder, if that was gathered, or else its first file */
    enum membership membership;
    enum certainty certainty;
};

struct runs {
    VECTOR(struct run) list;
    struct strings keys; /* with run_of_key, the map from a reader and its key to the run */
    id_vector run_of_key;
    bool takes_program;     /* among the inputs, as gprof and pprof do */
    struct source *program; /* if one was there */
    bool are_divided;       /* among shards */
};

/* `forced` is the reader of --format, or NULL. On success there is at least one run. */
bool runs_find(const source_list *inputs, const struct reader *forced, struct runs *runs, struct choices *choices,
               struct diag *diag);
/* Keeps only a shard's share of the files, and fills in the run's id. A run may be left with no file. */
bool runs_keep_shard(struct runs *runs, struct shard *shard, struct diag *diag);
void runs_free(struct runs *runs);

/* For the search of folders. */
bool runs_add_file(struct runs *runs, const struct source_head *head, const struct reader *reader,
                   enum certainty certainty, struct diag *diag);
/* Adds a folder's run, to the run that has its key if there is one. Both take the run's files over. */
bool runs_join(struct runs *runs, struct run *run, struct diag *diag);
bool runs_add(struct runs *runs, struct run *run, struct diag *diag);
/* Adds the one profile that a folder holds. If it holds several, fails and lists them in `choices`. */
bool runs_find_in_folder(struct source *folder, const struct reader *forced, struct runs *runs, struct choices *choices,
                         struct diag *diag);

#endif
