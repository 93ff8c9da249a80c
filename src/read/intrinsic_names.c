// Finds what the name of an intrinsic means.
#include "read/derived.h"

typedef struct {
    char spelling[36];
    uint8_t kind;
    bool family; // It stands for every name that starts so.
    uint16_t code;
} OtherName;

static const OtherName other_names[] = {
#define OTHER_NAME(spelling, kind, family, code) {spelling, INTRINSIC_##kind, family, code},
#include "read/other_intrinsics.def"
#undef OTHER_NAME
};

#define SPELLING_HASH(text, length) (uint8_t)((length) * 41 + (text)[0] * 7 + (text)[(length) - 1])

// For the rows of op_table and then those of other_names. A search reads little but these bytes.
static const uint8_t spelling_hashes[] = {
#define OP(...) 0,
#define INTRINSIC(name, spelling, ...) SPELLING_HASH(spelling, sizeof(spelling) - 1),
#include "ir/ops.def"
#undef OP
#undef INTRINSIC
#define OTHER_NAME(spelling, ...) SPELLING_HASH(spelling, sizeof(spelling) - 1),
#include "read/other_intrinsics.def"
#undef OTHER_NAME
};

// Besides LLVM's "f32" or "v4p0i8", some front ends write the type's own name.
static bool is_type_suffix(String part) {
    if (string_is(part, "float") || string_is(part, "half") || string_is(part, "double") ||
        string_is(part, "bfloat") || string_starts_with(part, "sl_") ||
        string_starts_with(part, "bf16"))
        return true;
    return part.length > 1 && part.bytes[0] && strchr("ifpva", part.bytes[0]) &&
           part.bytes[1] >= '0' && part.bytes[1] <= '9';
}

// The length of the spelling if the name is that and a suffix that may follow it, otherwise 0.
static uint32_t match(String name, const char *spelling, bool family) {
    if (!string_starts_with(name, spelling))
        return 0;
    uint32_t length = (uint32_t)strlen(spelling);
    if (length == name.length)
        return length;
    if (name.bytes[length] != '.')
        return 0;
    String suffix = {name.bytes + length + 1, 0};
    while (length + 1 + suffix.length < name.length && suffix.bytes[suffix.length] != '.')
        suffix.length++;
    return family || is_type_suffix(suffix) ? length : 0;
}

// Among the spellings of this length.
static Intrinsic find_spelling(String name, uint16_t length) {
    uint8_t hash = SPELLING_HASH(name.bytes, length);
    const uint8_t *end = spelling_hashes + COUNT_OF(spelling_hashes);
    for (const uint8_t *at = spelling_hashes; (at = memchr(at, hash, (size_t)(end - at))); at++) {
        uint16_t row = (uint16_t)(at - spelling_hashes);
        const OtherName *other = row < IR_OP_COUNT ? NULL : &other_names[row - IR_OP_COUNT];
        if (other && match(name, other->spelling, other->family) == length)
            return (Intrinsic){other->kind, other->code, length};
        if (!other && op_is_intrinsic(row) &&
            match(name, op_table[row].spelling, op_is(row, PROPERTY_FAMILY)) == length)
            return (Intrinsic){INTRINSIC_OPERATION, row, length};
    }
    return (Intrinsic){INTRINSIC_UNKNOWN, 0, 0};
}

// A spelling ends where the name does, or before one of its dots. The longest counts.
Intrinsic find_intrinsic(String name) {
    name = (String){name.bytes + INTRINSIC_PREFIX_LENGTH, name.length - INTRINSIC_PREFIX_LENGTH};
    Intrinsic found = {INTRINSIC_UNKNOWN, 0, 0};
    for (uint32_t length = MIN(name.length, sizeof op_table->spelling);
         length > 0 && found.kind == INTRINSIC_UNKNOWN; length--)
        if (length == name.length || name.bytes[length] == '.')
            found = find_spelling(name, (uint16_t)length);
    return found;
}

Op find_operation(String spelling) {
    Op best = match(spelling, "rint", false) || match(spelling, "nearbyint", false) ? IR_ROUNDEVEN
                                                                                    : IR_NONE;
    for (unsigned op = IR_ADD; op < IR_OP_COUNT && best == IR_NONE; op++)
        best = match(spelling, op_table[op].spelling, false) ? op : IR_NONE;
    return best;
}
