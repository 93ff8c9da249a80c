#include "mir/numbers.h"

// LLVM's operand of source modifiers.
enum {
    BIT_NEG = 1 << 0,
    BIT_ABS = 1 << 1, // neg_hi in a packed operand.
    BIT_OP_SEL = 1 << 2,
    BIT_OP_SEL_HI = 1 << 3, // Outside VOP3P, the first source has the result's op_sel here.
    BIT_SEXT = 1 << 4,
};

enum {
    SELECT_COUNT = SELECT_WORD_1 + 1, // LLVM numbers the whole dword last, not first.
    DPP8_KEEPS_INACTIVE = 0xE9,
    DPP8_FETCHES_INACTIVE = 0xEA,
    LEAST_INLINE_INTEGER = -16,
    CACHE_NV = 1 << 5,
    CACHE_BITS_BEFORE_GFX12 = CACHE_GLC | CACHE_SLC | CACHE_DLC | CACHE_SCC,
    CACHE_BITS_ON_GFX12 = CACHE_HINT_MASK | 3 << CACHE_SCOPE_SHIFT,
};

static const struct NumberInfo {
    const char *name;
    uint8_t offset;
    uint8_t size;
    bool is_boolean;
} number_table[FIELD_KIND_COUNT] = {
#define COMPUTED 0, 0, false
#define IN(member)                                                                                 \
    offsetof(Inst, member), sizeof(((Inst *)0)->member),                                           \
        _Generic(((Inst *)0)->member, bool: true, default: false)
#define NUMBER(kind, name, place) [FIELD_##kind] = {name, place},
#include "mir/numbers.def"
#undef NUMBER
};

static const uint8_t ordering_numbers[] = {
    [ORDERING_UNORDERED] = 1, [ORDERING_MONOTONIC] = 2, [ORDERING_ACQUIRE] = 4,
    [ORDERING_RELEASE] = 5,   [ORDERING_ACQ_REL] = 6,   [ORDERING_SEQ_CST] = 7,
};

// LLVM's numbers for scopes, when the module has not numbered them otherwise.
static const struct {
    uint8_t scope;
    bool one_address_space;
} scope_numbers[] = {
    {SCOPE_THREAD, false},    {SCOPE_SYSTEM, false},    {SCOPE_AGENT, false},
    {SCOPE_WORKGROUP, false}, {SCOPE_WAVEFRONT, false}, {SCOPE_AGENT, false}, // A cluster.
    {SCOPE_SYSTEM, true},     {SCOPE_AGENT, true},      {SCOPE_WORKGROUP, true},
    {SCOPE_WAVEFRONT, true},  {SCOPE_THREAD, true},     {SCOPE_AGENT, true},
};

const char *number_name(FieldKind kind) {
    return number_table[kind].name;
}

FieldRange stored_fields(Opcode opcode) {
    if (opcode_is_valu(opcode))
        return (FieldRange){FIELD_CLAMP, FIELD_OFFSET};
    if (opcode == OP_ATOMIC_FENCE) // Its ordering and scope are operands.
        return (FieldRange){FIELD_TRAITS, FIELD_KIND_COUNT};
    if (opcode_is_salu(opcode) || opcode_format(opcode) == FORMAT_PSEUDO)
        return (FieldRange){0};
    return (FieldRange){FIELD_OFFSET, FIELD_KIND_COUNT};
}

bool number_has_spare_bits(FieldKind kind) {
    return kind == FIELD_MODIFIERS || kind == FIELD_OP_SEL || kind == FIELD_FLAG ||
           kind == FIELD_CACHE || kind == FIELD_FENCE_SCOPE || kind == FIELD_DPP8_INACTIVE ||
           kind == FIELD_BYTE_SELECT || kind == FIELD_DMASK || number_table[kind].is_boolean;
}

Slot field_slot(const Inst *inst, Field field) {
    const OpcodeInfo *row = &opcode_table[inst[field.half].opcode];
    if (field.kind == FIELD_RESULT || field.kind == FIELD_RESULT_AS_SOURCE)
        return field.index < row->def_count ? row->defs[field.index] : (Slot){0};
    if (field.index < row->source_count)
        return row->sources[field.index];
    return opcode_is_valu(inst[field.half].opcode) ? row->defs[0] : (Slot){0};
}

