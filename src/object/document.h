// Writes nested maps and lists as MessagePack, or as the YAML that llvm-mc makes MessagePack of.
#ifndef WAVELC_OBJECT_DOCUMENT_H
#define WAVELC_OBJECT_DOCUMENT_H

#include "base/buffer.h"

typedef enum {
    SYNTAX_MESSAGE_PACK,
    SYNTAX_YAML,
} DocumentSyntax;

enum {
    MAX_DOCUMENT_DEPTH = 8
};

// Start one as `Document document = {.out = out, .syntax = syntax}`.
typedef struct {
    Buffer *out;
    DocumentSyntax syntax;
    unsigned depth;
    struct {
        uint32_t start;
        uint32_t count;
        bool is_map;
    } open[MAX_DOCUMENT_DEPTH];
} Document;

// Each of these adds a member to the innermost open map, or with a NULL key, to the open list.
void document_open_map(Document *document, const char *key);
void document_open_list(Document *document, const char *key);
void document_number(Document *document, const char *key, uint32_t value);
void document_boolean(Document *document, const char *key, bool value);
void document_string(Document *document, const char *key, String value);

void document_close(Document *document);

#endif
