// Parallel copies as instructions. A move is ready when nothing still needs what it overwrites;
// when none is, the rest are cycles. Ready neighbours share an instruction where the chip has one.
#include "isa/legality.h"
#include "regalloc/frame.h"
#include "regalloc/passes.h"

#define DONE UINT32_MAX

typedef struct {
    uint32_t readers; // Moves that have yet to read its destination, or DONE.
    uint32_t feeder;  // One more than the move that overwrites its source, or 0.
} MoveState;

typedef struct Sequencer {
    Move *moves; // In order of destination.
    uint32_t count;
    VEC(MoveState) states;
    IndexList ready;
} Sequencer;

Emitter new_emitter(MirFunction *function) {
    return (Emitter){.function = function,
                     .spares = {.sgpr = REG_NONE, .vgpr = REG_NONE, .second_vgpr = REG_NONE},
                     .sequencer = NEW(function->scratch, Sequencer)};
}

Inst *emit_inst(Emitter *emitter, Opcode opcode, unsigned def_count, unsigned count,
                const Operand *operands) {
    Inst inst = mir_new_inst(emitter->function, opcode, def_count, count - def_count, operands);
    inst.position = emitter->position;
    return mir_append(emitter->function, emitter->out, inst);
}

bool scc_is_live(Emitter *emitter) {
    for (; emitter->following != emitter->following_end; emitter->following++) {
        const Inst *inst = emitter->following;
        if (opcode_table[inst->opcode].implicit_uses & IMPLICIT_SCC)
            return true;
        for (uint32_t i = inst->def_count; i < inst_operand_count(inst); i++)
            if (operand_overlaps(inst->operands[i], REG_SCC, 1))
                return true;
        if (opcode_table[inst->opcode].implicit_defs & IMPLICIT_SCC)
            return false;
    }
    return false;
}

Operand spare_register(const Emitter *emitter, unsigned reg) {
    if (reg == REG_NONE)
        fail_at(mir_failure(emitter->function), emitter->position,
                "this copy needs a spare register, and none is known to be free");
    return operand_physical(reg, 1);
}

static Location location_kind(Location location) {
    return location & ~(Location)LOCATION_NUMBER_MASK;
}

static bool location_is_in(Location location, OperandKind file) {
    return location_is_register(location) && register_file(location) == file;
}

static uint32_t scratch_offset(Location location) {
    return 4 * (location & LOCATION_NUMBER_MASK);
}

static Operand lane_vgpr(const Emitter *emitter, Location lane) {
    unsigned index = (lane & LOCATION_NUMBER_MASK) / emitter->function->chip->wave_size;
    return operand_physical(emitter->lane_vgprs[index], 1);
}

static Operand lane_number(const Emitter *emitter, Location lane) {
    return operand_constant((lane & LOCATION_NUMBER_MASK) % emitter->function->chip->wave_size);
}

static void emit_short(Emitter *emitter, Opcode opcode, Operand to, Operand from) {
    EMIT(emitter, opcode, 1, to, from)->encoding = ENCODING_E32;
}

static bool is_inline_constant(const Chip *chip, Operand operand) {
    return operand_is_constant(operand) &&
           constant_is_inline(chip, operand.dwords == 1 ? SLOT_I32 : SLOT_U64,
                              operand_bits(operand));
}

static void emit_to_vgpr(Emitter *emitter, Operand to, Operand from) {
    if (from.kind == OPERAND_AGPR)
        EMIT(emitter, OP_V_ACCVGPR_READ_B32, 1, to, from);
    else
        emit_short(emitter, OP_V_MOV_B32, to, from);
}

static Operand carry_in_vgpr(Emitter *emitter, Operand from) {
    Operand spare = spare_register(emitter, emitter->spares.vgpr);
    emit_to_vgpr(emitter, spare, from);
    return spare;
}