bool field_is_half_register(const Inst *inst, Field field) {
    const Operand *operand = field_operand(inst, field);
    return operand && operand_is_vector(*operand) && has_half_registers(&inst[field.half]) &&
           (field_slot(inst, field).traits & SLOT_HALF);
}

static bool is_high_by_modifier(const Inst *inst, Field field) {
    const Operand *operand = field_operand(inst, field);
    return operand && (operand->modifiers & MOD_HIGH) && !field_is_half_register(inst, field);
}

// Outside gfx12, the byte that a conversion writes is in the op_sel bits of source 2 and the
// result.
static bool keeps_byte_in_op_sel(const Chip *chip, Opcode opcode) {
    return opcode_is(opcode, OPCODE_RESULT_BYTE) && chip->family != FAMILY_GFX12;
}

// LLVM sets op_sel_hi on every source of a dot product or WMMA, even where it means nothing.
static bool ignores_op_sel_hi(const Inst *inst, Field field) {
    const OpcodeInfo *row = inst_row(inst);
    return row->format == FORMAT_VOP3P && !row_is_mfma(row) &&
           !source_encodes_op_sel_hi(inst, field.index);
}

static int64_t get_modifiers(const Chip *chip, const Inst *inst, Field field) {
    const Operand *source = field_operand(inst, field);
    unsigned modifiers = source ? source->modifiers : 0;
    if (row_is_permlane(inst_row(inst)) && field.index < 2) {
        bool is_set = field.index == 0 ? inst->alu.fetch_inactive : inst->alu.bound_control;
        return is_set ? BIT_OP_SEL : 0;
    }
    bool op_sel = is_high_by_modifier(inst, field);
    bool op_sel_hi = (modifiers & MOD_OP_SEL_HI) || ignores_op_sel_hi(inst, field);
    if (opcode_format(inst->opcode) != FORMAT_VOP3P)
        op_sel_hi = field.index == 0 && is_high_by_modifier(inst, (Field){FIELD_RESULT, 0, 0});
    if (keeps_byte_in_op_sel(chip, inst->opcode)) {
        op_sel |= field.index == 2 && (inst->alu.byte_select & 1);
        op_sel_hi |= field.index == 0 && (inst->alu.byte_select & 2);
    }
    return (modifiers & MOD_NEG ? BIT_NEG : 0) |
           (modifiers & (MOD_ABS | MOD_NEG_HI) ? BIT_ABS : 0) |
           (modifiers & MOD_SEXT ? BIT_SEXT : 0) | (op_sel ? BIT_OP_SEL : 0) |
           (op_sel_hi ? BIT_OP_SEL_HI : 0);
}

static void set_modifiers(const Chip *chip, Inst *inst, Field field, int64_t bits) {
    Operand *source = field_operand(inst, field);
    if (row_is_permlane(inst_row(inst))) {
        inst->alu.fetch_inactive |= field.index == 0 && (bits & BIT_OP_SEL);
        inst->alu.bound_control |= field.index == 1 && (bits & BIT_OP_SEL);
        return;
    }
    if (keeps_byte_in_op_sel(chip, inst->opcode) && field.index != 1) {
        unsigned bit = field.index == 2 ? BIT_OP_SEL : BIT_OP_SEL_HI;
        if (bits & bit)
            inst->alu.byte_select |= field.index == 2 ? 1 : 2;
        bits &= ~(int64_t)bit;
    }
    bool is_packed = opcode_format(inst->opcode) == FORMAT_VOP3P;
    if (bits & BIT_ABS)
        source->modifiers |= is_packed && !row_is_mixed(inst_row(inst)) ? MOD_NEG_HI : MOD_ABS;
    source->modifiers |= (bits & BIT_NEG ? MOD_NEG : 0) | (bits & BIT_SEXT ? MOD_SEXT : 0) |
                         (bits & BIT_OP_SEL ? MOD_HIGH : 0);
    if (!(bits & BIT_OP_SEL_HI) || ignores_op_sel_hi(inst, field))
        return;
    if (is_packed)
        source->modifiers |= MOD_OP_SEL_HI;
    else if (field.index == 0 && inst->def_count)
        inst_defs(inst)[0].modifiers |= MOD_HIGH;
}

static Operand *selected_operand(const Inst *inst, Field field) {
    field.kind = field.kind == FIELD_RESULT_SELECT ? FIELD_RESULT : FIELD_SOURCE;
    return field_operand(inst, field);
}

