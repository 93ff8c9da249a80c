// One instruction in MIR's syntax. The verifier prints broken ones, so nothing here trusts a count
// or an index.
#include "ir/print.h"
#include "mir/delay_names.h"
#include "mir/live_registers.h"
#include "mir/numbers.h"
#include "mir/print.h"
#include "mir/printer.h"
#include "mir/register_names.h"
#include "mir/scanner.h"
#include "mir/words.h"

#include <inttypes.h>

typedef struct {
    const Printer *printer;
    const MirFunction *function;
    Buffer *out;
    const Inst *inst;
    const InstNotes *notes; // Of the text that the instruction came from, or NULL.
    bool unchanged;         // It is still spelled as that text was.
    const char *separator;  // What goes before the next operand.
} Line;

static void begin_operand(Line *line) {
    buffer_text(line->out, line->separator);
    line->separator = ", ";
}

void print_temp_class(const MirFunction *function, TempId temp, Buffer *out) {
    String written = temp_notes(function, temp).register_class;
    if (written.length)
        buffer_string(out, written);
    else
        print_register_class(function->chip, function->temps.items[temp], out);
}

static void print_part(const Line *line, Operand operand, Temp temp, bool half) {
    bool is_part = operand.part != 0 || operand.dwords != temp.dwords;
    half &= !(temp.flags & TEMP_HALF);
    if (is_part || half)
        buffer_char(line->out, '.');
    if (is_part && !(half && operand.part == 0))
        print_sub_register(operand.part, operand.dwords, line->out);
    if (half)
        buffer_printf(line->out, "%s%s16", operand.part ? "_" : "",
                      operand.modifiers & MOD_HIGH ? "hi" : "lo");
}

static void print_temp(const Line *line, Operand operand, bool half, bool is_result) {
    const MirFunction *function = line->function;
    TempNotes notes = temp_notes(function, operand.temp);
    if (notes.name.length)
        buffer_printf(line->out, "%%%.*s", STRING_ARGS(notes.name));
    else
        buffer_printf(line->out, "%%%u", temp_number(function, operand.temp));
    if (operand.temp >= function->temps.count)
        return;
    print_part(line, operand, function->temps.items[operand.temp], half);
    if (is_result || (line->printer->defined && !line->printer->defined[operand.temp])) {
        buffer_char(line->out, ':');
        print_temp_class(function, operand.temp, line->out);
    }
    buffer_string(line->out, notes.type);
    if (operand_is_physical(operand)) {
        buffer_char(line->out, '(');
        print_mir_register(operand, false, line->out);
        buffer_char(line->out, ')');
    }
}

static void print_register_operand(const Line *line, Operand operand, bool half, bool is_result) {
    const MirFunction *function = line->function;
    bool allocated = function->form >= FORM_ALLOCATED && operand_is_physical(operand);
    // wavelc's marks are about temporaries. llc would take them to be about the registers.
    if (allocated && !function->foreign && operand.reg != REG_SCC)
        operand.flags &= ~(REGISTER_KILLED | REGISTER_DEAD);
    for (const Word *word = register_flag_words; word->text; word++)
        if (operand.flags & word->value)
            buffer_printf(line->out, "%s ", word->text);
    half |= (operand.flags & REGISTER_HALF) != 0;
    if (operand_is_temp(operand) && !allocated)
        print_temp(line, operand, half, is_result);
    else
        print_mir_register(operand, half, line->out);
}

bool is_plain_name(String name) {
    for (uint32_t i = 0; i < name.length; i++)
        if (!is_word_character(name.bytes[i]) && name.bytes[i] != '.' && name.bytes[i] != '-')
            return false;
    return name.length != 0 && !is_digit(name.bytes[0]);
}

void print_global_name(String name, Buffer *out) {
    buffer_char(out, '@');
    if (is_plain_name(name))
        buffer_string(out, name);
    else
        print_quoted(out, name);
}

static void print_target(const Line *line, Operand operand) {
    const MirFunction *function = line->function;
    uint32_t index = operand.target.index;
    if (operand.kind == OPERAND_STACK_SLOT) {
        buffer_printf(line->out, "%%stack.%u", index);
        if (function->notes && index < function->notes->stack_names.count)
            buffer_string(line->out, function->notes->stack_names.items[index]);
    } else if (index < function->module->globals.count &&
               is_loader_symbol(module_global(function->module, index)->name)) {
        buffer_printf(line->out, "&%.*s",
                      STRING_ARGS(module_global(function->module, index)->name));
    } else {
        for (const Word *word = relocation_words; word->text; word++)
            if (word->value == operand.target.relocation)
                buffer_printf(line->out, "target-flags(%s) ", word->text);
        bool exists = index != 0 && index < function->module->globals.count;
        print_global_name(exists ? module_global(function->module, index)->name : string_from(""),
                          line->out);
    }
    int64_t addend = operand.target.addend;
    if (addend)
        buffer_printf(line->out, " %c %" PRId64, addend < 0 ? '-' : '+',
                      addend < 0 ? -addend : addend);
}

