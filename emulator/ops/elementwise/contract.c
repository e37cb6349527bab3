// Types and shapes of element-wise jobs, and the merging of their axes.
#include <stdio.h>

#include "emulator/ops/elementwise/elementwise.h"

_Static_assert(sizeof(wp_broadcast) <= WP_PROBLEM_BYTES, "the problem must fit in a plan");

// As in PyTorch, a scalar divisor does not widen the quotient.
static bool divides_by_float32(const wp_broadcast *self, const wp_tensor_type *inputs) {
  return self->op == WP_DIV && wp_recipe_for(WP_DIV_BY_FLOAT32, inputs[0].dtype) &&
         inputs[0].shape.rank > 0 && inputs[1].dtype == WP_FLOAT32 && inputs[1].shape.rank == 0;
}

// The input that has the output's dtype.
static int typed_input(const wp_broadcast *self, const wp_tensor_type *inputs) {
  return divides_by_float32(self, inputs) ? 0 : self->input_count - 1;
}

// The tensors' types, which the job must not contradict, or else the job's own.
static bool take_inputs(wp_plan *plan, const wp_tensor_type *inputs, int count, wp_error *error) {
  wp_job *job = &plan->job;
  const wp_broadcast *self = wp_broadcast_of(plan);
  const int wanted = self->input_count;
  int dtype = wp_word_choose(WP_NAMES(wp_dtypes), "dtype", job->dtype, error);
  if (dtype < 0) return false;
  if (!count && !job->shapes.given)
    return wp_fail(error, WP_INVALID_ARGUMENT, "shapes is missing; a job needs it or input tensors");
  if (job->shapes.given && job->shapes.count != wanted) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "shapes has %d shape%s; %s takes %d", job->shapes.count,
                   job->shapes.count == 1 ? "" : "s", plan->op->name, wanted);
  }
  const int typed = count ? typed_input(self, inputs) : wanted - 1;
  if (count && job->dtype[0] && inputs[typed].dtype != (wp_dtype)dtype) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "dtype is %s, but inputs[%d] is %s; they must agree",
                   wp_dtypes[dtype].name, typed, wp_dtypes[inputs[typed].dtype].name);
  }
  for (int i = 0; i < wanted; i++) {
    wp_tensor_type stated = {wp_is_condition(self, i) ? WP_BOOL : (wp_dtype)dtype,
                             wp_shape_of(&job->shapes.lists[i])};
    if (count && job->shapes.given && !wp_shape_equal(&stated.shape, &inputs[i].shape)) {
      return wp_fail(error, WP_INVALID_ARGUMENT, "shapes[%d] is %s, but inputs[%d] is %s; they must agree", i,
                     wp_format_shape(&stated.shape).text, i, wp_format_shape(&inputs[i].shape).text);
    }
    plan->summary.inputs[i] = count ? inputs[i] : stated;
    if (!wp_tensor_type_check(&plan->summary.inputs[i], "a shape", error)) return false;
    job->shapes.lists[i] = wp_list_of(&plan->summary.inputs[i].shape);
  }
  // The plan's job stands on its own, without the tensors.
  plan->summary.input_count = job->shapes.count = wanted;
  job->shapes.given = true;
  snprintf(job->dtype, sizeof job->dtype, "%s", wp_dtypes[plan->summary.inputs[typed].dtype].name);
  return true;
}

static bool check_types(const wp_plan *plan, wp_broadcast *self, wp_error *error) {
  const wp_tensor_type *inputs = plan->summary.inputs;
  int last = self->input_count - 1;
  self->dtype = inputs[typed_input(self, inputs)].dtype;
  if (divides_by_float32(self, inputs)) self->op = WP_DIV_BY_FLOAT32;
  if (wp_is_condition(self, 0) && inputs[0].dtype != WP_BOOL) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "inputs[0] is %s; select's condition must be bool",
                   wp_dtypes[inputs[0].dtype].name);
  }
  if (inputs[last - 1].dtype != self->dtype) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "inputs[%d] is %s and inputs[%d] is %s; they must have one dtype", last - 1,
                   wp_dtypes[inputs[last - 1].dtype].name, last, wp_dtypes[self->dtype].name);
  }
  self->recipe = wp_recipe_for(self->op, self->dtype);
  if (self->recipe) return true;
  wp_error_set(error, WP_INVALID_ARGUMENT, "dtype is %s; %s takes", wp_dtypes[self->dtype].name,
               plan->op->name);
  for (wp_dtype dtype = 0; dtype < WP_DTYPE_COUNT; dtype++) {
    if (wp_recipe_for(self->op, dtype))
      wp_error_append(error, "%s %s", dtype ? "," : "", wp_dtypes[dtype].name);
  }
  return false;
}

