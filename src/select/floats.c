// Float arithmetic and conversions, and the other operations that are one instruction each.
#include "select/intrinsics.h"

typedef enum {
    FORM_16,
    FORM_32,
    FORM_64,
    FORM_PACKED_16,
    FORM_PACKED_32,
    FORM_COUNT
} TypeForm;

// By the type of the first operand.
typedef struct {
    uint16_t vector[FORM_COUNT];
    uint16_t scalar[FORM_COUNT];
} DirectForms;

#define ALL_WIDTHS(name) OP_V_##name##_F16, OP_V_##name##_F32, OP_V_##name##_F64
#define UP_TO_F32(unit, name) OP_##unit##_##name##_F16, OP_##unit##_##name##_F32
#define ONLY_32(name) [FORM_32] = OP_##name
#define PAIR(name) [FORM_PACKED_16] = OP_V_PK_##name

static const DirectForms direct_forms[IR_OP_COUNT] = {
    [IR_FADD] = {{ALL_WIDTHS(ADD), OP_V_PK_ADD_F16, OP_V_PK_ADD_F32}, {UP_TO_F32(S, ADD)}},
    [IR_FSUB] = {{UP_TO_F32(V, SUB), OP_V_ADD_F64}, {UP_TO_F32(S, SUB)}},
    [IR_FMUL] = {{ALL_WIDTHS(MUL), OP_V_PK_MUL_F16, OP_V_PK_MUL_F32}, {UP_TO_F32(S, MUL)}},
    [IR_FMA] = {{ALL_WIDTHS(FMA), OP_V_PK_FMA_F16, OP_V_PK_FMA_F32}, {UP_TO_F32(S, FMAC)}},
    [IR_MINNUM] = {{ALL_WIDTHS(MIN), OP_V_PK_MIN_F16}, {UP_TO_F32(S, MIN)}},
    [IR_MAXNUM] = {{ALL_WIDTHS(MAX), OP_V_PK_MAX_F16}, {UP_TO_F32(S, MAX)}},
    [IR_CANONICALIZE] = {{ALL_WIDTHS(MAX), OP_V_PK_MAX_F16}, {UP_TO_F32(S, MAX)}},
    [IR_FLOOR] = {{ALL_WIDTHS(FLOOR)}, {UP_TO_F32(S, FLOOR)}},
    [IR_CEIL] = {{ALL_WIDTHS(CEIL)}, {UP_TO_F32(S, CEIL)}},
    [IR_FTRUNC] = {{ALL_WIDTHS(TRUNC)}, {UP_TO_F32(S, TRUNC)}},
    [IR_ROUNDEVEN] = {{ALL_WIDTHS(RNDNE)}, {UP_TO_F32(S, RNDNE)}},
    [IR_LDEXP] = {.vector = {ALL_WIDTHS(LDEXP)}},
    [IR_HW_RCP] = {.vector = {ALL_WIDTHS(RCP)}},
    [IR_HW_RSQ] = {.vector = {ALL_WIDTHS(RSQ)}},
    [IR_HW_SQRT] = {.vector = {ALL_WIDTHS(SQRT)}},
    [IR_HW_EXP2] = {.vector = {UP_TO_F32(V, EXP)}},
    [IR_HW_LOG2] = {.vector = {UP_TO_F32(V, LOG)}},
    [IR_HW_SIN] = {.vector = {UP_TO_F32(V, SIN)}},
    [IR_HW_COS] = {.vector = {UP_TO_F32(V, COS)}},
    [IR_HW_FRACT] = {.vector = {ALL_WIDTHS(FRACT)}},
    [IR_HW_FREXP_MANT] = {.vector = {ALL_WIDTHS(FREXP_MANT)}},
    [IR_HW_FREXP_EXP] = {.vector = {OP_V_FREXP_EXP_I16_F16, OP_V_FREXP_EXP_I32_F32,
                                    OP_V_FREXP_EXP_I32_F64}},
    [IR_HW_CLASS] = {.vector = {ALL_WIDTHS(CMP_CLASS)}},
    [IR_HW_FMED3] = {.vector = {UP_TO_F32(V, MED3)}},
    [IR_HW_FMUL_LEGACY] = {.vector = {ONLY_32(V_MUL_LEGACY_F32)}},
    [IR_HW_FMAD] = {.vector = {UP_TO_F32(V, MAD)}},
    [IR_HW_DIV_FIXUP] = {.vector = {ALL_WIDTHS(DIV_FIXUP)}},
    [IR_HW_TRIG_PREOP] = {.vector = {[FORM_64] = OP_V_TRIG_PREOP_F64}},
    [IR_HW_CVT_PKRTZ] = {{ONLY_32(V_CVT_PKRTZ_F16_F32)}, {ONLY_32(S_CVT_PK_RTZ_F16_F32)}},
    [IR_HW_UBFE] = {.vector = {ONLY_32(V_BFE_U32)}},
    [IR_HW_SBFE] = {.vector = {ONLY_32(V_BFE_I32)}},
    [IR_HW_SFFBH] = {{ONLY_32(V_FFBH_I32)}, {ONLY_32(S_FLBIT_I32)}},
    [IR_HW_PERM] = {.vector = {ONLY_32(V_PERM_B32)}},
    [IR_HW_ALIGNBYTE] = {.vector = {ONLY_32(V_ALIGNBYTE_B32)}},
    [IR_HW_MUL_U24] = {.vector = {ONLY_32(V_MUL_U32_U24)}},
    [IR_HW_MUL_I24] = {.vector = {ONLY_32(V_MUL_I32_I24)}},
    [IR_HW_MULHI_U24] = {.vector = {ONLY_32(V_MUL_HI_U32_U24)}},
    [IR_HW_MULHI_I24] = {.vector = {ONLY_32(V_MUL_HI_I32_I24)}},
    [IR_ADD] = {.vector = {PAIR(ADD_U16)}},
    [IR_SUB] = {.vector = {PAIR(SUB_U16)}},
    [IR_MUL] = {.vector = {PAIR(MUL_LO_U16)}},
    [IR_SHL] = {.vector = {PAIR(LSHLREV_B16)}},
    [IR_LSHR] = {.vector = {PAIR(LSHRREV_B16)}},
    [IR_ASHR] = {.vector = {PAIR(ASHRREV_I16)}},
    [IR_SMIN] = {.vector = {PAIR(MIN_I16)}},
    [IR_SMAX] = {.vector = {PAIR(MAX_I16)}},
    [IR_UMIN] = {.vector = {PAIR(MIN_U16)}},
    [IR_UMAX] = {.vector = {PAIR(MAX_U16)}},
    [IR_UADD_SAT] = {.vector = {PAIR(ADD_U16)}},
    [IR_USUB_SAT] = {.vector = {PAIR(SUB_U16)}},
    [IR_SADD_SAT] = {.vector = {ONLY_32(V_ADD_I32), PAIR(ADD_I16)}},
    [IR_SSUB_SAT] = {.vector = {ONLY_32(V_SUB_I32), PAIR(SUB_I16)}},
    [IR_MINIMUM] = {{ALL_WIDTHS(MINIMUM)}, {UP_TO_F32(S, MINIMUM)}},
    [IR_MAXIMUM] = {{ALL_WIDTHS(MAXIMUM)}, {UP_TO_F32(S, MAXIMUM)}},
    [IR_PACK_BFLOATS] = {.vector = {ONLY_32(V_CVT_PK_BF16_F32)}},
    [IR_BITREVERSE] = {{ONLY_32(V_BFREV_B32)}, {ONLY_32(S_BREV_B32)}},
    [IR_FIND_HIGH_BIT] = {{ONLY_32(V_FFBH_U32)}, {ONLY_32(S_FLBIT_I32_B32)}},
    [IR_FIND_LOW_BIT] = {{ONLY_32(V_FFBL_B32)}, {ONLY_32(S_FF1_I32_B32)}},
    [IR_MBCNT_LO] = {.vector = {ONLY_32(V_MBCNT_LO_U32_B32)}},
    [IR_MBCNT_HI] = {.vector = {ONLY_32(V_MBCNT_HI_U32_B32)}},
};

