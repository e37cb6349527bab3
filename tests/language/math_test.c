// Maths in float, half and bfloat16_t, on integers, and fast division.
#include <math.h>

#include "tests/language/evaluating.h"

static float reciprocal(float x) { return 1 / x; }
static float reciprocal_root(float x) { return 1 / sqrtf(x); }
static float negate(float x) { return -x; }
static float add(float x, float y) { return x + y; }
static float subtract(float x, float y) { return x - y; }
static float multiply(float x, float y) { return x * y; }
static float divide(float x, float y) { return x / y; }

// C leaves the sign of a zero open, and lets a signalling NaN win.
static float least(float x, float y) { return isnan(x) || y < x ? y : x; }
static float greatest(float x, float y) { return isnan(x) || y > x ? y : x; }

typedef struct {
  const char *expression;
  float (*unary)(float);
  float (*binary)(float, float);
} function;

// clang-format off
static const function float_functions[] = {
    {"fabsf(x)", fabsf}, {"sqrtf(x)", sqrtf}, {"rsqrtf(x)", reciprocal_root}, {"floorf(x)", floorf},
    {"ceilf(x)", ceilf}, {"truncf(x)", truncf}, {"rintf(x)", rintf}, {"roundf(x)", roundf}, {"expf(x)", expf},
    {"exp2f(x)", exp2f}, {"exp10f(x)", exp10f}, {"expm1f(x)", expm1f}, {"logf(x)", logf}, {"log2f(x)", log2f},
    {"log10f(x)", log10f}, {"log1pf(x)", log1pf}, {"logbf(x)", logbf}, {"cbrtf(x)", cbrtf}, {"erff(x)", erff},
    {"erfcf(x)", erfcf}, {"tgammaf(x)", tgammaf}, {"sinf(x)", sinf}, {"cosf(x)", cosf}, {"tanf(x)", tanf},
    {"asinf(x)", asinf}, {"acosf(x)", acosf}, {"atanf(x)", atanf}, {"sinhf(x)", sinhf}, {"coshf(x)", coshf},
    {"tanhf(x)", tanhf}, {"asinhf(x)", asinhf}, {"acoshf(x)", acoshf}, {"atanhf(x)", atanhf},
    {"std::sqrt(x)", sqrtf}, {"abs(x)", fabsf}, {"__expf(x)", expf}, {"Simt::Log(x)", logf},
    {"powf(x, y)", NULL, powf}, {"fmodf(x, y)", NULL, fmodf}, {"remainderf(x, y)", NULL, remainderf},
    {"atan2f(x, y)", NULL, atan2f}, {"hypotf(x, y)", NULL, hypotf}, {"nextafterf(x, y)", NULL, nextafterf},
    {"copysignf(x, y)", NULL, copysignf}, {"fdimf(x, y)", NULL, fdimf}, {"Simt::Pow(x, y)", NULL, powf},
    {"fminf(x, y)", NULL, least}, {"fmaxf(x, y)", NULL, greatest}, {"min(x, y)", NULL, least},
    {"max(x, y)", NULL, greatest}, {"Simt::Min(x, y)", NULL, least}, {"Simt::Max(x, y)", NULL, greatest},
    {NULL}};

static const function half_functions[] = {
    {"x + y", NULL, add}, {"x - y", NULL, subtract}, {"x * y", NULL, multiply}, {"x / y", NULL, divide},
    {"[=] { T v = x; return v += y; }()", NULL, add}, {"[=] { T v = x; return v /= y; }()", NULL, divide},
    {"__hadd(x, y)", NULL, add}, {"__hsub(x, y)", NULL, subtract}, {"__hmul(x, y)", NULL, multiply},
    {"__hdiv(x, y)", NULL, divide}, {"__hmin(x, y)", NULL, least}, {"__hmax(x, y)", NULL, greatest},
    {"max(x, y)", NULL, greatest}, {"-x", negate}, {"__hneg(x)", negate}, {"__habs(x)", fabsf},
    {"hexp(x)", expf}, {"hexp2(x)", exp2f}, {"hexp10(x)", exp10f}, {"hlog(x)", logf}, {"hlog2(x)", log2f},
    {"hlog10(x)", log10f}, {"hsqrt(x)", sqrtf}, {"hrsqrt(x)", reciprocal_root}, {"hrcp(x)", reciprocal},
    {"hsin(x)", sinf}, {"hcos(x)", cosf}, {"htanh(x)", tanhf}, {"hrint(x)", rintf}, {"hfloor(x)", floorf},
    {"hceil(x)", ceilf}, {"htrunc(x)", truncf}, {"Simt::Sqrt(x)", sqrtf}, {"Simt::Abs(x)", fabsf}, {NULL}};
// clang-format on

