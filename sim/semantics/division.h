// The helpers of the division and range-reduction sequences, for one lane.
#ifndef WAVELC_SIM_DIVISION_H
#define WAVELC_SIM_DIVISION_H

#include "data/numbers.h"

// v_div_scale: `value` is one of the other two. Sets `*rescale` if the quotient is scaled too.
double scale_for_division(NumberType type, double value, double denominator, double numerator,
                          bool *rescale);
// v_div_fmas with its flag set: a * b + c, scaled back and rounded once.
double fma_and_rescale(NumberType type, double a, double b, double c);
// v_div_fixup.
double fix_quotient(NumberType type, double quotient, double denominator, double numerator);
// v_trig_preop_f64: 53 bits of 2/pi that matter for reducing `value`.
double segment_of_two_over_pi(double value, unsigned segment);

#endif
