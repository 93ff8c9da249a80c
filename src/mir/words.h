// The tables of words that MIR's printer and reader share.
#ifndef WAVELC_MIR_WORDS_H
#define WAVELC_MIR_WORDS_H

#include "mir/mir.h"

typedef struct {
    const char *text;
    unsigned value;
} Word;

// Each list ends with a NULL text, and is in the order in which MIR writes its words.
extern const Word inst_flag_words[];     // Before an opcode: an INST_ flag, or 0 if only carried.
extern const Word inst_comment_words[];  // INST_ flags that LLVM has no word for.
extern const Word register_flag_words[]; // REGISTER_ flags.
extern const Word relocation_words[];    // Inside "target-flags()".

// The index of a word in a list, or -1.
int find_word(const Word *words, String text);

// The symbols that a loader defines are not in the IR module, and MIR writes them after "&".
static inline bool is_loader_symbol(String name) {
    return string_starts_with(name, "SCRATCH_RSRC_DWORD");
}

// What wavelc knows of a function and LLVM has no key for. It is written in a comment that starts
// with OWN_MIR_MARK, which also tells wavelc's MIR from llc's.
typedef struct {
    const char *name;
    uint16_t offset; // In a MirFunction.
    uint8_t size;
    bool is_boolean;
} Property;

extern const Property function_properties[]; // It ends with a NULL name.

#define OWN_MIR_MARK "# wavelc"
#define ACCESS_PROPERTY "parameter_access" // A list, with a number for each parameter.
#define LOGICAL_SUCCESSORS_MARK "; logical successors:"
#define LOOP_DEPTH_MARK "; loop depth:"
// Before a pseudo that outlasts allocation and makes no code. llc would not know it.
#define HIDDEN_INST_MARK "; wavelc:"

#endif
