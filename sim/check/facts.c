#include "facts.h"

enum {
    MAX_SPANS = 2 * MAX_INST_OPERANDS,
    SPARSE_ADDEND = 3,
    DENSE_ADDEND = 2,

    // The result of register_indices: two indices, and whether each source takes the first.
    INDEX_BITS = 10,
    INDEXED_SOURCES_SHIFT = 2 * INDEX_BITS,
};

typedef struct {
    Span items[MAX_SPANS];
    unsigned count;
} Spans;

static uint32_t pack_indices(uint32_t of_result, uint32_t of_sources, uint32_t which_sources) {
    return bit_field(of_result, 0, INDEX_BITS) |
           bit_field(of_sources, 0, INDEX_BITS) << INDEX_BITS |
           which_sources << INDEXED_SOURCES_SHIFT;
}

uint32_t register_indices(const Wave *wave, const Step *step) {
    uint32_t m0 = wave->sgprs[REG_M0];
    switch (step->insts[0].opcode) {
    case OP_S_MOVRELS_B32:
    case OP_S_MOVRELS_B64:
    case OP_V_MOVRELS_B32: return pack_indices(0, m0, 1);
    case OP_S_MOVRELD_B32:
    case OP_S_MOVRELD_B64:
    case OP_V_MOVRELD_B32: return pack_indices(m0, 0, 0);
    case OP_V_MOVRELSD_B32: return pack_indices(m0, m0, 1);
    case OP_S_MOVRELSD_2_B32:
    case OP_V_MOVRELSD_2_B32:
        return pack_indices(bit_field(m0, SPLIT_RESULT_INDEX), bit_field(m0, SPLIT_SOURCE_INDEX),
                            1);
    }
    if (!wave->indexes_vgprs || !opcode_is_valu(step->insts[0].opcode))
        return 0;
    uint32_t index = bit_field(m0, GPR_INDEX), operands = bit_field(m0, GPR_INDEXED_OPERANDS);
    return pack_indices(mask_has(operands, GPR_INDEXED_RESULT) ? index : 0, index,
                        bit_field(operands, 0, GPR_INDEXED_RESULT));
}

// 0 for what nothing can write: null, the apertures, vccz and execz.
static unsigned file_of(unsigned reg) {
    switch (reg) {
    case REG_VCC:
    case REG_VCC_HI: return FILE_VCC;
    case REG_EXEC:
    case REG_EXEC_HI: return FILE_EXEC;
    case REG_M0: return FILE_M0;
    case REG_SCC: return FILE_SCC;
    case REG_NULL: return 0;
    }
    if (reg >= REG_COUNT)
        return FILE_HARDWARE;
    if (reg >= REG_VGPR0)
        return reg < REG_AGPR0 ? FILE_VGPR : FILE_AGPR;
    return reg < REG_MODE ? FILE_SGPR : 0;
}

static void add_span(Spans *spans, unsigned first, unsigned count, unsigned role) {
    if (file_of(first))
        spans->items[spans->count++] = (Span){first, role, count, file_of(first), 0};
}

// A wild index is left out: it is a fault when the instruction runs, unless every lane is off.
static void add_operand(Spans *spans, const Inst *inst, Operand operand, unsigned index,
                        unsigned role) {
    if (!operand_is_register(operand))
        return;
    bool is_indexed = operand_is_vector(operand) == opcode_is_valu(inst->opcode);
    unsigned first = operand.reg + (is_indexed ? index : 0);
    if (file_of(first + operand.dwords - 1) != file_of(operand.reg))
        first = operand.reg;
    add_span(spans, first, operand.dwords, role);
}

// For the operand that was added last.
static void note_half(Spans *spans, const Inst *inst, Operand operand, Slot slot) {
    if (operand.kind == OPERAND_VGPR && (inst->flags & INST_TRUE16) && (slot.traits & SLOT_HALF))
        spans->items[spans->count - 1].skipped_half =
            operand.modifiers & MOD_HIGH ? HALF_LOW : HALF_HIGH;
}

static unsigned data_source(Format format) {
    if (format == FORMAT_MIMG)
        return IMAGE_DATA;
    return format == FORMAT_MUBUF || format == FORMAT_MTBUF ? BUFFER_DATA : FLAT_DATA;
}

