// One sweep in dominance order that puts every instruction through the folder, drops trivial phis
// and redundant loads, and then removes dead code. If a branch turns out to be constant, the graph
// is tidied and the sweep repeated. On legal IR the sweep passes over what the expansions left
// alone.
#include "ir/dead_code.h"
#include "ir/prefetch.h"
#include "opt/alias.h"
#include "opt/available_loads.h"
#include "opt/freeze.h"
#include "opt/passes.h"
#include "opt/rules.h"

enum {
    MAX_SWEEPS = 4,
};

typedef struct {
    Function *function;
    Folder folder;
    AvailableLoads loads;
    Thaw thaw;
    uint32_t settled_count; // Values below this have been through the rules.
    bool found_constant_branch;
} Sweep;

// The one value that the phi can have, or NO_VALUE.
static ValueId sole_source(const Sweep *sweep, ValueId id) {
    Function *function = sweep->function;
    const Value *phi = ir_value(function, id);
    ValueId sole = NO_VALUE;
    bool has_undefined = false;
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        ValueId source = ir_resolve(function, phi->operands[i]);
        if (source == id || source == sole)
            continue;
        if (ir_value(function, source)->op == IR_UNDEF)
            has_undefined = true;
        else if (sole)
            return NO_VALUE;
        else
            sole = source;
    }
    if (!sole)
        return ir_undef(function, phi->type);
    BlockId home = ir_value(function, sole)->block;
    if (has_undefined && home != NO_BLOCK &&
        (home == phi->block || !dominates(sweep->folder.dominators, home, phi->block)))
        return NO_VALUE;
    return sole;
}

static bool replace_trivial_phis(const Sweep *sweep, BlockId block) {
    bool found = false;
    VEC_FOR_EACH (id, &ir_block(sweep->function, block)->phis) {
        Value *phi = ir_value(sweep->function, *id);
        if (phi->replacement)
            continue;
        phi->replacement = sole_source(sweep, *id);
        found |= phi->replacement != NO_VALUE;
    }
    return found;
}

static ValueId thaw(Sweep *sweep, ValueId frozen) {
    known_bits_forget(&sweep->folder.known);
    return thaw_value(&sweep->thaw, frozen);
}

// What a load is known to read, or NO_VALUE.
static ValueId simplify_access(Sweep *sweep, ValueId id, const Value *access) {
    ValueId known = note_memory_instruction(&sweep->loads, id);
    if (!known || access->op != IR_LOAD || !(access->flags & FLAG_FROZEN))
        return known;
    // Legal IR has no zero vector to put in the place of an undefined one.
    return sweep->folder.mode == FOLD_LEGAL ? NO_VALUE : thaw(sweep, known);
}

static void simplify_branch(Sweep *sweep, Value *branch) {
    const Value *condition = ir_operand(sweep->function, branch, 0);
    sweep->found_constant_branch |= value_is_constant(condition);
    if (!is_not(&sweep->folder, condition))
        return;
    BlockId *targets = ir_block(sweep->function, branch->block)->successors.items;
    BlockId first = targets[0];
    targets[0] = targets[1];
    targets[1] = first;
    branch->operands[0] = condition->operands[0];
}

// Whether nothing has happened to the instruction since the last sweep. Shifts have a rule that is
// for legal IR alone.
static bool is_settled(const Sweep *sweep, ValueId id, const Value *value) {
    if (id >= sweep->settled_count || value->op == IR_SHL || value->op == IR_LSHR ||
        value->op == IR_ASHR || (!op_is(value->op, PROPERTY_PURE) && value->op != IR_LOAD))
        return false;
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (value->operands[i] >= sweep->settled_count ||
            ir_operand(sweep->function, value, i)->replacement)
            return false;
    return value->op == IR_LOAD
               ? access_is_plain(value)
               : value->operand_count && !value_is_constant(ir_operand(sweep->function, value, 0));
}

static void simplify_instruction(Sweep *sweep, ValueId id) {
    Value *value = ir_value(sweep->function, id);
    if (is_settled(sweep, id, value)) {
        builder_place(&sweep->folder.builder, id);
        return;
    }
    ir_resolve_operands(sweep->function, value);
    sweep->folder.builder.position = value->position;
    if (op_is(value->op, PROPERTY_READS_MEMORY | PROPERTY_WRITES_MEMORY))
        value->replacement = simplify_access(sweep, id, value);
    else if (value->op == IR_FREEZE)
        value->replacement = thaw(sweep, value->operands[0]);
    else if (value->op == IR_COND_BR)
        simplify_branch(sweep, value);
    if (!value->replacement)
        fold_place(&sweep->folder, id);
}

static void simplify_block(Sweep *sweep, BlockId block) {
    ir_prefetch_ahead(sweep->function, block, FORWARDS);
    VEC_FOR_EACH (predecessor, &ir_block(sweep->function, block)->predecessors)
        if (*predecessor >= block)
            note_loop_header(&sweep->loads);
    replace_trivial_phis(sweep, block);
    IndexList old = builder_rewrite_block(&sweep->folder.builder, block);
    VEC_FOR_EACH (id, &old)
        simplify_instruction(sweep, *id);
}

// Returns whether a branch became constant.
static bool sweep_once(Function *function, FoldMode mode) {
    ArenaMark mark = arena_mark(function->scratch);
    Dominators dominators = find_dominators(function);
    Sweep sweep = {.function = function, .folder = folder_new(function, mode)};
    sweep.folder.dominators = &dominators;
    sweep.thaw.function = function;
    sweep.loads.folder = &sweep.folder;
    uint32_t instruction_count = 0;
    VEC_FOR_EACH (block, &function->blocks)
        instruction_count += block->body.count;
    if (mode == FOLD_LEGAL) {
        sweep.settled_count = function->simplified_count;
        instruction_count = MIN(instruction_count, function->value_count - sweep.settled_count);
    }
    folder_reserve(&sweep.folder, instruction_count);

    for (uint32_t rank = 0; rank < function->blocks.count; rank++)
        simplify_block(&sweep, dominators.by_rank[rank]);
    // The phis of a loop are seen before the values that come round to them.
    bool late_replacements = false;
    for (BlockId block = function->blocks.count; block-- > 0;)
        late_replacements |= replace_trivial_phis(&sweep, block);
    if (late_replacements)
        ir_resolve_all(function);
    else
        ir_resolve_phis(function);
    arena_rewind(function->scratch, mark);
    ir_remove_dead_code(function);
    function->simplified_count = function->value_count;
    return sweep.found_constant_branch;
}

static void simplify_in_mode(Function *function, FoldMode mode) {
    for (unsigned count = 0; count < MAX_SWEEPS && sweep_once(function, mode); count++)
        tidy_cfg(function);
}

void simplify(Function *function) {
    simplify_in_mode(function, FOLD_GENERIC);
}

void simplify_legal(Function *function) {
    simplify_in_mode(function, FOLD_LEGAL);
}
