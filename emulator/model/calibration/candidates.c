#include "emulator/model/calibration/candidates.h"

#include <stdio.h>

#include "emulator/base/numbers.h"
#include "emulator/model/calibration/random.h"

#define PICK(random, table) ((table)[wp_random_below(random, WP_COUNT(table))])

typedef struct {
  int64_t kernel, stride, padding, dilation;  // a kernel of 0 covers the whole input
} window;

static void set_word(wp_word word, const char *text) { snprintf(word, WP_WORD_BYTES, "%s", text); }

static wp_list list_of_one(int64_t value) { return (wp_list){true, 1, {value}}; }

// From a launch that is all overhead to tensors that overflow L2.
static int64_t draw_elements(uint64_t *random) { return INT64_C(1) << (12 + wp_random_below(random, 16)); }

static void draw_pooling(wp_job *job, uint64_t *random) {
  static const char *const dtypes[] = {"float32", "float16"};
  static const int64_t sides[] = {4, 7, 14, 28, 56, 112, 224, 512};
  static const int64_t channel_counts[] = {1, 3, 16, 64, 256};
  static const window windows[] = {{1, 1, 0, 1},  {2, 2, 0, 1},   {2, 1, 0, 1},   {3, 2, 1, 1}, {3, 1, 1, 1},
                                   {3, 1, 1, 2},  {4, 4, 0, 1},   {5, 1, 2, 1},   {7, 7, 0, 1}, {8, 8, 0, 1},
                                   {13, 1, 6, 1}, {16, 16, 0, 1}, {32, 32, 0, 1}, {0, 0, 0, 1}, {0, 0, 0, 1}};
  const int axes = wp_random_below(random, 3) == 0 ? 3 : 2;
  const bool channels_last = wp_random_below(random, 4) == 0;
  const int64_t side = PICK(random, sides);
  const int64_t channels = PICK(random, channel_counts);
  const window *chosen = &PICK(random, windows);
  set_word(job->op, axes == 2 ? "max_pool2d" : "max_pool3d");
  set_word(job->dtype, PICK(random, dtypes));
  if (channels_last) set_word(job->data_format, axes == 2 ? "NHWC" : "NDHWC");
  if (wp_random_below(random, 3) == 0) set_word(job->index_dtype, "int64");
  job->shape = (wp_list){true, axes + 2, {1, side, side, side, side}};
  job->shape.values[channels_last ? axes + 1 : 1] = channels;
  const int64_t batch = draw_elements(random) / (channels * side * side * (axes == 3 ? side : 1));
  while (2 * job->shape.values[0] <= batch) job->shape.values[0] *= 2;
  job->kernel_size = list_of_one(chosen->kernel ? chosen->kernel : side);
  if (chosen->stride != chosen->kernel) job->stride = list_of_one(chosen->stride);
  if (chosen->padding) job->padding = list_of_one(chosen->padding);
  if (chosen->dilation > 1) job->dilation = list_of_one(chosen->dilation);
}

static void draw_elementwise(wp_job *job, uint64_t *random) {
  static const char *const ops[] = {"add", "div", "maximum"};
  static const char *const dtypes[] = {"float32", "float16", "int32"};
  static const int64_t widths[] = {8, 64, 1024, 4096};
  set_word(job->op, PICK(random, ops));
  set_word(job->dtype, PICK(random, dtypes));
  const int64_t width = PICK(random, widths);
  const int64_t rows = draw_elements(random) / width;
  const wp_list whole = {true, 2, {rows, width}};
  const wp_list seconds[] = {whole, {true, 2, {1, width}}, {true, 2, {rows, 1}}};
  job->shapes = (wp_lists){true, 2, {whole, PICK(random, seconds)}};
}

wp_job wp_candidate_job(const wp_job *device, int number) {
  wp_job job = {.cores = device->cores};
  set_word(job.chip, device->chip);
  set_word(job.revision, device->revision);
  uint64_t random = (uint64_t)number * (uint64_t)number * 0x9e3779b97f4a7c15U;
  if (number % 5 == 0) {
    draw_elementwise(&job, &random);
  } else {
    draw_pooling(&job, &random);
  }
  return job;
}