// 0 for the old value under a load, which the load itself does not read.
static unsigned role_of_source(const Inst *inst, unsigned index) {
    const OpcodeInfo *row = &opcode_table[inst->opcode];
    bool stores = row->flags & OPCODE_STORES;
    if (row->format >= FORMAT_DS && !stores && (int)index == inst_tied_source(inst))
        return 0;
    if (opcode_is_vmem(inst->opcode) && stores && index == data_source(row->format))
        return ROLE_DATA;
    if ((row->flags & OPCODE_MATRIX) &&
        index == (row->flags & OPCODE_SPARSE ? SPARSE_ADDEND : DENSE_ADDEND))
        return ROLE_ADDEND;
    if (index < row->source_count && row->sources[index].type == SLOT_LANE_MASK)
        return ROLE_LANE_MASK;
    return index < 2 ? ROLE_FIRST_SOURCE << index : ROLE_LATER_SOURCE;
}

static void add_implicit(Spans *spans, const Chip *chip, unsigned registers, unsigned role) {
    if (registers & IMPLICIT_SCC)
        add_span(spans, REG_SCC, 1, role);
    if (registers & IMPLICIT_VCC)
        add_span(spans, REG_VCC, chip_mask_dwords(chip), role);
    if (registers & IMPLICIT_EXEC)
        add_span(spans, REG_EXEC, chip_mask_dwords(chip), role);
    if (registers & IMPLICIT_M0)
        add_span(spans, REG_M0, 1, role);
    if (registers & IMPLICIT_FLAT_SCRATCH)
        add_span(spans, REG_FLAT_SCRATCH, 2, role);
}

static void add_hardware_registers(Spans *spans, const Inst *inst) {
    switch (inst->opcode) {
    case OP_S_GETREG_B32:
    case OP_S_SETREG_B32:
    case OP_S_SETREG_IMM32_B32:
        add_span(spans, REG_COUNT + bit_field(immediate_of(inst), HARDWARE_REG_ID), 1,
                 inst->opcode == OP_S_GETREG_B32 ? ROLE_LATER_SOURCE : ROLE_RESULT);
        break;
    case OP_S_SETVSKIP:
        add_span(spans, REG_COUNT + HARDWARE_REG_MODE, 1, ROLE_IMPLICIT_RESULT);
        break;
    case OP_S_SETHALT:
        add_span(spans, REG_COUNT + HARDWARE_REG_STATUS, 1, ROLE_IMPLICIT_RESULT);
        // fall through
    case OP_S_SETPRIO:
        add_span(spans, REG_COUNT + HARDWARE_REG_STATE_PRIV, 1, ROLE_IMPLICIT_RESULT);
        break;
    }
}

static void add_inst(Spans *spans, const Chip *chip, const Inst *inst, uint32_t indices) {
    const OpcodeInfo *row = &opcode_table[inst->opcode];
    for (unsigned i = 0; i < inst->source_count; i++) {
        bool is_indexed =
            i < GPR_INDEXED_RESULT && bit_field(indices, INDEXED_SOURCES_SHIFT + i, 1);
        add_operand(spans, inst, inst_sources(inst)[i],
                    is_indexed ? bit_field(indices, INDEX_BITS, INDEX_BITS) : 0,
                    role_of_source(inst, i));
        note_half(spans, inst, inst_sources(inst)[i],
                  i < row->source_count ? row->sources[i] : row->defs[0]);
    }
    add_implicit(spans, chip, inst_implicit_uses(chip, inst), ROLE_IMPLICIT_SOURCE);
    for (unsigned i = 0; i < inst->def_count; i++) {
        add_operand(spans, inst, inst_defs(inst)[i], bit_field(indices, 0, INDEX_BITS),
                    ROLE_RESULT);
        note_half(spans, inst, inst_defs(inst)[i], row->defs[i]);
    }
    add_implicit(spans, chip, inst_implicit_defs(chip, inst), ROLE_IMPLICIT_RESULT);
    add_hardware_registers(spans, inst);
}

