#include "clients/c/workload/job_file.h"

#include "clients/c/workload/atk.h"
#include "clients/c/workload/json_records.h"

static bool add_record(void *file, json_t *record, int line, wp_error *error) {
  if (wp_is_atk_case(record) && !wp_atk_to_job(record, error)) return false;
  return wp_workload_add(file, record, line, error);
}

// Leaves `text` at the failure.
static bool read_text(void *file, wp_cursor *text, wp_error *error) {
  return wp_json_visit(text, add_record, file, error);
}

static size_t count_cases(const wp_workload *workload) {
  return workload->count + json_array_size(workload->skipped);
}

bool wp_job_file_read(const wp_job_file *file, wp_error *error) {
  wp_job_file context = *file;
  const size_t before = count_cases(file->workload);
  return wp_text_file_read(file->path, read_text, &context, error) &&
         (count_cases(file->workload) > before ||
          wp_fail(error, WP_INVALID_ARGUMENT, "%.200s holds no job", file->path));
}
