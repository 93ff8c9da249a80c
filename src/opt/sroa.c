// Replaces allocas by SSA values. src/opt/cells.h says which, and cuts them into cells; here each
// access is put together from its cells or spread over them. An access with a variable index
// becomes an extract from, or an insert into, a vector of all the cells.
#include "opt/cells.h"
#include "opt/fold.h"
#include "opt/passes.h"
#include "opt/variables.h"

typedef struct {
    Function *function;
    CellPlan plan;
    Variables variables; // One for each cell.
    Folder folder;
    ValueId *indices; // For a pointer with a variable part, that part, counted in cells.
} Promoter;

// A place in a promoted slot.
typedef struct {
    const Slot *slot;
    int32_t offset;
    ValueId index; // Or NO_VALUE.
} Place;

static const TypeTable *types_of(const Promoter *promoter) {
    return &promoter->function->module->types;
}

static Place place_of(const Promoter *promoter, ValueId pointer) {
    const Slot *slot = promoted_slot(&promoter->plan, pointer);
    if (!slot)
        return (Place){0};
    return (Place){slot, promoter->plan.pointers[pointer].offset, promoter->indices[pointer]};
}

static Place advanced(Place place, uint64_t bytes) {
    place.offset += (int32_t)bytes;
    return place;
}

// Reads the bits of a scalar or vector as another type. The wider one is cut or padded at the top.
static ValueId reinterpret(Promoter *promoter, ValueId id, Type to) {
    Folder *folder = &promoter->folder;
    Type from = ir_type(promoter->function, id);
    if (from == to)
        return id;
    if (type_bits(from) == type_bits(to) && !type_is_pointer(from) && !type_is_pointer(to))
        return fold_cast(folder, IR_BITCAST, to, id);
    id = fold_cast(folder, type_is_pointer(from) ? IR_PTRTOINT : IR_BITCAST,
                   integer_type(type_bits(from)), id);
    id = fold_resize(folder, IR_ZEXT, integer_type(type_bits(to)), id);
    return fold_cast(folder, type_is_pointer(to) ? IR_INTTOPTR : IR_BITCAST, to, id);
}

static const Cell *cell_of(const Promoter *promoter, uint32_t id) {
    return &promoter->plan.cells.items[id];
}

static ValueId gather_cells(Promoter *promoter, const Slot *slot) {
    ValueId cells[MAX_INDEXED_CELLS];
    uint32_t count = slot->size / type_bytes(slot->indexed_type);
    for (uint32_t i = 0; i < count; i++)
        cells[i] = variable_read(&promoter->variables, slot->cell_at[0] + i);
    return fold_build(&promoter->folder, vector_type(slot->indexed_type, count), cells);
}

static ValueId cell_index(Promoter *promoter, Place place) {
    int32_t constant = place.offset / (int32_t)type_bytes(place.slot->indexed_type);
    return fold_with_constant(&promoter->folder, IR_ADD, place.index, (uint64_t)constant);
}

static bool goes_by_members(const Promoter *promoter, Place place, Type type) {
    if (type_is_aggregate(type) || !type_is_vector(type))
        return type_is_aggregate(type);
    return place.index ||
           cell_of(promoter, place.slot->cell_at[place.offset])->size != type_bytes(type);
}

static ValueId read_cells(Promoter *promoter, Place place, Type type) {
    Folder *folder = &promoter->folder;
    uint32_t first = place.slot->cell_at[place.offset];
    uint32_t last = place.slot->cell_at[(uint32_t)place.offset + type_bytes(type) - 1];
    if (first == last)
        return reinterpret(promoter, variable_read(&promoter->variables, first), type);
    Type whole = integer_type(8 * type_bytes(type));
    ValueId bits = ir_zero(promoter->function, whole);
    for (uint32_t cell = first; cell <= last; cell++) {
        ValueId part = reinterpret(promoter, variable_read(&promoter->variables, cell), whole);
        uint64_t shift = UINT64_C(8) * (cell_of(promoter, cell)->offset - (uint32_t)place.offset);
        bits = fold_binary(folder, IR_OR, bits, fold_with_constant(folder, IR_SHL, part, shift), 0);
    }
    return reinterpret(promoter, bits, type);
}

