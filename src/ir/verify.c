#include "ir/verify.h"

#include "ir/dominators.h"
#include "ir/prefetch.h"
#include "ir/print.h"
#include "ir/type_rules.h"

enum {
    MAX_TYPES_SHOWN = 6
};

typedef struct {
    const Function *function;
    uint32_t *order; // For each instruction, its place in the function, from 1.
    Dominators dominators;
    IrFault fault;
} Verifier;

static bool is_blockless(const Value *value) {
    return value->op > IR_NONE && value->op <= IR_GLOBAL;
}

// The message goes on to give the types, since most rules are about them.
static COLD bool blame(Verifier *verifier, ValueId id, const char *rule) {
    const Function *function = verifier->function;
    const Value *value = ir_value(function, id);
    Buffer message = {.arena = function->scratch};
    buffer_printf(&message, "invalid '%s%s' (", op_is_intrinsic(value->op) ? "llvm." : "",
                  op_table[value->op].spelling);
    for (uint32_t i = 0; i < MIN(value->operand_count, MAX_TYPES_SHOWN); i++) {
        buffer_text(&message, i ? ", " : "");
        if (value->operands[i] < function->value_count)
            print_type(&function->module->types, ir_operand(function, value, i)->type, &message);
    }
    buffer_text(&message, value->operand_count > MAX_TYPES_SHOWN ? ", ...) -> " : ") -> ");
    print_type(&function->module->types, value->type, &message);
    bool has_quad = type_kind(value->type) == KIND_QUAD ||
                    (value->operand_count && value->operands[0] < function->value_count &&
                     type_kind(ir_operand(function, value, 0)->type) == KIND_QUAD);
    buffer_printf(&message, ": %s%s", rule, has_quad ? "; an fp128 can only be moved" : "");
    verifier->fault.message = buffer_c_string(&message);
    verifier->fault.instruction = id;
    return false;
}

static COLD bool blame_block(Verifier *verifier, BlockId block, const char *rule) {
    Buffer message = {.arena = verifier->function->scratch};
    buffer_printf(&message, "invalid block bb%u: %s", block, rule);
    verifier->fault.message = buffer_c_string(&message);
    return false;
}

static bool successor_count_fits(unsigned op, uint32_t count) {
    return op == IR_SWITCH ? count > 0 : count == (op == IR_COND_BR ? 2U : op == IR_BR);
}

static bool number_instructions(Verifier *verifier, BlockId id, uint32_t *count) {
    const Function *function = verifier->function;
    const Block *block = ir_block(function, id);
    if (!block->body.count)
        return blame_block(verifier, id, "it is empty");
    uint32_t phis = block->phis.count;
    uint32_t total = phis + block->body.count;
    for (uint32_t i = 0; i < total; i++) {
        ValueId instruction = i < phis ? block->phis.items[i] : block->body.items[i - phis];
        const Value *value = ir_value(function, instruction);
        if (value->op <= IR_GLOBAL || value->block != id || value->replacement ||
            verifier->order[instruction])
            return blame_block(verifier, id,
                               "it lists a value that is replaced, repeated or not its own");
        verifier->order[instruction] = ++*count;
        if (!ir_may_have(function, value->op))
            return blame(verifier, instruction, "its operation was set without ir_set_op");
        if ((value->op == IR_PHI) != (i < phis))
            return blame(verifier, instruction,
                         "phis, and only they, go in a block's list of phis");
        if (op_is(value->op, PROPERTY_TERMINATOR) != (i + 1 == total))
            return blame(verifier, instruction, "a block ends with its only terminator");
        if (i < phis && value->operand_count != block->predecessors.count)
            return blame(verifier, instruction, "it needs an operand for each predecessor");
    }
    if (!successor_count_fits(ir_terminator(function, id)->op, block->successors.count))
        return blame(verifier, vec_last(&block->body),
                     "its block has the wrong number of successors");
    return true;
}

// The two lists of edges are compared by a sum of hashes, which takes linear time.
static bool check_edges(Verifier *verifier) {
    const Function *function = verifier->function;
    uint32_t count = function->blocks.count;
    uint64_t *sums = NEW_ARRAY(function->scratch, uint64_t, count);
    BlockId *last_source = NEW_ARRAY(function->scratch, BlockId, count); // Plus one.
    for (BlockId id = 0; id < count; id++) {
        if (id != ENTRY_BLOCK && !last_source[id])
            return blame_block(verifier, id,
                               "no earlier block leads to it, so the blocks are not sorted");
        VEC_FOR_EACH (successor, &ir_block(function, id)->successors) {
            if (*successor >= count || *successor == ENTRY_BLOCK ||
                last_source[*successor] == id + 1)
                return blame_block(verifier, id, "a successor is repeated, missing or the entry");
            last_source[*successor] = id + 1;
            sums[*successor] += hash_mix(0, id + 1);
        }
    }
    for (BlockId id = 0; id < count; id++) {
        VEC_FOR_EACH (predecessor, &ir_block(function, id)->predecessors)
            sums[id] -= hash_mix(0, (uint64_t)*predecessor + 1);
        if (sums[id])
            return blame_block(verifier, id, "its predecessors are not the blocks that lead to it");
    }
    return true;
}