// A constant keeps its spelling through a rewrite; other numbers only while nothing changes.
static void print_number(const Line *line, Field field, int64_t value) {
    bool is_value =
        field.kind == FIELD_SOURCE && field_slot(line->inst, field).type != SLOT_IMMEDIATE;
    if (line->notes && (line->unchanged || is_value)) {
        const WrittenNumber *found = NULL;
        VEC_FOR_EACH (number, &line->notes->numbers)
            if (number->field_kind == field.kind && number->usual == value &&
                (number->field_index == field.index || !line->unchanged))
                found = number;
        value = found ? found->written : value;
    }
    buffer_printf(line->out, "%" PRId64, value);
}

static bool is_half_temp(const MirFunction *function, Operand operand) {
    return operand_is_temp(operand) && operand.temp < function->temps.count &&
           (function->temps.items[operand.temp].flags & TEMP_HALF);
}

static void print_register_field(const Line *line, Field field, Operand operand) {
    const Inst *inst = line->inst;
    bool is_pseudo = opcode_format(inst->opcode) == FORMAT_PSEUDO;
    bool half = field_is_half_register(inst, field) ||
                (!opcode_is_valu(inst->opcode) && (operand.modifiers & MOD_HIGH)) ||
                (is_pseudo && is_half_temp(line->function, operand));
    if (line->unchanged && line->notes->high_half && (operand.flags & REGISTER_HALF))
        operand.modifiers |= MOD_HIGH;
    if (field.kind == FIELD_RESULT_AS_SOURCE)
        operand.flags =
            (operand.flags & ~REGISTER_DEAD) | (line->function->foreign ? 0 : REGISTER_UNDEF);
    if (operand.reg == REG_SCC && !is_pseudo)
        buffer_text(line->out, "$src_scc");
    else
        print_register_operand(line, operand, half, field.kind == FIELD_RESULT);
}

static void print_absent(const Line *line, Field field) {
    const Inst *inst = line->inst;
    Slot slot = field_slot(inst, field);
    bool is_offset = (slot.accepts & ACCEPTS_NONE) && slot.type == SLOT_I32;
    if (is_offset && line->function->chip->family == FAMILY_GFX12)
        buffer_text(line->out, "$sgpr_null");
    else
        buffer_text(line->out, (slot.accepts & ACCEPTS_NONE) && (slot.accepts & ACCEPTS_CONSTANT)
                                   ? "0"
                                   : "$noreg");
}

static void print_operand(Line *line, Field field, const Operand *operand) {
    begin_operand(line);
    switch (operand ? operand->kind : OPERAND_NONE) {
    case OPERAND_NONE: print_absent(line, field); break;
    case OPERAND_CONSTANT:
        if (line->inst->opcode == OP_S_DELAY_ALU &&
            print_delay_name(operand->constant.low, line->out))
            break;
        print_number(
            line, field,
            constant_to_number(line->inst + field.half, *operand, field_slot(line->inst, field)));
        break;
    case OPERAND_BLOCK: buffer_printf(line->out, "%%bb.%u", operand->target.index); break;
    case OPERAND_SYMBOL:
    case OPERAND_STACK_SLOT: print_target(line, *operand); break;
    default: print_register_field(line, field, *operand);
    }
}

static void print_field(Line *line, Field field) {
    if (field_is_operand(field)) {
        print_operand(line, field, field_operand(line->inst, field));
        return;
    }
    begin_operand(line);
    print_number(line, field, get_number(line->function->chip, line->inst, field));
}

// A pseudo may have more operands than a Field can count.
static void print_pseudo_operand(Line *line, uint32_t index) {
    const Inst *inst = line->inst;
    bool is_result = index < inst->def_count;
    uint32_t place = is_result ? index : index - inst->def_count;
    Field field = {is_result ? FIELD_RESULT : FIELD_SOURCE, (uint8_t)MIN(place, UINT8_MAX), 0};
    print_operand(line, field, &inst->operands[index]);
}

