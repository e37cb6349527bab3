#include "tests/support/random_jobs.h"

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

wp_job random_job(const job_family *family, uint64_t *random) {
  bool flat = random_one_in(random, 6), channels_last = random_one_in(random, 3);
  bool padded = random_one_in(random, 2), dilated = random_one_in(random, 5);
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
  for (int position = flat; position < 3; position++)
    add_axis(&job, family, position, padded, dilated, random);
  if (channels_last) append(&job.shape, channels);
  return job;
}
