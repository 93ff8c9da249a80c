// Branches and the EXEC mask, following the wave plan (src/structure/plan.h).
//
// A plain `if` and a plain loop come out as usual: the one saves EXEC as it narrows it and restores
// it at the join, the other narrows EXEC until no lane is left. Only other shapes pay for masks of
// waiting lanes.
#include "select/flow.h"

static const BlockPlan *plan_of(const Selector *selector, BlockId id) {
    return &selector->ir->plan->blocks[id];
}

static BlockId new_machine_block(Selector *selector, uint16_t loop_depth) {
    BlockId id = mir_new_block(selector->mir);
    mir_block(selector->mir, id)->loop_depth = loop_depth;
    return id;
}

void create_blocks(Selector *selector) {
    const Function *function = selector->ir;
    MirFunction *mir = selector->mir;
    selector->flow = NEW(selector->scratch, Flow);
    BlockFlow *blocks = NEW_ARRAY(selector->scratch, BlockFlow, function->blocks.count);
    selector->flow->blocks = blocks;
    vec_reserve(mir->arena, &mir->blocks, 2 * function->blocks.count);
    IndexList preheaders = {0};
    for (BlockId id = 0; id < function->blocks.count; id++) {
        const BlockPlan *plan = plan_of(selector, id);
        preheaders.count = plan->loop_depth - plan->is_header;
        if (plan->is_header) // It always follows its preheader directly.
            vec_push(selector->scratch, &preheaders, blocks[id - 1].body);
        blocks[id].preheader = preheaders.count ? vec_last(&preheaders) : NO_BLOCK;
        blocks[id].entrance = blocks[id].body = new_machine_block(selector, plan->loop_depth);
        if (plan->gated)
            blocks[id].body = new_machine_block(selector, plan->loop_depth);
        const Block *block = ir_block(function, id);
        vec_reserve(mir->arena, &mir_block(mir, blocks[id].body)->insts,
                    block->phis.count + block->body.count + block->body.count / 4 + 4);
    }
    selector->hoisted_constants = NEW_ARRAY(selector->scratch, uint8_t, mir->blocks.count);
}

// Adds a linear edge, and a branch for it unless the wave gets there by falling through.
static void send_wave(Selector *selector, Opcode branch, BlockId target,
                      const Variable *variables) {
    BlockFlow *flow = &selector->flow->blocks[target];
    mir_add_edge(selector->mir, GRAPH_LINEAR, selector->block, flow->entrance);
    if (flow->entrance <= selector->block)
        carry_round_loop(selector, variables, target);
    else
        vec_push(selector->scratch, &flow->arrivals, variables);
    if (branch != OP_S_BRANCH || flow->entrance != selector->block + 1)
        EMIT(selector, branch, 0, operand_block(flow->entrance));
}

static void pass_gate(Selector *selector, BlockId id) {
    Flow *flow = selector->flow;
    const BlockPlan *plan = plan_of(selector, id);
    Operand exec = mir_exec(selector->mir);
    if (plan->completes != NO_BLOCK) {
        EMIT(selector, MASK_OPCODE(selector->chip, S_ANDN2), 1, exec,
             flow->blocks[plan->completes].saved_lanes, exec);
    } else {
        Operand lanes = plan->rejoins == NO_BLOCK
                            ? variable_value(selector, flow->variables, lanes_key(id))
                            : flow->blocks[plan->rejoins].saved_lanes;
        if (lanes.kind != OPERAND_NONE)
            EMIT(selector, MASK_OPCODE(selector->chip, S_MOV), 1, exec, lanes);
        flow->known_lanes = operand_is_temp(lanes) ? lanes : operand_none();
    }
    if (plan->skip_to != NO_BLOCK)
        send_wave(selector, OP_S_CBRANCH_EXECZ, plan->skip_to,
                  variables_from(flow->variables, lanes_key(id + 1)));
    mir_add_edge(selector->mir, GRAPH_LINEAR, selector->block, flow->blocks[id].body);
    selector->block = flow->blocks[id].body;
}

void enter_block(Selector *selector, BlockId id) {
    Flow *flow = selector->flow;
    selector->ir_block = id;
    selector->block = flow->blocks[id].entrance;
    selector->preheader = flow->blocks[id].preheader;
    selector->m0_is_lds_limit = false;
    flow->known_lanes = operand_none();
    flow->variables = merge_variables(selector, &flow->blocks[id].arrivals);
    if (plan_of(selector, id)->gated)
        pass_gate(selector, id);
    if (plan_of(selector, id)->is_header)
        carry_into_loop(selector, id);
    receive_phis(selector, id);
}

static Operand active_lanes(Selector *selector) {
    Flow *flow = selector->flow;
    if (flow->known_lanes.kind == OPERAND_NONE)
        flow->known_lanes =
            ALU(selector, MASK_OPCODE(selector->chip, S_MOV), mir_exec(selector->mir));
    return flow->known_lanes;
}

static bool collects_lanes(const Selector *selector, BlockId target) {
    const BlockPlan *plan = plan_of(selector, target);
    return plan->gated && plan->rejoins == NO_BLOCK && plan->completes == NO_BLOCK;
}

static const Variable *with_waiting_lanes(Selector *selector, const Variable *variables,
                                          BlockId target, Operand lanes) {
    Operand earlier = variable_value(selector, variables, lanes_key(target));
    if (!operand_is(earlier, 0))
        lanes = ALU(selector, MASK_OPCODE(selector->chip, S_OR), earlier, lanes);
    else if (!operand_is_temp(lanes))
        lanes = active_lanes(selector);
    set_variable(selector, &variables, lanes_key(target), lanes);
    return variables;
}

