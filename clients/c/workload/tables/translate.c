#include "clients/c/workload/tables/translate.h"

#include <string.h>

#include "clients/c/json.h"
#include "clients/c/text.h"
#include "clients/c/workload/tables/elementwise.h"
#include "clients/c/workload/tables/pool.h"
#include "clients/c/workload/tables/python_literal.h"

static void add_defaults(wp_table_call *call, const wp_vendor_operator *vendor) {
  json_t *defaults = vendor->defaults ? wp_python_literal(vendor->defaults) : NULL;
  json_object_update_missing(call->attributes, defaults);
  json_decref(defaults);
}

static bool check_formats(const wp_call_operands *operands, wp_error *reason) {
  wp_vendor_layout unused;
  for (int i = 0; i < operands->count; i++) {
    if (!wp_vendor_layout_of(operands->at[i].format, &unused, reason)) return false;
  }
  return true;
}

static bool check_output_dtype(const wp_table_call *call, wp_error *reason) {
  const char *ours = wp_text_at(call->job, "dtype");
  wp_dtype stated;
  if (!call->outputs.at[0].dtype) return true;
  return wp_vendor_dtype(call->outputs.at[0].dtype, &stated, reason) &&
         (strcmp(wp_dtypes[stated].name, ours) == 0 ||
          wp_skip(reason, "its output is %s, but warpool's is %s, as the input", wp_dtypes[stated].name,
                  ours));
}

static bool translate(wp_table_call *call, const wp_error *fault, wp_error *reason) {
  const wp_vendor_operator *vendor = wp_vendor_operator_named(call->name, call->form);
  // An unknown operator explains more than a fault, unless that kept its name from being read.
  if (fault && (vendor || !*call->name)) return wp_skip(reason, "%s", fault->message);
  if (!vendor) return wp_skip(reason, "warpool has no operator for \"%.64s\"", call->name);
  add_defaults(call, vendor);
  if (!check_formats(&call->inputs, reason) || !check_formats(&call->outputs, reason)) return false;
  const bool is_job = strstr(vendor->op, "pool") ? wp_pool_call_to_job(call, vendor, reason)
                                                 : wp_elementwise_call_to_job(call, vendor, reason);
  if (!is_job || !check_output_dtype(call, reason)) return false;
  const char *op = wp_text_at(call->job, "op");
  if (json_object_size(call->attributes) > 0)
    return wp_skip(reason, "%s has no %s", op, json_object_iter_key(json_object_iter(call->attributes)));
  if (vendor->traits & WP_STANDS_IN)
    wp_call_note(call, "%s runs as %s, and so with the plan and outputs of another of the vendor's operators",
                 vendor->name, op);
  if (wp_names_in_place_api(call->name)) wp_call_note(call, WP_IN_PLACE_NOTE);
  return true;
}

// Skips the case if its job is not valid. Its origin lets job_check.c skip it too, once it is planned.
static bool add_job(const wp_job_file *file, const wp_table_call *call, wp_error *error) {
  wp_workload *workload = file->workload;
  const size_t first = workload->count;
  json_t *origin = json_pack("{so so sO}", "id", wp_json_text(call->id), "job", json_deep_copy(call->job),
                             "output_shapes", call->output_shapes);
  const bool added = wp_workload_add(file, call->job, call->line, error);
  for (size_t i = first; i < workload->count; i++) workload->jobs[i].origin = json_incref(origin);
  json_decref(origin);
  if (added || error->code == WP_TOO_LARGE) return added;
  wp_workload_truncate(workload, first);
  wp_job_file_skip(file, call->id, call->line, error->message);
  return true;
}

bool wp_table_add_call(const wp_job_file *file, wp_table_call *call, const char *name, const wp_error *fault,
                       wp_error *error) {
  if (json_array_size(file->workload->skipped) >= WP_WORKLOAD_MAX_JOBS)
    return wp_fail(error, WP_TOO_LARGE, "over %d cases are skipped", WP_WORKLOAD_MAX_JOBS);
  json_object_set_new(call->job, "name", wp_json_text(name));
  wp_error reason;
  if (!translate(call, fault, &reason)) {
    wp_job_file_skip(file, call->id, call->line, reason.message);
    return true;
  }
  for (size_t i = 0; i < json_array_size(call->notes); i++)
    wp_job_file_note(file, "%s", json_string_value(json_array_get(call->notes, i)));
  return add_job(file, call, error);
}