typedef struct {
    uint16_t op;
    Type from;
    Type to;
    uint16_t vector;
    uint16_t scalar;
} Conversion;

static const Conversion conversions[] = {
    {IR_FPEXT, TYPE_F16, TYPE_F32, OP_V_CVT_F32_F16, OP_S_CVT_F32_F16},
    {IR_FPEXT, TYPE_F32, TYPE_F64, OP_V_CVT_F64_F32, OP_NONE},
    {IR_FPTRUNC, TYPE_F32, TYPE_F16, OP_V_CVT_F16_F32, OP_S_CVT_F16_F32},
    {IR_FPTRUNC, TYPE_F64, TYPE_F32, OP_V_CVT_F32_F64, OP_NONE},
    {IR_FPTOSI, TYPE_F32, TYPE_I32, OP_V_CVT_I32_F32, OP_S_CVT_I32_F32},
    {IR_FPTOUI, TYPE_F32, TYPE_I32, OP_V_CVT_U32_F32, OP_S_CVT_U32_F32},
    {IR_FPTOSI, TYPE_F64, TYPE_I32, OP_V_CVT_I32_F64, OP_NONE},
    {IR_FPTOUI, TYPE_F64, TYPE_I32, OP_V_CVT_U32_F64, OP_NONE},
    {IR_SITOFP, TYPE_I32, TYPE_F32, OP_V_CVT_F32_I32, OP_S_CVT_F32_I32},
    {IR_UITOFP, TYPE_I32, TYPE_F32, OP_V_CVT_F32_U32, OP_S_CVT_F32_U32},
    {IR_SITOFP, TYPE_I32, TYPE_F64, OP_V_CVT_F64_I32, OP_NONE},
    {IR_UITOFP, TYPE_I32, TYPE_F64, OP_V_CVT_F64_U32, OP_NONE},
};

