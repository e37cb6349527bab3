// The vector unit's results and counts, where the kernels' own suites would not show a fault in them.
#include <math.h>

#include "emulator/base/half.h"
#include "emulator/device/turns.h"
#include "emulator/device/vector/instructions.h"
#include "tests/support/lone_core.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

static const wp_ub_buffer everything = {"everything", 0, 65536};

static float half_value(wp_dtype type, uint16_t bits) {
  return type == WP_FLOAT16 ? wp_float16_to_float(bits) : wp_bfloat16_to_float(bits);
}

static bool flags_say(const wp_vflags *flags, int lane, bool truth) {
  return ((const int16_t *)flags)[lane] == (truth ? -1 : 0);
}

static void compare_halves(wp_vmask mask, const wp_vreg *x, const wp_vreg *y) {
  wp_vflags greater, equal, unequal;
  wp_vreg kept;
  wp_vcompare(mask, &greater, y, WP_V_GREATER, x);
  wp_vcompare(mask, &equal, x, WP_V_EQUAL, y);
  wp_vcompare(mask, &unequal, x, WP_V_NOT_EQUAL, y);
  wp_vmax_keeping(mask, &kept, x, y);
  for (int lane = 0; lane < mask.lanes; lane++) {
    const uint16_t bits[] = {((const uint16_t *)x)[lane], ((const uint16_t *)y)[lane]};
    const float a = half_value(mask.type, bits[0]);
    const float b = half_value(mask.type, bits[1]);
    const uint16_t greatest = b > a || isnan(b) ? bits[1] : bits[0];
    if (!flags_say(&greater, lane, b > a) || !flags_say(&equal, lane, a == b) ||
        !flags_say(&unequal, lane, a != b) || ((uint16_t *)&kept)[lane] != greatest) {
      ck_abort_msg("%04x and %04x as %s", bits[0], bits[1], wp_dtypes[mask.type].name);
    }
  }
}

START_TEST(every_half_compares_as_its_float_does) {
  static const wp_dtype types[] = {WP_BFLOAT16, WP_FLOAT16};
  static const uint16_t others[] = {0,      0x8000, 1,      0x8001, 0x3c00, 0x7bff,
                                    0x7c00, 0xfc00, 0x7c01, 0x7f80, 0xff80, 0xffff};
  const wp_isa isa = _i / WP_COUNT(types);
  const wp_dtype type = types[_i % WP_COUNT(types)];
  if (!wp_isa_available(isa)) return;
  wp_core *core = lone_core(isa, true);
  const wp_vmask mask = wp_vmask_of(core, type, WP_REGISTER_BYTES);
  for (int first = 0; first <= UINT16_MAX; first += mask.lanes) {
    for (int other = 0; other < WP_COUNT(others); other++) {
      wp_vreg x, y;
      wp_vramp(wp_vmask_as(mask, WP_INT16), &x, first);
      wp_vfill(mask, &y, others[other]);
      compare_halves(mask, &x, &y);
      compare_halves(mask, &y, &x);
    }
  }
  wp_core_release(core);
}

static int64_t lane_of(wp_vmask mask, const wp_vreg *values, int lane) {
  return mask.bytes == 2 ? ((const int16_t *)values)[lane] : ((const int32_t *)values)[lane];
}

static int64_t wrapped(wp_vmask mask, int64_t number) {
  return mask.bytes == 2 ? (int16_t)number : (int32_t)number;
}

START_TEST(integers_wrap_at_their_lanes_width_and_reduce_over_active_lanes) {
  static const wp_dtype types[] = {WP_INT32, WP_INT16};
  static const int64_t edges[] = {0, 1, -1, 2, INT16_MAX, INT16_MIN, INT32_MAX, INT32_MIN};
  const wp_isa isa = _i / WP_COUNT(types);
  const wp_dtype type = types[_i % WP_COUNT(types)];
  if (!wp_isa_available(isa)) return;
  wp_core *core = lone_core(isa, true);
  uint64_t random = (uint64_t)_i;
  for (int round = 0; round < 300; round++) {
    const wp_vmask mask = wp_vmask_of(core, type, random_between(&random, 1, 128));
    wp_vreg in[2], product, quotient, least;
    for (int at = 0; at < (int)sizeof in; at += mask.bytes) {
      int64_t bits = random_between(&random, INT32_MIN, INT32_MAX) >> random_between(&random, 0, 30);
      if (random_one_in(&random, 4)) bits = RANDOM_ROW(&random, edges);
      memcpy((char *)in + at, &bits, mask.bytes);
    }
    wp_vmultiply(mask, &product, &in[0], &in[1]);
    wp_vdivide(mask, &quotient, &in[0], &in[1]);
    wp_vreduce(mask, WP_V_MIN, &least, &in[0]);
    int64_t expected = INT64_MAX;
    for (int lane = 0; lane < mask.count; lane++) {
      const int64_t a = lane_of(mask, &in[0], lane);
      const int64_t b = lane_of(mask, &in[1], lane);
      if (lane_of(mask, &product, lane) != wrapped(mask, a * b) ||
          (b != 0 && lane_of(mask, &quotient, lane) != wrapped(mask, a / b))) {
        ck_abort_msg("%ld and %ld in %d bytes", a, b, mask.bytes);
      }
      expected = wp_min(expected, a);
    }
    ck_assert_int_eq(lane_of(mask, &least, 0), expected);
  }
  wp_core_release(core);
}

