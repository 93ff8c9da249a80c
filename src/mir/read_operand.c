// One operand of a MIR instruction.
#include "mir/delay_names.h"
#include "mir/reader.h"
#include "mir/register_names.h"
#include "mir/words.h"

static TempId new_temp(Reader *reader, String name) {
    vec_push(reader->arena, &reader->function->temps, (Temp){0});
    vec_push(reader->arena, &reader->notes->temps, (TempNotes){.name = name});
    return reader->function->temps.count - 1;
}

TempId read_temp_name(Reader *reader, Scanner *scanner) {
    enum {
        LARGEST_OWN_NUMBER = 1 << 22
    };
    MirFunction *function = reader->function;
    const char *start = scanner->next;
    if (!function->foreign) {
        TempId temp = scan_id(scanner, LARGEST_OWN_NUMBER, "a register's number");
        if (temp == 0)
            SCAN_FAIL(scanner, start, "wavelc numbers its own registers from 1");
        while (function->temps.count <= temp)
            new_temp(reader, (String){0});
        return temp;
    }
    String name = is_digit(scan_peek(scanner)) ? (String){0} : scan_word(scanner, "-");
    uint32_t *temp = name.length
                         ? string_map_slot(reader->arena, &reader->named_temps, name)
                         : int_map_slot(reader->arena, &reader->numbered_temps,
                                        scan_id(scanner, UINT32_MAX, "a register's number"));
    if (!*temp)
        *temp = new_temp(reader, name);
    return *temp;
}

void set_temp_class(Reader *reader, TempId temp, String name) {
    TempNotes *notes = &reader->notes->temps.items[temp];
    if (string_equal(notes->register_class, name))
        return;
    if (notes->register_class.length)
        SCAN_FAIL(&reader->scanner, name.bytes, "the register already has the class '%.*s'",
                  STRING_ARGS(notes->register_class));
    if (!parse_register_class(reader->function->chip, name, &reader->function->temps.items[temp]))
        SCAN_FAIL(&reader->scanner, name.bytes, "unknown register class '%.*s'", STRING_ARGS(name));
    notes->register_class = name;
}

// What else starts with "%".
static bool names_other_than_temp(const Scanner *scanner) {
    static const char *const prefixes[] = {"bb.", "stack.",    "fixed-stack.", "subreg.",
                                           "ir.", "ir-block.", "const.",       "jump-table."};
    for (unsigned i = 0; i < COUNT_OF(prefixes); i++)
        if (string_starts_with(text_between(scanner->next, scanner->end), prefixes[i]))
            return true;
    return false;
}

// Takes a character that must follow at once.
static bool take_attached(Scanner *scanner, char character) {
    bool is_next = scan_peek(scanner) == character;
    scanner->next += is_next;
    return is_next;
}

// "::" starts the memory operands.
static bool take_class_mark(Scanner *scanner) {
    return !string_starts_with(text_between(scanner->next, scanner->end), "::") &&
           take_attached(scanner, ':');
}

static void declare_temp(Reader *reader, Scanner *line) {
    TempId temp = read_temp_name(reader, line);
    if (take_attached(line, '.'))
        scan_word(line, "");
    if (take_class_mark(line))
        set_temp_class(reader, temp, scan_word(line, ""));
    const char *type = line->next;
    if (take_attached(line, '(') && scan_peek(line) != '$' && !scan_take(line, "tied-def")) {
        scan_balanced(line, ")");
        scan_expect(line, ")");
        reader->notes->temps.items[temp].type = text_between(type, line->next);
    }
}

// Moves past the "%" of the next temporary on the line, if there is one.
static bool find_temp(Scanner *line) {
    while (!scan_at_line_end(line)) {
        char next = *line->next++;
        if (next == '%' && !names_other_than_temp(line))
            return true;
        if (next == '"' || next == '`') {
            const char *closing = memchr(line->next, next, (size_t)(line->end - line->next));
            line->next = closing ? closing + 1 : line->end;
        }
    }
    return false;
}

