#include "tests/language/evaluating.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "emulator/base/half.h"
#include "tests/support/random.h"
#include "tests/support/reports.h"

const number_type number_types[TYPE_COUNT] = {
    [FLOAT] = {"float", "float", 32, 24, true},           [HALF] = {"half", "half", 16, 11, true},
    [BFLOAT16] = {"bfloat16_t", "bfloat16", 16, 8, true}, [INT32] = {"int32_t", "int", 32, 0, true},
    [UINT32] = {"uint32_t", "uint", 32, 0, false},        [INT64] = {"int64_t", "ll", 64, 0, true},
    [UINT64] = {"uint64_t", "ull", 64, 0, false},
};

long double value_of(const number_type *type, uint64_t bits) {
  if (type == &number_types[FLOAT]) return wp_float_from_bits((uint32_t)bits);
  if (type == &number_types[HALF]) return wp_float16_to_float((uint16_t)bits);
  if (type == &number_types[BFLOAT16]) return wp_bfloat16_to_float((uint16_t)bits);
  if (type->bits == 32) return type->is_signed ? (long double)(int32_t)bits : (uint32_t)bits;
  return type->is_signed ? (long double)(int64_t)bits : bits;
}

long double round_to_whole(long double value, rounding_mode mode) {
  switch (mode) {
    case NEAREST_EVEN: return rintl(value);
    case TOWARD_ZERO: return truncl(value);
    case DOWN: return floorl(value);
    case UP: return ceill(value);
    case NEAREST_AWAY: return roundl(value);
    default: return fmodl(floorl(value), 2) != 0 ? floorl(value) : ceill(value);
  }
}

static int greatest_exponent(const number_type *type) { return (1 << (type->bits - type->digits - 1)) - 1; }

long double largest_of(const number_type *type) {
  if (!type->digits) return ldexpl(1, type->bits - type->is_signed) - 1;
  return ldexpl(2 - ldexpl(1, 1 - type->digits), greatest_exponent(type));
}

long double round_to(const number_type *type, long double value, rounding_mode mode) {
  const long double largest = largest_of(type);
  if (!type->digits) {
    if (isnan(value)) return 0;
    return fminl(fmaxl(round_to_whole(value, mode), type->is_signed ? -largest - 1 : 0), largest) + 0.0L;
  }
  if (!isfinite(value) || value == 0) return value;
  const int last_place = (int)wp_max(ilogbl(value), 1 - greatest_exponent(type)) - type->digits + 1;
  const long double rounded = ldexpl(round_to_whole(ldexpl(value, -last_place), mode), last_place);
  if (fabsl(rounded) <= largest) return rounded;
  const bool overflows = mode == NEAREST_EVEN || mode == NEAREST_AWAY || mode == (value > 0 ? UP : DOWN);
  return copysignl(overflows ? INFINITY : largest, value);
}

static uint64_t random_bits(uint64_t *seed) {
  return (uint64_t)random_between(seed, 0, UINT32_MAX) << 32 | (uint64_t)random_between(seed, 0, UINT32_MAX);
}

static uint64_t random_operand(const number_type *type, uint64_t *seed) {
  // clang-format off
  static const float specials[] = {
      0, 0.5f, 1, 1.5f, 2.5f, 3, 65504, 65519, 65520, 65536, 0x1p-24f, 0x1p-25f, 0x3p-25f, 0x1p-149f, 0x1p-134f,
      0x1.002p0f, 0x1.006p0f, 0x1.01p0f, 0x1.03p0f, 0x1p31f, 0x1p32f, 0x1p63f, 0x1p64f, 0x1.ffp127f,
      0x1.fffffep127f, INFINITY, NAN};
  // clang-format on
  if (!type->digits) {
    // Few leading digits make ties, and a step to either side just misses them.
    const uint64_t digits = random_bits(seed) >> RANDOM_ROW(seed, ((int[]){0, 39, 52, 55, 63}));
    const uint64_t bits = (digits << random_between(seed, 0, type->bits - 1)) + random_between(seed, -1, 1);
    return (random_one_in(seed, 2) ? -bits : bits) & UINT64_MAX >> (64 - type->bits);
  }
  float value = ldexpf((float)random_between(seed, 0, 1 << 24), (int)random_between(seed, -28, -18));
  if (random_one_in(seed, 4)) value = RANDOM_ROW(seed, specials);
  if (random_one_in(seed, 2)) value = -value;
  if (random_one_in(seed, 4)) return random_bits(seed) >> (64 - type->bits);
  if (type->bits == 32) return wp_float_bits(value);
  return type == &number_types[HALF] ? wp_float_to_float16(value) : wp_float_to_bfloat16(value);
}