// The opcodes for an operation. Either may be OP_NONE, or one that the chip lacks.
typedef struct {
    Opcode vector;
    Opcode scalar;
} Units;

static TypeForm form_of(Type type) {
    switch (type) {
    case TYPE_F16: return FORM_16;
    case TYPE_F32:
    case TYPE_I32: return FORM_32;
    case TYPE_F64: return FORM_64;
    case TYPE_V2I16:
    case TYPE_V2F16: return FORM_PACKED_16;
    case TYPE_V2F32: return FORM_PACKED_32;
    default: return FORM_COUNT;
    }
}

static Units units_of(const Selector *selector, const Value *value) {
    Type type = value->operand_count ? ir_type(selector->ir, value->operands[0]) : TYPE_VOID;
    if (value->op >= IR_FPTRUNC && value->op <= IR_SITOFP) {
        for (const Conversion *row = conversions; row < conversions + COUNT_OF(conversions); row++)
            if (row->op == value->op && row->from == type && row->to == value->type)
                return (Units){row->vector, row->scalar};
    }
    TypeForm form = form_of(type);
    if (form == FORM_COUNT)
        return (Units){OP_NONE, OP_NONE};
    Units units = {direct_forms[value->op].vector[form], direct_forms[value->op].scalar[form]};
    if (units.vector == OP_V_MIN_F64 && !chip_has_opcode(selector->chip, units.vector))
        units.vector = OP_V_MIN_NUM_F64;
    if (units.vector == OP_V_MAX_F64 && !chip_has_opcode(selector->chip, units.vector))
        units.vector = OP_V_MAX_NUM_F64;
    return units;
}

