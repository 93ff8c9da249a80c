// Follows each byte of a packed dword back through the masks, shifts and permutations that put it
// there. Narrow loads that have been merged are taken apart by such operations, and often only to
// be packed again: then the packed value is the loaded dword itself, or one permutation of two.
#include "combine/passes.h"
#include "opt/fold.h"

enum {
    MAX_STEPS = 8
};

// A byte of an i32. With no source, it is zero.
typedef struct {
    ValueId source;
    unsigned index;
} Byte;

static const Byte zero_byte = {NO_VALUE, 0};

// Whether the operand is a constant number of bits that makes whole bytes, and how many.
static bool has_byte_count(const Function *function, const Value *user, uint32_t operand,
                           unsigned *bytes) {
    const Value *bits = ir_operand(function, user, operand);
    *bytes = (unsigned)(bits->bits % 32 / 8);
    return value_is_constant(bits) && bits->bits % 8 == 0;
}

static Byte through_permutation(const Value *value, unsigned selector, Byte byte) {
    if (selector < PERM_FIRST_SOURCE + 4)
        return (Byte){value->operands[selector < PERM_FIRST_SOURCE], selector % 4};
    return selector == PERM_ZERO ? zero_byte : byte;
}

// Where a byte was one step earlier, or the byte itself if that is not known.
static Byte step_back(const Function *function, Byte byte) {
    const Value *value = ir_value(function, byte.source);
    if (value->operand_count < 2)
        return byte;
    const Value *last = ir_operand(function, value, value->operand_count - 1);
    if (!value_is_constant(last))
        return byte;
    unsigned own_byte = (last->bits >> (8 * byte.index)) & UINT8_MAX;
    Byte earlier = {value->operands[0], byte.index};
    unsigned shift;
    unsigned kept = 4;
    switch (value->op) {
    case IR_HW_PERM: return through_permutation(value, own_byte, byte);
    case IR_AND:
        if (own_byte == 0)
            return zero_byte;
        return own_byte == UINT8_MAX ? earlier : byte;
    case IR_SHL:
        if (!has_byte_count(function, value, 1, &shift))
            return byte;
        earlier.index -= shift;
        return byte.index >= shift ? earlier : zero_byte;
    case IR_HW_UBFE:
    case IR_LSHR:
        if (!has_byte_count(function, value, 1, &shift) ||
            (value->op == IR_HW_UBFE && !has_byte_count(function, value, 2, &kept)))
            return byte;
        earlier.index += shift;
        return earlier.index < 4 && byte.index < kept ? earlier : zero_byte;
    default: return byte;
    }
}

static Byte origin_of(const Function *function, Byte byte) {
    for (unsigned step = 0; step < MAX_STEPS && byte.source; step++) {
        Byte earlier = step_back(function, byte);
        if (earlier.source == byte.source)
            break;
        byte = earlier;
    }
    return byte;
}

// The dword that all four bytes come from, each from its own place, or NO_VALUE.
static ValueId intact_source(const Byte *bytes) {
    for (unsigned i = 0; i < 4; i++)
        if (bytes[i].source != bytes[0].source || bytes[i].index != i)
            return NO_VALUE;
    return bytes[0].source;
}

// Makes the permutation read its bytes where they first were, if that is in two dwords.
static void shorten_permutation(Function *function, ValueId id) {
    Byte bytes[4];
    ValueId sources[2] = {NO_VALUE, NO_VALUE};
    uint32_t selector = 0;
    for (unsigned i = 0; i < 4; i++) {
        bytes[i] = origin_of(function, (Byte){id, i});
        ValueId source = bytes[i].source;
        unsigned side = sources[0] && sources[0] != source;
        if (source == id || (source && sources[side] && sources[side] != source))
            return;
        if (source)
            sources[side] = source;
        selector |= (source ? bytes[i].index + side * PERM_FIRST_SOURCE : PERM_ZERO) << (8 * i);
    }
    Value *permutation = ir_value(function, id);
    permutation->replacement = sources[0] ? intact_source(bytes) : ir_zero(function, TYPE_I32);
    if (permutation->replacement)
        return;
    permutation->operands[0] = sources[1] ? sources[1] : sources[0];
    permutation->operands[1] = sources[0];
    permutation->operands[2] = ir_constant(function, TYPE_I32, selector);
}