static void emit_to_agpr(Emitter *emitter, Operand to, Operand from) {
    const Chip *chip = emitter->function->chip;
    bool unified = chip_has(chip, FEATURE_UNIFIED_VGPR_FILE);
    if (from.kind == OPERAND_AGPR && unified) {
        emit_short(emitter, OP_V_ACCVGPR_MOV_B32, to, from);
        return;
    }
    if (from.kind != OPERAND_VGPR && !is_inline_constant(chip, from) &&
        !(from.kind == OPERAND_SGPR && unified))
        from = carry_in_vgpr(emitter, from);
    EMIT(emitter, OP_V_ACCVGPR_WRITE_B32, 1, to, from);
}

static void emit_to_register(Emitter *emitter, Operand to, Operand from) {
    if (to.kind == OPERAND_VGPR)
        emit_to_vgpr(emitter, to, from);
    else if (to.kind == OPERAND_AGPR)
        emit_to_agpr(emitter, to, from);
    else if (from.kind == OPERAND_AGPR)
        emit_short(emitter, OP_V_READFIRSTLANE_B32, to, carry_in_vgpr(emitter, from));
    else if (from.kind == OPERAND_VGPR)
        emit_short(emitter, OP_V_READFIRSTLANE_B32, to, from);
    else if (to.reg == REG_SCC)
        EMIT(emitter, OP_S_CMP_LG_U32, 0, from, operand_constant(0));
    else if (operand_overlaps(from, REG_SCC, 1))
        EMIT(emitter, OP_S_CSELECT_B32, 1, to, operand_constant(1), operand_constant(0));
    else
        EMIT(emitter, OP_S_MOV_B32, 1, to, from);
}

static bool memory_can_use(const Chip *chip, Location location) {
    return location_is_in(location, OPERAND_VGPR) ||
           (location_is_in(location, OPERAND_AGPR) && chip_has(chip, FEATURE_UNIFIED_VGPR_FILE));
}

// Reads a spilled source, straight into the destination if it can.
static Operand emit_read(Emitter *emitter, Move move) {
    if (move.from_constant)
        return operand_constant(move.from);
    if (location_is_register(move.from))
        return operand_physical(move.from, 1);
    if (location_kind(move.from) == LOCATION_LANE) {
        Operand result =
            spare_register(emitter, location_is_register(move.to) ? move.to : emitter->spares.sgpr);
        EMIT(emitter, OP_V_READLANE_B32, 1, result, lane_vgpr(emitter, move.from),
             lane_number(emitter, move.from));
        return result;
    }
    Operand result = spare_register(
        emitter, memory_can_use(emitter->function->chip, move.to) ? move.to : emitter->spares.vgpr);
    emit_scratch_access(emitter, false, result, scratch_offset(move.from));
    return result;
}

static void emit_move(Emitter *emitter, Move move) {
    const Chip *chip = emitter->function->chip;
    Operand from = emit_read(emitter, move);
    if (location_is_register(move.to)) {
        if (!operand_overlaps(from, move.to, 1))
            emit_to_register(emitter, operand_physical(move.to, 1), from);
    } else if (location_kind(move.to) == LOCATION_LANE) {
        if (operand_is_constant(from) && !is_inline_constant(chip, from)) {
            Operand spare = spare_register(emitter, emitter->spares.sgpr);
            emit_to_register(emitter, spare, from);
            from = spare;
        }
        Operand vgpr = lane_vgpr(emitter, move.to);
        EMIT(emitter, OP_V_WRITELANE_B32, 1, vgpr, from, lane_number(emitter, move.to), vgpr);
    } else {
        if (operand_is_constant(from) || !memory_can_use(chip, from.reg))
            from = carry_in_vgpr(emitter, from);
        emit_scratch_access(emitter, true, from, scratch_offset(move.to));
    }
}

static bool is_aligned(const Chip *chip, Location reg, unsigned dwords) {
    return reg % register_alignment(chip, register_file(reg), dwords) == 0;
}

// Whether the second move takes up where the first leaves off.
static bool moves_adjoin(Move first, Move second) {
    return second.to == first.to + 1 && first.from_constant == second.from_constant &&
           (first.from_constant || second.from == first.from + 1);
}

