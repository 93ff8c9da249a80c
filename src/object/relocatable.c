// Writes a program as a relocatable object, for a linker to finish.
#include "object/elf_file.h"

static void add_relocations(ElfFile *file, const Section *section, uint32_t symbol_table,
                            const uint32_t *symbol_places) {
    Elf64_Rela *entries = NEW_UNINITIALISED(file->arena, Elf64_Rela, section->relocations.count);
    Elf64_Rela *entry = entries;
    VEC_FOR_EACH (relocation, &section->relocations)
        *entry++ = (Elf64_Rela){relocation->offset,
                                ELF64_R_INFO(symbol_places[relocation->symbol], relocation->type),
                                relocation->addend};
    Elf64_Shdr header = {.sh_type = SHT_RELA,
                         .sh_flags = SHF_INFO_LINK,
                         .sh_size = section->relocations.count * sizeof *entries,
                         .sh_link = symbol_table,
                         .sh_info = section->file_index,
                         .sh_addralign = sizeof(uint64_t),
                         .sh_entsize = sizeof *entries};
    elf_add_section(file, ".rela", section->placement.name, header, entries);
}

void write_relocatable(const Program *program, Buffer *out) {
    Image image = build_image(program);
    ElfFile file = elf_begin(&image);
    for (SectionKind kind = SECTION_NOTE; kind <= SECTION_NOT_LOADED; kind++)
        elf_add_image_sections(&file, kind);
    uint32_t symbol_table = file.sections.count;
    const uint32_t *symbol_places = elf_add_symbol_table(&file);
    VEC_FOR_EACH (section, &image.sections)
        if ((*section)->relocations.count)
            add_relocations(&file, *section, symbol_table, symbol_places);
    elf_write(&file, ET_REL, out);
}
