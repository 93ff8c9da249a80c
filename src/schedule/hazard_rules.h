// The hazards that pass: a consumer must not follow a producer too closely.
#ifndef WAVELC_SCHEDULE_HAZARD_RULES_H
#define WAVELC_SCHEDULE_HAZARD_RULES_H

#include "schedule/hazard_roles.h"

typedef enum {
    FIX_WITH_NOPS, // The distance is in wait states. With the others it is in VALU instructions.
    FIX_WITH_VALU_WAIT, // va_vdst(0)
    FIX_WITH_V_NOP,
    FIX_WITH_V_MOV, // Of the consumer's first source to itself, where v_nop does not count.
} Fix;

typedef struct {
    Feature feature;
    Role producer;
    Role consumer;
    bool (*collide)(const Inst *producer, const Inst *consumer); // NULL if they always do.
    // How much must stand between them. The rule for MFMA has its longest here, and is exact
    // through matrix_wait_states.
    unsigned distance;
    Fix fix;
    Role armed_by; // There is a hazard only if one of these stands between.
} HazardRule;

enum {
    MAX_HAZARD_RULES = 64
};

// The rules that apply to a chip. Returns how many there are.
unsigned find_hazard_rules(const Chip *chip, const HazardRule *rules[MAX_HAZARD_RULES]);

// The wait states that an MFMA needs before this later instruction.
unsigned matrix_wait_states(const Chip *chip, const Inst *matrix, const Inst *later);

#endif
