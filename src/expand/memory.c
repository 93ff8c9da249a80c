// Loads and stores of any type and alignment, cut into the pieces that access_is_legal allows, and
// the kernel arguments that selection does not load by itself.
#include "expand/emit.h"
#include "ir/legal.h"
#include "opt/alias.h"

enum {
    MAX_LOAD_BYTES = 64,  // A scalar load moves that many.
    MAX_STORE_BYTES = 16, // No store moves more, and a larger tuple would only burden allocation.
    LOG2_KERNARG_ALIGNMENT = 4,
};

Access access_at(Access access, uint64_t offset) {
    access.log2_align = (uint8_t)MIN(access.log2_align, trailing_zeros(offset));
    return access;
}

static ValueId pointer_at(Expander *pass, ValueId pointer, uint64_t offset) {
    if (is_fat_pointer(pass, pointer))
        return advance_fat_pointer(pass, pointer, i32_constant(pass, offset), FLAG_NUW);
    return fold_offset(&pass->folder, pointer, (int64_t)offset, FLAG_INBOUNDS);
}

static bool is_legal_piece(const Expander *pass, ValueId pointer, uint32_t bytes, Access access) {
    unsigned space =
        is_fat_pointer(pass, pointer) ? SPACE_GLOBAL : type_address_space(type_of(pass, pointer));
    // An atomic access is aligned, and must stay whole for the memories that other lanes share.
    if (space == SPACE_FLAT && access.ordering != ORDERING_NONE)
        space = SPACE_GLOBAL;
    return access_is_legal(pass->chip, space, bytes, UINT32_C(1) << MIN(access.log2_align, 31));
}

// The size of the piece at `offset`. Pieces smaller than a dword stay within one.
static uint32_t piece_size(const Expander *pass, ValueId pointer, Access access, uint32_t offset,
                           uint32_t limit) {
    static const uint8_t sizes[] = {64, 32, 16, 12, 8, 4, 2};
    for (unsigned i = 0; i < COUNT_OF(sizes); i++)
        if (sizes[i] <= limit && offset % MIN(sizes[i], 4) == 0 &&
            is_legal_piece(pass, pointer, sizes[i], access_at(access, offset)))
            return sizes[i];
    return 1;
}

static Access piece_access(Access access, uint32_t offset, uint32_t bytes) {
    access = access_at(access, offset);
    access.narrow_bytes = bytes < 4 ? (uint8_t)bytes : 0;
    return access;
}

static ValueId place_access(Expander *pass, Op op, Type type, const ValueId *operands,
                            Access access) {
    if (is_fat_pointer(pass, operands[0]))
        return move_through_fat_pointer(pass, op, type, operands, access);
    ValueId id = build(&pass->folder.builder, op, type, operands, op == IR_STORE ? 2 : 1);
    value_of(pass, id)->access = access;
    return id;
}

static ValueId *load_dwords(Expander *pass, ValueId pointer, uint32_t size, Access access) {
    ValueId *dwords = new_values(pass, (size + 3) / 4);
    for (uint32_t offset = 0, bytes; offset < size; offset += bytes) {
        bytes = piece_size(pass, pointer, access, offset, MIN(size - offset, MAX_LOAD_BYTES));
        ValueId address = pointer_at(pass, pointer, offset);
        ValueId piece = place_access(pass, IR_LOAD, dwords_type(bytes / 4), &address,
                                     piece_access(access, offset, bytes));
        ValueId *place = &dwords[offset / 4];
        if (offset % 4 != 0)
            *place =
                flagged(pass, IR_OR, with_constant(pass, IR_SHL, piece, offset % 4 * UINT64_C(8)),
                        *place, FLAG_DISJOINT);
        else
            for (unsigned i = 0; i < (bytes + 3) / 4; i++)
                place[i] = dword_of(pass, piece, i);
    }
    return dwords;
}

static void store_dwords(Expander *pass, ValueId pointer, const ValueId *dwords, uint32_t size,
                         Access access) {
    for (uint32_t offset = 0, bytes; offset < size; offset += bytes) {
        bytes = piece_size(pass, pointer, access, offset, MIN(size - offset, MAX_STORE_BYTES));
        ValueId piece =
            bytes < 4 ? with_constant(pass, IR_LSHR, dwords[offset / 4], offset % 4 * UINT64_C(8))
                      : value_from_dwords(pass, dwords_type(bytes / 4), dwords, 8 * offset);
        place_access(pass, IR_STORE, TYPE_VOID,
                     (ValueId[]){pointer_at(pass, pointer, offset), piece},
                     piece_access(access, offset, bytes));
    }
}

