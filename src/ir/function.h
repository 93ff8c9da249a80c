// The SSA IR of one function. Instructions, constants and arguments are all values, addressed by
// 32-bit indices, so a side table is an array. There are no use lists: a pass that replaces a
// value notes the replacement, and operands are brought up to date as they are visited.
#ifndef WAVELC_IR_FUNCTION_H
#define WAVELC_IR_FUNCTION_H

#include "ir/module.h"
#include "ir/op.h"

typedef uint32_t ValueId;
typedef uint32_t BlockId;

#define NO_VALUE ((ValueId)0)
#define NO_BLOCK UINT32_MAX
#define ENTRY_BLOCK ((BlockId)0)

typedef struct {
    String text;
    String constraints;
    bool has_side_effects;
    // The rest is found by the reader.
    bool has_code; // Not only comments.
    bool touches_memory;
    const struct AsmConstraint *items; // Outputs, inputs and clobbers: see ir/inline_asm.h.
    uint32_t output_count;
    uint32_t input_count;
    uint32_t clobber_count;
} InlineAsm;

#pragma pack(push, 4)
typedef struct {
    uint16_t op;
    uint16_t flags;
    Type type;
    ValueId *operands;
    uint32_t operand_count;
    BlockId block;       // NO_BLOCK for constants, arguments and globals.
    ValueId replacement; // See ir_replace.
    SourcePos position;
    // What else the operation needs; ops.def says which. Unused bytes are zero.
    union {
        uint64_t bits;
        const uint64_t *words;
        uint32_t index;
        int64_t scale;
        float max_ulps;
        const int32_t *shuffle_mask;
        const uint32_t *case_targets;
        const Signature *call;
        const InlineAsm *inline_asm;
        const String *intrinsic_name;
        struct {
            uint32_t size;
            uint32_t alignment;
        } slot;
        Access access;
    };
    uint8_t predicate;
    uint8_t source_log2_align;
} Value;
#pragma pack(pop)

