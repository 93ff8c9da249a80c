#include "regalloc/frame.h"

#include "isa/legality.h"

enum {
    FIRST_SAVED_SGPR = 30,
    FIRST_SAVED_VGPR = 40,
    FIRST_SAVED_AGPR = 32,

    // The operand of s_setreg for all 32 bits of the two halves of FLAT_SCRATCH.
    HWREG_WHOLE = 31 << 11,
    HWREG_FLAT_SCRATCH_LO = 20 | HWREG_WHOLE,
    HWREG_FLAT_SCRATCH_HI = 21 | HWREG_WHOLE,
    FLAT_SCRATCH_OFFSET_SHIFT = 8, // Before gfx9 its high half is an offset in units of 256 bytes.

    // The last dword of the scratch resource.
    RESOURCE_ADD_THREAD_ID = 1 << 23,
    RESOURCE_INDEX_STRIDE_SHIFT = 21,
    RESOURCE_STRIDE_32 = 2,
    RESOURCE_STRIDE_64 = 3,
    RESOURCE_ELEMENT_SIZE_4 = 1 << 19,
    RESOURCE_GFX6_FORMAT = 0xF000,
    RESOURCE_GFX10_FORMAT = 0x31016000, // 32-bit floats, raw bounds checks, resource level 1.
};

static const uint32_t resource_formats[FAMILY_COUNT] = {
    [FAMILY_GFX6] = RESOURCE_ELEMENT_SIZE_4 | RESOURCE_GFX6_FORMAT,
    [FAMILY_GFX7] = RESOURCE_ELEMENT_SIZE_4 | RESOURCE_GFX6_FORMAT,
    [FAMILY_GFX8] = RESOURCE_ELEMENT_SIZE_4,
    [FAMILY_GFX10] = RESOURCE_GFX10_FORMAT,
};

// What COMPUTE_TMPRING_SIZE can say of one wave's scratch.
static uint64_t most_scratch_for_wave(const Chip *chip) {
    static const struct {
        uint16_t unit;
        uint8_t bits;
    } usual = {1024, 13},
      sizes[FAMILY_COUNT] = {[FAMILY_GFX11] = {256, 15}, [FAMILY_GFX12] = {256, 18}};
    return sizes[chip->family].bits ? sizes[chip->family].unit * low_bits(sizes[chip->family].bits)
                                    : usual.unit * low_bits(usual.bits);
}

static bool uses_scratch_insts(const Chip *chip) {
    return chip_has(chip, FEATURE_ARCHITECTED_FLAT_SCRATCH);
}

static Operand sgpr(unsigned reg) {
    return operand_physical(reg, 1);
}

static FileSet registers_between(unsigned first, unsigned end) {
    return set_without(lowest_registers(end), lowest_registers(first));
}

// Callee-saved registers alternate with the others in runs of eight.
FileSet callee_saved_registers(const Chip *chip, OperandKind file) {
    const uint64_t odd = UINT64_C(0xFF00FF00FF00FF00);
    const FileSet odd_runs = {{odd, odd, odd, odd}};
    if (file == OPERAND_VGPR)
        return set_without(odd_runs, lowest_registers(FIRST_SAVED_VGPR));
    if (file == OPERAND_SGPR) // The first and the last run are two registers longer.
        return set_without(registers_between(FIRST_SAVED_SGPR, REG_VCC),
                           set_common(odd_runs, registers_between(REG_STACK_POINTER, REG_VCC - 2)));
    return chip_has(chip, FEATURE_UNIFIED_VGPR_FILE)
               ? registers_between(FIRST_SAVED_AGPR, FILE_SIZE)
               : (FileSet){0};
}

static bool needs_realigning(const MirFunction *function, const StackSlot *slot) {
    return !function->is_kernel && slot->alignment > STACK_ALIGNMENT;
}

Frame start_frame(const MirFunction *function, bool has_calls) {
    Frame frame = {.has_calls = has_calls};
    VEC_FOR_EACH (slot, &function->stack_slots)
        if (slot->role == STACK_INCOMING)
            frame.dwords = (uint32_t)(round_up(slot->size, 4) / 4);
    return frame;
}

static bool needs_buffer_setup(const MirFunction *function, const Frame *frame) {
    const Resources *resources = &function->resources;
    return function->is_kernel && !uses_scratch_insts(function->chip) &&
           (resources->scratch_bytes || resources->uses_dynamic_stack || frame->has_calls);
}

