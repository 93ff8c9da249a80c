// Scalars and vectors as strings of bits, cut into i32s. Bitcasts, memory accesses and wide
// integers all go through this view. It looks through whatever made a value, so that halves and
// bytes that only pass through are not unpacked and packed again.
#include "expand/emit.h"

// Some bits of an i32, from `first_bit` on.
typedef struct {
    ValueId source;
    unsigned first_bit;
} Slice;

static ValueId without_bitcasts(const Expander *pass, ValueId id) {
    while (value_of(pass, id)->op == IR_BITCAST)
        id = value_of(pass, id)->operands[0];
    return id;
}

static ValueId legal_cast(Expander *pass, Op op, Type type, ValueId operand) {
    return fold_cast(&pass->folder, op, type, operand);
}

static ValueId dword_of_64_bits(Expander *pass, ValueId id, unsigned index) {
    const Value *value = value_of(pass, id);
    if (index == 0 && value->type == TYPE_I64)
        return legal_cast(pass, IR_TRUNC, TYPE_I32, id);
    if (value->op == IR_ZEXT)
        return i32_constant(pass, 0);
    if (value->op == IR_SEXT)
        return sign_mask(pass, legal_cast(pass, IR_TRUNC, TYPE_I32, id));
    if (value->type == TYPE_I64 && known_unsigned_bits(known_of(pass, id)) <= 32)
        return i32_constant(pass, 0);
    return fold_extract(&pass->folder, legal_cast(pass, IR_BITCAST, TYPE_V2I32, id), index);
}

static ValueId dword_of_scalar(Expander *pass, ValueId id, unsigned index) {
    const Value *value = value_of(pass, id);
    Type type = value->type;
    if (value->op == IR_CONSTANT)
        return i32_constant(pass, value->bits >> (32 * index));
    if (value->op == IR_WIDE_CONSTANT)
        return i32_constant(pass, value->words[index / 2] >> (32 * (index % 2)));
    if (type_class(type) == CLASS_WIDE) {
        if (value->op != IR_BUILD)
            refuse_operation(pass, value, type);
        return value->operands[index];
    }
    if (type == TYPE_I1 || type_class(type) == CLASS_NARROW)
        return dword_of(pass, promoted(pass, id, IR_ANYEXT), index);
    if (type_is_pointer(type))
        return dword_of(pass, cast(pass, IR_PTRTOINT, integer_type(type_bits(type)), id), index);
    if (type == TYPE_F16)
        return promoted(pass, legal_cast(pass, IR_BITCAST, TYPE_I16, id), IR_ANYEXT);
    if (type_bits(type) == 32)
        return legal_cast(pass, IR_BITCAST, TYPE_I32, id);
    return dword_of_64_bits(pass, id, index);
}

static Slice slice_of(Expander *pass, ValueId element) {
    ValueId id = dword_of(pass, element, 0);
    const Value *value = value_of(pass, id);
    if (value->op == IR_LSHR) {
        const Value *amount = value_of(pass, value->operands[1]);
        if (value_is_constant(amount) && amount->bits <= 32 - type_bits(type_of(pass, element)))
            return (Slice){value->operands[0], (unsigned)amount->bits};
    }
    return (Slice){id, 0};
}

// The dword that the elements were cut from, if they are all still in their places.
static ValueId common_source(const Expander *pass, const Slice *slices, unsigned count,
                             unsigned width) {
    ValueId source = slices[0].source;
    for (unsigned i = 0; i < count; i++) {
        bool is_in_place = slices[i].source == source && slices[i].first_bit == i * width;
        if (!is_in_place && value_of(pass, slices[i].source)->op != IR_UNDEF)
            return NO_VALUE;
    }
    return source;
}

static ValueId permute_bytes(Expander *pass, ValueId high, ValueId low, uint32_t selector) {
    return ternary(pass, IR_HW_PERM, high, low, i32_constant(pass, selector));
}

static ValueId pack_two_bytes(Expander *pass, Slice low, Slice high) {
    uint32_t selector = low.first_bit / 8 | (PERM_FIRST_SOURCE + high.first_bit / 8) << 8;
    return permute_bytes(pass, high.source, low.source,
                         selector | PERM_ZERO << 16 | PERM_ZERO << 24);
}

// Four variable bytes take one v_perm_b32 if they come from two registers, and else three.
static ValueId pack_four_bytes(Expander *pass, const Slice *bytes) {
    ValueId low = bytes[0].source;
    ValueId high = NO_VALUE;
    bool has_third_source = false;
    uint32_t selector = 0;
    for (unsigned i = 0; i < 4; i++) {
        Slice byte = bytes[i];
        Op op = value_of(pass, byte.source)->op;
        if (op == IR_CONSTANT || op == IR_UNDEF || byte.first_bit % 8 != 0)
            return NO_VALUE;
        if (byte.source != low && !high)
            high = byte.source;
        has_third_source |= byte.source != low && byte.source != high;
        selector |= (byte.first_bit / 8 + (byte.source == low ? 0 : PERM_FIRST_SOURCE)) << (8 * i);
    }
    if (!has_third_source)
        return permute_bytes(pass, high ? high : low, low, selector);
    ValueId low_half = pack_two_bytes(pass, bytes[0], bytes[1]);
    return permute_bytes(pass, pack_two_bytes(pass, bytes[2], bytes[3]), low_half, 0x05040100);
}

