#include "clients/c/workload/generated.h"

#include <string.h>

#include "clients/c/json.h"
#include "emulator/base/job.h"

bool wp_input_holds_indices(const json_t *plan, size_t position) {
  const char *role = json_string_value(json_array_get(json_object_get(plan, "roles"), position));
  return role && strcmp(role, "indices") == 0;
}

static json_t *generate(const json_t *plan, size_t position, const json_t *generator) {
  json_t *tensor = json_deep_copy(json_array_get(json_object_get(plan, "inputs"), position));
  json_object_set_new(tensor, "fill", json_string("random"));
  if (strcmp(wp_text_at(tensor, "dtype"), wp_dtypes[WP_BOOL].name) != 0 &&
      !wp_input_holds_indices(plan, position))
    wp_copy_fields(tensor, generator, (const char *[]){"fill", "range", NULL});
  json_t *seed = json_object_get(generator, "seed");
  uint64_t next = ((uint64_t)json_integer_value(seed) + position) & INT64_MAX;
  json_object_set_new(tensor, "seed",
                      seed && position == 0 ? json_incref(seed) : json_integer((json_int_t)next));
  return tensor;
}

json_t *wp_inputs_of_plan(const json_t *plan) {
  json_t *part = json_object();
  wp_copy_fields(part, plan, (const char *[]){"inputs", "roles", NULL});
  return part;
}

json_t *wp_inputs_generate(const json_t *plan, const json_t *generator) {
  json_t *tensors = json_array();
  for (size_t i = 0; i < json_array_size(json_object_get(plan, "inputs")); i++)
    json_array_append_new(tensors, generate(plan, i, generator));
  return tensors;
}

json_t *wp_workload_with_inputs(const wp_workload_job *entry, json_t *job, const json_t *types) {
  json_t *params = json_copy(job);
  json_object_set_new(params, "inputs", wp_inputs_generate(types, entry->generator));
  return params;
}

json_t *wp_workload_run_params(const wp_workload_job *entry, json_t *job, const json_t *types) {
  json_t *params = wp_workload_with_inputs(entry, job, types);
  json_object_set_new(params, "return", json_string("digest"));
  return params;
}

json_t *wp_job_without_choices(json_t *job) {
  json_t *plain = json_copy(job);
  json_object_del(plain, "strategy");
  json_object_del(plain, "override");
  json_object_del(plain, "source");
  return plain;
}

json_t *wp_workload_put_params(const wp_workload_job *entry) {
  json_t *tensors = wp_inputs_generate(entry->inputs, entry->generator);
  if (!json_object_get(entry->inputs, "roles")) return tensors;
  json_t *job = wp_job_without_choices(entry->job);
  json_object_del(job, "name");
  for (size_t i = 0; i < json_array_size(tensors); i++) {
    json_array_set_new(
        tensors, i,
        json_pack("{sO sO si}", "tensor", json_array_get(tensors, i), "job", job, "input", (int)i));
  }
  json_decref(job);
  return tensors;
}
