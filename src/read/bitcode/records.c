// The smallest pieces of records, and the limits on what they may stand for.
#include "read/bitcode/decoder.h"

Record keep_record(Decoder *decoder) {
    Record record = decoder->stream.record;
    record.operands =
        arena_copy(decoder->scratch, record.operands, record.count * sizeof(uint64_t));
    return record;
}

uint64_t take_below(Decoder *decoder, uint64_t limit, const char *what) {
    uint64_t operand = take(decoder);
    if (operand >= limit)
        DECODER_FAIL(decoder, "%" PRIu64 " is too large for %s: it must be below %" PRIu64, operand,
                     what, limit);
    return operand;
}

void skip_operands(Decoder *decoder, uint64_t count) {
    if (count > operands_left(decoder))
        DECODER_FAIL(decoder, "this record has too few operands");
    decoder->next_operand += (uint32_t)count;
}

String take_string(Decoder *decoder, Arena *arena, uint64_t length) {
    const uint64_t *characters = decoder->stream.record.operands + decoder->next_operand;
    skip_operands(decoder, length);
    char *bytes = arena_allocate(arena, length + 1);
    for (uint64_t i = 0; i < length; i++)
        bytes[i] = (char)characters[i];
    return (String){bytes, (uint32_t)length};
}

void skip_range(Decoder *decoder, uint64_t width) {
    if (width <= 64) {
        skip_operands(decoder, 2);
        return;
    }
    uint64_t word_counts = take(decoder); // Of the two bounds.
    skip_operands(decoder, (word_counts & UINT32_MAX) + (word_counts >> 32));
}

uint32_t decode_alignment(const Decoder *decoder, uint64_t operand) {
    enum {
        GREATEST_LOGARITHM = 32
    };
    if (operand > GREATEST_LOGARITHM + 1)
        DECODER_FAIL(decoder, "an alignment cannot be more than 2^%d", GREATEST_LOGARITHM);
    return (uint32_t)MIN((UINT64_C(1) << operand) >> 1, MAX_ALIGNMENT);
}

void spend(Decoder *decoder, uint64_t steps) {
    if (steps > decoder->allowance)
        DECODER_FAIL(decoder,
                     "the shared parts of this bitcode expand past the limit for its size");
    decoder->allowance -= steps;
}

void descend(Decoder *decoder) {
    if (++decoder->depth > MAX_NESTING)
        DECODER_FAIL(decoder, "this is nested more than %d deep, which is the limit", MAX_NESTING);
}
