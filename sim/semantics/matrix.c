// MFMA and WMMA: D = A * B + C over the whole wave, whatever the exec mask. Sums are made in double
// and rounded once; hardware rounds on the way, in an order that is not published.
//
// A lane holds a run of one row of A, and the same run of one column of B. Since both cut the depth
// alike, it does not matter which values of k a run stands for.
#include "alu.h"

enum {
    MAX_RUN = 16,
    MAX_RESULT_ITEMS = 32,
    WMMA_SIDE = 16,
    MATRIX_A = 0,
    MATRIX_B = 1,
    MATRIX_C = 2,

    TRUNCATES_INPUTS = 1 << 15, // To xf32, which has 10 bits of fraction.
    XF32_MASK = ~0x1FFF,
};

typedef struct {
    Wave *wave;
    const Inst *inst;
    const Semantics *row;
    unsigned run;         // The elements of A, and of B, in one lane.
    unsigned result_bits; // Of the place that each element of C and D takes.
    double inputs[2][MAX_LANES][MAX_RUN];
    double sums[MAX_LANES][MAX_RESULT_ITEMS];
} Product;

// Items are packed into a lane's registers, little end first. A constant is in every item.
static uint64_t read_item(const Wave *wave, Operand operand, unsigned lane, unsigned item,
                          unsigned bits) {
    unsigned position = item * bits;
    if (!operand_is_vector(operand))
        return read_scalar(wave, operand);
    Operand dwords = operand_physical(operand.reg + position / 32, bits > 32 ? 2 : 1);
    return read_lane(wave, dwords, lane) >> position % 32;
}

static void write_item(Wave *wave, Operand result, unsigned lane, unsigned position, unsigned bits,
                       uint64_t value) {
    for (unsigned done = 0; done < bits; done += 32) {
        uint8_t *dword = (uint8_t *)&vector_dword(wave, result, (position + done) / 32)[lane];
        store_bytes(dword + position % 32 / 8, value >> done, MIN(bits, 32) / 8);
    }
}

// In WMMA, neg makes an integer matrix signed, and negates the even or odd floats.
static void read_input(Product *product, unsigned matrix) {
    const Wave *wave = product->wave;
    Operand operand = inst_sources(product->inst)[matrix];
    NumberType type = product->row->sources[matrix];
    if ((operand.modifiers & MOD_NEG) && !type_is_float(type))
        type = type == U8 ? I8 : I4;
    uint64_t kept = product->row->flags & TRUNCATES_INPUTS ? (uint64_t)XF32_MASK : UINT64_MAX;
    for (unsigned item = 0; item < product->run; item++) {
        bool negated =
            type_is_float(type) && (operand.modifiers & (item % 2 ? MOD_NEG_HI : MOD_NEG));
        for (unsigned lane = 0; lane < wave->lane_count; lane++) {
            uint64_t bits = read_item(wave, operand, lane, item, type_bits(type)) & kept;
            double value = element_value(wave->chip, type, bits);
            product->inputs[matrix][lane][item] = negated ? -value : value;
        }
    }
}

static double sum_run(const Product *product, unsigned a_lane, unsigned b_lane) {
    const double *a = product->inputs[MATRIX_A][a_lane], *b = product->inputs[MATRIX_B][b_lane];
    double sum = 0;
    for (unsigned item = 0; item < product->run; item++)
        sum += a[item] * b[item];
    return sum;
}

// On gfx11 a 16-bit element has a dword to itself, and op_sel says which half.
static unsigned half_shift(const Product *product) {
    bool is_high = inst_sources(product->inst)[MATRIX_C].modifiers & MOD_HIGH;
    return is_high && type_bits(product->row->result) < product->result_bits ? 16 : 0;
}

static uint64_t add_accumulator(const Product *product, unsigned lane, unsigned item,
                                bool negated) {
    const Wave *wave = product->wave;
    NumberType type = product->row->result;
    Operand operand = inst_sources(product->inst)[MATRIX_C];
    uint64_t bits = read_item(wave, operand, lane, item, product->result_bits);
    double addend = element_value(wave->chip, type,
                                  operand_is_vector(operand) ? bits >> half_shift(product) : bits);
    if ((operand.modifiers & (MOD_ABS | MOD_NEG_HI)) && addend < 0)
        addend = -addend;
    double sum = product->sums[lane][item] + (negated ? -addend : addend);
    if (type_is_float(type))
        return narrow_float(type, sum, ROUND_NEAREST_EVEN);
    return (uint64_t)(product->inst->alu.clamp ? saturate_integer(type, (int64_t)sum)
                                               : (int64_t)sum);
}