// The plan has bounded the depth of aggregates.
static ValueId read_place(Promoter *promoter, Place place, Type type) {
    const TypeTable *types = types_of(promoter);
    if (goes_by_members(promoter, place, type)) {
        uint64_t count = type_member_count(types, type);
        ValueId *members = NEW_UNINITIALISED(promoter->function->scratch, ValueId, count);
        for (uint64_t i = 0; i < count; i++)
            members[i] = read_place(promoter, advanced(place, type_member_offset(types, type, i)),
                                    type_member(types, type, i));
        return fold_build(&promoter->folder, type, members);
    }
    if (!place.index)
        return read_cells(promoter, place, type);
    ValueId cells = gather_cells(promoter, place.slot);
    ValueId cell = fold_operation(&promoter->folder, IR_EXTRACT, place.slot->indexed_type,
                                  (ValueId[]){cells, cell_index(promoter, place)}, 2, 0);
    return reinterpret(promoter, cell, type);
}

static void write_cells(Promoter *promoter, Place place, ValueId content) {
    uint32_t size = type_bytes(ir_type(promoter->function, content));
    uint32_t first = place.slot->cell_at[place.offset];
    uint32_t last = place.slot->cell_at[(uint32_t)place.offset + size - 1];
    if (first != last)
        content = reinterpret(promoter, content, integer_type(8 * size));
    for (uint32_t id = first; id <= last; id++) {
        const Cell *cell = cell_of(promoter, id);
        uint64_t shift = UINT64_C(8) * (cell->offset - (uint32_t)place.offset);
        ValueId part =
            shift ? fold_with_constant(&promoter->folder, IR_LSHR, content, shift) : content;
        variable_assign(&promoter->variables, id, reinterpret(promoter, part, cell->type));
    }
}

static void write_place(Promoter *promoter, Place place, ValueId content) {
    Folder *folder = &promoter->folder;
    const TypeTable *types = types_of(promoter);
    Type type = ir_type(promoter->function, content);
    if (goes_by_members(promoter, place, type)) {
        for (uint32_t i = 0; i < type_member_count(types, type); i++)
            write_place(promoter, advanced(place, type_member_offset(types, type, i)),
                        fold_extract(folder, content, i));
    } else if (!place.index) {
        write_cells(promoter, place, content);
    } else {
        ValueId cells = gather_cells(promoter, place.slot);
        ValueId cell = reinterpret(promoter, content, place.slot->indexed_type);
        cells = fold_ternary(folder, IR_INSERT, cells, cell, cell_index(promoter, place), 0);
        for (uint32_t i = 0; i < type_length(ir_type(promoter->function, cells)); i++)
            variable_assign(&promoter->variables, place.slot->cell_at[0] + i,
                            fold_extract(folder, cells, i));
    }
}

// One piece of a memcpy on the side that stays in memory: a store of `content`, or else a load.
static ValueId access_memory(Promoter *promoter, ValueId base, unsigned log2_align, uint32_t offset,
                             Type type, ValueId content) {
    ValueId operands[] = {fold_offset(&promoter->folder, base, offset, 0), content};
    ValueId id = build(&promoter->folder.builder, content ? IR_STORE : IR_LOAD,
                       content ? TYPE_VOID : type, operands, content ? 2 : 1);
    ir_value(promoter->function, id)->access.log2_align =
        (uint8_t)MIN(log2_align, trailing_zeros(offset));
    return id;
}

static ValueId read_source(Promoter *promoter, const Value *transfer, uint32_t offset, Type type) {
    Folder *folder = &promoter->folder;
    ValueId source = transfer->operands[1];
    if (transfer->op == IR_MEMSET)
        return fold_with_constant(folder, IR_MUL, fold_resize(folder, IR_ZEXT, type, source),
                                  UINT64_MAX / UINT8_MAX);
    Place place = place_of(promoter, source);
    if (place.slot)
        return read_place(promoter, advanced(place, offset), type);
    return access_memory(promoter, source, transfer->source_log2_align, offset, type, NO_VALUE);
}

// All is read before anything is written, as memmove asks.
static void rewrite_transfer(Promoter *promoter, const Value *transfer) {
    ValueId pieces[MAX_TRANSFER_BYTES];
    uint32_t length = (uint32_t)accessed_bytes(promoter->function, transfer);
    for (uint32_t at = 0; at < length; at += type_bytes(transfer_piece(at, length)))
        pieces[at] = read_source(promoter, transfer, at, transfer_piece(at, length));
    Place place = place_of(promoter, transfer->operands[0]);
    for (uint32_t at = 0; at < length; at += type_bytes(transfer_piece(at, length))) {
        if (place.slot)
            write_place(promoter, advanced(place, at), pieces[at]);
        else
            access_memory(promoter, transfer->operands[0], transfer->access.log2_align, at,
                          TYPE_VOID, pieces[at]);
    }
}

