// Finds the flat pointers that can only point into one address space, and gives them that space. A
// kernel's flat arguments point to global memory; the rest follows from casts, through ptradd, phi
// and select. Those three change their type in place, and a user that needs a flat pointer gets a
// cast back.
#include "ir/builder.h"
#include "ir/cfg.h"
#include "ir/dead_code.h"
#include "opt/passes.h"

// What is known of a value is 0 if it is no flat pointer or has no better space, a space, or this.
enum {
    ANY_SPACE = UINT8_MAX // Nothing speaks against any space yet.
};

typedef struct {
    Function *function;
    Builder builder;
    uint8_t *spaces;
    uint32_t known_count; // The values that `spaces` covers.
    IndexList derived;    // The flat ptradds, phis and selects.
    ValueId *argument_casts;
    bool replaced_values;
} Inference;

static bool is_flat(const Value *value) {
    return value->type == pointer_type(SPACE_FLAT);
}

static unsigned space_of(const Inference *inference, ValueId id) {
    return id < inference->known_count ? inference->spaces[id] : SPACE_FLAT;
}

static unsigned space_of_cast(const Function *function, const Value *cast) {
    unsigned space = type_address_space(ir_operand(function, cast, 0)->type);
    bool has_instructions = space == SPACE_GLOBAL || space == SPACE_LOCAL ||
                            space == SPACE_PRIVATE || space == SPACE_CONSTANT;
    return has_instructions ? space : SPACE_FLAT;
}

static bool seed_list(Inference *inference, const IndexList *values) {
    Function *function = inference->function;
    bool found = false;
    VEC_FOR_EACH (id, values) {
        const Value *value = ir_value(function, *id);
        if (!is_flat(value))
            continue;
        if (value->op == IR_ADDRSPACECAST) {
            inference->spaces[*id] = (uint8_t)space_of_cast(function, value);
            found = true;
        } else if (value->op == IR_PTRADD || value->op == IR_PHI || value->op == IR_SELECT) {
            inference->spaces[*id] = ANY_SPACE;
            vec_push(function->scratch, &inference->derived, *id);
        }
    }
    return found;
}

// Returns whether any flat pointer has a known origin.
static bool seed(Inference *inference) {
    Function *function = inference->function;
    bool found = false;
    for (uint32_t i = 0; i < function->global->signature.parameter_count; i++) {
        if (global_is_kernel(function->global) &&
            is_flat(ir_value(function, function->arguments[i])) &&
            !(function->global->signature.parameters[i].flags & PARAMETER_BYREF)) {
            inference->spaces[function->arguments[i]] = SPACE_GLOBAL;
            found = true;
        }
    }
    if (!found && !ir_may_have(function, IR_ADDRSPACECAST))
        return false;
    VEC_FOR_EACH (block, &function->blocks) {
        seed_list(inference, &block->phis);
        found |= seed_list(inference, &block->body);
    }
    return found;
}

static unsigned common_space(const Inference *inference, const Value *value) {
    unsigned common = ANY_SPACE;
    uint32_t end = value->op == IR_PTRADD ? 1 : value->operand_count;
    for (uint32_t i = value->op == IR_SELECT; i < end; i++) {
        bool is_undefined = ir_operand(inference->function, value, i)->op == IR_UNDEF;
        unsigned space = is_undefined ? ANY_SPACE : inference->spaces[value->operands[i]];
        if (space != ANY_SPACE)
            common = common == ANY_SPACE || common == space ? space : SPACE_FLAT;
    }
    return common;
}

static void propagate(Inference *inference) {
    Function *function = inference->function;
    // Only a phi can name a value that comes later in the list.
    for (bool again = true; again;) {
        bool has_phis = false;
        bool changed = false;
        VEC_FOR_EACH (id, &inference->derived) {
            const Value *value = ir_value(function, *id);
            unsigned space = common_space(inference, value);
            has_phis |= value->op == IR_PHI;
            changed |= space != inference->spaces[*id];
            inference->spaces[*id] = (uint8_t)space;
        }
        again = has_phis && changed;
    }
    VEC_FOR_EACH (id, &inference->derived) {
        if (inference->spaces[*id] == ANY_SPACE)
            inference->spaces[*id] = SPACE_FLAT;
        ir_value(function, *id)->type = pointer_type(inference->spaces[*id]);
    }
}

// Gives the pointer in `space`, which is flat or the one inferred for it.
static ValueId in_space(Inference *inference, ValueId id, unsigned space) {
    Function *function = inference->function;
    const Value *value = ir_value(function, id);
    if (value->type == pointer_type(space))
        return id;
    if (space == SPACE_FLAT)
        return build_unary(&inference->builder, IR_ADDRSPACECAST, pointer_type(SPACE_FLAT), id);
    if (value->op == IR_ARGUMENT)
        return inference->argument_casts[value->index];
    if (value->op == IR_ADDRSPACECAST)
        return value->operands[0];
    return ir_undef(function, pointer_type(space));
}