// The first four are what the vendor's simulator is reported to take for 128 lanes, less a latency of 19.
static const struct {
  wp_dtype type;
  int lanes, first, stride, passes;
} gathers[] = {
    {WP_INT16, 128, 0, 1, 2},    {WP_INT16, 128, 0, 2, 4}, {WP_INT16, 128, 0, 16, 32},
    {WP_INT16, 128, 0, 64, 128}, {WP_INT16, 128, 1, 1, 4}, {WP_INT16, 128, 5, 0, 2},
    {WP_INT16, 10, 0, 64, 11},   {WP_INT32, 64, 0, 2, 4},
};

START_TEST(a_gather_takes_the_passes_of_its_fullest_slots) {
  wp_core *core = lone_core(WP_ISA_PORTABLE, false);
  // Twice, with the others between, so that remembered shapes are tried too.
  for (int i = 0; i < 2 * WP_COUNT(gathers); i++) {
    const int row = i % WP_COUNT(gathers);
    const wp_vmask mask = wp_vmask_of(core, gathers[row].type, gathers[row].lanes);
    wp_vreg offsets, values;
    wp_vramp(mask, &offsets, 0);
    wp_vmultiply_scalar(mask, &offsets, &offsets, gathers[row].stride);
    wp_vadd_scalar(mask, &offsets, &offsets, gathers[row].first);
    core->monitor->counted = (wp_counters){0};
    wp_vgather(mask, &values, &everything, mask.type, &offsets);
    ck_assert_int_eq(2 + core->monitor->counted.of[WP_GATHER_CONFLICTS], gathers[row].passes);
    ck_assert_int_eq(core->monitor->counted.of[WP_VECTOR_ACTIVE_LANES], gathers[row].lanes);
  }
  wp_core_release(core);
}

// Returns how many turns were taken. A turn's lanes depend on its place in the period, and on being the last.
static int64_t run_loops(wp_core *core, int64_t outer, int64_t inner, int64_t period) {
  int64_t taken = 0;
  wp_vreg unused;
  for (wp_turns row = wp_alike(core, outer); wp_next(&row);) {
    for (wp_turns each = wp_alike_every(core, inner, period); wp_next(&each); taken++)
      wp_vfill(wp_vmask_of(core, WP_INT8, each.turn == inner - 1 ? 100 : 1 + each.turn % period), &unused, 0);
    wp_vfunction(core, "after");
  }
  return taken;
}

static void compare_profile_with_run(int64_t outer, int64_t inner, int64_t period) {
  wp_core *run = lone_core(WP_ISA_PORTABLE, true);
  wp_core *profile = lone_core(WP_ISA_PORTABLE, false);
  ck_assert_int_eq(run_loops(run, outer, inner, period), outer * inner);
  ck_assert_int_eq(run_loops(profile, outer, inner, period), wp_min(outer, 2) * wp_min(inner, period + 1));
  ck_assert_mem_eq(&run->monitor->counted, &profile->monitor->counted, sizeof(wp_counters));
  ck_assert_int_eq(profile->monitor->weight, 1);
  wp_core_release(run);
  wp_core_release(profile);
}

START_TEST(a_profile_counts_the_turns_that_it_skips) {
  for (int outer = 0; outer < 5; outer++) {
    for (int inner = 0; inner < 12; inner++) compare_profile_with_run(outer, inner, _i);
  }
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, every_half_compares_as_its_float_does, 0, 2 * WP_ISA_COUNT);
  tcase_add_loop_test(tests, integers_wrap_at_their_lanes_width_and_reduce_over_active_lanes, 0,
                      2 * WP_ISA_COUNT);
  tcase_add_test(tests, a_gather_takes_the_passes_of_its_fullest_slots);
  tcase_add_loop_test(tests, a_profile_counts_the_turns_that_it_skips, 1, 4);
}
