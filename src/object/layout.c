// Encodes a function's blocks in their order, counts its registers, and resolves its branches.
// One sweep is enough, unless a branch is too long or hits the offset that gfx10.1 gets wrong.
#include "object/layout.h"

#include "isa/encoding.h"
#include "mir/prefetch.h"

enum {
    BUGGY_BRANCH_OFFSET = 0x3F,
    BRANCH_OFFSET_MASK = 0xFFFF,
};

typedef struct {
    Layout *layout;
    const Branch *earlier_branches; // Of the sweep before, if the runs are still the same.
    // For each pair of SGPRs, the byte offset that s_getpc_b64 last put in it.
    uint32_t program_counters[REG_VGPR0 / 2];
    // By OperandKind: the register after the highest ordinary one. Only three of them mean
    // anything.
    unsigned register_ends[OPERAND_CONSTANT + 1];
} Sweep;

uint32_t padding_word(const Chip *chip, Opcode opcode) {
    Operand zero = operand_constant(0);
    Inst inst = {.opcode = (uint16_t)opcode,
                 .source_count = opcode_table[opcode].source_count,
                 .operands = &zero};
    uint32_t words[MAX_INST_WORDS];
    encode_inst(chip, &inst, words);
    return words[0];
}

const Inst *machine_inst(const MirFunction *function, const Inst *inst, Inst *storage) {
    if (opcode_format(inst->opcode) != FORMAT_PSEUDO)
        return inst;
    switch (inst->opcode) {
    case OP_ENTRY:
    case OP_IMPLICIT_DEF:
    case OP_ASM_NOTE:
    case OP_SCHED_BARRIER: return NULL;
    case OP_END_WAVE: *storage = (Inst){.opcode = OP_S_ENDPGM}; return storage;
    case OP_SI_RETURN:
        *storage =
            (Inst){.opcode = OP_S_SETPC_B64, .source_count = 1, .operands = inst_sources(inst)};
        return storage;
    default:
        fail_at(mir_failure(function), inst->position, "%s cannot be encoded: no pass lowered it",
                opcode_name(inst->opcode));
    }
}

// Whether it is a constant, an empty slot, or a register with no special purpose. The kinds of
// operands cannot be predicted, so this does not branch.
static inline bool is_ordinary(const Operand *operand) {
    bool is_special = (operand->reg >= REG_VCC) & (operand->reg < REG_VGPR0);
    return (operand->kind <= OPERAND_CONSTANT) &
           !(operand_is_register(*operand) & (is_special | (operand->reg == REG_NONE)));
}

// Counts the registers, and returns the operand that is a block or a symbol, if there is one.
static inline const Operand *survey_operands(Sweep *sweep, const Inst *inst) {
    RegisterUse *use = &sweep->layout->registers;
    const Operand *target = NULL;
    const Operand *end = inst->operands + inst_operand_count(inst);
    for (const Operand *operand = inst->operands; operand != end; operand++) {
        if (LIKELY(is_ordinary(operand))) {
            unsigned *highest = &sweep->register_ends[operand->kind];
            *highest = MAX(*highest, (unsigned)operand->reg + operand->dwords);
        } else if (operand_is_physical(*operand)) {
            use->vcc |= operand->reg <= REG_VCC_HI;
            use->flat_scratch |=
                operand->reg == REG_FLAT_SCRATCH || operand->reg == REG_FLAT_SCRATCH_HI;
        } else if (operand->kind == OPERAND_BLOCK || operand->kind == OPERAND_SYMBOL) {
            target = operand;
        } else {
            fail_at(mir_failure(sweep->layout->function), inst->position,
                    "%s cannot be encoded: it has a virtual register or a stack slot",
                    opcode_name(inst->opcode));
        }
    }
    return target;
}

static void count_registers(const Sweep *sweep, RegisterUse *use) {
    const unsigned *ends = sweep->register_ends;
    use->sgprs = MAX(use->sgprs, ends[OPERAND_SGPR]);
    use->vgprs = MAX(use->vgprs + REG_VGPR0, ends[OPERAND_VGPR]) - REG_VGPR0;
    use->agprs = MAX(use->agprs + REG_AGPR0, ends[OPERAND_AGPR]) - REG_AGPR0;
}

