// What the parts of instruction selection share.
#ifndef WAVELC_SELECT_SELECTOR_H
#define WAVELC_SELECT_SELECTOR_H

#include "isa/legality.h"
#include "mir/callee_facts.h"
#include "structure/plan.h"

// Where a selected value is. A 16-bit value is in the low half, with anything above it. A boolean
// is a lane mask, also when it is uniform.
typedef struct {
    Operand plain;
    // The same value as another register with modifiers (negated, absolute, a high half), for the
    // users that take them, or OPERAND_NONE. If all users do, the plain form dies unused.
    Operand modified;
} Location;

typedef struct {
    Operand original;
    Operand copy;
    BlockId block; // The machine block that has the copy.
    uint32_t age;  // The place of its last use in that block.
} RecentCopy;

// The buffer resource through which global memory was last reached.
typedef struct {
    BlockId block;
    bool has_vector_address;
    Operand base;
    Operand resource;
} ResourceCache;

typedef struct {
    const Operand *pieces; // The sources of the REG_SEQUENCE that made it, if one did.
    bool is_fused;         // Its instruction already does two operations.
    bool high_half_is_zero;
    uint16_t place_in_frame; // One more than its distance from the stack pointer, or 0.
} TempFacts;

typedef VEC(Operand) OperandList;

enum {
    RECENT_COPY_COUNT = 64,
    RECENT_TUPLE_COUNT = 16,
    MAX_USER_SGPRS = 16,
};

typedef struct {
    const Function *ir;
    MirFunction *mir;
    const Chip *chip;
    Arena *scratch;
    const uint32_t *use_counts;
    const uint64_t *needed_plain;   // The floats with a user that takes no modifiers. Found lazily.
    const uint8_t *low_bits_needed; // How many of each i32's bits its users look at. Found lazily.
    Location *locations;

    BlockId ir_block;
    BlockId block; // The machine block being filled.
    SourcePos position;
    BlockId preheader;          // The machine block before the innermost loop, or NO_BLOCK.
    uint8_t *hoisted_constants; // How many each machine block has been given.
    bool m0_is_lds_limit;
    bool denormals_forced;
    Operand callers_denormals; // Meanwhile, if the mode is the caller's.

    VEC(TempFacts) temps;
    RecentCopy recent_copies[RECENT_COPY_COUNT];
    RecentCopy recent_tuples[RECENT_TUPLE_COUNT];
    ResourceCache recent_resource;

    Operand inputs[INPUT_COUNT];
    Operand implicit_arguments; // In a plain function; a kernel finds them after its own.
    Operand lds_kernel_id;
    Operand dynamic_lds;          // Where a kernel's starts.
    Operand return_address;       // With calls it is s[30:31] itself, which the prologue saves.
    Operand entry_return_address; // The same as a temporary.
    uint32_t early_frame_bytes;
    bool has_calls;
    RegisterSet *written_by_callees;
    KernargLayout kernargs;
    Operand preloaded[MAX_USER_SGPRS]; // The first dwords of the argument segment.
    Operand grid_arguments;            // The first of the hidden ones, or OPERAND_NONE.
    struct Flow *flow;
    struct Logic *logic; // Made lazily.
} Selector;

_Noreturn void refuse_value(const Selector *selector, const Value *value);

static inline Value *selector_value(const Selector *selector, ValueId id) {
    return ir_value(selector->ir, id);
}

static inline bool selector_is_divergent(const Selector *selector, ValueId id) {
    return selector->ir->plan->divergent_values[id];
}

// The value if it is this operation, in this block, and used once, so that folding it into its
// user saves an instruction and moves no work into a loop. Otherwise NULL.
static inline const Value *sole_use(const Selector *selector, ValueId id, Op op) {
    const Value *value = selector_value(selector, id);
    return value->op == op && selector->use_counts[id] == 1 && value->block == selector->ir_block
               ? value
               : NULL;
}

// operands.c: values as operands, and operands moved between register files.

unsigned type_registers(const Selector *selector, Type type);
Operand new_temp(Selector *selector, OperandKind file, unsigned dwords);
Operand new_mask(Selector *selector);
// A temporary with no particular value.
Operand undefined_temp(Selector *selector, OperandKind file, unsigned dwords);
Operand mask_constant(const Selector *selector, bool all_lanes);
bool same_operand(Operand a, Operand b);
// An undefined value reads as 0.
Operand operand_of(Selector *selector, ValueId id);
// The form with modifiers, if there is one and it has no others than `allowed`.
Operand modified_operand_of(Selector *selector, ValueId id, unsigned allowed);
Operand part_of(const Selector *selector, Operand whole, unsigned first, unsigned dwords);
Operand join_parts(Selector *selector, const Operand *parts, unsigned count);
// These keep the operand's modifiers. A vector operand must be uniform to go to an SGPR.
Operand to_file(Selector *selector, Operand operand, OperandKind file);

