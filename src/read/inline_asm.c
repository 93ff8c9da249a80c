// Takes the constraints of inline assembly apart, and checks them against the call.
#include "ir/inline_asm.h"

#include "isa/assembly.h"
#include "isa/legality.h"
#include "isa/listing.h"
#include "read/body.h"

enum {
    MAX_OPERAND_DWORDS = 32,
    MAX_CONSTRAINTS = 4096,
};

typedef struct {
    Body *body;
    const Function *function;
    InlineAsm *assembly;
    AsmConstraint *items;
} Reader;

static _Noreturn void refuse(const Reader *reader, const AsmConstraint *constraint,
                             const char *reason) {
    BODY_FAIL(reader->body, "the constraint '%.*s' of this inline assembly %s",
              STRING_ARGS(constraint->code), reason);
}

static bool accept_text(String *rest, const char *text) {
    if (!string_starts_with(*rest, text))
        return false;
    rest->bytes += strlen(text);
    rest->length -= (uint32_t)strlen(text);
    return true;
}

// False if the chip has no register of that name.
static bool take_register(const Reader *reader, String *rest, AsmConstraint *constraint) {
    Operand named = find_register(reader->function->chip, string_take_item(rest, '}'));
    constraint->file = named.kind;
    constraint->reg = named.reg;
    constraint->dwords = named.dwords;
    return named.kind != OPERAND_NONE;
}

static bool take_letter(String *rest, AsmConstraint *constraint) {
    static const struct {
        char code[4];
        uint8_t file;
        uint8_t constants;
    } letters[] = {{"v", OPERAND_VGPR, 0},
                   {"s", OPERAND_SGPR, 0},
                   {"r", OPERAND_SGPR, 0},
                   {"a", OPERAND_AGPR, 0},
                   {"^VA", OPERAND_VGPR, 0},
                   {"X", OPERAND_VGPR, ASM_ANY_CONSTANT},
                   {"i", OPERAND_NONE, ASM_ANY_CONSTANT},
                   {"n", OPERAND_NONE, ASM_ANY_CONSTANT},
                   {"I", OPERAND_NONE, ASM_INLINE_INTEGER},
                   {"J", OPERAND_NONE, ASM_SIGNED_16},
                   {"A", OPERAND_NONE, ASM_INLINE},
                   {"B", OPERAND_NONE, ASM_SIGNED_32},
                   {"C", OPERAND_NONE, ASM_UNSIGNED_32},
                   {"^DA", OPERAND_NONE, ASM_INLINE_HALVES},
                   {"^DB", OPERAND_NONE, ASM_ANY_CONSTANT},
                   {"m", OPERAND_NONE, 0}, // These are only ever among other choices.
                   {"%", OPERAND_NONE, 0},
                   {"|", OPERAND_NONE, 0}};
    for (size_t i = 0; i < COUNT_OF(letters); i++) {
        if (!accept_text(rest, letters[i].code))
            continue;
        constraint->file = constraint->file ? constraint->file : letters[i].file;
        constraint->constants |= letters[i].constants;
        return true;
    }
    return false;
}

// LLVM takes a blank for one more choice, which nothing meets.
static bool accept_blank(String *rest) {
    return accept_text(rest, " ") || accept_text(rest, "\t") || accept_text(rest, "\n");
}

static bool starts_with_digit(String text) {
    return text.length && text.bytes[0] >= '0' && text.bytes[0] <= '9';
}

static void take_tie(const Reader *reader, String *rest, AsmConstraint *input) {
    const InlineAsm *assembly = reader->assembly;
    uint32_t index = 0;
    for (; starts_with_digit(*rest) && index < MAX_CONSTRAINTS; rest->bytes++, rest->length--)
        index = index * 10 + (uint32_t)(rest->bytes[0] - '0');
    if (index >= assembly->output_count || reader->items[index].tie != NO_TIE)
        refuse(reader, input, "does not name an output that is still free");
    input->tie = (uint16_t)index;
    input->file = reader->items[index].file;
    reader->items[index].tie = (uint16_t)(input - reader->items);
}

