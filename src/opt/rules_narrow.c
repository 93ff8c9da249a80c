// 64-bit arithmetic whose numbers are known to be small is done in 32 bits. Taking the low half of
// a value costs nothing, and a high half of zero is often never read.
#include "opt/rules.h"

static bool fits_low_half(Folder *folder, ValueId id) {
    return known_unsigned_bits(known_bits(&folder->known, id)) <= 32;
}

static ValueId low_half(Folder *folder, ValueId id) {
    return fold_cast(folder, IR_TRUNC, TYPE_I32, id);
}

static ValueId on_low_halves(Folder *folder, const Value *value) {
    ValueId left = low_half(folder, value->operands[0]);
    return fold_binary(folder, value->op, left, low_half(folder, value->operands[1]), 0);
}

// A divisor that is too large for 32 bits is also larger than the dividend.
static ValueId narrow_division(Folder *folder, const Value *value) {
    ValueId narrow = on_low_halves(folder, value);
    ValueId high_half =
        low_half(folder, fold_with_constant(folder, IR_LSHR, value->operands[1], 32));
    ValueId is_small = fold_compare_with_constant(folder, ICMP_EQ, high_half, 0);
    ValueId otherwise = value->op == IR_UREM ? low_half(folder, value->operands[0])
                                             : ir_constant(folder_function(folder), TYPE_I32, 0);
    return fold_select(folder, is_small, narrow, otherwise);
}

static bool result_fits_low_half(Folder *folder, const Value *value) {
    return known_unsigned_bits(known_bits_of_operation(&folder->known, value)) <= 32;
}

static bool shifts_within_half(Folder *folder, const Value *shift) {
    return known_unsigned_max(known_bits(&folder->known, shift->operands[1])) < 32;
}

// A loop's counter, its step and its test must keep their form, or the loop would not be
// understood.
static bool is_counter(const Folder *folder, const Value *value) {
    return value->op == IR_PHI ||
           (value->op == IR_ADD && operand_of(folder, value, 0)->op == IR_PHI &&
            value_is_constant(operand_of(folder, value, 1)));
}

static ValueId compute_in_low_half(Folder *folder, const Value *value) {
    switch (value->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
        return result_fits_low_half(folder, value) ? on_low_halves(folder, value) : NO_VALUE;
    case IR_SHL:
        return shifts_within_half(folder, value) && result_fits_low_half(folder, value)
                   ? on_low_halves(folder, value)
                   : NO_VALUE;
    case IR_LSHR:
        return shifts_within_half(folder, value) && fits_low_half(folder, value->operands[0])
                   ? on_low_halves(folder, value)
                   : NO_VALUE;
    case IR_UDIV:
    case IR_UREM:
        return fits_low_half(folder, value->operands[0]) ? narrow_division(folder, value)
                                                         : NO_VALUE;
    case IR_SELECT: {
        if (!result_fits_low_half(folder, value))
            return NO_VALUE;
        ValueId if_true = low_half(folder, value->operands[1]);
        return fold_select(folder, value->operands[0], if_true,
                           low_half(folder, value->operands[2]));
    }
    default: return NO_VALUE;
    }
}

ValueId narrow_operation(Folder *folder, const Value *value) {
    ValueId narrow = is_counter(folder, value) ? NO_VALUE : compute_in_low_half(folder, value);
    return narrow ? fold_cast(folder, IR_ZEXT, TYPE_I64, narrow) : NO_VALUE;
}

ValueId narrow_comparison(Folder *folder, const Value *value) {
    Known left = known_bits(&folder->known, value->operands[0]);
    Known right = known_bits(&folder->known, value->operands[1]);
    unsigned predicate = value->predicate;
    if (known_unsigned_bits(left) <= 32 && known_unsigned_bits(right) <= 32)
        predicate &= ~(unsigned)ICMP_SIGNED;
    else if (known_signed_bits(left) > 32 || known_signed_bits(right) > 32)
        return NO_VALUE;
    if (is_counter(folder, operand_of(folder, value, 0)))
        return NO_VALUE;
    ValueId low = low_half(folder, value->operands[0]);
    return fold_compare(folder, predicate, low, low_half(folder, value->operands[1]));
}