static void print_implicit(Line *line, Operand operand) {
    if (!operand_is_register(operand)) {
        print_operand(line, (Field){FIELD_SOURCE, UINT8_MAX, 0}, &operand);
        return;
    }
    begin_operand(line);
    bool written = operand.flags & REGISTER_IMPLICIT_DEF;
    buffer_text(line->out, written ? "implicit-def " : "implicit ");
    print_register_operand(line, operand, false, written && !line->function->foreign);
}

static void print_implicit_field(Line *line, ImplicitField field, unsigned flags) {
    const MirFunction *function = line->function;
    const Operand *own = field.is_operand ? field_operand(line->inst, field.field) : NULL;
    Operand operand = implicit_register(function->chip, field.bit);
    operand.flags = (uint8_t)flags;
    if (own && operand_is_register(*own))
        operand = *own;
    if (field.bit == IMPLICIT_SCC && field.written)
        operand.flags =
            (flags & ~REGISTER_DEAD) | (line->inst->flags & INST_SCC_DEAD ? REGISTER_DEAD : 0);
    // In wave32 llc writes $vcc_lo here, but reads only $vcc.
    bool is_plain = !operand_is_temp(operand) || function->form >= FORM_ALLOCATED;
    if (field.bit == IMPLICIT_EXEC || (operand.reg == REG_VCC && is_plain && !function->foreign))
        operand.dwords = 2;
    operand.flags |= field.written ? REGISTER_IMPLICIT_DEF : 0;
    print_implicit(line, operand);
}

static bool preserves_destination(const Inst *inst) {
    return inst->encoding == ENCODING_SDWA &&
           inst->source_count > opcode_table[inst->opcode].source_count;
}

static void print_preserved(Line *line) {
    print_implicit(line, inst_sources(line->inst)[line->inst->source_count - 1]);
    buffer_text(line->out, "(tied-def 0)");
}

static void print_implicit_operands(Line *line, const Layout *layout) {
    const Inst *inst = line->inst;
    unsigned printed = 0;
    uint32_t extra = 0;
    if (line->unchanged) {
        VEC_FOR_EACH (written, &line->notes->implicit) {
            int match =
                match_implicit_field(line->function->chip, layout, written->operand, &printed);
            if (match >= 0)
                print_implicit_field(line, layout->implicit[match], written->operand.flags);
            else if (extra < inst->extra_count)
                print_implicit(line, inst_extras(inst)[extra++]);
            buffer_string(line->out, written->tie);
        }
    }
    for (unsigned i = 0; i < layout->implicit_count; i++)
        if (!((printed >> i) & 1))
            print_implicit_field(line, layout->implicit[i], 0);
    for (; extra < inst->extra_count; extra++) {
        print_implicit(line, inst_extras(inst)[extra]);
        if (inst_tied_source(inst) == (int)(inst->source_count + extra))
            buffer_text(line->out, "(tied-def 0)");
    }
    if (preserves_destination(inst))
        print_preserved(line);
}

static void begin_opcode(Line *line) {
    const Inst *inst = line->inst;
    if (*line->separator)
        buffer_text(line->out, " = ");
    bool same_work = line->unchanged || (line->notes && opcode_is_valu(inst->opcode) &&
                                         opcode_is_valu(line->notes->usual.opcode));
    uint32_t carried = same_work ? line->notes->flags : 0;
    for (unsigned i = 0; inst_flag_words[i].text; i++)
        if (inst_flag_words[i].value ? inst->flags & inst_flag_words[i].value : (carried >> i) & 1)
            buffer_printf(line->out, "%s ", inst_flag_words[i].text);
    line->separator = " ";
}

static bool layout_has(const Layout *layout, FieldKind kind, unsigned index) {
    for (unsigned i = 0; i < layout->field_count; i++)
        if (layout->fields[i].kind == kind && layout->fields[i].index == index)
            return true;
    return false;
}

static void begin_comment_word(Line *line) {
    buffer_text(line->out, line->separator);
    line->separator = " ";
}

static void comment_on_field(Line *line, const Layout *layout, Field field) {
    int64_t value = get_number(line->function->chip, line->inst, field);
    if (value == 0 || layout_has(layout, field.kind, field.index))
        return;
    begin_comment_word(line);
    buffer_text(line->out, number_name(field.kind));
    if (field.kind == FIELD_MODIFIERS)
        buffer_printf(line->out, "%u", field.index);
    buffer_printf(line->out, "=%" PRId64, value);
}

