#include "tests/support/random_jobs.h"

#include <string.h>

#include "tests/support/jobs.h"
#include "tests/support/random.h"
#include "tests/support/reference.h"

static const char *const dtypes[] = {"float32", "float16", "bfloat16"};
static const char *const index_dtypes[] = {"int32", "int64"};
static const int64_t core_counts[] = {1, 2, 7, 56, 64, 64, 1024};
static const int64_t ub_sizes[] = {16384, 20000, 65536, 245760, 253952, 262144};

static int64_t within(interval range, uint64_t *random) {
  return random_between(random, range.low, range.high);
}

static void append(wp_list *list, int64_t value) {
  list->given = true;
  list->values[list->count++] = value;
}

static void add_axis(wp_job *job, const job_family *family, int position, bool padded, bool dilated,
                     uint64_t *random) {
  reference_axis axis = {0};
  axis.kernel = within(family->kernel[position], random);
  axis.stride = within(family->stride[position], random);
  axis.padding = padded ? random_between(random, 0, axis.kernel / 2) : 0;
  axis.dilation = dilated ? random_between(random, 1, 3) : 1;
  int64_t span =
      (within(family->outputs[position], random) - 1) * axis.stride + (axis.kernel - 1) * axis.dilation + 1;
  // The last window may end before the input does or, in ceil_mode, after its padding.
  int64_t slack = random_one_in(random, 2) ? 0 : random_between(random, 1 - axis.stride, axis.stride - 1);
  axis.input = wp_max(span - 2 * axis.padding + slack, 1);
  while (reference_extent(axis, job->ceil_mode.value) < 1) axis.input++;
  append(&job->shape, axis.input);
  append(&job->kernel_size, axis.kernel);
  append(&job->stride, axis.stride);
  append(&job->padding, axis.padding);
  append(&job->dilation, axis.dilation);
}

static wp_job draw_job(const job_family *family, bool flat, bool channels_last, bool padded, bool dilated,
                       uint64_t *random) {
  wp_job job = {.ceil_mode = NUMBER(random_one_in(random, 3))};
  job.cores = (wp_number)NUMBER(RANDOM_ROW(random, core_counts));
  job.ub_bytes = (wp_number)NUMBER(family->ub_bytes ? family->ub_bytes : RANDOM_ROW(random, ub_sizes));
  set_word(job.op, flat ? "max_pool2d" : "max_pool3d");
  set_word(job.dtype, RANDOM_ROW(random, dtypes));
  set_word(job.index_dtype, RANDOM_ROW(random, index_dtypes));
  if (channels_last) set_word(job.data_format, flat ? "NHWC" : "NDHWC");
  int64_t channels = within(family->channels, random);
  if (!random_one_in(random, 6)) append(&job.shape, random_between(random, 1, 2));
  if (!channels_last) append(&job.shape, channels);
  for (int position = flat ? 1 : 0; position < 3; position++)
    add_axis(&job, family, position, padded, dilated, random);
  if (channels_last) append(&job.shape, channels);
  return job;
}

wp_job random_job(const job_family *family, uint64_t *random) {
  bool flat = random_one_in(random, 6), channels_last = random_one_in(random, 3);
  bool padded = random_one_in(random, 2), dilated = random_one_in(random, 5);
  return draw_job(family, flat, channels_last, padded, dilated, random);
}

wp_job random_2d_job(const job_family *family, bool channels_last, bool padded, uint64_t *random) {
  return draw_job(family, true, channels_last, padded, false, random);
}

static void draw_shapes(wp_job *job, uint64_t *random) {
  static const int64_t rows[] = {1, 2, 3, 15, 16, 33, 64, 257, 1100, 4500};
  int rank = (int)random_between(random, 1, WP_MAX_RANK);
  int64_t dims[WP_MAX_RANK];
  int64_t elements = dims[rank - 1] = RANDOM_ROW(random, rows);
  for (int axis = rank - 2; axis >= 0; axis--) {
    int64_t most = elements < 1500 ? 5 : 2;
    if (elements >= 5000) most = 1;
    dims[axis] = random_between(random, 1, most);
    elements *= dims[axis];
  }
  for (int i = 0; i < job->shapes.count; i++) {
    wp_list *shape = &job->shapes.lists[i];
    bool whole = random_one_in(random, 3);
    *shape = (wp_list){true, whole ? rank : (int)random_between(random, 0, rank)};
    for (int axis = 0; axis < shape->count; axis++)
      shape->values[axis] = whole || !random_one_in(random, 3) ? dims[rank - shape->count + axis] : 1;
  }
}

#define COMMON(op) \
  {op, "float32"}, {op, "float16"}, {op, "bfloat16"}, {op, "int8"}, { op, "int32" }

static const struct {
  const char *op, *dtype;
} kinds[] = {COMMON("div"),    {"div", "uint8"},    {"div", "complex32"}, {"div", "complex64"},
             COMMON("add"),    {"add", "int64"},    COMMON("maximum"),    {"maximum", "int64"},
             COMMON("select"), {"select", "uint8"}, {"select", "int64"}};

const int elementwise_kind_count = WP_COUNT(kinds);

wp_job random_elementwise_job(int kind, uint64_t *random) {
  wp_job job = {.shapes = {true, strcmp(kinds[kind].op, "select") == 0 ? 3 : 2},
                .cores = NUMBER(random_between(random, 1, 70))};
  set_word(job.op, kinds[kind].op);
  set_word(job.dtype, kinds[kind].dtype);
  draw_shapes(&job, random);
  job.ub_bytes = (wp_number){random_one_in(random, 2), 32768};
  job.override.tile_elements = (wp_number){random_one_in(random, 3), random_between(random, 1, 256)};
  job.override.double_buffer = (wp_number){random_one_in(random, 4), false};
  job.override.block_dim = (wp_number){random_one_in(random, 4), random_between(random, 1, 200)};
  return job;
}

wp_isa random_isa(uint64_t *random) {
  wp_isa isa = (wp_isa)random_between(random, 0, WP_ISA_COUNT - 1);
  while (!wp_isa_available(isa)) isa--;
  return isa;
}

wp_slice random_slice(uint64_t *random) {
  const int threads = (int)random_between(random, 1, 3);
  return (wp_slice){threads, random_one_in(random, 2) ? INT64_MAX : 0};
}
