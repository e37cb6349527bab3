// The pooling operators' contract. Sizes are checked here, once; planners and kernels rely on it.
#include <stdio.h>
#include <string.h>

#include "emulator/ops/catalog.h"
#include "emulator/ops/pool/pool.h"

_Static_assert(sizeof(wp_pool) <= WP_PROBLEM_BYTES, "the problem must fit in a plan");

// By the number of axes that a job spells out: channels first, and channels last.
static const char *const formats[][2] = {[2] = {"NCHW", "NHWC"}, [3] = {"NCDHW", "NDHWC"}};

static int axes_of(const wp_operator *op) { return op->variant & WP_POOL_2D ? 2 : 3; }

// The revision's, with the job's changes.
static bool take_rules(wp_plan *plan, wp_rules *rules, wp_error *error) {
  *rules = plan->planner->rules;
  for (int row = 0; row < wp_rule_keys.count; row++) {
    const wp_job_key *key = wp_key_at(wp_rule_keys, row);
    const wp_number changed = *wp_rule_at(&plan->job.rules, key);
    wp_number *rule = wp_rule_at(rules, key);
    if (!changed.given) continue;
    if (!rule->given) {
      wp_error_set(error, WP_INVALID_ARGUMENT,
                   "rules.%s is given, but revision %s has no such rule for %s on chip %s", key->name,
                   wp_revision_names[plan->planner->revision], plan->op->name, plan->device.chip->name);
      wp_mark_unavailable(error, "rules");
      return false;
    }
    const bool counts_threads = rule == &rules->simt_wide_threads;
    const int64_t least = counts_threads || rule == &rules->gather_ub_divisor ? 1 : 0;
    const int64_t most = counts_threads ? WP_MAX_THREADS : INT32_MAX;
    if (changed.value < least || changed.value > most) {
      return wp_fail(error, WP_INVALID_ARGUMENT, "rules.%s is %ld; it must be from %ld to %ld", key->name,
                     changed.value, least, most);
    }
    *rule = changed;
  }
  return true;
}

// Sets the type of x: that of `input`, which the job must not contradict, or else the job's own.
static bool take_input(wp_plan *plan, const wp_tensor_type *input, wp_error *error) {
  wp_job *job = &plan->job;
  wp_tensor_type *type = &plan->summary.inputs[plan->summary.input_count++];
  int dtype = wp_word_choose(WP_NAMES(wp_dtypes), "dtype", job->dtype, error);
  if (dtype < 0) return false;
  *type = (wp_tensor_type){dtype, wp_shape_of(&job->shape)};
  if (!input && !job->shape.given) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "shape is missing; a job needs it or an input tensor");
  }
  if (input && job->dtype[0] && type->dtype != input->dtype) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "dtype is %s, but the input is %s; they must agree",
                   wp_dtypes[dtype].name, wp_dtypes[input->dtype].name);
  }
  if (input && job->shape.given && !wp_shape_equal(&type->shape, &input->shape)) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "shape is %s, but the input's is %s; they must agree",
                   wp_format_shape(&type->shape).text, wp_format_shape(&input->shape).text);
  }
  if (input) {
    // The plan's job stands on its own, without the tensor.
    *type = *input;
    job->shape = wp_list_of(&input->shape);
    snprintf(job->dtype, sizeof job->dtype, "%s", wp_dtypes[input->dtype].name);
  }
  return wp_tensor_type_check(type, "shape", error);
}

// Where D, or in two dimensions H, lies in a tensor's shape.
static int first_window_axis(const wp_pool *pool, const wp_shape *shape) {
  return shape->rank - pool->axes - (pool->channels_last ? 1 : 0);
}

