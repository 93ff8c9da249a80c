// Pairs VALU instructions into dual-issue ones (VOPD). For each candidate it looks a short way
// ahead for a partner that can move up to it.
//
// Needs: physical registers, after shrinking and before the waits. Leaves: pairs as adjacent X and
// Y.
#include "isa/legality.h"
#include "schedule/hazard_roles.h"
#include "schedule/passes.h"

enum {
    WINDOW = 12,
    BANKS = 4,
    FORWARDING_DISTANCE = 8, // In vector instructions: more than the pipeline holds.
    FIRST_Y_ONLY_NUMBER = 16,
};

static bool may_be_half(const Inst *inst) {
    bool is_short = inst->encoding == ENCODING_E32 || inst->opcode == OP_V_FMAMK_F32 ||
                    inst->opcode == OP_V_FMAAK_F32;
    return is_short && inst->encoding <= ENCODING_E32 && inst->extra_count == 0 &&
           inst->def_count == 1 && opcode_dual_number(inst->opcode) >= 0;
}

// A partner that moved above a load might make it wait for an earlier one.
static bool can_be_passed(const Inst *inst) {
    if ((!opcode_is_valu(inst->opcode) && !opcode_is_salu(inst->opcode)) || inst->extra_count ||
        (inst->flags & INST_BUNDLED))
        return false;
    return !opcode_is(inst->opcode, OPCODE_HAS_SIDE_EFFECTS | OPCODE_BRANCH | OPCODE_ENDS_FLOW) &&
           !(opcode_table[inst->opcode].implicit_defs & ~IMPLICIT_SCC) &&
           !writes_operand(inst, operand_physical(REG_EXEC, 2));
}

// What the search asks of each instruction many times.
enum {
    CAN_BE_PASSED = 1 << 0,
    EVEN_HALF = 1 << 1, // It may be a half, and its result is even.
    ODD_HALF = 1 << 2,
};

static uint8_t traits_of(const Inst *inst) {
    if (may_be_half(inst) && !(inst->flags & INST_BUNDLED))
        return CAN_BE_PASSED | (inst_defs(inst)[0].reg % 2 ? ODD_HALF : EVEN_HALF);
    return can_be_passed(inst) ? CAN_BE_PASSED : 0;
}

// The place of the pair being formed.
typedef struct {
    const Chip *chip;
    const Inst *block_start;
    Inst *first;
    uint8_t *traits; // From the first on.
} Site;

// These two are for a single VGPR, which is all that a half writes.
static inline bool names_vgpr(const Operand *operands, uint32_t count, unsigned reg) {
    for (const Operand *operand = operands; operand < operands + count; operand++)
        if (operand->kind == OPERAND_VGPR && reg - operand->reg < operand->dwords)
            return true;
    return false;
}

static inline bool writes_vgpr(const Inst *inst, unsigned reg) {
    return names_vgpr(inst_defs(inst), inst->def_count, reg);
}

// What came before the block is not known, nor what inline assembly or a callee does.
static bool may_be_recent(const Site *site, unsigned one, unsigned other) {
    unsigned distance = 0;
    for (const Inst *inst = site->first; inst-- > site->block_start;) {
        if (inst->opcode == OP_INLINE_ASM || inst_is_call(inst))
            return true;
        if (!opcode_is_valu(inst->opcode))
            continue;
        if (writes_vgpr(inst, one) || writes_vgpr(inst, other))
            return true;
        if (inst->encoding != ENCODING_DUAL_Y && ++distance == FORWARDING_DISTANCE)
            return false;
    }
    return true;
}

// On gfx11, a recent result may not reach a half whose twin reads another VGPR of the same parity.
static bool shares_forwarding_path(const Site *site, const Inst *x, const Inst *y) {
    for (uint32_t i = 0; i < MIN(MIN(x->source_count, y->source_count), 2); i++) {
        Operand one = inst_sources(x)[i];
        Operand other = inst_sources(y)[i];
        if (one.kind == OPERAND_VGPR && other.kind == OPERAND_VGPR && one.reg != other.reg &&
            one.reg % 2 == other.reg % 2 &&
            ((one.reg ^ other.reg) % BANKS == 0 || may_be_recent(site, one.reg, other.reg)))
            return true;
    }
    return false;
}

