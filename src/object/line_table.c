// The formats are those of the DWARF 4 standard, sections 6.2, 7.5 and 7.23.
#include "object/line_table.h"

#include "object/assembly_names.h"
#include "object/placement.h"

enum {
    DWARF_VERSION = 4,
    ADDRESS_BYTES = 8,
    OFFSET_BYTES = 4,

    DW_TAG_COMPILE_UNIT = 0x11,
    DW_AT_NAME = 0x03,
    DW_AT_STMT_LIST = 0x10,
    DW_AT_LOW_PC = 0x11,
    DW_AT_COMP_DIR = 0x1B,
    DW_AT_PRODUCER = 0x25,
    DW_AT_RANGES = 0x55,
    DW_FORM_ADDR = 0x01,
    DW_FORM_STRING = 0x08,
    DW_FORM_SEC_OFFSET = 0x17,

    DW_LNS_EXTENDED = 0,
    DW_LNS_ADVANCE_PC = 2,
    DW_LNS_ADVANCE_LINE = 3,
    DW_LNS_SET_FILE = 4,
    DW_LNS_SET_COLUMN = 5,
    DW_LNS_NEGATE_STMT = 6,
    DW_LNS_SET_PROLOGUE_END = 10,
    DW_LNE_END_SEQUENCE = 1,
    DW_LNE_SET_ADDRESS = 2,

    // One byte from OPCODE_BASE up makes a row, with a small step in both line and address.
    OPCODE_BASE = 13,
    LINE_BASE = -5,
    LINE_RANGE = 14,
    MAX_SHORT_STEP = (256 - OPCODE_BASE) / LINE_RANGE - 1,

    UNIT_ABBREVIATION = 1,
};

static const char section_names[DEBUG_SECTION_COUNT][16] = {
    [DEBUG_ABBREVIATIONS] = ".debug_abbrev",
    [DEBUG_UNIT] = ".debug_info",
    [DEBUG_RANGES] = ".debug_ranges",
    [DEBUG_LINES] = ".debug_line",
};

static void add_byte(Buffer *out, unsigned byte) {
    buffer_char(out, (char)byte);
}

static void add_unsigned(Buffer *out, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        add_byte(out, (number & 0x7F) | 0x80);
    add_byte(out, (unsigned)number);
}

static void add_signed(Buffer *out, int64_t number) {
    for (; number < -0x40 || number >= 0x40; number = (number - (number & 0x7F)) / 0x80)
        add_byte(out, (number & 0x7F) | 0x80);
    add_byte(out, number & 0x7F);
}

static void add_string(Buffer *out, String text) {
    buffer_string(out, text);
    add_byte(out, 0);
}

// Leaves room for a length, and returns where what it measures starts.
static uint32_t begin_length(Buffer *out) {
    buffer_little_endian(out, 0, OFFSET_BYTES);
    return out->count;
}

static void end_length(Buffer *out, uint32_t start) {
    uint32_t length = out->count - start;
    memcpy(out->items + start - OFFSET_BYTES, &length, OFFSET_BYTES);
}

static void add_reference(DebugSection *section, DebugReference reference) {
    reference.offset = section->bytes.count;
    vec_push(section->bytes.arena, &section->references, reference);
    buffer_little_endian(&section->bytes, 0, reference.function ? ADDRESS_BYTES : OFFSET_BYTES);
}

static uint32_t file_number(LineTables *tables, const SourceFile *file) {
    if (file == tables->last_file)
        return tables->last_file_number;
    Arena *arena = tables->program->arena;
    uint32_t *number = string_map_slot(arena, &tables->file_numbers, file->path);
    if (!*number) {
        vec_push(arena, &tables->files, file);
        *number = tables->files.count;
    }
    tables->last_file = file;
    return tables->last_file_number = *number;
}

// A debugger steps from one statement to the next. As in llc, each change of line starts one.
static bool starts_statement(const CompiledFunction *function, const LineRow *row) {
    return row->location.line &&
           (row == function->lines.items || row[-1].location.line != row->location.line ||
            row[-1].location.file != row->location.file);
}

