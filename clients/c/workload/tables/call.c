#include "clients/c/workload/tables/call.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "clients/c/text.h"

wp_table_call wp_call_new(wp_call_form form, int line) {
  return (wp_table_call){.line = line,
                         .name = "",
                         .form = form,
                         .attributes = json_object(),
                         .notes = json_array(),
                         .job = json_object(),
                         .output_shapes = json_array()};
}

void wp_call_free(wp_table_call *call) {
  json_decref(call->attributes);
  json_decref(call->notes);
  json_decref(call->job);
  json_decref(call->output_shapes);
}

bool wp_call_add_operand(wp_call_operands *operands, wp_call_operand operand, wp_error *reason) {
  if (operands->count == WP_CALL_MAX_OPERANDS)
    return wp_skip(reason, "it has more operands than any of warpool's operators");
  operands->at[operands->count++] = operand;
  return true;
}

void wp_call_note(wp_table_call *call, const char *format, ...) {
  char note[WP_MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(note, sizeof note, format, arguments);
  va_end(arguments);
  json_array_append_new(call->notes, wp_json_text(note));
}

bool wp_call_take_flag(wp_table_call *call, const char *attribute, bool *flag, wp_error *reason) {
  const json_t *value = json_object_get(call->attributes, attribute);
  if (!value) return true;
  if (!json_is_boolean(value) && !json_is_number(value))
    return wp_skip(reason, "%s is %s, which is neither true nor false", attribute, wp_show_value(value).text);
  *flag = json_is_true(value) || json_number_value(value) != 0;
  json_object_del(call->attributes, attribute);
  return true;
}

bool wp_read_whole(const json_t *value, int64_t *whole) {
  const double real = json_number_value(value);
  if (!json_is_number(value) || real != floor(real) || fabs(real) > (double)WP_MAX_TENSOR_BYTES) return false;
  *whole = json_is_integer(value) ? json_integer_value(value) : (int64_t)real;
  return true;
}

json_t *wp_only_value(json_t *value) {
  json_t *first = json_array_get(value, 0);
  const size_t count = json_array_size(value);
  return count == 1 || (count == 2 && json_equal(first, json_array_get(value, 1))) ? first : value;
}

bool wp_read_extents(const json_t *list, const char *field, wp_shape *shape, wp_error *reason) {
  bool ok = json_is_array(list) && json_array_size(list) <= WP_MAX_RANK;
  *shape = (wp_shape){.rank = ok ? (int)json_array_size(list) : 0};
  for (int i = 0; ok && i < shape->rank; i++)
    ok = wp_read_whole(json_array_get(list, (size_t)i), &shape->dims[i]) && shape->dims[i] >= 0;
  return ok || wp_skip(reason, "%s is %s; it must be up to %d whole numbers, none negative", field,
                       wp_show_value(list).text, WP_MAX_RANK);
}

json_t *wp_json_numbers(const int64_t *numbers, int count) {
  json_t *list = json_array();
  for (int i = 0; i < count; i++) json_array_append_new(list, json_integer(numbers[i]));
  return list;
}

wp_shown_value wp_show_value(const json_t *value) {
  wp_shown_value shown;
  char *text = value ? json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | WP_AS_TYPED) : NULL;
  snprintf(shown.text, sizeof shown.text, "%s", text ? text : "missing");
  free(text);
  return shown;
}