static ValueId pack_pair(Expander *pass, Type pair, ValueId low, ValueId high) {
    return legal_cast(pass, IR_BITCAST, TYPE_I32,
                      assemble_members(pass, pair, (ValueId[]){low, high}));
}

// The short ways to a dword of bytes or 16-bit integers, or NO_VALUE.
static ValueId pack_small_integers(Expander *pass, ValueId vector, unsigned index) {
    Type type = type_of(pass, vector);
    unsigned width = type_element_bits(type);
    unsigned first = index * 32 / width;
    unsigned count = MIN(32 / width, type_length(type) - first);
    ValueId elements[4] = {NO_VALUE};
    Slice slices[4] = {{NO_VALUE, 0}};
    for (unsigned i = 0; i < count; i++) {
        elements[i] = member_of(pass, vector, first + i);
        slices[i] = slice_of(pass, elements[i]);
    }
    ValueId source = common_source(pass, slices, count, width);
    if (source)
        return source;
    if (width == 16 && count == 2) {
        const Value *first_half = value_of(pass, slices[0].source);
        const Value *second_half = value_of(pass, slices[1].source);
        if (first_half->op == IR_PACK_BFLOATS && second_half->op == IR_PACK_BFLOATS &&
            slices[0].first_bit + slices[1].first_bit == 0)
            return emit_operation(pass, IR_PACK_BFLOATS, TYPE_I32,
                                  (ValueId[]){first_half->operands[0], second_half->operands[0]}, 2,
                                  0);
        ValueId low = cast(pass, IR_BITCAST, TYPE_I16, elements[0]);
        return pack_pair(pass, TYPE_V2I16, low, cast(pass, IR_BITCAST, TYPE_I16, elements[1]));
    }
    if (count == 4 && chip_has_opcode(pass->chip, OP_V_PERM_B32))
        return pack_four_bytes(pass, slices);
    return NO_VALUE;
}

static ValueId pack_by_shifting(Expander *pass, ValueId vector, unsigned index) {
    Type type = type_of(pass, vector);
    unsigned width = type_element_bits(type);
    unsigned start = 32 * index;
    unsigned end = MIN(start + 32, type_bits(type));
    ValueId packed = i32_constant(pass, 0);
    for (unsigned bit = start; bit < end;) {
        unsigned inside = bit % width;
        unsigned count = MIN(MIN(width - inside, 32 - inside % 32), end - bit);
        ValueId piece = dword_of(pass, member_of(pass, vector, bit / width), inside / 32);
        if (value_of(pass, piece)->op != IR_UNDEF) {
            piece = with_constant(pass, IR_LSHR, piece, inside % 32);
            if (bit + count < end)
                piece = extend_in_place(pass, piece, count, IR_ZEXT);
            piece = with_constant(pass, IR_SHL, piece, bit - start);
            packed = flagged(pass, IR_OR, packed, piece, FLAG_DISJOINT);
        }
        bit += count;
    }
    return packed;
}

static ValueId dword_of_vector(Expander *pass, ValueId id, unsigned index) {
    const Value *value = value_of(pass, id);
    unsigned width = type_element_bits(value->type);
    if (width % 32 == 0)
        return dword_of(pass, member_of(pass, id, index / (width / 32)), index % (width / 32));

    if (value->op != IR_BUILD && value->op != IR_AGGREGATE_CONSTANT) {
        unsigned count = type_dwords(value->type);
        ValueId dwords = legal_cast(pass, IR_BITCAST, dwords_type(count), id);
        return count == 1 ? dwords : fold_extract(&pass->folder, dwords, index);
    }
    ValueId packed = NO_VALUE;
    if (type_element(value->type) == TYPE_F16) {
        bool is_alone = 2 * index + 1 == value->operand_count;
        ValueId high =
            is_alone ? ir_undef(pass->function, TYPE_F16) : value->operands[2 * index + 1];
        packed = pack_pair(pass, TYPE_V2F16, value->operands[2 * index], high);
    } else if (width == 8 || width == 16) {
        packed = pack_small_integers(pass, id, index);
    }
    return packed ? packed : pack_by_shifting(pass, id, index);
}

ValueId dword_of(Expander *pass, ValueId value, unsigned index) {
    if (type_of(pass, value) == TYPE_I32)
        return value;
    ValueId source = without_bitcasts(pass, value);
    switch (value_of(pass, source)->op) {
    case IR_UNDEF: return ir_undef(pass->function, TYPE_I32);
    case IR_ZERO: return i32_constant(pass, 0);
    default:
        return type_is_vector(type_of(pass, source)) ? dword_of_vector(pass, source, index)
                                                     : dword_of_scalar(pass, source, index);
    }
}

