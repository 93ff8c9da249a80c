// The pseudo instructions of a MIR file: wavelc's own, and those of llc that it only carries.
#include "mir/foreign.h"
#include "mir/reader.h"

// The explicit sources come before the implicit ones.
static uint32_t count_explicit(Reader *reader, const WrittenInst *written) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < written->sources.count; i++) {
        if (written->sources.items[i].is_implicit)
            continue;
        if (count++ != i)
            FAIL_AT_TEXT(reader, written->sources.items[i].text,
                         "an explicit operand follows an implicit one");
    }
    return count;
}

static Inst begin_pseudo(Reader *reader, const WrittenInst *written, Opcode opcode,
                         uint32_t sources) {
    Inst inst = new_written_inst(reader, written, opcode, written->results.count, sources);
    for (uint32_t i = 0; i < inst.def_count; i++)
        inst_defs(&inst)[i] = written->results.items[i].operand;
    return inst;
}

static void add_extras_from(Reader *reader, const WrittenInst *written, uint32_t first,
                            Inst *inst) {
    for (uint32_t i = first; i < written->sources.count; i++)
        add_extra(reader, inst, &written->sources.items[i]);
}

// A constant takes the width of the place that it fills.
static Operand pseudo_source(Reader *reader, WrittenInst *written, uint32_t written_index,
                             uint32_t source_index, unsigned dwords) {
    Field field = {FIELD_SOURCE, (uint8_t)MIN(source_index, UINT8_MAX), 0};
    Slot slot = {.type = SLOT_BITS, .dwords = dwords > 1 ? 2 : 1};
    Operand source =
        written_operand(reader, written, &written->sources.items[written_index], field, slot);
    if (source.kind == OPERAND_BLOCK)
        FAIL_AT_TEXT(reader, written->sources.items[written_index].text, "a block is not a value");
    if (!operand_is_register(source))
        source.dwords = (uint8_t)dwords;
    return source;
}

static void require_pairs(Reader *reader, const WrittenInst *written, uint32_t count,
                          const char *of) {
    if (written->results.count != 1 || count % 2 != 0)
        FAIL_AT_TEXT(reader, written->name, "%.*s takes one result, and pairs of a value and a %s",
                     STRING_ARGS(written->name), of);
}

// Until order_phi_sources, the notes' source_order holds the blocks.
static Inst build_phi(Reader *reader, WrittenInst *written) {
    uint32_t count = count_explicit(reader, written);
    require_pairs(reader, written, count, "block");
    Operand result = written->results.items[0].operand;
    Inst phi = begin_pseudo(reader, written, operand_is_vector(result) ? OP_PHI : OP_LINEAR_PHI,
                            count / 2);
    for (uint32_t i = 0; i < count; i += 2) {
        const Written *block = &written->sources.items[i + 1];
        if (block->kind != WRITTEN_OPERAND || block->operand.kind != OPERAND_BLOCK)
            FAIL_AT_TEXT(reader, block->text, "expected a block");
        inst_sources(&phi)[i / 2] = pseudo_source(reader, written, i, i / 2, result.dwords);
        vec_push(reader->arena, &written->notes.source_order, block->operand.target.index);
    }
    add_extras_from(reader, written, count, &phi);
    return phi;
}

static void order_phi(Reader *reader, const MirBlock *block, Inst *phi) {
    MirFunction *function = reader->function;
    const IndexList *predecessors = &block->predecessors[phi_graph(phi)];
    if (phi->source_count != predecessors->count)
        fail_at(mir_failure(function), phi->position,
                "the phi has %u values, but its block has %u predecessors", phi->source_count,
                predecessors->count);
    const Operand *written =
        arena_copy(function->scratch, phi->operands, inst_operand_count(phi) * sizeof(Operand));
    bool *filled = NEW_ARRAY(function->scratch, bool, predecessors->count);
    const IndexList *order = &inst_notes(function, phi)->source_order;
    for (uint32_t i = 0; i < order->count; i++) {
        uint32_t place = 0;
        while (place < predecessors->count &&
               (filled[place] || predecessors->items[place] != order->items[i]))
            place++;
        if (place == predecessors->count)
            fail_at(mir_failure(function), phi->position,
                    "value %u of the phi is not from another predecessor", i + 1);
        filled[place] = true;
        inst_sources(phi)[place] = written[phi->def_count + i];
        order->items[i] = place;
    }
}

void order_phi_sources(Reader *reader, MirBlock *block) {
    VEC_FOR_EACH (inst, &block->insts)
        if (inst_is_phi(inst))
            order_phi(reader, block, inst);
}

