// Small jobs of kinds that have broken other pooling code. Their answers are written out, so they check the
// reference as well.
#include <math.h>
#include <string.h>

#include "tests/support/pooling.h"
#include "tests/support/suite.h"

typedef struct {
  wp_job job;
  float input[24];
  int count;
  reference_result outputs[8];
} worked_example;

static const worked_example examples[] = {
    {{"ceil_mode adds no window beyond the input", .shape = LIST(1, 1, 1, 1, 2), .kernel_size = LIST(1),
      .stride = LIST(1, 1, 2), .ceil_mode = NUMBER(1)},
     {3, 4},
     1,
     {{3, 0}}},
    {{"ceil_mode admits an overhanging kernel", .shape = LIST(1, 1, 1, 1, 2), .kernel_size = LIST(1, 1, 3),
      .ceil_mode = NUMBER(1)},
     {3, 4},
     1,
     {{4, 1}}},
    {{"both taps miss the input", .shape = LIST(1, 1, 1, 1, 1), .kernel_size = LIST(1, 1, 2),
      .stride = LIST(1), .padding = LIST(0, 0, 1), .dilation = LIST(1, 1, 2)},
     {3},
     1,
     {{-INFINITY, 1}}},
    {{"the last NaN wins", .shape = LIST(1, 1, 2, 2, 4), .kernel_size = LIST(2)},
     {NAN, 9, 1, 2, 3, 4, 5, 6, 7, NAN, 8, 1, INFINITY, 2, 3, 4},
     2,
     {{NAN, 9}, {8, 10}}},
    {{"negative values survive", .shape = LIST(1, 1, 1, 1, 3), .kernel_size = LIST(1)},
     {-2, -3e38F, -1e-45F},
     3,
     {{-2, 0}, {-3e38F, 1}, {-1e-45F, 2}}},
    {{"the first zero keeps its sign", .shape = LIST(1, 1, 1, 1, 3), .kernel_size = LIST(1, 1, 2),
      .stride = LIST(1)},
     {-0.0F, 0, -0.0F},
     2,
     {{-0.0, 0}, {0, 1}}},
    {{"a tie gives the first tap, in all 8 bytes", .shape = LIST(1, 1, 2, 2, 2), .kernel_size = LIST(2),
      .index_dtype = "int64"},
     {1, 1, 1, 5, 5, 1, 5, 5},
     1,
     {{5, 3}}},
    {{"padding never wins", .shape = LIST(1, 1, 1, 2, 3), .kernel_size = LIST(1, 3, 3), .stride = LIST(2),
      .padding = LIST(0, 1, 1)},
     {-INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY},
     2,
     {{-INFINITY, 0}, {-INFINITY, 1}}},
    {{"indices restart in each plane", .shape = LIST(2, 2, 1, 1, 2), .kernel_size = LIST(1, 1, 2)},
     {1, 2, 4, 3, 5, 6, 8, 7},
     4,
     {{2, 1}, {4, 0}, {6, 1}, {8, 0}}},
    {{"indices leave out the channel", .shape = LIST(1, 1, 1, 3, 2), .kernel_size = LIST(1, 1, 3),
      .data_format = "NDHWC"},
     {1, 2, 3, 9, 8, 4},
     2,
     {{8, 2}, {9, 1}}},
    {{"indices count along rows", .shape = LIST(1, 1, 1, 4, 6), .kernel_size = LIST(1, 2, 3)},
     {[1] = 1, [9] = 2, [14] = 3, [22] = 4},
     4,
     {{1, 1}, {2, 9}, {3, 14}, {4, 22}}},
    {{"three unequal axes keep their order", .shape = LIST(1, 1, 2, 3, 4), .kernel_size = LIST(1, 2, 2),
      .stride = LIST(1, 1, 2)},
     {[4] = 1, [11] = 2, [13] = 3, [18] = 4},
     8,
     {{1, 4}, {0, 2}, {1, 4}, {2, 11}, {3, 13}, {4, 18}, {0, 16}, {4, 18}}},
    {{"values are little-endian", .shape = LIST(1, 1, 1, 1, 4), .kernel_size = LIST(1, 1, 2)},
     {0x1.0001fep0F, 2, 4, 0x1.0001fep1F},
     2,
     {{2, 1}, {4, 2}}},
    {{"an empty batch", .shape = LIST(0, 1, 2, 2, 2), .kernel_size = LIST(2)}},
    {{"an empty batch of 2^31-element samples", .shape = LIST(0, 2, 1024, 1024, 1024),
      .kernel_size = LIST(1)}},
};

START_TEST(worked_examples_give_their_answers) {
  const worked_example *example = &examples[_i];
  pool_case test = pool_case_create(&example->job, 0);
  ck_assert_int_eq(wp_shape_elements(&test.pool.out_shape), example->count);
  memcpy(test.input.data, example->input, wp_tensor_bytes(&test.input.type));
  pool_case_run(&test, WP_ISA_PORTABLE, one_long_slice);
  for (int i = 0; i < example->count; i++) pool_case_expect(&test, i, example->outputs[i]);
  pool_case_verify(&test, 0, example->count);
  pool_case_destroy(&test);
}

START_TEST(the_same_jobs_hold_for_every_strategy_and_fill) {
  for (int fill = 0; fill < wp_fill_patterns.count; fill++) {
    assert_pools_correctly(&examples[_i].job, wp_name_at(wp_fill_patterns, fill), fill);
  }
}

static const wp_job impossible[] = {
    {"kernel longer than the input", .shape = LIST(1, 1, 1, 1, 1), .kernel_size = LIST(1, 1, 2)},
    {"padding within half of the dilated kernel only", .shape = LIST(1, 1, 1, 1, 5),
     .kernel_size = LIST(1, 1, 3), .stride = LIST(1), .padding = LIST(0, 0, 2), .dilation = LIST(1, 1, 2)},
    {"kernel times dilation is 2^59", .shape = LIST(1, 1, 1, 1, 1), .kernel_size = LIST(1 << 29),
     .stride = LIST(1), .dilation = LIST(1 << 30), .ceil_mode = NUMBER(1)},
    {"division by a zero stride", .shape = LIST(1, 1, 1, 1, 1), .kernel_size = LIST(1),
     .stride = LIST(1, 1, 0)},
    {"an extent of 1 only modulo 2^32", .shape = LIST(1, 1, 1, 1, 1), .kernel_size = LIST(1, 1, 65537),
     .stride = LIST(1), .dilation = LIST(1, 1, 65536)},
};

START_TEST(impossible_jobs_are_refused) {
  ck_assert_int_eq(refusal_of(&impossible[_i]).code, WP_INVALID_ARGUMENT);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, worked_examples_give_their_answers, 0, WP_COUNT(examples));
  tcase_add_loop_test(tests, the_same_jobs_hold_for_every_strategy_and_fill, 0, WP_COUNT(examples));
  tcase_add_loop_test(tests, impossible_jobs_are_refused, 0, WP_COUNT(impossible));
}
