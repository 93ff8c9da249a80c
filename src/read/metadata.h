// What the metadata that wavelc uses means, whatever form it was read in.
#ifndef WAVELC_READ_METADATA_H
#define WAVELC_READ_METADATA_H

#include "ir/function.h"

// Whatever a reader finds a node by, or 0.
typedef uint32_t Node;

// What an item is not, is zero.
typedef struct {
    String string;
    uint64_t number;
    double real;
    Node node;
} Item;

typedef VEC(Item) Items;

typedef struct {
    // Node 0, and a node that is not a plain list, have no items.
    Items (*read_items)(void *reader, Node node);
    void *reader;
} MetadataSource;

typedef struct {
    String name;
    Node node;
} Attachment;

// An attachment that means nothing to wavelc is not read.
void attach_to_instruction(MetadataSource source, Attachment attachment, Value *instruction);
void attach_to_global(MetadataSource source, Attachment attachment, Global *global);
void attach_to_module(MetadataSource source, Attachment attachment, Module *module);

#endif
