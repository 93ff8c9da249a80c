// A cursor over part of a MIR file. Apart from scan_next_line, nothing here moves past a newline.
#ifndef WAVELC_MIR_SCANNER_H
#define WAVELC_MIR_SCANNER_H

#include "base/buffer.h"

typedef struct {
    const char *next;
    const char *end;
    const char *file; // Its first byte, for positions.
    Failure *failure;
} Scanner;

static inline Scanner scanner_over(const Scanner *outer, String part) {
    return (Scanner){part.bytes, part.bytes + part.length, outer->file, outer->failure};
}

static inline SourcePos position_of(const Scanner *scanner, const char *place) {
    return (SourcePos)(place - scanner->file) + 1;
}

static inline String text_between(const char *start, const char *end) {
    return (String){start, (uint32_t)(end - start)};
}

// The next character, without skipping anything. A newline at the end of the text.
static inline char scan_peek(const Scanner *scanner) {
    return scanner->next < scanner->end ? *scanner->next : '\n';
}

#define SCAN_FAIL(scanner, place, ...)                                                             \
    fail_at((scanner)->failure, position_of(scanner, place), __VA_ARGS__)

// Skips blanks and /* comments */, and returns the new place.
const char *scan_blanks(Scanner *scanner);
// Whether only a comment is left of the line.
bool scan_at_line_end(Scanner *scanner);
// Returns the rest of the line, and moves to the start of the next.
String scan_next_line(Scanner *scanner);

// These skip blanks first. scan_take moves past the text if it is next.
bool scan_take(Scanner *scanner, const char *text);
void scan_expect(Scanner *scanner, const char *text);
// Letters, digits, '_' and any of `also`. It may be empty.
String scan_word(Scanner *scanner, const char *also);
// Decimal, or hexadecimal after "0x". It wraps above INT64_MAX.
int64_t scan_integer(Scanner *scanner);
uint32_t scan_index(Scanner *scanner, uint32_t limit, const char *what);
// The number of a register, a block or a stack object. It is decimal only, since the printer puts
// the text after it behind a new number, and "%1x" may become "%0x".
uint32_t scan_id(Scanner *scanner, uint32_t limit, const char *what);
// A text in double quotes, in which a backslash precedes another or two hexadecimal digits.
String scan_quoted(Scanner *scanner, Arena *arena);
// Up to the line's end, a comment, or one of `stops` outside brackets and quotes.
String scan_balanced(Scanner *scanner, const char *stops);

static inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

bool is_word_character(char character);
String without_blanks(String text);

#endif
