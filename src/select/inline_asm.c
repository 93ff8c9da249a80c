// Inline assembly becomes one INLINE_ASM, whose text is assembled once registers are known.
//
// Constants are written into the text here. The allocator does not hand out M0, EXEC, SCC or the
// registers that address the stack, nor the one that calls put their return address in, so an
// operand that is fixed to one of those lives in an ordinary SGPR, and lines that are added around
// the text move it there and back.
#include "ir/inline_asm.h"

#include "isa/assembly.h"
#include "isa/hardware_registers.h"
#include "select/selector.h"

#include <inttypes.h>

enum {
    LEAST_INLINE_INTEGER = -16,
    MOST_INLINE_INTEGER = 64,
};

// How the text is to spell one of the statement's operands.
typedef struct {
    enum {
        SPELT_AS_RESULT,
        SPELT_AS_SOURCE,
        SPELT_AS_REGISTER,
        SPELT_AS_NUMBER,
        SPELT_AS_SYMBOL,
    } kind;
    uint32_t index; // Among the results or the sources. Of a symbol, among the globals.
    int64_t number;
} Spelling;

typedef struct {
    Selector *selector;
    const Value *value;
    const InlineAsm *assembly;
    OperandList results; // Those with ties come first, as do their sources.
    OperandList sources;
    uint32_t tie_count;
    Spelling *spellings; // For each output and input.
    uint64_t written[REG_COUNT / 64];
    uint64_t read[REG_COUNT / 64];
    uint16_t first_save; // The result that holds the first borrowed register.
    Buffer text;
} Statement;

#define STATEMENT_FAIL(statement, ...)                                                             \
    fail_at(mir_failure((statement)->selector->mir), (statement)->selector->position, __VA_ARGS__)

static bool is_stack_register(const Chip *chip, unsigned reg) {
    return reg == REG_STACK_POINTER || reg == REG_STACK_GROWTH ||
           (reg < REG_SCRATCH_RESOURCE + SCRATCH_RESOURCE_DWORDS &&
            !chip_has(chip, FEATURE_ARCHITECTED_FLAT_SCRATCH));
}

static bool is_special(unsigned reg) {
    return reg > REG_VCC_HI && reg < REG_VGPR0;
}

static bool is_moved_by_text(const Statement *statement, const AsmConstraint *constraint) {
    if (constraint->reg == REG_NONE)
        return false;
    const Selector *selector = statement->selector;
    for (unsigned reg = constraint->reg; reg < constraint->reg + constraint->dwords; reg++)
        if (is_stack_register(selector->chip, reg) ||
            (selector->has_calls && (reg & ~1U) == REG_RETURN_ADDRESS))
            return true;
    return is_special(constraint->reg);
}

// Constants.

static bool is_inline_integer(int64_t number) {
    return number >= LEAST_INLINE_INTEGER && number <= MOST_INLINE_INTEGER;
}

static bool is_inline_of_type(const Chip *chip, Type type, uint64_t bits) {
    if (type_element_bits(type) == 16)
        return (!type_is_vector(type) || bits >> 16 == (bits & UINT16_MAX)) &&
               constant_is_inline(chip, SLOT_F16, bits & UINT16_MAX);
    return constant_is_inline(chip, type_bits(type) == 64 ? SLOT_F64 : SLOT_F32, bits);
}

static unsigned kinds_of_constant(const Chip *chip, Type type, uint64_t bits) {
    int64_t number = sign_extend(bits, type_bits(type));
    bool has_inline_halves = type_bits(type) == 64
                                 ? constant_is_inline(chip, SLOT_F32, bits >> 32) &&
                                       constant_is_inline(chip, SLOT_F32, (uint32_t)bits)
                                 : is_inline_of_type(chip, type, bits);
    return ASM_ANY_CONSTANT | (is_inline_integer(number) ? ASM_INLINE_INTEGER : 0) |
           (number == (int16_t)number ? ASM_SIGNED_16 : 0) |
           (is_inline_of_type(chip, type, bits) ? ASM_INLINE : 0) |
           (number == (int32_t)number ? ASM_SIGNED_32 : 0) |
           (bits <= UINT32_MAX || is_inline_integer(number) ? ASM_UNSIGNED_32 : 0) |
           (has_inline_halves ? ASM_INLINE_HALVES : 0);
}