static bool read_input(wp_pool *pool, const wp_tensor_type *type, wp_error *error) {
  const wp_shape *shape = &type->shape;
  if (type->dtype != WP_FLOAT32 && type->dtype != WP_FLOAT16 && type->dtype != WP_BFLOAT16) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "dtype is %s; pooling takes float32, float16 or bfloat16",
                   wp_dtypes[type->dtype].name);
  }
  const char *format = formats[pool->axes][pool->channels_last];
  int batch_axes = shape->rank - pool->axes - 1;
  if (batch_axes != 0 && batch_axes != 1) {
    return wp_fail(
        error, WP_INVALID_ARGUMENT, "shape is %s, of rank %d; it must have rank %d (%s) or %d (%s)",
        wp_format_shape(shape).text, shape->rank, pool->axes + 2, format, pool->axes + 1, format + 1);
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
  memcpy(pool->geometry.input + WP_AXES - pool->axes, shape->dims + first_window_axis(pool, shape),
         (size_t)pool->axes * sizeof pool->geometry.input[0]);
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

static bool read_window(wp_pool *pool, const wp_job *job, wp_error *error) {
  wp_window_geometry *geometry = &pool->geometry;
  const int axes = pool->axes;
  if (!job->kernel_size.given) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "kernel_size is missing; pooling needs 1 or %d values", axes);
  }
  for (int axis = 0; axis < WP_AXES; axis++) geometry->kernel[axis] = geometry->dilation[axis] = 1;
  if (!read_attribute("kernel_size", &job->kernel_size, axes, 1, geometry->kernel, error)) return false;
  memcpy(geometry->stride, geometry->kernel, sizeof geometry->stride);
  pool->ceil_mode = wp_number_or(job->ceil_mode, false);
  return (job->stride.count == 0 ||
          read_attribute("stride", &job->stride, axes, 1, geometry->stride, error)) &&
         read_attribute("padding", &job->padding, axes, 0, geometry->padding, error) &&
         read_attribute("dilation", &job->dilation, axes, 1, geometry->dilation, error);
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
                   wp_axis_letter(axis), kernel);
  }
  int64_t reach = wp_window_reach(&pool->geometry, axis);
  int64_t slack = input + 2 * padding - reach + (pool->ceil_mode ? stride - 1 : 0);
  if (slack < 0) {
    return wp_fail(
        error, WP_INVALID_ARGUMENT,
        "kernel_size is %ld on axis %c, and with dilation %ld spans %ld, but the padded input has only %ld; "
        "every output extent must be at least 1",
        kernel, wp_axis_letter(axis), pool->geometry.dilation[axis], reach, input + 2 * padding);
  }
  int64_t last = slack / stride;
  if (pool->ceil_mode && last * stride >= input + padding) last--;  // it would start past the input
  pool->geometry.output[axis] = last + 1;
  return true;
}

// An adaptive window runs from floor(o * I / O) to before ceil((o + 1) * I / O).
static int64_t longest_adaptive_window(int64_t input, int64_t output) {
  const int64_t rest = input % output;
  if (rest == 0) return input / output;
  return input / output + (output % rest == 0 ? 1 : 2);
}

static bool read_output_size(wp_pool *pool, const wp_job *job, wp_error *error) {
  if (!job->output_size.given) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "output_size is missing; adaptive pooling needs 1 or %d values", pool->axes);
  }
  wp_window_geometry *geometry = &pool->geometry;
  for (int axis = 0; axis < WP_AXES; axis++) geometry->output[axis] = 1;
  if (!read_attribute("output_size", &job->output_size, pool->axes, 1, geometry->output, error)) return false;
  for (int axis = 0; axis < WP_AXES; axis++) {
    const int64_t input = geometry->input[axis];
    if (wp_mul_sat(input, geometry->output[axis]) > INT64_MAX / 2) {
      return wp_fail(error, WP_INVALID_ARGUMENT,
                     "output_size is %ld on axis %c, for %ld inputs; their product must be below 2^62",
                     geometry->output[axis], wp_axis_letter(axis), input);
    }
    geometry->kernel[axis] = wp_min(longest_adaptive_window(input, geometry->output[axis]), input);
    geometry->stride[axis] = wp_max(input / geometry->output[axis], 1);
    geometry->dilation[axis] = 1;
  }
  return true;
}

