#include "alu.h"

#include "isa/form.h"

#include <fenv.h>
#include <math.h>

enum {
    KEEPS_INPUT_DENORMALS = 1,
    KEEPS_OUTPUT_DENORMALS = 2,
    HALF_INFINITY = 0x7C00,
    SINGLE_INFINITY = 0x7F800000,
};

static const struct {
    uint8_t shift;
    uint8_t width;
} subwords[] = {[SELECT_DWORD] = {0, 32},  [SELECT_BYTE_0] = {0, 8},  [SELECT_BYTE_1] = {8, 8},
                [SELECT_BYTE_2] = {16, 8}, [SELECT_BYTE_3] = {24, 8}, [SELECT_WORD_0] = {0, 16},
                [SELECT_WORD_1] = {16, 16}};

static unsigned mode_field(const Wave *wave, unsigned shift, NumberType type) {
    return bit_field(wave->mode, shift + (type == F32 || type == BF16 ? 0 : 2), 2);
}

Rounding mode_rounding(const Wave *wave, NumberType type) {
    return (Rounding)mode_field(wave, MODE_ROUNDING_SHIFT, type);
}

double flush_denormal(NumberType type, double value) {
    return fabs(value) < number_formats[type].least_normal ? copysign(0, value) : value;
}

static uint64_t flush_denormal_bits(NumberType type, uint64_t bits) {
    uint64_t sign = UINT64_C(1) << (type_bits(type) - 1);
    return (bits & ~sign) >> number_formats[type].fraction_bits ? bits : bits & sign;
}

uint64_t narrow_result(const Wave *wave, NumberType type, double value, Rounding rounding) {
    uint64_t bits = narrow_float(type, quieted(value), rounding);
    bool keeps = mode_field(wave, MODE_DENORMALS_SHIFT, type) & KEEPS_OUTPUT_DENORMALS;
    return keeps ? bits : flush_denormal_bits(type, bits);
}

static bool keeps_denormals(const Lanes *lanes, NumberType type, unsigned direction) {
    const Semantics *row = lanes->row;
    if ((row->flags & FLUSHES) && type == row->sources[0])
        return false;
    if ((row->flags & TAKES_DENORMALS) && direction == KEEPS_INPUT_DENORMALS)
        return true;
    if ((row->flags & SELECTS) &&
        !chip_has(lanes->wave->chip, FEATURE_MIN_MAX_HONOUR_DENORMAL_MODE))
        return true;
    return mode_field(lanes->wave, MODE_DENORMALS_SHIFT, type) & direction;
}

// Applies s_set_gpr_idx_on to the operand at this place.
static Operand indexed_operand(Wave *wave, Operand operand, unsigned place) {
    uint32_t m0 = wave->sgprs[REG_M0];
    if (!operand_is_vector(operand) || !mask_has(bit_field(m0, GPR_INDEXED_OPERANDS), place))
        return operand;
    return indexed_register(wave, operand, bit_field(m0, GPR_INDEX));
}

static void load_vector(const Lanes *lanes, Operand operand, Value *values) {
    const uint32_t *low = vector_dword(lanes->wave, operand, 0);
    for (unsigned lane = 0; lane < lanes->count; lane++)
        values[lane].u = low[lane];
    if (operand.dwords == 1)
        return;
    const uint32_t *high = vector_dword(lanes->wave, operand, 1);
    for (unsigned lane = 0; lane < lanes->count; lane++)
        values[lane].u |= (uint64_t)high[lane] << 32;
}

static void load_routed(const Lanes *lanes, Operand operand, const LaneRouting *routing,
                        Value *values) {
    for (unsigned lane = 0; lane < lanes->count; lane++)
        values[lane].u = mask_has(routing->reads_zero, lane)
                             ? 0
                             : read_lane(lanes->wave, operand, routing->source_lane[lane]);
}