// Shapes are aligned at their last axes.
static int64_t extent_on(const wp_shape *shape, int rank, int axis) {
  return axis < rank - shape->rank ? 1 : shape->dims[axis - rank + shape->rank];
}

static bool broadcast_shapes(const wp_plan_summary *summary, wp_shape *out, wp_error *error) {
  const wp_tensor_type *inputs = summary->inputs;
  out->rank = 1;
  for (int i = 0; i < summary->input_count; i++) out->rank = (int)wp_max(out->rank, inputs[i].shape.rank);
  for (int axis = 0; axis < out->rank; axis++) {
    out->dims[axis] = 1;
    int from = 0;  // the input that gave the axis its extent
    for (int i = 0; i < summary->input_count; i++) {
      int64_t extent = extent_on(&inputs[i].shape, out->rank, axis);
      if (extent == 1) continue;
      if (out->dims[axis] != 1 && out->dims[axis] != extent) {
        return wp_fail(
            error, WP_INVALID_ARGUMENT,
            "inputs[%d] is %s and inputs[%d] is %s; extents %ld and %ld must be equal, or one of them 1",
            from, wp_format_shape(&inputs[from].shape).text, i, wp_format_shape(&inputs[i].shape).text,
            out->dims[axis], extent);
      }
      out->dims[axis] = extent;
      from = i;
    }
  }
  return true;
}

static void merge_axes(const wp_plan_summary *summary, wp_broadcast *self) {
  const wp_shape *out = &summary->outputs[0].shape;
  unsigned broadcast[WP_MAX_RANK] = {0};  // a bit for each input
  for (int axis = 0; axis < out->rank; axis++) {
    if (out->dims[axis] == 1) continue;
    unsigned inputs = 0;
    for (int i = 0; i < self->input_count; i++) {
      if (extent_on(&summary->inputs[i].shape, out->rank, axis) == 1) inputs |= 1U << i;
    }
    if (self->rank == 0 || inputs != broadcast[self->rank - 1]) {
      broadcast[self->rank] = inputs;
      self->dims[self->rank++] = 1;
    }
    self->dims[self->rank - 1] *= out->dims[axis];
  }
  if (self->rank == 0) self->dims[self->rank++] = 1;
  for (int i = 0; i < self->input_count; i++) {
    self->input_bytes[i] = wp_dtypes[summary->inputs[i].dtype].bytes;
    int64_t stride = 1;
    for (int axis = self->rank - 1; axis >= 0; axis--) {
      if (broadcast[axis] & (1U << i)) continue;
      self->strides[i][axis] = stride;
      stride *= self->dims[axis];
    }
  }
}

bool wp_elementwise_validate(wp_plan *plan, const wp_tensor_type *inputs, int count, wp_error *error) {
  wp_broadcast *self = (wp_broadcast *)plan->problem;
  wp_plan_summary *summary = &plan->summary;
  *self = (wp_broadcast){.op = plan->op->variant, .input_count = wp_operator_input_count(plan->op)};
  wp_tensor_type *output = &summary->outputs[summary->output_count++];
  if (!take_inputs(plan, inputs, count, error) || !check_types(plan, self, error) ||
      !broadcast_shapes(summary, &output->shape, error)) {
    return false;
  }
  output->dtype = self->dtype;
  if (!wp_tensor_type_check(output, "the output's shape", error)) return false;
  self->value_bytes = wp_dtypes[self->dtype].bytes;
  self->widest_bytes = wp_max(self->recipe->widest_bytes, self->value_bytes);
  summary->taps = self->elements = wp_shape_elements(&output->shape);
  merge_axes(summary, self);
  return true;
}