void finish_frame(MirFunction *function, Frame *frame) {
    uint64_t size = frame->dwords * UINT64_C(4);
    VEC_FOR_EACH (slot, &function->stack_slots) {
        if (slot->role != STACK_LOCAL)
            continue;
        // The address of such a slot is rounded down when it is taken.
        if (needs_realigning(function, slot))
            size = round_up(size, STACK_ALIGNMENT) + slot->alignment - STACK_ALIGNMENT;
        else
            size = round_up(size, MAX(slot->alignment, 1));
        slot->offset = (uint32_t)size;
        size += slot->size;
    }
    size = round_up(
        size, frame->has_calls || function->resources.uses_dynamic_stack ? STACK_ALIGNMENT : 4);
    frame->callee_offset = (uint32_t)size;
    VEC_FOR_EACH (slot, &function->stack_slots)
        if (slot->role != STACK_LOCAL)
            slot->offset = slot->role == STACK_OUTGOING ? frame->callee_offset : 0;
    uint64_t most = most_scratch_for_wave(function->chip) / function->chip->wave_size;
    if (size > most)
        fail_at(mir_failure(function), function->global->position,
                "'%.*s' needs %llu bytes of scratch for each lane, but %s allows %llu",
                STRING_ARGS(function->global->name), (unsigned long long)size, function->chip->name,
                (unsigned long long)most);
    function->resources.scratch_bytes = (uint32_t)size;
    if (needs_buffer_setup(function, frame))
        function->inputs.enabled |= 1U << INPUT_SCRATCH_WAVE_OFFSET;
}

static void emit_flat_scratch_setup(Emitter *emitter, Operand wave_offset) {
    const MirFunction *function = emitter->function;
    const Chip *chip = function->chip;
    Operand low = sgpr(function->inputs.registers[INPUT_FLAT_SCRATCH_INIT]);
    Operand high = sgpr(low.reg + 1U);
    Operand scratch_low = sgpr(REG_FLAT_SCRATCH);
    Operand scratch_high = sgpr(REG_FLAT_SCRATCH_HI);
    if (!chip_has(chip, FEATURE_GLOBAL_INSTS)) { // A size and an offset, not yet an address.
        EMIT(emitter, OP_S_MOV_B32, 1, scratch_low, high);
        EMIT(emitter, OP_S_ADD_I32, 1, low, low, wave_offset);
        EMIT(emitter, OP_S_LSHR_B32, 1, scratch_high, low,
             operand_constant(FLAT_SCRATCH_OFFSET_SHIFT));
    } else if (!chip_has(chip, FEATURE_NULL_REGISTER)) { // Until then it is an operand.
        EMIT(emitter, OP_S_ADD_U32, 1, scratch_low, low, wave_offset);
        EMIT(emitter, OP_S_ADDC_U32, 1, scratch_high, high, operand_constant(0));
    } else {
        EMIT(emitter, OP_S_ADD_U32, 1, low, low, wave_offset);
        EMIT(emitter, OP_S_ADDC_U32, 1, high, high, operand_constant(0));
        EMIT(emitter, OP_S_SETREG_B32, 0, low, operand_constant(HWREG_FLAT_SCRATCH_LO));
        EMIT(emitter, OP_S_SETREG_B32, 0, high, operand_constant(HWREG_FLAT_SCRATCH_HI));
    }
}

// Without AMDHSA, the loader writes the address into the code.
static void emit_resource_from_relocations(Emitter *emitter) {
    const Chip *chip = emitter->function->chip;
    unsigned stride = chip->wave_size == 32 ? RESOURCE_STRIDE_32 : RESOURCE_STRIDE_64;
    static const char *const names[] = {"SCRATCH_RSRC_DWORD0", "SCRATCH_RSRC_DWORD1"};
    for (unsigned i = 0; i < COUNT_OF(names); i++) {
        GlobalId id =
            string_map_get(&emitter->function->module->global_names, string_from(names[i]));
        CHECK(mir_failure(emitter->function), id != 0);
        Operand symbol = {.kind = OPERAND_SYMBOL,
                          .dwords = 1,
                          .target = {.index = id, .relocation = RELOCATION_ABS32_LO}};
        EMIT(emitter, OP_S_MOV_B32, 1, sgpr(REG_SCRATCH_RESOURCE + i), symbol);
    }
    EMIT(emitter, OP_S_MOV_B32, 1, sgpr(REG_SCRATCH_RESOURCE + 2), operand_constant(UINT32_MAX));
    EMIT(emitter, OP_S_MOV_B32, 1, sgpr(REG_SCRATCH_RESOURCE + 3),
         operand_constant(resource_formats[chip->family] | RESOURCE_ADD_THREAD_ID |
                          stride << RESOURCE_INDEX_STRIDE_SHIFT));
}

