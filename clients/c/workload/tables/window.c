#include "clients/c/workload/tables/window.h"

#include <string.h>

#include "clients/c/json.h"
#include "emulator/base/names.h"

typedef enum { CALCULATED, VALID, SAME } padding_mode;

typedef struct {
  int axes;
  const int64_t *input;
  int64_t kernel[WP_POOL_MAX_AXES], stride[WP_POOL_MAX_AXES], dilation[WP_POOL_MAX_AXES];
  int64_t before[WP_POOL_MAX_AXES], after[WP_POOL_MAX_AXES];
  bool ceil_mode;
} window;

// One number is a list of one. The limit keeps the arithmetic on windows within 64 bits.
static bool read_list(const json_t *value, const char *attribute, int64_t least, wp_shape *list,
                      wp_error *reason) {
  *list = (wp_shape){.rank = 1};
  if (!wp_read_whole(value, &list->dims[0]) && !wp_read_extents(value, attribute, list, reason)) return false;
  for (int i = 0; i < list->rank; i++) {
    if (!wp_check_range(attribute, list->dims[i], least, INT32_MAX, WP_INVALID_ARGUMENT, reason))
      return false;
  }
  return true;
}

// A lone value serves every axis.
static int64_t value_for(const wp_shape *list, int axis) { return list->dims[list->rank == 1 ? 0 : axis]; }

// Leaves the pooled axes of a list that also has the batch and the channels.
static bool drop_batch_and_channels(const wp_pooled_tensor *x, const char *attribute, wp_shape *list,
                                    wp_error *reason) {
  const bool channels_last = x->first_axis + x->axes < x->shape.rank;
  if (list->dims[0] != 1 || list->dims[channels_last ? list->rank - 1 : 1] != 1) {
    return wp_skip(reason, "%s is %s; warpool has only 1 for the batch and the channels", attribute,
                   wp_format_shape(list).text);
  }
  list->rank -= 2;
  memmove(list->dims, &list->dims[channels_last ? 1 : 2], (size_t)list->rank * sizeof list->dims[0]);
  return true;
}

static void fill_in_output_size(json_t *sizes, const wp_pooled_tensor *x) {
  if (json_array_size(sizes) != (size_t)x->axes) return;
  for (int axis = 0; axis < x->axes; axis++) {
    if (json_is_null(json_array_get(sizes, (size_t)axis)))
      json_array_set_new(sizes, (size_t)axis, json_integer(x->shape.dims[x->first_axis + axis]));
  }
}

bool wp_call_take_axes(wp_table_call *call, const wp_pooled_tensor *x, const char *attribute,
                       int64_t values[WP_POOL_MAX_AXES], wp_error *reason) {
  json_t *stated = json_object_get(call->attributes, attribute);
  if (!stated) return true;
  if (strcmp(attribute, "output_size") == 0) fill_in_output_size(stated, x);
  wp_shape list;
  if (!read_list(stated, attribute, 1, &list, reason)) return false;
  const bool is_long = list.rank == x->stated_axes + 2;
  if (is_long && !drop_batch_and_channels(x, attribute, &list, reason)) return false;
  if (list.rank > 1 && list.rank != x->stated_axes)
    return wp_skip(reason, "%s has %d values for %d axes", attribute, list.rank, x->stated_axes);
  if (list.rank > 0) {
    const int added = x->axes - x->stated_axes;
    if (added) values[0] = 1;
    for (int axis = 0; axis < x->stated_axes; axis++) values[added + axis] = value_for(&list, axis);
    json_object_set_new(call->job, attribute,
                        is_long || added ? wp_json_numbers(values, x->axes) : json_incref(stated));
  }
  json_object_del(call->attributes, attribute);
  return true;
}

