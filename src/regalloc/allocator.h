// What the parts of the register allocator share.
//
// The unit of allocation is a value: one dword of a temporary. A tuple is only a demand that some
// values be neighbours at the instruction that reads or writes them, so any value can be moved or
// spilled by itself, and allocation cannot get stuck while one instruction's operands fit.
//
//   allocate.c   shares out the files, and runs the rest
//   parking.c    keeps temporaries in memory where too many live through too many blocks
//   whole_wave.c sets registers aside for the VGPRs that are live in all lanes
//   prepare.c    drops copies that SSA form does not need
//   ranges.c     numbers values, finds where each lives and dies, and measures the demand
//   groups.c     joins values that copies, ties and phis relate
//   plan.c       plans where wide groups go, and which lane masks get VCC
//   walk.c       walks the blocks in layout order, once for each register file
//   colour.c     meets the constraints of one instruction
//   placement.c  chooses registers for it: by the plan if it can, else by moving values away
//   spill.c      chooses what leaves a full file, and finds homes for those values
//   edges.c      makes the two ends of each edge agree, and decides where those copies run
//   rewrite.c    writes the blocks anew, with copies.c and frame.c
//   check.c      proves that every operand still reads its value
#ifndef WAVELC_REGALLOC_ALLOCATOR_H
#define WAVELC_REGALLOC_ALLOCATOR_H

#include "mir/liveness.h"
#include "regalloc/file_set.h"
#include "regalloc/moves.h"
#include "regalloc/parking.h"

// Instruction i of the function reads at 2i and writes at 2i + 1.
typedef uint32_t Position;
#define NEVER UINT32_MAX

// 0 is none.
typedef uint32_t DwordId;

enum {
    NO_REGISTER = 0xFFFF,
    KERNEL_INPUT_VGPRS = 3,
    INST_READS_TUPLE = 1 << 6,
    // More is asked of its registers than that each tuple be aligned and in one piece.
    INST_CONSTRAINED = 1 << 7,
};

typedef struct {
    Position start; // The value is live nowhere outside start <= position < end.
    Position end;
    TempId temp;
    DwordId next; // The next to be born in the same register, as far as that is planned.
    uint16_t reg; // Where it is at this point of the walk.
    uint16_t last_reg;
    uint16_t lead; // A copy on an edge will need its register so long before it is born.
    bool stored;   // Memory has it, at this point of the walk.
    bool moving;   // It takes part in the parallel copy that is being put together.
} Dword;

// The values that one register of a group is to hold, in the order of their birth.
typedef struct {
    DwordId first;
    DwordId last;
    Position start; // Earlier than the first birth if a copy on an edge will need the register.
    Position end;
} Column;

// Temporaries that need no copy between them if each is at its offset from one base.
typedef struct {
    uint32_t parent; // The group that this one has joined, or 0.
    int16_t offset;  // Within the parent.
    uint8_t width;
    uint8_t alignment; // The base is `residue` more than a multiple of this.
    uint8_t residue;
    bool listed;  // Among the founders.
    bool started; // The walk has met it.
    uint16_t base;
    uint32_t temp_count;
    Column *columns;
} Group;

typedef struct {
    DwordId first_value;
    uint32_t group; // 0 for a lone dword.
    int16_t offset;
    uint16_t wanted; // A register that some operand is fixed to, or NO_REGISTER.
} TempState;

// A parallel copy, as a run of the file's moves.
typedef struct {
    uint32_t first;
    uint32_t count;
} MoveRun;

typedef struct {
    uint32_t inst; // It runs before this instruction of the function.
    MoveRun moves;
} Insertion;

typedef struct {
    DwordId value;
    uint16_t reg;
    bool stored;
} Held;

// What the registers hold at one point. The other live values are spilled.
typedef VEC(Held) Snapshot;

