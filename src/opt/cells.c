#include "opt/cells.h"

#include "opt/alias.h"

enum {
    MAX_SLOT_BYTES = 4096,
    MAX_AGGREGATE_DEPTH = 8,
    // A variable index costs a compare and a select for each cell; beyond so many, scratch wins.
    MAX_INDEXED_COST = 1024,
    MAX_INDEXED_BYTES = 128,
};

// A scalar or a vector that is read or written at a constant place.
typedef struct {
    Slot *slot;
    uint32_t offset;
    Type type;
} Piece;

typedef struct {
    const Function *function;
    CellPlan plan;
    VEC(Piece) pieces;
} Planner;

uint64_t accessed_bytes(const Function *function, const Value *access) {
    if (op_is_transfer(access->op))
        return ir_operand(function, access, 2)->bits;
    return type_store_size(&function->module->types, accessed_type(function, access));
}

static Slot *slot_of(const Planner *planner, ValueId pointer) {
    uint32_t place = planner->plan.pointers[pointer].slot;
    return place ? &planner->plan.slots.items[place - 1] : NULL;
}

static void find_slots(Planner *planner) {
    const Function *function = planner->function;
    CellPlan *plan = &planner->plan;
    VEC_FOR_EACH (block, &function->blocks) {
        VEC_FOR_EACH (id, &block->body) {
            const Value *value = ir_value(function, *id);
            if (value->op != IR_ALLOCA)
                continue;
            if (value->operand_count || value->slot.size == 0 ||
                value->slot.size > MAX_SLOT_BYTES) {
                plan->leaves_allocas = true;
                continue;
            }
            if (!plan->pointers) {
                plan->pointer_count = function->value_count;
                plan->pointers = NEW_ARRAY(function->scratch, SlotPointer, plan->pointer_count);
            }
            vec_push(function->scratch, &plan->slots, (Slot){.size = value->slot.size});
            plan->pointers[*id].slot = plan->slots.count;
        }
    }
}

static bool follow_ptradd(Planner *planner, ValueId id, Slot *slot) {
    const Value *value = ir_value(planner->function, id);
    const Value *index = ir_operand(planner->function, value, 1);
    SlotPointer pointer = planner->plan.pointers[value->operands[0]];
    if (type_is_vector(value->type) || type_bits(index->type) > 64)
        return false;
    if (value_is_constant(index)) {
        uint64_t count =
            value->flags & FLAG_UNSIGNED_INDEX ? index->bits : (uint64_t)value_signed(index);
        pointer.offset =
            (int32_t)sign_extend((uint64_t)pointer.offset + count * (uint64_t)value->scale, 32);
    } else {
        pointer.is_indexed = true;
        slot->strides |= (uint64_t)value->scale;
    }
    planner->plan.pointers[id] = pointer;
    return true;
}

// Whether the slot can be promoted in spite of this use of a pointer into it.
static bool follow_use(Planner *planner, ValueId id, uint32_t index, Slot *slot) {
    const Function *function = planner->function;
    const Value *user = ir_value(function, id);
    if (user->op == IR_PTRADD)
        return follow_ptradd(planner, id, slot);
    if (user->op == IR_ADDRSPACECAST) {
        planner->plan.pointers[id] = planner->plan.pointers[user->operands[0]];
        return true;
    }
    bool is_simple;
    if (op_is_transfer(user->op))
        is_simple = value_is_constant(ir_operand(function, user, 2)) &&
                    accessed_bytes(function, user) <= MAX_TRANSFER_BYTES &&
                    value_is(ir_operand(function, user, 3), false);
    else
        is_simple = (user->op == IR_LOAD || user->op == IR_STORE) && index == 0;
    if (!is_simple || !access_is_plain(user))
        return false;
    IndexList *accesses = &planner->plan.accesses;
    if (accesses->count == 0 || vec_last(accesses) != id)
        vec_push(function->scratch, accesses, id);
    return true;
}

