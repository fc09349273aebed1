/* gzip, zstd and xz, told by their first bytes. */
#include <inttypes.h>
#include <limits.h>
#ifdef HAVE_XZ
#include <lzma.h>
#endif
#ifdef HAVE_ZSTD
#include <zstd.h>
#include <zstd_errors.h>
#endif

#include "core/base/limits.h"
#include "core/base/zlib_memory.h"
#include "core/input/supplier.h"

enum outcome { GOING_ON, MEMBER_ENDED, DAMAGED, UNSUPPORTED, WINDOW_TOO_LARGE, NO_MEMORY };

/* One step's buffers. A codec takes from `in`, and adds to `written`. */
struct step {
    struct slice in;
    char *out;
    size_t room, written;
};

union codec_state {
    z_stream gzip;
#ifdef HAVE_XZ
    lzma_stream xz;
#endif
#ifdef HAVE_ZSTD
    ZSTD_DStream *zstd;
#endif
};

struct codec {
    const char *name;
    struct slice magic;
    /* NULL in a build without the library. A header may ask for a window of up to 2^`window_bits` bytes. */
    bool (*begin)(union codec_state *state, int window_bits);
    enum outcome (*step)(union codec_state *state, struct step *step);
    void (*end)(union codec_state *state);
};

static bool gzip_begin(union codec_state *state, int window_bits)
{
    (void)window_bits;
    state->gzip = zlib_new_stream();
    return inflateInit2(&state->gzip, ZLIB_GZIP_WINDOW) == Z_OK;
}

static enum outcome gzip_step(union codec_state *state, struct step *step)
{
    z_stream *gzip = &state->gzip;
    gzip->next_in = (const Bytef *)step->in.data;
    gzip->avail_in = (uInt)slice_head(step->in, UINT_MAX).length;
    gzip->next_out = (Bytef *)step->out;
    gzip->avail_out = (uInt)(step->room < UINT_MAX ? step->room : UINT_MAX);
    const int status = inflate(gzip, Z_NO_FLUSH);
    step->in = slice_from(step->in, (size_t)((const char *)gzip->next_in - step->in.data));
    step->written = (size_t)((char *)gzip->next_out - step->out);
    if (status == Z_OK || status == Z_BUF_ERROR)
        return GOING_ON;
    if (status == Z_STREAM_END)
        return MEMBER_ENDED;
    return status == Z_MEM_ERROR ? NO_MEMORY : DAMAGED;
}

static void gzip_end(union codec_state *state)
{
    inflateEnd(&state->gzip);
}

#ifdef HAVE_XZ
static void *xz_allocate(void *context, size_t count, size_t size)
{
    (void)context;
    return memory_alloc(count, size);
}

static bool xz_begin(union codec_state *state, int window_bits)
{
    enum { DECODER_BYTES = 1 << 20 };
    static const lzma_allocator allocator = {xz_allocate, zlib_release, NULL};
    state->xz.allocator = &allocator;
    return lzma_stream_decoder(&state->xz, ((uint64_t)1 << window_bits) + DECODER_BYTES, 0) == LZMA_OK;
}

static enum outcome xz_step(union codec_state *state, struct step *step)
{
    lzma_stream *xz = &state->xz;
    xz->next_in = (const uint8_t *)step->in.data;
    xz->avail_in = step->in.length;
    xz->next_out = (uint8_t *)step->out;
    xz->avail_out = step->room;
    const lzma_ret status = lzma_code(xz, LZMA_RUN);
    step->in = slice_from(step->in, step->in.length - xz->avail_in);
    step->written = step->room - xz->avail_out;
    if (status == LZMA_OK || status == LZMA_BUF_ERROR)
        return GOING_ON;
    if (status == LZMA_STREAM_END)
        return MEMBER_ENDED;
    if (status == LZMA_OPTIONS_ERROR)
        return UNSUPPORTED;
    if (status == LZMA_MEMLIMIT_ERROR)
        return WINDOW_TOO_LARGE;
    return status == LZMA_MEM_ERROR ? NO_MEMORY : DAMAGED;
}

static void xz_end(union codec_state *state)
{
    lzma_end(&state->xz);
}
#define XZ_FUNCTIONS xz_begin, xz_step, xz_end
#else
#define XZ_FUNCTIONS NULL, NULL, NULL
#endif

