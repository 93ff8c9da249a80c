// MFMA and WMMA: D = A * B + C over the whole wave, whatever the exec mask. Sums are made in double
// and rounded once; hardware rounds on the way, in an order that is not published.
//
// A lane holds a run of one row of A, and the same run of one column of B. Since both cut the depth
// alike, it does not matter which values of k a run stands for. The sparse and the mixed forms do
// not cut them alike, and look each k up.
#include "alu.h"

#include <math.h>

enum {
    MAX_RUN = 32,
    CHUNK_BITS = 128,
    SPARSE_INDEX = 2,
    SPARSE_ACCUMULATOR = 3,
    FIRST_SCALE = 3,
    MAX_RESULT_ITEMS = 32,
    WMMA_SIDE = 16,
    MATRIX_A = 0,
    MATRIX_B = 1,
    MATRIX_C = 2,

    BLOCK_COUNT = 0xFF,         // Of a row's flags.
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

static bool is_sparse(const Inst *inst) {
    return opcode_is(inst->opcode, OPCODE_SPARSE);
}

static void write_item(Wave *wave, Operand result, unsigned lane, unsigned position, unsigned bits,
                       uint64_t value) {
    for (unsigned done = 0; done < bits; done += 32) {
        uint8_t *dword = (uint8_t *)&vector_dword(wave, result, (position + done) / 32)[lane];
        store_bytes(dword + position % 32 / 8, value >> done, MIN(bits, 32) / 8);
    }
}

// In WMMA, neg makes an integer matrix signed, and negates the even or odd floats.
static void read_input(Product *product, unsigned matrix, unsigned count) {
    const Wave *wave = product->wave;
    Operand operand = inst_sources(product->inst)[matrix];
    NumberType type = product->row->sources[matrix];
    if ((operand.modifiers & MOD_NEG) && !type_is_float(type))
        type = type == U8 ? I8 : I4;
    uint64_t kept = product->row->flags & TRUNCATES_INPUTS ? (uint64_t)XF32_MASK : UINT64_MAX;
    for (unsigned item = 0; item < count; item++) {
        bool negated =
            type_is_float(type) && (operand.modifiers & (item % 2 ? MOD_NEG_HI : MOD_NEG));
        for (unsigned lane = 0; lane < wave->lane_count; lane++) {
            uint64_t bits = read_item(wave, operand, lane, item, type_bits(type)) & kept;
            double value = element_value(wave->chip, type, bits);
            product->inputs[matrix][lane][item] = negated ? -value : value;
        }
    }
}

// In the F8F6F4 forms, cbsz names the format of A and blgp that of B.
static NumberType mixed_format(const Product *product, unsigned matrix) {
    static const NumberType formats[] = {FP8, BF8, FP6, BF6, FP4};
    const AluFields *fields = &product->inst->alu;
    return formats[MIN(matrix == MATRIX_A ? fields->cbsz : fields->blgp, COUNT_OF(formats) - 1)];
}

static void read_mixed_input(Product *product, unsigned matrix) {
    NumberType format = mixed_format(product, matrix);
    Operand operand = inst_sources(product->inst)[matrix];
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        for (unsigned item = 0; item < product->run; item++)
            product->inputs[matrix][lane][item] =
                element_value(product->wave->chip, format,
                              read_item(product->wave, operand, lane, item, type_bits(format)));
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
    Operand operand =
        inst_sources(product->inst)[is_sparse(product->inst) ? SPARSE_ACCUMULATOR : MATRIX_C];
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
    for (unsigned matrix = MATRIX_A; matrix <= MATRIX_B; matrix++) {
        if (row->sources[matrix] == NO_TYPE)
            read_mixed_input(product, matrix);
        else
            read_input(product, matrix, matrix == MATRIX_A && is_sparse(inst) ? run / 2 : run);
    }
}

// The element at depth k of a row of A or a column of B. The groups of lanes take turns to hold
// `chunk` elements each.
static double element_at(const Product *product, unsigned matrix, unsigned line, unsigned k,
                         unsigned chunk) {
    unsigned side = product->row->size, groups = product->wave->lane_count / side;
    return product->inputs[matrix][line + side * (k / chunk % groups)]
                          [k / (chunk * groups) * chunk + k % chunk];
}

// A holds two of every four elements, and its lane of the index operand says which: two bits for
// each, in the set that `key` chooses. `chunk` is that of B.
static double sum_sparse(const Product *product, unsigned i, unsigned j, unsigned key,
                         unsigned chunk) {
    unsigned side = product->row->size, held = product->run / 2;
    double sum = 0;
    for (unsigned packed = 0; packed < product->row->variant / 2U; packed++) {
        unsigned lane = i + side * (packed / held), item = packed % held;
        uint64_t index = read_item(product->wave, inst_sources(product->inst)[SPARSE_INDEX], lane,
                                   (key * held + item) % 16, 2);
        sum += product->inputs[MATRIX_A][lane][item] *
               element_at(product, MATRIX_B, j, packed / 2 * 4 + index % 4, chunk);
    }
    return sum;
}

// A power of two for each 32 elements of a row or column, in the byte that op_sel chooses.
static double scale_at(const Product *product, unsigned matrix, unsigned line, unsigned k) {
    if (product->inst->source_count <= FIRST_SCALE)
        return 1;
    Operand scales = inst_sources(product->inst)[FIRST_SCALE + matrix];
    unsigned byte =
        (scales.modifiers & MOD_HIGH ? 1 : 0) + (scales.modifiers & MOD_OP_SEL_HI ? 2 : 0);
    unsigned lane = line + product->row->size * (k / MAX_RUN);
    int exponent = read_item(product->wave, scales, lane, byte, 8) & UINT8_MAX;
    return exponent == UINT8_MAX ? NAN : ldexp(1, exponent - INT8_MAX);
}

// Formats of 8 bits are taken to lie in chunks, as the manual shows it for B of the sparse forms.
static double sum_mixed(const Product *product, unsigned i, unsigned j) {
    double sum = 0;
    for (unsigned k = 0; k < product->row->variant; k++) {
        double term = 1;
        for (unsigned matrix = MATRIX_A; matrix <= MATRIX_B; matrix++) {
            unsigned line = matrix == MATRIX_A ? i : j;
            unsigned chunk =
                type_bits(mixed_format(product, matrix)) == 8 ? CHUNK_BITS / 8 : MAX_RUN;
            term *=
                element_at(product, matrix, line, k, chunk) * scale_at(product, matrix, line, k);
        }
        sum += term;
    }
    return sum;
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

static double sum_for_mfma(const Product *product, const AluFields *fields, unsigned i, unsigned j,
                           unsigned block) {
    const Semantics *row = product->row;
    if (row->sources[MATRIX_A] == NO_TYPE)
        return sum_mixed(product, i, j);
    if (is_sparse(product->inst))
        return sum_sparse(product, i, j, fields->cbsz % 4 ? 0 : fields->abid,
                          CHUNK_BITS / type_bits(row->sources[MATRIX_B]));
    double sum = 0;
    for (unsigned first = row->size * block; first < MAX_LANES;
         first += row->size * (row->flags & BLOCK_COUNT))
        sum += sum_run(product, broadcast_a(fields, first + i), broadcast_b(fields, first + j));
    return sum;
}

// "General input and output layout" in the CDNA3 manual. For f64, blgp negates A, B and C instead.
static void execute_mfma(Wave *wave, const Inst *inst, const Semantics *row) {
    unsigned side = row->size, blocks = row->flags & BLOCK_COUNT, is_double = row->result == F64;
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
        double sum = sum_for_mfma(&product, &fields, i, j, block);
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
    if (is_sparse(inst) && depth * type_bits(row->sources[MATRIX_A]) < 2 * 32 * groups)
        wave_fault(wave, NO_LANE,
                   "a sparse matrix that fills only half of the lanes is not simulated");
    Product product;
    start_product(&product, wave, inst, row, depth / runs);
    if (has_copies)
        product.result_bits = 32;

    for (unsigned lane = 0; lane < wave->lane_count; lane++) {
        unsigned group = lane / WMMA_SIDE, j = lane % WMMA_SIDE;
        for (unsigned item = 0; item < items; item++) {
            unsigned i = has_copies ? item * groups + group : group % 2 * 8 + group / 2 * 4 + item;
            double sum = is_sparse(inst)
                             ? sum_sparse(&product, i, j, inst->alu.byte_select, product.run)
                             : 0;
            for (unsigned run = 0; run < runs && !is_sparse(inst); run++) {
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
#define MIXED(name, side, depth) \
    MATRIX(name##_F32_##side##X##side##X##depth##_F8F6F4, execute_mfma, side, depth, 1, F32, \
           NO_TYPE, NO_TYPE)
#define SMFMAC(sum, side, depth, suffix, a, b) \
    MATRIX(V_SMFMAC_##sum##_##side##X##side##X##depth##_##suffix, execute_mfma, side, depth, 1, \
           sum, a, b)
#define SMFMAC_16_BIT(type) \
    SMFMAC(F32, 16, 32, type, type, type), SMFMAC(F32, 32, 16, type, type, type), \
    SMFMAC(F32, 16, 64, type, type, type), SMFMAC(F32, 32, 32, type, type, type)
#define SMFMAC_8_BIT(sum, suffix, a, b) \
    SMFMAC(sum, 16, 64, suffix, a, b), SMFMAC(sum, 32, 32, suffix, a, b), \
    SMFMAC(sum, 16, 128, suffix, a, b), SMFMAC(sum, 32, 64, suffix, a, b)
#define SWMMAC(sum, depth, suffix, a, b) \
    MATRIX(V_SWMMAC_##sum##_16X16X##depth##_##suffix, execute_wmma, WMMA_SIDE, depth, 1, sum, a, b)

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
    MIXED(V_MFMA, 16, 128),
    MIXED(V_MFMA, 32, 64),
    MIXED(V_MFMA_SCALE, 16, 128),
    MIXED(V_MFMA_SCALE, 32, 64),

    SMFMAC_16_BIT(F16),
    SMFMAC_16_BIT(BF16),
    SMFMAC_8_BIT(I32, I8, I8, I8),
    SMFMAC_8_BIT(F32, FP8_FP8, FP8, FP8),
    SMFMAC_8_BIT(F32, FP8_BF8, FP8, BF8),
    SMFMAC_8_BIT(F32, BF8_FP8, BF8, FP8),
    SMFMAC_8_BIT(F32, BF8_BF8, BF8, BF8),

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

    SWMMAC(F32, 32, F16, F16, F16),
    SWMMAC(F16, 32, F16, F16, F16),
    SWMMAC(F32, 32, BF16, BF16, BF16),
    SWMMAC(BF16, 32, BF16, BF16, BF16),
    SWMMAC(F32, 32, FP8_FP8, FP8, FP8),
    SWMMAC(F32, 32, FP8_BF8, FP8, BF8),
    SWMMAC(F32, 32, BF8_FP8, BF8, FP8),
    SWMMAC(F32, 32, BF8_BF8, BF8, BF8),
    SWMMAC(I32, 32, IU8, U8, U8),
    SWMMAC(I32, 32, IU4, U4, U4),
    SWMMAC(I32, 64, IU4, U4, U4),
};
// clang-format on

const SemanticsTable matrix_semantics = {rows, COUNT_OF(rows)};