// Subword selection, then the sign modifiers.
static void apply_modifiers(Operand operand, NumberType type, Value *values, unsigned count) {
    unsigned modifiers = operand.modifiers;
    SubwordSelect select = operand_select(operand);
    unsigned shift = modifiers & MOD_HIGH ? type_bits(type) % 64 : subwords[select].shift;
    unsigned width = select == SELECT_DWORD ? 64 : subwords[select].width;
    uint64_t sign = UINT64_C(1) << (type_bits(type) - 1);
    uint64_t kept = modifiers & MOD_ABS ? ~sign : UINT64_MAX;
    uint64_t flipped = modifiers & MOD_NEG ? sign : 0;
    for (unsigned lane = 0; lane < count; lane++) {
        uint64_t bits = values[lane].u >> shift;
        bits = modifiers & MOD_SEXT ? (uint64_t)sign_extend(bits, width) : bits & low_bits(width);
        values[lane].u = (bits & kept) ^ flipped;
    }
}

static void widen_floats(const Lanes *lanes, NumberType type, Value *values, unsigned count) {
    for (unsigned lane = 0; lane < count; lane++) {
        float single = float_from_bits((uint32_t)values[lane].u);
        values[lane].f = type == F32 && !isnan(single) ? single : widen_float(type, values[lane].u);
    }
    if (!keeps_denormals(lanes, type, KEEPS_INPUT_DENORMALS))
        for (unsigned lane = 0; lane < count; lane++)
            values[lane].f = flush_denormal(type, values[lane].f);
}

static void widen_integers(NumberType type, Value *values, unsigned count) {
    uint64_t mask = low_bits(type_bits(type));
    uint64_t sign = number_formats[type].is_signed ? mask / 2 + 1 : 0;
    for (unsigned lane = 0; lane < count; lane++)
        values[lane].u = ((values[lane].u & mask) ^ sign) - sign;
}

// False if there is a NaN among them, which the host's conversion quiets.
static bool widen_singles(const uint32_t *dwords, Value *values, unsigned count) {
    uint32_t nans = 0;
    for (unsigned lane = 0; lane < count; lane++) {
        nans |= (dwords[lane] & INT32_MAX) > SINGLE_INFINITY;
        values[lane].f = float_from_bits(dwords[lane]);
    }
    return !nans;
}

// Most sources are a whole register with no modifier, and take one loop. False for the others.
static bool read_plain_vector(const Lanes *lanes, Operand operand, NumberType type, Value *values) {
    if (!operand_is_vector(operand) || operand.modifiers)
        return false;
    const uint32_t *dwords = vector_dword(lanes->wave, operand, 0);
    unsigned count = lanes->count;
    if (type == F32)
        return keeps_denormals(lanes, type, KEEPS_INPUT_DENORMALS) &&
               widen_singles(dwords, values, count);
    if (type == U32)
        for (unsigned lane = 0; lane < count; lane++)
            values[lane].u = dwords[lane];
    if (type == I32)
        for (unsigned lane = 0; lane < count; lane++)
            values[lane].i = (int32_t)dwords[lane];
    return type == U32 || type == I32;
}

static void read_operand(const Lanes *lanes, Operand operand, NumberType type,
                         const LaneRouting *routing, Value *values) {
    if (!routing && read_plain_vector(lanes, operand, type, values))
        return;
    unsigned lane_count = lanes->count;
    unsigned count = operand_is_vector(operand) ? lane_count : 1;
    if (!operand_is_vector(operand))
        values[0].u = read_scalar(lanes->wave, operand);
    else if (routing)
        load_routed(lanes, operand, routing, values);
    else
        load_vector(lanes, operand, values);

    if (operand.modifiers & ~(MOD_OP_SEL_HI | MOD_NEG_HI | MOD_LITERAL))
        apply_modifiers(operand, type, values, count);
    if (type_is_float(type))
        widen_floats(lanes, type, values, count);
    else
        widen_integers(type, values, count);
    uint64_t first = values[0].u;
    for (unsigned lane = count; lane < lane_count; lane++)
        values[lane].u = first;
}

// The operand as the upper operation of a packed instruction reads it.
static Operand upper_operand(const Inst *inst, Operand operand) {
    unsigned modifiers = operand.modifiers;
    if (opcode_format(inst->opcode) != FORMAT_VOP3P)
        operand.modifiers |= MOD_HIGH;
    else
        operand.modifiers =
            (modifiers & MOD_OP_SEL_HI ? MOD_HIGH : 0) | (modifiers & MOD_NEG_HI ? MOD_NEG : 0);
    return operand;
}