static bool spell_as_constant(Statement *statement, const AsmConstraint *constraint, ValueId id,
                              Spelling *spelling) {
    Selector *selector = statement->selector;
    const Value *input = selector_value(selector, id);
    if (!constraint->constants || constraint->is_lane_mask)
        return false;
    if (input->op == IR_GLOBAL && input->type != pointer_type(SPACE_LOCAL) &&
        (constraint->constants & ASM_ANY_CONSTANT)) {
        *spelling = (Spelling){.kind = SPELT_AS_SYMBOL, .index = input->index};
        return true;
    }
    Operand operand = operand_of(selector, id);
    if (!operand_is_constant(operand))
        return false;
    uint64_t bits = operand_bits(operand) & low_bits(type_bits(input->type));
    *spelling =
        (Spelling){.kind = SPELT_AS_NUMBER, .number = sign_extend(bits, type_bits(input->type))};
    // Only a signed constraint, or an inline constant, is written with its sign.
    if (!(constraint->constants & (ASM_ANY_CONSTANT | ASM_SIGNED_16 | ASM_SIGNED_32)) &&
        !is_inline_integer(spelling->number))
        spelling->number = (int64_t)bits;
    return constraint->constants & kinds_of_constant(selector->chip, input->type, bits);
}

// Operands.

static uint32_t add_result(Statement *statement, Operand result) {
    vec_push(statement->selector->scratch, &statement->results, result);
    return statement->results.count - 1;
}

static void note_registers(Statement *statement, uint64_t *set, const AsmConstraint *constraint) {
    for (unsigned i = 0; constraint->reg != REG_NONE && i < constraint->dwords; i++) {
        if (bitset_has(set, constraint->reg + i))
            STATEMENT_FAIL(statement, "two operands of this inline assembly share '%.*s'",
                           STRING_ARGS(constraint->code));
        bitset_add(set, constraint->reg + i);
    }
}

// The temporaries of the outputs are numbered in their order, from `first`.
static void add_output(Statement *statement, uint32_t index, TempId first) {
    const AsmConstraint *output = &statement->assembly->items[index];
    bool is_moved = is_moved_by_text(statement, output);
    note_registers(statement, statement->written, output);
    Operand result = {.kind = output->file,
                      .dwords = output->dwords,
                      .temp = first + index,
                      .reg = is_moved ? REG_NONE : output->reg,
                      .flags = output->is_early_clobber ? REGISTER_EARLY_CLOBBER : 0};
    statement->spellings[index] = (Spelling){.kind = is_moved ? SPELT_AS_REGISTER : SPELT_AS_RESULT,
                                             add_result(statement, result)};
}

static void add_input(Statement *statement, uint32_t index) {
    Selector *selector = statement->selector;
    const AsmConstraint *input = &statement->assembly->items[index];
    ValueId id = statement->value->operands[index - statement->assembly->output_count];
    if (spell_as_constant(statement, input, id, &statement->spellings[index]))
        return;
    if (input->file == OPERAND_NONE)
        STATEMENT_FAIL(statement, "the operand is not a constant that the constraint '%.*s' takes",
                       STRING_ARGS(input->code));
    bool is_moved = is_moved_by_text(statement, input);
    note_registers(statement, statement->read, input);
    Operand source = to_file(selector, operand_of(selector, id), input->file);
    source.reg = is_moved ? REG_NONE : input->reg;
    statement->spellings[index] = (Spelling){.kind = is_moved ? SPELT_AS_REGISTER : SPELT_AS_SOURCE,
                                             statement->sources.count};
    vec_push(selector->scratch, &statement->sources, source);
}

// Where both are fixed to a register, that is tie enough.
static bool is_tied(const AsmConstraint *constraint) {
    return constraint->tie != NO_TIE && constraint->reg == REG_NONE;
}

static Operand add_operands(Statement *statement) {
    const InlineAsm *assembly = statement->assembly;
    Operand first = operand_none();
    for (uint32_t i = 0; i < assembly->output_count; i++) {
        const AsmConstraint *output = &assembly->items[i];
        Operand temp = output->is_lane_mask
                           ? new_mask(statement->selector)
                           : new_temp(statement->selector, output->file, output->dwords);
        first = i == 0 ? temp : first;
    }
    for (uint32_t i = 0; i < assembly->output_count; i++) {
        if (!is_tied(&assembly->items[i]))
            continue;
        add_output(statement, i, first.temp);
        add_input(statement, assembly->items[i].tie);
        statement->tie_count++;
    }
    for (uint32_t i = 0; i < assembly->output_count + assembly->input_count; i++) {
        if (is_tied(&assembly->items[i]))
            continue;
        if (i < assembly->output_count)
            add_output(statement, i, first.temp);
        else
            add_input(statement, i);
    }
    return first;
}

static void add_clobber(Statement *statement, unsigned reg) {
    Operand result = operand_physical(reg, 1);
    if (!is_special(reg))
        result.temp = new_temp(statement->selector, register_file(reg), 1).temp;
    add_result(statement, result);
}

// A statement that writes VCC and does not say so often gets away with it under llc.
static bool mentions_vcc(String text) {
    for (uint32_t i = 0; i < text.length; i++)
        if (text.bytes[i] == 'v' &&
            string_starts_with((String){text.bytes + i, text.length - i}, "vcc"))
            return true;
    return false;
}

