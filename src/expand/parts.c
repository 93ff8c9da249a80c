// Phis and selects only move a value, so they are done on its parts: the plain values that it is
// kept in. Small elements stay packed in dwords. Other vectors fall apart, which frees the register
// allocator from finding tuples, unless a matrix instruction accumulates in them.
#include "base/bitset.h"
#include "expand/emit.h"

static bool is_kept_in_members(Type type) {
    if (!type_is_vector(type))
        return type_is_aggregate(type);
    return type_element_bits(type) == 1 || type_element_bits(type) >= 32;
}

static bool is_kept_in_dwords(Type type) {
    return type_class(type) >= CLASS_WIDE;
}

static void append_parts(Expander *pass, ValueId value, IndexList *parts) {
    Arena *scratch = pass->function->scratch;
    Type type = type_of(pass, value);
    if (is_kept_in_members(type)) {
        for (uint32_t i = 0; i < count_members(pass, type); i++)
            append_parts(pass, member_of(pass, value, i), parts);
    } else if (is_kept_in_dwords(type)) {
        for (unsigned i = 0; i < type_dwords(type); i++)
            vec_push(scratch, parts, dword_of(pass, value, i));
    } else {
        bool is_narrow = type_class(type) == CLASS_NARROW;
        vec_push(scratch, parts, is_narrow ? promoted(pass, value, IR_ANYEXT) : value);
    }
}

static IndexList parts_of(Expander *pass, ValueId value) {
    IndexList parts = {0};
    require_modest_type(pass, type_of(pass, value));
    append_parts(pass, value, &parts);
    return parts;
}

// Moves `*next` past the parts that it takes.
static ValueId value_from_parts(Expander *pass, Type type, const ValueId *parts, uint32_t *next) {
    if (is_kept_in_members(type)) {
        uint32_t count = count_members(pass, type);
        ValueId *members = new_values(pass, count);
        for (uint32_t i = 0; i < count; i++)
            members[i] = value_from_parts(pass, type_member(pass->types, type, i), parts, next);
        return assemble_members(pass, type, members);
    }
    const ValueId *own = parts + *next;
    if (is_kept_in_dwords(type)) {
        *next += type_dwords(type);
        return value_from_dwords(pass, type, own, 0);
    }
    ++*next;
    return type_class(type) == CLASS_NARROW ? narrowed(pass, type, *own) : *own;
}

ValueId expand_select(Expander *pass, const Value *value) {
    if (type_class(value->type) == CLASS_PLAIN)
        return type_kind(value->type) == KIND_FLOAT ? select_as_extremum(pass, value)
                                                    : ALREADY_LEGAL;
    IndexList parts = parts_of(pass, value->operands[1]);
    IndexList others = parts_of(pass, value->operands[2]);
    for (uint32_t i = 0; i < parts.count; i++)
        parts.items[i] = choose(pass, value->operands[0], parts.items[i], others.items[i]);
    uint32_t next = 0;
    return value_from_parts(pass, value->type, parts.items, &next);
}

// Values that are joined by phis and bitcasts form a web. `leader` is a union-find forest, in which
// 0 marks a root.
static ValueId web_of(ValueId *leader, ValueId id) {
    while (leader[id]) {
        if (leader[leader[id]])
            leader[id] = leader[leader[id]];
        id = leader[id];
    }
    return id;
}

static void join_operands(const Expander *pass, ValueId *leader, ValueId id) {
    const Value *value = value_of(pass, id);
    for (uint32_t i = 0; i < value->operand_count; i++) {
        const Value *operand = value_of(pass, value->operands[i]);
        bool is_alike =
            value->op == IR_BITCAST ? type_is_vector(operand->type) : operand->type == value->type;
        if (!is_alike || operand->block == NO_BLOCK)
            continue;
        ValueId own = web_of(leader, id);
        ValueId other = web_of(leader, value->operands[i]);
        if (own != other)
            leader[own] = other;
    }
}

