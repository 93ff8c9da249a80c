// A tile's buffer offsets are one sum plus a constant each, but front ends add the constants first
// and so repeat the whole sum. This adds them last, or leaves them to the instruction where the sum
// cannot wrap.
#include "combine/families.h"
#include "ir/buffer.h"

enum {
    // In the words of a resource: the stride and swizzling; the lane's index, and how gfx10 and
    // later check the range.
    STRIDE_BITS = 16,
    ADDS_LANE = 1 << 23,
    RANGE_CHECK_BITS = 3 << 28,
};

// The offset of a masked access is a choice between the real one and one that is out of range.
typedef struct {
    ValueId real;
    const Value *choice; // Or NULL.
} MaskedOffset;

static MaskedOffset take_offset_apart(const Function *function, const Value *access) {
    ValueId id = access->operands[BUFFER_OPERAND_OFFSET];
    const Value *value = ir_value(function, id);
    if (value->op == IR_SELECT && value_is_constant(ir_operand(function, value, 2)))
        return (MaskedOffset){value->operands[1], value};
    return (MaskedOffset){id, NULL};
}

static bool has_lane_offset(const AddressBuilder *builder, const Value *access) {
    return access->op != IR_BUFFER_LOAD_TO_LDS &&
           is_divergent(&builder->uniformity, access->operands[BUFFER_OPERAND_OFFSET]);
}

void count_buffer_offset(AddressBuilder *builder, Families *families, const Value *access) {
    if (!has_lane_offset(builder, access))
        return;
    const Function *function = folder_function(&builder->folder);
    AddressSum sum = find_integer_sum(builder, take_offset_apart(function, access).real);
    count_member(function, families, key_of_terms(&sum), (uint32_t)sum.constant);
}

// Whether this offset and all above it are out of range.
static bool is_beyond_buffer(AddressBuilder *builder, const Value *access, uint64_t offset) {
    const Function *function = folder_function(&builder->folder);
    const Value *resource = ir_operand(function, access, BUFFER_OPERAND_RESOURCE);
    if (resource->op != IR_BUILD ||
        (buffer_form(function, access) & (BUFFER_HAS_INDEX | BUFFER_CONVERTS | BUFFER_SCALAR)) ||
        !value_is(ir_operand(function, access, BUFFER_OPERAND_SCALAR_OFFSET), 0))
        return false;
    const Value *records = ir_operand(function, resource, 2);
    const Value *flags = ir_operand(function, resource, 3);
    uint64_t checks_bytes = function->chip->family >= FAMILY_GFX10 ? RANGE_CHECK_BITS : 0;
    return value_is_constant(records) && records->bits <= offset && value_is_constant(flags) &&
           (flags->bits & (ADDS_LANE | RANGE_CHECK_BITS)) == checks_bytes &&
           known_unsigned_bits(known_bits(&builder->folder.known, resource->operands[1])) <=
               STRIDE_BITS;
}

// The manuals leave open whether the range check sees a sum that has wrapped.
static bool may_add_immediate(AddressBuilder *builder, const Value *access, const Value *choice,
                              ValueId offset, uint32_t immediate) {
    if (access->access.offset + immediate > BUFFER_IMMEDIATE_MASK ||
        known_unsigned_max(known_bits(&builder->folder.known, offset)) + immediate > UINT32_MAX)
        return false;
    if (!choice)
        return true;
    uint64_t masked = ir_operand(folder_function(&builder->folder), choice, 2)->bits;
    return masked <= UINT32_MAX - 2 * BUFFER_IMMEDIATE_MASK &&
           is_beyond_buffer(builder, access, masked);
}

void share_buffer_offset(AddressBuilder *builder, const Families *families, Value *access) {
    if (!has_lane_offset(builder, access))
        return;
    MaskedOffset old = take_offset_apart(folder_function(&builder->folder), access);
    AddressSum sum = find_integer_sum(builder, old.real);
    if (sum.count == 0 || !has_family(families, key_of_terms(&sum)))
        return;
    builder->folder.builder.position = access->position;
    ValueId base = build_short_sum(builder, &sum);
    uint32_t immediate = sum.constant & BUFFER_IMMEDIATE_MASK;
    ValueId offset = build_early_with_constant(builder, IR_ADD, base, sum.constant - immediate);
    if (may_add_immediate(builder, access, old.choice, offset, immediate))
        access->access.offset += (int32_t)immediate;
    else
        offset = build_early_with_constant(builder, IR_ADD, base, sum.constant);
    access->operands[BUFFER_OPERAND_OFFSET] =
        old.choice
            ? build_select_early(builder, old.choice->operands[0], offset, old.choice->operands[2])
            : offset;
}
