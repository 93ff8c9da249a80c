// A function as a YAML document of MIR: its keys, its blocks and their edges.
#include "mir/print.h"

#include "mir/live_registers.h"
#include "mir/printer.h"
#include "mir/register_names.h"
#include "mir/words.h"

#include <inttypes.h>

static const char *yaml_boolean(bool value) {
    return value ? "true" : "false";
}

static void print_name(const Global *function, Buffer *out) {
    String name = function->name;
    if (memchr(name.bytes, '\n', name.length) || memchr(name.bytes, '\r', name.length))
        fail_at(out->arena->failure, function->position,
                "MIR cannot be written for a function with a line break in its name");
    const char *quote = is_plain_name(name) && name.bytes[0] != '-' ? "" : "'";
    buffer_printf(out, "name:            %s", quote);
    for (uint32_t i = 0; i < name.length; i++) {
        if (name.bytes[i] == '\'')
            buffer_char(out, '\'');
        buffer_char(out, name.bytes[i]);
    }
    buffer_printf(out, "%s\n", quote);
}

static void print_properties(const MirFunction *function, Buffer *out) {
    buffer_text(out, OWN_MIR_MARK);
    for (const Property *property = function_properties; property->name; property++) {
        uint64_t value = 0;
        memcpy(&value, (const char *)function + property->offset, property->size);
        if (value)
            buffer_printf(out, " %s=%" PRIu64, property->name, value);
    }
    for (uint32_t i = 0;
         function->parameter_access && i < function->global->signature.parameter_count; i++)
        buffer_printf(out, "%s%u", i ? "," : " " ACCESS_PROPERTY "=",
                      function->parameter_access[i]);
    buffer_char(out, '\n');
}

// llc lists every register. wavelc's own MIR lists those whose class does not say it all.
static void print_registers(const MirFunction *function, Buffer *out) {
    const char *heading = "registers:\n";
    for (TempId temp = 1; temp < function->temps.count; temp++) {
        TempNotes notes = temp_notes(function, temp);
        bool whole_wave = function->temps.items[temp].flags & TEMP_WHOLE_WAVE;
        if (!function->foreign && (!whole_wave || function->form >= FORM_ALLOCATED))
            continue;
        buffer_printf(out, "%s  - { id: %u, class: ", heading, temp_number(function, temp));
        print_temp_class(function, temp, out);
        buffer_printf(out, ", preferred-register: '%.*s', flags: [ %s ] }",
                      (int)notes.preferred_register.length,
                      notes.preferred_register.length ? notes.preferred_register.bytes : "",
                      whole_wave ? "WWM_REG" : "");
        // A named register takes a number too, which a reader could not tell otherwise.
        if (notes.name.length)
            buffer_printf(out, " # name: %.*s", STRING_ARGS(notes.name));
        buffer_char(out, '\n');
        heading = "";
    }
    if (*heading && function->foreign)
        buffer_text(out, "registers:       []\n");
}

static void print_stack(const MirFunction *function, Buffer *out) {
    const FunctionNotes *notes = function->notes;
    if (function->foreign && notes->stack_names.count == function->stack_slots.count) {
        buffer_string(out, notes->stack_entry);
        return;
    }
    for (uint32_t i = 0; i < function->stack_slots.count; i++) {
        StackSlot slot = function->stack_slots.items[i];
        buffer_printf(out, "%s  - { id: %u, offset: %u, size: %u, alignment: %u }",
                      i ? "" : "stack:\n", i, slot.offset, slot.size, slot.alignment);
        if (slot.role != STACK_LOCAL)
            buffer_printf(out, " # role: %d", slot.role);
        buffer_char(out, '\n');
    }
}

static void print_keys(const MirFunction *function, Buffer *out) {
    print_name(function->global, out);
    if (!function->foreign)
        print_properties(function, out);
    buffer_printf(out, "tracksRegLiveness: %s\n",
                  yaml_boolean(!function->foreign || function->notes->tracks_liveness));
    buffer_printf(out, "isSSA:           %s\n", yaml_boolean(function->form == FORM_SSA));
    print_registers(function, out);
    print_stack(function, out);
    if (function->foreign)
        VEC_FOR_EACH (entry, &function->notes->entries)
            buffer_string(out, *entry);
    else
        buffer_printf(out, "machineFunctionInfo:\n  isEntryFunction: %s\n",
                      yaml_boolean(function->is_kernel));
}

static bool *find_defined_temps(const MirFunction *function) {
    bool *defined = NEW_ARRAY(function->scratch, bool, function->temps.count);
    VEC_FOR_EACH (block, &function->blocks) {
        VEC_FOR_EACH (inst, &block->insts) {
            for (uint32_t i = 0; i < inst_operand_count(inst); i++) {
                Operand operand = inst->operands[i];
                if (operand_is_temp(operand) && operand.temp < function->temps.count)
                    defined[operand.temp] |= inst_writes_operand(inst, i);
            }
        }
    }
    return defined;
}

// As written while the edges are unchanged, and otherwise equal shares.
static uint32_t edge_probability(const MirFunction *function, const MirBlock *block,
                                 uint32_t edge) {
    const IndexList *successors = &block->successors[GRAPH_LINEAR];
    const BlockNotes *notes = block->notes;
    bool unchanged = notes && notes->edges.count == successors->count;
    for (uint32_t i = 0; unchanged && i < successors->count; i++)
        unchanged =
            mir_block(function, successors->items[i])->notes == notes->edges.items[i].target;
    return unchanged ? notes->edges.items[edge].probability
                     : (uint32_t)((CERTAIN + successors->count / 2) / successors->count);
}

