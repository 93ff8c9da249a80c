// From the name of one of LLVM's intrinsics, old spellings included, to our IR.
#ifndef WAVELC_READ_INTRINSICS_H
#define WAVELC_READ_INTRINSICS_H

#include "read/body.h"

typedef enum {
    INTRINSIC_UNKNOWN,
    INTRINSIC_OPERATION,
    INTRINSIC_HINT,           // It is dropped, and its arguments need not be read.
    INTRINSIC_FIRST_ARGUMENT, // It returns that.
    INTRINSIC_CONSTANT,       // It returns `code`.
    INTRINSIC_IS_CONSTANT,
    INTRINSIC_LOAD_RELATIVE,
    INTRINSIC_GRID_HEADER, // With no system, the nine words before a kernel's arguments.
    INTRINSIC_OBJECT_SIZE,
    INTRINSIC_FROM_HALF_BITS,
    INTRINSIC_TO_HALF_BITS,
    INTRINSIC_READ_REGISTER,
    INTRINSIC_WRITE_REGISTER,
    INTRINSIC_ATOMIC, // An atomicrmw, from before LLVM had it for this operation.
    // These have a file each: read/derived.h.
    INTRINSIC_BUFFER,
    INTRINSIC_FIXED_POINT,
    INTRINSIC_IMAGE,
    INTRINSIC_FLOAT_ENVIRONMENT,
    INTRINSIC_PREDICATED,
    INTRINSIC_REARRANGEMENT,
} IntrinsicKind;

typedef struct {
    IntrinsicKind kind;
    uint16_t code; // The Op or AtomicOp.
    uint16_t spelling_length;
} Intrinsic;

enum {
    INTRINSIC_PREFIX_LENGTH = sizeof "llvm." - 1
};

static inline bool is_intrinsic_name(String name) {
    return string_starts_with(name, "llvm.");
}

// Takes a word, and the dot after it, off the front of a name.
static inline bool take_word(String *name, const char *word) {
    uint32_t length = (uint32_t)strlen(word);
    if (!string_starts_with(*name, word) || (name->length > length && name->bytes[length] != '.'))
        return false;
    length += name->length > length;
    *name = (String){name->bytes + length, name->length - length};
    return true;
}

// It searches, so keep the answer.
Intrinsic find_intrinsic(String name);
// For a name that is not found. It says what the intrinsic is for, if that is known.
_Noreturn void refuse_intrinsic_name(const Function *function, String name, SourcePos position);

// An argument that is metadata is undefined, with TYPE_OPAQUE. Its parameter's `name` is the
// string, or the first string of the node. Returns NO_VALUE for a call that leaves neither an
// instruction nor a result.
ValueId body_intrinsic(Body *body, Intrinsic intrinsic, String name, const Signature *call,
                       const ValueId *arguments);

#endif
