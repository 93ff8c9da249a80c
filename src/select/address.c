// Chooses the family of memory instructions for an address space on this chip, and its operands.
#include "select/address.h"

#include "select/intrinsics.h"

// The last word of a resource for addr64: 32-bit data, and under HSA the translation cache.
#define ADDR64_FORMAT UINT32_C(0xF000)
#define ADDR64_HSA_FORMAT UINT32_C(0x100F000)

enum {
    // Every chip's scratch accesses hold such an offset, for each piece of the widest tuple.
    MAX_FRAME_OFFSET = 4095 - 4 * MAX_TUPLE_DWORDS,
    MAX_LDS_OFFSET = UINT16_MAX - 4 * MAX_TUPLE_DWORDS,
};

bool split_scalar_base(Selector *selector, ValueId pointer, Operand *base, Operand *offset) {
    const Value *sum = selector_value(selector, pointer);
    if (sum->op != IR_PTRADD || sum->scale != 1 || !(sum->flags & FLAG_UNSIGNED_INDEX) ||
        type_bits(sum->type) != 64 || ir_type(selector->ir, sum->operands[1]) != TYPE_I32)
        return false;
    *base = operand_of(selector, sum->operands[0]);
    *offset = operand_of(selector, sum->operands[1]);
    return !operand_is_vector(*base);
}

Operand widen_pointer(Selector *selector, Operand pointer) {
    if (pointer.dwords == 2)
        return pointer;
    return join_pair(selector, pointer, operand_constant(constant_window(selector->ir->global)));
}

static bool reaches_global_by_buffer(const Selector *selector) {
    return chip_has(selector->chip, FEATURE_ADDR64) &&
           (!chip_has(selector->chip, FEATURE_FLAT) ||
            selector->ir->module->settings->os != OS_AMDHSA);
}

static Operand buffer_resource(Selector *selector, Operand base, bool has_vector_address) {
    bool is_hsa = selector->ir->module->settings->os == OS_AMDHSA;
    Operand words[] = {base, operand_constant(has_vector_address ? 0 : UINT32_MAX),
                       operand_constant(is_hsa ? ADDR64_HSA_FORMAT : ADDR64_FORMAT)};
    ResourceCache *cache = &selector->recent_resource;
    if (cache->resource.kind == OPERAND_NONE || cache->block != selector->block ||
        !same_operand(cache->base, base) || cache->has_vector_address != has_vector_address)
        *cache = (ResourceCache){selector->block, has_vector_address, base,
                                 join_parts(selector, words, COUNT_OF(words))};
    return cache->resource;
}

static void address_global_by_buffer(Selector *selector, ValueId pointer, Address *address) {
    Operand whole = widen_pointer(selector, operand_of(selector, pointer));
    Operand base = whole;
    Operand offset;
    address->family = BY_BUFFER;
    address->soffset = operand_constant(0);
    if (operand_is_vector(whole)) {
        bool splits = split_scalar_base(selector, pointer, &base, &offset);
        address->vector = splits ? join_pair(selector, offset, operand_constant(0)) : whole;
        address->flags = MEMORY_ADDR64;
        base = splits ? base : operand_constant64(0);
    }
    address->scalar = buffer_resource(selector, base, operand_is_vector(whole));
}

static void address_global(Selector *selector, ValueId pointer, Address *address) {
    if (reaches_global_by_buffer(selector)) {
        address_global_by_buffer(selector, pointer, address);
        return;
    }
    Operand whole = widen_pointer(selector, operand_of(selector, pointer));
    Operand base;
    Operand offset;
    address->family = chip_has(selector->chip, FEATURE_GLOBAL_INSTS) ? BY_GLOBAL : BY_FLAT;
    if (address->family == BY_GLOBAL && split_scalar_base(selector, pointer, &base, &offset)) {
        address->scalar = base;
        address->vector = offset;
    } else if (address->family == BY_GLOBAL && !operand_is_vector(whole)) {
        address->scalar = whole;
        address->vector = operand_constant(0);
    } else {
        address->vector = whole;
    }
}

