// Puts the instructions of each INLINE_ASM in its place, so that the passes that follow give them
// their waits and hazards like any others. A label or a branch in the text splits the block.
//
// Needs: physical registers, and no more rewriting of instructions. Leaves: no INLINE_ASM. The
// logical graph is not kept up to date.
#include "isa/assembly.h"
#include "isa/listing.h"
#include "object/passes.h"

// A branch to a label that another statement defines. It is the last instruction of its block.
typedef struct {
    BlockId block;
    String label;
} OuterBranch;

enum {
    DEFINED_TWICE = UINT32_MAX
};

typedef struct {
    MirFunction *function;
    Listing listing;
    Buffer text;
    IndexList order;  // The blocks, as they are to be laid out.
    BlockId block;    // The one being written.
    StringMap labels; // The block of each named label. It is never the first.
    VEC(OuterBranch) outer_branches;
} Expander;

// Returns whether the text names every register that the statement has.
static bool substitute_registers(Expander *expander, const Inst *statement) {
    const MirFunction *function = expander->function;
    uint32_t count = inst_operand_count(statement);
    uint64_t named = 0;
    expander->text = (Buffer){.arena = function->scratch}; // Labels point into the earlier ones.
    String rest = assembly_text(statement);
    for (AsmReference reference; copy_to_reference(&rest, &expander->text, &reference);) {
        if (reference.operand == NOT_FOUND) {
            buffer_char(&expander->text, '$');
            continue;
        }
        if (reference.operand >= count ||
            !operand_is_register(statement->operands[reference.operand]))
            fail_at(mir_failure(function), statement->position,
                    "this inline assembly has no register operand %u", reference.operand);
        Operand operand = statement->operands[reference.operand];
        if (reference.modifier.length) {
            unsigned dword = 0;
            for (uint32_t i = 0; i < reference.modifier.length; i++)
                dword = dword * 10 + (unsigned)(reference.modifier.bytes[i] - '0');
            operand = operand_part(operand, dword % operand.dwords, 1);
        }
        print_register(function->chip, operand.reg, operand.dwords, &expander->text);
        named |= UINT64_C(1) << reference.operand % 64;
    }
    return count < 64 && named == low_bits(count);
}

static InstList *present_insts(const Expander *expander) {
    return &mir_block(expander->function, expander->block)->insts;
}

// Goes on in `next`, which takes over the ways out of the block that is being written.
static void continue_in(Expander *expander, BlockId next) {
    MirFunction *function = expander->function;
    MirBlock *from = mir_block(function, expander->block);
    mir_block(function, next)->loop_depth = from->loop_depth;
    if (may_fall_through(from) &&
        index_list_find(&from->successors[GRAPH_LINEAR], next) == NOT_FOUND)
        mir_add_edge(function, GRAPH_LINEAR, expander->block, next);
    vec_push(function->scratch, &expander->order, next);
    expander->block = next;
}

static bool ends_block(const Inst *inst) {
    return opcode_is(inst->opcode, OPCODE_BRANCH | OPCODE_ENDS_FLOW) || branch_offset_of(inst);
}

// For each item, the block that starts there, or 0. NULL if there are none.
static BlockId *create_blocks(const Expander *expander) {
    const ListingItem *items = expander->listing.items.items;
    uint32_t count = expander->listing.items.count;
    BlockId *blocks = NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (!items[i].is_target && !items[i].log2_align && !(i && ends_block(&items[i - 1].inst)))
            continue;
        blocks = blocks ? blocks : NEW_ARRAY(expander->function->scratch, BlockId, count);
        blocks[i] = mir_new_block(expander->function);
        mir_block(expander->function, blocks[i])->log2_align = items[i].log2_align;
    }
    return blocks;
}

static void require_addresses(const MirFunction *function, const Inst *inst) {
    for (unsigned i = 0; i < inst->source_count; i++) {
        Operand source = inst_sources(inst)[i];
        if (source.kind != OPERAND_SYMBOL)
            continue;
        const Global *global = module_global(function->module, source.target.index);
        if (global->address_space == SPACE_LOCAL || global->address_space == SPACE_REGION)
            fail_at(mir_failure(function), inst->position,
                    "'%.*s' is in LDS: pass its address to the assembly as an operand",
                    STRING_ARGS(global->name));
    }
}

static void note_labels(Expander *expander, const BlockId *blocks) {
    Arena *scratch = expander->function->scratch;
    VEC_FOR_EACH (label, &expander->listing.labels) {
        uint32_t *block = string_map_slot(scratch, &expander->labels, label->name);
        *block = *block ? DEFINED_TWICE : blocks[label->item];
    }
}

