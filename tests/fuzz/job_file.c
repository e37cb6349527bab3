// Job files: any text gives jobs that can be sent, or an error.
#include "clients/c/workload/job_file.h"

#include "clients/c/workload/generated.h"
#include "tests/fuzz/target.h"

static void check_sendable(const wp_workload_job *entry) {
  json_t *types = json_pack("[{ss}{ss}]", "dtype", "bool", "dtype", "float32");
  json_t *params = wp_workload_run_params(entry, entry->job, types);
  json_decref(types);
  assert(json_is_object(params) && json_is_string(entry->label));
  json_decref(params);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  wp_workload workload = {0};
  wp_error error = {.code = WP_OK};
  wp_constants_files constants = {0};
  if (wp_job_file_read(&(wp_job_file){&workload, file_holding(data, size), &constants}, &error)) {
    assert(workload.count + json_array_size(workload.skipped) > 0 && workload.count <= WP_WORKLOAD_MAX_JOBS);
    if (workload.count > 0) check_sendable(&workload.jobs[workload.count - 1]);
  } else {
    assert(error.code != WP_OK && error.message[0]);
  }
  wp_workload_free(&workload);
  json_decref(constants.maps);
  return 0;
}
