#include "code_object.h"

#include "message_pack.h"

#include <elf.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    OS_ABI_AMDHSA = 64,
    ABI_VERSION_OF_V4 = 2,
    ABI_VERSION_OF_V6 = 4,
    NOTE_AMDGPU_METADATA = 32,
    MAX_SEGMENTS = 64,
};

enum {
    DYNAMIC_NONE = 0,
    DYNAMIC_ABS32_LO = 1,
    DYNAMIC_ABS32_HI = 2,
    DYNAMIC_ABS64 = 3,
    DYNAMIC_ABS32 = 6,
    DYNAMIC_RELATIVE64 = 13,
};

typedef struct {
    CodeObject *object;
    Bytes file;
    Elf64_Ehdr header;
} Loader;

void refuse_code_object(const CodeObject *object, const char *format, ...) {
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fail_at(object->arena->failure, NO_POSITION, "%s: %s", object->path, cause);
}

static Bytes slice(const Loader *loader, Bytes whole, uint64_t offset, uint64_t size,
                   const char *what) {
    if (offset > whole.size || size > whole.size - offset)
        refuse_code_object(loader->object, "cut or damaged: %s is out of bounds", what);
    return (Bytes){whole.bytes + offset, size};
}

// Copies, since nothing says that the file's records are aligned.
static void read_record(const Loader *loader, Bytes table, uint64_t index, void *record,
                        size_t size, const char *what) {
    memcpy(record, slice(loader, table, index * size, size, what).bytes, size);
}

static void read_header(Loader *loader) {
    CodeObject *object = loader->object;
    const Elf64_Ehdr *header = &loader->header;
    if (loader->file.size < SELFMAG || memcmp(loader->file.bytes, ELFMAG, SELFMAG) != 0)
        refuse_code_object(object, "not an ELF file");
    read_record(loader, loader->file, 0, &loader->header, sizeof *header, "the ELF header");
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
        header->e_machine != EM_AMDGPU || header->e_ident[EI_OSABI] != OS_ABI_AMDHSA)
        refuse_code_object(object, "not a code object for amdgcn-amd-amdhsa");
    if (header->e_type != ET_DYN)
        refuse_code_object(object, "not a loadable code object: link it with ld.lld -shared");
    unsigned version = header->e_ident[EI_ABIVERSION];
    if (version < ABI_VERSION_OF_V4 || version > ABI_VERSION_OF_V6)
        refuse_code_object(object, "code object version %u: only 4 to 6 are loaded", version + 2);
    if (header->e_phentsize != sizeof(Elf64_Phdr) || header->e_shentsize != sizeof(Elf64_Shdr) ||
        header->e_phnum > MAX_SEGMENTS)
        refuse_code_object(object, "damaged: the ELF header's table sizes are wrong");
    if (!chip_from_elf_flags(header->e_flags, &object->chip))
        refuse_code_object(object, "built for an unknown chip (ELF flags 0x%x)", header->e_flags);
}

static Elf64_Phdr program_header(const Loader *loader, unsigned index) {
    Elf64_Phdr segment;
    const char *what = "a program header";
    Bytes table = slice(loader, loader->file, loader->header.e_phoff,
                        loader->header.e_phnum * sizeof segment, what);
    read_record(loader, table, index, &segment, sizeof segment, what);
    return segment;
}

static Elf64_Shdr section_header(const Loader *loader, unsigned index) {
    Elf64_Shdr section;
    const char *what = "a section header";
    Bytes table = slice(loader, loader->file, loader->header.e_shoff,
                        loader->header.e_shnum * sizeof section, what);
    read_record(loader, table, index, &section, sizeof section, what);
    return section;
}

static Bytes section_contents(const Loader *loader, Elf64_Shdr section) {
    return slice(loader, loader->file, section.sh_offset, section.sh_size, "a section");
}

static void read_metadata(const Loader *loader, Bytes encoded) {
    json_t *metadata = parse_message_pack(encoded);
    if (!metadata)
        refuse_code_object(loader->object, "damaged: the metadata is not valid MessagePack");
    json_array_extend(loader->object->kernels, json_object_get(metadata, "amdhsa.kernels"));
    json_array_extend(loader->object->printf_formats, json_object_get(metadata, "amdhsa.printf"));
}

static void read_notes(const Loader *loader, Bytes notes) {
    static const char owner[] = "AMDGPU";
    for (uint64_t offset = 0; offset < notes.size;) {
        Elf64_Nhdr note;
        memcpy(&note, slice(loader, notes, offset, sizeof note, "a note").bytes, sizeof note);
        offset += sizeof note;
        Bytes name = slice(loader, notes, offset, note.n_namesz, "a note");
        offset += round_up(note.n_namesz, 4);
        Bytes contents = slice(loader, notes, offset, note.n_descsz, "a note");
        offset += round_up(note.n_descsz, 4);
        if (note.n_type == NOTE_AMDGPU_METADATA && name.size == sizeof owner &&
            memcmp(name.bytes, owner, sizeof owner) == 0)
            read_metadata(loader, contents);
    }
}

static void lay_out_image(const Loader *loader) {
    CodeObject *object = loader->object;
    for (unsigned i = 0; i < loader->header.e_phnum; i++) {
        Elf64_Phdr segment = program_header(loader, i);
        if (segment.p_type != PT_LOAD)
            continue;
        if (segment.p_vaddr > MAX_FILE_BYTES ||
            segment.p_memsz > MAX_FILE_BYTES - segment.p_vaddr ||
            segment.p_filesz > segment.p_memsz)
            refuse_code_object(object, "damaged, or larger than 1 GiB: segment %u", i);
        uint64_t end = segment.p_vaddr + segment.p_memsz;
        vec_push(object->arena, &object->segments,
                 (Segment){segment.p_vaddr, end, segment.p_flags & PF_W, segment.p_flags & PF_X});
        object->image.size = MAX(object->image.size, end);
    }
    object->image.bytes = NEW_ARRAY(object->arena, uint8_t, object->image.size + 1);
}

