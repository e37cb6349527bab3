// Conversions between the number types, in each rounding mode.
#include <math.h>

#include "tests/language/evaluating.h"

static const char *const mode_names[MODE_COUNT] = {"rn", "rz", "rd", "ru", "rna", "ro"};

// Its expression is followed by that of its saturating form.
static void assert_cast(const evaluation *work, int expression, const number_type *to, rounding_mode mode) {
  for (int lane = 0; lane < LANE_COUNT; lane++) {
    const long double x = operand(work, 0, lane);
    const long double wanted = to == work->type ? round_to_whole(x, mode) : round_to(to, x, mode);
    assert_result(work, expression, lane, to, wanted);
    assert_result(work, expression + 1, lane, to, isinf(wanted) ? copysignl(largest_of(to), wanted) : wanted);
  }
}

START_TEST(each_cast_rounds_in_its_mode) {
  const number_type *from = &number_types[_i];
  const int targets = from->digits ? TYPE_COUNT : FLOAT_TYPE_COUNT;
  evaluation *work = start_evaluation(from);
  for (int to = 0; to < targets; to++) {
    for (int mode = 0; mode < MODE_COUNT; mode++) {
      add_expression(work, "__%s2%s_%s(x)", from->short_name, number_types[to].short_name, mode_names[mode]);
      add_expression(work, "__%s2%s_%s_sat(x)", from->short_name, number_types[to].short_name,
                     mode_names[mode]);
    }
  }
  evaluate(work);
  for (int to = 0, expression = 0; to < targets; to++) {
    for (int mode = 0; mode < MODE_COUNT; mode++, expression += 2)
      assert_cast(work, expression, &number_types[to], mode);
  }
}

START_TEST(plain_conversions_to_floats_round_once_to_nearest_even) {
  evaluation *work = start_evaluation(&number_types[_i]);
  for (int to = 0; to < FLOAT_TYPE_COUNT; to++) add_expression(work, "%s(x)", number_types[to].name);
  evaluate(work);
  for (int to = 0; to < FLOAT_TYPE_COUNT; to++) {
    for (int lane = 0; lane < LANE_COUNT; lane++) {
      const number_type *type = &number_types[to];
      assert_result(work, to, lane, type, round_to(type, operand(work, 0, lane), NEAREST_EVEN));
    }
  }
}

START_TEST(casts_of_bits_and_the_short_names) {
  ASSERT_WRITES(
      "__global__ void k(int64_t *y) {\n"
      "  const float one = blockDim.x;\n"
      "  y[0] = __float_as_int(-one); y[1] = __float_as_uint(-one);\n"
      "  y[2] = __int_as_float(0x40400000) + __uint_as_float(0x40800000);\n"
      "  y[3] = __half_as_ushort(__float2half(one)); y[4] = __bfloat16_as_ushort(__float2bfloat16(one));\n"
      "  y[5] = __half2float(__ushort_as_half(0x4500)) + __bfloat162float(__ushort_as_bfloat16(0x40c0));\n"
      "  using namespace AscendC;\n"
      "  y[6] = Simt::Cast<int32_t, float, RoundMode::CAST_RINT, SatMode::SAT>(one * 2.5f);\n"
      "  y[7] = Simt::Cast<int32_t, float, RoundMode::CAST_CEIL>(one * 2.5f);\n"
      "  y[8] = Simt::Cast<half, float, RoundMode::CAST_RINT, SatMode::SAT>(one * 1e9f);\n"
      "}\n",
      ONE_THREAD, (int32_t)0xbf800000, 0xbf800000, 7, 0x3c00, 0x3f80, 11, 2, 3, 65504);
}

START_TEST(constant_expressions_round_as_the_device_does) {
  ASSERT_WRITES(
      "constexpr half tie = 2049, up = 2051.0f, tiny = 0x3p-25f, huge = 65520.0, sum = tie + half(4);\n"
      "constexpr bfloat16_t far = int64_t(0x40400001), below = -257;\n"
      "static_assert(tie == 2048 && up == 2052 && tiny == 0x1p-23f && isinf(huge) && sum == 2052);\n"
      "static_assert(far == 0x40800000 && below == -256 && isnan(half(NAN)) && -tie < 0);\n"
      "static_assert(std::numeric_limits<half>::max() == 65504 && std::numeric_limits<half>::epsilon() == "
      "0x1p-10f);\n"
      "static_assert(std::numeric_limits<bfloat16_t>::lowest() == -0x1.fep127f);\n"
      "static_assert(std::numeric_limits<int8_t>::min() == -128 && std::numeric_limits<uint64_t>::max() == "
      "~0ul);\n"
      "static_assert(AscendC::NumericLimits<float>::NegativeInfinity() == -INFINITY);\n"
      "static_assert(AscendC::NumericLimits<int64_t>::Lowest() == INT64_MIN && max(-1, 1u) == UINT32_MAX);\n"
      "static_assert(std::is_same_v<std::make_unsigned_t<int64_t>, uint64_t> && std::is_integral_v<char>);\n"
      "const half eight = 8;\n"
      "__global__ void k(int64_t *y) {\n"
      "  y[0] = sum + eight; y[1] = far;\n"
      "  y[2] = *reinterpret_cast<const float *>(&AscendC::F32_NEG_INF) == -ASCRT_INF_F;\n"
      "}\n",
      ONE_THREAD, 2060, 0x40800000, 1);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, each_cast_rounds_in_its_mode, 0, TYPE_COUNT);
  tcase_add_loop_test(tests, plain_conversions_to_floats_round_once_to_nearest_even, 0, TYPE_COUNT);
  tcase_add_test(tests, casts_of_bits_and_the_short_names);
  tcase_add_test(tests, constant_expressions_round_as_the_device_does);
}
