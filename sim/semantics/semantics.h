// What instructions do. Each family's file ends in a table from opcode to a small function and the
// types that it works on. The facts are from AMD's manuals, not from the compiler's opcode table.
#ifndef WAVELC_SIM_SEMANTICS_H
#define WAVELC_SIM_SEMANTICS_H

#include "machine/registers.h"
#include "machine/report.h"

enum {
    MAX_ALU_SOURCES = 4
};

typedef struct Lanes Lanes;

struct Semantics {
    void (*execute)(Wave *wave, const Inst *inst, const Semantics *row);
    void (*compute)(Lanes *lanes); // For execute_alu.
    uint16_t opcode;
    uint16_t flags;  // Each family has its own.
    uint8_t variant; // Whatever tells apart the rows that share a function.
    uint8_t size;    // The bytes that a lane loads or stores; the side of a matrix.
    uint8_t result;  // NumberTypes.
    uint8_t sources[MAX_ALU_SOURCES];
};

typedef struct {
    const Semantics *rows;
    size_t count;
} SemanticsTable;

#define ROW(name, function, ...) {.opcode = OP_##name, .execute = (function), __VA_ARGS__}
#define PLAIN(name, function) ROW(name, function, .flags = 0)
#define NO_EFFECT(name) PLAIN(name, do_nothing)

extern const SemanticsTable integer_semantics, float_semantics, conversion_semantics,
    scaled_conversion_semantics, compare_semantics, cross_lane_semantics, matrix_semantics,
    control_semantics, scalar_memory_semantics, lds_semantics, flat_semantics, buffer_semantics,
    image_semantics, sampler_semantics;

// For waits, hints and cache control: memory here is always coherent and never late.
void do_nothing(Wave *wave, const Inst *inst, const Semantics *row);
void execute_dual_issue(Wave *wave, const Step *step);

// The Spaces that a flat, global or scratch instruction is about to reach with its active lanes.
unsigned flat_spaces_reached(const Wave *wave, const Inst *inst);

#endif