static bool can_pair(const Chip *chip, const Inst *x, const Inst *y) {
    return opcode_dual_number(x->opcode) < FIRST_Y_ONLY_NUMBER &&
           !dual_issue_broken_rule(chip, x, y);
}

static bool swap_sources(const Chip *chip, Inst *inst) {
    return inst->source_count >= 2 && inst_sources(inst)[0].kind == OPERAND_VGPR &&
           inst_sources(inst)[1].kind == OPERAND_VGPR && inst_commute(chip, inst);
}

// Tries both orders, and the sources of one swapped. On success `pair` holds X and Y.
static bool form_pair(const Site *site, Inst *first, Inst *second, Inst pair[2]) {
    for (unsigned attempt = 0; attempt < 2; attempt++) {
        bool is_safe = !chip_has(site->chip, FEATURE_HAZARD_WAVE64_FORWARDING) ||
                       !shares_forwarding_path(site, first, second);
        bool in_order = is_safe && can_pair(site->chip, first, second);
        if (in_order || (is_safe && can_pair(site->chip, second, first))) {
            pair[0] = in_order ? *first : *second;
            pair[1] = in_order ? *second : *first;
            pair[0].encoding = ENCODING_DUAL_X;
            pair[1].encoding = ENCODING_DUAL_Y;
            return true;
        }
        if (!swap_sources(site->chip, second) && !swap_sources(site->chip, first))
            return false;
    }
    return false;
}

static bool depend_on_each_other(const Inst *earlier, const Inst *half) {
    for (const Operand *result = inst_defs(earlier); result < inst_sources(earlier); result++)
        if (reads_operand(half, *result))
            return true;
    return names_vgpr(earlier->operands, inst_operand_count(earlier), inst_defs(half)[0].reg);
}

static bool can_move_up(const Inst *first, const Inst *partner) {
    // The pair reads before it writes, so the partner may overwrite a source of the first.
    if (names_vgpr(inst_sources(partner), partner->source_count, inst_defs(first)[0].reg))
        return false;
    for (const Inst *between = partner; --between > first;)
        if (depend_on_each_other(between, partner))
            return false;
    return true;
}

// The partner is among the `count` instructions from the first on.
static void find_partner(const Site *site, uint32_t count) {
    Inst *first = site->first;
    uint8_t *traits = site->traits;
    unsigned wanted = traits[0] ^ (EVEN_HALF | ODD_HALF);
    for (uint32_t i = 1; i < count && traits[i]; i++) {
        Inst pair[2];
        if (traits[i] != wanted || !can_move_up(first, &first[i]) ||
            !form_pair(site, first, &first[i], pair))
            continue;
        for (; i > 1; i--) {
            first[i] = first[i - 1];
            traits[i] = traits[i - 1];
        }
        first[0] = pair[0];
        first[1] = pair[1];
        traits[1] = CAN_BE_PASSED;
        return;
    }
}

void form_dual_issue(MirFunction *function) {
    const Chip *chip = function->chip;
    if (!chip_has(chip, FEATURE_DUAL_ISSUE) || chip->wave_size != 32)
        return;
    VEC_FOR_EACH (block, &function->blocks) {
        Inst *insts = block->insts.items;
        uint32_t count = block->insts.count;
        uint8_t *traits = NEW_UNINITIALISED(function->scratch, uint8_t, count);
        for (uint32_t i = 0; i < count; i++)
            traits[i] = traits_of(&insts[i]);
        for (uint32_t i = 0; i < count; i++)
            if (traits[i] & (EVEN_HALF | ODD_HALF))
                find_partner(&(Site){chip, insts, &insts[i], &traits[i]}, MIN(count - i, WINDOW));
    }
}