static bool emit_register_pair(Emitter *emitter, const Move *moves) {
    const Chip *chip = emitter->function->chip;
    Operand to = operand_physical(moves[0].to, 2);
    Operand from = moves[0].from_constant
                       ? operand_constant64((uint64_t)moves[1].from << 32 | moves[0].from)
                       : operand_physical(moves[0].from, 2);
    if (to.reg % 2 || to.reg == REG_M0 ||
        (!moves[0].from_constant && (from.reg % 2 || from.reg == REG_M0)) ||
        from.kind == OPERAND_AGPR || to.kind == OPERAND_AGPR)
        return false;
    bool fits = !moves[0].from_constant || is_inline_constant(chip, from);
    uint64_t bits = fits ? 0 : operand_bits(from);
    if (to.kind == OPERAND_SGPR && bits && is_power_of_two((bits >> trailing_zeros(bits)) + 1)) {
        EMIT(emitter, OP_S_BFM_B64, 1, to,
             operand_constant(bit_length(bits) - trailing_zeros(bits)),
             operand_constant(trailing_zeros(bits)));
    } else if (to.kind == OPERAND_SGPR) {
        if (from.kind == OPERAND_VGPR || !(fits || operand_bits(from) <= INT32_MAX))
            return false;
        EMIT(emitter, OP_S_MOV_B64, 1, to, from);
    } else if (fits && chip_has_opcode(chip, OP_V_MOV_B64)) {
        emit_short(emitter, OP_V_MOV_B64, to, from);
    } else if (chip_has_opcode(chip, OP_V_PK_MOV_B32) &&
               (!moves[0].from_constant || operand_bits(from) == 0)) {
        from.modifiers = MOD_OP_SEL_HI;
        Operand high = from;
        high.modifiers |= moves[0].from_constant ? 0 : MOD_HIGH;
        EMIT(emitter, OP_V_PK_MOV_B32, 1, to, from, high);
    } else {
        return false;
    }
    return true;
}

// Emits the first of some adjoining moves, and as many more as fit with it. Returns how many.
static unsigned emit_adjoining(Emitter *emitter, const Move *moves, unsigned count) {
    const Chip *chip = emitter->function->chip;
    Move first = moves[0];
    bool from_register = !first.from_constant && location_is_register(first.from);
    if (count > 1 && location_is_register(first.to) && (first.from_constant || from_register) &&
        emit_register_pair(emitter, moves))
        return 2;

    bool is_store = location_kind(first.to) == LOCATION_SCRATCH;
    Location reg = is_store ? first.from : first.to;
    Location memory = is_store ? first.to : first.from;
    count = MIN(count, widest_scratch_access(chip));
    if (count > 1 && !first.from_constant && location_kind(memory) == LOCATION_SCRATCH &&
        memory_can_use(chip, reg) && is_aligned(chip, reg, count)) {
        emit_scratch_access(emitter, is_store, operand_physical(reg, count),
                            scratch_offset(memory));
        return count;
    }
    emit_move(emitter, first);
    return 1;
}

// Sorts the moves and drops those that do nothing. They nearly always come in order.
static uint32_t sort_moves(Move *moves, uint32_t count) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        Move move = moves[i];
        if (!move.from_constant && move.from == move.to)
            continue;
        uint32_t place = kept++;
        for (; place > 0 && moves[place - 1].to > move.to; place--)
            moves[place] = moves[place - 1];
        moves[place] = move;
    }
    return kept;
}

static uint32_t find_feeder(const Sequencer *sequencer, Move move) {
    uint32_t low = 0;
    for (uint32_t high = sequencer->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (sequencer->moves[middle].to < move.from)
            low = middle + 1;
        else
            high = middle;
    }
    bool found = low < sequencer->count && sequencer->moves[low].to == move.from;
    return found && !move.from_constant ? low + 1 : 0;
}

static void note_source_read(Sequencer *sequencer, uint32_t index) {
    MoveState *states = sequencer->states.items;
    uint32_t feeder = states[index].feeder;
    states[index].feeder = 0;
    if (feeder && --states[feeder - 1].readers == 0)
        sequencer->ready.items[sequencer->ready.count++] = feeder - 1;
}