// The first row is the function's own, and covers what sets up its frame and its arguments.
static bool ends_prologue(const CompiledFunction *function, const LineRow *row) {
    return row == function->lines.items + 1;
}

static void add_step(Buffer *out, int64_t lines, uint32_t words) {
    if (lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE) {
        add_byte(out, DW_LNS_ADVANCE_LINE);
        add_signed(out, lines);
        lines = 0;
    }
    if (words > MAX_SHORT_STEP) {
        add_byte(out, DW_LNS_ADVANCE_PC);
        add_unsigned(out, words);
        words = 0;
    }
    add_byte(out, OPCODE_BASE + (unsigned)(lines - LINE_BASE) + LINE_RANGE * words);
}

static void set_register(Buffer *out, unsigned opcode, uint32_t *current, uint32_t value) {
    if (*current == value)
        return;
    add_byte(out, opcode);
    add_unsigned(out, *current = value);
}

static void add_sequence(LineTables *tables, GlobalId id, const CompiledFunction *function) {
    DebugSection *section = &tables->sections[DEBUG_LINES];
    Buffer *out = &section->bytes;
    buffer_append(out, (uint8_t[]){DW_LNS_EXTENDED, 1 + ADDRESS_BYTES, DW_LNE_SET_ADDRESS}, 3);
    add_reference(section, (DebugReference){.function = id});
    struct {
        uint32_t file, line, column, offset;
        bool is_statement;
    } state = {.file = 1, .line = 1, .is_statement = true};
    VEC_FOR_EACH (row, &function->lines) {
        set_register(out, DW_LNS_SET_FILE, &state.file, file_number(tables, row->location.file));
        set_register(out, DW_LNS_SET_COLUMN, &state.column, row->location.column);
        if (state.is_statement != starts_statement(function, row)) {
            add_byte(out, DW_LNS_NEGATE_STMT);
            state.is_statement = !state.is_statement;
        }
        if (ends_prologue(function, row))
            add_byte(out, DW_LNS_SET_PROLOGUE_END);
        add_step(out, (int64_t)row->location.line - state.line,
                 (row->offset - state.offset) / WORD_BYTES);
        state.line = row->location.line;
        state.offset = row->offset;
    }
    add_byte(out, DW_LNS_ADVANCE_PC);
    add_unsigned(out, (function->code_bytes - state.offset) / WORD_BYTES);
    buffer_append(out, (uint8_t[]){DW_LNS_EXTENDED, 1, DW_LNE_END_SEQUENCE}, 3);
}

static void add_file_names(const LineTables *tables, Buffer *out) {
    StringMap directories = {0};
    uint32_t count = 0;
    VEC_FOR_EACH (file, &tables->files) {
        String directory = (*file)->directory;
        if (directory.length && !string_map_get(&directories, directory)) {
            *string_map_slot(out->arena, &directories, directory) = ++count;
            add_string(out, directory);
        }
    }
    add_byte(out, 0);
    VEC_FOR_EACH (file, &tables->files) {
        add_string(out, (*file)->name);
        add_unsigned(out, string_map_get(&directories, (*file)->directory));
        buffer_little_endian(out, 0, 2); // Its time and its size are not known.
    }
    add_byte(out, 0);
}

static void add_lines(LineTables *tables) {
    static const uint8_t parameters[] = {
        WORD_BYTES, 1, true, (uint8_t)LINE_BASE, LINE_RANGE, OPCODE_BASE,
    };
    static const uint8_t operand_counts[OPCODE_BASE - 1] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
    const Program *program = tables->program;
    Buffer *out = &tables->sections[DEBUG_LINES].bytes;
    uint32_t start = begin_length(out);
    buffer_little_endian(out, DWARF_VERSION, 2);
    uint32_t header = begin_length(out);
    buffer_append(out, parameters, sizeof parameters);
    buffer_append(out, operand_counts, sizeof operand_counts);
    add_file_names(tables, out);
    end_length(out, header);
    for (GlobalId id = 1; id < program->module->globals.count; id++)
        if (program->functions[id] && program->functions[id]->lines.count)
            add_sequence(tables, id, program->functions[id]);
    end_length(out, start);
}