#ifdef HAVE_ZSTD
static bool zstd_begin(union codec_state *state, int window_bits)
{
    state->zstd = ZSTD_createDStream();
    if (!state->zstd || ZSTD_isError(ZSTD_initDStream(state->zstd)))
        return false;
#if ZSTD_VERSION_NUMBER >= 10400
    const int most = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound;
    ZSTD_DCtx_setParameter(state->zstd, ZSTD_d_windowLogMax, window_bits < most ? window_bits : most);
#else
    (void)window_bits;
#endif
    return true;
}

static enum outcome zstd_step(union codec_state *state, struct step *step)
{
    ZSTD_inBuffer in = {step->in.data, step->in.length, 0};
    ZSTD_outBuffer out = {step->out, step->room, 0};
    const size_t status = ZSTD_decompressStream(state->zstd, &out, &in);
    step->in = slice_from(step->in, in.pos);
    step->written = out.pos;
    switch (ZSTD_getErrorCode(status)) {
    case ZSTD_error_no_error:
        return status == 0 ? MEMBER_ENDED : GOING_ON;
    case ZSTD_error_dictionary_wrong:
        return UNSUPPORTED;
    case ZSTD_error_frameParameter_windowTooLarge:
        return WINDOW_TOO_LARGE;
    case ZSTD_error_memory_allocation:
        return NO_MEMORY;
    default:
        return DAMAGED;
    }
}

static void zstd_end(union codec_state *state)
{
    ZSTD_freeDStream(state->zstd);
}
#define ZSTD_FUNCTIONS zstd_begin, zstd_step, zstd_end
#else
#define ZSTD_FUNCTIONS NULL, NULL, NULL
#endif

enum { LONGEST_MAGIC = 6, MEBIBYTE_BITS = 20, MOST_WINDOW_BITS = 32 };
enum { GZIP, XZ, ZSTD };
static const struct codec codecs[] = {
    [GZIP] = {"gzip", {"\x1f\x8b", 2}, gzip_begin, gzip_step, gzip_end},
    [XZ] = {"xz", {"\xfd\x37\x7a\x58\x5a\x00", 6}, XZ_FUNCTIONS},
    [ZSTD] = {"zstd", {"\x28\xb5\x2f\xfd", 4}, ZSTD_FUNCTIONS},
};

/* Of zstd, in 16 kinds: pzstd starts each member with one, and the index that ends a seekable file is another. */
static bool is_skippable_frame(struct slice head)
{
    return slice_starts(slice_from(head, 1), "\x2a\x4d\x18") && (head.data[0] & 0xf0) == 0x50;
}

static const struct codec *codec_at(struct stream *stream)
{
    const struct slice head = stream_peek(stream, LONGEST_MAGIC);
    for (size_t i = 0; i < COUNT_OF(codecs); i++) {
        if (slice_equal(slice_head(head, codecs[i].magic.length), codecs[i].magic))
            return &codecs[i];
    }
    return is_skippable_frame(head) ? &codecs[ZSTD] : NULL;
}

struct decompressor {
    struct supplier supplier;
    const struct codec *codec; /* of the member in hand, or NULL */
    union codec_state state;
    uint64_t taken, given;
    struct expansion_limit *limit;
    bool is_in_archive;
    const uint64_t *stored_size; /* what the outermost layer has taken */
    bool has_stopped;
};

static void end_member(struct supplier *supplier)
{
    struct decompressor *self = (struct decompressor *)supplier;
    if (self->codec)
        self->codec->end(&self->state);
    self->codec = NULL;
}

/* A library allocates whatever window a header claims, so the claim has a limit: --max-expansion in MiB, rounded down
 * to a power of two. */
static int window_bits(const struct decompressor *self)
{
    int bits = LIMIT_WINDOW_BITS;
    while (bits < MOST_WINDOW_BITS && self->limit->times >> (bits + 1 - MEBIBYTE_BITS))
        bits++;
    return bits;
}

/* A file may be several compressed members in a row, with zeros as padding. */
static bool begin_member(struct stream *stream, struct decompressor *self)
{
    struct stream *inner = self->supplier.inner;
    const struct where file = {stream->name, 0};
    while (stream_peek(inner, 1).length && *inner->cursor == '\0')
        stream_skip(inner, 1);
    const struct codec *codec = codec_at(inner);
    if (!codec && stream_peek(inner, 1).length)
        diag_warn_partial(stream->diag, file, "ignored what follows the compressed data");
    if (!codec)
        return false;
    if (!codec->begin)
        return diag_fail(stream->diag, file, "this ncprof was built without %s; unpack the file first with `%s -d`",
                         codec->name, codec->name);
    memset(&self->state, 0, sizeof self->state);
    self->codec = codec;
    return diag_allocated(stream->diag, codec->begin(&self->state, window_bits(self)));
}

