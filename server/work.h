// A request that takes time: a sequence of the emulator's tasks. A method embeds it in its own state.
#pragma once

#include <stdatomic.h>
#include <sys/queue.h>

#include "emulator/base/task.h"

enum { WP_FEW_STEPS = 8 };

// The cost of work that may be long, however small its request.
#define WP_NEVER_ON_LOOP INT64_MAX

typedef struct wp_work wp_work;
typedef struct wp_connection wp_connection;

// `subject` is the part of the work's state that the step is about. NULL if memory ran out.
typedef wp_task *wp_step_starter(const wp_work *work, const void *subject);

// A step's task is made when its turn comes, so waiting work holds no scratch memory.
typedef struct {
  wp_step_starter *start;
  const void *subject;
  wp_task *task;  // kept until the reply if it has a report
} wp_work_step;

struct wp_work {
  // Set by the method. `reply` and `destroy` run on the loop's thread.
  bool (*reply)(wp_work *work, wp_error *error);  // called only if the work has no error
  // Optional. It may add to the work's error, or set its code to WP_OK to reply all the same.
  void (*explain)(wp_work *work, const wp_work_step *failed);
  void (*destroy)(wp_work *work);
  int64_t cost;           // in taps, or what takes as long
  int64_t bytes;          // of the tensors that it holds
  int64_t held_bytes;     // of tensors that it needs and that existed before it
  int64_t scratch_bytes;  // that its tasks take while they run, beside each thread's own
  const char *strategy;   // for the statistics; NULL but for a run
  int64_t deadline_ms;    // from its submission; 0 for the default
  int64_t state_bytes;    // that it takes while queued, beyond what every request does
  int64_t reply_bytes;    // the most that its profiles and lists add to its reply
  int step_count, step_capacity;
  wp_work_step *steps;
  wp_work_step few_steps[WP_FEW_STEPS];

  // Set when it is submitted.
  wp_connection *connection;
  uint32_t msgid;
  int threads;
  int64_t submitted_ns;
  _Atomic wp_code stop_reason;  // the only field that the loop may touch while the executor has the work
  LIST_ENTRY(wp_work) in_connection;

  // Belong to the thread that is advancing it.
  TAILQ_ENTRY(wp_work) in_queue;
  bool queued;  // and not running; guarded by the executor's lock
  int next_step;
  int64_t run_ns, ended_ns;
  wp_error error;  // WP_OK unless it failed
};

// Work that may have more than WP_FEW_STEPS calls this before it adds any.
bool wp_work_reserve_steps(wp_work *work, int count, wp_error *error);

void wp_work_add_step(wp_work *work, wp_step_starter *start, const void *subject);

// Runs for about `slice_ns`, on no fewer threads than before. True once the work has ended, well or badly.
bool wp_work_advance(wp_work *work, int threads, int64_t slice_ns);

// Drops the task of the step under way, which must be one that can be repeated.
void wp_work_restart_step(wp_work *work);

void wp_work_explain_stop(wp_work *work, wp_code reason);

// Adds the findings of the steps about `subject` to the map that is open.
void wp_work_report(const wp_work *work, const void *subject, wp_writer *out);

// Adds `timing` to the map that is open.
void wp_work_write_timing(const wp_work *work, wp_writer *out);

void wp_work_destroy(wp_work *work);
