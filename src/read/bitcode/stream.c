#include "read/bitcode/stream.h"

#include <inttypes.h>

enum {
    WORD_BITS = 32,
    OUTER_WIDTH = 2,
    PLAIN_CHUNK = 6, // Of lengths, and of all the numbers of a record that is not abbreviated.
    CHARACTER_BITS = 6,
    // LLVM's longest has about a dozen. Literal fields take no room in a record, so without a limit
    // a small file could stand for very many operands.
    MAX_FIELDS = 32,
};

// What an entry of a block starts with.
enum {
    MARK_END,
    MARK_BLOCK,
    MARK_DEFINITION,
    MARK_PLAIN_RECORD,
    FIRST_ABBREVIATION,
};

typedef enum {
    FIELD_LITERAL,
    FIELD_FIXED,
    FIELD_CHUNKED,
    FIELD_ARRAY, // Of the field after it, which is the last.
    FIELD_CHARACTER,
    FIELD_BLOB,
} FieldKind;

typedef struct {
    FieldKind kind;
    uint64_t value; // The literal, or the width.
} Field;

typedef struct Abbreviation {
    const Field *fields;
    uint32_t scalar_count; // These come first, and the code is the first of them.
    FieldKind tail;        // FIELD_ARRAY, FIELD_BLOB, or FIELD_LITERAL if there is neither.
} Abbreviation;

static uint64_t last_bytes(const Stream *stream, uint64_t offset) {
    uint64_t word = 0;
    for (unsigned i = 0; offset + i < stream->length; i++)
        word |= (uint64_t)stream->bytes[offset + i] << 8 * i;
    return word;
}

// At least 57 bits. Those past the input are zero, so an overrun need only be noticed afterwards.
static inline uint64_t peek(const Stream *stream, uint64_t bit) {
    uint64_t word;
    if (UNLIKELY(bit / 8 + sizeof word > stream->length))
        return last_bytes(stream, bit / 8) >> bit % 8;
    memcpy(&word, stream->bytes + bit / 8, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word >> bit % 8;
}

static inline uint64_t read_fixed(Stream *stream, unsigned width) {
    uint64_t value = peek(stream, stream->bit) & ((UINT64_C(1) << width) - 1);
    stream->bit += width;
    return value;
}

uint64_t stream_read_chunked(Stream *stream, unsigned width) {
    uint64_t more = UINT64_C(1) << (width - 1);
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += width - 1) {
        uint64_t chunk = read_fixed(stream, width);
        value |= (chunk & (more - 1)) << shift;
        if (!(chunk & more))
            return value;
    }
    STREAM_FAIL(stream, "a number here has more than 64 bits");
}

// Most numbers have one or two chunks, and no branch could foresee which.
static inline uint64_t read_chunked(Stream *stream, unsigned width) {
    uint64_t word = peek(stream, stream->bit);
    uint64_t mask = (UINT64_C(1) << (width - 1)) - 1;
    uint64_t has_second = (word >> (width - 1)) & 1;
    if (width > WORD_BITS / 2 || (has_second & (word >> (2 * width - 1))))
        return stream_read_chunked(stream, width);
    stream->bit += width << has_second;
    return (word & mask) | ((word >> width) & mask & (0 - has_second)) << (width - 1);
}

static inline uint64_t read_field(Stream *stream, Field field) {
    static const char characters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    if (field.kind == FIELD_CHUNKED)
        return read_chunked(stream, (unsigned)field.value);
    if (field.kind == FIELD_FIXED)
        return read_fixed(stream, (unsigned)field.value);
    if (field.kind == FIELD_LITERAL)
        return field.value;
    return (uint64_t)characters[read_fixed(stream, CHARACTER_BITS)];
}

static void align_to_word(Stream *stream) {
    stream->bit = round_up(stream->bit, WORD_BITS);
}

// Sees that the block has room for `count` more items of at least `bits` each.
static inline void need_room(Stream *stream, const StreamBlock *block, uint64_t count,
                             uint64_t bits) {
    if (count >= INT32_MAX || stream->bit + count * bits > block->end)
        STREAM_FAIL(stream, "this record runs past the end of its block");
}

static Field define_field(Stream *stream) {
    enum {
        LITERAL_CHUNK = 8,
        KIND_BITS = 3,
        WIDTH_CHUNK = 5,
    };
    if (read_fixed(stream, 1))
        return (Field){FIELD_LITERAL, stream_read_chunked(stream, LITERAL_CHUNK)};
    uint64_t kind = read_fixed(stream, KIND_BITS);
    if (kind == FIELD_LITERAL || kind > FIELD_BLOB)
        STREAM_FAIL(stream, "this abbreviation has a field of the unknown kind %" PRIu64, kind);
    if (kind != FIELD_FIXED && kind != FIELD_CHUNKED)
        return (Field){(FieldKind)kind, CHARACTER_BITS};
    uint64_t width = stream_read_chunked(stream, WIDTH_CHUNK);
    if (width > WORD_BITS || (kind == FIELD_CHUNKED && width == 1))
        STREAM_FAIL(stream, "this abbreviation has a field of %" PRIu64 " bits", width);
    return (Field){width ? (FieldKind)kind : FIELD_LITERAL, width};
}

