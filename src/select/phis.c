// Phis. One in a VGPR is a PHI of the logical graph. One in an SGPR, which every boolean is, is a
// variable that each predecessor assigns (see variables.h).
#include "ir/cfg.h"
#include "select/flow.h"

enum {
    PREDICTION_BUDGET = 48,
    // Of one block. SGPRs that phis spill must stay in lanes of VGPRs, which would run out.
    MAX_SCALAR_PHI_DWORDS = 512,
};

static bool comes_from_vector_unit(const Selector *selector, const Value *value) {
    if (value->op == IR_LOAD)
        return !may_load_as_scalar(selector, value);
    if (value->op == IR_SELECT)
        return is_vector_float_test(selector, value->operands[0]);
    return needs_vector_unit(selector, value);
}

// Whether a uniform phi's sources will be in VGPRs. Some are not selected yet, so this looks at
// what they are made from. A wrong guess costs a copy, no more.
static bool predicts_vector(Selector *selector, ValueId phi) {
    Flow *flow = selector->flow;
    if (!flow->last_visit)
        flow->last_visit = NEW_ARRAY(selector->scratch, uint32_t, selector->ir->value_count);
    ValueId queue[PREDICTION_BUDGET] = {phi};
    unsigned count = 1;
    flow->last_visit[phi] = ++flow->visit;
    for (unsigned next = 0; next < count; next++) {
        const Value *value = selector_value(selector, queue[next]);
        Operand known = selector->locations[queue[next]].plain;
        if (operand_is_vector(known))
            return true;
        if (known.kind != OPERAND_NONE || value->type == TYPE_I1 ||
            op_is(value->op, PROPERTY_UNIFORM))
            continue;
        if (comes_from_vector_unit(selector, value))
            return true;
        for (uint32_t i = 0; i < value->operand_count && count < PREDICTION_BUDGET; i++) {
            if (flow->last_visit[value->operands[i]] != flow->visit)
                queue[count++] = value->operands[i];
            flow->last_visit[value->operands[i]] = flow->visit;
        }
    }
    return false;
}

// Behind a gate, other blocks may run with no lanes between a predecessor and the phi. They would
// overwrite an SGPR, but not a VGPR.
static void choose_phi_files(Selector *selector, BlockId target) {
    const Block *block = ir_block(selector->ir, target);
    Inst *phis = NEW_ARRAY(selector->scratch, Inst, block->phis.count);
    selector->flow->blocks[target].vector_phis = phis;
    uint32_t scalar_dwords = 0;
    for (uint32_t i = 0; i < block->phis.count; i++) {
        ValueId id = block->phis.items[i];
        const Value *phi = selector_value(selector, id);
        if (type_is_aggregate(phi->type))
            refuse_value(selector, phi);
        unsigned dwords = type_registers(selector, phi->type);
        if (dwords > MAX_TUPLE_DWORDS)
            refuse_value(selector, phi);
        if (phi->type == TYPE_I1 ||
            (!selector_is_divergent(selector, id) && !selector->ir->plan->blocks[target].gated &&
             scalar_dwords < MAX_SCALAR_PHI_DWORDS && !predicts_vector(selector, id))) {
            scalar_dwords += dwords;
            continue;
        }
        phis[i] = mir_new_inst(selector->mir, OP_PHI, 1, block->predecessors.count, NULL);
        inst_defs(&phis[i])[0] = selector->locations[id].plain =
            new_temp(selector, OPERAND_VGPR, dwords);
    }
}

// The active lanes' bits of `mask`, and the other lanes' bits of `old`.
static Operand merge_under_exec(Selector *selector, Operand old, Operand mask) {
    const Chip *chip = selector->chip;
    Operand exec = mir_exec(selector->mir);
    if (old.kind == OPERAND_NONE || same_operand(old, mask))
        return mask;
    if (operand_is_constant(mask))
        return ALU(selector,
                   operand_is(mask, 0) ? MASK_OPCODE(chip, S_ANDN2) : MASK_OPCODE(chip, S_OR), old,
                   exec);
    if (operand_is_constant(old))
        return ALU(selector,
                   operand_is(old, 0) ? MASK_OPCODE(chip, S_AND) : MASK_OPCODE(chip, S_ORN2), mask,
                   exec);
    Operand kept = ALU(selector, MASK_OPCODE(chip, S_ANDN2), old, exec);
    Operand added = ALU(selector, MASK_OPCODE(chip, S_AND), mask, exec);
    return ALU(selector, MASK_OPCODE(chip, S_OR), kept, added);
}

// What each phi of the block has so far. One in a VGPR has OPERAND_NONE.
static Operand *read_phi_variables(Selector *selector, const Variable *variables, BlockId block) {
    uint32_t count = ir_block(selector->ir, block)->phis.count;
    Operand *values = NEW_UNINITIALISED(selector->scratch, Operand, count);
    for (uint32_t i = 0; i < count; i++) {
        variables = variables_from(variables, phi_key(block, i));
        values[i] = variable_value(selector, variables, phi_key(block, i));
    }
    return values;
}