static void take_choices(const Reader *reader, String rest, AsmConstraint *constraint) {
    if (starts_with_digit(rest) && constraint->code.bytes[0] != '=')
        take_tie(reader, &rest, constraint);
    while (rest.length) {
        if (accept_text(&rest, "{")) {
            if (!take_register(reader, &rest, constraint))
                refuse(reader, constraint, "names no register");
        } else if (!accept_blank(&rest) && !take_letter(&rest, constraint)) {
            refuse(reader, constraint, "is not supported");
        }
    }
    if (constraint->file == OPERAND_NONE && !constraint->constants)
        refuse(reader, constraint, "is not supported");
}

static void take_constraint(const Reader *reader, String code) {
    InlineAsm *assembly = reader->assembly;
    AsmConstraint *constraint =
        &reader->items[assembly->output_count + assembly->input_count + assembly->clobber_count];
    *constraint = (AsmConstraint){.code = code, .reg = REG_NONE, .tie = NO_TIE};
    if (accept_text(&code, "~{")) {
        assembly->touches_memory |= string_is(code, "memory}");
        // Like llc, pass over the names that other targets have, such as "cc".
        assembly->clobber_count += take_register(reader, &code, constraint);
        return;
    }
    bool is_output = accept_text(&code, "=");
    constraint->is_early_clobber = is_output && accept_text(&code, "&");
    if (assembly->clobber_count || (is_output && assembly->input_count))
        refuse(reader, constraint, "is out of order: outputs, inputs and clobbers must follow");
    take_choices(reader, code, constraint);
    if (is_output && constraint->file == OPERAND_NONE)
        refuse(reader, constraint, "cannot be an output");
    ++*(is_output ? &assembly->output_count : &assembly->input_count);
}

static bool fits_register_file(const Chip *chip, const AsmConstraint *constraint) {
    unsigned end = constraint->reg + constraint->dwords;
    if (constraint->file != OPERAND_SGPR)
        return register_file(end - 1) == constraint->file && end <= REG_COUNT;
    return constraint->reg >= REG_VCC || end <= chip->addressable_sgprs;
}

// One register stands for the first of as many as the value needs, and VCC or EXEC for its low
// half.
static void fit_register(const Reader *reader, AsmConstraint *constraint, unsigned dwords) {
    const Chip *chip = reader->function->chip;
    bool is_numbered = constraint->file != OPERAND_SGPR || constraint->reg < REG_VCC;
    if (constraint->dwords != dwords && constraint->dwords != 0 &&
        (is_numbered ? constraint->dwords != 1 : dwords > constraint->dwords))
        refuse(reader, constraint, "is not as wide as its value");
    constraint->dwords = (uint8_t)dwords;
    if (!fits_register_file(chip, constraint) ||
        constraint->reg % register_alignment(chip, constraint->file, dwords) != 0)
        refuse(reader, constraint, "names registers that cannot hold its value");
}

static void fit_type(const Reader *reader, AsmConstraint *constraint, Type type) {
    const Chip *chip = reader->function->chip;
    if (type == TYPE_VOID || type_is_aggregate(type) || type_bits(type) > 32 * MAX_OPERAND_DWORDS)
        refuse(reader, constraint, "has a value that no registers can hold");
    if (constraint->file == OPERAND_AGPR && !chip_has(chip, FEATURE_AGPRS))
        refuse(reader, constraint, "needs a chip with AGPRs");
    bool may_be_mask = constraint->reg == REG_NONE || constraint->reg == REG_VCC ||
                       constraint->reg == REG_EXEC ||
                       (constraint->reg < REG_VCC && constraint->dwords == chip_mask_dwords(chip));
    constraint->is_lane_mask = type == TYPE_I1 && constraint->file == OPERAND_SGPR && may_be_mask;
    unsigned dwords = constraint->is_lane_mask ? chip_mask_dwords(chip) : type_dwords(type);
    if (constraint->reg != REG_NONE)
        fit_register(reader, constraint, dwords);
    constraint->dwords = (uint8_t)dwords;
}

