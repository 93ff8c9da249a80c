#include "results.h"

#include "base/buffer.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

void dump_buffers(Arena *arena, const Launch *launch, const char *folder) {
    if (mkdir(folder, S_IRWXU | S_IRWXG | S_IRWXO) != 0 && errno != EEXIST)
        fail_at(arena->failure, NO_POSITION, "%s: %s", folder, strerror(errno));
    for (size_t i = 0; i < launch->argument_count; i++) {
        if (!launch->arguments[i].is_buffer)
            continue;
        Buffer path = {.arena = arena};
        buffer_printf(&path, "%s/arg%zu.bin", folder, i);
        write_whole_file(arena->failure, buffer_c_string(&path), launch->arguments[i].contents);
    }
}

// How many steps from one float to the next lie between two. The zeros count as one.
static uint64_t ulp_distance(NumberType type, uint64_t a, uint64_t b) {
    uint64_t magnitude = low_bits(type_bits(type) - 1);
    if ((a ^ b) > magnitude)
        return (a & magnitude) + (b & magnitude);
    return a > b ? a - b : b - a;
}

static bool element_agrees(const Argument *buffer, size_t offset) {
    unsigned size = type_bits(buffer->type) / 8;
    uint64_t actual_bits = load_bytes(buffer->contents.bytes + offset, size);
    uint64_t expected_bits = load_bytes(buffer->expected.bytes + offset, size);
    uint64_t mask = buffer->mask.bytes ? load_bytes(buffer->mask.bytes + offset, size) : UINT64_MAX;
    if (((actual_bits ^ expected_bits) & mask) == 0)
        return true;
    const Tolerance *tolerance = &buffer->tolerance;
    if (!tolerance->is_given)
        return false;
    double actual = widen_float(buffer->type, actual_bits);
    double expected = widen_float(buffer->type, expected_bits);
    if (!isfinite(expected) || !isfinite(actual))
        return isnan(expected) && isnan(actual);
    return fabs(actual - expected) <=
               fmax(tolerance->absolute, tolerance->relative * fabs(expected)) ||
           (double)ulp_distance(buffer->type, actual_bits, expected_bits) <= tolerance->ulp;
}

// A float has the digits that it takes to read it back.
static void append_element(Buffer *text, NumberType type, uint64_t bits) {
    static const int digits[] = {[F16] = 5, [BF16] = 4, [F32] = 9, [F64] = 17};
    if (type_is_float(type))
        buffer_printf(text, "%.*g", digits[type], widen_float(type, bits));
    else if (number_formats[type].is_signed)
        buffer_printf(text, "%" PRId64, sign_extend(bits, type_bits(type)));
    else
        buffer_printf(text, "%" PRIu64, bits);
}

void require_buffer(Failure *failure, const Launch *launch, size_t index) {
    if (index >= launch->argument_count || !launch->arguments[index].is_buffer)
        fail_at(failure, NO_POSITION, "the launch has no buffer as argument %zu (the first is 0)",
                index);
}

void print_buffer(Arena *arena, const Launch *launch, size_t index) {
    enum {
        ELEMENTS_PER_LINE = 8
    };
    const Argument *buffer = &launch->arguments[index];
    unsigned size = type_bits(buffer->type) / 8;
    size_t count = buffer->contents.size / size;
    Buffer line = {.arena = arena};
    for (size_t first = 0; first < count; first += ELEMENTS_PER_LINE) {
        line.count = 0;
        buffer_printf(&line, "arg%zu[%zu]:", index, first);
        for (size_t i = first; i < MIN(first + ELEMENTS_PER_LINE, count); i++) {
            buffer_text(&line, " ");
            append_element(&line, buffer->type,
                           load_bytes(buffer->contents.bytes + i * size, size));
        }
        (void)puts(buffer_c_string(&line));
    }
}

static const char *element_text(Arena *arena, NumberType type, uint64_t bits) {
    Buffer text = {.arena = arena};
    append_element(&text, type, bits);
    buffer_printf(&text, " (0x%0*" PRIx64 ")", (int)type_bits(type) / 4, bits);
    return buffer_c_string(&text);
}

static void check_buffer(Arena *arena, const Argument *buffer, size_t index) {
    unsigned size = type_bits(buffer->type) / 8;
    size_t differing = 0, first = 0;
    for (size_t offset = 0; offset < buffer->contents.size; offset += size)
        if (!element_agrees(buffer, offset) && differing++ == 0)
            first = offset;
    if (differing)
        fail_at(arena->failure, NO_POSITION,
                "argument %zu, element %zu: got %s, expected %s; %zu of %zu elements differ", index,
                first / size,
                element_text(arena, buffer->type, load_bytes(buffer->contents.bytes + first, size)),
                element_text(arena, buffer->type, load_bytes(buffer->expected.bytes + first, size)),
                differing, buffer->contents.size / size);
}

void check_expectations(Arena *arena, const Launch *launch) {
    for (size_t i = 0; i < launch->argument_count; i++)
        if (launch->arguments[i].expected.bytes)
            check_buffer(arena, &launch->arguments[i], i);
}