static inline Operand to_vgpr(Selector *selector, Operand operand) {
    return to_file(selector, operand, OPERAND_VGPR);
}

static inline Operand to_sgpr(Selector *selector, Operand operand) {
    return to_file(selector, operand, OPERAND_SGPR);
}

static inline Operand low_dword(const Selector *selector, Operand pair) {
    return part_of(selector, pair, 0, 1);
}

static inline Operand high_dword(const Selector *selector, Operand pair) {
    return part_of(selector, pair, 1, 1);
}

static inline Operand join_pair(Selector *selector, Operand low, Operand high) {
    return join_parts(selector, (Operand[]){low, high}, 2);
}

// emit.c: instructions, with their operands made legal.

// Appends the instruction as it is.
Inst *emit(Selector *selector, Opcode opcode, unsigned def_count, unsigned count,
           const Operand *operands);
#define EMIT(selector, opcode, def_count, ...)                                                     \
    emit(selector, opcode, def_count, COUNT_OF(((Operand[]){__VA_ARGS__})),                        \
         (Operand[]){__VA_ARGS__})

// Makes `inst` an ALU instruction with new results, not yet in the block. finish_alu moves the
// sources that it cannot take to registers, appends it, and returns its first result.
void begin_alu(Selector *selector, Inst *inst, Opcode opcode, unsigned count,
               const Operand *sources);
Operand finish_alu(Selector *selector, Inst *inst);
Operand emit_alu(Selector *selector, Opcode opcode, unsigned count, const Operand *sources);
#define ALU(selector, opcode, ...)                                                                 \
    emit_alu(selector, opcode, COUNT_OF(((Operand[]){__VA_ARGS__})), (Operand[]){__VA_ARGS__})
// OPERAND_NONE if the chip lacks the opcode, or if it would take a copy to make it legal.
Operand try_alu(Selector *selector, Opcode opcode, unsigned count, const Operand *sources);
Inst *last_emitted(const Selector *selector);

// integers.c, wide.c and fusion.c: arithmetic on operands. It is scalar if the operands are and the
// chip can, and folds constants.

Operand compute(Selector *selector, Op op, Operand left, Operand right);
Operand add_wide(Selector *selector, Operand left, Operand right);
// For an address of 32 or 64 bits.
Operand add_offset(Selector *selector, Operand address, int64_t offset);
Operand extract_bits(Selector *selector, Operand word, unsigned first, unsigned count,
                     bool is_signed);
// A three-source instruction for `value` and one of its operands, or OPERAND_NONE.
Operand fuse_with_operand(Selector *selector, const Value *value);

// booleans.c

typedef struct {
    Operand mask;
    bool inverted; // The mask has the lanes where the condition is false.
} Condition;

// Tries to give the mask the wanted sense, where that costs nothing.
Condition condition_of(Selector *selector, ValueId id, bool want_inverted);
// The same, and tries harder, since a chain of `and` can narrow EXEC one compare at a time.
Condition branch_condition_of(Selector *selector, ValueId id, bool want_inverted);
// Sets SCC to a uniform condition. Fetch the other operands first, since that may overwrite it.
void test_uniform(Selector *selector, ValueId id);
// Whether the condition is a float compare on the vector unit, which its selects then follow.
bool is_vector_float_test(const Selector *selector, ValueId id);
Operand choose(Selector *selector, ValueId condition, Operand if_true, Operand if_false);
Operand choose_by_lane(Selector *selector, Operand mask, Operand if_true, Operand if_false);

// Each of these selects one family of operations, and returns where the result is.

Operand select_boolean_logic(Selector *selector, const Value *value);
Operand select_compare(Selector *selector, const Value *value);
Location select_choice(Selector *selector, ValueId id);
Operand select_integer(Selector *selector, const Value *value);
// And, or or xor together with the logic that feeds it, or OPERAND_NONE if that saves nothing.
Operand select_logic_tree(Selector *selector, ValueId id);
Operand select_multiply(Selector *selector, ValueId id);
Operand select_wide_integer(Selector *selector, const Value *value);
Operand select_pointer_add(Selector *selector, const Value *value);
Location select_sign_operation(Selector *selector, ValueId id);
Operand select_direct(Selector *selector, const Value *value);
Location select_integer_cast(Selector *selector, const Value *value);
Operand select_build(Selector *selector, const Value *value);
Location select_extract(Selector *selector, const Value *value);
Operand select_load(Selector *selector, const Value *value);
void select_store(Selector *selector, const Value *value);
Operand select_atomic(Selector *selector, ValueId id);
Operand select_buffer_access(Selector *selector, ValueId id);
Operand select_image_access(Selector *selector, ValueId id);
Operand select_space_cast(Selector *selector, const Value *value);
Operand select_space_test(Selector *selector, const Value *value);
Operand select_input(Selector *selector, const Value *value);
Operand select_intrinsic(Selector *selector, const Value *value);
// Returns the first output. The temporaries of the others follow it.
Operand select_inline_asm(Selector *selector, const Value *value);
Operand select_asm_result(Selector *selector, const Value *value);
Operand select_matrix(Selector *selector, const Value *value);