static void follow_uses(Planner *planner, const IndexList *users) {
    VEC_FOR_EACH (id, users) {
        const Value *user = ir_value(planner->function, *id);
        for (uint32_t i = 0; i < user->operand_count; i++) {
            Slot *slot = slot_of(planner, user->operands[i]);
            if (slot && !follow_use(planner, *id, i, slot))
                slot->stays = true;
        }
    }
}

static void add_indexed_piece(Slot *slot, uint32_t offset, Type type) {
    Type element = type_element(type);
    uint32_t size = type_bytes(element);
    if (type_is_pointer(element) || type_bits(element) != 8 * size)
        element = integer_type(8 * size);
    if (!slot->indexed_type)
        slot->indexed_type = element;
    slot->indexed_accesses += MAX(type_length(type), 1);
    slot->stays |= type_bytes(slot->indexed_type) != size || !is_power_of_two(size) ||
                   (offset | slot->strides | slot->size) % size != 0;
}

static void add_pieces(Planner *planner, Slot *slot, SlotPointer pointer, Type type,
                       unsigned depth) {
    const TypeTable *types = &planner->function->module->types;
    if (type_is_aggregate(type)) {
        uint64_t count = type_member_count(types, type);
        slot->stays |= depth == MAX_AGGREGATE_DEPTH || count == 0 || count > MAX_SLOT_BYTES;
        for (uint64_t i = 0; i < count && !slot->stays; i++) {
            SlotPointer member = pointer;
            member.offset += (int32_t)type_member_offset(types, type, i);
            add_pieces(planner, slot, member, type_member(types, type, i), depth + 1);
        }
    } else if (type_element_bits(type) > 64 ||
               (type_is_vector(type) && (type_is_pointer(type) || type_element_bits(type) < 8 ||
                                         !is_power_of_two(type_element_bits(type))))) {
        slot->stays = true;
    } else if (pointer.is_indexed) {
        add_indexed_piece(slot, (uint32_t)pointer.offset, type);
    } else {
        vec_push(planner->function->scratch, &planner->pieces,
                 (Piece){slot, (uint32_t)pointer.offset, type});
    }
}

static void add_access(Planner *planner, const Value *access, ValueId address, bool takes_indexed) {
    Slot *slot = slot_of(planner, address);
    if (!slot || slot->stays)
        return;
    SlotPointer pointer = planner->plan.pointers[address];
    uint64_t size = accessed_bytes(planner->function, access);
    int64_t least = pointer.is_indexed ? -MAX_SLOT_BYTES : 0;
    if (pointer.offset < least || size > slot->size ||
        pointer.offset > (pointer.is_indexed ? MAX_SLOT_BYTES : (int64_t)(slot->size - size)) ||
        (pointer.is_indexed && !takes_indexed)) {
        slot->stays = true;
    } else if (!op_is_transfer(access->op)) {
        add_pieces(planner, slot, pointer, accessed_type(planner->function, access), 0);
    } else {
        for (uint32_t done = 0; done < size;) {
            Type type = transfer_piece(done, (uint32_t)size);
            add_pieces(planner, slot, pointer, type, 0);
            done += type_bytes(type);
            pointer.offset += (int32_t)type_bytes(type);
        }
    }
}

static void cut_evenly(Slot *slot, uint32_t offset, uint32_t size, uint32_t step) {
    for (uint32_t done = 0; done <= size; done += step)
        slot->cut_before[offset + done] = true;
}

// A vector stays in one cell unless something cuts it; then it falls into its elements.
static bool cut_vector(const Piece *piece) {
    uint32_t size = type_bytes(piece->type);
    uint32_t step = type_bytes(type_element(piece->type));
    bool is_cut = false;
    bool lacks_cut = false;
    for (uint32_t inside = 1; inside < size; inside++) {
        bool cut_here = piece->slot->cut_before[piece->offset + inside];
        is_cut |= cut_here;
        lacks_cut |= !cut_here && inside % step == 0;
    }
    if (is_cut && lacks_cut)
        cut_evenly(piece->slot, piece->offset, size, step);
    return is_cut && lacks_cut;
}