static void add_unit(LineTables *tables) {
    // clang-format off
    static const uint8_t abbreviations[] = {
        UNIT_ABBREVIATION, DW_TAG_COMPILE_UNIT, false, // No children.
        DW_AT_PRODUCER,  DW_FORM_STRING,
        DW_AT_NAME,      DW_FORM_STRING,
        DW_AT_COMP_DIR,  DW_FORM_STRING,
        DW_AT_STMT_LIST, DW_FORM_SEC_OFFSET,
        DW_AT_LOW_PC,    DW_FORM_ADDR,
        DW_AT_RANGES,    DW_FORM_SEC_OFFSET,
        0, 0, 0,
    };
    // clang-format on
    buffer_append(&tables->sections[DEBUG_ABBREVIATIONS].bytes, abbreviations,
                  sizeof abbreviations);
    DebugSection *unit = &tables->sections[DEBUG_UNIT];
    Buffer *out = &unit->bytes;
    uint32_t start = begin_length(out);
    buffer_little_endian(out, DWARF_VERSION, 2);
    add_reference(unit, (DebugReference){.section = section_names[DEBUG_ABBREVIATIONS]});
    add_byte(out, ADDRESS_BYTES);
    add_byte(out, UNIT_ABBREVIATION);
    add_string(out, string_from("wavelc"));
    add_string(out, tables->files.items[0]->name);
    add_string(out, tables->files.items[0]->directory);
    add_reference(unit, (DebugReference){.section = section_names[DEBUG_LINES]});
    buffer_little_endian(out, 0, ADDRESS_BYTES);
    add_reference(unit, (DebugReference){.section = section_names[DEBUG_RANGES]});
    end_length(out, start);
}

LineTables build_line_tables(const Program *program) {
    LineTables tables = {.program = program};
    for (unsigned i = 0; i < DEBUG_SECTION_COUNT; i++)
        tables.sections[i] = (DebugSection){section_names[i], .bytes = {.arena = program->arena}};
    DebugSection *ranges = &tables.sections[DEBUG_RANGES];
    for (GlobalId id = 1; id < program->module->globals.count; id++) {
        const CompiledFunction *function = program->functions[id];
        if (!function || !function->lines.count)
            continue;
        VEC_FOR_EACH (row, &function->lines)
            file_number(&tables, row->location.file);
        add_reference(ranges, (DebugReference){.function = id});
        add_reference(ranges,
                      (DebugReference){.function = id, .function_offset = function->code_bytes});
    }
    if (!tables.files.count)
        return tables;
    buffer_append(&ranges->bytes, (uint64_t[2]){0}, sizeof(uint64_t[2])); // The end of the list.
    add_unit(&tables);
    if (!program->keeps_assembly)
        add_lines(&tables);
    return tables;
}

void print_source_files(const LineTables *tables, Buffer *out) {
    for (uint32_t i = 0; i < tables->files.count; i++) {
        buffer_printf(out, "\t.file\t%u ", i + 1);
        if (tables->files.items[i]->directory.length) {
            print_quoted_name(tables->files.items[i]->directory, out);
            buffer_char(out, ' ');
        }
        print_quoted_name(tables->files.items[i]->name, out);
        buffer_char(out, '\n');
    }
}

void print_with_lines(LineTables *tables, const CompiledFunction *function, Buffer *out) {
    String text = function->assembly;
    uint32_t printed = 0;
    VEC_FOR_EACH (row, &function->lines) {
        buffer_append(out, text.bytes + printed, row->text_offset - printed);
        printed = row->text_offset;
        buffer_printf(out, "\t.loc\t%u %u %u", file_number(tables, row->location.file),
                      row->location.line, row->location.column);
        if (ends_prologue(function, row))
            buffer_text(out, " prologue_end");
        bool is_statement = starts_statement(function, row);
        if (row == function->lines.items || is_statement != starts_statement(function, row - 1))
            buffer_printf(out, " is_stmt %d", is_statement);
        buffer_char(out, '\n');
    }
    buffer_append(out, text.bytes + printed, text.length - printed);
}