ValueId emit_load(Expander *pass, Type type, ValueId pointer, Access access) {
    Value load = {
        .op = IR_LOAD, .type = type, .operands = &pointer, .operand_count = 1, .access = access};
    ValueId expanded = expand_load(pass, &load);
    return expanded == ALREADY_LEGAL ? place_access(pass, IR_LOAD, type, &pointer, access)
                                     : expanded;
}

void emit_store(Expander *pass, ValueId pointer, ValueId value, Access access) {
    ValueId operands[] = {pointer, value};
    Value store = {.op = IR_STORE, .operands = operands, .operand_count = 2, .access = access};
    if (expand_store(pass, &store) == ALREADY_LEGAL)
        place_access(pass, IR_STORE, TYPE_VOID, operands, access);
}

static bool is_legal_access(const Expander *pass, const Value *value, Type type, uint32_t limit) {
    if (value->access.narrow_bytes)
        return true;
    return !is_fat_pointer(pass, value->operands[0]) && type != TYPE_I1 && type != TYPE_I16 &&
           type_is_carried(type) && type_bytes(type) <= limit &&
           is_legal_piece(pass, value->operands[0], type_bytes(type), value->access);
}

// The address of a load or store, in a space that selection knows.
static ValueId usable_address(Expander *pass, const Value *value, Type type) {
    ValueId pointer = value->operands[0];
    Type address_type = type_of(pass, pointer);
    if (type_class(address_type) == CLASS_WIDE && !is_fat_pointer(pass, pointer))
        refuse_type(pass, "an access through a pointer", address_type);
    if (value->access.ordering != ORDERING_NONE &&
        (type_is_aggregate(type) || type_bits(type) > 64 ||
         type_bytes(type) > UINT64_C(1) << value->access.log2_align))
        refuse_type(pass, "an oversized or misaligned atomic access", type);
    if (type_address_space(address_type) == SPACE_CONSTANT_32BIT)
        return cast(pass, IR_ADDRSPACECAST, pointer_type(SPACE_CONSTANT), pointer);
    return pointer;
}

static ValueId load_members(Expander *pass, Type type, ValueId pointer, Access access) {
    require_modest_type(pass, type);
    uint32_t count = count_members(pass, type);
    ValueId *members = new_values(pass, count);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t offset = type_member_offset(pass->types, type, i);
        members[i] = emit_load(pass, type_member(pass->types, type, i),
                               pointer_at(pass, pointer, offset), access_at(access, offset));
    }
    return assemble_members(pass, type, members);
}

// Part of a dword of constant memory that all lanes share, such as a group's size, is taken from a
// scalar load of the whole. NO_VALUE for any other load.
static ValueId load_around(Expander *pass, const Value *load) {
    if (type_is_aggregate(load->type) || type_bits(load->type) >= 32 || !access_is_plain(load))
        return NO_VALUE;
    Location location = locate_bytes(pass->function, load);
    const Value *base = value_of(pass, location.base);
    uint32_t skipped = (uint32_t)location.offset % 4;
    bool is_shared = base->op == IR_ARGUMENT ? global_is_kernel(pass->function->global)
                                             : base->operand_count == 0;
    if (location.space != SPACE_CONSTANT || !is_shared || skipped + type_bytes(load->type) > 4 ||
        known_trailing_zeros(known_bits(&pass->folder.known, location.base)) < 2)
        return NO_VALUE;
    ValueId address = fold_offset(&pass->folder, location.base, location.offset - skipped, 0);
    ValueId dword = place_access(pass, IR_LOAD, TYPE_I32, &address,
                                 (Access){.traits = load->access.traits, .log2_align = 2});
    return value_from_dwords(pass, load->type, &dword, 8 * skipped);
}

ValueId expand_load(Expander *pass, const Value *value) {
    Type type = value->type;
    ValueId pointer = usable_address(pass, value, type);
    if (pointer != value->operands[0])
        return emit_load(pass, type, pointer, value->access);
    ValueId part = load_around(pass, value);
    if (part)
        return part;
    if (is_legal_access(pass, value, type, MAX_LOAD_BYTES))
        return ALREADY_LEGAL;
    if (type_is_aggregate(type))
        return load_members(pass, type, pointer, value->access);
    return value_from_dwords(pass, type,
                             load_dwords(pass, pointer, type_bytes(type), value->access), 0);
}