static bool read_average(wp_pool *pool, const wp_job *job, wp_error *error) {
  pool->count_include_pad = wp_number_or(job->count_include_pad, true);
  pool->divisor_override = wp_number_or(job->divisor_override, 0);
  if (pool->divisor_override < INT32_MIN || pool->divisor_override > INT32_MAX) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "divisor_override is %ld; it must fit in an int32",
                   pool->divisor_override);
  }
  for (int axis = 0; pool->axes == 3 && axis < WP_AXES; axis++) {
    if (pool->geometry.kernel[axis] > pool->geometry.input[axis]) {
      return wp_fail(error, WP_INVALID_ARGUMENT,
                     "kernel_size is %ld on axis %c; a 3-D average's may be at most the input's %ld",
                     pool->geometry.kernel[axis], wp_axis_letter(axis), pool->geometry.input[axis]);
    }
  }
  return true;
}

static bool read_geometry(wp_pool *pool, const wp_job *job, wp_error *error) {
  if (pool->is_adaptive) return read_output_size(pool, job, error);
  if (!read_window(pool, job, error)) return false;
  for (int axis = 0; axis < WP_AXES; axis++) {
    if (!size_output(pool, axis, error)) return false;
  }
  return !pool->is_average || read_average(pool, job, error);
}

static bool read_index_type(wp_pool *pool, const wp_job *job, wp_dtype *dtype, wp_error *error) {
  static const char *const index_names[] = {"int32", "int64"};
  int wide = wp_word_choose(WP_NAMES(index_names), "index_dtype", job->index_dtype, error);
  if (wide < 0) return false;
  if (!wide && pool->plane > INT32_MAX) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "index_dtype is int32, but a plane has %ld elements; from 2^31 on it must be int64",
                   pool->plane);
  }
  pool->index_bytes = wide ? 8 : 4;
  *dtype = wide ? WP_INT64 : WP_INT32;
  return true;
}

// The forward's outputs are what its backward reads, and the backward's output has the type of x.
static bool type_tensors(wp_pool *pool, const wp_job *job, wp_plan_summary *summary, wp_error *error) {
  const wp_tensor_type x = summary->inputs[0];
  wp_tensor_type *pooled = pool->is_backward ? summary->inputs : summary->outputs;
  pooled[0] = x;
  wp_shape *shape = &pooled[0].shape;
  memcpy(shape->dims + first_window_axis(pool, shape), pool->geometry.output + WP_AXES - pool->axes,
         (size_t)pool->axes * sizeof shape->dims[0]);
  const int count = pool->is_average ? 1 : 2;
  pooled[count - 1] = pooled[0];
  if (!pool->is_average && !read_index_type(pool, job, &pooled[1].dtype, error)) return false;
  if (!wp_tensor_type_check(&pooled[count - 1],
                            pool->is_average ? "the pooled shape" : "the shape of the indices", error))
    return false;
  pool->outputs = wp_shape_elements(shape);
  summary->input_count = pool->is_backward ? count : 1;
  summary->output_count = pool->is_backward ? 1 : count;
  if (pool->is_backward) summary->outputs[0] = x;
  return true;
}

// No tensor of a backward has the shape of x, but they give the types that the job leaves out.
static bool take_forward_input(wp_plan *plan, const wp_tensor_type *inputs, int count, wp_error *error) {
  wp_job *job = &plan->job;
  if (!job->shape.given)
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "shape is missing; a backward needs that of x, the forward's input");
  if (count > 1 && inputs[1].dtype != WP_INT32 && inputs[1].dtype != WP_INT64) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "indices is %s; it must be int32 or int64, and follow grad",
                   wp_dtypes[inputs[1].dtype].name);
  }
  if (count > 0 && !job->dtype[0])
    snprintf(job->dtype, sizeof job->dtype, "%s", wp_dtypes[inputs[0].dtype].name);
  if (count > 1 && !job->index_dtype[0])
    snprintf(job->index_dtype, sizeof job->index_dtype, "%s", wp_dtypes[inputs[1].dtype].name);
  return take_input(plan, NULL, error);
}

static bool check_backward_inputs(const wp_plan *plan, const wp_tensor_type *inputs, int count,
                                  wp_error *error) {
  for (int i = 0; i < count; i++) {
    const wp_tensor_type *wanted = &plan->summary.inputs[i];
    if (inputs[i].dtype != wanted->dtype) {
      return wp_fail(error, WP_INVALID_ARGUMENT, "%s is %s, but %s is %s; they must agree",
                     i ? "index_dtype" : "dtype", wp_dtypes[wanted->dtype].name, plan->op->inputs[i],
                     wp_dtypes[inputs[i].dtype].name);
    }
    if (!wp_shape_equal(&inputs[i].shape, &wanted->shape)) {
      return wp_fail(
          error, WP_INVALID_ARGUMENT, "the shape of %s is %s; it must be that of the forward's output, %s",
          plan->op->inputs[i], wp_format_shape(&inputs[i].shape).text, wp_format_shape(&wanted->shape).text);
    }
  }
  return true;
}