static void fit_types(const Reader *reader, Type result, const ValueId *inputs, uint32_t count) {
    const InlineAsm *assembly = reader->assembly;
    const TypeTable *types = &reader->function->module->types;
    uint64_t results = type_is_aggregate(result) ? type_member_count(types, result) : 1;
    if (assembly->output_count != (result == TYPE_VOID ? 0 : results) ||
        assembly->input_count != count)
        BODY_FAIL(reader->body, "the constraints of this inline assembly do not fit its type");
    for (uint32_t i = 0; i < assembly->output_count; i++)
        fit_type(reader, &reader->items[i],
                 type_is_aggregate(result) ? type_member(types, result, i) : result);
    for (uint32_t i = 0; i < count; i++) {
        AsmConstraint *input = &reader->items[assembly->output_count + i];
        if (input->tie != NO_TIE)
            input->reg = reader->items[input->tie].reg;
        fit_type(reader, input, ir_type(reader->function, inputs[i]));
        if (input->tie != NO_TIE && input->dwords != reader->items[input->tie].dwords)
            refuse(reader, input, "is not as wide as the output that it is tied to");
    }
}

// Vector arithmetic is told by its first letters. Anything else might reach memory, and a statement
// with side effects and no code is there to be in the way.
static void survey_text(InlineAsm *assembly) {
    for (String rest = assembly->text; rest.length;) {
        String line = statement_in(string_take_item(&rest, '\n'));
        assembly->touches_memory |=
            line.length && !string_starts_with(line, "v_") && !string_starts_with(line, "V_");
    }
    assembly->has_code = text_has_code(assembly->text);
    assembly->touches_memory |= !assembly->has_code && assembly->has_side_effects;
}

static void take_apart(Body *body, InlineAsm *assembly, Type result, const ValueId *inputs,
                       uint32_t count) {
    const Function *function = body->builder.function;
    uint32_t most = 1;
    for (uint32_t i = 0; i < assembly->constraints.length; i++)
        most += assembly->constraints.bytes[i] == ',';
    if (most > MAX_CONSTRAINTS)
        BODY_FAIL(body, "this inline assembly has too many constraints");
    Reader reader = {body, function, assembly,
                     NEW_UNINITIALISED(function->arena, AsmConstraint, most)};
    assembly->items = reader.items;
    for (String rest = assembly->constraints; rest.length;)
        take_constraint(&reader, string_take_item(&rest, ','));
    fit_types(&reader, result, inputs, count);
    survey_text(assembly);
    const Symbols *symbols = function->module->assembly_symbols;
    if (symbols && symbols->macros.count) // A name may stand for anything.
        assembly->touches_memory |= assembly->has_code;
}

ValueId body_inline_asm(Body *body, InlineAsm written, Type result, const ValueId *inputs,
                        uint32_t count) {
    Function *function = body->builder.function;
    InlineAsm *assembly = arena_copy(function->arena, &written, sizeof written);
    if (function->chip) // See read_plain_body.
        take_apart(body, assembly, result, inputs, count);
    ValueId id = build(&body->builder, IR_INLINE_ASM, result, inputs, count);
    ir_value(function, id)->inline_asm = assembly;
    return id;
}

static bool can_be_named(const Chip *chip, String name, Type type) {
    Operand named = find_register(chip, name);
    bool is_known = operand_overlaps(named, REG_M0, 1) || operand_overlaps(named, REG_EXEC, 2) ||
                    operand_overlaps(named, REG_FLAT_SCRATCH, 2);
    return is_known && !type_is_aggregate(type) && type_bits(type) == 32U * named.dwords;
}

ValueId body_register_access(Body *body, String name, Type type, ValueId written) {
    const Function *function = body->builder.function;
    if (function->chip && !can_be_named(function->chip, name, type))
        BODY_FAIL(body, "'%.*s' is not a register of this width that can be named",
                  STRING_ARGS(name));
    Buffer constraint = {.arena = function->arena};
    buffer_printf(&constraint, "%s{%.*s}", written ? "" : "=", STRING_ARGS(name));
    InlineAsm access = {.text = string_from(""),
                        .constraints = {constraint.items, constraint.count},
                        .has_side_effects = true};
    return body_inline_asm(body, access, written ? TYPE_VOID : type, &written, written != NO_VALUE);
}

void read_module_assembly(Module *module, String text, SourcePos position) {
    if (!module->assembly_symbols)
        module->assembly_symbols = NEW(module->arena, Symbols);
    Listing listing = {
        .arena = module->arena, .scratch = module->arena, .symbols = *module->assembly_symbols};
    assemble_listing(&listing, text, position);
    *module->assembly_symbols = listing.symbols;
}