// Before gfx8, a scalar load's offset counts dwords.
static int offset_unit(const Chip *chip, const Inst *inst) {
    return opcode_format(inst->opcode) == FORMAT_SMEM && chip->family < FAMILY_GFX8 ? 4 : 1;
}

static int64_t get_scope(const Inst *inst) {
    bool one_address_space = inst->memory.traits & ACCESS_ONE_ADDRESS_SPACE;
    for (unsigned i = 0; i < COUNT_OF(scope_numbers); i++)
        if (scope_numbers[i].scope == inst->memory.scope &&
            scope_numbers[i].one_address_space == one_address_space)
            return i;
    return -1;
}

static int64_t get_stored(const Inst *inst, FieldKind kind) {
    const char *place = (const char *)inst + number_table[kind].offset;
    switch (number_table[kind].size) {
    case sizeof(uint8_t): return *(const uint8_t *)place;
    case sizeof(uint16_t): return *(const uint16_t *)place;
    case sizeof(int32_t): return *(const int32_t *)place;
    default: return 0;
    }
}

static void set_stored(Inst *inst, FieldKind kind, uint64_t value) {
    char *place = (char *)inst + number_table[kind].offset;
    switch (number_table[kind].size) {
    case sizeof(uint8_t):
        *(uint8_t *)place = number_table[kind].is_boolean ? value != 0 : (uint8_t)value;
        break;
    case sizeof(uint16_t): *(uint16_t *)place = (uint16_t)value; break;
    case sizeof(uint32_t): *(uint32_t *)place = (uint32_t)value; break;
    default: break;
    }
}

int64_t get_number(const Chip *chip, const Inst *inst, Field field) {
    switch (field.kind) {
    case FIELD_MODIFIERS: return get_modifiers(chip, inst, field);
    case FIELD_RESULT_SELECT:
    case FIELD_SOURCE_SELECT: {
        const Operand *operand = selected_operand(inst, field);
        return operand ? ((int)operand_select(*operand) + SELECT_COUNT - 1) % SELECT_COUNT : -1;
    }
    case FIELD_DPP8_INACTIVE:
        return inst->alu.fetch_inactive ? DPP8_FETCHES_INACTIVE : DPP8_KEEPS_INACTIVE;
    case FIELD_FLAG: return (inst->memory.flags >> field.index) & 1;
    case FIELD_FENCE_ORDERING:
        return ordering_numbers[MIN(inst->memory.ordering, (unsigned)ORDERING_SEQ_CST)];
    case FIELD_FENCE_SCOPE: return get_scope(inst);
    case FIELD_OFFSET: return inst->memory.offset / offset_unit(chip, inst);
    case FIELD_CACHE:
        return inst->memory.cache | (inst->memory.flags & MEMORY_NV ? CACHE_NV : 0) |
               (row_is_atomic(inst_row(inst)) && inst->def_count ? ATOMIC_RETURNS : 0);
    default: return get_stored(inst, field.kind);
    }
}

void set_number(const Chip *chip, Inst *inst, Field field, int64_t value) {
    uint64_t bits = (uint64_t)value;
    switch (field.kind) {
    case FIELD_MODIFIERS: set_modifiers(chip, inst, field, value); break;
    case FIELD_RESULT_SELECT:
    case FIELD_SOURCE_SELECT:
        selected_operand(inst, field)->modifiers |= ((bits + 1) % SELECT_COUNT) << MOD_SELECT_SHIFT;
        break;
    case FIELD_DPP8_INACTIVE:
        inst->alu.fetch_inactive = value == DPP8_FETCHES_INACTIVE || value == 1;
        break;
    case FIELD_FLAG: inst->memory.flags |= (value != 0) << field.index; break;
    case FIELD_FENCE_ORDERING:
        for (unsigned i = 0; i < COUNT_OF(ordering_numbers); i++)
            if (ordering_numbers[i] == value)
                inst->memory.ordering = (uint8_t)i;
        break;
    case FIELD_FENCE_SCOPE:
        inst->memory.scope =
            bits < COUNT_OF(scope_numbers) ? scope_numbers[bits].scope : SCOPE_SYSTEM;
        if (bits < COUNT_OF(scope_numbers) && scope_numbers[bits].one_address_space)
            inst->memory.traits |= ACCESS_ONE_ADDRESS_SPACE;
        break;
    case FIELD_OFFSET:
        set_stored(inst, FIELD_OFFSET, bits * (uint64_t)offset_unit(chip, inst));
        break;
    case FIELD_CACHE:
        if (chip->family == FAMILY_GFX12 && (bits & CACHE_NV))
            inst->memory.flags |= MEMORY_NV;
        bits &= chip->family == FAMILY_GFX12 ? CACHE_BITS_ON_GFX12 : CACHE_BITS_BEFORE_GFX12;
        set_stored(inst, FIELD_CACHE,
                   row_is_atomic(inst_row(inst)) ? bits & ~(uint64_t)ATOMIC_RETURNS : bits);
        break;
    default: set_stored(inst, field.kind, bits);
    }
}