// calls.c

// For each call, before the function's inputs are laid out.
void note_call(Selector *selector, const Value *call);
Operand select_call(Selector *selector, const Value *call);
void select_return(Selector *selector, const Value *value);

// stack.c

// Appends so many bytes to the start of the frame, and returns their offset.
uint32_t extend_frame(Selector *selector, uint32_t size, uint32_t alignment);
Operand select_alloca(Selector *selector, const Value *value);
Operand select_stack_growth(Selector *selector, const Value *value);
Operand select_stack_address(Selector *selector, const Value *value);

// floats.c and signs.c

// The register with MOD_NEG and MOD_ABS applied to it, as a float of this type.
Operand apply_sign_modifiers(Selector *selector, Operand operand, Type type);
// A source for a slot of this type, negated. A constant takes the sign itself unless that would
// make a literal of it.
Operand negated(const Selector *selector, Operand source, SlotType type);
// A value as a source of a vector instruction, with the modifiers that it takes there.
Operand vector_source(Selector *selector, Opcode opcode, unsigned index, ValueId id);
// Whether no user of a float needs it in a register as it is.
bool users_take_modifiers(Selector *selector, ValueId id);
// fneg, or a subtraction from -0.
bool is_float_negation(const Selector *selector, const Value *value);
// Whether select_direct has a vector instruction for it.
bool is_direct_operation(const Selector *selector, const Value *value);
// A float clamped to [0, 1] by an instruction of its own.
Operand emit_clamp(Selector *selector, ValueId id);
// Whether this is one of the operations that the chip has only a vector instruction for.
bool needs_vector_unit(const Selector *selector, const Value *value);

// division.c

Operand select_division_scale(Selector *selector, const Value *value);
Operand select_division_fmas(Selector *selector, const Value *value);
void force_denormals(Selector *selector, bool forced);

// extrema.c and outputs.c. Each gives OPERAND_NONE if its pattern is not there.

Operand select_median(Selector *selector, const Value *value);
Operand select_median_as_clamp(Selector *selector, const Value *value);
Operand select_as_minimum_or_maximum(Selector *selector, const Value *select);
Operand clamp_in_producer(Selector *selector, ValueId id);
Operand scale_in_producer(Selector *selector, const Value *value);
Operand negate_in_producer(Selector *selector, ValueId id);

// mixed.c. These too give OPERAND_NONE if they have nothing to offer.

// An f32 multiply-add, product, sum or difference with an operand that is widened from a half.
Operand select_mixed_arithmetic(Selector *selector, const Value *value);
// A conversion to a half, together with the arithmetic before it.
Operand round_into_low_half(Selector *selector, const Value *conversion);
// Two halves in one register, if the high one is such a conversion.
Operand round_into_high_half(Selector *selector, Operand low, ValueId high);

// scalar_loads.c

bool may_load_as_scalar(const Selector *selector, const Value *load);
Operand select_scalar_load(Selector *selector, const Value *value, unsigned dwords);
// One load for the hidden arguments from which a kernel works out its indices.
void load_hidden_arguments(Selector *selector);
Operand load_constant_data(Selector *selector, Operand base, uint32_t offset, unsigned dwords);

// globals.c, inputs.c and argument_use.c

bool needs_aperture(const Function *function, const Value *value);
Operand address_of_global(Selector *selector, const Value *value);
void receive_inputs(Selector *selector);
// What to hand on to a callee, or OPERAND_NONE if it finds that by itself.
Operand special_input(Selector *selector, SpecialInput input);
// `axes` has a bit for each that is needed.
Operand packed_workitem_ids(Selector *selector, unsigned axes);
// A dword of the hidden arguments, at a byte offset.
Operand load_implicit_argument(Selector *selector, unsigned offset);
void note_argument_use(Selector *selector);

// lds.c

// It must know what the callees use.
void place_lds_variables(Selector *selector);
Operand address_of_unplaced_lds(Selector *selector, GlobalId variable);

// preload.c

// Decides how many user SGPRs go to arguments.
unsigned plan_preloading(Selector *selector, unsigned other_user_sgprs);
// What a scalar load would give, or OPERAND_NONE unless all of it is in those SGPRs.
Operand preloaded_data(Selector *selector, Operand base, int64_t offset, unsigned dwords);
bool take_preloaded_argument(Selector *selector, uint32_t index);

// control.c

void create_blocks(Selector *selector);
void enter_block(Selector *selector, BlockId id);
void leave_block(Selector *selector, const Value *terminator);

#endif
