// A request that takes time: a sequence of the emulator's tasks. A method embeds it in its own state.
#pragma once

#include <stdatomic.h>
#include <sys/queue.h>

#include "emulator/runtime/task.h"

enum { WP_MAX_STEPS = 8 };

typedef struct wp_work wp_work;
typedef struct wp_connection wp_connection;

// A step's task is made when its turn comes, so waiting work holds no scratch memory.
typedef struct {
  wp_task *(*start)(wp_work *work, int operand);  // NULL if memory ran out
  int operand;
  wp_task *task;  // kept until the reply, for its report
} wp_work_step;

struct wp_work {
  // Set by the method. Both functions run on the loop's thread.
  bool (*reply)(wp_work *work, wp_error *error);  // called only if every step succeeded
  void (*destroy)(wp_work *work);
  int64_t cost;         // in taps, or what takes as long
  int64_t bytes;        // of the tensors that it holds
  int64_t deadline_ms;  // from its submission; 0 for none
  int step_count;
  wp_work_step steps[WP_MAX_STEPS];

  // Set when it is submitted.
  wp_connection *connection;
  uint32_t msgid;
  int threads;
  int64_t submitted_ns;
  atomic_bool cancelled;  // the only field that the loop may touch while the executor has the work
  LIST_ENTRY(wp_work) in_connection;

  // Belong to the thread that is advancing it.
  STAILQ_ENTRY(wp_work) in_queue;
  int next_step;
  int64_t run_ns, ended_ns;
  wp_error error;  // WP_OK unless it failed
};

void wp_work_add_step(wp_work *work, wp_task *(*start)(wp_work *work, int operand), int operand);

// Runs for about `slice_ns`. True once the work has ended, well or badly.
bool wp_work_advance(wp_work *work, int64_t slice_ns);

// Adds `timing` to the map that is open.
void wp_work_write_timing(const wp_work *work, wp_writer *out);

void wp_work_destroy(wp_work *work);