// Emits a ready move, with the ready ones that adjoin it.
static void emit_ready(Emitter *emitter, uint32_t index) {
    Sequencer *sequencer = emitter->sequencer;
    const Move *moves = sequencer->moves;
    MoveState *states = sequencer->states.items;
    uint32_t first = index;
    uint32_t end = index + 1;
    while (first > 0 && states[first - 1].readers == 0 &&
           moves_adjoin(moves[first - 1], moves[first]))
        first--;
    while (end < sequencer->count && states[end].readers == 0 &&
           moves_adjoin(moves[end - 1], moves[end]))
        end++;
    while (first < end) {
        for (unsigned count = emit_adjoining(emitter, &moves[first], end - first); count--;
             first++) {
            states[first].readers = DONE;
            note_source_read(sequencer, first);
        }
    }
}

static void emit_swap(Emitter *emitter, Operand a, Operand b) {
    if (chip_has_opcode(emitter->function->chip, OP_V_SWAP_B32)) {
        EMIT(emitter, OP_V_SWAP_B32, 2, a, b, b, a)->encoding = ENCODING_E32;
        return;
    }
    EMIT(emitter, OP_V_XOR_B32, 1, a, a, b)->encoding = ENCODING_E32;
    EMIT(emitter, OP_V_XOR_B32, 1, b, a, b)->encoding = ENCODING_E32;
    EMIT(emitter, OP_V_XOR_B32, 1, a, a, b)->encoding = ENCODING_E32;
}

static bool cycle_stays_in(const Sequencer *sequencer, uint32_t start, OperandKind file) {
    uint32_t index = start;
    do {
        if (!location_is_in(sequencer->moves[index].to, file))
            return false;
        index = sequencer->states.items[index].feeder - 1;
    } while (index != start);
    return true;
}

static void swap_cycle(Emitter *emitter, uint32_t start) {
    const Sequencer *sequencer = emitter->sequencer;
    MoveState *states = sequencer->states.items;
    for (uint32_t index = start; states[index].readers != DONE; index = states[index].feeder - 1) {
        states[index].readers = DONE;
        if (states[index].feeder - 1 != start)
            emit_swap(emitter, operand_physical(sequencer->moves[index].to, 1),
                      operand_physical(sequencer->moves[index].from, 1));
    }
}

// A place to keep one value of a cycle that the cycle's other moves do not need.
static Location find_shelter(const Emitter *emitter, uint32_t start) {
    const Spares *spares = &emitter->spares;
    Location to = emitter->sequencer->moves[start].to;
    if (cycle_stays_in(emitter->sequencer, start, OPERAND_SGPR))
        return spare_register(emitter, spares->sgpr).reg;
    if (cycle_stays_in(emitter->sequencer, start, OPERAND_AGPR))
        return spare_register(emitter, spares->second_vgpr).reg;
    bool is_scalar = location_is_in(to, OPERAND_SGPR) || location_kind(to) == LOCATION_LANE;
    Location memory = is_scalar ? spares->scalar_memory : spares->vector_memory;
    return memory ? memory : spare_register(emitter, REG_NONE).reg;
}

static void break_cycle(Emitter *emitter, uint32_t start) {
    Sequencer *sequencer = emitter->sequencer;
    if (cycle_stays_in(sequencer, start, OPERAND_VGPR)) {
        swap_cycle(emitter, start);
        return;
    }
    Location shelter = find_shelter(emitter, start);
    emit_move(emitter, (Move){shelter, sequencer->moves[start].from, false});
    sequencer->moves[start].from = shelter;
    note_source_read(sequencer, start);
}

static void emit_all_ready(Emitter *emitter) {
    Sequencer *sequencer = emitter->sequencer;
    for (uint32_t i = 0; i < sequencer->ready.count; i++)
        if (sequencer->states.items[sequencer->ready.items[i]].readers != DONE)
            emit_ready(emitter, sequencer->ready.items[i]);
    sequencer->ready.count = 0;
}

