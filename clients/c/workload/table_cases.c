#include "clients/c/workload/table_cases.h"

#include <stdio.h>

#include "clients/c/text.h"

bool wp_table_add_job(const wp_job_file *file, wp_table_case which, json_t *job, json_t *output_shapes,
                      wp_error *error) {
  wp_workload *workload = file->workload;
  const size_t first = workload->count;
  json_t *origin = json_pack("{so so sO*}", "id", wp_json_text(which.id), "job", json_deep_copy(job),
                             "output_shapes", output_shapes);
  const bool added = wp_workload_add(file, job, which.line, error);
  for (size_t i = first; i < workload->count; i++) workload->jobs[i].origin = json_incref(origin);
  json_decref(origin);
  if (added || error->code == WP_TOO_LARGE) return added;
  wp_workload_truncate(workload, first);
  wp_table_skip(file, which, error->message);
  return true;
}

void wp_table_skip(const wp_job_file *file, wp_table_case which, const char *reason) {
  wp_workload *workload = file->workload;
  char place[256];
  snprintf(place, sizeof place, "%.200s:%d", file->path, which.line);
  if (!workload->skipped) workload->skipped = json_array();
  json_array_append_new(workload->skipped, json_pack("{so so so}", "id", wp_json_text(which.id), "place",
                                                     wp_json_text(place), "reason", wp_json_text(reason)));
}