static bool is_scalar(Field field) {
    return field.kind != FIELD_ARRAY && field.kind != FIELD_BLOB;
}

static void define_abbreviation(Stream *stream, Abbreviations *list) {
    enum {
        COUNT_CHUNK = 5
    };
    uint64_t count = stream_read_chunked(stream, COUNT_CHUNK);
    if (count > MAX_FIELDS)
        STREAM_FAIL(stream, "this abbreviation has %" PRIu64 " fields, and the limit is %d", count,
                    MAX_FIELDS);
    Field *fields = NEW_UNINITIALISED(stream->arena, Field, count);
    for (uint32_t i = 0; i < count; i++)
        fields[i] = define_field(stream);
    uint32_t scalars = 0;
    while (scalars < count && is_scalar(fields[scalars]))
        scalars++;
    FieldKind tail = scalars < count ? fields[scalars].kind : FIELD_LITERAL;
    bool ends_well = tail == FIELD_ARRAY ? count == scalars + 2 && is_scalar(fields[scalars + 1]) &&
                                               fields[scalars + 1].kind != FIELD_LITERAL
                                         : count <= scalars + 1;
    if (scalars == 0 || !ends_well)
        STREAM_FAIL(stream, "this abbreviation has no code, or a misplaced array or blob");
    vec_push(stream->arena, list, (Abbreviation){fields, scalars, tail});
}

// The long records of globals, of which a library has thousands, are mostly numbers of one chunk.
static void read_mostly_small(Stream *stream, uint64_t *numbers, uint64_t count) {
    enum {
        MAX_RUN = 9
    };
    const uint64_t more_bits = UINT64_C(0x820820820820820);
    for (const uint64_t *end = numbers + count; numbers < end;) {
        uint64_t word = peek(stream, stream->bit);
        uint64_t run = MIN(trailing_zeros(word & more_bits) / PLAIN_CHUNK, MAX_RUN);
        run = MIN(run, (uint64_t)(end - numbers));
        stream->bit += run * PLAIN_CHUNK;
        for (uint64_t i = 0; i < run; i++, word >>= PLAIN_CHUNK)
            *numbers++ = word & low_bits(PLAIN_CHUNK - 1);
        if (run < MAX_RUN && numbers < end)
            *numbers++ = read_chunked(stream, PLAIN_CHUNK);
    }
}

static inline void read_array(Stream *stream, const StreamBlock *block, Field element) {
    uint64_t count = read_chunked(stream, PLAIN_CHUNK);
    need_room(stream, block, count, element.value);
    vec_reserve(stream->arena, &stream->operands, stream->operands.count + count);
    uint64_t *operands = stream->operands.items + stream->operands.count;
    stream->operands.count += (uint32_t)count;
    if (block->id == BLOCK_MODULE && element.kind == FIELD_CHUNKED && element.value == PLAIN_CHUNK)
        read_mostly_small(stream, operands, count);
    else
        for (uint64_t i = 0; i < count; i++)
            operands[i] = read_field(stream, element);
}

static void read_blob(Stream *stream, const StreamBlock *block) {
    uint64_t length = stream_read_chunked(stream, PLAIN_CHUNK);
    align_to_word(stream);
    need_room(stream, block, length, 8);
    stream->blob = (String){(const char *)stream->bytes + stream->bit / 8, (uint32_t)length};
    stream->bit += 8 * length;
    align_to_word(stream);
}

static void read_abbreviated(Stream *stream, const StreamBlock *block, uint64_t index) {
    if (index >= (uint64_t)block->shared.count + block->own.count)
        STREAM_FAIL(stream, "this record uses an abbreviation that is not defined");
    Abbreviation form = index < block->shared.count ? block->shared.items[index]
                                                    : block->own.items[index - block->shared.count];
    for (uint32_t i = 0; i < form.scalar_count; i++)
        stream->operands.items[i] = read_field(stream, form.fields[i]);
    stream->operands.count = form.scalar_count;
    if (form.tail == FIELD_ARRAY)
        read_array(stream, block, form.fields[form.scalar_count + 1]);
    else if (form.tail == FIELD_BLOB)
        read_blob(stream, block);
}

static void read_record(Stream *stream, const StreamBlock *block, uint64_t mark) {
    vec_reserve(stream->arena, &stream->operands, MAX_FIELDS);
    stream->blob.length = 0;
    if (mark == MARK_PLAIN_RECORD) {
        stream->operands.items[0] = read_chunked(stream, PLAIN_CHUNK);
        stream->operands.count = 1;
        read_array(stream, block, (Field){FIELD_CHUNKED, PLAIN_CHUNK});
    } else {
        read_abbreviated(stream, block, mark - FIRST_ABBREVIATION);
    }
    need_room(stream, block, 0, 0);
    stream->record.code = (uint32_t)MIN(stream->operands.items[0], UINT32_MAX);
    stream->record.operands = stream->operands.items + 1;
    stream->record.count = stream->operands.count - 1;
}

