// Faults and warnings. Each names the wave and the instruction that it is running.
#ifndef WAVELC_SIM_REPORT_H
#define WAVELC_SIM_REPORT_H

#include "machine.h"

#define NO_LANE UINT64_MAX

typedef enum {
    SEVERITY_WARNING, // Printed, and the run goes on, unless the machine is strict.
    SEVERITY_FAULT
} Severity;

_Noreturn void wave_fault(const Wave *wave, uint64_t lane, const char *format, ...) PRINTF_LIKE(3);

// For a rule between two instructions: the running one, and an earlier one (or NULL).
void report_conflict(const Wave *wave, const Step *earlier, Severity severity, const char *format,
                     ...) PRINTF_LIKE(4);

// For example "saxpy+0x1c: v_add_f32_e32 v0, v1, v2".
void print_step(const Machine *machine, const Step *step, Buffer *out);
// For example "group (3, 0, 0), wave 1".
void print_wave(const Wave *wave, Buffer *out);

#endif
