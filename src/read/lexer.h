// The tokens of LLVM's IR text.
#ifndef WAVELC_READ_LEXER_H
#define WAVELC_READ_LEXER_H

#include "base/arena.h"
#include "read/characters.h"

// A punctuation mark is a kind of its own: its character.
typedef enum {
    TOKEN_END,
    TOKEN_ELLIPSIS = 128,
    TOKEN_INVALID,
    TOKEN_INTEGER, // `value` has its low 64 bits.
    TOKEN_HEX_INTEGER,
    TOKEN_DECIMAL,    // A float.
    TOKEN_QUAD_FLOAT, // 0xL, and then 32 digits: the low half first.
    TOKEN_HEX_FLOAT,  // `value` has the bits, and `text` starts with the format's letter, if any.
    TOKEN_FLOAT_BITS, // "f0x3C00". `value` has the bits, and `text` the digits.
    TOKEN_NOT_FINITE, // "-inf", "+qnan", "+nan(0x1)" or "+snan(0x1)". `value` has the payload.
    TOKEN_STRING,     // `text` is what stands between the quotes, escapes and all.
    TOKEN_BYTES,      // c"...", likewise.
    TOKEN_LOCAL,      // %name. `text` is the name, and `value` its number or NOT_NUMBERED.
    TOKEN_GLOBAL,     // @name, likewise.
    TOKEN_LABEL,      // name:
    TOKEN_METADATA,   // !name
    TOKEN_HASH,       // #name: an attribute group or a debug record.
    TOKEN_OTHER_NAME, // $comdat or ^summary.

    // Words. The rest are explained by keywords.def.
    TOKEN_WORD,
    TOKEN_TYPE,
    TOKEN_PTR,
    TOKEN_ADDRSPACE,
    TOKEN_UNSUPPORTED_TYPE,
    TOKEN_BINARY,
    TOKEN_CAST,
    TOKEN_OPERATION,
    TOKEN_INDIRECT_BRANCH,
    TOKEN_EXCEPTION_OPERATION,
    TOKEN_MEMBER_OPERATION,
    TOKEN_TAIL,
    TOKEN_UNSUPPORTED_OPERATION,
    TOKEN_FLAG,
    TOKEN_BOOLEAN,
    TOKEN_UNDEF,
    TOKEN_ZERO,
    TOKEN_NULL,
    TOKEN_LINKAGE,
    TOKEN_VISIBILITY,
    TOKEN_IGNORED_PREFIX,
    TOKEN_CONVENTION,
    TOKEN_ALIGN,
    TOKEN_DEREFERENCEABLE,
    TOKEN_PARAMETER_ATTRIBUTE,
    TOKEN_ALWAYS_INLINE,
    TOKEN_NO_INLINE,
    TOKEN_OPTIMISE_NONE,
    TOKEN_DENORMAL_MODES,
    TOKEN_IGNORED_ATTRIBUTE,
} TokenKind;

#define NOT_NUMBERED UINT64_MAX
#define EXPECTED_INPUT "LLVM IR is expected, as UTF-8 text or bitcode"

typedef struct {
    unsigned kind;
    uint32_t offset;
    String text;
    uint64_t value;
} Token;

enum {
    KEYWORD_SLOT_BITS = 9,
    KEYWORD_SLOTS = 1 << KEYWORD_SLOT_BITS,
};

// A copy of the input with zeros after it, so that no loop has to watch for the end.
typedef struct {
    const char *bytes;
    uint32_t length;
    SourcePos start;
    // The rows of keywords.def, from 1, in a list for each hash.
    uint16_t first_keywords[KEYWORD_SLOTS];
    const uint16_t *next_keywords;
} Source;

typedef struct {
    Token token;
    const char *next; // The byte after the token.
    const Source *source;
    Arena *arena; // For names that have escapes.
} Lexer;

void source_initialise(Source *source, Arena *arena, String input, SourcePos start);

void lexer_advance(Lexer *lexer);

// Makes the first token at or after `at` the current one.
static inline void lexer_resume(Lexer *lexer, const char *at) {
    lexer->next = at;
    lexer_advance(lexer);
}

static inline void lexer_seek(Lexer *lexer, uint32_t offset) {
    lexer_resume(lexer, lexer->source->bytes + offset);
}

// At an opening bracket, goes quickly to the token after its partner. Returns the partner's end.
uint32_t lexer_skip_group(Lexer *lexer);

// The bytes that the text of a string token stands for.
String unescape(Arena *arena, String text);

#endif
