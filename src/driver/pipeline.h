// The passes that a function goes through, in order.
#ifndef WAVELC_DRIVER_PIPELINE_H
#define WAVELC_DRIVER_PIPELINE_H

#include "mir/mir.h"

typedef enum {
    REQUIRED,
    OPTIONAL, // Skipped at -O0 and in optnone functions.
} Necessity;

// The forms of machine IR that a pass works on.
enum {
    ON_SSA = 1 << FORM_SSA,
    ON_VIRTUAL = 1 << FORM_VIRTUAL,
    ON_ALLOCATED = 1 << FORM_ALLOCATED | 1 << FORM_FINAL,
    ON_ANY_FORM = ON_SSA | ON_VIRTUAL | ON_ALLOCATED,
};

// Exactly one of the three functions is set.
typedef struct {
    const char *name;
    Necessity necessity;
    unsigned forms;
    void (*on_ir)(Function *function);
    MirFunction *(*select)(Function *function);
    void (*on_mir)(MirFunction *function);
} Pass;

// It ends with a row that has no name.
extern const Pass pipeline[];

#endif
