// The vector instructions that work on the UB: each check meets a function that has its fault, beside the
// same function without it.
#include <math.h>
#include <string.h>

#include "emulator/base/half.h"
#include "emulator/device/scalar.h"
#include "emulator/device/ub_vector/instructions.h"
#include "tests/support/jobs.h"
#include "tests/support/lone_core.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"

// Only `source` is written, and only the first ROW words of each of its repeats.
enum { REPEATS = 4, ROW = 20, LANES = 64, BYTES = REPEATS * WP_REGISTER_BYTES };
static const wp_ub_buffer source = {"source", 64, BYTES}, result = {"result", 2048 + 32, BYTES},
                          bits = {"bits", 4096, (REPEATS - 1) * LANES / 8}, wide = {"wide", 8192, 100000};

static wp_repeats words(wp_core *core, int64_t repeats, int64_t lanes) {
  return wp_repeated(core, WP_INT32, repeats, lanes);
}

static wp_ub_operand start_of(const wp_ub_buffer *buffer) { return wp_dense(buffer, 0); }

static wp_core *core_with_rows(wp_isa isa, bool has_data) {
  wp_core *core = lone_core(isa, has_data);
  wp_error error;
  ck_assert(wp_device_for(&(wp_job){.chip = "ascend910b"}, &core->monitor->device, &error));
  for (int i = 0; i < REPEATS * LANES; i++) {
    if (i % LANES < ROW) wp_scalar_store(core, &source, i, 4, i);
  }
  return core;
}

static void add_one(wp_repeats work, wp_ub_operand dst, wp_ub_operand src) {
  wp_ub_binary(work, dst, src, WP_V_ADD, wp_scalar(1));
}

// Each takes an `error` of 0 or 1.

static void repeat_too_often(wp_core *core, int error) {
  wp_ub_copy(words(core, 255 + error, ROW), start_of(&wide), wp_scalar(0));
}

static void stride_too_far(wp_core *core, int error) {
  add_one(words(core, 2, ROW), wp_strided(&wide, 0, 255 + error), start_of(&source));
}

static void copy_too_far(wp_core *core, int error) {
  wp_ub_copy(words(core, 1, ROW), wp_strided(&wide, 0, 65535 + error), start_of(&source));
}

static void start_off_a_block(wp_core *core, int error) {
  add_one(words(core, 1, 4), start_of(&result), wp_dense(&source, 4 * error));
}

static void start_before_the_buffer(wp_core *core, int error) {
  add_one(words(core, 1, 4), start_of(&result), wp_dense(&source, -32 * error));
}

static void write_past_the_end(wp_core *core, int error) {
  wp_ub_copy(wp_counted(core, WP_INT32, REPEATS * LANES + error), start_of(&result), wp_scalar(0));
}

static void widen_past_the_end(wp_core *core, int error) {
  wp_ub_cast(wp_repeated(core, WP_INT64, 1, 4 + error), WP_INT64, wp_dense(&result, BYTES - 32), WP_INT32,
             start_of(&source));
}

static void compare_past_the_end(wp_core *core, int error) {
  wp_ub_compare(words(core, REPEATS - 1 + error, ROW), start_of(&bits), start_of(&source), WP_V_EQUAL,
                wp_scalar(0));
}

static void select_without_bits(wp_core *core, int error) {
  compare_past_the_end(core, 0);
  wp_ub_select(words(core, REPEATS - 1 + error, ROW), start_of(&result), start_of(&bits), start_of(&source),
               wp_scalar(0));
}

static void select_by_unwritten_bits(wp_core *core, int error) {
  wp_ub_compare(words(core, 1, ROW), start_of(&bits), start_of(&source), WP_V_EQUAL, wp_scalar(0));
  wp_ub_select(words(core, 1 + error, ROW), start_of(&result), start_of(&bits), start_of(&source),
               wp_scalar(0));
}

static void overlap_in_part(wp_core *core, int error) {
  add_one(words(core, 1, 8 + error), wp_dense(&source, 32), start_of(&source));
}

static void read_an_earlier_repeat(wp_core *core, int error) {
  add_one(words(core, 2, ROW), wp_strided(&source, 0, error ? 0 : 8), wp_strided(&source, 0, error ? 0 : 8));
}

static void read_an_unwritten_lane(wp_core *core, int error) {
  add_one(words(core, REPEATS, ROW + error), start_of(&result), start_of(&source));
}

static void read_an_unwritten_block(wp_core *core, int error) {
  add_one(words(core, 1, 16), start_of(&result), (wp_ub_operand){&source, 0, 8 - error});
}

