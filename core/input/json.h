/* A pull parser for JSON of any size and depth. The caller walks the document:
 *
 *     if (json_enter_object(json))
 *         while (json_next_member(json, &key))
 *             if (slice_is(key, "pid"))
 *                 json_u64(json, &pid);
 *
 * A value that the caller does not take is skipped, and so is one of another type than was asked for (the call is
 * then false). What was entered must be walked to its end, or left with json_leave(). At the first fault the parser
 * stops: every call is false from then on, so all loops end. The caller then looks at `state`, and either keeps what
 * was whole, with json_warn_partial(), or gives up, with json_refuse(). */
#ifndef NCPROF_INPUT_JSON_H
#define NCPROF_INPUT_JSON_H

#include "core/input/stream.h"

enum json_type { JSON_NOTHING, JSON_OBJECT, JSON_ARRAY, JSON_STRING, JSON_NUMBER, JSON_BOOLEAN, JSON_NULL };

enum json_state {
    JSON_SOUND,
    JSON_CUT, /* the data ended inside the document, or the stream failed */
    JSON_MALFORMED,
};

struct json {
    struct stream *stream;
    enum json_state state;
    const char *problem; /* if malformed */
    uint64_t line;       /* from 1 */
    uint32_t depth;      /* how many objects and arrays are open */

    bool value_is_next, comma_is_next;
    uint64_t bytes_buffered; /* since the start, and so the offset of stream->end */
    struct text decoded;
};

/* Starts at the document, past a shell prompt if there is one. The stream stays the caller's. */
void json_begin(struct json *json, struct stream *stream);
/* Frees the parser's memory, and warns if a second document follows a sound one. `state` stays readable. */
void json_end(struct json *json);

/* The type of the next value, which is not taken. JSON_NOTHING if the parser has stopped. */
enum json_type json_peek(struct json *json);

bool json_enter_object(struct json *json);
bool json_enter_array(struct json *json);
/* Each moves to the next value, or is false at the end of the object or array, which is then closed. */
bool json_next_member(struct json *json, struct slice *key);
bool json_next_item(struct json *json);
/* Skips the rest of the innermost open object or array. */
void json_leave(struct json *json);
/* Skips the next value. Inside it only quotes and the number of brackets are checked. */
void json_skip(struct json *json);

/* Each takes the next value. When false, it writes nothing. Keys and strings last until the next call; their escapes
 * are undone, and they may hold any bytes. */
bool json_string(struct json *json, struct slice *value);
bool json_boolean(struct json *json, bool *value);
bool json_double(struct json *json, double *value);
/* Exact. A whole number may also be written as 5.0 or 1e3, up to 2^53. False for a fraction, or out of range. */
bool json_u64(struct json *json, uint64_t *value);
bool json_i64(struct json *json, int64_t *value);
/* A string, or a number as it is written: for ids, which writers give either way. */
bool json_string_or_number(struct json *json, struct slice *value);
/* For an array that should hold only numbers: the unchecked text between its bracket and the first closing one. */
bool json_flat_array(struct json *json, struct slice *inside);

static inline bool json_ok(const struct json *json)
{
    return json->state == JSON_SOUND;
}

static inline struct where json_where(const struct json *json)
{
    return (struct where){json->stream->name, json->line};
}

/* Stops the parser as malformed. `problem` is a literal such as "expected a frame number". Returns false. */
bool json_reject(struct json *json, const char *problem);

/* As diag_allocated(), and stops the parser too. */
static inline bool json_allocated(struct json *json, bool succeeded)
{
    if (!diag_allocated(json->stream->diag, succeeded))
        json_reject(json, "out of memory");
    return succeeded;
}

/* Both say where and why the parser stopped, and then `consequence`, such as "the names are missing".
 * json_refuse() makes that the diag's error, and returns false. */
bool json_refuse(const struct json *json, const char *consequence);
void json_warn_partial(const struct json *json, const char *consequence);

/* For probes, which have only the start of a file */

enum { JSON_ANY_DEPTH = 0 };

/* The text from the document's opening bracket on; empty if the head does not start like an object or an array. */
struct slice json_head_document(struct slice head);
/* Whether the head shows that key in an object at `depth`. The document is at 1, and arrays count too. */
bool json_head_has_key(struct slice head, uint32_t depth, const char *key);

#endif
