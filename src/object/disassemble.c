// Each line has an instruction, and in a comment its address and words, as llvm-objdump has them.
// A branch also has the address of its target there.
#include "object/disassemble.h"

#include "isa/assembly.h"
#include "isa/encoding.h"
#include "object/assembly_names.h"
#include "object/descriptor.h"

#include <elf.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    COMMENT_COLUMN = 59
};

typedef struct {
    String name;
    uint32_t section;
    uint32_t index; // In the symbol table.
    uint64_t offset;
} CodeSymbol;

typedef struct {
    Arena *arena;
    String bytes;
    Elf64_Ehdr header;
    Chip chip;
    VEC(CodeSymbol) functions; // By section and offset.
    StringMap wave_sizes;      // Of kernels, from their descriptors.
} Reader;

// `size` bytes from `offset` on.
static String slice(const Reader *reader, String whole, uint64_t offset, uint64_t size) {
    if (offset > whole.length || size > whole.length - offset)
        fail_at(reader->arena->failure, NO_POSITION,
                "the ELF file is cut short or damaged: an offset in it is out of range");
    return (String){whole.bytes + offset, (uint32_t)size};
}

static Elf64_Shdr section_header(const Reader *reader, uint32_t index) {
    Elf64_Shdr header;
    String table = slice(reader, reader->bytes, reader->header.e_shoff,
                         reader->header.e_shnum * sizeof header);
    memcpy(&header, slice(reader, table, index * sizeof header, sizeof header).bytes,
           sizeof header);
    return header;
}

static String section_bytes(const Reader *reader, Elf64_Shdr header) {
    return slice(reader, reader->bytes, header.sh_offset, header.sh_size);
}

static String string_at(const Reader *reader, uint32_t table, uint32_t offset) {
    String strings = section_bytes(reader, section_header(reader, table));
    String rest = slice(reader, strings, offset, (uint64_t)strings.length - offset);
    return string_take_item(&rest, '\0');
}

static void read_header(Reader *reader) {
    Failure *failure = reader->arena->failure;
    Elf64_Ehdr *header = &reader->header;
    if (!string_starts_with(reader->bytes, ELFMAG))
        fail_at(failure, NO_POSITION, "not an ELF file");
    memcpy(header, slice(reader, reader->bytes, 0, sizeof *header).bytes, sizeof *header);
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != EM_AMDGPU)
        fail_at(failure, NO_POSITION, "the ELF file is not for an AMD GPU");
    if (!chip_from_elf_flags(header->e_flags, &reader->chip))
        fail_at(failure, NO_POSITION, "the ELF file is for an unknown chip: its flags are %#x",
                header->e_flags);
}

static void note_symbol(Reader *reader, const Elf64_Sym *symbol, uint32_t index, uint32_t names) {
    static const char suffix[] = ".kd";
    if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx >= SHN_LORESERVE)
        return;
    String name = string_at(reader, names, symbol->st_name);
    Elf64_Shdr section = section_header(reader, symbol->st_shndx);
    uint64_t offset = symbol->st_value - section.sh_addr;
    String stem = {name.bytes, name.length - MIN(name.length, (uint32_t)strlen(suffix))};
    if (name.length && (section.sh_flags & SHF_EXECINSTR)) {
        vec_push(reader->arena, &reader->functions,
                 (CodeSymbol){name, symbol->st_shndx, index, offset});
    } else if (symbol->st_size == DESCRIPTOR_BYTES && stem.length &&
               memcmp(name.bytes + stem.length, suffix, strlen(suffix)) == 0) {
        String descriptor = slice(reader, section_bytes(reader, section), offset, DESCRIPTOR_BYTES);
        bool is_wave32 =
            descriptor.bytes[DESCRIPTOR_WAVE32_BIT / 8] & (1 << DESCRIPTOR_WAVE32_BIT % 8);
        *string_map_slot(reader->arena, &reader->wave_sizes, stem) = is_wave32 ? 32 : 64;
    }
}