// False if a part is 16 bits or not the width of its value, which only a foreign one may be.
static bool sequence_is_of_dwords(Reader *reader, const WrittenInst *written) {
    uint32_t count = count_explicit(reader, written);
    require_pairs(reader, written, count, "sub-register");
    for (uint32_t i = 0; i < count; i += 2) {
        Operand value = written->sources.items[i].operand;
        const Written *part = &written->sources.items[i + 1];
        if (part->kind != WRITTEN_SUB_REGISTER)
            return false;
        if ((part->operand.flags & REGISTER_HALF) ||
            (operand_is_register(value) && value.dwords != part->operand.dwords))
            return false;
    }
    return true;
}

static Inst build_sequence(Reader *reader, WrittenInst *written) {
    uint32_t count = count_explicit(reader, written);
    unsigned dwords = written->results.items[0].operand.dwords;
    Inst inst = begin_pseudo(reader, written, OP_REG_SEQUENCE, dwords);
    IndexList *order = &written->notes.source_order;
    for (uint32_t i = 0; i < count; i += 2)
        vec_push(reader->arena, order, NOT_FOUND);
    inst.source_count = 0;
    for (unsigned next = 0; next < dwords;
         next += inst_sources(&inst)[inst.source_count++].dwords) {
        uint32_t i = 0;
        while (i < count && written->sources.items[i + 1].operand.part != next)
            i += 2;
        if (i == count) {
            inst_sources(&inst)[inst.source_count] = (Operand){.kind = OPERAND_NONE, .dwords = 1};
            vec_push(reader->arena, order, inst.source_count);
            continue;
        }
        order->items[i / 2] = inst.source_count;
        inst_sources(&inst)[inst.source_count] = pseudo_source(
            reader, written, i, inst.source_count, written->sources.items[i + 1].operand.dwords);
    }
    uint32_t unplaced = index_list_find(order, NOT_FOUND);
    if (unplaced != NOT_FOUND)
        FAIL_AT_TEXT(reader, written->sources.items[2 * unplaced + 1].text,
                     "the sub-register overlaps another, or is outside the result");
    add_extras_from(reader, written, count, &inst);
    return inst;
}

static Inst build_fence(Reader *reader, WrittenInst *written) {
    const Written *numbers = written->sources.items;
    if (written->results.count || count_explicit(reader, written) != 2 ||
        numbers[0].kind != WRITTEN_NUMBER || numbers[1].kind != WRITTEN_NUMBER)
        FAIL_AT_TEXT(reader, written->name,
                     "ATOMIC_FENCE takes the numbers of an ordering and a scope");
    const Chip *chip = reader->function->chip;
    Inst fence = begin_pseudo(reader, written, OP_ATOMIC_FENCE, 0);
    Field scope = {FIELD_FENCE_SCOPE, 0, 0};
    set_number(chip, &fence, (Field){FIELD_FENCE_ORDERING, 0, 0}, numbers[0].number);
    set_number(chip, &fence, scope, numbers[1].number);
    if (fence.memory.ordering == ORDERING_NONE)
        FAIL_AT_TEXT(reader, numbers[0].text, "unknown ordering");
    vec_push(
        reader->arena, &written->notes.numbers,
        (WrittenNumber){FIELD_FENCE_SCOPE, 0, get_number(chip, &fence, scope), numbers[1].number});
    add_extras_from(reader, written, 2, &fence);
    return fence;
}

// In wavelc's own MIR the implicit operands are the sources. llc leaves out the return address.
static Inst build_return(Reader *reader, WrittenInst *written) {
    if (written->results.count || count_explicit(reader, written))
        FAIL_AT_TEXT(reader, written->name, "SI_RETURN has only implicit operands");
    if (!reader->function->foreign) {
        Inst inst = begin_pseudo(reader, written, OP_SI_RETURN, written->sources.count);
        for (uint32_t i = 0; i < inst.source_count; i++) {
            inst_sources(&inst)[i] = pseudo_source(reader, written, i, i, 1);
            if (!operand_is_register(inst_sources(&inst)[i]))
                FAIL_AT_TEXT(reader, written->sources.items[i].text,
                             "an implicit operand must be a register");
        }
        return inst;
    }
    Inst inst = begin_pseudo(reader, written, OP_SI_RETURN, 1);
    inst_sources(&inst)[0] = operand_physical(REG_RETURN_ADDRESS, 2);
    inst_sources(&inst)[0].flags = REGISTER_UNDEF;
    add_extras_from(reader, written, 0, &inst);
    return inst;
}

static Inst build_plain_pseudo(Reader *reader, WrittenInst *written, Opcode opcode) {
    uint32_t count = count_explicit(reader, written);
    Inst inst = begin_pseudo(reader, written, opcode, count);
    bool copies = opcode == OP_COPY || opcode == OP_PARALLEL_COPY;
    for (uint32_t i = 0; i < count; i++) {
        unsigned dwords = copies && i < inst.def_count ? inst_defs(&inst)[i].dwords : 1;
        if (opcode == OP_LANES_BRANCH)
            dwords = chip_mask_dwords(reader->function->chip);
        if (opcode == OP_SPLIT && inst.def_count > 1)
            dwords = 2;
        inst_sources(&inst)[i] = pseudo_source(reader, written, i, i, dwords);
    }
    add_extras_from(reader, written, count, &inst);
    return inst;
}

