// Values as operands: their parts, their joining into tuples, and copies between register files.
#include "select/selector.h"

enum {
    // Reusing a copy keeps a register busy. Past this many instructions without a use, a new copy
    // is the lesser evil for a VGPR, which occupancy depends on.
    VGPR_COPY_LIFETIME = 48,
    MAX_CONSTANTS_HOISTED_PER_LOOP = 12,
    // Those of each loop stay in their registers throughout the loops inside it.
    MAX_DEPTH_OF_HOISTING = 32,
    MAX_REUSED_TUPLE_DWORDS = 3,
    MAX_TUPLE_KEPT_FOR_PART = 8,
};

unsigned type_registers(const Selector *selector, Type type) {
    return type == TYPE_I1 ? chip_mask_dwords(selector->chip) : type_dwords(type);
}

Operand new_temp(Selector *selector, OperandKind file, unsigned dwords) {
    CHECK(mir_failure(selector->mir), dwords >= 1 && dwords <= MAX_TUPLE_DWORDS);
    vec_push(selector->scratch, &selector->temps, (TempFacts){0});
    return mir_new_temp(selector->mir, file, dwords);
}

Operand new_mask(Selector *selector) {
    Operand mask = new_temp(selector, OPERAND_SGPR, chip_mask_dwords(selector->chip));
    selector->mir->temps.items[mask.temp].flags = TEMP_LANE_MASK;
    return mask;
}

Operand undefined_temp(Selector *selector, OperandKind file, unsigned dwords) {
    Operand undefined = new_temp(selector, file, dwords);
    EMIT(selector, OP_IMPLICIT_DEF, 1, undefined);
    return undefined;
}

Operand mask_constant(const Selector *selector, bool all_lanes) {
    if (selector->chip->wave_size == 32)
        return operand_constant(all_lanes ? UINT32_MAX : 0);
    return operand_constant64(all_lanes ? UINT64_MAX : 0);
}

bool same_operand(Operand a, Operand b) {
    return a.kind == b.kind && a.dwords == b.dwords && a.modifiers == b.modifiers &&
           operand_bits(a) == operand_bits(b);
}

static Operand blockless_operand(Selector *selector, const Value *value) {
    if (value->op == IR_GLOBAL)
        return address_of_global(selector, value);
    if ((value->op != IR_CONSTANT && value->op != IR_UNDEF) || type_is_aggregate(value->type))
        refuse_value(selector, value);
    if (value->type == TYPE_I1)
        return mask_constant(selector, value->bits != 0);
    unsigned dwords = type_registers(selector, value->type);
    if (dwords <= 2)
        return dwords == 1 ? operand_constant((uint32_t)value->bits)
                           : operand_constant64(value->bits);
    return undefined_temp(selector, OPERAND_VGPR, dwords);
}

Operand operand_of(Selector *selector, ValueId id) {
    Operand operand = selector->locations[id].plain;
    return operand.kind != OPERAND_NONE ? operand
                                        : blockless_operand(selector, selector_value(selector, id));
}

Operand modified_operand_of(Selector *selector, ValueId id, unsigned allowed) {
    Operand modified = selector->locations[id].modified;
    return modified.kind != OPERAND_NONE && !(modified.modifiers & ~allowed)
               ? modified
               : operand_of(selector, id);
}

// The piece that holds dword `*start` of a tuple. Makes `*start` the place within that piece.
static const Operand *find_piece(const Operand *piece, unsigned *start) {
    for (; *start >= piece->dwords; piece++)
        *start -= piece->dwords;
    return piece;
}

// A piece of the tuple's own file is read through the tuple, so that the two are not live at once.
// If nothing turns out to need the tuple, dead-code removal leads such reads back to the piece.
Operand part_of(const Selector *selector, Operand whole, unsigned first, unsigned dwords) {
    Operand part = operand_part(whole, first, dwords);
    const Operand *piece = operand_is_temp(part) ? selector->temps.items[part.temp].pieces : NULL;
    if (!piece)
        return part;
    unsigned start = part.part;
    piece = find_piece(piece, &start);
    if (piece->kind == part.kind || start + dwords > piece->dwords)
        return part;
    if (piece->kind == OPERAND_NONE)
        return dwords > 2 ? part : operand_part(operand_constant64(0), 0, dwords);
    return operand_part(*piece, start, dwords);
}

static Operand emit_sequence(Selector *selector, OperandKind file, const Operand *parts,
                             unsigned count) {
    unsigned dwords = 0;
    for (unsigned i = 0; i < count; i++)
        dwords += parts[i].dwords;
    Operand tuple = new_temp(selector, file, dwords);
    Inst *sequence = emit(selector, OP_REG_SEQUENCE, 1, count + 1, NULL);
    inst_defs(sequence)[0] = tuple;
    memcpy(inst_sources(sequence), parts, count * sizeof(Operand));
    selector->temps.items[tuple.temp].pieces = inst_sources(sequence);
    return tuple;
}

// Reading across two pieces would keep all of a wide tuple in one run of registers.
static bool pins_wide_tuple(const Selector *selector, Operand part) {
    const Operand *piece = selector->temps.items[part.temp].pieces;
    unsigned width = selector->mir->temps.items[part.temp].dwords;
    if (!piece || width <= MAX_TUPLE_KEPT_FOR_PART || part.dwords == width)
        return false;
    unsigned start = part.part;
    piece = find_piece(piece, &start);
    return start + part.dwords > piece->dwords;
}