static OUT_OF_LINE bool check_operand(Verifier *verifier, ValueId id, uint32_t index) {
    const Function *function = verifier->function;
    const Value *value = ir_value(function, id);
    ValueId used = value->operands[index];
    if (used == NO_VALUE || used >= function->value_count)
        return blame(verifier, id, "an operand is missing");
    const Value *operand = ir_value(function, used);
    if (operand->replacement)
        return blame(verifier, id, "an operand has been replaced");
    if (is_blockless(operand))
        return true;
    bool is_phi = value->op == IR_PHI;
    BlockId place =
        is_phi ? ir_block(function, value->block)->predecessors.items[index] : value->block;
    if (!verifier->order[used] ||
        (operand->block == place ? !is_phi && verifier->order[used] >= verifier->order[id]
                                 : !dominates(&verifier->dominators, operand->block, place))) {
        verifier->fault.undominated = used;
        return blame(verifier, id, "an operand's definition does not dominate it");
    }
    return true;
}

// `earlier` is how many instructions of its block come before it, or 0 for a phi.
static ALWAYS_INLINE bool check_instruction(Verifier *verifier, ValueId id, uint32_t earlier) {
    const Function *function = verifier->function;
    const Value *value = ir_value(function, id);
    const uint32_t *order = verifier->order;
    Type types[3] = {TYPE_VOID, TYPE_VOID, TYPE_VOID};
    for (uint32_t i = 0; i < value->operand_count; i++) {
        // Most operands are among those instructions, which have been checked, or are constants.
        ValueId used = value->operands[i];
        const Value *operand = used < function->value_count ? ir_value(function, used) : NULL;
        bool is_plain = operand && (order[id] - 1 - order[used] < earlier ||
                                    (is_blockless(operand) && !operand->replacement));
        if (!is_plain && !check_operand(verifier, id, i))
            return false;
        if (i < COUNT_OF(types))
            types[i] = ir_type(function, used);
    }
    const char *rule = broken_type_rule(function, value, types);
    return !rule || blame(verifier, id, rule);
}

static bool check_list(Verifier *verifier, const IndexList *list, uint32_t phis_before,
                       bool is_body) {
    for (uint32_t i = 0; i < list->count; i++)
        if (!check_instruction(verifier, list->items[i], is_body ? phis_before + i : 0))
            return false;
    return true;
}

IrFault find_ir_fault(const Function *function) {
    Verifier verifier = {.function = function,
                         .order = NEW_ARRAY(function->scratch, uint32_t, function->value_count)};
    uint32_t count = 0;
    for (BlockId id = 0; id < function->blocks.count; id++) {
        ir_prefetch_ahead(function, id, FORWARDS);
        if (!number_instructions(&verifier, id, &count))
            return verifier.fault;
    }
    if (!check_edges(&verifier))
        return verifier.fault;
    if (function->blocks.count > 1)
        verifier.dominators = find_dominators(function);
    for (BlockId id = 0; id < function->blocks.count; id++) {
        ir_prefetch_ahead(function, id, FORWARDS);
        const Block *block = ir_block(function, id);
        if (!check_list(&verifier, &block->phis, 0, false) ||
            !check_list(&verifier, &block->body, block->phis.count, true))
            break;
    }
    return verifier.fault;
}

void verify_ir(const Function *function, const char *after_pass) {
    IrFault fault = find_ir_fault(function);
    if (!fault.message)
        return;
    Buffer instruction = {.arena = function->scratch};
    SourcePos position = function->global->position;
    if (fault.instruction) {
        buffer_text(&instruction, ", in: ");
        print_ir_instruction(function, fault.instruction, &instruction);
        position = MAX(position, ir_value(function, fault.instruction)->position);
    }
    fail_at(ir_failure(function), position, "internal error: after '%s' on '%.*s': %s%s",
            after_pass, STRING_ARGS(function->global->name), fault.message,
            buffer_c_string(&instruction));
}