typedef enum {
    EDGE_NOWHERE,
    EDGE_AT_SOURCE, // At the end of the block that it leaves, for all lanes.
    EDGE_AT_TARGET,
    EDGE_MASKED,  // At the LANES_BRANCH, for the lanes that take the edge.
    EDGE_SPLIT,   // In a new block.
    EDGE_HOISTED, // The block that it leaves is empty, and the edge into that one has its copies.
} EdgePlace;

typedef struct {
    MoveRun moves;
    EdgePlace place;
    uint32_t predecessor_index; // Of the edge in its target.
} EdgeCopy;

typedef struct {
    Snapshot entry; // After the phis.
    Snapshot exit;
    EdgeCopy *edges;    // For each successor.
    uint8_t first_edge; // Of two that run at the source, the one that runs first.
    uint32_t peak;      // The most registers that the block needs.
} BlockState;

// The allocation of one register file. Registers are numbered from `first_register`.
typedef struct {
    OperandKind kind;
    Graph graph;
    uint16_t first_register;
    bool used;
    uint32_t demand;      // With results in the registers of dying sources.
    uint32_t safe_demand; // With results apart from sources: so many registers never run out.
    uint32_t demand_across_calls;
    bool may_spill;
    bool has_wanderers; // Some value that outlives a block has changed its register.
    FileSet allowed;
    FileSet clobbered;         // By a call.
    FileSet reserved;          // Not even an input may stay in these.
    unsigned limit;            // One more than the highest allowed register.
    unsigned target;           // Copies are better than going above this.
    unsigned ceiling;          // Going above this costs a wave. It is at least the target.
    unsigned height;           // One more than the highest register used, VCC aside.
    DwordId claims[FILE_SIZE]; // For each register, the first of the values planned for it.
    uint8_t alignments[MAX_TUPLE_DWORDS + 1];

    IndexList founders; // The first temporary of each wide group, in the order of their birth.
    BlockState *blocks;
    MoveList moves;
    VEC(Insertion) insertions;
    struct Spiller *spiller; // NULL unless may_spill.
    uint32_t spill_slots;    // How many dwords of memory it needs.
} RegisterFile;

typedef struct {
    uint32_t first_inst;
    uint32_t first_operand;
} BlockStart;

typedef struct {
    MirFunction *function;
    Arena *arena;
    Liveness liveness;
    TempState *temps;
    Dword *values;
    uint32_t value_count;
    VEC(Group) groups;  // Item 0 is unused.
    BlockStart *starts; // For each block, and for the end of the function.
    // For each operand in turn: the dwords of its temporary that are dead after the instruction.
    DwordMask *dying;
    uint8_t *traits;  // For each instruction: a bit for each OperandKind that it names, and the
                      // INST_ bits above.
    IndexList calls;  // The positions at which they write, last first.
    IndexList births; // The temporaries, last defined first.
    IndexList masks;  // Those that would like VCC, first defined first.
    VEC(const Inst *) related; // Phis, transfers and instructions with ties, last first.
    VEC(const Inst *) fusable; // Multiply-adds that have a short form with a tie.
    FileSet named_registers[OPERAND_AGPR + 1]; // By operands that have no temporary.
    FileSet whole_wave_vgprs;
    // What inline assembly fixes: all such registers, and those of them that hold a live value.
    FileSet asm_registers[OPERAND_AGPR + 1];
    FileSet asm_operands[OPERAND_AGPR + 1];
    FileSet asm_touched_vgprs; // All but the clobbers of statements that are only comments.
    ParkingSpace parked;
    RegisterFile files[OPERAND_AGPR + 1];
    uint32_t *homes; // For each spilled value, its slot in the file's memory.
} Allocator;

#define FOR_EACH_FILE(file, allocator)                                                             \
    for (RegisterFile *file = &(allocator)->files[OPERAND_SGPR];                                   \
         (file) <= &(allocator)->files[OPERAND_AGPR]; (file)++)