static bool accumulates_in_tuple(const Expander *pass, const Value *value) {
    if (!op_is(value->op, PROPERTY_CONVERGENT) || value->op == IR_CALL)
        return false;
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (type_of(pass, value->operands[i]) == value->type)
            return true;
    return false;
}

uint64_t *find_whole_phis(const Expander *pass) {
    const Function *function = pass->function;
    IndexList phis = {0};
    VEC_FOR_EACH (block, &function->blocks)
        VEC_FOR_EACH (id, &block->phis)
            if (type_is_tuple(type_of(pass, *id)))
                vec_push(function->scratch, &phis, *id);
    if (phis.count == 0)
        return NULL;

    ValueId *leader = new_values(pass, function->value_count);
    IndexList accumulators = {0};
    VEC_FOR_EACH (id, &phis)
        join_operands(pass, leader, *id);
    VEC_FOR_EACH (block, &function->blocks) {
        VEC_FOR_EACH (id, &block->body) {
            const Value *value = value_of(pass, *id);
            if (!type_is_tuple(value->type))
                continue;
            bool accumulates = accumulates_in_tuple(pass, value);
            if (accumulates)
                vec_push(function->scratch, &accumulators, *id);
            if (accumulates || value->op == IR_BITCAST)
                join_operands(pass, leader, *id);
        }
    }
    uint64_t *whole = bitset_new(function->scratch, function->value_count);
    VEC_FOR_EACH (id, &accumulators)
        bitset_add(whole, web_of(leader, *id));
    VEC_FOR_EACH (id, &phis)
        if (bitset_has(whole, web_of(leader, *id)))
            bitset_add(whole, *id);
    return whole;
}

ValueId split_phi(Expander *pass, ValueId phi) {
    Function *function = pass->function;
    const Value *value = value_of(pass, phi);
    // The parts of an undefined value cost nothing, and have the right types.
    IndexList parts = parts_of(pass, ir_undef(function, value->type));
    VEC_FOR_EACH (part, &parts) {
        *part = ir_new_phi(function, value->block, type_of(pass, *part));
        value_of(pass, *part)->position = value->position;
    }
    if (parts.count)
        vec_push(function->scratch, &pass->pending_phis, (PendingPhi){phi, parts.items});
    uint32_t next = 0;
    ValueId joined = value_from_parts(pass, value->type, parts.items, &next);
    ir_replace(function, phi, joined);
    pass->changed = true;
    return joined;
}

void split_phis(Expander *pass, BlockId block) {
    uint32_t count = ir_block(pass->function, block)->phis.count;
    for (uint32_t i = 0; i < count; i++) {
        ValueId phi = ir_block(pass->function, block)->phis.items[i];
        Type type = type_of(pass, phi);
        if (type_class(type) == CLASS_PLAIN)
            continue;
        pass->folder.builder.position = value_of(pass, phi)->position;
        if (type_is_tuple(type) && bitset_has(pass->whole_phis, phi))
            vec_push(pass->function->scratch, &pass->pending_phis, (PendingPhi){phi, NULL});
        else
            split_phi(pass, phi);
    }
}

static void convert_incoming(Expander *pass, PendingPhi pending, uint32_t edge) {
    Value *phi = value_of(pass, pending.phi);
    ValueId incoming = ir_resolve(pass->function, phi->operands[edge]);
    if (!pending.parts) {
        phi->operands[edge] = as_carrier(pass, incoming);
        return;
    }
    IndexList parts = parts_of(pass, incoming);
    for (uint32_t i = 0; i < parts.count; i++)
        value_of(pass, pending.parts[i])->operands[edge] = parts.items[i];
}

void finish_phis(Expander *pass) {
    Builder *builder = &pass->folder.builder;
    VEC_FOR_EACH (pending, &pass->pending_phis) {
        const Value *phi = value_of(pass, pending->phi);
        builder->position = phi->position;
        for (uint32_t edge = 0; edge < phi->operand_count; edge++) {
            BlockId source = ir_block(pass->function, phi->block)->predecessors.items[edge];
            ValueId terminator = builder_reopen_block(builder, source);
            convert_incoming(pass, *pending, edge);
            builder_place(builder, terminator);
        }
    }
}
