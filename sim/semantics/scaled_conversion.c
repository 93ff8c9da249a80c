// gfx950's conversions to and from the microscaling formats. The scale is the exponent of a float:
// widening multiplies by that power of two, and narrowing divides by it.
#include "alu.h"

#include <math.h>

enum {
    MOST_RESULT_DWORDS = 32,
    NAN_SCALE = 255,
    SCALE_BIAS = 127,

    ALTERNATES = 1 << 0, // The elements come from the first two sources in turn.
};

// A row's `variant` is the number of its elements.
static bool widens(const Semantics *row) {
    return type_bits(row->sources[0]) <= 8;
}

static double scale_in(const Wave *wave, const Inst *inst, const Semantics *row, unsigned lane) {
    uint64_t bits = read_lane(wave, inst_sources(inst)[row->flags & ALTERNATES ? 2 : 1], lane);
    int exponent = (int)bit_field(bits, number_formats[F32].fraction_bits, 8);
    return exponent == NAN_SCALE ? NAN : ldexp(1, exponent - SCALE_BIAS);
}

static double read_element(const Wave *wave, const Inst *inst, const Semantics *row, unsigned lane,
                           unsigned index) {
    const Operand *sources = inst_sources(inst);
    Operand source = sources[row->flags & ALTERNATES ? index % 2 : 0];
    index /= row->flags & ALTERNATES ? 2 : 1;
    if (widens(row)) // The op_sel bits of the first two sources choose a part of the dword.
        index += row->variant * ((sources[0].modifiers & MOD_HIGH ? 1U : 0) +
                                 (sources[1].modifiers & MOD_HIGH ? 2U : 0));
    unsigned width = type_bits(row->sources[0]);
    uint64_t bits = read_item(wave, source, lane, index, width);
    if (!operand_is_vector(source))
        bits >>= index * width % 64;
    double value = element_value(wave->chip, row->sources[0], bits & low_bits(width));
    value = source.modifiers & MOD_ABS ? fabs(value) : value;
    return source.modifiers & MOD_NEG ? -value : value;
}

static uint64_t scaled_bits(const Wave *wave, const Semantics *row, double value, double scale) {
    if (widens(row))
        return narrow_float(row->result, value * scale, ROUND_NEAREST_EVEN);
    if (type_bits(row->result) < 8)
        return narrow_tiny_float(row->result, value / scale);
    return narrow_float8(row->result, value / scale, false, wave->mode & MODE_FP16_OVERFLOW);
}

// A result of less than a dword goes into one part of it, and the rest stays.
static void convert(Wave *wave, const Inst *inst, const Semantics *row) {
    Operand result = inst_defs(inst)[0];
    unsigned width = type_bits(row->result);
    unsigned first_bit = result.modifiers & MOD_HIGH ? 16 : 8U * inst->alu.byte_select;
    FOR_EACH_LANE (lane, active_lanes(wave)) {
        uint32_t dwords[MOST_RESULT_DWORDS] = {vector_dword(wave, result, 0)[lane]};
        double scale = scale_in(wave, inst, row, (unsigned)lane);
        for (unsigned i = 0, at = first_bit; i < row->variant; i++) {
            uint64_t bits =
                scaled_bits(wave, row, read_element(wave, inst, row, (unsigned)lane, i), scale);
            for (unsigned bit = 0; bit < width; bit++, at++)
                dwords[at / 32] = (dwords[at / 32] & ~(1U << at % 32)) | (uint32_t)(bits >> bit & 1)
                                                                             << at % 32;
        }
        for (unsigned i = 0; i < result.dwords; i++)
            vector_dword(wave, result, i)[lane] = dwords[i];
    }
}

// clang-format off
#define SCALED(prefix, count, to, from, row_flags) \
    ROW(V_CVT_SCALEF32_##prefix##to##_##from, convert, .variant = (count), .flags = (row_flags), \
        .result = (to), .sources = {from})
#define WIDENINGS(prefix, count, from) \
    SCALED(prefix, count, F32, from, 0), SCALED(prefix, count, F16, from, 0), \
    SCALED(prefix, count, BF16, from, 0)
#define PAIRS(type) \
    WIDENINGS(PK_, 2, type), SCALED(PK_, 2, type, F32, ALTERNATES), \
    SCALED(PK_, 2, type, F16, 0), SCALED(PK_, 2, type, BF16, 0)
#define BLOCKS(type) \
    WIDENINGS(PK32_, 32, type), SCALED(2XPK16_, 32, type, F32, ALTERNATES), \
    SCALED(PK32_, 32, type, F16, 0), SCALED(PK32_, 32, type, BF16, 0)

static const Semantics rows[] = {
    SCALED(, 1, F32, FP8, 0), SCALED(, 1, F16, FP8, 0),
    SCALED(, 1, F32, BF8, 0), SCALED(, 1, F16, BF8, 0),
    PAIRS(FP8), PAIRS(BF8), PAIRS(FP4), BLOCKS(FP6), BLOCKS(BF6),
};
// clang-format on

const SemanticsTable scaled_conversion_semantics = {rows, COUNT_OF(rows)};
