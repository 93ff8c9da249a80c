// One instruction of a MIR file. Its operands are read first; its name then says what each is.
#include "mir/foreign.h"
#include "mir/live_registers.h"
#include "mir/reader.h"
#include "mir/words.h"

#include <inttypes.h>

static bool starts_register(Scanner scanner) {
    String word = scan_word(&scanner, "-");
    if (word.length == 0)
        return scan_peek(&scanner) == '%' || scan_peek(&scanner) == '$';
    return find_word(register_flag_words, word) >= 0 || string_is(word, "def") ||
           string_is(word, "implicit-def");
}

static bool starts_trailer(Scanner scanner) {
    static const char *const words[] = {
        "debug-location",    "debug-instr-number", "pre-instr-symbol", "post-instr-symbol",
        "heap-alloc-marker", "pcsections",         "cfi-type",         "mmra"};
    String word = scan_word(&scanner, "-");
    for (unsigned i = 0; i < COUNT_OF(words); i++)
        if (string_is(word, words[i]))
            return true;
    return false;
}

static bool at_end_of_operands(Scanner *scanner) {
    return scan_at_line_end(scanner) || scan_peek(scanner) == ':' || scan_peek(scanner) == '{' ||
           scan_peek(scanner) == '}' || starts_trailer(*scanner);
}

static void read_results(Reader *reader, WrittenInst *inst) {
    Scanner *scanner = &reader->scanner;
    WrittenList implicit = {0};
    do {
        Written result = read_operand(reader);
        if (result.kind != WRITTEN_OPERAND || !operand_is_register(result.operand))
            FAIL_AT_TEXT(reader, result.text, "a result must be a register");
        if (!result.is_implicit)
            result.operand.flags &= ~REGISTER_IMPLICIT_DEF;
        vec_push(reader->function->scratch, result.is_implicit ? &implicit : &inst->results,
                 result);
    } while (scan_take(scanner, ","));
    scan_expect(scanner, "=");
    inst->sources = implicit;
}

static WrittenInst read_written_inst(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    WrittenInst inst = {.position = position_of(scanner, scan_blanks(scanner))};
    if (starts_register(*scanner))
        read_results(reader, &inst);
    for (int flag; (flag = find_word(inst_flag_words, inst.name = scan_word(scanner, "-"))) >= 0;) {
        inst.notes.flags |= 1U << flag;
        inst.flags |= inst_flag_words[flag].value;
    }
    if (inst.name.length == 0)
        FAIL_AT_TEXT(reader, inst.name, "expected an opcode");
    for (bool more = true; more && !at_end_of_operands(scanner); more = scan_take(scanner, ","))
        vec_push(reader->function->scratch, &inst.sources, read_operand(reader));
    if (starts_trailer(*scanner))
        inst.notes.trailer = scan_verbatim(scanner, ":{}");
    if (scan_take(scanner, "::"))
        inst.notes.memory_operands = scan_verbatim(scanner, "{}");
    return inst;
}

Inst new_written_inst(Reader *reader, const WrittenInst *written, Opcode opcode, uint32_t defs,
                      uint32_t sources) {
    if (defs > UINT16_MAX)
        FAIL_AT_TEXT(reader, written->name, "the instruction has too many results");
    // There is room for each written operand to become an extra one.
    Inst inst =
        mir_new_inst(reader->function, opcode, defs, sources + written->sources.count, NULL);
    inst.source_count = sources;
    inst.flags = (uint16_t)written->flags;
    inst.position = written->position;
    return inst;
}

void add_extra(Reader *reader, Inst *inst, const Written *written) {
    if (!operand_is_register(written->operand))
        FAIL_AT_TEXT(reader, written->text, "an implicit operand must be a register");
    if (inst->extra_count == UINT8_MAX)
        FAIL_AT_TEXT(reader, written->text, "the instruction has too many implicit operands");
    Operand *extra = &inst_extras(inst)[inst->extra_count++];
    *extra = written->operand;
    if (reader->function->foreign && written->is_implicit &&
        extra->reg == REG_VCC) // As llc does in wave32.
        extra->dwords = (uint8_t)MIN(extra->dwords, chip_mask_dwords(reader->function->chip));
}