static bool take_pads(wp_table_call *call, const wp_vendor_operator *vendor, const wp_pooled_tensor *x,
                      window *w, wp_error *reason) {
  json_t *stated = json_object_get(call->attributes, "padding");
  wp_shape list = {0};
  if (stated && !read_list(stated, "padding", 0, &list, reason)) return false;
  if (list.rank == 0) return true;
  const int axes = x->stated_axes;
  const int added = x->axes - axes;
  const bool has_sides = list.rank == 2 * axes;
  if (list.rank > 1 && list.rank != axes && !has_sides)
    return wp_skip(reason, "padding has %d values for %d axes", list.rank, axes);
  int64_t *before = &w->before[added];
  int64_t *after = &w->after[added];
  for (int axis = 0; axis < axes; axis++) {
    if (!has_sides) {
      before[axis] = after[axis] = value_for(&list, axis);
    } else if (vendor->traits & WP_FOLLOWS_ONNX) {
      before[axis] = list.dims[axis];
      after[axis] = list.dims[axes + axis];
    } else {
      before[axis] = list.dims[2 * axis];
      after[axis] = list.dims[2 * axis + 1];
    }
  }
  json_object_set_new(call->job, "padding",
                      has_sides || added ? wp_json_numbers(w->before, w->axes) : json_incref(stated));
  return true;
}

static int64_t span(const window *w, int axis) { return (w->kernel[axis] - 1) * w->dilation[axis] + 1; }

// PyTorch's rule, with a padding for each side.
static int64_t count_windows(const window *w, int axis) {
  const int64_t stride = w->stride[axis];
  const int64_t padded = w->before[axis] + w->input[axis] + w->after[axis];
  const int64_t room = padded - span(w, axis) + (w->ceil_mode ? stride - 1 : 0);
  if (room < 0) return 0;
  const int64_t count = room / stride + 1;
  const bool last_starts_in_padding = (count - 1) * stride >= w->before[axis] + w->input[axis];
  return w->ceil_mode && last_starts_in_padding ? count - 1 : count;
}

// SAME gives an output for each stride, and puts the odd element of padding at the end.
static void pad_to_same(window *w) {
  for (int axis = 0; axis < w->axes; axis++) {
    const int64_t last_start = (wp_ceil_div(w->input[axis], w->stride[axis]) - 1) * w->stride[axis];
    const int64_t total = wp_max(last_start + span(w, axis) - w->input[axis], 0);
    w->before[axis] = total / 2;
    w->after[axis] = total - total / 2;
  }
}

// Both start alike, so it is enough that they have as many windows, and count as much padding in the last.
static bool are_equivalent(const window *a, const window *b, bool counts_padding) {
  for (int axis = 0; axis < a->axes; axis++) {
    const int64_t count = count_windows(a, axis);
    const int64_t overhang = (count - 1) * a->stride[axis] + span(a, axis) - a->before[axis] - a->input[axis];
    if (count != count_windows(b, axis) ||
        (counts_padding && wp_min(overhang, a->after[axis]) != wp_min(overhang, b->after[axis])))
      return false;
  }
  return true;
}

// A job pads both sides alike, but ceil_mode may make up for what the end then lacks.
static bool even_out(wp_table_call *call, const wp_vendor_operator *vendor, const window *w,
                     wp_error *reason) {
  if (memcmp(w->before, w->after, sizeof w->after) == 0) return true;
  const json_t *include_pad = json_object_get(call->job, "count_include_pad");
  const bool counts_padding = strcmp(vendor->op, "avg_pool") == 0 && !json_is_false(include_pad) &&
                              wp_real_at(call->job, "divisor_override") == 0;
  window even = *w;
  memcpy(even.after, even.before, sizeof even.after);
  if (!are_equivalent(w, &even, counts_padding)) even.ceil_mode = !even.ceil_mode;
  if (!are_equivalent(w, &even, counts_padding)) {
    return wp_skip(reason, "it pads %s before and %s after; no even padding gives the same results",
                   wp_format_list(w->before, w->axes).text, wp_format_list(w->after, w->axes).text);
  }
  json_object_set_new(call->job, "ceil_mode", json_boolean(even.ceil_mode));
  wp_call_note(call,
               "uneven padding is replaced by the even padding and ceil_mode that give the same results");
  return true;
}

