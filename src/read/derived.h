// The intrinsics that the reader rearranges, or builds out of other operations, so that no pass has
// to know them. The verifier finds most mistakes in their types afterwards.
#ifndef WAVELC_READ_DERIVED_H
#define WAVELC_READ_DERIVED_H

#include "read/intrinsics.h"

#define POLICY_VOLATILE (UINT32_C(1) << 31) // In the cache policy of a buffer or image access.

typedef struct {
    Body *body;
    Builder *builder;
    Function *function;
    String name;
    Type result;
    uint32_t count;
    const Parameter *parameters;
    const ValueId *arguments;
} IntrinsicCall;

// intrinsics.c

_Noreturn void refuse_signature_of(const IntrinsicCall *call);
_Noreturn void refuse_unknown_intrinsic(const IntrinsicCall *call);
// Fails unless the call has so many arguments, each a scalar or a vector.
void require_arguments(const IntrinsicCall *call, uint32_t count);
ValueId splat_of(const IntrinsicCall *call, ValueId scalar, unsigned length);
// An integer, or a vector that has it in every element. A wide one is sign-extended.
ValueId splat_integer(const IntrinsicCall *call, Type type, uint64_t bits);
ValueId build_with_integer(const IntrinsicCall *call, Op op, ValueId left, uint64_t right);

// intrinsic_names.c

// The instruction or intrinsic of this spelling, which type suffixes may follow, or IR_NONE.
Op find_operation(String spelling);

// Each of these has the file of its name.

ValueId derive_buffer_access(const IntrinsicCall *call); // In buffers.c.
ValueId derive_fixed_point(const IntrinsicCall *call);
ValueId derive_float_environment(const IntrinsicCall *call);
ValueId derive_image_access(const IntrinsicCall *call); // In images.c.
ValueId derive_predicated(const IntrinsicCall *call);
ValueId derive_rearrangement(const IntrinsicCall *call);

// The elements of vectors, for the last two.

static inline ValueId element_of(const IntrinsicCall *call, ValueId vector, uint32_t index) {
    ValueId operands[] = {vector, ir_constant(call->function, TYPE_I32, index)};
    return build(call->builder, IR_EXTRACT, type_element(ir_type(call->function, vector)), operands,
                 2);
}

// It fails if the type is no vector.
static inline unsigned length_of(const IntrinsicCall *call, Type type) {
    if (!type_is_vector(type))
        refuse_signature_of(call);
    return type_length(type);
}

// 0, 1, 2 and so on.
ValueId step_vector(const IntrinsicCall *call, Type type);
// An IR_ICMP or IR_FCMP whose predicate is spelled out, as in "olt".
ValueId build_named_compare(const IntrinsicCall *call, Op op, const ValueId *operands, String name);

#endif