// The machine IR measures a relative address from the s_getpc_b64 whose result it is added to, so
// that waits can go between the two. A relocation measures it from the literal itself.
static void note_address(Sweep *sweep, const Inst *inst, Operand symbol) {
    Layout *layout = sweep->layout;
    AddressInCode address = {.offset = (layout->words.count - 1) * WORD_BYTES,
                             .kind = symbol.target.relocation,
                             .target = symbol.target.index,
                             .addend = symbol.target.addend};
    if (address.kind != RELOCATION_ABS32_LO && address.kind != RELOCATION_ABS32_HI) {
        Operand base = inst_sources(inst)[0];
        uint32_t origin = base.kind == OPERAND_SGPR ? sweep->program_counters[base.reg / 2] : 0;
        if (origin == 0)
            fail_at(mir_failure(layout->function), inst->position,
                    "a relative address must be added to the result of s_getpc_b64");
        address.addend = (int32_t)((uint32_t)address.addend + address.offset - origin);
    }
    vec_push(layout->function->scratch, &layout->addresses, address);
}

static void push_nop(Layout *layout) {
    vec_push(layout->function->scratch, &layout->words,
             padding_word(layout->function->chip, OP_S_NOP));
}

static void note_branch(Sweep *sweep, Inst *inst) {
    Layout *layout = sweep->layout;
    uint32_t nops =
        sweep->earlier_branches ? sweep->earlier_branches[layout->branches.count].nops_after : 0;
    vec_push(layout->function->scratch, &layout->branches,
             (Branch){inst, branch_target(inst)->target.index, layout->words.count - 1, nops});
    for (; nops > 0; nops--)
        push_nop(layout);
}

static void note_origin(Layout *layout, const Inst *inst) {
    if (inst_takes_no_space(inst) || inst->encoding == ENCODING_DUAL_Y ||
        (layout->origins.count && vec_last(&layout->origins).inst->position == inst->position))
        return;
    vec_push(layout->function->scratch, &layout->origins,
             (Origin){.inst = inst, .word = layout->words.count});
}

static void encode_one(Sweep *sweep, Inst *original) {
    Layout *layout = sweep->layout;
    const MirFunction *function = layout->function;
    Inst storage;
    const Inst *inst = opcode_format(original->opcode) == FORMAT_PSEUDO
                           ? machine_inst(function, original, &storage)
                           : original;
    if (!inst && original->opcode != OP_ASM_NOTE)
        return;
    const Operand *special = survey_operands(sweep, original);
    if (!inst)
        return;

    const OpcodeInfo *row = &opcode_table[inst->opcode];
    layout->registers.vcc |= ((row->implicit_defs | row->implicit_uses) & IMPLICIT_VCC) != 0;
    layout->has_calls |= inst->opcode == OP_S_SWAPPC_B64;

    vec_reserve(function->scratch, &layout->words, layout->words.count + MAX_INST_WORDS);
    layout->words.count +=
        encode_inst(function->chip, inst, layout->words.items + layout->words.count);
    if (inst->opcode == OP_S_GETPC_B64)
        sweep->program_counters[inst_defs(inst)[0].reg / 2] = layout->words.count * WORD_BYTES;
    else if (special && special->kind == OPERAND_SYMBOL)
        note_address(sweep, inst, *special);
    else if (special)
        note_branch(sweep, original);
}

// `earlier_branches` may be the layout's own list, each item of which is read before it is written.
static void encode_runs(Layout *layout, const Branch *earlier_branches) {
    Sweep sweep = {.layout = layout, .earlier_branches = earlier_branches};
    layout->words.count = layout->branches.count = layout->addresses.count = 0;
    layout->origins.count = 0;
    bool has_locations = layout->function->module->debug_info;
    layout->label_words = NEW_ARRAY(layout->function->scratch, uint32_t, layout->label_count);
    VEC_FOR_EACH (run, &layout->runs) {
        mir_prefetch_ahead(layout->function, run->label, FORWARDS);
        while ((layout->words.count * WORD_BYTES) & low_bits(run->log2_align))
            push_nop(layout);
        layout->label_words[run->label] = layout->words.count;
        for (uint32_t i = 0; i < run->count; i++) {
            if (has_locations)
                note_origin(layout, &run->insts[i]);
            encode_one(&sweep, &run->insts[i]);
        }
    }
    count_registers(&sweep, &layout->registers);
}