bool is_direct_operation(const Selector *selector, const Value *value) {
    return units_of(selector, value).vector != OP_NONE;
}

bool needs_vector_unit(const Selector *selector, const Value *value) {
    Units units = units_of(selector, value);
    return units.vector != OP_NONE && !chip_has_opcode(selector->chip, units.scalar);
}

// A vector of two equal halves is one constant that both halves read, and may then be inline.
static Operand packed_source(Selector *selector, ValueId id) {
    bool is_float = type_is_float(ir_type(selector->ir, id));
    Operand source = modified_operand_of(selector, id, is_float ? MOD_NEG | MOD_NEG_HI : 0);
    const Value *build = selector_value(selector, id);
    bool is_negated = build->op == IR_FNEG;
    if (is_negated)
        build = selector_value(selector, build->operands[0]);
    if (build->op == IR_BUILD && build->operands[0] == build->operands[1]) {
        Operand element = operand_of(selector, build->operands[0]);
        if (!operand_is_constant(element)) {
            // The instruction names a pair of registers, but reads only the first.
            if (source.dwords == 2)
                element =
                    join_pair(selector, element, (Operand){.kind = OPERAND_NONE, .dwords = 1});
            element.modifiers |= is_negated ? MOD_NEG | MOD_NEG_HI : 0;
            return element;
        }
        if (!is_negated && source.dwords == 1)
            return element;
        if (!is_negated &&
            constant_is_inline(selector->chip, SLOT_PACKED_F32, operand_bits(element)))
            return operand_constant64(operand_bits(element));
        if (!is_negated)
            return join_pair(selector, to_sgpr(selector, element),
                             (Operand){.kind = OPERAND_NONE, .dwords = 1});
    }
    source.modifiers |= MOD_OP_SEL_HI;
    return source;
}

static bool reads_high_halves(const Chip *chip, Opcode opcode) {
    if (chip->real_true16)
        return opcode_is(opcode, OPCODE_TRUE16);
    return opcode_is(opcode, OPCODE_OP_SEL) && chip_has(chip, FEATURE_PACKED_16_BIT_INSTS) &&
           opcode_short_format(chip, opcode) == FORMAT_VOP3;
}

Operand vector_source(Selector *selector, Opcode opcode, unsigned index, ValueId id) {
    Slot slot = opcode_table[opcode].sources[index];
    if (slot.type == SLOT_PACKED_I16 || slot.type == SLOT_PACKED_F16 ||
        slot.type == SLOT_PACKED_F32)
        return packed_source(selector, id);
    bool is_float = type_is_float(ir_type(selector->ir, id));
    unsigned allowed = is_float && (slot.traits & SLOT_TAKES_NEG) ? MOD_NEG | MOD_ABS : 0;
    if (slot.type == SLOT_F16 && reads_high_halves(selector->chip, opcode) &&
        operand_is_vector(selector->locations[id].modified))
        allowed |= MOD_HIGH;
    return modified_operand_of(selector, id, allowed);
}

// The exponent of v_ldexp_f16 has 16 bits.
static Operand clamp_to_i16(Selector *selector, Operand word) {
    word = compute(selector, IR_SMAX, word, operand_constant((uint32_t)INT16_MIN));
    word = compute(selector, IR_SMIN, word, operand_constant(INT16_MAX));
    return operand_is_constant(word) ? operand_constant(word.constant.low & 0xFFFF) : word;
}

Operand emit_clamp(Selector *selector, ValueId id) {
    Value maximum = {.op = IR_MAXNUM, .operands = &id, .operand_count = 1};
    Opcode opcode = units_of(selector, &maximum).vector;
    Operand source = vector_source(selector, opcode, 0, id);
    Inst inst;
    begin_alu(selector, &inst, opcode, 2, (Operand[]){source, source});
    inst.alu.clamp = true;
    if ((source.modifiers & MOD_HIGH) && selector->chip->real_true16)
        inst.flags |= INST_TRUE16;
    return finish_alu(selector, &inst);
}

