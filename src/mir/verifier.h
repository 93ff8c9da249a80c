// What the parts of the verifier share.
#ifndef WAVELC_MIR_VERIFIER_H
#define WAVELC_MIR_VERIFIER_H

#include "mir/mir.h"

typedef struct {
    const MirFunction *function;
    const char *after_pass;
    BlockId block;    // Being checked.
    const Inst *inst; // Being checked, or NULL.
} Verifier;

_Noreturn void verifier_fail(const Verifier *verifier, const char *rule, ...) PRINTF_LIKE(2);

static inline void verifier_require(const Verifier *verifier, bool holds, const char *rule) {
    if (!holds)
        verifier_fail(verifier, "%s", rule);
}

// Each instruction by itself.
void verify_instruction(const Verifier *verifier);
// That what is read was written. It needs sound edges and instructions.
void verify_values(Verifier *verifier);

#endif