static void emit_kernel_prologue(Emitter *emitter) {
    const KernelInputs *inputs = &emitter->function->inputs;
    Operand wave_offset = sgpr(inputs->registers[INPUT_SCRATCH_WAVE_OFFSET]);
    if (inputs->enabled >> INPUT_FLAT_SCRATCH_INIT & 1)
        emit_flat_scratch_setup(emitter, wave_offset);
    if (!(inputs->enabled >> INPUT_PRIVATE_SEGMENT_BUFFER & 1)) {
        if (wave_offset.reg < REG_SCRATCH_RESOURCE + SCRATCH_RESOURCE_DWORDS) {
            EMIT(emitter, OP_S_MOV_B32, 1, sgpr(REG_VCC), wave_offset);
            wave_offset = sgpr(REG_VCC);
        }
        emit_resource_from_relocations(emitter);
    }
    Operand low = sgpr(REG_SCRATCH_RESOURCE);
    Operand high = sgpr(REG_SCRATCH_RESOURCE + 1);
    EMIT(emitter, OP_S_ADD_U32, 1, low, low, wave_offset);
    EMIT(emitter, OP_S_ADDC_U32, 1, high, high, operand_constant(0));
}

static void emit_saves(Emitter *emitter, const MoveList *saves, bool restore) {
    emitter->pieces.count = 0;
    VEC_FOR_EACH (save, saves)
        vec_push(emitter->function->scratch, &emitter->pieces,
                 restore ? (Move){save->from, save->to, false} : *save);
    emit_parallel_copy(emitter, emitter->pieces.items, emitter->pieces.count);
}

// VCC holds nothing at either end of a function.
static void emit_whole_saves(Emitter *emitter, const MoveList *saves, bool restore) {
    if (saves->count == 0)
        return;
    const Chip *chip = emitter->function->chip;
    Operand vcc = operand_physical(REG_VCC, chip_mask_dwords(chip));
    Operand all = vcc.dwords == 1 ? operand_constant(UINT32_MAX) : operand_constant64(UINT64_MAX);
    EMIT(emitter, MASK_OPCODE(chip, S_OR_SAVEEXEC), 1, vcc, all);
    emit_saves(emitter, saves, restore);
    EMIT(emitter, MASK_OPCODE(chip, S_MOV), 1, mir_exec(emitter->function), vcc);
}

// A buffer's offset register counts the bytes of all lanes.
static Operand stack_distance(const Chip *chip, uint32_t bytes) {
    return operand_constant(bytes * (uses_scratch_insts(chip) ? 1 : chip->wave_size));
}

// A plain function keeps the stack pointer at the start of its frame, but for the call itself.
void emit_call(Emitter *emitter, const Frame *frame, const Inst *call) {
    MirFunction *function = emitter->function;
    Operand pointer = sgpr(REG_STACK_POINTER);
    Operand distance = stack_distance(function->chip, frame->callee_offset);
    if (function->is_kernel)
        EMIT(emitter, OP_S_MOV_B32, 1, pointer, distance);
    else if (frame->callee_offset)
        EMIT(emitter, OP_S_ADD_I32, 1, pointer, pointer, distance);
    Operand growth = sgpr(REG_STACK_GROWTH);
    if (function->resources.uses_dynamic_stack)
        EMIT(emitter, OP_S_ADD_I32, 1, pointer, pointer, growth);

    uint32_t count = call->def_count + call->source_count;
    Inst *swap = emit_inst(emitter, OP_S_SWAPPC_B64, 1, count + 2, NULL);
    Operand *next = swap->operands;
    *next++ = inst_defs(call)[0];
    for (uint32_t i = 0; i < call->source_count; i++)
        *next++ = inst_sources(call)[i];
    for (uint32_t i = 1; i < call->def_count; i++) {
        *next = inst_defs(call)[i];
        next++->flags = REGISTER_IMPLICIT_DEF;
    }
    *next++ = pointer;
    if (!uses_scratch_insts(function->chip))
        *next++ = operand_physical(REG_SCRATCH_RESOURCE, SCRATCH_RESOURCE_DWORDS);
    swap->source_count = 1;
    swap->extra_count = (uint8_t)(next - inst_extras(swap));

    if (!function->is_kernel && function->resources.uses_dynamic_stack)
        EMIT(emitter, OP_S_SUB_I32, 1, pointer, pointer, growth);
    if (!function->is_kernel && frame->callee_offset)
        EMIT(emitter, OP_S_SUB_I32, 1, pointer, pointer, distance);
}

void emit_prologue(Emitter *emitter, const Frame *frame) {
    if (needs_buffer_setup(emitter->function, frame))
        emit_kernel_prologue(emitter);
    emit_whole_saves(emitter, &frame->whole_saves, false);
    emit_saves(emitter, &frame->saves, false);
}

void emit_epilogue(Emitter *emitter, const Frame *frame) {
    emit_saves(emitter, &frame->saves, true);
    emit_whole_saves(emitter, &frame->whole_saves, true);
}

unsigned widest_scratch_access(const Chip *chip) {
    return uses_scratch_insts(chip) ? 4 : 1;
}

