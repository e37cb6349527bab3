#include "clients/c/workload/tables/elementwise.h"

#include <stdio.h>
#include <string.h>

#include "clients/c/json.h"
#include "clients/c/workload/tables/values.h"
#include "emulator/base/names.h"

// A number takes the type of the tensor beside it, as in PyTorch, unless it is of a wider kind.
static bool check_number(wp_table_call *call, const wp_call_operand *number, wp_dtype dtype,
                         wp_error *reason) {
  const char *name = number->dtype ? number->dtype : "float32";
  const bool is_whole = strstr(name, "int") || strcmp(name, "bool") == 0;
  const bool fits = strstr(name, "complex") ? dtype == WP_COMPLEX32 || dtype == WP_COMPLEX64
                                            : is_whole || wp_dtypes[dtype].float_bytes > 0;
  if (!fits)
    return wp_skip(reason, "a number of %.32s would promote %s, which warpool does not", name,
                   wp_dtypes[dtype].name);
  wp_call_note(call, "a number is replaced by a generated tensor of shape [] and the other operand's dtype");
  return true;
}

static bool read_dtype(wp_table_call *call, const wp_call_operand pair[2], wp_dtype *dtype,
                       wp_error *reason) {
  if (!pair[0].is_number && !pair[1].is_number)
    return wp_vendor_common_dtype(&pair[0], &pair[1], dtype, reason);
  const wp_call_operand *number = pair[0].is_number ? &pair[0] : &pair[1];
  const wp_call_operand *other = pair[0].is_number ? &pair[1] : &pair[0];
  return wp_vendor_dtype(other->dtype, dtype, reason) && check_number(call, number, *dtype, reason);
}

// warpool's div gives the quotient of floats, and the floor for integers.
static bool take_rounding(wp_table_call *call, wp_dtype dtype, wp_error *reason) {
  enum { NONE, TRUNCATE, FLOOR };
  static const char *const modes[] = {[NONE] = "none", [TRUNCATE] = "trunc", [FLOOR] = "floor"};
  const bool is_float = wp_dtypes[dtype].float_bytes > 0;
  bool floors_integers = false;
  if (!wp_call_take_flag(call, "floors_integers", &floors_integers, reason)) return false;
  const json_t *stated = json_object_get(call->attributes, "rounding_mode");
  int64_t mode = floors_integers && !is_float ? FLOOR : NONE;
  if (json_is_string(stated)) {
    mode = wp_name_find(WP_NAMES(modes), json_string_value(stated));
  } else if (stated && !wp_read_whole(stated, &mode)) {
    mode = -1;
  }
  if (mode < NONE || mode > FLOOR)
    return wp_skip(reason, "%s is no rounding mode", wp_show_value(stated).text);
  json_object_del(call->attributes, "rounding_mode");
  if (is_float)
    return mode == NONE ||
           wp_skip(reason, "it rounds by %s; warpool's div of floats does not round", modes[mode]);
  return mode == FLOOR || (mode == TRUNCATE && dtype == WP_UINT8) ||
         wp_skip(reason, "it %s; warpool's div of integers gives the floor",
                 mode == NONE ? "is a true division of integers" : "rounds toward zero");
}

// Alpha is an attribute, or a number after the operands, or both.
static bool take_alpha(wp_table_call *call, wp_error *reason) {
  const json_t *alpha = json_object_get(call->attributes, "alpha");
  if (call->inputs.count == 3 && call->inputs.at[2].is_number) {
    call->inputs.count--;
    if (!alpha) alpha = call->inputs.at[2].values ? wp_only_value(call->inputs.at[2].values) : json_null();
  }
  if (alpha && !json_is_true(alpha) && json_number_value(alpha) != 1)
    return wp_skip(reason, "alpha is %s; warpool's add has only 1", wp_show_value(alpha).text);
  json_object_del(call->attributes, "alpha");
  return true;
}

// ATK joins the inputs' formats in one attribute, as in NCHW_ND_NCHW.
static bool take_formats(wp_table_call *call, wp_error *reason) {
  wp_vendor_layout unused;
  for (const char *at = wp_text_at(call->attributes, "format"); *at; at += strspn(at, "_")) {
    char format[32];
    const size_t bytes = strcspn(at, "_");
    snprintf(format, sizeof format, "%.*s", (int)bytes, at);
    if (!wp_vendor_layout_of(format, &unused, reason)) return false;
    at += bytes;
  }
  json_object_del(call->attributes, "format");
  return true;
}

static bool set_shapes(wp_table_call *call, const wp_vendor_operator *vendor, wp_error *reason) {
  wp_shape shapes[WP_CALL_MAX_OPERANDS] = {0};
  int rank = 0;
  for (int i = 0; i < call->inputs.count; i++) {
    const wp_call_operand *input = &call->inputs.at[i];
    if (!input->is_number && !wp_read_extents(input->shape, "an input's shape", &shapes[i], reason))
      return false;
    if (shapes[i].rank > rank) rank = shapes[i].rank;
  }
  wp_shape *condition = &shapes[0];
  if ((vendor->traits & WP_LEADING_CONDITION) && condition->rank > 0 && condition->rank < rank) {
    while (condition->rank < rank) condition->dims[condition->rank++] = 1;
    wp_call_note(
        call, "Select lines a short condition up with the leading axes, so its shape is filled up with 1s");
  }
  json_t *list = json_array();
  for (int i = 0; i < call->inputs.count; i++)
    json_array_append_new(list, wp_json_numbers(shapes[i].dims, shapes[i].rank));
  json_object_set_new(call->job, "shapes", list);
  if (call->outputs.count == 0 || !call->outputs.at[0].shape) return true;
  wp_shape output;
  if (!wp_read_extents(call->outputs.at[0].shape, "the output's shape", &output, reason)) return false;
  if (rank == 0 && output.rank == 0) output = (wp_shape){1, {1}};  // as warpool gives a scalar
  json_array_append_new(call->output_shapes, wp_json_numbers(output.dims, output.rank));
  return true;
}

static bool check_condition(wp_table_call *call, wp_error *reason) {
  const wp_call_operand *condition = &call->inputs.at[0];
  wp_dtype dtype;
  if (!wp_vendor_dtype(condition->dtype, &dtype, reason)) return false;
  if (dtype != WP_BOOL) return wp_skip(reason, "the condition is %s, not bool", wp_dtypes[dtype].name);
  if (condition->values) wp_call_note(call, "conditions are random, whatever their range");
  return true;
}

bool wp_elementwise_call_to_job(wp_table_call *call, const wp_vendor_operator *vendor, wp_error *reason) {
  const bool divides = strcmp(vendor->op, "div") == 0;
  const bool selects = vendor->inputs[0] == WP_ROLE_CONDITION;
  const wp_call_operand *pair = &call->inputs.at[selects ? 1 : 0];
  wp_dtype dtype;
  if (strcmp(vendor->op, "add") == 0 && !take_alpha(call, reason)) return false;
  if (!wp_call_check_inputs(call, vendor, reason)) return false;
  if (selects && !check_condition(call, reason)) return false;
  if (!read_dtype(call, pair, &dtype, reason)) return false;
  if (divides && !take_rounding(call, dtype, reason)) return false;
  if (!take_formats(call, reason)) return false;
  json_object_set_new(call->job, "op", json_string(vendor->op));
  json_object_set_new(call->job, "dtype", json_string(wp_dtypes[dtype].name));
  if (!set_shapes(call, vendor, reason)) return false;
  wp_call_choose_values(call, &pair[0], &pair[1], dtype, divides);
  return true;
}