static void read_pair(const Lanes *lanes, Operand operand, const LaneRouting *routing,
                      Value *values) {
    Value upper[MAX_LANES];
    read_operand(lanes, operand, U16, routing, values);
    read_operand(lanes, upper_operand(lanes->inst, operand), U16, routing, upper);
    for (unsigned lane = 0; lane < lanes->count; lane++)
        values[lane].u |= upper[lane].u << 16;
}

static void read_lane_bits(const Lanes *lanes, unsigned index, Value *values) {
    const Inst *inst = lanes->inst;
    uint64_t mask = opcode_is_salu(inst->opcode)
                        ? lanes->wave->scc
                        : read_scalar(lanes->wave, inst_sources(inst)[index]);
    for (unsigned lane = 0; lane < lanes->count; lane++)
        values[lane].u = mask_has(mask, lane);
}

static void read_source(Lanes *lanes, unsigned index, bool upper, const LaneRouting *routing) {
    const Semantics *row = lanes->row;
    NumberType type = row->sources[index];
    Value *values = lanes->sources[index];
    if (type == LANE_BIT) {
        read_lane_bits(lanes, index, values);
        return;
    }
    Operand operand = inst_sources(lanes->inst)[index];
    if (lanes->wave->indexes_vgprs)
        operand = indexed_operand(lanes->wave, operand, index);
    if ((row->flags & PAIRED) && index < 2) {
        read_pair(lanes, operand, routing, values);
        return;
    }
    if (upper)
        operand = upper_operand(lanes->inst, operand);
    if ((row->flags & MIXED) && (operand.modifiers & MOD_OP_SEL_HI))
        type = F16;
    if (type_bits(type) > 16 && !(row->flags & PACKED))
        operand.modifiers &= ~MOD_HIGH;
    if (row->flags & NEG_IS_SIGNED)
        operand.modifiers &= ~MOD_NEG;
    read_operand(lanes, operand, type, routing, values);
}

// The hardware ignores omod in IEEE mode and when it keeps denormals.
static void apply_output_modifier(Lanes *lanes, NumberType type) {
    static const double factors[] = {1, 2, 4, 0.5};
    const Wave *wave = lanes->wave;
    if ((wave->mode & MODE_IEEE) ||
        (mode_field(wave, MODE_DENORMALS_SHIFT, type) & KEEPS_OUTPUT_DENORMALS))
        return;
    for (unsigned lane = 0; lane < lanes->count; lane++) {
        double scaled = lanes->results[lane].f * factors[lanes->inst->alu.omod % 4];
        lanes->results[lane].f = scaled == 0 ? 0 : scaled;
    }
}

static void clamp_floats(Lanes *lanes) {
    const Wave *wave = lanes->wave;
    bool nan_is_zero =
        (wave->mode & MODE_DX10_CLAMP) || !chip_has(wave->chip, FEATURE_IEEE_MODE_BIT);
    for (unsigned lane = 0; lane < lanes->count; lane++) {
        double value = lanes->results[lane].f;
        if (!isnan(value) || nan_is_zero)
            lanes->results[lane].f = value > 0 ? MIN(value, 1) : 0;
    }
}

static void narrow_floats(Lanes *lanes, NumberType type) {
    Value *results = lanes->results;
    unsigned count = lanes->count;
    Rounding rounding = mode_rounding(lanes->wave, type);
    if (type == F32 && rounding == ROUND_NEAREST_EVEN) {
        for (unsigned lane = 0; lane < count; lane++)
            results[lane].u = float_to_bits((float)results[lane].f);
        return;
    }
    bool stays_finite = type == F16 && (lanes->wave->mode & MODE_FP16_OVERFLOW);
    for (unsigned lane = 0; lane < count; lane++) {
        double value = results[lane].f;
        uint64_t bits = narrow_float(type, quieted(value), rounding);
        bool overflowed = stays_finite && isfinite(value) && (bits & INT16_MAX) == HALF_INFINITY;
        results[lane].u = bits - overflowed;
    }
}

