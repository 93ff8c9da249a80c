// The place of each instruction in a function, and the offsets of its branches.
#ifndef WAVELC_OBJECT_LAYOUT_H
#define WAVELC_OBJECT_LAYOUT_H

#include "object/compiled.h"

// A block's number, or a higher one for a place that the layout made.
typedef uint32_t Label;

// Instructions that follow a label.
typedef struct {
    Label label;
    uint8_t log2_align;
    uint32_t count;
    Inst *insts;
} Run;

typedef struct {
    Inst *inst;
    Label target;  // As it was encoded.
    uint32_t word; // Where it is.
    uint32_t nops_after;
} Branch;

typedef struct {
    Label start;
    Label target;
    Operand *distance; // What is added to the low half of the program counter.
} FarJump;

// An instruction whose position differs from that of the one before.
typedef struct {
    const Inst *inst;
    uint32_t word;
    uint32_t text_offset; // Set by print_layout.
} Origin;

// All of it is in the function's arenas.
typedef struct {
    MirFunction *function;
    VEC(Run) runs;
    uint32_t label_count;
    VEC(FarJump) far_jumps;

    // What encoding the runs gives. Branches and addresses are in the order of the code.
    VEC(uint32_t) words;
    uint32_t *label_words;
    VEC(Branch) branches;
    VEC(AddressInCode) addresses;
    VEC(Origin) origins; // Only if the module has debug locations.
    RegisterUse registers;
    bool has_calls;
} Layout;

// Encodes a function whose passes have all run. It may change the targets of its branches.
Layout lay_out_function(MirFunction *function);

// Puts a run before the others, for a kernel whose arguments are preloaded.
void add_preload_prologue(Layout *layout);

// Leads the branches that go far through chains of short ones. The runs must have been encoded,
// and must then be encoded again.
void add_branch_islands(Layout *layout);
// The same by way of s_setpc_b64. The jumps are aimed after that second encoding.
bool prefers_far_jumps(const Layout *layout);
void add_far_jumps(Layout *layout);
void aim_far_jumps(Layout *layout);

// The instruction that the hardware is given for `inst`, or NULL if it is only a marker.
const Inst *machine_inst(const MirFunction *function, const Inst *inst, Inst *storage);

// The word of s_nop 0 or s_code_end.
uint32_t padding_word(const Chip *chip, Opcode opcode);

// How far a branch goes, in either direction, once the runs are encoded.
static inline uint32_t words_crossed(const Layout *layout, const Branch *branch) {
    uint32_t to = layout->label_words[branch->target];
    return MAX(to, branch->word) - MIN(to, branch->word);
}

// Prints the labels and instructions. `number` tells its labels from those of other functions.
void print_layout(const Layout *layout, unsigned number, Buffer *out);

#endif