static bool is_16_bit(Slot slot) {
    return slot.type == SLOT_I16 || slot.type == SLOT_F16 || slot.type == SLOT_BF16;
}

// LLVM takes the field of SOPK for signed, except where it is compared as unsigned or read by
// s_getreg.
static bool is_written_signed(const Inst *inst, Slot slot) {
    const OpcodeInfo *row = inst_row(inst);
    return slot.type == SLOT_IMMEDIATE && row->format == FORMAT_SOPK && row->def_count == 0 &&
           !(row->implicit_defs & IMPLICIT_SCC);
}

// LLVM writes the inline constants of v_fma_mix as f16, also where they are read as f32.
static const struct {
    uint16_t half;
    uint32_t single;
} inline_floats[] = {
    {0x3800, 0x3F000000}, {0xB800, 0xBF000000}, {0x3C00, 0x3F800000},
    {0xBC00, 0xBF800000}, {0x4000, 0x40000000}, {0xC000, 0xC0000000},
    {0x4400, 0x40800000}, {0xC400, 0xC0800000}, {0x3118, 0x3E22F983},
};

static bool is_mixed_single(const Inst *inst, Operand source) {
    return row_is_mixed(inst_row(inst)) && operand_is_constant(source) &&
           !(source.modifiers & MOD_OP_SEL_HI);
}

void widen_mixed_constants(Inst *inst) {
    for (uint32_t i = 0; i < inst->source_count; i++) {
        Operand *source = &inst_sources(inst)[i];
        if (row_is_mixed(inst_row(inst)) && operand_is_constant(*source) &&
            (source->modifiers & MOD_OP_SEL_HI))
            source->constant.low &= UINT16_MAX;
        for (unsigned j = 0; j < COUNT_OF(inline_floats) && is_mixed_single(inst, *source); j++)
            if (source->constant.low == inline_floats[j].half)
                source->constant.low = inline_floats[j].single;
    }
}

int64_t constant_to_number(const Inst *inst, Operand constant, Slot slot) {
    if (constant.dwords >= 2)
        return sign_extend(operand_bits(constant), 64);
    uint32_t bits = constant.constant.low;
    for (unsigned i = 0; i < COUNT_OF(inline_floats) && is_mixed_single(inst, constant); i++)
        if (bits == inline_floats[i].single)
            return inline_floats[i].half;
    // The inline integers are negative in every type.
    bool is_16_bits =
        is_16_bit(slot) || (constant.modifiers & MOD_OP_SEL_HI && row_is_mixed(inst_row(inst)));
    bool is_signed = is_written_signed(inst, slot) ||
                     (is_16_bits && sign_extend(bits, 16) >= LEAST_INLINE_INTEGER);
    return sign_extend(bits, is_signed && bits <= UINT16_MAX ? 16 : 32);
}

Operand constant_from_number(const Chip *chip, int64_t number, Slot slot) {
    unsigned dwords = slot.type == SLOT_LANE_MASK ? chip_mask_dwords(chip) : slot.dwords;
    bool is_wide = slot.type == SLOT_F64 || (dwords == 2 && slot.type != SLOT_PACKED_F32);
    if (is_wide)
        return operand_constant64((uint64_t)number);
    bool fits_16_bits = number >= INT16_MIN && number <= UINT16_MAX;
    if (fits_16_bits && (slot.type == SLOT_IMMEDIATE || slot.type == SLOT_BRANCH) &&
        (slot.traits & SLOT_SIGNED))
        return operand_constant((uint32_t)sign_extend((uint64_t)number, 16));
    if (is_16_bit(slot) || (fits_16_bits && slot.type == SLOT_IMMEDIATE))
        return operand_constant((uint16_t)number);
    return operand_constant((uint32_t)number);
}
