// What the memory instructions share: moving a lane's data between registers and memory, and the
// atomic operations. Each family only says where a lane's bytes are.
#ifndef WAVELC_SIM_ACCESS_H
#define WAVELC_SIM_ACCESS_H

#include "machine/spaces.h"
#include "semantics.h"

enum {
    LOAD = 1 << 0,
    STORE = 1 << 1,
    ATOMIC = 1 << 2,
    LOW_HALF = 1 << 3, // A D16 form.
    HIGH_HALF = 1 << 4,
    BY_LANE_NUMBER = 1 << 5, // An "addtid" form.
    COMPARES_FIRST = 1 << 6, // The value to compare comes before the one to store.
};

typedef enum {
    ATOMIC_SWAP,
    ATOMIC_COMPARE_SWAP,
    ATOMIC_ADD,
    ATOMIC_SUBTRACT,
    ATOMIC_SUBTRACT_FROM,
    ATOMIC_SUBTRACT_OR_ZERO,
    ATOMIC_SUBTRACT_OR_KEEP,
    ATOMIC_SUBTRACT_OR_ADD,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_MASK_OR,
    ATOMIC_INCREMENT,
    ATOMIC_DECREMENT,
} AtomicOperation;

typedef struct Access Access;

struct Access {
    Wave *wave;
    const Inst *inst;
    const Semantics *row;
    Operand data;
    Operand second_data; // Of an atomic. If there is none, it follows `data` in one tuple.
    unsigned piece_size; // A lane's bytes are located so many at a time.
    // Where the piece at `offset` within the lane's bytes is. Space 0 is out of a buffer's range.
    Location (*locate)(const Access *access, uint64_t lane, unsigned offset);
};

void access_memory(const Access *access);

// Updates memory, and returns what was there.
uint64_t apply_atomic(const Wave *wave, uint64_t lane, const Semantics *row, Location location,
                      uint64_t data, uint64_t second_data);

// The alignment is a power of two.
void require_alignment(const Wave *wave, uint64_t lane, uint64_t address, unsigned alignment);

// A buffer resource's fields.
typedef struct {
    uint64_t base;
    uint32_t stride;
    uint32_t records;
    unsigned element_size; // 0 unless it is swizzled.
    unsigned index_stride;
    bool adds_lane;
    unsigned range_check; // From gfx10 on.
} BufferResource;

BufferResource read_buffer_resource(const Wave *wave, Operand operand);

// clang-format off
#define TRANSFER(name, execute, row_flags, type, bytes) \
    ROW(name, execute, .flags = (row_flags), .result = (type), .size = (bytes))
#define ATOMIC_ROW(name, execute, operation, type, bytes) \
    ROW(name, execute, .flags = ATOMIC, .variant = (operation), .result = (type), .size = (bytes))