// A clobber is a result that nothing reads, fixed to its register.
static void add_clobbers(Statement *statement) {
    const InlineAsm *assembly = statement->assembly;
    const Chip *chip = statement->selector->chip;
    uint64_t clobbered[REG_COUNT / 64] = {0};
    for (uint32_t i = 0; i < assembly->output_count + assembly->input_count; i++) {
        const AsmConstraint *operand = &assembly->items[i];
        for (unsigned j = 0; is_moved_by_text(statement, operand) && j < operand->dwords; j++)
            bitset_add(clobbered, operand->reg + j);
    }
    for (uint32_t i = 0; i < assembly->clobber_count; i++) {
        const AsmConstraint *clobber = &asm_clobbers(assembly)[i];
        if (clobber->file == OPERAND_AGPR && !chip_has(chip, FEATURE_AGPRS))
            continue;
        for (unsigned reg = clobber->reg; reg < clobber->reg + clobber->dwords; reg++)
            if (reg < chip->addressable_sgprs || reg >= REG_VCC)
                bitset_add(clobbered, reg);
    }
    if (assembly->has_code && mentions_vcc(assembly->text))
        for (unsigned i = 0; i < chip_mask_dwords(chip); i++)
            bitset_add(clobbered, REG_VCC + i);
    VEC_FOR_EACH (result, &statement->results)
        for (unsigned i = 0; operand_is_physical(*result) && i < result->dwords; i++)
            bitset_remove(clobbered, result->reg + i);
    BITSET_FOR_EACH (reg, clobbered, REG_COUNT) {
        add_clobber(statement, reg);
        bitset_add(statement->written, reg);
    }
}

static bool must_save(const Statement *statement, unsigned reg) {
    return is_stack_register(statement->selector->chip, reg) &&
           (bitset_has(statement->read, reg) ||
            (bitset_has(statement->written, reg) && statement->assembly->has_code));
}

static void add_saves(Statement *statement) {
    statement->first_save = (uint16_t)statement->results.count;
    for (unsigned reg = 0; reg <= REG_STACK_GROWTH; reg++) {
        if (!must_save(statement, reg))
            continue;
        Operand save = new_temp(statement->selector, OPERAND_SGPR, 1);
        save.flags = REGISTER_EARLY_CLOBBER;
        add_result(statement, save);
    }
}

// The text.

static void write_register(Statement *statement, unsigned reg, unsigned dwords) {
    print_register(statement->selector->chip, reg, dwords, &statement->text);
}

// From gfx10 it is no operand, only a hardware register.
static bool is_hidden_flat_scratch(const Chip *chip, unsigned reg) {
    return (reg == REG_FLAT_SCRATCH || reg == REG_FLAT_SCRATCH_HI) &&
           chip_has(chip, FEATURE_NULL_REGISTER);
}

static void write_move(Statement *statement, unsigned reg, uint32_t operand, unsigned dword,
                       bool to_register) {
    Buffer *text = &statement->text;
    if (reg == REG_SCC) {
        buffer_printf(text, to_register ? "s_cmp_lg_u32 ${%u}, 0\n" : "\ns_cselect_b32 ${%u}, 1, 0",
                      operand);
    } else if (is_hidden_flat_scratch(statement->selector->chip, reg)) {
        unsigned id = HARDWARE_REGISTER_FLAT_SCRATCH + reg - REG_FLAT_SCRATCH;
        if (to_register)
            buffer_printf(text, "s_setreg_b32 hwreg(%u), ${%u:%u}\n", id, operand, dword);
        else
            buffer_printf(text, "\ns_getreg_b32 ${%u:%u}, hwreg(%u)", operand, dword, id);
    } else if (to_register) {
        buffer_text(text, "s_mov_b32 ");
        write_register(statement, reg, 1);
        buffer_printf(text, ", ${%u:%u}\n", operand, dword);
    } else {
        buffer_printf(text, "\ns_mov_b32 ${%u:%u}, ", operand, dword);
        write_register(statement, reg, 1);
    }
}

static void write_operand_moves(Statement *statement, uint32_t first, uint32_t count,
                                bool are_inputs) {
    for (uint32_t i = first; i < first + count; i++) {
        const AsmConstraint *constraint = &statement->assembly->items[i];
        uint32_t operand =
            statement->spellings[i].index + (are_inputs ? statement->results.count : 0);
        if (statement->spellings[i].kind == SPELT_AS_REGISTER)
            for (unsigned dword = 0; dword < constraint->dwords; dword++)
                write_move(statement, constraint->reg + dword, operand, dword, are_inputs);
    }
}

