// What the checks need to know of a step, worked out when it first runs: which unit it goes to,
// and which registers it touches in which role.
#ifndef WAVELC_SIM_CHECK_FACTS_H
#define WAVELC_SIM_CHECK_FACTS_H

#include "machine/registers.h"

// A step is of exactly one kind.
enum {
    KIND_SALU = 1 << 0,
    KIND_SMEM = 1 << 1,
    KIND_DS = 1 << 2,
    KIND_VMEM = 1 << 3,
    KIND_TRANS = 1 << 4,
    KIND_DOT = 1 << 5,
    KIND_MATRIX = 1 << 6,
    KIND_AGPR_READ = 1 << 7,
    KIND_AGPR_WRITE = 1 << 8,
    KIND_OTHER_VALU = 1 << 9,

    KIND_AGPR_MOVE = KIND_AGPR_READ | KIND_AGPR_WRITE,
    KIND_VALU = KIND_TRANS | KIND_DOT | KIND_MATRIX | KIND_AGPR_MOVE | KIND_OTHER_VALU,
    KIND_VECTOR_MEMORY = KIND_DS | KIND_VMEM,
    KIND_VECTOR = KIND_VALU | KIND_VECTOR_MEMORY,
    KIND_ANY = KIND_VECTOR | KIND_SALU | KIND_SMEM,
};

enum {
    FILE_SGPR = 1 << 0, // With the trap temporaries and flat_scratch.
    FILE_VCC = 1 << 1,
    FILE_EXEC = 1 << 2,
    FILE_M0 = 1 << 3,
    FILE_SCC = 1 << 4,
    FILE_VGPR = 1 << 5,
    FILE_AGPR = 1 << 6,
    FILE_HARDWARE = 1 << 7, // What s_getreg and s_setreg name, numbered from REG_COUNT on.

    FILE_SCALAR = FILE_SGPR | FILE_VCC | FILE_EXEC | FILE_M0,
    FILE_VECTOR = FILE_VGPR | FILE_AGPR,
    FILE_ANY = FILE_SCALAR | FILE_SCC | FILE_VECTOR,
};

enum {
    ROLE_FIRST_SOURCE = 1 << 0,
    ROLE_SECOND_SOURCE = 1 << 1,
    ROLE_LATER_SOURCE = 1 << 2,
    ROLE_LANE_MASK = 1 << 3, // A selector or a carry-in.
    ROLE_ADDEND = 1 << 4,    // The C of a matrix product.
    ROLE_DATA = 1 << 5,      // What a vector store or atomic sends to memory.
    ROLE_IMPLICIT_SOURCE = 1 << 6,
    ROLE_RESULT = 1 << 7,
    ROLE_IMPLICIT_RESULT = 1 << 8,

    ROLE_SOURCE = ROLE_IMPLICIT_SOURCE - 1,
    ROLE_READ = ROLE_SOURCE | ROLE_IMPLICIT_SOURCE,
    ROLE_WRITE = ROLE_RESULT | ROLE_IMPLICIT_RESULT,
    ROLE_ANY = ROLE_READ | ROLE_WRITE,
};

enum {
    HALF_LOW = 1,
    HALF_HIGH = 2,
};

// The registers of one operand.
typedef struct {
    uint16_t first;
    uint16_t role;
    uint8_t count;
    uint8_t file;
    uint8_t skipped_half; // Of a 16-bit VALU operand that names a half. Otherwise 0.
} Span;

// Picks the spans that are in one of these files and have one of these roles.
typedef struct {
    uint16_t files;
    uint16_t roles;
} Pick;

typedef struct Facts Facts;

struct Facts {
    const Step *step;
    const Inst *inst; // The first half, of a dual-issue step.
    Opcode opcode;
    uint16_t kind;
    uint8_t wait_states;
    uint8_t span_count;
    const Span *spans;

    // A bit for each rule of distances.c in which it can be the earlier or the later instruction.
    uint64_t starts_rules;
    uint64_t ends_rules;
    unsigned reach; // The longest distance of the latter.

    // An instruction that indexes registers has facts for each index that it has run with.
    uint32_t indices;
    Facts *other_indices;
};

// What M0 adds to the registers of the step that the wave is about to run. 0 for most.
uint32_t register_indices(const Wave *wave, const Step *step);
Facts *describe_step(const Wave *wave, const Step *step, uint32_t indices);

static inline bool span_is(const Span *span, Pick pick) {
    return (span->file & pick.files) && (span->role & pick.roles);
}

#define FOR_EACH_SPAN(span, facts, pick)                                                           \
    for (const Span *span = (facts)->spans; span < (facts)->spans + (facts)->span_count; span++)   \
        if (span_is(span, pick))

#define FOR_EACH_REGISTER(reg, facts, pick)                                                        \
    FOR_EACH_SPAN (reg##_span, facts, pick)                                                        \
        for (unsigned reg = reg##_span->first; reg < reg##_span->first + reg##_span->count; reg++)

#define READING(files) ((Pick){files, ROLE_READ})
#define WRITING(files) ((Pick){files, ROLE_WRITE})

// Each gives the first such register, or REG_NONE.
unsigned picked_register(const Facts *facts, Pick pick);
unsigned register_within(const Span *span, const Facts *facts, Pick pick);
unsigned common_register(const Facts *one, Pick of_one, const Facts *other, Pick of_other);

static inline bool touches(const Facts *facts, Pick pick) {
    return picked_register(facts, pick) != REG_NONE;
}

// The 16-bit field of a SOPP or SOPK instruction.
static inline uint32_t immediate_of(const Inst *inst) {
    return inst_sources(inst)[inst->source_count - 1].constant.low & UINT16_MAX;
}

static inline bool is_format(const Facts *facts, Format format) {
    return opcode_format(facts->opcode) == format;
}

bool name_contains(const Facts *facts, const char *part);
bool is_counter_wait(const Facts *facts);
bool is_buffer_access(const Facts *facts);
bool is_load_into_lds(const Facts *facts);
bool is_sampling(const Facts *facts);
bool is_ray_query(const Facts *facts);
bool is_scattered_image(const Facts *facts);
bool is_cmpx(const Facts *facts);
bool is_permlane(const Facts *facts);
bool is_f64_matrix(const Facts *facts);

#endif