static void write_result(const Product *product, unsigned items, bool negates_accumulator) {
    for (unsigned lane = 0; lane < product->wave->lane_count; lane++) {
        uint64_t results[MAX_RESULT_ITEMS]; // All of C is read first: D may overlap it.
        for (unsigned item = 0; item < items; item++)
            results[item] = add_accumulator(product, lane, item, negates_accumulator);
        for (unsigned item = 0; item < items; item++)
            write_item(product->wave, inst_defs(product->inst)[0], lane,
                       item * product->result_bits + half_shift(product),
                       type_bits(product->row->result), results[item]);
    }
}

static void start_product(Product *product, Wave *wave, const Inst *inst, const Semantics *row,
                          unsigned run) {
    product->wave = wave;
    product->inst = inst;
    product->row = row;
    product->run = run;
    product->result_bits = type_bits(row->result);
    read_input(product, MATRIX_A);
    read_input(product, MATRIX_B);
}

static unsigned broadcast_a(const AluFields *fields, unsigned lane) {
    unsigned block = MAX(MAX_LANES >> fields->cbsz, 1);
    return (lane % block + block * fields->abid) % MAX_LANES;
}

static unsigned broadcast_b(const AluFields *fields, unsigned lane) {
    switch (fields->blgp) {
    case 0: return lane;
    case 1:
    case 2: return lane % 32 + 32 * (fields->blgp - 1U);
    case 3: return (lane + 16) % MAX_LANES;
    default: return lane % 16 + 16 * (fields->blgp % 4U);
    }
}

// "General input and output layout" in the CDNA3 manual. For f64, blgp negates A, B and C instead.
static void execute_mfma(Wave *wave, const Inst *inst, const Semantics *row) {
    unsigned side = row->size, blocks = row->flags & UINT8_MAX, is_double = row->result == F64;
    unsigned runs = MAX_LANES / (side * blocks), height = is_double ? 1 : 4;
    unsigned blocks_per_item = MAX(MAX_LANES * height / (side * side), 1);
    unsigned rows_per_item = MAX_LANES / blocks_per_item / side;
    unsigned groups = side / (height * rows_per_item);
    AluFields fields = is_double ? (AluFields){0} : inst->alu;
    unsigned negations = is_double ? inst->alu.blgp : 0;
    Product product;
    start_product(&product, wave, inst, row, row->variant / runs);

    for (unsigned element = 0; element < blocks * side * side; element++) {
        unsigned j = element % side, i = element / side % side, block = element / side / side;
        double sum = 0;
        for (unsigned run = 0; run < runs; run++) {
            unsigned first = side * (block + blocks * run);
            sum +=
                sum_run(&product, broadcast_a(&fields, first + i), broadcast_b(&fields, first + j));
        }
        unsigned lane =
            j + side * (i / height % rows_per_item + rows_per_item * (block % blocks_per_item));
        unsigned item = i % height + height * (i / (height * rows_per_item) +
                                               groups * (block / blocks_per_item));
        product.sums[lane][item] = count_ones(negations % 4) == 1 ? -sum : sum;
    }
    write_result(&product, blocks * side * side / MAX_LANES, negations & 4);
}

// On gfx11 each group of 16 lanes has all of A and B, and computes its own rows of D from its copy.
// On gfx12 the groups share the depth between them, at least a dword each.
static void execute_wmma(Wave *wave, const Inst *inst, const Semantics *row) {
    bool has_copies = wave->chip->family == FAMILY_GFX11;
    unsigned groups = wave->lane_count / WMMA_SIDE, items = WMMA_SIDE / groups;
    unsigned depth = row->variant;
    unsigned runs = has_copies ? 1 : MIN(groups, depth * type_bits(row->sources[MATRIX_A]) / 32);
    Product product;
    start_product(&product, wave, inst, row, depth / runs);
    if (has_copies)
        product.result_bits = 32;

    for (unsigned lane = 0; lane < wave->lane_count; lane++) {
        unsigned group = lane / WMMA_SIDE, j = lane % WMMA_SIDE;
        for (unsigned item = 0; item < items; item++) {
            unsigned i = has_copies ? item * groups + group : group % 2 * 8 + group / 2 * 4 + item;
            double sum = 0;
            for (unsigned run = 0; run < runs; run++) {
                unsigned first = WMMA_SIDE * (has_copies ? group : run);
                sum += sum_run(&product, first + i, first + j);
            }
            product.sums[lane][item] = sum;
        }
    }
    write_result(&product, items, inst_sources(inst)[MATRIX_C].modifiers & MOD_NEG);
}

