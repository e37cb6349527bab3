#include "clients/c/workload/tables/pool.h"

#include <string.h>

#include "clients/c/json.h"
#include "clients/c/workload/tables/values.h"
#include "clients/c/workload/tables/window.h"
#include "emulator/base/numbers.h"

typedef struct {
  wp_table_call *call;
  const wp_vendor_operator *vendor;
  const wp_call_operand *data, *gradient;  // either may be NULL
  wp_pooled_tensor x;
  int stated_rank;  // of x, as the table has it
} pooling;

static const wp_call_operand *input_in_role(const pooling *pool, char role) {
  const char *place = strchr(pool->vendor->inputs, role);
  return place ? &pool->call->inputs.at[place - pool->vendor->inputs] : NULL;
}

static const wp_call_operand *first_input(const pooling *pool) {
  return pool->gradient ? pool->gradient : pool->data;
}

// The attribute and the tensor's format must agree, where both name a layout.
static bool take_layout(const pooling *pool, bool *channels_last, wp_error *reason) {
  const json_t *stated = json_object_get(pool->call->attributes, "data_format");
  const char *format = first_input(pool)->format;
  wp_vendor_layout layout = WP_LAYOUT_UNNAMED;
  wp_vendor_layout own;
  if ((stated && !wp_vendor_layout_of(wp_text_at(pool->call->attributes, "data_format"), &layout, reason)) ||
      !wp_vendor_layout_of(format, &own, reason))
    return false;
  if (layout != WP_LAYOUT_UNNAMED && own != WP_LAYOUT_UNNAMED && layout != own)
    return wp_skip(reason, "data_format is %s, but the tensor's format is %s", json_string_value(stated),
                   format);
  json_object_del(pool->call->attributes, "data_format");
  *channels_last = layout == WP_LAYOUT_CHANNELS_LAST || own == WP_LAYOUT_CHANNELS_LAST;
  return true;
}

// Reads a shape of x's kind, and gives that of a 1-D pool its added axis.
static bool read_shape(const pooling *pool, const json_t *list, const char *field, wp_shape *shape,
                       wp_error *reason) {
  if (!wp_read_extents(list, field, shape, reason)) return false;
  if (shape->rank != pool->stated_rank || shape->rank == pool->x.shape.rank) return true;
  const int axis = pool->x.first_axis;
  memmove(&shape->dims[axis + 1], &shape->dims[axis], (size_t)(shape->rank - axis) * sizeof shape->dims[0]);
  shape->dims[axis] = 1;
  shape->rank++;
  return true;
}

static bool take_tensor(pooling *pool, wp_error *reason) {
  wp_table_call *call = pool->call;
  wp_pooled_tensor *x = &pool->x;
  const json_t *list = pool->data ? pool->data->shape : json_object_get(call->attributes, "shape");
  if (!list && !pool->data) list = call->outputs.at[0].shape;
  bool channels_last = false;
  wp_shape shape;
  if (!wp_read_extents(list, "the input's shape", &shape, reason) ||
      !take_layout(pool, &channels_last, reason))
    return false;
  pool->stated_rank = shape.rank;
  x->stated_axes =
      pool->vendor->axes ? pool->vendor->axes : (int)wp_clamp(shape.rank - 2, 1, WP_POOL_MAX_AXES);
  x->axes = (int)wp_max(x->stated_axes, 2);
  // The 1-D kernel's tensors have the added axis already.
  x->shape.rank = shape.rank + (call->form == WP_CALL_API ? x->axes - x->stated_axes : 0);
  if (x->shape.rank <= x->axes || x->shape.rank > x->axes + 2) {
    return wp_skip(reason, "the input's shape is %s, which a %d-D pool does not take",
                   wp_format_shape(&shape).text, x->stated_axes);
  }
  x->first_axis = x->shape.rank - x->axes - (channels_last ? 1 : 0);
  if (!read_shape(pool, list, "the input's shape", &shape, reason)) return false;
  x->shape = shape;
  json_object_set_new(call->job, "shape", wp_json_numbers(shape.dims, shape.rank));
  if (channels_last)
    json_object_set_new(call->job, "data_format", json_string(x->axes == 3 ? "NDHWC" : "NHWC"));
  if (!pool->data) json_object_del(call->attributes, "shape");
  return true;
}

