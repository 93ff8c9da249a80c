#include "object/document.h"

// MessagePack's type bytes. A small value or length is added to a FIX one.
enum {
    PACK_FIX_MAP = 0x80,
    PACK_FIX_LIST = 0x90,
    PACK_FIX_STRING = 0xA0,
    PACK_FALSE = 0xC2,
    PACK_TRUE = 0xC3,
    PACK_NUMBER_8 = 0xCC,
    PACK_STRING_8 = 0xD9,
    PACK_LIST_16 = 0xDC,
    PACK_MAP_16 = 0xDE,

    FIX_NUMBER_LIMIT = 128,
    FIX_STRING_LIMIT = 32,
    FIX_MEMBERS_LIMIT = 16,
    LONGEST_HEADER = 5,
    YAML_VALUE_COLUMN = 16,
};

// Writes a type byte and a big-endian number of at least `size` bytes, and returns their length.
// The types for 1, 2 and 4 bytes follow each other.
static unsigned pack_header(char *header, unsigned type, unsigned size, uint32_t value) {
    for (; value > low_bits(8 * size); size *= 2)
        type++;
    header[0] = (char)type;
    for (unsigned i = 0; i < size; i++)
        header[size - i] = (char)(value >> (8 * i));
    return size + 1;
}

static void pack_sized(Buffer *out, unsigned type, uint32_t value) {
    char header[LONGEST_HEADER];
    buffer_append(out, header, pack_header(header, type, 1, value));
}

static void pack_string(Buffer *out, String string) {
    if (string.length < FIX_STRING_LIMIT)
        buffer_char(out, (char)(PACK_FIX_STRING + string.length));
    else
        pack_sized(out, PACK_STRING_8, string.length);
    buffer_string(out, string);
}

static bool is_letter(char character) {
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

// Whether YAML reads the text as this string, and not as a number, a truth value or syntax.
static bool is_plain_yaml(String text) {
    static const char reserved[][9] = {"y",    "n",     "yes",  "no",  "on",  "off",
                                       "true", "false", "null", "nan", "inf", "infinity"};
    char lower[sizeof reserved[0]] = {0};
    if (text.length == 0 || !(is_letter(text.bytes[0]) || text.bytes[0] == '_'))
        return false;
    for (uint32_t i = 0; i < text.length; i++) {
        char character = text.bytes[i];
        if (!is_letter(character) && !(character >= '0' && character <= '9') && character != '_' &&
            character != '.' && character != '-')
            return false;
        if (text.length < sizeof lower)
            lower[i] = (char)(character | ('a' ^ 'A'));
    }
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (strcmp(lower, reserved[i]) == 0)
            return false;
    return true;
}

static void print_yaml_string(Buffer *out, String text) {
    if (is_plain_yaml(text)) {
        buffer_string(out, text);
        return;
    }
    buffer_text(out, "!str \"");
    for (uint32_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.bytes[i];
        if (byte < ' ' || byte == '"' || byte == '\\' || byte == '\x7F')
            buffer_printf(out, "\\x%02X", byte);
        else
            buffer_char(out, (char)byte);
    }
    buffer_char(out, '"');
}

// Up to where the value goes. A map in a list starts on the line of its dash.
static void begin_yaml_member(Document *document, const char *key, bool is_scalar) {
    Buffer *out = document->out;
    unsigned level = document->depth - 1;
    bool follows_dash = level > 0 && !document->open[level - 1].is_map;
    if (!follows_dash || document->open[level].count > 0)
        buffer_printf(out, "\n%*s", 2 * (int)level, "");
    if (!key) {
        buffer_text(out, "- ");
        return;
    }
    int padding = is_scalar ? MAX(YAML_VALUE_COLUMN - (int)strlen(key), 1) : 0;
    buffer_printf(out, "%s:%*s", key, padding, "");
}

static void begin_member(Document *document, const char *key, bool is_scalar) {
    if (document->depth == 0)
        return;
    if (document->syntax == SYNTAX_YAML)
        begin_yaml_member(document, key, is_scalar);
    else if (key)
        pack_string(document->out, string_from(key));
    document->open[document->depth - 1].count++;
}

static void open_container(Document *document, const char *key, bool is_map) {
    CHECK(document->out->arena->failure, document->depth < MAX_DOCUMENT_DEPTH);
    begin_member(document, key, false);
    document->open[document->depth].start = document->out->count;
    document->open[document->depth].count = 0;
    document->open[document->depth].is_map = is_map;
    document->depth++;
    if (document->syntax == SYNTAX_MESSAGE_PACK)
        buffer_char(document->out, 0); // For the header, once the members are counted.
}

void document_open_map(Document *document, const char *key) {
    open_container(document, key, true);
}

void document_open_list(Document *document, const char *key) {
    open_container(document, key, false);
}

void document_close(Document *document) {
    Buffer *out = document->out;
    document->depth--;
    uint32_t start = document->open[document->depth].start;
    uint32_t count = document->open[document->depth].count;
    bool is_map = document->open[document->depth].is_map;
    if (document->syntax == SYNTAX_YAML) {
        if (count == 0)
            buffer_text(out, is_map ? " {}" : " []");
    } else if (count < FIX_MEMBERS_LIMIT) {
        out->items[start] = (char)((is_map ? PACK_FIX_MAP : PACK_FIX_LIST) + count);
    } else {
        char header[LONGEST_HEADER];
        unsigned length = pack_header(header, is_map ? PACK_MAP_16 : PACK_LIST_16, 2, count);
        uint32_t member_bytes = out->count - start - 1;
        buffer_extend(out, length - 1);
        memmove(out->items + start + length, out->items + start + 1, member_bytes);
        memcpy(out->items + start, header, length);
    }
}

void document_number(Document *document, const char *key, uint32_t value) {
    begin_member(document, key, true);
    if (document->syntax == SYNTAX_YAML)
        buffer_printf(document->out, "%u", value);
    else if (value < FIX_NUMBER_LIMIT)
        buffer_char(document->out, (char)value);
    else
        pack_sized(document->out, PACK_NUMBER_8, value);
}

void document_boolean(Document *document, const char *key, bool value) {
    begin_member(document, key, true);
    if (document->syntax == SYNTAX_YAML)
        buffer_text(document->out, value ? "true" : "false");
    else
        buffer_char(document->out, (char)(value ? PACK_TRUE : PACK_FALSE));
}

void document_string(Document *document, const char *key, String value) {
    begin_member(document, key, true);
    if (document->syntax == SYNTAX_YAML)
        print_yaml_string(document->out, value);
    else
        pack_string(document->out, value);
}