void declare_temps(Reader *reader, Scanner line) {
    while (find_temp(&line))
        declare_temp(reader, &line);
}

String scan_verbatim(Scanner *scanner, const char *stops) {
    String text = scan_balanced(scanner, stops);
    Scanner inside = scanner_over(scanner, text);
    if (find_temp(&inside))
        SCAN_FAIL(scanner, inside.next - 1, "a register cannot stand here");
    return text;
}

static uint32_t read_numbered_reference(Scanner *scanner, const IntMap *map, const char *what) {
    const char *start = scanner->next;
    uint32_t number = scan_id(scanner, UINT32_MAX, "the number");
    uint32_t found = int_map_get(map, number);
    if (!found)
        SCAN_FAIL(scanner, start, "there is no %s %u", what, number);
    if (scan_peek(scanner) == '.')
        scan_word(scanner, ".-$");
    return found - 1;
}

BlockId read_block_reference(Reader *reader) {
    scan_expect(&reader->scanner, "%bb.");
    return read_numbered_reference(&reader->scanner, &reader->blocks, "block");
}

Operand read_physical_register(Scanner *scanner) {
    scan_expect(scanner, "$");
    String name = scan_word(scanner, "");
    Operand reg = operand_none();
    if (!parse_mir_register(name, &reg))
        SCAN_FAIL(scanner, name.bytes - 1, "unknown register '$%.*s'", STRING_ARGS(name));
    return reg;
}

static void read_sub_register(Scanner *scanner, Operand *operand) {
    String name = scan_word(scanner, "");
    if (!parse_sub_register(name, operand))
        SCAN_FAIL(scanner, name.bytes, "unknown sub-register '%.*s'", STRING_ARGS(name));
}

static Operand read_temp(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    const char *start = scanner->next - 1;
    TempId id = read_temp_name(reader, scanner);
    Temp temp = reader->function->temps.items[id];
    if (temp.dwords == 0)
        SCAN_FAIL(scanner, start, "the register has no class");
    Operand operand = {.kind = temp.file, .dwords = temp.dwords, .temp = id, .reg = REG_NONE};
    if (take_attached(scanner, '.'))
        read_sub_register(scanner, &operand);
    if (operand.part + operand.dwords > temp.dwords)
        SCAN_FAIL(scanner, start, "the register has no such sub-register");
    if (take_class_mark(scanner))
        scan_word(scanner, "");
    return operand;
}

// A tie, a type, or the register that one of wavelc's temporaries is fixed to.
static void read_parenthesised(Reader *reader, Written *written) {
    Scanner *scanner = &reader->scanner;
    for (const char *start; start = scanner->next, take_attached(scanner, '(');) {
        if (scan_peek(scanner) == '$' && operand_is_temp(written->operand))
            written->operand.reg = read_physical_register(scanner).reg;
        bool is_tie = scan_take(scanner, "tied-def");
        scan_verbatim(scanner, ")");
        scan_expect(scanner, ")");
        if (is_tie)
            written->tie = text_between(start, scanner->next);
    }
}

static unsigned read_register_flags(Scanner *scanner, Written *written) {
    for (unsigned flags = 0;;) {
        Scanner after = *scanner;
        String word = scan_word(&after, "-");
        int found = find_word(register_flag_words, word);
        bool is_implicit = string_is(word, "implicit") || string_is(word, "implicit-def");
        if (found >= 0)
            flags |= register_flag_words[found].value;
        else if (string_is(word, "def") || string_is(word, "implicit-def"))
            flags |= REGISTER_IMPLICIT_DEF;
        else if (!is_implicit && !string_is(word, "debug-use"))
            return flags;
        written->is_implicit |= is_implicit;
        *scanner = after;
    }
}

static void read_addend(Scanner *scanner, Operand *operand) {
    bool negative = scan_take(scanner, "-");
    if (!negative && !scan_take(scanner, "+"))
        return;
    int64_t size = scan_index(scanner, (uint32_t)INT32_MAX + negative, "an offset");
    operand->target.addend = (int32_t)(negative ? -size : size);
}

