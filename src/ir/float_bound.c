#include "ir/float_bound.h"

#include <math.h>

FloatBound match_float_bound(const Function *function, const Value *select) {
    const FloatBound none = {.op = IR_NONE};
    const Value *compare = ir_operand(function, select, 0);
    if (compare->op != IR_FCMP)
        return none;
    unsigned place = value_is_constant(ir_operand(function, compare, 0)); // Of the number.
    ValueId number = compare->operands[place];
    ValueId bound = compare->operands[!place];
    const Value *constant = ir_value(function, bound);
    unsigned arm = select->operands[1] == number ? 1 : 2;
    if (select->operands[arm] != number || select->operands[3 - arm] != bound ||
        !value_is_constant(constant) || isnan(value_float(constant)))
        return none;

    // The outcomes that keep the number. A NaN must give the bound, as it does in the operation.
    unsigned keeps = place ? predicate_swapped(compare->predicate) : compare->predicate;
    keeps = arm == 1 ? keeps : predicate_inverted(IR_FCMP, keeps);
    unsigned side = keeps & ~(unsigned)IF_EQUAL;
    if (side != IF_GREATER && side != IF_LESS)
        return none;
    // The compare takes the two zeros for equal, and the operation puts -0 below +0. An `nsz` on
    // the compare says nothing of the select's result.
    bool other_zero_wins = (signbit(value_float(constant)) != 0) == (side == IF_GREATER);
    if (value_float(constant) == 0 && !(select->flags & FLAG_NSZ) &&
        other_zero_wins != ((keeps & IF_EQUAL) != 0))
        return none;
    return (FloatBound){side == IF_GREATER ? IR_MAXNUM : IR_MINNUM, number, bound};
}
