// Buffer resources, and accesses through them cut into the pieces that one instruction moves.
#include "expand/emit.h"
#include "expand/texels.h"
#include "ir/buffer.h"

enum {
    RESOURCE_DWORDS = 4,
    STRIDE_SHIFT = 16,
    MAX_PIECE_BYTES = 16,
};

ValueId expand_buffer_resource(Expander *pass, const Value *value) {
    ValueId base = value->operands[0];
    Type type = pointer_type(SPACE_BUFFER_RESOURCE);
    if (value->type != type && value->type != pointer_type(SPACE_BUFFER_FAT))
        refuse_operation(pass, value, value->type);
    if (type_bits(type_of(pass, base)) != 64)
        refuse_operation(pass, value, type_of(pass, base));
    ValueId words[RESOURCE_DWORDS];
    words[0] = dword_of(pass, base, 0);
    ValueId high = with_constant(pass, IR_AND, dword_of(pass, base, 1), low_bits(STRIDE_SHIFT));
    ValueId stride = cast(pass, IR_ZEXT, TYPE_I32, value->operands[1]);
    words[1] = binary(pass, IR_OR, high, with_constant(pass, IR_SHL, stride, STRIDE_SHIFT));
    words[2] = resize(pass, IR_ZEXT, TYPE_I32, value->operands[2]);
    words[3] = value->operands[3];
    ValueId resource = value_from_dwords(pass, type, words, 0);
    return value->type == type ? resource : fat_pointer_to(pass, resource);
}

// The manuals leave open whether the range check sees a sum that has wrapped, so only one that
// cannot wrap is left to the instruction.
static void split_offset(Expander *pass, Value *access) {
    ValueId *offset = &access->operands[BUFFER_OPERAND_OFFSET];
    const Value *sum = value_of(pass, *offset);
    ValueId varying = i32_constant(pass, 0);
    const Value *constant = sum;
    if ((sum->op == IR_ADD || sum->op == IR_OR) &&
        value_is_constant(ir_operand(pass->function, sum, 1)) &&
        known_no_unsigned_wrap(&pass->folder.known, sum)) {
        varying = sum->operands[0];
        constant = ir_operand(pass->function, sum, 1);
    }
    if (!value_is_constant(constant))
        return;
    access->access.offset = (int32_t)(constant->bits & BUFFER_IMMEDIATE_MASK);
    *offset =
        with_constant(pass, IR_ADD, varying, constant->bits & ~(uint64_t)BUFFER_IMMEDIATE_MASK);
}

// Loads into `dwords`, or stores from there.
static void move_piece(Expander *pass, Value *piece, ValueId *dwords, unsigned count) {
    if (piece->op == IR_BUFFER_STORE) {
        piece->operands[BUFFER_OPERAND_DATA] =
            value_from_dwords(pass, dwords_type(count), dwords, 0);
        emit_legal(pass, piece);
        return;
    }
    piece->type = dwords_type(count);
    ValueId loaded = emit_legal(pass, piece);
    for (unsigned i = 0; i < count; i++)
        dwords[i] = dword_of(pass, loaded, i);
}

static unsigned next_piece_bytes(const Expander *pass, const Value *access, unsigned remaining) {
    if (remaining < 4)
        return remaining;
    unsigned bytes = MIN(remaining & ~3U, MAX_PIECE_BYTES);
    Opcode triple = buffer_form(pass->function, access) & BUFFER_SCALAR ? OP_S_BUFFER_LOAD_DWORDX3
                                                                        : OP_BUFFER_LOAD_DWORDX3;
    return bytes == 12 && !chip_has_opcode(pass->chip, triple) ? 8 : bytes;
}

static void move_bytes(Expander *pass, const Value *access, Type type, ValueId *dwords) {
    unsigned total = type_bytes(type);
    if (total % 4 == 3)
        refuse_operation(pass, access, type);
    for (unsigned done = 0; done < total;) {
        unsigned bytes = next_piece_bytes(pass, access, total - done);
        Value piece = *access;
        piece.access.offset += (int32_t)done;
        piece.access.narrow_bytes = (uint8_t)(bytes % 4);
        move_piece(pass, &piece, dwords + done / 4, (bytes + 3) / 4);
        done += bytes;
    }
}

static ValueId move_components(Expander *pass, Value *access, Type type) {
    Texel texel = describe_texel(pass, access, type);
    uint32_t form = buffer_form(pass->function, access) | texel.count << BUFFER_COMPONENTS_SHIFT |
                    (texel.is_half ? BUFFER_HALF_COMPONENTS : 0) |
                    (texel.has_status ? BUFFER_HAS_STATUS : 0);
    access->operands[BUFFER_OPERAND_FORM] = i32_constant(pass, form);
    if (access->op == IR_BUFFER_STORE) {
        move_piece(pass, access,
                   texel_to_dwords(pass, &texel, access->operands[BUFFER_OPERAND_DATA]),
                   texel.dwords);
        return no_result(pass);
    }
    access->type = dwords_type(texel.dwords + texel.has_status);
    return texel_from_registers(pass, &texel, type, emit_legal(pass, access));
}

// A float keeps its type, which chooses the instruction. Pairs of bfloats become <2 x i16>.
static ValueId expand_buffer_atomic(Expander *pass, Value *access) {
    Type type = access->type;
    if (type_bits(type) != 32 && type_bits(type) != 64)
        refuse_operation(pass, access, type);
    if (type_kind(type) == KIND_BFLOAT)
        access->type = vector_type(TYPE_I16, type_length(type));
    else if (!type_is_carried(type))
        access->type = integer_type(type_bits(type));
    for (unsigned i = BUFFER_OPERAND_DATA; i < access->operand_count; i++)
        access->operands[i] =
            as_carrier(pass, reinterpret_bits(pass, access->type, access->operands[i]));
    return reinterpret_bits(pass, type, emit_legal(pass, access));
}

ValueId expand_buffer_access(Expander *pass, const Value *value) {
    ValueId operands[BUFFER_OPERAND_COUNT] = {0};
    memcpy(operands, value->operands, value->operand_count * sizeof(ValueId));
    Value access = *value;
    access.operands = operands;
    bool stores = value->op == IR_BUFFER_STORE;
    Type type = stores ? type_of(pass, operands[BUFFER_OPERAND_DATA]) : value->type;
    bool converts = buffer_form(pass->function, value) & BUFFER_CONVERTS;
    if (type_is_aggregate(type) && !(converts && value->op == IR_BUFFER_LOAD))
        refuse_operation(pass, value, type);
    if (type != TYPE_VOID)
        require_modest_type(pass, type);
    operands[BUFFER_OPERAND_RESOURCE] =
        as_carrier(pass, reinterpret_bits(pass, dwords_type(RESOURCE_DWORDS),
                                          operands[BUFFER_OPERAND_RESOURCE]));
    if (value->op == IR_BUFFER_LOAD_TO_LDS) {
        emit_legal(pass, &access);
        return no_result(pass);
    }
    split_offset(pass, &access);
    if (value->op == IR_BUFFER_ATOMIC)
        return expand_buffer_atomic(pass, &access);
    if (converts)
        return move_components(pass, &access, type);

    ValueId *dwords = stores ? dwords_of(pass, operands[BUFFER_OPERAND_DATA],
                                         type_bits(type) % 8 ? IR_ZEXT : IR_ANYEXT)
                             : new_values(pass, type_dwords(type));
    move_bytes(pass, &access, type, dwords);
    return stores ? no_result(pass) : value_from_dwords(pass, type, dwords, 0);
}
