// Kernels trust their indices, so a run that executes one looks at them all first.
#include <stdlib.h>

#include "emulator/runtime/chunks.h"
#include "emulator/runtime/launch.h"

typedef struct {
  wp_chunks chunks;
  const wp_plan *plan;
  const void *indices;
  int64_t index_bytes;
  _Atomic int64_t first_stray;
} index_scan;

typedef struct {
  wp_task task;
  index_scan *scan;  // NULL once it has passed
  wp_task *run;
} guarded_run;

void wp_blame_index(const wp_plan *plan, const void *indices, int64_t element, wp_error *error) {
  wp_blame_element(plan, element, "an index lies outside its window", error);
  plan->op->explain_stray_index(plan, indices, element, error);
}

static void scan_chunk(wp_task *task, int64_t offset, int64_t bytes) {
  index_scan *self = (index_scan *)task;
  const wp_range elements = {offset / self->index_bytes, bytes / self->index_bytes};
  int64_t known = self->first_stray;
  if (known < elements.first) return;
  const int64_t stray = self->plan->op->first_stray_index(self->plan, self->indices, elements);
  while (stray < known && !atomic_compare_exchange_weak(&self->first_stray, &known, stray)) continue;
}

static wp_task_state advance(wp_task *task, wp_slice slice, wp_error *error) {
  guarded_run *self = (guarded_run *)task;
  if (self->scan) {
    wp_task *scan = &self->scan->chunks.task;
    const wp_task_state state = scan->advance(scan, slice, error);
    // Chunks are taken in order, so every earlier one has been seen.
    if (self->scan->first_stray != INT64_MAX) {
      wp_blame_index(self->scan->plan, self->scan->indices, self->scan->first_stray, error);
      return WP_TASK_FAILED;
    }
    if (state != WP_TASK_DONE) return state;
    scan->destroy(scan);
    self->scan = NULL;
  }
  return self->run->advance(self->run, slice, error);
}

static void report(const wp_task *task, wp_writer *out) {
  const wp_task *run = ((const guarded_run *)task)->run;
  run->report(run, out);
}

static void destroy(wp_task *task) {
  guarded_run *self = (guarded_run *)task;
  if (self->scan) self->scan->chunks.task.destroy(&self->scan->chunks.task);
  self->run->destroy(self->run);
  free(self);
}

wp_task *wp_check_indices_before(wp_task *run, const wp_plan *plan, const wp_run_request *request) {
  guarded_run *self = malloc(sizeof *self);
  index_scan *scan = malloc(sizeof *scan);
  if (!self || !scan) {
    free(self);
    free(scan);
    run->destroy(run);
    return NULL;
  }
  const int input = plan->op->indices_input;
  const wp_tensor_type *type = &plan->summary.inputs[input];
  *scan = (index_scan){.plan = plan,
                       .indices = request->inputs[input],
                       .index_bytes = wp_dtypes[type->dtype].bytes,
                       .first_stray = INT64_MAX};
  wp_chunks_start(&scan->chunks, wp_tensor_bytes(type), scan_chunk);
  *self = (guarded_run){{advance, run->report ? report : NULL, destroy}, scan, run};
  return &self->task;
}