// clang-format off
// The variant is the depth, and the flags hold the number of blocks.
#define MATRIX(name, execute, side, depth, blocks, sum, a, b) \
    ROW(name, execute, .size = (side), .variant = (depth), .flags = (blocks), .result = (sum), \
        .sources = {a, b})
#define MFMA_NAMED(sum, side, depth, suffix, blocks, a, b) \
    MATRIX(V_MFMA_##sum##_##side##X##side##X##depth##suffix, execute_mfma, side, depth, blocks, \
           sum, a, b)
#define MFMA(sum, side, depth, type, blocks) MFMA_NAMED(sum, side, depth, type, blocks, type, type)
#define MFMA_FLOAT8(a, b) \
    MFMA_NAMED(F32, 16, 32, _##a##_##b, 1, a, b), MFMA_NAMED(F32, 32, 16, _##a##_##b, 1, a, b)
#define WMMA(sum, depth, suffix, a, b) \
    MATRIX(V_WMMA_##sum##_16X16X##depth##_##suffix, execute_wmma, WMMA_SIDE, depth, 1, sum, a, b)

static const Semantics rows[] = {
    MFMA(F32, 4, 1, F32, 16),
    MFMA(F32, 16, 1, F32, 4),
    MFMA(F32, 16, 4, F32, 1),
    MFMA(F32, 32, 1, F32, 2),
    MFMA(F32, 32, 2, F32, 1),
    MFMA(F32, 4, 4, F16, 16),
    MFMA(F32, 16, 4, F16, 4),
    MFMA(F32, 16, 16, F16, 1),
    MFMA(F32, 32, 4, F16, 2),
    MFMA(F32, 32, 8, F16, 1),
    MFMA_NAMED(F32, 16, 32, _F16, 1, F16, F16),
    MFMA_NAMED(F32, 32, 16, _F16, 1, F16, F16),
    MFMA(F32, 4, 2, BF16, 16),
    MFMA(F32, 16, 2, BF16, 4),
    MFMA(F32, 16, 8, BF16, 1),
    MFMA(F32, 32, 2, BF16, 2),
    MFMA(F32, 32, 4, BF16, 1),
    MFMA_NAMED(F32, 4, 4, BF16_1K, 16, BF16, BF16),
    MFMA_NAMED(F32, 16, 4, BF16_1K, 4, BF16, BF16),
    MFMA_NAMED(F32, 16, 16, BF16_1K, 1, BF16, BF16),
    MFMA_NAMED(F32, 32, 4, BF16_1K, 2, BF16, BF16),
    MFMA_NAMED(F32, 32, 8, BF16_1K, 1, BF16, BF16),
    MFMA_NAMED(F32, 16, 32, _BF16, 1, BF16, BF16),
    MFMA_NAMED(F32, 32, 16, _BF16, 1, BF16, BF16),
    MFMA_NAMED(F32, 16, 8, XF32, 1 | TRUNCATES_INPUTS, F32, F32),
    MFMA_NAMED(F32, 32, 4, XF32, 1 | TRUNCATES_INPUTS, F32, F32),
    MFMA_FLOAT8(FP8, FP8),
    MFMA_FLOAT8(FP8, BF8),
    MFMA_FLOAT8(BF8, FP8),
    MFMA_FLOAT8(BF8, BF8),
    MFMA(F64, 4, 4, F64, 4),
    MFMA(F64, 16, 4, F64, 1),
    MFMA(I32, 4, 4, I8, 16),
    MFMA(I32, 16, 4, I8, 4),
    MFMA(I32, 16, 16, I8, 1),
    MFMA(I32, 16, 32, I8, 1),
    MFMA(I32, 32, 4, I8, 2),
    MFMA(I32, 32, 8, I8, 1),
    MFMA(I32, 32, 16, I8, 1),
    MFMA_NAMED(I32, 16, 64, _I8, 1, I8, I8),
    MFMA_NAMED(I32, 32, 32, _I8, 1, I8, I8),

    WMMA(F32, 16, F16, F16, F16),
    WMMA(F16, 16, F16, F16, F16),
    WMMA(F32, 16, BF16, BF16, BF16),
    WMMA(BF16, 16, BF16, BF16, BF16),
    WMMA(F32, 16, FP8_FP8, FP8, FP8),
    WMMA(F32, 16, FP8_BF8, FP8, BF8),
    WMMA(F32, 16, BF8_FP8, BF8, FP8),
    WMMA(F32, 16, BF8_BF8, BF8, BF8),
    WMMA(I32, 16, IU8, U8, U8),
    WMMA(I32, 16, IU4, U4, U4),
    WMMA(I32, 32, IU4, U4, U4),
};
// clang-format on

const SemanticsTable matrix_semantics = {rows, COUNT_OF(rows)};