static unsigned kind_of(Opcode opcode) {
    if (opcode_is_salu(opcode))
        return KIND_SALU;
    if (opcode_is_vmem(opcode))
        return KIND_VMEM;
    if (!opcode_is_valu(opcode))
        return opcode_format(opcode) == FORMAT_DS ? KIND_DS : KIND_SMEM;
    if (opcode == OP_V_ACCVGPR_READ_B32)
        return KIND_AGPR_READ;
    if (opcode == OP_V_ACCVGPR_WRITE_B32)
        return KIND_AGPR_WRITE;
    if (opcode_is(opcode, OPCODE_MATRIX))
        return KIND_MATRIX;
    if (opcode_is(opcode, OPCODE_DOT))
        return KIND_DOT;
    return opcode_is(opcode, OPCODE_TRANSCENDENTAL) ? KIND_TRANS : KIND_OTHER_VALU;
}

static unsigned wait_states_of(const Chip *chip, const Inst *inst) {
    if (inst->opcode != OP_S_NOP)
        return 1;
    return 1 + bit_field(immediate_of(inst), 0, chip->family < FAMILY_GFX8 ? 3 : 4);
}

Facts *describe_step(const Wave *wave, const Step *step, uint32_t indices) {
    Spans spans = {.count = 0};
    for (unsigned half = 0; half < step->inst_count; half++)
        add_inst(&spans, wave->chip, &step->insts[half], indices);
    Arena *arena = wave->machine->arena;
    Facts *facts = NEW(arena, Facts);
    *facts = (Facts){.step = step,
                     .inst = &step->insts[0],
                     .opcode = step->insts[0].opcode,
                     .kind = kind_of(step->insts[0].opcode),
                     .wait_states = wait_states_of(wave->chip, &step->insts[0]),
                     .span_count = spans.count,
                     .spans = arena_copy(arena, spans.items, (spans.count + 1) * sizeof(Span)),
                     .indices = indices};
    return facts;
}

unsigned picked_register(const Facts *facts, Pick pick) {
    FOR_EACH_SPAN (span, facts, pick)
        return span->first;
    return REG_NONE;
}

unsigned register_within(const Span *span, const Facts *facts, Pick pick) {
    FOR_EACH_SPAN (other, facts, pick)
        if (other->first < span->first + span->count && span->first < other->first + other->count &&
            (span->skipped_half | other->skipped_half) != (HALF_LOW | HALF_HIGH))
            return MAX(span->first, other->first);
    return REG_NONE;
}

unsigned common_register(const Facts *one, Pick of_one, const Facts *other, Pick of_other) {
    FOR_EACH_SPAN (span, one, of_one) {
        unsigned reg = register_within(span, other, of_other);
        if (reg != REG_NONE)
            return reg;
    }
    return REG_NONE;
}

bool name_contains(const Facts *facts, const char *part) {
    return strstr(opcode_name(facts->opcode), part) != NULL;
}

bool is_counter_wait(const Facts *facts) {
    return facts->opcode != OP_S_WAITCNT_DEPCTR && facts->opcode != OP_S_WAIT_EVENT &&
           name_contains(facts, "S_WAIT");
}

bool is_buffer_access(const Facts *facts) {
    return is_format(facts, FORMAT_MUBUF) || is_format(facts, FORMAT_MTBUF);
}

bool is_load_into_lds(const Facts *facts) {
    return facts->kind == KIND_VMEM && facts->inst->def_count == 0 &&
           opcode_is(facts->opcode, OPCODE_TO_LDS);
}

bool is_sampling(const Facts *facts) {
    return is_format(facts, FORMAT_MIMG) &&
           (facts->opcode == OP_IMAGE_MSAA_LOAD ||
            operand_is_register(inst_sources(facts->inst)[IMAGE_SAMPLER]));
}

bool is_ray_query(const Facts *facts) {
    return opcode_table[facts->opcode].image_address & ADDRESS_RAY;
}

// Its address is not one tuple: the "NSA" encoding.
bool is_scattered_image(const Facts *facts) {
    return is_format(facts, FORMAT_MIMG) && facts->inst->source_count > IMAGE_ADDRESS + 1;
}

bool is_cmpx(const Facts *facts) {
    return is_format(facts, FORMAT_VOPC) &&
           (opcode_table[facts->opcode].implicit_defs & IMPLICIT_EXEC);
}

bool is_permlane(const Facts *facts) {
    return opcode_is(facts->opcode, OPCODE_CROSS_LANE) && name_contains(facts, "V_PERMLANE");
}

bool is_f64_matrix(const Facts *facts) {
    return facts->kind == KIND_MATRIX && opcode_table[facts->opcode].defs[0].type == SLOT_F64;
}