// The attribute is one of the vendor's type codes, or a name. A tensor's own type counts above it.
static bool take_index_dtype(const pooling *pool, wp_error *reason) {
  enum { INT32_CODE = 3, INT64_CODE = 9 };
  wp_table_call *call = pool->call;
  const json_t *stated = json_object_get(call->attributes, "index_dtype");
  const char *name = json_string_value(stated);
  if (json_number_value(stated) == INT32_CODE) name = "int32";
  if (json_number_value(stated) == INT64_CODE) name = "int64";
  if (stated && !name) return wp_skip(reason, "%s is no type of indices", wp_show_value(stated).text);
  const wp_call_operand *indices =
      pool->gradient ? input_in_role(pool, WP_ROLE_INDICES) : &call->outputs.at[1];
  const char *own = indices && !(pool->vendor->traits & WP_GIVES_MASK) ? indices->dtype : NULL;
  // Some tables give a backward's indices the type of its data, and make real ones when they run.
  if (own && (!pool->gradient || strcmp(own, "int32") == 0 || strcmp(own, "int64") == 0)) {
    if (name && strcmp(name, own) != 0)
      wp_call_note(call, "the indices' own dtype counts above the attribute's");
    name = own;
  }
  if (name) json_object_set_new(call->job, "index_dtype", json_string(name));
  json_object_del(call->attributes, "index_dtype");
  return true;
}

// An adaptive backward may leave its output size to the gradient's shape.
static bool take_output_size(const pooling *pool, const wp_shape *gradient, int64_t *outputs,
                             wp_error *reason) {
  wp_table_call *call = pool->call;
  const wp_pooled_tensor *x = &pool->x;
  if (pool->gradient && !json_object_get(call->attributes, "output_size"))
    json_object_set_new(call->attributes, "output_size",
                        wp_json_numbers(&gradient->dims[x->first_axis], x->axes));
  return wp_call_take_axes(call, x, "output_size", outputs, reason);
}

// The job implies its gradient's shape, which must be the table's.
static bool take_windows(const pooling *pool, wp_error *reason) {
  wp_shape gradient = {0};
  if (pool->gradient && !read_shape(pool, pool->gradient->shape, "the gradient's shape", &gradient, reason))
    return false;
  wp_shape pooled = pool->x.shape;
  int64_t *outputs = &pooled.dims[pool->x.first_axis];
  const bool is_adaptive = strstr(pool->vendor->op, "adaptive") != NULL;
  const bool ok = is_adaptive ? take_output_size(pool, &gradient, outputs, reason)
                              : wp_call_take_window(pool->call, pool->vendor, &pool->x, outputs, reason);
  if (!ok) return false;
  return !pool->gradient || wp_shape_equal(&gradient, &pooled) ||
         wp_skip(reason, "the gradient's shape is %s, but the windows give %s",
                 wp_format_shape(&gradient).text, wp_format_shape(&pooled).text);
}

static bool set_output_shapes(const pooling *pool, wp_error *reason) {
  const wp_call_operands *outputs = &pool->call->outputs;
  const int count = pool->vendor->traits & WP_GIVES_MASK ? (int)wp_min(outputs->count, 1) : outputs->count;
  for (int i = 0; i < count; i++) {
    const json_t *list = outputs->at[i].shape;
    wp_shape shape;
    if (list && !read_shape(pool, list, "an output's shape", &shape, reason)) return false;
    json_array_append_new(pool->call->output_shapes,
                          list ? wp_json_numbers(shape.dims, shape.rank) : json_null());
  }
  return true;
}

static bool take_nan_rule(wp_table_call *call, wp_error *reason) {
  bool propagates = true;
  return wp_call_take_flag(call, "nan_prop", &propagates, reason) &&
         (propagates || strcmp(wp_text_at(call->job, "fill"), "nan_mix") != 0 ||
          wp_skip(reason, "nan_prop is false, but warpool's max pools pass NaN on"));
}

bool wp_pool_call_to_job(wp_table_call *call, const wp_vendor_operator *vendor, wp_error *reason) {
  if (!wp_call_check_inputs(call, vendor, reason)) return false;
  pooling pool = {call, vendor};
  pool.data = input_in_role(&pool, WP_ROLE_DATA);
  pool.gradient = input_in_role(&pool, WP_ROLE_GRADIENT);
  const bool takes_maximum = strstr(vendor->op, "max") != NULL;
  wp_dtype dtype;
  if (!wp_vendor_common_dtype(first_input(&pool), pool.data, &dtype, reason)) return false;
  json_object_set_new(call->job, "op", json_null());  // holds its place until the axes are known
  json_object_set_new(call->job, "dtype", json_string(wp_dtypes[dtype].name));
  if (!take_tensor(&pool, reason) || !take_windows(&pool, reason) ||
      (takes_maximum && !take_index_dtype(&pool, reason)) || !set_output_shapes(&pool, reason))
    return false;
  json_object_set_new(call->job, "op",
                      json_sprintf("%s%dd%s", vendor->op, pool.x.axes, pool.gradient ? "_backward" : ""));
  if (pool.x.stated_axes == 1) wp_call_note(call, "a 1-D pool runs as a 2-D pool of height 1");
  if (vendor->traits & WP_GIVES_MASK) wp_call_note(call, "indices take the place of %s's mask", vendor->name);
  if (pool.gradient && takes_maximum)
    wp_call_note(call,
                 "a backward's indices are generated to suit its windows, whatever the table says of them");
  wp_call_choose_values(call, first_input(&pool), NULL, dtype, false);
  return take_nan_rule(call, reason);
}
