// Many calls in flight on the session's connection.
#pragma once

#include "clients/cli/session.h"

typedef struct {
  void *context;
  size_t task_count;
  int depth;  // tasks under way at once, up to WP_PIPELINE_DEPTH
  // The parameters of a task's next call, which the pipeline takes; NULL once the task is done.
  json_t *(*next)(void *context, size_t task, const char **method);
  // Lends the result of that call, or its {code, message, ...} if `refused`. False stops everything.
  bool (*take)(void *context, size_t task, json_t *reply, bool refused);
  // The task's `source`, compiled. Without one, the daemon is only told that the job has a source. Optional.
  const warpool_kernel *(*kernel)(void *context, size_t task);
  // The same for each job of a `compare`, numbered variant by variant. Optional.
  const warpool_kernel *(*kernel_of_job)(void *context, size_t task, size_t job);
  bool one_call_each;  // a task is done once its first call is taken
} wp_pipeline;

enum { WP_PIPELINE_DEPTH = 64 };

// For `take`. If the calls that are left would be refused as well, records the refusal and returns true.
bool wp_refusal_ends_work(wp_session *session, json_t *refusal);

// Starts the tasks in order. A call that finds the daemon overloaded, ending or gone is sent again a few
// times, on a new connection if need be, so calls must not rely on resident tensors. One that may have lost
// its room or its time to the pipeline's other calls is first tried alone. `take` sees each call once. False
// if `take` stopped it, or with the failure recorded in the session.
bool wp_pipeline_run(wp_session *session, const wp_pipeline *pipeline);
