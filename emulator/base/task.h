// Long work, done in slices so that small jobs pass large ones and cancelling is prompt.
#pragma once

#include <time.h>

#include "emulator/base/error.h"
#include "emulator/base/writer.h"

// The host threads that serve one slice, and when it should end.
typedef struct {
  int threads;       // 1 never enters OpenMP, so any thread may use it; more needs the team's owner
  int64_t until_ns;  // on wp_now_ns's clock; a slice always makes some progress, however late it is
} wp_slice;

typedef enum { WP_TASK_RUNNING, WP_TASK_DONE, WP_TASK_FAILED } wp_task_state;

// One thread at a time may use a task. It can be destroyed between any two slices.
typedef struct wp_task wp_task;
struct wp_task {
  wp_task_state (*advance)(wp_task *task, wp_slice slice, wp_error *error);
  // Adds a finished task's findings to the map that is open. NULL if it has none.
  void (*report)(const wp_task *task, wp_writer *out);
  void (*destroy)(wp_task *task);
};

// What a task will take, as far as that is known before it starts.
typedef struct {
  int64_t scratch_bytes;
  int64_t report_bytes;  // at most, on the wire
} wp_task_needs;

static inline int64_t wp_now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}
