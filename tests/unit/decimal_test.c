// The reader's decimal conversion against the C library's.
#include "base/floats.h"
#include "read/decimal.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

static void check(const char *text) {
    if (double_bits_from_decimal(string_from(text)) != double_to_bits(strtod(text, NULL)))
        fail_msg("%s", text);
}

static void test_edges(void **state) {
    (void)state;
    static const char *const texts[] = {"0.0",
                                        "-0.0",
                                        "+1.",
                                        "000.001",
                                        "9007199254740993.0",
                                        "9007199254740993.00000000000000000001",
                                        "1.7976931348623158e308",
                                        "1.7976931348623159e308",
                                        "2.4703282292062327e-324",
                                        "2.4703282292062328e-324",
                                        "2.2250738585072011e-308",
                                        "1e-99999999999999999999",
                                        "1e+99999999999999999999",
                                        "0e999",
                                        "1e23"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        check(texts[i]);
}

// Doubles of every size, and the points halfway between two, to few digits and to very many.
static void test_random(void **state) {
    (void)state;
    uint64_t random = 1;
    for (unsigned i = 0; i < 20000; i++) {
        random = random * UINT64_C(6364136223846793005) + 1442695040888963407;
        uint64_t bits = random % UINT64_C(0x7FEFFFFFFFFFFFFF);
        long double halfway =
            ((long double)double_from_bits(bits) + double_from_bits(bits + 1)) / 2;
        char text[1024];
        (void)snprintf(text, sizeof text, "%.*Le", i % 8 ? (int)(i % 25) : 900, halfway);
        check(text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_edges), cmocka_unit_test(test_random)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