// Whatever is set in the instruction and has no place among LLVM's operands.
static void print_comment(Line *line, const Layout *layout, uint64_t suffixes) {
    const Inst *inst = line->inst;
    if (line->function->foreign || inst_has_text(inst))
        return;
    line->separator = " ; ";
    unsigned flags = inst->flags & ~(suffixes & WITH(TERM) ? INST_TERMINATOR : 0);
    for (const Word *word = inst_comment_words; word->text; word++) {
        if (flags & word->value) {
            begin_comment_word(line);
            buffer_text(line->out, word->text);
        }
    }
    bool is_valu = opcode_is_valu(inst->opcode);
    for (unsigned i = 0; is_valu && i < MIN(inst->source_count, (uint32_t)MAX_SOURCE_SLOTS); i++)
        if (inst_sources(inst)[i].modifiers ||
            (i == 0 && inst->def_count && inst_defs(inst)->modifiers))
            comment_on_field(line, layout, (Field){FIELD_MODIFIERS, (uint8_t)i, 0});
    FieldRange kinds = stored_fields(inst->opcode);
    for (unsigned kind = kinds.first; kind < kinds.end; kind++)
        comment_on_field(line, layout, (Field){(uint8_t)kind, 0, 0});
}

// llc demands one of an image instruction, and needs them to order LDS accesses after loads into
// LDS.
static void print_own_memory_operands(const Inst *inst, Buffer *out) {
    Format format = opcode_format(inst->opcode);
    bool reads_descriptor =
        inst->opcode == OP_IMAGE_GET_LOD || inst->opcode == OP_IMAGE_GET_RESINFO;
    bool loads = opcode_is(inst->opcode, OPCODE_LOADS) && !reads_descriptor;
    bool stores = opcode_is(inst->opcode, OPCODE_STORES);
    if (format > FORMAT_DS && is_load_to_lds(inst))
        buffer_printf(out,
                      " :: (load unknown-size, addrspace %d), (store unknown-size, addrspace %d)",
                      SPACE_GLOBAL, SPACE_LOCAL);
    else if ((format == FORMAT_DS || format == FORMAT_MIMG) && (loads || stores))
        buffer_printf(out, " :: (%s%sunknown-size, addrspace %d)", loads ? "load " : "",
                      stores ? "store " : "",
                      format == FORMAT_DS ? SPACE_LOCAL : SPACE_BUFFER_RESOURCE);
}

static void print_trailer(Line *line) {
    if (!line->function->foreign)
        print_own_memory_operands(line->inst, line->out);
    if (!line->function->foreign || !line->notes || line->notes->usual.opcode != line->inst->opcode)
        return;
    if (line->notes->trailer.length) {
        begin_operand(line);
        buffer_string(line->out, line->notes->trailer);
    }
    if (line->notes->memory_operands.length)
        buffer_printf(line->out, " :: %.*s", STRING_ARGS(line->notes->memory_operands));
}

static void print_machine_inst(Line *line, bool as_pair) {
    const Chip *chip = line->function->chip;
    const Inst *inst = line->inst;
    Spelling spelling = spell_inst(chip, inst);
    line->unchanged = line->notes && spellings_equal(line->notes->usual, spelling);
    if (line->unchanged)
        spelling = line->notes->written;
    Layout layout = as_pair ? lay_out_dual_operands(chip, inst[0].opcode, inst[1].opcode)
                            : lay_out_operands(chip, spelling);
    unsigned field = 0;
    for (; field < layout.field_count && layout.fields[field].kind == FIELD_RESULT; field++)
        print_field(line, layout.fields[field]);
    begin_opcode(line);
    if (as_pair)
        print_dual_spelling(chip, inst, line->out);
    else
        print_spelling(spelling, inst, line->out);
    for (; field < layout.field_count; field++)
        print_field(line, layout.fields[field]);
    // Sources beyond the layout are a mistake that the verifier is about to name.
    for (uint32_t i = layout.source_count[0] + preserves_destination(inst);
         i < inst->source_count && spelling.opcode == inst->opcode; i++)
        print_pseudo_operand(line, inst->def_count + i);
    print_implicit_operands(line, &layout);
    print_trailer(line);
    print_comment(line, &layout, spelling.suffixes);
}

static uint32_t source_in_written_order(const Line *line, uint32_t place) {
    bool known = line->unchanged && line->notes->source_order.count == line->inst->source_count;
    return known ? line->notes->source_order.items[place] : place;
}

static void print_phi_sources(Line *line) {
    const Inst *phi = line->inst;
    const MirBlock *block = line->printer->block;
    const IndexList *predecessors = block ? &block->predecessors[phi_graph(phi)] : NULL;
    for (uint32_t place = 0; place < phi->source_count; place++) {
        uint32_t source = source_in_written_order(line, place);
        print_pseudo_operand(line, phi->def_count + source);
        if (predecessors && source < predecessors->count)
            buffer_printf(line->out, ", %%bb.%u", predecessors->items[source]);
    }
}

