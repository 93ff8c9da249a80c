// The IR as text for people and tests. It is close to LLVM's syntax, but is not read back.
#ifndef WAVELC_IR_PRINT_H
#define WAVELC_IR_PRINT_H

#include "ir/function.h"

// Arguments keep their names; other values are numbered in the order of the text, and blocks are
// "bbN". The scratch arena is used.
void print_ir(const Function *function, Buffer *out);
// One instruction as in that text, without a newline. It takes as long as a sweep.
void print_ir_instruction(const Function *function, ValueId id, Buffer *out);

// LLVM's spellings. A number that is no predicate of IR_ICMP or IR_FCMP has an empty one.
const char *predicate_name(Op op, unsigned predicate);
uint32_t find_predicate(Op op, String name); // NOT_FOUND if there is none.
const char *ordering_name(Ordering ordering);
const char *atomic_op_name(AtomicOp operation);
// In double quotes, with LLVM's escapes.
void print_quoted(Buffer *out, String text);

#endif