static void note_number(Reader *reader, WrittenInst *inst, Field field, int64_t usual,
                        int64_t written) {
    if (usual != written)
        vec_push(reader->arena, &inst->notes.numbers,
                 (WrittenNumber){field.kind, field.index, usual, written});
}

Operand written_operand(Reader *reader, WrittenInst *inst, const Written *written, Field field,
                        Slot slot) {
    if (written->kind == WRITTEN_OPERAND) {
        if (operand_is_register(written->operand) &&
            (written->operand.flags & REGISTER_IMPLICIT_DEF))
            FAIL_AT_TEXT(reader, written->text, "a source cannot be a definition");
        return written->operand;
    }
    if (written->kind != WRITTEN_NUMBER)
        FAIL_AT_TEXT(reader, written->text, "'%.*s' is not supported as an operand of %.*s",
                     STRING_ARGS(written->text), STRING_ARGS(inst->name));
    Operand constant = constant_from_number(reader->function->chip, written->number, slot);
    if (constant.dwords == 1 && (written->number < INT32_MIN || written->number > UINT32_MAX))
        FAIL_AT_TEXT(reader, written->text, "the constant does not fit in 32 bits");
    Inst model = {.opcode = (uint16_t)inst->notes.written.opcode};
    note_number(reader, inst, field, constant_to_number(&model, constant, slot), written->number);
    return constant;
}

// The written operands that the layout's fields stand for, one each.
static WrittenList explicit_operands(Reader *reader, const WrittenInst *written) {
    WrittenList operands = {0};
    VEC_FOR_EACH (result, &written->results)
        vec_push(reader->function->scratch, &operands, *result);
    VEC_FOR_EACH (source, &written->sources)
        if (!source->is_implicit)
            vec_push(reader->function->scratch, &operands, *source);
    return operands;
}

static void check_counts(Reader *reader, const WrittenInst *written, const Layout *layout,
                         uint32_t count) {
    uint32_t results = 0;
    while (results < layout->field_count && layout->fields[results].kind == FIELD_RESULT)
        results++;
    if (written->results.count != results || count != layout->field_count)
        FAIL_AT_TEXT(reader, written->name,
                     "%.*s takes %u result%s and %u other explicit operand%s",
                     STRING_ARGS(written->name), results, results == 1 ? "" : "s",
                     layout->field_count - results, layout->field_count - results == 1 ? "" : "s");
}

static void fill_fields(Reader *reader, WrittenInst *written, const Layout *layout,
                        const WrittenList *operands, Inst *inst) {
    const Chip *chip = reader->function->chip;
    for (uint32_t i = 0; i < layout->field_count; i++) {
        Field field = layout->fields[i];
        if (field_is_operand(field))
            *field_operand(inst, field) = written_operand(reader, written, &operands->items[i],
                                                          field, field_slot(inst, field));
        else if (operands->items[i].kind != WRITTEN_NUMBER)
            FAIL_AT_TEXT(reader, operands->items[i].text, "expected a number for %s",
                         number_name(field.kind));
    }
    for (uint32_t i = 0; i < layout->field_count; i++)
        if (!field_is_operand(layout->fields[i]))
            set_number(chip, inst, layout->fields[i], operands->items[i].number);
    for (uint32_t i = 0; i < layout->field_count; i++) {
        Field field = layout->fields[i];
        if (field_is_operand(field))
            continue;
        int64_t kept = get_number(chip, inst, field);
        if (kept != operands->items[i].number && !number_has_spare_bits(field.kind))
            FAIL_AT_TEXT(reader, operands->items[i].text, "%" PRId64 " is out of range for %s",
                         operands->items[i].number, number_name(field.kind));
        note_number(reader, written, field, kept, operands->items[i].number);
    }
}

