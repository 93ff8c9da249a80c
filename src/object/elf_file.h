// The parts that relocatable and loadable ELF files have in common.
#ifndef WAVELC_OBJECT_ELF_FILE_H
#define WAVELC_OBJECT_ELF_FILE_H

#include "object/image.h"

#include <elf.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "structures are copied to the file");

typedef struct {
    Elf64_Shdr header;
    const void *bytes;
} ElfSection;

// Sections go into the file in the order in which they are added. Start with elf_begin.
typedef struct {
    const Image *image;
    Arena *arena;
    VEC(ElfSection) sections;
    VEC(Elf64_Phdr) segments;
    Buffer section_names;
    uint32_t placed_count; // The sections that have their offsets,
    uint64_t placed_end;   // and where those end in the file.
} ElfFile;

ElfFile elf_begin(const Image *image);

// Returns the section's index. Its bytes need not be filled in until elf_write.
uint32_t elf_add_section(ElfFile *file, const char *prefix, String name, Elf64_Shdr header,
                         const void *bytes);
// Adds the image's sections of one kind.
void elf_add_image_sections(ElfFile *file, SectionKind kind);

static inline Elf64_Shdr *elf_header(const ElfFile *file, uint32_t section) {
    return &file->sections.items[section].header;
}

// Gives the next section that has none its offset, and returns its header.
Elf64_Shdr *elf_place_section(ElfFile *file);

// In a loadable file, once the sections have addresses. In a relocatable one it is the offset.
uint64_t elf_symbol_address(const ElfFile *file, const Symbol *symbol);
Elf64_Sym elf_symbol(const ElfFile *file, const Symbol *symbol, uint32_t name);
// Appends the string and a zero, and returns where it starts.
uint32_t elf_add_string(Buffer *table, String string);

// Adds .symtab and then .strtab, and returns the place of each SymbolId in the first.
const uint32_t *elf_add_symbol_table(ElfFile *file);

void elf_write(ElfFile *file, Elf64_Half type, Buffer *out);

#endif