static bool stop_early(struct stream *stream, const struct decompressor *self, const char *state, const char *effect)
{
    const struct where file = {stream->name, 0};
    stream->is_truncated = true;
    if (self->given == 0)
        return diag_fail(stream->diag, file, "the %s data is %s", self->codec->name, state);
    diag_warn_partial(stream->diag, file, "the %s data is %s; %s", self->codec->name, state, effect);
    return false;
}

bool expansion_refuse(uint64_t times, const char *file, struct diag *diag)
{
    return diag_fail(diag, (struct where){file, 0},
                     "expands to more than the limit of %" PRIu64 " times its size; --max-expansion=N raises it",
                     times);
}

static bool has_expanded_too_far(const struct decompressor *self, size_t latest)
{
    struct expansion_limit *limit = self->limit;
    const bool is_past_own_size = self->given / limit->times > *self->stored_size;
    const bool is_past_archives =
        self->is_in_archive && atomic_fetch_add(&limit->from_members, latest) / limit->times > limit->size_of_archives;
    return (is_past_own_size && self->given > LIMIT_FREE_EXPANSION) ||
           ((is_past_own_size || is_past_archives) && atomic_fetch_add(&limit->excess, latest) > LIMIT_FREE_EXPANSION);
}

/* False when nothing more will come. */
static bool decompress_step(struct stream *stream, struct decompressor *self, struct step *step)
{
    struct stream *inner = self->supplier.inner;
    if (!self->codec && !begin_member(stream, self))
        return false;
    const size_t offered = (step->in = stream_peek(inner, 1)).length;
    const enum outcome outcome = self->codec->step(&self->state, step);
    stream_skip(inner, offered - step->in.length);
    self->taken += offered - step->in.length;
    self->given += step->written;

    if (has_expanded_too_far(self, step->written))
        return expansion_refuse(self->limit->times, stream->name, stream->diag);
    if (outcome == WINDOW_TOO_LARGE)
        return diag_fail(stream->diag, (struct where){stream->name, 0},
                         "the %s data needs a window above the limit of %d MiB; --max-expansion=N raises it to N MiB",
                         self->codec->name, 1 << (window_bits(self) - MEBIBYTE_BITS));
    if (outcome == NO_MEMORY)
        return diag_out_of_memory(stream->diag);
    if (outcome == UNSUPPORTED)
        return diag_fail(stream->diag, (struct where){stream->name, 0},
                         "the %s data needs a dictionary or a filter that ncprof lacks; unpack it first",
                         self->codec->name);
    /* A checksum comes last, so damage may show long after it has changed the text. */
    if (outcome == DAMAGED)
        return stop_early(stream, self, "damaged", "figures may be missing or wrong");
    if (outcome == MEMBER_ENDED)
        end_member(&self->supplier);
    else if (offered == 0 && step->written == 0)
        return stop_early(stream, self, "cut off", "only what could be unpacked is counted");
    return true;
}

static size_t read_decompressed(struct stream *stream, char *out, size_t room)
{
    struct decompressor *self = (struct decompressor *)stream->supplier;
    struct step step = {.room = room};
    step.out = out;
    while (step.written == 0 && !self->has_stopped)
        self->has_stopped = !decompress_step(stream, self, &step);
    return diag_ok(stream->diag) ? step.written : 0;
}

uint64_t stream_compressed_size(const struct stream *stream)
{
    return stream->supplier->read == read_decompressed ? *((const struct decompressor *)stream->supplier)->stored_size
                                                       : 0;
}

struct stream *stream_decompressed(struct stream *stream, struct expansion_limit *limit, bool is_in_archive)
{
    /* People compress a .pb.gz or a .ppk once more. */
    enum { MOST_LAYERS = 2 };
    for (int layer = 0; layer < MOST_LAYERS && stream && codec_at(stream); layer++) {
        const char *name = stream->name;
        struct diag *diag = stream->diag;
        const struct decompressor *outer = layer ? (const struct decompressor *)stream->supplier : NULL;
        struct decompressor *self =
            supplier_new(sizeof *self, (struct supplier){read_decompressed, end_member, stream});
        if (self) {
            self->limit = limit;
            self->is_in_archive = is_in_archive;
            self->stored_size = outer ? outer->stored_size : &self->taken;
        }
        stream = stream_new((struct supplier *)self, name, diag);
    }
    return stream;
}