// For an offset that no immediate holds.
static Operand emit_far_base(Emitter *emitter, uint32_t offset) {
    const MirFunction *function = emitter->function;
    Operand base = spare_register(emitter, emitter->spares.sgpr);
    Operand distance = stack_distance(function->chip, offset);
    if (function->is_kernel) {
        EMIT(emitter, OP_S_MOV_B32, 1, base, distance);
    } else if (!scc_is_live(emitter)) {
        EMIT(emitter, OP_S_ADD_I32, 1, base, sgpr(REG_STACK_POINTER), distance);
    } else { // The sum is even, so SCC can ride in its lowest bit.
        EMIT(emitter, OP_S_ADDC_U32, 1, base, sgpr(REG_STACK_POINTER), distance);
        EMIT(emitter, OP_S_BITCMP1_B32, 0, base, operand_constant(0));
        EMIT(emitter, OP_S_BITSET0_B32, 1, base, operand_constant(0), base);
    }
    return base;
}

static Inst new_scratch_access(MirFunction *function, bool is_store, Operand data, Operand base) {
    static const uint16_t opcodes[2][4] = {
        {OP_SCRATCH_LOAD_DWORD, OP_SCRATCH_LOAD_DWORDX2, OP_SCRATCH_LOAD_DWORDX3,
         OP_SCRATCH_LOAD_DWORDX4},
        {OP_SCRATCH_STORE_DWORD, OP_SCRATCH_STORE_DWORDX2, OP_SCRATCH_STORE_DWORDX3,
         OP_SCRATCH_STORE_DWORDX4},
    };
    bool is_buffer = !uses_scratch_insts(function->chip);
    Opcode opcode = (Opcode)opcodes[is_store][data.dwords - 1];
    if (is_buffer)
        opcode = is_store ? OP_BUFFER_STORE_DWORD : OP_BUFFER_LOAD_DWORD;
    unsigned data_index = is_buffer ? BUFFER_DATA : FLAT_DATA;
    Inst inst = mir_new_inst(function, opcode, !is_store, data_index + is_store, NULL);
    inst.operands[is_store ? data_index : 0] = data;
    if (is_buffer) {
        inst_sources(&inst)[BUFFER_RESOURCE] =
            operand_physical(REG_SCRATCH_RESOURCE, SCRATCH_RESOURCE_DWORDS);
        inst_sources(&inst)[BUFFER_SOFFSET] = base.kind ? base : operand_constant(0);
    } else {
        inst_sources(&inst)[FLAT_SADDR] = base;
    }
    return inst;
}

void emit_scratch_access(Emitter *emitter, bool is_store, Operand data, uint32_t offset) {
    MirFunction *function = emitter->function;
    Inst inst = new_scratch_access(function, is_store, data,
                                   function->is_kernel ? operand_none() : sgpr(REG_STACK_POINTER));
    if (inst_offset_fits(function->chip, &inst, offset))
        inst.memory.offset = (int32_t)offset;
    else
        inst = new_scratch_access(function, is_store, data, emit_far_base(emitter, offset));
    inst.position = emitter->position;
    mir_append(function, emitter->out, inst);
}

void emit_slot_address(Emitter *emitter, Operand result, Operand operand) {
    const MirFunction *function = emitter->function;
    const StackSlot *slot = &function->stack_slots.items[operand.target.index];
    uint32_t offset = slot->offset + (uint32_t)operand.target.addend;
    CHECK(mir_failure(function), result.kind == OPERAND_SGPR);
    if (function->is_kernel) {
        EMIT(emitter, OP_S_MOV_B32, 1, result, operand_constant(offset));
        return;
    }

    bool keeps_scc = scc_is_live(emitter);
    if (keeps_scc)
        EMIT(emitter, OP_S_CSELECT_B32, 1, spare_register(emitter, emitter->spares.sgpr),
             operand_constant(1), operand_constant(0));
    Operand base = sgpr(REG_STACK_POINTER);
    if (!uses_scratch_insts(function->chip)) {
        EMIT(emitter, OP_S_LSHR_B32, 1, result, base,
             operand_constant(trailing_zeros(function->chip->wave_size)));
        base = result;
    }
    if (needs_realigning(function, slot)) {
        EMIT(emitter, OP_S_ADD_I32, 1, result, base, operand_constant(slot->offset));
        EMIT(emitter, OP_S_AND_B32, 1, result, result, operand_constant(-slot->alignment));
        base = result;
        offset -= slot->offset;
    }
    if (offset || base.reg != result.reg)
        EMIT(emitter, OP_S_ADD_I32, 1, result, base, operand_constant(offset));
    if (keeps_scc)
        EMIT(emitter, OP_S_CMP_LG_U32, 0, sgpr(emitter->spares.sgpr), operand_constant(0));
}
