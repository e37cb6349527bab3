#include "clients/cli/workload/measurements.h"

#include "clients/c/workload/json_records.h"

static bool same_constants(const json_t *job, const json_t *other) {
  const json_t *constants = json_object_get(job, "constants");
  const json_t *others = json_object_get(other, "constants");
  return constants == others || json_equal(constants, others);
}

static bool check_entry(const wp_workload *workload, const wp_workload_job *entry,
                        const wp_workload_job *first, wp_error *error) {
  const double measured_us = json_number_value(entry->measured);
  if (measured_us <= 0 || measured_us > 1e15)
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "measured_us must be a number of microseconds above 0, up to 1e15");
  if (entry != &workload->jobs[entry->first])
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "measured_us is one job's time, but a grid makes this several");
  if (entry->source)
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "calibrate does not take source; time the operator's own kernels");
  return same_constants(entry->job, first->job) ||
         wp_fail(error, WP_INVALID_ARGUMENT,
                 "constants differ from those of %.64s; a fit starts from one set",
                 json_string_value(first->label));
}

json_t *wp_measurements_of(const wp_workload *workload, wp_error *error) {
  json_t *params = json_pack("{s[] s[]}", "jobs", "measured_us");
  const wp_workload_job *first = NULL;
  for (const wp_workload_job *entry = workload->jobs; entry < workload->jobs + workload->count; entry++) {
    if (!entry->measured) continue;
    if (!first) first = entry;
    if (!check_entry(workload, entry, first, error)) {
      wp_fail_at(entry->path, entry->line, error);
      json_decref(params);
      return NULL;
    }
    json_t *job = json_copy(entry->job);
    json_object_del(job, "constants");
    json_array_append_new(json_object_get(params, "jobs"), job);
    json_array_append(json_object_get(params, "measured_us"), entry->measured);
  }
  if (first) {
    json_object_set(params, "constants", json_object_get(first->job, "constants"));
    return params;
  }
  json_decref(params);
  wp_error_set(error, WP_INVALID_ARGUMENT,
               "no job has measured_us; give each its time on the chip, in microseconds");
  return NULL;
}

json_t *wp_measurements_places(const wp_workload *workload) {
  json_t *places = json_array();
  for (const wp_workload_job *entry = workload->jobs; entry < workload->jobs + workload->count; entry++) {
    if (entry->measured) json_array_append_new(places, wp_place_of(entry));
  }
  return places;
}

void wp_measurements_annotate(const wp_workload *workload, json_t *calibration) {
  const json_t *rows = json_object_get(calibration, "jobs");
  const wp_workload_job *unmeasured = NULL;
  size_t measured = 0;
  for (const wp_workload_job *entry = workload->jobs; entry < workload->jobs + workload->count; entry++) {
    if (entry->measured) json_object_set(json_array_get(rows, measured++), "name", entry->label);
    if (!entry->measured && !unmeasured) unmeasured = entry;
  }
  if (!unmeasured) return;
  json_t *message =
      json_sprintf("left out for lack of measured_us: %zu of %zu jobs, starting with %s",
                   workload->count - measured, workload->count, json_string_value(unmeasured->label));
  json_array_insert_new(json_object_get(calibration, "warnings"), 0,
                        json_pack("{ss so}", "code", "unmeasured", "message", message));
}
