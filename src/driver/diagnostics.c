#include "driver/compilation.h"
#include "read/read.h"

size_t input_index_at(const Compilation *compilation, SourcePos position) {
    size_t index = 0;
    while (index + 1 < compilation->inputs.count &&
           compilation->inputs.items[index + 1].start <= position)
        index++;
    return index;
}

wavelc_diagnostic make_diagnostic(const Compilation *compilation, wavelc_severity severity,
                                  SourcePos position, const char *message) {
    wavelc_diagnostic diagnostic = {.severity = severity, .message = message};
    if (position == NO_POSITION)
        return diagnostic;
    const Input *inputs = compilation->inputs.items;
    diagnostic.input = input_index_at(compilation, position);
    String input = inputs[diagnostic.input].bytes;
    // The kernels that run constructors have positions beyond the last input.
    uint32_t offset = MIN(position - inputs[diagnostic.input].start, input.length);
    diagnostic.position = offset + 1;
    if (is_bitcode(input))
        return diagnostic;

    uint32_t start = 0;
    diagnostic.line = 1;
    for (uint32_t i = 0; i < offset; i++) {
        if (input.bytes[i] == '\n') {
            diagnostic.line++;
            start = i + 1;
        }
    }
    uint32_t end = offset;
    while (end < input.length && input.bytes[end] != '\n' && input.bytes[end] != '\r')
        end++;
    diagnostic.column = offset - start + 1;
    diagnostic.line_offset = start;
    diagnostic.line_length = end - start;
    return diagnostic;
}

void place_failure(const Compilation *compilation, Failure *failure) {
    static const char internal[] = "internal error";
    static const char assumption[] = "unexpected MIR";
    _Static_assert(sizeof internal == sizeof assumption, "one is written over the other");
    if (!compilation->last_function || failure->out_of_memory)
        return;
    if (failure->position == NO_POSITION)
        failure->position = compilation->last_function->position;
    // The verifier does not know all that the passes take for granted, and a file can say anything.
    if (compilation->mir_file && string_starts_with(string_from(failure->message), internal))
        memcpy(failure->message, assumption, sizeof assumption - 1);
}

void warn_at(Compilation *compilation, SourcePos position, const char *message) {
    wavelc_diagnostic *warning = NEW(compilation->arena, wavelc_diagnostic);
    *warning = make_diagnostic(compilation, WAVELC_WARNING, position, message);
    vec_push(compilation->arena, &compilation->diagnostics, warning);
}
