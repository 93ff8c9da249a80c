// Assembles the lines of a listing, and finds what their labels and symbols stand for.
#include "isa/assembler.h"
#include "isa/assembly.h"
#include "isa/encoding.h"
#include "isa/legality.h"

enum {
    MAX_QUOTED_BYTES = 200,
    WORD_BYTES = 4,
    STAND_IN_LITERAL = 0x12345678,
};

const int64_t *find_symbol(const Symbols *symbols, String name) {
    for (; symbols; symbols = symbols->outer) {
        uint32_t place = string_map_get(&symbols->places, name);
        if (place)
            return &symbols->values.items[place - 1];
    }
    return NULL;
}

void require_function(const Assembler *assembler) {
    if (!assembler->listing->chip)
        FAIL(assembler, "code, data and labels are not supported outside a function");
}

static void add_inst(Assembler *assembler, Inst inst) {
    Listing *listing = assembler->listing;
    inst.position = assembler->position;
    inst.operands =
        arena_copy(listing->arena, inst.operands, inst_operand_count(&inst) * sizeof(Operand));
    assembler->next.inst = inst;
    vec_push(listing->scratch, &listing->items, assembler->next);
    assembler->next = (ListingItem){0};
}

static void add_insts(Assembler *assembler, const InstBuffer insts[2]) {
    assembler->has_distances |= branch_offset_of(&insts[0].inst) != NULL;
    add_inst(assembler, insts[0].inst);
    if (insts[0].inst.encoding == ENCODING_DUAL_X)
        add_inst(assembler, insts[1].inst);
}

// Waits and hazards must be known of every instruction, also of one that is given as numbers.
void decode_data(Assembler *assembler) {
    const Chip *chip = assembler->listing->chip;
    if (assembler->data.count % WORD_BYTES)
        FAIL(assembler, "the data before this place is not a whole number of words");
    IndexList words = {0};
    for (uint32_t at = 0; at < assembler->data.count; at++) {
        if (at % WORD_BYTES == 0)
            vec_push(assembler->listing->scratch, &words, 0);
        vec_last(&words) |= (uint32_t)(uint8_t)assembler->data.items[at] << at % WORD_BYTES * 8;
    }
    for (uint32_t at = 0, count; at < words.count; at += count) {
        InstBuffer decoded[2];
        uint32_t again[MAX_INST_WORDS];
        count = decode_inst(chip, words.items + at, words.count - at, decoded);
        Inst halves[2] = {decoded[0].inst};
        if (count && halves[0].encoding == ENCODING_DUAL_X)
            halves[1] = decoded[1].inst;
        if (count == 0 || !inst_is_legal(chip, halves) || encode_inst(chip, halves, again) != count)
            FAIL(assembler, "the word %#x starts no instruction of %s", words.items[at],
                 chip->name);
        add_insts(assembler, decoded);
    }
    assembler->data.count = 0;
}

static bool is_number(String name) {
    return name.length && name.bytes[0] >= '0' && name.bytes[0] <= '9';
}

static void define_label(Assembler *assembler, String name) {
    Listing *listing = assembler->listing;
    require_function(assembler);
    decode_data(assembler);
    uint32_t *slot = string_map_slot(listing->scratch, &assembler->labels, name);
    if (*slot && !is_number(name))
        FAIL(assembler, "the label '%.*s' is defined twice", STRING_ARGS(name));
    *slot = listing->items.count + 1;
    Mention label = {name, listing->items.count, assembler->line};
    vec_push(listing->scratch, &listing->labels, label);
}

// Instructions.

