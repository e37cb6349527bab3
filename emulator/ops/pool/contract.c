// The operator's contract. Sizes are checked here, once; planners and kernels rely on it.
#include <string.h>

#include "emulator/ops/pool/pool.h"

_Static_assert(sizeof(wp_pool) <= WP_PROBLEM_BYTES, "the problem must fit in a plan");

static const char axis_letters[] = "DHW";

// How many of the axes D, H, W a job spells out, and what its layouts are called.
typedef struct {
  int axes;
  const char *formats[2];  // channels first, channels last
} spelling;

static const spelling spellings[] = {[2] = {2, {"NCHW", "NHWC"}}, [3] = {3, {"NCDHW", "NDHWC"}}};

static bool read_input(wp_pool *pool, const spelling *form, const wp_tensor_type *type, wp_error *error) {
  const wp_shape *shape = &type->shape;
  if (type->dtype != WP_FLOAT32 && type->dtype != WP_FLOAT16 && type->dtype != WP_BFLOAT16) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "dtype is %s; pooling takes float32, float16 or bfloat16",
                   wp_dtypes[type->dtype].name);
  }
  const char *format = form->formats[pool->channels_last];
  int batch_axes = shape->rank - form->axes - 1;
  if (batch_axes != 0 && batch_axes != 1) {
    return wp_fail(
        error, WP_INVALID_ARGUMENT, "shape is %s, of rank %d; it must have rank %d (%s) or %d (%s)",
        wp_format_shape(shape).text, shape->rank, form->axes + 2, format, form->axes + 1, format + 1);
  }
  for (int axis = batch_axes; axis < shape->rank; axis++) {
    if (shape->dims[axis] == 0) {
      return wp_fail(error, WP_INVALID_ARGUMENT, "shape is %s; only the batch may be empty, not %c",
                     wp_format_shape(shape).text, format[axis + 1 - batch_axes]);
    }
  }
  pool->dtype = type->dtype;
  pool->value_bytes = wp_dtypes[type->dtype].bytes;
  pool->batch = batch_axes ? shape->dims[0] : 1;
  pool->channels = shape->dims[pool->channels_last ? shape->rank - 1 : batch_axes];
  pool->geometry.input[WP_D] = 1;
  memcpy(pool->geometry.input + WP_AXES - form->axes, shape->dims + batch_axes + !pool->channels_last,
         (size_t)form->axes * sizeof pool->geometry.input[0]);
  pool->planes = pool->batch * pool->channels;
  pool->plane = wp_volume(pool->geometry.input);
  return true;
}

// Expands the shorthand into `values`, whose axes keep their defaults if the list was not given.
static bool read_attribute(const char *field, const wp_list *list, int axes, int64_t least,
                           int64_t values[WP_AXES], wp_error *error) {
  if (!list->given) return true;
  if (list->count != 1 && list->count != axes) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "%s is %s; it must have 1 or %d values", field,
                   wp_format_list(list->values, list->count).text, axes);
  }
  for (int i = 0; i < axes; i++) {
    int64_t value = list->values[list->count == 1 ? 0 : i];
    if (value < least || value > INT32_MAX) {
      return wp_fail(error, WP_INVALID_ARGUMENT, "%s is %s; each value must be from %ld to %d", field,
                     wp_format_list(list->values, list->count).text, least, INT32_MAX);
    }
    values[WP_AXES - axes + i] = value;
  }
  return true;
}

static bool read_window(wp_pool *pool, const wp_job *job, int axes, wp_error *error) {
  if (!job->kernel_size.given) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "kernel_size is missing; pooling needs 1 or %d values", axes);
  }
  for (int axis = 0; axis < WP_AXES; axis++) pool->geometry.kernel[axis] = pool->geometry.dilation[axis] = 1;
  if (!read_attribute("kernel_size", &job->kernel_size, axes, 1, pool->geometry.kernel, error)) return false;
  memcpy(pool->geometry.stride, pool->geometry.kernel, sizeof pool->geometry.stride);
  pool->ceil_mode = wp_number_or(job->ceil_mode, false);
  return (job->stride.count == 0 ||
          read_attribute("stride", &job->stride, axes, 1, pool->geometry.stride, error)) &&
         read_attribute("padding", &job->padding, axes, 0, pool->geometry.padding, error) &&
         read_attribute("dilation", &job->dilation, axes, 1, pool->geometry.dilation, error);
}

// Attributes are below 2^31 and extents below 2^56, so nothing here can overflow.
static bool size_output(wp_pool *pool, int axis, wp_error *error) {
  int64_t input = pool->geometry.input[axis];
  int64_t kernel = pool->geometry.kernel[axis];
  int64_t stride = pool->geometry.stride[axis];
  int64_t padding = pool->geometry.padding[axis];
  if (padding > kernel / 2) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "padding is %ld on axis %c; it may be at most half of kernel_size %ld", padding,
                   axis_letters[axis], kernel);
  }
  int64_t reach = pool->geometry.dilation[axis] * (kernel - 1) + 1;
  int64_t slack = input + 2 * padding - reach + (pool->ceil_mode ? stride - 1 : 0);
  if (slack < 0) {
    return wp_fail(
        error, WP_INVALID_ARGUMENT,
        "kernel_size is %ld on axis %c, and with dilation %ld spans %ld, but the padded input has only %ld; "
        "every output extent must be at least 1",
        kernel, axis_letters[axis], pool->geometry.dilation[axis], reach, input + 2 * padding);
  }
  int64_t last = slack / stride;
  pool->geometry.output[axis] = last + 1 - (pool->ceil_mode && last * stride >= input + padding);
  return true;
}