static void load_segments(const Loader *loader) {
    for (unsigned i = 0; i < loader->header.e_phnum; i++) {
        Elf64_Phdr segment = program_header(loader, i);
        Bytes contents =
            slice(loader, loader->file, segment.p_offset, segment.p_filesz, "a segment");
        if (segment.p_type == PT_LOAD)
            memcpy(loader->object->image.bytes + segment.p_vaddr, contents.bytes, contents.size);
        else if (segment.p_type == PT_NOTE)
            read_notes(loader, contents);
    }
}

static Elf64_Sym read_symbol(const Loader *loader, Elf64_Shdr table, uint64_t index,
                             const char **name) {
    Elf64_Sym symbol;
    read_record(loader, section_contents(loader, table), index, &symbol, sizeof symbol, "a symbol");
    Bytes names = section_contents(loader, section_header(loader, table.sh_link));
    if (symbol.st_name >= names.size || names.bytes[names.size - 1] != '\0')
        refuse_code_object(loader->object, "damaged: a symbol's name is out of bounds");
    *name = (const char *)names.bytes + symbol.st_name;
    return symbol;
}

static void read_symbols(const Loader *loader, Elf64_Shdr table) {
    for (uint64_t i = 0; i < table.sh_size / sizeof(Elf64_Sym); i++) {
        const char *name = NULL;
        Elf64_Sym symbol = read_symbol(loader, table, i, &name);
        if (symbol.st_shndx != SHN_UNDEF)
            vec_push(loader->object->arena, &loader->object->symbols,
                     (Symbol){name, symbol.st_value, ELF64_ST_TYPE(symbol.st_info) == STT_FUNC});
    }
}

static uint64_t symbol_address(const Loader *loader, Elf64_Shdr table, uint64_t index) {
    const char *name = NULL;
    Elf64_Sym symbol = read_symbol(loader, table, index, &name);
    if (symbol.st_shndx != SHN_UNDEF)
        return symbol.st_value + (symbol.st_shndx == SHN_ABS ? 0 : loader->object->address);
    if (index != STN_UNDEF && ELF64_ST_BIND(symbol.st_info) != STB_WEAK)
        refuse_code_object(loader->object, "the symbol '%s' is undefined", name);
    return 0;
}

static void relocate(const Loader *loader, Elf64_Shdr symbols, Elf64_Rela relocation) {
    unsigned type = ELF64_R_TYPE(relocation.r_info);
    uint64_t value = (uint64_t)relocation.r_addend;
    value += type == DYNAMIC_RELATIVE64
                 ? loader->object->address
                 : symbol_address(loader, symbols, ELF64_R_SYM(relocation.r_info));
    unsigned size = 4;
    switch (type) {
    case DYNAMIC_NONE: return;
    case DYNAMIC_ABS32:
    case DYNAMIC_ABS32_LO: break;
    case DYNAMIC_ABS32_HI: value >>= 32; break;
    case DYNAMIC_ABS64:
    case DYNAMIC_RELATIVE64: size = 8; break;
    default: refuse_code_object(loader->object, "a loader cannot apply relocation type %u", type);
    }
    Bytes place = slice(loader, loader->object->image, relocation.r_offset, size, "a relocation");
    store_bytes(place.bytes, value, size);
}

static void apply_relocations(const Loader *loader, Elf64_Shdr table) {
    for (uint64_t i = 0; i < table.sh_size / sizeof(Elf64_Rela); i++) {
        Elf64_Rela relocation;
        read_record(loader, section_contents(loader, table), i, &relocation, sizeof relocation,
                    "a relocation");
        relocate(loader, section_header(loader, table.sh_link), relocation);
    }
}

CodeObject load_code_object(Arena *arena, const char *path, Bytes file, uint64_t address) {
    CodeObject object = {.path = path,
                         .arena = arena,
                         .address = address,
                         .kernels = json_array(),
                         .printf_formats = json_array()};
    Loader loader = {.object = &object, .file = file};
    read_header(&loader);
    lay_out_image(&loader);
    load_segments(&loader);
    for (unsigned i = 0; i < loader.header.e_shnum; i++) {
        Elf64_Shdr section = section_header(&loader, i);
        if (section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM)
            read_symbols(&loader, section);
        else if (section.sh_type == SHT_RELA && (section.sh_flags & SHF_ALLOC))
            apply_relocations(&loader, section);
    }
    return object;
}

const Segment *segment_holding(const CodeObject *object, uint64_t offset, uint64_t size) {
    VEC_FOR_EACH (segment, &object->segments)
        if (offset >= segment->start && offset < segment->end && size <= segment->end - offset)
            return segment;
    return NULL;
}

const Symbol *symbol_named(const CodeObject *object, const char *name) {
    VEC_FOR_EACH (symbol, &object->symbols)
        if (strcmp(symbol->name, name) == 0)
            return symbol;
    return NULL;
}

const Symbol *function_before(const CodeObject *object, uint64_t offset) {
    const Symbol *nearest = NULL;
    VEC_FOR_EACH (symbol, &object->symbols)
        if (symbol->is_function && symbol->value <= offset &&
            (!nearest || symbol->value > nearest->value))
            nearest = symbol;
    return nearest;
}
