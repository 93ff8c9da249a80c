// LLVM's bitstream container: nested blocks of records, each a code and a list of numbers.
// Every length is checked against what is left of its block before anything is allocated for it.
#ifndef WAVELC_READ_BITCODE_STREAM_H
#define WAVELC_READ_BITCODE_STREAM_H

#include "base/vec.h"
#include "read/bitcode/codes.h"

#define BITCODE_MAGIC "BC\xC0\xDE"
#define WRAPPER_MAGIC "\xDE\xC0\x17\x0B"

typedef struct {
    uint32_t code;
    uint32_t count;
    const uint64_t *operands;
    SourcePos position;
} Record;

typedef VEC(struct Abbreviation) Abbreviations;

typedef struct {
    uint32_t id;
    uint32_t width; // Of the number that starts each entry.
    uint64_t start; // In bits.
    uint64_t end;
    Abbreviations shared; // With all blocks of its kind.
    Abbreviations own;
} StreamBlock;

typedef struct {
    const uint8_t *bytes;
    uint32_t length;
    SourcePos start;
    uint64_t bit;
    Arena *arena;
    Abbreviations *shared; // For each id below KNOWN_BLOCK_COUNT.
    // The last record. Its operands are good until the next is read.
    Record record;
    String blob;
    VEC(uint64_t) operands;
} Stream;

typedef enum {
    ENTRY_END,
    ENTRY_RECORD,
    ENTRY_INNER_BLOCK,
} Entry;

// Takes off the wrapper, if any, and the magic number.
Stream stream_open(Arena *arena, String input, SourcePos start);
// Finds the next block of the file's top level. Returns false if there is none.
bool stream_next_outer_block(Stream *stream, StreamBlock *block);
// At an inner block it fills in `inner`, which the caller then reads to its end or skips.
Entry stream_next(Stream *stream, StreamBlock *block, StreamBlock *inner);
// Skips inner blocks. Returns false at the end.
bool stream_next_record(Stream *stream, StreamBlock *block);
// Reads the block that defines shared abbreviations.
void stream_read_block_info(Stream *stream, StreamBlock *block);
// Reads a number that is written in chunks of `width` bits.
uint64_t stream_read_chunked(Stream *stream, unsigned width);

static inline void stream_skip(Stream *stream, const StreamBlock *block) {
    stream->bit = block->end;
}

#define STREAM_FAIL(stream, ...)                                                                   \
    fail_at((stream)->arena->failure, (stream)->record.position, __VA_ARGS__)

#endif
