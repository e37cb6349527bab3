// Runs a plan on the SIMT machine.
#include <stdlib.h>
#include <string.h>

#include "emulator/ops/simt_call.h"
#include "emulator/runtime/launch.h"
#include "emulator/runtime/simt_launch.h"

enum { CLEARED_BYTES = 1 << 18 };  // between looks at the clock

typedef struct {
  wp_task task;
  const wp_plan *plan;
  wp_task *launch;
  void *workspace;
  int uncleared_tensors;  // counted from the first
  int64_t cleared_bytes;  // of the last of those
  wp_simt_call call;
} simt_run;

// A user's kernel may leave holes in its outputs, which must not show what the memory held before.
static bool clear_outputs(simt_run *self, int64_t until_ns) {
  for (; self->uncleared_tensors > 0; self->uncleared_tensors--) {
    const wp_simt_tensor *tensor = &self->call.tensors[self->uncleared_tensors - 1];
    while (tensor->use == WP_USE_OUT && self->cleared_bytes < tensor->bytes) {
      const int64_t bytes = wp_min(tensor->bytes - self->cleared_bytes, CLEARED_BYTES);
      memset((char *)tensor->data + self->cleared_bytes, 0, (size_t)bytes);
      self->cleared_bytes += bytes;
      if (wp_now_ns() >= until_ns) return false;
    }
    self->cleared_bytes = 0;
  }
  return true;
}

static wp_task_state advance(wp_task *task, wp_slice slice, wp_error *error) {
  simt_run *self = (simt_run *)task;
  return clear_outputs(self, slice.until_ns) ? self->launch->advance(self->launch, slice, error)
                                             : WP_TASK_RUNNING;
}

static void report(const wp_task *task, wp_writer *out) {
  const simt_run *self = (const simt_run *)task;
  const wp_simt_findings findings = wp_simt_findings_of(self->launch);
  wp_simt_profile_write(&findings, wp_plan_input_bytes(self->plan), self->plan->has_source, out);
}

static void destroy(wp_task *task) {
  simt_run *self = (simt_run *)task;
  if (self->launch) self->launch->destroy(self->launch);
  free(self->workspace);
  free(self);
}

static int64_t workspace_bytes(const wp_plan *plan) {
  return plan->program.workspace_bytes + WP_TENSOR_PADDING;
}

wp_task *wp_simt_run_start(const wp_plan *plan, const wp_run_request *request) {
  simt_run *self = malloc(sizeof *self);
  if (!self) return NULL;
  *self = (simt_run){{advance, request->checked ? report : NULL, destroy},
                     plan,
                     .workspace = calloc(1, (size_t)workspace_bytes(plan))};
  wp_simt_call_init(&self->call, plan, request, self->workspace);
  if (plan->has_source) self->uncleared_tensors = self->call.request.tensor_count;
  if (self->workspace) self->launch = wp_simt_start(&self->call.request, request->threads);
  if (self->launch) return &self->task;
  destroy(&self->task);
  return NULL;
}

int64_t wp_simt_run_bytes(const wp_plan *plan, bool checked, int threads) {
  wp_simt_call call;
  wp_simt_call_init(&call, plan, &(wp_run_request){.checked = checked}, NULL);
  wp_task_needs needs = {0};
  wp_error checked_by_the_plan;
  wp_simt_check(&call.request, threads, &needs, &checked_by_the_plan);
  return wp_add_sat(needs.scratch_bytes, (int64_t)sizeof(simt_run) + workspace_bytes(plan));
}