static void leave_by_jump(Selector *selector, BlockId target) {
    const Variable *variables = pass_to_phis(selector, selector->flow->variables, target);
    if (collects_lanes(selector, target))
        variables = with_waiting_lanes(selector, variables, target, mir_exec(selector->mir));
    send_wave(selector, OP_S_BRANCH, plan_of(selector, selector->ir_block)->next, variables);
}

static void leave_uniformly(Selector *selector, ValueId condition, const BlockId *targets) {
    const Variable *variables = selector->flow->variables;
    pass_to_phis(selector, variables, targets[0]);
    pass_to_phis(selector, variables, targets[1]);
    test_uniform(selector, condition);
    unsigned nearer = targets[1] < targets[0];
    send_wave(selector, nearer ? OP_S_CBRANCH_SCC1 : OP_S_CBRANCH_SCC0, targets[1 - nearer],
              variables);
    send_wave(selector, OP_S_BRANCH, targets[nearer], variables);
}

static Opcode narrowing_opcode(const Chip *chip, bool by_complement) {
    return by_complement ? MASK_OPCODE(chip, S_ANDN2) : MASK_OPCODE(chip, S_AND);
}

static void narrow_exec(Selector *selector, Operand mask, bool by_complement, bool saves) {
    const Chip *chip = selector->chip;
    Operand exec = mir_exec(selector->mir);
    if (saves && selector->flow->known_lanes.kind == OPERAND_NONE) {
        Opcode fused =
            by_complement ? MASK_OPCODE(chip, S_ANDN1_SAVEEXEC) : MASK_OPCODE(chip, S_AND_SAVEEXEC);
        selector->flow->known_lanes = try_alu(selector, fused, 1, &mask);
        if (selector->flow->known_lanes.kind != OPERAND_NONE)
            return;
        active_lanes(selector);
    }
    EMIT(selector, narrowing_opcode(chip, by_complement), 1, exec, exec, mask);
}

// `targets[0]` gets the lanes of the mask.
static const Variable *part_lanes(Selector *selector, const Variable *variables, Operand mask,
                                  const BlockId *targets) {
    const Chip *chip = selector->chip;
    const BlockPlan *plan = plan_of(selector, selector->ir_block);
    Operand exec = mir_exec(selector->mir);
    unsigned leaving = targets[0] == plan->stays;
    // With the old EXEC at hand, the mask has one reader only, and may become a v_cmpx.
    bool narrows_first = plan->stays != NO_BLOCK && plan->lanes_are_saved;
    if (narrows_first) {
        narrow_exec(selector, mask, leaving == 0, true);
        if (!collects_lanes(selector, targets[leaving]))
            return variables;
        Operand left = ALU(selector, MASK_OPCODE(chip, S_XOR), selector->flow->known_lanes, exec);
        return with_waiting_lanes(selector, variables, targets[leaving], left);
    }
    for (unsigned i = 0; i < 2; i++)
        if (targets[i] != plan->stays && collects_lanes(selector, targets[i]))
            variables =
                with_waiting_lanes(selector, variables, targets[i],
                                   ALU(selector, narrowing_opcode(chip, i == 1), exec, mask));
    if (plan->stays != NO_BLOCK)
        narrow_exec(selector, mask, leaving == 0, false);
    return variables;
}

static void leave_apart(Selector *selector, ValueId condition, const BlockId *successors) {
    const BlockPlan *plan = plan_of(selector, selector->ir_block);
    Condition lanes = branch_condition_of(selector, condition, successors[1] == plan->stays);
    Operand mask = to_sgpr(selector, lanes.mask);
    BlockId targets[] = {successors[lanes.inverted], successors[!lanes.inverted]};
    const Variable *variables = pass_to_phis(selector, selector->flow->variables, targets[0]);
    variables = pass_to_phis(selector, variables, targets[1]);
    EMIT(selector, OP_LANES_BRANCH, 1, new_temp(selector, OPERAND_SGPR, mask.dwords), mask);
    variables = part_lanes(selector, variables, mask, targets);

    if (plan->stays == NO_BLOCK) {
        send_wave(selector, OP_S_BRANCH, plan->next, variables);
    } else if (plan->stays <= selector->ir_block) {
        send_wave(selector, OP_S_CBRANCH_EXECNZ, plan->stays, variables);
        send_wave(selector, OP_S_BRANCH, plan->next,
                  variables_from(variables, lanes_key(plan->stays + 1)));
    } else {
        send_wave(selector, OP_S_CBRANCH_EXECZ, plan->next, variables);
        send_wave(selector, OP_S_BRANCH, plan->stays, variables);
    }
}

void leave_block(Selector *selector, const Value *terminator) {
    const Block *block = ir_block(selector->ir, selector->ir_block);
    const BlockPlan *plan = plan_of(selector, selector->ir_block);
    if (plan->lanes_are_saved && plan->stays == NO_BLOCK)
        active_lanes(selector);
    if (terminator->op == IR_RET)
        select_return(selector, terminator);
    else if (terminator->op == IR_BR)
        leave_by_jump(selector, block->successors.items[0]);
    else if (terminator->op != IR_COND_BR)
        refuse_value(selector, terminator);
    else if (selector_is_divergent(selector, vec_last(&block->body)))
        leave_apart(selector, terminator->operands[0], block->successors.items);
    else
        leave_uniformly(selector, terminator->operands[0], block->successors.items);
    if (plan->lanes_are_saved)
        selector->flow->blocks[selector->ir_block].saved_lanes = selector->flow->known_lanes;
}
