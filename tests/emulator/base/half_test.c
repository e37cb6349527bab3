#include "emulator/base/half.h"

#include <float.h>
#include <math.h>

#include "emulator/base/numbers.h"
#include "tests/support/suite.h"

typedef struct {
  float (*widen)(uint16_t bits);
  uint16_t (*narrow)(float value);
  int fraction_bits, bias, infinity;
} half_format;

static const half_format formats[] = {
    {wp_float16_to_float, wp_float_to_float16, 10, 15, 0x7c00},
    {wp_bfloat16_to_float, wp_float_to_bfloat16, 7, 127, 0x7f80},
};

// By IEEE 754's definition. Infinity's bits give the power of two after the greatest finite value.
static double magnitude_of(const half_format *format, int bits) {
  int exponent = bits >> format->fraction_bits, one = 1 << format->fraction_bits;
  int significand = bits % one + (exponent ? one : 0);
  return ldexp(significand, (exponent ? exponent : 1) - format->bias - format->fraction_bits);
}

START_TEST(every_finite_value_converts_exactly_both_ways) {
  const half_format *format = &formats[_i];
  for (int bits = 0; bits < format->infinity; bits++) {
    float value = (float)magnitude_of(format, bits);
    bool widens =
        format->widen(bits) == value && wp_float_bits(format->widen(bits | 0x8000)) == wp_float_bits(-value);
    bool narrows = format->narrow(value) == bits && format->narrow(-value) == (bits | 0x8000);
    if (!widens || !narrows) ck_abort_msg("%#x is not %a", bits, value);
  }
}

START_TEST(every_midpoint_rounds_to_even_and_its_neighbours_to_nearest) {
  const half_format *format = &formats[_i];
  for (int bits = 0; bits < format->infinity; bits++) {
    float middle = (float)((magnitude_of(format, bits) + magnitude_of(format, bits + 1)) / 2);
    bool nearest = format->narrow(nextafterf(middle, 0)) == bits &&
                   format->narrow(nextafterf(middle, INFINITY)) == bits + 1;
    if (!nearest || format->narrow(middle) != bits + bits % 2) ck_abort_msg("wrong rounding at %a", middle);
  }
}

START_TEST(infinities_and_nans_keep_their_kind) {
  const half_format *format = &formats[_i];
  ck_assert(format->widen(format->infinity) == INFINITY);
  ck_assert(isnan(format->widen(format->infinity + 1)));
  ck_assert_int_eq(format->narrow(FLT_MAX), format->infinity);
  ck_assert_int_eq(format->narrow(-INFINITY), format->infinity | 0x8000);
  ck_assert(isnan(format->widen(format->narrow(wp_float_from_bits(0x7f800001)))));
  ck_assert(isnan(format->widen(format->narrow(wp_float_from_bits(0xffffffff)))));
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, every_finite_value_converts_exactly_both_ways, 0, WP_COUNT(formats));
  tcase_add_loop_test(tests, every_midpoint_rounds_to_even_and_its_neighbours_to_nearest, 0,
                      WP_COUNT(formats));
  tcase_add_loop_test(tests, infinities_and_nans_keep_their_kind, 0, WP_COUNT(formats));
}