static uint32_t target_word(const Layout *layout, const Branch *branch) {
    return layout->label_words[branch->target];
}

// In words from the next instruction.
static int64_t branch_offset(const Layout *layout, const Branch *branch) {
    return (int64_t)target_word(layout, branch) - branch->word - 1;
}

static const Branch *find_long_branch(const Layout *layout) {
    VEC_FOR_EACH (branch, &layout->branches) {
        int64_t offset = branch_offset(layout, branch);
        if (offset < INT16_MIN || offset > INT16_MAX)
            return branch;
    }
    return NULL;
}

// A nop after a branch lengthens it, and the earlier branches that jump over it. Going backwards
// takes those into account, so only alignment padding, which may swallow a nop, can call for
// another round.
static bool pad_buggy_branches(Layout *layout) {
    IndexList new_nops = {0};
    for (uint32_t i = layout->branches.count; i-- > 0;) {
        Branch *branch = &layout->branches.items[i];
        int64_t offset = branch_offset(layout, branch);
        if (offset < 0 || offset > BUGGY_BRANCH_OFFSET)
            continue;
        uint32_t target = target_word(layout, branch);
        for (uint32_t nop = new_nops.count; nop > 0 && new_nops.items[nop - 1] < target; nop--)
            offset++;
        if (offset == BUGGY_BRANCH_OFFSET) {
            branch->nops_after++;
            vec_push(layout->function->scratch, &new_nops, branch->word);
        }
    }
    return new_nops.count > 0;
}

static void encode_around_branch_bug(Layout *layout) {
    encode_runs(layout, NULL);
    if (chip_has(layout->function->chip, FEATURE_BUG_BRANCH_OFFSET_3F))
        while (pad_buggy_branches(layout))
            encode_runs(layout, layout->branches.items);
}

static void fill_in_branch_offsets(Layout *layout) {
    VEC_FOR_EACH (branch, &layout->branches) {
        int64_t offset = branch_offset(layout, branch);
        layout->words.items[branch->word] |= (uint32_t)offset & BRANCH_OFFSET_MASK;
    }
}

Layout lay_out_function(MirFunction *function) {
    Layout layout = {.function = function, .label_count = function->blocks.count};
    size_t inst_count = 0;
    vec_reserve(function->scratch, &layout.runs, function->blocks.count);
    for (BlockId id = 0; id < function->blocks.count; id++) {
        const MirBlock *block = mir_block(function, id);
        vec_push(function->scratch, &layout.runs,
                 (Run){id, block->log2_align, block->insts.count, block->insts.items});
        inst_count += block->insts.count;
    }
    if (function->inputs.preloaded_dwords)
        add_preload_prologue(&layout);
    vec_reserve(function->scratch, &layout.words, 2 * inst_count + MAX_INST_WORDS);
    vec_reserve(function->scratch, &layout.branches, function->blocks.count);
    if (function->module->debug_info)
        vec_reserve(function->scratch, &layout.origins, inst_count);

    encode_around_branch_bug(&layout);
    if (find_long_branch(&layout) && prefers_far_jumps(&layout)) {
        add_far_jumps(&layout);
        encode_around_branch_bug(&layout);
        aim_far_jumps(&layout);
        CHECK(mir_failure(function), !find_long_branch(&layout));
    } else if (find_long_branch(&layout)) {
        add_branch_islands(&layout);
        encode_around_branch_bug(&layout);
        if (find_long_branch(&layout))
            fail_at(mir_failure(function), function->global->position,
                    "in '%.*s', long branches to too many different targets pass one place",
                    STRING_ARGS(function->global->name));
    }
    fill_in_branch_offsets(&layout);
    return layout;
}
