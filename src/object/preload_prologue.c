// Firmware that preloads a kernel's arguments enters it 256 bytes in. Older firmware enters at the
// start, so the code there loads the same registers, and then joins the other way.
#include "isa/legality.h"
#include "object/layout.h"

// Each twice as wide as the last.
static const uint16_t loads[] = {OP_S_LOAD_DWORD, OP_S_LOAD_DWORDX2, OP_S_LOAD_DWORDX4,
                                 OP_S_LOAD_DWORDX8};

void add_preload_prologue(Layout *layout) {
    MirFunction *function = layout->function;
    const KernelInputs *inputs = &function->inputs;
    unsigned count = inputs->preloaded_dwords;
    Run run = {.label = layout->label_count++,
               .insts = NEW_ARRAY(function->scratch, Inst, count + 2)};
    for (unsigned done = 0; done < count;) {
        unsigned reg = first_preloaded_sgpr(inputs) + done;
        unsigned size = COUNT_OF(loads) - 1;
        while (1U << size > count - done ||
               reg % register_alignment(function->chip, OPERAND_SGPR, 1U << size))
            size--;
        Operand operands[] = {operand_physical(reg, 1U << size),
                              operand_physical(inputs->registers[INPUT_KERNARG_SEGMENT_PTR], 2),
                              operand_none()};
        run.insts[run.count] = mir_new_inst(function, loads[size], 1, 2, operands);
        run.insts[run.count++].memory.offset = (int32_t)(done * WORD_BYTES);
        done += 1U << size;
    }
    Operand everything = operand_constant(0);
    run.insts[run.count++] = mir_new_inst(function, OP_S_WAITCNT, 0, 1, &everything);
    Operand entry = operand_block(0);
    run.insts[run.count++] = mir_new_inst(function, OP_S_BRANCH, 0, 1, &entry);

    vec_push(function->scratch, &layout->runs, run);
    Run *runs = layout->runs.items;
    memmove(runs + 1, runs, (layout->runs.count - 1) * sizeof *runs);
    runs[0] = run;
    runs[1].log2_align = (uint8_t)trailing_zeros(KERNEL_ALIGNMENT);
}
