// Parallel copies between registers, lanes of VGPRs and scratch, and their instructions.
#ifndef WAVELC_REGALLOC_MOVES_H
#define WAVELC_REGALLOC_MOVES_H

#include "mir/mir.h"

// Where a dword is: a physical register, or one of these plus a number.
typedef uint32_t Location;
enum {
    LOCATION_SPILLED = 1 << 28, // Plus a value, until spilled values have their homes.
    LOCATION_LANE = 2 << 28,    // Plus a lane, counted on from the first VGPR that holds SGPRs.
    LOCATION_SCRATCH = 3 << 28, // Plus a dword of the frame.
    LOCATION_NUMBER_MASK = (1 << 28) - 1,
};

static inline bool location_is_register(Location location) {
    return location < REG_COUNT;
}

typedef struct {
    Location to;
    uint32_t from; // A Location, or the bits of a constant.
    bool from_constant;
} Move;

typedef VEC(Move) MoveList;

// Registers and memory that hold no value, for copies to use. REG_NONE or 0 where there is none.
typedef struct {
    uint16_t sgpr;
    uint16_t vgpr;          // Carries a dword between two places that no instruction connects.
    uint16_t second_vgpr;   // Breaks a cycle of AGPRs where the first is needed for each move.
    Location scalar_memory; // These break cycles that pass through memory.
    Location vector_memory;
} Spares;

typedef struct {
    MirFunction *function;
    InstList *out;
    SourcePos position;
    Spares spares;
    const uint32_t *lane_vgprs; // The VGPRs whose lanes hold SGPRs.
    // The instructions that will follow, which tell whether SCC must be kept. Those at the start
    // that do not touch it may be left out.
    const Inst *following;
    const Inst *following_end;

    struct Sequencer *sequencer;
    MoveList pieces;
} Emitter;

// One with no spares.
Emitter new_emitter(MirFunction *function);
bool scc_is_live(Emitter *emitter);
// Fails if there is none.
Operand spare_register(const Emitter *emitter, unsigned reg);
Inst *emit_inst(Emitter *emitter, Opcode opcode, unsigned def_count, unsigned count,
                const Operand *operands);

// EMIT(emitter, OP_S_MOV_B32, 1, to, from): the number is how many operands are results.
#define EMIT(emitter, opcode, def_count, ...)                                                      \
    emit_inst(emitter, opcode, def_count, COUNT_OF(((Operand[]){__VA_ARGS__})),                    \
              (Operand[]){__VA_ARGS__})

// No two moves may have one destination. The array is reordered. SCC is kept.
void emit_parallel_copy(Emitter *emitter, Move *moves, uint32_t count);

static inline bool opcode_is_transfer(Opcode opcode) {
    return opcode == OP_COPY || opcode == OP_PARALLEL_COPY || opcode == OP_REG_SEQUENCE ||
           opcode == OP_SPLIT;
}

// Steps through a transfer as pairs of a part of a result and a source of the same width.
typedef struct {
    const Inst *inst;
    uint32_t next;
    unsigned next_offset;
    uint32_t def;
    uint32_t source;
    unsigned def_offset;
    unsigned source_offset;
    unsigned dwords;
} Pieces;

bool next_piece(Pieces *pieces);

// The instructions for a transfer whose operands are physical.
void emit_transfer(Emitter *emitter, const Inst *inst);

#endif