static void read_between_written_blocks(wp_core *core, int error) {
  wp_ub_copy(words(core, 1, 16), (wp_ub_operand){&result, 0, 2}, wp_scalar(0));
  add_one(words(core, 1, 8 + error), start_of(&wide), start_of(&result));
}

static void reduce_an_unwritten_lane(wp_core *core, int error) {
  wp_ub_reduce_max(wp_repeated(core, WP_FLOAT32, 1, ROW + error), start_of(&result), start_of(&bits),
                   start_of(&source));
}

static void reduce_past_the_end(wp_core *core, int error) {
  wp_ub_reduce_max(wp_repeated(core, WP_FLOAT32, 6 + error, ROW), start_of(&result), start_of(&bits),
                   wp_strided(&source, 0, 0));
}

static void transpose_past_the_end(wp_core *core, int error) {
  wp_ub_transpose(core, WP_INT32, 1, (wp_block_list){start_of(&result), 24 + error},
                  (wp_block_list){start_of(&source), 8});
}

// The source's third block is written in its first half.
static void use_what_a_transposition_lacked(wp_core *core, int error) {
  wp_ub_transpose(core, WP_INT32, 1, (wp_block_list){start_of(&result), 8},
                  (wp_block_list){start_of(&source), 8});
  add_one(words(core, 1, 3), start_of(&wide), wp_dense(&result, 32 * (3 + error)));
}

static void load(wp_core *core, wp_dma_loop rows, int64_t slices) {
  static char input[256];
  core->global[WP_INPUT] = (wp_region){input, sizeof input};
  wp_dma_load(core, &(wp_dma){WP_INPUT, 0, result, 0, 16, {rows, {slices, 128, 128}, {.count = 1}}});
}

static void load_in_two_loops(wp_core *core, int error) { load(core, (wp_dma_loop){2, 16, 32}, 1 + error); }
static void load_packed_rows(wp_core *core, int error) {
  load(core, (wp_dma_loop){2, 16, 32 - 16 * error}, 1);
}

static void load_across_a_long_gap(wp_core *core, int error) {
  load(core, (wp_dma_loop){2, 16 + ((int64_t)error << 32), 32}, 1);
}

static const struct {
  void (*function)(wp_core *core, int error);
  const char *check, *buffer, *rule;
} faults[] = {
    {repeat_too_often, "operands", "wide", "range"},
    {stride_too_far, "operands", "wide", "range"},
    {copy_too_far, "operands", "wide", "range"},
    {start_off_a_block, "operands", "source", "alignment"},
    {start_before_the_buffer, "ub_bounds", "source"},
    {write_past_the_end, "operands", "result", "reach"},
    {widen_past_the_end, "operands", "result", "reach"},
    {compare_past_the_end, "operands", "bits", "reach"},
    {select_without_bits, "operands", "bits", "select_mask_length"},
    {select_by_unwritten_bits, "uninitialized_read", "bits"},
    {overlap_in_part, "operands", "source", "overlap"},
    {read_an_earlier_repeat, "operands", "source", "overlap"},
    {read_an_unwritten_lane, "uninitialized_read", "source"},
    {read_an_unwritten_block, "uninitialized_read", "source"},
    {read_between_written_blocks, "uninitialized_read", "result"},
    {reduce_an_unwritten_lane, "uninitialized_read", "source"},
    {reduce_past_the_end, "ub_bounds", "bits"},
    {transpose_past_the_end, "operands", "result", "reach"},
    {use_what_a_transposition_lacked, "uninitialized_read", "result"},
    {load_in_two_loops, "dma_limits", "result"},
    {load_packed_rows, "alignment", "result"},
    {load_across_a_long_gap, "dma_limits", "result"},
};

static wp_error outcome_of(int row, bool has_data, int error) {
  wp_core *core = core_with_rows(WP_ISA_PORTABLE, has_data);
  faults[row].function(core, error);
  wp_error fault = core->monitor->fault;
  wp_core_release(core);
  return fault;
}

START_TEST(a_faulty_function_is_caught_and_a_sound_one_is_not) {
  for (int has_data = 0; has_data < 2; has_data++) {
    wp_error fault = outcome_of(_i, has_data, 0);
    ck_assert_msg(fault.code == WP_OK, "%s", fault.message);
    fault = outcome_of(_i, has_data, 1);
    if (!has_data && strcmp(faults[_i].check, "uninitialized_read") == 0) {
      ck_assert_int_eq(fault.code, WP_OK);
      continue;
    }
    ck_assert_str_eq(detail_at(&fault, "check").text, faults[_i].check);
    ck_assert_str_eq(detail_at(&fault, "buffer").text, faults[_i].buffer);
    if (faults[_i].rule) ck_assert_str_eq(detail_at(&fault, "rule").text, faults[_i].rule);
  }
}

