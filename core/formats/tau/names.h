/* What the text of one TAU frame says: a tag, a name and a location. */
#ifndef NCPROF_FORMATS_TAU_NAMES_H
#define NCPROF_FORMATS_TAU_NAMES_H

#include "core/model/builder.h"

#define TAU_ARROW " => "
#define TAU_THROTTLED " [THROTTLED]"

/* Any tag makes a frame part of a sample. */
enum tau_tag { TAU_UNTAGGED, TAU_CONTEXT, TAU_SUMMARY, TAU_UNWIND, TAU_SAMPLE };

/* Sets `out` to the text, trimmed, with each run of blanks made one space. */
void tau_squeeze(struct slice text, struct text *out);
/* Removes a leading tag. */
enum tau_tag tau_take_tag(struct slice *frame);

/* These take a squeezed frame without its tag. What they give points into the frame and into `storage`. */
struct slice tau_without_locations(struct slice frame, struct text *storage);
struct function_spec tau_timer_spec(struct slice frame, struct text *storage);
/* `site` gets the sampled place, but no function. */
struct function_spec tau_sample_spec(struct slice frame, struct site_spec *site, struct text *storage);

#endif
