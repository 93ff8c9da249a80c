#include "object/dynamic_symbols.h"

enum {
    SYMBOLS_PER_BUCKET = 4,
    SYMBOLS_PER_BLOOM_WORD = 4,
    BLOOM_SHIFT = 26,
};

// The table has the undefined symbols first, and then the others by their bucket in .gnu.hash.
typedef struct {
    const Symbol **symbols; // Item 0 is unused.
    uint32_t count;
    uint32_t first_defined;
    uint32_t bucket_count;
} Order;

static uint32_t gnu_hash(String name) {
    uint32_t hash = 5381;
    for (uint32_t i = 0; i < name.length; i++)
        hash = hash * 33 + (unsigned char)name.bytes[i];
    return hash;
}

static uint32_t system_v_hash(String name) {
    uint32_t hash = 0;
    for (uint32_t i = 0; i < name.length; i++) {
        hash = (hash << 4) + (unsigned char)name.bytes[i];
        hash = (hash ^ ((hash >> 24) & 0xF0)) & 0x0FFFFFFF;
    }
    return hash;
}

// 0 for an undefined symbol, or else one more than its bucket.
static uint32_t sort_key(const Order *order, const Symbol *symbol) {
    return symbol->section ? gnu_hash(symbol->name) % order->bucket_count + 1 : 0;
}

static Order order_symbols(const Image *image, uint32_t *places) {
    Order order = {.count = 1, .bucket_count = MAX(image->symbols.count / SYMBOLS_PER_BUCKET, 1)};
    order.symbols = NEW_ARRAY(image->arena, const Symbol *, image->symbols.count);
    uint32_t *next_places = NEW_ARRAY(image->arena, uint32_t, order.bucket_count + 1);
    VEC_FOR_EACH (symbol, &image->symbols)
        if (symbol->binding != STB_LOCAL)
            next_places[sort_key(&order, symbol)]++;
    for (uint32_t key = 0; key <= order.bucket_count; key++) {
        uint32_t members = next_places[key];
        next_places[key] = order.count;
        order.count += members;
    }
    order.first_defined = next_places[1];
    for (SymbolId id = 1; id < image->symbols.count; id++) {
        const Symbol *symbol = &image->symbols.items[id];
        if (symbol->binding == STB_LOCAL)
            continue;
        places[id] = next_places[sort_key(&order, symbol)]++;
        order.symbols[places[id]] = symbol;
    }
    return order;
}

static uint32_t add_gnu_hash(ElfFile *file, const Order *order, uint32_t symbol_table) {
    uint32_t hashed_count = order->count - order->first_defined;
    uint32_t bloom_count = 1u << bit_length(hashed_count / SYMBOLS_PER_BLOOM_WORD);
    uint32_t heading[] = {order->bucket_count, order->first_defined, bloom_count, BLOOM_SHIFT};
    uint64_t *bloom = NEW_ARRAY(file->arena, uint64_t, bloom_count);
    uint32_t *buckets = NEW_ARRAY(file->arena, uint32_t, order->bucket_count);
    uint32_t *chains = NEW_ARRAY(file->arena, uint32_t, hashed_count);
    for (uint32_t i = hashed_count; i-- > 0;) {
        uint32_t hash = gnu_hash(order->symbols[order->first_defined + i]->name);
        uint32_t *bucket = &buckets[hash % order->bucket_count];
        bloom[hash / 64 % bloom_count] |=
            UINT64_C(1) << (hash % 64) | UINT64_C(1) << ((hash >> BLOOM_SHIFT) % 64);
        chains[i] = (hash & ~1u) | (*bucket == 0); // The low bit ends a bucket's chain.
        *bucket = order->first_defined + i;
    }

    Buffer table = {.arena = file->arena};
    buffer_append(&table, heading, sizeof heading);
    buffer_append(&table, bloom, bloom_count * sizeof *bloom);
    buffer_append(&table, buckets, order->bucket_count * sizeof *buckets);
    buffer_append(&table, chains, hashed_count * sizeof *chains);
    Elf64_Shdr header = {.sh_type = SHT_GNU_HASH,
                         .sh_flags = SHF_ALLOC,
                         .sh_size = table.count,
                         .sh_link = symbol_table,
                         .sh_addralign = sizeof *bloom};
    return elf_add_section(file, ".gnu.hash", (String){0}, header, table.items);
}

// The table holds two counts, then as many buckets as there are symbols, then a link for each.
static uint32_t add_system_v_hash(ElfFile *file, const Order *order, uint32_t symbol_table) {
    size_t word_count = 2 + 2 * (size_t)order->count;
    uint32_t *words = NEW_ARRAY(file->arena, uint32_t, word_count);
    uint32_t *buckets = words + 2;
    uint32_t *links = buckets + order->count;
    words[0] = words[1] = order->count;
    for (uint32_t i = 1; i < order->count; i++) {
        uint32_t *bucket = &buckets[system_v_hash(order->symbols[i]->name) % order->count];
        links[i] = *bucket;
        *bucket = i;
    }
    Elf64_Shdr header = {.sh_type = SHT_HASH,
                         .sh_flags = SHF_ALLOC,
                         .sh_size = word_count * sizeof *words,
                         .sh_link = symbol_table,
                         .sh_addralign = sizeof *words,
                         .sh_entsize = sizeof *words};
    return elf_add_section(file, ".hash", (String){0}, header, words);
}

DynamicSymbols add_dynamic_symbols(ElfFile *file) {
    DynamicSymbols symbols = {.places =
                                  NEW_ARRAY(file->arena, uint32_t, file->image->symbols.count)};
    Order order = order_symbols(file->image, symbols.places);
    symbols.entries = NEW_ARRAY(file->arena, Elf64_Sym, order.count);
    Buffer names = {.arena = file->arena};
    buffer_char(&names, '\0');
    for (uint32_t i = 1; i < order.count; i++)
        symbols.entries[i].st_name = elf_add_string(&names, order.symbols[i]->name);

    Elf64_Shdr header = {.sh_type = SHT_DYNSYM,
                         .sh_flags = SHF_ALLOC,
                         .sh_size = order.count * sizeof(Elf64_Sym),
                         .sh_info = 1,
                         .sh_addralign = sizeof(uint64_t),
                         .sh_entsize = sizeof(Elf64_Sym)};
    symbols.table = elf_add_section(file, ".dynsym", (String){0}, header, symbols.entries);
    symbols.gnu_hash = add_gnu_hash(file, &order, symbols.table);
    symbols.hash = add_system_v_hash(file, &order, symbols.table);
    header = (Elf64_Shdr){
        .sh_type = SHT_STRTAB, .sh_flags = SHF_ALLOC, .sh_size = names.count, .sh_addralign = 1};
    symbols.names = elf_add_section(file, ".dynstr", (String){0}, header, names.items);
    elf_header(file, symbols.table)->sh_link = symbols.names;
    return symbols;
}

void finish_dynamic_symbols(const ElfFile *file, const DynamicSymbols *symbols) {
    for (SymbolId id = 1; id < file->image->symbols.count; id++) {
        Elf64_Sym *entry = &symbols->entries[symbols->places[id]];
        if (symbols->places[id])
            *entry = elf_symbol(file, &file->image->symbols.items[id], entry->st_name);
    }
}