// The name that ends the line, if a branch has one for its target.
static String target_label(const Assembler *assembler, String line) {
    uint32_t start = line.length;
    while (start > 0 && is_symbol_character(line.bytes[start - 1]))
        start--;
    String name = {line.bytes + start, line.length - start};
    String none = {line.bytes + line.length, 0};
    char letters[sizeof "s_cbranch"] = {0};
    for (uint32_t i = 0; i < MIN(line.length, sizeof letters - 1); i++)
        letters[i] = lower_case(line.bytes[i]);
    String stem = string_from(letters);
    if (start == 0 || name.length == 0 ||
        !(string_starts_with(stem, "s_branch") || string_is(stem, "s_cbranch")) ||
        find_symbol(&assembler->listing->symbols, name))
        return none;
    char last = name.bytes[name.length - 1];
    bool is_hexadecimal = name.length > 1 && lower_case(name.bytes[1]) == 'x';
    return !is_number(name) || (!is_hexadecimal && (last == 'f' || last == 'b')) ? name : none;
}

static void aim_branch(Listing *listing, uint32_t branch, uint32_t target) {
    *branch_offset_of(&listing->items.items[branch].inst) = operand_block(target);
}

// Takes "name@rel32@lo+4" or the like. `scanner` is at the name.
static Operand take_address(const Assembler *assembler, Scanner *scanner) {
    static const char specifiers[][16] = {
        [RELOCATION_REL32_LO] = "@rel32@lo",
        [RELOCATION_REL32_HI] = "@rel32@hi",
        [RELOCATION_GOTPCREL32_LO] = "@gotpcrel32@lo",
        [RELOCATION_GOTPCREL32_HI] = "@gotpcrel32@hi",
        [RELOCATION_ABS32_LO] = "@abs32@lo",
        [RELOCATION_ABS32_HI] = "@abs32@hi",
    };
    String name = scanner_take_symbol(scanner);
    Operand address = {.kind = OPERAND_SYMBOL,
                       .dwords = 1,
                       .target = {.index = string_map_get(assembler->listing->globals, name)}};
    if (!address.target.index)
        FAIL(assembler, "the module has no global '%.*s'", STRING_ARGS(name));
    while (!scanner_accept(scanner, specifiers[address.target.relocation]))
        if (++address.target.relocation == COUNT_OF(specifiers))
            FAIL(assembler, "expected @abs32, @rel32 or @gotpcrel32, and then @lo or @hi");
    if (scanner_peek(scanner) == '+' || scanner_peek(scanner) == '-')
        address.target.addend = (int32_t)scanner_integer_between(scanner, INT32_MIN, INT32_MAX);
    return address;
}

// The parser gets a number in the place of the address.
static void assemble_with_address(Assembler *assembler, String line, const char *at_sign) {
    Scanner scanner = assembler->scanner;
    scanner.text = line;
    scanner.next = (uint32_t)(at_sign - line.bytes);
    while (scanner.next > 0 && is_symbol_character(line.bytes[scanner.next - 1]))
        scanner.next--;
    Buffer text = {.arena = assembler->listing->scratch};
    buffer_printf(&text, "%.*s%d", (int)scanner.next, line.bytes, STAND_IN_LITERAL);
    Operand address = take_address(assembler, &scanner);
    buffer_append(&text, line.bytes + scanner.next, line.length - scanner.next);
    scanner.text = (String){text.items, text.count};
    scanner.next = 0;
    InstBuffer parsed[2];
    Inst *inst = &parsed[0].inst;
    bool is_single = parse_scanned_inst(&scanner, parsed) == 1;
    unsigned places = 0;
    for (unsigned i = 0; i < inst->source_count; i++) {
        Operand *source = &inst_sources(inst)[i];
        if (operand_is_constant(*source) && operand_bits(*source) == STAND_IN_LITERAL &&
            source->dwords == 1 && !source->modifiers) {
            *source = address;
            places++;
        }
    }
    if (places != 1 || !is_single || !inst_is_legal(scanner.chip, inst))
        FAIL(assembler, "an address must be the one 32-bit literal of an instruction");
    assembler->has_distances = true;
    add_inst(assembler, *inst);
}

