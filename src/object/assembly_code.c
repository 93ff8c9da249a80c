// Prints the labels and instructions of a function that has been laid out.
#include "isa/assembly.h"
#include "object/assembly_names.h"
#include "object/layout.h"

typedef struct {
    const Layout *layout;
    unsigned number;
    const AddressInCode *address; // Of the instruction that is being printed.
} CodePrinter;

static void print_target(const void *context, Operand operand, Buffer *out) {
    static const char *const specifiers[] = {
        [RELOCATION_REL32_LO] = "rel32@lo",           [RELOCATION_REL32_HI] = "rel32@hi",
        [RELOCATION_GOTPCREL32_LO] = "gotpcrel32@lo", [RELOCATION_GOTPCREL32_HI] = "gotpcrel32@hi",
        [RELOCATION_ABS32_LO] = "abs32@lo",           [RELOCATION_ABS32_HI] = "abs32@hi",
    };
    const CodePrinter *printer = context;
    if (operand.kind == OPERAND_BLOCK) {
        buffer_printf(out, ".LBB%u_%u", printer->number, (unsigned)operand.target.index);
        return;
    }
    const AddressInCode *address = printer->address;
    String name = module_global(printer->layout->function->module, address->target)->name;
    print_symbol_operand(name, out);
    if (!string_starts_with(name, "SCRATCH_RSRC_DWORD")) // The assembler knows what these are.
        buffer_printf(out, "@%s", specifiers[address->kind]);
    if (address->addend)
        buffer_printf(out, "%+d", address->addend);
}

static bool names_symbol(const Inst *inst) {
    for (uint32_t i = 0; i < inst->source_count; i++)
        if (inst_sources(inst)[i].kind == OPERAND_SYMBOL)
            return true;
    return false;
}

static void print_comments(String text, Buffer *out) {
    while (text.length) {
        String line = string_take_item(&text, '\n');
        buffer_printf(out, "\t%s%.*s\n", statement_in(line).length ? "; " : "", STRING_ARGS(line));
    }
}

void print_layout(const Layout *layout, unsigned number, Buffer *out) {
    const MirFunction *function = layout->function;
    bool *is_target = NEW_ARRAY(function->scratch, bool, layout->label_count);
    VEC_FOR_EACH (branch, &layout->branches)
        is_target[branch->target] = true;

    CodePrinter printer = {layout, number, layout->addresses.items};
    TargetPrinter targets = {print_target, &printer};
    const Branch *next_branch = layout->branches.items;
    uint32_t next_origin = 0;
    VEC_FOR_EACH (run, &layout->runs) {
        if (run->log2_align)
            buffer_printf(out, "\t.p2align\t%u\n", run->log2_align);
        if (is_target[run->label])
            buffer_printf(out, ".LBB%u_%u:\n", number, run->label);
        else
            buffer_printf(out, "; %%bb.%u:\n", run->label);
        for (uint32_t i = 0; i < run->count; i++) {
            Inst storage;
            const Inst *inst = machine_inst(function, &run->insts[i], &storage);
            if (run->insts[i].opcode == OP_ASM_NOTE)
                print_comments(assembly_text(&run->insts[i]), out);
            if (!inst)
                continue;
            if (next_origin < layout->origins.count &&
                layout->origins.items[next_origin].inst == &run->insts[i])
                layout->origins.items[next_origin++].text_offset = out->count;
            if (inst->encoding != ENCODING_DUAL_Y)
                buffer_char(out, '\t');
            print_inst(function->chip, inst, &targets, out);
            if (inst->encoding != ENCODING_DUAL_X)
                buffer_char(out, '\n');
            if (names_symbol(inst))
                printer.address++;
            for (uint32_t nops = branch_target(inst) ? (next_branch++)->nops_after : 0; nops > 0;
                 nops--)
                buffer_text(out, "\ts_nop 0\n");
        }
    }
}