static void make_cuts(Planner *planner) {
    VEC_FOR_EACH (slot, &planner->plan.slots) {
        if (slot->stays)
            continue;
        slot->cut_before = NEW_ARRAY(planner->function->scratch, bool, slot->size + 1);
        cut_evenly(slot, 0, slot->size,
                   slot->indexed_type ? type_bytes(slot->indexed_type) : slot->size);
    }
    VEC_FOR_EACH (piece, &planner->pieces)
        if (!piece->slot->stays)
            cut_evenly(piece->slot, piece->offset, type_bytes(piece->type),
                       type_bytes(piece->type));
    for (bool changed = true; changed;) {
        changed = false;
        VEC_FOR_EACH (piece, &planner->pieces)
            if (!piece->slot->stays && type_is_vector(piece->type))
                changed |= cut_vector(piece);
    }
}

static bool can_be_indexed(const Slot *slot) {
    uint32_t step = type_bytes(slot->indexed_type);
    uint32_t count = slot->size / step;
    if (count > MAX_INDEXED_CELLS || slot->size > MAX_INDEXED_BYTES ||
        (uint64_t)count * slot->indexed_accesses > MAX_INDEXED_COST)
        return false;
    for (uint32_t offset = 0; offset < slot->size; offset++)
        if (slot->cut_before[offset] && offset % step != 0)
            return false;
    return true;
}

static void make_cells(Planner *planner, Slot *slot) {
    Arena *scratch = planner->function->scratch;
    CellPlan *plan = &planner->plan;
    slot->cell_at = NEW_UNINITIALISED(scratch, uint32_t, slot->size);
    for (uint32_t offset = 0; offset < slot->size; offset++) {
        if (slot->cut_before[offset])
            vec_push(scratch, &plan->cells, (Cell){offset, 0, slot->indexed_type});
        vec_last(&plan->cells).size++;
        slot->cell_at[offset] = plan->cells.count - 1;
    }
}

// A cell takes the type of the first piece or element that fills it, and holds all its bits.
static void choose_types(Planner *planner) {
    Cell *cells = planner->plan.cells.items;
    VEC_FOR_EACH (piece, &planner->pieces) {
        if (piece->slot->stays)
            continue;
        const uint32_t *cell_at = piece->slot->cell_at + piece->offset;
        uint32_t size = type_bytes(piece->type);
        Type type = cells[cell_at[0]].size == size ? piece->type : type_element(piece->type);
        for (uint32_t i = cell_at[0]; i <= cell_at[size - 1]; i++) {
            bool fills = cells[i].size == type_bytes(type);
            if (!cells[i].type && fills)
                cells[i].type = type;
            else if (!cells[i].type || (cells[i].type != type && type_bits(cells[i].type) % 8 != 0))
                cells[i].type = integer_type(8 * cells[i].size);
        }
    }
}

CellPlan plan_cells(const Function *function, bool takes_indexed) {
    Planner planner = {.function = function};
    find_slots(&planner);
    if (planner.plan.slots.count == 0)
        return planner.plan;
    VEC_FOR_EACH (block, &function->blocks)
        follow_uses(&planner, &block->body);
    VEC_FOR_EACH (block, &function->blocks)
        follow_uses(&planner, &block->phis);
    VEC_FOR_EACH (id, &planner.plan.accesses) {
        const Value *access = ir_value(function, *id);
        add_access(&planner, access, access->operands[0], takes_indexed);
        if (op_is_transfer(access->op))
            add_access(&planner, access, access->operands[1], takes_indexed);
    }
    make_cuts(&planner);
    VEC_FOR_EACH (slot, &planner.plan.slots) {
        slot->stays = slot->stays || (slot->indexed_type && !can_be_indexed(slot));
        planner.plan.leaves_allocas |= slot->stays;
        if (!slot->stays)
            make_cells(&planner, slot);
    }
    choose_types(&planner);
    return planner.plan;
}
