// The machine IR.
//
// There are two control-flow graphs over the same blocks. Each lane follows the logical graph, as
// if it ran alone; the wave follows the linear one, which is what the branch instructions say.
// VGPRs and AGPRs are live along the first, SGPRs along the second. A block with no logical edges
// only steers the wave, and touches no VGPR. A block is entered with no active lane only if it is
// such a block, or once a late pass has dropped the branch that skipped it.
//
// Blocks are stored in layout order, and the last instruction may fall through to the next block.
// In SSA form each loop is contiguous, and only the edges that close a loop go backwards.
//
// A logical block in SSA form is laid out as: phis; the body; where lanes part, LANES_BRANCH and
// the scalar instructions that update EXEC; the branches. Vector copies for its outgoing edges go
// at that marker, or else before the branches.
//
// SCC, EXEC and M0 are physical from the start. SCC and M0 are never live from one block into
// another; SCC is live between neighbouring instructions that selection made together, and code put
// between them must keep it. A lane mask may hold anything in the bits of inactive lanes.
//
// The pseudo instructions:
// - PHI has one source for each logical predecessor, and its result is a VGPR or AGPR. LINEAR_PHI
//   has one for each linear predecessor, and its result is an SGPR. A source is a temporary of the
//   result's file or part of one, a constant, or OPERAND_NONE for undefined.
// - ENTRY is first in the function. Its results are the inputs, fixed to their registers.
// - COPY is from any register or constant; from a VGPR to an SGPR it reads the first lane.
//   PARALLEL_COPY gives source i to result i, all at once.
// - IMPLICIT_DEF has a result with no particular value.
// - REG_SEQUENCE joins its sources, lowest first. Each is a register, a constant, or OPERAND_NONE,
//   and fills its `dwords`. An SGPR result has no vector source. SPLIT does the reverse.
// - LANES_BRANCH ends the lanes' work in a block where they part. Its source is the mask of those
//   that go to logical successor 0; the other active lanes go to successor 1. These are the only
//   logical edges that may be critical. Its result is a spare mask for the allocator, which may
//   also overwrite SCC here, to run copies for the lanes of one edge.
// - PARK and UNPARK exist only during allocation (regalloc/parking.h).
// - ATOMIC_FENCE is described by its `memory` fields.
// - SCHED_BARRIER lets nothing be scheduled across it.
// - SI_PC_ADD_REL_OFFSET gives the 64-bit address of its symbol source, and overwrites SCC.
// - SI_CALL calls the address in source 0. The other sources are the arguments, and the results are
//   the return address (s[30:31] itself) and then the callee's, fixed to their registers. It
//   overwrites SCC and all that the callee need not save. Allocation makes it an S_SWAPPC_B64 with
//   extra operands, and sets the stack pointer for it.
// - SI_RETURN returns to the address in source 0. The others are the results, in fixed registers.
// - END_WAVE is an s_endpgm that may stand anywhere in a block, for a trap.
// - INLINE_ASM has a text in which "${N}" is operand N, results first, and "${N:D}" its dword D.
//   The first `tie_count` results share their registers with as many sources. A clobber is a fixed
//   result, and no source is in the registers of a fixed result unless it is fixed there too. It
//   may overwrite SCC and M0, and do anything to memory.
// - ASM_NOTE is what stays of one: its registers, to be counted, and its text if that is a comment.
// - WHOLE_WAVE and WHOLE_QUAD are copies whose source is to be computed in all lanes, or in all
//   of each quad that has an active one. SET_INACTIVE is a copy of its first source, which in such
//   a computation gives the inactive lanes its second.
// - OVERWRITE copies its second source over its first, a TEMP_WHOLE_WAVE, in the lanes of EXEC.
// - FOREIGN is an instruction from a MIR file that wavelc only carries, such as SI_IF or KILL. It
//   reads and writes what its operands say, and may do anything to memory.
//
// MIR that was written for llc (`foreign`) keeps fewer promises: its two graphs are the same, in
// any order; it has no ENTRY or markers; any physical register may be live anywhere; and its phis
// and copies may mix register files.
#ifndef WAVELC_MIR_MIR_H
#define WAVELC_MIR_MIR_H

#include "ir/convention.h"
#include "isa/inst.h"

enum {
    TEMP_HALF = 1 << 0, // 16 bits. Only llc's MIR has these.
    // A VGPR that is live in all lanes, along the linear graph; never a phi. While EXEC is widened
    // for such temporaries, no instruction may name an ordinary vector one.
    TEMP_WHOLE_WAVE = 1 << 1,
    TEMP_LANE_MASK = 1 << 2, // VCC is a good place for it.
};

enum {
    MAX_TUPLE_DWORDS = 32,
    MATRIX_ACCUMULATOR = 2, // The source that is the C of D = A * B + C.
};

typedef struct {
    uint8_t file; // OPERAND_SGPR, OPERAND_VGPR or OPERAND_AGPR.
    uint8_t dwords;
    uint8_t flags;
} Temp;

