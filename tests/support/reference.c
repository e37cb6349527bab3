#include "tests/support/reference.h"

#include <math.h>
#include <strings.h>

#include "emulator/base/half.h"

double element_at(wp_dtype dtype, const void *data, int64_t element) {
  switch (dtype) {
    case WP_FLOAT32: return ((const float *)data)[element];
    case WP_FLOAT16: return wp_float16_to_float(((const uint16_t *)data)[element]);
    case WP_BFLOAT16: return wp_bfloat16_to_float(((const uint16_t *)data)[element]);
    case WP_INT8: return ((const int8_t *)data)[element];
    case WP_INT16: return ((const int16_t *)data)[element];
    case WP_UINT16: return ((const uint16_t *)data)[element];
    case WP_UINT32: return ((const uint32_t *)data)[element];
    case WP_UINT64: return (double)((const uint64_t *)data)[element];
    case WP_INT32: return ((const int32_t *)data)[element];
    case WP_INT64: return (double)((const int64_t *)data)[element];
    default: return ((const uint8_t *)data)[element];
  }
}

int64_t reference_extent(reference_axis axis, bool ceil_mode) {
  int64_t room = axis.input + 2 * axis.padding - axis.dilation * (axis.kernel - 1) - 1;
  if (ceil_mode) room += axis.stride - 1;
  if (room < 0) return 0;
  int64_t extent = room / axis.stride + 1;
  return ceil_mode && (extent - 1) * axis.stride >= axis.input + axis.padding ? extent - 1 : extent;
}

static int64_t attribute(const wp_list *list, int position, int64_t otherwise) {
  if (list->count == 0) return otherwise;
  return list->values[list->count == 1 ? 0 : position];
}

static wp_dtype dtype_named(const char *name, wp_dtype otherwise) {
  return *name ? (wp_dtype)wp_name_find(WP_NAMES(wp_dtypes), name) : otherwise;
}

reference_pool reference_from_job(const wp_job *job) {
  reference_pool pool = {
      .dtype = dtype_named(job->dtype, WP_FLOAT32),
      .index_dtype = dtype_named(job->index_dtype, WP_INT32),
      .channels_last = !strcasecmp(job->data_format, "NDHWC") || !strcasecmp(job->data_format, "NHWC"),
      .axes = {{.input = 1, .output = 1, .kernel = 1, .stride = 1, .dilation = 1}},
      .out_shape.rank = job->shape.count};
  int64_t *dims = pool.out_shape.dims;
  memcpy(dims, job->shape.values, sizeof pool.out_shape.dims);
  int pooled = strcasecmp(job->op, "max_pool2d") ? 3 : 2;
  int first = job->shape.count - pooled - pool.channels_last;
  pool.channels = dims[pool.channels_last ? first + pooled : first - 1];
  for (int i = 0; i < pooled; i++) {
    reference_axis *axis = &pool.axes[3 - pooled + i];
    axis->input = dims[first + i];
    axis->kernel = attribute(&job->kernel_size, i, 1);
    axis->stride = attribute(&job->stride, i, axis->kernel);
    axis->padding = attribute(&job->padding, i, 0);
    axis->dilation = attribute(&job->dilation, i, 1);
    axis->output = dims[first + i] = reference_extent(*axis, job->ceil_mode.value);
  }
  return pool;
}

typedef struct {
  int64_t first, end, step;
} tap_range;

static tap_range taps_of(const reference_axis *axis, int64_t output) {
  int64_t start = output * axis->stride - axis->padding;
  int64_t skipped = start < 0 ? wp_ceil_div(-start, axis->dilation) : 0;
  int64_t end = wp_min(start + (axis->kernel - 1) * axis->dilation + 1, axis->input);
  return (tap_range){start + skipped * axis->dilation, end, axis->dilation};
}

reference_result reference_output(const reference_pool *pool, const void *input, int64_t element) {
  int64_t interleaved = pool->channels_last ? pool->channels : 1;
  int64_t channel = element % interleaved, outer = element / interleaved;
  tap_range taps[3];
  for (int i = 2; i >= 0; i--) {
    taps[i] = taps_of(&pool->axes[i], outer % pool->axes[i].output);
    outer /= pool->axes[i].output;
  }
  int64_t height = pool->axes[1].input, width = pool->axes[2].input;
  int64_t plane = pool->axes[0].input * height * width;
  reference_result best = {-INFINITY, (taps[0].first * height + taps[1].first) * width + taps[2].first};
  for (int64_t d = taps[0].first; d < taps[0].end; d += taps[0].step) {
    for (int64_t h = taps[1].first; h < taps[1].end; h += taps[1].step) {
      for (int64_t w = taps[2].first; w < taps[2].end; w += taps[2].step) {
        int64_t index = (d * height + h) * width + w;
        double value = element_at(pool->dtype, input, (outer * plane + index) * interleaved + channel);
        if (value > best.value || isnan(value)) best = (reference_result){value, index};
      }
    }
  }
  return best;
}