static const Variable *with_phi_variables(Selector *selector, const Variable *variables,
                                          BlockId block, const Operand *values) {
    const Variable **rest = &variables;
    for (uint32_t i = 0; i < ir_block(selector->ir, block)->phis.count; i++)
        if (values[i].kind != OPERAND_NONE)
            rest = set_variable(selector, rest, phi_key(block, i), values[i]);
    return variables;
}

const Variable *pass_to_phis(Selector *selector, const Variable *variables, BlockId target) {
    const Block *block = ir_block(selector->ir, target);
    BlockFlow *flow = &selector->flow->blocks[target];
    uint32_t machine_edge = mir_block(selector->mir, flow->body)->predecessors[GRAPH_LOGICAL].count;
    mir_add_edge(selector->mir, GRAPH_LOGICAL, selector->block, flow->body);
    if (block->phis.count == 0)
        return variables;
    if (!flow->vector_phis)
        choose_phi_files(selector, target);
    uint32_t edge = cfg_predecessor_position(selector->ir, selector->ir_block, target);
    Operand *scalars = read_phi_variables(selector, variables, target);
    for (uint32_t i = block->phis.count; i-- > 0;) {
        const Value *phi = selector_value(selector, block->phis.items[i]);
        if (ir_operand(selector->ir, phi, edge)->op == IR_UNDEF)
            continue;
        Operand source = operand_of(selector, phi->operands[edge]);
        bool is_vector = flow->vector_phis[i].opcode == OP_PHI;
        if (!operand_is_constant(source))
            source = to_file(selector, source, is_vector ? OPERAND_VGPR : OPERAND_SGPR);
        if (is_vector)
            inst_sources(&flow->vector_phis[i])[machine_edge] = source;
        else if (selector->ir->plan->blocks[target].gated)
            scalars[i] = merge_under_exec(selector, scalars[i], source);
        else
            scalars[i] = source;
    }
    return with_phi_variables(selector, variables, target, scalars);
}

void receive_phis(Selector *selector, BlockId block) {
    Flow *flow = selector->flow;
    const IndexList *phis = &ir_block(selector->ir, block)->phis;
    for (uint32_t i = 0; i < phis->count; i++) {
        const Inst *vector_phi = &flow->blocks[block].vector_phis[i];
        if (vector_phi->opcode == OP_PHI) {
            mir_append(selector->mir, &mir_block(selector->mir, selector->block)->insts,
                       *vector_phi);
            continue;
        }
        flow->variables = variables_from(flow->variables, phi_key(block, i));
        selector->locations[phis->items[i]].plain =
            variable_value(selector, flow->variables, phi_key(block, i));
    }
    flow->variables = variables_from(flow->variables, lanes_key(block + 1));
    VEC_FOR_EACH (id, phis)
        if (selector->locations[*id].plain.kind == OPERAND_NONE) // No predecessor gave it a value.
            selector->locations[*id].plain = undefined_temp(
                selector, OPERAND_SGPR, type_registers(selector, ir_type(selector->ir, *id)));
}

// `rest` and the result are as for set_variable.
static const Variable **carry_variable(Selector *selector, const Variable **rest, BlockId header,
                                       uint64_t key, unsigned dwords) {
    Operand result = new_temp(selector, OPERAND_SGPR, dwords);
    Inst *phi = EMIT(selector, OP_LINEAR_PHI, 1, result, variable_value(selector, *rest, key),
                     operand_none());
    vec_push(selector->scratch, &selector->flow->blocks[header].carried,
             (Carried){key, &inst_sources(phi)[1]});
    return set_variable(selector, rest, key, result);
}

void carry_into_loop(Selector *selector, BlockId header) {
    const Function *function = selector->ir;
    const Variable **rest = &selector->flow->variables;
    const IndexList *phis = &ir_block(function, header)->phis;
    for (uint32_t i = 0; i < phis->count; i++)
        if (selector->flow->blocks[header].vector_phis[i].opcode != OP_PHI)
            rest = carry_variable(selector, rest, header, phi_key(header, i),
                                  type_registers(selector, ir_type(function, phis->items[i])));
    unsigned mask_dwords = chip_mask_dwords(selector->chip);
    VEC_FOR_EACH (exit, &function->plan->blocks[header].divergent_exits) {
        if (function->plan->blocks[*exit].rejoins == NO_BLOCK)
            rest = carry_variable(selector, rest, header, lanes_key(*exit), mask_dwords);
        phis = &ir_block(function, *exit)->phis;
        for (uint32_t i = 0; i < phis->count; i++)
            if (ir_type(function, phis->items[i]) == TYPE_I1)
                rest = carry_variable(selector, rest, header, phi_key(*exit, i), mask_dwords);
    }
}

void carry_round_loop(Selector *selector, const Variable *variables, BlockId header) {
    VEC_FOR_EACH (carried, &selector->flow->blocks[header].carried) {
        variables = variables_from(variables, carried->key);
        *carried->from_latch = variable_value(selector, variables, carried->key);
    }
}