// Only a dilation beyond the extent can step over the whole input, and that leaves at most two outputs.
static void flag_empty_windows(wp_plan *plan, const wp_pool *pool) {
  for (int axis = 0; axis < WP_AXES; axis++) {
    int64_t dilation = pool->geometry.dilation[axis];
    if (dilation <= pool->geometry.input[axis] || pool->geometry.padding[axis] == 0) continue;
    for (int64_t output = 0; output < pool->geometry.output[axis]; output++) {
      int64_t start = output * pool->geometry.stride[axis] - pool->geometry.padding[axis];
      if (start >= 0 || wp_first_tap(start, dilation) < pool->geometry.input[axis]) continue;
      wp_plan_flag(
          plan, WP_HAZARD_EMPTY_WINDOW,
          "dilation %ld steps over all %ld inputs on axis %c, so output %ld there is -inf, with an index "
          "that may lie outside the plane",
          dilation, pool->geometry.input[axis], wp_axis_letter(axis), output);
      return;
    }
  }
}

static bool has_equal_windows(const wp_window_geometry *geometry) {
  for (int axis = 0; axis < WP_AXES; axis++) {
    if (geometry->input[axis] % geometry->output[axis] != 0 || geometry->kernel[axis] > INT32_MAX)
      return false;
  }
  return true;
}

// Where the output's sizes divide the input's, the chip runs the 3-D max pool, whose planners the operator
// has.
static bool route_adaptive_max(wp_plan *plan, wp_pool *pool, wp_error *error) {
  if (has_equal_windows(&pool->geometry)) {
    plan->planned_as = &wp_pool_operators[0];
    pool->is_adaptive = false;
    pool->axes = 3;
    return true;
  }
  const char *revision = wp_revision_names[plan->planner->revision];
  plan->planner = wp_planner_for(&(wp_operator){plan->op->name, .planners = wp_adaptive_max_planners},
                                 plan->device.chip, revision, error);
  return plan->planner != NULL;
}

static bool read_format(wp_pool *pool, const wp_plan *plan, wp_error *error) {
  const char *const *names = formats[pool->axes];
  const int format =
      wp_word_choose(WP_NAMES(formats[pool->axes]), "data_format", plan->job.data_format, error);
  if (format < 0) return false;
  pool->channels_last = format == 1;
  if (!pool->channels_last || !(pool->is_average || pool->is_adaptive)) return true;
  return wp_fail(error, WP_INVALID_ARGUMENT, "data_format is %s; %s takes only %s", names[1], plan->op->name,
                 names[0]);
}

static bool read_tensors(wp_pool *pool, wp_plan *plan, const wp_tensor_type *inputs, int count,
                         wp_error *error) {
  const bool has_x = pool->is_backward ? take_forward_input(plan, inputs, count, error)
                                       : take_input(plan, count ? inputs : NULL, error);
  if (!has_x || !read_input(pool, &plan->summary.inputs[0], error)) return false;
  if (pool->traits.accept && !pool->traits.accept(plan, pool, error)) return false;
  if (!read_geometry(pool, &plan->job, error) || !type_tensors(pool, &plan->job, &plan->summary, error))
    return false;
  return !pool->is_backward || check_backward_inputs(plan, inputs, count, error);
}

