#include "clients/c/workload/atk.h"

#include <stdio.h>
#include <string.h>

#include "clients/c/json.h"
#include "clients/c/workload/json_records.h"
#include "emulator/base/names.h"
#include "emulator/base/numbers.h"

typedef struct {
  const char *name, *ours;
} translation;

static const translation operators[] = {
    {"MaxPool3D", "max_pool3d"},
    {"max_pool3d", "max_pool3d"},
    {"MaxPool2D", "max_pool2d"},
    {"max_pool2d", "max_pool2d"},
};

static const translation dtypes[] = {{"fp32", "float32"}, {"fp16", "float16"}, {"bf16", "bfloat16"}};

static const translation attributes[] = {
    {"kernelSize", "kernel_size"}, {"kernel_size", "kernel_size"}, {"stride", "stride"},
    {"padding", "padding"},        {"dilation", "dilation"},       {"ceilMode", "ceil_mode"},
    {"ceil_mode", "ceil_mode"},
};

// NULL on failure.
static const char *translate(wp_names table, const char *field, const char *name, wp_error *error) {
  int row = wp_name_choose(table, field, name, error);
  return row < 0 ? NULL : ((const translation *)table.rows)[row].ours;
}

bool wp_is_atk_case(const json_t *record) {
  return json_is_array(json_object_get(record, "inputs")) &&
         (json_object_get(record, "api_type") || json_object_get(record, "aclnn_name") ||
          json_object_get(record, "standard"));
}

static bool add_tensor(json_t *job, const json_t *tensor, wp_error *error) {
  if (json_object_get(job, "dtype"))
    return wp_fail(error, WP_INVALID_ARGUMENT, "inputs has a second tensor; pooling takes one");
  const char *dtype = translate(WP_NAMES(dtypes), "dtype", wp_text_at(tensor, "dtype"), error);
  if (!dtype) return false;
  json_object_set_new(job, "dtype", json_string(dtype));
  json_object_set(job, "shape", json_object_get(tensor, "shape"));
  json_t *range = json_object_get(tensor, "range_values");
  if (json_array_size(range) == 2 && json_is_number(json_array_get(range, 0)) &&
      json_is_number(json_array_get(range, 1)))
    json_object_set(job, "range", range);
  return true;
}

// An attribute is one entry, or a list with an entry for each axis.
static bool add_attribute(json_t *job, const json_t *input, wp_error *error) {
  const json_t *first = json_is_array(input) ? json_array_get(input, 0) : input;
  const char *key = translate(WP_NAMES(attributes), "an attribute's name", wp_text_at(first, "name"), error);
  if (!key) return false;
  json_t *value = json_is_array(input) ? json_array() : json_incref(json_object_get(input, "range_values"));
  bool complete = value != NULL;
  for (size_t axis = 0; axis < json_array_size(input); axis++)
    complete &= json_array_append(value, json_object_get(json_array_get(input, axis), "range_values")) == 0;
  json_object_set_new(job, key, value);
  return complete || wp_fail(error, WP_INVALID_ARGUMENT, "%s has no range_values", wp_text_at(first, "name"));
}

static bool add_keys(json_t *job, const json_t *record, wp_error *error) {
  const char *api = wp_text_at(record, "name");
  const char *dot = strrchr(api, '.');
  const char *op = translate(WP_NAMES(operators), "name", dot ? dot + 1 : api, error);
  if (!op) return false;
  json_object_set_new(job, "op", json_string(op));
  const json_t *inputs = json_object_get(record, "inputs");
  for (size_t i = 0; i < json_array_size(inputs); i++) {
    const json_t *input = json_array_get(inputs, i);
    if (json_is_array(input) && json_array_size(input) == 0) continue;  // left at its default
    bool is_tensor = strcmp(wp_text_at(input, "type"), "tensor") == 0;
    if (!(is_tensor ? add_tensor : add_attribute)(job, input, error)) return false;
  }
  return true;
}

bool wp_atk_to_job(json_t *record, wp_error *error) {
  char name[48];
  snprintf(name, sizeof name, "case %.15g", wp_real_at(record, "id"));
  json_t *job = json_pack("{ss}", "name", name);
  bool ok = add_keys(job, record, error);
  json_object_clear(record);
  json_object_update_new(record, job);
  return ok || wp_fail_at(name, 0, error);
}