// The distance of a private pointer from the start of the frame, or -1 if that is not known.
static int64_t place_in_frame(Selector *selector, ValueId pointer) {
    Operand operand = operand_of(selector, pointer);
    if (operand_is_constant(operand))
        return selector->mir->is_kernel ? (int32_t)operand.constant.low : -1;
    int64_t offset = 0;
    const Value *sum = selector_value(selector, pointer);
    if (sum->op == IR_PTRADD && sum->scale == 1 &&
        value_is_constant(ir_operand(selector->ir, sum, 1))) {
        offset = (int32_t)value_signed(ir_operand(selector->ir, sum, 1));
        operand = operand_of(selector, sum->operands[0]);
    }
    unsigned place =
        operand_is_temp(operand) ? selector->temps.items[operand.temp].place_in_frame : 0;
    return place ? place - 1 + offset : -1;
}

static void address_private(Selector *selector, ValueId id, Address *address) {
    bool is_buffer = !chip_has(selector->chip, FEATURE_ARCHITECTED_FLAT_SCRATCH);
    int64_t place = place_in_frame(selector, id);
    if (place >= 0 && place + address->offset >= 0 && place + address->offset <= MAX_FRAME_OFFSET) {
        Operand base =
            selector->mir->is_kernel ? operand_none() : operand_physical(REG_STACK_POINTER, 1);
        address->offset += place;
        address->family = is_buffer ? BY_BUFFER : BY_SCRATCH;
        address->scalar =
            is_buffer ? operand_physical(REG_SCRATCH_RESOURCE, SCRATCH_RESOURCE_DWORDS) : base;
        if (is_buffer)
            address->soffset = base.kind ? base : operand_constant(0);
        return;
    }
    Operand pointer = operand_of(selector, id);
    if (!is_buffer) {
        address->family = BY_SCRATCH;
        *(operand_is_vector(pointer) ? &address->vector : &address->scalar) = pointer;
        return;
    }
    address->family = BY_BUFFER;
    address->vector = pointer;
    address->scalar = operand_physical(REG_SCRATCH_RESOURCE, SCRATCH_RESOURCE_DWORDS);
    address->soffset = operand_constant(0);
    address->flags = MEMORY_OFFEN;
}

// A variable's place in LDS is a constant only now, and can still join the immediate. A sum that
// other accesses share stays, since the forms with two addresses have only short immediates.
static bool address_in_variable(Selector *selector, ValueId pointer, Address *address) {
    const Value *sum = selector_value(selector, pointer);
    if (sum->op != IR_PTRADD || sum->scale != 1 || selector->use_counts[pointer] != 1 ||
        ir_type(selector->ir, sum->operands[1]) != TYPE_I32 ||
        chip_has(selector->chip, FEATURE_BUG_DS_NEGATIVE_BASE))
        return false;
    Operand place = operand_of(selector, sum->operands[0]);
    if (!operand_is_constant(place) || address->offset + place.constant.low > MAX_LDS_OFFSET)
        return false;
    address->offset += place.constant.low;
    address->vector = operand_of(selector, sum->operands[1]);
    return true;
}

Address address_of_access(Selector *selector, const Value *access) {
    ValueId pointer = access->operands[0];
    unsigned space = type_address_space(ir_type(selector->ir, pointer));
    Address address = {.offset = access->access.offset, .access = &access->access};
    switch (space) {
    case SPACE_GLOBAL:
    case SPACE_CONSTANT:
    case SPACE_CONSTANT_32BIT: address_global(selector, pointer, &address); return address;
    case SPACE_PRIVATE: address_private(selector, pointer, &address); return address;
    case SPACE_LOCAL: address.family = BY_DS; break;
    case SPACE_REGION:
        if (!chip_has(selector->chip, FEATURE_GDS))
            fail_at(mir_failure(selector->mir), selector->position,
                    "%s has no global data share (address space 2)", selector->chip->name);
        address.family = BY_DS;
        address.flags = MEMORY_GDS;
        address.vector = operand_of(selector, pointer);
        return address;
    case SPACE_FLAT:
        if (!chip_has(selector->chip, FEATURE_FLAT))
            fail_at(mir_failure(selector->mir), selector->position,
                    "%s has no flat addressing, and this pointer's address space is not known",
                    selector->chip->name);
        address.family = BY_FLAT;
        break;
    default:
        fail_at(mir_failure(selector->mir), selector->position,
                "access to address space %u is not supported", space);
    }
    if (space != SPACE_LOCAL || !address_in_variable(selector, pointer, &address))
        address.vector = operand_of(selector, pointer);
    address.may_reach_lds = true;
    return address;
}