static void finish_floats(Lanes *lanes, NumberType type) {
    if (lanes->inst->alu.omod)
        apply_output_modifier(lanes, type);
    if (lanes->inst->alu.clamp)
        clamp_floats(lanes);
    narrow_floats(lanes, type);
    if (!keeps_denormals(lanes, type, KEEPS_OUTPUT_DENORMALS))
        for (unsigned lane = 0; lane < lanes->count; lane++)
            lanes->results[lane].u = flush_denormal_bits(type, lanes->results[lane].u);
}

static void finish_integers(Lanes *lanes, NumberType type) {
    Value *results = lanes->results;
    bool writes_flags = lanes->inst->def_count > 1 || (lanes->row->flags & SCC_IS_FLAG);
    if ((lanes->row->flags & CARRIES) && writes_flags)
        for (unsigned lane = 0; lane < lanes->count; lane++)
            set_flag(lanes, lane, extend_integer(type, results[lane].u) != results[lane].u);
    if (lanes->inst->alu.clamp && lanes->width <= 32)
        for (unsigned lane = 0; lane < lanes->count; lane++)
            results[lane].i = saturate_integer(type, results[lane].i);
}

// Two roundings in one direction are one, so the host may compute in double with that direction.
static void compute_floats(Lanes *lanes, NumberType type) {
    static const int host_modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    Rounding rounding = mode_rounding(lanes->wave, type);
    if (rounding != ROUND_NEAREST_EVEN)
        (void)fesetround(host_modes[rounding]);
    lanes->row->compute(lanes);
    if (rounding != ROUND_NEAREST_EVEN)
        (void)fesetround(FE_TONEAREST);
    finish_floats(lanes, type);
}

static void evaluate(Lanes *lanes, bool upper, const LaneRouting *routing) {
    const Semantics *row = lanes->row;
    for (unsigned i = 0; i < MAX_ALU_SOURCES && row->sources[i] != NO_TYPE; i++)
        read_source(lanes, i, upper, i == 0 ? routing : NULL);
    if (type_is_float(row->result)) {
        compute_floats(lanes, row->result);
        return;
    }
    row->compute(lanes);
    if (row->result != LANE_BIT)
        finish_integers(lanes, row->result);
}

static void evaluate_packed(Lanes *lanes, const LaneRouting *routing) {
    Value upper[MAX_LANES];
    evaluate(lanes, true, routing);
    memcpy(upper, lanes->results, sizeof upper);
    evaluate(lanes, false, routing);
    for (unsigned lane = 0; lane < lanes->count; lane++)
        lanes->results[lane].u =
            upper[lane].u << lanes->width | (lanes->results[lane].u & low_bits(lanes->width));
}

static bool runs_once(const Inst *inst, const Semantics *row) {
    return opcode_is_salu(inst->opcode) ||
           (row->result != LANE_BIT && inst_defs(inst)[0].kind == OPERAND_SGPR);
}

static void compute(Wave *wave, const Inst *inst, const Semantics *row, Lanes *lanes) {
    LaneRouting dpp;
    const LaneRouting *routing = NULL;
    lanes->wave = wave;
    lanes->inst = inst;
    lanes->row = row;
    lanes->width = type_bits(row->result);
    lanes->flags = 0;
    lanes->enabled = runs_once(inst, row) ? 1 : active_lanes(wave);
    if (encoding_is_dpp(inst->encoding)) {
        dpp = route_dpp(wave, inst);
        routing = &dpp;
        lanes->enabled = dpp.enabled;
    }
    lanes->count = MAX(bit_length(lanes->enabled), 1);
    if (row->flags & PACKED)
        evaluate_packed(lanes, routing);
    else
        evaluate(lanes, false, routing);
}

static void write_condition(const Lanes *lanes) {
    uint64_t mask = 0;
    for (unsigned lane = 0; lane < lanes->count; lane++)
        mask |= lanes->results[lane].u << lane;
    mask &= lanes->enabled;
    if (opcode_is_salu(lanes->inst->opcode))
        lanes->wave->scc = mask;
    if (lanes->inst->def_count)
        write_scalar(lanes->wave, inst_defs(lanes->inst)[0], mask);
    if (lanes->row->flags & WRITES_EXEC)
        write_exec(lanes->wave, mask);
}

