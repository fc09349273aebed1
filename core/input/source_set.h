/* The insides of sources. Private to core/input. */
#ifndef NCPROF_INPUT_SOURCE_SET_H
#define NCPROF_INPUT_SOURCE_SET_H

#include "core/base/string_table.h"
#include "core/input/source.h"
#include "core/input/supplier.h"

/* A file or folder that is held in memory. */
struct source_member {
    struct slice bytes;
    int64_t modified;
    struct source *parent, *first_child, *next_sibling;
};

struct source_set {
    pthread_mutex_t lock; /* for the arena, the pipes and the noted paths */
    struct arena arena;
    struct expansion_limit expansion;
    source_list pipes;
    struct strings member_names; /* with members, the map from a name to its source */
    source_list members;
    struct text *noted_paths; /* or NULL */
};

/* Finds or adds the member `name` of a folder in memory. */
struct source *source_add_member(struct source *folder, struct slice name, bool is_folder, struct diag *diag);

#endif