// `operand` points at each of the value's operands in turn.
#define FOR_EACH_OPERAND(operand, user)                                                            \
    for (ValueId *operand = (user)->operands, *operand##_end = operand + (user)->operand_count;    \
         operand != operand##_end; operand++)

// No edge appears twice: a branch with both targets the same is an IR_BR.
typedef struct {
    IndexList phis;
    IndexList body; // The last is the terminator.
    IndexList predecessors;
    IndexList successors;
    ValueId former_terminator;  // For analyses that ask while the body is being rewritten.
    uint32_t position_hints[2]; // For cfg_predecessor_position, which alone may trust them.
} Block;

typedef struct {
    ValueId id;
    uint32_t hash; // Spares a look at the value, which in a huge function misses the cache.
} InternedValue;

typedef struct {
    const Module *module;
    const Global *global;
    const Chip *chip;
    Arena *arena;   // Lives as long as the function's compilation.
    Arena *scratch; // Emptied after each pass.

    Value **values;       // A value keeps its number and its place throughout a pass.
    uint32_t value_count; // Value 0 is unused.
    uint32_t value_capacity;
    struct SmallValue *slab; // Room for the next values.
    struct SmallValue *slab_end;
    VEC(Block) blocks; // Adding a block moves them. The entry has no predecessors.
    ValueId *arguments;
    // In legal IR, for each argument of a plain function: the register of each of its dwords.
    const uint16_t **argument_registers;
    uint32_t incoming_stack_bytes;
    uint32_t lds_kernel_id; // What IR_LDS_KERNEL_ID is in a kernel and its callees.
    // For each global: what is known of it as a callee (src/mir/callee_facts.h), or NULL.
    const struct CalleeFacts *const *callees;
    struct CallGraph *call_graph;   // The inliner's, shared by all functions of the module.
    struct LdsPlan *lds_plan;       // Shared likewise: src/select/lds_plan.h.
    uint32_t simplified_count;      // How many values there were when `simplify` last ended.
    struct GraphFacts *graph_facts; // See src/ir/graph_facts.h.
    struct WavePlan *plan;          // Made by the last pass before selection: src/structure/plan.h.

    InternedValue *interned; // A hash table of the blockless values that have no operands.
    uint32_t interned_capacity;
    uint32_t interned_count;
    ValueId small_integers[64]; // The commonest of those, found with no hashing: i32 from 0 on.

    bool is_shuffled;           // See src/ir/compact.h.
    bool may_have[IR_OP_COUNT]; // See ir_may_have.
} Function;

// A function with its arguments and no blocks.
Function *ir_new_function(const Module *module, const Global *global, const Chip *chip,
                          Arena *arena, Arena *scratch);

static inline Failure *ir_failure(const Function *function) {
    return function->arena->failure;
}

static inline Value *ir_value(const Function *function, ValueId id) {
    return function->values[id];
}

static inline Type ir_type(const Function *function, ValueId id) {
    return ir_value(function, id)->type;
}

static inline Value *ir_operand(const Function *function, const Value *user, uint32_t index) {
    return ir_value(function, user->operands[index]);
}

static inline Block *ir_block(const Function *function, BlockId id) {
    return &function->blocks.items[id];
}

static inline Value *ir_terminator(const Function *function, BlockId id) {
    return ir_value(function, vec_last(&ir_block(function, id)->body));
}

// False if no instruction has the operation, which lets a pass skip the function without a sweep.
// Making a value sets it, and so does ir_set_op. The verifier checks it.
static inline bool ir_may_have(const Function *function, Op op) {
    return function->may_have[op];
}

// For a pass that has removed every instruction with the operation.
static inline void ir_forget_op(Function *function, Op op) {
    function->may_have[op] = false;
}

static inline void ir_set_op(Function *function, Value *value, Op op) {
    value->op = (uint16_t)op;
    function->may_have[op] = true;
}

// A value in no block, with room for its operands, which are NO_VALUE.
ValueId ir_new_value(Function *function, Op op, Type type, uint32_t operand_count);
// The same operation with its own copy of the operands, in no block.
ValueId ir_clone_value(Function *function, const Value *original);
// What was value order[i] becomes value i. Nothing that names a value is changed.
void ir_permute_values(Function *function, const ValueId *order);
BlockId ir_new_block(Function *function);
// A phi at the end of the block's phis, with an operand, NO_VALUE, for each present predecessor.
ValueId ir_new_phi(Function *function, BlockId block, Type type);

// These are interned: equal ones are the same value.
// A scalar of at most 64 bits, from its bits. Those beyond the type's width are dropped.
ValueId ir_constant(Function *function, Type type, uint64_t bits);
// A scalar of any float type, rounded to it.
ValueId ir_float_constant(Function *function, Type type, double value);
ValueId ir_undef(Function *function, Type type);
ValueId ir_zero(Function *function, Type type); // Of any type.
ValueId ir_global(Function *function, GlobalId global);

static inline bool value_is_constant(const Value *value) {
    return value->op == IR_CONSTANT;
}

static inline bool value_is(const Value *value, uint64_t bits) {
    return value->op == IR_CONSTANT && value->bits == bits;
}

static inline int64_t value_signed(const Value *constant) {
    return sign_extend(constant->bits, type_bits(constant->type));
}

// The result of an IR_ICMP of two constants.
static inline bool icmp_holds(unsigned predicate, const Value *left, const Value *right) {
    if (left->bits == right->bits)
        return predicate & IF_EQUAL;
    bool less = predicate & ICMP_SIGNED ? value_signed(left) < value_signed(right)
                                        : left->bits < right->bits;
    return predicate & (less ? IF_LESS : IF_GREATER);
}

// The number that a constant of a float type stands for.
double value_float(const Value *constant);

// What a load, a store or an atomic moves.
static inline Type accessed_type(const Function *function, const Value *access) {
    return access->op == IR_STORE ? ir_operand(function, access, 1)->type : access->type;
}

// Inline assembly that only computes has the properties of any other, and needs fewer.
static inline bool value_is_asm_arithmetic(const Value *value) {
    return value->op == IR_INLINE_ASM && !value->inline_asm->touches_memory;
}

// Whether the instruction must stay although nothing uses its result.
static inline bool value_has_effects(const Value *value) {
    if (op_is(value->op, PROPERTY_PURE))
        return false;
    if (value->op == IR_LOAD || value->op == IR_BUFFER_LOAD)
        return (value->access.traits & ACCESS_VOLATILE) ||
               value->access.ordering > ORDERING_UNORDERED;
    if (value_is_asm_arithmetic(value))
        return value->inline_asm->has_side_effects || value->inline_asm->output_count == 0;
    return op_is(value->op, PROPERTY_TERMINATOR | PROPERTY_WRITES_MEMORY | PROPERTY_SIDE_EFFECT);
}

// Notes that users of `old` should use `replacement`. The pass leaves `old` out of its block, and
// before it ends, every operand must have been resolved, one by one or by ir_resolve_all.
static inline void ir_replace(Function *function, ValueId old, ValueId replacement) {
    ir_value(function, old)->replacement = replacement;
}

ValueId ir_resolve_chain(const Function *function, ValueId id);

static inline ValueId ir_resolve(const Function *function, ValueId id) {
    return ir_value(function, id)->replacement ? ir_resolve_chain(function, id) : id;
}

static inline void ir_resolve_operands(const Function *function, Value *user) {
    FOR_EACH_OPERAND (operand, user)
        if (ir_value(function, *operand)->replacement)
            *operand = ir_resolve_chain(function, *operand);
}

// Takes replaced values out of their blocks and resolves the operands of the rest.
void ir_resolve_all(Function *function);
// The same for phis alone. It ends a sweep that resolved the bodies in dominance order.
void ir_resolve_phis(Function *function);

// For each value, how many operands name it. The array is in the scratch arena.
uint32_t *ir_count_uses(const Function *function);

#endif
