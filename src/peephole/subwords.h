// The instructions that only take a byte or a word out of a register, or put one in its place.
#ifndef WAVELC_PEEPHOLE_SUBWORDS_H
#define WAVELC_PEEPHOLE_SUBWORDS_H

#include "peephole/accesses.h"

typedef struct {
    uint8_t first; // Both in bits.
    uint8_t count;
} BitRange;

BitRange selected_range(SubwordSelect select);
// Gives the operand the select for a range. False if SDWA has none.
bool select_range(Operand *operand, BitRange range);

typedef struct {
    Operand source; // Always a temporary.
    BitRange range; // Of the source in an extraction, and of the result in a placement.
    bool is_signed;
    uint8_t result_bits; // A 16-bit shift extends the sign only that far.
} Subword;

// Whether the next two might match, as far as the instruction alone shows.
bool may_move_subword(const Inst *inst);
// A right shift, a mask or a bit-field extract.
bool match_extraction(const TempUse *uses, const Inst *inst, Subword *subword);
// A left shift.
bool match_placement(const TempUse *uses, const Inst *inst, Subword *subword);

// The bits of an instruction's result that may be other than zero.
uint32_t bits_possibly_set(const Inst *inst);

#endif