// The parts as one operand if they already lie side by side, else OPERAND_NONE.
static Operand existing_tuple(const Selector *selector, const Operand *parts, unsigned count) {
    Operand tuple = parts[0];
    if (!operand_is_temp(tuple))
        return operand_none();
    for (unsigned i = 1; i < count; i++) {
        if (!operand_is_temp(parts[i]) || parts[i].temp != tuple.temp ||
            parts[i].part != tuple.part + tuple.dwords)
            return operand_none();
        tuple.dwords += parts[i].dwords;
    }
    bool is_aligned =
        tuple.part % register_alignment(selector->chip, tuple.kind, tuple.dwords) == 0;
    return is_aligned && !pins_wide_tuple(selector, tuple) ? tuple : operand_none();
}

// Pairs and triples of coordinates come again and again. A second tuple would take copies.
static Operand recent_tuple(Selector *selector, OperandKind file, const Operand *parts,
                            unsigned count) {
    RecentCopy *recent = &selector->recent_tuples[parts[0].temp % RECENT_TUPLE_COUNT];
    bool is_same = recent->copy.kind == file && recent->block == selector->block &&
                   recent->copy.dwords == count;
    for (unsigned i = 0; i < count && is_same; i++)
        is_same = same_operand(selector->temps.items[recent->copy.temp].pieces[i], parts[i]);
    if (!is_same)
        *recent = (RecentCopy){.copy = emit_sequence(selector, file, parts, count),
                               .block = selector->block};
    return recent->copy;
}

static bool ends_in_two_words(const Operand *parts) {
    for (unsigned i = 0; i < 4; i++)
        if (parts[i].dwords != 1 || operand_is_constant(parts[i]) != (i >= 2))
            return false;
    return true;
}

Operand join_parts(Selector *selector, const Operand *parts, unsigned count) {
    if (count == 1 && parts[0].kind != OPERAND_NONE)
        return parts[0];
    if (count == 2 && parts[0].dwords + parts[1].dwords == 2 && operand_is_constant(parts[0]) &&
        operand_is_constant(parts[1]))
        return operand_constant64((uint64_t)parts[1].constant.low << 32 | parts[0].constant.low);
    Operand existing = existing_tuple(selector, parts, count);
    if (existing.kind != OPERAND_NONE)
        return existing;
    OperandKind file = OPERAND_SGPR;
    bool is_short = count <= MAX_REUSED_TUPLE_DWORDS;
    for (unsigned i = 0; i < count; i++) {
        file = operand_is_vector(parts[i]) ? OPERAND_VGPR : file;
        is_short &= parts[i].dwords == 1 && !operand_is_constant(parts[i]);
    }
    // The resources of a kernel end alike, and one move can copy both words from the last.
    if (file == OPERAND_SGPR && count == 4 && ends_in_two_words(parts)) {
        Operand both =
            operand_constant64((uint64_t)parts[3].constant.low << 32 | parts[2].constant.low);
        return emit_sequence(selector, file,
                             (Operand[]){parts[0], parts[1], to_sgpr(selector, both)}, 3);
    }
    return (is_short ? recent_tuple : emit_sequence)(selector, file, parts, count);
}

static Operand emit_copy(Selector *selector, Operand operand, OperandKind file) {
    const Operand *pieces =
        operand_is_temp(operand) ? selector->temps.items[operand.temp].pieces : NULL;
    if (pieces && operand.kind == OPERAND_SGPR &&
        operand.dwords == selector->mir->temps.items[operand.temp].dwords) {
        unsigned count = 0;
        for (unsigned filled = 0; filled < operand.dwords; count++)
            filled += pieces[count].dwords;
        return emit_sequence(selector, file, pieces, count);
    }
    Operand copy = new_temp(selector, file, operand.dwords);
    EMIT(selector, OP_COPY, 1, copy, operand);
    return copy;
}

static bool can_reuse(const Selector *selector, const RecentCopy *recent) {
    if (recent->block == selector->preheader)
        return operand_is_constant(recent->original) &&
               recent->age == UINT32_MAX; // It was put there for this loop.
    uint32_t now = mir_block(selector->mir, selector->block)->insts.count;
    return recent->block == selector->block &&
           (recent->copy.kind == OPERAND_SGPR || now - recent->age < VGPR_COPY_LIFETIME);
}

// A constant that a loop needs in a register is made once, before the loop.
static RecentCopy make_copy(Selector *selector, Operand operand, OperandKind file) {
    BlockId current = selector->block;
    bool hoists = operand_is_constant(operand) && selector->preheader != NO_BLOCK &&
                  mir_block(selector->mir, current)->loop_depth <= MAX_DEPTH_OF_HOISTING &&
                  selector->hoisted_constants[selector->preheader] < MAX_CONSTANTS_HOISTED_PER_LOOP;
    if (hoists) {
        selector->block = selector->preheader;
        selector->hoisted_constants[selector->preheader]++;
    }
    RecentCopy made = {operand, emit_copy(selector, operand, file), selector->block, UINT32_MAX};
    if (!hoists)
        made.age = mir_block(selector->mir, current)->insts.count;
    selector->block = current;
    return made;
}

static RecentCopy *recent_copy_of(Selector *selector, Operand operand, OperandKind file) {
    uint64_t hash = hash_mix(hash_mix(file, operand.constant.high), operand.constant.low);
    return &selector->recent_copies[hash % RECENT_COPY_COUNT];
}

Operand to_file(Selector *selector, Operand operand, OperandKind file) {
    if (operand.kind == file)
        return operand;
    uint16_t modifiers = operand.modifiers;
    operand.modifiers = 0;
    RecentCopy *recent = recent_copy_of(selector, operand, file);
    if (recent->copy.kind != file || !same_operand(recent->original, operand) ||
        !can_reuse(selector, recent))
        *recent = make_copy(selector, operand, file);
    else if (recent->block == selector->block)
        recent->age = mir_block(selector->mir, selector->block)->insts.count;
    Operand copy = recent->copy;
    copy.modifiers = modifiers;
    return copy;
}