static bool take_mode(wp_table_call *call, const wp_vendor_operator *vendor, padding_mode *mode,
                      wp_error *reason) {
  static const char *const modes[] = {[CALCULATED] = "CALCULATED", [VALID] = "VALID", [SAME] = "SAME"};
  if (!json_object_get(call->attributes, "padding_mode")) return true;
  const int row = wp_name_choose(WP_NAMES(modes), "the padding mode",
                                 wp_text_at(call->attributes, "padding_mode"), reason);
  if (row < 0) return false;
  if ((vendor->traits & WP_PADS_BY_MODE) || !json_object_get(call->attributes, "padding")) {
    *mode = (padding_mode)row;
  } else {
    wp_call_note(call, "%s has no padding modes, so its pads count and its padding does not", vendor->name);
  }
  json_object_del(call->attributes, "padding_mode");
  return true;
}

static bool take_sizes(wp_table_call *call, const wp_vendor_operator *vendor, const wp_pooled_tensor *x,
                       window *w, wp_error *reason) {
  json_t *stride = json_object_get(call->attributes, "stride");
  if ((vendor->traits & WP_FOLLOWS_ONNX) && json_is_array(stride) && json_array_size(stride) == 0)
    json_array_append_new(stride, json_integer(1));
  if (!wp_call_take_axes(call, x, "kernel_size", w->kernel, reason)) return false;
  if (!json_object_get(call->job, "kernel_size")) return wp_skip(reason, "it has no kernel size");
  memcpy(w->stride, w->kernel, sizeof w->stride);
  return wp_call_take_axes(call, x, "stride", w->stride, reason) &&
         wp_call_take_axes(call, x, "dilation", w->dilation, reason);
}

// Pads and ceil_mode count only in the mode CALCULATED.
static bool take_padding(wp_table_call *call, const wp_vendor_operator *vendor, const wp_pooled_tensor *x,
                         padding_mode mode, window *w, wp_error *reason) {
  if (mode == CALCULATED) {
    wp_copy_fields(call->job, call->attributes, (const char *[]){"ceil_mode", NULL});
    if (!take_pads(call, vendor, x, w, reason) ||
        !wp_call_take_flag(call, "ceil_mode", &w->ceil_mode, reason))
      return false;
  } else if (mode == SAME) {
    pad_to_same(w);
    json_object_set_new(call->job, "padding", wp_json_numbers(w->before, w->axes));
  }
  json_object_del(call->attributes, "padding");
  json_object_del(call->attributes, "ceil_mode");
  return true;
}

static bool take_divisor(wp_table_call *call, wp_error *reason) {
  bool include_pad = true;
  if (json_object_get(call->attributes, "count_include_pad")) {
    if (!wp_call_take_flag(call, "count_include_pad", &include_pad, reason)) return false;
    json_object_set_new(call->job, "count_include_pad", json_boolean(include_pad));
  }
  wp_copy_fields(call->job, call->attributes, (const char *[]){"divisor_override", NULL});
  json_object_del(call->attributes, "divisor_override");
  return true;
}

bool wp_call_take_window(wp_table_call *call, const wp_vendor_operator *vendor, const wp_pooled_tensor *x,
                         int64_t outputs[WP_POOL_MAX_AXES], wp_error *reason) {
  window w = {.axes = x->axes, .input = &x->shape.dims[x->first_axis], .dilation = {1, 1, 1}};
  padding_mode mode = CALCULATED;
  bool is_global = false;
  if (!wp_call_take_flag(call, "global_pooling", &is_global, reason) ||
      !take_mode(call, vendor, &mode, reason))
    return false;
  if (is_global) {
    json_object_set_new(call->attributes, "kernel_size", wp_json_numbers(w.input, w.axes));
    json_object_del(call->attributes, "stride");
    mode = VALID;
  }
  if (!take_sizes(call, vendor, x, &w, reason) || !take_padding(call, vendor, x, mode, &w, reason) ||
      !take_divisor(call, reason) || !even_out(call, vendor, &w, reason))
    return false;
  for (int axis = 0; axis < w.axes; axis++) outputs[axis] = count_windows(&w, axis);
  return true;
}