static void append_listing(Expander *expander) {
    MirFunction *function = expander->function;
    VEC_FOR_EACH (label, &expander->listing.labels)
        expander->listing.items.items[label->item].is_target = true;
    const BlockId *blocks = create_blocks(expander);
    note_labels(expander, blocks);
    for (uint32_t i = 0; i < expander->listing.items.count; i++) {
        Inst inst = expander->listing.items.items[i].inst;
        if (blocks && blocks[i])
            continue_in(expander, blocks[i]);
        // Clauses are formed anew: a wait might have to go inside the one that was written.
        if (inst.opcode == OP_NONE || inst.opcode == OP_S_CLAUSE)
            continue;
        Operand *target = blocks ? branch_offset_of(&inst) : NULL;
        String outer_label = expander->listing.items.items[i].outer_label;
        if (outer_label.length) {
            vec_push(function->scratch, &expander->outer_branches,
                     (OuterBranch){expander->block, outer_label});
        } else if (target) {
            *target = operand_block(blocks[target->target.index]);
            mir_add_edge(function, GRAPH_LINEAR, expander->block, target->target.index);
        }
        require_addresses(function, &inst);
        mir_append(function, present_insts(expander), inst);
    }
}

static void expand_statement(Expander *expander, Inst statement) {
    MirFunction *function = expander->function;
    bool names_all = substitute_registers(expander, &statement);
    String text = {expander->text.items, expander->text.count};
    assemble_listing(&expander->listing, text, statement.position);
    bool has_code = expander->listing.items.count > 1;
    if (!names_all || !has_code) {
        statement.opcode = OP_ASM_NOTE;
        statement.assembly = (AssemblyFields){0};
        if (!has_code && text.length)
            statement.assembly = (AssemblyFields){
                .text = arena_copy(function->arena, text.bytes, text.length), text.length};
        mir_append(function, present_insts(expander), statement);
    }
    append_listing(expander);
}

static bool has_statement(const MirBlock *block) {
    VEC_FOR_EACH (inst, &block->insts)
        if (inst->opcode == OP_INLINE_ASM)
            return true;
    return false;
}

static void expand_block(Expander *expander, BlockId id) {
    MirFunction *function = expander->function;
    MirBlock old = *mir_block(function, id);
    mir_block(function, id)->insts = (InstList){0};
    mir_block(function, id)->successors[GRAPH_LINEAR] = (IndexList){0};
    expander->block = id;
    vec_reserve(function->arena, present_insts(expander), old.insts.count);
    VEC_FOR_EACH (inst, &old.insts) {
        if (inst->opcode == OP_INLINE_ASM)
            expand_statement(expander, *inst);
        else
            mir_append(function, present_insts(expander), *inst);
    }
    // No branch of the text has come after the last split, so that block has no way out yet.
    mir_block(function, expander->block)->successors[GRAPH_LINEAR] = old.successors[GRAPH_LINEAR];
    VEC_FOR_EACH (to, &old.successors[GRAPH_LINEAR]) {
        IndexList *predecessors = &mir_block(function, *to)->predecessors[GRAPH_LINEAR];
        index_list_replace(predecessors, id, expander->block);
    }
}

static void aim_outer_branch(const Expander *expander, const OuterBranch *branch) {
    MirFunction *function = expander->function;
    MirBlock *from = mir_block(function, branch->block);
    Inst *inst = &vec_last(&from->insts);
    BlockId target = string_map_get(&expander->labels, branch->label);
    if (target == 0 || target == DEFINED_TWICE)
        fail_at(mir_failure(function), inst->position,
                "the inline assembly of this function has %s label '%.*s'",
                target ? "more than one" : "no", STRING_ARGS(branch->label));
    *branch_offset_of(inst) = operand_block(target);
    if (index_list_find(&from->successors[GRAPH_LINEAR], target) == NOT_FOUND)
        mir_add_edge(function, GRAPH_LINEAR, branch->block, target);
}

void expand_inline_asm(MirFunction *function) {
    if (!function->has_inline_asm)
        return;
    Expander expander = {.function = function,
                         .listing = {.chip = function->chip,
                                     .arena = function->arena,
                                     .scratch = function->scratch,
                                     .globals = &function->module->global_names,
                                     .symbols = {.outer = function->module->assembly_symbols}}};
    uint32_t count = function->blocks.count;
    for (BlockId id = 0; id < count; id++) {
        vec_push(function->scratch, &expander.order, id);
        if (has_statement(mir_block(function, id)))
            expand_block(&expander, id);
    }
    VEC_FOR_EACH (branch, &expander.outer_branches)
        aim_outer_branch(&expander, branch);
    if (expander.order.count > count)
        mir_reorder_blocks(function, expander.order.items, expander.order.count);
}
