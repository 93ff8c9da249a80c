// MFMA and WMMA. An intrinsic's name spells its instruction's, so no table of them is needed.
#include "select/selector.h"

enum {
    MATRIX_SOURCE_COUNT = 3,
    ACCUMULATOR = 2,
    MAX_OPCODE_NAME = 96,
};

static _Noreturn void refuse_matrix(const Selector *selector, const Value *value, const char *why) {
    fail_at(mir_failure(selector->mir), selector->position, "'llvm.%s.%.*s' %s %s in wave%u",
            op_table[value->op].spelling, STRING_ARGS(*value->intrinsic_name), why,
            selector->chip->name, selector->chip->wave_size);
}

// Tries the whole name, then without each type suffix in turn.
static Opcode find_matrix_opcode(const Selector *selector, const Value *value) {
    char name[MAX_OPCODE_NAME] = "V_MFMA_";
    if (value->op == IR_WMMA)
        memcpy(name, "V_WMMA_", sizeof "V_WMMA_");
    uint32_t length = (uint32_t)strlen(name);
    const String *rest = value->intrinsic_name;
    for (uint32_t i = 0; i < rest->length && length < sizeof name; i++) {
        char letter = rest->bytes[i];
        if (letter >= 'a' && letter <= 'z')
            letter = (char)(letter - 'a' + 'A');
        name[length++] = (char)(letter == '.' ? '_' : letter);
    }
    for (;;) {
        Opcode opcode = opcode_from_name((String){name, length});
        if (opcode != OP_NONE && chip_has_opcode(selector->chip, opcode))
            return opcode;
        while (length > 0 && name[length - 1] != '_')
            length--;
        if (opcode != OP_NONE || length < 2 || name[length] != 'V')
            refuse_matrix(selector, value, "is not supported on");
        length--;
    }
}

// The matrices are the operands that are not flags; the flags are constants.
typedef struct {
    ValueId matrices[MATRIX_SOURCE_COUNT];
    uint32_t flags[MATRIX_SOURCE_COUNT];
    unsigned flag_count;
} MatrixOperands;

static MatrixOperands sort_operands(const Selector *selector, const Value *value) {
    MatrixOperands sorted = {0};
    unsigned matrix_count = 0;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        const Value *operand = ir_operand(selector->ir, value, i);
        bool is_flag = operand->type == TYPE_I1 || matrix_count == MATRIX_SOURCE_COUNT;
        if (!is_flag)
            sorted.matrices[matrix_count++] = value->operands[i];
        else if (value_is_constant(operand) && sorted.flag_count < MATRIX_SOURCE_COUNT)
            sorted.flags[sorted.flag_count++] = (uint32_t)operand->bits;
        else
            refuse_matrix(selector, value, "does not take these operands on");
    }
    if (matrix_count != MATRIX_SOURCE_COUNT || type_is_aggregate(value->type) ||
        value->type == TYPE_VOID)
        refuse_matrix(selector, value, "does not take these operands on");
    return sorted;
}

static void apply_flags(const Value *value, const MatrixOperands *sorted, Inst *inst) {
    if (value->op == IR_MFMA) {
        inst->alu.cbsz = (uint8_t)sorted->flags[0];
        inst->alu.abid = (uint8_t)sorted->flags[1];
        inst->alu.blgp = (uint8_t)sorted->flags[2];
    } else if (sorted->flag_count == 1) { // Which half of each register holds a 16-bit result.
        inst_sources(inst)[ACCUMULATOR].modifiers |= sorted->flags[0] ? MOD_HIGH : 0;
    } else { // Whether A and B are signed, and saturation.
        inst_sources(inst)[0].modifiers |= sorted->flags[0] ? MOD_NEG : 0;
        inst_sources(inst)[1].modifiers |= sorted->flags[1] ? MOD_NEG : 0;
        inst->alu.clamp = sorted->flags[2];
    }
}

static bool is_all_zeros(const Selector *selector, ValueId id) {
    const Value *build = selector_value(selector, id);
    for (uint32_t i = 0; build->op == IR_BUILD && i < build->operand_count; i++)
        if (!value_is(ir_operand(selector->ir, build, i), 0))
            return false;
    return build->op == IR_BUILD;
}

Operand select_matrix(Selector *selector, const Value *value) {
    const Chip *chip = selector->chip;
    Opcode opcode = find_matrix_opcode(selector, value);
    MatrixOperands sorted = sort_operands(selector, value);
    bool needs_agprs = value->op == IR_MFMA && !chip_has(chip, FEATURE_UNIFIED_VGPR_FILE);
    OperandKind file = needs_agprs ? OPERAND_AGPR : OPERAND_VGPR;

    Inst inst = mir_new_inst(selector->mir, opcode, 1, MATRIX_SOURCE_COUNT, NULL);
    inst_defs(&inst)[0] = new_temp(selector, file, type_registers(selector, value->type));
    for (unsigned i = 0; i < MATRIX_SOURCE_COUNT; i++) {
        Operand *source = &inst_sources(&inst)[i];
        if (i == ACCUMULATOR && value->op == IR_MFMA && !needs_agprs &&
            is_all_zeros(selector, sorted.matrices[i]))
            *source = operand_constant(0);
        else
            *source = to_file(selector, operand_of(selector, sorted.matrices[i]),
                              i == ACCUMULATOR ? file : OPERAND_VGPR);
        source->modifiers |= value->op == IR_WMMA ? MOD_OP_SEL_HI : 0;
    }
    apply_flags(value, &sorted, &inst);
    if (!inst_is_legal(chip, &inst))
        refuse_matrix(selector, value, "does not take these operands on");
    return to_vgpr(selector, finish_alu(selector, &inst));
}