static void derive_index(Promoter *promoter, ValueId id, const Slot *slot) {
    Folder *folder = &promoter->folder;
    const Value *value = ir_value(promoter->function, id);
    ValueId index = promoter->indices[value->operands[0]];
    if (value->op == IR_PTRADD && !value_is_constant(ir_operand(promoter->function, value, 1))) {
        ValueId step = fold_resize(folder, value->flags & FLAG_UNSIGNED_INDEX ? IR_ZEXT : IR_SEXT,
                                   TYPE_I32, ir_resolve(promoter->function, value->operands[1]));
        step = fold_with_constant(folder, IR_MUL, step,
                                  (uint64_t)(value->scale / type_bytes(slot->indexed_type)));
        index = index ? fold_binary(folder, IR_ADD, index, step, 0) : step;
    }
    promoter->indices[id] = index;
}

static void rewrite_instruction(Promoter *promoter, ValueId id) {
    Function *function = promoter->function;
    Value *value = ir_value(function, id);
    promoter->folder.builder.position = value->position;
    const Slot *slot = promoted_slot(&promoter->plan, id);
    if (slot && (!slot->indexed_type || value->op == IR_ALLOCA))
        return;
    // Its operands stay unresolved: what the plan took for a variable index must remain one.
    if (slot) {
        derive_index(promoter, id, slot);
        return;
    }
    ir_resolve_operands(function, value);
    bool is_copy = op_is_copy(value->op);
    Place place = value->operand_count ? place_of(promoter, value->operands[0]) : (Place){0};
    if (!place.slot && !(is_copy && promoted_slot(&promoter->plan, value->operands[1])))
        builder_place(&promoter->folder.builder, id);
    else if (value->op == IR_LOAD)
        ir_replace(function, id, read_place(promoter, place, value->type));
    else if (value->op == IR_STORE)
        write_place(promoter, place, value->operands[1]);
    else
        rewrite_transfer(promoter, value);
}

static void declare_cells(Promoter *promoter, const Value *access, ValueId address, bool writes) {
    const Slot *slot = promoted_slot(&promoter->plan, address);
    if (!slot)
        return;
    SlotPointer pointer = promoter->plan.pointers[address];
    uint32_t start = pointer.is_indexed ? 0 : (uint32_t)pointer.offset;
    uint64_t size = pointer.is_indexed ? slot->size : accessed_bytes(promoter->function, access);
    if (size == 0)
        return;
    // These writes may leave a cell as it was.
    bool reads = !writes || pointer.is_indexed ||
                 (access->op == IR_STORE &&
                  type_is_aggregate(ir_type(promoter->function, access->operands[1])));
    for (uint32_t cell = slot->cell_at[start]; cell <= slot->cell_at[start + size - 1]; cell++) {
        if (reads)
            variable_declare_read(&promoter->variables, cell, access->block);
        if (writes && cell_of(promoter, cell)->type) // Padding has none.
            variable_declare_assignment(&promoter->variables, cell, access->block);
    }
}

static void declare_access(Promoter *promoter, const Value *access) {
    if (op_is_copy(access->op))
        declare_cells(promoter, access, access->operands[1], false);
    declare_cells(promoter, access, access->operands[0], access->op != IR_LOAD);
}

// Returns whether any alloca went.
static bool promote(Function *function, bool takes_indexed) {
    if (!ir_may_have(function, IR_ALLOCA))
        return false;
    Promoter promoter = {.function = function, .plan = plan_cells(function, takes_indexed)};
    if (promoter.plan.cells.count == 0)
        return false;
    promoter.folder = folder_new(function, FOLD_GENERIC);
    promoter.indices = NEW_ARRAY(function->scratch, ValueId, promoter.plan.pointer_count);
    Variables *variables = &promoter.variables;
    *variables = variables_new(function, promoter.plan.cells.count);
    for (uint32_t cell = 0; cell < variables->count; cell++)
        variables->variables[cell].type = cell_of(&promoter, cell)->type;
    VEC_FOR_EACH (id, &promoter.plan.accesses)
        declare_access(&promoter, ir_value(function, *id));
    variables_place_phis(variables);

    for (uint32_t rank = 0; rank < function->blocks.count; rank++) {
        BlockId block = variables->dominators.by_rank[rank];
        variables_enter_block(variables, block);
        IndexList old = builder_rewrite_block(&promoter.folder.builder, block);
        VEC_FOR_EACH (id, &old)
            rewrite_instruction(&promoter, *id);
        variables_leave_block(variables);
    }
    ir_resolve_phis(function);
    if (!promoter.plan.leaves_allocas)
        ir_forget_op(function, IR_ALLOCA);
    return true;
}

void promote_allocas(Function *function) {
    // An alloca whose address was only kept in another one is free in the second round.
    if (promote(function, false))
        promote(function, false);
}

void promote_indexed_allocas(Function *function) {
    if (promote(function, true))
        simplify(function);
}
