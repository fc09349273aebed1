/* The distinct row and frame texts that one builder has met. Ranks repeat them, so each is taken apart once. */
#ifndef NCPROF_FORMATS_TAU_DICTIONARY_H
#define NCPROF_FORMATS_TAU_DICTIONARY_H

#include "core/formats/tau/names.h"
#include "core/symbols/symbolizer.h"

/* TAU writes one cost up to four times. Only flat rows count towards the total. */
enum tau_row_kind {
    TAU_ROW_FLAT,
    TAU_ROW_PATH,
    TAU_ROW_PATH_OR_FLAT, /* has an arrow, but is not in the group of paths: its thread decides */
    TAU_ROW_SAMPLE,
    TAU_ROW_REPEAT, /* by parameter or call site, or a sum of samples */
};

struct tau_row {
    struct slice name, groups; /* as written */
    enum tau_row_kind kind;
    bool is_phase;
    uint32_t first_frame, frame_count; /* in row_frames: the name, split at every arrow */
    uint32_t whole;                    /* the whole name as one frame, if the row may be flat */
    function_id function;              /* of a flat row, once known */
    uint32_t successor;                /* the row that last followed it in a text file, or NO_ID */
};

/* Each id is NO_ID until it is first needed. */
struct tau_frame {
    enum tau_tag tag;
    function_id function;
    uint32_t name;       /* in `names` */
    site_id site;        /* of a sample's frame */
    function_id site_of; /* the timer that `site` was made for, or NO_ID for the frame's own function */
};

struct tau_dictionary {
    struct builder *builder;
    struct diag *diag;
    struct symbolizer *symbolizer; /* borrowed; NULL without --binary */

    struct strings row_keys;
    VECTOR(struct tau_row) rows;
    id_vector row_frames;
    struct strings frame_texts; /* squeezed */
    VECTOR(struct tau_frame) frames;
    struct strings names; /* demangled, without locations */
    struct strings event_texts;
    id_vector event_counters;
    struct text key, storage;
};

/* All of these give NO_ID on failure, which is in the diag. */
uint32_t tau_row(struct tau_dictionary *dictionary, struct slice name, struct slice groups);
uint32_t tau_frame(struct tau_dictionary *dictionary, struct slice squeezed);
uint32_t tau_event_name(struct tau_dictionary *dictionary, struct slice name);

counter_id tau_counter(struct tau_dictionary *dictionary, uint32_t event_name);
function_id tau_flat_function(struct tau_dictionary *dictionary, uint32_t row);
function_id tau_timer_function(struct tau_dictionary *dictionary, uint32_t frame);
/* Equal for a timer and for the samples that fell in a function of its name. */
uint32_t tau_frame_name(struct tau_dictionary *dictionary, uint32_t frame);
/* The sampled place, in `timer` unless that is NO_ID. */
site_id tau_sample_site(struct tau_dictionary *dictionary, uint32_t frame, function_id timer);

void tau_dictionary_free(struct tau_dictionary *dictionary);

static inline const uint32_t *tau_row_frames(const struct tau_dictionary *dictionary, const struct tau_row *row)
{
    return dictionary->row_frames.items + row->first_frame;
}

/* Whether the frame is a place in the code that a sample found, and not a timer or a sum. */
static inline bool tau_is_sampled(const struct tau_dictionary *dictionary, uint32_t frame)
{
    const enum tau_tag tag = dictionary->frames.items[frame].tag;
    return tag == TAU_UNWIND || tag == TAU_SAMPLE;
}

#endif
