/* The frames that a raw address stands for, as sites of one builder: named from the binaries where they are at hand,
 * and else called "0x…". Each address is worked out once. Not for several threads at once. */
#ifndef NCPROF_FORMATS_SHARED_ADDRESS_FRAMES_H
#define NCPROF_FORMATS_SHARED_ADDRESS_FRAMES_H

#include "core/formats/reader.h"
#include "core/symbols/mappings.h"

struct address_frames;

enum address_kind {
    ADDRESS_OF_INSTRUCTION, /* where a sample fell, or an address that the writer has already lowered */
    ADDRESS_OF_RETURN,      /* just past a call, so it is looked up less 1; its site keeps the address as given */
};

struct address_frame {
    site_id site;
    struct slice name; /* demangled, or "0x…" */
    struct slice file; /* or empty */
};

struct frame_chain {
    const struct address_frame *items; /* outermost first: each later one is inlined into the one before */
    size_t count;                      /* at least 1, unless the builder has failed */
    struct slice module;               /* the path of the mapping, or empty */
    bool is_named;
};

/* Fills reading->builder. `mappings` is indexed, may be empty, outlives the result and does not change meanwhile.
 * `profile` is the file that the addresses come from: its age and folder help to find the right binaries.
 * NULL on failure, which is in the diag. */
struct address_frames *address_frames_new(const struct reading *reading, const struct mappings *mappings,
                                          const struct source *profile);
/* What these two give lasts as long as `frames`. */
struct frame_chain address_frames_get(struct address_frames *frames, uint64_t address, enum address_kind kind);
/* For a file that says which mapping an address is in. `mapping` is an item of the table, or NULL. */
struct frame_chain address_frames_get_in(struct address_frames *frames, const struct mapping *mapping, uint64_t address,
                                         enum address_kind kind);
/* False when memory runs out. */
bool frame_chain_append_sites(struct frame_chain chain, id_vector *sites);
/* Call it once, at the end. If binaries were lacking, one warning says which and what to do, and ends with `remedy`,
 * an optional sentence on the format's own way to get names. */
void address_frames_report(struct address_frames *frames, const char *remedy);
/* Accepts NULL. */
void address_frames_free(struct address_frames *frames);

#endif