static StreamBlock enter_block(Stream *stream, uint64_t limit) {
    enum {
        ID_CHUNK = 8,
        WIDTH_CHUNK = 4,
    };
    uint64_t id = stream_read_chunked(stream, ID_CHUNK);
    uint64_t width = stream_read_chunked(stream, WIDTH_CHUNK);
    align_to_word(stream);
    uint64_t size = read_fixed(stream, WORD_BITS) * WORD_BITS;
    if (stream->bit + size > limit)
        STREAM_FAIL(stream, "this block would end at byte %" PRIu64 ", past the end of %s",
                    stream->start - 1 + (stream->bit + size) / 8,
                    limit == 8 * (uint64_t)stream->length ? "the bitcode, which may be cut short"
                                                          : "the block around it");
    if (width < OUTER_WIDTH || width > WORD_BITS)
        STREAM_FAIL(stream, "the entries of a block cannot start with %" PRIu64 " bits", width);
    StreamBlock block = {.id = (uint32_t)MIN(id, KNOWN_BLOCK_COUNT),
                         .width = (uint32_t)width,
                         .start = stream->bit,
                         .end = stream->bit + size};
    if (id < KNOWN_BLOCK_COUNT)
        block.shared = stream->shared[id];
    return block;
}

static inline uint64_t read_mark(Stream *stream, unsigned width) {
    stream->record.position = stream->start + (uint32_t)(stream->bit / 8);
    return read_fixed(stream, width);
}

// Abbreviations that are defined on the way go to `definitions`.
static Entry next_entry(Stream *stream, StreamBlock *block, StreamBlock *inner,
                        Abbreviations *definitions) {
    for (;;) {
        uint64_t mark = read_mark(stream, block->width);
        if (mark >= MARK_PLAIN_RECORD) {
            read_record(stream, block, mark);
            return ENTRY_RECORD;
        }
        if (mark == MARK_BLOCK) {
            *inner = enter_block(stream, block->end);
            return ENTRY_INNER_BLOCK;
        }
        if (mark == MARK_END) {
            align_to_word(stream);
            if (stream->bit != block->end)
                STREAM_FAIL(stream, "this block does not end where its length says");
            return ENTRY_END;
        }
        define_abbreviation(stream, definitions);
        need_room(stream, block, 0, 0);
    }
}

Entry stream_next(Stream *stream, StreamBlock *block, StreamBlock *inner) {
    return next_entry(stream, block, inner, &block->own);
}

static bool next_record(Stream *stream, StreamBlock *block, Abbreviations *definitions) {
    for (StreamBlock inner;; stream_skip(stream, &inner)) {
        Entry entry = next_entry(stream, block, &inner, definitions);
        if (entry != ENTRY_INNER_BLOCK)
            return entry == ENTRY_RECORD;
    }
}

bool stream_next_record(Stream *stream, StreamBlock *block) {
    return next_record(stream, block, &block->own);
}

void stream_read_block_info(Stream *stream, StreamBlock *block) {
    Abbreviations unwanted = {0};
    for (Abbreviations *list = &unwanted; next_record(stream, block, list);) {
        const Record *record = &stream->record;
        if (record->code == INFO_SET_BLOCK && record->count)
            list = record->operands[0] < KNOWN_BLOCK_COUNT ? &stream->shared[record->operands[0]]
                                                           : &unwanted;
    }
}

bool stream_next_outer_block(Stream *stream, StreamBlock *block) {
    uint64_t end = 8 * (uint64_t)stream->length;
    if (stream->bit >= end)
        return false;
    uint64_t mark = read_mark(stream, OUTER_WIDTH);
    if (mark == MARK_END) // Padding.
        return false;
    if (mark != MARK_BLOCK)
        STREAM_FAIL(stream, "a block of bitcode should start here");
    *block = enter_block(stream, end);
    return true;
}

// The header's words are the magic number, a version, the offset, the size and a processor.
static void unwrap(Stream *stream) {
    stream->bit = 2 * WORD_BITS;
    uint64_t offset = read_fixed(stream, WORD_BITS);
    uint64_t size = read_fixed(stream, WORD_BITS);
    if (offset + size > stream->length)
        STREAM_FAIL(stream,
                    "the wrapper says that the bitcode ends at byte %" PRIu64
                    ", past the end of the input",
                    offset + size);
    stream->bytes += offset;
    stream->start += (uint32_t)offset;
    stream->length = (uint32_t)size;
    if (!string_starts_with((String){(const char *)stream->bytes, stream->length}, BITCODE_MAGIC))
        STREAM_FAIL(stream, "this wrapper holds no bitcode");
}

Stream stream_open(Arena *arena, String input, SourcePos start) {
    Stream stream = {.bytes = (const uint8_t *)input.bytes,
                     .length = input.length,
                     .start = start,
                     .arena = arena,
                     .shared = NEW_ARRAY(arena, Abbreviations, KNOWN_BLOCK_COUNT),
                     .record.position = start};
    if (string_starts_with(input, WRAPPER_MAGIC))
        unwrap(&stream);
    stream.bit = WORD_BITS;
    return stream;
}
