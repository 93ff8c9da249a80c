// What the parts of the MIR reader share.
#ifndef WAVELC_MIR_READER_H
#define WAVELC_MIR_READER_H

#include "mir/notes.h"
#include "mir/numbers.h"
#include "mir/scanner.h"

typedef struct {
    MirFunction *function;
    FunctionNotes *notes;
    Arena *arena;
    Scanner scanner;
    IntMap numbered_temps;
    StringMap named_temps;
    IntMap blocks;      // By the number in the text. One more than the BlockId.
    IntMap stack_slots; // The same.
} Reader;

typedef enum {
    WRITTEN_OPERAND, // A register, a block, a symbol or a stack slot.
    WRITTEN_NUMBER,
    WRITTEN_SUB_REGISTER, // "%subreg.sub0": its `part`, `dwords` and `flags`.
    WRITTEN_OTHER,        // Only a foreign instruction can carry it.
} WrittenKind;

// An operand as the text has it, before the opcode gives it a meaning.
typedef struct {
    WrittenKind kind;
    Operand operand;
    int64_t number;
    String text;
    bool is_implicit;
    String tie; // "(tied-def 0)", or empty.
} Written;

typedef VEC(Written) WrittenList;

typedef struct {
    String name;
    SourcePos position;
    WrittenList results;
    WrittenList sources; // With the implicit operands.
    InstNotes notes;
    unsigned flags; // INST_
} WrittenInst;

#define FAIL_AT_TEXT(reader, text, ...) SCAN_FAIL(&(reader)->scanner, (text).bytes, __VA_ARGS__)

// The YAML of a function, besides its body, which it returns. In read_keys.c.
String read_function_keys(Reader *reader, String document);
// The value of a key anywhere in some YAML, without quotes. Its bytes are NULL if it is absent.
String find_yaml_value(String yaml, const char *key);

// In read_body.c.
void read_body(Reader *reader, String body);

// In read_operand.c. The scanner is after the "%".
TempId read_temp_name(Reader *reader, Scanner *scanner);
void set_temp_class(Reader *reader, TempId temp, String name);
// Numbers the temporaries of a line in the order of their first mention, and notes their classes.
void declare_temps(Reader *reader, Scanner line);
// scan_balanced for text that is printed again as it is, where a temporary would keep its old
// number.
String scan_verbatim(Scanner *scanner, const char *stops);
BlockId read_block_reference(Reader *reader);
Operand read_physical_register(Scanner *scanner);
Written read_operand(Reader *reader);

// In read_inst.c.
void read_instruction(Reader *reader, MirBlock *block, bool bundled);
Inst new_written_inst(Reader *reader, const WrittenInst *written, Opcode opcode, uint32_t defs,
                      uint32_t sources);
void add_extra(Reader *reader, Inst *inst, const Written *written);
Operand written_operand(Reader *reader, WrittenInst *inst, const Written *written, Field field,
                        Slot slot);

// In read_pseudo.c. False if the name is not a pseudo's.
bool build_pseudo(Reader *reader, WrittenInst *written, Inst *inst);
// Puts the sources of each phi in the order of the predecessors.
void order_phi_sources(Reader *reader, MirBlock *block);

#endif
