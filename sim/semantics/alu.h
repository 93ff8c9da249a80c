// The path that scalar and vector arithmetic share. It reads the sources, applies their modifiers
// and widens them: integers to 64 bits, floats to double. A row's function then computes on those,
// and the result is rounded, scaled, clamped and written as the row's type and the encoding say.
// So one function serves every width, the packed forms and the scalar form of an operation.
#ifndef WAVELC_SIM_ALU_H
#define WAVELC_SIM_ALU_H

#include "semantics.h"

enum {
    PACKED = 1 << 0,        // Runs once for each half.
    PAIRED = 1 << 1,        // The first two sources are each two 16-bit halves, given as 32 bits.
    MIXED = 1 << 2,         // op_sel_hi makes a source an f16.
    NEG_IS_SIGNED = 1 << 3, // A source's neg bit says that its elements are signed.
    FLUSHES = 1 << 4,       // Denormals of the first source's type are zero in every mode.
    SELECTS = 1 << 5,       // Old chips pass denormals through in every mode.
    CARRIES = 1 << 6,       // The flag is whether the exact result is outside its type.
    SCC_IS_FLAG = 1 << 7,
    SCC_IS_NONZERO = 1 << 8,
    WRITES_EXEC = 1 << 9,
    WRITES_HIGH = 1 << 10,
    KEEPS_HIGH = 1 << 11,      // The high half survives a 16-bit result on gfx9 already.
    TAKES_DENORMALS = 1 << 12, // As sources, in every mode.
};

typedef union {
    uint64_t u;
    int64_t i;
    double f;
} Value;

struct Lanes {
    Wave *wave;
    const Inst *inst;
    const Semantics *row;
    uint64_t enabled;
    unsigned count; // Lanes from here on are not enabled.
    unsigned width; // Of the result.
    uint64_t flags; // For each lane, its carry or the like.
    Value sources[MAX_ALU_SOURCES][MAX_LANES];
    Value results[MAX_LANES];
};

// Defines a row's function by an expression of the sources a, b and c, `lane` and `lanes`.
// `member` is the member of Value that it gives.
#define LANEWISE(name, member, expression)                                                         \
    static void name(Lanes *lanes) {                                                               \
        for (unsigned lane = 0, lane_count = lanes->count; lane < lane_count; lane++) {            \
            __attribute__((unused)) Value a = lanes->sources[0][lane],                             \
                                          b = lanes->sources[1][lane],                             \
                                          c = lanes->sources[2][lane];                             \
            lanes->results[lane].member = (expression);                                            \
        }                                                                                          \
    }

// The types are those of the result, then of each source.
#define TYPED_ROW(name, function, row_flags, row_variant, result_type, ...)                        \
    ROW(name, execute_alu, .compute = (function), .flags = (row_flags), .variant = (row_variant),  \
        .result = (result_type), .sources = {__VA_ARGS__})
#define TYPED(name, function, flags, ...) TYPED_ROW(name, function, flags, 0, __VA_ARGS__)
#define UNARY(name, function, flags, type) TYPED(name, function, flags, type, type)
#define BINARY(name, function, flags, type) TYPED(name, function, flags, type, type, type)
#define TERNARY(name, function, flags, type) TYPED(name, function, flags, type, type, type, type)

void execute_alu(Wave *wave, const Inst *inst, const Semantics *row);

static inline void set_flag(Lanes *lanes, unsigned lane, bool flag) {
    lanes->flags |= (uint64_t)flag << lane;
}

// The MODE register's settings for a float type.
Rounding mode_rounding(const Wave *wave, NumberType type);
// Rounds, and flushes a denormal if the mode says so.
uint64_t narrow_result(const Wave *wave, NumberType type, double value, Rounding rounding);
double flush_denormal(NumberType type, double value);

// Where DPP makes each lane read its first source, and which lanes it lets write.
typedef struct {
    uint8_t source_lane[MAX_LANES];
    uint64_t reads_zero;
    uint64_t enabled;
} LaneRouting;

LaneRouting route_dpp(const Wave *wave, const Inst *inst);

// An element of a dot product or a matrix. 8-bit floats are in the chip's flavour.
double element_value(const Chip *chip, NumberType type, uint64_t bits);
bool float8_has_unsigned_zero(const Chip *chip);

#endif
