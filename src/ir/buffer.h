// Accesses through a buffer resource. The reader brings LLVM's raw, struct, typed and scalar
// intrinsics into this one shape.
//
// They reach global memory, at places that alias analysis cannot name. Of their `access`, `offset`
// is added to the offset operand without wrapping. In legal IR the resource is a <4 x i32>, and the
// data is what one instruction moves: an i32 with `narrow_bytes`, or up to four dwords.
#ifndef WAVELC_IR_BUFFER_H
#define WAVELC_IR_BUFFER_H

#include "ir/function.h"

// The operands. Loads stop before the data. A load to LDS has the pointer as its data, its size in
// bytes as its format, and an `offset` that is added to the pointer too.
enum {
    BUFFER_OPERAND_RESOURCE,
    BUFFER_OPERAND_INDEX,
    BUFFER_OPERAND_OFFSET,
    BUFFER_OPERAND_SCALAR_OFFSET,
    BUFFER_OPERAND_POLICY, // This and the next two are constants.
    BUFFER_OPERAND_FORMAT,
    BUFFER_OPERAND_FORM,
    BUFFER_OPERAND_DATA,
    BUFFER_OPERAND_EXPECTED, // Only a compare-and-swap has it.
    BUFFER_OPERAND_COUNT
};

// The bits of the form.
enum {
    BUFFER_HAS_INDEX = 1 << 0,
    BUFFER_CONVERTS = 1 << 1,   // By the format in the resource.
    BUFFER_TYPED = 1 << 2,      // With that: by the format operand instead.
    BUFFER_SCALAR = 1 << 3,     // It may use the scalar cache.
    BUFFER_BY_POINTER = 1 << 4, // Only for messages: the intrinsic had "ptr" in its name.
    // These are set by the expansion, where the access converts.
    BUFFER_HALF_COMPONENTS = 1 << 5,
    BUFFER_HAS_STATUS = 1 << 6, // Whether the memory is resident, in a dword after the data.
    BUFFER_COMPONENTS_SHIFT = 7,
};

enum {
    BUFFER_IMMEDIATE_MASK = 0xFFF // The offsets that every chip's instruction can hold.
};

// The `predicate` of an IR_LOAD_TO_LDS that was llvm.amdgcn.global.load.lds. Only for messages.
enum {
    SPELLED_AS_GLOBAL_LOAD = 1
};

// What follows "buffer.atomic." in an intrinsic's name. Empty if there is no such intrinsic.
extern const char buffer_atomic_names[ATOMIC_OP_COUNT][16];

// The intrinsic that makes such an access, without "llvm." and the type.
void print_buffer_intrinsic(const Function *function, const Value *access, Buffer *out);

static inline bool may_access_buffers(const Function *function) {
    return ir_may_have(function, IR_BUFFER_LOAD) || ir_may_have(function, IR_BUFFER_STORE) ||
           ir_may_have(function, IR_BUFFER_LOAD_TO_LDS) || ir_may_have(function, IR_BUFFER_ATOMIC);
}

static inline bool op_is_buffer_access(unsigned op) {
    return op >= IR_BUFFER_LOAD && op <= IR_BUFFER_ATOMIC;
}

static inline uint32_t buffer_form(const Function *function, const Value *access) {
    return (uint32_t)ir_operand(function, access, BUFFER_OPERAND_FORM)->bits;
}

#endif