static void assemble_instruction(Assembler *assembler, String line) {
    Listing *listing = assembler->listing;
    require_function(assembler);
    decode_data(assembler);
    const char *at_sign = memchr(line.bytes, '@', line.length);
    if (at_sign) {
        assemble_with_address(assembler, line, at_sign);
        return;
    }
    String label = target_label(assembler, line);
    Scanner scanner = assembler->scanner;
    scanner.text = line;
    scanner.next = 0;
    if (label.length) {
        Buffer text = {.arena = listing->scratch};
        buffer_printf(&text, "%.*s0", (int)(line.length - label.length), line.bytes);
        scanner.text = (String){text.items, text.count};
    }
    InstBuffer parsed[2];
    parse_scanned_inst(&scanner, parsed);
    add_insts(assembler, parsed);
    if (!label.length || !branch_offset_of(&parsed[0].inst))
        return;
    uint32_t branch = listing->items.count - 1;
    bool looks_back = is_number(label) && label.bytes[label.length - 1] == 'b';
    label.length -= is_number(label);
    uint32_t found = looks_back ? string_map_get(&assembler->labels, label) : 0;
    if (looks_back && !found)
        FAIL(assembler, "no label '%.*s' comes before in this statement", STRING_ARGS(label));
    aim_branch(listing, branch, found ? found - 1 : 0);
    if (!found)
        vec_push(listing->scratch, &assembler->forward_branches,
                 (Mention){label, branch, assembler->line});
}

static void assemble_line(Assembler *assembler) {
    Scanner *scanner = &assembler->scanner;
    scanner->text = assembler->line;
    scanner->next = 0;
    while (scanner_peek(scanner) != 0) {
        uint32_t start = scanner->next;
        String name = scanner_take_symbol(scanner);
        bool is_directive = name.length && name.bytes[0] == '.';
        if ((is_directive && run_nesting_directive(assembler, name)) || is_skipping(assembler))
            return;
        if (name.length && scanner_accept(scanner, ":")) {
            define_label(assembler, name);
            continue;
        }
        if (name.length && scanner_accept(scanner, "=")) {
            define_symbol(assembler, name);
        } else if (call_macro(assembler, name)) {
            return;
        } else if (is_directive) {
            run_directive(assembler, name);
        } else {
            String line = assembler->line;
            assemble_instruction(assembler, (String){line.bytes + start, line.length - start});
            return;
        }
        if (scanner_peek(scanner) != 0)
            FAIL(assembler, "expected the end of the line");
    }
}

// Targets.

// The labels and the branches are both in the order of the text. Going backwards, `following` has
// the nearest definition of each name after the branch.
static void resolve_labels(Assembler *assembler) {
    Listing *listing = assembler->listing;
    StringMap following = {0};
    uint32_t labels_left = listing->labels.count;
    for (uint32_t i = assembler->forward_branches.count; i-- > 0;) {
        const Mention *branch = &assembler->forward_branches.items[i];
        while (labels_left && listing->labels.items[labels_left - 1].item > branch->item) {
            const Mention *label = &listing->labels.items[--labels_left];
            *string_map_slot(listing->scratch, &following, label->name) = label->item + 1;
        }
        assembler->line = branch->line;
        uint32_t found =
            string_map_get(is_number(branch->name) ? &following : &assembler->labels, branch->name);
        if (!found && is_number(branch->name))
            FAIL(assembler, "this statement has no label '%.*s'", STRING_ARGS(branch->name));
        if (found)
            aim_branch(listing, branch->item, found - 1);
        else
            listing->items.items[branch->item].outer_label = branch->name;
    }
}