static void fill_implicit_field(const Chip *chip, Inst *inst, ImplicitField field,
                                Operand operand) {
    if (field.bit == IMPLICIT_SCC && field.written && (operand.flags & REGISTER_DEAD))
        inst->flags |= INST_SCC_DEAD;
    if (!field.is_operand)
        return;
    operand.flags &= ~REGISTER_IMPLICIT_DEF;
    if (!operand_is_temp(operand))
        operand.dwords = (uint8_t)chip_mask_dwords(chip);
    *field_operand(inst, field.field) = operand;
}

static bool is_preserved(const Inst *inst, const Written *operand) {
    return inst->encoding == ENCODING_SDWA && operand->is_implicit && operand->tie.length &&
           !opcode_is(inst->opcode, OPCODE_TIED);
}

static void fill_implicit_operands(Reader *reader, WrittenInst *written, const Layout *layout,
                                   Inst *inst) {
    const Chip *chip = reader->function->chip;
    for (unsigned i = 0; i < layout->implicit_count; i++)
        fill_implicit_field(chip, inst, layout->implicit[i],
                            implicit_register(chip, layout->implicit[i].bit));
    VEC_FOR_EACH (source, &written->sources)
        if (is_preserved(inst, source) && inst->source_count == layout->source_count[0])
            inst_sources(inst)[inst->source_count++] = source->operand;

    unsigned matched = 0;
    VEC_FOR_EACH (source, &written->sources) {
        if (!source->is_implicit || is_preserved(inst, source))
            continue;
        int match = operand_is_register(source->operand)
                        ? match_implicit_field(chip, layout, source->operand, &matched)
                        : -1;
        if (match >= 0)
            fill_implicit_field(chip, inst, layout->implicit[match], source->operand);
        else
            add_extra(reader, inst, source);
        vec_push(reader->arena, &written->notes.implicit,
                 (WrittenImplicit){source->operand, source->tie});
    }
}

// What the name says besides the opcode and the encoding.
static void apply_suffixes(Inst *inst, uint64_t suffixes) {
    if (opcode_is(inst->opcode, OPCODE_TRUE16) &&
        ((suffixes & WITH(T16)) || inst->opcode == OP_V_SWAP_B16))
        inst->flags |= INST_TRUE16;
    inst->flags |= (suffixes & WITH(TERM) ? INST_TERMINATOR : 0) |
                   (suffixes & WITH(SOFT) ? INST_SOFT_WAIT : 0);
    if ((suffixes & WITH(M0)) && inst->source_count)
        inst_sources(inst)[0] = operand_physical(REG_M0, 1);
    if (opcode_format(inst->opcode) < FORMAT_DS)
        return;
    inst->memory.flags = (suffixes & (WITH(OFFEN) | WITH(BOTHEN)) ? MEMORY_OFFEN : 0) |
                         (suffixes & (WITH(IDXEN) | WITH(BOTHEN)) ? MEMORY_IDXEN : 0) |
                         (suffixes & WITH(ADDR64) ? MEMORY_ADDR64 : 0) |
                         (suffixes & WITH(LDS) ? MEMORY_LDS : 0) |
                         (suffixes & WITH(TFE) ? MEMORY_TFE : 0) |
                         (opcode_is(inst->opcode, OPCODE_GDS_ONLY) ? MEMORY_GDS : 0);
}

// A load or store of a half register is LLVM's way to leave the choice of opcode until late.
static void choose_half_access(Reader *reader, WrittenInst *written, Inst *inst) {
    Operand *data = inst->def_count ? inst_defs(inst) : &inst_sources(inst)[inst->source_count - 1];
    written->notes.high_half = data->modifiers & MOD_HIGH;
    data->modifiers &= ~MOD_HIGH;
    Buffer name = {.arena = reader->function->scratch};
    buffer_text(&name, opcode_name(inst->opcode));
    if (!opcode_is(inst->opcode, OPCODE_TIED) && (inst->def_count || written->notes.high_half))
        buffer_text(&name, "_D16");
    if (written->notes.high_half)
        buffer_text(&name, "_HI");
    Opcode chosen = opcode_from_name((String){name.items, name.count});
    if (chosen == OP_NONE || opcode_table[chosen].source_count > inst->source_count + 1)
        FAIL_AT_TEXT(reader, written->name, "unknown opcode '%.*s'", STRING_ARGS(written->name));
    inst->opcode = (uint16_t)chosen;
    inst->source_count = opcode_table[chosen].source_count;
}