// The rows that flat, global, scratch and buffer instructions have alike.
#define LOADS_AND_STORES(family, execute) \
    TRANSFER(family##_LOAD_UBYTE, execute, LOAD, U8, 1), \
    TRANSFER(family##_LOAD_SBYTE, execute, LOAD, I8, 1), \
    TRANSFER(family##_LOAD_USHORT, execute, LOAD, U16, 2), \
    TRANSFER(family##_LOAD_SSHORT, execute, LOAD, I16, 2), \
    TRANSFER(family##_LOAD_DWORD, execute, LOAD, U32, 4), \
    TRANSFER(family##_LOAD_DWORDX2, execute, LOAD, U32, 8), \
    TRANSFER(family##_LOAD_DWORDX3, execute, LOAD, U32, 12), \
    TRANSFER(family##_LOAD_DWORDX4, execute, LOAD, U32, 16), \
    TRANSFER(family##_LOAD_UBYTE_D16, execute, LOAD | LOW_HALF, U8, 1), \
    TRANSFER(family##_LOAD_SBYTE_D16, execute, LOAD | LOW_HALF, I8, 1), \
    TRANSFER(family##_LOAD_SHORT_D16, execute, LOAD | LOW_HALF, U16, 2), \
    TRANSFER(family##_LOAD_UBYTE_D16_HI, execute, LOAD | HIGH_HALF, U8, 1), \
    TRANSFER(family##_LOAD_SBYTE_D16_HI, execute, LOAD | HIGH_HALF, I8, 1), \
    TRANSFER(family##_LOAD_SHORT_D16_HI, execute, LOAD | HIGH_HALF, U16, 2), \
    TRANSFER(family##_STORE_BYTE, execute, STORE, U8, 1), \
    TRANSFER(family##_STORE_SHORT, execute, STORE, U16, 2), \
    TRANSFER(family##_STORE_DWORD, execute, STORE, U32, 4), \
    TRANSFER(family##_STORE_DWORDX2, execute, STORE, U32, 8), \
    TRANSFER(family##_STORE_DWORDX3, execute, STORE, U32, 12), \
    TRANSFER(family##_STORE_DWORDX4, execute, STORE, U32, 16), \
    TRANSFER(family##_STORE_BYTE_D16_HI, execute, STORE | HIGH_HALF, U8, 1), \
    TRANSFER(family##_STORE_SHORT_D16_HI, execute, STORE | HIGH_HALF, U16, 2)
#define BOTH_WIDTHS(name, execute, operation, kind) \
    ATOMIC_ROW(name, execute, operation, kind##32, 4), \
    ATOMIC_ROW(name##_X2, execute, operation, kind##64, 8)
#define INTEGER_ATOMICS(family, execute) \
    BOTH_WIDTHS(family##_ATOMIC_SWAP, execute, ATOMIC_SWAP, U), \
    BOTH_WIDTHS(family##_ATOMIC_CMPSWAP, execute, ATOMIC_COMPARE_SWAP, U), \
    BOTH_WIDTHS(family##_ATOMIC_ADD, execute, ATOMIC_ADD, U), \
    BOTH_WIDTHS(family##_ATOMIC_SUB, execute, ATOMIC_SUBTRACT, U), \
    BOTH_WIDTHS(family##_ATOMIC_SMIN, execute, ATOMIC_MIN, I), \
    BOTH_WIDTHS(family##_ATOMIC_UMIN, execute, ATOMIC_MIN, U), \
    BOTH_WIDTHS(family##_ATOMIC_SMAX, execute, ATOMIC_MAX, I), \
    BOTH_WIDTHS(family##_ATOMIC_UMAX, execute, ATOMIC_MAX, U), \
    BOTH_WIDTHS(family##_ATOMIC_AND, execute, ATOMIC_AND, U), \
    BOTH_WIDTHS(family##_ATOMIC_OR, execute, ATOMIC_OR, U), \
    BOTH_WIDTHS(family##_ATOMIC_XOR, execute, ATOMIC_XOR, U), \
    BOTH_WIDTHS(family##_ATOMIC_INC, execute, ATOMIC_INCREMENT, U), \
    BOTH_WIDTHS(family##_ATOMIC_DEC, execute, ATOMIC_DECREMENT, U)
#define VECTOR_ATOMICS(family, execute) \
    INTEGER_ATOMICS(family, execute), \
    BOTH_WIDTHS(family##_ATOMIC_FCMPSWAP, execute, ATOMIC_COMPARE_SWAP, F), \
    ATOMIC_ROW(family##_ATOMIC_COND_SUB_U32, execute, ATOMIC_SUBTRACT_OR_KEEP, U32, 4), \
    ATOMIC_ROW(family##_ATOMIC_FMIN, execute, ATOMIC_MIN, F32, 4), \
    ATOMIC_ROW(family##_ATOMIC_FMAX, execute, ATOMIC_MAX, F32, 4), \
    ATOMIC_ROW(family##_ATOMIC_MIN_F64, execute, ATOMIC_MIN, F64, 8), \
    ATOMIC_ROW(family##_ATOMIC_MAX_F64, execute, ATOMIC_MAX, F64, 8), \
    ATOMIC_ROW(family##_ATOMIC_ADD_F32, execute, ATOMIC_ADD, F32, 4), \
    ATOMIC_ROW(family##_ATOMIC_ADD_F64, execute, ATOMIC_ADD, F64, 8), \
    ATOMIC_ROW(family##_ATOMIC_PK_ADD_F16, execute, ATOMIC_ADD, F16, 4), \
    ATOMIC_ROW(family##_ATOMIC_PK_ADD_BF16, execute, ATOMIC_ADD, BF16, 4)
// clang-format on

#endif