void emit_parallel_copy(Emitter *emitter, Move *moves, uint32_t count) {
    count = sort_moves(moves, count);
    if (count <= 1) {
        if (count)
            emit_move(emitter, moves[0]);
        return;
    }
    Sequencer *sequencer = emitter->sequencer;
    sequencer->moves = moves;
    sequencer->count = count;
    vec_reserve(emitter->function->scratch, &sequencer->states, count);
    vec_reserve(emitter->function->scratch, &sequencer->ready, count);
    MoveState *states = memset(sequencer->states.items, 0, count * sizeof(MoveState));
    for (uint32_t i = 0; i < count; i++) {
        states[i].feeder = find_feeder(sequencer, moves[i]);
        if (states[i].feeder)
            states[states[i].feeder - 1].readers++;
    }
    for (uint32_t i = 0; i < count; i++)
        if (states[i].readers == 0)
            sequencer->ready.items[sequencer->ready.count++] = i;
    emit_all_ready(emitter);
    for (uint32_t i = 0; i < count; i++) {
        if (states[i].readers == DONE)
            continue;
        break_cycle(emitter, i);
        emit_all_ready(emitter);
    }
}

bool next_piece(Pieces *pieces) {
    const Inst *inst = pieces->inst;
    bool splits = inst->opcode == OP_SPLIT;
    bool joins = inst->opcode == OP_REG_SEQUENCE;
    if (pieces->next == (joins ? inst->source_count : inst->def_count))
        return false;
    uint32_t index = pieces->next++;
    pieces->def = joins ? 0 : index;
    pieces->source = splits ? 0 : index;
    pieces->def_offset = joins ? pieces->next_offset : 0;
    pieces->source_offset = splits ? pieces->next_offset : 0;
    pieces->dwords = joins ? inst_sources(inst)[index].dwords : inst_defs(inst)[index].dwords;
    pieces->next_offset += pieces->dwords;
    return true;
}

// The sources that have no Location, or none for their second dword.
static bool emit_special_piece(Emitter *emitter, Operand to, Operand from) {
    if (from.kind == OPERAND_STACK_SLOT) {
        emit_slot_address(emitter, to, from);
    } else if (from.kind == OPERAND_SYMBOL) {
        emit_to_register(emitter, to, from);
    } else if (from.kind == OPERAND_SGPR && from.reg >= REG_SHARED_BASE && to.dwords == 2) {
        CHECK(mir_failure(emitter->function), to.kind == OPERAND_SGPR);
        if (from.reg == REG_SCC)
            EMIT(emitter, OP_S_CSELECT_B64, 1, to, operand_constant64(1), operand_constant64(0));
        else
            EMIT(emitter, OP_S_MOV_B64, 1, to, from);
    } else {
        return false;
    }
    return true;
}

void emit_transfer(Emitter *emitter, const Inst *inst) {
    emitter->pieces.count = 0;
    for (Pieces pieces = {.inst = inst}; next_piece(&pieces);) {
        Operand from = inst_sources(inst)[pieces.source];
        if (from.kind == OPERAND_NONE || (operand_is_register(from) && from.flags & REGISTER_UNDEF))
            continue;
        Operand to =
            operand_physical(inst_defs(inst)[pieces.def].reg + pieces.def_offset, pieces.dwords);
        if (emit_special_piece(emitter, to, from))
            continue;
        for (unsigned i = 0; i < pieces.dwords; i++) {
            Operand dword = operand_part(from, pieces.source_offset + i, 1);
            bool is_constant = operand_is_constant(dword);
            vec_push(emitter->function->scratch, &emitter->pieces,
                     (Move){to.reg + i, is_constant ? dword.constant.low : dword.reg, is_constant});
        }
    }
    emit_parallel_copy(emitter, emitter->pieces.items, emitter->pieces.count);
}

static void lower_block(Emitter *emitter, MirBlock *block) {
    InstList old = block->insts;
    block->insts = (InstList){0};
    emitter->out = &block->insts;
    VEC_FOR_EACH (inst, &old) {
        emitter->position = inst->position;
        if (opcode_is_transfer(inst->opcode))
            emit_transfer(emitter, inst);
        else
            mir_append(emitter->function, emitter->out, *inst);
    }
}

void lower_copies(MirFunction *function) {
    if (!function->notes)
        return; // It did not come from a file, and the allocator leaves no copies.
    Emitter emitter = new_emitter(function);
    VEC_FOR_EACH (block, &function->blocks)
        lower_block(&emitter, block);
}
