// What a MIR file says that the machine IR has no place for: names, register classes, memory
// operands, the order in which things were written. The reader keeps it and the printer writes it
// again, so that FileCheck lines made for llc match. Passes need not keep it up to date.
#ifndef WAVELC_MIR_NOTES_H
#define WAVELC_MIR_NOTES_H

#include "base/map.h"
#include "mir/spelling.h"

typedef VEC(Operand) OperandList;

// A number that has several spellings, such as -1 and 4294967295, or bits that wavelc ignores.
typedef struct {
    uint8_t field_kind;
    uint8_t field_index;
    int64_t usual; // What wavelc would print.
    int64_t written;
} WrittenNumber;

typedef struct {
    Operand operand; // With its flags.
    String tie;
} WrittenImplicit;

// How an operand of OP_FOREIGN was written. Each of the last three is its next source or extra.
typedef enum {
    PIECE_TEXT,
    PIECE_SOURCE,
    PIECE_IMPLICIT,
    PIECE_DEFINITION,
} PieceKind;

typedef struct {
    PieceKind kind;
    String text; // All of PIECE_TEXT; for the others, what follows the register.
} Piece;

// Found by the instruction's position, so they follow it through a rewrite.
typedef struct {
    Spelling usual; // While this is still how the instruction is spelled, the rest applies.
    Spelling written;
    bool high_half;         // A load or store of a half register became one of the "_HI" opcodes.
    String name;            // Of OP_FOREIGN.
    uint32_t flags;         // A bit for each of inst_flag_words.
    String trailer;         // Debug locations and the like, after the operands.
    String memory_operands; // After "::".
    VEC(WrittenImplicit) implicit;
    VEC(WrittenNumber) numbers;
    IndexList source_order; // Of a phi or REG_SEQUENCE.
    VEC(Piece) pieces;
    const char *tolerated_rule; // Broken in the file already, where llc does not mind.
} InstNotes;

typedef struct {
    Operand reg;
    String text; // With its lane mask, if it has one.
} LiveIn;

#define CERTAIN (UINT64_C(1) << 31)

typedef struct {
    const struct BlockNotes *target;
    uint32_t probability; // Out of CERTAIN.
} EdgeNotes;

typedef struct BlockNotes {
    String label; // What follows the block's number: ".entry (align 16)".
    bool ends_flow;
    VEC(LiveIn) live_ins;
    VEC(EdgeNotes) edges;
} BlockNotes;

typedef struct {
    String name; // Empty if it is numbered.
    String register_class;
    String type; // "(s32)".
    String preferred_register;
} TempNotes;

typedef struct FunctionNotes {
    bool tracks_liveness;
    bool denies_ssa;
    VEC(String) entries;     // Of the YAML document, besides those that the printer derives.
    VEC(String) stack_names; // With their dots.
    String stack_entry;
    OperandList reserved; // Registers that machineFunctionInfo names.
    VEC(TempNotes) temps;
    VEC(InstNotes) insts;
    IntMap inst_by_position; // One more than the index.
} FunctionNotes;

static inline const InstNotes *inst_notes(const MirFunction *function, const Inst *inst) {
    const FunctionNotes *notes = function->notes;
    uint32_t found = notes ? int_map_get(&notes->inst_by_position, inst->position) : 0;
    return found ? &notes->insts.items[found - 1] : NULL;
}

#endif
