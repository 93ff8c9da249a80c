// Two neighbouring LDS accesses with one address register become one with two offsets.
//
// Needs and leaves: SSA form.
#include "peephole/accesses.h"
#include "peephole/passes.h"

enum {
    LONG_STRIDE = 64 // Elements, in the "st64" forms.
};

typedef struct {
    uint16_t single;
    uint16_t near;
    uint16_t far; // Its offsets count in long strides.
    uint8_t bytes;
} TwoAddressForms;

static const TwoAddressForms two_address_forms[] = {
    {OP_DS_READ_B32, OP_DS_READ2_B32, OP_DS_READ2ST64_B32, 4},
    {OP_DS_READ_B64, OP_DS_READ2_B64, OP_DS_READ2ST64_B64, 8},
    {OP_DS_WRITE_B32, OP_DS_WRITE2_B32, OP_DS_WRITE2ST64_B32, 4},
    {OP_DS_WRITE_B64, OP_DS_WRITE2_B64, OP_DS_WRITE2ST64_B64, 8},
};

static const TwoAddressForms *two_address_forms_of(Opcode opcode) {
    for (size_t i = 0; i < COUNT_OF(two_address_forms); i++)
        if (two_address_forms[i].single == opcode)
            return &two_address_forms[i];
    return NULL;
}

static bool counts_in(int32_t offset, int32_t unit) {
    return offset % unit == 0 && offset / unit <= UINT8_MAX;
}

// The bytes that a step of the pair's offsets stands for, or 0 if the two cannot be paired.
static int32_t offset_unit(const Inst *first, const Inst *second) {
    const TwoAddressForms *forms = two_address_forms_of(second->opcode);
    if (!forms || first->opcode != second->opcode || !is_plain_access(first) ||
        !is_plain_access(second) || first->memory.offset == second->memory.offset ||
        !same_storage(inst_sources(first)[DS_ADDRESS], inst_sources(second)[DS_ADDRESS]))
        return 0;
    for (int32_t unit = forms->bytes; unit <= forms->bytes * LONG_STRIDE; unit *= LONG_STRIDE)
        if (counts_in(first->memory.offset, unit) && counts_in(second->memory.offset, unit))
            return unit;
    return 0;
}

// A pair of loads is at the first one's place, and a pair of stores at the second's. Each of the
// loads' results is then a part of one tuple, which `splits` must take apart after the load.
static void pair_up(MirFunction *function, Inst *first, Inst *second, int32_t unit,
                    InstList *splits) {
    const TwoAddressForms *forms = two_address_forms_of(first->opcode);
    Opcode opcode = unit == forms->bytes ? forms->near : forms->far;
    Operand address = inst_sources(first)[DS_ADDRESS];
    bool loads = first->def_count != 0;
    Inst pair;
    if (loads) {
        Operand both = mir_new_temp(function, OPERAND_VGPR, 2U * inst_defs(first)[0].dwords);
        pair = mir_new_inst(function, opcode, 1, 1, (Operand[]){both, address});
        Operand operands[] = {inst_defs(first)[0], inst_defs(second)[0], both};
        vec_push(function->scratch, splits, mir_new_inst(function, OP_SPLIT, 2, 1, operands));
    } else {
        Operand sources[] = {address, inst_sources(first)[DS_DATA0],
                             inst_sources(second)[DS_DATA0]};
        pair = mir_new_inst(function, opcode, 0, COUNT_OF(sources), sources);
    }
    pair.position = first->position;
    pair.memory = first->memory;
    pair.memory.offset /= unit;
    pair.memory.offset1 = (uint8_t)(second->memory.offset / unit);
    pair.memory.traits &= second->memory.traits;
    pair.memory.object = first->memory.object == second->memory.object ? first->memory.object : 0;
    *(loads ? first : second) = pair;
    (loads ? second : first)->opcode = OP_NONE;
}

// Whether an access to LDS may move across an instruction.
static bool can_be_passed(const Inst *inst) {
    const OpcodeInfo *row = &opcode_table[inst->opcode];
    if (row->format == FORMAT_PSEUDO)
        return inst->opcode == OP_NONE || inst->opcode == OP_REG_SEQUENCE ||
               (inst->opcode == OP_COPY && operand_is_temp(inst_defs(inst)[0]));
    return !(row->flags & (OPCODE_HAS_SIDE_EFFECTS | OPCODE_LOADS | OPCODE_STORES)) &&
           row->format < FORMAT_DS && !(row->implicit_defs & ~IMPLICIT_SCC) &&
           (inst->def_count == 0 || operand_is_temp(inst_defs(inst)[0]));
}

static void place_splits(MirFunction *function, MirBlock *block, const InstList *splits) {
    InstList old = block->insts;
    const Inst *split = splits->items;
    block->insts = (InstList){0};
    vec_reserve(function->arena, &block->insts, old.count + splits->count);
    VEC_FOR_EACH (inst, &old) {
        mir_append(function, &block->insts, *inst);
        if (split < splits->items + splits->count && inst->def_count &&
            same_storage(inst_defs(inst)[0], inst_sources(split)[0]))
            mir_append(function, &block->insts, *split++);
    }
}

static void pair_in_block(MirFunction *function, MirBlock *block) {
    InstList splits = {0};
    Inst *waiting = NULL;
    bool has_paired = false;
    VEC_FOR_EACH (inst, &block->insts) {
        if (opcode_format(inst->opcode) != FORMAT_DS) {
            waiting = waiting && can_be_passed(inst) ? waiting : NULL;
            continue;
        }
        int32_t unit = waiting ? offset_unit(waiting, inst) : 0;
        if (unit)
            pair_up(function, waiting, inst, unit, &splits);
        has_paired |= unit != 0;
        waiting = unit ? NULL : inst;
    }
    if (splits.count)
        place_splits(function, block, &splits);
    if (has_paired)
        mir_compact_block(block);
}

void pair_lds_accesses(MirFunction *function) {
    if (!function->foreign)
        VEC_FOR_EACH (block, &function->blocks)
            pair_in_block(function, block);
}
