// Job files: any text gives jobs that can be sent, or an error.
#include "clients/cli/workload/session_jobs.h"

#include "clients/c/workload/job_file.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  wp_workload workload = {0};
  wp_error error = {.code = WP_OK};
  wp_session session;
  wp_session_init(&session);
  if (wp_job_file_read(&(wp_job_file){&workload, file_holding(data, size), &session.constants}, &error)) {
    assert(workload.count > 0 && workload.count <= WP_WORKLOAD_MAX_JOBS);
    const wp_workload_job *last = &workload.jobs[workload.count - 1];
    json_t *types = json_pack("[{ss}{ss}]", "dtype", "bool", "dtype", "float32");
    json_t *params = wp_workload_run_params(last, last->job, types);
    json_decref(types);
    assert(json_is_object(params) && json_is_string(last->label));
    json_decref(params);
  } else {
    assert(error.code != WP_OK && error.message[0]);
  }
  wp_workload_free(&workload);
  wp_session_free(&session);
  return 0;
}
