#include "object/assembly_names.h"

static bool is_plain_symbol(String name) {
    for (uint32_t i = 0; i < name.length; i++) {
        char character = name.bytes[i];
        bool is_letter = (character >= 'a' && character <= 'z') ||
                         (character >= 'A' && character <= 'Z') || character == '_';
        bool is_later =
            (character >= '0' && character <= '9') || character == '.' || character == '$';
        if (!is_letter && !(is_later && i > 0))
            return false;
    }
    return name.length > 0;
}

void print_quoted_name(String name, Buffer *out) {
    buffer_char(out, '"');
    for (uint32_t i = 0; i < name.length; i++) {
        unsigned char byte = (unsigned char)name.bytes[i];
        if (byte == '"' || byte == '\\')
            buffer_printf(out, "\\%c", byte);
        else if (byte == '\n')
            buffer_text(out, "\\n");
        else if (byte < ' ')
            buffer_printf(out, "\\%03o", byte);
        else
            buffer_char(out, (char)byte);
    }
    buffer_char(out, '"');
}

void print_symbol(String name, Buffer *out) {
    if (is_plain_symbol(name))
        buffer_string(out, name);
    else
        print_quoted_name(name, out);
}

// In an operand, the assembler takes a name such as v1, m0 or vcc for a register unless it is
// quoted. The registers' names are short or begin in a few ways.
static bool may_be_register(String name) {
    static const char beginnings[][14] = {
        "acc", "exec", "flat_scratch", "lds_direct", "null", "off",  "pc",  "pops_",     "private_",
        "scc", "src_", "shared_",      "tba",        "tma",  "ttmp", "vcc", "xnack_mask"};
    for (size_t i = 0; i < COUNT_OF(beginnings); i++)
        if (string_starts_with(name, beginnings[i]))
            return true;
    return name.length > 1 && strchr("amsv", name.bytes[0]) && name.bytes[1] >= '0' &&
           name.bytes[1] <= '9';
}

void print_symbol_operand(String name, Buffer *out) {
    if (may_be_register(name))
        print_quoted_name(name, out);
    else
        print_symbol(name, out);
}

void print_section_name(String name, Buffer *out) {
    if (name.bytes[0] == '.' && is_plain_symbol((String){name.bytes + 1, name.length - 1}))
        buffer_string(out, name);
    else
        print_quoted_name(name, out);
}