// Whether the user can take that operand in the given space.
static bool takes_space(const Inference *inference, const Value *user, uint32_t index,
                        unsigned space) {
    switch (user->op) {
    case IR_LOAD: return true;
    case IR_STORE:
    case IR_ATOMIC_RMW:
    case IR_CMPXCHG:
    case IR_MEMSET: return index == 0 && space != SPACE_CONSTANT;
    case IR_MEMCPY:
    case IR_MEMMOVE: return index == 1 || space != SPACE_CONSTANT;
    case IR_ICMP:
        return space_of(inference, user->operands[1 - index]) == space ||
               ir_operand(inference->function, user, 1 - index)->type == pointer_type(space);
    default: return false;
    }
}

// A segment's null pointer becomes the flat one, which is in no segment.
static ValueId is_in_segment(Inference *inference, ValueId pointer, unsigned space,
                             unsigned segment) {
    Function *function = inference->function;
    if (space != segment)
        return ir_constant(function, TYPE_I1, false);
    return build_compare(&inference->builder, ICMP_NE, in_space(inference, pointer, space),
                         ir_constant(function, pointer_type(space), SEGMENT_NULL));
}

// The answer to a question about a pointer whose space is known, or NO_VALUE.
static ValueId answer(Inference *inference, const Value *user, unsigned space) {
    if (user->op == IR_IS_SHARED || user->op == IR_IS_PRIVATE)
        return is_in_segment(inference, user->operands[0], space,
                             user->op == IR_IS_SHARED ? SPACE_LOCAL : SPACE_PRIVATE);
    if (user->op == IR_ADDRSPACECAST && user->type == pointer_type(space))
        return in_space(inference, user->operands[0], space);
    return NO_VALUE;
}

static void rewrite_instruction(Inference *inference, ValueId id) {
    Function *function = inference->function;
    Value *user = ir_value(function, id);
    inference->builder.position = user->position;
    unsigned own_space = user->op == IR_ADDRSPACECAST ? SPACE_FLAT : space_of(inference, id);
    for (uint32_t i = 0; i < user->operand_count; i++) {
        ValueId operand = user->operands[i];
        unsigned space = space_of(inference, operand);
        if (own_space != SPACE_FLAT && type_is_pointer(ir_type(function, operand))) {
            user->operands[i] = in_space(inference, operand, own_space);
        } else if (space != SPACE_FLAT) {
            user->replacement = answer(inference, user, space);
            if (user->replacement) {
                inference->replaced_values = true;
                return;
            }
            bool taken = takes_space(inference, user, i, space);
            user->operands[i] = in_space(inference, operand, taken ? space : SPACE_FLAT);
        }
    }
    builder_place(&inference->builder, id);
}

static void rewrite_phi_operands(Inference *inference, BlockId from, BlockId to) {
    Function *function = inference->function;
    const Block *target = ir_block(function, to);
    uint32_t position = NOT_FOUND;
    VEC_FOR_EACH (id, &target->phis) {
        Value *phi = ir_value(function, *id);
        if (!is_flat(phi) && space_of(inference, *id) == SPACE_FLAT)
            continue;
        if (position == NOT_FOUND)
            position = cfg_predecessor_position(function, from, to);
        phi->operands[position] =
            in_space(inference, phi->operands[position], space_of(inference, *id));
    }
}

static void cast_arguments(Inference *inference) {
    Function *function = inference->function;
    uint32_t count = function->global->signature.parameter_count;
    inference->argument_casts = NEW_ARRAY(function->scratch, ValueId, count);
    inference->builder.position = function->global->position;
    for (uint32_t i = 0; i < count; i++)
        if (inference->spaces[function->arguments[i]] == SPACE_GLOBAL)
            inference->argument_casts[i] =
                build_unary(&inference->builder, IR_ADDRSPACECAST, pointer_type(SPACE_GLOBAL),
                            function->arguments[i]);
}

void infer_address_spaces(Function *function) {
    Inference inference = {.function = function,
                           .builder = {.function = function},
                           .spaces = NEW_ARRAY(function->scratch, uint8_t, function->value_count),
                           .known_count = function->value_count};
    if (!seed(&inference))
        return;
    propagate(&inference);
    for (BlockId block = 0; block < function->blocks.count; block++) {
        IndexList old = builder_rewrite_block(&inference.builder, block);
        if (block == ENTRY_BLOCK)
            cast_arguments(&inference);
        VEC_FOR_EACH (id, &old) {
            if (*id == vec_last(&old)) {
                VEC_FOR_EACH (successor, &ir_block(function, block)->successors)
                    rewrite_phi_operands(&inference, block, *successor);
            }
            rewrite_instruction(&inference, *id);
        }
    }
    if (inference.replaced_values)
        ir_resolve_all(function);
    // An unused cast would still ask for the apertures, and here no later pass removes it.
    if (function->module->settings->optimisation_level == 0 ||
        function->global->attributes.optimise_none)
        ir_remove_dead_code(function);
}
