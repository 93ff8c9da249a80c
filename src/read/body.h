// Builds a function's body from LLVM's instructions, whatever form they were read in. Where one
// of them is several of ours, or none, the translation is here. Errors are at `builder.position`.
#ifndef WAVELC_READ_BODY_H
#define WAVELC_READ_BODY_H

#include "ir/builder.h"
#include "ir/verify.h"

typedef struct {
    ValueId value;
    BlockId block;
} Incoming;

typedef struct {
    ValueId phi;
    uint32_t first; // Its part of `incoming`.
    uint32_t count;
} PendingPhi;

typedef struct {
    Builder builder;
    // Phis join their blocks at the end, when the predecessors are known.
    VEC(PendingPhi) phis;
    VEC(Incoming) incoming;
    IndexList hoisted;     // The constant expressions that phis use.
    bool has_late_allocas; // Outside the entry block.
    bool has_forward_uses; // Outside phis.
    uint16_t fast_math;    // The flags that attributes and options give to all its arithmetic.
    uint16_t float_atomic_traits;
} Body;

#define BODY_FAIL(body, ...)                                                                       \
    fail_at(ir_failure((body)->builder.function), (body)->builder.position, __VA_ARGS__)

// Starts with the entry block.
Body body_start(Function *function);
// Completes the phis, resolves forward uses and sorts the blocks. It does not verify.
void body_finish(Body *body);
// Fails, blaming the input, if the verifier has found a fault.
void refuse_fault(const Function *function, IrFault fault);

// Stands for a value that is not yet defined, until ir_replace names the real one.
ValueId body_forward_value(Body *body, Type type);

// Its operands are those pushed to `incoming` since `first`. Whatever is in the block's body by
// then is taken for their constant expressions.
ValueId body_phi(Body *body, Type type, uint32_t first);
// Nothing throws on these chips. The edge to the handler is there for its phis, and is never taken.
void body_leave_invoke(Body *body, BlockId normal, BlockId handler);
void body_switch(Body *body, ValueId value, BlockId otherwise, const Incoming *cases,
                 uint32_t count);
// The "address" of a block is its number: how many blocks come before it in the input.
ValueId body_block_address(Body *body, Type type, uint32_t number);
// The value of each target is the number of its block, as an i32.
void body_indirect_branch(Body *body, ValueId address, Incoming *targets, uint32_t count);

ValueId body_cast(Body *body, Op op, ValueId operand, Type type);
ValueId body_aggregate(Body *body, Type type, const ValueId *members, uint32_t count);
ValueId body_extract(Body *body, ValueId whole, const uint32_t *path, uint32_t depth);
ValueId body_insert(Body *body, ValueId whole, ValueId member, const uint32_t *path,
                    uint32_t depth);
ValueId body_shuffle(Body *body, ValueId left, ValueId right, ValueId mask);

// `count` may be NO_VALUE, and `alignment` 0.
ValueId body_alloca(Body *body, Type type, ValueId count, uint32_t alignment, unsigned space);
ValueId body_element_address(Body *body, Type element, ValueId pointer, const ValueId *indices,
                             uint32_t count, uint16_t flags);
ValueId body_atomic_update(Body *body, AtomicOp operation, ValueId address, ValueId operand,
                           Access access);
// The {old value, success} that LLVM's cmpxchg gives.
ValueId body_cmpxchg_result(Body *body, ValueId cmpxchg, Type pair);
// The operands are the callee and the arguments. The signature is copied.
ValueId body_call(Body *body, const Signature *call, const ValueId *operands);
// Text at the top level may have comments, and name numbers for the statements in functions.
void read_module_assembly(Module *module, String text, SourcePos position);
// llvm.read_register, or llvm.write_register if `written` is a value.
ValueId body_register_access(Body *body, String name, Type type, ValueId written);
// Of `written`, the text, the constraints and has_side_effects are set.
ValueId body_inline_asm(Body *body, InlineAsm written, Type result, const ValueId *inputs,
                        uint32_t count);

// Of the flags that an instruction was written with, and the function's, those that apply to it.
uint16_t valid_flags(const Body *body, const Value *value, uint16_t flags);
// One ordering for the two of a cmpxchg.
uint8_t stronger_ordering(uint8_t on_success, uint8_t on_failure);
// Sets the scope and its trait. Returns false for a name that AMDGPU does not have.
bool access_set_scope(Access *access, String name);

#endif
