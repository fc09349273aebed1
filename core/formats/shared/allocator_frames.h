/* Which frames of a heap profile's stack are the allocator's own, so that self cost goes to its caller. */
#ifndef NCPROF_FORMATS_SHARED_ALLOCATOR_FRAMES_H
#define NCPROF_FORMATS_SHARED_ALLOCATOR_FRAMES_H

#include "core/model/builder.h"

enum frame_role {
    ROLE_NOT_YET_KNOWN,
    ROLE_PROGRAM,
    ROLE_IN_LIBRARY,  /* distributions strip the libraries, so the names of these frames cannot be trusted */
    ROLE_ENTRY_POINT, /* all that it calls is the allocator's too */
};

/* What is known of one builder's sites. A zeroed one is ready. */
struct allocator_frames {
    VECTOR(uint8_t) role_of_site;
};

/* How many frames to drop from the leaf end: all up to the outermost that is named like malloc or operator new, and
 * those next to it that lie in libtcmalloc or libjemalloc. It may be all of them. */
size_t allocator_frames_count(struct allocator_frames *known, const struct builder *builder, const site_id *leaf_first,
                              size_t depth);
/* For readers that build stacks from the root. */
enum frame_role allocator_frames_role(struct allocator_frames *known, const struct builder *builder, site_id site);
void allocator_frames_free(struct allocator_frames *known);

/* Any form of C++'s global operator new, demangled. */
bool allocator_is_operator_new(struct slice name);

#endif