START_TEST(strides_pick_blocks_and_a_mask_spares_the_other_lanes) {
  if (!wp_isa_available(_i)) return;
  wp_core *core = core_with_rows(_i, true);
  wp_ub_copy(wp_counted(core, WP_INT32, REPEATS * LANES), start_of(&result), wp_scalar(7));
  add_one(words(core, 2, 11), wp_strided(&result, 0, 2), (wp_ub_operand){&source, 0, 8, 1});
  const uint64_t expected[] = {1, 2, 3, 4,  5,  6,  7,  8,  65, 66, 67, 7,  7,  7,
                               7, 7, 9, 10, 11, 12, 13, 14, 15, 16, 73, 74, 75, 7};
  for (int i = 0; i < WP_COUNT(expected); i++)
    ck_assert_uint_eq(wp_scalar_load(core, &result, i, 4), expected[i]);
  wp_core_release(core);
}

START_TEST(a_scalar_fills_lanes_of_any_width) {
  static const wp_dtype types[] = {WP_INT8, WP_INT16, WP_INT32, WP_INT64};
  wp_core *core = core_with_rows(WP_ISA_PORTABLE, true);
  for (int i = 0; i < WP_COUNT(types); i++) {
    wp_ub_copy(wp_counted(core, types[i], 2), start_of(&result), wp_scalar(7));
    ck_assert_uint_eq(wp_scalar_load(core, &result, 1, wp_dtypes[types[i]].bytes), 7);
  }
  wp_core_release(core);
}

START_TEST(a_reduction_finds_the_first_of_equal_zeros_and_of_nans) {
  static const float rows[2][8] = {{-1, -0.0F, 0, -INFINITY, -2, -2, -2, 9}, {INFINITY, 1, 2, NAN, -NAN}};
  if (!wp_isa_available(_i)) return;
  wp_core *core = core_with_rows(_i, true);
  for (int i = 0; i < 16; i++) wp_scalar_store(core, &source, i, 4, wp_float_bits(rows[i / 8][i % 8]));
  wp_ub_reduce_max(wp_repeated(core, WP_FLOAT32, 2, 7), start_of(&result), start_of(&bits),
                   wp_strided(&source, 0, 1));
  ck_assert_uint_eq(wp_scalar_load(core, &result, 0, 4), wp_float_bits(-0.0F));
  ck_assert_uint_eq(wp_scalar_load(core, &bits, 0, 4), 1);
  ck_assert_uint_eq(wp_scalar_load(core, &bits, 1, 4), 3);
  wp_core_release(core);
}

START_TEST(instructions_count_their_repeats_lanes_and_conflicts) {
  wp_core *core = core_with_rows(WP_ISA_PORTABLE, false);
  wp_ub_copy(wp_counted(core, WP_INT32, 70), start_of(&wide), wp_scalar(0));
  wp_ub_copy(words(core, 3, LANES), (wp_ub_operand){&wide, 0, 16, 1}, wp_scalar(0));
  reduce_past_the_end(core, 0);
  transpose_past_the_end(core, 0);
  const int64_t *counted = core->monitor->counted.of;
  ck_assert_int_eq(counted[WP_UB_VECTOR_INSTRUCTIONS], 4);
  ck_assert_int_eq(counted[WP_UB_VECTOR_REPEATS], 2 + 3);
  ck_assert_int_eq(counted[WP_UB_REDUCTION_REPEATS], 6);
  ck_assert_int_eq(counted[WP_UB_TRANSPOSE_REPEATS], 1);
  ck_assert_int_eq(counted[WP_UB_VECTOR_CONFLICTS], 3 * 7);
  ck_assert_int_eq(counted[WP_VECTOR_ACTIVE_LANES], 70 + 3 * LANES + 6 * ROW + 2 * LANES);
  wp_core_release(core);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_faulty_function_is_caught_and_a_sound_one_is_not, 0, WP_COUNT(faults));
  tcase_add_loop_test(tests, strides_pick_blocks_and_a_mask_spares_the_other_lanes, 0, WP_ISA_COUNT);
  tcase_add_test(tests, a_scalar_fills_lanes_of_any_width);
  tcase_add_loop_test(tests, a_reduction_finds_the_first_of_equal_zeros_and_of_nans, 0, WP_ISA_COUNT);
  tcase_add_test(tests, instructions_count_their_repeats_lanes_and_conflicts);
}