// The dword that two neighbouring members of a vector of i16 are the halves of, or NO_VALUE.
static ValueId source_of_pair(const Function *function, const ValueId *members) {
    Byte bytes[4];
    for (unsigned i = 0; i < 4; i++) {
        const Value *member = ir_value(function, members[i / 2]);
        if (member->op != IR_TRUNC || ir_operand(function, member, 0)->type != TYPE_I32)
            return NO_VALUE;
        bytes[i] = origin_of(function, (Byte){member->operands[0], i % 2});
    }
    return intact_source(bytes);
}

static bool has_intact_pair(const Function *function, const Value *value) {
    if (value->op != IR_BUILD || type_element(value->type) != TYPE_I16)
        return false;
    for (uint32_t i = 0; i < value->operand_count; i += 2)
        if (source_of_pair(function, &value->operands[i]))
            return true;
    return false;
}

static ValueId build_from_dwords(Folder *folder, const Value *vector) {
    Function *function = folder_function(folder);
    unsigned count = vector->operand_count / 2;
    ValueId *dwords = NEW_ARRAY(function->scratch, ValueId, count);
    const ValueId *pair = vector->operands;
    for (unsigned i = 0; i < count; i++, pair += 2) {
        dwords[i] = source_of_pair(function, pair);
        if (!dwords[i])
            dwords[i] =
                fold_cast(folder, IR_BITCAST, TYPE_I32, fold_build(folder, TYPE_V2I16, pair));
    }
    ValueId whole =
        count == 1 ? dwords[0] : fold_build(folder, vector_type(TYPE_I32, count), dwords);
    return fold_cast(folder, IR_BITCAST, vector->type, whole);
}

// Whether the value moves one half of a dword up, after another instruction has isolated it.
static bool raises_half(const Function *function, const Value *value) {
    if (value->op != IR_SHL || value->type != TYPE_I32 ||
        !value_is(ir_operand(function, value, 1), 16))
        return false;
    Byte low = origin_of(function, (Byte){value->operands[0], 0});
    Byte high = origin_of(function, (Byte){value->operands[0], 1});
    return low.source && low.source != value->operands[0] && high.source == low.source &&
           low.index % 2 == 0 && high.index == low.index + 1;
}

static ValueId raise_half(Folder *folder, const Value *shift) {
    Byte low = origin_of(folder_function(folder), (Byte){shift->operands[0], 0});
    return low.index ? fold_with_constant(folder, IR_AND, low.source, ~low_bits(16))
                     : fold_with_constant(folder, IR_SHL, low.source, 16);
}

static bool packs_small_values(const Function *function) {
    VEC_FOR_EACH (block, &function->blocks) {
        VEC_FOR_EACH (id, &block->body) {
            const Value *value = ir_value(function, *id);
            if (value->op == IR_HW_PERM || has_intact_pair(function, value) ||
                raises_half(function, value))
                return true;
        }
    }
    return false;
}

void combine_bytes(Function *function) {
    if (!packs_small_values(function))
        return;
    Folder folder = folder_new(function, FOLD_LEGAL);
    for (BlockId block = 0; block < function->blocks.count; block++) {
        IndexList old = builder_rewrite_block(&folder.builder, block);
        VEC_FOR_EACH (id, &old) {
            Value *value = ir_value(function, *id);
            ir_resolve_operands(function, value);
            folder.builder.position = value->position;
            if (value->op == IR_HW_PERM)
                shorten_permutation(function, *id);
            else if (has_intact_pair(function, value))
                ir_replace(function, *id, build_from_dwords(&folder, value));
            else if (raises_half(function, value))
                ir_replace(function, *id, raise_half(&folder, value));
            if (value->replacement)
                continue;
            if (value->op == IR_BITCAST || value->op == IR_BUILD) // They may now be whole again.
                fold_place(&folder, *id);
            else
                builder_place(&folder.builder, *id);
        }
    }
    ir_resolve_phis(function);
}