// Some of LLVM's opcodes do not name the old value of their result.
static void fill_unnamed_tie(const Reader *reader, Inst *inst) {
    if (!opcode_is(inst->opcode, OPCODE_TIED) || inst->def_count == 0)
        return;
    Operand *tied = &inst_sources(inst)[opcode_table[inst->opcode].source_count - 1];
    if (tied->kind == OPERAND_NONE) {
        *tied = inst_defs(inst)[0];
        tied->flags = reader->function->foreign || operand_is_temp(*tied) ? REGISTER_UNDEF : 0;
    }
}

// Outside VOP3P, a packed source is always read the ordinary way.
static void mark_packed_sources(Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    for (unsigned i = 0; row->format == FORMAT_VOP2 && i < untied_source_count(row); i++)
        if (slot_is_packed(row->sources[i]))
            inst_sources(inst)[i].modifiers |= MOD_OP_SEL_HI;
}

// llc marks the result itself, where the text has not.
static void mark_early_clobber(const Chip *chip, Inst *inst, uint64_t suffixes) {
    bool depends_on_name = optional_suffixes(inst->opcode) & (WITH(GFX11) | WITH(EC));
    bool is_tied_mfma = (suffixes & WITH(MAC)) ||
                        (row_is_mfma(inst_row(inst)) && opcode_is(inst->opcode, OPCODE_TIED));
    if (inst->def_count && (depends_on_name ? suffixes & (WITH(GFX11) | WITH(EC))
                                            : inst_is_early_clobber(chip, inst) && !is_tied_mfma))
        inst_defs(inst)[0].flags |= REGISTER_EARLY_CLOBBER;
}

static Layout choose_layout(const Chip *chip, Spelling *spelling, uint32_t operand_count) {
    Layout layout = lay_out_operands(chip, *spelling);
    if (opcode_format(spelling->opcode) != FORMAT_MIMG)
        return layout;
    uint32_t spare = operand_count > layout.field_count ? operand_count - layout.field_count : 1;
    spelling->image_addresses = (uint8_t)MIN(spare, (uint32_t)MAX_IMAGE_ADDRESS_PARTS);
    return lay_out_operands(chip, *spelling);
}

static Inst build_machine_inst(Reader *reader, WrittenInst *written, Spelling spelling) {
    const Chip *chip = reader->function->chip;
    WrittenList operands = explicit_operands(reader, written);
    if (spelling.opcode == OP_S_ENDPGM && operands.count == 0)
        vec_push(reader->function->scratch, &operands, (Written){.kind = WRITTEN_NUMBER});
    Layout layout = choose_layout(chip, &spelling, operands.count);
    check_counts(reader, written, &layout, operands.count);
    written->notes.written = spelling;

    Inst inst = new_written_inst(reader, written, spelling.opcode, layout.def_count[0],
                                 layout.source_count[0]);
    inst.encoding = (uint8_t)spelling.encoding;
    apply_suffixes(&inst, spelling.suffixes);
    fill_fields(reader, written, &layout, &operands, &inst);
    if ((spelling.suffixes & optional_suffixes(inst.opcode) & WITH(T16)) && inst.source_count)
        choose_half_access(reader, written, &inst);
    fill_unnamed_tie(reader, &inst);
    mark_packed_sources(&inst);
    widen_mixed_constants(&inst);
    if (reader->function->foreign)
        mark_early_clobber(chip, &inst, spelling.suffixes);
    fill_implicit_operands(reader, written, &layout, &inst);

    written->notes.usual = spell_inst(chip, &inst);
    if ((written->notes.usual.suffixes ^ spelling.suffixes) & ~optional_suffixes(inst.opcode)) {
        Buffer usual = {.arena = reader->function->scratch};
        print_spelling(written->notes.usual, &inst, &usual);
        FAIL_AT_TEXT(reader, written->name, "unknown opcode '%.*s'; with these operands %s has %s",
                     STRING_ARGS(written->name), chip->name, buffer_c_string(&usual));
    }
    return inst;
}

