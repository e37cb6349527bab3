#include "clients/c/workload/tables/atk.h"

#include <stdio.h>
#include <string.h>

#include "clients/c/json.h"
#include "clients/c/workload/tables/translate.h"
#include "clients/c/workload/tables/vocabulary.h"

bool wp_is_atk_case(const json_t *record) {
  return json_is_array(json_object_get(record, "inputs")) &&
         (json_object_get(record, "api_type") || json_object_get(record, "aclnn_name") ||
          json_object_get(record, "standard"));
}

// Release 0.1.0 read the cases of these names. Stored sweeps know them by their jobs, which must not change.
static bool names_plain_max_pool(const char *name) {
  const wp_vendor_operator *vendor = wp_vendor_operator_named(name, WP_CALL_API);
  return vendor && (strcmp(vendor->name, "MaxPool2d") == 0 || strcmp(vendor->name, "MaxPool3d") == 0);
}

// `name` is only the reference that the API is held against: torch.add also serves for fused operators.
static const char *name_of_api(const json_t *record) {
  const char *api = wp_text_at(record, "aclnn_name");
  const char *reference = wp_text_at(record, "name");
  if (wp_vendor_operator_named(api, WP_CALL_API)) return api;
  return !*api || names_plain_max_pool(reference) ? reference : api;
}

static bool read_operand(wp_table_call *call, const json_t *entry, bool is_number, wp_error *reason) {
  if (json_is_true(json_object_get(entry, "backward")))
    wp_call_note(call, "a case that also asks for its gradients runs without them");
  const wp_call_operand operand = {.dtype = json_string_value(json_object_get(entry, "dtype")),
                                   .shape = json_object_get(entry, "shape"),
                                   .values = json_object_get(entry, "range_values"),
                                   .is_number = is_number};
  return wp_call_add_operand(&call->inputs, operand, reason);
}

static bool read_entry(wp_table_call *call, const json_t *entry, wp_error *reason) {
  const char *name = wp_text_at(entry, "name");
  const char *type = wp_text_at(entry, "type");
  const bool is_number = strcmp(type, "scalar") == 0 && strcmp(name, "alpha") != 0;
  if (is_number || strcmp(type, "tensor") == 0) return read_operand(call, entry, is_number, reason);
  json_t *value = json_object_get(entry, "range_values");
  return value ? wp_call_set_attribute(call, name, value, reason)
               : wp_skip(reason, "\"%.64s\" has no range_values", name);
}

// A list is one attribute, with an entry for each axis. An empty one is left at its default.
static bool read_axes(wp_table_call *call, const json_t *entries, wp_error *reason) {
  const char *name = wp_text_at(json_array_get(entries, 0), "name");
  json_t *values = json_array();
  bool ok = true;
  for (size_t axis = 0; ok && axis < json_array_size(entries); axis++) {
    json_t *value = wp_only_value(json_object_get(json_array_get(entries, axis), "range_values"));
    ok = !json_is_array(value) && json_array_append(values, value) == 0;
    if (!ok)
      wp_error_set(reason, WP_INVALID_ARGUMENT, "an axis of %.64s is %s, which leaves its value to chance",
                   name, wp_show_value(value).text);
  }
  ok = ok && (json_array_size(values) == 0 || wp_call_set_attribute(call, name, values, reason));
  json_decref(values);
  return ok;
}

bool wp_atk_add_case(const wp_job_file *file, json_t *record, int line, wp_error *error) {
  wp_table_call call = wp_call_new(WP_CALL_API, line);
  call.name = name_of_api(record);
  call.takes_only_ranges = names_plain_max_pool(wp_text_at(record, "name"));
  const json_t *inputs = json_object_get(record, "inputs");
  wp_error fault;
  bool is_read = true;
  for (size_t i = 0; is_read && i < json_array_size(inputs); i++) {
    const json_t *input = json_array_get(inputs, i);
    is_read = json_is_array(input) ? read_axes(&call, input, &fault) : read_entry(&call, input, &fault);
  }
  char id[32];
  char name[48];
  snprintf(id, sizeof id, "%.15g", wp_real_at(record, "id"));
  snprintf(name, sizeof name, "case %s", id);
  const char *text_id = json_string_value(json_object_get(record, "id"));
  call.id = text_id ? text_id : id;
  const bool ok = wp_table_add_call(file, &call, name, is_read ? NULL : &fault, error);
  wp_call_free(&call);
  return ok;
}