typedef VEC(Inst) InstList;

typedef enum {
    GRAPH_LOGICAL,
    GRAPH_LINEAR,
    GRAPH_COUNT
} Graph;

typedef struct {
    InstList insts;
    IndexList predecessors[GRAPH_COUNT];
    IndexList successors[GRAPH_COUNT];
    uint16_t loop_depth;
    uint8_t log2_align;
    const struct BlockNotes *notes; // From a MIR file (mir/notes.h), or NULL.
} MirBlock;

// What the hardware hands a kernel, in the order of its registers.
// MIR files hold these numbers: only append, and never renumber.
typedef enum {
    INPUT_PRIVATE_SEGMENT_BUFFER,
    INPUT_DISPATCH_PTR,
    INPUT_QUEUE_PTR,
    INPUT_KERNARG_SEGMENT_PTR,
    INPUT_DISPATCH_ID,
    INPUT_FLAT_SCRATCH_INIT,
    INPUT_PRIVATE_SEGMENT_SIZE,
    INPUT_WORKGROUP_ID_X, // The first that is not a user SGPR.
    INPUT_WORKGROUP_ID_Y,
    INPUT_WORKGROUP_ID_Z,
    INPUT_WORKGROUP_INFO,
    INPUT_SCRATCH_WAVE_OFFSET,
    INPUT_WORKITEM_ID_X,
    INPUT_WORKITEM_ID_Y,
    INPUT_WORKITEM_ID_Z,
    INPUT_COUNT
} KernelInput;

typedef struct {
    uint32_t enabled; // A bit for each KernelInput.
    // Where each enabled input arrives. The scratch wave offset comes last of the SGPRs and always
    // has its place here, so it can be enabled late, when the frame turns out not to be empty.
    uint16_t registers[INPUT_COUNT];
    uint8_t user_sgpr_count;
    uint8_t preloaded_dwords; // Of the argument segment, in the last of the user SGPRs.
    bool uses_implicit_arguments;
    bool uses_lds_kernel_id;
    bool may_share_lds; // A callee, or this function if it is no kernel, may name an LDS variable.
    // A bit for each 4 bytes of the hidden arguments that the kernel may read.
    uint64_t implicit_dwords_read;
} KernelInputs;

static inline unsigned first_preloaded_sgpr(const KernelInputs *inputs) {
    return inputs->user_sgpr_count - inputs->preloaded_dwords;
}

// MIR files hold these numbers: only append, and never renumber.
typedef enum {
    STACK_LOCAL,
    // The start of the frame, which selection lays out: the arguments that came in memory, and then
    // small objects. There is at most one.
    STACK_INCOMING,
    STACK_OUTGOING, // Where a callee finds its arguments: all of these share one place.
} StackRole;

typedef struct {
    uint32_t size;
    uint32_t alignment;
    uint32_t offset; // Set when the frame is laid out.
    StackRole role;
} StackSlot;

typedef struct {
    uint32_t lds_bytes;
    uint32_t scratch_bytes; // For each lane.
    uint32_t sgpr_spills;
    uint32_t vgpr_spills;
    bool uses_dynamic_lds;
    bool uses_dynamic_stack;
    bool has_indirect_calls; // Set by selection. Direct callees are known by their symbols.
    bool uses_flat_scratch;  // A flat access may reach scratch.
} Resources;

// For reports.
typedef struct {
    SourcePos position; // Of the instruction that made it.
    uint8_t file;
    uint8_t dwords;
} SpilledValue;

// MIR files hold these numbers: only append, and never renumber.
typedef enum {
    FORM_SSA,       // Temporaries, each defined once.
    FORM_VIRTUAL,   // Temporaries, not in SSA. Only MIR files bring this.
    FORM_ALLOCATED, // Physical registers; pseudo instructions may remain.
    FORM_FINAL,     // Every instruction can be encoded.
} MirForm;

typedef struct {
    const Module *module;
    const Global *global;
    const Chip *chip;
    Arena *arena;   // Lives as long as the function's compilation.
    Arena *scratch; // Emptied after each pass.

    MirForm form;
    VEC(MirBlock) blocks;
    VEC(Temp) temps; // Item 0 is unused.
    VEC(StackSlot) stack_slots;
    bool is_kernel;
    bool has_inline_asm;
    bool has_lane_modes; // WHOLE_WAVE, WHOLE_QUAD or SET_INACTIVE.
    KernelInputs inputs;
    Resources resources;
    VEC(SpilledValue) spills;
    // For each parameter of a kernel, PARAMETER_READONLY, PARAMETER_WRITEONLY or neither, as found
    // in the body. NULL if nothing is known.
    const uint32_t *parameter_access;
    // All that its calls may write, if each callee is known. MIR text does not keep this.
    const struct RegisterSet *written_by_callees;

    bool foreign;                      // Read from MIR that was written for llc.
    const struct FunctionNotes *notes; // From a MIR file (mir/notes.h), or NULL.
} MirFunction;

