#include "mir/scanner.h"

static bool is_blank(char character) {
    return character == ' ' || character == '\t' || character == '\r';
}

static bool is_one_of(char character, const char *set) {
    return character != '\0' && strchr(set, character) != NULL;
}

bool is_word_character(char character) {
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           is_digit(character) || character == '_';
}

String without_blanks(String text) {
    for (; text.length && is_blank(text.bytes[0]); text.length--)
        text.bytes++;
    while (text.length && is_blank(text.bytes[text.length - 1]))
        text.length--;
    return text;
}

static bool is_next(const Scanner *scanner, const char *text) {
    return string_starts_with(text_between(scanner->next, scanner->end), text);
}

const char *scan_blanks(Scanner *scanner) {
    for (;;) {
        while (is_blank(scan_peek(scanner)))
            scanner->next++;
        if (scan_peek(scanner) != '/' || !is_next(scanner, "/*"))
            return scanner->next;
        const char *start = scanner->next;
        for (; !is_next(scanner, "*/"); scanner->next++)
            if (scan_peek(scanner) == '\n')
                SCAN_FAIL(scanner, start, "the comment does not end on its line");
        scanner->next += strlen("*/");
    }
}

bool scan_at_line_end(Scanner *scanner) {
    scan_blanks(scanner);
    return scan_peek(scanner) == '\n' || scan_peek(scanner) == ';';
}

String scan_next_line(Scanner *scanner) {
    const char *start = scanner->next;
    while (scan_peek(scanner) != '\n')
        scanner->next++;
    String line = text_between(start, scanner->next);
    scanner->next += scanner->next < scanner->end;
    return line;
}

bool scan_take(Scanner *scanner, const char *text) {
    scan_blanks(scanner);
    if (!is_next(scanner, text))
        return false;
    scanner->next += strlen(text);
    return true;
}

void scan_expect(Scanner *scanner, const char *text) {
    if (!scan_take(scanner, text))
        SCAN_FAIL(scanner, scanner->next, "expected '%s'", text);
}

String scan_word(Scanner *scanner, const char *also) {
    const char *start = scan_blanks(scanner);
    while (is_word_character(scan_peek(scanner)) || is_one_of(scan_peek(scanner), also))
        scanner->next++;
    return text_between(start, scanner->next);
}

// More than 15 unless it is a hexadecimal digit.
static unsigned digit_value(char character) {
    if (is_digit(character))
        return (unsigned)(character - '0');
    char lower = (char)(character | ('a' - 'A'));
    return lower >= 'a' && lower <= 'f' ? (unsigned)(lower - 'a') + 10 : UINT8_MAX;
}

int64_t scan_integer(Scanner *scanner) {
    const char *start = scan_blanks(scanner);
    bool negative = scan_take(scanner, "-");
    unsigned base = scan_take(scanner, "0x") ? 16 : 10;
    if (digit_value(scan_peek(scanner)) >= base)
        SCAN_FAIL(scanner, start, "expected a number");
    uint64_t value = 0;
    for (unsigned digit; (digit = digit_value(scan_peek(scanner))) < base; scanner->next++) {
        if (value > (UINT64_MAX - digit) / base)
            SCAN_FAIL(scanner, start, "the number does not fit in 64 bits");
        value = value * base + digit;
    }
    return sign_extend(negative ? 0 - value : value, 64);
}

uint32_t scan_index(Scanner *scanner, uint32_t limit, const char *what) {
    const char *start = scan_blanks(scanner);
    int64_t value = scan_integer(scanner);
    if (value < 0 || value > limit)
        SCAN_FAIL(scanner, start, "%s must be between 0 and %u", what, limit);
    return (uint32_t)value;
}

uint32_t scan_id(Scanner *scanner, uint32_t limit, const char *what) {
    const char *start = scan_blanks(scanner);
    while (is_digit(scan_peek(scanner)))
        scanner->next++;
    Scanner digits = scanner_over(scanner, text_between(start, scanner->next));
    return scan_index(&digits, limit, what);
}

String scan_quoted(Scanner *scanner, Arena *arena) {
    Buffer text = {.arena = arena};
    scan_expect(scanner, "\"");
    while (scan_peek(scanner) != '"' && scan_peek(scanner) != '\n') {
        char next = *scanner->next++;
        if (next == '\\' && scan_peek(scanner) == '\\') {
            scanner->next++;
        } else if (next == '\\') {
            if (scanner->end - scanner->next < 2 ||
                (digit_value(scanner->next[0]) | digit_value(scanner->next[1])) >= 16)
                SCAN_FAIL(scanner, scanner->next - 1, "expected two hexadecimal digits after '\\'");
            next = (char)(digit_value(scanner->next[0]) * 16 + digit_value(scanner->next[1]));
            scanner->next += 2;
        }
        buffer_char(&text, next);
    }
    scan_expect(scanner, "\"");
    return text.count ? (String){text.items, text.count} : string_from("");
}

String scan_balanced(Scanner *scanner, const char *stops) {
    const char *start = scanner->next;
    unsigned depth = 0;
    char quote = '\0';
    for (char next; (next = scan_peek(scanner)) != '\n'; scanner->next++) {
        if (quote) {
            quote = next == quote ? (char)'\0' : quote;
        } else if (next == '/' && is_next(scanner, "/*")) {
            scanner->next = scan_blanks(scanner) - 1;
        } else if (next == ';' || (depth == 0 && is_one_of(next, stops))) {
            break;
        } else if (next == '"' || next == '`') {
            quote = next;
        } else {
            depth += is_one_of(next, "([<");
            depth -= depth && is_one_of(next, ")]>");
        }
    }
    if (quote || depth)
        SCAN_FAIL(scanner, start, "a bracket or a quotation is not closed");
    return without_blanks(text_between(start, scanner->next));
}
