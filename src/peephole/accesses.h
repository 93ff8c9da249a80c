// What the peepholes ask of instructions: what each reads and writes, and where a temporary is
// from.
#ifndef WAVELC_PEEPHOLE_ACCESSES_H
#define WAVELC_PEEPHOLE_ACCESSES_H

#include "mir/live_registers.h"

// This and the next are false unless both operands are registers. Temporaries count until they are
// allocated.
static inline bool same_storage(Operand a, Operand b) {
    if (!operand_is_register(a) || a.kind != b.kind || a.dwords != b.dwords || a.reg != b.reg)
        return false;
    return a.reg != REG_NONE || (a.temp == b.temp && a.part == b.part);
}

bool storage_overlaps(Operand a, Operand b);

// These include implicit operands.
bool inst_reads(const Chip *chip, const Inst *inst, Operand reg);
bool inst_writes(const Chip *chip, const Inst *inst, Operand reg);
// A call, or an instruction that wavelc only carries: its operands do not tell all that it does.
bool inst_is_opaque(const MirFunction *function, const Inst *inst);

// A memory access that may be merged with another.
static inline bool is_plain_access(const Inst *inst) {
    return inst->memory.ordering <= ORDERING_UNORDERED && inst->extra_count == 0 &&
           !(inst->memory.traits & ACCESS_VOLATILE) &&
           !(inst->memory.flags & (MEMORY_GDS | MEMORY_LDS | MEMORY_TFE));
}

// A place in a function, and the liveness of scalar registers, which is worked out only if a
// question needs it. That stays safe to use while rewrites make no register live for longer.
typedef struct {
    MirFunction *function;
    BlockId block;
    const RegisterSet *live_in;
} Cursor;

static inline InstList *cursor_insts(const Cursor *cursor) {
    return &mir_block(cursor->function, cursor->block)->insts;
}

// Whether what a physical scalar register holds after `inst`, of the cursor's block, may be read.
bool is_read_later(Cursor *cursor, const Inst *inst, Operand reg);

typedef struct {
    Inst *definition; // NULL unless one instruction alone writes it.
    BlockId block;    // Of that instruction.
    uint32_t writes;
    uint32_t reads;
} TempUse;

// One for each temporary, in the scratch arena.
TempUse *find_temp_uses(const MirFunction *function);
// The instruction whose first result is exactly this operand, or NULL.
Inst *definition_of(const TempUse *uses, Operand operand);

// A copy, or a move that does no more than a copy would.
static inline bool inst_is_plain_move(const Inst *inst) {
    switch (inst->opcode) {
    case OP_COPY:
    case OP_S_MOV_B32:
    case OP_S_MOV_B64:
    case OP_S_MOVK_I32: return true;
    case OP_V_MOV_B32: return inst->encoding <= ENCODING_E32 && !inst_sources(inst)[0].modifiers;
    default: return false;
    }
}

#endif
