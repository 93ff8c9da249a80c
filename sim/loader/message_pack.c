#include "message_pack.h"

enum {
    MAX_DEPTH = 32,

    TAG_SHORT_MAP = 0x80,
    TAG_SHORT_ARRAY = 0x90,
    TAG_SHORT_STRING = 0xA0,
    TAG_NIL = 0xC0,
    TAG_FALSE = 0xC2,
    TAG_TRUE = 0xC3,
    TAG_UINT8 = 0xCC,
    TAG_INT8 = 0xD0,
    TAG_INT64 = 0xD3,
    TAG_STRING8 = 0xD9,
    TAG_ARRAY16 = 0xDC,
    TAG_MAP16 = 0xDE,
    TAG_SHORT_NEGATIVE = 0xE0,
};

static json_t *parse_value(Bytes *rest, unsigned depth);

static const uint8_t *take(Bytes *rest, uint64_t size) {
    if (size > rest->size)
        return NULL;
    rest->bytes += size;
    rest->size -= size;
    return rest->bytes - size;
}

// The size of the big-endian number that follows a tag.
static unsigned number_size(unsigned tag) {
    if (tag >= TAG_UINT8 && tag <= TAG_INT64)
        return 1U << (tag - TAG_UINT8) % 4;
    if (tag >= TAG_STRING8 && tag < TAG_ARRAY16)
        return 1U << (tag - TAG_STRING8);
    return tag >= TAG_ARRAY16 && tag < TAG_SHORT_NEGATIVE ? 2U << tag % 2 : 0;
}

static json_t *parse_string(Bytes *rest, uint64_t length) {
    const uint8_t *bytes = take(rest, length);
    return bytes ? json_stringn_nocheck((const char *)bytes, length) : NULL;
}

static json_t *parse_array(Bytes *rest, uint64_t count, unsigned depth) {
    json_t *array = json_array();
    for (; count > 0; count--)
        if (json_array_append_new(array, parse_value(rest, depth + 1)) != 0)
            return NULL;
    return array;
}

static json_t *parse_map(Bytes *rest, uint64_t count, unsigned depth) {
    json_t *map = json_object();
    for (; count > 0; count--) {
        const char *key = json_string_value(parse_value(rest, depth + 1));
        if (!key || json_object_set_new_nocheck(map, key, parse_value(rest, depth + 1)) != 0)
            return NULL;
    }
    return map;
}

static json_t *parse_value(Bytes *rest, unsigned depth) {
    const uint8_t *start = take(rest, 1);
    if (!start || depth > MAX_DEPTH || !take(rest, number_size(*start)))
        return NULL;
    unsigned tag = *start;
    uint64_t number = 0;
    for (unsigned i = 1; i <= number_size(tag); i++)
        number = number << 8 | start[i];

    if (tag < TAG_SHORT_MAP || tag >= TAG_SHORT_NEGATIVE)
        return json_integer(sign_extend(tag, 8));
    if (tag < TAG_SHORT_ARRAY)
        return parse_map(rest, tag - TAG_SHORT_MAP, depth);
    if (tag < TAG_SHORT_STRING)
        return parse_array(rest, tag - TAG_SHORT_ARRAY, depth);
    if (tag < TAG_NIL)
        return parse_string(rest, tag - TAG_SHORT_STRING);
    if (tag >= TAG_MAP16)
        return parse_map(rest, number, depth);
    if (tag >= TAG_ARRAY16)
        return parse_array(rest, number, depth);
    if (tag >= TAG_STRING8)
        return parse_string(rest, number);
    if (tag >= TAG_UINT8 && tag <= TAG_INT64)
        return json_integer(sign_extend(number, tag >= TAG_INT8 ? 8 * number_size(tag) : 64));
    if (tag == TAG_FALSE || tag == TAG_TRUE)
        return json_boolean(tag == TAG_TRUE);
    return tag == TAG_NIL ? json_null() : NULL;
}

json_t *parse_message_pack(Bytes input) {
    return parse_value(&input, 0);
}