// Only the long encoding has modifiers, and a sum or a product can often do without.
static void spare_negations(const Selector *selector, const Value *value, Opcode *opcode,
                            Operand *sources) {
    if ((value->type != TYPE_F16 && value->type != TYPE_F32) || !opcode_is_valu(*opcode))
        return;
    SlotType type = value->type == TYPE_F16 ? SLOT_F16 : SLOT_F32;
    if (value->op == IR_FMUL || value->op == IR_FMA || value->op == IR_HW_FMAD) {
        Operand other = negated(selector, sources[1], type);
        if (sources[0].modifiers == MOD_NEG && !other.modifiers) {
            sources[0].modifiers = 0;
            sources[1] = other;
        }
    } else if (value->op == IR_FADD || value->op == IR_FSUB) {
        if (value->op == IR_FADD && sources[0].modifiers == MOD_NEG && !sources[1].modifiers) {
            Operand first = sources[0];
            sources[0] = sources[1];
            sources[1] = first;
        }
        if (sources[1].modifiers & MOD_NEG) {
            sources[1].modifiers ^= MOD_NEG;
            *opcode =
                direct_forms[value->op == IR_FADD ? IR_FSUB : IR_FADD].vector[form_of(value->type)];
        }
    }
}

// A multiply-add that holds its literal needs no register for it, and on the scalar unit no tie.
static void prefer_literal_form(const Selector *selector, const Value *value, Inst *inst) {
    const Chip *chip = selector->chip;
    InstBuffer buffer;
    Inst *candidate = mir_begin_candidate(&buffer, inst);
    if (inst_use_literal_form(chip, candidate)) {
        mir_commit_if_legal(selector->mir, inst, candidate);
    } else if (selector->use_counts[value->operands[2]] == 1 && !inst_is_legal(chip, inst)) {
        candidate->opcode = opcode_table[inst->opcode].tied_form;
        candidate->encoding = ENCODING_E32;
        if (!operand_is_vector(inst_sources(candidate)[1]))
            inst_commute(chip, candidate);
        mir_commit_if_legal(selector->mir, inst, candidate);
    }
}

// Adds or changes sources where the instruction is not quite the operation.
static unsigned adapt_sources(Selector *selector, const Value *value, Opcode *opcode,
                              Operand *sources) {
    spare_negations(selector, value, opcode, sources);
    if (value->op == IR_FSUB && value->type == TYPE_F64)
        sources[1] = negated(selector, sources[1], SLOT_F64);
    if (value->op == IR_LDEXP && value->type == TYPE_F16)
        sources[1] = clamp_to_i16(selector, sources[1]);
    if (value->op == IR_SHL || value->op == IR_LSHR || value->op == IR_ASHR) {
        Operand amount = sources[1];
        sources[1] = sources[0];
        sources[0] = amount;
    }
    if (value->op != IR_CANONICALIZE)
        return value->operand_count;
    sources[1] = sources[0];
    bool max_suffices = chip_has(selector->chip, FEATURE_MIN_MAX_HONOUR_DENORMAL_MODE) &&
                        selector->ir->global->attributes.ieee_mode;
    if (!max_suffices && !type_is_vector(value->type) && opcode_is_valu(*opcode)) {
        static const uint64_t ones[] = {0x3C00, 0x3F800000, UINT64_C(0x3FF) << 52};
        TypeForm form = form_of(value->type);
        *opcode = direct_forms[IR_FMUL].vector[form];
        sources[0] = operand_part(operand_constant64(ones[form]), 0, sources[1].dwords);
    }
    return 2;
}

static bool shifts_whole_bytes(const Selector *selector, const Value *value) {
    if ((value->op != IR_LSHR && value->op != IR_HW_UBFE) || value->block != selector->ir_block)
        return false;
    const Value *amount = ir_operand(selector->ir, value, 1);
    return value_is_constant(amount) && amount->bits % 8 == 0 && amount->bits < 32;
}

