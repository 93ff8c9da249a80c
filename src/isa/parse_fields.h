// The words that follow an instruction's operands in assembly, such as "offset:16" or "clamp".
#ifndef WAVELC_ISA_PARSE_FIELDS_H
#define WAVELC_ISA_PARSE_FIELDS_H

#include "isa/scanner.h"

// Takes all of them into the instruction, whose operands must be in place. SDWA's and DPP's words
// set the encoding to ENCODING_SDWA, ENCODING_DPP or ENCODING_DPP8.
void parse_fields(Scanner *scanner, Inst *inst);

#endif