// The text measures a relative address from its literal, and the machine IR from the s_getpc_b64.
// `ends` has the word after each item.
static void rebase_addresses(const Assembler *assembler, const uint32_t *ends) {
    const Listing *listing = assembler->listing;
    uint32_t origins[REG_VGPR0 / 2] = {0}; // For each pair of SGPRs.
    for (uint32_t i = 0; i + 1 < listing->items.count; i++) {
        Inst *inst = &listing->items.items[i].inst;
        if (inst->opcode == OP_S_GETPC_B64)
            origins[inst_defs(inst)[0].reg / 2] = ends[i];
        for (unsigned j = 0; j < inst->source_count; j++) {
            Operand *address = &inst_sources(inst)[j];
            if (address->kind != OPERAND_SYMBOL ||
                address->target.relocation >= RELOCATION_ABS32_LO)
                continue;
            Operand base = inst_sources(inst)[0];
            uint32_t origin =
                base.kind == OPERAND_SGPR && base.reg < REG_VCC ? origins[base.reg / 2] : 0;
            if (!origin)
                FAIL(assembler, "a relative address must be added to what an s_getpc_b64 of the "
                                "same statement gave");
            uint32_t distance = (ends[i] - 1 - origin) * WORD_BYTES;
            address->target.addend = (int32_t)((uint32_t)address->target.addend - distance);
        }
    }
}

// A distance in words would be spoilt by the waits that are inserted later.
static void resolve_offsets(Assembler *assembler) {
    Listing *listing = assembler->listing;
    ListingItem *items = listing->items.items;
    uint32_t count = listing->items.count;
    uint32_t *ends = NEW_UNINITIALISED(listing->scratch, uint32_t, count);
    IntMap item_at = {0};
    for (uint32_t i = 0, word = 0; i < count; i++) {
        uint32_t words[MAX_INST_WORDS];
        if (items[i].inst.encoding != ENCODING_DUAL_Y)
            *int_map_slot(listing->scratch, &item_at, word) = i + 1;
        if (i + 1 < count)
            word += encode_inst(listing->chip, (Inst[]){items[i].inst, items[i + 1].inst}, words);
        ends[i] = word;
    }
    rebase_addresses(assembler, ends);
    for (uint32_t i = 0; i + 1 < count; i++) {
        Operand *offset = items[i].outer_label.length ? NULL : branch_offset_of(&items[i].inst);
        if (offset && operand_is_constant(*offset)) {
            int64_t word = ends[i] + sign_extend(offset->constant.low, 16);
            uint32_t found = int_map_get(&item_at, (uint64_t)word);
            if (!found)
                FAIL(assembler, "a branch leads to no instruction of this statement");
            *offset = operand_block(found - 1);
        }
        if (offset)
            items[offset->target.index].is_target = true;
    }
}

static void assemble_text(Assembler *assembler) {
    Listing *listing = assembler->listing;
    for (uint32_t lines = 0; has_more_lines(assembler); lines++) {
        assembler->line = statement_in(string_take_item(&assembler->rest, '\n'));
        if (lines == MAX_LINES_RUN)
            FAIL(assembler, "the text is repeated too often");
        assemble_line(assembler);
    }
    if (assembler->depth)
        FAIL(assembler, "an '.if' or a '.rept' is not closed");
    decode_data(assembler);
    vec_push(listing->scratch, &listing->items, assembler->next);
    resolve_labels(assembler);
    if (assembler->has_distances)
        resolve_offsets(assembler);
}

// The assembler is the caller's, so that it keeps its values through the jump.
static bool try_assembling(Assembler *assembler) {
    if (setjmp(assembler->failure->unwind))
        return false;
    assemble_text(assembler);
    return true;
}

void assemble_listing(Listing *listing, String text, SourcePos position) {
    Failure failure;
    Assembler assembler = {
        .listing = listing,
        .failure = &failure,
        .position = position,
        .rest = text,
        .data = {.arena = listing->scratch},
        .scanner = {.chip = listing->chip, .failure = &failure, .symbols = &listing->symbols}};
    listing->items.count = listing->labels.count = 0;
    if (!try_assembling(&assembler))
        fail_at(listing->scratch->failure, position, "in the assembly '%.*s': %s",
                (int)MIN(assembler.line.length, MAX_QUOTED_BYTES), assembler.line.bytes,
                failure.message);
}
