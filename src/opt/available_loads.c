// In that order of blocks, all that can run between an instruction and one that it dominates is met
// between the two, except for the rest of a loop that is entered on the way.
#include "opt/available_loads.h"

#include "ir/buffer.h"
#include "opt/alias.h"

enum {
    MAX_WRITES_CHECKED = 32
};

void note_loop_header(AvailableLoads *loads) {
    vec_push(folder_function(loads->folder)->scratch, &loads->writes, NO_VALUE);
}

static ValueId read_constant_variable(Function *function, const Value *load) {
    Type type = load->type;
    if (type_is_aggregate(type) || type_is_vector(type) || type_bits(type) > 64 ||
        load->access.narrow_bytes)
        return NO_VALUE;
    Location location = locate_bytes(function, load);
    const Value *base = ir_value(function, location.base);
    if (base->op != IR_GLOBAL)
        return NO_VALUE;
    const Global *global = module_global(function->module, base->index);
    if (!global->constant || !global->defined || global->externally_initialised ||
        global->linkage == LINKAGE_WEAK || global->addresses.count || location.offset < 0 ||
        (uint64_t)location.offset + location.size >
            type_store_size(&function->module->types, global->value_type))
        return NO_VALUE;
    uint64_t bits = 0;
    for (uint32_t i = 0; global->contents && i < location.size; i++)
        bits |= (uint64_t)global->contents[location.offset + i] << (8 * i);
    return ir_constant(function, type, bits);
}

static bool is_unchanged(const AvailableLoads *loads, const Value *load, uint32_t first_write) {
    const Function *function = folder_function(loads->folder);
    if (first_write == loads->writes.count || (load->access.traits & ACCESS_INVARIANT))
        return true;
    Location location = load->op == IR_BUFFER_LOAD
                            ? (Location){.size = UNKNOWN_SIZE, .space = SPACE_GLOBAL}
                            : locate_access(function, load);
    if (location_is_constant(function, &location))
        return true;
    if (loads->writes.count - first_write > MAX_WRITES_CHECKED)
        return false;
    for (uint32_t i = first_write; i < loads->writes.count; i++) {
        ValueId write = loads->writes.items[i];
        if (!write || may_change_location(function, ir_value(function, write), &location))
            return false;
    }
    return true;
}

static bool is_plain_bits(Type type) {
    return (type_is_integer(type) || type_is_float(type)) && type_element_bits(type) % 8 == 0;
}

static ValueId reuse(AvailableLoads *loads, const Value *load, Sighting *sighting) {
    Folder *folder = loads->folder;
    const Function *function = folder_function(folder);
    const Value *earlier = ir_value(function, sighting->access);
    bool is_store = earlier->op == IR_STORE;
    ValueId content = is_store ? earlier->operands[1] : sighting->access;
    Type type = ir_type(function, content);
    bool converts = type == load->type || (is_plain_bits(type) && is_plain_bits(load->type) &&
                                           type_bits(type) == type_bits(load->type));
    if (!converts || earlier->access.narrow_bytes != load->access.narrow_bytes ||
        (is_store && load->access.narrow_bytes) ||
        ((earlier->access.traits ^ load->access.traits) & ACCESS_SIGN_EXTENDS) ||
        !dominates(folder->dominators, earlier->block, folder->builder.block) ||
        !is_unchanged(loads, load, sighting->write_count))
        return NO_VALUE;
    return fold_cast(folder, IR_BITCAST, load->type, content);
}

static Sighting *sighting_in(AvailableLoads *loads, IntMap *places, uint64_t address) {
    Arena *scratch = folder_function(loads->folder)->scratch;
    uint32_t *place = int_map_slot(scratch, places, address);
    if (!*place) {
        vec_push(scratch, &loads->sightings, (Sighting){0});
        *place = loads->sightings.count;
    }
    return &loads->sightings.items[*place - 1];
}

static bool load_alike(const Value *a, const Value *b) {
    return a->type == b->type && a->access.offset == b->access.offset &&
           !memcmp(a->operands, b->operands, BUFFER_OPERAND_DATA * sizeof(ValueId));
}

// A store to a buffer says nothing, since its place may be out of range.
static ValueId note_buffer_load(AvailableLoads *loads, ValueId id) {
    const Function *function = folder_function(loads->folder);
    const Value *load = ir_value(function, id);
    uint64_t hash = (uint32_t)load->access.offset;
    for (uint32_t i = 0; i < BUFFER_OPERAND_DATA; i++)
        hash = hash_mix(hash, load->operands[i]);
    Sighting *sighting = sighting_in(loads, &loads->buffer_places, hash | 1);
    ValueId content = sighting->access && load_alike(ir_value(function, sighting->access), load)
                          ? reuse(loads, load, sighting)
                          : NO_VALUE;
    if (!content)
        *sighting = (Sighting){id, loads->writes.count};
    return content;
}

ValueId note_memory_instruction(AvailableLoads *loads, ValueId id) {
    Function *function = folder_function(loads->folder);
    const Value *value = ir_value(function, id);
    if (value->op == IR_BUFFER_LOAD && access_is_plain(value))
        return note_buffer_load(loads, id);
    if (value->op != IR_LOAD || value->access.ordering > ORDERING_MONOTONIC)
        vec_push(function->scratch, &loads->writes, id);
    if ((value->op != IR_LOAD && value->op != IR_STORE) || !access_is_plain(value))
        return NO_VALUE;

    uint64_t address = (uint64_t)(uint32_t)value->access.offset << 32 | value->operands[0];
    Sighting *sighting = sighting_in(loads, &loads->places, address);
    ValueId content = NO_VALUE;
    if (value->op == IR_LOAD && sighting->access)
        content = reuse(loads, value, sighting);
    else if (value->op == IR_LOAD &&
             type_address_space(ir_operand(function, value, 0)->type) == SPACE_CONSTANT)
        content = read_constant_variable(function, value);
    if (!content)
        *sighting = (Sighting){id, loads->writes.count};
    return content;
}