ValueId expand_store(Expander *pass, const Value *value) {
    ValueId stored = value->operands[1];
    Type type = type_of(pass, stored);
    ValueId pointer = usable_address(pass, value, type);
    if (pointer == value->operands[0] && is_legal_access(pass, value, type, MAX_STORE_BYTES)) {
        value->operands[1] = as_carrier(pass, stored);
        return ALREADY_LEGAL;
    }
    if (type_is_aggregate(type)) {
        require_modest_type(pass, type);
        for (uint32_t i = 0; i < count_members(pass, type); i++) {
            uint64_t offset = type_member_offset(pass->types, type, i);
            ValueId member = member_of(pass, stored, i);
            emit_store(pass, pointer_at(pass, pointer, offset), member,
                       access_at(value->access, offset));
        }
    } else {
        const ValueId *dwords = dwords_of(pass, stored, type_bits(type) % 8 ? IR_ZEXT : IR_ANYEXT);
        store_dwords(pass, pointer, dwords, type_bytes(type), value->access);
    }
    return no_result(pass);
}

ValueId expand_masked_access(Expander *pass, const Value *value) {
    ValueId data = value->operands[2];
    Type type = type_of(pass, data);
    ValueId *elements = new_values(pass, type_length(type));
    for (unsigned i = 0; i < type_length(type); i++) {
        elements[i] = member_of(pass, data, i);
        ValueId is_chosen = member_of(pass, value->operands[1], i);
        if (value_is(value_of(pass, is_chosen), 0))
            continue;
        ValueId pointer = member_of(pass, value->operands[0], i);
        bool is_guarded = !value_is(value_of(pass, is_chosen), 1);
        Region guard = is_guarded ? open_guard(pass, is_chosen) : (Region){0};
        ValueId loaded = NO_VALUE;
        if (value->op == IR_SCATTER)
            emit_store(pass, pointer, elements[i], value->access);
        else
            loaded = emit_load(pass, type_element(type), pointer, value->access);
        if (is_guarded)
            close_guard(pass, guard);
        elements[i] = loaded && is_guarded ? guarded_value(pass, elements[i], loaded) : loaded;
    }
    return value->op == IR_SCATTER ? no_result(pass) : assemble_members(pass, type, elements);
}

// Scalar loads move aligned dwords, so this takes all those that the argument touches.
static ValueId load_argument(Expander *pass, Type type, ValueId segment, uint64_t offset) {
    if (type_is_aggregate(type)) {
        uint32_t count = count_members(pass, type);
        ValueId *members = new_values(pass, count);
        for (uint32_t i = 0; i < count; i++)
            members[i] = load_argument(pass, type_member(pass->types, type, i), segment,
                                       offset + type_member_offset(pass->types, type, i));
        return assemble_members(pass, type, members);
    }
    uint32_t skipped = offset % 4;
    Access access = {.traits = ACCESS_UNCLOBBERED | ACCESS_INVARIANT,
                     .log2_align = LOG2_KERNARG_ALIGNMENT};
    const ValueId *dwords = load_dwords(pass, pointer_at(pass, segment, offset - skipped),
                                        (uint32_t)round_up(skipped + type_bytes(type), 4),
                                        access_at(access, offset - skipped));
    return value_from_dwords(pass, type, dwords, 8 * skipped);
}

void load_kernel_arguments(Expander *pass) {
    Function *function = pass->function;
    const Signature *signature = &function->global->signature;
    const uint32_t *offsets = NULL;
    ValueId segment = NO_VALUE;
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        Type type = signature->parameters[i].type;
        bool is_reference = signature->parameters[i].flags & PARAMETER_BYREF;
        if (!is_reference && type_class(type) == CLASS_PLAIN && type_bits(type) >= 32)
            continue;
        if (!offsets) {
            offsets =
                lay_out_kernargs(function->scratch, function->module, function->global).offsets;
            segment = fold_operation(&pass->folder, IR_KERNARG_SEGMENT_PTR,
                                     pointer_type(SPACE_CONSTANT), NULL, 0, 0);
        }
        require_modest_type(pass, type);
        ValueId argument =
            is_reference ? cast(pass, IR_ADDRSPACECAST, type, pointer_at(pass, segment, offsets[i]))
                         : load_argument(pass, type, segment, offsets[i]);
        ir_replace(function, function->arguments[i], argument);
        pass->changed = true;
    }
}