// Adds the offset where that cannot wrap differently: to a whole address, never to a lane's offset.
static void absorb_offset(Selector *selector, Address *address) {
    if (address->family == BY_BUFFER && address->vector.kind == OPERAND_NONE) {
        address->vector = operand_constant64(0);
        address->flags = MEMORY_ADDR64;
    }
    bool has_base = address->family != BY_BUFFER && address->scalar.kind != OPERAND_NONE;
    Operand *part = has_base ? &address->scalar : &address->vector;
    *part = add_offset(selector, *part, address->offset);
    address->offset = 0;
}

static unsigned place_address(const Address *address, Operand *sources) {
    sources[0] = address->vector;
    if (address->family == BY_DS)
        return DS_DATA0;
    sources[1] = address->scalar;
    if (address->family != BY_BUFFER)
        return FLAT_DATA;
    sources[BUFFER_SOFFSET] = address->soffset;
    return BUFFER_DATA;
}

// The two-address forms count in elements, and here always reach two neighbours.
static bool offset_fits(const Selector *selector, Opcode opcode, const Address *address,
                        unsigned element_bytes) {
    if (element_bytes)
        return address->offset >= 0 && address->offset % element_bytes == 0 &&
               address->offset / element_bytes < UINT8_MAX;
    Operand sources[BUFFER_DATA];
    Inst probe = {.opcode = (uint16_t)opcode, .operands = sources};
    probe.source_count = place_address(address, sources);
    probe.memory.flags = address->flags;
    return address->offset == 0 || inst_offset_fits(selector->chip, &probe, address->offset);
}

void describe_access(Inst *inst, const Access *access) {
    inst->memory.ordering = access->ordering;
    inst->memory.scope = access->scope;
    inst->memory.traits = access->traits;
    inst->memory.object = access->object;
}

static void set_lds_limit(Selector *selector) {
    if (!chip_has(selector->chip, FEATURE_LDS_NEEDS_M0) || selector->m0_is_lds_limit)
        return;
    EMIT(selector, OP_S_MOV_B32, 1, operand_physical(REG_M0, 1), operand_constant(UINT32_MAX));
    selector->m0_is_lds_limit = true;
}

Inst *emit_access(Selector *selector, Opcode opcode, Address *address, Operand result,
                  const Operand *data, unsigned data_count) {
    unsigned element_bytes = 0;
    if (opcode_is(opcode, OPCODE_TWO_ADDRESSES))
        element_bytes = data_count ? 4U * data[0].dwords : 2U * result.dwords;
    if (!offset_fits(selector, opcode, address, element_bytes))
        absorb_offset(selector, address);
    if (address->vector.kind != OPERAND_NONE)
        address->vector = to_vgpr(selector, address->vector);
    if (address->scalar.kind != OPERAND_NONE)
        address->scalar = to_sgpr(selector, address->scalar);

    Operand operands[1 + BUFFER_DATA + 2] = {result};
    unsigned def_count = result.kind != OPERAND_NONE;
    unsigned count = def_count + place_address(address, operands + def_count);
    for (unsigned i = 0; i < data_count; i++)
        operands[count++] = to_vgpr(selector, data[i]);
    if (address->may_reach_lds)
        set_lds_limit(selector);
    else if (address->flags & MEMORY_GDS)
        set_m0(selector, operand_constant(
                             function_attribute_number(selector->ir->global, "amdgpu-gds-size")));

    Inst *inst = emit(selector, opcode, def_count, count, operands);
    inst->memory.flags = address->flags;
    inst->memory.offset = (int32_t)(address->offset / MAX(element_bytes, 1));
    inst->memory.offset1 = (uint8_t)(element_bytes ? inst->memory.offset + 1 : 0);
    describe_access(inst, address->access);
    return inst;
}
