#include "tests/support/reference.h"

#include <check.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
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

void set_element(wp_dtype dtype, void *data, int64_t element, double value) {
  switch (dtype) {
    case WP_FLOAT32: ((float *)data)[element] = (float)value; break;
    case WP_FLOAT16: ((uint16_t *)data)[element] = wp_float_to_float16((float)value); break;
    case WP_BFLOAT16: ((uint16_t *)data)[element] = wp_float_to_bfloat16((float)value); break;
    case WP_INT32: ((int32_t *)data)[element] = (int32_t)value; break;
    default: ((int64_t *)data)[element] = (int64_t)value;
  }
}

static double rounded(wp_dtype dtype, float value) {
  union {
    float wide;
    uint16_t narrow;
  } room;
  set_element(dtype, &room, 0, value);
  return element_at(dtype, &room, 0);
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
      .is_average = strcasestr(job->op, "avg"),
      .is_adaptive = strcasestr(job->op, "adaptive"),
      .is_backward = strcasestr(job->op, "backward"),
      .count_include_pad = !job->count_include_pad.given || job->count_include_pad.value,
      .divisor_override = job->divisor_override.given ? job->divisor_override.value : 0,
      .channels_last = !strcasecmp(job->data_format, "NDHWC") || !strcasecmp(job->data_format, "NHWC"),
      .axes = {{.input = 1, .output = 1, .kernel = 1, .stride = 1, .dilation = 1}},
      .out_shape.rank = job->shape.count};
  int64_t *dims = pool.out_shape.dims;
  memcpy(dims, job->shape.values, sizeof pool.out_shape.dims);
  pool.in_shape = pool.out_shape;
  int pooled = strcasestr(job->op, "2d") ? 2 : 3;
  int first = job->shape.count - pooled - (pool.channels_last ? 1 : 0);
  pool.channels = dims[pool.channels_last ? first + pooled : first - 1];
  for (int i = 0; i < pooled; i++) {
    reference_axis *axis = &pool.axes[3 - pooled + i];
    axis->input = dims[first + i];
    axis->kernel = attribute(&job->kernel_size, i, 1);
    axis->stride = attribute(&job->stride, i, axis->kernel);
    axis->padding = attribute(&job->padding, i, 0);
    axis->dilation = attribute(&job->dilation, i, 1);
    axis->output = dims[first + i] =
        pool.is_adaptive ? attribute(&job->output_size, i, 1) : reference_extent(*axis, job->ceil_mode.value);
  }
  return pool;
}

typedef struct {
  int64_t first, end, step;
  int64_t padded_length;
} tap_range;

static tap_range taps_of(const reference_axis *axis, int64_t output) {
  int64_t start = output * axis->stride - axis->padding;
  int64_t skipped = start < 0 ? wp_ceil_div(-start, axis->dilation) : 0;
  int64_t end = start + (axis->kernel - 1) * axis->dilation + 1;
  return (tap_range){start + skipped * axis->dilation, wp_min(end, axis->input), axis->dilation,
                     wp_min(end, axis->input + axis->padding) - start};
}

static tap_range adaptive_taps_of(const reference_axis *axis, int64_t output) {
  int64_t first = output * axis->input / axis->output;
  int64_t end = wp_ceil_div((output + 1) * axis->input, axis->output);
  return (tap_range){first, end, 1, end - first};
}

typedef struct {
  tap_range taps[3];
  int64_t origin, pitch;  // index i of its plane is element origin + i * pitch of x
  int64_t count;          // of taps
} window;

static window window_of(const reference_pool *pool, int64_t element) {
  window found = {.pitch = pool->channels_last ? pool->channels : 1, .count = 1};
  int64_t outer = element / found.pitch, plane = 1;
  for (int i = 2; i >= 0; i--) {
    const reference_axis *axis = &pool->axes[i];
    const tap_range taps = (pool->is_adaptive ? adaptive_taps_of : taps_of)(axis, outer % axis->output);
    found.taps[i] = taps;
    found.count *= taps.first < taps.end ? wp_ceil_div(taps.end - taps.first, taps.step) : 0;
    outer /= axis->output;
    plane *= axis->input;
  }
  found.origin = outer * plane * found.pitch + element % found.pitch;
  return found;
}

static int64_t index_at(const reference_pool *pool, const int64_t at[3]) {
  return (at[0] * pool->axes[1].input + at[1]) * pool->axes[2].input + at[2];
}

// Moves to the next tap in scan order.
static void advance(const window *of, int64_t at[3]) {
  for (int i = 2; i >= 0; i--) {
    at[i] += of->taps[i].step;
    if (at[i] < of->taps[i].end) return;
    at[i] = of->taps[i].first;
  }
}

static float divisor_of(const reference_pool *pool, const window *of) {
  if (pool->divisor_override) return (float)pool->divisor_override;
  if (!pool->count_include_pad) return (float)of->count;
  return (float)(of->taps[0].padded_length * of->taps[1].padded_length * of->taps[2].padded_length);
}

reference_result reference_output(const reference_pool *pool, const void *input, int64_t element) {
  const window of = window_of(pool, element);
  int64_t at[3] = {of.taps[0].first, of.taps[1].first, of.taps[2].first};
  reference_result best = {-INFINITY, index_at(pool, at)};
  float sum = 0;
  for (int64_t tap = 0; tap < of.count; tap++, advance(&of, at)) {
    const int64_t index = index_at(pool, at);
    const double value = element_at(pool->dtype, input, of.origin + index * of.pitch);
    if (value > best.value || isnan(value)) best = (reference_result){value, index};
    sum += (float)value;
  }
  return pool->is_average ? (reference_result){rounded(pool->dtype, sum / divisor_of(pool, &of))} : best;
}

void reference_backward(const reference_pool *pool, const void *grad, const void *indices, void *result) {
  const int64_t inputs = wp_shape_elements(&pool->in_shape), outputs = wp_shape_elements(&pool->out_shape);
  float *sums = calloc((size_t)inputs + 1, sizeof *sums);
  ck_assert_ptr_nonnull(sums);
  for (int64_t element = 0; element < outputs; element++) {
    const window of = window_of(pool, element);
    const float term = (float)element_at(pool->dtype, grad, element);
    if (!pool->is_average) {
      sums[of.origin + (int64_t)element_at(pool->index_dtype, indices, element) * of.pitch] += term;
      continue;
    }
    int64_t at[3] = {of.taps[0].first, of.taps[1].first, of.taps[2].first};
    for (int64_t tap = 0; tap < of.count; tap++, advance(&of, at))
      sums[of.origin + index_at(pool, at) * of.pitch] += term / divisor_of(pool, &of);
  }
  for (int64_t element = 0; element < inputs; element++)
    set_element(pool->dtype, result, element, sums[element]);
  free(sums);
}
