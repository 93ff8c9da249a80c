#include "format.h"

#include "data/numbers.h"

#include <ctype.h>

enum {
    SLOT_BYTES = 8,
    MAX_WIDTH = 4096,
};

typedef struct {
    char flags[6];
    int width;
    int precision;   // Negative if there is none.
    unsigned length; // Of a vector, or 0.
    unsigned bits;   // Of an integer.
    char letter;
} Conversion;

// NULL bytes if there is none.
static Bytes take_argument(PrintArguments *arguments, size_t size) {
    if (arguments->sizes && arguments->taken == arguments->sizes->count)
        return (Bytes){0};
    if (arguments->sizes)
        size = arguments->sizes->items[arguments->taken++];
    Bytes rest = arguments->rest;
    if (size > rest.size)
        return (Bytes){0};
    arguments->rest = (Bytes){rest.bytes + size, rest.size - size};
    return (Bytes){rest.bytes, size};
}

uint64_t take_printed_word(PrintArguments *arguments) {
    Bytes word = take_argument(arguments, SLOT_BYTES);
    return word.bytes ? load_bytes(word.bytes, (unsigned)MIN(word.size, SLOT_BYTES)) : 0;
}

String take_printed_string(PrintArguments *arguments) {
    if (!arguments->rest.size)
        return (String){0};
    size_t length = strnlen((const char *)arguments->rest.bytes, arguments->rest.size);
    // Triton sends an assertion's text without its zero, and it may fill its last slot.
    Bytes text =
        take_argument(arguments, MIN(round_up(length + 1, SLOT_BYTES), arguments->rest.size));
    return (String){(const char *)text.bytes, (uint32_t)MIN(length, text.size)};
}

static char peek(const String *format) {
    return format->length ? *format->bytes : '\0';
}

static char take_letter(String *format) {
    char letter = peek(format);
    if (letter)
        *format = (String){format->bytes + 1, format->length - 1};
    return letter;
}

static bool accept_letter(String *format, char letter) {
    return peek(format) == letter && take_letter(format);
}

static int take_digits(String *format) {
    int count = 0;
    while (isdigit((unsigned char)peek(format))) {
        count = 10 * count + take_letter(format) - '0';
        count = MIN(count, MAX_WIDTH);
    }
    return count;
}

static int take_count(String *format, PrintArguments *arguments) {
    if (!accept_letter(format, '*'))
        return take_digits(format);
    int64_t count = sign_extend(take_printed_word(arguments), 32);
    return (int)MAX(MIN(count, MAX_WIDTH), -MAX_WIDTH);
}

static unsigned take_integer_bits(String *format) {
    if (accept_letter(format, 'h')) {
        if (accept_letter(format, 'h'))
            return 8;
        return accept_letter(format, 'l') ? 32 : 16;
    }
    unsigned bits = 32;
    for (; peek(format) && strchr("ljztL", peek(format)); take_letter(format))
        bits = 64;
    return bits;
}

// From after the percent sign.
static Conversion take_conversion(String *format, PrintArguments *arguments) {
    Conversion conversion = {.precision = -1};
    while (peek(format) && strchr("-+ #0", peek(format))) {
        char flag = take_letter(format);
        if (!strchr(conversion.flags, flag))
            conversion.flags[strlen(conversion.flags)] = flag;
    }
    conversion.width = take_count(format, arguments);
    if (accept_letter(format, '.'))
        conversion.precision = take_count(format, arguments);
    if (accept_letter(format, 'v'))
        conversion.length = (unsigned)take_digits(format);
    conversion.bits = take_integer_bits(format);
    conversion.letter = take_letter(format);
    return conversion;
}

static void print_text(Buffer *out, const Conversion *conversion, String text) {
    int width = strchr(conversion->flags, '-') ? MIN(conversion->width, -conversion->width)
                                               : conversion->width;
    buffer_printf(out, "%*.*s", width, STRING_ARGS(text));
}

static NumberType float_type(size_t size) {
    if (size == sizeof(uint16_t))
        return F16;
    return size == sizeof(float) ? F32 : F64;
}

static void print_number(Buffer *out, const Conversion *conversion, uint64_t bits, size_t size) {
    char letter = conversion->letter;
    Buffer text = {.arena = out->arena};
    if (letter == 'c' || letter == 'p') {
        if (letter == 'c')
            buffer_char(&text, (char)bits);
        else
            buffer_printf(&text, bits ? "0x%llx" : "(nil)", (unsigned long long)bits);
        print_text(out, conversion, (String){text.items, text.count});
        return;
    }
    bool is_integer = strchr("diouxX", letter);
    buffer_printf(&text, "%%%s*.*%s%c", conversion->flags, is_integer ? "ll" : "", letter);
    unsigned width = MIN(conversion->bits, 8 * (unsigned)size);
    if (is_integer)
        buffer_printf(out, buffer_c_string(&text), conversion->width, conversion->precision,
                      strchr("di", letter) ? (long long)sign_extend(bits, width)
                                           : (long long)(bits & low_bits(width)));
    else
        buffer_printf(out, buffer_c_string(&text), conversion->width, conversion->precision,
                      widen_float(float_type(size), bits));
}

static bool print_conversion(Buffer *out, Conversion conversion, PrintArguments *arguments) {
    if (conversion.letter == '%') {
        buffer_char(out, '%');
        return true;
    }
    if (conversion.letter == 's') {
        String text = take_printed_string(arguments);
        if (conversion.precision >= 0)
            text.length = MIN(text.length, (uint32_t)conversion.precision);
        if (text.bytes)
            print_text(out, &conversion, text);
        return text.bytes;
    }
    if (!conversion.letter || !strchr("aAcdeEfFgGiopuxX", conversion.letter))
        return false;
    Bytes value = take_argument(arguments, SLOT_BYTES);
    unsigned count = MAX(conversion.length, 1);
    size_t size = value.size / (count == 3 ? 4 : count);
    if (size == 0 || size > sizeof(uint64_t))
        return false;
    for (unsigned i = 0; i < count; i++) {
        if (i)
            buffer_char(out, ',');
        print_number(out, &conversion, load_bytes(value.bytes + i * size, (unsigned)size), size);
    }
    return true;
}

uint32_t print_formatted(Arena *arena, FILE *stream, String format, PrintArguments arguments) {
    Buffer text = {.arena = arena};
    while (peek(&format)) {
        const char *start = format.bytes;
        if (take_letter(&format) != '%' ||
            !print_conversion(&text, take_conversion(&format, &arguments), &arguments))
            buffer_append(&text, start, (size_t)(format.bytes - start));
    }
    if (stream != stdout)
        (void)fflush(stdout);
    (void)fwrite(buffer_c_string(&text), 1, text.count, stream);
    return text.count;
}