static void build_dual(Reader *reader, WrittenInst *written, const Opcode opcodes[2],
                       Inst halves[2]) {
    const Chip *chip = reader->function->chip;
    WrittenList operands = explicit_operands(reader, written);
    Layout layout = lay_out_dual_operands(chip, opcodes[0], opcodes[1]);
    check_counts(reader, written, &layout, operands.count);
    for (unsigned half = 0; half < 2; half++) {
        halves[half] =
            new_written_inst(reader, written, opcodes[half], 1, layout.source_count[half]);
        halves[half].encoding = half == 0 ? ENCODING_DUAL_X : ENCODING_DUAL_Y;
        if (opcodes[half] == OP_V_CNDMASK_B32)
            inst_sources(&halves[half])[2] = implicit_register(chip, IMPLICIT_VCC);
    }
    halves[1].position++; // The notes are the first half's.
    fill_fields(reader, written, &layout, &operands, halves);
    mark_packed_sources(&halves[0]);
    mark_packed_sources(&halves[1]);
    fill_implicit_operands(reader, written, &layout, halves);
    written->notes.written = written->notes.usual = spell_inst(chip, halves);
}

static void read_scope(Scanner *scanner, MemoryFields *memory) {
    static const Word scopes[] = {{"singlethread", SCOPE_THREAD}, {"wavefront", SCOPE_WAVEFRONT},
                                  {"workgroup", SCOPE_WORKGROUP}, {"agent", SCOPE_AGENT},
                                  {"cluster", SCOPE_AGENT},       {NULL, 0}};
    scan_expect(scanner, "(\"");
    Scanner after = *scanner;
    int found = find_word(scopes, scan_word(&after, ""));
    if (found >= 0) {
        memory->scope = (uint8_t)scopes[found].value;
        *scanner = after;
        scan_take(scanner, "-");
    }
    if (scan_take(scanner, "one-as"))
        memory->traits |= ACCESS_ONE_ADDRESS_SPACE;
    if (!scan_take(scanner, "\""))
        SCAN_FAIL(scanner, scanner->next, "unknown synchronisation scope");
}

// Takes what the late passes need from "(volatile load syncscope("agent") acquire (s32) ...)".
static void read_memory_operands(Reader *reader, String text, MemoryFields *memory) {
    static const Word orderings[] = {{"unordered", ORDERING_UNORDERED},
                                     {"monotonic", ORDERING_MONOTONIC},
                                     {"acquire", ORDERING_ACQUIRE},
                                     {"release", ORDERING_RELEASE},
                                     {"acq_rel", ORDERING_ACQ_REL},
                                     {"seq_cst", ORDERING_SEQ_CST},
                                     {NULL, 0}};
    static const Word traits[] = {{"volatile", ACCESS_VOLATILE},
                                  {"non-temporal", ACCESS_NONTEMPORAL},
                                  {"invariant", ACCESS_INVARIANT | ACCESS_UNCLOBBERED},
                                  {NULL, 0}};
    memory->scope = SCOPE_SYSTEM;
    for (Scanner scanner = scanner_over(&reader->scanner, text); !scan_at_line_end(&scanner);) {
        String word = scan_word(&scanner, "-.%@");
        int ordering = find_word(orderings, word);
        int trait = find_word(traits, word);
        if (word.length == 0)
            scanner.next++;
        else if (string_is(word, "syncscope"))
            read_scope(&scanner, memory);
        else if (trait >= 0)
            memory->traits |= traits[trait].value;
        else if (ordering >= 0) // A compare-exchange has two.
            memory->ordering =
                memory->ordering == ORDERING_RELEASE && ordering_acquires(orderings[ordering].value)
                    ? MAX(ORDERING_ACQ_REL, orderings[ordering].value)
                    : MAX(memory->ordering, orderings[ordering].value);
    }
    if (memory->ordering == ORDERING_NONE)
        memory->scope = SCOPE_THREAD;
}

