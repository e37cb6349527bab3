// Kernels trust their indices, so a run that executes one looks at them all first.
#include <stdlib.h>

#include "emulator/runtime/blame.h"
#include "emulator/runtime/chunks.h"
#include "emulator/runtime/launch.h"

typedef struct {
  wp_chunks chunks;
  const wp_plan *plan;
  const void *indices;
  int64_t index_bytes;
  _Atomic int64_t first_stray;
  bool has_passed;
  wp_task *run;
} guarded_run;

static void scan_chunk(wp_task *task, int64_t offset, int64_t bytes) {
  guarded_run *self = (guarded_run *)task;
  const wp_range elements = {offset / self->index_bytes, bytes / self->index_bytes};
  int64_t known = self->first_stray;
  if (known < elements.first) return;
  const int64_t stray = self->plan->op->first_stray_index(self->plan, self->indices, elements);
  while (stray < known && !atomic_compare_exchange_weak(&self->first_stray, &known, stray)) continue;
}

static wp_task_state advance(wp_task *task, wp_slice slice, wp_error *error) {
  guarded_run *self = (guarded_run *)task;
  if (!self->has_passed) self->has_passed = wp_chunks_advance(task, slice, error) == WP_TASK_DONE;
  // Chunks are taken in order, so every earlier one has been seen.
  if (self->first_stray != INT64_MAX) {
    wp_blame_index(self->plan, self->indices, self->first_stray, error);
    return WP_TASK_FAILED;
  }
  return self->has_passed ? self->run->advance(self->run, slice, error) : WP_TASK_RUNNING;
}

static void report(const wp_task *task, wp_writer *out) {
  const wp_task *run = ((const guarded_run *)task)->run;
  run->report(run, out);
}

static void destroy(wp_task *task) {
  wp_task *run = ((guarded_run *)task)->run;
  run->destroy(run);
  free(task);
}

wp_task *wp_check_indices_before(wp_task *run, const wp_plan *plan, const wp_run_request *request) {
  guarded_run *self = malloc(sizeof *self);
  if (!self) {
    run->destroy(run);
    return NULL;
  }
  const int input = plan->op->indices_input;
  const wp_tensor_type *type = &plan->summary.inputs[input];
  *self = (guarded_run){.plan = plan,
                        .indices = request->inputs[input],
                        .index_bytes = wp_dtypes[type->dtype].bytes,
                        .first_stray = INT64_MAX,
                        .run = run};
  wp_task *task = wp_chunks_start(&self->chunks, wp_tensor_bytes(type), scan_chunk);
  *task = (wp_task){advance, run->report ? report : NULL, destroy};
  return task;
}