static inline Position block_start(const Allocator *allocator, BlockId block) {
    return 2 * allocator->starts[block].first_inst;
}

static inline Position block_end(const Allocator *allocator, BlockId block) {
    return block_start(allocator, block + 1);
}

static inline const LiveList *live_into(const Allocator *allocator, const RegisterFile *file,
                                        BlockId block) {
    return &allocator->liveness.live_in[file->graph][block];
}

static inline bool value_is_live(const Allocator *allocator, const LiveList *list, DwordId value) {
    TempId temp = allocator->values[value].temp;
    DwordMask live = live_dwords(&allocator->liveness, list, temp);
    return live >> (value - allocator->temps[temp].first_value) & 1;
}

static inline DwordId first_value(const Allocator *allocator, Operand operand) {
    return allocator->temps[operand.temp].first_value + operand.part;
}

static inline unsigned temp_width(const Allocator *allocator, TempId temp) {
    return allocator->function->temps.items[temp].dwords;
}

static inline bool operand_is_of(Operand operand, const RegisterFile *file) {
    return operand.kind == file->kind && operand.temp != 0;
}

static inline Group *group_at(const Allocator *allocator, uint32_t index) {
    return &allocator->groups.items[index];
}

static inline bool is_packed_f32_arithmetic(Opcode opcode) {
    return opcode == OP_V_PK_FMA_F32 || opcode == OP_V_PK_MUL_F32 || opcode == OP_V_PK_ADD_F32;
}

static inline bool is_64_bit_shift(Opcode opcode) {
    return opcode == OP_V_LSHLREV_B64 || opcode == OP_V_LSHRREV_B64 || opcode == OP_V_ASHRREV_I64;
}

// inst_tied_source, without the call for the instructions that cannot have one.
static inline int tied_source(const Inst *inst) {
    if (inst->encoding <= ENCODING_E32 && !inst->extra_count &&
        !opcode_is(inst->opcode, OPCODE_TIED | OPCODE_STORES))
        return -1;
    return inst->def_count ? inst_tied_source(inst) : -1;
}

// The source whose registers the first result must have, or would do best to have; or -1.
static inline int consumed_source(const Inst *inst) {
    return opcode_is(inst->opcode, OPCODE_MATRIX) && !opcode_is(inst->opcode, OPCODE_TIED)
               ? MATRIX_ACCUMULATOR
               : tied_source(inst);
}

// Returns the VGPRs that it has taken.
FileSet assign_whole_wave_registers(MirFunction *function);
void prepare_for_allocation(MirFunction *function);
// Undoes what preparation did to the sources of packed f32 arithmetic.
void widen_splats(const Inst *inst);
void find_ranges(Allocator *allocator);
void form_groups(Allocator *allocator);
void plan_groups(Allocator *allocator, RegisterFile *file);
void colour_file(Allocator *allocator, RegisterFile *file);
void reconcile_edges(Allocator *allocator, RegisterFile *file);

// NULL if the edge has no moves.
const EdgeCopy *edge_copy(const RegisterFile *file, BlockId from, uint32_t successor);
// The index in a block of the instruction before which a graph's copies at the source run.
uint32_t edge_copy_point(const MirBlock *block, Graph graph);

// Where the slots of spilled values are, and what else the rewrite needs.
typedef struct {
    Spares spares;
    IndexList lane_vgprs;
    uint16_t first_spill_agpr; // The first slots of VGPRs are AGPRs.
    uint16_t spill_agprs;
    uint32_t first_scratch_dword[OPERAND_AGPR + 1]; // For SGPRs, of those that are parked there.
} SpillLayout;

struct Frame;
void rewrite_function(Allocator *allocator, const SpillLayout *layout, const struct Frame *frame);

// check_allocation compares with the operands as they were before colouring.
const Operand *copy_all_operands(const Allocator *allocator);
void check_allocation(const Allocator *allocator, const Operand *original);

#endif
