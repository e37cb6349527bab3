#include "server/work.h"

#include <assert.h>
#include <stdlib.h>

bool wp_work_reserve_steps(wp_work *work, int count, wp_error *error) {
  if (count <= WP_FEW_STEPS) return true;
  work->steps = malloc((size_t)count * sizeof *work->steps);
  work->step_capacity = count;
  return work->steps || wp_fail_for_memory(error);
}

void wp_work_add_step(wp_work *work, wp_step_starter *start, const void *subject) {
  if (!work->steps) {
    work->steps = work->few_steps;
    work->step_capacity = WP_FEW_STEPS;
  }
  assert(work->step_count < work->step_capacity);
  work->steps[work->step_count++] = (wp_work_step){.start = start, .subject = subject};
}

void wp_work_explain_stop(wp_work *work, wp_code reason) {
  if (reason == WP_DEADLINE_EXCEEDED) {
    wp_error_set(&work->error, reason, "deadline_ms is %ld, and the request took longer", work->deadline_ms);
  } else if (reason == WP_CANCELLED) {
    wp_error_set(&work->error, reason, "the request was cancelled");
  } else {
    wp_error_set(&work->error, reason, "the daemon shut down before the request was done");
  }
}

static void drop_task(wp_work_step *step) {
  if (step->task) step->task->destroy(step->task);
  step->task = NULL;
}

void wp_work_restart_step(wp_work *work) { drop_task(&work->steps[work->next_step]); }

static wp_task_state advance_step(wp_work *work, wp_work_step *step, wp_slice slice) {
  wp_code reason = atomic_load_explicit(&work->stop_reason, memory_order_relaxed);
  if (reason != WP_OK) {
    wp_work_explain_stop(work, reason);
    return WP_TASK_FAILED;
  }
  if (!step->task) step->task = step->start(work, step->subject);
  if (!step->task) {
    wp_error_set(&work->error, WP_OVERLOADED, "memory ran out");
    return WP_TASK_FAILED;
  }
  wp_task_state state = step->task->advance(step->task, slice, &work->error);
  if (state == WP_TASK_DONE && !step->task->report) drop_task(step);
  if (state == WP_TASK_FAILED && work->explain) work->explain(work, step);
  return state;
}

bool wp_work_advance(wp_work *work, int threads, int64_t slice_ns) {
  int64_t began = wp_now_ns();
  wp_slice slice = {.threads = threads, .until_ns = began + slice_ns};
  wp_task_state state = WP_TASK_DONE;
  while (state == WP_TASK_DONE && work->next_step < work->step_count) {
    state = advance_step(work, &work->steps[work->next_step], slice);
    if (state == WP_TASK_DONE) work->next_step++;
  }
  work->ended_ns = wp_now_ns();
  work->run_ns += work->ended_ns - began;
  return state != WP_TASK_RUNNING;
}

void wp_work_report(const wp_work *work, const void *subject, wp_writer *out) {
  for (const wp_work_step *step = work->steps; step < work->steps + work->step_count; step++) {
    if (step->subject == subject && step->task) step->task->report(step->task, out);
  }
}

void wp_work_write_timing(const wp_work *work, wp_writer *out) {
  out->begin_map(out, "timing");
  out->integer(out, "queue_ns", work->ended_ns - work->submitted_ns - work->run_ns);
  out->integer(out, "run_ns", work->run_ns);
  out->end(out);
}

void wp_work_destroy(wp_work *work) {
  for (int i = 0; i < work->step_count; i++) drop_task(&work->steps[i]);
  if (work->steps != work->few_steps) free(work->steps);
  work->destroy(work);
}