START_TEST(functions_give_the_float_result_rounded_to_their_type) {
  const number_type *type = &number_types[_i];
  const function *functions = _i == FLOAT ? float_functions : half_functions;
  evaluation *work = start_evaluation(type);
  // The host's maths library treats signalling NaNs apart, and the least of two zeros may be either.
  for (int lane = 0; lane < LANE_COUNT; lane++) {
    for (int which = 0; which < 2; which++) {
      if (isnan(operand(work, which, lane))) work->operands[which][lane] |= 1u << (type->digits - 2);
    }
    if (operand(work, 0, lane) == operand(work, 1, lane)) work->operands[1][lane] = work->operands[0][lane];
  }
  for (const function *each = functions; each->expression; each++)
    add_expression(work, "%s", each->expression);
  evaluate(work);
  for (int i = 0; i < work->count; i++) {
    for (int lane = 0; lane < LANE_COUNT; lane++) {
      const float x = (float)operand(work, 0, lane), y = (float)operand(work, 1, lane);
      const float wanted = functions[i].unary ? functions[i].unary(x) : functions[i].binary(x, y);
      assert_result(work, i, lane, type, round_to(type, wanted, NEAREST_EVEN));
    }
  }
}

START_TEST(tests_and_comparisons_of_floats) {
  static const char *const tests[] = {"isnan(x)", "Simt::IsNan(x)", "isinf(x)", "isfinite(x)",
                                      "x < y",    "x >= y",         "x != y",   "x > 2"};
  evaluation *work = start_evaluation(&number_types[_i]);
  for (size_t i = 0; i < WP_COUNT(tests); i++) add_expression(work, "%s", tests[i]);
  add_expression(work, _i == FLOAT ? "std::isnan(x)" : "__hisnan(x)");
  add_expression(work, "signbit(x) && x == x");
  evaluate(work);
  for (int lane = 0; lane < LANE_COUNT; lane++) {
    const long double x = operand(work, 0, lane), y = operand(work, 1, lane);
    const bool wanted[] = {isnan(x), isnan(x), isinf(x), isfinite(x), (x < y),
                           x >= y,   x != y,   (x > 2),  isnan(x),    signbit(x) && !isnan(x)};
    for (int i = 0; i < work->count; i++) assert_result(work, i, lane, &number_types[UINT32], wanted[i]);
  }
}

START_TEST(a_fused_multiply_add_rounds_once) {
  const number_type *type = &number_types[_i];
  evaluation *work = start_evaluation(type);
  // Here the product is a tie, which only the tiny addend breaks.
  static const uint64_t ties[FLOAT_TYPE_COUNT][3] = {
      [HALF] = {0x6003, 0x3e00, 0x0001}, [BFLOAT16] = {0x3f83, 0x3fc0, 0x3000}};
  for (int which = 0; which < 3; which++) work->operands[which][0] = ties[_i][which];
  add_expression(work, _i == FLOAT ? "fmaf(x, y, z)" : "__hfma(x, y, z)");
  evaluate(work);
  for (int lane = 0; lane < LANE_COUNT; lane++) {
    const long double product = operand(work, 0, lane) * operand(work, 1, lane), z = operand(work, 2, lane);
    const long double sum = product + z;
    const bool is_exact = !isfinite(sum) || (sum - z == product && sum - product == z);
    if (is_exact) assert_result(work, 0, lane, type, round_to(type, sum, NEAREST_EVEN));
  }
}

START_TEST(integer_functions) {
  const number_type *type = &number_types[_i];
  const bool is_long = type->bits == 64;
  evaluation *work = start_evaluation(type);
  add_expression(work, "min(x, y)");
  add_expression(work, "max(x, y)");
  add_expression(work, "__%smul%shi(x, y)", type->is_signed ? "" : "u", is_long ? "64" : "");
  add_expression(work, "__popc%s(x)", is_long ? "ll" : "");
  add_expression(work, "__clz%s(x)", is_long ? "ll" : "");
  add_expression(work, "__ffs%s(x)", is_long ? "ll" : "");
  evaluate(work);
  for (int lane = 0; lane < LANE_COUNT; lane++) {
    const long double x = operand(work, 0, lane), y = operand(work, 1, lane);
    const uint64_t bits = work->operands[0][lane];
    const unsigned __int128 product = (unsigned __int128)(__int128)x * (unsigned __int128)(__int128)y;
    assert_result(work, 0, lane, type, fminl(x, y));
    assert_result(work, 1, lane, type, fmaxl(x, y));
    assert_result(work, 2, lane, type, value_of(type, (uint64_t)(product >> type->bits)));
    assert_result(work, 3, lane, type, __builtin_popcountll(bits));
    assert_result(work, 4, lane, type, bits ? __builtin_clzll(bits) - 64 + type->bits : type->bits);
    assert_result(work, 5, lane, type, __builtin_ffsll((long long)bits));
  }
}

START_TEST(fast_division_is_exact_below_the_top_bit) {
  const number_type *type = &number_types[_i ? UINT64 : UINT32];
  evaluation *work = start_evaluation(type);
  for (int lane = 0; lane < LANE_COUNT; lane++) {
    work->operands[0][lane] >>= 1;
    work->operands[1][lane] >>= 1 + lane % (type->bits - 1);
    if (work->operands[1][lane] == 0) work->operands[1][lane] = 1;
  }
  add_expression(work, "[=] { T m, s; GetUintDivMagicAndShift(m, s, y); return Simt::UintDiv(x, m, s); }()");
  add_expression(
      work, "[=] { T m, s; asc_get_uintdiv_magic_and_shift(&m, &s, y); return asc_uintdiv(x, m, s); }()");
  evaluate(work);
  for (int lane = 0; lane < LANE_COUNT; lane++) {
    const uint64_t quotient = work->operands[0][lane] / work->operands[1][lane];
    for (int i = 0; i < work->count; i++) assert_result(work, i, lane, type, quotient);
  }
}