// The text and the number of ties come before the sources.
static Inst build_assembly(Reader *reader, WrittenInst *written, Opcode opcode) {
    const Written *leading = written->sources.items;
    if (written->sources.count < 2 || !string_starts_with(leading[0].text, "&\"") ||
        leading[1].kind != WRITTEN_NUMBER ||
        (uint64_t)leading[1].number > MIN(written->results.count, written->sources.count - 2))
        FAIL_AT_TEXT(reader, written->name, "expected a text and the number of ties");
    Scanner quoted = scanner_over(&reader->scanner, leading[0].text);
    scan_expect(&quoted, "&");
    String text = scan_quoted(&quoted, reader->arena);
    written->sources.items += 2;
    written->sources.count -= 2;
    written->sources.capacity -= 2;
    Inst inst = build_plain_pseudo(reader, written, opcode);
    inst.assembly = (AssemblyFields){text.bytes, text.length, (uint16_t)leading[1].number};
    return inst;
}

static PieceKind piece_kind(const Written *written) {
    if (written->kind != WRITTEN_OPERAND)
        return PIECE_TEXT;
    if (!operand_is_register(written->operand))
        return written->operand.kind == OPERAND_BLOCK ? PIECE_SOURCE : PIECE_TEXT;
    if (written->is_implicit)
        return PIECE_IMPLICIT;
    return written->operand.flags & REGISTER_IMPLICIT_DEF ? PIECE_DEFINITION : PIECE_SOURCE;
}

static Inst build_foreign(Reader *reader, WrittenInst *written, unsigned traits) {
    uint32_t sources = 0;
    VEC_FOR_EACH (source, &written->sources)
        sources += piece_kind(source) == PIECE_SOURCE;
    Inst inst = begin_pseudo(reader, written, OP_FOREIGN, sources);
    inst.flags |= traits & FOREIGN_TERMINATOR ? INST_TERMINATOR : 0;
    written->notes.name = written->name;
    sources = 0;
    VEC_FOR_EACH (source, &written->sources) {
        PieceKind kind = piece_kind(source);
        if (kind == PIECE_SOURCE)
            inst_sources(&inst)[sources++] = source->operand;
        else if (kind != PIECE_TEXT)
            add_extra(reader, &inst, source);
        if (kind == PIECE_IMPLICIT && string_is(written->name, "INLINEASM")) // It means all of VCC.
            inst_extras(&inst)[inst.extra_count - 1] = source->operand;
        vec_push(reader->arena, &written->notes.pieces,
                 (Piece){kind, kind == PIECE_TEXT ? source->text : source->tie});
    }
    return inst;
}

// The pseudos that llc does not have are only for wavelc's own MIR.
static bool is_known_to_llc(Opcode opcode) {
    switch (opcode) {
    case OP_PHI:
    case OP_COPY:
    case OP_IMPLICIT_DEF:
    case OP_REG_SEQUENCE:
    case OP_ATOMIC_FENCE:
    case OP_SCHED_BARRIER:
    case OP_SI_PC_ADD_REL_OFFSET:
    case OP_SI_RETURN: return true;
    default: return false;
    }
}

static Opcode find_pseudo(const Reader *reader, String name) {
    for (Opcode opcode = OP_NONE + 1; opcode_format(opcode) == FORMAT_PSEUDO; opcode++)
        if (string_is(name, opcode_name(opcode)) && opcode != OP_FOREIGN &&
            (!reader->function->foreign || is_known_to_llc(opcode)))
            return opcode;
    return OP_NONE;
}

bool build_pseudo(Reader *reader, WrittenInst *written, Inst *inst) {
    Opcode opcode = find_pseudo(reader, written->name);
    unsigned traits = find_foreign_opcode(written->name);
    if (opcode == OP_NONE && !traits)
        return false;
    if (opcode == OP_NONE || (opcode == OP_REG_SEQUENCE && !sequence_is_of_dwords(reader, written)))
        *inst = build_foreign(reader, written, traits);
    else if (opcode == OP_PHI || opcode == OP_LINEAR_PHI)
        *inst = build_phi(reader, written);
    else if (opcode == OP_REG_SEQUENCE)
        *inst = build_sequence(reader, written);
    else if (opcode == OP_ATOMIC_FENCE)
        *inst = build_fence(reader, written);
    else if (opcode == OP_INLINE_ASM || opcode == OP_ASM_NOTE)
        *inst = build_assembly(reader, written, opcode);
    else if (opcode == OP_SI_RETURN)
        *inst = build_return(reader, written);
    else
        *inst = build_plain_pseudo(reader, written, opcode);
    written->notes.usual.opcode = inst->opcode;
    return true;
}
