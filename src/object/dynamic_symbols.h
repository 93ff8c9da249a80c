// The symbols that a loader sees, with the two hash tables through which it finds them.
#ifndef WAVELC_OBJECT_DYNAMIC_SYMBOLS_H
#define WAVELC_OBJECT_DYNAMIC_SYMBOLS_H

#include "object/elf_file.h"

typedef struct {
    uint32_t *places; // In the table, by SymbolId. 0 for a symbol that is not there.
    Elf64_Sym *entries;
    // The indices of the sections.
    uint32_t table;
    uint32_t gnu_hash;
    uint32_t hash;
    uint32_t names;
} DynamicSymbols;

// Adds the four sections. They lack only the symbols' places in the file,
DynamicSymbols add_dynamic_symbols(ElfFile *file);
// which this fills in once the sections have addresses.
void finish_dynamic_symbols(const ElfFile *file, const DynamicSymbols *symbols);

#endif