// One instruction picks a byte of a dword and converts it.
static Operand select_byte_conversion(Selector *selector, const Value *value) {
    static const Opcode opcodes[] = {OP_V_CVT_F32_UBYTE0, OP_V_CVT_F32_UBYTE1, OP_V_CVT_F32_UBYTE2,
                                     OP_V_CVT_F32_UBYTE3};
    const Function *function = selector->ir;
    const Value *source = ir_operand(function, value, 0);
    const Value *shift = NULL;
    if (source->block != selector->ir_block)
        return operand_none();
    if (source->op == IR_AND && value_is(ir_operand(function, source, 1), UINT8_MAX)) {
        const Value *masked = ir_operand(function, source, 0);
        shift = masked->op == IR_LSHR && shifts_whole_bytes(selector, masked) ? masked : NULL;
    } else if (shifts_whole_bytes(selector, source) &&
               (source->op == IR_LSHR ? value_is(ir_operand(function, source, 1), 24)
                                      : value_is(ir_operand(function, source, 2), 8))) {
        shift = source;
    } else {
        return operand_none();
    }
    ValueId dword = (shift ? shift : source)->operands[0];
    if (!operand_is_vector(selector->locations[dword].plain))
        return operand_none();
    uint64_t byte = shift ? ir_operand(function, shift, 1)->bits / 8 : 0;
    return ALU(selector, opcodes[byte], operand_of(selector, dword));
}

static bool fits_16_signed_bits(const Selector *selector, const Value *value) {
    if (value->op == IR_SEXT)
        return true;
    if (value->op == IR_LOAD)
        return value->access.narrow_bytes == 1 ||
               (value->access.narrow_bytes && (value->access.traits & ACCESS_SIGN_EXTENDS));
    if (value->op != IR_ASHR && value->op != IR_HW_SBFE)
        return false;
    const Value *last = ir_operand(selector->ir, value, value->operand_count - 1);
    return value_is_constant(last) &&
           (value->op == IR_ASHR ? last->bits % 32 >= 16 : last->bits <= 16);
}

// A small integer is a float exactly, so it can go straight to a half.
static Operand select_short_conversion(Selector *selector, const Value *value) {
    const Value *wide = sole_use(selector, value->operands[0], IR_SITOFP);
    if (!wide || !fits_16_signed_bits(selector, ir_operand(selector->ir, wide, 0)) ||
        !operand_is_vector(selector->locations[wide->operands[0]].plain))
        return operand_none();
    return try_alu(selector, OP_V_CVT_F16_I16, 1, &selector->locations[wide->operands[0]].plain);
}

static Operand select_packed_multiply_add(Selector *selector, const Value *sum) {
    for (unsigned side = 0; side < 2; side++) {
        const Value *product = sole_use(selector, sum->operands[side], IR_MUL);
        if (!product)
            continue;
        Operand left = packed_source(selector, product->operands[0]);
        Operand right = packed_source(selector, product->operands[1]);
        return ALU(selector, OP_V_PK_MAD_U16, left, right,
                   packed_source(selector, sum->operands[1 - side]));
    }
    return operand_none();
}

static Operand select_fused(Selector *selector, const Value *value) {
    if (value->op == IR_ADD && value->type == TYPE_V2I16)
        return select_packed_multiply_add(selector, value);
    if (value->op == IR_FPTRUNC && value->type == TYPE_F16)
        return ir_operand(selector->ir, value, 0)->op == IR_SITOFP
                   ? select_short_conversion(selector, value)
                   : round_into_low_half(selector, value);
    if (value->op == IR_MINNUM || value->op == IR_MAXNUM)
        return fuse_with_operand(selector, value);
    if (value->op == IR_FMUL || value->op == IR_FADD) {
        Operand scaled = scale_in_producer(selector, value);
        return scaled.kind != OPERAND_NONE ? scaled : select_mixed_arithmetic(selector, value);
    }
    if (value->op == IR_HW_FMED3)
        return select_median_as_clamp(selector, value);
    if (value->op == IR_FMA || value->op == IR_FSUB)
        return select_mixed_arithmetic(selector, value);
    if ((value->op == IR_UITOFP || value->op == IR_SITOFP) && value->type == TYPE_F32)
        return select_byte_conversion(selector, value);
    return operand_none();
}