// Each of these returns whether it printed a line.
static bool print_successors(const MirFunction *function, const MirBlock *block, Buffer *out) {
    const IndexList *successors = &block->successors[GRAPH_LINEAR];
    // Without the line, a reader would take it that the block falls through.
    if (successors->count == 0 &&
        (block == &vec_last(&function->blocks) || !may_fall_through(block) ||
         (block->notes && block->notes->ends_flow)))
        return false;
    buffer_text(out, "    successors:");
    for (uint32_t i = 0; i < successors->count; i++)
        buffer_printf(out, "%s %%bb.%u(0x%08x)", i ? "," : "", successors->items[i],
                      edge_probability(function, block, i));
    buffer_char(out, '\n');
    return true;
}

static bool print_declared_live_ins(const MirBlock *block, Buffer *out) {
    if (!block->notes || block->notes->live_ins.count == 0)
        return false;
    const char *separator = "    liveins: ";
    VEC_FOR_EACH (live_in, &block->notes->live_ins) {
        buffer_printf(out, "%s%.*s", separator, STRING_ARGS(live_in->text));
        separator = ", ";
    }
    buffer_char(out, '\n');
    return true;
}

static bool print_live_ins(const RegisterSet *live, Buffer *out) {
    bool any = false;
    BITSET_FOR_EACH (reg, live->words, REG_COUNT) {
        bool is_reserved = reg >= REG_TTMP0 && reg < REG_VGPR0 && reg != REG_SCC;
        if (is_reserved)
            continue;
        buffer_text(out, any ? ", " : "    liveins: ");
        print_mir_register(operand_physical(reg, 1), false, out);
        any = true;
    }
    if (any)
        buffer_char(out, '\n');
    return any;
}

static void print_block_comments(const MirBlock *block, Buffer *out) {
    const IndexList *successors = &block->successors[GRAPH_LOGICAL];
    for (uint32_t i = 0; i < successors->count; i++)
        buffer_printf(out, "%s %%bb.%u", i ? "," : "    " LOGICAL_SUCCESSORS_MARK,
                      successors->items[i]);
    if (successors->count)
        buffer_char(out, '\n');
    if (block->loop_depth)
        buffer_printf(out, "    " LOOP_DEPTH_MARK " %u\n", block->loop_depth);
}

static void print_instructions(const Printer *printer) {
    const InstList *insts = &printer->block->insts;
    bool in_bundle = false;
    for (uint32_t i = 0; i < insts->count; i++) {
        const Inst *inst = &insts->items[i];
        bool as_pair = inst->encoding == ENCODING_DUAL_X && i + 1 < insts->count &&
                       inst[1].encoding == ENCODING_DUAL_Y;
        buffer_text(printer->out, in_bundle ? "      " : "    ");
        if (printer->function->form >= FORM_ALLOCATED && inst->opcode == OP_ENTRY)
            buffer_text(printer->out, HIDDEN_INST_MARK " ");
        print_instruction(printer, inst, as_pair);
        i += as_pair;
        // llc's passes do not look into a bundle without a BUNDLE, so wavelc's own have a comment.
        bool continues = printer->function->foreign && i + 1 < insts->count &&
                         (insts->items[i + 1].flags & INST_BUNDLED);
        if (continues != in_bundle)
            buffer_text(printer->out, continues ? " {" : "\n    }");
        buffer_char(printer->out, '\n');
        in_bundle = continues;
    }
}

static void print_block(Printer *printer, BlockId id, const RegisterSet *live_in) {
    const MirFunction *function = printer->function;
    const MirBlock *block = mir_block(function, id);
    Buffer *out = printer->out;
    buffer_printf(out, "%s  bb.%u", id ? "  \n" : "", id);
    if (block->notes && function->foreign)
        buffer_string(out, block->notes->label);
    else if (block->log2_align)
        buffer_printf(out, " (align %" PRIu64 ")", UINT64_C(1) << (block->log2_align & 63));
    buffer_text(out, ":\n");
    bool has_attributes = print_successors(function, block, out);
    has_attributes |=
        live_in ? print_live_ins(&live_in[id], out) : print_declared_live_ins(block, out);
    if (!function->foreign)
        print_block_comments(block, out);
    if (has_attributes && block->insts.count)
        buffer_text(out, "  \n");
    printer->block = block;
    print_instructions(printer);
}

void print_mir(const MirFunction *function, Buffer *out) {
    buffer_text(out, "---\n");
    print_keys(function, out);
    buffer_text(out, "body:             |\n");
    bool derives_live_ins = !function->foreign && function->form >= FORM_ALLOCATED;
    RegisterSet *live_in = derives_live_ins ? find_live_registers(function) : NULL;
    if (live_in && function->blocks.count)
        VEC_FOR_EACH (inst, &mir_block(function, ENTRY_BLOCK)->insts)
            if (inst->opcode == OP_ENTRY)
                add_registers_written(function->chip, inst, &live_in[ENTRY_BLOCK]);
    Printer printer = {function, out, NULL, find_defined_temps(function)};
    for (BlockId id = 0; id < function->blocks.count; id++)
        print_block(&printer, id, live_in);
    buffer_text(out, "...\n");
}