// A function with no blocks.
MirFunction *mir_new_function(const Module *module, const Global *global, const Chip *chip,
                              Arena *arena, Arena *scratch);

static inline Failure *mir_failure(const MirFunction *function) {
    return function->arena->failure;
}

static inline MirBlock *mir_block(const MirFunction *function, BlockId id) {
    return &function->blocks.items[id];
}

BlockId mir_new_block(MirFunction *function);
// Changes the lists of edges only, not phis or branches.
void mir_add_edge(MirFunction *function, Graph graph, BlockId from, BlockId to);
// The operand that says where a direct branch goes. NULL for any other instruction.
static inline Operand *branch_target(const Inst *inst) {
    for (uint32_t i = 0; i < inst->source_count; i++)
        if (inst_sources(inst)[i].kind == OPERAND_BLOCK)
            return &inst_sources(inst)[i];
    return NULL;
}

// Renumbers the blocks in edges and branches: order[i] becomes block i. Blocks that are not listed
// are deleted, and must have no edges left.
void mir_reorder_blocks(MirFunction *function, const BlockId *order, uint32_t count);

// A new temporary, as an operand that names the whole of it.
static inline Operand mir_new_temp(MirFunction *function, OperandKind file, unsigned dwords) {
    TempId id = function->temps.count;
    vec_push(function->arena, &function->temps, (Temp){(uint8_t)file, (uint8_t)dwords, 0});
    return (Operand){.kind = file, .dwords = (uint8_t)dwords, .temp = id, .reg = REG_NONE};
}

static inline Operand mir_exec(const MirFunction *function) {
    return operand_physical(REG_EXEC, chip_mask_dwords(function->chip));
}

// Some dwords of a register or a constant, without its modifiers.
Operand operand_part(Operand whole, unsigned first, unsigned dwords);

// An instruction in no block. Its operands are copied from `operands`, results first, or left
// empty if that is NULL.
Inst mir_new_inst(MirFunction *function, Opcode opcode, unsigned def_count, unsigned source_count,
                  const Operand *operands);

// Appends an instruction, and returns it. The pointer lasts until the list grows.
static inline Inst *mir_append(MirFunction *function, InstList *list, Inst inst) {
    vec_push(function->arena, list, inst);
    return &vec_last(list);
}

// MIR_EMIT(function, list, OP_S_ADD_U32, 1, sum, left, right): the number is how many are results.
#define MIR_EMIT(function, list, opcode, def_count, ...)                                           \
    mir_append(function, list,                                                                     \
               mir_new_inst(function, opcode, def_count,                                           \
                            COUNT_OF(((Operand[]){__VA_ARGS__})) - (def_count),                    \
                            (Operand[]){__VA_ARGS__}))

// The 32- or 64-bit twin of a scalar opcode, whichever fits a lane mask: MASK_OPCODE(chip, S_AND).
#define MASK_OPCODE(chip, name) ((chip)->wave_size == 32 ? OP_##name##_B32 : OP_##name##_B64)

// A rewrite copies an instruction into a buffer, changes the copy, and commits it if it is legal.
Inst *mir_begin_candidate(InstBuffer *buffer, const Inst *original);
bool mir_commit_if_legal(MirFunction *function, Inst *original, const Inst *candidate);

// To delete an instruction, a pass sets its opcode to OP_NONE, and calls this before it ends.
void mir_compact_block(MirBlock *block);

// These stay to the end, and become no machine instruction.
static inline bool inst_takes_no_space(const Inst *inst) {
    return inst->opcode == OP_ENTRY || inst->opcode == OP_IMPLICIT_DEF ||
           inst->opcode == OP_SCHED_BARRIER || inst->opcode == OP_ASM_NOTE;
}

static inline bool inst_is_phi(const Inst *inst) {
    return inst->opcode == OP_PHI || inst->opcode == OP_LINEAR_PHI;
}

static inline Graph phi_graph(const Inst *phi) {
    return phi->opcode == OP_PHI ? GRAPH_LOGICAL : GRAPH_LINEAR;
}

// It is counted as vector memory, but what it writes is LDS.
static inline bool is_load_to_lds(const Inst *inst) {
    return inst->def_count == 0 && opcode_is(inst->opcode, OPCODE_TO_LDS);
}

// With XNACK, a load that faults is run again, and needs its sources to be intact.
static inline bool may_be_replayed(const Chip *chip) {
    return chip->xnack == SETTING_ANY || chip->xnack == SETTING_ON;
}

// After allocation.
static inline bool inst_is_call(const Inst *inst) {
    return inst->opcode == OP_S_SWAPPC_B64;
}

static inline bool inst_ends_flow(const Inst *inst) {
    return opcode_is(inst->opcode, OPCODE_ENDS_FLOW) || inst->opcode == OP_SI_RETURN;
}

static inline bool may_fall_through(const MirBlock *block) {
    return block->insts.count == 0 || !inst_ends_flow(&vec_last(&block->insts));
}

#endif