static bool read_job(wp_plan *plan, const wp_tensor_type *inputs, int count, wp_error *error) {
  const int variant = plan->op->variant;
  wp_pool *pool = (wp_pool *)plan->problem;
  *pool = (wp_pool){axes_of(plan->op), .is_average = variant & WP_POOL_AVERAGE,
                    .is_adaptive = variant & WP_POOL_ADAPTIVE, .is_backward = variant & WP_POOL_BACKWARD};
  if (plan->planner->traits) pool->traits = *(const wp_pool_traits *)plan->planner->traits;
  if (!read_format(pool, plan, error) || !take_rules(plan, &pool->rules, error) ||
      !read_tensors(pool, plan, inputs, count, error)) {
    return false;
  }
  plan->summary.taps = wp_mul_sat(pool->outputs, wp_pool_window_taps(pool));
  if (pool->traits.add_notes) pool->traits.add_notes(plan, pool);
  if (pool->outputs > 0) flag_empty_windows(plan, pool);
  const bool is_adaptive_max = pool->is_adaptive && !pool->is_average && !pool->is_backward;
  return !is_adaptive_max || route_adaptive_max(plan, pool, error);
}

static bool has_rank_for(const wp_job *job, int axes) {
  return job->shape.count == axes + 1 || job->shape.count == axes + 2;
}

// One rank suits both a batch of images and a lone volume, so a list or a layout may be all that tells.
static bool suits_other_axes(const wp_job *job, int axes) {
  const int other = axes == 2 ? 3 : 2;
  if (!has_rank_for(job, other)) return false;
  return !has_rank_for(job, axes) || job->kernel_size.count == other || job->output_size.count == other ||
         wp_name_find(WP_NAMES(formats[other]), job->data_format) >= 0;
}

bool wp_pool_validate(wp_plan *plan, const wp_tensor_type *inputs, int count, wp_error *error) {
  if (read_job(plan, inputs, count, error)) return true;
  if (suits_other_axes(&plan->job, axes_of(plan->op))) {
    wp_error_append(error, "; op is %s, but the job looks like one of %s", plan->op->name,
                    wp_pool_operators[plan->op->variant ^ WP_POOL_2D].name);
  }
  return false;
}

static wp_list per_axis(int axes, const int64_t values[WP_AXES]) {
  wp_list list = {true, axes};
  memcpy(list.values, values + WP_AXES - axes, (size_t)axes * sizeof values[0]);
  return list;
}

// Whatever the operator does not take is left out when the job is written.
void wp_pool_state_defaults(const wp_plan *plan, wp_job *job) {
  const wp_pool *pool = wp_pool_of(plan);
  const int axes = axes_of(plan->op);
  job->kernel_size = per_axis(axes, pool->geometry.kernel);
  job->stride = per_axis(axes, pool->geometry.stride);
  job->padding = per_axis(axes, pool->geometry.padding);
  job->dilation = per_axis(axes, pool->geometry.dilation);
  job->output_size = per_axis(axes, pool->geometry.output);
  job->ceil_mode = (wp_number){true, pool->ceil_mode};
  job->count_include_pad = (wp_number){true, pool->count_include_pad};
  job->divisor_override = (wp_number){true, pool->divisor_override};
  snprintf(job->data_format, sizeof job->data_format, "%s", formats[axes][pool->channels_last]);
  snprintf(job->index_dtype, sizeof job->index_dtype, "int%ld", 8 * pool->index_bytes);
}

int64_t wp_pool_window_taps(const wp_pool *pool) {
  int64_t taps = 1;
  for (int axis = 0; axis < WP_AXES; axis++) {
    taps *=
        wp_most_taps(pool->geometry.input[axis], pool->geometry.kernel[axis], pool->geometry.dilation[axis]);
  }
  return taps;
}

bool wp_pool_is_planar(const wp_plan *plan, wp_note *reason) {
  const wp_pool *pool = wp_pool_of(plan);
  const char *const *names = formats[pool->axes];
  return !pool->channels_last ||
         wp_verdict(false, reason, "data_format is %s (channels last); it needs %s", names[1], names[0]);
}

bool wp_pool_is_undilated(const wp_plan *plan, wp_note *reason) {
  const wp_pool *pool = wp_pool_of(plan);
  if (wp_volume(pool->geometry.dilation) == 1) return true;
  return wp_verdict(false, reason, "dilation is %s; it needs 1 on every axis",
                    wp_format_list(pool->geometry.dilation + WP_AXES - pool->axes, pool->axes).text);
}

bool wp_pool_is_dense(const wp_plan *plan, wp_note *reason) {
  return wp_pool_is_planar(plan, reason) && wp_pool_is_undilated(plan, reason);
}
