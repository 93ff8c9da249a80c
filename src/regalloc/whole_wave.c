// A VGPR that is live in all lanes cannot share a register with ordinary values, whose inactive
// lanes it would overwrite, nor be moved by ordinary copies. The few that there are get registers
// of their own beforehand, by a linear scan, and are physical operands from then on.
#include "isa/legality.h"
#include "regalloc/allocator.h"
#include "regalloc/frame.h"
#include "regalloc/limits.h"

typedef struct {
    MirFunction *function;
    uint32_t *last_use; // For each temporary, as a count of instructions.
    uint16_t *registers;
    uint32_t busy_until[FILE_SIZE];
    FileSet usable;
    FileSet used;
    FileSet fixed; // Some operand must be there.
} Scan;

static bool is_whole_wave(const MirFunction *function, Operand operand) {
    return operand_is_temp(operand) && function->temps.items[operand.temp].flags & TEMP_WHOLE_WAVE;
}

// Returns whether the function makes calls.
static bool find_last_uses(Scan *scan) {
    const MirFunction *function = scan->function;
    Liveness liveness = find_liveness(function);
    uint32_t now = 0;
    bool has_calls = false;
    for (BlockId id = 0; id < function->blocks.count; id++) {
        VEC_FOR_EACH (inst, &mir_block(function, id)->insts) {
            now++;
            has_calls |= inst->opcode == OP_SI_CALL;
            for (uint32_t i = 0; i < inst_operand_count(inst); i++) {
                Operand operand = inst->operands[i];
                if (operand_is_temp(operand))
                    scan->last_use[operand.temp] = now;
                if (operand.kind == OPERAND_VGPR && operand.reg != REG_NONE)
                    set_add_range(&scan->fixed, operand.reg - REG_VGPR0, operand.dwords);
            }
        }
        FOR_EACH_LIVE (live, &liveness, &liveness.live_out[GRAPH_LINEAR][id])
            scan->last_use[live.temp] = now + 1;
    }
    return has_calls;
}

static unsigned choose_registers(const Scan *scan, unsigned width, uint32_t now) {
    const MirFunction *function = scan->function;
    unsigned alignment = register_alignment(function->chip, OPERAND_VGPR, width);
    for (unsigned base = 0; base + width <= FILE_SIZE; base += alignment) {
        unsigned free = 0;
        while (free < width && set_has(&scan->usable, base + free) &&
               scan->busy_until[base + free] < now)
            free++;
        if (free == width)
            return base;
    }
    fail_at(mir_failure(function), function->global->position,
            "'%.*s' has too many values that are live in all lanes",
            STRING_ARGS(function->global->name));
}

// The source that must share the registers of a result, or -1.
static int tie_of(const Inst *inst, uint32_t result) {
    if (inst->opcode == OP_INLINE_ASM)
        return result < inst->assembly.tie_count ? (int)result : -1;
    return result == 0 ? tied_source(inst) : -1;
}

static void place_result(Scan *scan, const Inst *inst, uint32_t index, uint32_t now) {
    Operand result = inst_defs(inst)[index];
    int tied = tie_of(inst, index);
    Operand source = tied >= 0 ? inst_sources(inst)[tied] : operand_none();
    bool takes_over = is_whole_wave(scan->function, source) && operand_reads_temp(source) &&
                      scan->last_use[source.temp] == now && inst->opcode != OP_INLINE_ASM;
    unsigned base = takes_over ? scan->registers[source.temp] + (unsigned)source.part
                               : choose_registers(scan, result.dwords, now);
    scan->registers[result.temp] = (uint16_t)base;
    set_add_range(&scan->used, base, result.dwords);
    for (unsigned i = 0; i < result.dwords; i++)
        scan->busy_until[base + i] = scan->last_use[result.temp];
}

static void assign_inst(Scan *scan, InstList *out, Inst inst, uint32_t now) {
    MirFunction *function = scan->function;
    uint64_t defined = 0; // A bit for each result that has been placed.
    for (uint32_t i = 0; i < inst_operand_count(&inst); i++) {
        Operand *operand = &inst.operands[i];
        if (!is_whole_wave(function, *operand))
            continue;
        CHECK(mir_failure(function), !inst_is_phi(&inst) && operand->reg == REG_NONE);
        if (i < inst.def_count) {
            place_result(scan, &inst, i, now);
            defined |= UINT64_C(1) << MIN(i, 63);
        }
        operand->reg = (uint16_t)(REG_VGPR0 + scan->registers[operand->temp] + operand->part);
        operand->temp = 0;
        operand->part = 0;
    }
    for (uint32_t i = 0; defined && i < inst.def_count; i++) {
        int tied = defined >> MIN(i, 63) & 1 ? tie_of(&inst, i) : -1;
        Operand *source = tied >= 0 ? &inst_sources(&inst)[tied] : NULL;
        if (source && !operand_overlaps(*source, inst.operands[i].reg, 1)) {
            Operand result = operand_physical(inst.operands[i].reg, inst.operands[i].dwords);
            MIR_EMIT(function, out, OP_COPY, 1, result, *source);
            *source = result;
        }
    }
    if (inst.opcode == OP_OVERWRITE) {
        inst.opcode = OP_COPY;
        inst.def_count = inst.source_count = 1;
    }
    mir_append(function, out, inst);
}

FileSet assign_whole_wave_registers(MirFunction *function) {
    bool any = false;
    VEC_FOR_EACH (temp, &function->temps)
        any |= temp->flags & TEMP_WHOLE_WAVE;
    if (!any)
        return (FileSet){0};

    Scan scan = {.function = function,
                 .last_use = NEW_ARRAY(function->scratch, uint32_t, function->temps.count),
                 .registers = NEW_ARRAY(function->scratch, uint16_t, function->temps.count)};
    // Callee-saved registers are clear of arguments and results, and last across calls.
    bool has_calls = find_last_uses(&scan);
    if (has_calls || !function->is_kernel)
        scan.usable = callee_saved_registers(function->chip, OPERAND_VGPR);
    else
        set_add_range(&scan.usable, KERNEL_INPUT_VGPRS, FILE_SIZE - KERNEL_INPUT_VGPRS);
    RegisterLimits limits = find_register_limits(function->chip, &function->global->attributes);
    if (function->is_kernel && !has_calls) // Half is left for the ordinary values.
        scan.usable = set_common(scan.usable, lowest_registers(limits.vgprs / 2));
    scan.usable = set_without(scan.usable, scan.fixed);
    uint32_t now = 0;
    VEC_FOR_EACH (block, &function->blocks) {
        InstList old = block->insts;
        block->insts = (InstList){0};
        VEC_FOR_EACH (inst, &old)
            assign_inst(&scan, &block->insts, *inst, ++now);
    }
    return scan.used;
}