static int compare_places(const void *left, const void *right) {
    const CodeSymbol *a = left;
    const CodeSymbol *b = right;
    if (a->section != b->section)
        return a->section < b->section ? -1 : 1;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

// A stripped code object still has its dynamic symbols.
static void read_symbols(Reader *reader) {
    Elf64_Shdr table = {0};
    for (uint32_t i = 0; i < reader->header.e_shnum; i++) {
        Elf64_Shdr section = section_header(reader, i);
        if (section.sh_type == SHT_SYMTAB ||
            (section.sh_type == SHT_DYNSYM && table.sh_type != SHT_SYMTAB))
            table = section;
    }
    String entries = section_bytes(reader, table);
    for (uint32_t i = 0; i < entries.length / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol;
        memcpy(&symbol, entries.bytes + i * sizeof symbol, sizeof symbol);
        note_symbol(reader, &symbol, i, table.sh_link);
    }
    if (reader->functions.count)
        qsort(reader->functions.items, reader->functions.count, sizeof(CodeSymbol), compare_places);
}

// Returns how many words it took.
static unsigned print_line(const Chip *chip, const uint32_t *words, size_t word_count,
                           uint64_t address, Buffer *out) {
    InstBuffer decoded[2];
    unsigned size = decode_inst(chip, words, word_count, decoded);
    const Operand *offset = size ? branch_offset_of(&decoded[0].inst) : NULL;
    uint32_t start = out->count;
    buffer_char(out, '\t');
    if (size == 0) {
        buffer_printf(out, ".long 0x%08x", words[0]);
        size = 1;
    } else {
        print_inst(chip, &decoded[0].inst, NULL, out);
        if (decoded[0].inst.encoding == ENCODING_DUAL_X)
            print_inst(chip, &decoded[1].inst, NULL, out);
    }
    int padding = MAX(COMMENT_COLUMN - (int)(out->count - start), 0);
    buffer_printf(out, "%*s // %012" PRIX64 ":", padding, "", address);
    for (unsigned i = 0; i < size; i++)
        buffer_printf(out, " %08X", words[i]);
    if (offset)
        buffer_printf(out, " <%" PRIX64 ">",
                      address +
                          (uint64_t)(size + sign_extend(offset->constant.low, 16)) * WORD_BYTES);
    buffer_char(out, '\n');
    return size;
}

static void enter_function(Reader *reader, const CodeSymbol *function, Buffer *out) {
    uint32_t wave_size = string_map_get(&reader->wave_sizes, function->name);
    if (wave_size && chip_has(&reader->chip, FEATURE_WAVE32))
        chip_set_wave_size(&reader->chip, wave_size);
    buffer_char(out, '\n');
    print_symbol(function->name, out);
    buffer_text(out, ":\n");
}

// `next_function` is the first of the functions that has not been passed.
static void print_section(Reader *reader, uint32_t index, uint32_t *next_function, Buffer *out) {
    Elf64_Shdr section = section_header(reader, index);
    String bytes = section_bytes(reader, section);
    const uint32_t *words = arena_copy(reader->arena, bytes.bytes, bytes.length);
    uint32_t word_count = bytes.length / WORD_BYTES;
    buffer_text(out, "\t.section ");
    print_symbol(string_at(reader, reader->header.e_shstrndx, section.sh_name), out);
    buffer_char(out, '\n');
    for (uint32_t word = 0; word < word_count;) {
        uint64_t end = word_count;
        for (; *next_function < reader->functions.count; ++*next_function) {
            const CodeSymbol *function = &reader->functions.items[*next_function];
            if (function->section > index)
                break;
            if (function->section == index && function->offset / WORD_BYTES > word) {
                end = MIN(end, function->offset / WORD_BYTES);
                break;
            }
            if (function->section == index)
                enter_function(reader, function, out);
        }
        word += print_line(&reader->chip, words + word, end - word,
                           section.sh_addr + (uint64_t)word * WORD_BYTES, out);
    }
}

void disassemble_object(Arena *arena, String object, Buffer *out) {
    Reader reader = {.arena = arena, .bytes = object};
    read_header(&reader);
    read_symbols(&reader);
    buffer_text(out, "; ");
    chip_print_target_id(&reader.chip, out);
    buffer_char(out, '\n');
    uint32_t next_function = 0;
    for (uint32_t i = 0; i < reader.header.e_shnum; i++) {
        Elf64_Shdr section = section_header(&reader, i);
        if (section.sh_type == SHT_PROGBITS && (section.sh_flags & SHF_EXECINSTR))
            print_section(&reader, i, &next_function, out);
    }
}
