// What the parts of the MIR printer share.
#ifndef WAVELC_MIR_PRINTER_H
#define WAVELC_MIR_PRINTER_H

#include "mir/notes.h"

typedef struct {
    const MirFunction *function;
    Buffer *out;
    const MirBlock *block; // Or NULL, for an instruction by itself.
    const bool *defined;   // For each temporary, whether anything writes it. Or NULL.
} Printer;

// With `as_pair`, `inst` is the first of two that are issued together.
void print_instruction(const Printer *printer, const Inst *inst, bool as_pair);

// The number after "%". llc counts from 0; wavelc's own MIR shows the TempId.
static inline uint32_t temp_number(const MirFunction *function, TempId temp) {
    return temp - function->foreign;
}

static inline TempNotes temp_notes(const MirFunction *function, TempId temp) {
    const FunctionNotes *notes = function->notes;
    return notes && temp < notes->temps.count ? notes->temps.items[temp] : (TempNotes){0};
}

// Whether it needs no quotes after "@".
bool is_plain_name(String name);
void print_temp_class(const MirFunction *function, TempId temp, Buffer *out);

#endif