static void write_scalar_result(const Lanes *lanes) {
    uint64_t result = lanes->results[0].u & low_bits(lanes->width);
    write_scalar(lanes->wave, inst_defs(lanes->inst)[0], result);
    if (lanes->row->flags & SCC_IS_FLAG)
        lanes->wave->scc = lanes->flags;
    else if (lanes->row->flags & SCC_IS_NONZERO)
        lanes->wave->scc = result != 0;
}

static void write_subword(const Lanes *lanes, uint32_t *destination, SubwordSelect select,
                          SdwaUnused unused) {
    unsigned shift = subwords[select].shift, width = subwords[select].width;
    uint32_t kept = unused == UNUSED_PRESERVE ? ~(uint32_t)(low_bits(width) << shift) : 0;
    FOR_EACH_LANE (lane, lanes->enabled) {
        uint64_t bits = lanes->results[lane].u & low_bits(MIN(width, lanes->width));
        if (unused == UNUSED_SEXT)
            bits = (uint64_t)sign_extend(bits, width);
        destination[lane] = (destination[lane] & kept) | (uint32_t)(bits << shift);
    }
}

static void write_half(const Lanes *lanes, Operand result, uint32_t *destination) {
    const Chip *chip = lanes->wave->chip;
    unsigned flags = lanes->row->flags;
    bool is_high = (result.modifiers & MOD_HIGH) || (flags & WRITES_HIGH);
    bool keeps_other = is_high || chip_has(chip, FEATURE_16_BIT_RESULTS_KEEP_HIGH_HALF) ||
                       ((flags & KEEPS_HIGH) && chip_has(chip, FEATURE_PACKED_16_BIT_INSTS));
    write_subword(lanes, destination, is_high ? SELECT_WORD_1 : SELECT_WORD_0,
                  keeps_other ? UNUSED_PRESERVE : UNUSED_PAD);
}

static void write_dword(const Lanes *lanes, uint32_t *destination, unsigned shift) {
    unsigned count = lanes->count;
    if (lanes->enabled == low_bits(count)) {
        for (unsigned lane = 0; lane < count; lane++)
            destination[lane] = (uint32_t)(lanes->results[lane].u >> shift);
        return;
    }
    FOR_EACH_LANE (lane, lanes->enabled) {
        destination[lane] = (uint32_t)(lanes->results[lane].u >> shift);
    }
}

static void write_vector_result(const Lanes *lanes) {
    const Inst *inst = lanes->inst;
    Operand result = inst_defs(inst)[0];
    if (lanes->wave->indexes_vgprs)
        result = indexed_operand(lanes->wave, result, GPR_INDEXED_RESULT);
    uint32_t *low = vector_dword(lanes->wave, result, 0);
    bool is_packed = lanes->row->flags & PACKED;
    if (inst->encoding == ENCODING_SDWA && !is_packed && result.dwords == 1)
        write_subword(lanes, low, operand_select(result), inst->alu.sdwa_unused);
    else if (lanes->width == 16 && !is_packed)
        write_half(lanes, result, low);
    else
        write_dword(lanes, low, 0);

    if (result.dwords > 1)
        write_dword(lanes, vector_dword(lanes->wave, result, 1), 32);
    if (inst->def_count > 1)
        write_scalar(lanes->wave, inst_defs(inst)[1], lanes->flags & lanes->enabled);
}

static void write_results(const Lanes *lanes) {
    if (lanes->row->result == LANE_BIT)
        write_condition(lanes);
    else if (runs_once(lanes->inst, lanes->row))
        write_scalar_result(lanes);
    else
        write_vector_result(lanes);
}

void execute_alu(Wave *wave, const Inst *inst, const Semantics *row) {
    Lanes lanes;
    compute(wave, inst, row, &lanes);
    write_results(&lanes);
}

// Both halves read before either writes.
void execute_dual_issue(Wave *wave, const Step *step) {
    Lanes halves[2];
    for (unsigned half = 0; half < 2; half++)
        compute(wave, &step->insts[half], step->semantics[half], &halves[half]);
    write_results(&halves[0]);
    write_results(&halves[1]);
}