ValueId *dwords_of(Expander *pass, ValueId value, Op extension) {
    Type type = type_of(pass, value);
    unsigned count = type_dwords(type);
    ValueId *dwords = new_values(pass, count);
    for (unsigned i = 0; i < count; i++)
        dwords[i] = dword_of(pass, value, i);
    unsigned last_width = type_bits(type) - 32 * (count - 1);
    dwords[count - 1] = extend_in_place(pass, dwords[count - 1], last_width, extension);
    return dwords;
}

ValueId join_dwords(Expander *pass, ValueId low, ValueId high) {
    if (value_is(value_of(pass, high), 0))
        return legal_cast(pass, IR_ZEXT, TYPE_I64, low);
    ValueId pair = assemble_members(pass, TYPE_V2I32, (ValueId[]){low, high});
    return legal_cast(pass, IR_BITCAST, TYPE_I64, pair);
}

// An i32 whose low `count` bits are those from `first_bit` on.
static ValueId bits_at(Expander *pass, const ValueId *dwords, unsigned first_bit, unsigned count) {
    ValueId low = dwords[first_bit / 32];
    unsigned shift = first_bit % 32;
    if (shift == 0)
        return low;
    if (shift + count <= 32)
        return with_constant(pass, IR_LSHR, low, shift);
    return ternary(pass, IR_FSHR, dwords[first_bit / 32 + 1], low, i32_constant(pass, shift));
}

static ValueId half_from_dword(Expander *pass, ValueId dword, unsigned index) {
    ValueId source = without_bitcasts(pass, dword);
    const Value *value = value_of(pass, source);
    if (value_is_constant(value))
        return ir_constant(pass->function, TYPE_F16, value->bits >> (16 * index));
    if (value->op == IR_BUILD)
        return legal_cast(pass, IR_BITCAST, TYPE_F16, value->operands[index]);
    if (index == 0 && !type_is_vector(value->type))
        return legal_cast(pass, IR_BITCAST, TYPE_F16, narrowed(pass, TYPE_I16, dword));
    return fold_extract(&pass->folder, legal_cast(pass, IR_BITCAST, TYPE_V2F16, source), index);
}

static ValueId scalar_from_dwords(Expander *pass, Type type, const ValueId *dwords,
                                  unsigned first_bit) {
    unsigned width = type_bits(type);
    if (type == TYPE_F16 && first_bit % 16 == 0)
        return half_from_dword(pass, dwords[first_bit / 32], first_bit / 16 % 2);
    if (type == TYPE_F16) // At an odd byte, as in a packed structure.
        return half_from_dword(pass, bits_at(pass, dwords, first_bit, width), 0);
    if (width > 64) {
        unsigned count = type_dwords(type);
        ValueId *own = new_values(pass, count);
        for (unsigned i = 0; i < count; i++)
            own[i] = bits_at(pass, dwords, first_bit + 32 * i, MIN(32, width - 32 * i));
        return new_stand_in(pass, type, own, count);
    }
    ValueId bits = bits_at(pass, dwords, first_bit, MIN(32, width));
    if (width > 32)
        bits = join_dwords(pass, bits, bits_at(pass, dwords, first_bit + 32, width - 32));
    if (width % 32 != 0)
        return narrowed(pass, type, bits);
    return legal_cast(pass, type_is_pointer(type) ? IR_INTTOPTR : IR_BITCAST, type, bits);
}

ValueId value_from_dwords(Expander *pass, Type type, const ValueId *dwords, unsigned first_bit) {
    if (!type_is_vector(type))
        return scalar_from_dwords(pass, type, dwords, first_bit);
    if (type_is_tuple(type) && !type_is_pointer(type) && first_bit % 32 == 0) {
        unsigned count = type_dwords(type);
        const ValueId *own = dwords + first_bit / 32;
        ValueId tuple = count == 1 ? own[0] : assemble_members(pass, dwords_type(count), own);
        return legal_cast(pass, IR_BITCAST, type, tuple);
    }
    ValueId *elements = new_values(pass, type_length(type));
    for (unsigned i = 0; i < type_length(type); i++)
        elements[i] = scalar_from_dwords(pass, type_element(type), dwords,
                                         first_bit + i * type_element_bits(type));
    return assemble_members(pass, type, elements);
}

ValueId reinterpret_bits(Expander *pass, Type type, ValueId value) {
    return value_from_dwords(pass, type, dwords_of(pass, value, IR_ANYEXT), 0);
}

ValueId expand_bitcast(Expander *pass, const Value *value) {
    const Value *source = value_of(pass, value->operands[0]);
    if (source->type == value->type)
        return value->operands[0];
    bool is_constant_vector = source->op == IR_ZERO || source->op == IR_AGGREGATE_CONSTANT;
    if (type_is_carried(source->type) && type_is_carried(value->type) && !is_constant_vector)
        return ALREADY_LEGAL;
    return reinterpret_bits(pass, value->type, value->operands[0]);
}
