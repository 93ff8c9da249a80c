// Decimal numbers to binary, exactly, and whatever the locale and rounding mode are.
#ifndef WAVELC_READ_DECIMAL_H
#define WAVELC_READ_DECIMAL_H

#include "base/common.h"

// The bits of the double nearest to a text of the form [-+]digits[.digits][(e|E)[-+]digits].
uint64_t double_bits_from_decimal(String text);

// A text of the form [-]digits in two's complement, cut to `count` words.
void words_from_decimal(String text, uint64_t *words, uint32_t count);

#endif
