// Two 16-bit loads whose results are only packed into a dword write the halves of one register
// themselves.
//
// Needs and leaves: SSA form.
#include "peephole/accesses.h"
#include "peephole/passes.h"

enum {
    HALF_BITS = 16,
    PERMUTE_LOW_HALVES = 0x05040100,
};

typedef struct {
    uint16_t whole; // It clears the high half.
    uint16_t low;
    uint16_t high;
} HalfLoads;

#define HALF_LOADS(family)                                                                         \
    {OP_##family##_LOAD_USHORT, OP_##family##_LOAD_SHORT_D16, OP_##family##_LOAD_SHORT_D16_HI}

static const HalfLoads half_loads[] = {
    {OP_DS_READ_U16, OP_DS_READ_U16_D16, OP_DS_READ_U16_D16_HI},
    HALF_LOADS(GLOBAL),
    HALF_LOADS(BUFFER),
};

static const HalfLoads *half_loads_of(Opcode opcode) {
    for (const HalfLoads *row = half_loads; row < half_loads + COUNT_OF(half_loads); row++)
        if (row->whole == opcode)
            return row;
    return NULL;
}

// A second load from memory must not have to wait for the first, as it would on gfx12 or where it
// may be replayed.
static bool can_load_half(const Chip *chip, const Inst *load) {
    const HalfLoads *forms = half_loads_of(load->opcode);
    if (!forms || !chip_has_opcode(chip, forms->high) || !is_plain_access(load))
        return false;
    return opcode_format(load->opcode) == FORMAT_DS ||
           (!chip_has(chip, FEATURE_SPLIT_WAIT_COUNTERS) && chip->xnack != SETTING_ANY &&
            chip->xnack != SETTING_ON);
}

static Inst *half_load_behind(const Chip *chip, const TempUse *uses, BlockId block, Operand half) {
    Inst *load = half.modifiers ? NULL : definition_of(uses, half);
    return load && uses[half.temp].block == block && uses[half.temp].reads == 1 &&
                   can_load_half(chip, load)
               ? load
               : NULL;
}

static bool is_number(Operand operand, uint32_t number) {
    return operand_is_constant(operand) && operand.constant.low == number;
}

// The high half is then the first source. Returns the place of the low half, or 0.
static unsigned packed_low_half(const TempUse *uses, const Inst *inst) {
    if (inst->opcode == OP_V_LSHL_OR_B32)
        return is_number(inst_sources(inst)[1], HALF_BITS) ? 2 : 0;
    if (inst->opcode != OP_V_PERM_B32)
        return 0;
    Operand bytes = inst_sources(inst)[2];
    const Inst *copy = definition_of(uses, bytes);
    if (copy && inst_is_plain_move(copy))
        bytes = inst_sources(copy)[0];
    return is_number(bytes, PERMUTE_LOW_HALVES);
}

static void load_half(MirFunction *function, Inst *load, Opcode opcode, Operand other_half) {
    Operand *operands = NEW_UNINITIALISED(function->arena, Operand, inst_operand_count(load) + 1);
    load->operands = memcpy(operands, load->operands, inst_operand_count(load) * sizeof(Operand));
    inst_sources(load)[load->source_count++] = other_half;
    load->opcode = (uint16_t)opcode;
}

static void load_halves_in_place(MirFunction *function, const TempUse *uses, BlockId block,
                                 Inst *packing) {
    unsigned low_place = packed_low_half(uses, packing);
    if (!low_place || packing->encoding != ENCODING_NATIVE)
        return;
    Inst *high = half_load_behind(function->chip, uses, block, inst_sources(packing)[0]);
    Inst *low = half_load_behind(function->chip, uses, block, inst_sources(packing)[low_place]);
    if (!high || !low || high->opcode != low->opcode)
        return;
    const HalfLoads *forms = half_loads_of(high->opcode);
    if (low < high) {
        load_half(function, high, forms->high, inst_defs(low)[0]);
    } else {
        Operand nothing = mir_new_temp(function, OPERAND_VGPR, 1);
        nothing.flags = REGISTER_UNDEF;
        load_half(function, high, forms->high, nothing);
        load_half(function, low, forms->low, inst_defs(high)[0]);
    }
    inst_defs(MAX(low, high))[0] = inst_defs(packing)[0];
    packing->opcode = OP_NONE;
}

static bool has_two_half_loads(const MirFunction *function) {
    unsigned count = 0;
    VEC_FOR_EACH (block, &function->blocks)
        VEC_FOR_EACH (inst, &block->insts)
            count +=
                opcode_format(inst->opcode) >= FORMAT_DS && can_load_half(function->chip, inst);
    return count >= 2;
}

void merge_half_loads(MirFunction *function) {
    // With ECC such a load overwrites the other half.
    TargetSetting ecc = function->chip->sramecc;
    if (ecc == SETTING_ANY || ecc == SETTING_ON || function->foreign ||
        !has_two_half_loads(function))
        return;
    const TempUse *uses = find_temp_uses(function);
    for (BlockId id = 0; id < function->blocks.count; id++)
        VEC_FOR_EACH (inst, &mir_block(function, id)->insts)
            load_halves_in_place(function, uses, id, inst);
    VEC_FOR_EACH (block, &function->blocks)
        mir_compact_block(block);
}