static void write_saves(Statement *statement, bool restores) {
    uint32_t save = statement->first_save;
    for (unsigned reg = 0; save < statement->results.count; reg++) {
        if (must_save(statement, reg) && restores)
            buffer_printf(&statement->text, "\ns_mov_b32 s%u, ${%u}", reg, save++);
        else if (must_save(statement, reg))
            buffer_printf(&statement->text, "s_mov_b32 ${%u}, s%u\n", save++, reg);
    }
}

static void write_operand(Statement *statement, uint32_t index, char modifier) {
    const InlineAsm *assembly = statement->assembly;
    Buffer *text = &statement->text;
    if (index >= assembly->output_count + assembly->input_count) {
        if (assembly->has_code) // llc lets it pass in a comment.
            STATEMENT_FAIL(statement, "this inline assembly has no operand %u", index);
        return;
    }
    Spelling spelling = statement->spellings[index];
    if (modifier == 'n')
        spelling.number = (int64_t)(0 - (uint64_t)spelling.number);
    if (modifier && !strchr(spelling.kind >= SPELT_AS_NUMBER ? "cnrx" : "rx", modifier))
        STATEMENT_FAIL(statement, "operand %u of this inline assembly cannot be written with '%c'",
                       index, modifier);
    switch (spelling.kind) {
    case SPELT_AS_RESULT: buffer_printf(text, "${%u}", spelling.index); break;
    case SPELT_AS_SOURCE:
        buffer_printf(text, "${%u}", statement->results.count + spelling.index);
        break;
    case SPELT_AS_REGISTER:
        write_register(statement, assembly->items[index].reg, assembly->items[index].dwords);
        break;
    case SPELT_AS_NUMBER:
        if (spelling.number <= MOST_INLINE_INTEGER || modifier == 'c' || modifier == 'n')
            buffer_printf(text, "%" PRId64, spelling.number);
        else
            buffer_printf(text, "%#" PRIx64, (uint64_t)spelling.number);
        break;
    case SPELT_AS_SYMBOL:
        buffer_string(text, statement->selector->ir->module->globals.items[spelling.index].name);
    }
}

static void write_reference(Statement *statement, AsmReference reference) {
    if (reference.operand != NOT_FOUND && reference.modifier.length <= 1)
        write_operand(statement, reference.operand,
                      (char)(reference.modifier.length ? reference.modifier.bytes[0] : 0));
    else if (reference.operand == NOT_FOUND && string_is(reference.modifier, "$"))
        buffer_text(&statement->text, "$$");
    else if (reference.operand == NOT_FOUND && string_is(reference.modifier, "uid"))
        buffer_printf(&statement->text, "%u", statement->selector->mir->temps.count);
    else if (reference.operand == NOT_FOUND && string_is(reference.modifier, "comment"))
        buffer_char(&statement->text, ';');
    else if (reference.operand == NOT_FOUND && string_is(reference.modifier, "private"))
        buffer_text(&statement->text, ".L");
    else
        STATEMENT_FAIL(statement, "a '$' in this inline assembly refers to nothing");
}

static void write_text(Statement *statement) {
    const InlineAsm *assembly = statement->assembly;
    write_saves(statement, false);
    write_operand_moves(statement, assembly->output_count, assembly->input_count, true);
    String rest = assembly->text;
    for (AsmReference reference; copy_to_reference(&rest, &statement->text, &reference);)
        write_reference(statement, reference);
    write_operand_moves(statement, 0, assembly->output_count, false);
    write_saves(statement, true);
}

Operand select_inline_asm(Selector *selector, const Value *value) {
    const InlineAsm *assembly = value->inline_asm;
    Statement statement = {.selector = selector,
                           .value = value,
                           .assembly = assembly,
                           .spellings = NEW_ARRAY(selector->scratch, Spelling,
                                                  assembly->output_count + assembly->input_count),
                           .text = {.arena = selector->mir->arena}};
    Operand first_output = add_operands(&statement);
    add_clobbers(&statement);
    add_saves(&statement);
    write_text(&statement);

    uint32_t count = statement.results.count;
    VEC_FOR_EACH (source, &statement.sources)
        add_result(&statement, *source);
    emit(selector, OP_INLINE_ASM, count, statement.results.count, statement.results.items)
        ->assembly =
        (AssemblyFields){statement.text.items, statement.text.count, (uint16_t)statement.tie_count};
    selector->mir->has_inline_asm = true;
    selector->m0_is_lds_limit = false;
    return first_output;
}

Operand select_asm_result(Selector *selector, const Value *value) {
    TempId id = selector->locations[value->operands[0]].plain.temp + value->index;
    Temp temp = selector->mir->temps.items[id];
    return (Operand){.kind = temp.file, .dwords = temp.dwords, .temp = id, .reg = REG_NONE};
}