// What follows the estimate in an integer division is quicker on the scalar unit.
static bool starts_uniform_division(const Selector *selector, const Value *value) {
    if (value->op != IR_FPTOUI || !chip_has_opcode(selector->chip, OP_S_MUL_HI_U32))
        return false;
    const Value *scaled = ir_operand(selector->ir, value, 0);
    return scaled->op == IR_FMUL && ir_operand(selector->ir, scaled, 0)->op == IR_HW_RCP &&
           !selector_is_divergent(selector, value->operands[0]);
}

static uint16_t inst_flags_of(const Value *value) {
    return (value->flags & FLAG_NSZ ? INST_NO_SIGNED_ZEROS : 0) |
           (value->flags & FLAG_NNAN ? INST_NO_NANS : 0);
}

Operand select_direct(Selector *selector, const Value *value) {
    Units units = units_of(selector, value);
    if (units.vector != OP_NONE && op_is_intrinsic(value->op))
        require_opcode(selector, value, units.vector);
    if (!chip_has_opcode(selector->chip, units.vector) || value->operand_count > 3)
        refuse_value(selector, value);
    Operand result = select_fused(selector, value);
    if (result.kind != OPERAND_NONE)
        return result;

    bool is_scalar = chip_has_opcode(selector->chip, units.scalar);
    for (unsigned i = 0; i < value->operand_count; i++)
        is_scalar &= !operand_is_vector(selector->locations[value->operands[i]].plain);
    Opcode opcode = is_scalar ? units.scalar : units.vector;
    Operand sources[3] = {0};
    unsigned modifiers = 0;
    for (unsigned i = 0; i < value->operand_count; i++) {
        sources[i] = is_scalar ? operand_of(selector, value->operands[i])
                               : vector_source(selector, opcode, i, value->operands[i]);
        modifiers |= sources[i].modifiers;
    }
    unsigned count = adapt_sources(selector, value, &opcode, sources);
    Inst inst;
    begin_alu(selector, &inst, opcode, count, sources);
    inst.flags = inst_flags_of(value);
    if (value->op >= IR_UADD_SAT && value->op <= IR_SSUB_SAT)
        inst.alu.clamp = true;
    if ((modifiers & MOD_HIGH) && selector->chip->real_true16)
        inst.flags |= INST_TRUE16;
    if (opcode_table[opcode].literal_addend_form && !modifiers)
        prefer_literal_form(selector, value, &inst);
    result = finish_alu(selector, &inst);

    // Some results keep the high half from the chips with packed arithmetic on.
    if (value->type == TYPE_F16 && !chip_has(selector->chip, FEATURE_PACKED_16_BIT_INSTS))
        selector->temps.items[result.temp].high_half_is_zero = true;
    if (starts_uniform_division(selector, value))
        return to_sgpr(selector, result);
    if (opcode == OP_V_FREXP_EXP_I16_F16 && value->type == TYPE_I32)
        return extract_bits(selector, result, 0, 16, true);
    if (value->type != TYPE_I64)
        return result;
    if (value->op != IR_HW_MUL_U24 && value->op != IR_HW_MUL_I24)
        refuse_value(selector, value);
    Opcode high = value->op == IR_HW_MUL_U24 ? OP_V_MUL_HI_U32_U24 : OP_V_MUL_HI_I32_I24;
    return join_pair(selector, result, emit_alu(selector, high, 2, sources));
}
