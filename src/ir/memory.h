// The vocabulary of memory accesses, shared by both IRs.
#ifndef WAVELC_IR_MEMORY_H
#define WAVELC_IR_MEMORY_H

#include "base/common.h"

typedef enum {
    SPACE_FLAT,
    SPACE_GLOBAL,
    SPACE_REGION,
    SPACE_LOCAL,
    SPACE_CONSTANT,
    SPACE_PRIVATE,
    SPACE_CONSTANT_32BIT,
    SPACE_BUFFER_FAT,
    SPACE_BUFFER_RESOURCE,
    SPACE_BUFFER_STRIDED,
} AddressSpace;

// In LDS and scratch the null pointer is -1, since 0 is a good address there.
#define SEGMENT_NULL UINT32_MAX

static inline unsigned pointer_bits(unsigned space) {
    switch (space) {
    case SPACE_REGION:
    case SPACE_LOCAL:
    case SPACE_PRIVATE:
    case SPACE_CONSTANT_32BIT: return 32;
    case SPACE_BUFFER_FAT: return 160;
    case SPACE_BUFFER_RESOURCE: return 128;
    case SPACE_BUFFER_STRIDED: return 192;
    default: return 64;
    }
}

// MIR files hold these numbers: only append, and never renumber.
typedef enum {
    ORDERING_NONE,
    ORDERING_UNORDERED,
    ORDERING_MONOTONIC,
    ORDERING_ACQUIRE,
    ORDERING_RELEASE,
    ORDERING_ACQ_REL,
    ORDERING_SEQ_CST,
} Ordering;

static inline bool ordering_acquires(unsigned ordering) {
    return ordering == ORDERING_ACQUIRE || ordering >= ORDERING_ACQ_REL;
}

static inline bool ordering_releases(unsigned ordering) {
    return ordering >= ORDERING_RELEASE;
}

// MIR files hold these numbers: only append, and never renumber.
typedef enum {
    SCOPE_THREAD,
    SCOPE_WAVEFRONT,
    SCOPE_WORKGROUP,
    SCOPE_AGENT,
    SCOPE_SYSTEM,
} Scope;

// MIR files hold these numbers: only append, and never renumber.
enum {
    ACCESS_VOLATILE = 1 << 0,
    ACCESS_NONTEMPORAL = 1 << 1,
    // Nothing in this launch has written the memory before, so the scalar cache may serve it.
    ACCESS_UNCLOBBERED = 1 << 2,
    ACCESS_INVARIANT = 1 << 3,             // Nothing writes it afterwards either.
    ACCESS_ONE_ADDRESS_SPACE = 1 << 4,     // A "-one-as" scope.
    ACCESS_SIGN_EXTENDS = 1 << 5,          // A narrow load; otherwise it extends with zeros.
    ACCESS_NO_FINE_GRAINED = 1 << 6,       // !amdgpu.no.fine.grained.memory
    ACCESS_NO_REMOTE = 1 << 7,             // !amdgpu.no.remote.memory
    ACCESS_IGNORES_DENORMAL_MODE = 1 << 8, // !amdgpu.ignore.denormal.mode
    ACCESS_NOT_PRIVATE = 1 << 9,           // A flat access that cannot reach scratch.
    ACCESS_FENCES_ONLY_LOCAL = 1 << 10,    // A fence limited to LDS.
    ACCESS_FENCES_ONLY_GLOBAL = 1 << 11,
    ACCESS_SPILL = 1 << 12, // Made by the register allocator.
};

typedef struct {
    // Added to the address. It is 0 until the combiner finds a part that the instruction's
    // immediate may take without changing the meaning on this chip.
    int32_t offset;
    uint16_t traits;
    uint16_t object;      // Accesses to two different nonzero objects never overlap.
    uint8_t log2_align;   // Of the address with the offset added.
    uint8_t narrow_bytes; // 1 or 2 when an i32 is loaded from or stored to fewer bytes, else 0.
    uint8_t ordering;     // For cmpxchg, the stronger of its two.
    uint8_t scope;
} Access;

#endif
