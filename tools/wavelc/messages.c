#include "messages.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    // A generated file may be one line of megabytes. This much is shown on each side of the caret.
    EXCERPT_REACH = 160,
    DELETE_CHARACTER = 0x7F,
};

void exit_with_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("wavelc: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void print_harmless(const char *text, size_t length, FILE *out) {
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];
        bool is_control = (byte < ' ' && byte != '\t') || byte == DELETE_CHARACTER;
        fputc(is_control ? '?' : byte, out);
    }
}

static bool continues_utf8_character(char byte) {
    return (byte & 0xC0) == 0x80;
}

static void print_excerpt(const char *line, size_t length, size_t caret) {
    size_t start = caret > EXCERPT_REACH ? caret - EXCERPT_REACH : 0;
    size_t end = MIN(length, caret + EXCERPT_REACH);
    print_harmless(line + start, end - start, stderr);
    fputc('\n', stderr);
    for (size_t i = start; i < caret; i++)
        if (!continues_utf8_character(line[i]))
            fputc(line[i] == '\t' ? '\t' : ' ', stderr);
    fputs("^\n", stderr);
}

void print_diagnostic(const char *file_name, const char *input,
                      const wavelc_diagnostic *diagnostic) {
    fputs(file_name, stderr);
    if (diagnostic->line)
        fprintf(stderr, ":%u:%u", diagnostic->line, diagnostic->column);
    else if (diagnostic->position)
        fprintf(stderr, ": byte %zu", diagnostic->position - 1);
    fputs(diagnostic->severity == WAVELC_ERROR ? ": error: " : ": warning: ", stderr);
    print_harmless(diagnostic->message, strlen(diagnostic->message), stderr);
    fputc('\n', stderr);
    if (diagnostic->line)
        print_excerpt(input + diagnostic->line_offset, diagnostic->line_length,
                      diagnostic->column - 1);
}
