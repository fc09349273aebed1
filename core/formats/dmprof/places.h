/* The addresses that buckets mention, and what the dmprof script has left on record about them. */
#ifndef NCPROF_FORMATS_DMPROF_PLACES_H
#define NCPROF_FORMATS_DMPROF_PLACES_H

#include "core/formats/reader.h"

enum place_text { PLACE_NAME, PLACE_FILE, PLACE_TEXTS };

/* What the records of names say of an address, which tells a name that is lost from one that nobody knew. */
enum place_record {
    PLACE_NOT_ON_RECORD,
    PLACE_ON_RECORD,    /* a cache lists it, or the symmap has its binary's place */
    PLACE_PAST_LISTING, /* a listing or the maps of the symmap end before it */
};

struct dmprof_place {
    uint64_t address;
    struct slice texts[PLACE_TEXTS]; /* empty while unknown */
    enum place_record record;
};

/* A zeroed table is empty and ready. */
struct dmprof_places {
    VECTOR(struct dmprof_place) list;
    struct id_map by_address;
    struct strings texts;
};

/* The index in the list, or NO_ID when memory runs out. */
uint32_t dmprof_add_place(struct dmprof_places *places, uint64_t address);
/* Copies the text. False when memory runs out. */
bool dmprof_describe_place(struct dmprof_places *places, uint32_t place, enum place_text which, struct slice text);
/* The next line of a cache, listing or map. A cut one is dropped with a warning. The stream may be NULL. */
bool dmprof_next_whole_line(struct stream *stream, struct slice *line);
/* Fills unknown texts from a cache of lines "ADDRESS TEXT". The file may be NULL. */
bool dmprof_read_cache(struct dmprof_places *places, enum place_text which, struct source *file, struct diag *diag);
void dmprof_free_places(struct dmprof_places *places);

/* Appends a C++ name as the caches have it and policies expect it: no arguments, template arguments or result. */
void dmprof_shorten_name(struct slice name, struct text *out);

#endif