START_TEST(fast_division_has_the_chips_constants_and_its_wrap) {
  ASSERT_WRITES(
      "__global__ void k(int64_t *y) {\n"
      "  uint32_t magic, shift;\n"
      "  for (uint32_t divisor = 1; divisor < 8; divisor = 2 * divisor + 1) {\n"
      "    AscendC::GetUintDivMagicAndShift(magic, shift, divisor);\n"
      "    *y++ = magic; *y++ = shift;\n"
      "  }\n"
      "  *y = asc_uintdiv(UINT32_MAX, magic, shift);\n"
      "  AscendC::GetUintDivMagicAndShift(magic, shift, blockIdx.x);\n"
      "}\n",
      ONE_THREAD, 1, 0, 1431655766, 2, 613566757, 3, 613566755 >> 3);
}

START_TEST(halves_mix_with_other_types_and_work_through_volatile_pointers) {
  ASSERT_WRITES(
      "template <class T> __aicore__ void mix(int64_t *y) {\n"
      "  __ubuf__ T cells[2];\n"
      "  volatile T *p = cells;\n"
      "  p[0] = 3; p[1] = p[0]; p[1] += T(2); p[0] = p[0] * p[1];\n"
      "  const T a = p[0];\n"
      "  float f = p[1]; f += a;\n"
      "  static_assert(std::is_same_v<decltype(a + 1), T> && std::is_same_v<decltype(a + f), float>);\n"
      "  y[0] = a; y[1] = f; y[2] = p[0] > p[1]; y[3] = int(a * 0.5f + 2 * a); y[4] = !a;\n"
      "}\n"
      "__global__ void k(int64_t *y) { mix<half>(y); mix<bfloat16_t>(y + 5); }\n",
      ONE_THREAD, 15, 20, 1, 37, 0, 15, 20, 1, 37, 0);
}

START_TEST(a_conditional_may_mix_a_half_with_another_type) {
  ASSERT_WRITES(
      "template <class T> __aicore__ T relu(T x) { return x > 0 ? x : 0; }\n"
      "__global__ void k(int64_t *y) {\n"
      "  half h = 2.5f * blockDim.x;\n"
      "  y[0] = relu(h) * 2; y[1] = relu(bfloat16_t(-h)); y[2] = relu(INT64_MAX);\n"
      "  y[3] = 4 * (h < 0 ? 1.0f : h > 9 ? -1 : h++); y[4] = --h * 2;\n"
      "}\n",
      ONE_THREAD, 5, 0, INT64_MAX, 10, 5);
}

START_TEST(short_vectors) {
  ASSERT_WRITES(
      "static_assert(alignof(float4) == 16 && alignof(uchar2) == 2 && alignof(ulonglong4) == 32);\n"
      "static_assert(sizeof(short4) == 8 && alignof(half2) == 4 && sizeof(bfloat16x2_t) == 4);\n"
      "__global__ void k(int64_t *y) {\n"
      "  __ubuf__ float4 cells[2];\n"
      "  const uint32_t i = threadIdx.x;\n"
      "  cells[i] = make_float4(i, 2, 3, 4);\n"
      "  asc_syncthreads();\n"
      "  const float4 other = cells[1 - i];\n"
      "  half2 pair = make_half2(other.x, other.w);\n"
      "  pair *= pair + make_half2(1, 1);\n"
      "  const char4 bytes = make_char4(-1, 2, 3, i);\n"
      "  ((long4 *)y)[i] = make_long4(__half22float2(pair).x, pair.y, bytes.x + bytes.w, other.z);\n"
      "}\n",
      (test_launch){.block = {2}}, 2, 20, -1, 3, 0, 20, 0, 3);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, functions_give_the_float_result_rounded_to_their_type, 0, FLOAT_TYPE_COUNT);
  tcase_add_loop_test(tests, tests_and_comparisons_of_floats, 0, FLOAT_TYPE_COUNT);
  tcase_add_loop_test(tests, a_fused_multiply_add_rounds_once, 0, FLOAT_TYPE_COUNT);
  tcase_add_loop_test(tests, integer_functions, INT32, TYPE_COUNT);
  tcase_add_loop_test(tests, fast_division_is_exact_below_the_top_bit, 0, 2);
  tcase_add_test(tests, fast_division_has_the_chips_constants_and_its_wrap);
  tcase_add_test(tests, halves_mix_with_other_types_and_work_through_volatile_pointers);
  tcase_add_test(tests, a_conditional_may_mix_a_half_with_another_type);
  tcase_add_test(tests, short_vectors);
}