evaluation *start_evaluation(const number_type *type) {
  static evaluation work;
  work.type = type;
  work.count = 0;
  uint64_t seed = 13;
  for (int lane = 0; lane < LANE_COUNT; lane++) {
    for (int which = 0; which < 3; which++) work.operands[which][lane] = random_operand(type, &seed);
  }
  return &work;
}

void add_expression(evaluation *work, const char *format, ...) {
  ck_assert_int_lt(work->count, MOST_EXPRESSIONS);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(work->expressions[work->count++], sizeof *work->expressions, format, arguments);
  va_end(arguments);
}

void evaluate(evaluation *work) {
  char *source;
  size_t size;
  FILE *out = open_memstream(&source, &size);
  fprintf(out,
          "using namespace AscendC; using T = %s; constexpr int N = %d;\n"
          "template <class R> __aicore__ void put(uint64_t *to, R result) { *(R *)to = result; }\n"
          "__global__ void evaluate(const uint64_t (*in)[N], uint64_t (*out)[N]) {\n"
          "  const uint32_t i = threadIdx.x;\n"
          "  const T x = *(const T *)&in[0][i], y = *(const T *)&in[1][i], z = *(const T *)&in[2][i];\n",
          work->type->name, LANE_COUNT);
  for (int i = 0; i < work->count; i++) fprintf(out, "  put(&out[%d][i], %s);\n", i, work->expressions[i]);
  fputs("}\n", out);
  fclose(out);
  memset(work->results, 0, sizeof work->results);
  run_text(source, &(test_launch){.block = {LANE_COUNT},
                                  .arguments = {{work->operands, sizeof work->operands, 8, WP_USE_READ},
                                                {work->results, sizeof work->results, 8, WP_USE_IN_OUT}}});
  free(source);
}

void assert_result(const evaluation *work, int expression, int lane, const number_type *type,
                   long double wanted) {
  const long double got = value_of(type, work->results[expression][lane]);
  if (isnan(wanted) ? isnan(got) : got == wanted && !signbit(got) == !signbit(wanted)) return;
  ck_abort_msg("%s in lane %d, of %s %La, %La, %La: %La, not %La", work->expressions[expression], lane,
               work->type->name, operand(work, 0, lane), operand(work, 1, lane), operand(work, 2, lane), got,
               wanted);
}

void assert_writes(const char *source, test_launch launch, const int64_t *wanted, size_t count) {
  int64_t got[64] = {0};
  ck_assert_uint_le(count, WP_COUNT(got));
  launch.arguments[0] = (test_argument){got, count * sizeof *got, sizeof *got, WP_USE_OUT};
  run_text(source, &launch);
  for (size_t i = 0; i < count; i++) {
    ck_assert_msg(got[i] == wanted[i], "element %zu is %ld, not %ld", i, got[i], wanted[i]);
  }
}

void assert_faults(const char *source, test_launch launch, const char *check, int line) {
  int64_t room[64] = {0};
  launch.arguments[0] = INOUT(room);
  wp_compiled kernel = compile_text(source, NULL);
  const wp_error error = launch_on(&kernel, &launch, WP_ISA_PORTABLE, true, NULL);
  ck_assert_int_eq(error.code, WP_DEVICE_FAULT);
  ck_assert_msg(strcmp(detail_at(&error, "check").text, check) == 0 &&
                    detail_at(&error, "line").number == line &&
                    strstr(detail_at(&error, "file").text, ".asc"),
                "wanted %s on line %d: %s", check, line, error.message);
  wp_compiled_release(&kernel);
}
