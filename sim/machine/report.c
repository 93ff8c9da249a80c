#include "report.h"

#include "isa/assembly.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    MAX_CAUSE = 400
};

void print_step(const Machine *machine, const Step *step, Buffer *out) {
    uint64_t offset = step->address - machine->object->address;
    const Symbol *function = function_before(machine->object, offset);
    if (function)
        buffer_printf(out, "%.100s+", function->name);
    buffer_printf(out, "0x%" PRIx64, offset - (function ? function->value : 0));
    if (step->inst_count)
        buffer_text(out, ": ");
    for (unsigned i = 0; i < step->inst_count; i++)
        print_inst(&machine->kernel->chip, &step->insts[i], NULL, out);
}

void print_wave(const Wave *wave, Buffer *out) {
    const uint32_t *group = wave->machine->group_id;
    buffer_printf(out, "group (%u, %u, %u), wave %u", group[0], group[1], group[2], wave->index);
}

static const char *describe(const Wave *wave, uint64_t lane, const Step *earlier,
                            const char *cause) {
    Buffer text = {.arena = wave->machine->arena};
    buffer_text(&text, cause);
    if (wave->step) {
        buffer_text(&text, "\n  at ");
        print_step(wave->machine, wave->step, &text);
    }
    if (earlier) {
        buffer_text(&text, "\n  after ");
        print_step(wave->machine, earlier, &text);
    }
    buffer_text(&text, "\n  in ");
    print_wave(wave, &text);
    if (lane != NO_LANE)
        buffer_printf(&text, ", lane %" PRIu64, lane);
    return buffer_c_string(&text);
}

void wave_fault(const Wave *wave, uint64_t lane, const char *format, ...) {
    char cause[MAX_CAUSE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fail_at(wave->machine->arena->failure, NO_POSITION, "%s", describe(wave, lane, NULL, cause));
}

void report_conflict(const Wave *wave, const Step *earlier, Severity severity, const char *format,
                     ...) {
    char cause[MAX_CAUSE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const char *message = describe(wave, NO_LANE, earlier, cause);
    if (severity == SEVERITY_FAULT || wave->machine->is_strict)
        fail_at(wave->machine->arena->failure, NO_POSITION, "%s", message);
    (void)fprintf(stderr, "wavelc-run: warning: %s\n", message);
}