// False, having taken nothing, unless it is a global with a relocation that wavelc knows.
static bool read_symbol(Reader *reader, Operand *symbol) {
    Scanner *scanner = &reader->scanner;
    Scanner before = *scanner;
    int relocation = scan_take(scanner, "target-flags(")
                         ? find_word(relocation_words, scan_word(scanner, "-"))
                         : -1;
    if (relocation < 0 || !scan_take(scanner, ")") || !scan_take(scanner, "@")) {
        *scanner = before;
        return false;
    }
    const char *start = scanner->next - 1;
    String name = scan_peek(scanner) == '"' ? scan_quoted(scanner, reader->function->scratch)
                                            : scan_word(scanner, ".-$");
    GlobalId global = string_map_get(&reader->function->module->global_names, name);
    if (!global)
        SCAN_FAIL(scanner, start, "the IR module has no such global");
    *symbol =
        (Operand){.kind = OPERAND_SYMBOL,
                  .dwords = 1,
                  .target = {.index = global, .relocation = relocation_words[relocation].value}};
    read_addend(scanner, symbol);
    return true;
}

static bool read_loader_symbol(Reader *reader, Operand *symbol) {
    Scanner after = reader->scanner;
    String name = scan_take(&after, "&") ? scan_word(&after, "") : (String){0};
    GlobalId global =
        is_loader_symbol(name) ? string_map_get(&reader->function->module->global_names, name) : 0;
    if (!global)
        return false;
    reader->scanner = after;
    *symbol = (Operand){.kind = OPERAND_SYMBOL,
                        .dwords = 1,
                        .target = {.index = global, .relocation = RELOCATION_ABS32_LO}};
    return true;
}

static bool read_register(Reader *reader, Written *written) {
    Scanner *scanner = &reader->scanner;
    const char *start = scanner->next;
    unsigned flags = read_register_flags(scanner, written);
    bool has_flags = scanner->next != start;
    Scanner after = *scanner;
    if (scan_take(&after, "%") && !names_other_than_temp(&after)) {
        *scanner = after;
        written->operand = read_temp(reader);
    } else if (scan_take(scanner, "$noreg")) {
        return true;
    } else if (scan_peek(scanner) == '$') {
        written->operand = read_physical_register(scanner);
    } else {
        if (has_flags)
            SCAN_FAIL(scanner, scanner->next, "expected a register after its flags");
        return false;
    }
    written->operand.flags |= flags;
    read_parenthesised(reader, written);
    return true;
}

Written read_operand(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    const char *start = scan_blanks(scanner);
    Written written = {.kind = WRITTEN_OPERAND};
    if (read_register(reader, &written) || read_symbol(reader, &written.operand) ||
        read_loader_symbol(reader, &written.operand)) {
        // Nothing follows.
    } else if (is_digit(scan_peek(scanner)) || scan_peek(scanner) == '-') {
        written.kind = WRITTEN_NUMBER;
        written.number = scan_integer(scanner);
        scan_blanks(scanner); // Inline assembly explains its numbers in comments.
    } else if (scan_delay_name(scanner, &written.number)) {
        written.kind = WRITTEN_NUMBER;
    } else if (scan_take(scanner, "%bb.")) {
        written.operand = operand_block(read_numbered_reference(scanner, &reader->blocks, "block"));
    } else if (scan_take(scanner, "%stack.")) {
        written.operand = (Operand){.kind = OPERAND_STACK_SLOT, .dwords = 1};
        written.operand.target.index =
            read_numbered_reference(scanner, &reader->stack_slots, "stack object");
        read_addend(scanner, &written.operand);
    } else if (scan_take(scanner, "%subreg.")) {
        written.kind = WRITTEN_SUB_REGISTER;
        read_sub_register(scanner, &written.operand);
    } else {
        written.kind = WRITTEN_OTHER;
        if (scan_verbatim(scanner, ",:{}").length == 0)
            SCAN_FAIL(scanner, start, "expected an operand");
    }
    written.text = without_blanks(text_between(start, scanner->next));
    return written;
}