// The field that a word of the comment names, as in "object=3" or "modifiers1=2".
static Field field_of_comment(Reader *reader, const Inst *inst, String word) {
    FieldRange kinds = stored_fields(inst->opcode);
    for (unsigned kind = kinds.first; kind < kinds.end; kind++)
        if (string_is(word, number_name(kind)))
            return (Field){(uint8_t)kind, 0, 0};
    bool is_valu = opcode_is_valu(inst->opcode);
    const char *modifiers = number_name(FIELD_MODIFIERS);
    unsigned index = word.length == strlen(modifiers) + 1
                         ? (unsigned)(word.bytes[word.length - 1] - '0')
                         : UINT8_MAX;
    if (!is_valu || !string_starts_with(word, modifiers) || index >= inst->source_count)
        FAIL_AT_TEXT(reader, word, "the instruction has no field '%.*s'", STRING_ARGS(word));
    return (Field){FIELD_MODIFIERS, (uint8_t)index, 0};
}

// In wavelc's own MIR. The first word that is no flag and has no value starts an ordinary comment.
static void read_comment(Reader *reader, Inst *inst) {
    Scanner scanner = reader->scanner;
    for (bool more = !inst_has_text(inst) && scan_take(&scanner, ";"); more;) {
        String word = scan_word(&scanner, "");
        int flag = find_word(inst_comment_words, word);
        more = flag >= 0 || scan_take(&scanner, "=");
        if (flag >= 0) {
            inst->flags |= inst_comment_words[flag].value;
        } else if (more) {
            Field field = field_of_comment(reader, inst, word);
            int64_t value = scan_integer(&scanner);
            if ((field.kind == FIELD_ORDERING && (uint64_t)value > ORDERING_SEQ_CST) ||
                (field.kind == FIELD_SCOPE && (uint64_t)value > SCOPE_SYSTEM))
                FAIL_AT_TEXT(reader, word, "'%.*s' is out of range", STRING_ARGS(word));
            set_number(reader->function->chip, inst, field, value);
        }
    }
}

void read_instruction(Reader *reader, MirBlock *block, bool bundled) {
    MirFunction *function = reader->function;
    ArenaMark mark = arena_mark(function->scratch);
    WrittenInst written = read_written_inst(reader);
    written.flags |= bundled ? INST_BUNDLED : 0;
    Inst insts[2] = {0};
    Opcode halves[2];
    Spelling spelling;
    if (parse_spelling(function->chip, written.name, &spelling))
        insts[0] = build_machine_inst(reader, &written, spelling);
    else if (parse_dual_spelling(written.name, halves))
        build_dual(reader, &written, halves, insts);
    else if (!build_pseudo(reader, &written, insts))
        FAIL_AT_TEXT(reader, written.name, "unknown opcode '%.*s'", STRING_ARGS(written.name));

    Format format = opcode_format(insts[0].opcode);
    if (written.notes.memory_operands.length && (format == FORMAT_SMEM || format >= FORMAT_DS))
        read_memory_operands(reader, written.notes.memory_operands, &insts[0].memory);
    if (function->foreign)
        written.notes.tolerated_rule = rule_that_llc_tolerates(function->chip, insts);
    else
        read_comment(reader, insts);
    for (unsigned i = 0; i < 2 && insts[i].opcode != OP_NONE; i++)
        mir_append(function, &block->insts, insts[i]);
    vec_push(reader->arena, &reader->notes->insts, written.notes);
    *int_map_slot(reader->arena, &reader->notes->inst_by_position, written.position) =
        reader->notes->insts.count;
    arena_rewind(function->scratch, mark);
}
