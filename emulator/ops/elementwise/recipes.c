// The vector steps of each operator and type.
#include "emulator/ops/elementwise/elementwise.h"

// clang-format off
#define STEP(kind, dst, src0, src1, bytes) {WP_STEP_##kind, dst, src0, src1, WP_NONE, bytes, bytes}
#define CAST(dst, dst_bytes, src, src_bytes) {WP_STEP_CAST, dst, src, WP_NONE, WP_NONE, dst_bytes, src_bytes}

// The truncated quotient, less one where there is a remainder and the signs differ.
#define FLOOR_SEQUENCE(result, a, b, bytes)          \
  STEP(DIVIDE,   WP_T0, a,       b,       bytes),    \
  STEP(BINARY,   WP_T1, b,       WP_T0,   bytes),    \
  STEP(BINARY,   WP_T1, a,       WP_T1,   bytes),    \
  STEP(FILL,     WP_T2, WP_NONE, WP_NONE, bytes),    \
  STEP(COMPARE,  WP_T3, WP_T1,   WP_T2,   bytes),    \
  STEP(FILL,     WP_T2, WP_NONE, WP_NONE, bytes),    \
  STEP(BINARY,   WP_T1, a,       WP_T2,   bytes),    \
  STEP(BINARY,   WP_T2, b,       WP_T2,   bytes),    \
  STEP(COMPARE,  WP_T4, WP_T1,   WP_T2,   bytes),    \
  STEP(MASK_AND, WP_T3, WP_T3,   WP_T4,   bytes),    \
  STEP(FILL,     WP_T1, WP_NONE, WP_NONE, bytes),    \
  STEP(BINARY,   WP_T1, WP_T0,   WP_T1,   bytes),    \
  {WP_STEP_SELECT, result, WP_T1, WP_T0, WP_T3, bytes, bytes}

static const wp_recipe one_binary = {6, 0, {STEP(BINARY, WP_OUT, WP_IN0, WP_IN1, 0)}};
static const wp_recipe divide_float = {6, 0, {STEP(EXACT_DIVIDE, WP_OUT, WP_IN0, WP_IN1, 0)}};
static const wp_recipe divide_complex = {6, 0, {STEP(COMPLEX_DIVIDE, WP_OUT, WP_IN0, WP_IN1, 0)}};
static const wp_recipe divide_int32 = {11, 0, {FLOOR_SEQUENCE(WP_OUT, WP_IN0, WP_IN1, 0)}};

static const wp_recipe divide_half = {9, 4, {
  CAST(WP_T0, 4, WP_IN0, 2), CAST(WP_T1, 4, WP_IN1, 2), STEP(EXACT_DIVIDE, WP_T2, WP_T0, WP_T1, 4), CAST(WP_OUT, 2, WP_T2, 4)}};

static const wp_recipe divide_half_by_float = {9, 4, {
  CAST(WP_T0, 4, WP_IN0, 2), STEP(EXACT_DIVIDE, WP_T2, WP_T0, WP_IN1, 4), CAST(WP_OUT, 2, WP_T2, 4)}};

static const wp_recipe divide_uint8 = {9, 2, {
  CAST(WP_T0, 2, WP_IN0, 1), CAST(WP_T1, 2, WP_IN1, 1), STEP(DIVIDE, WP_T2, WP_T0, WP_T1, 2), CAST(WP_OUT, 1, WP_T2, 2)}};

// The output's buffer holds the widened divisor until the last step.
static const wp_recipe divide_int8 = {12, 2, {
  CAST(WP_T5, 2, WP_IN0, 1), CAST(WP_OUT, 2, WP_IN1, 1), FLOOR_SEQUENCE(WP_T5, WP_T5, WP_OUT, 2),
  CAST(WP_T0, 2, WP_T5, 2), CAST(WP_OUT, 1, WP_T0, 2)}};

static const wp_recipe choose = {9, 0, {
  STEP(COMPARE, WP_T0, WP_IN0, WP_NONE, 1), {WP_STEP_SELECT, WP_OUT, WP_IN1, WP_IN2, WP_T0}}};

#define FOR_FLOATS_AND_SIGNED(recipe) \
  [WP_FLOAT32] = &(recipe), [WP_FLOAT16] = &(recipe), [WP_BFLOAT16] = &(recipe), [WP_INT8] = &(recipe), \
  [WP_INT32] = &(recipe), [WP_INT64] = &(recipe)

static const wp_recipe *const recipes[WP_ELEMENTWISE_OPS][WP_DTYPE_COUNT] = {
  [WP_DIV] = {[WP_FLOAT32] = &divide_float, [WP_FLOAT16] = &divide_half, [WP_BFLOAT16] = &divide_half,
              [WP_INT8] = &divide_int8, [WP_UINT8] = &divide_uint8, [WP_INT32] = &divide_int32,
              [WP_COMPLEX32] = &divide_complex, [WP_COMPLEX64] = &divide_complex},
  [WP_ADD] = {FOR_FLOATS_AND_SIGNED(one_binary)},
  [WP_MAXIMUM] = {FOR_FLOATS_AND_SIGNED(one_binary)},
  [WP_SELECT_OP] = {FOR_FLOATS_AND_SIGNED(choose), [WP_UINT8] = &choose},
  [WP_DIV_BY_FLOAT32] = {[WP_FLOAT16] = &divide_half_by_float, [WP_BFLOAT16] = &divide_half_by_float},
};
// clang-format on

const wp_recipe *wp_recipe_for(wp_elementwise_op op, wp_dtype dtype) { return recipes[op][dtype]; }