static void print_sequence_sources(Line *line) {
    const Inst *inst = line->inst;
    for (uint32_t place = 0; place < inst->source_count; place++) {
        uint32_t source = source_in_written_order(line, place);
        if (inst_sources(inst)[source].kind == OPERAND_NONE)
            continue;
        unsigned first = 0;
        for (uint32_t i = 0; i < source; i++)
            first += inst_sources(inst)[i].dwords;
        print_pseudo_operand(line, inst->def_count + source);
        buffer_text(line->out, ", %subreg.");
        print_sub_register(first, inst_sources(inst)[source].dwords, line->out);
    }
}

static void print_foreign_operands(Line *line) {
    const Inst *inst = line->inst;
    uint32_t source = 0;
    uint32_t extra = 0;
    VEC_FOR_EACH (piece, &line->notes->pieces) {
        if (piece->kind == PIECE_SOURCE && source < inst->source_count) {
            print_pseudo_operand(line, inst->def_count + source++);
        } else if (piece->kind == PIECE_IMPLICIT && extra < inst->extra_count) {
            print_implicit(line, inst_extras(inst)[extra++]);
        } else {
            begin_operand(line);
            if (piece->kind == PIECE_DEFINITION && extra < inst->extra_count) {
                buffer_text(line->out, "def ");
                print_register_operand(line, inst_extras(inst)[extra++], false, false);
            }
        }
        buffer_string(line->out, piece->text);
    }
}

static void print_pseudo_sources(Line *line) {
    const Inst *inst = line->inst;
    if (inst_is_phi(inst)) {
        print_phi_sources(line);
    } else if (inst->opcode == OP_REG_SEQUENCE) {
        print_sequence_sources(line);
    } else if (inst->opcode == OP_ATOMIC_FENCE) {
        print_field(line, (Field){FIELD_FENCE_ORDERING, 0, 0});
        print_field(line, (Field){FIELD_FENCE_SCOPE, 0, 0});
    } else if (inst->opcode == OP_SI_RETURN) {
        // llc's has no return address, and its results are implicit.
        for (uint32_t i = line->function->foreign; i < inst->source_count; i++)
            print_implicit(line, inst_sources(inst)[i]);
    } else if (inst->opcode == OP_SCHED_BARRIER && inst->source_count == 0) {
        buffer_text(line->out, " 0");
    } else {
        if (inst_has_text(inst)) {
            begin_operand(line);
            buffer_char(line->out, '&');
            print_quoted(line->out, assembly_text(inst));
            buffer_printf(line->out, ", %u", inst->assembly.tie_count);
        }
        for (uint32_t i = 0; i < inst->source_count; i++)
            print_pseudo_operand(line, inst->def_count + i);
    }
    for (uint32_t i = 0; i < inst->extra_count; i++)
        print_implicit(line, inst_extras(inst)[i]);
}

static void print_pseudo(Line *line) {
    const Inst *inst = line->inst;
    line->unchanged = line->notes && line->notes->usual.opcode == inst->opcode;
    for (uint32_t i = 0; i < inst->def_count; i++)
        print_pseudo_operand(line, i);
    begin_opcode(line);
    bool is_scalar = inst->def_count && inst_defs(inst)[0].kind == OPERAND_SGPR;
    if (inst->opcode == OP_FOREIGN && line->unchanged)
        buffer_string(line->out, line->notes->name);
    else
        buffer_text(
            line->out,
            opcode_name(inst->opcode == OP_LINEAR_PHI && is_scalar ? OP_PHI : inst->opcode));
    (inst->opcode == OP_FOREIGN && line->unchanged ? print_foreign_operands
                                                   : print_pseudo_sources)(line);
    print_trailer(line);
    print_comment(line, &(Layout){0}, 0);
}

void print_instruction(const Printer *printer, const Inst *inst, bool as_pair) {
    const MirFunction *function = printer->function;
    Line line = {printer, function, printer->out, inst, inst_notes(function, inst), false, ""};
    if (inst->opcode == OP_NONE || inst->opcode >= OP_COUNT)
        buffer_text(printer->out, "; deleted");
    else if (opcode_format(inst->opcode) == FORMAT_PSEUDO)
        print_pseudo(&line);
    else
        print_machine_inst(&line, as_pair);
}

void print_mir_inst(const MirFunction *function, const Inst *inst, Buffer *out) {
    print_instruction(&(Printer){.function = function, .out = out}, inst, false);
}
