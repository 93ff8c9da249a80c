// The buffer starts with the bytes used and its size. A record is in one of two forms:
// - OpenCL's: the number of an entry "ID:COUNT:SIZE:...:FORMAT" of the metadata, and the arguments.
// - HIP's with -mprintf-kind=buffered: a word with its size; the format, or else the hash from an
//   entry "0:0:HASH,FORMAT"; and the arguments.
#include "format.h"
#include "host.h"
#include "machine/spaces.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BUFFER_BYTES = 4 << 20,
    HEADER_BYTES = 8,
    WORD_BYTES = 4,
    HIP_TO_STDERR = 1 << 0,
    HIP_HAS_HASH = 1 << 1,
    HIP_SIZE_SHIFT = 2,
};

uint64_t map_printf_buffer(Machine *machine) {
    Bytes buffer = {NEW_ARRAY(machine->arena, uint8_t, BUFFER_BYTES), BUFFER_BYTES};
    store_bytes(buffer.bytes + WORD_BYTES, BUFFER_BYTES, WORD_BYTES);
    machine->printf_buffer = buffer;
    return map_allocation(machine, "the printf buffer", buffer, true);
}

// What follows the prefix in the first entry that has it, or NULL.
static const char *find_entry(const Machine *machine, Buffer *prefix) {
    const json_t *entries = machine->object->printf_formats;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const char *entry = json_string_value(json_array_get(entries, i));
        if (entry && strncmp(entry, buffer_c_string(prefix), prefix->count) == 0)
            return entry + prefix->count;
    }
    return NULL;
}

static uint32_t take_field(const char **entry) {
    char *end;
    uint32_t number = (uint32_t)strtoul(*entry, &end, 10);
    *entry = end + (*end == ':');
    return number;
}

static String unescape(Arena *arena, const char *format) {
    static const char letters[] = "abfnrv";
    Buffer text = {.arena = arena};
    for (; *format; format++) {
        const char *control = format[0] == '\\' && format[1] ? strchr(letters, format[1]) : NULL;
        if (control) {
            buffer_char(&text, "\a\b\f\n\r\v"[control - letters]);
            format++;
        } else if (string_starts_with(string_from(format), "\\72")) {
            buffer_char(&text, ':');
            format += 2;
        } else {
            buffer_char(&text, *format);
        }
    }
    return (String){text.items, text.count};
}

// Each returns the size of the record, or 0.

static size_t print_opencl_record(const Machine *machine, Bytes rest) {
    Buffer prefix = {.arena = machine->arena};
    buffer_printf(&prefix, "%" PRIu64 ":", load_bytes(rest.bytes, WORD_BYTES));
    const char *entry = find_entry(machine, &prefix);
    if (!entry)
        return 0;
    IndexList sizes = {0};
    size_t size = WORD_BYTES;
    for (uint32_t count = take_field(&entry); count && *entry >= '0' && *entry <= '9'; count--) {
        vec_push(machine->arena, &sizes, take_field(&entry));
        size += vec_last(&sizes);
    }
    if (size > rest.size)
        return 0;
    print_formatted(
        machine->arena, stdout, unescape(machine->arena, entry),
        (PrintArguments){{rest.bytes + WORD_BYTES, size - WORD_BYTES}, .sizes = &sizes});
    return size;
}

static size_t print_hip_record(const Machine *machine, Bytes rest) {
    uint64_t control = load_bytes(rest.bytes, WORD_BYTES);
    size_t size = control >> HIP_SIZE_SHIFT;
    if (size < WORD_BYTES + sizeof(uint64_t) || size > rest.size)
        return 0;
    PrintArguments arguments = {.rest = {rest.bytes + WORD_BYTES, size - WORD_BYTES}};
    String format;
    if (control & HIP_HAS_HASH) {
        Buffer prefix = {.arena = machine->arena};
        buffer_printf(&prefix, "0:0:%" PRIx64 ",", take_printed_word(&arguments));
        const char *entry = find_entry(machine, &prefix);
        format = entry ? string_from(entry) : (String){0};
    } else {
        format = take_printed_string(&arguments);
    }
    if (!format.bytes)
        return 0;
    print_formatted(machine->arena, control & HIP_TO_STDERR ? stderr : stdout, format, arguments);
    return size;
}

bool drain_printf_buffer(const Machine *machine) {
    uint8_t *buffer = machine->printf_buffer.bytes;
    if (!buffer)
        return true;
    Bytes rest = {buffer + HEADER_BYTES, load_bytes(buffer, WORD_BYTES)};
    store_bytes(buffer, 0, WORD_BYTES);
    if (rest.size > BUFFER_BYTES - HEADER_BYTES)
        return false;
    Buffer hip_prefix = {.arena = machine->arena};
    buffer_text(&hip_prefix, "0:0:");
    bool is_hip = find_entry(machine, &hip_prefix);
    while (rest.size >= WORD_BYTES) {
        size_t size = is_hip ? print_hip_record(machine, rest) : print_opencl_record(machine, rest);
        if (!size)
            return false;
        rest = (Bytes){rest.bytes + size, rest.size - size};
    }
    return rest.size == 0;
}