static bool type_outputs(wp_pool *pool, const wp_job *job, int axes, wp_plan_summary *summary,
                         wp_error *error) {
  static const char *const index_names[] = {"int32", "int64"};
  int wide = wp_word_choose(WP_NAMES(index_names), "index_dtype", job->index_dtype, error);
  if (wide < 0) return false;
  if (!wide && pool->plane > INT32_MAX) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "index_dtype is int32, but a plane has %ld elements; from 2^31 on it must be int64",
                   pool->plane);
  }
  pool->index_bytes = wide ? 8 : 4;
  wp_shape shape = summary->inputs[0].shape;
  memcpy(shape.dims + shape.rank - axes - pool->channels_last, pool->geometry.output + WP_AXES - axes,
         (size_t)axes * sizeof shape.dims[0]);
  summary->output_count = 2;
  summary->outputs[0] = (wp_tensor_type){pool->dtype, shape};
  summary->outputs[1] = (wp_tensor_type){wide ? WP_INT64 : WP_INT32, shape};
  if (!wp_tensor_type_check(&summary->outputs[1], "the shape of the indices", error)) return false;
  pool->outputs = wp_shape_elements(&shape);
  return true;
}

// Only a dilation beyond the extent can step over the whole input, and that leaves at most two outputs.
static void flag_empty_windows(wp_plan *plan, const wp_pool *pool) {
  for (int axis = 0; axis < WP_AXES; axis++) {
    int64_t dilation = pool->geometry.dilation[axis];
    if (dilation <= pool->geometry.input[axis] || pool->geometry.padding[axis] == 0) continue;
    for (int64_t output = 0; output < pool->geometry.output[axis]; output++) {
      int64_t start = output * pool->geometry.stride[axis] - pool->geometry.padding[axis];
      if (start >= 0 || start + wp_round_up(-start, dilation) < pool->geometry.input[axis]) continue;
      wp_plan_flag(
          plan, WP_HAZARD_EMPTY_WINDOW,
          "dilation %ld steps over all %ld inputs on axis %c, so output %ld there is -inf, with an index "
          "that may lie outside the plane",
          dilation, pool->geometry.input[axis], axis_letters[axis], output);
      return;
    }
  }
}

static bool validate(wp_plan *plan, const wp_job *job, const wp_tensor_type *inputs, int count,
                     wp_error *error) {
  const spelling *form = &spellings[plan->op->variant];
  int format = wp_word_choose(WP_NAMES(form->formats), "data_format", job->data_format, error);
  if (format < 0) return false;
  wp_pool *pool = (wp_pool *)plan->problem;
  *pool = (wp_pool){.channels_last = format == 1};
  wp_plan_summary *summary = &plan->summary;

  if (!wp_pool_take_rules(plan, pool, error) || !wp_plan_take_input(plan, count ? inputs : NULL, error) ||
      !read_input(pool, form, &summary->inputs[0], error) || !read_window(pool, job, form->axes, error)) {
    return false;
  }
  for (int axis = 0; axis < WP_AXES; axis++) {
    if (!size_output(pool, axis, error)) return false;
  }
  if (!type_outputs(pool, job, form->axes, summary, error)) return false;
  summary->taps = wp_mul_sat(pool->outputs, wp_pool_window_taps(pool));
  if (pool->outputs > 0) flag_empty_windows(plan, pool);
  return true;
}

static const char *const keys[] = {"shape",       "kernel_size", "stride", "padding", "dilation", "ceil_mode",
                                   "data_format", "index_dtype", "rules",  "tiling",  NULL};

#define MAX_POOL(axes)                                                                                     \
  .inputs = {"x"}, .outputs = {"values", "indices"}, .kernel_tensors = {"x", "y", "argmax"}, .keys = keys, \
  .shape_key = "shape", .validate = validate, .planners = wp_max_pool_planners, .variant = (axes)

const wp_operator wp_max_pool3d_operator = {
    .name = "max_pool3d",
    .summary = "3-D max pooling; gives values and argmax indices",
    MAX_POOL(3),
};

const wp_operator wp_max_pool2d_operator = {
    .name = "max_pool2d",
    .summary = "max_pool3d at depth 1",
    MAX_POOL(2),
};

int64_t wp_pool_window_taps(const wp_pool *pool) {
  int64_t taps = 1;
  for (int axis = 0; axis < WP_AXES; axis++) {
    taps *=
        wp_most_taps(pool->geometry.input[axis], pool->geometry.kernel[axis], pool->geometry.dilation[axis]);
  }
  return taps;
}

bool wp_pool_is_planar(const wp_plan *plan, wp_note *reason) {
  return !wp_pool_of(plan)->channels_last ||
         wp_verdict(false, reason, "data_format is NDHWC (channels last); it needs NCDHW");
}

bool wp_pool_is_dense(const wp_plan *plan, wp_note *reason) {
  const wp_pool *pool = wp_pool_of(plan);
  if (!wp_pool_is_planar(plan, reason)) return false;
  if (wp_volume(pool->geometry.dilation) == 1) return true;
  return wp_verdict(false, reason, "dilation is %s; it needs 1 on every axis",
                    wp_format_list(pool->geometry.dilation, WP_AXES).text);
}
